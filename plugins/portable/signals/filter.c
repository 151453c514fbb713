/* A filter is an FFT whose last pass multiplies the spectrum, and starts the way back. */
#include "plugins/portable/fft/passes.h"
#include "signals.h"

static ag_status run_filter(ag_context *context, const fft_engine *engine, const ag_filter_job *job)
{
    if (job->length == 1 || !is_smooth(engine, job->length) ||
        (!engine->tuned && !is_one_pass(engine, job->length, 1)))
        return AG_DECLINED;
    fft_transform t = {
        .from = {job->input, FFT_COMPLEX, job->length},
        .to = {job->output, FFT_COMPLEX, job->length},
        .outer = job->rows,
        .inner = 1,
        .scale = 1 / (double)job->length,
        .response = job->response,
        .responses = job->responses,
    };
    TRY(plan_find(context, engine, (fft_request){job->length, .inner = 1, .has_more_stages = true},
                  &t.plan));
    return transforms_run(context, &t, 1);
}

ag_status portable_filter(ag_context *context, const ag_filter_job *job)
{
    fft_engine engine = choose_engine(context->info, job->dtype, job->rows * job->length);
    ag_status status = run_filter(context, &engine, job);
    if (status != AG_DECLINED || !engine.tuned)
        return status;
    engine.tuned = false;
    return run_filter(context, &engine, job);
}
