/* Launching the steps of a chain, with the scratch memory between them. */
#include "steps.h"

enum {
    MIN_HOST_VALUES = 1 << 13, /* that repay the waking of a thread */
    GROUPS_PER_UNIT = 8,       /* on the host */
    MAX_STEPS = 2 * AG_MAX_FFT_RANK * MAX_PASSES,
};

/* Where a step stores: in one of two scratch arrays, or in the output. */
enum { IN_OUTPUT = 2 };

typedef struct listed_step {
    const fft_transform *transform;
    void *kernel;
    uint8_t number, place;
    uint8_t ends; /* the set that it runs, if they were taken */
    step_needs needs;
} listed_step;

typedef struct chain_runner {
    ag_context *context;
    const fft_chain *chain;
    const job_ends *ends;
    int count;
    listed_step steps[MAX_STEPS];
    ag_scratch *scratch[2];
} chain_runner;

static unsigned ends_of_step(const fft_chain *chain, const fft_transform *t, int number)
{
    unsigned ends = 0;
    if (t == chain->transforms && number == 0)
        ends |= 1U << input_end(chain);
    if (number == find_turn(t))
        ends |= t->responses ? WITH_PROLOGUE_0 : t->has_middle ? WITH_MIDDLE : 0;
    if (t == &chain->transforms[chain->count - 1] && number == count_steps(t) - 1)
        ends |= WITH_EPILOGUE;
    return ends;
}

static void list_steps(chain_runner *r)
{
    const fft_chain *chain = r->chain;
    const end_offer *epilogue = ends_taken(r->ends, EPILOGUE);
    for (const fft_transform *t = chain->transforms; t < chain->transforms + chain->count; t++) {
        for (int number = 0; number < count_steps(t); number++) {
            listed_step *s = &r->steps[r->count++];
            *s = (listed_step){t, .number = number, .place = IN_OUTPUT,
                               .ends = ends_of_step(chain, t, number),
                               .needs.is_tuned = r->ends != NULL};
            if (epilogue && s->ends & WITH_EPILOGUE)
                s->needs = needs_of_epilogue(epilogue);
        }
    }
}

static bool is_in_place(const listed_step *s)
{
    return may_run_in_place(s->transform, s->number);
}

static int64_t stored_by(const listed_step *s)
{
    return count_stored(s->transform, s->number);
}

/* From the end back, each step stores where the next one does if that runs in place; or else in the
 * output, if that is there, free and large enough. */
static void place_steps(chain_runner *r, int64_t scratch_values[2])
{
    const fft_chain *chain = r->chain;
    if (r->count < 2)
        return;
    listed_step *first = r->steps, *last = first + r->count - 1;
    enum fft_storage storage = last->transform->to.storage;
    bool is_complex =
        storage != FFT_REAL && storage != FFT_REAL_PAIRS && !last->transform->cosines.type;
    int64_t room = is_complex && !ends_taken(r->ends, EPILOGUE) ? stored_by(last) : 0;
    bool holds_input =
        chain->input.buffer == chain->output.buffer && chain->input.offset == chain->output.offset;
    for (listed_step *s = last - 1; s >= first; s--) {
        bool may_share = is_in_place(s + 1);
        bool fits = stored_by(s) <= room && (s > first || !holds_input || is_in_place(s));
        if (fits && (s[1].place != IN_OUTPUT || may_share))
            s->place = IN_OUTPUT;
        else
            s->place = s[1].place == IN_OUTPUT ? 0 : may_share ? s[1].place : !s[1].place;
        if (s->place != IN_OUTPUT)
            scratch_values[s->place] = max_i64(scratch_values[s->place], stored_by(s));
    }
}

/* Where nothing is fused into the step of a small job, the generic kernel gives the same bits. */
static ag_status find_small_kernel(chain_runner *r, listed_step *listed, const step *s)
{
    const double seconds = 5e-6;
    module_recipe recipe = fft_recipe(&s->module);
    ag_status status =
        core->compile_policy(r->context) == AG_COMPILE_EAGER
            ? core->kernel_find(r->context, &recipe, s->kernel, &listed->kernel)
            : core->kernel_find_ready(r->context, &recipe, false, s->kernel, &listed->kernel);
    if (status != AG_DECLINED)
        return status;
    core->kernel_note_lack(r->context, &recipe, seconds);
    listed->needs.is_tuned = false;
    step generic = describe_step(listed->transform, listed->number, listed->needs);
    recipe = fft_recipe(&generic.module);
    return core->kernel_find(r->context, &recipe, generic.kernel, &listed->kernel);
}

static bool has_ends(const chain_runner *r, const listed_step *listed)
{
    for (int i = 0; i < END_COUNT; i++)
        if (listed->ends >> i & 1 && ends_taken(r->ends, i))
            return true;
    return false;
}

static ag_status find_kernel(chain_runner *r, listed_step *listed)
{
    step s = describe_step(listed->transform, listed->number, listed->needs);
    module_recipe recipe = fft_recipe(&s.module);
    if (s.module.form.length && !has_ends(r, listed)) {
        if (!r->chain->engine.tuned)
            return find_small_kernel(r, listed, &s);
        if (!core->kernel_is_available(r->context, &recipe))
            return AG_DECLINED;
    }
    return ends_find_kernel(r->context, r->ends, listed->ends, &recipe, s.kernel, &listed->kernel);
}

/* Asks for them all, so that those which are lacking are compiled together. A rehearsal of the
 * schedule finds none. */
static ag_status find_kernels(chain_runner *r)
{
    ag_status status = AG_OK;
    for (listed_step *s = r->steps; s < r->steps + r->count; s++) {
        ag_status own = find_kernel(r, s);
        if (own != AG_OK && own != AG_DECLINED && own != AG_ERR_UNSUPPORTED)
            return own;
        status = status == AG_OK ? own : status;
    }
    return status;
}

static ag_address address_after(const chain_runner *r, int index)
{
    if (index < 0)
        return r->chain->input;
    int place = r->steps[index].place;
    return place == IN_OUTPUT ? r->chain->output : (ag_address){r->scratch[place]->buffer, 0};
}

static int64_t count_groups(const ag_device *device, step *s)
{
    fft_pass *pass = &s->pass;
    int64_t tiles = divide_up(pass->line_count, pass->form.lines);
    int64_t most_groups = INT32_MAX / s->module.group_size;
    if (device->dialect == AG_DIALECT_HOST)
        most_groups = min_i64(divide_up(pass->line_count * pass->form.length, MIN_HOST_VALUES),
                              (int64_t)device->compute_units * GROUPS_PER_UNIT);
    pass->tiles_per_group = max_i64(pass->tiles_per_group, divide_up(tiles, most_groups));
    return divide_up(tiles, pass->tiles_per_group);
}

static ag_status launch(const chain_runner *r, int index)
{
    const listed_step *listed = &r->steps[index];
    const fft_transform *t = listed->transform;
    const fft_plan *plan = t->plan;
    step s = describe_step(t, listed->number, listed->needs);
    ag_address in = address_after(r, index - 1), out = address_after(r, index);
    ag_address response = {plan->tables->buffer, plan->filter * ag_type(plan->engine.dtype)->bytes};
    response = t->responses ? r->chain->response : response;
    s.pass.in_offset = in.offset;
    s.pass.out_offset = out.offset;
    s.pass.response_offset = response.offset;
    int64_t groups = count_groups(r->context->info, &s);

    bool is_narrow = plan->engine.dtype == AG_C64;
    float narrow_scale = (float)s.scale, narrow_middle_scale = (float)t->middle_scale;
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(in.buffer),
        BUFFER_ARGUMENT(out.buffer),
        BUFFER_ARGUMENT(plan->tables->buffer),
        BUFFER_ARGUMENT(response.buffer),
        VALUE_ARGUMENT(s.pass),
        is_narrow ? VALUE_ARGUMENT(narrow_scale) : VALUE_ARGUMENT(s.scale),
        is_narrow ? VALUE_ARGUMENT(narrow_middle_scale) : VALUE_ARGUMENT(t->middle_scale),
    };
    return ends_launch(r->context, r->ends, listed->ends, listed->kernel, groups,
                       s.module.group_size, arguments, ARRAY_LENGTH(arguments));
}

static ag_status run_steps(chain_runner *r)
{
    int64_t values[2] = {0};
    place_steps(r, values);
    for (int i = 0; i < 2; i++)
        if (values[i])
            TRY(host->scratch_acquire(
                r->context, values[i] * ag_type(r->chain->engine.dtype)->bytes, &r->scratch[i]));
    for (int i = 0; i < r->count; i++)
        TRY(launch(r, i));
    return AG_OK;
}

ag_status chain_run(ag_context *context, fft_chain *chain, const job_ends *ends)
{
    for (fft_transform *t = chain->transforms; t < chain->transforms + chain->count; t++)
        TRY(plan_find(context, &chain->engine, t->request, &t->plan));
    chain_runner r = {context, chain, ends, .count = 0};
    list_steps(&r);
    TRY(find_kernels(&r));
    ag_status status = run_steps(&r);
    host->scratch_release(context, r.scratch[0]);
    host->scratch_release(context, r.scratch[1]);
    return status;
}
