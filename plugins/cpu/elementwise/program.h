/* A node list as a run of loops. A block of elements goes through them in strips, which are short
 * so that temporaries stay in the first-level cache. */
#ifndef CPU_PROGRAM_H
#define CPU_PROGRAM_H

#include "loops.h"

/* Values are named by slot: the inputs, the result, and then strips of a worker's memory. */
enum { RESULT_SLOT = AG_MAX_INPUTS, FIRST_STRIP_SLOT, STRIP_BYTES = 1024 };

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

/* An input or the result: a slot that moves on from strip to strip. */
typedef struct stream {
    uint16_t slot, bytes;
} stream;

typedef struct program {
    step steps[AG_MAX_NODES];
    constant constants[AG_MAX_NODES];
    stream streams[FIRST_STRIP_SLOT];
    int step_count, constant_count, stream_count, strip_count;
    int widest_bytes; /* of any value */
    int cost;         /* of one element */
} program;

void program_compile(program *p, ag_program nodes, const ag_scalar *scalars);

/* Readies one worker's strip_count strips for blocks of up to `count` elements. */
void program_prepare(const program *p, char *strips, int64_t count);

/* Returns `result`, or an input if the program is no more than that. */
const void *program_run(const program *p, char *strips, const void *const *inputs, int64_t count,
                        void *result);

#endif
