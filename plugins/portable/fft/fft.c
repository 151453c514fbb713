/* Takes an FFT job axis by axis: the last from input to output, and the others in place. */
#include "modules.h"
#include "passes.h"
#include "plugins/portable/families.h"
#include "plugins/portable/routing.h"

/* An even real signal is transformed as half as many complex values. */
static void describe_reals(const ag_fft_job *job, int64_t length, fft_array *a)
{
    a->storage = length % 2 ? FFT_REAL : FFT_REAL_PAIRS;
    bool is_aligned = a->at.offset % ag_type(job->dtype)->bytes == 0 && a->pitch % 2 == 0;
    if (length % 2 == 0 && job->inner == 1 && is_aligned)
        *a = (fft_array){a->at, FFT_COMPLEX, a->pitch / 2};
}

/* Sets the arrays of the last axis, and returns the length of its complex transform. */
static int64_t describe_last_axis(const ag_fft_job *job, fft_transform *t)
{
    int64_t length = job->lengths[job->rank - 1];
    int64_t given = job->kind == AG_FFT_TO_REAL ? length / 2 + 1 : length;
    t->from = (fft_array){job->input, FFT_COMPLEX, job->input_step ? job->input_step : given};
    t->to = (fft_array){job->output, FFT_COMPLEX,
                        job->kind == AG_FFT_FROM_REAL ? length / 2 + 1 : length};
    t->is_stepped = job->input_step != 0;
    if (job->kind == AG_FFT_FORWARD || job->kind == AG_FFT_BACKWARD)
        return length;

    fft_array *signal = job->kind == AG_FFT_FROM_REAL ? &t->from : &t->to;
    fft_array *bins = job->kind == AG_FFT_FROM_REAL ? &t->to : &t->from;
    describe_reals(job, length, signal);
    bins->storage = length % 2 ? FFT_HALF_BINS : FFT_PAIR_BINS;
    return length % 2 ? length : length / 2;
}

static ag_status run_job(ag_context *context, const fft_engine *engine, const ag_fft_job *job)
{
    fft_transform transforms[AG_MAX_FFT_RANK];
    int count = 0;
    int64_t inner = job->inner;
    for (int axis = job->rank - 1; axis >= 0; axis--) {
        int64_t length = job->lengths[axis];
        if (count > 0 && length == 1)
            continue;
        fft_transform *t = &transforms[count++];
        *t = (fft_transform){
            .from = {job->output, FFT_COMPLEX, length},
            .to = {job->output, FFT_COMPLEX, length},
            .outer = job->outer * shape_size(axis, job->lengths),
            .inner = inner,
            .backward = job->kind == AG_FFT_BACKWARD || job->kind == AG_FFT_TO_REAL,
            .scale = count == 1 ? job->scale : 1,
        };
        if (count == 1)
            length = describe_last_axis(job, t);
        fft_request request = {length, inner, .has_more_stages = t->to.storage == FFT_PAIR_BINS};
        TRY(plan_find(context, engine, request, &t->plan));
        inner *= t->to.pitch;
    }
    return transforms_run(context, transforms, count);
}

static int64_t values_of(const ag_fft_job *job)
{
    return job->outer * shape_size(job->rank, job->lengths) * job->inner;
}

ag_status portable_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = choose_engine(context->info, job->dtype, values_of(job));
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
    if (engine->tuned ? !limits->largest_quick_prime : values_of(job) > limits->unplanned_values)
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
    return engine->tuned && (is_long || (has_extra_work && limits->takes_extra_work));
}

ag_status preferred_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = choose_engine(context->info, job->dtype, values_of(job));
    if (!is_preferred(&engine, job))
        return AG_DECLINED;
    /* Tuned jobs use the generic module too: for Bluestein's filter, and for long real signals. */
    fft_module module = generic_module(&engine);
    module_recipe recipe = fft_recipe(&module);
    return core->kernel_is_available(context, &recipe) ? run_job(context, &engine, job)
                                                       : AG_DECLINED;
}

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
