/* Launching the steps of transforms, with the scratch memory between them. */
#include "passes.h"

#include "steps.h"

enum {
    MIN_HOST_VALUES = 1 << 13, /* that repay the waking of a thread */
    GROUPS_PER_UNIT = 8,       /* on the host */
};

static ag_status launch(ag_context *context, const fft_plan *plan, const char *kernel, step *s)
{
    fft_pass *pass = &s->pass;
    int64_t tiles = divide_up(pass->line_count, pass->form.lines);
    int64_t most_groups = INT32_MAX / s->module.group_size;
    if (context->info->dialect == AG_DIALECT_HOST)
        most_groups = min_i64(divide_up(pass->line_count * pass->form.length, MIN_HOST_VALUES),
                              (int64_t)context->info->compute_units * GROUPS_PER_UNIT);
    pass->tiles_per_group = divide_up(tiles, most_groups);

    float narrow_scale = (float)s->scale;
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(s->in),
        BUFFER_ARGUMENT(s->out),
        BUFFER_ARGUMENT(plan->tables->buffer),
        BUFFER_ARGUMENT(s->response),
        VALUE_ARGUMENT(*pass),
        plan->engine.dtype == AG_C64 ? VALUE_ARGUMENT(narrow_scale) : VALUE_ARGUMENT(s->scale),
    };
    module_recipe recipe = fft_recipe(&s->module);
    return launch_groups(context, &recipe, kernel, divide_up(tiles, pass->tiles_per_group),
                         s->module.group_size, arguments, ARRAY_LENGTH(arguments));
}

static bool has_modules(ag_context *context, const fft_transform *t)
{
    for (int number = 0; t->plan->engine.tuned && number < count_steps(t); number++) {
        step s = describe_step(t, &(bounces){0}, number);
        module_recipe recipe = fft_recipe(&s.module);
        if (!core->kernel_is_available(context, &recipe))
            return false;
    }
    return true;
}

static ag_status run_transform(ag_context *context, const fft_transform *t, const bounces *b)
{
    for (int number = 0; number < count_steps(t); number++) {
        step s = describe_step(t, b, number);
        TRY(launch(context, t->plan, t->plan->engine.tuned ? "fft_tuned" : "fft_generic", &s));
    }
    if (!makes_bins_apart(t))
        return AG_OK;
    step s = describe_bins(t);
    return launch(context, t->plan, "fft_make_bins", &s);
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
    for (int i = 0; i < count; i++)
        if (!has_modules(context, &transforms[i]))
            return AG_DECLINED;

    bounces b = {0};
    ag_status status = AG_OK;
    for (int which = 0; which < 2 && status == AG_OK; which++)
        status = acquire(context, transforms, count, which, &b.scratch[which]);
    for (int i = 0; i < count && status == AG_OK; i++)
        status = run_transform(context, &transforms[i], &b);
    host->scratch_release(context, b.scratch[0]);
    host->scratch_release(context, b.scratch[1]);
    return status;
}
