/* The generic FFT kernels, for the complex type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/fft/fft_generic.h"

#define ARGUMENTS BUFFERS_4, VALUE_AT(4, fft_pass), VALUE_AT(5, REAL), VALUE_AT(6, REAL)

static void run_generic(const ag_argument *arguments)
{
    fft_generic(ARGUMENTS);
}

static void run_make_bins(const ag_argument *arguments)
{
    fft_make_bins(ARGUMENTS);
}

const builtin_kernel AG_PASTE(AG_PASTE(fft_, ELEMENT), _kernels)[] = {
    {"fft_generic", run_generic},
    {"fft_make_bins", run_make_bins},
    {0},
};
