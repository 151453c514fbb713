#include "compose.h"

lazy *weak_integer(graph *g, int64_t value)
{
    return lazy_number(g, number_int(value));
}

lazy *weak_real(graph *g, double value)
{
    return lazy_number(g, number_real(value));
}

static lazy *indexed(graph *g, lazy *x, int axis, ag_index item)
{
    ag_index index[AG_MAX_DIMS + 1] = {AG_ELLIPSIS};
    int count = axis < 0 ? 1 - axis : 1 + axis, place = axis < 0 ? 1 : axis;
    for (int i = axis < 0; i < count; i++)
        index[i] = i == place ? item : (ag_index)AG_ALL;
    ag_array *view;
    return x ? lazy_adopt(g, ag_slice(x, count, index, &view), &view) : NULL;
}

lazy *with_axis(graph *g, lazy *x, int axis)
{
    return indexed(g, x, axis, (ag_index)AG_NEW_AXIS);
}

lazy *at_index(graph *g, lazy *x, int axis, int64_t index)
{
    return indexed(g, x, axis, (ag_index)AG_AT(index));
}

lazy *in_range(graph *g, lazy *x, int axis, int64_t start, int64_t stop)
{
    return indexed(g, x, axis, (ag_index)AG_RANGE(start, stop, 1));
}

lazy *with_axes_swapped(graph *g, lazy *x, int first, int second)
{
    ag_array *view;
    return x ? lazy_adopt(g, array_swap_axes(x, first, second, &view), &view) : NULL;
}

lazy *lazy_transpose(graph *g, lazy *x, const int *order)
{
    ag_array *view;
    return x ? lazy_adopt(g, ag_transpose(x, x->ndim, order, &view), &view) : NULL;
}

lazy *lazy_broadcast(graph *g, lazy *x, int ndim, const int64_t *shape)
{
    ag_array *view;
    return x ? lazy_adopt(g, ag_broadcast_to(x, ndim, shape, &view), &view) : NULL;
}

lazy *lazy_reshape(graph *g, lazy *x, int ndim, const int64_t *shape)
{
    if (!x || shape_equal(x->ndim, x->shape, ndim, shape))
        return x;
    ag_array view = *x;
    if (array_reshape_in_place(&view, ndim, shape))
        return lazy_view(g, &view);
    return lazy_reshape(g, lazy_copy(g, x), ndim, shape);
}

lazy *as_vector(graph *g, lazy *x)
{
    return x ? lazy_reshape(g, x, AG_SHAPE(ag_array_size(x))) : NULL;
}

lazy *make_contiguous(graph *g, lazy *x)
{
    return !x || array_is_contiguous(x) ? x : lazy_copy(g, x);
}

lazy *reduced(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    bool is_empty_maximum = x && kind == REDUCE_MAX && ag_array_size(x) == 0;
    return lazy_reduce(g, is_empty_maximum ? REDUCE_SUM : kind, x, options);
}

lazy *reduced_along(graph *g, reduce_kind kind, lazy *x, int axis, bool keepdims)
{
    return reduced(g, kind, x, AG_OPTIONS(ag_reduce_options, AG_AXES(axis), .keepdims = keepdims));
}
