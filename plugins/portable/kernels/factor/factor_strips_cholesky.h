/* Cholesky's method by strips. It needs no search, so groups share a strip's rows, one to a thread.
 * The first WIDTH threads of each hold the rows that meet the diagonal. */
#include "factor_strips.h"

/* The last strip of L: each thread's row, and the conjugates of those that meet the diagonal. */
typedef struct last_strip {
    strip_row adjoint[WIDTH];
    ELEMENT own[WIDTH][GROUP_SIZE];
} last_strip;

/* Takes from the thread's row what the last strip gives, of which it has row `place`. */
ALWAYS_INLINE void subtract_last_strip(strip *s, matrices from, i32 steps, i32 place,
                                       AG_LOCAL last_strip *last)
{
    strip row;
    strip_places places = {{place}};
    load_strip(&row, from, &places, steps);
    FOR_COLUMNS(k, 0)
    {
        last->own[k][AG_LOCAL_ID] = row.at[0][k];
        if (AG_LOCAL_ID < WIDTH)
            last->adjoint[k].at[AG_LOCAL_ID] = conjugated(row.at[0][k]);
    }
    AG_BARRIER();
    AG_NO_UNROLL
    for (i32 k = 0; k < steps; k++) {
        strip_column own = {{last->own[k][AG_LOCAL_ID]}};
        subtract_from_strip(s, &own, &last->adjoint[k], 0);
    }
}

/* A diagonal that is not positive becomes NaN, as does all that follows it. */
AG_FN REAL root_of_diagonal(ELEMENT x)
{
    return real_part(x) > 0 ? ON_REAL(sqrt)(real_part(x)) : ON_REAL(nan)();
}

/* Step k, which returns the thread's element of L. It shares the conjugate of the column, from the
 * diagonal on, where it puts the next step's root. */
ALWAYS_INLINE ELEMENT take_root_in_strip(strip *s, i32 k, REAL root, AG_LOCAL strip_row *shared)
{
    i32 under = OWN_ROW(0) - k;
    /* Zeros, as in rows that are not there, would take a divider's slow path. */
    b8 divides = under > 0 && !is_zero(s->at[0][0]);
    ELEMENT ratio = over_real(divides ? s->at[0][0] : from_real(root), root);
    strip_column own = {{scaled(ratio, divides)}};
    if (OWN_ROW(0) < WIDTH && under != 0)
        shared->at[under & (WIDTH - 1)] = conjugated(own.at[0]);
    if (under == 1) {
        ELEMENT diagonal = minus_product(s->at[0][1], own.at[0], conjugated(own.at[0]));
        shared->at[0] = from_real(root_of_diagonal(diagonal));
    }
    AG_BARRIER();
    subtract_from_strip(s, &own, shared, 1);
    return under > 0 ? own.at[0] : from_real(root);
}

/* `a` is what is left of the matrix, from the diagonal on. x gets its first strip of L, and b is
 * the same rows of the strip before, if there is one. A matrix has `sides` strips of `parts`. */
AG_KERNEL(factor_strips_cholesky, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED last_strip last;
    AG_SHARED strip_row shared[2];
    i64 matrix = task.first_unit + AG_GROUP_ID, part = take_digit(&matrix, task.parts);
    i32 corner = take_digit(&matrix, task.sides) * WIDTH, rows = task.m - corner;
    i32 top = part * (GROUP_SIZE - WIDTH);
    i32 columns = part == 0 || top + WIDTH < rows ? at_most(task.n - corner, WIDTH) : 0;
    matrices own = block_of(MATRICES(a, matrix), corner, corner);
    b8 is_shared = AG_LOCAL_ID < WIDTH, is_copy = is_shared && part > 0;
    i32 place = OWN_ROW(0) + (is_shared ? 0 : top);
    strip_places places = {{place < rows && !(is_copy && corner > 0) ? place : -1}};

    strip s;
    load_strip(&s, own, &places, columns);
    subtract_last_strip(&s, block_of(MATRICES(b, matrix), corner, 0),
                        task.b.exists && columns ? WIDTH : 0, place < rows ? place : -1, &last);
    store_strip(block_of(MATRICES(y, matrix), corner, corner), &s, &places,
                corner > 0 ? columns : 0);

    if (AG_LOCAL_ID == 0)
        shared[1].at[0] = from_real(root_of_diagonal(s.at[0][0]));
    AG_BARRIER();
    matrices result = MATRICES(x, matrix);
    AG_NO_UNROLL
    for (i32 k = 0; k < (corner == 0 ? columns : 0); k++) {
        ELEMENT value =
            take_root_in_strip(&s, k, real_part(shared[1 - k % 2].at[0]), &shared[k % 2]);
        if (place >= k && place < rows && !is_copy)
            result.at[place + k * result.column] = value;
    }
}
