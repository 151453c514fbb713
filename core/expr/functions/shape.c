/* Asking about an array's shape, viewing it in another, and rearranging its elements. */
#include "core/expr/call.h"

#include <stdlib.h>

enum { ASK_SHAPE, ASK_NDIM, ASK_SIZE, ASK_DTYPE, ASK_LENGTH };

static ag_status return_shape(call *c, lazy *x)
{
    sequence *shape;
    TRY(sequence_new(call_heap(c), x->ndim, &shape));
    for (int d = 0; d < x->ndim; d++)
        shape->items[d] = value_of_integer(x->shape[d]);
    return sequence_seal(shape, VALUE_TUPLE, &c->result);
}

static ag_status run_ask(call *c)
{
    int question = c->function->variant;
    if (question == ASK_LENGTH && value_is_sequence(c->args[0])) {
        c->result = value_of_integer(c->args[0]->sequence->count);
        return AG_OK;
    }
    lazy *x;
    TRY(arg_array(c, 0, &x));
    if (question == ASK_SHAPE)
        return return_shape(c, x);
    if (question == ASK_LENGTH && x->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "a number or a 0-d array has no length");
    if (question == ASK_DTYPE)
        c->result = (value){.kind = VALUE_DTYPE, .dtype = x->dtype};
    else if (question == ASK_SIZE)
        c->result = value_of_integer(shape_size(x->ndim, x->shape));
    else
        c->result = value_of_integer(question == ASK_NDIM ? x->ndim : x->shape[0]);
    return AG_OK;
}

static ag_status run_reshape(call *c)
{
    const ag_array *x;
    TRY(arg_array(c, 0, &x));
    integers shape = {1, {ag_array_size(x)}};
    TRY(arg_integers(c, 1, &shape));
    return ag_reshape(x, shape.count, shape.items, c->out);
}

enum { TRANSPOSE, FLIP };

static ag_status run_reorder(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    return (c->function->variant == FLIP ? ag_flip : ag_transpose)(x, axes.count, axes.axes,
                                                                   c->out);
}

static ag_status run_matrix_transpose(call *c)
{
    const ag_array *x;
    TRY(arg_array(c, 0, &x));
    return ag_matrix_transpose(x, c->out);
}

/* Unlike axes_resolve, takes a missing list as an empty one. */
static ag_status resolve_axes(int ndim, axis_list *list, axis_set *set)
{
    return axes_resolve(list->count, list->items, ndim, set, list->items);
}

static ag_status run_swapaxes(call *c)
{
    const ag_array *x;
    int first = 0, second = 0;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axis(c, 1, &first));
    TRY(arg_axis(c, 2, &second));
    return array_swap_axes(x, first, second, c->out);
}

static ag_status run_moveaxis(call *c)
{
    const ag_array *x;
    axis_list from, to;
    axis_set moved, taken;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &from));
    TRY(arg_axes(c, 2, &to));
    if (from.count != to.count)
        return FAIL(AG_ERR_SHAPE, "`source` and `destination` must name as many axes");
    TRY(resolve_axes(x->ndim, &from, &moved));
    TRY(resolve_axes(x->ndim, &to, &taken));
    int order[AG_MAX_DIMS];
    for (int i = 0; i < from.count; i++)
        order[to.items[i]] = from.items[i];
    for (int d = 0; d < x->ndim; d++)
        if (!axis_set_has(taken, d)) {
            order[d] = __builtin_ctz(~moved);
            moved |= 1U << order[d];
        }
    return ag_transpose(x, x->ndim, order, c->out);
}

/* Indexes the axes in the set with `special`, and takes the others whole. */
static ag_status index_axes(call *c, const ag_array *x, int count, axis_set set, ag_index special)
{
    ag_index indices[AG_MAX_DIMS];
    for (int d = 0; d < count; d++)
        indices[d] = axis_set_has(set, d) ? special : (ag_index)AG_ALL;
    return ag_slice(x, count, indices, c->out);
}

static ag_status run_expand_dims(call *c)
{
    const ag_array *x;
    axis_list axes;
    axis_set added;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    axes.count = axes.axes ? axes.count : 1; /* axis 0 */
    TRY(shape_check_ndim(x->ndim + axes.count));
    TRY(resolve_axes(x->ndim + axes.count, &axes, &added));
    return index_axes(c, x, x->ndim + axes.count, added, (ag_index)AG_NEW_AXIS);
}

static ag_status run_squeeze(call *c)
{
    const ag_array *x;
    axis_list axes;
    axis_set dropped;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    TRY(resolve_axes(x->ndim, &axes, &dropped));
    for (int d = 0; d < x->ndim; d++) {
        if (!axes.axes && x->shape[d] == 1)
            dropped |= 1U << d;
        else if (axis_set_has(dropped, d) && x->shape[d] != 1)
            return FAIL(AG_ERR_SHAPE, "axis %d of shape %s cannot be squeezed: it is not 1 long", d,
                        shape_format(x->ndim, x->shape).text);
    }
    return index_axes(c, x, x->ndim, dropped, (ag_index)AG_AT(0));
}

static ag_status run_broadcast_to(call *c)
{
    const ag_array *x;
    integers shape = {0};
    TRY(arg_array(c, 0, &x));
    TRY(arg_integers(c, 1, &shape));
    return ag_broadcast_to(x, shape.count, shape.items, c->out);
}

/* The variant is the first of the two default axes. */
static ag_status run_diagonal(call *c)
{
    const ag_array *x;
    int64_t offset = 0;
    int axis1 = c->function->variant, axis2 = axis1 + 1;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &offset));
    TRY(arg_axis(c, 2, &axis1));
    TRY(arg_axis(c, 3, &axis2));
    return ag_diagonal(x, offset, axis1, axis2, c->out);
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
    TRY(value_items(call_heap(c), c->args[0], &items));
    const ag_array **parts = calloc(items->count + 1, sizeof *parts);
    ag_status status = parts ? AG_OK : FAIL_NO_MEMORY();
    for (int i = 0; i < items->count && status == AG_OK; i++)
        status = read_part(call_heap(c), &items->items[i], flatten, &parts[i]);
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

/* A matrix's diagonal, or the matrix that has a vector for its diagonal. */
static ag_status run_diag(call *c)
{
    const ag_array *v;
    int k = 0;
    TRY(arg_axis(c, 1, &k));
    TRY(arg_array(c, 0, &v));
    if (v->ndim == 2)
        return ag_diagonal(v, k, 0, 1, c->out);
    if (v->ndim != 1)
        return FAIL(AG_ERR_SHAPE, "diag takes a vector or a matrix, not the shape %s",
                    shape_format(v->ndim, v->shape).text);
    uint64_t n = (uint64_t)v->shape[0] + (k < 0 ? -k : k);
    ag_array *matrix = NULL, *diagonal;
    TRY(ag_zeros(call_queue(c), v->dtype, AG_SHAPE((int64_t)n, (int64_t)n), &matrix));
    TRY(value_adopt(call_heap(c), matrix, &c->result));
    TRY(ag_diagonal(matrix, k, 0, 1, &diagonal));
    ag_status status = ag_copy(v, &diagonal);
    ag_array_release(diagonal);
    return status;
}

const function shape_functions[] = {
    {"shape", "a", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_SHAPE},
    {"ndim", "a", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_NDIM},
    {"size", "a", run_ask, AS_FUNCTION | AS_ATTRIBUTE, ASK_SIZE},
    {"dtype", "a", run_ask, AS_ATTRIBUTE, ASK_DTYPE},
    {"len", "a", run_ask, AS_FUNCTION, ASK_LENGTH},
    {"reshape", "a|x shape|newshape", run_reshape, AS_FUNCTION | MAKES_VIEW, 0},
    {"reshape", "a *shape", run_reshape, AS_METHOD | MAKES_VIEW, 0},
    {"ravel", "a", run_reshape, AS_EITHER | MAKES_VIEW, 0},
    {"flatten", "a", run_reshape, AS_METHOD, 0},
    {"transpose|permute_dims", "a|x axes?", run_reorder, AS_FUNCTION | MAKES_VIEW, TRANSPOSE},
    {"transpose", "a *axes?", run_reorder, AS_METHOD | MAKES_VIEW, TRANSPOSE},
    {"T", "a", run_reorder, AS_ATTRIBUTE | MAKES_VIEW, TRANSPOSE},
    {"flip", "m|x axis?", run_reorder, AS_FUNCTION | MAKES_VIEW, FLIP},
    {"matrix_transpose", "x", run_matrix_transpose, AS_FUNCTION | MAKES_VIEW, 0},
    {"mT", "x", run_matrix_transpose, AS_ATTRIBUTE | MAKES_VIEW, 0},
    {"swapaxes", "a axis1 axis2", run_swapaxes, AS_EITHER | MAKES_VIEW, 0},
    {"moveaxis", "a|x source destination", run_moveaxis, AS_FUNCTION | MAKES_VIEW, 0},
    {"expand_dims", "a|x axis?", run_expand_dims, AS_FUNCTION | MAKES_VIEW, 0},
    {"squeeze", "a|x axis?", run_squeeze, AS_EITHER | MAKES_VIEW, 0},
    {"broadcast_to", "array|x shape", run_broadcast_to, AS_FUNCTION | MAKES_VIEW, 0},
    {"diagonal", "a offset? axis1? axis2?", run_diagonal, AS_EITHER | MAKES_VIEW, 0},
    {"diagonal", "x * offset?", run_diagonal, AS_LINALG | MAKES_VIEW, -2},
    {"diag", "v k?", run_diag, AS_FUNCTION | MAKES_VIEW, 0},
    {"concatenate|concat", "arrays axis?", run_join, AS_FUNCTION, CONCATENATE},
    {"stack", "arrays axis?", run_join, AS_FUNCTION, STACK},
    {"roll", "a|x shift axis?", run_roll, AS_FUNCTION, 0},
    {"tril", "m|x k?", run_triangle, AS_FUNCTION, LOWER},
    {"triu", "m|x k?", run_triangle, AS_FUNCTION, UPPER},
    {0},
};
