/* Running sums and products, and differences. */
#include "arrays.h"

static lazy *accumulate(graph *g, lazy *x, int axis, ag_reduction combine)
{
    if (!x)
        return NULL;
    const ag_scan_job job = {
        .size = sizeof job,
        .combine = combine,
        .dtype = x->dtype,
        .outer = shape_size(axis, x->shape),
        .length = x->shape[axis],
        .inner = shape_size(x->ndim - axis - 1, x->shape + axis + 1),
    };
    return lazy_job(g, AG_DOMAIN_SCAN, &job, JOB_INPUTS({&job.input, make_contiguous(g, x)}),
                    (job_result){&job.output, x->dtype, x->ndim, x->shape, RESULT_MAY_REPLACE});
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
    ag_dtype computed = dtype == AG_BOOL ? AG_I64 : widened_type(dtype);
    lazy *values = lazy_cast(g, lazy_cast(g, lazy_array(g, x), dtype), computed);
    values = accumulate(g, chosen.axis ? values : as_vector(g, values), axis, combine);
    if (values && chosen.include_initial) {
        const ag_array edge = array_range(values, axis, 0, 1);
        const ag_number identity = number_int(combine == AG_REDUCE_MULTIPLY);
        values = lazy_concatenate(g, lazy_fill(g, identity, computed, edge.ndim, edge.shape),
                                  values, axis);
    }
    return deliver_one(g, lazy_cast(g, values, dtype), out);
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
    enum { ORDERS_A_GRAPH = 256 };
    REQUIRE(x);
    TRY(axis_resolve(axis, x->ndim, &axis));
    if (order < 0)
        return FAIL(AG_ERR_ARGUMENT, "the order of a difference cannot be negative");
    graph g;
    graph_begin(&g, x->queue);
    lazy *values = lazy_array(&g, x);
    if (order >= x->shape[axis] || ag_array_size(x) == 0)
        return deliver_one(&g, in_range(&g, values, axis, order, AG_OPEN), out);
    for (ag_op op = x->dtype == AG_BOOL ? AG_OP_NOT_EQUAL : AG_OP_SUBTRACT; values && order--;) {
        lazy *later = in_range(&g, values, axis, 1, AG_OPEN);
        values = lazy_apply(&g, op, later, in_range(&g, values, axis, 0, -1));
        graph_keep_only(&g, 1, &values);
        if (order % ORDERS_A_GRAPH == ORDERS_A_GRAPH - 1)
            graph_flush(&g);
    }
    return deliver_one(&g, values, out);
}

enum { SUMS, PRODUCTS };

static ag_status run_scan(call *c)
{
    const ag_array *x;
    int axis;
    ag_scan_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 1, &axis, &options.axis));
    TRY(arg_dtype(c, 2, &options.dtype));
    TRY(arg_bool(c, 3, &options.include_initial));
    TRY(arg_array(c, 0, &x));
    return (c->function->variant == SUMS ? ag_cumsum : ag_cumprod)(x, &options, c->out);
}

static ag_status run_diff(call *c)
{
    const ag_array *x;
    int64_t order = 1;
    int axis = -1;
    TRY(arg_integer(c, 1, &order));
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_array(c, 0, &x));
    TRY(axis_resolve(axis, x->ndim, &axis));
    const ag_array edge = array_range(x, axis, 0, 1);
    graph *g = call_graph(c);
    for (int side = 0; side < 2 && order != 0; side++) {
        lazy *end = NULL;
        TRY(arg_optional_array(c, 3 + side, &end));
        if (end && end->ndim == 0)
            end = lazy_broadcast(g, end, edge.ndim, edge.shape);
        if (end)
            x = lazy_concatenate(g, side ? x : end, side ? end : x, axis);
        TRY(g->status);
    }
    return ag_diff(x, order, axis, c->out);
}

const function scan_functions[] = {
    {"cumsum|cumulative_sum(a|x axis? dtype? * include_initial?): Running sums", run_scan,
     AS_EITHER, SUMS},
    {"cumprod|cumulative_prod(a|x axis? dtype? * include_initial?): Running products", run_scan,
     AS_EITHER, PRODUCTS},
    {"diff(a|x n? axis? prepend? append?): Differences between neighbours, taken n times", run_diff,
     AS_FUNCTION, 0},
    {0},
};
