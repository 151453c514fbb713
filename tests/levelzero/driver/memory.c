/* A device allocation is an address range that nothing may touch, standing for an OpenCL buffer.
 * No range is ever reused, so a stale pointer is always known for one. */
#include "driver.h"

#include <string.h>
#include <sys/mman.h>

#define DEVICE_SPACE_BYTES (4096 * GIB)
enum { GUARD_BYTES = 4096, MAX_SPOILED_BYTES = 1 << 22 };

static allocation *allocations;
static char *device_space;
static size_t device_space_used;

static bool is_within(const void *address, const char *start, size_t bytes)
{
    return (uintptr_t)address - (uintptr_t)start < bytes;
}

allocation *find_allocation(const void *address, size_t bytes)
{
    for (allocation *a = allocations; a; a = a->next) {
        if (is_within(address, a->address, a->bytes)) {
            REQUIRE(bytes <= (size_t)(a->address + a->bytes - (const char *)address), RULE_ADDRESS,
                    "%zu bytes at %p run past their allocation", bytes, address);
            return a;
        }
    }
    REQUIRE(!is_within(address, device_space, device_space_used), RULE_ADDRESS,
            "%p is a device address in no live allocation", address);
    return NULL;
}

void copy_memory(void *to, const void *from, size_t bytes)
{
    const allocation *target = find_allocation(to, bytes), *source = find_allocation(from, bytes);
    cl_mem to_buffer = target ? target->buffer : NULL, from_buffer = source ? source->buffer : NULL;
    size_t to_offset = target ? (char *)to - target->address : 0;
    size_t from_offset = source ? (const char *)from - source->address : 0;
    cl_command_queue q = opencl.queue;
    if (to_buffer && from_buffer)
        MUST(clEnqueueCopyBuffer(q, from_buffer, to_buffer, from_offset, to_offset, bytes, 0, NULL,
                                 NULL));
    else if (to_buffer)
        MUST(clEnqueueWriteBuffer(q, to_buffer, CL_TRUE, to_offset, bytes, from, 0, NULL, NULL));
    else if (from_buffer)
        MUST(clEnqueueReadBuffer(q, from_buffer, CL_TRUE, from_offset, bytes, to, 0, NULL, NULL));
    else
        memcpy(to, from, bytes);
    MUST(clFinish(q));
}

static bool size_is_allowed(const void *chain, size_t bytes, size_t usual_limit)
{
    const ze_relaxed_allocation_limits_exp_desc_t *relaxed = chain;
    return bytes <= usual_limit ||
           (relaxed && relaxed->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC &&
            relaxed->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE);
}

static void *add_allocation(allocation made)
{
    made.next = allocations;
    allocations = memcpy(new_zeroed(sizeof made), &made, sizeof made);
    return made.address;
}

static char *reserve_device_range(size_t bytes)
{
    if (!device_space)
        device_space = mmap(NULL, DEVICE_SPACE_BYTES, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *range = device_space + device_space_used;
    device_space_used += (bytes / GUARD_BYTES + 2) * GUARD_BYTES;
    REQUIRE(device_space != MAP_FAILED && device_space_used <= DEVICE_SPACE_BYTES, RULE_STAND_IN,
            "out of device addresses");
    return range;
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc, size_t bytes,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    (void)alignment;
    if (!size_is_allowed(desc->pNext, bytes, USUAL_BUFFER_LIMIT))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    LOCKED;
    cl_mem buffer = clCreateBuffer(opencl.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    if (!buffer)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    const unsigned char junk = 0xff; /* NaN, in every float type */
    MUST(clEnqueueFillBuffer(opencl.queue, buffer, &junk, 1, 0,
                             bytes < MAX_SPOILED_BYTES ? bytes : MAX_SPOILED_BYTES, 0, NULL, NULL));
    MUST(clFinish(opencl.queue));
    *address = add_allocation((allocation){.context = context,
                                           .device = device,
                                           .address = reserve_device_range(bytes),
                                           .bytes = bytes,
                                           .buffer = buffer});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                                 size_t bytes, size_t alignment, void **address)
{
    if (!size_is_allowed(desc->pNext, bytes, USUAL_HOST_LIMIT))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (posix_memalign(address, alignment > sizeof(void *) ? alignment : sizeof(void *), bytes))
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    LOCKED;
    add_allocation((allocation){.context = context, .address = *address, .bytes = bytes});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    (void)context;
    LOCKED;
    allocation **link = &allocations;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    allocation *a = *link;
    REQUIRE(a, RULE_ADDRESS, "%p is freed, but is no live allocation", address);
    REQUIRE(!a->in_use, RULE_LIFETIME, "%p is freed while a command needs it", address);
    *link = a->next;
    if (a->buffer)
        clReleaseMemObject(a->buffer);
    else
        free(a->address);
    free(a);
    return ZE_RESULT_SUCCESS;
}

static const allocation *look_up(ze_context_handle_t context, const void *address)
{
    const allocation *a = allocations;
    while (a && !(a->context == context && is_within(address, a->address, a->bytes)))
        a = a->next;
    return a;
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *p, ze_device_handle_t *device)
{
    LOCKED;
    const allocation *a = look_up(context, address);
    p->type = !a ? ZE_MEMORY_TYPE_UNKNOWN : a->device ? ZE_MEMORY_TYPE_DEVICE : ZE_MEMORY_TYPE_HOST;
    if (device)
        *device = a ? a->device : NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *address, void **start,
                             size_t *bytes)
{
    LOCKED;
    const allocation *a = look_up(context, address);
    if (!a)
        return ZE_RESULT_ERROR_UNKNOWN;
    *start = a->address;
    *bytes = a->bytes;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *table)
{
    (void)version;
    table->pfnAllocDevice = allocate_device;
    table->pfnAllocHost = allocate_host;
    table->pfnGetAllocProperties = get_properties;
    table->pfnGetAddressRange = get_range;
    table->pfnFree = free_memory;
    return ZE_RESULT_SUCCESS;
}
