/* The steps that a team of threads takes on a tile in local memory. All teams of a group work on
 * tiles of one size, so they reach each barrier together. On the host a team is one thread. */
#ifndef FACTOR_TEAM_H
#define FACTOR_TEAM_H

#include "factor_tiles.h"

/* The lanes that look for a largest element. All then read what each found. */
#define MAX_SEARCHERS 16

/* The lanes also stand in a grid, `across` by `down`. */
typedef struct team {
    i32 number, lane, lanes;
    i32 x, y, across, down;
    AG_LOCAL ELEMENT *found; /* for each searcher */
    AG_LOCAL i32 *places;
} team;

/* Declares a team's means of talking, in a kernel's outermost block. */
#define TEAM_MEMORY                                                                                \
    AG_SHARED ELEMENT found_by_thread[GROUP_SIZE];                                                 \
    AG_SHARED i32 places_by_thread[GROUP_SIZE]

#define OWN_TEAM() own_team(task.lanes, task.across, found_by_thread, places_by_thread)

/* Divides by a power of two, whose logarithm is its exponent as a float. */
AG_FN i32 over_power(i32 x, i32 power)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it is 1 to 256 */
    return x >> exponent_of((REAL)power);
}

ALWAYS_INLINE team arranged(team t, i32 across)
{
    t.across = GROUP_SIZE == 1 ? 1 : across;
    t.down = over_power(t.lanes, t.across);
    t.x = t.lane & (t.across - 1);
    t.y = over_power(t.lane, t.across);
    return t;
}

ALWAYS_INLINE team own_team(i32 lanes, i32 across, AG_LOCAL ELEMENT *found, AG_LOCAL i32 *places)
{
    team t;
    t.lanes = GROUP_SIZE == 1 ? 1 : lanes;
    t.number = over_power(AG_LOCAL_ID, t.lanes);
    t.lane = (i32)AG_LOCAL_ID & (t.lanes - 1);
    t.found = found + t.number * t.lanes;
    t.places = places + t.number * t.lanes;
    return arranged(t, across);
}

/* Loops are short, and run while other teams wait for memory: unrolling them only adds code. */
#define FOR_LANES(i, first, end)                                                                   \
    AG_NO_UNROLL                                                                                   \
    for (i32 i = (first) + t.lane; i < (end); i += t.lanes)
#define FOR_ACROSS(j, first, end)                                                                  \
    AG_NO_UNROLL                                                                                   \
    for (i32 j = (first) + t.x; j < (end); j += t.across)
#define FOR_DOWN(i, first, end)                                                                    \
    AG_NO_UNROLL                                                                                   \
    for (i32 i = (first) + t.y; i < (end); i += t.down)

AG_FN i32 count_searchers(team t)
{
    return t.lanes < MAX_SEARCHERS ? t.lanes : MAX_SEARCHERS;
}

/* The largest extent in a block. A barrier must come between two searches. */
ALWAYS_INLINE REAL largest_extent(team t, AG_LOCAL const ELEMENT *block, i32 pitch, i32 rows,
                                  i32 columns)
{
    i32 searchers = count_searchers(t);
    REAL largest = 0;
    if (t.lane < searchers) {
        AG_NO_UNROLL
        for (i32 i = t.lane; i < rows; i += searchers)
            for (i32 j = 0; j < columns; j++)
                /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the block is loaded */
                largest = larger_size(largest, extent_of(block[i * pitch + j]));
        t.found[t.lane] = from_real(largest);
    }
    AG_BARRIER();
    for (i32 i = 0; i < searchers; i++)
        largest = larger_size(largest, real_part(t.found[i]));
    return largest;
}

typedef struct pivot {
    ELEMENT value;
    i32 row;
} pivot;

/* The first of the largest in a column; a zero in row 0 if there is none above that. Each searcher
 * takes a run of rows, so that the first to find a size has the first row. */
ALWAYS_INLINE pivot find_pivot(team t, AG_LOCAL const ELEMENT *column, i32 pitch, i32 rows)
{
    i32 searchers = count_searchers(t);
    pivot best = {from_real(0), 0};
    if (t.lane < searchers) {
        i32 run = over_power(rows + searchers - 1, searchers);
        AG_NO_UNROLL
        for (i32 i = t.lane * run; i < rows && i < (t.lane + 1) * run; i++) {
            ELEMENT value = column[i * pitch];
            if (pivot_size(value) > pivot_size(best.value)) {
                best.value = value;
                best.row = i;
            }
        }
        t.found[t.lane] = best.value;
        t.places[t.lane] = best.row;
    }
    AG_BARRIER();
    i32 winner = 0;
    best.value = t.found[0];
    for (i32 i = 1; i < searchers; i++) {
        ELEMENT value = t.found[i];
        if (pivot_size(value) > pivot_size(best.value)) {
            best.value = value;
            winner = i;
        }
    }
    best.row = t.places[winner];
    return best;
}

/* What a pivot's row is multiplied by, to clear an element. Under a zero pivot all are zero. */
AG_FN ELEMENT multiplier(ELEMENT below, ELEMENT pivot_value)
{
    return is_zero(pivot_value) ? below : quotient(below, pivot_value);
}

/* block -= column * row. The column has the block's pitch, which may be negative. If `lower`, what
 * is above the diagonal may be left out. The lanes with y = 0 do row 0. */
ALWAYS_INLINE void subtract_outer(team t, AG_LOCAL ELEMENT *block, i32 pitch, i32 rows, i32 columns,
                                  AG_LOCAL const ELEMENT *column, AG_LOCAL const ELEMENT *row,
                                  b8 lower)
{
#if GROUP_SIZE == 1
    (void)t;
    for (i32 i = 0; i < rows; i++, block += pitch) {
        ELEMENT factor = column[i * pitch];
        i32 end = lower && i < columns ? i + 1 : columns;
        for (i32 j = 0; j < end; j++)
            block[j] = minus_rounded_product(block[j], factor, row[j]);
    }
#else
    i32 step = t.down * pitch;
    FOR_ACROSS (j, 0, columns) {
        ELEMENT factor = row[j];
        i32 i = t.y + (lower ? j & -t.down : 0);
        AG_LOCAL ELEMENT *to = block + i * pitch + j;
        AG_LOCAL const ELEMENT *from = column + i * pitch;
        /* Reading four before writing any overlaps their waits. */
        AG_NO_UNROLL
        for (i32 left = rows - i; left > 0; left -= 4 * t.down, to += 4 * step, from += 4 * step) {
            ELEMENT results[4];
            AG_UNROLL
            for (i32 k = 0; k < 4; k++) {
                if (k == 0 || k * t.down < left)
                    results[k] = minus_rounded_product(to[k * step], from[k * step], factor);
            }
            AG_UNROLL
            for (i32 k = 0; k < 4; k++) {
                if (k == 0 || k * t.down < left)
                    to[k * step] = results[k];
            }
        }
    }
#endif
}

ALWAYS_INLINE void scale_block(team t, AG_LOCAL ELEMENT *block, i32 pitch, i32 rows, i32 columns,
                               i32 exponent)
{
    FOR_DOWN (i, 0, exponent == 0 ? 0 : rows)
        FOR_ACROSS (j, 0, columns)
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the block is loaded */
            block[i * pitch + j] = scaled(block[i * pitch + j], power_of_two(exponent));
}

/* Ones where the column less the row is `diagonal`. */
ALWAYS_INLINE void fill_identity(team t, AG_LOCAL ELEMENT *block, i32 pitch, i32 rows, i32 columns,
                                 i64 diagonal)
{
    FOR_DOWN (i, 0, rows)
        FOR_ACROSS (j, 0, columns)
            block[i * pitch + j] = from_real(j - i == diagonal);
}

/* The products of the conjugate of a block's first column, times `scale`, with each column; with
 * itself it is scaled twice. They come in `down` rows of partial sums, for sum_down. */
ALWAYS_INLINE void multiply_columns(team t, AG_LOCAL ELEMENT *sums, AG_LOCAL const ELEMENT *block,
                                    i32 pitch, i32 rows, i32 columns, REAL scale)
{
#if GROUP_SIZE == 1
    (void)t;
    for (i32 j = 0; j < columns; j++)
        sums[j] = from_real(0);
    for (i32 i = 0; i < rows && columns > 0; i++, block += pitch) {
        ELEMENT first = scaled(block[0], scale);
        sums[0] = plus(sums[0], from_real(squared_size(first)));
        for (i32 j = 1; j < columns; j++)
            sums[j] = plus_product(sums[j], conjugated(first), block[j]);
    }
#else
    FOR_ACROSS (j, 0, columns) {
        REAL own_scale = j == 0 ? scale : 1;
        ELEMENT sum = from_real(0);
        for (i32 i = t.y; i < rows; i += t.down)
            sum = plus_product(sum, conjugated(scaled(block[i * pitch], scale)),
                               scaled(block[i * pitch + j], own_scale));
        sums[t.y * pitch + j] = sum;
    }
#endif
}

ALWAYS_INLINE ELEMENT sum_down(team t, AG_LOCAL const ELEMENT *sums, i32 pitch)
{
    ELEMENT sum = sums[0];
    for (i32 i = 1; i < t.down; i++)
        sum = plus(sum, sums[i * pitch]);
    return sum;
}

#endif
