/* Norms and condition numbers. Magnitudes are scaled before they are raised to a power. */
#include "core/ops/table/call.h"
#include "routine.h"

#include <math.h>

static lazy *vector_norm(graph *g, lazy *x, double ord, const ag_reduce_options *over)
{
    lazy *sizes = APPLY1(ABS, x);
    if (!sizes)
        return NULL;
    if (ord == 0)
        return lazy_cast(g, reduce_or_zero(g, REDUCE_COUNT_NONZERO, x, over), sizes->dtype);
    if (ord == 1)
        return reduce_or_zero(g, REDUCE_SUM, sizes, over);
    reduce_kind extreme = ord > 0 ? REDUCE_MAX : REDUCE_MIN;
    if (isinf(ord))
        return reduce_or_zero(g, extreme, sizes, over);

    ag_reduce_options kept = *over;
    kept.keepdims = true;
    bool is_empty = shape_size(x->ndim, x->shape) == 0;
    lazy *scale = reduce_or_zero(g, is_empty ? REDUCE_SUM : extreme, sizes, &kept), *root;
    if (ord == 2) {
        scale = power_of_two_near(g, scale);
        lazy *squares = APPLY1(SQUARE, APPLY(DIVIDE, sizes, scale));
        root = APPLY1(SQRT, reduce_or_zero(g, REDUCE_SUM, squares, over));
    } else {
        lazy *is_usable = APPLY(LOGICAL_AND, APPLY1(ISFINITE, scale), scale);
        scale = lazy_where(g, is_usable, scale, weak_integer(g, 1));
        lazy *powers = APPLY(POWER, APPLY(DIVIDE, sizes, scale), weak_real(g, ord));
        root = APPLY(POWER, reduce_or_zero(g, REDUCE_SUM, powers, over), weak_real(g, 1 / ord));
    }
    return root ? APPLY(MULTIPLY, root, lazy_reshape(g, scale, root->ndim, root->shape)) : NULL;
}

/* As in NumPy, a half type is kept. */
static lazy *restore_half(graph *g, lazy *norm, ag_dtype of)
{
    return dtype_is_half(of) ? lazy_cast(g, norm, of) : norm;
}

ag_status ag_vector_norm(const ag_array *x, const ag_vector_norm_options *options, ag_array **out)
{
    REQUIRE(x);
    ag_vector_norm_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    double ord = chosen.ord ? *chosen.ord : 2;
    if (isnan(ord))
        return FAIL(AG_ERR_ARGUMENT, "the order of a norm cannot be NaN");
    const ag_reduce_options over = {.size = sizeof over,
                                    .axes = chosen.axes,
                                    .axis_count = chosen.axis_count,
                                    .keepdims = chosen.keepdims};
    graph g;
    graph_begin(&g, x->queue);
    lazy *values = lazy_cast(&g, lazy_array(&g, x), working_type(&g, x->dtype));
    return deliver_one(&g, restore_half(&g, vector_norm(&g, values, ord, &over), x->dtype), out);
}

static lazy *matrix_norm(graph *g, lazy *a, ag_matrix_ord ord)
{
    bool is_least = ord == AG_ORD_MINUS_1 || ord == AG_ORD_MINUS_2 || ord == AG_ORD_MINUS_INF;
    reduce_kind extreme = is_least ? REDUCE_MIN : REDUCE_MAX;
    switch (ord) {
    case AG_ORD_DEFAULT:
    case AG_ORD_FROBENIUS:
        return vector_norm(g, a, 2, AG_OPTIONS(ag_reduce_options, AG_AXES(-2, -1)));
    case AG_ORD_NUCLEAR:
        return reduce_along(g, REDUCE_SUM, find_singular_values(g, a).results[1], -1, false);
    case AG_ORD_2:
    case AG_ORD_MINUS_2:
        return reduce_along(g, extreme, find_singular_values(g, a).results[1], -1, false);
    default: {
        int summed = ord == AG_ORD_1 || ord == AG_ORD_MINUS_1 ? -2 : -1;
        lazy *sums = reduce_along(g, REDUCE_SUM, APPLY1(ABS, a), summed, false);
        return reduce_along(g, extreme, sums, -1, false);
    }
    }
}

static ag_status read_options(const ag_matrix_norm_options *options, ag_matrix_norm_options *chosen)
{
    TRY(options_read(options, chosen, sizeof *chosen));
    if ((unsigned)chosen->ord > AG_ORD_MINUS_INF)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_matrix_ord", (int)chosen->ord);
    return AG_OK;
}

static lazy *keep_axes(graph *g, lazy *x, const ag_matrix_norm_options *options)
{
    return options->keepdims ? with_axis(g, with_axis(g, x, -1), -1) : x;
}

static lazy *lazy_matrix_norm(graph *g, const ag_array *a, const ag_matrix_norm_options *options)
{
    lazy *norm = matrix_norm(g, read_matrices(g, "matrix_norm", a, ANY_MATRIX), options->ord);
    return restore_half(g, keep_axes(g, norm, options), a->dtype);
}

ag_status ag_matrix_norm(const ag_array *a, const ag_matrix_norm_options *options, ag_array **out)
{
    REQUIRE(a);
    ag_matrix_norm_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    return deliver_one(&g, lazy_matrix_norm(&g, a, &chosen), out);
}

static bool is_spectral(ag_matrix_ord ord)
{
    return ord == AG_ORD_DEFAULT || ord == AG_ORD_2 || ord == AG_ORD_MINUS_2;
}

/* The matrix is scaled first, so that its inverse does not overflow for its size alone. */
static lazy *find_condition(graph *g, lazy *a, ag_matrix_ord ord)
{
    const ag_reduce_options *both =
        AG_OPTIONS(ag_reduce_options, AG_AXES(-2, -1), .keepdims = true);
    a = APPLY(DIVIDE, a, power_of_two_near(g, reduce_or_zero(g, REDUCE_MAX, APPLY1(ABS, a), both)));
    outcome o;
    lazy *ratio;
    if (is_spectral(ord)) {
        o = find_singular_values(g, a);
        lazy *first = at_index(g, o.results[1], -1, 0), *last = at_index(g, o.results[1], -1, -1);
        ratio = ord == AG_ORD_MINUS_2 ? APPLY(DIVIDE, last, first) : APPLY(DIVIDE, first, last);
    } else {
        o = routine_run(g, &(problem){.routine = AG_ROUTINE_INV, .a = a});
        lazy *norm = matrix_norm(g, a, ord);
        ratio = APPLY(MULTIPLY, norm, matrix_norm(g, o.results[0], ord));
    }
    lazy *is_finite = APPLY(GREATER_EQUAL, o.info, weak_integer(g, AG_INFO_OK));
    lazy *is_singular = APPLY(LOGICAL_AND, is_finite, APPLY1(ISNAN, ratio));
    return lazy_where(g, is_singular, weak_real(g, INFINITY), ratio);
}

ag_status ag_cond(const ag_array *a, const ag_matrix_norm_options *options, ag_array **out)
{
    REQUIRE(a);
    ag_matrix_norm_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    lazy *x = read_matrices(&g, "cond", a, is_spectral(chosen.ord) ? ANY_MATRIX : SQUARE_MATRIX);
    if (x && (rows_of(x) == 0 || columns_of(x) == 0))
        graph_check(&g, FAIL(AG_ERR_SHAPE, "cond is not defined for empty matrices"));
    lazy *ratio = keep_axes(&g, find_condition(&g, x, chosen.ord), &chosen);
    return deliver_one(&g, ratio, out);
}

static ag_status arg_matrix_ord(call *c, int index, ag_matrix_ord *ord)
{
    static const double numbers[] = {
        [AG_ORD_1] = 1,        [AG_ORD_2] = 2,        [AG_ORD_INF] = INFINITY,
        [AG_ORD_MINUS_1] = -1, [AG_ORD_MINUS_2] = -2, [AG_ORD_MINUS_INF] = -INFINITY,
    };
    if (!arg_given(c, index))
        return AG_OK;
    if (c->args[index]->kind == VALUE_STRING) {
        int choice = 0;
        TRY(arg_choice(c, index, AG_LIST(const char *, "fro", "nuc"), &choice));
        *ord = AG_ORD_FROBENIUS + choice;
        return AG_OK;
    }
    double number = 0;
    TRY(arg_real(c, index, &number));
    for (*ord = AG_ORD_1; *ord < ARRAY_LENGTH(numbers); ++*ord)
        if (numbers[*ord] == number)
            return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "the order of a matrix norm is 'fro', 'nuc', or 1, 2 or inf with "
                                 "either sign");
}

/* Both `norm` and `vector_norm` have the parameters x, ord, axis, keepdims. */
static ag_status run_vector_norm(call *c)
{
    const ag_array *x;
    axis_list axes;
    double ord = 2;
    ag_vector_norm_options options = {.size = sizeof options, .ord = &ord};
    TRY(arg_real(c, 1, &ord));
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_bool(c, 3, &options.keepdims));
    TRY(arg_array(c, 0, &x));
    options.axes = axes.axes;
    options.axis_count = axes.count;
    return ag_vector_norm(x, &options, c->out);
}

enum { MATRIX_NORM, COND };

static ag_status run_matrix_norm(call *c)
{
    const ag_array *a;
    ag_matrix_norm_options options = {.size = sizeof options};
    TRY(arg_matrix_ord(c, 1, &options.ord));
    TRY(arg_bool(c, 2, &options.keepdims));
    TRY(arg_array(c, 0, &a));
    return (c->function->variant == COND ? ag_cond : ag_matrix_norm)(a, &options, c->out);
}

static ag_status norm_over_two_axes(call *c, lazy *x, const axis_list *axes)
{
    graph *g = call_graph(c);
    ag_matrix_norm_options options = {.size = sizeof options};
    TRY(arg_matrix_ord(c, 1, &options.ord));
    TRY(arg_bool(c, 3, &options.keepdims));
    const int first_two[] = {0, 1}, last_two[] = {-2, -1},
              *pair = axes->axes ? axes->axes : first_two;
    lazy *matrices = lazy_move_axes(g, x, 2, pair, last_two);
    lazy *norms = matrices ? lazy_matrix_norm(g, matrices, &options) : NULL;
    return call_return(c, options.keepdims ? lazy_move_axes(g, norms, 2, last_two, pair) : norms);
}

static ag_status run_norm(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_array(c, 0, &x));
    int count = axes.axes ? axes.count : x->ndim;
    if (count == 1 || (!arg_given(c, 1) && (!axes.axes || count == 2)))
        return run_vector_norm(c);
    if (count == 2)
        return norm_over_two_axes(c, x, &axes);
    return FAIL(AG_ERR_SHAPE, "norm takes one axis or two, not %d: use vector_norm", count);
}

const function norm_functions[] = {
    {"norm(x|a ord? axis? keepdims?): The norm of a vector or a matrix", run_norm,
     AS_FUNCTION | IN_BOTH_LINALGS, 0},
    {"vector_norm(x * ord? axis? keepdims?): The norm of the elements along any axes",
     run_vector_norm, AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"matrix_norm(x * ord? keepdims?): The norm of each matrix, by default Frobenius's",
     run_matrix_norm, AS_FUNCTION | IN_NUMPY_LINALG, MATRIX_NORM},
    {"cond(x p?): The condition number", run_matrix_norm, AS_FUNCTION | IN_NUMPY_LINALG, COND},
    {0},
};
