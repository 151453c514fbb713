/* Discrete Fourier transforms of any length, as numpy.fft has them. Plans are cached per queue. */
#ifndef ANYGPU_FFT_H
#define ANYGPU_FFT_H

#include "base.h"

AG_BEGIN_DECLS

/* Which direction is divided by the length. */
typedef enum ag_fft_norm {
    AG_NORM_BACKWARD = 0,
    AG_NORM_ORTHO = 1, /* both, by its root */
    AG_NORM_FORWARD = 2,
} ag_fft_norm;

typedef struct ag_fft_options {
    size_t size;
    /* Default: the last axis, the last two, or all (as many as there are lengths, if given). */
    const int *axes;
    int axis_count;
    /* NumPy's n or s: the signal's length on each axis, reached by cutting the input or padding it
     * with zeros. -1 is the input's own extent. */
    const int64_t *lengths;
    int length_count;
    ag_fft_norm norm;
} ag_fft_options;

/* ag_rfft(x, AG_OPTIONS(ag_fft_options, AG_LENGTHS(1024), .norm = AG_NORM_ORTHO), &f) */
#define AG_LENGTHS(...)                                                                            \
    .lengths = AG_ITEMS_(int64_t, __VA_ARGS__), .length_count = AG_COUNT_(int64_t, __VA_ARGS__)

/* Complex to complex. */
AG_API ag_status ag_fft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_fft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_fftn(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ifft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ifft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ifftn(const ag_array *x, const ag_fft_options *options, ag_array **out);

/* A real signal to half of its spectrum, along the last of the axes, and back. */
AG_API ag_status ag_rfft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_rfft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_rfftn(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_irfft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_irfft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_irfftn(const ag_array *x, const ag_fft_options *options, ag_array **out);

/* Half of a Hermitian signal to its real spectrum, and back. */
AG_API ag_status ag_hfft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_hfft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_hfftn(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ihfft(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ihfft2(const ag_array *x, const ag_fft_options *options, ag_array **out);
AG_API ag_status ag_ihfftn(const ag_array *x, const ag_fft_options *options, ag_array **out);

/* Move the zero frequency to the middle, and back. NULL axes shift all. */
AG_API ag_status ag_fftshift(const ag_array *x, int count, const int *axes, ag_array **out);
AG_API ag_status ag_ifftshift(const ag_array *x, int count, const int *axes, ag_array **out);

/* The frequency of each bin, for n samples that lie `spacing` apart. */
AG_API ag_status ag_fftfreq(ag_queue *queue, int64_t n, double spacing, ag_dtype dtype,
                            ag_array **out);
AG_API ag_status ag_rfftfreq(ag_queue *queue, int64_t n, double spacing, ag_dtype dtype,
                             ag_array **out);

AG_END_DECLS

#endif
