/* Cosine and sine transforms, convolution and filtering, as NumPy and SciPy have them. */
#ifndef ANYGPU_SIGNALS_H
#define ANYGPU_SIGNALS_H

#include "fft.h"

AG_BEGIN_DECLS

/* Whether the end values are weighted so that, with AG_NORM_ORTHO, the matrix is orthogonal. */
typedef enum ag_orthogonalize {
    AG_ORTHOGONALIZE_DEFAULT = 0, /* with AG_NORM_ORTHO alone */
    AG_ORTHOGONALIZE_ALWAYS = 1,
    AG_ORTHOGONALIZE_NEVER = 2,
} ag_orthogonalize;

typedef struct ag_dct_options {
    size_t size;
    /* These five are as in ag_fft_options, so AG_AXES and AG_LENGTHS serve. */
    const int *axes;
    int axis_count;
    const int64_t *lengths;
    int length_count;
    ag_fft_norm norm;
    int type; /* 1 to 4. Default: 2 */
    ag_orthogonalize orthogonalize;
} ag_dct_options;

/* As scipy.fft has them. The two parts of a complex signal are transformed apart. */
AG_API ag_status ag_dct(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_dctn(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_idct(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_idctn(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_dst(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_dstn(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_idst(const ag_array *x, const ag_dct_options *options, ag_array **out);
AG_API ag_status ag_idstn(const ag_array *x, const ag_dct_options *options, ag_array **out);

/* Which part of a convolution is kept. */
typedef enum ag_convolve_mode {
    AG_CONVOLVE_FULL = 0,
    /* The middle: as long as the longer of two vectors, and for more axes of the shape of a. */
    AG_CONVOLVE_SAME = 1,
    AG_CONVOLVE_VALID = 2,         /* where one array covers all of the other */
    AG_CONVOLVE_SAME_AS_FIRST = 3, /* the middle, of the shape of a: SciPy's "same" for vectors */
} ag_convolve_mode;

/* A NaN or an infinity reaches only the sums that it is in, by every method but AG_CONVOLVE_FFT.
 * Integers and bools are always summed directly, and so are exact. */
typedef enum ag_convolve_method {
    AG_CONVOLVE_AUTO = 0,    /* direct for vectors, as in NumPy, and the fastest for more axes */
    AG_CONVOLVE_DIRECT = 1,  /* each sum's error is relative to its own terms */
    AG_CONVOLVE_FFT = 2,     /* errors are relative to the whole result */
    AG_CONVOLVE_FASTEST = 3, /* either, by the shapes and the device: SciPy's "auto" */
} ag_convolve_method;

typedef struct ag_convolve_options {
    size_t size;
    ag_convolve_mode mode;
    ag_convolve_method method;
} ag_convolve_options;

/* Over all axes, of which a and b have equally many. Correlation conjugates b. */
AG_API ag_status ag_convolve(const ag_array *a, const ag_array *b,
                             const ag_convolve_options *options, ag_array **out);
AG_API ag_status ag_correlate(const ag_array *a, const ag_array *b,
                              const ag_convolve_options *options, ag_array **out);

/* ag_ifft(ag_fft(x) * response), with the options given to both. It is one kernel where it runs
 * along the last axis and a row fits in local memory. */
AG_API ag_status ag_fft_filter(const ag_array *x, const ag_array *response,
                               const ag_fft_options *options, ag_array **out);

AG_END_DECLS

#endif
