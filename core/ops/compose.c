#include "compose.h"

#include <anygpu/anygpu.h>

lazy *weak_integer(graph *g, int64_t value)
{
    return lazy_number(g, number_int(value));
}

lazy *weak_real(graph *g, double value)
{
    return lazy_number(g, number_real(value));
}

ag_status fetch_for(graph *g, const char *what, const char *remedy, lazy *x, void *data,
                    size_t bytes)
{
    TRY(g->status);
    TRY(graph_check_host(g, what, remedy));
    return fetch(g, x, data, bytes);
}

bool fetch_any(graph *g, const char *what, const char *remedy, lazy *x)
{
    bool found = false;
    lazy *any = lazy_reduce(g, REDUCE_ANY, x, NULL);
    return graph_check(g, fetch_for(g, what, remedy, any, &found, sizeof found)) && found;
}

graph scope_begin(graph *g)
{
    const graph outer = *g;
    g->newest = NULL;
    return outer;
}

lazy *scope_end(graph *g, graph outer, lazy *x)
{
    outer.status = g->status;
    lazy *kept = x ? lazy_view(&outer, x) : NULL;
    graph_keep_only(g, 0, NULL);
    *g = outer;
    return kept;
}

lazy *lazy_concatenate(graph *g, lazy *a, lazy *b, int axis)
{
    return CALL_PUBLIC(ag_concatenate, AG_ARRAYS(a, b), axis);
}

lazy *lazy_flip(graph *g, lazy *x, int axis)
{
    return CALL_PUBLIC(ag_flip, x, 1, &axis);
}

lazy *lazy_cumsum(graph *g, lazy *x)
{
    return CALL_PUBLIC(ag_cumsum, x, NULL);
}

lazy *lazy_differences(graph *g, lazy *x, int axis)
{
    return CALL_PUBLIC(ag_diff, x, 1, axis);
}

lazy *lazy_argsort(graph *g, lazy *x)
{
    return CALL_PUBLIC(ag_argsort, x, NULL);
}

lazy *lazy_search(graph *g, lazy *sorted, lazy *values, bool right)
{
    return CALL_PUBLIC(ag_searchsorted, sorted, values,
                       AG_OPTIONS(ag_search_options, .right = right));
}

lazy *lazy_arange(graph *g, int64_t count)
{
    return lazy_iota(g, 1, &count, 0, AG_ITEMS_(int64_t, 1));
}

static lazy *index_axis(graph *g, lazy *x, int axis, ag_index item)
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
    return index_axis(g, x, axis, (ag_index)AG_NEW_AXIS);
}

lazy *with_trailing_axes(graph *g, lazy *x, int count)
{
    while (count-- > 0)
        x = with_axis(g, x, -1);
    return x;
}

lazy *at_index(graph *g, lazy *x, int axis, int64_t index)
{
    return index_axis(g, x, axis, (ag_index)AG_AT(index));
}

lazy *in_range(graph *g, lazy *x, int axis, int64_t start, int64_t stop)
{
    return index_axis(g, x, axis, (ag_index)AG_RANGE(start, stop, 1));
}

lazy *swap_axes(graph *g, lazy *x, int first, int second)
{
    ag_array *view;
    return x ? lazy_adopt(g, array_swap_axes(x, first, second, &view), &view) : NULL;
}

lazy *lazy_transpose(graph *g, lazy *x, const int *order)
{
    ag_array *view;
    return x ? lazy_adopt(g, ag_transpose(x, x->ndim, order, &view), &view) : NULL;
}

lazy *lazy_move_axes(graph *g, lazy *x, int count, const int *from, const int *to)
{
    int sources[AG_MAX_DIMS], places[AG_MAX_DIMS], order[AG_MAX_DIMS];
    axis_set moved, taken;
    if (!x || !graph_check(g, axes_resolve(count, from, x->ndim, &moved, sources)) ||
        !graph_check(g, axes_resolve(count, to, x->ndim, &taken, places)))
        return NULL;
    for (int i = 0; i < count; i++)
        order[places[i]] = sources[i];
    for (int d = 0; d < x->ndim; d++)
        if (!axis_set_has(taken, d)) {
            order[d] = __builtin_ctz(~moved);
            moved |= 1U << order[d];
        }
    return lazy_transpose(g, x, order);
}

lazy *lazy_diagonal(graph *g, lazy *x, int64_t offset, int first, int second)
{
    ag_array *view;
    return x ? lazy_adopt(g, ag_diagonal(x, offset, first, second, &view), &view) : NULL;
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

lazy *reduce_or_zero(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    bool is_empty_maximum = x && kind == REDUCE_MAX && ag_array_size(x) == 0;
    return lazy_reduce(g, is_empty_maximum ? REDUCE_SUM : kind, x, options);
}

lazy *reduce_along(graph *g, reduce_kind kind, lazy *x, int axis, bool keepdims)
{
    return reduce_or_zero(g, kind, x,
                          AG_OPTIONS(ag_reduce_options, AG_AXES(axis), .keepdims = keepdims));
}
