/* The matrix exponential, by scaling and squaring a Padé approximant (Higham, 2005). */
#include "results.h"
#include "routine.h"

#include <math.h>

/* log2 of what bounds the error of the approximant: the greater of the roots ||abs(a)^k||^(1/k) for
 * k = 4 and 6. It can be far below the norm, and each needless squaring costs accuracy. */
static lazy *measure_powers(graph *g, lazy *a)
{
    lazy *sizes = APPLY1(ABS, a), *column = weak_integer(g, 1), *exponent = weak_integer(g, 0);
    lazy *least = weak_real(g, is_single(a) ? FLT_MIN : DBL_MIN), *fourth_root = NULL;
    for (int k = 1; k <= 6; k++) {
        lazy *sums = reduce_along(g, REDUCE_SUM, APPLY(MULTIPLY, sizes, column), -2, true);
        lazy *greatest = APPLY(MAXIMUM, reduce_along(g, REDUCE_MAX, sums, -1, true), least);
        column = transpose(g, APPLY(DIVIDE, sums, greatest));
        exponent = APPLY(ADD, exponent, APPLY1(LOG2, greatest));
        if (k == 4)
            fourth_root = APPLY(DIVIDE, exponent, weak_integer(g, 4));
    }
    return APPLY(MAXIMUM, fourth_root, APPLY(DIVIDE, exponent, weak_integer(g, 6)));
}

/* The sum of every other coefficient times 1, a^2, a^4... The powers are the first four. */
static lazy *add_even_powers(graph *g, lazy *const powers[4], const double *coefficients, int count)
{
    lazy *sums[2] = {weak_integer(g, 0), weak_integer(g, 0)};
    for (int k = 0; k < count; k++) {
        lazy *term = APPLY(MULTIPLY, powers[k < 4 ? k : k - 3], weak_real(g, coefficients[2 * k]));
        sums[k >= 4] = APPLY(ADD, sums[k >= 4], term);
    }
    return count > 4 ? APPLY(ADD, sums[0], lazy_matmul(g, powers[3], sums[1])) : sums[0];
}

static lazy *approximate(graph *g, lazy *a, int degree)
{
    double coefficients[14] = {1};
    for (int k = 1; k <= degree; k++)
        coefficients[k] = coefficients[k - 1] * (degree - k + 1) / (k * (2 * degree - k + 1));
    lazy *powers[4] = {lazy_cast(g, on_diagonal(g, rows_of(a)), a->dtype), lazy_matmul(g, a, a)};
    for (int k = 2; k < 4; k++)
        powers[k] = lazy_matmul(g, powers[k - 1], powers[1]);
    lazy *even = add_even_powers(g, powers, coefficients, degree / 2 + 1);
    lazy *odd = lazy_matmul(g, a, add_even_powers(g, powers, coefficients + 1, degree / 2 + 1));
    const problem p = {
        .routine = AG_ROUTINE_SOLVE, .a = APPLY(SUBTRACT, even, odd), .b = APPLY(ADD, even, odd)};
    return routine_run(g, &p).results[0];
}

static lazy *lazy_expm(graph *g, lazy *a)
{
    if (!a || ag_array_size(a) == 0)
        return a;
    /* The approximants of degrees 7 and 13 are accurate up to these sizes. */
    const double reach = is_single(a) ? 3.9 : 5.3;
    const graph outer = scope_begin(g);
    lazy *halvings = APPLY1(CEIL, APPLY(SUBTRACT, measure_powers(g, a), weak_real(g, log2(reach))));
    lazy *is_large = APPLY(LOGICAL_AND, APPLY(GREATER, halvings, weak_integer(g, 0)),
                           APPLY1(ISFINITE, halvings));
    halvings = scope_end(g, outer, lazy_where(g, is_large, halvings, weak_integer(g, 0)));
    int32_t most = 0;
    graph_check(g, fetch_for(g, "choosing how often expm squares", "call it before the recording",
                             lazy_cast(g, lazy_reduce(g, REDUCE_MAX, halvings, NULL), AG_I32),
                             &most, sizeof most));
    if (!(a = APPLY(MULTIPLY, a, APPLY1(EXP2, APPLY1(NEGATIVE, halvings)))))
        return NULL;
    lazy *x = approximate(g, a, is_single(a) ? 7 : 13);
    for (int k = 0; k < most; k++) {
        lazy *square = lazy_matmul(g, x, x);
        x = ag_array_size(halvings) == 1
                ? square
                : lazy_where(g, APPLY(GREATER, halvings, weak_integer(g, k)), square, x);
    }
    return x;
}

ag_status ag_expm(const ag_array *a, ag_array **out)
{
    RETURN_BUILT(a, lazy_expm(g, read_matrices(g, "expm", a, SQUARE_MATRIX)), out);
}

static ag_status run_expm(call *c)
{
    lazy *a;
    TRY(arg_array(c, 0, &a));
    return ag_expm(a, c->out);
}

const function expm_functions[] = {
    {"expm(A): The exponential of a matrix", run_expm, AS_FUNCTION | IN_SCIPY_LINALG | IN_LINALG,
     0},
    {0},
};
