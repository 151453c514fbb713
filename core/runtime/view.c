/* Views: the same memory under another layout. */
#include "array.h"

#include <inttypes.h>

static ag_array without_axes(const ag_array *x)
{
    ag_array view = *x;
    view.ndim = 0;
    return view;
}

static ag_status append_axis(ag_array *view, int64_t extent, int64_t stride)
{
    TRY(shape_check_ndim(view->ndim + 1));
    view->shape[view->ndim] = extent;
    view->strides[view->ndim++] = stride;
    return AG_OK;
}

static void advance(ag_array *view, int64_t elements)
{
    view->offset += elements * ag_type(view->dtype)->bytes;
}

ag_array array_range(const ag_array *x, int axis, int64_t start, int64_t length)
{
    ag_array part = *x;
    part.shape[axis] = length;
    advance(&part, start * x->strides[axis]);
    return part;
}

/* Python's rule: count negative ends from the back, then clamp. */
static int64_t clamp_end(int64_t end, int64_t extent, int64_t lowest, int64_t if_open)
{
    if (end == AG_OPEN)
        return if_open;
    if (end < 0)
        end += extent;
    return end < lowest ? lowest : end > extent + lowest ? extent + lowest : end;
}

static ag_status take_range(ag_array *view, const ag_index *range, int64_t extent, int64_t stride)
{
    int64_t step = range->step;
    if (step == 0)
        return FAIL(AG_ERR_ARGUMENT, "a slice's step cannot be zero");
    int64_t start, length;
    if (step > 0) {
        start = clamp_end(range->start, extent, 0, 0);
        int64_t stop = clamp_end(range->stop, extent, 0, extent);
        length = stop > start ? (stop - start - 1) / step + 1 : 0;
    } else {
        start = clamp_end(range->start, extent, -1, extent - 1);
        int64_t stop = clamp_end(range->stop, extent, -1, -1);
        length = stop < start ? (stop - start + 1) / step + 1 : 0;
    }
    if (length)
        advance(view, start * stride);
    return append_axis(view, length, length > 1 ? stride * step : stride);
}

static ag_status take_position(ag_array *view, const ag_array *x, int axis, int64_t position)
{
    int64_t extent = x->shape[axis];
    if (position < -extent || position >= extent)
        return FAIL(AG_ERR_SHAPE, "index %" PRId64 " is out of bounds for axis %d of shape %s",
                    position, axis, shape_format(x->ndim, x->shape).text);
    advance(view, (position < 0 ? position + extent : position) * x->strides[axis]);
    return AG_OK;
}

static ag_status take_axes(ag_array *view, const ag_array *x, int *axis, int count)
{
    for (; count > 0; count--, ++*axis)
        TRY(append_axis(view, x->shape[*axis], x->strides[*axis]));
    return AG_OK;
}

/* The axes that no item names, which an ellipsis stands for. */
static ag_status count_unnamed(const ag_array *x, int count, const ag_index *index, int *unnamed)
{
    int named = 0, ellipses = 0;
    for (int i = 0; i < count; i++) {
        if ((unsigned)index[i].kind > AG_INDEX_ELLIPSIS)
            return FAIL(AG_ERR_ARGUMENT, "%d is not a kind of index", (int)index[i].kind);
        named += index[i].kind == AG_INDEX_RANGE || index[i].kind == AG_INDEX_AT;
        ellipses += index[i].kind == AG_INDEX_ELLIPSIS;
    }
    if (ellipses > 1)
        return FAIL(AG_ERR_ARGUMENT, "a subscript can have only one ellipsis");
    if (named > x->ndim)
        return FAIL(AG_ERR_SHAPE, "too many indices: %d, for an array of shape %s", named,
                    shape_format(x->ndim, x->shape).text);
    *unnamed = x->ndim - named;
    return AG_OK;
}

ag_status ag_slice(const ag_array *x, int count, const ag_index *index, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    if (count < 0)
        return FAIL(AG_ERR_ARGUMENT, "the count of indices is %d", count);
    if (count)
        REQUIRE(index);
    int unnamed, axis = 0;
    TRY(count_unnamed(x, count, index, &unnamed));

    ag_array part = without_axes(x);
    for (const ag_index *item = index; count > 0; count--, item++) {
        if (item->kind == AG_INDEX_RANGE) {
            TRY(take_range(&part, item, x->shape[axis], x->strides[axis]));
            axis++;
        } else if (item->kind == AG_INDEX_AT) {
            TRY(take_position(&part, x, axis++, item->start));
        } else if (item->kind == AG_INDEX_NEW_AXIS) {
            TRY(append_axis(&part, 1, 0));
        } else {
            TRY(take_axes(&part, x, &axis, unnamed));
        }
    }
    TRY(take_axes(&part, x, &axis, x->ndim - axis));
    return array_share(&part, view);
}

/* Deals each evenly spaced run of x's axes out to the new ones, from the back. */
static bool reshaped_strides(const ag_array *x, int ndim, const int64_t *shape, int64_t *strides)
{
    int axis = x->ndim;
    int64_t left = 1, stride = 1; /* elements of the current run that are not dealt out yet */
    for (int d = ndim - 1; d >= 0; d--) {
        while (left % shape[d] != 0) {
            axis--;
            if (x->shape[axis] == 1)
                continue;
            if (left == 1)
                stride = x->strides[axis];
            else if (x->strides[axis] != stride * left)
                return false;
            left *= x->shape[axis];
        }
        strides[d] = stride;
        stride *= shape[d];
        left /= shape[d];
    }
    return true;
}

bool array_reshape_in_place(ag_array *x, int ndim, const int64_t *shape)
{
    int64_t strides[AG_MAX_DIMS];
    if (ag_array_size(x) == 0)
        shape_contiguous_strides(ndim, shape, strides);
    else if (!reshaped_strides(x, ndim, shape, strides))
        return false;
    x->ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        x->shape[d] = shape[d];
        x->strides[d] = strides[d];
    }
    return true;
}

ag_status ag_transpose(const ag_array *x, int count, const int *axes, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    if (axes && count != x->ndim)
        return FAIL(AG_ERR_SHAPE, "transposing the shape %s takes %d axes, not %d",
                    shape_format(x->ndim, x->shape).text, x->ndim, count);
    axis_set unused;
    int order[AG_MAX_DIMS];
    TRY(axes_resolve(count, axes, x->ndim, &unused, order));
    ag_array turned = *x;
    for (int d = 0; d < x->ndim; d++) {
        int from = axes ? order[d] : x->ndim - 1 - d;
        turned.shape[d] = x->shape[from];
        turned.strides[d] = x->strides[from];
    }
    return array_share(&turned, view);
}

ag_status array_swap_axes(const ag_array *x, int first, int second, ag_array **view)
{
    int order[AG_MAX_DIMS];
    TRY(axis_resolve(first, x->ndim, &first));
    TRY(axis_resolve(second, x->ndim, &second));
    for (int d = 0; d < x->ndim; d++)
        order[d] = d == first ? second : d == second ? first : d;
    return ag_transpose(x, x->ndim, order, view);
}

ag_status ag_matrix_transpose(const ag_array *x, ag_array **view)
{
    REQUIRE(x);
    if (x->ndim < 2)
        return FAIL(AG_ERR_SHAPE, "a matrix transpose needs two axes, but the shape is %s",
                    shape_format(x->ndim, x->shape).text);
    return array_swap_axes(x, -2, -1, view);
}

ag_status ag_flip(const ag_array *x, int count, const int *axes, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    axis_set flipped;
    TRY(axes_resolve(count, axes, x->ndim, &flipped, NULL));
    ag_array mirror = *x;
    for (int d = 0; d < x->ndim; d++) {
        if (axis_set_has(flipped, d) && x->shape[d] > 0) {
            advance(&mirror, (x->shape[d] - 1) * x->strides[d]);
            mirror.strides[d] = -x->strides[d];
        }
    }
    return array_share(&mirror, view);
}

ag_status ag_broadcast_to(const ag_array *x, int ndim, const int64_t *shape, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    TRY(shape_check(ndim, shape, x->dtype));
    bool fits = ndim >= x->ndim;
    ag_array spread = without_axes(x);
    for (int d = 0; fits && d < ndim; d++) {
        int axis = d - (ndim - x->ndim);
        bool is_kept = axis >= 0 && x->shape[axis] == shape[d];
        fits = is_kept || axis < 0 || x->shape[axis] == 1;
        TRY(append_axis(&spread, shape[d], is_kept ? x->strides[axis] : 0));
    }
    if (!fits)
        return FAIL(AG_ERR_SHAPE, "the shape %s does not broadcast to %s",
                    shape_format(x->ndim, x->shape).text, shape_format(ndim, shape).text);
    return array_share(&spread, view);
}

ag_status ag_diagonal(const ag_array *x, int64_t offset, int axis1, int axis2, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    if (x->ndim < 2)
        return FAIL(AG_ERR_SHAPE, "a diagonal needs two axes, but the shape is %s",
                    shape_format(x->ndim, x->shape).text);
    axis_set both;
    int axes[2];
    TRY(axes_resolve(AG_LIST(int, axis1, axis2), x->ndim, &both, axes));
    ag_array line = without_axes(x);
    for (int d = 0; d < x->ndim; d++)
        if (!axis_set_has(both, d))
            TRY(append_axis(&line, x->shape[d], x->strides[d]));

    int64_t rows = x->shape[axes[0]], down = x->strides[axes[0]];
    int64_t columns = x->shape[axes[1]], across = x->strides[axes[1]];
    if (offset >= columns || offset <= -rows) {
        rows = 0;
    } else if (offset >= 0) {
        columns -= offset;
        advance(&line, offset * across);
    } else {
        rows += offset;
        advance(&line, -offset * down);
    }
    TRY(append_axis(&line, rows < columns ? rows : columns, down + across));
    return array_share(&line, view);
}

ag_status ag_sliding_window_view(const ag_array *x, int count, const int64_t *windows,
                                 const int *axes, ag_array **view)
{
    REQUIRE(x);
    REQUIRE(view);
    if (count < 0 || (!axes && count != x->ndim))
        return FAIL(AG_ERR_SHAPE, "%d windows do not fit the shape %s: name their axes", count,
                    shape_format(x->ndim, x->shape).text);
    if (count)
        REQUIRE(windows);
    ag_array slid = *x;
    for (int i = 0; i < count; i++) {
        int axis;
        TRY(axis_resolve(axes ? axes[i] : i, x->ndim, &axis));
        if (windows[i] < 0 || windows[i] > slid.shape[axis])
            return FAIL(AG_ERR_SHAPE,
                        "a window of %" PRId64 " does not fit axis %d of the shape %s", windows[i],
                        axis, shape_format(x->ndim, x->shape).text);
        slid.is_windowed |= windows[i] > 1 && windows[i] < slid.shape[axis];
        slid.shape[axis] = (int64_t)((uint64_t)slid.shape[axis] - windows[i] + 1);
        TRY(append_axis(&slid, windows[i], x->strides[axis]));
    }
    TRY(shape_check(slid.ndim, slid.shape, slid.dtype));
    return array_share(&slid, view);
}
