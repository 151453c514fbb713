/* What the signal kernels and their launchers agree on. Plain C, since both include it. */
#ifndef SIGNALS_TASKS_H
#define SIGNALS_TASKS_H

#include "../fft/fft_pass.h"

/* The FFT's side has the shape (outer, pitch, inner), and an item for each element. */
typedef struct cosine_task {
    long offset; /* of the signal, in bytes */
    long length, pitch, inner;
    long items, batch; /* in all, and that a group takes at a time */
    fft_circle circle;
    fft_cosines kind;
} cosine_task;

#define CONVOLVE_AXES 8

/* The sums that a thread keeps. */
#define CONVOLVE_SUMS(on_host) ((on_host) ? 16 : 8)

/* An output row is cut into segments, each for `width` threads. An item is one thread's share. */
typedef struct convolve_task {
    long a_offset, b_offset, out_offset; /* in bytes */
    long items, batch;
    long segments, width, b_rows;
    long ndim; /* the axes are listed from the last one back */
    long a_shape[CONVOLVE_AXES], b_shape[CONVOLVE_AXES];
    long start[CONVOLVE_AXES], shape[CONVOLVE_AXES];
} convolve_task;

/* Shares a task's items among all threads of a launch. */
#define FOR_EACH_ITEM(item, task)                                                                  \
    for (i64 batch_start = AG_GROUP_ID * (task).batch; batch_start < (task).items;                 \
         batch_start += AG_GROUP_COUNT * (task).batch)                                             \
        for (i64 item = batch_start + AG_LOCAL_ID;                                                 \
             item < at_most(batch_start + (task).batch, (task).items); item += GROUP_SIZE)

#endif
