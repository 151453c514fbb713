/* Rearrangements that copy: joining, rolling and masking. */
#include "core/runtime/queue.h"
#include "table/call.h"

#include <stdlib.h>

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
static ag_status mask_triangle(const ag_array *x, ag_op comparison, int64_t k, ag_array **out)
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
    return mask_triangle(x, AG_OP_LESS_EQUAL, k, out);
}

ag_status ag_triu(const ag_array *x, int64_t k, ag_array **out)
{
    return mask_triangle(x, AG_OP_GREATER_EQUAL, k, out);
}

static ag_status read_part(heap *h, const value *item, bool flatten, const ag_array **part)
{
    TRY(value_get_array(h, item, part));
    *part = flatten ? as_vector(&h->graph, *part) : *part;
    return h->graph.status;
}

enum { CONCATENATE, STACK };

static ag_status run_join(call *c)
{
    bool stacks = c->function->variant == STACK;
    bool flatten = !stacks && c->args[1] && !arg_given(c, 1);
    const sequence *items;
    int axis = 0;
    TRY(arg_axis(c, 1, &axis));
    TRY(value_items(c->heap, c->args[0], &items));
    const ag_array **parts = calloc(items->count + 1, sizeof *parts);
    ag_status status = parts ? AG_OK : FAIL_NO_MEMORY();
    for (int i = 0; i < items->count && status == AG_OK; i++)
        status = read_part(c->heap, &items->items[i], flatten, &parts[i]);
    if (status == AG_OK)
        status = (stacks ? ag_stack : ag_concatenate)(items->count, parts, axis, c->out);
    free(parts);
    return status;
}

/* One shift goes with every axis, and one axis with every shift. */
static ag_status run_roll(call *c)
{
    const ag_array *x;
    integers shifts = {0};
    axis_list axes;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integers(c, 1, &shifts));
    TRY(arg_axes(c, 2, &axes));
    int count = shifts.count == 1 && axes.axes ? axes.count : shifts.count;
    if (axes.axes && axes.count != 1 && axes.count != count)
        return FAIL(AG_ERR_SHAPE, "%d shifts do not go with %d axes", shifts.count, axes.count);
    for (int i = shifts.count; i < count; i++)
        shifts.items[i] = shifts.items[0];
    for (int i = axes.count; i < count; i++)
        axes.items[i] = axes.items[0];
    return ag_roll(x, count, shifts.items, axes.axes, c->out);
}

enum { LOWER, UPPER };

static ag_status run_triangle(call *c)
{
    const ag_array *x;
    int64_t k = 0;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &k));
    return (c->function->variant == UPPER ? ag_triu : ag_tril)(x, k, c->out);
}

/* The matrix that has this vector for its diagonal k. */
static lazy *embed_diagonal(graph *g, lazy *v, int k)
{
    int64_t n = (int64_t)((uint64_t)v->shape[0] + (k < 0 ? -k : k));
    lazy *matrix = lazy_fill(g, number_int(0), v->dtype, AG_SHAPE(n, n));
    lazy *diagonal = lazy_diagonal(g, matrix, k, 0, 1);
    return diagonal && graph_check(g, graph_assign(g, diagonal, v)) ? matrix : NULL;
}

static ag_status run_diag(call *c)
{
    graph *g = call_graph(c);
    lazy *v;
    int k = 0;
    TRY(arg_axis(c, 1, &k));
    TRY(arg_array(c, 0, &v));
    if (v->ndim != 1 && v->ndim != 2)
        return FAIL(AG_ERR_SHAPE, "diag takes a vector or a matrix, not the shape %s",
                    shape_format(v->ndim, v->shape).text);
    return call_return(c, v->ndim == 1 ? embed_diagonal(g, v, k) : lazy_diagonal(g, v, k, 0, 1));
}

enum { SHIFT, UNSHIFT };

static ag_status run_shift(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_axes(c, 1, &axes));
    TRY(arg_array(c, 0, &x));
    return (c->function->variant == SHIFT ? ag_fftshift : ag_ifftshift)(x, axes.count, axes.axes,
                                                                        c->out);
}

const function rearrange_functions[] = {
    {"diag(v k?): A matrix's diagonal, or a matrix with a vector as its diagonal", run_diag,
     AS_FUNCTION | MAKES_VIEW, 0},
    {"concatenate|concat(arrays axis?): Joins arrays along an axis that they have", run_join,
     AS_FUNCTION, CONCATENATE},
    {"stack(arrays axis?): Joins arrays along a new axis", run_join, AS_FUNCTION, STACK},
    {"roll(a|x shift axis?): Shifts elements, which wrap around", run_roll, AS_FUNCTION, 0},
    {"tril(m|x k?): Zeroes the elements above diagonal k", run_triangle, AS_FUNCTION, LOWER},
    {"triu(m|x k?): Zeroes the elements below diagonal k", run_triangle, AS_FUNCTION, UPPER},
    {0},
};

const function shift_functions[] = {
    {"fftshift(x axes?): Moves the zero frequency to the middle", run_shift,
     AS_FUNCTION | IN_BOTH_FFTS, SHIFT},
    {"ifftshift(x axes?): The inverse of fftshift", run_shift, AS_FUNCTION | IN_BOTH_FFTS, UNSHIFT},
    {0},
};
