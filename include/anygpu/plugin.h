/* The interface between the core and a back end. A plugin is NAME.so, exports ag_plugin_entry alone
 * and links nothing of the core.
 *
 * Every slot that fails calls host->fail first, and returns its result. No slot prints, exits,
 * aborts or leaves a signal handler installed. Calls that take the same queue or context never
 * overlap; all others may, from any thread. A slot marked optional may be NULL. */
#ifndef ANYGPU_PLUGIN_H
#define ANYGPU_PLUGIN_H

#include "array_jobs.h"
#include "device.h"
#include "interop.h"
#include "jobs.h"
#include "signal_jobs.h"

AG_BEGIN_DECLS

#define AG_PLUGIN_ABI 1

/* From a maths slot or module_builtin: "not mine", having changed nothing that the job reads.
 * Needs no message. */
#define AG_DECLINED ((ag_status)15)

/* Where a job runs. */
typedef struct ag_context {
    size_t size;
    const ag_device *info;
    void *device; /* from device_open */
    void *queue;  /* from queue_open */
} ag_context;

typedef enum ag_log_level { AG_LOG_ERROR = 1, AG_LOG_INFO = 2, AG_LOG_DEBUG = 3 } ag_log_level;

/* Memory from the queue's pool. */
typedef struct ag_scratch {
    void *buffer;
} ag_scratch;

/* The core's services, valid until the process ends. */
typedef struct ag_host {
    size_t size;

    /* Sets this thread's error message, and returns `status`. */
    ag_status (*fail)(ag_status status, const char *message);
    const char *(*error_message)(void);
    void (*log)(ag_log_level level, const char *message);

    /* Whether ANYGPU_DISABLE names this library ("cublas"), or "libraries" and `is_maths`. */
    bool (*is_disabled)(const char *library, bool is_maths);

    /* The rest may be called only from a slot that was given `context`, and scratch_release also
     * from queue_trim and queue_close. */

    /* Scratch may be released as soon as the work that uses it is enqueued. Releasing NULL does
     * nothing. When the device is full this fails without calling queue_trim, so plans in use are
     * safe: the core trims once the slot has returned, and tries the job again, unless the job
     * overwrites its input and has launched a kernel or started an inner job. So acquire all
     * scratch before changing the output. */
    ag_status (*scratch_acquire)(ag_context *context, uint64_t bytes, ag_scratch **scratch);
    void (*scratch_release)(ag_context *context, ag_scratch *scratch);

    /* Run simpler work than the caller's own through the device's implementation list. An
     * elementwise job's axes need not be simplified, but reduced ones come last. */
    ag_status (*elementwise)(ag_context *context, const ag_elementwise_job *job);
    ag_status (*matmul)(ag_context *context, const ag_matmul_job *job);
} ag_host;

/* Compiled code. The core calls `release(data)` when it is done with it. */
typedef struct ag_binary {
    void *data;
    size_t bytes;
    void (*release)(void *data);
} ag_binary;

typedef enum ag_argument_kind {
    AG_ARGUMENT_VALUE = 0,  /* `value` points to a number or struct of `bytes` bytes */
    AG_ARGUMENT_BUFFER = 1, /* `value` points to a buffer handle, which is not NULL */
} ag_argument_kind;

typedef struct ag_argument {
    ag_argument_kind kind;
    uint32_t bytes;
    const void *value;
} ag_argument;

enum { AG_MAX_ARGUMENTS = 64 };

/* No count is zero. groups[0] * group_size[0] is under 2^32, and groups[1] and [2] under 2^16. */
typedef struct ag_launch {
    size_t size;
    uint32_t groups[3];
    uint32_t group_size[3];
    const ag_argument *arguments; /* read before the launch returns */
    int argument_count;
} ag_launch;

/* Slots are only ever appended. */
typedef struct ag_plugin {
    size_t size;  /* sizeof(ag_plugin), as the plugin knows it */
    uint32_t abi; /* the version agreed */

    /* Devices */

    /* Called first, and again only after AG_ERR_NO_MEMORY. Looks for the kernel driver before it
     * opens a vendor's runtime. With no driver or hardware, fails with AG_ERR_NO_DEVICE and says
     * what is missing. */
    ag_status (*device_count)(uint32_t *count);
    /* Fills in a zeroed `info`, from `name` on. Creates no context. */
    ag_status (*device_describe)(uint32_t index, ag_device *info);
    /* Succeeds at most once for an index. A device stays open until the process ends. */
    ag_status (*device_open)(uint32_t index, void **device);
    /* Optional. The static name of what the plugin's own slot uses for a domain; NULL if it would
     * decline everything. May open that library. */
    const char *(*implementation)(void *device, ag_domain domain);

    /* Queues: work runs in the order enqueued, and starts without a further call. */

    ag_status (*queue_open)(void *device, void **queue);
    /* The core has waited for the queue, and trimmed it. */
    void (*queue_close)(void *queue);
    /* Blocks until all work is done. A fault in that work is AG_ERR_DEVICE. */
    ag_status (*queue_wait)(void *queue);
    /* Optional. Frees cached plans and the like. The core has waited for the queue. */
    void (*queue_trim)(void *queue);

    /* Events. Optional as a group: without them, recording an event waits for the queue. An event
     * is freed before its queue is closed, but maybe before it is done. */

    ag_status (*event_record)(void *queue, void **event);
    ag_status (*event_query)(void *device, void *event, bool *done);
    ag_status (*event_wait)(void *device, void *event);
    void (*event_free)(void *device, void *event);
    /* Optional. Holds back later work until an event of the same device is done. */
    ag_status (*queue_wait_event)(void *queue, void *event);

    /* Memory. Sizes are never zero; running out is AG_ERR_NO_MEMORY. Nothing is freed while work
     * may use it. A buffer may be read by any queue of its device. */

    ag_status (*buffer_alloc)(void *device, uint64_t bytes, void **buffer);
    void (*buffer_free)(void *device, void *buffer);
    /* Optional as a pair: without them pinned memory is ordinary memory. Aligned to 64 bytes. */
    ag_status (*pinned_alloc)(void *device, size_t bytes, void **data);
    void (*pinned_free)(void *device, void *data);

    /* Copies, in queue order. The host's memory may be of any kind, and stays valid until the copy
     * is done; with `blocking`, only until the slot returns. */

    ag_status (*upload)(void *queue, const ag_address *to, const void *from, size_t bytes,
                        bool blocking);
    /* The core waits for the queue before it reads `to`. */
    ag_status (*download)(void *queue, void *to, const ag_address *from, size_t bytes);
    /* The ranges do not overlap. */
    ag_status (*copy)(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes);

    /* Kernels. Optional as a group; with them the device gets every portable kernel.
     *
     * Source in AG_DIALECT_HOST is C11 for GCC or Clang, which needs only libm. Built as a shared
     * library, it exports each kernel by name, as a function to call once for each group:
     *
     *     void NAME(uint32_t group, uint32_t groups, const void *argument0, ...);
     *
     * It is not variadic: there is one pointer for each argument of the launch, its `value` as it
     * stands (libffi makes such calls). Buffer handles must be addresses. Launches are one line of
     * groups, each of one thread, which may run in any order or at once; a group may use 200 KB of
     * stack. Such a device reports a max_group_size of 1 and 65536 local_memory_bytes. */

    /* Optional with compile. Static text that changes whenever the same source and target could
     * give other code: the compiler's version and options. With no compiler, fails with
     * AG_ERR_UNSUPPORTED and says what to install. */
    ag_status (*compiler_version)(const char **version);
    /* Builds source in the device's dialect for an ag_device's target, with no fast-math, no
     * contraction and no flushing of subnormals. Needs no open device. A failure carries the log.
     */
    ag_status (*compile)(const char *target, const char *source, ag_binary *binary);
    /* Optional with compile. Keeps no pointer into `data`, which may come from another process.
     * The core takes a failure on cached code as a cache miss, unless it is AG_ERR_NO_MEMORY or
     * AG_ERR_FILE. */
    ag_status (*module_load)(void *device, const void *data, size_t bytes, void **module);
    /* Optional. A baseline module that was built into the plugin, or AG_DECLINED. */
    ag_status (*module_builtin)(void *device, const char *name, void **module);
    /* Called once for a name. Modules and kernels last until the process ends, and serve every
     * queue of their device, maybe at once. */
    ag_status (*kernel_get)(void *device, void *module, const char *name, void **kernel);
    ag_status (*launch)(void *queue, void *kernel, const ag_launch *launch);

    /* Maths. Each is optional, enqueues its job, and may return AG_DECLINED to leave it to the
     * portable kernels. They also take a job that twice lacks memory, if it could be tried again
     * (see scratch_acquire). Any other error ends the call. */

    ag_status (*elementwise)(ag_context *context, const ag_elementwise_job *job);
    ag_status (*matmul)(ag_context *context, const ag_matmul_job *job);
    ag_status (*fft)(ag_context *context, const ag_fft_job *job);
    ag_status (*linalg)(ag_context *context, const ag_linalg_job *job);
    ag_status (*scan)(ag_context *context, const ag_scan_job *job);
    ag_status (*sort)(ag_context *context, const ag_sort_job *job);
    ag_status (*search)(ag_context *context, const ag_search_job *job);
    ag_status (*gather)(ag_context *context, const ag_gather_job *job);
    ag_status (*count)(ag_context *context, const ag_count_job *job);
    ag_status (*random)(ag_context *context, const ag_random_job *job);
    ag_status (*dct)(ag_context *context, const ag_dct_job *job);
    ag_status (*convolve)(ag_context *context, const ag_convolve_job *job);
    ag_status (*filter)(ag_context *context, const ag_filter_job *job);

    /* Packs. Optional as a pair; without them only a device's own target can be built, and only
     * where that device is present. Neither needs a driver or a compiler. */

    /* Fills in a zeroed `info` with the target's name and what holds for every device that runs its
     * code: type, dialect, features, and the limits on groups, local memory and arguments. Fails
     * with AG_ERR_ARGUMENT for what is not a target of this back end. */
    ag_status (*target_describe)(const char *target, ag_device *info);
    /* How well code for a target suits a device: 0 if it cannot run there, and higher is better. */
    uint32_t (*target_fit)(const char *target, const ag_device *device);
    /* Optional. Static text: the targets that the installed compiler builds for, oldest first,
     * separated by spaces. Fails as compiler_version does. */
    ag_status (*target_names)(const char **names);

    /* Native handles, as interop.h lists them. A wrong or foreign one is AG_ERR_ARGUMENT. */

    /* Optional. Finds the device of a caller's stream. Leaves *device NULL if what device_open
     * gives can serve it. For a stream in a context of the caller's, sets it to a handle that every
     * slot takes as a device: the same one each time, which lasts until the process ends. */
    ag_status (*queue_locate)(const ag_native_queue *native, uint32_t *index, void **device);
    /* Optional with queue_locate. As queue_open; but queue_close leaves the stream to its owner. */
    ag_status (*queue_wrap)(void *device, const ag_native_queue *native, void **queue);
    /* Optional. Sets the handles and dlpack_type of a zeroed `native`. From then on, as with a
     * wrapped queue, work that others send to the stream is in order with the queue's. */
    ag_status (*queue_native)(void *queue, ag_native_queue *native);
    /* Optional. Sets the vendor's handle for a buffer, and says whether that is an address. */
    bool (*buffer_native)(void *buffer, void **handle);
    /* Optional; needs buffer_native. `native` is a caller's handle and an offset, which may be
     * negative for an address. Checks that the device can use `bytes` from there, and gives the
     * same place in a buffer that is aligned as any other. Buffers that share memory must have the
     * same native handle, unless that is an address. */
    ag_status (*buffer_wrap)(void *device, const ag_address *native, uint64_t bytes, bool writable,
                             ag_address *at);
    /* Optional. Takes the place of buffer_free for such a buffer, whose memory is the caller's. */
    void (*buffer_unwrap)(void *device, void *buffer);

    /* More maths, under the same rules. */

    ag_status (*scatter)(ag_context *context, const ag_scatter_job *job);
    ag_status (*compact)(ag_context *context, const ag_compact_job *job);

    /* Timers. Optional as a pair, with events: without them the core waits, and reads its clock. */

    /* As event_record, for an event that notes when it is done. */
    ag_status (*event_record_timed)(void *queue, void **event);
    /* Both events are timed and done. The result may be negative. */
    ag_status (*event_elapsed)(void *device, void *from, void *to, double *seconds);

    /* Graphs, which replay a recording. Optional as a group: without them the core replays its
     * jobs. The core captures on a queue from queue_open that has just run the same work, and keeps
     * that queue open, untrimmed and otherwise idle for as long as its graphs. */

    /* Until capture_end, the core calls only launch, copy and the maths slots on this queue, and
     * they add their work to a graph and run nothing. A slot whose work cannot be captured, such as
     * one that must wait, fails with AG_ERR_UNSUPPORTED. After any failure the core replays. */
    ag_status (*capture_begin)(void *queue);
    /* Ends the capture even if it fails. A NULL `graph` discards the work. */
    ag_status (*capture_end)(void *queue, void **graph);
    /* Enqueues a graph's work. One graph always gets the same queue, which is another of the same
     * device, and may be launched again before it is done. */
    ag_status (*graph_launch)(void *queue, void *graph);
    /* Its work is done. */
    void (*graph_free)(void *device, void *graph);
} ag_plugin;

/* Returns a static table for one ABI version in the range, or NULL if none suits. Starts no
 * driver. */
typedef const ag_plugin *ag_plugin_entry_fn(uint32_t abi_min, uint32_t abi_max,
                                            const ag_host *host);
AG_API ag_plugin_entry_fn ag_plugin_entry;

AG_END_DECLS

#endif
