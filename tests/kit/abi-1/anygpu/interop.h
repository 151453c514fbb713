/* Sharing queues and memory with other people's GPU code, by native handle or by DLPack. No
 * vendor's header is needed, nor dlpack.h, and any of them may be included too.
 *
 * backend      stream                     context               device               buffer
 * "cuda"       CUstream, cudaStream_t     CUcontext                                  address
 * "hip"        hipStream_t                                                           address
 * "opencl"     cl_command_queue           cl_context            cl_device_id         cl_mem
 * "levelzero"  ze_command_list_handle_t   ze_context_handle_t   ze_device_handle_t   address
 * "cpu"                                                                              address */
#ifndef ANYGPU_INTEROP_H
#define ANYGPU_INTEROP_H

#include "queue.h"

AG_BEGIN_DECLS

typedef struct ag_native_queue {
    size_t size;
    const char *backend;
    void *stream;           /* for cuda and hip, NULL is the current device's default stream */
    void *context, *device; /* only levelzero must be told them */
    /* These are only reported. Together they are the queue's DLDevice. */
    int32_t dlpack_type;
    int32_t index; /* the 1 of "cuda:1" */
} ag_native_queue;

/* A queue whose work goes to the caller's stream, in order with the caller's own. The stream must
 * outlive it, and decides the device, so the options hold no selector.
 *
 * ag_queue_wrap(AG_OPTIONS(ag_native_queue, .backend = "cuda", .stream = stream), NULL, &queue) */
AG_API ag_status ag_queue_wrap(const ag_native_queue *native, const ag_queue_options *options,
                               ag_queue **queue);

/* The caller sets native->size. The handles last as long as the queue, and work that is sent to
 * the stream runs in order with the queue's. */
AG_API ag_status ag_queue_get_native(ag_queue *queue, ag_native_queue *native);

typedef void ag_release_fn(void *data);

typedef struct ag_wrap_options {
    size_t size;
    int64_t offset;         /* of the first element, in bytes */
    const int64_t *strides; /* in elements, of either sign. Default: C order */
    bool read_only;
    /* Called once the array and its views are released and the device is done with them, inside a
     * later call on the queue: at the latest, ag_queue_wait or its release. It may call anygpu. */
    ag_release_fn *release;
    void *release_data;
} ag_wrap_options;

/* An array in the caller's buffer, with no copy. Elements must be aligned to their size. It may
 * overlap other arrays. After a failure, `release` is never called. */
AG_API ag_status ag_array_wrap(ag_queue *queue, void *buffer, ag_dtype dtype, int ndim,
                               const int64_t *shape, const ag_wrap_options *options,
                               ag_array **array);

/* Where the first element is; NULL for an empty array. Where buffers are addresses the offset is
 * 0, and need not be asked for. Once the array is released, its queue may reuse the memory. */
AG_API ag_status ag_array_get_native(const ag_array *x, void **buffer, int64_t *offset);

/* Whether it refuses to be an output: it was wrapped so, or its strides may repeat elements. */
AG_API bool ag_array_is_read_only(const ag_array *x);

struct DLManagedTensorVersioned; /* of DLPack 1.x */

/* Lends x, with no copy, until the tensor's deleter is called. `consumer` stands for the stream
 * that will use it: that is held back until x is ready, and x's memory is not reused until the
 * work that it has been given by the time of the deleter is done. With NULL, this call waits. */
AG_API ag_status ag_to_dlpack(const ag_array *x, ag_queue *consumer,
                              struct DLManagedTensorVersioned **tensor);

/* Takes the tensor over, with no copy; after a failure it is still the caller's. Its deleter is
 * called as a `release` is. The queue is held back until the work now on `producer` is done; NULL
 * says that the tensor is ready for the queue's stream. */
AG_API ag_status ag_from_dlpack(ag_queue *queue, struct DLManagedTensorVersioned *tensor,
                                ag_queue *producer, ag_array **array);

AG_END_DECLS

#endif
