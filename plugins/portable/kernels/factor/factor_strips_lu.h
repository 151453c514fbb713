/* LU by strips. Rows stay with their threads, and go to their places as they are stored. */

/* Short strips are bound by their barriers, so they can afford to round each product. */
#if GROUP_SIZE * HEIGHT <= 256
#define MINUS_PRODUCT minus_rounded_product
#endif
#include "factor_strips.h"

/* Where the thread's rows lay before the last strip's swaps. Rows that stay are left out, unless
 * the strip `changes`. */
ALWAYS_INLINE strip_places find_origins(AG_LOCAL const i32 *swaps, i32 count, i32 rows, b8 changes)
{
    strip_places origins;
    FOR_ROWS(r)
    origins.at[r] = OWN_ROW(r);
    for (i32 k = count - 1; k >= 0; k--) {
        i32 other = swaps[k];
        FOR_ROWS(r)
        origins.at[r] = origins.at[r] == k ? other : origins.at[r] == other ? k : origins.at[r];
    }
    FOR_ROWS(r)
    {
        b8 is_needed = OWN_ROW(r) < rows && (changes || origins.at[r] != OWN_ROW(r));
        origins.at[r] = is_needed ? origins.at[r] : -1;
    }
    return origins;
}

/* The columns of the last strip that are asked for together, a run ahead of their use. */
#define RUN (HEIGHT * sizeof(ELEMENT) > 32 ? 1 : WIDTH / 4)
#define FOR_RUN(i)                                                                                 \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < RUN; i++)

typedef struct column_run {
    strip_column at[RUN];
} column_run;

ALWAYS_INLINE column_run load_run(matrices from, i32 first, i32 rows)
{
    column_run run;
    FOR_RUN(i)
    run.at[i] = load_under_diagonal(from, first + i, rows);
    return run;
}

/* Takes the last strip's steps. Two rows take turns, so that a step needs one barrier. */
ALWAYS_INLINE void repeat_eliminations(strip *s, matrices last, i32 steps, i32 rows,
                                       AG_LOCAL strip_row *pivot_rows)
{
    column_run next = load_run(last, 0, steps ? rows : 0);
    AG_NO_UNROLL
    for (i32 k = 0; k < steps; k += RUN) {
        column_run multipliers = next;
        next = load_run(last, k + RUN, rows);
        FOR_RUN(i)
        {
            if (OWN_ROW(0) == k + i)
                share_row(&pivot_rows[(k + i) % 2], s->at[0], 0);
            AG_BARRIER();
            subtract_from_strip(s, &multipliers.at[i], &pivot_rows[(k + i) % 2], 0);
        }
    }
}

/* Step k, whose pivot has been found. */
ALWAYS_INLINE void eliminate_in_strip(strip *s, strip_places *places, i32 k, i32 corner, i32 pivot,
                                      AG_LOCAL strip_row *pivot_row)
{
    FOR_ROWS(r)
    {
        i32 place = places->at[r];
        if (place == pivot)
            share_row(pivot_row, s->at[r], k);
        places->at[r] = place == pivot ? corner : place == corner ? pivot : place;
    }
    AG_BARRIER();

    pivot_divisor d = divisor_of_pivot(pivot_row->at[0]);
    strip_column multipliers, finished;
    FOR_ROWS(r)
    {
        b8 is_under = places->at[r] > corner;
        ELEMENT multiplier = over_pivot(s->at[r][0], d);
        multipliers.at[r] = is_under ? multiplier : from_real(0);
        finished.at[r] = either(is_under, multiplier, s->at[r][0]);
    }
    subtract_from_strip(s, &multipliers, pivot_row, 1);
    FOR_ROWS(r)
    s->at[r][WIDTH - 1] = finished.at[r];
}

/* Strips before the last take its swaps alone, so a final launch does just that. `pivots` starts
 * with a's first row. */
AG_KERNEL(factor_strips_lu, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED strip_row pivot_rows[2];
    AG_SHARED candidate candidates[GROUP_SIZE];
    AG_SHARED i32 swaps[WIDTH];
    strip_unit u = begin_strip(FACTOR_ARGUMENTS, 0);
    AG_GLOBAL i32 *pivots = START(i32, pivots, u.matrix);
    i32 swap_count = u.number == -1 ? 0 : at_most(task.n - (task.step - 1) * WIDTH, u.corner);
    AG_FOR_EACH (k, (u32)swap_count, GROUP_SIZE)
        swaps[k] = pivots[k] - task.first_row;
    AG_BARRIER();

    strip s;
    strip_places places = find_origins(swaps, swap_count, task.m, u.number >= 0);
    load_strip(&s, u.own, &places, u.columns);
    FOR_ROWS(r)
    places.at[r] = places.at[r] < 0 ? -1 : OWN_ROW(r);
    repeat_eliminations(&s, u.last, u.number >= 0 ? u.corner : 0, task.m, pivot_rows);

    AG_NO_UNROLL
    for (i32 k = 0; k < (u.number == 0 ? WIDTH : 0); k++) {
        i32 corner = u.corner + k, pivot = search_strip(candidates, &s, &places, corner).place;
        if (AG_LOCAL_ID == 0 && k < u.columns)
            pivots[corner] = task.first_row + pivot;
        eliminate_in_strip(&s, &places, k, corner, pivot, pivot_rows);
    }
    DEVICE_BARRIER();
    store_strip(u.result, &s, &places, u.columns);
}
