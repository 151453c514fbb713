/* NumPy's advanced indexing: which elements a subscript with arrays picks, and reading them. */
#include "indexing.h"

static bool is_mask(const ag_subscript *item)
{
    return item->array && item->array->dtype == AG_BOOL;
}

/* The axes of the array that an item uses up. An ellipsis counts for none. */
static int axes_used(const ag_subscript *item)
{
    if (item->array)
        return is_mask(item) ? item->array->ndim : 1;
    return item->index.kind == AG_INDEX_RANGE || item->index.kind == AG_INDEX_AT;
}

/* Applies the plain items. Each array stands as whole axes, and a 0-d mask as a new one. */
static lazy *view_plainly(graph *g, lazy *x, int count, const ag_subscript *items)
{
    ag_index plain[MAX_INDICES * AG_MAX_DIMS];
    int length = 0;
    for (const ag_subscript *item = items; item < items + count; item++) {
        if (!item->array || axes_used(item) == 0)
            plain[length++] = item->array ? (ag_index)AG_NEW_AXIS : item->index;
        for (int d = 0; item->array && d < axes_used(item); d++)
            plain[length++] = (ag_index)AG_ALL;
    }
    return CALL_PUBLIC(ag_slice, x, length, plain);
}

/* Lists the view's axes that the arrays index. Gives whether they, and the integers, are all side
 * by side in the subscript. */
static bool find_indexed_axes(int ndim, int count, const ag_subscript *items, int *axes, int *found)
{
    int unnamed = ndim, axis = 0, runs = 0;
    for (int i = 0; i < count; i++)
        unnamed -= axes_used(&items[i]);
    bool was_advanced = false;
    for (const ag_subscript *item = items; item < items + count; item++) {
        bool is_advanced = item->array || item->index.kind == AG_INDEX_AT;
        runs += is_advanced && !was_advanced;
        was_advanced = is_advanced;
        for (int d = 0; item->array && (d == 0 || d < axes_used(item)); d++)
            axes[(*found)++] = axis++;
        if (!is_advanced)
            axis += item->index.kind == AG_INDEX_ELLIPSIS ? unnamed : 1;
    }
    return runs <= 1;
}

static void index_by_mask(graph *g, lazy *mask, lazy **indices)
{
    lazy *places = lazy_flatnonzero(g, mask, (sizing){.length = BY_DATA});
    for (int d = 0; d < mask->ndim; d++)
        indices[d] = unravel_axis(g, places, mask->ndim, mask->shape, d);
}

/* Reads the array that indexes the axes from `first + *next` on. */
static ag_status add_array(graph *g, selection *s, lazy *array, int *next)
{
    TRY(g->status);
    const int64_t *extents = s->view->shape + s->first + *next;
    if (array->dtype != AG_BOOL) {
        s->indices[(*next)++] = check_indices(g, "indexing", array, *extents, s->mode);
        return g->status;
    }
    lazy *mask = array->ndim ? array : with_axis(g, array, 0);
    TRY(g->status);
    if (!shape_equal(mask->ndim, mask->shape, mask->ndim, extents))
        return FAIL(AG_ERR_SHAPE, "a mask of shape %s cannot index axes of lengths %s",
                    shape_format(mask->ndim, mask->shape).text,
                    shape_format(mask->ndim, extents).text);
    if (mask->ndim == s->count)
        s->mask = mask;
    else
        index_by_mask(g, mask, s->indices + *next);
    *next += mask->ndim;
    return g->status;
}

ag_status selection_of(graph *g, lazy *x, int count, const ag_subscript *items, ag_take_mode mode,
                       selection *s)
{
    TRY(g->status);
    TRY(take_mode_check(mode));
    if (count < 0 || count > MAX_INDICES)
        return FAIL(AG_ERR_SHAPE, "a subscript has from 0 to %d items, not %d", MAX_INDICES, count);
    if (count)
        REQUIRE(items);
    *s = (selection){.view = view_plainly(g, x, count, items), .mode = mode};
    TRY(g->status);

    int axes[AG_MAX_DIMS] = {0}, next = 0;
    if (find_indexed_axes(x->ndim, count, items, axes, &s->count))
        s->first = axes[0];
    else
        s->view = lazy_move_axes(g, s->view, s->count, axes, FIRST_AXES);
    for (int i = 0; i < count; i++)
        if (items[i].array)
            TRY(add_array(g, s, lazy_array(g, items[i].array), &next));
    return g->status;
}

/* The shape, with `count` axes from `first` on replaced. */
static ag_status splice_shape(lazy *x, int first, int count, int middle_ndim, const int64_t *middle,
                              int *ndim, int64_t *shape)
{
    *ndim = x->ndim - count + middle_ndim;
    TRY(shape_check_ndim(*ndim));
    for (int d = 0; d < *ndim; d++)
        shape[d] = d < first                 ? x->shape[d]
                   : d < first + middle_ndim ? middle[d - first]
                                             : x->shape[d - middle_ndim + count];
    return shape_check(*ndim, shape, x->dtype);
}

/* One index serves for axes that can be viewed as one. */
static ag_status replace_mask(graph *g, selection *s)
{
    ag_array merged = *s->view;
    int ndim;
    int64_t shape[AG_MAX_DIMS], size = ag_array_size(s->mask);
    TRY(splice_shape(s->view, s->first, s->count, 1, &size, &ndim, shape));
    if (array_reshape_in_place(&merged, ndim, shape)) {
        s->view = lazy_view(g, &merged);
        s->count = 1;
        s->indices[0] = lazy_flatnonzero(g, s->mask, (sizing){.length = BY_DATA});
    } else {
        index_by_mask(g, s->mask, s->indices);
    }
    s->mask = NULL;
    s->is_unique = true;
    return g->status;
}

ag_status selection_measure(graph *g, selection *s, int *ndim, int64_t *shape)
{
    if (s->mask)
        TRY(replace_mask(g, s));
    int common_ndim = 0;
    int64_t common[AG_MAX_DIMS];
    for (int i = 0; i < s->count; i++) {
        if (!s->indices[i])
            return g->status;
        if (shape_broadcast(&common_ndim, common, s->indices[i]->ndim, s->indices[i]->shape))
            return FAIL(AG_ERR_SHAPE, "the arrays of indices do not fit together: %s",
                        ag_error_message());
    }
    return splice_shape(s->view, s->first, s->count, common_ndim, common, ndim, shape);
}

lazy *bring_into_range(graph *g, lazy *index, int64_t extent, ag_take_mode mode)
{
    lazy *zero = weak_integer(g, 0), *length = weak_integer(g, extent);
    if (mode == AG_TAKE_CLIP)
        return lazy_clip(g, index, zero, weak_integer(g, extent - 1));
    if (mode == AG_TAKE_WRAP)
        return APPLY(REMAINDER, index, length);
    return lazy_where(g, APPLY(LESS, index, zero), APPLY(ADD, index, length), index);
}

lazy *selection_offsets(graph *g, const selection *s, int64_t unit, int trailing)
{
    lazy *sum = lazy_fill(g, number_int(0), AG_I64, 0, NULL);
    for (int i = 0, d = s->first; i < s->count; i++, d++) {
        lazy *index = lazy_cast(g, s->indices[i], AG_I64);
        index = bring_into_range(g, index, s->view->shape[d], s->mode);
        lazy *term = APPLY(MULTIPLY, index, weak_integer(g, s->view->strides[d] / unit));
        sum = i ? APPLY(ADD, sum, term) : term;
    }
    return with_trailing_axes(g, sum, trailing);
}

/* Gathers by the distance from the indexed axes' lowest address. */
static lazy *gather_by_offsets(graph *g, const selection *s)
{
    ag_array line = *s->view;
    int64_t below = 0, extent = 1;
    for (int d = s->first; d < s->first + s->count; d++) {
        int64_t reach = line.strides[d] * (line.shape[d] - 1);
        below -= reach < 0 ? reach : 0;
        extent += reach < 0 ? -reach : reach;
    }
    line.offset -= below * ag_type(line.dtype)->bytes;
    line.ndim -= s->count - 1;
    for (int d = s->first; d < line.ndim; d++) {
        line.shape[d] = d == s->first ? extent : line.shape[d + s->count - 1];
        line.strides[d] = d == s->first ? 1 : line.strides[d + s->count - 1];
    }
    lazy *offsets = APPLY(ADD, selection_offsets(g, s, 1, 0), weak_integer(g, below));
    return lazy_take(g, &line, offsets, s->first, AG_TAKE_CLIP);
}

lazy *selection_read(graph *g, selection s)
{
    if (s.mask && s.count == s.view->ndim)
        return lazy_extract(g, s.mask, s.view, (sizing){.length = BY_DATA});
    int ndim = 0;
    int64_t shape[AG_MAX_DIMS] = {0};
    if (!graph_check(g, selection_measure(g, &s, &ndim, shape)))
        return NULL;
    if (shape_size(ndim, shape) == 0)
        return lazy_fill(g, number_int(0), s.view->dtype, ndim, shape);
    if (s.count == 1)
        return lazy_take(g, s.view, s.indices[0], s.first, s.mode);
    return s.count ? gather_by_offsets(g, &s) : s.view;
}

ag_status ag_getitem(const ag_array *x, int count, const ag_subscript *items,
                     const ag_subscript_options *options, ag_array **out)
{
    REQUIRE(x);
    ag_subscript_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    graph g;
    selection s;
    graph_begin(&g, x->queue);
    bool is_found = graph_check(&g, selection_of(&g, x, count, items, chosen.mode, &s));
    return deliver_one(&g, is_found ? selection_read(&g, s) : NULL, out);
}
