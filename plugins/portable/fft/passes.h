/* Running transforms along one axis, pass by pass. */
#ifndef FFT_PASSES_H
#define FFT_PASSES_H

#include "plan.h"

/* Of shape (outer, pitch, inner), in reals or in complex values as its storage has it. */
typedef struct fft_array {
    ag_address at;
    enum fft_storage storage;
    int64_t pitch;
} fft_array;

/* The arrays do not overlap, unless they are one FFT_COMPLEX array. */
typedef struct fft_transform {
    const fft_plan *plan;
    fft_array from, to;
    int64_t outer, inner;
    bool backward;
    double scale;
    /* For a plan of one pass: a filter's response, if its count of values is not 0. */
    ag_address response;
    int64_t response_count;
    fft_cosines cosines; /* for a plan of one tuned pass */
    bool only_asks;      /* whether its modules are available, and launches nothing */
} fft_transform;

/* Runs them in order, after acquiring all the scratch memory that they need. Declines, having
 * done nothing, where a tuned module is not available. */
ag_status transforms_run(ag_context *context, const fft_transform *transforms, int count);

#endif
