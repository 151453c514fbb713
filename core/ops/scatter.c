/* Writing through arrays of indices and masks. */
#include "indexing.h"

_Static_assert((int)AG_UPDATE_ADD == AG_REDUCE_ADD && (int)AG_UPDATE_MAXIMUM == AG_REDUCE_MAXIMUM,
               "a job takes the update's number");

ag_status check_assignment(lazy *to, lazy *from, bool is_augmented)
{
    if (array_check_writable(to) != AG_OK)
        return FAIL(
            AG_ERR_ARGUMENT,
            "this cannot be assigned to: it is broadcast, a view of windows, or the real or "
            "imaginary part of an array. Assign to a copy of it");
    bool drops_imaginary = dtype_is_complex(from->dtype) && !dtype_is_complex(to->dtype);
    bool fits = dtype_casts_within_kind(from->dtype, to->dtype) ||
                (from->is_weak && dtype_is_integer(from->dtype) && dtype_is_integer(to->dtype));
    if (drops_imaginary || (is_augmented && !fits))
        return FAIL(AG_ERR_TYPE, "the value is %s, but the array is %s: cast one with astype",
                    ag_type(from->dtype)->name, ag_type(to->dtype)->name);
    return AG_OK;
}

lazy *broadcast_assigned(graph *g, lazy *from, int ndim, const int64_t *shape)
{
    while (from && from->ndim > ndim && from->shape[0] == 1)
        from = at_index(g, from, 0, 0);
    return lazy_broadcast(g, from, ndim, shape);
}

/* All of the storage that x views, which is not borrowed, as a vector. */
static ag_array whole_storage(lazy *x)
{
    ag_array whole = *x;
    whole.offset = 0;
    whole.ndim = 1;
    whole.shape[0] = x->storage->bytes / ag_type(x->dtype)->bytes;
    whole.strides[0] = 1;
    return whole;
}

static bool can_be_rows(lazy *x, int ndim, int64_t width)
{
    int64_t remainders = x->offset / ag_type(x->dtype)->bytes % width;
    for (int d = 0; d < ndim; d++)
        remainders |= x->shape[d] > 1 ? x->strides[d] % width : 0;
    return remainders == 0 && whole_storage(x).shape[0] % width == 0;
}

/* Counts the last axes, up to `most`, that make whole rows of the storage. */
static int count_row_axes(lazy *x, int most, int64_t *width)
{
    int count = 0;
    *width = 1;
    for (int d = x->ndim - 1; count < most; d--, count++) {
        if ((x->shape[d] > 1 && x->strides[d] != *width) ||
            !can_be_rows(x, d, *width * x->shape[d]))
            break;
        *width *= x->shape[d];
    }
    return count;
}

/* For the first `ndim` axes of what is picked: the row of the storage at each index. */
static lazy *find_rows(graph *g, const selection *s, int ndim, const int64_t *shape, int trailing,
                       int64_t width)
{
    lazy *x = s->view;
    int64_t strides[AG_MAX_DIMS] = {0};
    for (int d = 0; d < s->first; d++)
        strides[d] = x->strides[d] / width;
    for (int k = 0; k < trailing; k++)
        strides[ndim - trailing + k] = x->strides[s->first + s->count + k] / width;
    int64_t start = x->offset / ag_type(x->dtype)->bytes / width;
    lazy *rows = APPLY(ADD, lazy_iota(g, ndim, shape, start, strides),
                       selection_offsets(g, s, width, trailing));
    return whole_storage(x).shape[0] <= INT32_MAX ? lazy_cast(g, rows, AG_I32) : rows;
}

/* The job updates the view's storage in place. The values have the shape of what is picked. */
static ag_status scatter(graph *g, const selection *s, lazy *values, ag_update update)
{
    TRY(g->status);
    lazy *x = s->view;
    const ag_array whole = whole_storage(x);
    ag_scatter_job job = {.size = sizeof job,
                          .combine = (ag_reduction)update,
                          .wraps = s->mode != AG_TAKE_CLIP,
                          .is_unique = s->is_unique};
    const int after = x->ndim - s->first - s->count, in_row = count_row_axes(x, after, &job.width);
    job.count = ag_array_size(values) / job.width;
    job.extent = whole.shape[0] / job.width;
    bool indexes_rows = s->count == 1 && x->ndim == 1 + in_row && array_covers_storage(x);
    lazy *rows = indexes_rows ? s->indices[0]
                              : find_rows(g, s, values->ndim - in_row, values->shape,
                                          after - in_row, job.width);
    rows = make_contiguous(g, rows);
    values = lazy_reshape(g, values, AG_SHAPE(job.count, job.width));
    TRY(g->status);
    job.indices = (ag_operand){.dtype = rows->dtype, .strides = {1}};
    job.values.dtype = x->dtype;
    array_broadcast_strides(values, 2, job.values.strides);
    lazy *changed = lazy_job(
        g, AG_DOMAIN_SCATTER, &job,
        JOB_INPUTS({&job.indices.at, rows}, {&job.values.at, values}, {&job.target, &whole}),
        (job_result){&job.target, x->dtype, 1, whole.shape, RESULT_UPDATES});
    return graph_assign(g, &whole, changed);
}

/* Borrowed memory, and narrow types that are combined, are changed in a copy. */
static ag_status scatter_through_copy(graph *g, selection s, lazy *values, ag_update update,
                                      int ndim, const int64_t *shape)
{
    lazy *x = s.view;
    ag_dtype dtype = update ? widened_type(x->dtype) : x->dtype;
    values = broadcast_assigned(g, lazy_cast(g, values, dtype), ndim, shape);
    if (!values || ag_array_size(values) == 0)
        return g->status;
    if (dtype == x->dtype && !x->storage->is_borrowed)
        return scatter(g, &s, values, update);
    s.view = lazy_copy(g, lazy_cast(g, x, dtype));
    TRY(scatter(g, &s, values, update));
    return graph_assign(g, x, lazy_cast(g, s.view, x->dtype));
}

static lazy *apply_update(graph *g, ag_update update, lazy *old, lazy *values)
{
    static const ag_op operations[] = {[AG_UPDATE_ADD] = AG_OP_ADD,
                                       [AG_UPDATE_MULTIPLY] = AG_OP_MULTIPLY,
                                       [AG_UPDATE_MINIMUM] = AG_OP_MINIMUM,
                                       [AG_UPDATE_MAXIMUM] = AG_OP_MAXIMUM};
    return update ? lazy_apply(g, operations[update], old, values) : values;
}

/* Where all that a mask picks get the same values, no count is needed, and the work fuses. */
static ag_status write_where(graph *g, const selection *s, lazy *values, ag_update update)
{
    lazy *x = s->view;
    const int after = x->ndim - s->first - s->count;
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d <= s->first + after; d++)
        shape[d] = d < s->first ? x->shape[d] : d == s->first ? 1 : x->shape[d + s->count - 1];
    values = broadcast_assigned(g, values, s->first + 1 + after, shape);
    for (int k = 1; k < s->count; k++)
        values = with_axis(g, values, s->first);
    lazy *mask = with_trailing_axes(g, s->mask, after);
    return graph_assign(g, x, lazy_where(g, mask, apply_update(g, update, x, values), x));
}

ag_status selection_write(graph *g, selection s, lazy *values, ag_update update)
{
    TRY(g->status);
    lazy *x = s.view;
    TRY(check_assignment(x, values, update != AG_UPDATE_ASSIGN));
    if (update >= AG_UPDATE_MINIMUM && dtype_is_complex(x->dtype))
        return FAIL(AG_ERR_TYPE, "extremes cannot be scattered into a complex array");
    if (!(values = lazy_cast(g, values, x->dtype)))
        return g->status;
    if (s.count == 0)
        return graph_assign(
            g, x, apply_update(g, update, x, broadcast_assigned(g, values, x->ndim, x->shape)));
    const int picked_axis = values->ndim - 1 - (x->ndim - s.first - s.count);
    if (s.mask && (picked_axis < 0 || values->shape[picked_axis] == 1))
        return write_where(g, &s, values, update);
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    TRY(selection_measure(g, &s, &ndim, shape));
    /* A count of truths must not wrap to zero. */
    update = x->dtype == AG_BOOL && update == AG_UPDATE_ADD ? AG_UPDATE_MAXIMUM : update;
    return scatter_through_copy(g, s, values, update, ndim, shape);
}

ag_status scatter_rows(graph *g, lazy *x, lazy *indices, lazy *values, ag_update update,
                       bool is_unique)
{
    const selection rows = {x, 0, 1, .indices = {indices}, AG_TAKE_CLIP, is_unique};
    return selection_write(g, rows, values, update);
}

ag_status ag_setitem(ag_array *x, int count, const ag_subscript *items, const ag_array *values,
                     const ag_subscript_options *options)
{
    REQUIRE(x);
    ag_subscript_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    if ((unsigned)chosen.update > AG_UPDATE_MAXIMUM)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_update", (int)chosen.update);
    graph g;
    selection s;
    graph_begin(&g, x->queue);
    ag_status status = selection_of(&g, x, count, items, chosen.mode, &s);
    if (status == AG_OK)
        status = selection_write(&g, s, lazy_array(&g, values), chosen.update);
    return graph_end(&g, status);
}

/* Every other axis is indexed by its own positions. */
static ag_status put_along(graph *g, lazy *x, lazy *indices, lazy *values, int axis,
                           ag_take_mode mode)
{
    TRY(g->status);
    TRY(axis_resolve(axis, x->ndim, &axis));
    if (indices->ndim != x->ndim)
        return FAIL(AG_ERR_SHAPE, "put_along_axis needs as many axes in the indices, %s, as in %s",
                    shape_format(indices->ndim, indices->shape).text,
                    shape_format(x->ndim, x->shape).text);
    selection s = {.view = x, .count = x->ndim, .mode = mode};
    for (int d = 0; d < x->ndim; d++)
        s.indices[d] = d == axis
                           ? check_indices(g, "put_along_axis", indices, x->shape[d], mode)
                           : with_trailing_axes(g, lazy_arange(g, x->shape[d]), x->ndim - 1 - d);
    s.is_unique = indices->shape[axis] == 1 && shape_equal(axis, x->shape, axis, indices->shape) &&
                  shape_equal(x->ndim - 1 - axis, x->shape + axis + 1, x->ndim - 1 - axis,
                              indices->shape + axis + 1);
    return selection_write(g, s, values, AG_UPDATE_ASSIGN);
}

ag_status ag_put_along_axis(ag_array *x, const ag_array *indices, const ag_array *values,
                            const ag_take_options *options)
{
    REQUIRE(x);
    ag_take_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(take_mode_check(chosen.mode));
    graph g;
    graph_begin(&g, x->queue);
    return graph_end(&g, put_along(&g, x, lazy_array(&g, indices), lazy_array(&g, values),
                                   chosen.axis ? *chosen.axis : -1, chosen.mode));
}

enum { ALONG_AXIS, FLATTENED };

/* Flattened, a strided array is changed in a copy. NumPy's put repeats its values as needed. */
static ag_status run_put(call *c)
{
    graph *g = call_graph(c);
    const bool is_put = c->function->variant == FLATTENED;
    lazy *x, *indices, *values;
    int axis = 0;
    ag_take_mode mode;
    TRY(arg_target(c, &x));
    TRY(arg_array(c, 1, &indices));
    TRY(arg_operand(c, 2, &values));
    TRY(arg_take_mode(c, is_put ? 3 : 4, &mode));
    if (!is_put && c->args[3]->kind != VALUE_NONE) {
        TRY(arg_axis(c, 3, &axis));
        return put_along(g, x, indices, values, axis, mode);
    }
    TRY(check_assignment(x, values, false));
    if (is_put && values->ndim > 0) {
        if (ag_array_size(values) == 0)
            return AG_OK;
        lazy *turns = lazy_arange(g, ag_array_size(indices));
        values = lazy_take(g, as_vector(g, values), turns, 0, AG_TAKE_WRAP);
    }
    lazy *flat = as_vector(g, x);
    TRY(put_along(g, flat, is_put ? as_vector(g, indices) : indices, values, 0, mode));
    return flat->storage == x->storage
               ? AG_OK
               : graph_assign(g, x, lazy_reshape(g, flat, x->ndim, x->shape));
}

const function scatter_functions[] = {
    {"put_along_axis(arr indices values axis * mode?): Writes to where take_along_axis reads",
     run_put, AS_FUNCTION | MAKES_VIEW | ASSIGNS, ALONG_AXIS},
    {"put(a ind|indices v|values mode?): Writes values to places of the flattened array", run_put,
     AS_EITHER | MAKES_VIEW | ASSIGNS, FLATTENED},
    {0},
};
