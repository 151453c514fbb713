/* Buffers, pinned memory and copies. */
#include "opencl.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PINNED_ALIGNMENT = 64 };

/* OpenCL pins host memory only as a buffer, which stays mapped. */
typedef struct pinned_block {
    struct pinned_block *next;
    cl_mem buffer;
    char *mapping;
    void *data; /* the first aligned address in the mapping */
} pinned_block;

/* Drivers differ in how they say that there is no room. */
static ag_status allocation_status(cl_int code, const char *function, uint64_t bytes)
{
    ag_status status = opencl_status(code, function);
    if (status == AG_ERR_NO_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MAP_FAILURE ||
        code == CL_INVALID_BUFFER_SIZE)
        return FAIL(AG_ERR_NO_MEMORY,
                    "the device has no room for a buffer of %" PRIu64 " bytes: %s", bytes,
                    host->error_message());
    return status;
}

static ag_status create_buffer(const opencl_device *device, uint64_t bytes, bool on_host,
                               cl_mem *buffer)
{
    if (bytes > device->info.max_buffer_bytes)
        return FAIL(AG_ERR_NO_MEMORY,
                    "a buffer of %" PRIu64 " bytes is over the device's limit of %" PRIu64, bytes,
                    device->info.max_buffer_bytes);
    cl_mem_flags flags = CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int code;
    *buffer = cl.CreateBuffer(device->context, flags, bytes, NULL, &code);
    return allocation_status(code, "clCreateBuffer", bytes);
}

/* A blocking write would not do: the byte could still land after another queue's work. */
static ag_status write_a_byte(const opencl_device *device, cl_mem buffer, uint64_t bytes)
{
    static const char zero = 0;
    cl_command_queue queue = device->service_queue;
    cl_int code = cl.EnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 1, &zero, 0, NULL, NULL);
    TRY(allocation_status(code, "clEnqueueWriteBuffer", bytes));
    return allocation_status(cl.Finish(queue), "clFinish", bytes);
}

/* Drivers put off allocating until first use, which is too late to report. A CPU's allocates at
 * once when it is asked for host memory; any other is made to, by a write. */
static ag_status create_committed(const opencl_device *device, uint64_t bytes, cl_mem *buffer)
{
    bool on_host = device->info.type == AG_DEVICE_CPU;
    TRY(create_buffer(device, bytes, on_host, buffer));
    ag_status status = on_host ? AG_OK : write_a_byte(device, *buffer, bytes);
    if (status != AG_OK)
        cl.ReleaseMemObject(*buffer);
    return status;
}

/* Counts bytes too, since a driver may grant more than the device holds, and page or crash. */
ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    opencl_device *d = device;
    cl_mem memory = NULL;
    uint64_t before = atomic_fetch_add(&d->allocated_bytes, bytes);
    ag_status status = bytes <= d->info.max_buffer_bytes && before + bytes > d->info.memory_bytes
                           ? FAIL(AG_ERR_NO_MEMORY,
                                  "the device has no room for a buffer of %" PRIu64 " bytes", bytes)
                           : create_committed(d, bytes, &memory);
    if (status == AG_OK)
        *buffer = memory;
    else
        atomic_fetch_sub(&d->allocated_bytes, bytes);
    return status;
}

void buffer_free(void *device, void *buffer)
{
    opencl_device *d = device;
    size_t bytes = 0;
    cl.GetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    cl.ReleaseMemObject(buffer);
    atomic_fetch_sub(&d->allocated_bytes, bytes);
}

static ag_status map_new_buffer(const opencl_device *device, size_t bytes, pinned_block *block)
{
    TRY(create_buffer(device, bytes, true, &block->buffer));
    cl_int code;
    block->mapping =
        cl.EnqueueMapBuffer(device->service_queue, block->buffer, CL_TRUE,
                            CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        cl.ReleaseMemObject(block->buffer);
    return allocation_status(code, "clEnqueueMapBuffer", bytes);
}

ag_status pinned_alloc(void *device, size_t bytes, void **data)
{
    opencl_device *d = device;
    pinned_block *block = malloc(sizeof *block);
    if (!block)
        return FAIL_NO_MEMORY();
    size_t padding = bytes <= d->info.max_buffer_bytes ? PINNED_ALIGNMENT - 1 : 0;
    ag_status status = map_new_buffer(d, bytes + padding, block);
    if (status != AG_OK) {
        free(block);
        return status;
    }
    *data = block->data = block->mapping + -(uintptr_t)block->mapping % PINNED_ALIGNMENT;
    pthread_mutex_lock(&d->lock);
    block->next = d->pinned;
    d->pinned = block;
    pthread_mutex_unlock(&d->lock);
    return AG_OK;
}

void pinned_free(void *device, void *data)
{
    opencl_device *d = device;
    pthread_mutex_lock(&d->lock);
    pinned_block **link = &d->pinned;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    pinned_block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&d->lock);
    if (!block)
        return;
    cl.EnqueueUnmapMemObject(d->service_queue, block->buffer, block->mapping, 0, NULL, NULL);
    cl.Finish(d->service_queue);
    cl.ReleaseMemObject(block->buffer);
    free(block);
}

ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes, bool blocking)
{
    TRY(CL_CALL(EnqueueWriteBuffer, queue, to->buffer, blocking, to->offset, bytes, from, 0, NULL,
                NULL));
    return queue_submit(queue);
}

ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    TRY(CL_CALL(EnqueueReadBuffer, queue, from->buffer, CL_FALSE, from->offset, bytes, to, 0, NULL,
                NULL));
    return queue_submit(queue);
}

ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    TRY(CL_CALL(EnqueueCopyBuffer, queue, from->buffer, to->buffer, from->offset, to->offset, bytes,
                0, NULL, NULL));
    return queue_submit(queue);
}
