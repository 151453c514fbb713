/* Fails device and pinned allocations, by standing between the core and the plugin's slots. */
#include "core/runtime/queue.h"
#include "kinds.h"

static ag_plugin real;
static size_t buffers_held;

static ag_status buffer_alloc(void *handle, uint64_t bytes, void **buffer)
{
    if (fault_strikes(&device_memory, "buffer_alloc"))
        return AG_ERR_NO_MEMORY;
    ag_status status = real.buffer_alloc(handle, bytes, buffer);
    buffers_held += status == AG_OK;
    return status;
}

static void buffer_free(void *handle, void *buffer)
{
    buffers_held--;
    real.buffer_free(handle, buffer);
}

static void watch(ag_queue *queue)
{
    ag_plugin *slots = &queue->device->plugin->slots;
    if (slots->buffer_alloc == buffer_alloc)
        return;
    real = *slots;
    slots->buffer_alloc = buffer_alloc;
    slots->buffer_free = buffer_free;
}

static const char *find_leak(void)
{
    return buffers_held ? "a device buffer" : NULL;
}

const fault_kind device_memory = {
    .name = "device allocation",
    .statuses = STATUS_BIT(AG_ERR_NO_MEMORY),
    .watch = watch,
    .find_leak = find_leak,
};
