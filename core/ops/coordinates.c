/* Making arrays of indices, and choosing by conditions. Only text has these. */
#include "indexing.h"

static ag_status run_indices(call *c)
{
    graph *g = call_graph(c);
    integers shape = {0};
    ag_dtype dtype = AG_I64;
    lazy *grids[AG_MAX_DIMS];
    TRY(arg_integers(c, 0, &shape));
    TRY(arg_dtype(c, 1, &dtype));
    for (int d = 0; d < shape.count; d++) {
        int64_t strides[AG_MAX_DIMS] = {0};
        strides[d] = 1;
        grids[d] = lazy_cast(g, lazy_iota(g, shape.count, shape.items, 0, strides), dtype);
    }
    return call_return(c, CALL_PUBLIC(ag_stack, shape.count, grids, 0));
}

/* As int64, and in range. Unlike a subscript, these do not count from the end. */
static lazy *read_coordinates(graph *g, const char *name, lazy *given, int64_t extent,
                              ag_take_mode mode)
{
    if (mode == AG_TAKE_RAISE &&
        fetch_any(g, "checking the range of indices", "use // and %, or a mode",
                  APPLY(LESS, given, weak_integer(g, 0))))
        return REFUSE(AG_ERR_INDEX, "%s takes no negative index", name);
    return bring_into_range(g, lazy_cast(g, check_indices(g, name, given, extent, mode), AG_I64),
                            extent, mode);
}

static ag_status run_unravel_index(call *c)
{
    graph *g = call_graph(c);
    lazy *places, *indices[AG_MAX_DIMS];
    integers shape = {0};
    TRY(arg_array(c, 0, &places));
    TRY(arg_integers(c, 1, &shape));
    TRY(shape_check(shape.count, shape.items, AG_BOOL));
    const int64_t size = shape_size(shape.count, shape.items);
    places = read_coordinates(g, "unravel_index", places, size, AG_TAKE_RAISE);
    for (int d = 0; d < shape.count; d++)
        indices[d] = lazy_copy(g, unravel_axis(g, places, shape.count, shape.items, d));
    return call_return_tuple(c, shape.count, indices);
}

static ag_status run_ravel_multi_index(call *c)
{
    graph *g = call_graph(c);
    sequence *indices;
    integers shape = {0};
    ag_take_mode mode;
    TRY(arg_arrays(c, 0, &indices));
    TRY(arg_integers(c, 1, &shape));
    TRY(arg_take_mode(c, 2, &mode));
    TRY(shape_check(shape.count, shape.items, AG_BOOL));
    if (indices->count != shape.count)
        return FAIL(AG_ERR_SHAPE, "there must be an array of indices for each of the %d axes",
                    shape.count);
    lazy *places = weak_integer(g, 0);
    for (int d = 0; d < shape.count; d++) {
        lazy *index =
            read_coordinates(g, "ravel_multi_index", indices->items[d].array, shape.items[d], mode);
        places = APPLY(ADD, APPLY(MULTIPLY, places, weak_integer(g, shape.items[d])), index);
    }
    return call_return(c, places);
}

/* How many of a matrix's elements lie on or below diagonal k. */
static int64_t count_lower(int64_t rows, int64_t columns, int64_t k)
{
    const int64_t first = k < 0 ? -k : 0, full = columns - k < 0 ? 0 : columns - k;
    const int64_t sloping = (full < rows ? full : rows) - first;
    return (sloping > 0 ? sloping * (2 * (first + k) + sloping + 1) / 2 : 0) +
           (rows > full ? (rows - full) * columns : 0);
}

static lazy *mark_lower(graph *g, int64_t rows, int64_t columns, int64_t k)
{
    lazy *diagonals = lazy_iota(g, AG_SHAPE(rows, columns), 0, AG_ITEMS_(int64_t, -1, 1));
    return APPLY(LESS_EQUAL, diagonals, weak_integer(g, k));
}

enum { LOWER, UPPER };

static ag_status run_triangle_indices(call *c)
{
    graph *g = call_graph(c);
    const bool is_upper = c->function->variant == UPPER;
    int64_t shape[2] = {0};
    int k = 0;
    TRY(arg_integer(c, 0, &shape[0]));
    TRY(arg_axis(c, 1, &k));
    shape[1] = shape[0];
    TRY(arg_integer(c, 2, &shape[1]));
    TRY(shape_check(2, shape, AG_I64));
    lazy *mask = mark_lower(g, shape[0], shape[1], k - is_upper);
    const int64_t lower = shape_size(2, shape) ? count_lower(shape[0], shape[1], k - is_upper) : 0;
    const sizing s = {.length = is_upper ? shape_size(2, shape) - lower : lower};
    lazy *places = lazy_flatnonzero(g, is_upper ? APPLY1(LOGICAL_NOT, mask) : mask, s);
    return call_return_tuple(c, AG_LIST(lazy *, unravel_axis(g, places, 2, shape, 0),
                                        unravel_axis(g, places, 2, shape, 1)));
}

static ag_status run_tri(call *c)
{
    graph *g = call_graph(c);
    int64_t rows = 0, k = 0;
    ag_dtype dtype = in_double(g, AG_F32);
    TRY(arg_integer(c, 0, &rows));
    int64_t columns = rows;
    TRY(arg_integer(c, 1, &columns));
    TRY(arg_integer(c, 2, &k));
    TRY(arg_dtype(c, 3, &dtype));
    return call_return(c, lazy_cast(g, mark_lower(g, rows, columns, k), dtype));
}

static ag_status run_diag_indices(call *c)
{
    int64_t n = 0;
    int ndim = 2;
    lazy *indices[AG_MAX_DIMS];
    TRY(arg_integer(c, 0, &n));
    TRY(arg_axis(c, 1, &ndim));
    TRY(shape_check_ndim(ndim));
    for (int d = 0; d < ndim; d++)
        indices[d] = lazy_arange(call_graph(c), n);
    return call_return_tuple(c, ndim, indices);
}

static ag_status run_fill_diagonal(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *values;
    TRY(arg_target(c, &x));
    TRY(arg_operand(c, 1, &values));
    if (x->ndim != 2)
        return FAIL(AG_ERR_SHAPE, "fill_diagonal takes a matrix");
    return selection_write(g, (selection){.view = lazy_diagonal(g, x, 0, 0, 1)}, values,
                           AG_UPDATE_ASSIGN);
}

static ag_status run_copyto(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *values, *condition = NULL;
    TRY(arg_target(c, &x));
    TRY(arg_operand(c, 1, &values));
    TRY(arg_optional_array(c, 2, &condition));
    TRY(check_assignment(x, values, true));
    values = lazy_cast(g, values, x->dtype);
    return selection_write(g, (selection){.view = x},
                           condition ? lazy_where(g, condition, values, x) : values,
                           AG_UPDATE_ASSIGN);
}

/* The first condition that holds decides. */
static ag_status run_select(call *c)
{
    graph *g = call_graph(c);
    sequence *conditions;
    const sequence *choices;
    lazy *chosen = weak_integer(g, 0), *choice;
    TRY(arg_arrays(c, 0, &conditions));
    TRY(value_items(c->heap, c->args[1], &choices));
    if (arg_given(c, 2))
        TRY(arg_operand(c, 2, &chosen));
    if (conditions->count != choices->count)
        return FAIL(AG_ERR_SHAPE, "select needs as many choices as conditions");
    /* Each plain number must take the type of all the arrays. */
    for (int pass = 0; pass < 2; pass++)
        for (int i = choices->count - 1; i >= 0; i--) {
            TRY(value_to_operand(c->heap, &choices->items[i], &choice));
            if (pass == 1)
                chosen = lazy_where(g, conditions->items[i].array, choice, chosen);
            else if (!choice->is_weak)
                chosen = lazy_where(g, weak_integer(g, 1), chosen,
                                    lazy_fill(g, number_int(0), choice->dtype, 0, NULL));
        }
    return call_return(c, chosen);
}

const function coordinate_functions[] = {
    {"indices(dimensions dtype?): For each axis of a shape, every element's index", run_indices,
     AS_FUNCTION, 0},
    {"unravel_index(indices shape): Turns places in a flattened array into indices",
     run_unravel_index, AS_FUNCTION, 0},
    {"ravel_multi_index(multi_index dims mode?): The inverse of unravel_index",
     run_ravel_multi_index, AS_FUNCTION, 0},
    {"tril_indices(n k? m?): The rows and columns of a lower triangle", run_triangle_indices,
     AS_FUNCTION, LOWER},
    {"triu_indices(n k? m?): The rows and columns of an upper triangle", run_triangle_indices,
     AS_FUNCTION, UPPER},
    {"diag_indices(n ndim?): The indices of a diagonal", run_diag_indices, AS_FUNCTION, 0},
    {"tri(N M? k? dtype?): A matrix with ones on and below diagonal k", run_tri, AS_FUNCTION, 0},
    {"fill_diagonal(a val): Assigns to a matrix's diagonal", run_fill_diagonal,
     AS_FUNCTION | MAKES_VIEW | ASSIGNS, 0},
    {"copyto(dst src * where?): Assigns to an array, where a condition holds", run_copyto,
     AS_FUNCTION | MAKES_VIEW | ASSIGNS, 0},
    {"select(condlist choicelist default?): The choice of the first condition that holds",
     run_select, AS_FUNCTION, 0},
    {0},
};
