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

/* The arrays do not overlap, unless they are at one address and of one size. */
typedef struct fft_transform {
    const fft_plan *plan;
    fft_array from, to;
    int64_t outer, inner;
    bool is_stepped; /* the signals of `from` may overlap, or have gaps between them */
    bool backward;
    double scale;
    /* For a smooth plan, tuned or of one pass: a filter's response, if its count of rows is not 0.
     */
    ag_address response;
    int64_t responses;
    fft_cosines cosines; /* for a tuned plan with a cosine_length */
} fft_transform;

/* Runs them in order, after acquiring all the scratch memory that they need. Declines, having
 * done nothing, where a tuned module is not available. */
ag_status transforms_run(ag_context *context, const fft_transform *transforms, int count);

#endif
