/* What the kernels share that factor a matrix by strips of WIDTH columns, with a launch for each
 * strip. Every group holds a strip in registers, HEIGHT rows to a thread, and does to it what the
 * last launch found; the group of the next strip then factors that. The matrices lie by columns.
 *
 * Registers have no addresses, so the column of a step is always the first, and the others move up
 * behind it. Strips of `a` are stored as y, which is the same: a compiler that knew so would keep
 * every address from the load. */
#include "../group_memory.h"
#include "factor_matrices.h"

#define FOR_ROWS(r)                                                                                \
    AG_UNROLL                                                                                      \
    for (u32 r = 0; r < HEIGHT; r++)
#define FOR_COLUMNS(j, first)                                                                      \
    AG_UNROLL                                                                                      \
    for (i32 j = (first); j < WIDTH; j++)

#ifndef MINUS_PRODUCT
#define MINUS_PRODUCT minus_product
#endif

#define OWN_ROW(r) ((i32)(AG_LOCAL_ID + (r)*GROUP_SIZE))

typedef struct AG_ALIGNED(16) strip_row {
    ELEMENT at[WIDTH];
} strip_row;

/* A thread's part of a strip, and of one column. */
typedef struct strip {
    ELEMENT at[HEIGHT][WIDTH];
} strip;

typedef struct strip_column {
    ELEMENT at[HEIGHT];
} strip_column;

/* The row of the matrix that each of the thread's is, or -1. */
typedef struct strip_places {
    i32 at[HEIGHT];
} strip_places;

/* Zeros stand for what is not there. */
ALWAYS_INLINE void load_strip(strip *s, matrices from, const strip_places *places, i32 columns)
{
    FOR_COLUMNS(j, 0)
    {
        FOR_ROWS(r)
        s->at[r][j] = j < columns && places->at[r] >= 0 ? from.at[places->at[r]] : from_real(0);
        from.at += from.column;
    }
}

ALWAYS_INLINE void store_strip(matrices to, const strip *s, const strip_places *places, i32 columns)
{
    FOR_COLUMNS(j, 0)
    {
        FOR_ROWS(r)
        {
            if (j < columns && places->at[r] >= 0)
                to.at[places->at[r]] = s->at[r][j];
        }
        to.at += to.column;
    }
}

/* Column k of a strip, under its diagonal. */
ALWAYS_INLINE strip_column load_under_diagonal(matrices from, i32 k, i32 rows)
{
    strip_column c;
    AG_GLOBAL const ELEMENT *column = element_at(from, 0, k < WIDTH ? k : 0);
    FOR_ROWS(r)
    c.at[r] = OWN_ROW(r) > k && OWN_ROW(r) < rows ? column[OWN_ROW(r)] : from_real(0);
    return c;
}

/* s -= column * row. If it `moves`, the first column goes, and the last is left to the caller. */
ALWAYS_INLINE void subtract_from_strip(strip *s, const strip_column *column,
                                       AG_LOCAL const strip_row *row, b8 moves)
{
    FOR_COLUMNS(j, 0)
    {
        if (j < moves)
            continue;
        ELEMENT factor = row->at[j];
        FOR_ROWS(r)
        s->at[r][j - moves] = MINUS_PRODUCT(s->at[r][j], column->at[r], factor);
    }
}

/* At step k, the last k columns are finished ones that have come round: they get zeros. */
ALWAYS_INLINE void share_row(AG_LOCAL strip_row *to, const ELEMENT *row, i32 k)
{
    FOR_COLUMNS(j, 0)
    to->at[j] = either(j < WIDTH - k, row[j], from_real(0));
}

/* For many quotients by one pivot. A division would hold up the next, so each is a product and a
 * correction, which leaves it exact wherever quotient() is. */
typedef struct pivot_divisor {
    ELEMENT unit;
    REAL scale, denominator, reciprocal;
} pivot_divisor;

AG_FN pivot_divisor divisor_of_pivot(ELEMENT pivot)
{
    pivot_divisor d;
    d.scale = unit_scale(extent_of(pivot));
    d.unit = is_zero(pivot) ? from_real(1) : scaled(pivot, d.scale);
    d.denominator = IS_COMPLEX ? squared_size(d.unit) : real_part(d.unit);
    d.reciprocal = 1 / d.denominator;
    return d;
}

AG_FN REAL over_denominator(REAL x, pivot_divisor d)
{
    REAL rough = x * d.reciprocal;
    REAL fine = AG_MAD(REAL, AG_MAD(REAL, -rough, d.denominator, x), d.reciprocal, rough);
    return ON_REAL(isnan)(fine) ? rough : fine;
}

AG_FN ELEMENT over_pivot(ELEMENT x, pivot_divisor d)
{
    x = IS_COMPLEX ? times(scaled(x, d.scale), conjugated(d.unit)) : scaled(x, d.scale);
    return element_of(over_denominator(real_part(x), d), over_denominator(imaginary_part(x), d));
}

typedef struct AG_ALIGNED(2 * sizeof(REAL)) candidate {
    REAL size;
    i32 place;
} candidate;

AG_FN candidate better_of(candidate a, candidate b)
{
    b8 is_better = (b.size > a.size) | ((b.size == a.size) & (b.place < a.place));
    a.size = is_better ? b.size : a.size;
    a.place = is_better ? b.place : a.place;
    return a;
}

#define SEARCH_RUN 8

ALWAYS_INLINE candidate best_of_run(AG_LOCAL const candidate *first, u32 count, u32 step)
{
    candidate run[SEARCH_RUN];
    AG_UNROLL
    for (u32 i = 0; i < SEARCH_RUN; i++)
        run[i] = first[i % count * step];
    return better_of(better_of(better_of(run[0], run[1]), better_of(run[2], run[3])),
                     better_of(better_of(run[4], run[5]), better_of(run[6], run[7])));
}

/* The first of the largest in the first column, from the place `corner` on. A barrier must come
 * between two searches. */
ALWAYS_INLINE candidate search_strip(AG_LOCAL candidate *candidates, const strip *s,
                                     const strip_places *places, i32 corner)
{
    candidate best = {0, corner};
    FOR_ROWS(r)
    {
        candidate own = {places->at[r] >= corner ? pivot_size(s->at[r][0]) : -1, places->at[r]};
        best = better_of(best, own);
    }
    candidates[AG_LOCAL_ID] = best;
    AG_BARRIER();
    const u32 runs = GROUP_SIZE / SEARCH_RUN;
    if (AG_LOCAL_ID < runs)
        candidates[AG_LOCAL_ID] = best_of_run(candidates + AG_LOCAL_ID, SEARCH_RUN, runs);
    AG_BARRIER();
#if GROUP_SIZE > SEARCH_RUN * SEARCH_RUN
    if (AG_LOCAL_ID < runs / SEARCH_RUN)
        candidates[AG_LOCAL_ID] =
            best_of_run(candidates + AG_LOCAL_ID, SEARCH_RUN, runs / SEARCH_RUN);
    AG_BARRIER();
    return best_of_run(candidates, runs / SEARCH_RUN, 1);
#else
    return best_of_run(candidates, runs, 1);
#endif
}

/* For LU and QR. `a` has n columns, and starts at the diagonal of the strip that was factored last,
 * or of the first. Launch number `step` factors that strip of it; a unit is any one of `parts`. */
typedef struct strip_unit {
    i64 matrix;
    matrices own, result, last;
    i32 columns; /* of its own */
    i32 number;  /* of its strip, less that of the one to factor */
    i32 corner;  /* the row where that meets the diagonal */
} strip_unit;

ALWAYS_INLINE strip_unit begin_strip(FACTOR_PARAMETERS, i64 first_strip)
{
    strip_unit u;
    u.matrix = task.first_unit + AG_GROUP_ID;
    i64 own = first_strip + take_digit(&u.matrix, task.parts);
    u.own = block_of(MATRICES(a, u.matrix), 0, own * WIDTH);
    u.result = block_of(MATRICES(y, u.matrix), 0, own * WIDTH);
    u.corner = task.step > 0 ? WIDTH : 0;
    u.last = block_of(MATRICES(a, u.matrix), 0, (i64)task.step * WIDTH - u.corner);
    u.columns = at_most(task.n - own * WIDTH, WIDTH);
    u.number = own - task.step;
    return u;
}
