/* A queue's pending work, for the files of this folder. The queue's graph lock guards it. */
#ifndef GRAPH_WORK_H
#define GRAPH_WORK_H

#include "core/runtime/dispatch.h"
#include "core/schedule/cache.h"
#include "graph.h"
#include "node.h"

#define MEMBER(ID, slot, name) ag_##slot##_job slot;
typedef union any_job {
    DOMAINS(MEMBER)
} any_job;
#undef MEMBER

/* Where a node is found again by what it computes. */
typedef struct node_link {
    uint32_t hash;
    int next; /* in its bucket */
} node_link;

/* A draw that takes a stream from the queue's generator. */
typedef struct fresh_draw {
    int scalar; /* that holds its key */
    int number; /* among the fresh draws of its call, or of its recording */
} fresh_draw;

typedef struct pending_work {
    node_list list;
    ag_scalar *scalars;
    storage **storages; /* all that have a node, each with a reference */
    node_link *links;   /* by node */
    int *buckets;       /* as many as there is room for nodes */
    block **memories;   /* by terminal, for a run */
    fresh_draw *draws;
    int scalar_count, storage_count, draw_count;
    int last_key; /* the scalar of the last draw */
    struct {
        int nodes, operands, job_words, scalars, storages, draws;
    } room;

    int depth;         /* of the calls that are open */
    bool must_flush;   /* it writes memory that others can see */
    storage *unused;   /* borrowed ones, to release outside the lock */
    int streams_taken; /* by the pending work, or by the open recording */
    schedule_cache schedules;
    struct ag_recording *recording; /* that is open */

    /* The outermost call, while its work may still be repeated as it stands. */
    struct call_outline *outline;
    const delivery *deliveries;
    struct known_call *known_calls;
} pending_work;

/* nodes.c */

/* Reallocates the array that `items` points to. */
bool resize_items(void *items, int room, size_t item_bytes);

/* Gives a storage a node, and a leaf for any memory that it has. */
ag_status work_touch(pending_work *w, const ag_array *x);

/* Room for the inputs of the next node, until that is added. */
ag_status work_reserve_inputs(pending_work *w, int count, operand **inputs);

/* x broadcast to a shape, as a view of its present node. */
ag_status work_read(pending_work *w, const ag_array *x, int ndim, const int64_t *shape,
                    operand *view);

/* Adds a node whose inputs are the reserved ones, or finds its equal. `job` is for a NODE_JOB. */
ag_status work_add_node(pending_work *w, node *n, const void *job, int *id);

/* The node of a scalar. Equal constants share one, so that the work on them can be merged. */
ag_status work_add_scalar(pending_work *w, ag_dtype dtype, ag_scalar value, bool is_constant,
                          int *id);

/* A place among the scalars that is no node's. */
ag_status work_keep_scalar(pending_work *w, ag_scalar value, int *place);

/* Fails for a storage that is lost. A recording may read what another is yet to compute. */
ag_status work_check_values(const pending_work *w, const storage *s);

/* Drops a reference; for borrowed memory, once the graph lock is free. `w` may be NULL. */
void work_release_storage(ag_queue *queue, pending_work *w, storage *s);

/* Whether work must leave a storage in its memory. A recording's own work puts it back later. */
static inline bool work_must_keep_memory(const pending_work *w, const storage *s)
{
    return s->is_fixed || (s->recordings > 0 && !w->recording);
}

/* Forgets the nodes, and lets go of the storages. */
void work_clear(ag_queue *queue);
void work_free_nodes(pending_work *w);

/* lazy.c: the steps of making a node. As in graph.h, a failure stays in the graph. */

/* An array for a node's value, which has no storage if it is empty. */
lazy *new_value(graph *g, ag_dtype dtype, int ndim, const int64_t *shape);

node node_like(node_kind kind, int op, const ag_array *x, int input_count);
operand *reserve_inputs(graph *g, int count);

/* x broadcast to the shape of `like`. What was just assigned to x is read where it came from. */
bool read_input(graph *g, lazy *x, const ag_array *like, operand *view);

/* These give all of x's storage a value: that of a node whose inputs are in place, of a node that
 * exists, or of a view of x's shape. */
lazy *complete_node(graph *g, lazy *x, node *n);
lazy *bind_node(graph *g, lazy *x, int id);
lazy *copy_view(graph *g, lazy *x, const operand *view);

/* draws.c: gives some draws the streams that follow from the first. */
void draws_set_keys(const fresh_draw *draws, int count, ag_scalar first_key, ag_scalar *scalars);

/* selection.c */

/* Before a flush: where at most AG_MAX_RANKS elements of a sorted vector are read, and nobody holds
 * it, selects those in its place. */
ag_status work_replace_sorts(ag_queue *queue);

/* flush.c */

/* Whether anyone can read it after the flush. A recording reads its inputs again at each replay. */
static inline bool work_must_keep(const pending_work *w, storage *s)
{
    return s->is_fixed || atomic_load(&s->references) > 1 || (w->recording && s->leaf != NO_NODE);
}

ag_status work_flush(ag_queue *queue);

/* Runs a schedule on the storages of its terminals, and leaves the results in them. It fills in
 * the `memories` of the arguments. */
ag_status work_run(ag_queue *queue, schedule *s, storage *const *storages,
                   const schedule_arguments *arguments);

/* record.c */

/* Adds to the open recording a run of the schedule, on the first of the work's storages. */
ag_status work_record(pending_work *w, schedule *s);
void work_discard_recording(pending_work *w);

/* repeat.c */

/* Notes the outermost call's schedule, whose terminals are the first of the work's storages. */
void work_remember_call(pending_work *w, schedule *s);
void work_forget_calls(pending_work *w);

#endif
