/* A node list as a run of loops over blocks of elements. */
#ifndef CPU_PROGRAM_H
#define CPU_PROGRAM_H

#include "loops.h"

/* Values are named by slot: the inputs come first, and the rest are blocks of a worker's memory. */
typedef struct step {
    loop_fn *loop;
    vector_loop_fn *vector_loop; /* used in its place, where there is a `function` */
    vector_fn *function;
    uint16_t result, args[3];
} step;

typedef struct constant {
    const ag_scalar *value;
    uint16_t slot, bytes;
} constant;

typedef struct program {
    step steps[AG_MAX_NODES];
    constant constants[AG_MAX_NODES];
    int step_count, constant_count, block_count;
    int result;       /* its slot */
    int widest_bytes; /* of any value */
    int cost;         /* of one element */
} program;

/* One worker's memory for a program. */
typedef struct blocks {
    char *memory;
    int64_t block_bytes;
} blocks;

void program_compile(program *p, ag_program nodes, const ag_scalar *scalars);

/* Fills the blocks of the constants, for runs of up to `count` elements. */
void program_prepare(const program *p, blocks b, int64_t count);

/* Returns where the result is: at `wanted` if that is not NULL and the program computes anything,
 * else in a block or an input. */
const void *program_run(const program *p, blocks b, const void *const *inputs, int64_t count,
                        void *wanted);

#endif
