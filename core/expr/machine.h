/* Runs a script once, and drops each temporary as soon as nothing can reach it. */
#ifndef EXPR_MACHINE_H
#define EXPR_MACHINE_H

#include "script.h"

#include <anygpu/eval.h>

/* A variable during a run. */
typedef struct slot {
    value value;
    int uses_left;  /* the value is dropped after the last */
    bool is_wanted; /* by the caller: it is never dropped */
} slot;

typedef struct machine {
    heap heap;
    const script *script;
    const ag_eval_options *options;
    slot *slots;
    value *stack;
    int depth;
    int steps_uncollected;
    size_t collection_cost; /* the values that the last one went through */
    uint64_t draws;    /* of random numbers so far; each has the next stream, unless it names one */
    uint64_t deferred; /* for filters.c: a stack of bits, set where an FFT was left undone */
    /* Where the last call may write its result, or NULL. It is set to NULL once that is done. */
    ag_array **direct_out;
    slot first_slots[16]; /* so that small scripts allocate nothing */
    value first_stack[16];
} machine;

/* Needs machine_end after a failure too. */
ag_status machine_begin(machine *m, const script *s, ag_queue *queue,
                        const ag_eval_options *options);

/* Passes `status` through. */
ag_status machine_end(machine *m, ag_status status);

/* Leaves the wanted variables in their slots, perhaps not yet computed. */
ag_status machine_run(machine *m, int arg_count, const ag_arg *args);

/* Frees the arrays that neither the stack nor a variable leads to. Where very many are live, it
 * waits for enough work to repay the search; `made`, an array just computed, or NULL, counts. */
void machine_collect(machine *m, const ag_array *made);

#endif
