/* A transform down columns of length N = LINES * M may leave a butterfly of radix LINES to the pass
 * along their rows, whose tiles then hold rows j, j + M, j + 2 M and so on. After its own
 * transform, that pass joins them: result k of the butterfly, times root j k of order N, becomes
 * row j * LINES + k. What remains is a transform of length M, down columns LINES times as many,
 * which fits one pass that touches memory in long runs. A backward transform does all this in
 * reverse.
 *
 * A thread has one position of all the tile's rows, at `stride` from each other. */
#ifndef FFT_JOINING_H
#define FFT_JOINING_H

#include "fft_access.h"
#include "fft_butterflies.h"

#if JOINS_ROWS

ALWAYS_INLINE void join_rows(const access *io, COMPLEX *values, u32 stride, b8 is_backward)
{
    AG_GLOBAL const COMPLEX *roots = io->tables + io->pass->column_roots;
    u32 j = io->tile % (INDEX)io->pass->column_rest;
    COMPLEX v[LINES];
    AG_UNROLL
    for (u32 k = 0; k < LINES; k++)
        v[k] = is_backward && k ? multiply(values[k * stride], roots[j * k]) : values[k * stride];
    AG_PASTE(butterfly_, LINES)(v);
    AG_UNROLL
    for (u32 k = 0; k < LINES; k++)
        values[k * stride] = !is_backward && k ? multiply(v[k], roots[j * k]) : v[k];
}

ALWAYS_INLINE line row_of_tile(const access *io, u32 row)
{
    return find_line(io->pass, io->tile * LINES + row);
}

/* In place of load_value, for a backward transform. */
ALWAYS_INLINE void load_joined(ACCESS_PARAMETER, PLACE position, COMPLEX *values, u32 stride)
{
    b8 has_bins = tuned_form.source == FFT_PAIR_BINS;
    COMPLEX opposites[LINES];
    AG_UNROLL
    for (u32 row = 0; row < LINES; row++) {
        line l = row_of_tile(io, row);
        values[row * stride] = conjugate(READ(COMPLEX, io->in, l.in, position));
        if (has_bins)
            opposites[row] = conjugate(READ(COMPLEX, io->in, l.in, COUNT - position));
    }
    join_rows(io, values, stride, 1);
    if (!has_bins)
        return;
    join_rows(io, opposites, 1, 1);
    AG_UNROLL
    for (u32 row = 0; row < LINES; row++)
        values[row * stride] = conjugate(
            join_bins(io, position, conjugate(values[row * stride]), conjugate(opposites[row])));
}

/* In place of store_opposites. */
ALWAYS_INLINE void store_joined_opposites(ACCESS_PARAMETER, PLACE k, const COMPLEX *values,
                                          const COMPLEX *opposites)
{
    COMPLEX bins[LINES], far[LINES];
    AG_UNROLL
    for (u32 row = 0; row < LINES; row++) {
        bins[row] = values[row];
        far[row] = opposites[row];
        make_bins(io, k, bins + row, far + row);
    }
    join_rows(io, bins, 1, 0);
    join_rows(io, far, 1, 0);
    AG_UNROLL
    for (u32 row = 0; row < LINES; row++) {
        line l = row_of_tile(io, row);
        write_bins(ACCESS(io), &l, k, bins[row], far[row]);
    }
}

#endif

#endif
