/* Elementwise functions of real numbers. */
#include "groups.h"
#include "tools/command/check/sweep.h"

typedef enum real_rule {
    PLAIN,
    DIVISION,      /* correctly rounded only where the device says so */
    ROOT,          /* the same */
    UNSIGNED_ZERO, /* the sign of a zero result is open */
    CANCELLING,    /* logaddexp, whose terms may cancel */
    NEIGHBOUR,     /* nextafter, whose result depends on the type */
} real_rule;

typedef struct real_function {
    const char *formula;
    real (*unary)(real x);
    real (*binary)(real x, real y);
    int ulps, opencl_ulps;
    real_rule rule;
} real_function;

static real modulo(real x, real y)
{
    real rest = fmodl(x, y);
    if (rest == 0)
        return copysignl(0, y);
    return (rest < 0) != (y < 0) ? rest + y : rest;
}

static real floor_quotient(real x, real y)
{
    if (y == 0)
        return x / y;
    real rest = fmodl(x, y);
    real quotient = rintl((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0));
    return quotient == 0 ? copysignl(0, x / y) : quotient;
}

static real greater_of(real x, real y)
{
    return isnan(x) || x > y ? x : y;
}

static real lesser_of(real x, real y)
{
    return isnan(x) || x < y ? x : y;
}

static real log_add_exp(real x, real y)
{
    return x == y ? x + M_LN2l : greater_of(x, y) + log1pl(expl(-fabsl(x - y)));
}

static real neighbour(ag_dtype dtype, real x, real y)
{
    if (isnan(x) || isnan(y) || x == y)
        return isnan(x) ? x : y;
    if (isinf(x))
        return copysignl(largest(dtype), x);
    real next = x + copysignl(spacing(dtype, nextafterl(x, y)), y - x);
    return next == 0 ? copysignl(0, x) : next;
}

#define DEFINE(name, expression) DEFINE_REFERENCE(real, name, expression)
/* clang-format off */
DEFINE(sum, x + y)                     DEFINE(difference, x - y)
DEFINE(product, x * y)                 DEFINE(quotient, x / y)
DEFINE(negated, -x)                    DEFINE(same, x)
DEFINE(squared, x * x)                 DEFINE(inverse, 1 / x)
DEFINE(zero, 0)                        DEFINE(angle, atan2l(0, x))
DEFINE(sign, isnan(x) ? x : (x > 0) - (x < 0))
DEFINE(bounded, isfinite(x) != 0)      DEFINE(infinite, isinf(x) != 0)
DEFINE(undefined, isnan(x) != 0)       DEFINE(negative, signbit(x) != 0)
DEFINE(equal, x == y)                  DEFINE(unequal, x != y)
DEFINE(less, x < y)                    DEFINE(at_most, x <= y)
DEFINE(greater, x > y)                 DEFINE(at_least, x >= y)
DEFINE(both, x != 0 && y != 0)         DEFINE(either, x != 0 || y != 0)
DEFINE(just_one, (x != 0) != (y != 0)) DEFINE(is_zero, x == 0)
DEFINE(chosen, x != 0 ? x : y)         DEFINE(clipped, lesser_of(greater_of(x, y), 2))

#define UNARY(formula, function, ...) {formula, function, NULL, __VA_ARGS__}
#define BINARY(formula, function, ...) {formula, NULL, function, __VA_ARGS__}

/* The limits of NumPy's functions, then those of the OpenCL specification. */
static const real_function functions[] = {
    BINARY("x + y", sum, 0, 0, PLAIN),
    BINARY("x - y", difference, 0, 0, PLAIN),
    BINARY("x * y", product, 0, 0, PLAIN),
    BINARY("x / y", quotient, 0, 0, DIVISION),
    BINARY("x // y", floor_quotient, 4, 4, PLAIN),
    BINARY("x % y", modulo, 0, 0, PLAIN),
    BINARY("fmod(x, y)", fmodl, 0, 0, PLAIN),
    BINARY("x ** y", powl, 4, 16, PLAIN),
    BINARY("-x", negated, 0, 0, PLAIN),
    BINARY("+x", same, 0, 0, PLAIN),
    UNARY("abs(x)", fabsl, 0, 0, PLAIN),
    BINARY("sign(x)", sign, 0, 0, UNSIGNED_ZERO),
    BINARY("square(x)", squared, 0, 0, PLAIN),
    BINARY("reciprocal(x)", inverse, 0, 0, DIVISION),
    UNARY("sqrt(x)", sqrtl, 0, 0, ROOT),
    UNARY("cbrt(x)", cbrtl, 4, 2, PLAIN),
    BINARY("hypot(x, y)", hypotl, 4, 4, PLAIN),
    UNARY("exp(x)", expl, 4, 3, PLAIN),
    UNARY("exp2(x)", exp2l, 4, 3, PLAIN),
    UNARY("expm1(x)", expm1l, 4, 3, PLAIN),
    UNARY("log(x)", logl, 4, 3, PLAIN),
    UNARY("log2(x)", log2l, 4, 3, PLAIN),
    UNARY("log10(x)", log10l, 4, 3, PLAIN),
    UNARY("log1p(x)", log1pl, 4, 2, PLAIN),
    BINARY("logaddexp(x, y)", log_add_exp, 4, 6, CANCELLING),
    UNARY("erf(x)", erfl, 4, 16, PLAIN),
    UNARY("erfc(x)", erfcl, 5, 16, PLAIN), /* as CUDA and glibc document it */
    UNARY("sin(x)", sinl, 4, 4, PLAIN),
    UNARY("cos(x)", cosl, 4, 4, PLAIN),
    UNARY("tan(x)", tanl, 4, 5, PLAIN),
    UNARY("arcsin(x)", asinl, 4, 4, PLAIN),
    UNARY("arccos(x)", acosl, 4, 4, PLAIN),
    UNARY("arctan(x)", atanl, 4, 5, PLAIN),
    BINARY("arctan2(x, y)", atan2l, 4, 6, PLAIN),
    UNARY("sinh(x)", sinhl, 4, 4, PLAIN),
    UNARY("cosh(x)", coshl, 4, 4, PLAIN),
    UNARY("tanh(x)", tanhl, 4, 5, PLAIN),
    UNARY("arcsinh(x)", asinhl, 4, 4, PLAIN),
    UNARY("arccosh(x)", acoshl, 4, 4, PLAIN),
    UNARY("arctanh(x)", atanhl, 4, 5, PLAIN),
    UNARY("floor(x)", floorl, 0, 0, PLAIN),
    UNARY("ceil(x)", ceill, 0, 0, PLAIN),
    UNARY("trunc(x)", truncl, 0, 0, PLAIN),
    UNARY("round(x)", rintl, 0, 0, PLAIN),
    BINARY("isfinite(x)", bounded, 0, 0, PLAIN),
    BINARY("isinf(x)", infinite, 0, 0, PLAIN),
    BINARY("isnan(x)", undefined, 0, 0, PLAIN),
    BINARY("signbit(x)", negative, 0, 0, PLAIN),
    BINARY("copysign(x, y)", copysignl, 0, 0, PLAIN),
    BINARY("nextafter(x, y)", NULL, 0, 0, NEIGHBOUR),
    BINARY("real(x)", same, 0, 0, PLAIN),
    BINARY("imag(x)", zero, 0, 0, PLAIN),
    BINARY("conj(x)", same, 0, 0, PLAIN),
    BINARY("angle(x)", angle, 4, 6, PLAIN),
    BINARY("x == y", equal, 0, 0, PLAIN),
    BINARY("x != y", unequal, 0, 0, PLAIN),
    BINARY("x < y", less, 0, 0, PLAIN),
    BINARY("x <= y", at_most, 0, 0, PLAIN),
    BINARY("x > y", greater, 0, 0, PLAIN),
    BINARY("x >= y", at_least, 0, 0, PLAIN),
    BINARY("maximum(x, y)", greater_of, 0, 0, UNSIGNED_ZERO),
    BINARY("minimum(x, y)", lesser_of, 0, 0, UNSIGNED_ZERO),
    BINARY("clip(x, y, 2)", clipped, 0, 0, UNSIGNED_ZERO),
    BINARY("where(x, x, y)", chosen, 0, 0, PLAIN),
    BINARY("logical_and(x, y)", both, 0, 0, PLAIN),
    BINARY("logical_or(x, y)", either, 0, 0, PLAIN),
    BINARY("logical_xor(x, y)", just_one, 0, 0, PLAIN),
    BINARY("logical_not(x)", is_zero, 0, 0, PLAIN),
};
/* clang-format on */

static int limit_of(const checker *c, const real_function *f, ag_dtype dtype)
{
    int ulps = c->device->dialect == AG_DIALECT_OPENCL ? f->opencl_ulps : f->ulps;
    if ((f->rule == DIVISION || f->rule == ROOT) && dtype != AG_F64)
        ulps = c->device->features & AG_FEATURE_ROUNDED_DIVIDE_SQRT ? 0 : 3;
    if (f->rule == ROOT && dtype == AG_F64 && c->device->dialect == AG_DIALECT_HIP)
        ulps = 1; /* as AMD documents it */
    return is_half(dtype) && ulps ? 1 : ulps;
}

/* The standard's special cases give exactly 1 or -1, as cos(0) and tanh(inf) do. */
static bool is_special_one(real x, real y, real exact)
{
    return fabsl(exact) == 1 && (x == 0 || x == 1 || y == 0 || !isfinite(x) || !isfinite(y));
}

static verdict judge(const checker *c, const void *row, ag_dtype dtype, value first, value second,
                     value answer)
{
    const real_function *f = row;
    real x = creall(first), y = creall(second), got = creall(answer);
    real exact = f->rule == NEIGHBOUR ? neighbour(dtype, x, y)
                 : f->unary           ? f->unary(x)
                                      : f->binary(x, y);
    verdict v = {exact, ulp_error(c, dtype, got, exact), limit_of(c, f, dtype)};
    if (is_special_one(x, y, exact))
        v.limit = 0;
    if (f->rule == UNSIGNED_ZERO && got == exact)
        v.error = 0;
    if (f->rule == CANCELLING) /* One ULP in an argument moves the result by this much. */
        v.error = ulp_error_at(c, dtype, got, exact,
                               fabsl(x) * expl(x - exact) + fabsl(y) * expl(y - exact));
    /* A long double can round onto the middle of two doubles, and then cannot say which is right.
     */
    if (dtype == AG_F64 && v.error == 1 && fabsl(got - exact) == spacing(dtype, exact) / 2)
        v.error = 0;
    return v;
}

static void sweep_reals(checker *c, ag_dtype dtype, sample_set set)
{
    sweep *s = begin_sweep(c, dtype, set);
    if (!s)
        return;
    for (const real_function *f = functions; f < functions + ARRAY_LENGTH(functions); f++) {
        bool binary = add_formula(s, f->formula, f);
        int count = set == SAMPLES_FEW      ? FIRST_SPECIALS
                    : set == SAMPLES_RANDOM ? (f->ulps ? 1000 : 300)
                                            : SPECIAL_REALS * (binary ? SPECIAL_REALS : 1);
        for (int i = 0; i < count; i++) {
            real x = set == SAMPLES_RANDOM ? random_real(c, dtype)
                                           : special_real(dtype, i % SPECIAL_REALS);
            real y = set == SAMPLES_SPECIAL ? special_real(dtype, i / SPECIAL_REALS)
                                            : random_real(c, dtype);
            add_sample(s, x, binary ? y : x);
        }
    }
    run_sweep(s, judge);
}

void check_reals(checker *c)
{
    sweep_types(c, AG_LIST(ag_dtype, AG_F32, AG_F64, AG_F16, AG_BF16), sweep_reals);
}
