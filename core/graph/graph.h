/* One call's hold on its queue's graph.
 *
 * Between graph_begin and its end, functions make arrays whose work is pending, and the call holds
 * them. A function that fails keeps its status in the graph and returns NULL, and one that is given
 * NULL passes it on: so calls nest, and the last one reports. A public function may be called in
 * between. When the outermost call ends, the work is scheduled, unless the queue is deferred. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "core/runtime/array.h"

/* An array that the call holds or borrows, or NULL after a failure. */
typedef const ag_array lazy;

typedef struct graph {
    ag_queue *queue;
    struct pending_work *work;
    ag_status status; /* of the first failure */
    ag_array *newest; /* that it holds */
} graph;

void graph_begin(graph *g, ag_queue *queue);

/* Gives `status`, or else the failure of the work that it had to enqueue. */
ag_status graph_end(graph *g, ag_status status);

/* Keeps a failure as the graph's own, and says whether the graph is still sound. */
static inline bool graph_check(graph *g, ag_status status)
{
    if (g->status == AG_OK)
        g->status = status;
    return g->status == AG_OK;
}

/* Lets go of every array but these, so that a flush need not compute it. */
void graph_keep_only(graph *g, int count, lazy *const *kept);

/* Enqueues the work for every pending array that anyone holds. */
ag_status graph_flush(graph *g);

/* Makes x's memory hold its values once the queue's work is done, flushing if it must. */
ag_status graph_settle(graph *g, const ag_array *x);

/* Whether a call that has just begun may run its job at once, as nothing is pending. */
bool graph_is_direct(const graph *g);

/* Fails while the queue records. `what` needs the host, and `remedy` says how to do without. */
ag_status graph_check_host(const graph *g, const char *what, const char *remedy);

/* Adds work that is no node to the open recording, after a flush. Each replay calls `run` with a
 * copy of the request, and with the storages, which then have memory. */
typedef ag_status action_fn(ag_queue *queue, void *request, storage *const *storages);
ag_status graph_record(graph *g, action_fn *run, const void *request, size_t request_bytes,
                       int count, storage *const *storages);

/* Checks the caller's array, and borrows it. */
lazy *lazy_array(graph *g, const ag_array *x);

/* Takes over a handle that was just made, unless its making failed. */
lazy *lazy_adopt(graph *g, ag_status made, ag_array *const *x);

/* A handle on a view that is on the stack. */
lazy *lazy_view(graph *g, const ag_array *view);

/* A new C-contiguous array that has its memory already, with undefined contents. */
lazy *lazy_empty(graph *g, ag_dtype dtype, int ndim, const int64_t *shape);

/* Ends the graph, and gives the caller a reference to an array that the graph made. */
ag_status graph_end_with_handle(graph *g, lazy *x, ag_array **handle);

typedef struct delivery {
    lazy *value;
    ag_array **out;
} delivery;

#define DELIVERIES(...) AG_COUNT_(delivery, __VA_ARGS__), ((delivery[]){__VA_ARGS__})

/* Ends the graph, and hands its results over by the public convention for `ag_array **out`: all of
 * them or, as far as can be foreseen, none. Changes `deliveries`. */
ag_status deliver(graph *g, int count, delivery *deliveries);

static inline ag_status deliver_one(graph *g, lazy *value, ag_array **out)
{
    return deliver(g, DELIVERIES({value, out}));
}

#endif
