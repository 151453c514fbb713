/* Asking about an array's shape, and viewing it in another. The runtime makes the basic views. */
#include "table/call.h"

enum { ASK_SHAPE, ASK_NDIM, ASK_SIZE, ASK_DTYPE, ASK_LENGTH };

static ag_status run_ask(call *c)
{
    int question = c->function->variant;
    if (question == ASK_LENGTH && value_is_sequence(c->args[0])) {
        c->result = value_of_integer(c->args[0]->sequence->count);
        return AG_OK;
    }
    lazy *x;
    TRY(arg_array(c, 0, &x));
    if (question == ASK_SHAPE)
        return call_return_shape(c, x->ndim, x->shape);
    if (question == ASK_LENGTH && x->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "a number or a 0-d array has no length");
    if (question == ASK_DTYPE)
        c->result = (value){.kind = VALUE_DTYPE, .dtype = x->dtype};
    else if (question == ASK_SIZE)
        c->result = value_of_integer(shape_size(x->ndim, x->shape));
    else
        c->result = value_of_integer(question == ASK_NDIM ? x->ndim : x->shape[0]);
    return AG_OK;
}

/* Copies the shape, working out an extent of -1. */
static ag_status complete_shape(const ag_array *x, int ndim, const int64_t *given, int64_t *shape)
{
    TRY(shape_check_ndim(ndim));
    if (ndim)
        REQUIRE(given);
    int unknown = -1;
    for (int d = 0; d < ndim; d++) {
        if (given[d] == -1 && unknown >= 0)
            return FAIL(AG_ERR_SHAPE, "only one extent of %s can be -1",
                        shape_format(ndim, given).text);
        if (given[d] == -1)
            unknown = d;
        shape[d] = given[d] == -1 ? 1 : given[d];
    }
    TRY(shape_check(ndim, shape, x->dtype));
    int64_t size = ag_array_size(x), known = shape_size(ndim, shape);
    if (unknown < 0 ? known != size : known == 0 || size % known != 0)
        return FAIL(AG_ERR_SHAPE, "the shape %s cannot be reshaped to %s",
                    shape_format(x->ndim, x->shape).text, shape_format(ndim, given).text);
    if (unknown >= 0)
        shape[unknown] = size / known;
    return AG_OK;
}

ag_status ag_reshape(const ag_array *x, int ndim, const int64_t *shape, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    int64_t complete[AG_MAX_DIMS] = {0};
    TRY(complete_shape(x, ndim, shape, complete));
    ag_array reshaped = *x;
    if (array_reshape_in_place(&reshaped, ndim, complete))
        return array_share(&reshaped, view);
    graph g;
    graph_begin(&g, x->queue);
    return graph_end_with_handle(&g, lazy_reshape(&g, x, ndim, complete), view);
}

static ag_status run_reshape(call *c)
{
    const ag_array *x;
    TRY(arg_array(c, 0, &x));
    integers shape = {1, {ag_array_size(x)}};
    TRY(arg_integers(c, 1, &shape));
    return ag_reshape(x, shape.count, shape.items, c->out);
}

enum { TRANSPOSE, FLIP };

static ag_status run_reorder(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    return (c->function->variant == FLIP ? ag_flip : ag_transpose)(x, axes.count, axes.axes,
                                                                   c->out);
}

static ag_status run_matrix_transpose(call *c)
{
    const ag_array *x;
    TRY(arg_array(c, 0, &x));
    return ag_matrix_transpose(x, c->out);
}

/* Unlike axes_resolve, takes a missing list as an empty one. */
static ag_status resolve_axes(int ndim, axis_list *list, axis_set *set)
{
    return axes_resolve(list->count, list->items, ndim, set, list->items);
}

static ag_status run_swapaxes(call *c)
{
    const ag_array *x;
    int first = 0, second = 0;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axis(c, 1, &first));
    TRY(arg_axis(c, 2, &second));
    return array_swap_axes(x, first, second, c->out);
}

static ag_status run_moveaxis(call *c)
{
    const ag_array *x;
    axis_list from, to;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &from));
    TRY(arg_axes(c, 2, &to));
    if (from.count != to.count)
        return FAIL(AG_ERR_SHAPE, "`source` and `destination` must name as many axes");
    return call_return(c, lazy_move_axes(call_graph(c), x, from.count, from.items, to.items));
}

/* Indexes the axes in the set with `special`, and takes the others whole. */
static ag_status index_axes(call *c, const ag_array *x, int count, axis_set set, ag_index special)
{
    ag_index indices[AG_MAX_DIMS];
    for (int d = 0; d < count; d++)
        indices[d] = axis_set_has(set, d) ? special : (ag_index)AG_ALL;
    return ag_slice(x, count, indices, c->out);
}

static ag_status run_expand_dims(call *c)
{
    const ag_array *x;
    axis_list axes;
    axis_set added;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    axes.count = axes.axes ? axes.count : 1; /* axis 0 */
    TRY(shape_check_ndim(x->ndim + axes.count));
    TRY(resolve_axes(x->ndim + axes.count, &axes, &added));
    return index_axes(c, x, x->ndim + axes.count, added, (ag_index)AG_NEW_AXIS);
}

static ag_status run_squeeze(call *c)
{
    const ag_array *x;
    axis_list axes;
    axis_set dropped;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    TRY(resolve_axes(x->ndim, &axes, &dropped));
    for (int d = 0; d < x->ndim; d++) {
        if (!axes.axes && x->shape[d] == 1)
            dropped |= 1U << d;
        else if (axis_set_has(dropped, d) && x->shape[d] != 1)
            return FAIL(AG_ERR_SHAPE, "axis %d of shape %s cannot be squeezed: it is not 1 long", d,
                        shape_format(x->ndim, x->shape).text);
    }
    return index_axes(c, x, x->ndim, dropped, (ag_index)AG_AT(0));
}

static ag_status run_broadcast_to(call *c)
{
    const ag_array *x;
    integers shape = {0};
    TRY(arg_array(c, 0, &x));
    TRY(arg_integers(c, 1, &shape));
    return ag_broadcast_to(x, shape.count, shape.items, c->out);
}

/* The variant is the first of the two default axes. */
static ag_status run_diagonal(call *c)
{
    const ag_array *x;
    int64_t offset = 0;
    int axis1 = c->function->variant, axis2 = axis1 + 1;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &offset));
    TRY(arg_axis(c, 2, &axis1));
    TRY(arg_axis(c, 3, &axis2));
    return ag_diagonal(x, offset, axis1, axis2, c->out);
}

const function view_functions[] = {
    {"shape(a): The length of each axis", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_SHAPE},
    {"ndim(a): The number of axes", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_NDIM},
    {"size(a): The number of elements", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_SIZE},
    {"dtype(a): The type of the elements", run_ask, AS_ATTRIBUTE, ASK_DTYPE},
    {"len(a): The length of a list, a tuple or a first axis", run_ask, AS_FUNCTION, ASK_LENGTH},
    {"reshape(a|x shape|newshape): The same elements in another shape", run_reshape,
     AS_FUNCTION | MAKES_VIEW, 0},
    {"reshape(a *shape): The same elements in another shape", run_reshape, AS_METHOD | MAKES_VIEW,
     0},
    {"ravel(a): The elements as one vector", run_reshape, AS_EITHER | MAKES_VIEW, 0},
    {"flatten(a): The elements, copied to one vector", run_reshape, AS_METHOD, 0},
    {"transpose|permute_dims(a|x axes?): Reorders the axes, or reverses their order", run_reorder,
     AS_FUNCTION | MAKES_VIEW, TRANSPOSE},
    {"transpose(a *axes?): Reorders the axes, or reverses their order", run_reorder,
     AS_METHOD | MAKES_VIEW, TRANSPOSE},
    {"T(a): Reverses the order of the axes", run_reorder, AS_ATTRIBUTE | MAKES_VIEW, TRANSPOSE},
    {"flip(m|x axis?): Reverses the elements along axes", run_reorder, AS_FUNCTION | MAKES_VIEW,
     FLIP},
    {"matrix_transpose(x): Swaps the last two axes", run_matrix_transpose,
     AS_FUNCTION | IN_NUMPY_LINALG | MAKES_VIEW, 0},
    {"mT(x): Swaps the last two axes", run_matrix_transpose, AS_ATTRIBUTE | MAKES_VIEW, 0},
    {"swapaxes(a axis1 axis2): Swaps two axes", run_swapaxes, AS_EITHER | MAKES_VIEW, 0},
    {"moveaxis(a|x source destination): Moves axes to new places", run_moveaxis,
     AS_FUNCTION | MAKES_VIEW, 0},
    {"expand_dims(a|x axis?): Adds axes of length 1", run_expand_dims, AS_FUNCTION | MAKES_VIEW, 0},
    {"squeeze(a|x axis?): Removes axes of length 1", run_squeeze, AS_EITHER | MAKES_VIEW, 0},
    {"broadcast_to(array|x shape): Repeats an array to fill a shape", run_broadcast_to,
     AS_FUNCTION | MAKES_VIEW, 0},
    {"diagonal(a offset? axis1? axis2?): The diagonal of two axes, by default the first",
     run_diagonal, AS_EITHER | MAKES_VIEW, 0},
    {"diagonal(x * offset?): The diagonal of the last two axes", run_diagonal,
     IN_NUMPY_LINALG | MAKES_VIEW, -2},
    {0},
};
