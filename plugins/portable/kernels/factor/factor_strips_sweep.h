/* Substitution with a lower triangle of order up to GROUP_SIZE, for a strip of right-hand sides. A
 * thread has one row of them. The matrices may lie in any way, though `a` is best by columns. */
#include "factor_strips.h"

#define RUN 8

typedef struct element_run {
    ELEMENT at[RUN];
} element_run;

/* From column `first` on, of a row that has `count`. */
ALWAYS_INLINE element_run load_run(AG_GLOBAL const ELEMENT *row, i64 step, i32 first, i32 count)
{
    element_run run;
    AG_UNROLL
    for (i32 i = 0; i < RUN; i++)
        run.at[i] = first + i < count ? row[(first + i) * step] : from_real(0);
    return run;
}

/* Row k is finished, and taken from the later ones. */
ALWAYS_INLINE void sweep_strip(strip *s, i32 k, ELEMENT factor, pivot_divisor diagonal,
                               AG_LOCAL strip_row *shared)
{
    if (OWN_ROW(0) == k) {
        FOR_COLUMNS(j, 0)
        shared->at[j] = s->at[0][j] = over_pivot(s->at[0][j], diagonal);
    }
    AG_BARRIER();
    strip_column own = {{factor}};
    if (OWN_ROW(0) > k)
        subtract_from_strip(s, &own, shared, 0);
}

/* x = the solution for b, which it may be. `forward` says whether the diagonal is read. */
AG_KERNEL(factor_strips_sweep, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED strip_row shared[2];
    i64 matrix = task.first_unit + AG_GROUP_ID, left = take_digit(&matrix, task.parts) * WIDTH;
    i32 n = task.n, row = at_most(OWN_ROW(0), n - 1);
    i32 columns = OWN_ROW(0) < n ? at_most(task.sides - left, WIDTH) : 0;
    AG_GLOBAL const ELEMENT *own = element_at(MATRICES(a, matrix), row, 0);
    strip_places here = {{0}};

    strip s;
    load_strip(&s, block_of(MATRICES(b, matrix), row, left), &here, columns);
    pivot_divisor diagonal = divisor_of_pivot(
        task.forward == FACTOR_SWEEP_DIVIDING ? own[row * task.a.column] : from_real(1));
    element_run next = load_run(own, task.a.column, 0, row);
    AG_NO_UNROLL
    for (i32 k = 0; k < n; k += RUN) {
        element_run factors = next;
        next = load_run(own, task.a.column, k + RUN, row);
        AG_UNROLL
        for (i32 i = 0; i < RUN; i++)
            sweep_strip(&s, k + i, factors.at[i], diagonal, &shared[i % 2]);
    }
    store_strip(block_of(MATRICES(x, matrix), row, left), &s, &here, columns);
}
