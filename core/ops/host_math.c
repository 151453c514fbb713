/* Python's math module. Its functions take plain numbers and give them, so they launch nothing and
 * leave an array's precision alone. */
#include "fold.h"
#include "table/call.h"

#include <math.h>

static double to_radians(double x)
{
    return x * (M_PI / 180);
}

static double to_degrees(double x)
{
    return x * (180 / M_PI);
}

/* Unlike lgamma, it sets no global variable. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* X(name, the C function) */
/* clang-format off */
#define OF_ONE(X)                                                                                  \
    X(sqrt, sqrt) X(cbrt, cbrt) X(exp, exp) X(exp2, exp2) X(expm1, expm1) X(log2, log2)            \
    X(log10, log10) X(log1p, log1p) X(sin, sin) X(cos, cos) X(tan, tan) X(asin, asin)              \
    X(acos, acos) X(atan, atan) X(sinh, sinh) X(cosh, cosh) X(tanh, tanh) X(asinh, asinh)          \
    X(acosh, acosh) X(atanh, atanh) X(erf, erf) X(erfc, erfc) X(gamma, tgamma) X(fabs, fabs)       \
    X(lgamma, log_gamma) X(radians, to_radians) X(degrees, to_degrees)
#define OF_TWO(X) X(pow, pow) X(atan2, atan2) X(hypot, hypot) X(fmod, fmod) X(copysign, copysign)
#define ROUNDINGS(X) X(floor, floor) X(ceil, ceil) X(trunc, trunc)

#define ID(name, function) MATH_##name,
enum { OF_ONE(ID) ROUNDINGS(ID) FIRST_OF_TWO, BEFORE_TWO = FIRST_OF_TWO - 1, OF_TWO(ID) };

#define ENTRY(name, function) function,
static double (*const of_one[])(double) = {OF_ONE(ENTRY) ROUNDINGS(ENTRY)};
static double (*const of_two[])(double, double) = {OF_TWO(ENTRY)};
/* clang-format on */

static ag_status refuse(const call *c, const char *why)
{
    const char *name = c->function->synopsis;
    return FAIL(AG_ERR_ARGUMENT, "math.%.*s %s", (int)strcspn(name, "("), name, why);
}

/* As in Python, only what is not finite may give a result that is not. */
static ag_status return_real(call *c, double x, double y, double result)
{
    if ((isnan(result) && !isnan(x) && !isnan(y)) || (isinf(result) && isfinite(x) && isfinite(y)))
        return refuse(c, "has no finite value there");
    c->result = value_of_number(number_real(result));
    return AG_OK;
}

static ag_status run_real(call *c)
{
    const int id = c->function->variant;
    double x = 0, y = 0;
    TRY(arg_real(c, 0, &x));
    TRY(arg_real(c, 1, &y));
    return return_real(c, x, y,
                       id < FIRST_OF_TWO ? of_one[id](x) : of_two[id - FIRST_OF_TWO](x, y));
}

static ag_status run_log(call *c)
{
    double x = 0, base = M_E;
    TRY(arg_real(c, 0, &x));
    TRY(arg_real(c, 1, &base));
    return return_real(c, x, base, base == 0 ? NAN : log(x) / (arg_given(c, 1) ? log(base) : 1));
}

static ag_status run_rounding(call *c)
{
    wide_int integer;
    double x = 0;
    TRY(value_fetch_number(c->heap, c->args[0]));
    if (!value_get_integer(c->args[0], &integer)) {
        TRY(arg_real(c, 0, &x));
        if (!(fabs(x) < ldexp(1, WIDE_BITS)))
            return FAIL(AG_ERR_ARGUMENT, "%g cannot be made an integer", x);
        integer = (wide_int)of_one[c->function->variant](x);
    }
    c->result = value_of_integer(integer);
    return AG_OK;
}

static ag_status run_prod(call *c)
{
    const sequence *factors;
    TRY(value_items(c->heap, c->args[0], &factors));
    c->result = value_of_integer(1);
    for (int i = 0; i < factors->count; i++) {
        value factor = factors->items[i], product = c->result;
        TRY(value_fetch_number(c->heap, &factor));
        if (!value_is_number(&factor))
            return FAIL_ARG(c, 0, "a sequence of numbers", &factor);
        TRY(fold_binary(AG_OP_MULTIPLY, &product, &factor, &c->result));
    }
    return AG_OK;
}

static ag_status run_factorial(call *c)
{
    enum { GREATEST = 33 };
    int64_t n = 0;
    TRY(arg_integer(c, 0, &n));
    if (n < 0 || n > GREATEST)
        return refuse(c, "takes an integer from 0 to 33: beyond that, use math.gamma(n + 1)");
    wide_int product = 1;
    while (n > 1)
        product *= n--;
    c->result = value_of_integer(product);
    return AG_OK;
}

#define REAL_ROW(name, function) {#name "(x): As Python's", run_real, IN_MATH, MATH_##name},
#define PAIR_ROW(name, function) {#name "(x y): As Python's", run_real, IN_MATH, MATH_##name},
#define ROUNDING_ROW(name, function) {#name "(x): As Python's", run_rounding, IN_MATH, MATH_##name},

const function math_functions[] = {
    {"int(x): A plain integer, rounded toward 0", run_rounding, AS_FUNCTION, MATH_trunc},
    {"log(x base?): As Python's", run_log, IN_MATH, 0},
    {"prod(iterable): As Python's", run_prod, IN_MATH, 0},
    {"factorial(n): As Python's", run_factorial, IN_MATH, 0},
    OF_ONE(REAL_ROW) OF_TWO(PAIR_ROW) ROUNDINGS(ROUNDING_ROW){0},
};
