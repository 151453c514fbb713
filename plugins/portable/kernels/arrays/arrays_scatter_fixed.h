/* Adding real numbers in fixed point, where the order of the terms makes no difference.
 *
 * Each cell of the target has two sums. The common one has a scale that all cells share, which a
 * sample of the terms decides, and takes the terms that it can hold exactly. The rare one takes the
 * others, at the scale of the cell's greatest such term, which needs a phase to find. */

#define SUM_WORDS ((int)sizeof(ELEMENT) / 4)
#define FRACTION_BITS (SUM_WORDS == 1 ? 23 : 52)
#define NOT_FINITE (SUM_WORDS == 1 ? 0xff : 0x7ff) /* the biased exponent */
#define SCALED(x, exponent) AG_MATH(ELEMENT, ldexp)(x, exponent)
#define NEAREST(x) AG_MATH(ELEMENT, rint)(x)

typedef struct fixed_sums {
    AG_GLOBAL u64 *common, *rare;
    AG_GLOBAL u32 *magnitudes; /* of each rare sum */
    AG_GLOBAL u32 *common_magnitude;
} fixed_sums;

/* One more than a value's biased exponent. */
ALWAYS_INLINE u32 magnitude_of(ELEMENT x)
{
    union {
        ELEMENT value;
        u32 words[SUM_WORDS];
    } bits = {x};
    return (bits.words[SUM_WORDS - 1] >> FRACTION_BITS % 32 & NOT_FINITE) + 1;
}

/* What brings values of up to that magnitude below 2^sum_bits. */
ALWAYS_INLINE int scale_for(u32 magnitude, scatter_task task)
{
    return task.sum_bits - ((int)magnitude - NOT_FINITE / 2);
}

ALWAYS_INLINE int is_common(ELEMENT x, u32 magnitude, scatter_task task)
{
    return magnitude - magnitude_of(x) < (u32)(SUM_WORDS * task.sum_bits - FRACTION_BITS);
}

/* Word k of a term in fixed point. The second has what the first rounds off. */
ALWAYS_INLINE u64 word_of(ELEMENT x, int k, u32 magnitude, scatter_task task)
{
    x = SCALED(x, scale_for(magnitude, task));
    return (u64)(i64)NEAREST(k ? SCALED(x - NEAREST(x), task.sum_bits) : x);
}

/* Where a term is not finite, a sum only notes which signs such terms have. NaN has both. */
ALWAYS_INLINE void add_term(AG_GLOBAL u64 *sum, u32 magnitude, ELEMENT x, scatter_task task)
{
    if (magnitude > NOT_FINITE) {
        if (magnitude_of(x) > NOT_FINITE)
            ag_atomic_or_u32((AG_GLOBAL u32 *)sum, x > 0 ? 1 : x < 0 ? 2 : 3);
        return;
    }
    for (int k = 0; k < SUM_WORDS; k++)
        ag_atomic_count_u64(sum + k, word_of(x, k, magnitude, task));
}

ALWAYS_INLINE ELEMENT value_of_sum(AG_GLOBAL const u64 *sum, u32 magnitude, scatter_task task)
{
    const ELEMENT infinity = SCALED((ELEMENT)1, NOT_FINITE);
    if (magnitude > NOT_FINITE)
        return (sum[0] & 1 ? infinity : 0) - (sum[0] & 2 ? infinity : 0);
    if (SUM_WORDS == 1)
        return SCALED((ELEMENT)(i64)sum[0], -scale_for(magnitude, task));
    /* The words may cancel, so the second's whole part is carried before either is rounded. */
    const i64 low = (i64)sum[SUM_WORDS - 1],
              carry = (low + (1L << (task.sum_bits - 1))) >> task.sum_bits;
    const ELEMENT fraction = SCALED((ELEMENT)(low - carry * (1L << task.sum_bits)), -task.sum_bits);
    return SCALED((ELEMENT)((i64)sum[0] + carry) + fraction, -scale_for(magnitude, task));
}

/* The first group looks at a term for each thread, and allows for twice the greatest. */
ALWAYS_INLINE void sample_terms(AG_GLOBAL const char *values, fixed_sums sums,
                                AG_LOCAL u32 *greatest, scatter_task task)
{
    const int samples = RUNS_PHASE(PHASE_CLEAR) && AG_GROUP_ID == 0;
    i64 row = task.count * task.width * AG_LOCAL_ID / GROUP_SIZE,
        column = take_digit(&row, task.width);
    clear_group_sums(greatest, 1);
    if (samples) {
        const u32 magnitude = magnitude_of(VALUE_OF(ELEMENT, row, column));
        ag_local_max_u32(greatest, magnitude < NOT_FINITE ? magnitude + 1 : 1);
    }
    AG_BARRIER();
    if (samples && AG_LOCAL_ID == 0)
        *sums.common_magnitude = *greatest;
}

ALWAYS_INLINE void add_common_terms(AG_GLOBAL const char *indices, AG_GLOBAL const char *values,
                                    fixed_sums sums, u32 magnitude, AG_LOCAL u32 *halves,
                                    scatter_task task)
{
    const u32 group_sums = RUNS_PHASE(PHASE_COMPARE) ? task.group_sums : 0;
    clear_group_sums(halves, group_sums);
    FOR_EACH_IN_LAUNCH (item, RUNS_PHASE(PHASE_COMPARE) ? task.count * task.width : 0) {
        i64 row = item, column = take_digit(&row, task.width);
        const i64 cell = index_at(indices, row, task) * task.width + column;
        const ELEMENT x = VALUE_OF(ELEMENT, row, column);
        if (x == 0)
            continue;
        if (!is_common(x, magnitude, task))
            ag_atomic_max_u32(sums.magnitudes + cell, magnitude_of(x));
        else if (!task.group_sums)
            add_term(sums.common + cell * SUM_WORDS, magnitude, x, task);
        else
            for (int k = 0; k < SUM_WORDS; k++)
                add_in_group(halves, cell * SUM_WORDS + k, word_of(x, k, magnitude, task));
    }
    AG_BARRIER();
    AG_FOR_EACH (i, group_sums, GROUP_SIZE)
        if (GROUP_SUM(halves, i))
            ag_atomic_count_u64(sums.common + i, GROUP_SUM(halves, i));
}

AG_KERNEL(add_in_fixed_point, GROUP_SIZE)(SCATTER_BUFFERS, AG_GLOBAL u64 *state, scatter_task task)
{
    AG_SHARED u32 halves[2 * GROUP_SUMS];
    const i64 cells = task.extent * task.width, words = cells * SUM_WORDS;
    AG_GLOBAL u32 *magnitudes = (AG_GLOBAL u32 *)(state + 2 * words);
    const fixed_sums sums = {state, state + words, magnitudes, magnitudes + cells};
    sample_terms(values, sums, halves, task);
    FOR_EACH_IN_LAUNCH (cell, RUNS_PHASE(PHASE_CLEAR) ? cells : 0) {
        for (int k = 0; k < 2 * SUM_WORDS; k++)
            state[k * cells + cell] = 0;
        magnitudes[cell] = 0;
    }
    DEVICE_BARRIER();
    const u32 common = task.last_phase == PHASE_CLEAR ? 0 : *sums.common_magnitude;
    add_common_terms(indices, values, sums, common, halves, task);
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (item, RUNS_PHASE(PHASE_WRITE) ? task.count * task.width : 0) {
        i64 row = item, column = take_digit(&row, task.width);
        const ELEMENT x = VALUE_OF(ELEMENT, row, column);
        if (x == 0 || is_common(x, common, task))
            continue;
        const i64 cell = index_at(indices, row, task) * task.width + column;
        add_term(sums.rare + cell * SUM_WORDS, magnitudes[cell], x, task);
    }
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (cell, RUNS_PHASE(PHASE_FINISH) ? cells : 0) {
        ELEMENT total = value_of_sum(sums.common + cell * SUM_WORDS, common, task);
        if (magnitudes[cell])
            total += value_of_sum(sums.rare + cell * SUM_WORDS, magnitudes[cell], task);
        if (total != 0)
            TARGET(ELEMENT)[cell] += total;
    }
}
