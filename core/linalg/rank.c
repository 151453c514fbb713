/* What rests on telling singular values from zero: matrix_rank, pinv and lstsq. */
#include "routine.h"

#include <float.h>

/* a = u @ diag(s) @ vh. A Hermitian matrix has its eigenvalues for s, with their signs. */
typedef struct spectrum {
    lazy *u, *s, *vh, *info;
    lazy *is_kept; /* for each of s */
} spectrum;

static ag_status read_options(const ag_rank_options *options, ag_rank_options *chosen)
{
    TRY(options_read(options, chosen, sizeof *chosen));
    if ((chosen->rtol && !(*chosen->rtol >= 0)) || (chosen->atol && !(*chosen->atol >= 0)))
        return FAIL(AG_ERR_ARGUMENT, "a tolerance must be a number, and not negative");
    return AG_OK;
}

static lazy *above_limits(graph *g, const lazy *a, lazy *s, const ag_rank_options *options)
{
    double epsilon = dtype_part(a->dtype) == AG_F32 ? FLT_EPSILON : DBL_EPSILON;
    int64_t longer = rows_of(a) > columns_of(a) ? rows_of(a) : columns_of(a);
    double rtol = options->rtol ? *options->rtol : options->atol ? 0 : (double)longer * epsilon;
    lazy *sizes = APPLY1(ABS, s);
    lazy *share =
        APPLY(MULTIPLY, reduced_along(g, REDUCE_MAX, sizes, -1, true), weak_real(g, rtol));
    lazy *limit = APPLY(MAXIMUM, share, weak_real(g, options->atol ? *options->atol : 0));
    lazy *is_above = APPLY(GREATER, sizes, limit);
    return lazy_computed(g, is_above) ? is_above : NULL;
}

static spectrum spectrum_of(graph *g, lazy *a, const ag_rank_options *options, bool has_vectors)
{
    spectrum found;
    if (options->hermitian) {
        problem p = {.routine = AG_ROUTINE_EIGH, .a = a, .skipped = has_vectors ? 0 : SKIP(1)};
        outcome o = routine_run(g, &p);
        lazy *vh = has_vectors ? adjoint(g, o.results[1]) : NULL;
        found = (spectrum){o.results[1], o.results[0], vh, o.info, NULL};
    } else {
        outcome o = has_vectors ? routine_run(g, &(problem){.routine = AG_ROUTINE_SVD, .a = a})
                                : singular_values(g, a);
        found = (spectrum){o.results[0], o.results[1], o.results[2], o.info, NULL};
    }
    if (g->status == AG_OK)
        found.is_kept = above_limits(g, a, found.s, options);
    return found;
}

static lazy *rank_of(graph *g, const spectrum *of)
{
    return reduced_along(g, REDUCE_COUNT_NONZERO, of->is_kept, -1, false);
}

/* Divides each row by its singular value, or makes it zero. */
static lazy *divided(graph *g, const spectrum *by, lazy *rows)
{
    lazy *quotients = APPLY(DIVIDE, rows, with_axis(g, by->s, -1));
    return lazy_where(g, with_axis(g, by->is_kept, -1), quotients, weak_integer(g, 0));
}

static matrix_form form_for(const ag_rank_options *options)
{
    return options->hermitian ? SQUARE_MATRIX : ANY_MATRIX;
}

ag_status ag_matrix_rank(const ag_array *a, const ag_rank_options *options, ag_array **out,
                         ag_array **info)
{
    REQUIRE(a);
    ag_rank_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    lazy *x = read_matrices(&g, "matrix_rank", a, form_for(&chosen));
    spectrum found = spectrum_of(&g, x, &chosen, false);
    return deliver_checked(&g, "matrix_rank",
                           DELIVERIES({rank_of(&g, &found), out}, {found.info, info}));
}

ag_status ag_pinv(const ag_array *a, const ag_rank_options *options, ag_array **out,
                  ag_array **info)
{
    REQUIRE(a);
    ag_rank_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    spectrum found =
        spectrum_of(&g, read_matrices(&g, "pinv", a, form_for(&chosen)), &chosen, true);
    lazy *right = divided(&g, &found, conjugated(&g, transposed(&g, found.u)));
    lazy *inverse = product(&g, adjoint(&g, found.vh), right);
    return deliver_checked(&g, "pinv", DELIVERIES({inverse, out}, {found.info, info}));
}

/* Least squares from the SVD of a / scales, whose r kept values leave the equations
 * V_r^H (scales * x) = c. With full column rank they fix x. Otherwise the shortest x is
 * Q_r R_r^-H c, where scales * V = Q R. */
typedef struct least_squares {
    spectrum scaled;
    lazy *uh, *v;
    lazy *scales; /* a column; NULL where a is taken as it is, and the rest are not needed */
    lazy *q, *rh, *has_full_rank;
} least_squares;

static void prepare_shortest(graph *g, least_squares *ls, lazy *rank)
{
    problem p = {.routine = AG_ROUTINE_QR, .a = APPLY(MULTIPLY, ls->v, ls->scales)};
    outcome qr = routine_run(g, &p);
    if (g->status != AG_OK)
        return;
    ls->q = qr.results[0];
    lazy *identity = on_diagonal(g, columns_of(ls->q)), *rh = adjoint(g, qr.results[1]);
    ls->rh = lazy_where(g, with_axis(g, ls->scaled.is_kept, -1), rh, identity);
    lazy *ranks = with_axis(g, with_axis(g, rank, -1), -1);
    ls->has_full_rank = APPLY(EQUAL, ranks, weak_integer(g, rows_of(ls->v)));
}

static lazy *fit(graph *g, const least_squares *ls, lazy *b)
{
    lazy *c = divided(g, &ls->scaled, product(g, ls->uh, b));
    lazy *x = product(g, ls->v, c);
    if (!ls->scales)
        return x;
    problem p = {.routine = AG_ROUTINE_TRIANGULAR_SOLVE, .a = ls->rh, .b = c};
    lazy *shortest = product(g, ls->q, routine_run(g, &p).results[0]);
    return lazy_where(g, ls->has_full_rank, APPLY(DIVIDE, x, ls->scales), shortest);
}

static lazy *residual(graph *g, const linear_system *s, lazy *x)
{
    return APPLY(SUBTRACT, s->b, product(g, s->a, x));
}

typedef struct fit_outs {
    ag_array **x, **residuals, **rank, **s, **info;
} fit_outs;

static ag_status lstsq(graph *g, const linear_system *s, const ag_rank_options *options,
                       const fit_outs *outs)
{
    least_squares ls = {0};
    lazy *a = s->a;
    if (!options->rtol && !options->atol) {
        lazy *scales = power_of_two_near(g, reduced_along(g, REDUCE_MAX, APPLY1(ABS, a), -2, true));
        a = APPLY(DIVIDE, a, scales);
        ls.scales = transposed(g, scales);
    }
    ls.scaled = spectrum_of(g, a, options, true);
    ls.uh = adjoint(g, ls.scaled.u);
    ls.v = adjoint(g, ls.scaled.vh);
    lazy *rank = rank_of(g, &ls.scaled), *values = ls.scaled.s, *info = ls.scaled.info;
    if (ls.scales)
        prepare_shortest(g, &ls, rank);
    if (ls.scales && outs->s) {
        outcome unscaled = singular_values(g, s->a);
        values = unscaled.results[1];
        info = first_failure(g, info, unscaled.info);
    }

    /* One step of refinement recovers the small components of x. */
    lazy *x = fit(g, &ls, s->b), *squares = NULL;
    x = APPLY(ADD, x, fit(g, &ls, residual(g, s, x)));
    if (outs->residuals)
        squares =
            reduced_along(g, REDUCE_SUM, APPLY1(SQUARE, APPLY1(ABS, residual(g, s, x))), -2, false);
    if (s->is_vector)
        x = at_index(g, x, -1, 0);
    return deliver_checked(g, "lstsq",
                           DELIVERIES({x, outs->x}, {squares, outs->residuals}, {rank, outs->rank},
                                      {values, outs->s}, {info, outs->info}));
}

ag_status ag_lstsq(const ag_array *a, const ag_array *b, const ag_rank_options *options,
                   ag_array **out, ag_array **out_residuals, ag_array **out_rank, ag_array **out_s,
                   ag_array **info)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_rank_options chosen;
    TRY(read_options(options, &chosen));
    if (chosen.hermitian)
        return FAIL(AG_ERR_ARGUMENT, "lstsq does not take `hermitian`");
    graph g;
    graph_begin(&g, a->queue);
    linear_system s = read_system(&g, "lstsq", a, ANY_MATRIX, b);
    return lstsq(&g, &s, &chosen, &(fit_outs){out, out_residuals, out_rank, out_s, info});
}
