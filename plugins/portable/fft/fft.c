/* The FFT slots, and the choice between the library and the portable kernels. */
#include "chain.h"
#include "modules.h"
#include "plugins/portable/families.h"
#include "plugins/portable/routing.h"

static ag_status run_job(ag_context *context, const fft_engine *engine, const ag_fft_job *job)
{
    fft_chain chain;
    chain_describe(engine, job, &chain);
    return chain_run(context, &chain, NULL);
}

ag_status portable_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = choose_engine(context->info, job->dtype, values_of_job(job));
    ag_status status = run_job(context, &engine, job);
    engine.tuned = false;
    return status == AG_DECLINED ? run_job(context, &engine, job) : status;
}

static bool has_only_factors_to(int64_t length, int largest)
{
    for (int factor = 2; factor <= largest; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

static bool is_preferred(const fft_engine *engine, const ag_fft_job *job)
{
    const fft_routing *limits = &routing_of(engine->device)->fft;
    if (engine->tuned ? !limits->largest_quick_prime
                      : values_of_job(job) > limits->unplanned_values)
        return false;
    int prime = engine->tuned ? limits->largest_quick_prime : 2;
    for (int axis = 0; axis < job->rank; axis++)
        if (!has_only_factors_to(job->lengths[axis], prime))
            return true;
    bool is_odd_real = job->kind == AG_FFT_FROM_REAL && job->lengths[job->rank - 1] % 2;
    bool has_extra_work =
        job->scale != 1 || job->kind == AG_FFT_TO_REAL || is_odd_real || job->inner > 1;
    bool is_long = job->dtype == AG_C64 && job->kind != AG_FFT_FROM_REAL && limits->long_length &&
                   job->lengths[0] >= limits->long_length &&
                   has_only_factors_to(job->lengths[0], 2);
    fft_chain chain;
    chain_describe(engine, job, &chain);
    for (int i = 0; limits->takes_joined_rows && i < chain.count; i++)
        if (chain.transforms[i].joined_rows)
            return true;
    return engine->tuned && (is_long || (has_extra_work && limits->takes_extra_work));
}

ag_status preferred_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = choose_engine(context->info, job->dtype, values_of_job(job));
    if (!is_preferred(&engine, job))
        return AG_DECLINED;
    /* Tuned jobs use the generic module too: for Bluestein's filter, and for long real signals. */
    fft_module module = generic_module(&engine);
    module_recipe recipe = fft_recipe(&module);
    return core->kernel_is_available(context, &recipe) ? run_job(context, &engine, job)
                                                       : AG_DECLINED;
}

static void describe_job(const ag_device *device, const ag_fft_job *job, fft_chain *chain)
{
    fft_engine engine = choose_engine(device, job->dtype, values_of_job(job));
    chain_describe(&engine, job, chain);
}

/* False where the job has a sequel that does not undo its last transform. */
static bool describe_jobs(const ag_device *device, const ag_fft_job *job, const ag_fft_job *sequel,
                          fft_chain *chain)
{
    describe_job(device, job, chain);
    if (!sequel)
        return true;
    fft_chain back;
    describe_job(device, sequel, &back);
    return chain_turn_back(chain, &back);
}

static void choose_ends(const ag_device *device, const void *job, end_offer offers[END_COUNT])
{
    fft_chain chain;
    if (describe_jobs(device, job, offers[MIDDLE].sequel, &chain))
        chain_choose_ends(&chain, offers);
}

static ag_status run_with_ends(ag_context *context, const void *job, const job_ends *ends)
{
    fft_chain chain;
    describe_jobs(context->info, job, ends_sequel(ends), &chain);
    return chain_run(context, &chain, ends);
}

const fusing_family fft_fusing = {choose_ends, run_with_ends};

static ag_status visit_generic(module_visitor *visitor, ag_dtype dtype)
{
    fft_module module = generic_module(&(fft_engine){visitor->target, dtype, false});
    module_recipe recipe = fft_recipe(&module);
    return visitor->visit(visitor, &recipe);
}

ag_status fft_modules(module_visitor *visitor)
{
    TRY(visit_generic(visitor, AG_C64));
    return visitor->target->features & AG_FEATURE_FLOAT64 ? visit_generic(visitor, AG_C128) : AG_OK;
}
