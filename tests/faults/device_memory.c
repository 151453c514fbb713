/* Fails device allocations, by standing between the core and the plugin's slots. */
#include "core/runtime/queue.h"
#include "kinds.h"
#include "ledger.h"

static ag_plugin real;
static const ag_queue *watched;
static size_t buffers_held;
static unsigned refusals;
static uint64_t pooled_at_last_refusal;
static bool has_dropped_plans; /* since the first refusal */

static ag_status buffer_alloc(void *handle, uint64_t bytes, void **buffer)
{
    if (fault_strikes(&device_memory, "buffer_alloc")) {
        refusals++;
        pooled_at_last_refusal = watched->pool.bytes_pooled;
        return AG_ERR_NO_MEMORY;
    }
    ag_status status = real.buffer_alloc(handle, bytes, buffer);
    buffers_held += status == AG_OK;
    return status;
}

static void buffer_free(void *handle, void *buffer)
{
    buffers_held--;
    real.buffer_free(handle, buffer);
}

static void drop_plans(void *queue)
{
    has_dropped_plans = refusals > 0;
    if (real.queue_trim)
        real.queue_trim(queue);
}

static void watch(ag_queue *queue)
{
    watched = queue;
    ag_plugin *slots = &queue->device->plugin->slots;
    if (slots->buffer_alloc == buffer_alloc)
        return;
    real = *slots;
    slots->buffer_alloc = buffer_alloc;
    slots->buffer_free = buffer_free;
    slots->queue_trim = drop_plans;
}

/* A failure is reported only once all that could be freed has been. */
static void check_attempt(ag_status status)
{
    if (status != AG_OK)
        EXPECT(pooled_at_last_refusal == 0 && has_dropped_plans);
}

static const char *find_leak(void)
{
    return buffers_held ? "a device buffer" : ledger_find_leak();
}

const fault_kind device_memory = {
    .name = "device allocation",
    .statuses = STATUS_BIT(AG_ERR_NO_MEMORY),
    .watch = watch,
    .check_attempt = check_attempt,
    .find_leak = find_leak,
};
