/* QR factorisation. */
#include "groups.h"
#include "tools/command/check/linalg/plan.h"

enum { REDUCED, COMPLETE, R_ALONE };

static ag_status call_qr(trial *t)
{
    int64_t inner = t->variant == COMPLETE ? t->m : lesser(t->m, t->n);
    ag_array **r = next_result(t, t->dtype, inner, t->n);
    return ag_qr(t->a_array, AG_OPTIONS(ag_qr_options, .complete = t->variant == COMPLETE),
                 t->variant == R_ALONE ? NULL : next_result(t, t->dtype, t->m, inner), r);
}

/* Each reflection sends a column to the side opposite its first entry, and a real column of one
 * entry is left alone. This follows them until rounding could decide a sign. */
static void expect_signs(trial *t, matrix a, matrix r)
{
    enum { COLUMNS_FOLLOWED = 70 };
    matrix work = corner(t->c, a, t->m, lesser(lesser(t->m, t->n), COLUMNS_FOLLOWED));
    for (int64_t k = 0; k < work.columns; k++) {
        matrix v = zero_matrix(t->c, t->m, 1);
        for (int64_t i = k; i < t->m; i++)
            v.values[i] = AT(work, i, k);
        value first = v.values[k];
        if (fabsl(creall(first)) < sqrtl(epsilon(t->dtype)))
            return;
        real target = -copysignl(frobenius_norm(v), creall(first));
        bool is_left_alone = k == t->m - 1 && !is_complex(t->dtype);
        expect_that(t, (creall(AT(r, k, k)) * target < 0) == is_left_alone,
                    "R's signs are not LAPACK's");
        v.values[k] -= target;
        reflect(t->c, work, v, 1 / (target * (target - first)));
    }
}

static void judge_qr(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    matrix r = results[0];
    EACH_ENTRY (r, i, j)
        expect_that(t, j > i || AT(r, i, j) == (j == i ? creall(AT(r, i, j)) : 0),
                    "R is not upper triangular with a real diagonal");
    if (t->variant == R_ALONE) {
        expect_close(t, "|A^H A - R^H R|", product(c, adjoint(c, r), r),
                     product(c, adjoint(c, a), a), t->m * one_norm(a) * one_norm(adjoint(c, a)),
                     FACTOR_LIMIT);
    } else {
        expect_close(t, "|A - Q R|", product(c, results[1], r), a, t->m * one_norm(a),
                     FACTOR_LIMIT);
        expect_orthonormal(t, "|I - Q^H Q|", results[1], FACTOR_LIMIT);
    }
    if (t->kind == ANY_RANK.members)
        expect_signs(t, a, r);
}

void check_qr(checker *c)
{
    try_routine(c, &(routine){"qr", &ANY_RANK, call_qr, judge_qr, RECTANGULAR | NO_INFO, 200,
                              .variants = {"reduced", "complete", "R alone"}});
}
