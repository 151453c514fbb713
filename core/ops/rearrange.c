/* Rearrangements that may copy: reshaping, joining, rolling and masking. */
#include "compose.h"
#include "core/runtime/queue.h"

#include <anygpu/create.h>
#include <anygpu/fft.h>
#include <anygpu/rearrange.h>
#include <stdlib.h>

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

/* A part as it lies in the joined array: with a new axis of extent 1 where it is stacked. */
static ag_array as_part(const ag_array *x, int axis, bool stacks)
{
    ag_array part = *x;
    if (!stacks)
        return part;
    for (int d = part.ndim++; d > axis; d--) {
        part.shape[d] = part.shape[d - 1];
        part.strides[d] = part.strides[d - 1];
    }
    part.shape[axis] = 1;
    return part;
}

/* Gives `joined` the type and shape of the result. */
static ag_status measure_join(int count, const ag_array *const *arrays, int axis, bool stacks,
                              ag_array *joined)
{
    *joined = as_part(arrays[0], axis, stacks);
    for (int i = 1; i < count; i++) {
        const ag_array *x = arrays[i];
        REQUIRE(arrays[i]);
        TRY(array_check_queue(x, joined->queue));
        bool fits = x->ndim == arrays[0]->ndim;
        for (int d = 0; fits && d < x->ndim; d++)
            fits = x->shape[d] == arrays[0]->shape[d] || (!stacks && d == axis);
        if (!fits)
            return FAIL(AG_ERR_SHAPE, "array %d has shape %s, which cannot be %s %s on axis %d", i,
                        shape_format(x->ndim, x->shape).text, stacks ? "stacked with" : "joined to",
                        shape_format(arrays[0]->ndim, arrays[0]->shape).text, axis);
        if (__builtin_add_overflow(joined->shape[axis], stacks ? 1 : x->shape[axis],
                                   &joined->shape[axis]))
            return FAIL(AG_ERR_SHAPE, "the length of the joined axis overflows 64 bits");
        joined->dtype = dtype_promote(joined->dtype, x->dtype);
    }
    joined->dtype = dtype_on_device(joined->queue->context.info, joined->dtype);
    return AG_OK;
}

static ag_status join(int count, const ag_array *const *arrays, int axis, bool stacks,
                      ag_array **out)
{
    if (count < 1)
        return FAIL(AG_ERR_ARGUMENT, "there must be at least one array to join");
    REQUIRE(arrays);
    REQUIRE(arrays[0]);
    ag_array joined;
    TRY(shape_check_ndim(arrays[0]->ndim + stacks));
    TRY(axis_resolve(axis, arrays[0]->ndim + stacks, &axis));
    TRY(measure_join(count, arrays, axis, stacks, &joined));
    lazy **parts = malloc(count * sizeof *parts);
    if (!parts)
        return FAIL_NO_MEMORY();

    graph g;
    graph_begin(&g, joined.queue);
    for (int i = 0; i < count; i++) {
        lazy *part = lazy_cast(&g, lazy_array(&g, arrays[i]), joined.dtype);
        parts[i] = stacks ? with_axis(&g, part, axis) : part;
    }
    lazy *result = lazy_join(&g, count, parts, axis, &joined);
    free(parts);
    return deliver_one(&g, result, out);
}

ag_status ag_concatenate(int count, const ag_array *const *arrays, int axis, ag_array **out)
{
    return join(count, arrays, axis, false, out);
}

ag_status ag_stack(int count, const ag_array *const *arrays, int axis, ag_array **out)
{
    return join(count, arrays, axis, true, out);
}

/* Without `by_axis`, x is rolled as one vector. */
static ag_status roll(const ag_array *x, bool by_axis, const int64_t *shifts, ag_array **out)
{
    graph g;
    graph_begin(&g, x->queue);
    lazy *from = by_axis ? lazy_array(&g, x) : as_vector(&g, lazy_array(&g, x));
    if (from && ag_array_size(from) > 0)
        from = lazy_fold(&g, from, FOLD_WRAP, shifts, from->shape, NULL);
    return deliver_one(&g, lazy_reshape(&g, from, x->ndim, x->shape), out);
}

static int64_t add_shifts(int64_t total, int64_t shift, int64_t extent)
{
    if (extent == 0)
        return 0;
    uint64_t forward = shift % extent < 0 ? shift % extent + extent : shift % extent;
    return (int64_t)((total + forward) % extent);
}

ag_status ag_roll(const ag_array *x, int count, const int64_t *shifts, const int *axes,
                  ag_array **out)
{
    REQUIRE(x);
    if (count < 0)
        return FAIL(AG_ERR_ARGUMENT, "the count of shifts is %d", count);
    if (count)
        REQUIRE(shifts);
    int64_t totals[AG_MAX_DIMS] = {0};
    for (int i = 0; i < count; i++) {
        int axis = 0;
        if (axes)
            TRY(axis_resolve(axes[i], x->ndim, &axis));
        totals[axis] =
            add_shifts(totals[axis], shifts[i], axes ? x->shape[axis] : ag_array_size(x));
    }
    return roll(x, axes != NULL, totals, out);
}

static ag_status roll_halfway(const ag_array *x, int count, const int *axes, int direction,
                              ag_array **out)
{
    REQUIRE(x);
    axis_set shifted;
    TRY(axes_resolve(count, axes, x->ndim, &shifted, NULL));
    int64_t shifts[AG_MAX_DIMS] = {0};
    for (int d = 0; d < x->ndim; d++)
        if (axis_set_has(shifted, d))
            shifts[d] = add_shifts(0, direction * (x->shape[d] / 2), x->shape[d]);
    return roll(x, true, shifts, out);
}

ag_status ag_fftshift(const ag_array *x, int count, const int *axes, ag_array **out)
{
    return roll_halfway(x, count, axes, 1, out);
}

ag_status ag_ifftshift(const ag_array *x, int count, const int *axes, ag_array **out)
{
    return roll_halfway(x, count, axes, -1, out);
}

/* Keeps the elements whose diagonal compares so with k. As in NumPy, a vector is every row. */
static ag_status triangle(const ag_array *x, ag_op comparison, int64_t k, ag_array **out)
{
    REQUIRE(x);
    if (x->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "a 0-d array has no triangle");
    int64_t columns = x->shape[x->ndim - 1], rows = x->ndim > 1 ? x->shape[x->ndim - 2] : columns;
    graph g;
    graph_begin(&g, x->queue);
    lazy *diagonal = lazy_iota(&g, AG_SHAPE(rows, columns), 0, AG_ITEMS_(int64_t, -1, 1));
    lazy *is_kept = lazy_apply(&g, comparison, diagonal, lazy_argument(&g, number_int(k)));
    lazy *zero = lazy_fill(&g, number_int(0), x->dtype, 0, NULL);
    return deliver_one(&g, lazy_where(&g, is_kept, lazy_array(&g, x), zero), out);
}

ag_status ag_tril(const ag_array *x, int64_t k, ag_array **out)
{
    return triangle(x, AG_OP_LESS_EQUAL, k, out);
}

ag_status ag_triu(const ag_array *x, int64_t k, ag_array **out)
{
    return triangle(x, AG_OP_GREATER_EQUAL, k, out);
}
