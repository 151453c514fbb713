/* The factorisations, each of which is one routine. */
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
