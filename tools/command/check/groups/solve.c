/* LU, and all that is solved with it or with a triangle. */
#include "groups.h"
#include "tools/command/check/linalg/oracle.h"
#include "tools/command/check/linalg/plan.h"

#include <stdlib.h>

static ag_status call_lu_factor(trial *t)
{
    ag_array **lu = next_result(t, t->dtype, t->m, t->n);
    return ag_lu_factor(t->a_array, lu, next_result(t, AG_I32, lesser(t->m, t->n), NO_AXIS),
                        t->info);
}

/* Pivots that are chosen by |re| + |im| allow complex multipliers up to the root of 2. */
static void judge_lu_factor(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    int64_t k = lesser(t->m, t->n);
    matrix l = triangle(c, corner(c, results[0], t->m, k), false), swapped = scaled(c, a, 1);
    matrix u = triangle(c, corner(c, results[0], k, t->n), true);
    for (int64_t i = 0; i < k; i++) {
        int64_t row = (int64_t)creall(results[1].values[i]);
        if (!expect_that(t, row >= i && row < t->m, "a pivot is out of range"))
            return;
        swap_rows(swapped, i, row);
        AT(l, i, i) = 1;
    }
    expect_close(t, "|P A - L U|", product(c, l, u), swapped, t->n * one_norm(a), FACTOR_LIMIT);
    real most = (is_complex(t->dtype) ? 2 : 1) * (1 + FACTOR_LIMIT * epsilon(t->dtype));
    EACH_ENTRY (l, i, j)
        expect_that(t, abs_squared(AT(l, i, j)) <= most, "a pivot was not the largest");
}

static ag_status call_solve(trial *t)
{
    return ag_solve(t->a_array, t->b_array, next_result(t, t->dtype, t->n, t->sides), t->info);
}

static void judge_solve(trial *t, matrix a, const matrix *results)
{
    expect_solution(t, a, results[0]);
}

static ag_trans trans_of(const trial *t)
{
    return (ag_trans)(t->variant % 3);
}

/* What, with this variant's `trans`, stands for a. */
static matrix store_turned(trial *t, matrix a)
{
    return trans_of(t) == AG_TRANS_NONE
               ? a
               : (trans_of(t) == AG_TRANS_ADJOINT ? adjoint : transposed)(t->c, a);
}

static ag_status call_lu_solve(trial *t)
{
    ag_array **lu = array_slot(t->c), **pivots = array_slot(t->c);
    ag_status status = ag_lu_factor(t->a_array, lu, pivots, array_slot(t->c));
    return status ? status
                  : ag_lu_solve(*lu, *pivots, t->b_array,
                                AG_OPTIONS(ag_lu_solve_options, .trans = trans_of(t)),
                                next_result(t, t->dtype, t->n, t->sides), t->info);
}

static ag_triangular_options triangular_options(const trial *t)
{
    return (ag_triangular_options){sizeof(ag_triangular_options), trans_of(t), t->variant % 2,
                                   t->variant >= 6};
}

static matrix store_triangle(trial *t, matrix a)
{
    ag_triangular_options how = triangular_options(t);
    bool is_upper = how.lower == (how.trans != AG_TRANS_NONE);
    matrix whole = scaled(t->c, a, 1);
    EACH_ENTRY (a, i, j)
        if (is_upper ? j < i : j > i)
            AT(a, i, j) = 0;
        else if (how.unit_diagonal)
            AT(a, i, j) = i == j ? 1 : rounded(t->dtype, AT(a, i, j) / AT(whole, i, i));
    matrix stored = masked(t->c, store_turned(t, a), !how.lower);
    for (int64_t i = 0; how.unit_diagonal && i < a.rows; i++)
        AT(stored, i, i) = NAN;
    return stored;
}

static ag_status call_solve_triangular(trial *t)
{
    ag_triangular_options how = triangular_options(t);
    return ag_solve_triangular(t->a_array, t->b_array, &how,
                               next_result(t, t->dtype, t->n, t->sides), t->info);
}

static ag_status call_inv(trial *t)
{
    return ag_inv(t->a_array, next_result(t, t->dtype, t->n, t->n), t->info);
}

/* A stable method makes the residual small on one side, and which depends on the method. */
static void judge_inv(trial *t, matrix a, const matrix *results)
{
    checker *c = t->c;
    matrix x = results[0], one = identity(c, t->n);
    real right = one_norm(difference(c, product(c, a, x), one));
    real left = one_norm(difference(c, product(c, x, a), one));
    expect_small(t, "|I - A X|", fminl(left, right), t->n * one_norm(a) * one_norm(x),
                 FACTOR_LIMIT);
}

/* How far the determinant's logarithm moves when each column moves by its own largest entry. */
static real sensitivity(checker *c, matrix a, matrix inverse)
{
    matrix columns = transposed(c, a);
    real sum = 0;
    for (int64_t j = 0; j < a.rows; j++)
        sum += one_norm((matrix){1, a.rows, &AT(columns, j, 0)}) *
               one_norm((matrix){a.rows, 1, &AT(inverse, j, 0)});
    return sum;
}

static ag_status call_det(trial *t)
{
    return ag_det(t->a_array, next_result(t, t->dtype, NO_AXIS, NO_AXIS));
}

static void judge_det(trial *t, matrix a, const matrix *results)
{
    inversion exact = invert(t->c, a);
    value got = results[0].values[0];
    if (exact.is_singular) {
        expect_that(t, got == 0, "a singular matrix's determinant is not 0");
    } else if (!is_finite(got)) {
        expect_that(t, !has_nan(got) && exact.log_abs > logl(largest(t->dtype) / 2),
                    "the determinant is not finite");
    } else {
        real size = fminl(expl(exact.log_abs), 4 * largest(t->dtype));
        expect_small(t, "the determinant's error", cabsl(got - exact.sign * size),
                     size * sensitivity(t->c, a, exact.inverse) +
                         least_normal(t->dtype) / epsilon(t->dtype),
                     FACTOR_LIMIT);
    }
}

static ag_status call_slogdet(trial *t)
{
    ag_array **sign = next_result(t, t->dtype, NO_AXIS, NO_AXIS);
    return ag_slogdet(t->a_array, sign, next_result(t, real_type(t), NO_AXIS, NO_AXIS));
}

static void judge_slogdet(trial *t, matrix a, const matrix *results)
{
    inversion exact = invert(t->c, a);
    value sign = results[0].values[0];
    real log_abs = creall(results[1].values[0]);
    if (exact.is_singular) {
        expect_that(t, sign == 0 && log_abs == -INFINITY, "a singular matrix is not 0 and -inf");
        return;
    }
    real gauge = sensitivity(t->c, a, exact.inverse);
    expect_small(t, "the sign's error", cabsl(sign - exact.sign), gauge, FACTOR_LIMIT);
    expect_small(t, "the sign's distance from 1", fabsl(cabsl(sign) - 1), t->n, FACTOR_LIMIT);
    expect_small(t, "the logarithm's error", fabsl(log_abs - exact.log_abs),
                 gauge + fabsl(exact.log_abs) + t->n * fabsl(logl(one_norm(a))), FACTOR_LIMIT);
}

static int64_t power_of(const trial *t)
{
    return strtol(t->routine->variants[t->variant], NULL, 10);
}

static ag_status call_matrix_power(trial *t)
{
    return ag_matrix_power(t->a_array, power_of(t), next_result(t, t->dtype, t->n, t->n), t->info);
}

static void judge_matrix_power(trial *t, matrix a, const matrix *results)
{
    matrix factor = power_of(t) < 0 ? invert(t->c, a).inverse : a, power = identity(t->c, t->n);
    for (int64_t i = 0; i < llabs(power_of(t)); i++)
        power = product(t->c, power, factor);
    expect_close(t, "the power's error", results[0], power,
                 t->n * llabs(power_of(t)) * one_norm(power), FACTOR_LIMIT);
}

#define SOLVER (TAKES_B | NEEDS_PIVOTS)
#define DETERMINANT (NO_INFO | NEEDS_PIVOTS | TAKES_SINGULAR)

/* clang-format off */
static const routine routines[] = {
    {"solve", &INVERTIBLE, call_solve, judge_solve, SOLVER, .largest = 260},
    {"lu_factor", &INVERTIBLE, call_lu_factor, judge_lu_factor,
     RECTANGULAR | NEEDS_PIVOTS | TAKES_SINGULAR, .largest = 200},
    {"lu_solve", &INVERTIBLE, call_lu_solve, judge_solve, SOLVER, 0,
     {"plain", "transpose", "adjoint"}, store_turned},
    {"solve_triangular", &TRIANGULAR, call_solve_triangular, judge_solve, SOLVER, 260,
     {"upper", "lower, transpose", "upper, adjoint", "lower", "upper, transpose", "lower, adjoint",
      "unit upper", "unit lower, transpose", "unit upper, adjoint", "unit lower",
      "unit upper, transpose", "unit lower, adjoint"}, store_triangle},
    {"inv", &INVERTIBLE, call_inv, judge_inv, NEEDS_PIVOTS, .largest = 140},
    {"det", &INVERTIBLE, call_det, judge_det, DETERMINANT, .largest = 0},
    {"slogdet", &INVERTIBLE, call_slogdet, judge_slogdet, DETERMINANT, .largest = 0},
    {"matrix_power", &BENIGN, call_matrix_power, judge_matrix_power, COMPOSED | NO_FLAWS,
     .variants = {"5", "0", "1", "2"}},
    {"matrix_power", &BENIGN, call_matrix_power, judge_matrix_power, COMPOSED | NEEDS_PIVOTS,
     .variants = {"-3", "-1"}},
};
/* clang-format on */

static void more_systems_than_groups(checker *c)
{
    enum { COUNT = 65536 };
    if (!begin_case(c, AG_F32, "solve of %d systems 2 I x = [2, 4]", COUNT))
        return;
    tensor *a = tensor_of(c, AG_F32, AG_SHAPE(COUNT, 2, 2), AG_LIST(double, 2, 0, 0, 2));
    tensor *b = tensor_of(c, AG_F32, AG_SHAPE(COUNT, 2, 1), AG_LIST(double, 2, 4));
    tensor *x = tensor_of(c, AG_F32, AG_SHAPE(COUNT, 2, 1), AG_LIST(double, 1, 2));
    expect_ok(c, ag_solve(place(c, a, &DENSE), place(c, b, &DENSE), result(c, x, &DENSE), NULL));
    expect_exact(c, x);
}

static void zero_beside_two(checker *c)
{
    if (!begin_case(c, AG_F32, "inv of [[0]] and [[2]]"))
        return;
    tensor *a = tensor_of(c, AG_F32, AG_SHAPE(2, 1, 1), AG_LIST(double, 0, 2));
    tensor *x = tensor_of(c, AG_F32, AG_SHAPE(2, 1, 1), AG_LIST(double, NAN, 0.5));
    tensor *info = tensor_of(c, AG_I32, AG_SHAPE(2), AG_LIST(double, 1, 0));
    expect_ok(c, ag_inv(place(c, a, &DENSE), result(c, x, &DENSE), result(c, info, &DENSE)));
    expect_exact(c, x);
    expect_exact(c, info);
}

static void pivots_out_of_range(checker *c)
{
    if (!begin_case(c, AG_F32, "lu_solve with pivots that are not rows"))
        return;
    tensor *lu = tensor_of(c, AG_F32, AG_SHAPE(2, 2), AG_LIST(double, 2, 0, 0, 4));
    tensor *pivots = tensor_of(c, AG_I32, AG_SHAPE(3, 2), AG_LIST(double, 0, 1e9, 1, 1, -1, 1));
    tensor *b = tensor_of(c, AG_F32, AG_SHAPE(2), AG_LIST(double, 4, 6));
    tensor *x = tensor_of(c, AG_F32, AG_SHAPE(3, 2), AG_LIST(double, NAN, NAN, 3, 1, NAN, NAN));
    tensor *info = tensor_of(c, AG_I32, AG_SHAPE(3), AG_LIST(double, AG_INFO_BAD_PIVOT, 0));
    ag_array **each = array_slot(c);
    expect_ok(c, ag_broadcast_to(place(c, lu, &DENSE), AG_SHAPE(3, 2, 2), each));
    expect_ok(c, ag_lu_solve(*each, place(c, pivots, &DENSE), place(c, b, &DENSE), NULL,
                             result(c, x, &DENSE), result(c, info, &DENSE)));
    expect_exact(c, x);
    expect_exact(c, info);
}

static void nan_in_one_side(checker *c)
{
    if (!begin_case(c, AG_F32, "solve with NaN in one side spoils no other"))
        return;
    tensor *a = tensor_of(c, AG_F32, AG_SHAPE(2, 2), AG_LIST(double, 2, 1, 1, 1));
    tensor *b = tensor_of(c, AG_F32, AG_SHAPE(2, 2), AG_LIST(double, NAN, 4, 1, 3));
    tensor *x = tensor_of(c, AG_F32, AG_SHAPE(2, 2), AG_LIST(double, NAN, 1, NAN, 2));
    expect_ok(c, ag_solve(place(c, a, &DENSE), place(c, b, &DENSE), result(c, x, &DENSE), NULL));
    expect_ulps(c, x, 2);
}

static void promoted(checker *c, ag_dtype of_a, ag_dtype of_b, ag_dtype wanted)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "solve of %s and %s", ag_dtype_name(of_a),
                    ag_dtype_name(of_b)))
        return;
    tensor *a = tensor_of(c, of_a, AG_SHAPE(2, 2), AG_LIST(double, 2, 1, 1, 1));
    tensor *b = tensor_of(c, of_b, AG_SHAPE(2), AG_LIST(double, 4, 3));
    tensor *x = tensor_of(c, narrowed(c, wanted), AG_SHAPE(2), AG_LIST(double, 1, 2));
    expect_ok(c, ag_solve(place(c, a, &DENSE), place(c, b, &DENSE), result(c, x, NULL), NULL));
    expect_gauged(c, x, 4);
}

void check_solve(checker *c)
{
    for (size_t i = 0; i < ARRAY_LENGTH(routines); i++)
        try_routine(c, &routines[i]);
    zero_beside_two(c);
    if (c->quick)
        return;
    more_systems_than_groups(c);
    pivots_out_of_range(c);
    nan_in_one_side(c);
    promoted(c, AG_I32, AG_I32, AG_F64);
    promoted(c, AG_F16, AG_C64, AG_C64);
}
