/* The factorisations, each of which is one routine. */
#include "results.h"
#include "routine.h"

typedef enum on_failure { REPORTS, GIVES_NAN } on_failure;

/* Runs `p` on the caller's matrices. `outs` has a place for each result, and then for the info. */
static ag_status factor(const char *name, const ag_array *a, matrix_form form, problem p,
                        on_failure failure, ag_array **const outs[OUTCOME_SLOTS])
{
    REQUIRE(a);
    graph g;
    graph_begin(&g, a->queue);
    p.a = read_matrices(&g, name, a, form);
    bool checks = failure == REPORTS && !outs[INFO_SLOT];
    outcome o = routine_run(&g, &p);
    /* A zero pivot does not spoil an LU factorisation. */
    if (checks && p.routine == AG_ROUTINE_LU)
        o.info = lazy_apply(&g, AG_OP_MINIMUM, o.info, weak_integer(&g, AG_INFO_OK));
    delivery all[] = {{o.results[0], outs[0]},
                      {o.results[1], outs[1]},
                      {o.results[2], outs[2]},
                      {o.info, outs[INFO_SLOT]}};
    return checks ? deliver_checked(&g, name, OUTCOME_SLOTS, all) : deliver(&g, OUTCOME_SLOTS, all);
}

#define OUTS(...) ((ag_array **const[OUTCOME_SLOTS]){__VA_ARGS__})

ag_status ag_lu_factor(const ag_array *a, ag_array **out_lu, ag_array **out_pivots, ag_array **info)
{
    return factor("lu_factor", a, ANY_MATRIX, (problem){.routine = AG_ROUTINE_LU}, REPORTS,
                  OUTS(out_lu, out_pivots, NULL, info));
}

ag_status ag_inv(const ag_array *a, ag_array **out, ag_array **info)
{
    return factor("inv", a, SQUARE_MATRIX, (problem){.routine = AG_ROUTINE_INV}, REPORTS,
                  OUTS(out, NULL, NULL, info));
}

ag_status ag_det(const ag_array *a, ag_array **out)
{
    problem p = {.routine = AG_ROUTINE_DET, .skipped = SKIP(1) | SKIP(2)};
    return factor("det", a, SQUARE_MATRIX, p, GIVES_NAN, OUTS(out));
}

ag_status ag_slogdet(const ag_array *a, ag_array **out_sign, ag_array **out_logabsdet)
{
    problem p = {.routine = AG_ROUTINE_DET, .skipped = SKIP(0)};
    return factor("slogdet", a, SQUARE_MATRIX, p, GIVES_NAN, OUTS(NULL, out_sign, out_logabsdet));
}

ag_status ag_cholesky(const ag_array *a, const ag_hermitian_options *options, ag_array **out,
                      ag_array **info)
{
    ag_hermitian_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    problem p = {.routine = AG_ROUTINE_CHOLESKY, .upper = chosen.upper};
    return factor("cholesky", a, SQUARE_MATRIX, p, REPORTS, OUTS(out, NULL, NULL, info));
}

ag_status ag_qr(const ag_array *a, const ag_qr_options *options, ag_array **out_q, ag_array **out_r)
{
    ag_qr_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    problem p = {.routine = AG_ROUTINE_QR, .full = chosen.complete, .skipped = out_q ? 0 : SKIP(0)};
    return factor("qr", a, ANY_MATRIX, p, GIVES_NAN, OUTS(out_q, out_r));
}

ag_status ag_eigh(const ag_array *a, const ag_hermitian_options *options, ag_array **out_values,
                  ag_array **out_vectors, ag_array **info)
{
    ag_hermitian_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    problem p = {
        .routine = AG_ROUTINE_EIGH, .upper = chosen.upper, .skipped = out_vectors ? 0 : SKIP(1)};
    return factor(out_vectors ? "eigh" : "eigvalsh", a, SQUARE_MATRIX, p, REPORTS,
                  OUTS(out_values, out_vectors, NULL, info));
}

ag_status ag_eigvalsh(const ag_array *a, const ag_hermitian_options *options, ag_array **out,
                      ag_array **info)
{
    return ag_eigh(a, options, out, NULL, info);
}

ag_status ag_svd(const ag_array *a, const ag_svd_options *options, ag_array **out_u,
                 ag_array **out_s, ag_array **out_vh, ag_array **info)
{
    ag_svd_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    bool has_vectors = out_u || out_vh;
    problem p = {.routine = AG_ROUTINE_SVD,
                 .full = has_vectors && !chosen.thin,
                 .skipped = has_vectors ? 0 : SKIP(0) | SKIP(2)};
    return factor(has_vectors ? "svd" : "svdvals", a, ANY_MATRIX, p, REPORTS,
                  OUTS(out_u, out_s, out_vh, info));
}

ag_status ag_svdvals(const ag_array *a, ag_array **out, ag_array **info)
{
    return ag_svd(a, NULL, NULL, out, NULL, info);
}

ag_status ag_eig(const ag_array *a, ag_array **out_values, ag_array **out_vectors, ag_array **info)
{
    problem p = {.routine = AG_ROUTINE_EIG, .skipped = out_vectors ? 0 : SKIP(1)};
    return factor(out_vectors ? "eig" : "eigvals", a, SQUARE_MATRIX, p, REPORTS,
                  OUTS(out_values, out_vectors, NULL, info));
}

ag_status ag_eigvals(const ag_array *a, ag_array **out, ag_array **info)
{
    return ag_eig(a, out, NULL, info);
}

typedef enum plain_function { INV, SVDVALS, EIGVALS, EIG, LU_FACTOR, DET, SLOGDET } plain_function;

/* The functions that take matrices and no options. */
static ag_status run_plain(call *c)
{
    plain_function which = c->function->variant;
    const ag_array *a;
    results r;
    bool has_two = which == EIG || which == LU_FACTOR || which == SLOGDET;
    TRY(results_begin(c, 1 + has_two, which != DET && which != SLOGDET, &r));
    TRY(arg_array(c, 0, &a));
    switch (which) {
    case INV:
        return results_end(c, &r, ag_inv(a, r.outs[0], r.info));
    case SVDVALS:
        return results_end(c, &r, ag_svdvals(a, r.outs[0], r.info));
    case LU_FACTOR:
        return results_end(c, &r, ag_lu_factor(a, r.outs[0], r.outs[1], r.info));
    case DET:
        return ag_det(a, c->out);
    case SLOGDET:
        return results_end(c, &r, ag_slogdet(a, r.outs[0], r.outs[1]));
    default:
        return results_end(c, &r, ag_eig(a, r.outs[0], r.outs[1], r.info));
    }
}

/* SciPy's is always in double precision, so that it overflows less. */
static ag_status run_scipy_det(call *c)
{
    lazy *a;
    TRY(arg_array(c, 0, &a));
    ag_dtype wide =
        dtype_on_device(ag_queue_device(call_queue(c)), dtype_promote(a->dtype, AG_F64));
    TRY(value_to_array(c->heap, c->args[0], wide, c->args[0]));
    return run_plain(c);
}

/* NumPy has `upper`, and SciPy `lower`. Each is false by default. */
static ag_status run_cholesky(call *c)
{
    const ag_array *a;
    ag_hermitian_options options = {.size = sizeof options, .upper = is_scipy_row(c)};
    results r;
    if (arg_given(c, 1) && arg_given(c, 3))
        return FAIL(AG_ERR_ARGUMENT, "give `upper` or `lower`, not both");
    TRY(arg_bool(c, 3, &options.upper));
    bool lower = !options.upper;
    TRY(arg_bool(c, 1, &lower));
    options.upper = !lower;
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_cholesky(a, &options, r.outs[0], r.info));
}

/* A second argument that is no string is the matrix of a generalised problem. */
static ag_status find_eigenpairs(call *c, bool upper, bool has_vectors, int info)
{
    const ag_array *a, *b;
    results r;
    TRY(results_begin(c, 1 + has_vectors, info, &r));
    TRY(arg_array(c, 0, &a));
    const ag_hermitian_options *options = AG_OPTIONS(ag_hermitian_options, .upper = upper);
    if (!arg_given(c, 1) || c->args[1]->kind == VALUE_STRING)
        return results_end(c, &r, ag_eigh(a, options, r.outs[0], r.outs[1], r.info));
    TRY(arg_array(c, 1, &b));
    return results_end(c, &r, ag_eigh_generalized(a, b, options, r.outs[0], r.outs[1], r.info));
}

enum { EIGVALSH, EIGH };

static ag_status run_eigh(call *c)
{
    int triangle = 0;
    if (!c->args[1] || !value_has_axes(c->args[1]))
        TRY(arg_choice(c, 1, AG_LIST(const char *, "L", "U"), &triangle));
    return find_eigenpairs(c, triangle, c->function->variant == EIGH, 2);
}

static ag_status run_scipy_eigh(call *c)
{
    bool lower = true, values_only = c->function->variant == EIGVALSH;
    if (arg_given(c, 1) && !value_has_axes(c->args[1]))
        return FAIL_ARG(c, 1, "a matrix", c->args[1]);
    TRY(arg_bool(c, 2, &lower));
    TRY(arg_bool(c, 4, &values_only));
    return find_eigenpairs(c, !lower, !values_only, 3);
}

/* SciPy's default is the complete form. So is its R alone, which comes in a tuple of one. */
static ag_status run_qr(call *c)
{
    enum { REDUCED, COMPLETE, R_ALONE, MODES };
    static const char *const modes[][MODES] = {{"reduced", "complete", "r"},
                                               {"economic", "full", "r"}};
    const ag_array *a;
    int mode = is_scipy_row(c) ? COMPLETE : REDUCED;
    results r;
    TRY(arg_choice(c, 1, MODES, modes[is_scipy_row(c)], &mode));
    TRY(results_begin(c, mode == R_ALONE ? 1 : 2, 0, &r));
    TRY(arg_array(c, 0, &a));
    bool is_complete = mode == R_ALONE ? is_scipy_row(c) : mode == COMPLETE;
    const ag_qr_options *options = AG_OPTIONS(ag_qr_options, .complete = is_complete);
    if (mode != R_ALONE)
        return results_end(c, &r, ag_qr(a, options, r.outs[0], r.outs[1]));
    return is_scipy_row(c) ? results_pack(c, &r, ag_qr(a, options, NULL, &r.arrays[0]))
                           : ag_qr(a, options, NULL, c->out);
}

static ag_status run_svd(call *c)
{
    const ag_array *a;
    bool is_full = true, has_vectors = true;
    results r;
    TRY(arg_bool(c, 1, &is_full));
    TRY(arg_bool(c, 2, &has_vectors));
    TRY(results_begin(c, has_vectors ? 3 : 1, 3, &r));
    TRY(arg_array(c, 0, &a));
    if (!has_vectors)
        return results_end(c, &r, ag_svdvals(a, r.outs[0], r.info));
    const ag_svd_options *options = AG_OPTIONS(ag_svd_options, .thin = !is_full);
    return results_end(c, &r, ag_svd(a, options, r.outs[0], r.outs[1], r.outs[2], r.info));
}

const function factor_functions[] = {
    {"inv(a|x * info?): The inverse of a matrix", run_plain, AS_FUNCTION | IN_BOTH_LINALGS, INV},
    {"det(a|x): The determinant", run_plain, AS_FUNCTION | IN_NUMPY_LINALG, DET},
    {"slogdet(a|x): The determinant's sign, and the logarithm of its magnitude", run_plain,
     AS_FUNCTION | IN_NUMPY_LINALG, SLOGDET},
    {"lu_factor(a * info?): The LU factors in one matrix, and the pivots", run_plain,
     AS_FUNCTION | IN_SCIPY_LINALG | IN_LINALG, LU_FACTOR},
    {"cholesky(a|x * lower? info? upper?): The Cholesky factor, by default the lower", run_cholesky,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"qr(a|x mode?): The factors Q and R", run_qr, AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"eigh(a|x UPLO? * info?): The eigenvalues and eigenvectors of a Hermitian matrix", run_eigh,
     AS_FUNCTION | IN_NUMPY_LINALG, EIGH},
    {"eigvalsh(a|x UPLO? * info?): The eigenvalues of a Hermitian matrix", run_eigh,
     AS_FUNCTION | IN_NUMPY_LINALG, EIGVALSH},
    {"svd(a|x full_matrices? compute_uv? * info?): The singular value decomposition: U, s and Vh",
     run_svd, AS_FUNCTION | IN_BOTH_LINALGS, 0},
    {"svdvals(a|x * info?): The singular values", run_plain, AS_FUNCTION | IN_BOTH_LINALGS,
     SVDVALS},
    {"eig(a|x * info?): The eigenvalues and eigenvectors, as complex numbers", run_plain,
     AS_FUNCTION | IN_BOTH_LINALGS, EIG},
    {"eigvals(a|x * info?): The eigenvalues, as complex numbers", run_plain,
     AS_FUNCTION | IN_BOTH_LINALGS, EIGVALS},
    {"det(a): As det, in double precision", run_scipy_det, IN_SCIPY_LINALG, DET},
    {"cholesky(a lower? * info?): As cholesky, by default the upper", run_cholesky, IN_SCIPY_LINALG,
     0},
    {"qr(a * mode?): As qr, by default in full", run_qr, IN_SCIPY_LINALG, 0},
    {"eigh(a b? * lower? info? eigvals_only?): As eigh", run_scipy_eigh, IN_SCIPY_LINALG, EIGH},
    {"eigvalsh(a b? * lower? info?): As eigvalsh", run_scipy_eigh, IN_SCIPY_LINALG, EIGVALSH},
    {0},
};
