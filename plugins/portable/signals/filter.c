/* A filter is an FFT whose last pass multiplies the spectrum, and starts the way back. */
#include "plugins/portable/families.h"
#include "plugins/portable/fft/chain.h"
#include "signals.h"

static bool is_one_job(const fft_engine *engine, const ag_filter_job *job)
{
    return job->length > 1 && is_smooth(engine, job->length) &&
           (engine->tuned || is_one_pass(engine, job->length, 1));
}

static fft_engine engine_for(const ag_device *device, const ag_filter_job *job)
{
    return choose_engine(device, job->dtype, job->rows * job->length);
}

static fft_chain describe_filter(const fft_engine *engine, const ag_filter_job *job)
{
    fft_chain chain = {*engine, job->input, job->response, job->output, .count = 1};
    chain.transforms[0] = (fft_transform){
        .request = {job->length, .inner = 1, .has_more_stages = true},
        .from = {FFT_COMPLEX, job->length, false},
        .to = {FFT_COMPLEX, job->length, false},
        .outer = job->rows,
        .scale = 1 / (double)job->length,
        .responses = job->responses,
    };
    return chain;
}

static ag_status run_filter(ag_context *context, const fft_engine *engine, const ag_filter_job *job,
                            const job_ends *ends)
{
    fft_chain chain = describe_filter(engine, job);
    return is_one_job(engine, job) ? chain_run(context, &chain, ends) : AG_DECLINED;
}

static void choose_ends(const ag_device *device, const void *job, end_offer offers[END_COUNT])
{
    fft_engine engine = engine_for(device, job);
    fft_chain chain = describe_filter(&engine, job);
    if (is_one_job(&engine, job))
        chain_choose_ends(&chain, offers);
}

static ag_status run_with_ends(ag_context *context, const void *job, const job_ends *ends)
{
    fft_engine engine = engine_for(context->info, job);
    ag_status status = run_filter(context, &engine, job, ends);
    if (status != AG_DECLINED || !engine.tuned || ends)
        return status;
    engine.tuned = false;
    return run_filter(context, &engine, job, NULL);
}

const fusing_family filter_fusing = {choose_ends, run_with_ends};

ag_status portable_filter(ag_context *context, const ag_filter_job *job)
{
    return run_with_ends(context, job, NULL);
}
