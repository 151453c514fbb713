/* What a schedule holds, for the files of this folder. */
#ifndef SCHEDULE_STEPS_H
#define SCHEDULE_STEPS_H

#include "arena.h"
#include "core/shared/portable_abi.h"
#include "lower.h"
#include "schedule.h"

#include <string.h>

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

/* A job whose kernels take ends. It stays in the schedule's memory, in a list. */
typedef struct fused_job {
    struct fused_job *next;
    job_plan *plan;
    group_plan *order; /* that the epilogue must follow, or NULL; the plan owns it */
    struct step *ends[END_COUNT];
    int links[END_COUNT]; /* the binding of each that it shares with the job */
    struct step *sequel;  /* the job that follows the middle, or NULL */
} fused_job;

typedef struct step {
    int binding_count;
    binding *bindings;

    /* A public job... */
    ag_domain domain;
    void *job;
    uint64_t job_traffic; /* the bytes of its inputs and results */
    fused_job *fusion;    /* or NULL */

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
    fused_job *fused_jobs;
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

/* Gives a job the addresses of its bindings. */
static inline void bind_job(step *s, const ag_address *addresses)
{
    for (int i = 0; i < s->binding_count; i++)
        memcpy((char *)s->job + s->bindings[i].field, &addresses[i], sizeof *addresses);
}

/* rehearse.c: before the first run, starts the compiles that it will wait for. Needs the queue's
 * lock. Any failure shows again in the run itself. */
void rehearse_schedule(ag_queue *queue, schedule *all, const schedule_arguments *given);

/* explain.c: each runs its step, and tells the queue's trace of it as one. */
ag_status explain_group(ag_queue *queue, step *s, const group_arguments *arguments);
ag_status explain_fused_job(ag_queue *queue, schedule *all, step *s,
                            const schedule_arguments *given);

/* traffic.c: the bytes that a step reads and writes. */
uint64_t step_traffic(const schedule *all, const step *s);

/* run_job.c. Needs the queue's lock. */
ag_status run_job(ag_queue *queue, ag_domain domain, const void *job);

/* run.c. These set *is_fused where they ran as one, and need the queue's lock. */
ag_status run_fused_job(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given,
                        bool *is_fused);
ag_status run_group(ag_queue *queue, step *s, const group_arguments *arguments, bool *is_fused);

#endif
