#include "compose.h"

#include "result.h"

#include <anygpu/create.h>
#include <anygpu/transfer.h>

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
    const ag_array *whole = lazy_computed(g, x);
    ag_index index[AG_MAX_DIMS + 1] = {AG_ELLIPSIS};
    int count = axis < 0 ? 1 - axis : 1 + axis, place = axis < 0 ? 1 : axis;
    for (int i = axis < 0; i < count; i++)
        index[i] = i == place ? item : (ag_index)AG_ALL;
    ag_array *view;
    return whole && graph_check(g, ag_slice(whole, count, index, &view)) ? lazy_view(g, x, view)
                                                                         : NULL;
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
    const ag_array *whole = lazy_computed(g, x);
    ag_array *view;
    return whole && graph_check(g, array_swap_axes(whole, first, second, &view))
               ? lazy_view(g, x, view)
               : NULL;
}

lazy *as_vector(graph *g, lazy *x)
{
    return x ? lazy_reshape(g, x, AG_SHAPE(shape_size(x->ndim, x->shape))) : NULL;
}

const ag_array *packed(graph *g, lazy *x)
{
    const ag_array *given = lazy_computed(g, x);
    if (!given || array_is_contiguous(given))
        return given;
    ag_array *copy = NULL;
    return graph_check(g, ag_copy(given, &copy)) && lazy_adopt_new(g, copy) ? copy : NULL;
}

lazy *new_array(graph *g, ag_dtype dtype, int ndim, const int64_t *shape)
{
    ag_array *made;
    if (g->status != AG_OK || !graph_check(g, array_new(g->queue, dtype, ndim, shape, &made)))
        return NULL;
    return lazy_adopt_new(g, made);
}

lazy *result_array(graph *g, ag_array *const *out, const ag_array *layout, const ag_array *input,
                   const ag_array *other_input)
{
    const ag_array *given = out ? *out : NULL;
    if (given && array_takes_directly(given, g->queue, layout) &&
        !(input && array_overlaps(input, given)) &&
        !(other_input && array_overlaps(other_input, given)))
        return lazy_array(g, given);
    return new_array(g, layout->dtype, layout->ndim, layout->shape);
}

lazy *reduced(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    if (x && kind == REDUCE_MAX && shape_size(x->ndim, x->shape) == 0)
        kind = REDUCE_SUM;
    ag_array *made = NULL;
    return graph_check(g, lazy_reduce(g, kind, x, options, &made)) ? lazy_adopt_new(g, made) : NULL;
}

lazy *reduced_along(graph *g, reduce_kind kind, lazy *x, int axis, bool keepdims)
{
    return reduced(g, kind, x, AG_OPTIONS(ag_reduce_options, AG_AXES(axis), .keepdims = keepdims));
}

ag_status fetch(graph *g, lazy *x, void *data, size_t bytes)
{
    const ag_array *computed = lazy_computed(g, x);
    return computed ? ag_download(computed, data, bytes) : g->status;
}

/* An array that this call made, laid out as a new result is, can be handed over as it stands. */
static bool is_ready(const lazy *x)
{
    return x->is_new && array_is_contiguous(x->owned);
}

enum { MAX_DELIVERIES = 5 };

/* Where one result goes into the caller's array and there are others, that array may be an input
 * of theirs: so all are computed first. */
static ag_status store_all(graph *g, int count, const delivery *deliveries, ag_array **made)
{
    TRY(g->status);
    for (const delivery *d = deliveries; d < deliveries + count; d++)
        if (d->out)
            TRY(result_check(d->out, g->queue, d->value->dtype, d->value->ndim, d->value->shape));
    for (int i = 0; i < count; i++) {
        const delivery *d = &deliveries[i];
        if (!d->out || (*d->out && count == 1))
            continue;
        if (!lazy_computed(g, d->value))
            return g->status;
        if (!*d->out)
            TRY(is_ready(d->value) ? array_share(d->value->owned, &made[i])
                                   : lazy_store(g, d->value, &made[i]));
    }
    for (const delivery *d = deliveries; d < deliveries + count; d++)
        if (d->out && *d->out)
            TRY(lazy_store(g, d->value, d->out));
    return AG_OK;
}

ag_status deliver(graph *g, int count, const delivery *deliveries)
{
    ag_array *made[MAX_DELIVERIES] = {0};
    ag_status status = store_all(g, count, deliveries, made);
    for (int i = 0; i < count; i++) {
        if (status == AG_OK && made[i] && !*deliveries[i].out)
            *deliveries[i].out = made[i];
        else
            ag_array_release(made[i]);
    }
    return graph_end(g, status);
}
