/* Eigenvalues and vectors of Hermitian matrices. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

static void expect_rising(trial *t, matrix values)
{
    for (int64_t i = 1; i < values.rows; i++)
        expect_that(t, creall(values.values[i - 1]) <= creall(values.values[i]),
                    "the eigenvalues do not rise");
}

static ag_status call_eigh(trial *t)
{
    ag_array **values = next_result(t, real_type(t), t->n, NO_AXIS);
    return ag_eigh(t->a_array, hermitian_options(t), values, next_result(t, t->dtype, t->n, t->n),
                   t->info);
}

static void judge_eigh(trial *t, matrix a, const matrix *results)
{
    matrix w = results[0], v = results[1];
    expect_close(t, "|A V - V W|", product(t->c, a, v), scaled_columns(t->c, v, w.values),
                 t->n * one_norm(a), EIGEN_LIMIT);
    expect_orthonormal(t, "|I - V^H V|", v, EIGEN_LIMIT);
    expect_rising(t, w);
}

static ag_status call_eigvalsh(trial *t)
{
    return ag_eigvalsh(t->a_array, hermitian_options(t),
                       next_result(t, real_type(t), t->n, NO_AXIS), t->info);
}

static void judge_eigvalsh(trial *t, matrix a, const matrix *results)
{
    expect_values(t, results[0], eigenvalues(t->c, a), sqrtl(t->n) * one_norm(a), EIGEN_LIMIT);
    expect_rising(t, results[0]);
}

/* clang-format off */
static const routine routines[] = {
    {"eigh", &ANY_HERMITIAN, call_eigh, judge_eigh, 0, 200, {"lower", "upper"}, store_hermitian},
    {"eigvalsh", &ANY_HERMITIAN, call_eigvalsh, judge_eigvalsh, 0, 0, {"lower", "upper"},
     store_hermitian},
};
/* clang-format on */

void check_eigh(checker *c)
{
    for (size_t i = 0; i < ARRAY_LENGTH(routines); i++)
        try_routine(c, &routines[i]);
}
