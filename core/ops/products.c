/* Products that are made of elementwise work, reductions and matmul. */
#include "core/runtime/queue.h"
#include "table/call.h"

static ag_status move_axis_last(const ag_array *x, int axis, ag_array *moved)
{
    TRY(axis_resolve(axis, x->ndim, &axis));
    *moved = *x;
    for (int d = axis; d < x->ndim; d++) {
        int from = d == x->ndim - 1 ? axis : d + 1;
        moved->shape[d] = x->shape[from];
        moved->strides[d] = x->strides[from];
    }
    return AG_OK;
}

ag_status ag_vecdot(const ag_array *a, const ag_array *b, int axis, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_array left, right;
    TRY(move_axis_last(a, axis, &left));
    TRY(move_axis_last(b, axis, &right));
    if (left.shape[left.ndim - 1] != right.shape[right.ndim - 1])
        return FAIL(AG_ERR_SHAPE, "vecdot needs axis %d to be as long in the shapes %s and %s",
                    axis, shape_format(a->ndim, a->shape).text,
                    shape_format(b->ndim, b->shape).text);

    graph g;
    graph_begin(&g, a->queue);
    ag_dtype dtype = dtype_on_device(a->queue->context.info, dtype_promote(a->dtype, b->dtype));
    ag_dtype wide = dtype_is_half(dtype) ? AG_F32 : dtype;
    lazy *first = lazy_cast(&g, lazy_array(&g, &left), wide);
    if (dtype_is_complex(dtype))
        first = lazy_apply(&g, AG_OP_CONJ, first, NULL);
    lazy *terms =
        lazy_apply(&g, AG_OP_MULTIPLY, first, lazy_cast(&g, lazy_array(&g, &right), wide));
    const ag_reduce_options *along = AG_OPTIONS(ag_reduce_options, AG_AXES(-1), .dtype = wide);
    return deliver_one(&g, lazy_cast(&g, lazy_reduce(&g, REDUCE_SUM, terms, along), dtype), out);
}

static lazy *lazy_outer(graph *g, lazy *a, lazy *b)
{
    return APPLY(MULTIPLY, with_axis(g, as_vector(g, a), -1), as_vector(g, b));
}

ag_status ag_outer(const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    graph g;
    graph_begin(&g, a->queue);
    return deliver_one(&g, lazy_outer(&g, lazy_array(&g, a), lazy_array(&g, b)), out);
}

static lazy *component(graph *g, const ag_array *vectors, int index)
{
    return at_index(g, lazy_array(g, vectors), -1, index % 3);
}

static lazy *cross_component(graph *g, const ag_array *a, const ag_array *b, int i)
{
    lazy *forward = lazy_apply(g, AG_OP_MULTIPLY, component(g, a, i + 1), component(g, b, i + 2));
    lazy *backward = lazy_apply(g, AG_OP_MULTIPLY, component(g, a, i + 2), component(g, b, i + 1));
    return lazy_apply(g, AG_OP_SUBTRACT, forward, backward);
}

ag_status ag_cross(const ag_array *a, const ag_array *b, int axis, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_array left, right;
    TRY(move_axis_last(a, axis, &left));
    TRY(move_axis_last(b, axis, &right));
    if (left.shape[left.ndim - 1] != 3 || right.shape[right.ndim - 1] != 3)
        return FAIL(AG_ERR_SHAPE, "cross needs 3 elements along axis %d of the shapes %s and %s",
                    axis, shape_format(a->ndim, a->shape).text,
                    shape_format(b->ndim, b->shape).text);

    graph g;
    graph_begin(&g, a->queue);
    lazy *parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = cross_component(&g, &left, &right, i);
    return graph_end(&g, g.status == AG_OK ? ag_stack(3, parts, axis, out) : g.status);
}

/* One side of a tensordot: its summed axes in their order, and then the others. */
typedef struct contraction {
    int order[AG_MAX_DIMS];
    int64_t summed, kept; /* elements */
} contraction;

/* Appends the extents of the kept axes to the result's shape. */
static ag_status contract(const ag_array *x, int count, const int *axes, int first_default,
                          contraction *c, ag_array *result)
{
    if (count < 0 || count > x->ndim)
        return FAIL(AG_ERR_SHAPE, "tensordot cannot sum over %d axes of the shape %s", count,
                    shape_format(x->ndim, x->shape).text);
    int defaults[AG_MAX_DIMS] = {0};
    for (int i = 0; i < count; i++)
        defaults[i] = first_default + i;
    axis_set summed;
    TRY(axes_resolve(count, axes ? axes : defaults, x->ndim, &summed, c->order));
    TRY(shape_check_ndim(result->ndim + x->ndim - count));
    c->summed = c->kept = 1;
    for (int d = 0; d < x->ndim; d++) {
        *(axis_set_has(summed, d) ? &c->summed : &c->kept) *= x->shape[d];
        if (axis_set_has(summed, d))
            continue;
        c->order[count++] = d;
        result->shape[result->ndim++] = x->shape[d];
    }
    return AG_OK;
}

/* x as a matrix with a row for each term of the sum. */
static lazy *arrange_terms(graph *g, const ag_array *x, const contraction *c)
{
    lazy *ordered = lazy_transpose(g, lazy_array(g, x), c->order);
    return lazy_reshape(g, ordered, AG_SHAPE(c->summed, c->kept));
}

ag_status ag_tensordot(const ag_array *a, const ag_array *b, int count, const int *a_axes,
                       const int *b_axes, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    contraction left, right;
    ag_array layout = {0};
    TRY(contract(a, count, a_axes, count > 0 ? a->ndim - count : 0, &left, &layout));
    TRY(contract(b, count, b_axes, 0, &right, &layout));
    for (int i = 0; i < count; i++)
        if (a->shape[left.order[i]] != b->shape[right.order[i]])
            return FAIL(AG_ERR_SHAPE, "tensordot cannot pair axis %d of %s with axis %d of %s",
                        left.order[i], shape_format(a->ndim, a->shape).text, right.order[i],
                        shape_format(b->ndim, b->shape).text);
    graph g;
    graph_begin(&g, a->queue);
    lazy *flat = lazy_matmul(&g, swap_axes(&g, arrange_terms(&g, a, &left), 0, 1),
                             arrange_terms(&g, b, &right));
    return deliver_one(&g, lazy_reshape(&g, flat, layout.ndim, layout.shape), out);
}

static lazy *lazy_trace(graph *g, lazy *a, int64_t offset, int first, int second, ag_dtype dtype)
{
    const ag_reduce_options *along = AG_OPTIONS(ag_reduce_options, AG_AXES(-1), .dtype = dtype);
    return lazy_reduce(g, REDUCE_SUM, lazy_diagonal(g, a, offset, first, second), along);
}

ag_status ag_trace(const ag_array *a, int64_t offset, ag_array **out)
{
    REQUIRE(a);
    graph g;
    graph_begin(&g, a->queue);
    lazy *sums = lazy_trace(&g, lazy_array(&g, a), offset, -2, -1, AG_DTYPE_DEFAULT);
    return deliver_one(&g, sums, out);
}

static ag_status run_vecdot(call *c)
{
    const ag_array *a, *b;
    int axis = -1;
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_two_arrays(c, &a, &b));
    return ag_vecdot(a, b, axis, c->out);
}

static ag_status run_outer(call *c)
{
    lazy *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
    return call_return(c, lazy_outer(call_graph(c), a, b));
}

static ag_status run_cross(call *c)
{
    const ag_array *a, *b;
    int axis = -1;
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_two_arrays(c, &a, &b));
    return ag_cross(a, b, axis, c->out);
}

static ag_status run_tensordot(call *c)
{
    const ag_array *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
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

/* The variant is the first of the two default axes. */
static ag_status run_trace(call *c)
{
    const ag_array *a;
    int64_t offset = 0;
    int first = c->function->variant, second = first + 1;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_integer(c, 1, &offset));
    TRY(arg_dtype(c, first ? 2 : 4, &dtype));
    if (first == 0) {
        TRY(arg_axis(c, 2, &first));
        TRY(arg_axis(c, 3, &second));
    }
    TRY(arg_array(c, 0, &a));
    return call_return(c, lazy_trace(call_graph(c), a, offset, first, second, dtype));
}

const function product_functions[] = {
    {"vecdot(x1 x2 * axis?): sum(conj(x1) * x2) along an axis", run_vecdot,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"outer(a|x1 b|x2): The matrix of every a[i] * b[j]", run_outer, AS_FUNCTION | IN_NUMPY_LINALG,
     0},
    {"cross(a|x1 b|x2 * axis?): The cross product of vectors of 3", run_cross,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"tensordot(a|x1 b|x2 axes?): Sums products over pairs of axes", run_tensordot,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"trace(a offset? axis1? axis2? dtype?): The sum of a diagonal", run_trace, AS_EITHER, 0},
    {"trace(x * offset? dtype?): The sum of a diagonal of the last two axes", run_trace,
     IN_NUMPY_LINALG, -2},
    {0},
};
