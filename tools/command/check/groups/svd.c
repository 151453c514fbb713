/* Singular value decomposition. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

static void expect_falling(trial *t, matrix s)
{
    for (int64_t i = 0; i < s.rows; i++)
        expect_that(t, creall(s.values[i]) >= (i + 1 < s.rows ? creall(s.values[i + 1]) : 0),
                    "the singular values do not fall to zero or more");
}

static ag_status call_svd(trial *t)
{
    bool thin = t->variant == 0;
    int64_t k = lesser(t->m, t->n);
    ag_array **u = next_result(t, t->dtype, t->m, thin ? k : t->m);
    ag_array **s = next_result(t, real_type(t), k, NO_AXIS);
    return ag_svd(t->a_array, AG_OPTIONS(ag_svd_options, .thin = thin), u, s,
                  next_result(t, t->dtype, thin ? k : t->n, t->n), t->info);
}

static void judge_svd(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    matrix u = results[0], s = results[1], vh = results[2];
    matrix rebuilt = product(c, scaled_columns(c, corner(c, u, t->m, s.rows), s.values),
                             corner(c, vh, s.rows, t->n));
    expect_close(t, "|A - U S V^H|", rebuilt, a, greater(t->m, t->n) * one_norm(a), SVD_LIMIT);
    expect_orthonormal(t, "|I - U^H U|", u, SVD_LIMIT);
    expect_orthonormal(t, "|I - V^H V|", adjoint(c, vh), SVD_LIMIT);
    expect_falling(t, s);
}

static ag_status call_svdvals(trial *t)
{
    return ag_svdvals(t->a_array, next_result(t, real_type(t), lesser(t->m, t->n), NO_AXIS),
                      t->info);
}

static void judge_svdvals(trial *t, matrix a, const matrix *results)
{
    const real *exact = singular_values(t->c, a);
    expect_values(t, results[0], exact, sqrtl(greater(t->m, t->n)) * exact[0], SVD_LIMIT);
    expect_falling(t, results[0]);
}

static void ones_with_an_infinity(checker *c)
{
    if (!begin_case(c, AG_F32, "svd of ones with one Inf returns"))
        return;
    tensor *a =
        tensor_of(c, AG_F32, AG_SHAPE(3, 3), AG_LIST(double, INFINITY, 1, 1, 1, 1, 1, 1, 1, 1));
    expect_status(
        c, ag_svd(place(c, a, &DENSE), NULL, array_slot(c), array_slot(c), array_slot(c), NULL),
        AG_ERR_LINALG);
}

void check_svd(checker *c)
{
    try_routine(c, &(routine){"svd", &ANY_RANK, call_svd, judge_svd, RECTANGULAR, 140,
                              .variants = {"thin", "full"}});
    try_routine(
        c, &(routine){"svdvals", &ANY_RANK, call_svdvals, judge_svdvals, .traits = RECTANGULAR});
    ones_with_an_infinity(c);
}
