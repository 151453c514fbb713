/* What the kernels share that factor a matrix by strips of WIDTH columns, with a launch for each
 * strip. Every group holds a strip in registers, HEIGHT rows to a thread, and does to it what the
 * last launch found; the group of the next strip then factors that. The matrices lie by columns.
 *
 * Registers have no addresses, so the column of a step is always the first, and the others move up
 * behind it. Strips of `a` are stored as y, which is the same: a compiler that knew so would keep
 * every address from the load. */
#include "../group_memory.h"
#include "../subgroups.h"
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

/* Zeros stand for what is not there. */
ALWAYS_INLINE void load_strip(strip *s, matrices from, i32 rows, i32 columns)
{
    from.at += AG_LOCAL_ID;
    FOR_COLUMNS (j, 0) {
        i32 end = (j < columns ? rows : 0) - (i32)AG_LOCAL_ID;
        FOR_ROWS (r)
            s->at[r][j] = (i32)r * GROUP_SIZE < end ? from.at[r * GROUP_SIZE] : from_real(0);
        from.at += from.column;
    }
}

ALWAYS_INLINE void store_strip(matrices to, const strip *s, i32 rows, i32 columns)
{
    to.at += AG_LOCAL_ID;
    FOR_COLUMNS (j, 0) {
        i32 end = (j < columns ? rows : 0) - (i32)AG_LOCAL_ID;
        FOR_ROWS (r) {
            if ((i32)r * GROUP_SIZE < end)
                to.at[r * GROUP_SIZE] = s->at[r][j];
        }
        to.at += to.column;
    }
}

/* Column k of a strip, if it has one, from a row on that is some thread's first. */
ALWAYS_INLINE strip_column load_column(matrices from, i32 k, i32 first, i32 rows)
{
    strip_column c;
    AG_GLOBAL const ELEMENT *column = from.at + k * from.column + AG_LOCAL_ID;
    i32 end = (k < WIDTH ? rows : 0) - (i32)AG_LOCAL_ID;
    FOR_ROWS (r) {
        b8 is_read = (r > 0 || OWN_ROW(0) >= first) && (i32)r * GROUP_SIZE < end;
        c.at[r] = is_read ? column[r * GROUP_SIZE] : from_real(0);
    }
    return c;
}

/* s -= column * row. If it `moves`, the first column goes, and the last is left to the caller. */
ALWAYS_INLINE void subtract_from_strip(strip *s, const strip_column *column,
                                       AG_LOCAL const strip_row *row, b8 moves)
{
    FOR_COLUMNS (j, 0) {
        if (j < moves)
            continue;
        ELEMENT factor = row->at[j];
        FOR_ROWS (r)
            s->at[r][j - moves] = MINUS_PRODUCT(s->at[r][j], column->at[r], factor);
    }
}

/* At step k, the last k columns are finished ones that have come round: they get zeros. */
ALWAYS_INLINE void share_row(AG_LOCAL strip_row *to, const ELEMENT *row, i32 k)
{
    FOR_COLUMNS (j, 0)
        to->at[j] = either(j < WIDTH - k, row[j], from_real(0));
}

typedef struct AG_ALIGNED(2 * sizeof(REAL)) candidate {
    REAL size;
    i32 place;
} candidate;

#define SUBGROUPS (GROUP_SIZE / AG_SUBGROUP_SIZE)

/* best_of_group gives every thread the first of the largest. It has a barrier, and another must
 * come before the next call. */

#if SUBGROUPS <= AG_SUBGROUP_SIZE

#define CANDIDATES SUBGROUPS

/* Sizes have no sign, so their bits are in their order. */
ALWAYS_INLINE candidate best_of_subgroup(candidate own)
{
    REAL_BITS bits = ON_REAL(bits_of)(own.size), largest = 0;
    b8 is_largest = 1;
    AG_UNROLL
    for (i32 shift = 8 * sizeof bits - 32; shift >= 0; shift -= 32) {
        u32 word = ag_subgroup_max_u32(is_largest ? (u32)(bits >> shift) : 0);
        is_largest &= word == (u32)(bits >> shift);
        largest |= (REAL_BITS)word << shift;
    }
    candidate best = {ON_REAL(with_bits)(largest),
                      (i32)ag_subgroup_min_u32(is_largest ? (u32)own.place : ~0U)};
    return best;
}

ALWAYS_INLINE candidate best_of_group(AG_LOCAL candidate *candidates, candidate own)
{
    own = best_of_subgroup(own);
    if (AG_LANE == 0)
        candidates[AG_SUBGROUP_ID] = own;
    AG_BARRIER();
    return best_of_subgroup(candidates[AG_LANE % CANDIDATES]);
}

#else

#define CANDIDATES GROUP_SIZE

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

ALWAYS_INLINE candidate best_of_group(AG_LOCAL candidate *candidates, candidate own)
{
    candidates[AG_LOCAL_ID] = own;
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

#endif

/* The best in the first column, from row `corner` on, which is some thread's first. */
ALWAYS_INLINE candidate search_strip(AG_LOCAL candidate *candidates, const strip *s, i32 corner)
{
    candidate best = {0, corner - (i32)AG_LOCAL_ID};
    FOR_ROWS (r) {
        REAL size = pivot_size(s->at[r][0]);
        b8 is_better = size > best.size && (r > 0 || OWN_ROW(0) >= corner);
        best.size = is_better ? size : best.size;
        best.place = is_better ? (i32)r * GROUP_SIZE : best.place;
    }
    best.place += AG_LOCAL_ID;
    return best_of_group(candidates, best);
}

/* `a` has n columns, and starts at the diagonal of the strip that was factored last,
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
    u.matrix = task.first_group + AG_GROUP_ID;
    i64 own = first_strip + take_digit(&u.matrix, task.parts);
    u.own = block_of(MATRICES(a, u.matrix), 0, own * WIDTH);
    u.result = block_of(MATRICES(y, u.matrix), 0, own * WIDTH);
    u.corner = task.step > 0 ? WIDTH : 0;
    u.last = block_of(MATRICES(a, u.matrix), 0, (i64)task.step * WIDTH - u.corner);
    u.columns = at_most(task.n - own * WIDTH, WIDTH);
    u.number = own - task.step;
    return u;
}
