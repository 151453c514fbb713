/* Norms of vectors and matrices. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

/* In the order of ag_matrix_ord. */
#define ORDS .variants = {"default", "fro", "nuc", "1", "2", "inf", "-1", "-2", "-inf"}

static real extreme_column_sum(checker *c, matrix a, bool least)
{
    matrix columns = transposed(c, a);
    real extreme = least ? INFINITY : 0;
    for (int64_t j = 0; j < a.columns; j++)
        extreme =
            (least ? fminl : fmaxl)(extreme, one_norm((matrix){a.rows, 1, &AT(columns, j, 0)}));
    return extreme;
}

static real norm_of(checker *c, matrix a, ag_matrix_ord ord)
{
    if (ord == AG_ORD_DEFAULT || ord == AG_ORD_FROBENIUS)
        return frobenius_norm(a);
    if (ord == AG_ORD_1 || ord == AG_ORD_MINUS_1)
        return extreme_column_sum(c, a, ord == AG_ORD_MINUS_1);
    if (ord == AG_ORD_INF || ord == AG_ORD_MINUS_INF)
        return extreme_column_sum(c, transposed(c, a), ord == AG_ORD_MINUS_INF);
    const real *s = singular_values(c, a);
    int64_t k = lesser(a.rows, a.columns);
    real sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += s[i];
    return ord == AG_ORD_NUCLEAR ? sum : s[ord == AG_ORD_2 ? 0 : k - 1];
}

static ag_status call_matrix_norm(trial *t)
{
    return ag_matrix_norm(t->a_array, AG_OPTIONS(ag_matrix_norm_options, .ord = t->variant),
                          next_result(t, real_type(t), NO_AXIS, NO_AXIS));
}

static void judge_matrix_norm(trial *t, matrix a, const matrix *results)
{
    real exact = norm_of(t->c, a, t->variant);
    real gauge = t->variant == AG_ORD_MINUS_2 ? frobenius_norm(a) : exact;
    expect_values(t, results[0], &exact, gauge, SVD_LIMIT);
}

static ag_status call_cond(trial *t)
{
    return ag_cond(t->a_array, AG_OPTIONS(ag_matrix_norm_options, .ord = t->variant),
                   next_result(t, real_type(t), NO_AXIS, NO_AXIS));
}

/* The least singular value is only known to within roundings of the greatest. */
static void judge_cond(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    ag_matrix_ord ord = t->variant == AG_ORD_DEFAULT ? AG_ORD_2 : t->variant;
    real got = creall(results[0].values[0]);
    if (ord == AG_ORD_2 || ord == AG_ORD_MINUS_2) {
        const real *s = singular_values(c, a);
        expect_small(t, "the error of 1 / cond",
                     fabsl((ord == AG_ORD_2 ? 1 / got : got) - s[t->n - 1] / s[0]), 1, SVD_LIMIT);
        return;
    }
    inversion exact = invert(c, a);
    if (exact.is_singular) {
        expect_that(t, got == INFINITY, "a singular matrix's condition number is not infinite");
        return;
    }
    real wanted = norm_of(c, a, ord) * norm_of(c, exact.inverse, ord);
    expect_values(t, results[0], &wanted, wanted * one_norm(a) * one_norm(exact.inverse),
                  SVD_LIMIT);
}

static real vector_norm(const value *x, int64_t count, double ord)
{
    real sum = 0, least = INFINITY, most = 0;
    for (int64_t i = 0; i < count; i++) {
        if (has_nan(x[i]) && ord != 0)
            return NAN;
        least = fminl(least, cabsl(x[i]));
        most = fmaxl(most, cabsl(x[i]));
        sum += ord == 0 ? x[i] != 0 : powl(cabsl(x[i]), ord);
    }
    return isinf(ord) ? (ord > 0 ? most : least) : ord == 0 ? sum : powl(sum, 1 / (real)ord);
}

enum { PLAIN, HUGE_ROW, TINY_ROW, SOME_ZEROS, ALL_ZEROS, ONE_INF, ONE_NAN, ROW_KINDS };

static tensor *hard_rows(checker *c, ag_dtype dtype, int64_t length)
{
    tensor *x = random_tensor(c, dtype, AG_SHAPE(ROW_KINDS, length));
    matrix rows = {ROW_KINDS, length, x->values};
    EACH_ENTRY (rows, i, j) {
        bool is_zero = i == ALL_ZEROS || (i == SOME_ZEROS && j % 3 == 1);
        real scale = is_zero ? 0 : extreme_scale(dtype, (i == HUGE_ROW) - (i == TINY_ROW));
        AT(rows, i, j) = rounded(dtype, AT(rows, i, j) * scale);
    }
    AT(rows, ONE_INF, length / 2) = -INFINITY;
    AT(rows, ONE_NAN, length / 3) = NAN;
    return x;
}

static void norms_of_rows(checker *c, ag_dtype dtype, double ord, int64_t length)
{
    if (!begin_case(c, dtype, "vector_norm (%g) of rows of %ld", ord, (long)length))
        return;
    tensor *x = hard_rows(c, dtype, length);
    tensor *out = new_tensor(c, facts_of(dtype)->part, AG_SHAPE(ROW_KINDS, 1));
    for (int64_t i = 0; i < ROW_KINDS; i++)
        out->values[i] = vector_norm(&x->values[i * length], length, ord);
    expect_ok(c, ag_vector_norm(
                     place(c, x, &DENSE),
                     AG_OPTIONS(ag_vector_norm_options, AG_AXES(-1), .keepdims = true, .ord = &ord),
                     result(c, out, &DENSE)));
    expect_gauged(c, out, FACTOR_LIMIT);
}

static void norm_of_all(checker *c, int64_t rows, int extreme)
{
    if (!begin_case(c, AG_F32, "vector_norm of all of %ldx301, scale %d", (long)rows, extreme))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(rows, 301)),
           *out = new_tensor(c, AG_F32, 0, NULL);
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] = rounded(AG_F32, x->values[i] * extreme_scale(AG_F32, extreme));
    out->values[0] = vector_norm(x->values, x->size, 2);
    expect_ok(c, ag_vector_norm(place(c, x, &DENSE), NULL, result(c, out, NULL)));
    expect_gauged(c, out, FACTOR_LIMIT);
}

void check_norms(checker *c)
{
    norms_of_rows(c, AG_F32, 1, 37);
    if (c->quick)
        return;
    static const double ords[] = {2, INFINITY, -INFINITY, 0, 3, 0.5, -2};
    for (size_t i = 0; i < ARRAY_LENGTH(ords); i++)
        norms_of_rows(c, AG_F32, ords[i], 37);
    norms_of_rows(c, AG_F64, 2, 3001);
    norms_of_rows(c, AG_C64, 2, 37);
    norms_of_rows(c, AG_C128, 3, 37);
    norm_of_all(c, 0, 0);
    norm_of_all(c, 100, 1);
    norm_of_all(c, 100, -1);

    unsigned traits = COMPOSED | NO_INFO | NO_EMPTY;
    try_routine(c, &(routine){"matrix_norm", &ANY_RANK, call_matrix_norm, judge_matrix_norm,
                              traits | RECTANGULAR | TAKES_INF, ORDS});
    try_routine(c, &(routine){"cond", &FULL_RANK, call_cond, judge_cond,
                              traits | NEEDS_PIVOTS | TAKES_SINGULAR, ORDS});
}
