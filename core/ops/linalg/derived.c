/* Problems that are brought to a standard one: tensor equations, and a @ x = w * b @ x. */
#include "results.h"
#include "routine.h"

/* a as a square matrix, whose rows are its first `count` axes. */
static lazy *as_square(graph *g, const char *name, lazy *a, int count)
{
    if (count < 0 || count > a->ndim ||
        shape_size(count, a->shape) != shape_size(a->ndim - count, a->shape + count))
        return REFUSE(AG_ERR_SHAPE,
                      "%s needs the first %d axes of %s to have as many elements as the rest", name,
                      count, shape_format(a->ndim, a->shape).text);
    const int64_t n = shape_size(count, a->shape);
    return lazy_reshape(g, a, AG_SHAPE(n, n));
}

ag_status ag_tensorsolve(const ag_array *a, const ag_array *b, ag_array **out, ag_array **info)
{
    REQUIRE(a);
    REQUIRE(b);
    graph g;
    graph_begin(&g, a->queue);
    lazy *square = as_square(&g, "tensorsolve", a, b->ndim),
         *vector = as_vector(&g, lazy_array(&g, b));
    if (g.status != AG_OK)
        return graph_end(&g, g.status);
    const linear_system s = read_system(&g, "tensorsolve", square, SQUARE_MATRIX, vector);
    const outcome o = routine_run(&g, &(problem){.routine = AG_ROUTINE_SOLVE, .a = s.a, .b = s.b});
    lazy *x = lazy_reshape(&g, o.results[0], a->ndim - b->ndim, a->shape + b->ndim);
    return deliver_checked(&g, "tensorsolve", DELIVERIES({x, out}, {o.info, info}));
}

ag_status ag_tensorinv(const ag_array *a, int count, ag_array **out, ag_array **info)
{
    REQUIRE(a);
    graph g;
    graph_begin(&g, a->queue);
    lazy *square = lazy_cast(&g, as_square(&g, "tensorinv", a, count), working_type(&g, a->dtype));
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; square && d < a->ndim; d++)
        shape[d] = a->shape[(d + count) % a->ndim];
    const outcome o = routine_run(&g, &(problem){.routine = AG_ROUTINE_INV, .a = square});
    lazy *inverse = lazy_reshape(&g, o.results[0], a->ndim, shape);
    return deliver_checked(&g, "tensorinv", DELIVERIES({inverse, out}, {o.info, info}));
}

/* The Hermitian matrix that has this triangle. */
static lazy *mirror_triangle(graph *g, lazy *a, bool upper)
{
    if (!a)
        return NULL;
    lazy *side = lazy_iota(g, AG_SHAPE(rows_of(a), rows_of(a)), 0, AG_ITEMS_(int64_t, -1, 1));
    lazy *is_given = lazy_apply(g, upper ? AG_OP_GREATER : AG_OP_LESS, side, weak_integer(g, 0));
    lazy *whole = lazy_where(g, is_given, a, conjugate_transpose(g, a));
    return lazy_where(g, side, whole, APPLY1(REAL, a));
}

static lazy *divide_by_triangle(graph *g, lazy *triangle, bool upper, lazy *b)
{
    const problem p = {
        .routine = AG_ROUTINE_TRIANGULAR_SOLVE, .upper = upper, .a = triangle, .b = b};
    return routine_run(g, &p).results[0];
}

/* With b = L L^H, the values are those of L^-1 a L^-H, and the vectors L^-H times its vectors. */
ag_status ag_eigh_generalized(const ag_array *a, const ag_array *b,
                              const ag_hermitian_options *options, ag_array **out_values,
                              ag_array **out_vectors, ag_array **info)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_hermitian_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    graph whole, *g = &whole;
    graph_begin(g, a->queue);
    check_matrices(g, "eigh", b, SQUARE_MATRIX);
    const linear_system s = read_system(g, "eigh", a, SQUARE_MATRIX, b);
    const outcome factored =
        routine_run(g, &(problem){AG_ROUTINE_CHOLESKY, chosen.upper, .a = s.b});
    lazy *lower = chosen.upper ? conjugate_transpose(g, factored.results[0]) : factored.results[0];
    lazy *half = divide_by_triangle(g, lower, false, mirror_triangle(g, s.a, chosen.upper));
    lazy *standard = divide_by_triangle(g, lower, false, conjugate_transpose(g, half));
    const outcome o = routine_run(
        g, &(problem){AG_ROUTINE_EIGH, .a = standard, .skipped = out_vectors ? 0 : SKIP(1)});
    lazy *vectors = out_vectors
                        ? divide_by_triangle(g, conjugate_transpose(g, lower), true, o.results[1])
                        : NULL;
    return deliver_checked(g, "eigh(a, b)",
                           DELIVERIES({o.results[0], out_values}, {vectors, out_vectors},
                                      {first_failure(g, factored.info, o.info), info}));
}

/* `axes` are moved to the end of a. */
static ag_status run_tensorsolve(call *c)
{
    lazy *a, *b;
    axis_list axes;
    int ends[AG_MAX_DIMS];
    results r;
    TRY(arg_two_arrays(c, &a, &b));
    TRY(arg_axes(c, 2, &axes));
    for (int i = 0; i < axes.count; i++)
        ends[i] = i - axes.count;
    if (!(a = lazy_move_axes(call_graph(c), a, axes.count, axes.items, ends)))
        return call_graph(c)->status;
    TRY(results_begin(c, 1, 3, &r));
    return results_end(c, &r, ag_tensorsolve(a, b, r.outs[0], r.info));
}

static ag_status run_tensorinv(call *c)
{
    lazy *a;
    int count = 2;
    results r;
    TRY(arg_array(c, 0, &a));
    TRY(arg_axis(c, 1, &count));
    TRY(results_begin(c, 1, 2, &r));
    return results_end(c, &r, ag_tensorinv(a, count, r.outs[0], r.info));
}

static ag_status run_cho_factor(call *c)
{
    graph *g = call_graph(c);
    lazy *a;
    bool lower = false;
    sequence *pair;
    TRY(arg_array(c, 0, &a));
    TRY(arg_bool(c, 1, &lower));
    TRY(sequence_new(c->heap, 2, &pair));
    const ag_hermitian_options options = {sizeof options, !lower};
    ag_array *factor = NULL;
    TRY(value_of_lazy(c->heap, lazy_adopt(g, ag_cholesky(a, &options, &factor, NULL), &factor),
                      &pair->items[0]));
    pair->items[1] = value_of_number((ag_number){.kind = AG_NUMBER_BOOL, .integer = lower});
    return sequence_seal(pair, VALUE_TUPLE, &c->result);
}

const function derived_functions[] = {
    {"tensorsolve(a b axes? * info?): Solves tensordot(a, x, x.ndim) = b for x", run_tensorsolve,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"tensorinv(a ind? * info?): The inverse under tensordot over ind axes", run_tensorinv,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"cho_factor(a lower?): The pair (factor, lower) that cho_solve takes", run_cho_factor,
     AS_FUNCTION | IN_SCIPY_LINALG | IN_LINALG, 0},
    {0},
};
