/* LU by strips. */

/* Short strips are bound by their barriers, so they can afford to round each product. */
#if GROUP_SIZE * HEIGHT <= 256
#define MINUS_PRODUCT minus_rounded_product
#endif
#include "factor_strips.h"

#include "factor_quotients.h"

/* What the last strip's steps do to the rows that they swap. Those are the first WIDTH, and then
 * the row of each pivot. */
typedef struct swapped_rows {
    strip_row values[2 * WIDTH];
    ELEMENT multipliers[WIDTH][WIDTH]; /* of the first rows, by step */
    i32 pivots[WIDTH];
} swapped_rows;

ALWAYS_INLINE i32 swapped_row(AG_LOCAL const swapped_rows *w, u32 slot)
{
    return slot < WIDTH ? (i32)slot : w->pivots[slot - WIDTH];
}

/* Each row gets the elements of the one whose place it takes. */
ALWAYS_INLINE void fetch_swapped_rows(AG_LOCAL swapped_rows *w, matrices from, i32 rows,
                                      i32 columns)
{
    AG_FOR_EACH (i, 2 * WIDTH * WIDTH, GROUP_SIZE) {
        u32 slot = i % (2 * WIDTH), j = i / (2 * WIDTH);
        i32 row = swapped_row(w, slot);
        AG_UNROLL
        for (i32 k = WIDTH - 1; k >= 0; k--)
            row = row == k ? w->pivots[k] : row == w->pivots[k] ? k : row;
        w->values[slot].at[j] =
            (i32)j < columns && row < rows ? from.at[row + j * from.column] : from_real(0);
    }
}

ALWAYS_INLINE void store_swapped_rows(matrices to, AG_LOCAL const swapped_rows *w, i32 rows)
{
    AG_FOR_EACH (i, 2 * WIDTH * WIDTH, GROUP_SIZE) {
        u32 slot = i % (2 * WIDTH), j = i / (2 * WIDTH);
        i32 row = swapped_row(w, slot);
        if (row < rows && (slot < WIDTH || row >= WIDTH))
            to.at[row + j * to.column] = w->values[slot].at[j];
    }
}

/* Takes the last strip's steps in column j of the first rows, which makes those rows of U. */
ALWAYS_INLINE void finish_first_rows(AG_LOCAL swapped_rows *w, u32 j)
{
    ELEMENT column[WIDTH];
    FOR_COLUMNS (i, 0)
        column[i] = w->values[i].at[j];
    FOR_COLUMNS (k, 0) {
        FOR_COLUMNS (i, 0) {
            if (i > k)
                column[i] = MINUS_PRODUCT(column[i], w->multipliers[k][i], column[k]);
        }
    }
    FOR_COLUMNS (i, 1)
        w->values[i].at[j] = column[i];
}

ALWAYS_INLINE void take_row(ELEMENT *row, AG_LOCAL const strip_row *from)
{
    FOR_COLUMNS (j, 0)
        row[j] = from->at[j];
}

ALWAYS_INLINE void take_pivots_places(strip *s, AG_LOCAL const swapped_rows *w, i32 steps)
{
    AG_NO_UNROLL
    for (i32 k = 0; k < steps; k++) {
        i32 row = w->pivots[k];
        if (row >= WIDTH && (u32)row % GROUP_SIZE == AG_LOCAL_ID) {
            FOR_ROWS (r)
                if (row == OWN_ROW(r))
                    take_row(s->at[r], &w->values[WIDTH + k]);
        }
    }
}

/* The columns of the last strip that are asked for together, a run ahead of their use. */
#define RUN (HEIGHT * sizeof(ELEMENT) > 16 ? 1 : WIDTH / 4)
#define FOR_RUN(i)                                                                                 \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < RUN; i++)

typedef struct column_run {
    strip_column at[RUN];
} column_run;

/* Under the first rows. */
ALWAYS_INLINE column_run load_run(matrices from, i32 first, i32 rows)
{
    column_run run;
    FOR_RUN (i)
        run.at[i] = load_column(from, first + i, WIDTH, rows);
    return run;
}

/* Takes the last strip's steps in the rows under the first. */
ALWAYS_INLINE void repeat_eliminations(strip *s, column_run next, matrices last, i32 steps,
                                       i32 rows, AG_LOCAL const strip_row *first_rows)
{
    AG_NO_UNROLL
    for (i32 k = 0; k < steps; k += RUN) {
        column_run multipliers = next;
        next = load_run(last, k + RUN, rows);
        FOR_RUN (i)
            subtract_from_strip(s, &multipliers.at[i], &first_rows[k + i], 0);
    }
    if (OWN_ROW(0) < steps)
        take_row(s->at[0], &first_rows[AG_LOCAL_ID]);
}

typedef struct elimination {
    strip_row corner_row, pivot_row;
    strip_row factors; /* the pivot's row, in the columns that are not finished */
    pivot_divisor divisor;
    candidate candidates[CANDIDATES];
} elimination;

/* Step k, in which row `corner` meets the diagonal. Returns the pivot's row. */
ALWAYS_INLINE i32 eliminate_in_strip(strip *s, i32 k, i32 corner, AG_LOCAL elimination *e)
{
    if (OWN_ROW(0) == corner)
        share_row(&e->corner_row, s->at[0], 0);
    u32 pivot = search_strip(e->candidates, s, corner).place;
    if (pivot % GROUP_SIZE == AG_LOCAL_ID) {
        FOR_ROWS (r) {
            if (pivot == (u32)OWN_ROW(r)) {
                share_row(&e->pivot_row, s->at[r], 0);
                take_row(s->at[r], &e->corner_row);
            }
        }
        ELEMENT row[WIDTH];
        take_row(row, &e->pivot_row);
        share_row(&e->factors, row, k);
        e->divisor = divisor_of_pivot(row[0]);
    }
    AG_BARRIER();

    if (OWN_ROW(0) == corner)
        take_row(s->at[0], &e->pivot_row);
    strip_column multipliers;
    FOR_ROWS (r)
        multipliers.at[r] = over_pivot(s->at[r][0], e->divisor, 0);
    strip_column finished = multipliers;
    finished.at[0] = either(OWN_ROW(0) > corner, multipliers.at[0], s->at[0][0]);
    multipliers.at[0] = either(OWN_ROW(0) > corner, multipliers.at[0], from_real(0));
    subtract_from_strip(s, &multipliers, &e->factors, 1);
    FOR_ROWS (r)
        s->at[r][WIDTH - 1] = finished.at[r];
    return pivot;
}

/* Strips before the last take its swaps alone, so a final launch does just that. `pivots` starts
 * with a's first row. */
AG_KERNEL(factor_strips_lu, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED swapped_rows swapped;
    AG_SHARED elimination shared;
    strip_unit u = begin_strip(FACTOR_ARGUMENTS, 0);
    AG_GLOBAL i32 *pivots = START(i32, pivots, u.matrix);
    i32 swap_count = at_most(task.n - (task.step - 1) * WIDTH, u.corner);
    i32 rows = u.number >= 0 ? task.m : 0, steps = u.number >= 0 ? u.corner : 0;
    i32 swapped_end = u.corner > 0 && u.number != -1 ? task.m : 0;
    AG_FOR_EACH (k, WIDTH, GROUP_SIZE)
        swapped.pivots[k] = (i32)k < swap_count ? (i32)(pivots[k] - task.first_row) : (i32)k;
    AG_FOR_EACH (i, (u32)steps * WIDTH, GROUP_SIZE)
        swapped.multipliers[i / WIDTH][i % WIDTH] =
            u.last.at[i % WIDTH + i / WIDTH * u.last.column];
    strip s;
    load_strip(&s, u.own, rows, u.columns);
    AG_BARRIER();

    fetch_swapped_rows(&swapped, u.own, swapped_end, u.columns);
    column_run first_run = load_run(u.last, 0, steps ? rows : 0);
    DEVICE_BARRIER();
    store_swapped_rows(u.result, &swapped, u.number < 0 ? swapped_end : 0);
    if (OWN_ROW(0) < steps)
        finish_first_rows(&swapped, AG_LOCAL_ID);
    take_pivots_places(&s, &swapped, steps);
    AG_BARRIER();
    repeat_eliminations(&s, first_run, u.last, steps, rows, swapped.values);

    AG_NO_UNROLL
    for (i32 k = 0; k < (u.number == 0 ? WIDTH : 0); k++) {
        i32 pivot = eliminate_in_strip(&s, k, u.corner + k, &shared);
        if (AG_LOCAL_ID == 0 && k < u.columns)
            pivots[u.corner + k] = task.first_row + pivot;
    }
    store_strip(u.result, &s, rows, u.columns);
}
