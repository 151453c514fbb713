/* Describing a group as the end of a job, and making its program and parameters. */
#include "end_plan.h"

#include "core/shared/cost.h"
#include "plugins/portable/elementwise/parameters.h"

#include <stdlib.h>
#include <string.h>

/* A heavy kernel has many copies of an end's code, and arguments of its own. */
enum { MOST_UNROLLED_COST = 64, MOST_END_COST = 512, MOST_END_BUFFERS = 12, PARTIAL_WORDS = 3 };

static bool is_link_load(const job_end *end, const group_value *v)
{
    return v->kind == GROUP_LOAD && v->source == end->link;
}

static int link_value(const job_end *end)
{
    const group *g = end->fused;
    for (int v = 0; v < g->value_count; v++)
        if (is_link_load(end, &g->values[v]))
            return v;
    return g->stores->value;
}

static const affine *link_index(const job_end *end)
{
    const group *g = end->fused;
    bool is_stored = g->buffers[end->link].is_written;
    return &g->indices[is_stored ? g->stores->index : g->values[link_value(end)].index];
}

/* The link's index has a term for each axis, in their order. */
static void sort_axes(const job_end *end, uint8_t *axes)
{
    const affine *index = link_index(end);
    for (int axis = 0; axis < index->count; axis++) {
        int rank = 0;
        for (int other = 0; other < index->count; other++)
            rank += index->steps[other] < index->steps[axis];
        axes[rank] = axis;
    }
}

/* Whether the link lies as the domain would, if the axes from `first` on came before the others. */
static bool lies_from_axis(const job_end *end, int first)
{
    uint8_t axes[AG_MAX_DIMS] = {0};
    int ndim = end->fused->ndim;
    sort_axes(end, axes);
    for (int i = 0; i < ndim; i++)
        if (axes[ndim - 1 - i] != (first + i) % ndim)
            return false;
    return true;
}

static bool is_in_one_pass(const group *g)
{
    unsigned reduced = (1U << g->ndim) - (1U << g->kept_ndim);
    for (const group_value *v = g->values; v < g->values + g->value_count; v++)
        if (v->pass > 1)
            return false;
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++)
        for (int axis = 0; axis < g->ndim; axis++)
            if (reduced >> axis & 1 && distance_along(g, &g->indices[s->index], axis))
                return false;
    return true;
}

static bool describe_reduction(const job_end *end, end_offer *offer)
{
    const group *g = end->fused;
    offer->reduction = lies_from_axis(end, 0) ? END_REDUCES_ROWS : END_REDUCES_COLUMNS;
    offer->results = shape_size(g->kept_ndim, g->shape);
    offer->terms = offer->elements / offer->results;
    offer->is_order_free = true;
    int64_t members = 0, widest = 0;
    for (const group_value *v = g->values; v < g->values + g->value_count; v++) {
        if (v->kind != GROUP_REDUCE)
            continue;
        ag_dtype dtype = g->values[v->args[0]].dtype;
        offer->is_order_free &= !depends_on_order(v->op, dtype);
        widest = max_i64(widest, max_i64(ag_type(dtype)->bytes, WORD_BYTES));
        members += 1 + finds_position(v->op);
    }
    offer->total_bytes = (int)(members * widest);
    return is_in_one_pass(g) &&
           (offer->reduction == END_REDUCES_ROWS || lies_from_axis(end, g->kept_ndim));
}

static double bytes_along(const group *g, unsigned axes, ag_dtype dtype)
{
    double bytes = ag_type(dtype)->bytes;
    for (int axis = 0; axis < g->ndim; axis++)
        bytes *= axes >> axis & 1 ? (double)g->shape[axis] : 1;
    return bytes;
}

/* The loads of one buffer mostly share their elements. */
static void weigh_end(const job_end *end, end_offer *offer)
{
    const group *g = end->fused;
    double bytes[GROUP_MAX_BUFFERS] = {0};
    for (const group_value *v = g->values; v < g->values + g->value_count; v++) {
        if (v->kind == GROUP_LOAD)
            bytes[v->source] = __builtin_fmax(bytes[v->source], bytes_along(g, v->axes, v->dtype));
        if (!v->axes || is_link_load(end, v))
            continue;
        offer->cost += v->kind == GROUP_APPLY  ? operation_cost(v->op, g->values[v->args[0]].dtype)
                       : v->kind == GROUP_LOAD ? LOAD_COST
                       : v->kind == GROUP_DRAW ? DRAW_COST
                                               : 1;
    }
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++)
        bytes[s->buffer] += bytes_along(g, (1U << g->kept_ndim) - 1, g->values[s->value].dtype);
    for (int b = 0; b < g->buffer_count; b++)
        offer->bytes += b == end->link ? 0 : bytes[b];
}

/* Whether neighbours in the link are far apart in an array that varies along all the axes. */
static bool lies_across(const job_end *end, const affine *index, ag_dtype dtype)
{
    enum { SECTOR_BYTES = 32, SHORT_AXIS = 8 };
    const group *g = end->fused;
    uint8_t axes[AG_MAX_DIMS] = {0};
    sort_axes(end, axes);
    return g->ndim > 1 && index->count >= g->ndim && g->shape[axes[0]] > SHORT_AXIS &&
           distance_along(g, index, axes[0]) * ag_type(dtype)->bytes >= SECTOR_BYTES;
}

static bool is_scattered(const job_end *end)
{
    const group *g = end->fused;
    for (const group_value *v = g->values; v < g->values + g->value_count; v++)
        if (v->kind == GROUP_LOAD && lies_across(end, &g->indices[v->index], v->dtype))
            return true;
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++)
        if (lies_across(end, &g->indices[s->index], g->values[s->value].dtype))
            return true;
    return false;
}

end_offer offer_end(const ag_device *device, const job_end *end)
{
    const group *g = end->fused;
    if (!g || !can_compile(device, g) || !has_short_indices(g) ||
        g->buffer_count > MOST_END_BUFFERS)
        return (end_offer){0};
    end_offer offer = {.is_offered = true, .elements = shape_size(g->ndim, g->shape)};
    weigh_end(end, &offer);
    offer.sequel = end->sequel;
    offer.is_scattered = is_scattered(end);
    bool fits = offer.cost <= MOST_END_COST && offer.elements <= INT32_MAX / 2 &&
                (!has_reduction(g) || describe_reduction(end, &offer));
    return fits ? offer : (end_offer){0};
}

/* A run that could leave its row, or would be too much code, is taken one element at a time. */
static void lay_out_run(planner *p, const end_offer *offer, const end_form *form)
{
    program *code = p->code;
    code->wide_axis = form->axes[0];
    find_bases(p);
    if (offer->reduction != END_MAPS)
        find_rising_positions(p);
    else if (offer->run > 1 && code->ndim > 0 &&
             p->fused->shape[code->wide_axis] % offer->run == 0 &&
             offer->run * offer->cost <= CODE_BUDGET)
        code->stages[0].tile[code->wide_axis] = offer->run;
    align_bases(p);
}

static int64_t extent_of(const planner *p, const end_offer *offer, int axis)
{
    if (axis < p->code->ndim)
        return p->fused->shape[axis];
    return offer->reduction == END_REDUCES_ROWS      ? offer->terms
           : offer->reduction == END_REDUCES_COLUMNS ? offer->results
                                                     : 1;
}

static end_form make_form(planner *p, const job_end *end, const end_offer *offer, bool has_splits)
{
    program *code = p->code;
    end_form form = {.link_value = link_value(end),
                     .link = end->link,
                     .run = offer->run,
                     .reduction = offer->reduction,
                     .has_splits = has_splits};
    sort_axes(end, form.axes);
    lay_out_run(p, offer, &form);
    if (offer->batch) {
        form.batch = offer->batch;
        form.is_costly = offer->cost > MOST_UNROLLED_COST;
        form.has_rows = code->ndim > 1 && p->fused->shape[form.axes[0]] == offer->row_length;
    }
    form.extents = p->number_count;
    for (int axis = 0; axis <= code->ndim; axis++)
        add_number(p, extent_of(p, offer, axis));
    form.divisors = code->word_count;
    form.partials = form.divisors + code->ndim + 1;
    code->word_count = form.partials + (has_splits ? PARTIAL_WORDS : 0);
    code->number_count = p->number_count;
    form.program_bytes = program_recipe(code).key_bytes;
    return form;
}

static void pack_end(const planner *p, const group_plan *order, end_plan *plan)
{
    const program *code = p->code;
    uint64_t *words = plan->parameters;
    pack_draws(p, words);
    for (int axis = 0; axis <= code->ndim; axis++)
        words[plan->form.divisors + axis] = pack_divisor(extent_of(p, &plan->offer, axis));
    if (order && order->partial_count) {
        bool is_across = order->code->stages[0].is_across;
        words[plan->form.partials] = order->partial_count;
        words[plan->form.partials + 1] = is_across ? 1 : order->orders[0].work.splits;
        words[plan->form.partials + 2] = is_across ? plan->offer.results : 1;
    }
    for (int i = 0; i < code->number_count; i++)
        memcpy((char *)(words + code->word_count) + i * sizeof(int32_t),
               &(int32_t){(int32_t)p->numbers[i]}, sizeof(int32_t));
}

/* The plan, its parameters and its program are one allocation. */
static ag_status finish_end(planner *p, const job_end *end, const end_offer *offer,
                            const group_plan *order, end_plan **made)
{
    end_form form = make_form(p, end, offer, order && order->partial_count);
    if (p->number_count >= MOST_NUMBERS)
        return AG_DECLINED;
    size_t bytes =
        (p->code->word_count + words_of(p->number_count * sizeof(int32_t))) * sizeof(uint64_t);
    end_plan *plan = calloc(1, sizeof *plan + bytes + form.program_bytes);
    if (!plan)
        return FAIL_NO_MEMORY();
    plan->offer = *offer;
    plan->form = form;
    plan->code = memcpy((char *)plan->parameters + bytes, p->code, form.program_bytes);
    plan->generic = describe_generic_run(p);
    plan->scalars = p->scalars;
    plan->parameter_bytes = bytes;
    for (int b = 0; b < p->fused->buffer_count; b++)
        plan->written_buffers |= (uint32_t)p->fused->buffers[b].is_written << b;
    pack_end(p, order, plan);
    *made = plan;
    return AG_OK;
}

ag_status plan_end(const ag_device *device, const job_end *end, const end_offer *answered,
                   const group_plan *order, end_plan **made)
{
    planner *p = planner_new(device, end->fused);
    if (!p)
        return FAIL_NO_MEMORY();
    ag_status status = finish_end(p, end, answered, order, made);
    planner_free(p);
    return status;
}
