#include "plan.h"

#include "passes.h"
#include "plugins/common/plan_cache.h"
#include "plugins/portable/families.h"
#include "plugins/portable/launch.h"
#include "tables.h"

#include <stdlib.h>

_Static_assert(PLAN_CACHE_PINNED >= 2 * AG_MAX_FFT_RANK, "an axis finds up to two plans");

/* In place of `inner`. */
enum { NO_PASSES = 0 };

static void destroy_plan(void *context, void *plan)
{
    host->scratch_release(context, ((fft_plan *)plan)->tables);
    free(plan);
}

/* Transforms the chirp on the device, by the generic kernel so as to compile nothing for it. */
static ag_status make_filter(ag_context *context, const fft_plan *plan)
{
    int64_t bytes = ag_type(plan->engine.dtype)->bytes;
    fft_engine engine = {plan->engine.device, plan->engine.dtype, false};
    fft_transform transform = {
        .from = {{plan->tables->buffer, plan->chirp * bytes}, FFT_COMPLEX, plan->padded},
        .to = {{plan->tables->buffer, plan->filter * bytes}, FFT_COMPLEX, plan->padded},
        .outer = 1,
        .inner = 1,
        .scale = 1 / (double)plan->padded,
    };
    TRY(plan_find(context, &engine, plan->padded, 1, &transform.plan));
    return transforms_run(context, &transform, 1);
}

static ag_status make_plan(ag_context *context, int64_t inner, fft_plan *plan, uint64_t *bytes)
{
    uint32_t lengths[MAX_PASSES];
    bool has_passes = inner != NO_PASSES;
    plan->padded =
        has_passes && !is_smooth(plan->length) ? convolution_length(plan->length) : plan->length;
    plan->pass_count = has_passes ? choose_passes(&plan->engine, plan->padded, inner, lengths) : 0;
    if ((has_passes && plan->pass_count == 0) || plan->padded > MAX_CIRCLE_ORDER / 2)
        return FAIL(AG_ERR_UNSUPPORTED, "an FFT of length %ld is too long for %s; split the signal",
                    (long)plan->length, context->info->id);
    for (int i = 0; i < plan->pass_count; i++)
        plan->passes[i] = (planned_pass){.length = lengths[i],
                                         .radices = choose_radices(&plan->engine, lengths[i])};
    TRY(tables_make(context, plan, bytes));
    return convolves(plan) ? make_filter(context, plan) : AG_OK;
}

ag_status plan_find(ag_context *context, const fft_engine *engine, int64_t length, int64_t inner,
                    const fft_plan **plan)
{
    void **state = core->queue_state(context);
    if (!*state)
        *state = calloc(1, sizeof(plan_cache));
    plan_cache *cache = *state;
    if (!cache)
        return FAIL_NO_MEMORY();
    cache->destroy = destroy_plan;
    cache->owner = context;

    const int64_t key[] = {length, inner_class(inner), engine->dtype, engine->tuned};
    *plan = plan_cache_find(cache, key, sizeof key);
    if (*plan)
        return AG_OK;

    fft_plan *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    *made = (fft_plan){.engine = *engine, .length = length};
    uint64_t bytes = 0;
    ag_status status = make_plan(context, inner, made, &bytes);
    if (status != AG_OK) {
        destroy_plan(context, made);
        return status;
    }
    *plan = made;
    return plan_cache_add(cache, key, sizeof key, made, bytes);
}

ag_status roots_find(ag_context *context, ag_dtype dtype, int64_t order, const fft_plan **plan)
{
    return plan_find(context, &(fft_engine){context->info, dtype, false}, order / 2, NO_PASSES,
                     plan);
}

void portable_fft_trim(ag_context *context)
{
    void **state = core->queue_state(context);
    plan_cache *cache = *state;
    if (!cache)
        return;
    cache->owner = context;
    plan_cache_clear(cache);
    free(cache);
    *state = NULL;
}
