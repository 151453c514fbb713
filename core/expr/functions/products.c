/* Products of matrices and vectors, and traces. */
#include "core/expr/call.h"

#include <string.h>

static ag_status read_factors(call *c, const ag_array **a, const ag_array **b)
{
    TRY(arg_array(c, 0, a));
    return arg_array(c, 1, b);
}

static ag_gemm_options gemm_options(const call *c)
{
    return (ag_gemm_options){.size = sizeof(ag_gemm_options),
                             .allow_tf32 = c->machine->options->allow_tf32};
}

static ag_status run_matmul(call *c)
{
    const ag_array *a, *b;
    ag_gemm_options options = gemm_options(c);
    TRY(read_factors(c, &a, &b));
    return ag_gemm(a, b, &options, c->out);
}

static ag_status product_shape(const ag_array *a, const ag_array *b, integers *shape)
{
    shape->count = a->ndim > 2 ? a->ndim - 2 : 0;
    memcpy(shape->items, a->shape, sizeof shape->items);
    TRY(shape_broadcast(&shape->count, shape->items, b->ndim > 2 ? b->ndim - 2 : 0, b->shape));
    if (a->ndim > 1)
        shape->items[shape->count++] = a->shape[a->ndim - 2];
    if (b->ndim > 1)
        shape->items[shape->count++] = b->shape[b->ndim - 1];
    return AG_OK;
}

/* Accumulates in a copy of the addend. */
static ag_status add_product(call *c, const ag_array *a, const ag_array *b, const ag_array *addend,
                             const ag_gemm_options *options)
{
    integers shape;
    TRY(product_shape(a, b, &shape));
    graph *g = call_graph(c);
    TRY(call_return(c, lazy_copy(g, lazy_broadcast(g, addend, shape.count, shape.items))));
    ag_array *sum = (ag_array *)c->result.array;
    return ag_gemm(a, b, options, &sum);
}

/* Gives the first `count` arguments the type that they promote to. */
static ag_status promote_arguments(call *c, int count)
{
    ag_dtype dtype = AG_BOOL;
    for (int i = 0; i < count; i++) {
        lazy *x;
        TRY(arg_array(c, i, &x));
        dtype = dtype_promote(dtype, x->dtype);
    }
    dtype = dtype_on_device(ag_queue_device(call_queue(c)), dtype);
    for (int i = 0; i < count; i++)
        TRY(value_to_array(call_heap(c), c->args[i], dtype, c->args[i]));
    return AG_OK;
}

static ag_status run_gemm(call *c)
{
    const ag_array *a, *b, *addend;
    ag_number alpha = number_int(1), beta = number_int(0);
    TRY(arg_number(c, 3, &alpha));
    TRY(arg_number(c, 4, &beta));
    bool adds = number_real_part(&beta) != 0 || number_imag_part(&beta) != 0;
    if (adds && !arg_given(c, 2))
        return FAIL(AG_ERR_ARGUMENT, "a `beta` other than 0 needs a `c`");
    if (arg_given(c, 2))
        TRY(promote_arguments(c, 3));
    TRY(read_factors(c, &a, &b));

    ag_gemm_options options = gemm_options(c);
    options.alpha = &alpha;
    if (!adds)
        return ag_gemm(a, b, &options, c->out);
    options.beta = &beta;
    TRY(arg_array(c, 2, &addend));
    return add_product(c, a, b, addend, &options);
}

static ag_status run_vecdot(call *c)
{
    const ag_array *a, *b;
    int axis = -1;
    TRY(arg_axis(c, 2, &axis));
    TRY(read_factors(c, &a, &b));
    return ag_vecdot(a, b, axis, c->out);
}

static ag_status run_outer(call *c)
{
    const ag_array *a, *b;
    TRY(read_factors(c, &a, &b));
    return ag_outer(a, b, c->out);
}

static ag_status run_cross(call *c)
{
    const ag_array *a, *b;
    int axis = -1;
    TRY(arg_axis(c, 2, &axis));
    TRY(read_factors(c, &a, &b));
    return ag_cross(a, b, axis, c->out);
}

static ag_status run_tensordot(call *c)
{
    const ag_array *a, *b;
    TRY(read_factors(c, &a, &b));
    if (!c->args[2] || !value_is_sequence(c->args[2])) {
        int count = 2;
        TRY(arg_axis(c, 2, &count));
        return ag_tensordot(a, b, count, NULL, NULL, c->out);
    }

    axis_list axes[2];
    value pair[2];
    TRY(arg_pair(c, 2, "a number, or a pair of lists of axes", pair));
    for (int i = 0; i < 2; i++) {
        *c->args[2] = pair[i];
        TRY(arg_axes(c, 2, &axes[i]));
    }
    if (axes[0].count != axes[1].count)
        return FAIL(AG_ERR_SHAPE, "`axes` must name as many axes of each array");
    return ag_tensordot(a, b, axes[0].count, axes[0].axes, axes[1].axes, c->out);
}

static ag_status run_dot(call *c)
{
    const ag_array *a, *b;
    TRY(read_factors(c, &a, &b));
    if (a->ndim == 0 || b->ndim == 0)
        return ag_multiply(a, b, c->out);
    if (b->ndim <= 2)
        return run_matmul(c);
    return ag_tensordot(a, b, 1, (int[]){-1}, (int[]){-2}, c->out);
}

/* The variant is the first of the two default axes. */
static ag_status run_trace(call *c)
{
    const ag_array *a;
    int64_t offset = 0;
    int first = c->function->variant, second = first + 1;
    ag_reduce_options options = {.size = sizeof options, AG_AXES(-1)};
    TRY(arg_integer(c, 1, &offset));
    TRY(arg_dtype(c, first ? 2 : 4, &options.dtype));
    if (first == 0) {
        TRY(arg_axis(c, 2, &first));
        TRY(arg_axis(c, 3, &second));
    }
    TRY(arg_array(c, 0, &a));
    ag_array *diagonal;
    graph *g = call_graph(c);
    lazy *line = lazy_adopt(g, ag_diagonal(a, offset, first, second, &diagonal), &diagonal);
    return call_return(c, lazy_reduce(g, REDUCE_SUM, line, &options));
}

const function product_functions[] = {
    {"@", "x1 x2", run_matmul, AS_INFIX, 0},
    {"matmul", "x1 x2", run_matmul, AS_FUNCTION, 0},
    {"gemm", "a b c? alpha? beta?", run_gemm, AS_FUNCTION, 0},
    {"vecdot", "x1 x2 * axis?", run_vecdot, AS_FUNCTION, 0},
    {"outer", "a|x1 b|x2", run_outer, AS_FUNCTION, 0},
    {"cross", "a|x1 b|x2 * axis?", run_cross, AS_FUNCTION, 0},
    {"tensordot", "a|x1 b|x2 axes?", run_tensordot, AS_FUNCTION, 0},
    {"dot", "a b", run_dot, AS_EITHER, 0},
    {"trace", "a offset? axis1? axis2? dtype?", run_trace, AS_EITHER, 0},
    {"trace", "x * offset? dtype?", run_trace, AS_LINALG, -2},
    {0},
};
