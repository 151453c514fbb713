/* What a schedule holds, for the files of this folder. */
#ifndef SCHEDULE_STEPS_H
#define SCHEDULE_STEPS_H

#include "arena.h"
#include "core/shared/portable_abi.h"
#include "lower.h"
#include "schedule.h"

/* Why a node gets memory, and so why a kernel ends with it. */
typedef enum store_reason {
    NOT_STORED,
    STORED_AS_RESULT,
    STORED_FOR_JOB,
    STORED_FOR_GATHER,
    STORED_FOR_ASSIGNMENT,
    STORED_AS_REDUCTION,
    STORED_FOR_REUSE,
    STORED_FOR_SIZE,
    STORED_FOR_INDEXING,
    STORED_FOR_OVERLAP,
} store_reason;

/* Memory is named by slots: first one for each terminal's own, then the temporaries. */
typedef struct place {
    int slot;
    int64_t offset; /* in bytes */
} place;

/* A group's buffer, or an address in a job. */
typedef struct binding {
    place at;
    uint16_t field;
    bool is_last_use; /* of a slot that then goes back to the pool */
} binding;

/* Where one of a group's scalars comes from: the graph's, or else this constant. */
typedef struct scalar_source {
    int place; /* or -1 */
    ag_scalar constant;
} scalar_source;

typedef struct step {
    int binding_count;
    binding *bindings;

    /* A public job... */
    ag_domain domain;
    void *job;

    /* ...or a group. */
    group *fused;
    scalar_source *scalars;
    store_reason reason;
    group_plan *plan; /* NULL where its public jobs always run */
    lowering *jobs;   /* made when they are first needed */
} step;

enum { NO_SLOT = -1 };

struct schedule {
    int references;
    arena memory;
    size_t bytes;
    const portable_tables *portable; /* of the plans */
    node_list list;                  /* a copy of the graph */
    bool is_rehearsed;

    int step_count, slot_count;
    step *steps;
    int64_t *slot_bytes;
    int *result_slots; /* by terminal: where its value ends, or NO_SLOT */
    block **blocks;    /* by slot, during a run */
};

static inline place shifted_place(const schedule *s, place at, const schedule_arguments *given)
{
    if (given->shifts && at.slot < s->list.terminal_count)
        at.offset += given->shifts[at.slot];
    return at;
}

/* rehearse.c: before the first run, starts the compiles that it will wait for. Needs the queue's
 * lock. Any failure shows again in the run itself. */
void rehearse_schedule(ag_queue *queue, schedule *all, const schedule_arguments *given);

/* explain.c: runs a group, and tells the queue's trace of it as one step. */
ag_status explain_group(ag_queue *queue, step *s, const group_arguments *arguments);

/* run.c. Sets *is_fused where one kernel ran. Needs the queue's lock. */
ag_status run_group(ag_queue *queue, step *s, const group_arguments *arguments, bool *is_fused);

#endif
