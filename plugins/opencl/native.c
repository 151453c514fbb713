/* A caller's command queues and buffers. Each is retained for as long as it is wrapped. */
#include "core/shared/dlpack.h"
#include "opencl.h"
#include "plugins/common/addresses.h"

#include <inttypes.h>

/* NOLINTBEGIN(bugprone-sizeof-expression): OpenCL's handles are pointers, and are what is read */
#define QUEUE_INFO(queue, what, value)                                                             \
    CL_CALL(GetCommandQueueInfo, queue, what, sizeof(value), &(value), NULL)
#define BUFFER_INFO(buffer, what, value)                                                           \
    CL_CALL(GetMemObjectInfo, buffer, what, sizeof(value), &(value), NULL)

ag_status queue_native(void *queue, ag_native_queue *native)
{
    native->stream = queue;
    native->dlpack_type = DLPACK_OPENCL;
    TRY(QUEUE_INFO(queue, CL_QUEUE_CONTEXT, native->context));
    return QUEUE_INFO(queue, CL_QUEUE_DEVICE, native->device);
}

ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device)
{
    ag_native_queue found = {0};
    if (!native->stream || queue_native(native->stream, &found) != AG_OK)
        return FAIL(AG_ERR_ARGUMENT, "%p is not an OpenCL command queue: %s", native->stream,
                    native->stream ? host->error_message() : "name one as `stream`");
    cl_command_queue_properties properties = 0;
    TRY(QUEUE_INFO(native->stream, CL_QUEUE_PROPERTIES, properties));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(AG_ERR_ARGUMENT, "the command queue runs out of order: make an in-order one in "
                                     "its context");
    return device_locate(found.device, found.context, index, device);
}

ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue)
{
    (void)device;
    *queue = native->stream;
    return CL_CALL(RetainCommandQueue, native->stream);
}

bool buffer_native(void *buffer, void **handle)
{
    *handle = buffer;
    return false;
}

static ag_status check_buffer(const opencl_device *device, cl_mem buffer, bool writable)
{
    cl_mem_object_type type = 0;
    ag_status asked = BUFFER_INFO(buffer, CL_MEM_TYPE, type);
    if (asked != AG_OK || type != CL_MEM_OBJECT_BUFFER)
        return FAIL(AG_ERR_ARGUMENT, "%p is not an OpenCL buffer: %s", (void *)buffer,
                    asked == AG_OK ? "it is an image or a pipe" : host->error_message());
    cl_context context = NULL;
    TRY(BUFFER_INFO(buffer, CL_MEM_CONTEXT, context));
    if (context != device->context)
        return FAIL(AG_ERR_ARGUMENT, "the buffer is of another OpenCL context than the queue: wrap "
                                     "a command queue of its own context");
    cl_mem_flags flags = 0;
    TRY(BUFFER_INFO(buffer, CL_MEM_FLAGS, flags));
    if (flags & CL_MEM_WRITE_ONLY)
        return FAIL(AG_ERR_ARGUMENT, "the buffer is CL_MEM_WRITE_ONLY, and arrays are also read");
    if (flags & CL_MEM_READ_ONLY && writable)
        return FAIL(AG_ERR_ARGUMENT, "the buffer is CL_MEM_READ_ONLY: wrap it as read_only");
    return AG_OK;
}

static ag_status check_range(const ag_address *native, uint64_t bytes)
{
    size_t size = 0;
    TRY(BUFFER_INFO(native->buffer, CL_MEM_SIZE, size));
    if (bytes > size || (uint64_t)native->offset > size - bytes)
        return FAIL(AG_ERR_ARGUMENT,
                    "the array spans %" PRIu64 " bytes from %" PRId64 ", but its buffer holds %zu",
                    bytes, native->offset, size);
    return AG_OK;
}

/* A device that shares the host's memory may use the caller's where it lies. */
static ag_status check_alignment(const opencl_device *device, cl_mem buffer)
{
    void *on_host = NULL;
    TRY(BUFFER_INFO(buffer, CL_MEM_HOST_PTR, on_host));
    bool shares =
        device->info.type == AG_DEVICE_CPU || device->info.features & AG_FEATURE_INTEGRATED;
    if (shares && (uintptr_t)on_host % BUFFER_ALIGNMENT)
        return FAIL(AG_ERR_ARGUMENT, "the buffer's host memory must be aligned to %d bytes",
                    BUFFER_ALIGNMENT);
    return AG_OK;
}

/* A sub-buffer is used through its parent, so that overlaps can be seen. */
ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at)
{
    TRY(check_buffer(device, native->buffer, writable));
    TRY(check_range(native, bytes));
    cl_mem parent = NULL;
    size_t origin = 0;
    TRY(BUFFER_INFO(native->buffer, CL_MEM_ASSOCIATED_MEMOBJECT, parent));
    TRY(BUFFER_INFO(native->buffer, CL_MEM_OFFSET, origin));
    *at = parent ? (ag_address){parent, (int64_t)origin + native->offset} : *native;
    TRY(check_alignment(device, at->buffer));
    return CL_CALL(RetainMemObject, at->buffer);
}
/* NOLINTEND(bugprone-sizeof-expression) */

void buffer_unwrap(void *device, void *buffer)
{
    (void)device;
    cl.ReleaseMemObject(buffer);
}
