/* Scatters by atomics on whole numbers, whose results do not depend on their order. A launch runs
 * one phase, or several if it has only one group. */
#include "../atomics.h"
#include "../group_memory.h"

#define FOR_EACH_IN_LAUNCH(i, count)                                                               \
    for (i64 i = (i64)AG_GROUP_ID * GROUP_SIZE + AG_LOCAL_ID; i < (count);                         \
         i += (i64)AG_GROUP_COUNT * GROUP_SIZE)

#define RUNS_PHASE(phase) (task.first_phase <= (phase) && (phase) <= task.last_phase)

/* A value that others may be changing. Reading first spares most atomics that would change none. */
#ifdef AG_HAS_DEVICE_FENCES
#define PEEK(type, at) AG_PASTE(ag_load_relaxed_, type)(at)
#else
#define PEEK(type, at) AG_PASTE(ag_atomic_or_, type)(at, 0)
#endif

#ifdef AG_USES_U32

/* Each row of the target is owned by the last row of the values that names it. */
AG_KERNEL(assign_owners, GROUP_SIZE)(SCATTER_BUFFERS, AG_GLOBAL u32 *owners, scatter_task task)
{
    FOR_EACH_IN_LAUNCH (index, RUNS_PHASE(PHASE_CLEAR) ? task.extent : 0)
        owners[index] = 0;
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (row, RUNS_PHASE(PHASE_COMPARE) ? task.count : 0)
        ag_atomic_max_u32(owners + index_at(indices, row, task), (u32)row);
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (item, RUNS_PHASE(PHASE_WRITE) ? task.count * task.width : 0) {
        i64 row = item, column = take_digit(&row, task.width), index = index_at(indices, row, task);
        if (owners[index] == row)
            assign_element(values, target, index * task.width + column, row, column, task);
    }
}

#endif

#ifdef IS_UNSIGNED

/* Sums of integers, and extremes. */
AG_KERNEL(combine_atomically, GROUP_SIZE)(SCATTER_BUFFERS, scatter_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 row = item, column = take_digit(&row, task.width);
        AG_GLOBAL ELEMENT *at =
            TARGET(ELEMENT) + index_at(indices, row, task) * task.width + column;
        const ELEMENT x = VALUE_OF(ELEMENT, row, column);
        if (task.combine == SCATTER_ADD) {
#ifdef AG_USES_U32
            ag_atomic_add_u32(at, x);
#else
            ag_atomic_count_u64(at, x);
#endif
            continue;
        }
#if defined(AG_USES_U32) || defined(AG_HAS_DEVICE_FENCES)
        for (ELEMENT old = PEEK(ELEMENT, at); rank_of(x, task) > rank_of(old, task);) {
            ELEMENT found = AG_PASTE(ag_atomic_compare_exchange_, ELEMENT)(at, old, x);
            old = found == old ? x : found;
        }
#endif
    }
}

#elif !defined(AG_USES_C64) && !defined(AG_USES_C128)

#define SUM_WORDS ((int)sizeof(ELEMENT) / 4)
#define NOT_FINITE (SUM_WORDS == 1 ? 0xff : 0x7ff) /* the biased exponent */
#define SCALED(x, exponent) AG_MATH(ELEMENT, ldexp)(x, exponent)
#define NEAREST(x) AG_MATH(ELEMENT, rint)(x)

/* One more than a value's biased exponent. */
ALWAYS_INLINE u32 magnitude_of(AG_GLOBAL const ELEMENT *x)
{
    u32 high_word = ((AG_GLOBAL const u32 *)x)[SUM_WORDS - 1];
    return (high_word >> (SUM_WORDS == 1 ? 23 : 20) & NOT_FINITE) + 1;
}

/* What brings values of up to that magnitude below 2^sum_bits. */
ALWAYS_INLINE int scale_for(u32 magnitude, scatter_task task)
{
    return task.sum_bits - ((int)magnitude - NOT_FINITE / 2);
}

/* Where a term is not finite, the sum only notes which signs such terms have. NaN has both. */
ALWAYS_INLINE void add_term(AG_GLOBAL u64 *sum, u32 magnitude, ELEMENT x, scatter_task task)
{
    if (magnitude > NOT_FINITE) {
        if (x - x != 0)
            ag_atomic_or_u32((AG_GLOBAL u32 *)sum, x > 0 ? 1 : x < 0 ? 2 : 3);
        return;
    }
    x = SCALED(x, scale_for(magnitude, task));
    ag_atomic_count_u64(sum, (u64)(i64)NEAREST(x));
    if (SUM_WORDS == 2)
        ag_atomic_count_u64(sum + 1, (u64)(i64)NEAREST(SCALED(x - NEAREST(x), task.sum_bits)));
}

ALWAYS_INLINE ELEMENT value_of_sum(AG_GLOBAL const u64 *sum, u32 magnitude, scatter_task task)
{
    const ELEMENT infinity = SCALED((ELEMENT)1, NOT_FINITE);
    if (magnitude > NOT_FINITE)
        return (sum[0] & 1 ? infinity : 0) - (sum[0] & 2 ? infinity : 0);
    ELEMENT total = (ELEMENT)(i64)sum[0];
    if (SUM_WORDS == 2)
        total += SCALED((ELEMENT)(i64)sum[1], -task.sum_bits);
    return SCALED(total, -scale_for(magnitude, task));
}

/* Adds real numbers in fixed point, at a scale that each cell takes from its greatest term. */
AG_KERNEL(add_in_fixed_point, GROUP_SIZE)(SCATTER_BUFFERS, AG_GLOBAL u64 *sums, scatter_task task)
{
    const i64 cells = task.extent * task.width, terms = task.count * task.width;
    AG_GLOBAL u32 *magnitudes = (AG_GLOBAL u32 *)(sums + cells * SUM_WORDS);
    FOR_EACH_IN_LAUNCH (cell, RUNS_PHASE(PHASE_CLEAR) ? cells : 0)
        sums[cell * SUM_WORDS] = sums[cell * SUM_WORDS + SUM_WORDS - 1] = magnitudes[cell] = 0;
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (item, RUNS_PHASE(PHASE_COMPARE) ? terms : 0) {
        i64 row = item, column = take_digit(&row, task.width);
        AG_GLOBAL u32 *at = magnitudes + index_at(indices, row, task) * task.width + column;
        u32 magnitude = magnitude_of(&VALUE_OF(ELEMENT, row, column));
        if (magnitude > PEEK(u32, at))
            ag_atomic_max_u32(at, magnitude);
    }
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (item, RUNS_PHASE(PHASE_WRITE) ? terms : 0) {
        i64 row = item, column = take_digit(&row, task.width);
        i64 cell = index_at(indices, row, task) * task.width + column;
        add_term(sums + cell * SUM_WORDS, magnitudes[cell], VALUE_OF(ELEMENT, row, column), task);
    }
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (cell, RUNS_PHASE(PHASE_FINISH) ? cells : 0)
        if (magnitudes[cell])
            TARGET(ELEMENT)[cell] += value_of_sum(sums + cell * SUM_WORDS, magnitudes[cell], task);
}

#endif
