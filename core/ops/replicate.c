/* Repeating elements and whole arrays, and spreading several arrays over one grid. */
#include "indexing.h"

static lazy *repeat_evenly(graph *g, lazy *x, int axis, int64_t times)
{
    ag_array layout = *x;
    if (times < 0)
        return REFUSE(AG_ERR_ARGUMENT, "a count of repeats cannot be negative");
    if (__builtin_mul_overflow(x->shape[axis], times, &layout.shape[axis]))
        return REFUSE(AG_ERR_SHAPE, "the repeated size overflows");
    int64_t runs = shape_size(axis + 1, x->shape);
    int64_t width = shape_size(x->ndim - axis - 1, x->shape + axis + 1);
    lazy *spread = lazy_reshape(g, x, AG_SHAPE(runs, 1, width));
    spread = lazy_copy(g, lazy_broadcast(g, spread, AG_SHAPE(runs, times, width)));
    return lazy_reshape(g, spread, x->ndim, layout.shape);
}

/* Lets go of all that the graph holds. The sum of real numbers shows one that would wrap. */
static ag_status add_up_counts(graph *g, lazy *counts, int64_t *total)
{
    int64_t found[2] = {0};
    lazy *is_huge = APPLY(GREATER, lazy_reduce(g, REDUCE_SUM, lazy_cast(g, counts, AG_F32), NULL),
                          weak_real(g, 0x1p62));
    lazy *is_negative = lazy_reduce(g, REDUCE_ANY, APPLY(LESS, counts, weak_integer(g, 0)), NULL);
    lazy *both = lazy_concatenate(g, as_vector(g, lazy_reduce(g, REDUCE_SUM, counts, NULL)),
                                  as_vector(g, APPLY(LOGICAL_OR, is_huge, is_negative)), 0);
    graph_keep_only(g, 1, &both);
    TRY(fetch_for(g, "the length of a repeat", "give `size`", both, found, sizeof found));
    *total = found[0];
    return found[1] ? FAIL(AG_ERR_ARGUMENT, "a count of repeats is negative, or far too large")
                    : AG_OK;
}

static lazy *read_counts(graph *g, lazy *counts, int64_t extent)
{
    counts = lazy_cast(g, read_indices(g, "repeat", counts), AG_I64);
    return lazy_broadcast(g, counts, 1, &extent);
}

static lazy *repeat_by_counts(graph *g, lazy *x, int axis, lazy *counts, sizing s)
{
    if (s.length == BY_DATA) {
        const graph outer = scope_begin(g);
        graph_check(g, add_up_counts(g, read_counts(g, counts, x->shape[axis]), &s.length));
        scope_end(g, outer, NULL);
    }
    counts = APPLY(MAXIMUM, read_counts(g, counts, x->shape[axis]), weak_integer(g, 0));
    lazy *sources = lazy_search(g, lazy_cumsum(g, counts), lazy_arange(g, s.length), true);
    return take_or_fill(g, x, sources, axis, s.fill);
}

static lazy *lazy_repeat(graph *g, lazy *x, int64_t times, const ag_repeat_options *options)
{
    sizing s;
    int axis = 0;
    const ag_length_options length = {sizeof length, options->length, options->fill};
    x = options->axis && x->ndim ? x : as_vector(g, x);
    if (!x || !graph_check(g, sizing_read(&length, &s)) ||
        !graph_check(g, axis_resolve(options->axis ? *options->axis : 0, x->ndim, &axis)))
        return NULL;
    if (!options->counts && (s.length == BY_DATA || times < 0))
        return repeat_evenly(g, x, axis, times);
    lazy *counts =
        options->counts ? options->counts : lazy_fill(g, number_int(times), AG_I64, 0, NULL);
    return repeat_by_counts(g, x, axis, counts, s);
}

ag_status ag_repeat(const ag_array *x, int64_t times, const ag_repeat_options *options,
                    ag_array **out)
{
    ag_repeat_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    RETURN_BUILT(x, lazy_repeat(g, x, times, &chosen), out);
}

static lazy *lazy_tile(graph *g, lazy *x, int count, const int64_t *times)
{
    while (x && x->ndim < count)
        x = with_axis(g, x, 0);
    if (!x)
        return NULL;
    ag_array layout = *x;
    for (int i = 0, d = x->ndim - count; i < count; i++, d++) {
        if (times[i] < 0)
            return REFUSE(AG_ERR_ARGUMENT, "a count of tiles cannot be negative");
        if (__builtin_mul_overflow(x->shape[d], times[i], &layout.shape[d]))
            return REFUSE(AG_ERR_SHAPE, "the tiled size overflows");
    }
    if (!graph_check(g, shape_check(x->ndim, layout.shape, x->dtype)))
        return NULL;
    if (shape_size(x->ndim, layout.shape) == 0)
        return lazy_fill(g, number_int(0), x->dtype, x->ndim, layout.shape);
    return lazy_fold(g, x, FOLD_WRAP, (int64_t[AG_MAX_DIMS]){0}, layout.shape, NULL);
}

ag_status ag_tile(const ag_array *x, int count, const int64_t *times, ag_array **out)
{
    TRY(shape_check_ndim(count));
    if (count)
        REQUIRE(times);
    RETURN_BUILT(x, lazy_tile(g, x, count, times), out);
}

static ag_status run_repeat(call *c)
{
    lazy *x;
    int axis;
    int64_t times = 0;
    sizing s;
    ag_repeat_options options = {.size = sizeof options, .fill = &s.fill};
    TRY(arg_array(c, 0, &x));
    TRY(value_is_number(c->args[1]) ? arg_integer(c, 1, &times) : arg_array(c, 1, &options.counts));
    TRY(arg_optional_axis(c, 2, &axis, &options.axis));
    TRY(arg_sizing(c, 3, &s));
    options.length = s.length == BY_DATA ? NULL : &s.length;
    return ag_repeat(x, times, &options, c->out);
}

static ag_status run_tile(call *c)
{
    lazy *x;
    integers times = {0};
    TRY(arg_array(c, 0, &x));
    TRY(arg_integers(c, 1, &times));
    return ag_tile(x, times.count, times.items, c->out);
}

/* Gives each array the shape of all. NumPy's meshgrid gives copies. */
static ag_status broadcast_together(call *c, sequence *arrays, bool copies)
{
    graph *g = call_graph(c);
    int ndim = 0;
    int64_t shape[AG_MAX_DIMS];
    for (const value *x = arrays->items; x < arrays->items + arrays->count; x++)
        TRY(shape_broadcast(&ndim, shape, x->array->ndim, x->array->shape));
    for (value *x = arrays->items; x < arrays->items + arrays->count; x++) {
        lazy *spread = lazy_broadcast(g, x->array, ndim, shape);
        TRY(value_of_lazy(c->heap, copies ? lazy_copy(g, spread) : spread, x));
    }
    return sequence_seal(arrays, VALUE_TUPLE, &c->result);
}

static ag_status run_broadcast_arrays(call *c)
{
    sequence *arrays;
    TRY(arg_arrays(c, 0, &arrays));
    return broadcast_together(c, arrays, false);
}

static ag_status run_broadcast_shapes(call *c)
{
    const sequence *shapes = c->args[0]->sequence;
    integers all = {0}, one;
    for (int i = 0; i < shapes->count; i++) {
        *c->args[0] = shapes->items[i];
        TRY(arg_integers(c, 0, &one));
        TRY(shape_check(one.count, one.items, AG_BOOL));
        TRY(shape_broadcast(&all.count, all.items, one.count, one.items));
    }
    return call_return_shape(c, all.count, all.items);
}

enum { MESHGRID, OPEN_MESH };

static ag_status run_meshgrid(call *c)
{
    enum { IJ, XY };
    graph *g = call_graph(c);
    sequence *vectors;
    int order = c->function->variant == MESHGRID ? XY : IJ;
    bool is_sparse = c->function->variant == OPEN_MESH;
    TRY(arg_arrays(c, 0, &vectors));
    TRY(arg_choice(c, 1, AG_LIST(const char *, "ij", "xy"), &order));
    TRY(arg_bool(c, 2, &is_sparse));
    const int ndim = vectors->count;
    TRY(shape_check_ndim(ndim));
    for (int i = 0; i < ndim; i++) {
        lazy *x = vectors->items[i].array;
        if (c->function->variant == OPEN_MESH && x->dtype == AG_BOOL)
            x = lazy_flatnonzero(g, x, (sizing){.length = BY_DATA});
        TRY(g->status);
        int64_t shape[AG_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
        shape[order == XY && ndim > 1 && i < 2 ? 1 - i : i] = ag_array_size(x);
        TRY(value_of_lazy(c->heap, lazy_copy(g, lazy_reshape(g, x, ndim, shape)),
                          &vectors->items[i]));
    }
    return is_sparse ? sequence_seal(vectors, VALUE_TUPLE, &c->result)
                     : broadcast_together(c, vectors, true);
}

static ag_status run_unstack(call *c)
{
    lazy *x;
    int axis = 0;
    const sequence *slices;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axis(c, 1, &axis));
    TRY(call_return(c, lazy_move_axes(call_graph(c), x, 1, &axis, AG_ITEMS_(int, 0))));
    TRY(value_items(c->heap, &c->result, &slices));
    return sequence_seal((sequence *)slices, VALUE_TUPLE, &c->result);
}

const function replicate_functions[] = {
    {"repeat(a|x repeats axis? * size? fill_value?): Repeats each element", run_repeat, AS_EITHER,
     0},
    {"tile(A|x reps|repetitions): Repeats a whole array along each axis", run_tile, AS_FUNCTION, 0},
    {"meshgrid(*xi indexing? sparse?): The coordinates of each point of a grid", run_meshgrid,
     AS_FUNCTION | TAKES_SEVERAL, MESHGRID},
    {"ix_(*args): Indices that pick every combination of some rows and columns", run_meshgrid,
     AS_FUNCTION | TAKES_SEVERAL, OPEN_MESH},
    {"broadcast_arrays(*args): Views of the arrays in the shape that they share",
     run_broadcast_arrays, AS_FUNCTION | TAKES_SEVERAL | MAKES_VIEW, 0},
    {"broadcast_shapes(*args): The shape that these broadcast to", run_broadcast_shapes,
     AS_FUNCTION | TAKES_SEVERAL, 0},
    {"unstack(x * axis?): The slices along an axis", run_unstack, AS_FUNCTION | MAKES_VIEW, 0},
    {0},
};
