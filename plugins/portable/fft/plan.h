/* Plans: how transforms of one length are cut up, and their tables on the device. */
#ifndef FFT_PLAN_H
#define FFT_PLAN_H

#include "factors.h"

/* Tables are placed as in an fft_pass. */
typedef struct planned_pass {
    uint32_t length;
    fft_radices radices;
    int64_t twiddles, order;
} planned_pass;

typedef struct fft_plan {
    fft_engine engine;
    int64_t length; /* of the complex signal */
    int64_t padded; /* what the passes transform: the length, or that of Bluestein's convolution */
    int pass_count;
    planned_pass passes[MAX_PASSES];
    fft_circle circle, real_circle;
    fft_circle cosine_circle; /* of order 16 * length, if it is one tuned pass */
    int64_t chirp;            /* exp(-pi i p^2 / length), at p and at padded - p */
    int64_t filter;           /* its spectrum, divided by `padded` */
    ag_scratch *tables;
} fft_plan;

static inline bool convolves(const fft_plan *plan)
{
    return plan->padded != plan->length;
}

static inline bool is_one_tuned_pass(const fft_plan *plan)
{
    return plan->engine.tuned && plan->pass_count == 1;
}

/* The plan belongs to the queue, and outlives the plans that one job finds after it. */
ag_status plan_find(ag_context *context, const fft_engine *engine, int64_t length, int64_t inner,
                    const fft_plan **plan);

/* The same for a plan with no passes, whose real_circle has this even order. */
ag_status roots_find(ag_context *context, ag_dtype dtype, int64_t order, const fft_plan **plan);

#endif
