/* The passes that turn a graph into a schedule, in their order:
 *
 * stores.c    chooses the nodes that are stored, by the cost model. The others are computed again
 *             wherever they are used.
 * fuse.c      puts each stored node into a group, beside others where it can. emit.c writes its
 *             scalar program there, following views down to the loads.
 * prune.c     drops the stores that only their own group reads, and simplifies each group's axes.
 * absorb.c    makes groups the ends of jobs, where portable.so can fuse them into its kernels.
 *             Where one that was planned as a prologue is not taken, these passes start again.
 * memory.c    gives each value a place, in the caller's own memory where that is safe. */
#ifndef SCHEDULE_PLANNER_H
#define SCHEDULE_PLANNER_H

#include "affine.h"
#include "steps.h"

typedef struct node_facts {
    store_reason reason;
    bool is_live;
    bool is_unrolled; /* a reduction that is short enough to write out */
    bool is_free;     /* cheaper to compute than to read, even where it is stored too */
    /* A job's input that is planned as its prologue: in a group of its own, which no other reads
     * where it is free. */
    bool is_kept_apart;
    int draft;       /* the last that writes it, or -1 */
    int last_reader; /* the last draft that reads its memory, or -1 */
} node_facts;

/* A step as it is put together: a job's node, or a group whose axes are in its first task's order.
 */
typedef struct draft {
    int job; /* or NO_NODE */
    int serial;
    group fused;
    axis_set reduced;
    int reduction_count;
    int *buffer_nodes;
    scalar_source *scalars;
    bool is_full, is_dropped;

    /* Of a job: the groups that are fused into it, which are not among the planner's drafts. */
    struct draft *ends[END_COUNT];
    struct draft *sequel; /* likewise, the job that follows its middle */
    fused_job *fusion;
} draft;

/* The value that a draft has for a node at an index. */
typedef struct memo_entry {
    int serial, node, value, next;
    affine index;
} memo_entry;

typedef struct planner {
    const ag_device *device;
    const portable_tables *portable; /* NULL where it runs no groups */
    const node_list *list;
    arena scratch;
    bool *may_keep_apart; /* by node; NULL where none may */
    node_facts *facts;
    draft **drafts;
    int draft_count, serials;
    memo_entry *memo;
    int *memo_buckets;
    int memo_count, memo_room;
} planner;

/* What one group stores of a node: all of it, or one part of a join. */
typedef struct task {
    int node;
    int part;      /* or -1 */
    int64_t start; /* of the part, on the joined axis */
    int ndim;
    const int64_t *shape;
    axis_set reduced;
} task;

/* For each of a task's axes, the group's axis that it runs along. Otherwise the task is written out
 * for each index on that axis. */
enum { UNROLLED = -1 };
typedef struct axis_map {
    int to[AG_MAX_DIMS];
} axis_map;

/* Why a task did not fit a draft. */
typedef struct misfit {
    enum { FITS, MISFIT_NO_MEMORY, MISFIT_SIZE, MISFIT_INDEX, MISFIT_ORDER } kind;
    int culprit; /* a node whose storing would help, or NO_NODE */
} misfit;

/* A join that is not stored chooses among at most so many parts for each element. */
enum { MOST_SELECTED_PARTS = 8 };

ag_status choose_stores(planner *p);
ag_status fuse(planner *p);
ag_status prune(planner *p);
ag_status absorb(planner *p, schedule *s);
ag_status plan_memory(planner *p, schedule *s);

/* emit.c. Adds a task to a draft that is, or is to be, number `position`. The caller restores the
 * draft and the memo after a misfit. */
misfit emit_task(planner *p, draft *d, int position, const task *t, const axis_map *axes);
void memo_rewind(planner *p, int count);

/* prune.c */
void remove_dropped_drafts(planner *p);

/* absorb.c. Sets `may_keep_apart` for the computed inputs of jobs that may have ends. */
ag_status find_possible_prologues(planner *p);

/* Clears it for the nodes that were kept apart in vain, and says whether there were any. */
bool give_up_prologues(planner *p);

/* memory.c. Whether a draft may write one node into the memory of another that it reads. */
bool draft_overwrites_safely(const draft *d, int read_node, int written_node);

static inline const node *node_at(const planner *p, int id)
{
    return &p->list->nodes[id];
}

static inline const operand *inputs_of(const planner *p, int id)
{
    return node_inputs(p->list, node_at(p, id));
}

static inline const operand *last_input(const planner *p, int job)
{
    return &inputs_of(p, job)[node_at(p, job)->input_count - 1];
}

/* The value that a node is a change of, or NO_NODE. */
static inline int base_of(const planner *p, int id)
{
    const node *n = node_at(p, id);
    if (n->kind == NODE_RESULT && n->result.memory == RESULT_UPDATES)
        return last_input(p, n->result.job)->node;
    return n->kind == NODE_ASSIGN ? inputs_of(p, id)->node : NO_NODE;
}

static inline axis_set all_axes(const group *g)
{
    return (1U << g->ndim) - 1;
}

/* The buffer of a node in a draft, or -1. */
static inline int draft_find_buffer(const draft *d, int id)
{
    for (int b = 0; b < d->fused.buffer_count; b++)
        if (d->buffer_nodes[b] == id)
            return b;
    return -1;
}

static inline bool value_has_index(const group_value *v)
{
    return v->kind != GROUP_SCALAR && v->kind != GROUP_APPLY && v->kind != GROUP_REDUCE;
}

#endif
