/* What the FFT shares with the other transforms: reading its options, and shaping its input. */
#ifndef OPS_TRANSFORM_H
#define OPS_TRANSFORM_H

#include "table/call.h"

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

/* x as the first job reads it: cast, and cut or padded to the lengths. It may be strided. */
lazy *transform_input(graph *g, const transform *t, lazy *x);

/* The options point into the lists. */
typedef struct fft_arguments {
    ag_fft_options options;
    integers lengths;
    axis_list axes;
} fft_arguments;

/* Reads the lengths, the axes and the norm, which are the parameters from `first` on. */
ag_status read_fft_options(call *c, int first, fft_arguments *read);

/* filter.c. The inverse transform t of a spectrum times a response, as one job that starts from the
 * spectrum's own signal. NULL where `product` is anything else. */
lazy *fuse_filter(graph *g, const transform *t, lazy *product);

#endif
