/* Plans: how transforms of one length are cut up, and their tables on the device. */
#ifndef FFT_PLAN_H
#define FFT_PLAN_H

#include "factors.h"
#include "plugins/portable/kernels/fft/fft_pass.h"

/* Tables are placed as in an fft_pass. */
typedef struct planned_stages {
    fft_radices radices;
    int64_t twiddles, order;
} planned_stages;

/* A backward transform mirrors a forward one: it has the passes in reverse, and their radices too.
 * So its first stage has the threads of the other's last, and one kernel can run both. */
typedef struct planned_pass {
    uint32_t length;
    planned_stages ways[2]; /* forward, and mirrored */
} planned_pass;

/* What a plan is for. */
typedef struct fft_request {
    int64_t length; /* of the complex signal; 0 for a plan with no passes */
    int64_t inner;
    int64_t cosine_length; /* of the cosine transform that it serves, if any */
    int64_t column_length; /* of the columns whose rows it joins, if any */
    bool has_more_stages;  /* it is for a filter, or makes FFT_PAIR_BINS */
} fft_request;

typedef struct fft_plan {
    fft_engine engine;
    int64_t length, cosine_length, column_length;
    int64_t padded; /* what the passes transform: the length, or that of Bluestein's convolution */
    int pass_count;
    planned_pass passes[MAX_PASSES];
    fft_circle circle, real_circle, cosine_circle;
    int64_t column_roots;
    int64_t chirp;  /* exp(-pi i p^2 / length), at p and at padded - p */
    int64_t filter; /* its spectrum, divided by `padded` */
    ag_scratch *tables;
} fft_plan;

static inline bool convolves(const fft_plan *plan)
{
    return plan->padded != plan->length;
}

/* A plan's passes alone, with no tables. There are none if the signal is too long. */
fft_plan plan_outline(const fft_engine *engine, const fft_request *request);

/* The plan belongs to the queue, and outlives the plans that one job finds after it. */
ag_status plan_find(ag_context *context, const fft_engine *engine, fft_request request,
                    const fft_plan **plan);

#endif
