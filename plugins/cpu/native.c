#include "native.h"

#include "core/shared/dlpack.h"
#include "queue.h"

ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device)
{
    (void)device;
    *index = 0;
    if (native->stream)
        return FAIL(AG_ERR_ARGUMENT, "the cpu back end has no streams: pass NULL, or name the back "
                                     "end that this one is of");
    return AG_OK;
}

ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue)
{
    (void)native;
    return queue_open(device, queue);
}

ag_status queue_native(void *queue, ag_native_queue *native)
{
    (void)queue;
    native->dlpack_type = DLPACK_CPU;
    return AG_OK;
}

ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at)
{
    (void)device, (void)writable;
    return address_wrap(native, bytes, at);
}
