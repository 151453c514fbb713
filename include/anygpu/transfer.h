/* Copies between the host and a device, and between queues. Host data is in C order, and `bytes`
 * must be the array's exact size. */
#ifndef ANYGPU_TRANSFER_H
#define ANYGPU_TRANSFER_H

#include "base.h"

AG_BEGIN_DECLS

/* Both are done with the caller's memory on return; a download waits for the queue. */
AG_API ag_status ag_upload(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype,
                           int ndim, const int64_t *shape, ag_array **out);
AG_API ag_status ag_download(const ag_array *x, void *data, size_t bytes);

/* These only enqueue the copy: leave the memory alone until a later wait or event. They overlap
 * with other work where the memory is pinned. */
AG_API ag_status ag_upload_async(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype,
                                 int ndim, const int64_t *shape, ag_array **out);
AG_API ag_status ag_download_async(const ag_array *x, void *data, size_t bytes);

/* Host memory that the queue's device reaches directly. It holds the queue until it is freed, and
 * freeing waits for that queue. */
AG_API ag_status ag_pinned_alloc(ag_queue *queue, size_t bytes, void **data);
AG_API void ag_pinned_free(void *data);

/* Copies x to another queue, in order with the work on both. */
AG_API ag_status ag_to_queue(const ag_array *x, ag_queue *queue, ag_array **out);

AG_END_DECLS

#endif
