/* Running sums and products, and differences. */
#include "arrays.h"

static lazy *scanned(graph *g, lazy *x, int axis, ag_reduction combine, ag_array *const *out)
{
    const ag_array *input = packed(g, x);
    if (!input)
        return NULL;
    lazy *result = x->is_new && input == x->array ? x : result_array(g, out, input, input, NULL);
    if (!result)
        return NULL;
    const ag_scan_job job = {
        .size = sizeof job,
        .combine = combine,
        .dtype = input->dtype,
        .outer = shape_size(axis, input->shape),
        .length = input->shape[axis],
        .inner = shape_size(input->ndim - axis - 1, input->shape + axis + 1),
        .input = array_address(input),
        .output = array_address(result->array),
    };
    return filled_by(g, result, AG_DOMAIN_SCAN, &job);
}

static ag_status scan(ag_reduction combine, const ag_array *x, const ag_scan_options *options,
                      ag_array **out)
{
    REQUIRE(x);
    ag_scan_options chosen;
    int axis = 0;
    TRY(options_read(options, &chosen, sizeof chosen));
    if (chosen.axis)
        TRY(axis_resolve(*chosen.axis, x->ndim, &axis));
    ag_dtype dtype = chosen.dtype ? chosen.dtype : dtype_of_sum(x->dtype);
    TRY(dtype_check(x->queue->context.info, dtype));

    graph whole, *g = &whole;
    graph_begin(g, x->queue);
    /* A count of truths must not wrap to zero. */
    ag_dtype computed = dtype == AG_BOOL ? AG_I64 : widened(dtype);
    lazy *values = lazy_cast(g, lazy_cast(g, lazy_array(g, x), dtype), computed);
    values = scanned(g, chosen.axis ? values : as_vector(g, values), axis, combine,
                     computed == dtype ? out : NULL);
    return deliver(g, DELIVERIES({lazy_cast(g, values, dtype), out}));
}

ag_status ag_cumsum(const ag_array *x, const ag_scan_options *options, ag_array **out)
{
    return scan(AG_REDUCE_ADD, x, options, out);
}

ag_status ag_cumprod(const ag_array *x, const ag_scan_options *options, ag_array **out)
{
    return scan(AG_REDUCE_MULTIPLY, x, options, out);
}

ag_status ag_diff(const ag_array *x, int64_t order, int axis, ag_array **out)
{
    REQUIRE(x);
    TRY(axis_resolve(axis, x->ndim, &axis));
    if (order < 0)
        return FAIL(AG_ERR_ARGUMENT, "the order of a difference cannot be negative");
    graph g;
    graph_begin(&g, x->queue);
    lazy *values = lazy_array(&g, x);
    if (order >= x->shape[axis] || ag_array_size(x) == 0)
        return deliver(&g, DELIVERIES({in_range(&g, values, axis, order, AG_OPEN), out}));
    for (ag_op op = x->dtype == AG_BOOL ? AG_OP_NOT_EQUAL : AG_OP_SUBTRACT; values && order--;) {
        lazy *later = in_range(&g, values, axis, 1, AG_OPEN);
        values = lazy_apply(&g, op, later, in_range(&g, values, axis, 0, -1));
        graph_collect(&g, 1, &values);
    }
    return deliver(&g, DELIVERIES({values, out}));
}
