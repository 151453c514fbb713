/* Buffers, pinned memory and copies. zeMemFree does not wait for work: the core has. */
#include "levelzero.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALIGNMENT = 64 };

/* What to chain to an allocation's descriptor. Arc's usual limit is just under 4 GiB. */
static const void *size_permit(const levelzero_device *device, uint64_t bytes)
{
    static const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
    };
    return bytes > device->usual_buffer_limit ? &relaxed : NULL;
}

static ag_status allocation_status(ze_result_t result, uint64_t bytes)
{
    if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
        result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
        return FAIL(AG_ERR_NO_MEMORY, "the device has no room for a buffer of %" PRIu64 " bytes",
                    bytes);
    return levelzero_status(result, "allocating a buffer");
}

/* Counts bytes too, since the driver may grant more than the card holds, and fail at a launch. */
static ze_result_t allocate_counted(levelzero_device *device, uint64_t bytes, void **address)
{
    if (bytes > device->info.max_buffer_bytes)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    ze_device_mem_alloc_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
        .pNext = size_permit(device, bytes),
    };
    ze_result_t result = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    if (atomic_fetch_add(&device->allocated_bytes, bytes) + bytes <= device->info.memory_bytes)
        result =
            ze.MemAllocDevice(device->context, &desc, bytes, ALIGNMENT, device->handle, address);
    if (result != ZE_RESULT_SUCCESS)
        atomic_fetch_sub(&device->allocated_bytes, bytes);
    return result;
}

ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    levelzero_buffer *b = malloc(sizeof *b);
    if (!b)
        return FAIL_NO_MEMORY();
    void *address = NULL;
    ze_result_t result = allocate_counted(device, bytes, &address);
    *b = (levelzero_buffer){address, bytes};
    if (result == ZE_RESULT_SUCCESS)
        *buffer = b;
    else
        free(b);
    return allocation_status(result, bytes);
}

void buffer_free(void *device, void *buffer)
{
    levelzero_device *d = device;
    levelzero_buffer *b = buffer;
    ze.MemFree(d->context, b->address);
    atomic_fetch_sub(&d->allocated_bytes, b->bytes);
    free(b);
}

ag_status pinned_alloc(void *device, size_t bytes, void **data)
{
    const levelzero_device *d = device;
    if (bytes > d->info.max_buffer_bytes)
        return allocation_status(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, bytes);
    ze_host_mem_alloc_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
        .pNext = size_permit(d, bytes),
    };
    return allocation_status(ze.MemAllocHost(d->context, &desc, bytes, ALIGNMENT, data), bytes);
}

void pinned_free(void *device, void *data)
{
    ze.MemFree(((levelzero_device *)device)->context, data);
}

static void *pointer_to(const ag_address *at)
{
    return ((const levelzero_buffer *)at->buffer)->address + at->offset;
}

static ag_status append_copy(levelzero_queue *queue, void *to, const void *from, size_t bytes)
{
    TRY(queue_keep_order(queue));
    return ZE_CALL(CommandListAppendMemoryCopy, queue->list, to, from, bytes, NULL, 0, NULL);
}

/* The device reads the host's memory when the copy runs, not when it is appended. */
ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes, bool blocking)
{
    TRY(append_copy(queue, pointer_to(to), from, bytes));
    return blocking ? queue_wait(queue) : AG_OK;
}

ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    return append_copy(queue, to, pointer_to(from), bytes);
}

ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    return append_copy(queue, pointer_to(to), pointer_to(from), bytes);
}
