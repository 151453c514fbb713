/* The interpreter's inner loops: each applies one operation to `count` contiguous elements. A
 * result may be exactly an argument of its size, and overlaps none otherwise. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include <anygpu/jobs.h>

enum { DTYPE_END = AG_C128 + 1 };

/* Arguments that the operation lacks are ignored. */
typedef void loop_fn(void *result, const void *a, const void *b, const void *c, int64_t count);

/* One of libmvec's functions, and a loop that calls it on whole vectors. With one argument, b is a.
 */
typedef void vector_fn(void);
typedef void vector_loop_fn(vector_fn *function, void *result, const void *a, const void *b,
                            int64_t count);

/* Replaces each best value, and its position, by the rival's where that wins. */
typedef void contest_fn(void *best, int64_t *best_at, const void *rival, const int64_t *rival_at,
                        int64_t count);

/* Multiplies scaled numbers (scalar_product.h) by others, whose exponents are NULL if all are 0. */
typedef void product_fn(void *values, int64_t *exponents, const void *factors,
                        const int64_t *factor_exponents, int64_t count);

/* The loops, as built for one instruction set. */
typedef struct loop_set {
    loop_fn *operations[AG_OP_COUNT][DTYPE_END]; /* by the type of the last argument */
    loop_fn *casts[DTYPE_END][DTYPE_END];        /* to, from */
    contest_fn *argmin[DTYPE_END], *argmax[DTYPE_END];
    product_fn *products[DTYPE_END]; /* of the real and complex types */
    loop_fn *unscale[DTYPE_END];     /* of values and their exponents */

    vector_loop_fn *vector_loops[2][2]; /* float32 or float64; one argument or two */
    int vector_bytes;
    char vector_abi; /* the instruction set's letter in libmvec's names; 0 if it has none */
} loop_set;

extern const loop_set loops_baseline, loops_avx2;

#endif
