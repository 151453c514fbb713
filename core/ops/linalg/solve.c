/* Square systems, and powers. */
#include "results.h"
#include "routine.h"

#include <math.h>

static ag_status deliver_solution(graph *g, const char *name, const linear_system *s, outcome o,
                                  ag_array **out, ag_array **info)
{
    lazy *x = s->is_vector ? at_index(g, o.results[0], -1, 0) : o.results[0];
    return deliver_checked(g, name, DELIVERIES({x, out}, {o.info, info}));
}

ag_status ag_solve(const ag_array *a, const ag_array *b, ag_array **out, ag_array **info)
{
    REQUIRE(a);
    REQUIRE(b);
    graph g;
    graph_begin(&g, a->queue);
    linear_system s = read_system(&g, "solve", a, SQUARE_MATRIX, b);
    problem p = {.routine = AG_ROUTINE_SOLVE, .a = s.a, .b = s.b};
    return deliver_solution(&g, "solve", &s, routine_run(&g, &p), out, info);
}

/* Solves with the matrix of `p`, its transpose, or its adjoint: A^H x = b is A^T x* = b*. */
static outcome solve_with(graph *g, problem p, ag_trans trans)
{
    if ((unsigned)trans > AG_TRANS_ADJOINT)
        graph_check(g, FAIL(AG_ERR_ARGUMENT, "%d is not an ag_trans", (int)trans));
    if (trans == AG_TRANS_ADJOINT)
        p.b = conjugate(g, p.b);
    if (trans != AG_TRANS_NONE && p.routine == AG_ROUTINE_LU_SOLVE) {
        p.transposed = true;
    } else if (trans != AG_TRANS_NONE) {
        p.a = transpose(g, p.a);
        p.upper = !p.upper;
    }
    outcome o = routine_run(g, &p);
    if (trans == AG_TRANS_ADJOINT)
        o.results[0] = conjugate(g, o.results[0]);
    return o;
}

ag_status ag_solve_triangular(const ag_array *a, const ag_array *b,
                              const ag_triangular_options *options, ag_array **out, ag_array **info)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_triangular_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    graph g;
    graph_begin(&g, a->queue);
    linear_system s = read_system(&g, "solve_triangular", a, SQUARE_MATRIX, b);
    problem p = {.routine = AG_ROUTINE_TRIANGULAR_SOLVE,
                 .upper = !chosen.lower,
                 .unit_diagonal = chosen.unit_diagonal,
                 .a = s.a,
                 .b = s.b};
    return deliver_solution(&g, "solve_triangular", &s, solve_with(&g, p, chosen.trans), out, info);
}

ag_status ag_cho_solve(const ag_array *factor, const ag_array *b,
                       const ag_hermitian_options *options, ag_array **out, ag_array **info)
{
    REQUIRE(factor);
    REQUIRE(b);
    ag_hermitian_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    graph g;
    graph_begin(&g, factor->queue);
    linear_system s = read_system(&g, "cho_solve", factor, SQUARE_MATRIX, b);
    problem p = {.routine = AG_ROUTINE_TRIANGULAR_SOLVE, .upper = chosen.upper, .a = s.a, .b = s.b};
    p.b = solve_with(&g, p, chosen.upper ? AG_TRANS_ADJOINT : AG_TRANS_NONE).results[0];
    outcome o = solve_with(&g, p, chosen.upper ? AG_TRANS_NONE : AG_TRANS_ADJOINT);
    return deliver_solution(&g, "cho_solve", &s, o, out, info);
}

static ag_status check_pivots(lazy *lu, const ag_array *pivots)
{
    if (!dtype_is_integer(pivots->dtype))
        return FAIL(AG_ERR_TYPE, "lu_solve needs integer pivots, not %s",
                    ag_type(pivots->dtype)->name);
    if (pivots->ndim == 0 || pivots->shape[pivots->ndim - 1] != rows_of(lu))
        return FAIL(AG_ERR_SHAPE, "lu_solve needs a pivot for each row of %s, not the shape %s",
                    shape_format(lu->ndim, lu->shape).text,
                    shape_format(pivots->ndim, pivots->shape).text);
    return AG_OK;
}

/* No slot sees a pivot that is out of range. */
static outcome lu_solve(graph *g, const linear_system *s, const ag_array *pivots, ag_trans trans)
{
    if (!s->a || !graph_check(g, check_pivots(s->a, pivots)))
        return (outcome){0};
    lazy *given = lazy_cast(g, lazy_array(g, pivots), AG_I64);
    lazy *rows = lazy_clip(g, given, weak_integer(g, 0), weak_integer(g, rows_of(s->a) - 1));
    lazy *is_bad = reduce_along(g, REDUCE_ANY, APPLY(NOT_EQUAL, rows, given), -1, false);
    problem p = {
        .routine = AG_ROUTINE_LU_SOLVE, .a = s->a, .b = s->b, .pivots = lazy_cast(g, rows, AG_I32)};
    outcome o = solve_with(g, p, trans);
    lazy *is_spoilt = with_axis(g, with_axis(g, is_bad, -1), -1);
    return (outcome){{lazy_where(g, is_spoilt, weak_real(g, NAN), o.results[0])},
                     lazy_where(g, is_bad, weak_integer(g, AG_INFO_BAD_PIVOT), o.info)};
}

ag_status ag_lu_solve(const ag_array *lu, const ag_array *pivots, const ag_array *b,
                      const ag_lu_solve_options *options, ag_array **out, ag_array **info)
{
    REQUIRE(lu);
    REQUIRE(pivots);
    REQUIRE(b);
    ag_lu_solve_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    graph g;
    graph_begin(&g, lu->queue);
    linear_system s = read_system(&g, "lu_solve", lu, SQUARE_MATRIX, b);
    return deliver_solution(&g, "lu_solve", &s, lu_solve(&g, &s, pivots, chosen.trans), out, info);
}

/* By repeated squaring, for a power of 1 or more. */
static lazy *raise_to_power(graph *g, lazy *square, uint64_t power)
{
    lazy *result = NULL;
    for (;; square = lazy_matmul(g, square, square)) {
        if (power & 1)
            result = result ? lazy_matmul(g, result, square) : square;
        if (!(power >>= 1))
            return result;
    }
}

ag_status ag_matrix_power(const ag_array *a, int64_t power, ag_array **out, ag_array **info)
{
    REQUIRE(a);
    graph g;
    graph_begin(&g, a->queue);
    if (power < 0) {
        lazy *x = read_matrices(&g, "matrix_power", a, SQUARE_MATRIX);
        outcome o = routine_run(&g, &(problem){.routine = AG_ROUTINE_INV, .a = x});
        x = raise_to_power(&g, o.results[0], -(uint64_t)power);
        return deliver_checked(&g, "matrix_power", DELIVERIES({x, out}, {o.info, info}));
    }

    lazy *x = check_matrices(&g, "matrix_power", a, SQUARE_MATRIX);
    if (x && power == 0)
        x = lazy_where(&g, on_diagonal(&g, rows_of(x)),
                       lazy_fill(&g, number_int(1), a->dtype, a->ndim, a->shape),
                       lazy_fill(&g, number_int(0), a->dtype, 0, NULL));
    else
        x = raise_to_power(&g, x, power);
    lazy *all_well = lazy_fill(&g, number_int(AG_INFO_OK), AG_I32, a->ndim - 2, a->shape);
    return deliver(&g, DELIVERIES({x, out}, {all_well, info}));
}

static ag_status run_solve(call *c)
{
    const ag_array *a, *b;
    results r;
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_two_arrays(c, &a, &b));
    return results_end(c, &r, ag_solve(a, b, r.outs[0], r.info));
}

/* SciPy's 0, 1, 2 or 'N', 'T', 'C'. */
static ag_status arg_trans(call *c, int index, ag_trans *trans)
{
    int choice = AG_TRANS_NONE;
    if (c->args[index] && c->args[index]->kind == VALUE_STRING)
        TRY(arg_choice(c, index, AG_LIST(const char *, "N", "T", "C"), &choice));
    else
        TRY(arg_axis(c, index, &choice));
    if (choice < AG_TRANS_NONE || choice > AG_TRANS_ADJOINT)
        return FAIL(AG_ERR_ARGUMENT, "`trans` must be 0, 1 or 2, not %d", choice);
    *trans = choice;
    return AG_OK;
}

static ag_status run_solve_triangular(call *c)
{
    const ag_array *a, *b;
    ag_triangular_options options = {.size = sizeof options};
    results r;
    TRY(arg_trans(c, 2, &options.trans));
    TRY(arg_bool(c, 3, &options.lower));
    TRY(arg_bool(c, 4, &options.unit_diagonal));
    TRY(results_begin(c, 1, 5, &r));
    TRY(arg_two_arrays(c, &a, &b));
    return results_end(c, &r, ag_solve_triangular(a, b, &options, r.outs[0], r.info));
}

static ag_status run_lu_solve(call *c)
{
    const ag_array *lu, *pivots, *b;
    ag_lu_solve_options options = {.size = sizeof options};
    value pair[2];
    results r;
    TRY(arg_pair(c, 0, "the pair that lu_factor gives", pair));
    TRY(arg_trans(c, 2, &options.trans));
    TRY(results_begin(c, 1, 3, &r));
    TRY(arg_array(c, 1, &b));
    TRY(value_get_array(c->heap, &pair[0], &lu));
    TRY(value_get_array(c->heap, &pair[1], &pivots));
    return results_end(c, &r, ag_lu_solve(lu, pivots, b, &options, r.outs[0], r.info));
}

/* Takes SciPy's (factor, lower), or with no prefix a lower factor alone. */
static ag_status run_cho_solve(call *c)
{
    const ag_array *factor, *b;
    bool lower = true;
    results r;
    if (c->args[0]->kind == VALUE_TUPLE || is_scipy_row(c)) {
        value pair[2];
        TRY(arg_pair(c, 0, "the pair (factor, lower)", pair));
        *c->args[0] = pair[1];
        TRY(arg_bool(c, 0, &lower));
        *c->args[0] = pair[0];
    }
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_two_arrays(c, &factor, &b));
    const ag_hermitian_options *options = AG_OPTIONS(ag_hermitian_options, .upper = !lower);
    return results_end(c, &r, ag_cho_solve(factor, b, options, r.outs[0], r.info));
}

static ag_status run_matrix_power(call *c)
{
    const ag_array *a;
    int64_t power = 0;
    results r;
    TRY(arg_integer(c, 1, &power));
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_matrix_power(a, power, r.outs[0], r.info));
}

const function solve_functions[] = {
    {"solve(a b * info?): Solves a @ x = b for x", run_solve, AS_FUNCTION | IN_BOTH_LINALGS, 0},
    {"lu_solve(lu_and_piv b trans? * info?): As solve, from what lu_factor gives", run_lu_solve,
     AS_FUNCTION | IN_SCIPY_LINALG | IN_LINALG, 0},
    {"solve_triangular(a b trans? lower? unit_diagonal? * info?): As solve, for a triangular "
     "matrix",
     run_solve_triangular, AS_FUNCTION | IN_SCIPY_LINALG | IN_LINALG, 0},
    {"cho_solve(c_and_lower b * info?): As solve, from a Cholesky factor", run_cho_solve,
     AS_FUNCTION | IN_LINALG, 0},
    {"matrix_power(a|x n * info?): A matrix to a whole power", run_matrix_power,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"cho_solve(c_and_lower b * info?): As solve, from the pair (factor, lower)", run_cho_solve,
     IN_SCIPY_LINALG, 0},
    {0},
};
