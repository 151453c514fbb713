/* What the FFT shares with the other transforms: reading its options, and shaping its input. */
#ifndef OPS_TRANSFORM_H
#define OPS_TRANSFORM_H

#include "core/runtime/array.h"

#include <anygpu/fft.h>

enum { ALL_AXES = -1 };

typedef struct transform {
    ag_fft_kind kind;
    bool is_hermitian; /* the real transform with its complex side conjugated */
    int default_rank;

    ag_dtype dtype; /* of the complex side */
    int ndim;
    axis_set axes;
    int real_axis;
    int64_t signal[AG_MAX_DIMS];   /* the shape, with the lengths on the axes */
    int64_t spectrum[AG_MAX_DIMS]; /* the same, but halved on the real axis */
    double scale;
} transform;

/* Completes t, of which the first three fields are set. */
ag_status transform_read(const ag_array *x, const ag_fft_options *options, transform *t);

/* A new array for the first job to read, or nothing where x will do as it is. *prepared starts as
 * NULL, and the caller releases it, on failure too. */
ag_status transform_prepare(const transform *t, const ag_array *x, ag_array **prepared);

/* The array to compute into, for result_end: the caller's, or `spare`, or a new one. `spare` is the
 * input where that is a temporary, and else NULL. */
ag_status transform_target(const transform *t, const ag_array *input, ag_array *spare,
                           ag_array *const *out, ag_array **target);

#endif
