/* Queues inside the core. */
#ifndef RUNTIME_QUEUE_H
#define RUNTIME_QUEUE_H

#include "core/loader/plugins.h"
#include "pool.h"

#include <anygpu/queue.h>
#include <pthread.h>

struct ag_queue {
    ag_context context; /* first, so that a plugin's context is the queue */
    atomic_size_t references;
    device *device;
    const ag_plugin *slots;
    const portable_tables *portable; /* NULL if portable.so did not open */
    ag_trace_fn *trace;
    void *trace_data;
    ag_compile_policy compile; /* never the default */

    pthread_mutex_t lock; /* held around every slot call on the queue; guards the rest */
    void *portable_state;
    int depth;          /* of jobs within jobs; only the outermost are traced */
    const char *remark; /* for the trace of the running job, or NULL */
    uint64_t kernels_compiled;
    char fault[256]; /* empty until the device fails */
    pool pool;
};

static inline ag_queue *queue_of(ag_context *context)
{
    return (ag_queue *)context;
}

/* Takes the lock, unless the queue has faulted or was inherited through fork. */
ag_status queue_enter(ag_queue *queue);

/* Drops the lock, and passes `status` through. */
ag_status queue_leave(ag_queue *queue, ag_status status);

/* The rest need the lock. */

/* Passes through the status of a wait, and keeps a fault for every later call. */
ag_status queue_note_wait(ag_queue *queue, ag_status status);

/* Waits, so that things may be freed. False where the plugin must not be called at all. */
bool queue_settle(ag_queue *queue);

/* Frees plans and unused memory. Not from inside a slot, which may be using a plan. */
void queue_trim(ag_queue *queue);

#endif
