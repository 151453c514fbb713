#include "fuse.h"

#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "result.h"

#include <string.h>

/* What a job may add to a value: a reduction's finish and position, and the cast to the output. */
enum { SPARE_NODES = 8, SPARE_INPUTS = 1, SPARE_SCALARS = 2 };

/* A value's nodes in order, then those of a reduction's finish. */
typedef struct listing {
    ag_node nodes[AG_MAX_NODES];
    const ag_array *inputs[AG_MAX_INPUTS];
    int input_places[AG_MAX_INPUTS];
    ag_scalar scalars[AG_MAX_SCALARS];
    lazy_cost size;
    int first_node, first_input; /* of the program being listed */
    unsigned walk;
} listing;

static bool fits_one_kernel(const graph *g, lazy_cost cost, int ndim)
{
    /* Each array passes a buffer, an offset and strides, and each axis an extent and a divisor. */
    int arrays = cost.inputs + SPARE_INPUTS + 1, scalars = cost.scalars + SPARE_SCALARS + 1;
    size_t argument_bytes = 8 * (arrays * (2 + ndim) + 2 * ndim + 8) + scalars * sizeof(ag_scalar);
    uint32_t most_bytes = g->queue->context.info->max_argument_bytes;
    return cost.nodes <= AG_MAX_NODES - SPARE_NODES &&
           cost.inputs <= AG_MAX_INPUTS - SPARE_INPUTS &&
           cost.scalars <= AG_MAX_SCALARS - SPARE_SCALARS &&
           (!most_bytes || argument_bytes <= most_bytes);
}

static bool is_same_view(const ag_array *a, const ag_array *b)
{
    if (a == b)
        return true;
    if (a->block != b->block || a->offset != b->offset || a->dtype != b->dtype ||
        !shape_equal(a->ndim, a->shape, b->ndim, b->shape))
        return false;
    for (int d = 0; d < a->ndim; d++)
        if (a->shape[d] > 1 && a->strides[d] != b->strides[d])
            return false;
    return true;
}

static bool add_node(listing *l, ag_node node, int *place)
{
    if (l->size.nodes == AG_MAX_NODES)
        return false;
    *place = l->size.nodes - l->first_node;
    l->nodes[l->size.nodes++] = node;
    return true;
}

static bool list_input(listing *l, lazy *x)
{
    int index = l->first_input;
    while (index < l->size.inputs && !is_same_view(l->inputs[index], x->array))
        index++;
    if (index < l->size.inputs) {
        x->place = l->input_places[index];
        return true;
    }
    ag_node node = {AG_OP_INPUT, x->dtype, {index - l->first_input}};
    if (index == AG_MAX_INPUTS || !add_node(l, node, &x->place))
        return false;
    l->inputs[l->size.inputs++] = x->array;
    l->input_places[index] = x->place;
    return true;
}

/* False where the value overflows the listing. */
static bool list_value(listing *l, lazy *x)
{
    if (x->visit == l->walk)
        return true;
    x->visit = l->walk;
    if (x->op == AG_OP_INPUT)
        return list_input(l, x);

    ag_node node = {x->op, x->dtype, {0}};
    if (x->op == AG_OP_SCALAR) {
        if (l->size.scalars == AG_MAX_SCALARS)
            return false;
        node.args[0] = l->size.scalars;
        l->scalars[l->size.scalars++] = x->scalar;
    }
    for (int i = 0; !lazy_is_leaf(x) && i < 3 && x->args[i]; i++) {
        if (!list_value(l, x->args[i]))
            return false;
        node.args[i] = x->args[i]->place;
    }
    return add_node(l, node, &x->place);
}

static lazy *largest_argument(const lazy *x)
{
    lazy *largest = NULL;
    for (int i = 0; !lazy_is_leaf(x) && i < 3 && x->args[i]; i++)
        if (!lazy_is_leaf(x->args[i]) && (!largest || x->args[i]->cost.nodes > largest->cost.nodes))
            largest = x->args[i];
    return largest;
}

static ag_status list_within_limits(graph *g, lazy *x, listing *l)
{
    for (;;) {
        l->size = (lazy_cost){0};
        l->first_node = l->first_input = 0;
        l->walk = ++g->walks;
        bool listed = list_value(l, x);
        lazy *largest = listed && fits_one_kernel(g, l->size, x->ndim) ? NULL : largest_argument(x);
        if (!largest) {
            x->cost = l->size;
            return AG_OK;
        }
        const ag_array *unused;
        TRY(lazy_force(g, largest, &unused));
    }
}

/* A cost counts shared values once for each use, so it is only a bound until they are listed. */
ag_status fuse_limit(graph *g, lazy *x)
{
    listing l;
    return fits_one_kernel(g, x->cost, x->ndim) ? AG_OK : list_within_limits(g, x, &l);
}

/* Ends the program that is being listed, with a cast if the output needs one. */
static ag_program end_program(listing *l, ag_dtype computed, ag_dtype wanted)
{
    int last = l->size.nodes - l->first_node - 1;
    if (computed != wanted)
        add_node(l, (ag_node){AG_OP_CAST, wanted, {last}}, &last);
    ag_program program = {l->nodes + l->first_node, last + 1};
    l->first_node = l->size.nodes;
    return program;
}

/* Where the result is only as large as an input, element for element, it may replace it. */
static bool is_in_the_way(const listing *l, const ag_array *output, bool is_elementwise)
{
    for (int i = 0; i < l->size.inputs; i++)
        if (array_overlaps(l->inputs[i], output) &&
            !(is_elementwise && is_same_view(l->inputs[i], output)))
            return true;
    return false;
}

static ag_status run_map(ag_queue *queue, listing *l, ag_dtype computed, const ag_array *output)
{
    int64_t size = shape_size(output->ndim, output->shape);
    const ag_array *only = l->size.nodes == 1 && l->size.inputs == 1 ? l->inputs[0] : NULL;
    if (size == 0 || (only && is_same_view(only, output)))
        return AG_OK;
    if (only && only->block && only->dtype == output->dtype && array_is_contiguous(only) &&
        array_is_contiguous(output))
        return dispatch_copy(queue, array_address(output), array_address(only),
                             (uint64_t)size * ag_type(only->dtype)->bytes);

    ag_operand inputs[AG_MAX_INPUTS];
    for (int i = 0; i < l->size.inputs; i++)
        array_to_operand(l->inputs[i], output->ndim, &inputs[i]);
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = output->ndim,
        .inputs = inputs,
        .input_count = l->size.inputs,
        .scalars = l->scalars,
        .scalar_count = l->size.scalars,
        .map = end_program(l, computed, output->dtype),
    };
    memcpy(job.shape, output->shape, sizeof job.shape);
    array_to_operand(output, output->ndim, &job.output);
    simplify_elementwise(&job, inputs);
    return dispatch(queue, AG_DOMAIN_ELEMENTWISE, &job);
}

ag_status lazy_store(graph *g, lazy *x, ag_array **out)
{
    if (x && x->is_weak)
        x = lazy_cast(g, x, x->dtype);
    if (!x || !out)
        return g->status;
    listing l;
    ag_array *target;
    TRY(result_check(out, g->queue, x->dtype, x->ndim, x->shape));
    TRY(list_within_limits(g, x, &l));
    bool is_direct = *out && !is_in_the_way(&l, *out, true);
    TRY(result_begin(out, is_direct, g->queue, x->dtype, x->ndim, x->shape, &target));
    return result_end(out, target, run_map(g->queue, &l, x->dtype, target));
}

ag_status lazy_force(graph *g, lazy *x, const ag_array **array)
{
    if (!x)
        return g->status;
    bool is_ramp = x->op == AG_OP_INPUT && !x->array->block && ag_array_size(x->array);
    if (x->op != AG_OP_INPUT || is_ramp) {
        ag_array *computed = NULL;
        TRY(lazy_store(g, x, &computed));
        /* Other users of a weak number need it to stay one. */
        if (x->is_weak && !(x = lazy_array(g, computed))) {
            ag_array_release(computed);
            return g->status;
        }
        ag_array_release(x->owned);
        x->op = AG_OP_INPUT;
        x->array = x->owned = computed;
        x->is_new = true;
        x->cost = (lazy_cost){1, 1, 0};
    }
    *array = x->array;
    return AG_OK;
}

/* Puts the kept axes first, as a job has them. */
static void order_axes(int64_t *values, int ndim, axis_set reduced)
{
    int64_t ordered[AG_MAX_DIMS] = {0};
    int count = 0;
    for (int is_reduced = 0; is_reduced <= 1; is_reduced++)
        for (int d = 0; d < ndim; d++)
            if (axis_set_has(reduced, d) == is_reduced)
                ordered[count++] = values[d];
    memcpy(values, ordered, ndim * sizeof *values);
}

static ag_status run_reduction(graph *g, const fused_reduction *r, listing *l,
                               const ag_array *output)
{
    const lazy *values = r->values;
    int ndim = values->ndim, input_count = l->size.inputs;
    ag_operand inputs[AG_MAX_INPUTS];
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = ndim,
        .output = {.at = array_address(output), .dtype = output->dtype},
        .inputs = inputs,
        .scalars = l->scalars,
        .map = end_program(l, values->dtype, values->dtype),
        .reduction = r->kind,
        .reduced_ndim = __builtin_popcount(r->axes),
        .identity = r->identity,
    };
    memcpy(job.shape, values->shape, ndim * sizeof *job.shape);
    order_axes(job.shape, ndim, r->axes);
    for (int i = 0; i < input_count; i++) {
        array_to_operand(l->inputs[i], ndim, &inputs[i]);
        order_axes(inputs[i].strides, ndim, r->axes);
    }
    int kept = 0;
    for (int d = 0; d < ndim; d++) {
        if (axis_set_has(r->axes, d))
            continue;
        job.output.strides[kept] = output->strides[r->keepdims ? d : kept];
        kept++;
    }
    if (r->kind == AG_REDUCE_ARGMIN || r->kind == AG_REDUCE_ARGMAX) {
        ag_operand *position = &inputs[input_count++];
        *position = (ag_operand){.dtype = AG_I64};
        shape_contiguous_strides(job.reduced_ndim, job.shape + kept, position->strides + kept);
    }
    job.input_count = input_count;

    l->first_input = l->size.inputs;
    l->walk = ++g->walks;
    list_value(l, r->finish);
    job.finish = end_program(l, r->finish->dtype, output->dtype);
    job.scalar_count = l->size.scalars;
    simplify_elementwise(&job, inputs);
    return dispatch(g->queue, AG_DOMAIN_ELEMENTWISE, &job);
}

ag_status fuse_reduction(graph *g, const fused_reduction *r, ag_array **out)
{
    if (!r->values || !r->finish || !out)
        return g->status;
    int ndim = 0;
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < r->values->ndim; d++)
        if (r->keepdims || !axis_set_has(r->axes, d))
            shape[ndim++] = axis_set_has(r->axes, d) ? 1 : r->values->shape[d];

    listing l;
    ag_array *target;
    TRY(result_check(out, g->queue, r->finish->dtype, ndim, shape));
    TRY(list_within_limits(g, r->values, &l));
    bool is_direct = *out && !is_in_the_way(&l, *out, false);
    TRY(result_begin(out, is_direct, g->queue, r->finish->dtype, ndim, shape, &target));
    return result_end(out, target, ag_array_size(target) ? run_reduction(g, r, &l, target) : AG_OK);
}
