/* NumPy's shorthands for joining, splitting and turning arrays. Only text has them. */
#include "indexing.h"

#include <stdlib.h>

/* As atleast_1d and its kin. COLUMNS makes a vector one column. */
enum { COLUMNS = 4 };

static lazy *pad_axes(graph *g, lazy *x, int form)
{
    if (x && form && x->ndim == 0)
        x = with_axis(g, x, 0);
    if (x && form >= 2 && x->ndim == 1)
        x = with_axis(g, x, form == COLUMNS ? -1 : 0);
    return x && form == 3 && x->ndim == 2 ? with_axis(g, x, -1) : x;
}

static ag_status arg_padded_arrays(call *c, sequence **arrays)
{
    TRY(arg_arrays(c, 0, arrays));
    for (value *x = (*arrays)->items; x < (*arrays)->items + (*arrays)->count; x++)
        TRY(value_of_lazy(c->heap, pad_axes(call_graph(c), x->array, c->function->variant), x));
    return AG_OK;
}

static ag_status run_atleast(call *c)
{
    sequence *arrays;
    TRY(arg_padded_arrays(c, &arrays));
    c->result = arrays->items[0];
    return arrays->count == 1 ? AG_OK : sequence_seal(arrays, VALUE_TUPLE, &c->result);
}

/* The axis that the h, v and d forms work along. */
static int axis_of_form(int form, lazy *x)
{
    return form == 2 ? 0 : form == 3 ? 2 : x->ndim > 1;
}

static ag_status run_stack(call *c)
{
    sequence *arrays;
    TRY(arg_padded_arrays(c, &arrays));
    lazy **parts = calloc(arrays->count + 1, sizeof *parts);
    if (!parts)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < arrays->count; i++)
        parts[i] = arrays->items[i].array;
    int axis = parts[0] ? axis_of_form(c->function->variant, parts[0]) : 0;
    ag_status status = ag_concatenate(arrays->count, parts, axis, c->out);
    free(parts);
    return status;
}

enum { EQUALLY = -1, NEARLY_EQUALLY = -2 };

/* Where part i of `count` ends. The first parts take what is left over. */
static ag_status find_cut(call *c, const sequence *cuts, int64_t length, int i, int64_t count,
                          int64_t *end)
{
    *end = (i + 1) * (length / count) + (i < length % count ? i + 1 : length % count);
    if (!cuts || i == cuts->count)
        return AG_OK;
    *c->args[1] = cuts->items[i];
    return arg_integer(c, 1, end);
}

static ag_status run_split(call *c)
{
    const int form = c->function->variant;
    lazy *x;
    const sequence *cuts = NULL;
    sequence *parts;
    int64_t count = 0, start = 0, end;
    TRY(arg_array(c, 0, &x));
    int axis = form < 0 ? 0 : axis_of_form(form, x);
    TRY(arg_axis(c, 2, &axis));
    TRY(axis_resolve(axis, x->ndim, &axis));
    TRY(value_has_axes(c->args[1]) ? value_items(c->heap, c->args[1], &cuts)
                                   : arg_integer(c, 1, &count));
    if (!cuts && (count < 1 || (form != NEARLY_EQUALLY && x->shape[axis] % count != 0)))
        return FAIL(AG_ERR_SHAPE, "an axis of %lld cannot be split into %lld equal parts",
                    (long long)x->shape[axis], (long long)count);
    TRY(sequence_new(c->heap, cuts ? cuts->count + 1 : count, &parts));
    for (int i = 0; i < parts->count; i++, start = end) {
        TRY(find_cut(c, cuts, x->shape[axis], i, parts->count, &end));
        TRY(value_of_lazy(c->heap, in_range(call_graph(c), x, axis, start, end), &parts->items[i]));
    }
    return sequence_seal(parts, VALUE_TUPLE, &c->result);
}

static ag_status run_append(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *more;
    int axis = 0;
    TRY(arg_two_arrays(c, &x, &more));
    TRY(arg_axis(c, 2, &axis));
    if (arg_given(c, 2))
        return call_return(c, lazy_concatenate(g, x, more, axis));
    return call_return(c, lazy_concatenate(g, as_vector(g, x), as_vector(g, more), 0));
}

static ag_status run_delete(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *which;
    int axis = 0;
    selection dropped;
    TRY(arg_two_arrays(c, &x, &which));
    TRY(arg_axis(c, 2, &axis));
    if (!(x = arg_given(c, 2) ? x : as_vector(g, x)))
        return g->status;
    TRY(axis_resolve(axis, x->ndim, &axis));
    lazy *is_kept = lazy_fill(g, number_int(1), AG_BOOL, 1, &x->shape[axis]);
    TRY(selection_of(g, is_kept, AG_SUBSCRIPT(AG_BY(which)), AG_TAKE_RAISE, &dropped));
    TRY(selection_write(g, dropped, weak_integer(g, 0), AG_UPDATE_ASSIGN));
    return call_return(c, lazy_compress(g, is_kept, x, axis, (sizing){.length = BY_DATA}));
}

static ag_status run_resize(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    integers shape = {0};
    TRY(arg_array(c, 0, &x));
    TRY(arg_integers(c, 1, &shape));
    TRY(shape_check(shape.count, shape.items, x->dtype));
    if (ag_array_size(x) == 0)
        return call_return(c, lazy_fill(g, number_int(0), x->dtype, shape.count, shape.items));
    lazy *places = lazy_arange(g, shape_size(shape.count, shape.items));
    lazy *repeated = lazy_take(g, as_vector(g, x), places, 0, AG_TAKE_WRAP);
    return call_return(c, lazy_reshape(g, repeated, shape.count, shape.items));
}

/* The variant is the axis. */
static ag_status run_mirror(call *c)
{
    lazy *x;
    TRY(arg_array(c, 0, &x));
    return call_return(c, lazy_flip(call_graph(c), x, c->function->variant));
}

static ag_status run_rot90(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    int64_t turns = 1;
    axis_list axes;
    axis_set unused;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &turns));
    TRY(arg_axes(c, 2, &axes));
    if (axes.axes && axes.count != 2)
        return FAIL(AG_ERR_SHAPE, "`axes` must name two axes");
    TRY(axes_resolve(2, axes.axes ? axes.axes : FIRST_AXES, x->ndim, &unused, axes.items));
    for (turns &= 3; turns > 0; turns--)
        x = swap_axes(g, lazy_flip(g, x, axes.items[1]), axes.items[0], axes.items[1]);
    return call_return(c, x);
}

#define ATLEAST(n)                                                                                 \
    {                                                                                              \
        "atleast_" #n "d(*arys): Adds axes of length 1, up to " #n, run_atleast,                   \
            AS_FUNCTION | TAKES_SEVERAL | MAKES_VIEW, n                                            \
    }
#define SPLIT(name, parameters, help, form)                                                        \
    {                                                                                              \
        name "(ary indices_or_sections" parameters "): " help, run_split,                          \
            AS_FUNCTION | MAKES_VIEW, form                                                         \
    }

const function assemble_functions[] = {
    ATLEAST(1),
    ATLEAST(2),
    ATLEAST(3),
    {"hstack(tup): Joins arrays side by side", run_stack, AS_FUNCTION, 1},
    {"vstack|row_stack(tup): Joins rows, or arrays of them", run_stack, AS_FUNCTION, 2},
    {"dstack(tup): Joins arrays along the third axis", run_stack, AS_FUNCTION, 3},
    {"column_stack(tup): Joins columns, or arrays of them", run_stack, AS_FUNCTION, COLUMNS},
    SPLIT("split", " axis?", "Cuts into equal parts, or at some indices", EQUALLY),
    SPLIT("array_split", " axis?", "As split, but the parts may differ by one", NEARLY_EQUALLY),
    SPLIT("hsplit", "", "As split, between columns", 1),
    SPLIT("vsplit", "", "As split, between rows", 2),
    SPLIT("dsplit", "", "As split, along the third axis", 3),
    {"append(arr values axis?): Joins two arrays, by default flattened", run_append, AS_FUNCTION,
     0},
    {"delete(arr obj axis?): Leaves out the slices at some indices", run_delete, AS_FUNCTION, 0},
    {"resize(a new_shape): Repeats or cuts the elements to fill a shape", run_resize, AS_FUNCTION,
     0},
    {"flipud(m): Reverses the rows' order", run_mirror, AS_FUNCTION | MAKES_VIEW, 0},
    {"fliplr(m): Reverses the columns' order", run_mirror, AS_FUNCTION | MAKES_VIEW, 1},
    {"rot90(m k? axes?): Turns by k right angles, anticlockwise", run_rot90,
     AS_FUNCTION | MAKES_VIEW, 0},
    {0},
};
