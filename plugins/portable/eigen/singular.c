/* The SVD: of a tall matrix through its QR factorisation, and of a square one through a real
 * bidiagonal matrix. */
#include "plugins/common/linalg/guard.h"
#include "solvers.h"
#include "tridiagonal.h"

/* Unless q_columns is 0, Q has that many. Both factors stay on the bench. */
static ag_status factor_qr(workbench *bench, matrices a, int64_t q_columns, matrices *q,
                           matrices *r)
{
    ag_dtype dtype = a.operand.dtype;
    bool full = q_columns > a.columns;
    ag_address info;
    *q = (matrices){0};
    if (q_columns)
        TRY(workbench_matrices(bench, dtype, a.batch, a.rows, q_columns, q));
    TRY(workbench_matrices(bench, dtype, a.batch, full ? a.rows : a.columns, a.columns, r));
    TRY(workbench_bytes(bench, a.batch * sizeof(int32_t), &info));
    r->rows = a.columns;
    ag_linalg_job job = {
        .size = sizeof job,
        .routine = AG_ROUTINE_QR,
        .batch = a.batch,
        .m = a.rows,
        .n = a.columns,
        .a = a.operand,
        .full = full,
        .results = {q->operand.at, r->operand.at},
        .info = info,
    };
    return core->linalg(bench->context, &job);
}

static matrices columns_reversed(matrices x)
{
    x = matrices_block(x, 0, x.columns - 1, x.rows, x.columns);
    x.operand.strides[2] = -x.operand.strides[2];
    return x;
}

static matrices every_other_row(matrices x, int64_t first)
{
    x = matrices_block(x, first, 0, x.rows / 2, x.columns);
    x.operand.strides[1] *= 2;
    return x;
}

/* Q, with the signs that make R's diagonal positive: so its columns point as the matrix's did. */
static ag_status store_oriented(ag_context *context, matrices to, matrices q, matrices r)
{
    FORMULA(f);
    term x = term_read(f, q), pivot = term_read(f, matrices_diagonal(r));
    term is_reversed = TERM(f, LESS, pivot, term_like(f, pivot, 0));
    return formula_store(context, f, to, term_where(f, is_reversed, TERM(f, NEGATIVE, x), x));
}

/* The halves of two eigenvectors, with values s and t, are orthogonal only to epsilon / (s + t).
 * QR mends that, moving the one of the lesser value: so the product changes by no more than
 * epsilon, and vectors of a value that is zero, which may be anything, become a basis. */
static ag_status find_bidiagonal_vectors(workbench *bench, const condensed *c,
                                         const eigenproblem *p)
{
    ag_context *context = bench->context;
    int64_t batch = p->a.batch, n = p->a.columns;
    matrices halves, vectors, q, r;
    TRY(workbench_matrices(bench, p->values.operand.dtype, 2 * batch, n, n, &halves));
    int held = bench->held_count;
    TRY(tridiagonal_solve(bench, c, columns_reversed(p->values), &vectors));
    for (int half = 0; half < 2; half++)
        TRY(matrices_copy(context, matrices_some(halves, half * batch, batch),
                          every_other_row(columns_reversed(vectors), half)));
    workbench_release(bench, held);

    TRY(factor_qr(bench, halves, n, &q, &r));
    for (int half = 0; half < 2; half++)
        TRY(store_oriented(context, half ? p->left : p->right,
                           matrices_some(q, half * batch, batch),
                           matrices_some(r, half * batch, batch)));
    workbench_release(bench, held - 1);
    return AG_OK;
}

static ag_status solve_square(workbench *bench, const guard *g, const eigenproblem *p)
{
    ag_context *context = bench->context;
    condensed c;
    TRY(condensed_acquire(bench, FORM_BIDIAGONAL, p->a, &c));
    TRY(guard_load(g, c.a, false));
    TRY(condense(context, &c));
    TRY(guard_report(g, NULL, false));
    if (!is_wanted(p->left))
        return tridiagonal_solve(bench, &c, columns_reversed(p->values), NULL);
    TRY(find_bidiagonal_vectors(bench, &c, p));
    TRY(condensed_apply_q(context, &c, p->left));
    return condensed_apply_p(context, &c, p->right);
}

/* Recurses once, for R. */
static ag_status solve_tall(workbench *bench, const guard *g, const eigenproblem *p)
{
    ag_context *context = bench->context;
    ag_dtype dtype = p->a.operand.dtype;
    int64_t m = p->a.rows, n = p->a.columns, columns = is_wanted(p->left) ? p->left.columns : 0;
    eigenproblem square = *p;
    matrices a, q;
    TRY(workbench_matrices(bench, dtype, p->a.batch, m, n, &a));
    TRY(guard_load(g, a, false));
    TRY(factor_qr(bench, a, columns, &q, &square.a));
    /* The copy is spent, and holds R's left vectors. */
    if (columns)
        square.left = matrices_at(a.operand.at, dtype, a.batch, n, n);
    TRY(singular_solve(bench, &square));
    TRY(guard_report(g, &p->info, true));
    if (!columns)
        return AG_OK;
    TRY(matrices_multiply(context, 1, matrices_block(q, 0, 0, m, n), square.left, 0,
                          matrices_block(p->left, 0, 0, m, n)));
    return matrices_copy(context, matrices_block(p->left, 0, n, m, columns - n),
                         matrices_block(q, 0, n, m, columns - n));
}

ag_status singular_solve(workbench *bench, const eigenproblem *p)
{
    if (jacobi_fits(bench->context->info, p))
        return jacobi_solve(bench->context, p);

    guard g = {.context = bench->context, .a = p->a, .info = p->info, .scaling = SCALE_TO_ONE};
    TRY(guard_measure(&g, bench));
    TRY((p->a.rows > p->a.columns ? solve_tall : solve_square)(bench, &g, p));
    TRY(guard_store(&g, p->values, p->values, STORE_TIMES_UNIT, BAND_WHOLE));
    if (!is_wanted(p->left))
        return AG_OK;
    TRY(guard_store(&g, p->left, p->left, STORE_AS_IS, BAND_WHOLE));
    return guard_store(&g, p->right, p->right, STORE_AS_IS, BAND_WHOLE);
}
