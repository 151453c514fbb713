/* Buffers, pinned memory and copies. zeMemFree does not wait for work: the core has. */
#include "levelzero.h"
#include "plugins/common/addresses.h"

#include <inttypes.h>
#include <stdlib.h>

/* What to chain to an allocation's descriptor. Arc's usual limit is just under 4 GiB, and that on
 * host memory is the limit of the driver's first GPU, which may be a smaller one than this. */
static const void *size_permit(const levelzero_device *device)
{
    static const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
    };
    return device->has_relaxed_limits ? &relaxed : NULL;
}

static ag_status allocation_status(ze_result_t result, const char *function, uint64_t bytes)
{
    if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
        result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
        return FAIL(AG_ERR_NO_MEMORY, "%s has no room for a buffer of %" PRIu64 " bytes", function,
                    bytes);
    return levelzero_status(result, function);
}

/* Counts bytes too, since the driver may grant more than the card holds, and fail at a launch. */
static ze_result_t allocate_counted(levelzero_device *device, uint64_t bytes, void **address)
{
    if (bytes > device->info.max_buffer_bytes)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    ze_device_mem_alloc_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
        .pNext = size_permit(device),
    };
    ze_result_t result = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    if (atomic_fetch_add(&device->allocated_bytes, bytes) + bytes <= device->info.memory_bytes)
        result = ze.MemAllocDevice(device->context, &desc, bytes, BUFFER_ALIGNMENT, device->handle,
                                   address);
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
    return allocation_status(result, "zeMemAllocDevice", bytes);
}

void buffer_free(void *device, void *buffer)
{
    levelzero_device *d = device;
    levelzero_buffer *b = buffer;
    ze.MemFree(d->context, b->address);
    atomic_fetch_sub(&d->allocated_bytes, b->bytes);
    free(b);
}

bool buffer_native(void *buffer, void **handle)
{
    return address_native(((levelzero_buffer *)buffer)->address, handle);
}

static ag_status check_memory(const levelzero_device *device, const char *first, uint64_t bytes,
                              void **start)
{
    ze_memory_allocation_properties_t about = {.stype =
                                                   ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t owner = NULL;
    TRY(ZE_CALL(MemGetAllocProperties, device->context, first, &about, &owner));
    if (about.type == ZE_MEMORY_TYPE_UNKNOWN)
        return FAIL(AG_ERR_ARGUMENT,
                    "%p is in no allocation of the queue's Level Zero context: wrap a list of its "
                    "own context, or copy it with ag_upload",
                    (const void *)first);
    if (about.type == ZE_MEMORY_TYPE_DEVICE && owner != device->handle)
        return FAIL(AG_ERR_ARGUMENT, "%p is in the memory of another device than the queue's",
                    (const void *)first);
    size_t length = 0;
    TRY(ZE_CALL(MemGetAddressRange, device->context, first, start, &length));
    size_t room = length - (size_t)(first - (char *)*start);
    if (bytes > room)
        return FAIL(AG_ERR_ARGUMENT,
                    "the array spans %" PRIu64 " bytes, but its allocation ends after %zu", bytes,
                    room);
    if ((uintptr_t)*start % BUFFER_ALIGNMENT)
        return FAIL(AG_ERR_ARGUMENT, "the allocation must be aligned to %d bytes",
                    BUFFER_ALIGNMENT);
    return AG_OK;
}

/* The buffer is the whole allocation: the driver finds what a kernel needs by its arguments. */
ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at)
{
    (void)writable;
    void *start = NULL;
    TRY(address_wrap(native, bytes, at));
    const char *first = (char *)at->buffer + at->offset;
    TRY(check_memory(device, first, bytes, &start));
    levelzero_buffer *b = malloc(sizeof *b);
    if (!b)
        return FAIL_NO_MEMORY();
    *b = (levelzero_buffer){.address = start};
    *at = (ag_address){b, first - b->address};
    return AG_OK;
}

void buffer_unwrap(void *device, void *buffer)
{
    (void)device;
    free(buffer);
}

ag_status pinned_alloc(void *device, size_t bytes, void **data)
{
    const levelzero_device *d = device;
    ze_host_mem_alloc_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
        .pNext = size_permit(d),
    };
    ze_result_t result = bytes > d->info.max_buffer_bytes
                             ? ZE_RESULT_ERROR_UNSUPPORTED_SIZE
                             : ze.MemAllocHost(d->context, &desc, bytes, BUFFER_ALIGNMENT, data);
    return allocation_status(result, "zeMemAllocHost", bytes);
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
    TRY(queue_begin_command(queue));
    TRY(ZE_CALL(CommandListAppendMemoryCopy, queue->list, to, from, bytes, NULL, 0, NULL));
    return queue_end_command(queue);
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
