/* What the files of levelzero.so share. */
#ifndef LEVELZERO_LEVELZERO_H
#define LEVELZERO_LEVELZERO_H

#include "api.h"
#include "plugins/common/intel_gpus.h"

#include <pthread.h>
#include <stdatomic.h>

#define TARGET_SPIRV "spirv"

/* SPIR-V records neither. Without the second, addresses within a buffer wrap at 4 GiB. */
#define FLAG_ROUNDED "fp32-correctly-rounded-divide-sqrt" /* after "-ze-", or for ocloc "-cl-" */
#define FLAG_LARGE_BUFFERS "-ze-opt-greater-than-4GB-buffer-required"

typedef struct levelzero_event levelzero_event;
typedef struct levelzero_graph levelzero_graph;

typedef struct levelzero_device {
    ze_driver_handle_t driver;
    ze_device_handle_t handle;
    ag_device info;
    uint64_t tick_nanoseconds;
    bool has_relaxed_limits; /* lets a buffer be larger than the driver's usual limit */
    bool has_in_order_lists; /* and so can wait for any list, with no event */
    uint8_t tick_bits;       /* after which the timer wraps */

    /* Set by device_open. */
    uint32_t compute_ordinal;
    ze_context_handle_t context;

    _Atomic uint64_t allocated_bytes;

    pthread_mutex_t event_lock; /* guards the next three */
    levelzero_event *spare_events;
    ze_event_pool_handle_t event_pool;
    uint32_t event_pool_room;

    struct levelzero_device *next_guest; /* the same GPU in a caller's context */
} levelzero_device;

/* The driver's event may not be reset while a list has yet to signal it or to get past waiting for
 * it. So it is counted, and those lists hold references. */
struct levelzero_event {
    ze_event_handle_t handle;
    atomic_uint references;
    uint64_t *ticks;          /* host memory for its time, from when it is first timed; or NULL */
    levelzero_event *next;    /* among its queue's pending events, or its device's spare ones */
    levelzero_event *awaited; /* the event, if any, that this one marks the end of a wait for */
};

typedef struct levelzero_queue {
    levelzero_device *device;
    ze_command_list_handle_t list; /* immediate */
    bool is_wrapped;               /* the list is the caller's */
    bool is_in_order;              /* known to be, so that it needs no barriers */
    bool is_shared;                /* others append to it too */
    bool needs_barrier;            /* the next command could overtake the last */
    levelzero_event *drained;      /* for queue_wait, which must work when memory has run out */
    bool is_draining; /* a barrier is to signal that, or has, and it is not yet reset */
    levelzero_event *oldest_pending, *newest_pending;
    levelzero_graph *captured; /* whose list stands in for the immediate one, or NULL */
} levelzero_queue;

/* A buffer, as the core holds it. */
typedef struct levelzero_buffer {
    char *address;
    uint64_t bytes;
} levelzero_buffer;

/* kernel_driver.c: fails with AG_ERR_NO_DEVICE unless an Intel GPU may be within reach. */
ag_status find_kernel_driver(void);

/* device.c */
ag_status device_count(uint32_t *count);
ag_status device_describe(uint32_t index, ag_device *info);
ag_status device_open(uint32_t index, void **device);
ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device);

/* event.c */
/* An event that is not signalled, with one reference. */
ag_status event_acquire(levelzero_device *device, levelzero_event **event);
ag_status event_query(void *device, void *event, bool *done);
ag_status event_wait(void *device, void *event);
ag_status event_elapsed(void *device, void *from, void *to, double *seconds);
/* Drops a reference. */
void event_free(void *device, void *event);

/* queue.c */
ag_status queue_open(void *device, void **queue);
void queue_close(void *queue);
ag_status queue_wait(void *queue);
ag_status event_record(void *queue, void **event);
ag_status event_record_timed(void *queue, void **event);
ag_status queue_wait_event(void *queue, void *event);
ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue);
ag_status queue_native(void *queue, ag_native_queue *native);
/* A command is appended between these two, which keep it in order with all others. */
ag_status queue_begin_command(levelzero_queue *queue);
ag_status queue_end_command(levelzero_queue *queue);

/* graph.c */
ag_status capture_begin(void *queue);
ag_status capture_end(void *queue, void **graph);
ag_status graph_launch(void *queue, void *graph);
void graph_free(void *device, void *graph);

/* memory.c */
ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer);
void buffer_free(void *device, void *buffer);
bool buffer_native(void *buffer, void **handle);
ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at);
void buffer_unwrap(void *device, void *buffer);
ag_status pinned_alloc(void *device, size_t bytes, void **data);
void pinned_free(void *device, void *data);
ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes, bool blocking);
ag_status download(void *queue, void *to, const ag_address *from, size_t bytes);
ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes);

/* target.c */
bool target_has_float64(const char *target);
bool target_has_wide_registers(const char *target);
ag_status target_check(const char *target);
ag_status target_describe(const char *target, ag_device *info);
uint32_t target_fit(const char *target, const ag_device *device);

/* ocloc.c */
ag_status target_names(const char **names);
ag_status compiler_version(const char **version);
ag_status compile(const char *target, const char *source, ag_binary *binary);

/* kernel.c */
ag_status module_load(void *device, const void *data, size_t bytes, void **module);
ag_status kernel_get(void *device, void *module, const char *name, void **kernel);
ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch);

#endif
