/* Norms and condition numbers. Magnitudes are scaled before they are raised to a power. */
#include "routine.h"

#include <math.h>

static lazy *vector_norm(graph *g, lazy *x, double ord, const ag_reduce_options *over)
{
    lazy *sizes = APPLY1(ABS, x);
    if (!sizes)
        return NULL;
    if (ord == 0)
        return lazy_cast(g, reduced(g, REDUCE_COUNT_NONZERO, x, over), sizes->dtype);
    if (ord == 1)
        return reduced(g, REDUCE_SUM, sizes, over);
    reduce_kind extreme = ord > 0 ? REDUCE_MAX : REDUCE_MIN;
    if (isinf(ord))
        return reduced(g, extreme, sizes, over);

    ag_reduce_options kept = *over;
    kept.keepdims = true;
    bool is_empty = shape_size(x->ndim, x->shape) == 0;
    lazy *scale = reduced(g, is_empty ? REDUCE_SUM : extreme, sizes, &kept), *root;
    if (ord == 2) {
        scale = power_of_two_near(g, scale);
        lazy *squares = APPLY1(SQUARE, APPLY(DIVIDE, sizes, scale));
        root = APPLY1(SQRT, reduced(g, REDUCE_SUM, squares, over));
    } else {
        lazy *is_usable = APPLY(LOGICAL_AND, APPLY1(ISFINITE, scale), scale);
        scale = lazy_where(g, is_usable, scale, weak_integer(g, 1));
        lazy *powers = APPLY(POWER, APPLY(DIVIDE, sizes, scale), weak_real(g, ord));
        root = APPLY(POWER, reduced(g, REDUCE_SUM, powers, over), weak_real(g, 1 / ord));
    }
    return root ? APPLY(MULTIPLY, root, lazy_reshape(g, scale, root->ndim, root->shape)) : NULL;
}

/* As in NumPy, a half type is kept. */
static ag_status deliver_norm(graph *g, lazy *norm, ag_dtype of, ag_array **out)
{
    return deliver_one(g, dtype_is_half(of) ? lazy_cast(g, norm, of) : norm, out);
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
    return deliver_norm(&g, vector_norm(&g, values, ord, &over), x->dtype, out);
}

static lazy *matrix_norm(graph *g, lazy *a, ag_matrix_ord ord)
{
    reduce_kind extreme = ord >= AG_ORD_MINUS_1 ? REDUCE_MIN : REDUCE_MAX;
    switch (ord) {
    case AG_ORD_DEFAULT:
    case AG_ORD_FROBENIUS:
        return vector_norm(g, a, 2, AG_OPTIONS(ag_reduce_options, AG_AXES(-2, -1)));
    case AG_ORD_NUCLEAR:
        return reduced_along(g, REDUCE_SUM, singular_values(g, a).results[1], -1, false);
    case AG_ORD_2:
    case AG_ORD_MINUS_2:
        return reduced_along(g, extreme, singular_values(g, a).results[1], -1, false);
    default: {
        int summed = ord == AG_ORD_1 || ord == AG_ORD_MINUS_1 ? -2 : -1;
        lazy *sums = reduced_along(g, REDUCE_SUM, APPLY1(ABS, a), summed, false);
        return reduced_along(g, extreme, sums, -1, false);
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

static lazy *with_kept_axes(graph *g, lazy *x, const ag_matrix_norm_options *options)
{
    return options->keepdims ? with_axis(g, with_axis(g, x, -1), -1) : x;
}

ag_status ag_matrix_norm(const ag_array *a, const ag_matrix_norm_options *options, ag_array **out)
{
    REQUIRE(a);
    ag_matrix_norm_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    lazy *norm = matrix_norm(&g, read_matrices(&g, "matrix_norm", a, ANY_MATRIX), chosen.ord);
    return deliver_norm(&g, with_kept_axes(&g, norm, &chosen), a->dtype, out);
}

static bool is_spectral(ag_matrix_ord ord)
{
    return ord == AG_ORD_DEFAULT || ord == AG_ORD_2 || ord == AG_ORD_MINUS_2;
}

/* The matrix is scaled first, so that its inverse does not overflow for its size alone. */
static lazy *condition(graph *g, lazy *a, ag_matrix_ord ord)
{
    const ag_reduce_options *both =
        AG_OPTIONS(ag_reduce_options, AG_AXES(-2, -1), .keepdims = true);
    a = APPLY(DIVIDE, a, power_of_two_near(g, reduced(g, REDUCE_MAX, APPLY1(ABS, a), both)));
    outcome o;
    lazy *ratio;
    if (is_spectral(ord)) {
        o = singular_values(g, a);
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
    lazy *ratio = with_kept_axes(&g, condition(&g, x, chosen.ord), &chosen);
    return deliver_one(&g, ratio, out);
}
