/* Direct convolution of ELEMENT values. A thread keeps several sums from one row of the output, and
 * so reads each value of b once for all of them. */
#include "../indexing.h"
#include "signals_tasks.h"

/* A host thread's sums are neighbours, so that its loop over them runs on vectors. */
#ifdef AG_ON_HOST
#define SUMS CONVOLVE_SUMS(1)
#define WIDTH(task) 1
#else
#define SUMS CONVOLVE_SUMS(0)
#define WIDTH(task) ((i32)(task)->width)
#endif

#if defined(AG_USES_C64)
#define PART f32
#elif defined(AG_USES_C128)
#define PART f64
#endif

ALWAYS_INLINE ELEMENT add_product(ELEMENT sum, ELEMENT x, ELEMENT y)
{
#if defined(PART)
    sum.re = AG_MAD(PART, x.re, y.re, AG_MAD(PART, -x.im, y.im, sum.re));
    sum.im = AG_MAD(PART, x.re, y.im, AG_MAD(PART, x.im, y.re, sum.im));
    return sum;
#elif defined(AG_USES_F32) || defined(AG_USES_F64)
    return AG_MAD(ELEMENT, x, y, sum);
#else
    return sum + x * y;
#endif
}

/* Where the row of a begins that meets this row of b in this row of the output; -1 if none does. */
ALWAYS_INLINE i64 find_row(const convolve_task *task, i64 row, i64 b_row)
{
    i64 place = 0, stride = task->a_shape[0];
    for (i32 d = 1; d < task->ndim; d++) {
        i64 index = take_digit(&row, task->shape[d]) + task->start[d] -
                    take_digit(&b_row, task->b_shape[d]);
        if (index < 0 || index >= task->a_shape[d])
            return -1;
        place += index * stride;
        stride *= task->a_shape[d];
    }
    return place;
}

/* Adds the terms for b's values from `from` up to `to`. `own` is the position of the first sum. */
ALWAYS_INLINE void add_terms(const convolve_task *task, ELEMENT *sums, AG_GLOBAL const ELEMENT *a,
                             AG_GLOBAL const ELEMENT *b, i64 own, i64 from, i64 to, b8 at_edge)
{
    for (i64 j = from; j < to; j++) {
        ELEMENT weight = b[j];
        AG_UNROLL
        for (i32 s = 0; s < SUMS; s++) {
            i64 i = own - j + (i64)(s * WIDTH(task));
            if (!at_edge || (u64)i < (u64)task->a_shape[0])
                sums[s] = add_product(sums[s], a[i], weight);
        }
    }
}

ALWAYS_INLINE i64 clamped(i64 value, i64 low, i64 high)
{
    return value < low ? low : at_most(value, high);
}

/* Convolves two rows, for a segment that begins at `first` in their full convolution. */
ALWAYS_INLINE void add_row(const convolve_task *task, ELEMENT *sums, AG_GLOBAL const ELEMENT *a,
                           AG_GLOBAL const ELEMENT *b, i64 first, i64 lane)
{
    i64 end = first + (i64)(SUMS * WIDTH(task)), length = task->a_shape[0];
    i64 to = at_most(end, task->b_shape[0]), from = clamped(first - length + 1, 0, to);
    i64 inner_from = clamped(end - length, from, to), inner_to = clamped(first + 1, inner_from, to);
    add_terms(task, sums, a, b, first + lane, from, inner_from, 1);
    add_terms(task, sums, a, b, first + lane, inner_from, inner_to, 0);
    add_terms(task, sums, a, b, first + lane, inner_to, to, 1);
}

AG_KERNEL(convolve, GROUP_SIZE)
(AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer, AG_GLOBAL char *out_buffer,
 convolve_task task)
{
    AG_GLOBAL const ELEMENT *a = AG_AT(const ELEMENT, a_buffer, task.a_offset);
    AG_GLOBAL const ELEMENT *b = AG_AT(const ELEMENT, b_buffer, task.b_offset);
    FOR_EACH_ITEM (item, task.items) {
        i64 row = item, lane = take_digit(&row, WIDTH(&task));
        i64 first = take_digit(&row, task.segments) * SUMS * WIDTH(&task);
        ELEMENT sums[SUMS], zero = {0};
        AG_UNROLL
        for (i32 s = 0; s < SUMS; s++)
            sums[s] = zero;
        for (i64 b_row = 0; b_row < task.b_rows; b_row++) {
            i64 place = find_row(&task, row, b_row);
            if (place >= 0)
                add_row(&task, sums, a + place, b + b_row * task.b_shape[0], first + task.start[0],
                        lane);
        }
        AG_GLOBAL ELEMENT *out = AG_AT(ELEMENT, out_buffer, task.out_offset) + row * task.shape[0];
        AG_UNROLL
        for (i32 s = 0; s < SUMS; s++) {
            i64 position = first + lane + (i64)(s * WIDTH(&task));
            if (position < task.shape[0])
                out[position] = sums[s];
        }
    }
}
