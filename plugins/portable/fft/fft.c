/* Takes an FFT job axis by axis: the last from input to output, and the others in place. */
#include "modules.h"
#include "passes.h"
#include "plugins/portable/families.h"

/* An even real signal is transformed as half as many complex values. */
static fft_array real_array(const ag_fft_job *job, ag_address at, int64_t length)
{
    if (length % 2)
        return (fft_array){at, FFT_REAL, length};
    if (job->inner == 1 && at.offset % ag_type(job->dtype)->bytes == 0)
        return (fft_array){at, FFT_COMPLEX, length / 2};
    return (fft_array){at, FFT_REAL_PAIRS, length};
}

/* Sets the arrays of the last axis, and returns the length of its complex transform. */
static int64_t describe_last_axis(const ag_fft_job *job, fft_transform *t)
{
    int64_t length = job->lengths[job->rank - 1];
    t->from = (fft_array){job->input, FFT_COMPLEX, length};
    t->to = (fft_array){job->output, FFT_COMPLEX, length};
    if (job->kind == AG_FFT_FORWARD || job->kind == AG_FFT_BACKWARD)
        return length;

    fft_array *signal = job->kind == AG_FFT_FROM_REAL ? &t->from : &t->to;
    fft_array *bins = job->kind == AG_FFT_FROM_REAL ? &t->to : &t->from;
    *signal = real_array(job, signal->at, length);
    *bins = (fft_array){bins->at, length % 2 ? FFT_ODD_BINS : FFT_EVEN_BINS, length / 2 + 1};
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
        TRY(plan_find(context, engine, length, inner, &t->plan));
        inner *= t->to.pitch;
    }
    return transforms_run(context, transforms, count);
}

static fft_engine engine_of(const ag_device *device, const ag_fft_job *job)
{
    int64_t values = job->outer * shape_size(job->rank, job->lengths) * job->inner;
    return choose_engine(device, job->dtype, values);
}

ag_status portable_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = engine_of(context->info, job);
    ag_status status = run_job(context, &engine, job);
    engine.tuned = false;
    return status == AG_DECLINED ? run_job(context, &engine, job) : status;
}

/* Whether it has a prime factor beyond those for which cuFFT has quick butterflies. */
static bool is_rough(int64_t length)
{
    enum { LEAST_SLOW_PRIME = 127 };
    for (int factor = 2; factor < LEAST_SLOW_PRIME; factor++)
        while (length % factor == 0)
            length /= factor;
    return length > 1;
}

/* cuFFT takes a second kernel to scale, and several for a length with a large prime factor. */
ag_status preferred_fft(ag_context *context, const ag_fft_job *job)
{
    fft_engine engine = engine_of(context->info, job);
    bool is_complex = job->kind == AG_FFT_FORWARD || job->kind == AG_FFT_BACKWARD;
    if (context->info->dialect != AG_DIALECT_CUDA || !engine.tuned || !is_complex ||
        job->rank > 1 || job->inner > 1)
        return AG_DECLINED;
    int64_t length = job->lengths[0];
    bool wins = is_smooth(length)
                    ? job->scale != 1 && is_one_pass(&engine, length, 1)
                    : is_rough(length) && is_one_pass(&engine, convolution_length(length), 1);
    return wins ? run_job(context, &engine, job) : AG_DECLINED;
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
