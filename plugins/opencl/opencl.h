/* What the files of opencl.so share. Queues, events, buffers and modules are OpenCL's handles. */
#ifndef OPENCL_OPENCL_H
#define OPENCL_OPENCL_H

#include "plugins/common/opencl/api.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    ag_device info;
    bool is_pocl, is_oclgrind;

    pthread_mutex_t lock; /* guards the next three */
    cl_context context;   /* made on first use */
    void *service_queue;  /* for allocation, which belongs to no queue of the core's */
    struct pinned_block *pinned;
    _Atomic uint64_t allocated_bytes;

    /* The same device in a caller's context. Under the lock too. */
    struct opencl_device *next_guest;
} opencl_device;

/* properties.c */
/* Fills in `info` and which driver it is. The message says why the device cannot be used. */
ag_status properties_read(opencl_device *device);

/* device.c */
ag_status device_count(uint32_t *count);
ag_status device_describe(uint32_t index, ag_device *info);
ag_status device_open(uint32_t index, void **device);
/* A device that builds for `target`, with its context made. */
ag_status device_for_target(const char *target, opencl_device **device);
/* The slot queue_locate, for a queue of this device and context. */
ag_status device_locate(cl_device_id id, cl_context context, uint32_t *index, void **device);

/* native.c */
ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device);
ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue);
ag_status queue_native(void *queue, ag_native_queue *native);
bool buffer_native(void *buffer, void **handle);
ag_status buffer_wrap(void *device, const ag_address *native, uint64_t bytes, bool writable,
                      ag_address *at);
void buffer_unwrap(void *device, void *buffer);

/* queue.c */
ag_status queue_open(void *device, void **queue);
void queue_close(void *queue);
ag_status queue_wait(void *queue);
/* Starts a command that is enqueued, or else waits for it. A plain failure would have the core send
 * it again, or let the caller free memory that it is yet to use. */
ag_status queue_submit(void *queue);
ag_status event_record(void *queue, void **event);
ag_status event_query(void *device, void *event, bool *done);
ag_status event_wait(void *device, void *event);
void event_free(void *device, void *event);
ag_status queue_wait_event(void *queue, void *event);

/* memory.c */
ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer);
void buffer_free(void *device, void *buffer);
ag_status pinned_alloc(void *device, size_t bytes, void **data);
void pinned_free(void *device, void *data);
ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes, bool blocking);
ag_status download(void *queue, void *to, const ag_address *from, size_t bytes);
ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes);

/* kernel.c */
ag_status compiler_version(const char **version);
ag_status compile(const char *target, const char *source, ag_binary *binary);
ag_status module_load(void *device, const void *data, size_t bytes, void **module);
ag_status kernel_get(void *device, void *module, const char *name, void **kernel);
ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch);

#endif
