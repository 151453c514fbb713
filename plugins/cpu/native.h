/* The slots for native handles. A CPU queue has none, and its buffers are plain addresses. */
#ifndef CPU_NATIVE_H
#define CPU_NATIVE_H

#include "plugins/common/addresses.h"

ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device);
ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue);
ag_status queue_native(void *queue, ag_native_queue *native);
ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at);

#endif
