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

static ag_status allocation_status(cl_int code, uint64_t bytes)
{
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
        code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE)
        return FAIL(AG_ERR_NO_MEMORY, "the device has no room for a buffer of %" PRIu64 " bytes",
                    bytes);
    return opencl_status(code, "allocating a buffer");
}

/* Drivers put off allocating until first use, which is too late to report. A CPU's allocates at
 * once when it is asked for host memory; any other is made to, by writing a byte. */
static cl_int create_committed(const opencl_device *device, uint64_t bytes, cl_mem *buffer)
{
    bool on_host = device->info.type == AG_DEVICE_CPU;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int code;
    *buffer = cl.CreateBuffer(device->context, flags, bytes, NULL, &code);
    if (code != CL_SUCCESS || on_host)
        return code;

    /* Blocking alone would not do: the byte could still land after another queue's work. */
    static const char zero = 0;
    code =
        cl.EnqueueWriteBuffer(device->service_queue, *buffer, CL_FALSE, 0, 1, &zero, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = cl.Finish(device->service_queue);
    if (code != CL_SUCCESS)
        cl.ReleaseMemObject(*buffer);
    return code;
}

/* Counts bytes too, since a driver may grant more than the device holds, and page or crash. */
ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    opencl_device *d = device;
    if (bytes > d->info.max_buffer_bytes)
        return FAIL(AG_ERR_NO_MEMORY,
                    "a buffer of %" PRIu64 " bytes is over the device's limit of %" PRIu64, bytes,
                    d->info.max_buffer_bytes);
    cl_mem memory = NULL;
    bool fits = atomic_fetch_add(&d->allocated_bytes, bytes) + bytes <= d->info.memory_bytes;
    cl_int code = fits ? create_committed(d, bytes, &memory) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (code == CL_SUCCESS)
        *buffer = memory;
    else
        atomic_fetch_sub(&d->allocated_bytes, bytes);
    return allocation_status(code, bytes);
}

void buffer_free(void *device, void *buffer)
{
    opencl_device *d = device;
    size_t bytes = 0;
    cl.GetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    cl.ReleaseMemObject(buffer);
    atomic_fetch_sub(&d->allocated_bytes, bytes);
}

static cl_int map_new_buffer(const opencl_device *device, size_t bytes, pinned_block *block)
{
    cl_int code;
    block->buffer = cl.CreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                    bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    block->mapping =
        cl.EnqueueMapBuffer(device->service_queue, block->buffer, CL_TRUE,
                            CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        cl.ReleaseMemObject(block->buffer);
    return code;
}

ag_status pinned_alloc(void *device, size_t bytes, void **data)
{
    opencl_device *d = device;
    if (bytes > d->info.max_buffer_bytes)
        return allocation_status(CL_INVALID_BUFFER_SIZE, bytes);
    pinned_block *block = malloc(sizeof *block);
    if (!block)
        return FAIL_NO_MEMORY();
    cl_int code = map_new_buffer(d, bytes + PINNED_ALIGNMENT - 1, block);
    if (code != CL_SUCCESS) {
        free(block);
        return allocation_status(code, bytes);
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
    return CL_CALL(Flush, queue);
}

ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    TRY(CL_CALL(EnqueueReadBuffer, queue, from->buffer, CL_FALSE, from->offset, bytes, to, 0, NULL,
                NULL));
    return CL_CALL(Flush, queue);
}

ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    TRY(CL_CALL(EnqueueCopyBuffer, queue, from->buffer, to->buffer, from->offset, to->offset, bytes,
                0, NULL, NULL));
    return CL_CALL(Flush, queue);
}
