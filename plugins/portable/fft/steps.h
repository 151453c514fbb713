/* A transform as a list of launches. */
#ifndef FFT_STEPS_H
#define FFT_STEPS_H

#include "modules.h"
#include "passes.h"

/* One launch, and the buffers that it takes. */
typedef struct step {
    fft_pass pass;
    fft_module module;
    void *in, *out, *response;
    double scale;
} step;

/* The scratch memory that passes store to in turn. */
typedef struct bounces {
    ag_scratch *scratch[2];
} bounces;

int count_steps(const fft_transform *t);
bool needs_scratch(const fft_transform *t, int which);
step describe_step(const fft_transform *t, const bounces *b, int number);

/* Whether fft_make_bins follows the steps, since no group has a whole signal. */
bool makes_bins_apart(const fft_transform *t);
step describe_bins(const fft_transform *t);

#endif
