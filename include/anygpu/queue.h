/* Queues, each one in-order stream on one device with its own memory pool, and events. */
#ifndef ANYGPU_QUEUE_H
#define ANYGPU_QUEUE_H

#include "device.h"

AG_BEGIN_DECLS

/* Told of each step once it is enqueued. It runs inside the call, and must not use the queue. The
 * strings last until it returns. */
typedef void ag_trace_fn(void *data, const char *step, const char *implementation);

/* A step that the device has run. */
typedef struct ag_step {
    size_t size;
    const char *description, *implementation; /* as a trace gives them */
    double start;                             /* in seconds, on the host's monotonic clock */
    double seconds;
    uint64_t bytes; /* of the arrays that it read and wrote, each element counted once */
} ag_step;

/* Told of each step once its time is known: by the next ag_queue_wait at the latest. It runs inside
 * a call, and must not use the queue. The step lasts until it returns. */
typedef void ag_profile_fn(void *data, const ag_step *step);

/* When a kernel is compiled for the work at hand, in place of a generic one from a pack. */
typedef enum ag_compile_policy {
    AG_COMPILE_DEFAULT = 0, /* ANYGPU_COMPILE, else auto */
    AG_COMPILE_AUTO = 1,    /* on another thread, once the work repeats; at once with no pack */
    AG_COMPILE_EAGER = 2,   /* on first use */
    AG_COMPILE_NEVER = 3,   /* only what is already built runs, so no call stalls on a compiler */
} ag_compile_policy;

typedef struct ag_queue_options {
    size_t size;
    const char *selector; /* picks among the devices that DEVICE_SELECTOR allows */
    /* The most unused memory that the pool keeps. Default: half of the device's, or an eighth where
     * that is the host's. */
    const uint64_t *pool_bytes;
    ag_trace_fn *trace;
    void *trace_data;
    ag_compile_policy compile;
    uint32_t : 32; /* padding in 1.0, so it may hold anything */
    /* Calls only note their work, which is fused as a whole when the queue is flushed. */
    bool deferred;
    ag_profile_fn *profile;
    void *profile_data;
} ag_queue_options;

/* Opens a queue on the best device that the selectors allow. */
AG_API ag_status ag_queue_open(const ag_queue_options *options, ag_queue **queue);

/* Arrays and events hold their queue. The last release waits for its work. NULL is ignored. */
AG_API ag_queue *ag_queue_retain(ag_queue *queue);
AG_API void ag_queue_release(ag_queue *queue);

AG_API const ag_device *ag_queue_device(const ag_queue *queue);

/* Enqueues the work that a deferred queue has noted, and does not wait. Whatever looks at data or
 * time does so too: a wait, a download, an event, a native handle, or a kernel of your own. If it
 * fails, the arrays that it was to compute cannot be read. On other queues it does nothing. */
AG_API ag_status ag_queue_flush(ag_queue *queue);

/* Blocks until all work is done. A device fault shows here, and fails every later call. */
AG_API ag_status ag_queue_wait(ag_queue *queue);

/* Waits, then gives unused memory and cached plans back to the device. */
AG_API ag_status ag_queue_trim(ag_queue *queue);

typedef struct ag_queue_info {
    size_t size; /* set by the caller */
    uint64_t bytes_in_use;
    uint64_t bytes_pooled;       /* unused, and kept for later calls */
    uint64_t device_allocations; /* requests that the pool could not serve, so far */
    uint64_t kernels_compiled;   /* so far, by the queue that first ran each; none from a cache */
} ag_queue_info;

AG_API ag_status ag_queue_describe(ag_queue *queue, ag_queue_info *info);

/* Marks the work enqueued so far. */
AG_API ag_status ag_event_record(ag_queue *queue, ag_event **event);
AG_API ag_event *ag_event_retain(ag_event *event);
AG_API void ag_event_release(ag_event *event);
AG_API ag_status ag_event_query(ag_event *event, bool *done);
AG_API ag_status ag_event_wait(ag_event *event);

/* As ag_event_record, and notes the time at which the work so far is done. Where the back end has
 * no timer, this waits for the queue and reads the host's clock. */
AG_API ag_status ag_event_record_timed(ag_queue *queue, ag_event **event);

/* Waits for two timed events of one device, and gives the time from the first to the second. */
AG_API ag_status ag_event_elapsed(ag_event *from, ag_event *to, double *seconds);

/* Holds the queue's later work back until the event is done. Blocks only where the event is on
 * another device, or the back end cannot order its queues. */
AG_API ag_status ag_queue_wait_event(ag_queue *queue, ag_event *event);

AG_END_DECLS

#endif
