#include "passes.h"

#include "modules.h"

enum {
    MIN_ACROSS = 4,            /* neighbouring lines that make going across them worth it */
    MIN_HOST_VALUES = 1 << 13, /* that repay the waking of a thread */
    GROUPS_PER_UNIT = 8,       /* on the host */
    PAIRS_PER_TILE = 1024,     /* in fft_make_bins */
};

/* All the passes of a plan, once: a whole transform, or half of Bluestein's. */
typedef struct sweep {
    fft_array from, to;
    fft_array bounce[2]; /* earlier passes store to these in turn; the second may be `to` */
    bool chirps, conjugates_in, conjugates_out;
    const int64_t *weights; /* the table, if any */
    ag_address response;
    int64_t response_count; /* not 0 where its one pass returns */
    int64_t out_count;
    double scale;
} sweep;

static ag_status launch(ag_context *context, const fft_plan *plan, const fft_module *module,
                        const char *kernel, fft_pass *pass, void *in, void *out, void *response,
                        double scale)
{
    int64_t tiles = divide_up(pass->line_count, pass->form.lines);
    int64_t most_groups = INT32_MAX / module->group_size;
    if (context->info->dialect == AG_DIALECT_HOST)
        most_groups = min_i64(divide_up(pass->line_count * pass->form.length, MIN_HOST_VALUES),
                              (int64_t)context->info->compute_units * GROUPS_PER_UNIT);
    pass->tiles_per_group = divide_up(tiles, most_groups);

    float narrow_scale = (float)scale;
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(in),
        BUFFER_ARGUMENT(out),
        BUFFER_ARGUMENT(plan->tables->buffer),
        BUFFER_ARGUMENT(response),
        VALUE_ARGUMENT(*pass),
        plan->engine.dtype == AG_C64 ? VALUE_ARGUMENT(narrow_scale) : VALUE_ARGUMENT(scale),
    };
    module_recipe recipe = fft_recipe(module);
    return launch_groups(context, &recipe, kernel, divide_up(tiles, pass->tiles_per_group),
                         module->group_size, arguments, ARRAY_LENGTH(arguments));
}

/* The part of a pass that is the same wherever it stands in a sweep. */
static fft_pass describe_arrays(const fft_transform *t, fft_array from, fft_array to)
{
    return (fft_pass){
        .in_offset = from.at.offset,
        .out_offset = to.at.offset,
        .in_pitch = from.pitch,
        .out_pitch = to.pitch,
        .inner = t->inner,
        .in_count = t->plan->length,
        .out_count = t->plan->length,
        .circle = t->plan->circle,
        .real_circle = t->plan->real_circle,
        .cosine_circle = t->plan->cosine_circle,
        .chirp = t->plan->chirp,
        .form = {.source = from.storage,
                 .sink = to.storage,
                 .has_inner = t->inner > 1,
                 .cosines = t->cosines},
    };
}

static void describe_lines(const fft_transform *t, int index, fft_pass *pass)
{
    const fft_plan *plan = t->plan;
    const planned_pass *planned = &plan->passes[index];
    pass->done = 1;
    for (int i = 0; i < index; i++)
        pass->done *= plan->passes[i].length;
    pass->spacing = plan->padded / planned->length;
    pass->still_to_do = pass->spacing / pass->done;
    pass->line_count = t->outer * pass->spacing * t->inner;
    pass->twiddles = planned->twiddles;
    pass->order = planned->order;
    for (int stage = 0; !plan->engine.tuned && stage < planned->radices.count; stage++)
        pass->radices |= (uint64_t)planned->radices.radix[stage] << 4 * stage;

    fft_form *form = &pass->form;
    form->length = planned->length;
    form->is_huge = t->outer * plan->padded * t->inner > INT32_MAX;
    form->is_partial = plan->pass_count > 1;
    form->is_later = index > 0;
    form->load_across = pass->spacing * t->inner >= MIN_ACROSS;
    form->store_across = pass->done * t->inner >= MIN_ACROSS;
    form->lines = choose_lines(&plan->engine, form, pass->line_count);
}

static ag_status run_pass(ag_context *context, const fft_transform *t, const sweep *s, int index)
{
    const fft_plan *plan = t->plan;
    bool is_first = index == 0, is_last = index == plan->pass_count - 1;
    fft_array from = is_first ? s->from : s->bounce[(index - 1) % 2];
    fft_array to = is_last ? s->to : s->bounce[index % 2];
    fft_pass pass = describe_arrays(t, from, to);
    describe_lines(t, index, &pass);
    pass.form.chirps = is_first && s->chirps;
    pass.conjugates_in = is_first && s->conjugates_in;
    pass.form.returns = s->response_count > 0;
    pass.response_offset = s->response.offset;
    pass.response_count = s->response_count;
    if (is_last) {
        pass.out_count = s->out_count;
        pass.form.cuts = s->out_count < plan->padded;
        pass.form.weights = s->weights != NULL;
        pass.weights = s->weights ? *s->weights : 0;
        pass.conjugates_out = s->conjugates_out;
    }

    bool tuned = plan->engine.tuned;
    fft_module module = tuned ? tuned_module(&plan->engine, &pass.form, plan->passes[index].radices)
                              : generic_module(&plan->engine);
    if (t->only_asks) {
        module_recipe recipe = fft_recipe(&module);
        return core->kernel_is_available(context, &recipe) ? AG_OK : AG_DECLINED;
    }
    return launch(context, plan, &module, tuned ? "fft_tuned" : "fft_generic", &pass,
                  from.at.buffer, to.at.buffer,
                  pass.form.returns ? s->response.buffer : plan->tables->buffer,
                  is_last ? s->scale : 1);
}

/* Only a sweep's last pass stores each value where it loaded one, and so may run in place. */
static ag_status run_sweep(ag_context *context, const fft_transform *t, const sweep *s)
{
    for (int index = 0; index < t->plan->pass_count; index++)
        TRY(run_pass(context, t, s, index));
    return AG_OK;
}

static ag_status make_bins(ag_context *context, const fft_transform *t)
{
    fft_pass pass = describe_arrays(t, t->to, t->to);
    pass.spacing = t->plan->length / 2 + 1;
    pass.done = 1;
    pass.line_count = t->outer * pass.spacing * t->inner;
    pass.form.length = 1;
    pass.form.lines = PAIRS_PER_TILE;
    fft_module module = generic_module(&t->plan->engine);
    return launch(context, t->plan, &module, "fft_make_bins", &pass, t->to.at.buffer,
                  t->to.at.buffer, t->plan->tables->buffer, 1);
}

/* With the chirp c, the spectrum is c times the convolution of x c with c's conjugate. */
static ag_status convolve(ag_context *context, const fft_transform *t, sweep whole)
{
    const fft_plan *plan = t->plan;
    if (is_one_tuned_pass(plan)) {
        whole.chirps = true;
        whole.response =
            (ag_address){plan->tables->buffer, plan->filter * ag_type(plan->engine.dtype)->bytes};
        whole.response_count = plan->padded;
        whole.weights = &plan->chirp;
        return run_sweep(context, t, &whole);
    }
    sweep first = whole, second = whole;
    first.to = second.from = whole.bounce[1];
    first.chirps = true;
    first.weights = &plan->filter;
    first.out_count = plan->padded;
    first.conjugates_out = second.conjugates_in = false;
    first.scale = 1;
    second.weights = &plan->chirp;
    TRY(run_sweep(context, t, &first));
    return run_sweep(context, t, &second);
}

static bool bounces_in_output(const fft_transform *t)
{
    return !convolves(t->plan) && (t->to.storage == FFT_COMPLEX || t->to.storage == FFT_EVEN_BINS);
}

static ag_status run_transform(ag_context *context, const fft_transform *t, ag_scratch *scratch[2])
{
    const fft_plan *plan = t->plan;
    sweep whole = {
        .from = t->from,
        .to = t->to,
        .conjugates_in = t->backward,
        .conjugates_out = t->backward || t->response_count > 0,
        .response = t->response,
        .response_count = t->response_count,
        .out_count = plan->length,
        .scale = t->scale,
    };
    for (int i = 0; i < 2; i++)
        whole.bounce[i] =
            (fft_array){{scratch[i] ? scratch[i]->buffer : NULL, 0}, FFT_COMPLEX, plan->padded};
    if (bounces_in_output(t))
        whole.bounce[1] = (fft_array){t->to.at, FFT_COMPLEX, t->to.pitch};

    bool bins_apart = t->to.storage == FFT_EVEN_BINS && (plan->pass_count > 1 || convolves(plan));
    if (bins_apart || t->to.storage == FFT_ODD_BINS)
        whole.to.storage = FFT_COMPLEX;
    if (t->to.storage == FFT_ODD_BINS)
        whole.out_count = t->to.pitch;

    TRY(convolves(plan) ? convolve(context, t, whole) : run_sweep(context, t, &whole));
    return bins_apart && !t->only_asks ? make_bins(context, t) : AG_OK;
}

static bool needs_scratch(const fft_transform *t, int which)
{
    if (is_one_tuned_pass(t->plan))
        return false;
    if (which == 0)
        return t->plan->pass_count > 1;
    return convolves(t->plan) || (t->plan->pass_count > 2 && !bounces_in_output(t));
}

static ag_status acquire(ag_context *context, const fft_transform *transforms, int count, int which,
                         ag_scratch **scratch)
{
    int64_t values = 0;
    for (const fft_transform *t = transforms; t < transforms + count; t++)
        if (needs_scratch(t, which))
            values = max_i64(values, t->outer * t->plan->padded * t->inner);
    uint64_t bytes = (uint64_t)values * ag_type(transforms->plan->engine.dtype)->bytes;
    return bytes ? host->scratch_acquire(context, bytes, scratch) : AG_OK;
}

ag_status transforms_run(ag_context *context, const fft_transform *transforms, int count)
{
    ag_scratch *scratch[2] = {NULL, NULL};
    for (int i = 0; i < count && transforms->plan->engine.tuned; i++) {
        fft_transform question = transforms[i];
        question.only_asks = true;
        TRY(run_transform(context, &question, scratch));
    }

    ag_status status = AG_OK;
    for (int which = 0; which < 2 && status == AG_OK; which++)
        status = acquire(context, transforms, count, which, &scratch[which]);
    for (int i = 0; i < count && status == AG_OK; i++)
        status = run_transform(context, &transforms[i], scratch);
    host->scratch_release(context, scratch[0]);
    host->scratch_release(context, scratch[1]);
    return status;
}
