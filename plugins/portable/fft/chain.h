/* A job as a chain of transforms, each along one axis. */
#ifndef FFT_CHAIN_H
#define FFT_CHAIN_H

#include "plan.h"
#include "plugins/portable/fused/ends.h"

/* Of shape (outer, pitch, inner), in reals or in complex values as its storage has it. */
typedef struct fft_array {
    enum fft_storage storage;
    int64_t pitch;
    bool in_pairs; /* its FFT_COMPLEX values are the job's reals, two at a time */
} fft_array;

typedef struct fft_transform {
    fft_request request;
    const fft_plan *plan; /* set as the chain runs */
    fft_array from, to;
    int64_t outer;
    double scale;
    /* For a smooth length, tuned or of one pass: the rows of a filter's response, or 0. */
    int64_t responses;
    fft_array middle; /* with has_middle: its own result, which is never stored */
    double middle_scale;
    fft_cosines cosines; /* for a tuned engine, with the request's cosine_length */
    /* With the request's column_length: the rows that it joins, and on which side. */
    uint32_t joined_rows;
    bool joins_in, joins_out;
    bool is_stepped; /* the signals of `from` may overlap, or have gaps between them */
    bool backward;
    bool has_middle; /* the fused middle follows it, and then a transform in the other direction */
} fft_transform;

/* The first transform reads the input, and the last writes the output. Those do not overlap, unless
 * they are at one address and of one size. All arrays in between are complex and contiguous. */
typedef struct fft_chain {
    fft_engine engine;
    ag_address input, response, output;
    int count;
    fft_transform transforms[2 * AG_MAX_FFT_RANK];
} fft_chain;

/* The prologue of the chain's input. A filter's first is that of its response. */
static inline int input_end(const fft_chain *chain)
{
    return chain->transforms->responses > 0;
}

static inline int64_t values_of_job(const ag_fft_job *job)
{
    return job->outer * shape_size(job->rank, job->lengths) * job->inner;
}

/* chain.c. Here a job to real may have any rank. */
void chain_describe(const fft_engine *engine, const ag_fft_job *job, fft_chain *chain);

/* Appends the chain that follows the fused middle, if one kernel can run the two transforms that
 * meet there. */
bool chain_turn_back(fft_chain *chain, const fft_chain *back);

/* passes.c. Acquires all the scratch memory and finds all the kernels before it launches any.
 * Declines, having done nothing, where a tuned or fused module is not to be had. `ends` may be
 * NULL. */
ag_status chain_run(ag_context *context, fft_chain *chain, const job_ends *ends);

/* fusing.c. Answers the offers for the chain, as a fusing_family does. */
void chain_choose_ends(const fft_chain *chain, end_offer offers[END_COUNT]);

#endif
