/* What the signal kernels and their launchers agree on. Plain C, since both include it. */
#ifndef SIGNALS_TASKS_H
#define SIGNALS_TASKS_H

#include "../arrays/arrays_tasks.h"
#include "../fft/fft_pass.h"

/* The FFT's side has the shape (outer, pitch, inner). An item is a run of positions in a line. */
typedef struct cosine_task {
    long offset; /* of the signal, in bytes */
    long length, pitch, inner;
    long run, runs; /* its length, 1 if inner is not; and their number in a line */
    item_range items;
    fft_circle circle;
    fft_cosines kind;
} cosine_task;

#define CONVOLVE_AXES 8

/* The sums of a lane, for elements of so many bytes. On the host they fill eight AVX2 registers. On
 * a GPU their number is odd, which keeps neighbouring lanes in different banks of local memory. */
#define CONVOLVE_SUMS(on_host, bytes) ((on_host) ? 256 / (bytes) : 64 / (bytes)-1)
#define CONVOLVE_HOST_LANES 64
#define CONVOLVE_STAGED_BYTES 31744 /* a little under the local memory that every device has */

/* NaN and infinities are looked for in runs of so many elements. */
#define CONVOLVE_RUN 1024
#define CONVOLVE_MARKS_PER_RUN(on_host) ((on_host) ? 1 : 32)

typedef struct marking_task {
    item_range items; /* the marks */
    long offset;      /* in bytes */
    long length, first_run;
} marking_task;

/* The runs of a come first, and then those of b and the output. All are 0 unless the job repairs.
 */
typedef struct repair_runs {
    long b, output, end;
} repair_runs;

typedef struct convolve_axis {
    long a_extent, b_extent, out_extent, start;
    long a_stride, b_stride, out_stride;
} convolve_axis;

/* The output is cut into tiles on its first two axes, x and y, and the others are its outer axes. A
 * tile has 2^y_bits rows of 2^x_bits lanes. Where that is less than a group, several teams of lanes
 * share the taps of each step. An item is one slice of a tile, which takes one step in `slices` and
 * has an output of its own. */
typedef struct convolve_task {
    long a_offset, b_offset, out_offset; /* in bytes */
    item_range items;
    long first_group;
    repair_runs runs;
    long slices, x_tiles, outputs, outer_outputs, outer_taps;
    int x_bits, y_bits;
    int x_taps, y_taps, team_taps; /* the most in a step, and in a team's part of a row of it */
    int pitch, window_cells;
    int ndim;
    convolve_axis axes[CONVOLVE_AXES];
} convolve_task;

/* A tile for a small filter has so many columns, and a band of rows for each such run of threads.
 */
#define FILTER_LANE_BITS 6
#define FILTER_LANES (1 << FILTER_LANE_BITS)
#define FILTER_BAND_ROWS(bytes) (64 / (bytes))
/* Its window has room for so many more columns, and for so many rows of taps. */
#define FILTER_MARGIN(bytes) (128 / (bytes))
#define FILTER_MOST_ROWS(bytes) ((bytes) < 16 ? 16 : 8)
#define FILTER_MOST_TAPS 128 /* whose sum needs no compensation */

typedef struct filter_axis {
    int a_extent, b_extent, out_extent, start;
} filter_axis;

/* Packed signals with the axes z, y and x, of which x has its taps `spacing` apart. A group makes a
 * tile of one plane. If it `wraps` there is no y axis, and each row of a tile goes on along x. */
typedef struct small_filter_task {
    long a_offset, b_offset, out_offset; /* in bytes */
    long first_tile, a_plane, out_plane;
    filter_axis x, y, z;
    int a_pitch, out_pitch; /* between the rows of a tile */
    int x_tiles, y_tiles;
    int spacing, wraps;
    int margin_bits; /* 2^this columns hold those by which a window is wider than its tile */
    int unused;
} small_filter_task;

/* Item i is the sum of the elements i, i + items.count and so on, below `length`. */
typedef struct joining_task {
    item_range items;
    repair_runs runs;
    long out_offset; /* in bytes */
    long length, is_last;
} joining_task;

#endif
