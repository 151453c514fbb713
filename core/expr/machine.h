/* Runs a script once, and lets go of each value after its last use. */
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
    uint64_t draws; /* of random numbers so far; each has the next stream, unless it names one */
    slot first_slots[16]; /* so that small scripts allocate nothing */
    value first_stack[16];
} machine;

/* For a heap that has begun. Needs machine_end after a failure too. */
ag_status machine_begin(machine *m, const script *s, const ag_eval_options *options);

/* Lets go of all its values. The graph is ended apart. */
void machine_end(machine *m);

/* Leaves the wanted variables in their slots. */
ag_status machine_run(machine *m, int arg_count, const ag_arg *args);

#endif
