/* Taking an FFT job axis by axis: forward from the last, and backward from the first. */
#include "chain.h"

/* An even real signal is transformed as half as many complex values. */
static void describe_reals(const ag_fft_job *job, int64_t length, ag_address at, fft_array *a)
{
    a->storage = length % 2 ? FFT_REAL : FFT_REAL_PAIRS;
    bool is_aligned = at.offset % ag_type(job->dtype)->bytes == 0 && a->pitch % 2 == 0;
    if (length % 2 == 0 && job->inner == 1 && is_aligned)
        *a = (fft_array){FFT_COMPLEX, a->pitch / 2, true};
}

static fft_transform describe_axis(int64_t outer, int64_t length, int64_t inner, bool backward)
{
    return (fft_transform){
        .request = {length, inner, .has_more_stages = inner > 1},
        .from = {FFT_COMPLEX, length, false},
        .to = {FFT_COMPLEX, length, false},
        .outer = outer,
        .backward = backward,
        .scale = 1,
    };
}

static bool is_backward(const ag_fft_job *job)
{
    return job->kind == AG_FFT_BACKWARD || job->kind == AG_FFT_TO_REAL;
}

static fft_transform describe_last_axis(const ag_fft_job *job)
{
    int last = job->rank - 1;
    int64_t length = job->lengths[last];
    fft_transform t = describe_axis(job->outer * shape_size(last, job->lengths), length, job->inner,
                                    is_backward(job));
    bool is_real = job->kind == AG_FFT_FROM_REAL || job->kind == AG_FFT_TO_REAL;
    fft_array *signal = t.backward ? &t.to : &t.from, *bins = t.backward ? &t.from : &t.to;
    if (is_real)
        *bins = (fft_array){length % 2 ? FFT_HALF_BINS : FFT_PAIR_BINS, length / 2 + 1, false};
    t.is_stepped = job->input_step != 0;
    t.from.pitch = t.is_stepped ? job->input_step : t.from.pitch;
    if (is_real)
        describe_reals(job, length, t.backward ? job->output : job->input, signal);
    if (bins->storage == FFT_PAIR_BINS)
        t.request.length /= 2;
    return t;
}

static void join_rows(const fft_engine *engine, fft_transform *rows, fft_transform *columns)
{
    int64_t length = columns->request.length;
    bool is_odd_real = rows->from.storage == FFT_HALF_BINS || rows->to.storage == FFT_HALF_BINS;
    uint32_t count = choose_joined_rows(engine, rows->request.length, length);
    if (count == 1 || is_odd_real || rows->request.inner > 1)
        return;
    rows->request.column_length = length;
    rows->request.has_more_stages = false;
    rows->joined_rows = count;
    rows->joins_in = rows->backward;
    rows->joins_out = !rows->backward;
    *columns = describe_axis(columns->outer, length / count, columns->request.inner * count,
                             columns->backward);
}

void chain_describe(const fft_engine *engine, const ag_fft_job *job, fft_chain *chain)
{
    fft_transform axes[AG_MAX_FFT_RANK] = {describe_last_axis(job)};
    int count = 1;
    int64_t inner = job->inner * (axes->backward ? axes->from : axes->to).pitch;
    for (int axis = job->rank - 2; axis >= 0; inner *= job->lengths[axis--])
        if (job->lengths[axis] > 1)
            axes[count++] = describe_axis(job->outer * shape_size(axis, job->lengths),
                                          job->lengths[axis], inner, axes->backward);
    if (count > 1)
        join_rows(engine, &axes[0], &axes[1]);

    *chain = (fft_chain){*engine, .input = job->input, .output = job->output, .count = count};
    for (int i = 0; i < count; i++)
        chain->transforms[i] = axes[axes->backward ? count - 1 - i : i];
    chain->transforms[0].scale = job->scale;
}

static bool is_mirror_image(const fft_transform *there, const fft_transform *back)
{
    const fft_request *a = &there->request, *b = &back->request;
    return there->backward != back->backward && there->outer == back->outer &&
           a->length == b->length && a->inner == b->inner && a->column_length == b->column_length &&
           there->joins_out == back->joins_in && !back->is_stepped &&
           there->to.storage == back->from.storage && there->to.pitch == back->from.pitch &&
           there->to.in_pairs == back->from.in_pairs && a->has_more_stages == b->has_more_stages;
}

bool chain_turn_back(fft_chain *chain, const fft_chain *back)
{
    fft_transform *t = &chain->transforms[chain->count - 1];
    const fft_transform *next = back->transforms;
    const fft_engine *engine = &chain->engine;
    enum fft_storage storage = t->to.storage;
    int64_t length = t->request.length;
    if (engine->tuned != back->engine.tuned || engine->dtype != back->engine.dtype ||
        !is_mirror_image(t, next) || length == 1 || !is_smooth(engine, length) ||
        storage == FFT_REAL || storage == FFT_HALF_BINS ||
        (storage == FFT_PAIR_BINS && !is_one_pass(engine, length, t->request.inner)))
        return false;
    t->has_middle = true;
    t->middle = t->to.in_pairs ? (fft_array){FFT_REAL_PAIRS, 2 * t->to.pitch, false} : t->to;
    t->middle_scale = t->scale;
    t->to = next->to;
    t->scale = next->scale;
    t->joins_out = next->joins_out;
    for (int i = 1; i < back->count; i++)
        chain->transforms[chain->count++] = back->transforms[i];
    chain->output = back->output;
    return true;
}
