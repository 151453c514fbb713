/* Running extremes. A term may be taken in twice, so each result is the extreme of a short window
 * and of the whole blocks before it, whose own running extremes are found in the same way. */
#include "indexing.h"

enum { BLOCK_BITS = 3, BLOCK = 1 << BLOCK_BITS };

/* Along the middle of three axes. */
static lazy *accumulate_middle(graph *g, ag_op op, lazy *x)
{
    if (!x)
        return NULL;
    const int64_t length = x->shape[1], blocks = length / BLOCK;
    lazy *result = x;
    for (int64_t reach = 1; reach < BLOCK && reach < length; reach++) {
        lazy *earlier =
            lazy_fold(g, x, FOLD_CLAMP, AG_ITEMS_(int64_t, 0, reach, 0), x->shape, NULL);
        result = lazy_apply(g, op, earlier, result);
    }
    if (length <= BLOCK)
        return result;
    lazy *cut = lazy_reshape(g, in_range(g, x, 1, 0, blocks * BLOCK),
                             AG_SHAPE(x->shape[0], blocks, BLOCK, x->shape[2]));
    lazy *ends = reduce_along(g, op == AG_OP_MAXIMUM ? REDUCE_MAX : REDUCE_MIN, cut, 2, false);
    lazy *own = APPLY(RIGHT_SHIFT, lazy_arange(g, length), weak_integer(g, BLOCK_BITS));
    lazy *before = lazy_take(g, accumulate_middle(g, op, ends),
                             APPLY(SUBTRACT, own, weak_integer(g, 1)), 1, AG_TAKE_CLIP);
    lazy *is_first = with_axis(g, APPLY(EQUAL, own, weak_integer(g, 0)), -1);
    return lazy_where(g, is_first, result, lazy_apply(g, op, before, result));
}

static lazy *accumulate(graph *g, ag_op op, lazy *x, int axis)
{
    if (!x || !graph_check(g, axis_resolve(axis, x->ndim, &axis)))
        return NULL;
    if (ag_array_size(x) == 0)
        return x;
    lazy *lines = lazy_reshape(g, x,
                               AG_SHAPE(shape_size(axis, x->shape), x->shape[axis],
                                        shape_size(x->ndim - axis - 1, x->shape + axis + 1)));
    return lazy_reshape(g, accumulate_middle(g, op, lines), x->ndim, x->shape);
}

static ag_status deliver_extremes(ag_op op, const ag_array *x, int axis, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, accumulate(&g, op, lazy_array(&g, x), axis), out);
}

ag_status ag_cummax(const ag_array *x, int axis, ag_array **out)
{
    return deliver_extremes(AG_OP_MAXIMUM, x, axis, out);
}

ag_status ag_cummin(const ag_array *x, int axis, ag_array **out)
{
    return deliver_extremes(AG_OP_MINIMUM, x, axis, out);
}

static ag_status run_accumulate(call *c)
{
    const ag_op op = c->function->variant;
    lazy *x;
    int axis = 0;
    ag_scan_options options = {.size = sizeof options, .axis = &axis};
    TRY(arg_array(c, 0, &x));
    TRY(arg_axis(c, 1, &axis));
    TRY(arg_dtype(c, 2, &options.dtype));
    if (op == AG_OP_ADD || op == AG_OP_MULTIPLY)
        return (op == AG_OP_ADD ? ag_cumsum : ag_cumprod)(x, &options, c->out);
    return call_return(c, accumulate(call_graph(c), op, x, axis));
}

const function accumulate_functions[] = {
    {"maximum.accumulate(array axis?): The greatest so far, by default along the first axis",
     run_accumulate, AS_FUNCTION, AG_OP_MAXIMUM},
    {"minimum.accumulate(array axis?): The least so far, by default along the first axis",
     run_accumulate, AS_FUNCTION, AG_OP_MINIMUM},
    {"add.accumulate(array axis? dtype?): Running sums, by default along the first axis",
     run_accumulate, AS_FUNCTION, AG_OP_ADD},
    {"multiply.accumulate(array axis? dtype?): Running products, by default along the first axis",
     run_accumulate, AS_FUNCTION, AG_OP_MULTIPLY},
    {0},
};
