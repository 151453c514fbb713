/* What the FFTs share with the other transforms. */
#ifndef EXPR_FUNCTIONS_FFT_H
#define EXPR_FUNCTIONS_FFT_H

#include "core/expr/call.h"

#define FFT_ON_ONE_AXIS "a|x n? axis? norm?"

/* The options point into the lists. */
typedef struct fft_arguments {
    ag_fft_options options;
    integers lengths;
    axis_list axes;
} fft_arguments;

/* Reads the lengths, the axes and the norm, which are the parameters from `first` on. */
ag_status read_fft_options(call *c, int first, fft_arguments *read);

#endif
