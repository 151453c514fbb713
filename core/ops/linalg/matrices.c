#include "matrices.h"

#include "core/runtime/queue.h"

ag_dtype working_type(const graph *g, ag_dtype dtype)
{
    if (dtype_is_inexact(dtype))
        return dtype_promote(dtype, AG_F32);
    return dtype_on_device(g->queue->context.info, AG_F64);
}

lazy *check_matrices(graph *g, const char *name, const ag_array *a, matrix_form form)
{
    lazy *x = lazy_array(g, a);
    if (!x || (x->ndim >= 2 && (form == ANY_MATRIX || rows_of(x) == columns_of(x))))
        return x;
    graph_check(g, FAIL(AG_ERR_SHAPE, "%s needs %smatrices in the last two axes, not the shape %s",
                        name, form == SQUARE_MATRIX ? "square " : "",
                        shape_format(a->ndim, a->shape).text));
    return NULL;
}

lazy *read_matrices(graph *g, const char *name, const ag_array *a, matrix_form form)
{
    return lazy_cast(g, check_matrices(g, name, a, form), working_type(g, a->dtype));
}

static ag_status check_sides(const char *name, lazy *a, lazy *b)
{
    int ndim = 0;
    int64_t batch[AG_MAX_DIMS];
    bool fits = b->ndim > 0 && rows_of(a) == (b->ndim == 1 ? b->shape[0] : rows_of(b));
    if (fits && shape_broadcast(&ndim, batch, a->ndim - 2, a->shape) == AG_OK &&
        shape_broadcast(&ndim, batch, b->ndim > 2 ? b->ndim - 2 : 0, b->shape) == AG_OK)
        return AG_OK;
    return FAIL(AG_ERR_SHAPE, "%s cannot take matrices %s with right-hand sides %s: %s", name,
                shape_format(a->ndim, a->shape).text, shape_format(b->ndim, b->shape).text,
                fits ? ag_error_message()
                     : "give one vector, or matrices, with as many rows as the first has");
}

linear_system read_system(graph *g, const char *name, const ag_array *a, matrix_form form,
                          const ag_array *b)
{
    lazy *left = check_matrices(g, name, a, form), *right = lazy_array(g, b);
    if (!left || !right || !graph_check(g, check_sides(name, left, right)))
        return (linear_system){0};
    ag_dtype dtype = dtype_promote(working_type(g, a->dtype), working_type(g, b->dtype));
    bool is_vector = b->ndim == 1;
    left = lazy_cast(g, left, dtype);
    right = lazy_cast(g, is_vector ? with_axis(g, right, -1) : right, dtype);
    return left && right ? (linear_system){left, right, is_vector} : (linear_system){0};
}

lazy *transpose(graph *g, lazy *x)
{
    return swap_axes(g, x, -2, -1);
}

lazy *conjugate(graph *g, lazy *x)
{
    return x && dtype_is_complex(x->dtype) ? APPLY1(CONJ, x) : x;
}

lazy *conjugate_transpose(graph *g, lazy *x)
{
    return transpose(g, conjugate(g, x));
}

lazy *on_diagonal(graph *g, int64_t n)
{
    lazy *distance = lazy_iota(g, AG_SHAPE(n, n), 0, AG_ITEMS_(int64_t, -1, 1));
    return APPLY(EQUAL, distance, weak_integer(g, 0));
}

lazy *power_of_two_near(graph *g, lazy *magnitudes)
{
    if (!magnitudes)
        return NULL;
    int limit = (magnitudes->dtype == AG_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    lazy *exponent = APPLY1(FLOOR, APPLY1(LOG2, magnitudes));
    return APPLY1(EXP2, lazy_clip(g, exponent, weak_real(g, -limit), weak_real(g, limit)));
}
