/* A small residual shows that each eigenvalue is one, and the sums of their powers that none is
 * missing. Both hold however ill-conditioned the eigenvalues are. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

static ag_dtype complex_type(const trial *t)
{
    return is_double(t->dtype) ? AG_C128 : AG_C64;
}

static void expect_whole_spectrum(trial *t, matrix a, matrix w)
{
    real norm = frobenius_norm(a);
    value sum = 0, squares = 0, trace_of_square = 0;
    for (int64_t i = 0; i < t->n; i++) {
        sum += w.values[i];
        squares += w.values[i] * w.values[i];
    }
    EACH_ENTRY (a, i, j)
        trace_of_square += AT(a, i, j) * AT(a, j, i);
    expect_small(t, "|sum(w) - trace(A)|", cabsl(sum - trace_of(a)), t->n * norm, EIGEN_LIMIT);
    expect_small(t, "|sum(w^2) - trace(A^2)|", cabsl(squares - trace_of_square), t->n * norm * norm,
                 EIGEN_LIMIT);

    for (int64_t i = 0; !is_complex(t->dtype) && i < t->n; i++) {
        int64_t surplus = 0;
        for (int64_t j = 0; j < t->n; j++)
            surplus += (w.values[j] == w.values[i]) - (w.values[j] == conjl(w.values[i]));
        expect_that(t, surplus == 0, "an eigenvalue of a real matrix lacks its conjugate");
    }
}

static ag_status call_eig(trial *t)
{
    ag_array **values = next_result(t, complex_type(t), t->n, NO_AXIS);
    return ag_eig(t->a_array, values, next_result(t, complex_type(t), t->n, t->n), t->info);
}

static void judge_eig(trial *t, matrix a, const matrix *results)
{
    matrix w = results[0], v = results[1], columns = transposed(t->c, v);
    for (int64_t j = 0; j < t->n; j++)
        expect_small(t, "a vector's distance from length 1",
                     fabsl(frobenius_norm((matrix){1, t->n, &AT(columns, j, 0)}) - 1), 1,
                     EIGEN_LIMIT);
    expect_close(t, "|A V - V W|", product(t->c, a, v), scaled_columns(t->c, v, w.values),
                 t->n * one_norm(a), EIGEN_LIMIT);
    expect_whole_spectrum(t, a, w);
}

static ag_status call_eigvals(trial *t)
{
    return ag_eigvals(t->a_array, next_result(t, complex_type(t), t->n, NO_AXIS), t->info);
}

/* With no vectors, the residual is the distance from A - w I to a singular matrix. */
static void judge_eigvals(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    matrix w = results[0];
    for (int64_t i = 0; i < t->n; i += t->n <= 8 ? 1 : t->n / 2 + 1) {
        inversion shifted = invert(c, difference(c, a, scaled(c, identity(c, t->n), w.values[i])));
        expect_small(t, "1 / |inv(A - w I)|",
                     shifted.is_singular ? 0 : 1 / one_norm(shifted.inverse), t->n * one_norm(a),
                     EIGEN_LIMIT);
    }
    expect_whole_spectrum(t, a, w);
}

void check_eig(checker *c)
{
    try_routine(c, &(routine){"eig", &ANY_SQUARE, call_eig, judge_eig, .largest = 140});
    try_routine(c, &(routine){"eigvals", &ANY_SQUARE, call_eigvals, judge_eigvals, .largest = 0});
}
