/* The jobs of signals.h. Part of plugin.h; jobs.h has the rules. All arrays are C-contiguous. */
#ifndef ANYGPU_SIGNAL_JOBS_H
#define ANYGPU_SIGNAL_JOBS_H

#include "jobs.h"

AG_BEGIN_DECLS

/* output = scale * transform(input), along the middle axis of (outer, length, inner), by SciPy's
 * unscaled definitions, which are FFTW's. The arrays are at one address, or do not overlap. */
typedef struct ag_dct_job {
    size_t size;
    ag_dtype dtype; /* AG_F32 or AG_F64 */
    int type;       /* 1 to 4; a cosine transform of type 1 has a length of 2 or more */
    bool is_sine;
    bool orthogonalizes; /* as SciPy's orthogonalize=True */
    int64_t outer, length, inner;
    ag_address input, output;
    double scale;
} ag_dct_job;

/* output[i] = the sum of a[i + start - j] * b[j], over the indices j at which both exist. The terms
 * must be added as they are, with no FFT. The output overlaps neither input. */
typedef struct ag_convolve_job {
    size_t size;
    ag_dtype dtype; /* of 32 bits or more; integers wrap */
    int ndim;       /* at least 1 */
    int64_t a_shape[AG_MAX_DIMS], b_shape[AG_MAX_DIMS];
    int64_t start[AG_MAX_DIMS], shape[AG_MAX_DIMS]; /* the output's place in the full convolution */
    ag_address a, b, output;
    /* The output holds an FFT's result for the inputs, with 0 in place of each NaN and infinity. A
     * slot may keep those of its values that are finite and have only finite terms. */
    bool repairs;
} ag_convolve_job;

/* Row i of the output is ifft(fft(row i of the input) * row i % responses of the response), where
 * ifft divides by the length. The output may be at the input's address, and overlaps nothing else.
 * Where every slot declines, the core runs the three steps. */
typedef struct ag_filter_job {
    size_t size;
    ag_dtype dtype; /* AG_C64 or AG_C128 */
    int64_t rows, responses, length;
    ag_address input, response, output;
} ag_filter_job;

AG_END_DECLS

#endif
