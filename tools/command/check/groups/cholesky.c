/* Cholesky factors, and solving with them. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

static ag_status call_cholesky(trial *t)
{
    return ag_cholesky(t->a_array, hermitian_options(t), next_result(t, t->dtype, t->n, t->n),
                       t->info);
}

static void judge_cholesky(trial *t, matrix a, const matrix *results)
{
    matrix l = hermitian_options(t) ? adjoint(t->c, results[0]) : results[0];
    EACH_ENTRY (l, i, j)
        if (j > i)
            expect_that(t, AT(l, i, j) == 0, "the other triangle is not zero");
        else if (j == i)
            expect_that(t, cimagl(AT(l, i, i)) == 0 && creall(AT(l, i, i)) > 0,
                        "the diagonal is not positive");
    expect_close(t, "|A - L L^H|", product(t->c, l, adjoint(t->c, l)), a, t->n * one_norm(a),
                 FACTOR_LIMIT);
}

static matrix store_factor(trial *t, matrix a)
{
    matrix l = cholesky_factor(t->c, a);
    return hermitian_options(t) ? masked(t->c, adjoint(t->c, l), true) : masked(t->c, l, false);
}

static ag_status call_cho_solve(trial *t)
{
    return ag_cho_solve(t->a_array, t->b_array, hermitian_options(t),
                        next_result(t, t->dtype, t->n, t->sides), t->info);
}

static void judge_cho_solve(trial *t, matrix a, const matrix *results)
{
    expect_solution(t, a, results[0]);
}

/* clang-format off */
static const routine routines[] = {
    {"cholesky", &POSITIVE_DEFINITE, call_cholesky, judge_cholesky, NEEDS_PIVOTS, 260,
     {"lower", "upper"}, store_hermitian},
    {"cho_solve", &POSITIVE_DEFINITE, call_cho_solve, judge_cho_solve,
     TAKES_B | NEEDS_PIVOTS | COMPOSED, 70, {"lower", "upper"}, store_factor},
};
/* clang-format on */

void check_cholesky(checker *c)
{
    for (size_t i = 0; i < ARRAY_LENGTH(routines); i++)
        try_routine(c, &routines[i]);
}
