/* What rests on telling singular values from zero: matrix_rank, pinv and lstsq. */
#include "columns.h"
#include "results.h"
#include "routine.h"

#include <sys/param.h>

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

/* The most terms in a sum of the SVD, where the shorter side allows. */
static int64_t longest_sum(lazy *a)
{
    enum { IN_SINGLE = 32, IN_DOUBLE = 1024 };
    return is_single(a) ? IN_SINGLE : IN_DOUBLE;
}

/* NumPy allows an epsilon for each row, as rounding errors grow with a sum's length. Here sums are
 * kept short, so the limit stops growing with them. */
static double default_rtol(lazy *a)
{
    int64_t m = rows_of(a), n = columns_of(a);
    return (double)MIN(MAX(m, n), MAX(longest_sum(a), 2 * MIN(m, n))) * epsilon_of(a);
}

/* For a batch of vectors of singular values. */
static lazy *read_limit(graph *g, const ag_array *limits, double otherwise)
{
    if (limits && dtype_is_complex(limits->dtype))
        return REFUSE(AG_ERR_TYPE, "a tolerance cannot be complex");
    return limits ? with_axis(g, lazy_array(g, limits), -1) : weak_real(g, otherwise);
}

static lazy *find_above_limits(graph *g, lazy *a, lazy *s, const ag_rank_options *options)
{
    double rtol = options->rtol                     ? *options->rtol
                  : options->atol || options->atols ? 0
                                                    : default_rtol(a);
    lazy *sizes = APPLY1(ABS, s), *greatest = reduce_along(g, REDUCE_MAX, sizes, -1, true);
    lazy *share = APPLY(MULTIPLY, greatest, read_limit(g, options->rtols, rtol));
    lazy *least = read_limit(g, options->atols, options->atol ? *options->atol : 0);
    return APPLY(GREATER, sizes, APPLY(MAXIMUM, share, least));
}

static spectrum find_spectrum(graph *g, lazy *a, const ag_rank_options *options, bool has_vectors)
{
    spectrum found = {0};
    if (!a)
        return found;
    if (options->hermitian) {
        problem p = {.routine = AG_ROUTINE_EIGH, .a = a, .skipped = has_vectors ? 0 : SKIP(1)};
        outcome o = routine_run(g, &p);
        lazy *vh = has_vectors ? conjugate_transpose(g, o.results[1]) : NULL;
        found = (spectrum){o.results[1], o.results[0], vh, o.info, NULL};
    } else {
        problem p = {
            .routine = AG_ROUTINE_SVD, .a = a, .skipped = has_vectors ? 0 : SKIP(0) | SKIP(2)};
        outcome o = factor_by_blocks(g, &p, longest_sum(a));
        found = (spectrum){o.results[0], o.results[1], o.results[2], o.info, NULL};
    }
    if (g->status == AG_OK)
        found.is_kept = find_above_limits(g, a, found.s, options);
    return found;
}

static lazy *count_rank(graph *g, const spectrum *of)
{
    return reduce_along(g, REDUCE_COUNT_NONZERO, of->is_kept, -1, false);
}

/* Divides each row by its singular value, or makes it zero. */
static lazy *divide_by_spectrum(graph *g, const spectrum *by, lazy *rows)
{
    lazy *quotients = APPLY(DIVIDE, rows, with_axis(g, by->s, -1));
    return lazy_where(g, with_axis(g, by->is_kept, -1), quotients, weak_integer(g, 0));
}

static matrix_form form_for(const ag_rank_options *options)
{
    return options->hermitian ? SQUARE_MATRIX : ANY_MATRIX;
}

static bool has_limits(const ag_rank_options *options)
{
    return options->rtol || options->atol || options->rtols || options->atols;
}

/* Least squares from the SVD of a / scales, whose r kept values leave the equations
 * V_r^H (scales * x) = c. If r is the number of columns that were not dropped, they fix x.
 * Otherwise the shortest x is Q_r R_r^-H c, where scales * V = Q R. */
typedef struct least_squares {
    spectrum scaled;
    lazy *uh, *v, *rank;
    lazy *weights; /* a column; NULL where a is taken as it is, and the rest are not needed */
    lazy *q, *rh, *has_full_rank;
} least_squares;

static void prepare_shortest(graph *g, least_squares *ls, lazy *scales)
{
    problem p = {.routine = AG_ROUTINE_QR, .a = APPLY(MULTIPLY, ls->v, scales)};
    outcome qr = routine_run(g, &p);
    if (g->status != AG_OK)
        return;
    ls->q = qr.results[0];
    lazy *identity = on_diagonal(g, columns_of(ls->q)), *rh = conjugate_transpose(g, qr.results[1]);
    ls->rh = lazy_where(g, with_axis(g, ls->scaled.is_kept, -1), rh, identity);
    lazy *ranks = with_axis(g, with_axis(g, ls->rank, -1), -1);
    lazy *columns = reduce_along(g, REDUCE_COUNT_NONZERO, ls->weights, -2, true);
    ls->has_full_rank = APPLY(EQUAL, ranks, columns);
}

static lazy *scale_columns(graph *g, lazy *a, column_scaling by)
{
    return by.weights ? APPLY(MULTIPLY, a, by.weights) : a;
}

static least_squares prepare_fit(graph *g, lazy *a, column_scaling by,
                                 const ag_rank_options *options)
{
    least_squares ls = {.scaled = find_spectrum(g, scale_columns(g, a, by), options, true)};
    ls.uh = conjugate_transpose(g, ls.scaled.u);
    ls.v = conjugate_transpose(g, ls.scaled.vh);
    ls.rank = count_rank(g, &ls.scaled);
    if (by.weights) {
        ls.weights = transpose(g, by.weights);
        prepare_shortest(g, &ls, transpose(g, by.scales));
    }
    return ls;
}

/* The solution for the right-hand sides b, from U^H b. */
static lazy *solve_projected(graph *g, const least_squares *ls, lazy *projected)
{
    lazy *c = divide_by_spectrum(g, &ls->scaled, projected);
    lazy *x = lazy_matmul(g, ls->v, c);
    if (!ls->weights)
        return x;
    problem p = {.routine = AG_ROUTINE_TRIANGULAR_SOLVE, .a = ls->rh, .b = c};
    lazy *shortest = lazy_matmul(g, ls->q, routine_run(g, &p).results[0]);
    return lazy_where(g, ls->has_full_rank, APPLY(MULTIPLY, x, ls->weights), shortest);
}

/* The matrix that pinv and matrix_rank factor. Single precision has too few digits to spend any on
 * the units of a table's columns, so there an oblong matrix is stood upright, and scaled. */
typedef struct table {
    lazy *a;
    column_scaling scaling;
    bool is_transposed;
} table;

static table read_table(graph *g, const char *name, const ag_array *given,
                        const ag_rank_options *options)
{
    table t = {.a = read_matrices(g, name, given, form_for(options))};
    if (!t.a || !is_single(t.a) || rows_of(t.a) == columns_of(t.a) || has_limits(options))
        return t;
    t.is_transposed = rows_of(t.a) < columns_of(t.a);
    if (t.is_transposed)
        t.a = transpose(g, t.a);
    t.scaling = choose_column_scaling(g, t.a, DROP_NEGLIGIBLE);
    return t;
}

ag_status ag_matrix_rank(const ag_array *a, const ag_rank_options *options, ag_array **out,
                         ag_array **info)
{
    REQUIRE(a);
    ag_rank_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    table t = read_table(&g, "matrix_rank", a, &chosen);
    spectrum found = find_spectrum(&g, scale_columns(&g, t.a, t.scaling), &chosen, false);
    return deliver_checked(&g, "matrix_rank",
                           DELIVERIES({count_rank(&g, &found), out}, {found.info, info}));
}

ag_status ag_pinv(const ag_array *a, const ag_rank_options *options, ag_array **out,
                  ag_array **info)
{
    REQUIRE(a);
    ag_rank_options chosen;
    TRY(read_options(options, &chosen));
    graph g;
    graph_begin(&g, a->queue);
    table t = read_table(&g, "pinv", a, &chosen);
    least_squares ls = prepare_fit(&g, t.a, t.scaling, &chosen);
    lazy *inverse = solve_projected(&g, &ls, ls.uh);
    if (t.is_transposed)
        inverse = transpose(&g, inverse);
    return deliver_checked(&g, "pinv", DELIVERIES({inverse, out}, {ls.scaled.info, info}));
}

static lazy *fit(graph *g, const least_squares *ls, lazy *b)
{
    return solve_projected(g, ls, lazy_matmul(g, ls->uh, b));
}

static lazy *find_residual(graph *g, const linear_system *s, lazy *x)
{
    return APPLY(SUBTRACT, s->b, lazy_matmul(g, s->a, x));
}

typedef struct fit_outs {
    ag_array **x, **residuals, **rank, **s, **info;
} fit_outs;

static ag_status lstsq(graph *g, const linear_system *s, const ag_rank_options *options,
                       const fit_outs *outs)
{
    column_scaling scaling = {0};
    if (!has_limits(options))
        scaling = choose_column_scaling(g, s->a, DROP_NOISE);
    least_squares ls = prepare_fit(g, s->a, scaling, options);
    lazy *values = ls.scaled.s, *info = ls.scaled.info;
    if (ls.weights && outs->s) {
        outcome unscaled = find_singular_values(g, s->a);
        values = unscaled.results[1];
        info = first_failure(g, info, unscaled.info);
    }

    /* One step of refinement recovers the small components of x. */
    lazy *x = fit(g, &ls, s->b), *squares = NULL;
    x = APPLY(ADD, x, fit(g, &ls, find_residual(g, s, x)));
    if (outs->residuals)
        squares = reduce_along(g, REDUCE_SUM, APPLY1(SQUARE, APPLY1(ABS, find_residual(g, s, x))),
                               -2, false);
    if (s->is_vector)
        x = at_index(g, x, -1, 0);
    return deliver_checked(g, "lstsq",
                           DELIVERIES({x, outs->x}, {squares, outs->residuals},
                                      {ls.rank, outs->rank}, {values, outs->s},
                                      {info, outs->info}));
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

/* One limit, or one for each matrix. */
static ag_status arg_limits(call *c, int index, double *number, const double **limit, lazy **limits)
{
    bool is_batch = c->args[index] && value_has_axes(c->args[index]);
    return is_batch ? arg_array(c, index, limits) : arg_optional_real(c, index, number, limit);
}

/* pinv's second parameter is a relative limit, and matrix_rank's an absolute one. */
enum { PINV, MATRIX_RANK };

static ag_status run_ranked(call *c)
{
    const ag_array *a;
    bool is_pinv = c->function->variant == PINV;
    ag_rank_options options = {.size = sizeof options};
    double rtol, atol;
    results r;
    TRY(arg_limits(c, is_pinv ? 1 : 3, &rtol, &options.rtol, &options.rtols));
    TRY(arg_limits(c, is_pinv ? 3 : 1, &atol, &options.atol, &options.atols));
    TRY(arg_bool(c, 2, &options.hermitian));
    TRY(results_begin(c, 1, 4, &r));
    TRY(arg_array(c, 0, &a));
    ag_array row = *a;
    if (!is_pinv && a->ndim < 2)
        array_reshape_in_place(&row, AG_SHAPE(1, ag_array_size(a)));
    return results_end(c, &r,
                       (is_pinv ? ag_pinv : ag_matrix_rank)(&row, &options, r.outs[0], r.info));
}

/* SciPy adds its two limits, where ag_pinv takes the greater. */
static ag_status run_scipy_pinv(call *c)
{
    const ag_array *a;
    ag_rank_options options = {.size = sizeof options};
    double rtol, atol = 0;
    results r;
    TRY(arg_real(c, 1, &atol));
    TRY(arg_optional_real(c, 2, &rtol, &options.rtol));
    if (atol != 0 && rtol != 0)
        return FAIL(AG_ERR_ARGUMENT, "give `atol` or `rtol`, not both");
    options.atol = atol != 0 ? &atol : NULL;
    TRY(results_begin(c, 1, 3, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_pinv(a, &options, r.outs[0], r.info));
}

/* NumPy and SciPy give no residuals unless the system is tall and has full rank. */
static ag_status drop_residuals(graph *g, const ag_array *a, results *r)
{
    int64_t rank;
    TRY(fetch(g, r->arrays[2], &rank, sizeof rank));
    if (rank < a->shape[1] || a->shape[0] <= a->shape[1]) {
        r->arrays[1]->ndim = 1;
        r->arrays[1]->shape[0] = 0;
    }
    return AG_OK;
}

static ag_status run_lstsq(call *c)
{
    const ag_array *a, *b;
    ag_rank_options options = {.size = sizeof options};
    double rtol;
    results r;
    TRY(arg_optional_real(c, 2, &rtol, &options.rtol));
    if (rtol < 0) /* NumPy's old way to ask for the default */
        options.rtol = NULL;
    TRY(results_begin(c, 4, 3, &r));
    TRY(arg_two_arrays(c, &a, &b));
    ag_status status = ag_lstsq(a, b, &options, r.outs[0], r.outs[1], r.outs[2], r.outs[3], r.info);
    if (status == AG_OK && is_scipy_row(c) && b->ndim == 1)
        r.arrays[1]->ndim--; /* a vector's residual is a number there */
    if (status == AG_OK && !r.info && a->ndim == 2 && b->ndim <= 2)
        status = drop_residuals(call_graph(c), a, &r);
    return results_end(c, &r, status);
}

const function rank_functions[] = {
    {"lstsq(a b rcond|cond? * info?): Least squares: x, residuals, rank and singular values",
     run_lstsq, AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"pinv(a|x rcond|rtol? hermitian? * atol? info?): The pseudo-inverse", run_ranked,
     AS_FUNCTION | IN_NUMPY_LINALG, PINV},
    {"matrix_rank(A|x tol|atol? hermitian? * rtol? info?): How many singular values are not "
     "negligible",
     run_ranked, AS_FUNCTION | IN_NUMPY_LINALG, MATRIX_RANK},
    {"lstsq(a b cond? * info?): As lstsq", run_lstsq, IN_SCIPY_LINALG, 0},
    {"pinv(a * atol? rtol? info?): As pinv", run_scipy_pinv, IN_SCIPY_LINALG, 0},
    {0},
};
