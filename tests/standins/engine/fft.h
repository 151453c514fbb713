/* The reference FFT behind cuFFT and hipFFT: unscaled, with their advanced data layout. */
#ifndef STANDINS_FFT_H
#define STANDINS_FFT_H

#include "elements.h"
#include "memory.h"
#include "streams.h"

enum { FFT_MAX_RANK = 3, FFT_FORWARD = -1, FFT_INVERSE = 1 };

typedef struct fft_plan fft_plan;

typedef struct fft_types {
    element_type in, out;
} fft_types;

/* With no `embedding` the data is packed, and the rest is ignored. */
typedef struct fft_layout {
    const long long *embedding;
    long long stride, distance;
} fft_layout;

typedef struct fft_request {
    int rank;
    const long long *lengths;
    long long batch;
    fft_layout in, out;
    fft_types types;
} fft_request;

/* Complex-to-real transforms always overwrite an input that is not their output. */
fft_plan *fft_create(bool spoils_every_input);
outcome fft_destroy(fft_plan *plan);
outcome fft_set_auto_allocation(fft_plan *plan, bool on);
outcome fft_make(fft_plan *plan, const fft_request *request, size_t *work_bytes);
outcome fft_set_stream(fft_plan *plan, struct stream *s);
outcome fft_set_work_area(fft_plan *plan, const void *address);
outcome fft_execute(fft_plan *plan, fft_types types, const void *in, void *out, int direction);

#endif
