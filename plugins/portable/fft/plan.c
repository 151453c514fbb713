/* Making plans, and keeping them in the queue's cache. */
#include "plan.h"

#include "chain.h"
#include "plugins/common/plan_cache.h"
#include "plugins/portable/families.h"
#include "plugins/portable/launch.h"
#include "tables.h"

#include <stdlib.h>

_Static_assert(PLAN_CACHE_PINNED >= 2 * AG_MAX_FFT_RANK, "an axis finds up to two plans");

static void destroy_plan(void *context, void *plan)
{
    host->scratch_release(context, ((fft_plan *)plan)->tables);
    free(plan);
}

/* Transforms the chirp on the device, by the generic kernel so as to compile nothing for it. */
static ag_status make_filter(ag_context *context, const fft_plan *plan)
{
    int64_t bytes = ag_type(plan->engine.dtype)->bytes;
    fft_chain chain = {
        .engine = {plan->engine.device, plan->engine.dtype, false},
        .input = {plan->tables->buffer, plan->chirp * bytes},
        .output = {plan->tables->buffer, plan->filter * bytes},
        .count = 1,
        .transforms = {{
            .request = {plan->padded, .inner = 1},
            .from = {FFT_COMPLEX, plan->padded, false},
            .to = {FFT_COMPLEX, plan->padded, false},
            .outer = 1,
            .scale = 1 / (double)plan->padded,
        }},
    };
    return chain_run(context, &chain, NULL);
}

fft_plan plan_outline(const fft_engine *engine, const fft_request *request)
{
    fft_plan plan = {.engine = *engine,
                     .length = request->length,
                     .cosine_length = request->cosine_length,
                     .column_length = request->column_length};
    uint32_t lengths[MAX_PASSES];
    if (plan.length > 0) {
        plan.padded = padded_length(engine, plan.length);
        plan.pass_count = choose_passes(engine, plan.padded, request->inner, lengths);
    }
    bool has_more_stages = convolves(&plan) || (request->has_more_stages && plan.pass_count == 1);
    for (int i = 0; i < plan.pass_count; i++) {
        fft_radices radices = choose_radices(engine, lengths[i], has_more_stages);
        plan.passes[i] = (planned_pass){
            lengths[i], {{.radices = radices}, {.radices = reverse_radices(radices)}}};
    }
    return plan;
}

static ag_status complete_plan(ag_context *context, fft_plan *plan, uint64_t *bytes)
{
    if ((plan->length > 0 && plan->pass_count == 0) ||
        max_i64(2 * plan->padded, 8 * plan->cosine_length) > MAX_CIRCLE_ORDER)
        return FAIL(AG_ERR_UNSUPPORTED, "an FFT of length %ld is too long for %s; split the signal",
                    (long)max_i64(plan->length, plan->cosine_length), context->info->id);
    TRY(tables_make(context, plan, bytes));
    return convolves(plan) ? make_filter(context, plan) : AG_OK;
}

ag_status plan_find(ag_context *context, const fft_engine *engine, fft_request request,
                    const fft_plan **plan)
{
    void **state = &core->queue_state(context)->fft_plans;
    if (!*state)
        *state = calloc(1, sizeof(plan_cache));
    plan_cache *cache = *state;
    if (!cache)
        return FAIL_NO_MEMORY();
    cache->destroy = destroy_plan;
    cache->owner = context;

    const int64_t key[] = {request.length,        inner_class(request.inner),
                           request.cosine_length, request.has_more_stages && engine->tuned,
                           engine->dtype,         engine->tuned,
                           request.column_length};
    *plan = plan_cache_find(cache, key, sizeof key);
    if (*plan)
        return AG_OK;

    fft_plan *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    *made = plan_outline(engine, &request);
    uint64_t bytes = 0;
    ag_status status = complete_plan(context, made, &bytes);
    if (status != AG_OK) {
        destroy_plan(context, made);
        return status;
    }
    *plan = made;
    return plan_cache_add(cache, key, sizeof key, made, bytes);
}

void portable_fft_trim(ag_context *context)
{
    void **state = &core->queue_state(context)->fft_plans;
    plan_cache *cache = *state;
    if (!cache)
        return;
    cache->owner = context;
    plan_cache_clear(cache);
    free(cache);
    *state = NULL;
}
