/* The arithmetic and addressing that all matmul kernels share. A module serves one ELEMENT type,
 * whose products are added up as SUM. Signed integers wrap, so they run as unsigned ones. */
#ifndef MATMUL_ELEMENT_H
#define MATMUL_ELEMENT_H

#if defined(AG_USES_F16) || defined(AG_USES_BF16)
#define SUM f32
#elif defined(AG_USES_BOOL) || defined(AG_USES_U8) || defined(AG_USES_U16)
#define AG_USES_U32 1
#define SUM u32
#else
#define SUM ELEMENT
#endif

#include "../fused/fused_ends.h"
#include "../indexing.h"
#include "../scalar/scalar.h"
#include "matmul_task.h"

#define SUM_FROM_BITS AG_PASTE(AG_PASTE(ag_, SUM), _from_bits)
#define SUM_ZERO SUM_FROM_BITS(0, 0)
#define MULTIPLY AG_PASTE(ag_multiply_, SUM)

#if defined(AG_USES_F16) || defined(AG_USES_BF16)
#define WIDEN AG_PASTE(ag_f32_from_, ELEMENT)
#define NARROW AG_PASTE(AG_PASTE(ag_, ELEMENT), _from_f32)
#elif defined(AG_USES_C128)
/* Copied whole, these stay in memory on AMD's and Intel's GPUs. */
#define WIDEN(x) ag_make_c128((x).re, (x).im)
#define NARROW(x) (x)
#else
#define WIDEN(x) (x)
#define NARROW(x) (x)
#endif

#ifdef AG_USES_BOOL
#define ADD(a, b) ((a) | (b))
#else
#define ADD AG_PASTE(ag_add_, SUM)
#endif

#if defined(AG_USES_F64)
#define REAL f64
#elif defined(AG_USES_F32)
#define REAL f32
#endif

/* For an argument that must be computed only once. */
ALWAYS_INLINE SUM widened(ELEMENT x)
{
    return WIDEN(x);
}

AG_FN SUM multiply_add(SUM a, SUM b, SUM sum)
{
#if defined(AG_USES_C64) || defined(AG_USES_C128)
    sum.re = AG_MAD(REAL, -a.im, b.im, AG_MAD(REAL, a.re, b.re, sum.re));
    sum.im = AG_MAD(REAL, a.im, b.re, AG_MAD(REAL, a.re, b.im, sum.im));
    return sum;
#elif defined(REAL)
    return AG_MAD(REAL, a, b, sum);
#else
    return ADD(sum, MULTIPLY(a, b));
#endif
}

/* Every matmul kernel takes these. */
#define MATMUL_PARAMETERS OPERAND_PARAMETERS AG_ENDS_PARAMETERS
#define OPERAND_PARAMETERS                                                                         \
    AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer, AG_GLOBAL char *c_buffer,      \
        matmul_task task

/* Operands are reached by their addresses, from which a fused module finds their positions. A
 * helper that does so has the END_PARAMETERS. A transposed plan has the job's second input as a. */
#define IS_FUSED (AG_HAS_PROLOGUE_0 || AG_HAS_PROLOGUE_1 || AG_HAS_EPILOGUE)
#if IS_FUSED
#define END_PARAMETERS                                                                             \
    , AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer,                              \
        AG_GLOBAL char *c_buffer AG_ENDS_PARAMETERS
#define END_ARGUMENTS , a_buffer, b_buffer, c_buffer AG_ENDS_ARGUMENTS
#else
#define END_PARAMETERS
#define END_ARGUMENTS
#endif
#ifdef IS_TRANSPOSED
#define END_OF_a 1
#define END_OF_b 0
#else
#define END_OF_a 0
#define END_OF_b 1
#endif
#define END_OF(operand) AG_PASTE(END_OF_, operand)
#define HAS_PROLOGUE(operand) AG_PASTE(AG_HAS_PROLOGUE_, END_OF(operand))
#define POSITION(operand, address)                                                                 \
    ((address) - (AG_GLOBAL const ELEMENT *)AG_PASTE(operand, _buffer))
#if IS_FUSED
#define READ(operand, address)                                                                     \
    AG_LOAD(END_OF(operand), (AG_GLOBAL const ELEMENT *)AG_PASTE(operand, _buffer),                \
            POSITION(operand, address))
#else
#define READ(operand, address) (*(address))
#endif
#if AG_HAS_EPILOGUE
#define WRITE(address, value) AG_STORE(0, POSITION(c, address), value)
#else
#define WRITE(address, value) (*(address) = (value))
#endif

/* One product of the batch, over one range of k. */
typedef struct product {
    AG_GLOBAL const ELEMENT *a, *b; /* at the start of the range */
    AG_GLOBAL ELEMENT *c;
    AG_GLOBAL SUM *partial; /* stands for c where there are several ranges */
    i64 depth;
} product;

/* Unrolling makes a baseline module a third larger, and CUDA indexes arguments where they lie. */
#if defined(AG_ON_CUDA) && defined(MATMUL_BASELINE)
#define OVER_BATCH_AXES AG_NO_UNROLL
#else
#define OVER_BATCH_AXES AG_UNROLL
#endif

#define FIND_PRODUCT(batch, split) find_product(a_buffer, b_buffer, c_buffer, &task, batch, split)

ALWAYS_INLINE product find_product(AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer,
                                   AG_GLOBAL char *c_buffer, const matmul_task *task, i64 batch,
                                   i64 split)
{
    i64 start = split * task->split_depth;
    i64 a = start * task->a.column, b = start * task->b.row, c = 0;
    i64 partial = (split * task->batches + batch) * task->m * task->n;
    OVER_BATCH_AXES
    for (u32 axis = 0; axis < MATMUL_BATCH_AXES; axis++) {
        if (axis >= task->batch_ndim)
            break;
        i64 index = take_digit(&batch, task->batch_shape[axis]);
        a += index * task->a.batch[axis];
        b += index * task->b.batch[axis];
        c += index * task->c.batch[axis];
    }

    product p;
    p.a = AG_AT(const ELEMENT, a_buffer, task->a.offset) + a;
    p.b = AG_AT(const ELEMENT, b_buffer, task->b.offset) + b;
    p.c = AG_AT(ELEMENT, c_buffer, task->c.offset) + c;
    p.partial = (AG_GLOBAL SUM *)c_buffer + (task->splits > 1 ? partial : 0);
    p.depth = at_most(task->k - start, task->split_depth);
    return p;
}

/* This group's share of `count` units of work. */
AG_FN units own_work(const matmul_task *task, i64 count)
{
    i64 earlier = task->first_group * task->units_per_group;
    units run = own_units(count - earlier, task->units_per_group);
    run.first += earlier;
    run.end += earlier;
    return run;
}

typedef struct tile_place {
    u32 down, across;
} tile_place;

/* Numbers a matrix's tiles in bands of a height, so that groups which run together share a and b.
 */
ALWAYS_INLINE tile_place place_in_bands(u32 number, u32 down, u32 across, u32 band)
{
    u32 top = number / (band * across) * band, height = at_most(down - top, band);
    u32 in_band = number - top * across;
    tile_place place = {top + in_band % height, in_band / height};
    return place;
}

AG_FN SUM times_alpha(const matmul_task *task, SUM sum)
{
    return task->scales ? MULTIPLY(SUM_FROM_BITS(task->alpha[0], task->alpha[1]), sum) : sum;
}

/* An element of c, from the sum over all of k and what it held. */
ALWAYS_INLINE ELEMENT finished(const matmul_task *task, SUM sum, ELEMENT old)
{
    sum = times_alpha(task, sum);
    if (!IS_FUSED && task->reads_c)
        sum = multiply_add(SUM_FROM_BITS(task->beta[0], task->beta[1]), WIDEN(old), sum);
    return NARROW(sum);
}

#if !AG_EPILOGUE_REDUCES

ALWAYS_INLINE void store_total(const matmul_task *task, const product *p, i64 row, i64 column,
                               SUM sum END_PARAMETERS)
{
    AG_GLOBAL ELEMENT *c = p->c + row * task->c.row + column * task->c.column;
    WRITE(c, finished(task, sum, !IS_FUSED && task->reads_c ? *c : NARROW(SUM_ZERO)));
}

/* Takes the sum over the product's range of k. */
ALWAYS_INLINE void store_sum(const matmul_task *task, const product *p, i64 row, i64 column,
                             SUM sum END_PARAMETERS)
{
    if (task->splits > 1)
        p->partial[row * task->n + column] = sum;
    else
        store_total(task, p, row, column, sum END_ARGUMENTS);
}

#endif

#endif
