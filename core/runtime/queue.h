/* Queues inside the core. */
#ifndef RUNTIME_QUEUE_H
#define RUNTIME_QUEUE_H

#include "abi_gate.h"
#include "core/loader/plugins.h"
#include "generator.h"
#include "pool.h"
#include "profile.h"

#include <anygpu/queue.h>
#include <pthread.h>
#include <sys/queue.h>

/* How the runtime reaches the work that a queue's graph holds. They take the graph lock. */
typedef struct pending_hooks {
    ag_status (*flush)(ag_queue *queue);
    void (*forget_schedules)(ag_queue *queue);
    void (*close)(ag_queue *queue);
} pending_hooks;

struct ag_queue {
    ag_context context; /* first, so that a plugin's context is the queue */
    atomic_size_t references;
    atomic_size_t owners; /* the references that are not an array's or a tensor's */
    device *device;
    const ag_plugin *slots;
    const portable_tables *portable; /* NULL if portable.so did not open */
    /* The tables that have a domain's slot, in the order that they are asked, then NULL. */
    const ag_plugin *implementations[MAX_DOMAINS][4];
    const abi_limits *abi_limits; /* of `slots` */
    ag_trace_fn *trace;
    void *trace_data;
    ag_compile_policy compile; /* never the default */
    bool is_deferred;
    struct profile *profile;  /* or NULL */
    atomic_bool is_recording; /* changed under the graph lock */
    bool is_private;          /* to a recording, so that nothing else trims it */
    LIST_ENTRY(ag_queue) among_open;
    bool was_busy_at_fork; /* so that its plugin's state may be half changed */

    pthread_mutex_t graph_lock; /* recursive; held through a call, and taken before `lock` */
    struct pending_work *work;  /* made by the first call that builds a graph */
    _Atomic(const pending_hooks *) hooks; /* set with `work` */

    pthread_mutex_t lock; /* held around every slot call on the queue; guards the rest */
    portable_state portable_state;
    int depth;          /* of the running jobs whose inner ones are not traced */
    bool job_has_begun; /* the running one has launched a kernel, or started an inner job */
    const char *remark; /* for the trace of the running job, or NULL */
    uint64_t kernels_compiled;
    int stand_in_depth; /* of jobs that run in place of a group's kernel, and so earn none */
    /* A rehearsal runs nothing. It finds the kernels that steps will need, to compile them side by
     * side. */
    bool is_rehearsing;
    int rehearsed_compiles;
    uint64_t work_count; /* of launches, copies and jobs that the plugin has been given */
    bool lacks_kernel;   /* set when generic code runs while a kernel is yet to be compiled */
    /* While its plugin captures a graph, it may neither wait nor allocate. Trying spoils that. */
    bool is_capturing, has_spoilt_capture;
    uint64_t bytes_wanted; /* by an allocation that did so */
    char fault[256];       /* empty until the device fails */
    struct borrowed_block *oldest_retired, *newest_retired;
    pool pool;
    generator generator;
};

static inline ag_queue *queue_of(ag_context *context)
{
    return (ag_queue *)context;
}

/* Copies a caller's options, and settles the compile policy. */
ag_status queue_read_options(const ag_queue_options *options, ag_queue_options *chosen);

/* A new queue on an open device: around the caller's stream, if `native` is not NULL. */
ag_status queue_open_on(device *d, const ag_queue_options *chosen, const ag_native_queue *native,
                        ag_queue **queue);

/* A queue for a recording of `owner`, with its device and policy. It has no owner. */
ag_status queue_open_private(const ag_queue *owner, ag_queue **queue);

/* Fails while the queue records. `what` needs the host, and `remedy` says how to do without. */
ag_status queue_check_unrecorded(const ag_queue *queue, const char *what, const char *remedy);

#define AFTER_THE_REPLAY "do that after the replay"

/* ag_queue_wait, even while the queue records. */
ag_status queue_finish(ag_queue *queue);

/* A reference that is no owner's. NULL is ignored. */
ag_queue *queue_hold(ag_queue *queue);
void queue_drop(ag_queue *queue);

/* Holds back the later work of one queue until all that another has now is done. */
ag_status queue_order_after(ag_queue *later, ag_queue *earlier);

/* Takes the lock, unless the queue has faulted or was inherited through fork. */
ag_status queue_enter(ag_queue *queue);

/* Drops the lock, and passes `status` through. */
ag_status queue_leave(ag_queue *queue, ag_status status);

/* A fork waits for no queue. In the child, one that another thread was using is given up. */
void queues_before_fork(void);
void queues_after_fork(bool in_child);

/* The rest need the lock. */

/* Before the plugin is given a kernel to launch, or other work. */
static inline void queue_note_work(ag_queue *queue, bool is_kernel)
{
    queue->work_count++;
    if (queue->profile)
        profile_note_work(queue, is_kernel);
}

/* Fails, and spoils the capture, while there is one. */
ag_status queue_check_uncaptured(ag_queue *queue);

/* Passes through the status of a wait, and keeps a fault for every later call. */
ag_status queue_note_wait(ag_queue *queue, ag_status status);

/* Waits for the work that is enqueued. */
ag_status queue_wait_locked(ag_queue *queue);

/* Waits, so that things may be freed. False where the plugin must not be called at all. */
bool queue_settle(ag_queue *queue);

/* Takes a block from the pool, reclaiming what is idle if it must. Not from inside a slot. */
ag_status queue_acquire(ag_queue *queue, uint64_t bytes, block **memory);

/* Frees plans and unused memory. Not from inside a slot, which may be using a plan. */
void queue_trim(ag_queue *queue);

/* For when memory has run out: trims this queue, and every other that draws on the same memory.
 * Drops the lock while it waits for those, so not from inside a slot. */
void queue_reclaim(ag_queue *queue);

/* The same, but keeps this queue's plans and its lock, and passes over queues that are in use. */
void queue_reclaim_in_slot(ag_queue *queue);

#endif
