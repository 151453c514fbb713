/* All that depends on a matrix's rank, against the reference's pseudoinverse. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

enum { DEFAULT_LIMITS, RELATIVE_LIMIT, ABSOLUTE_LIMIT };

/* Between two of the specimens' repeated singular values. */
static const double CUT = 0.4;

/* The default limit of a small matrix is as small as its rounding errors. */
static const double ABOVE_ROUNDING = 0x1p-14;

static ag_rank_options rank_options(const trial *t)
{
    const family *kinds = t->routine->family;
    ag_rank_options how = {.size = sizeof how, .hermitian = kinds->structure == HERMITIAN};
    if (t->variant == ABSOLUTE_LIMIT)
        how.atol = &CUT;
    else if (t->variant == RELATIVE_LIMIT)
        how.rtol = &CUT;
    else if (kinds != &FULL_RANK && greater(t->m, t->n) < 16)
        how.rtol = &ABOVE_ROUNDING;
    return how;
}

typedef struct truncation {
    int64_t rank;
    real largest;
    real condition; /* the largest singular value, over the gap to the first that is dropped */
} truncation;

static truncation truncated(trial *t, matrix a)
{
    ag_rank_options how = rank_options(t);
    const real *s = singular_values(t->c, a);
    real share = how.rtol ? *how.rtol : greater(t->m, t->n) * epsilon(t->dtype);
    truncation cut = {.largest = s[0]};
    while (s[cut.rank] > (how.atol ? *how.atol : share * s[0]))
        cut.rank++;
    cut.condition = cut.rank ? s[0] / (s[cut.rank - 1] - s[cut.rank]) : 0;
    return cut;
}

static void expect_rank(trial *t, matrix got, int64_t wanted)
{
    expect(t->c, got.values[0] == wanted, "%s: the rank is %.0Lf, not %ld", t->place,
           creall(got.values[0]), (long)wanted);
}

static ag_status call_lstsq(trial *t)
{
    ag_rank_options how = rank_options(t);
    ag_array **x = next_result(t, t->dtype, t->n, t->sides);
    ag_array **residuals =
        next_result(t, real_type(t), t->sides == NO_AXIS ? 1 : t->sides, NO_AXIS);
    ag_array **rank = next_result_of_a(t, AG_I64, NO_AXIS, NO_AXIS);
    ag_array **s = next_result_of_a(t, real_type(t), lesser(t->m, t->n), NO_AXIS);
    return ag_lstsq(t->a_array, t->b_array, &how, x, residuals, rank, s, t->info);
}

/* A solution that is the only one must not depend on the columns' units, so they are taken out. */
static void remove_units(checker *c, matrix *a, matrix *x)
{
    matrix columns = transposed(c, *a);
    *a = scaled(c, *a, 1);
    *x = scaled(c, *x, 1);
    for (int64_t j = 0; j < a->columns; j++) {
        real length = frobenius_norm((matrix){1, a->rows, &AT(columns, j, 0)});
        for (int64_t i = 0; i < a->rows; i++)
            AT(*a, i, j) /= length;
        for (int64_t side = 0; side < x->columns; side++)
            AT(*x, j, side) *= length;
    }
}

static void judge_lstsq(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    matrix x = results[0];
    real size = (real)greater(t->m, t->n);
    const real *s = singular_values(c, a);
    expect_values(t, results[3], s, size * s[0], SVD_LIMIT);
    if (t->routine->family == &FULL_RANK && t->m >= t->n)
        remove_units(c, &a, &x);
    truncation cut = truncated(t, a);
    expect_rank(t, results[2], cut.rank);

    matrix exact = product(c, pseudoinverse(c, a, cut.rank), t->b);
    matrix left = difference(c, t->b, product(c, a, exact));
    real reach = cut.rank ? one_norm(exact) + cut.condition * one_norm(left) / cut.largest : 0;
    expect_close(t, "the solution's error", x, exact, size * cut.condition * reach, SVD_LIMIT);

    real *squares = allocate(c, left.columns, sizeof *squares);
    EACH_ENTRY (left, i, j)
        squares[j] += abs_squared(AT(left, i, j));
    expect_values(t, results[1], squares,
                  size * (1 + cut.condition) * powl(frobenius_norm(t->b), 2), SVD_LIMIT);
}

static matrix store_lower(trial *t, matrix a)
{
    return masked(t->c, a, false);
}

static ag_status call_pinv(trial *t)
{
    ag_rank_options how = rank_options(t);
    return ag_pinv(t->a_array, &how, next_result(t, t->dtype, t->n, t->m), t->info);
}

static void judge_pinv(trial *t, matrix a, const matrix *results)
{
    truncation cut = truncated(t, a);
    matrix exact = pseudoinverse(t->c, a, cut.rank);
    expect_close(t, "the pseudoinverse's error", results[0], exact,
                 greater(t->m, t->n) * cut.condition * one_norm(exact), SVD_LIMIT);
}

static ag_status call_matrix_rank(trial *t)
{
    ag_rank_options how = rank_options(t);
    return ag_matrix_rank(t->a_array, &how, next_result(t, AG_I64, NO_AXIS, NO_AXIS), t->info);
}

static void judge_matrix_rank(trial *t, matrix a, const matrix *results)
{
    expect_rank(t, results[0], truncated(t, a).rank);
}

#define ANY_SHAPE (RECTANGULAR | COMPOSED | INFO_OF_A)
#define LIMITS .variants = {"no limits", "rtol", "atol"}

/* clang-format off */
static const routine routines[] = {
    {"lstsq", &FULL_RANK, call_lstsq, judge_lstsq, ANY_SHAPE | TAKES_B, .largest = 130},
    {"lstsq", &CLEAR_RANK, call_lstsq, judge_lstsq, ANY_SHAPE | TAKES_B, 70, LIMITS},
    {"pinv", &CLEAR_RANK, call_pinv, judge_pinv, ANY_SHAPE, 70, LIMITS},
    {"matrix_rank", &CLEAR_RANK, call_matrix_rank, judge_matrix_rank, ANY_SHAPE | ALWAYS_TRIED,
     LIMITS},
    {"Hermitian pinv", &CLEAR_HERMITIAN_RANK, call_pinv, judge_pinv, COMPOSED,
     .store = store_lower},
    {"Hermitian matrix_rank", &CLEAR_HERMITIAN_RANK, call_matrix_rank, judge_matrix_rank, COMPOSED,
     .store = store_lower},
};
/* clang-format on */

void check_lstsq(checker *c)
{
    for (size_t i = 0; i < ARRAY_LENGTH(routines); i++)
        try_routine(c, &routines[i]);
}
