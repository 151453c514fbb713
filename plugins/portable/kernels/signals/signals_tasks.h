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

/* The sums that a thread keeps. */
#define CONVOLVE_SUMS(on_host) ((on_host) ? 16 : 8)

/* An output row is cut into segments, each for `width` threads. An item is one thread's share. */
typedef struct convolve_task {
    long a_offset, b_offset, out_offset; /* in bytes */
    item_range items;
    long segments, width, b_rows;
    long ndim; /* the axes are listed from the last one back */
    long a_shape[CONVOLVE_AXES], b_shape[CONVOLVE_AXES];
    long start[CONVOLVE_AXES], shape[CONVOLVE_AXES];
} convolve_task;

#endif
