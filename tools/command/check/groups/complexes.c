/* Errors are in ULPs of the result's larger part. Special values are those of C99's Annex G, which
 * the Array API standard follows. */
#include "groups.h"
#include "tools/command/check/sweep.h"

enum { COMPLEX_ULPS = 8, OPENCL_COMPLEX_ULPS = 16 };

typedef enum complex_rule {
    EXACT,    /* for any arguments */
    ORDERING, /* the same, but either of two equal zeros will do */
    STANDARD, /* close for any arguments, with the standard's zeros, infinities and NaN */
    DERIVED,  /* the same, but zeros may have either sign */
    QUOTIENT, /* close for arguments that are neither zero nor near the ends of the range */
    PRODUCT,  /* close for moderate arguments */
    POWER,    /* the same, allowing for the rounding of the exponent */
} complex_rule;

typedef struct complex_function {
    const char *formula;
    value (*unary)(value x);
    value (*binary)(value x, value y);
    complex_rule rule;
} complex_function;

static value scaled(value z, real factor)
{
    return make_value(creall(z) * factor, cimagl(z) * factor);
}

static value exp_minus_one(value z)
{
    real x = creall(z), y = cimagl(z), half = sinl(y / 2);
    if (!(fabsl(x) < 1) || !isfinite(y))
        return cexpl(z) - 1;
    return make_value(z == 0 ? 0 : expm1l(x) * cosl(y) - 2 * half * half, expl(x) * sinl(y));
}

/* At infinity, C gives the zero the sign of sin 2y, and the Array API that of y. */
static value hyperbolic_tangent(value z)
{
    value w = ctanhl(z);
    return isinf(creall(z)) ? make_value(creall(w), copysignl(0, cimagl(z))) : w;
}

static value tangent(value z)
{
    value w = hyperbolic_tangent(make_value(cimagl(z), creall(z)));
    return make_value(cimagl(w), creall(w));
}

static value log_one_plus(value z)
{
    real x = creall(z), y = cimagl(z);
    if (!(cabsl(z) < 0.5L))
        return clogl(make_value(1 + x, y));
    return make_value(log1pl(x * (2 + x) + y * y) / 2, atan2l(y, 1 + x));
}

static value power(value x, value y)
{
    if (y == 0 || x == 0)
        return y == 0;
    return cexpl(y * clogl(x));
}

static bool precedes(value x, value y)
{
    if (has_nan(x) || has_nan(y))
        return false;
    return creall(x) < creall(y) || (creall(x) == creall(y) && cimagl(x) < cimagl(y));
}

#define DEFINE(name, expression) DEFINE_REFERENCE(value, name, expression)
/* clang-format off */
DEFINE(sum, x + y)                        DEFINE(difference, x - y)
DEFINE(product, x * y)                    DEFINE(quotient, x / y)
DEFINE(negated, -x)                       DEFINE(same, x)
DEFINE(squared, x * x)                    DEFINE(inverse, 1 / x)
DEFINE(magnitude, cabsl(x))               DEFINE(angle, cargl(x))
DEFINE(real_part, creall(x))              DEFINE(imaginary_part, cimagl(x))
DEFINE(sign, x == 0 ? 0 : scaled(x, 1 / cabsl(x)))
DEFINE(two_to_the, cexpl(scaled(x, M_LN2l)))
DEFINE(log_two, scaled(clogl(x), M_LOG2El))
DEFINE(log_ten, scaled(clogl(x), M_LOG10El))
DEFINE(nearest, make_value(rintl(creall(x)), rintl(cimagl(x))))
DEFINE(infinite, isinf(creall(x)) || isinf(cimagl(x)))
DEFINE(bounded, is_finite(x))             DEFINE(undefined, has_nan(x))
DEFINE(equal, x == y)                     DEFINE(unequal, x != y)
DEFINE(less, precedes(x, y))              DEFINE(at_most, precedes(x, y) || x == y)
DEFINE(greater, precedes(y, x))           DEFINE(at_least, precedes(y, x) || x == y)
DEFINE(greater_of, has_nan(x) || precedes(y, x) ? x : y)
DEFINE(lesser_of, has_nan(x) || precedes(x, y) ? x : y)
DEFINE(both, x != 0 && y != 0)            DEFINE(either, x != 0 || y != 0)
DEFINE(just_one, (x != 0) != (y != 0))    DEFINE(is_zero, x == 0)
DEFINE(chosen, x != 0 ? x : y)

static const complex_function functions[] = {
    {"x + y", NULL, sum, EXACT},                   {"x - y", NULL, difference, EXACT},
    {"x * y", NULL, product, PRODUCT},             {"x / y", NULL, quotient, QUOTIENT},
    {"x ** y", NULL, power, POWER},                {"-x", NULL, negated, EXACT},
    {"+x", NULL, same, EXACT},                     {"abs(x)", NULL, magnitude, STANDARD},
    {"sign(x)", NULL, sign, PRODUCT},              {"square(x)", NULL, squared, PRODUCT},
    {"reciprocal(x)", NULL, inverse, QUOTIENT},    {"sqrt(x)", csqrtl, NULL, STANDARD},
    {"exp(x)", cexpl, NULL, STANDARD},             {"exp2(x)", NULL, two_to_the, POWER},
    {"expm1(x)", exp_minus_one, NULL, DERIVED},    {"log(x)", clogl, NULL, STANDARD},
    {"log2(x)", NULL, log_two, STANDARD},          {"log10(x)", NULL, log_ten, STANDARD},
    {"log1p(x)", log_one_plus, NULL, DERIVED},     {"sin(x)", csinl, NULL, STANDARD},
    {"cos(x)", ccosl, NULL, STANDARD},             {"tan(x)", tangent, NULL, STANDARD},
    {"arcsin(x)", casinl, NULL, STANDARD},         {"arccos(x)", cacosl, NULL, STANDARD},
    {"arctan(x)", catanl, NULL, STANDARD},         {"sinh(x)", csinhl, NULL, STANDARD},
    {"cosh(x)", ccoshl, NULL, STANDARD},           {"tanh(x)", hyperbolic_tangent, NULL, STANDARD},
    {"arcsinh(x)", casinhl, NULL, STANDARD},       {"arccosh(x)", cacoshl, NULL, STANDARD},
    {"arctanh(x)", catanhl, NULL, STANDARD},       {"round(x)", NULL, nearest, EXACT},
    {"isfinite(x)", NULL, bounded, EXACT},         {"isinf(x)", NULL, infinite, EXACT},
    {"isnan(x)", NULL, undefined, EXACT},          {"real(x)", NULL, real_part, EXACT},
    {"imag(x)", NULL, imaginary_part, EXACT},      {"conj(x)", conjl, NULL, EXACT},
    {"angle(x)", NULL, angle, STANDARD},           {"where(x, x, y)", NULL, chosen, EXACT},
    {"x == y", NULL, equal, EXACT},                {"x != y", NULL, unequal, EXACT},
    {"x < y", NULL, less, EXACT},                  {"x <= y", NULL, at_most, EXACT},
    {"x > y", NULL, greater, EXACT},               {"x >= y", NULL, at_least, EXACT},
    {"maximum(x, y)", NULL, greater_of, ORDERING}, {"minimum(x, y)", NULL, lesser_of, ORDERING},
    {"logical_and(x, y)", NULL, both, EXACT},      {"logical_or(x, y)", NULL, either, EXACT},
    {"logical_xor(x, y)", NULL, just_one, EXACT},  {"logical_not(x)", NULL, is_zero, EXACT},
};
/* clang-format on */

/* The standard leaves signs open only where NaN comes in or out, or where a periodic function is
 * given two infinities and has a finite limit. */
static bool has_open_signs(value x, value exact)
{
    bool both_infinite = isinf(creall(x)) && isinf(cimagl(x));
    bool on_an_axis = is_finite(exact) && (cabsl(exact) == 0 || cabsl(exact) == 1);
    return has_nan(x) || has_nan(exact) || (both_infinite && on_an_axis);
}

static double close_error(const checker *c, const complex_function *f, ag_dtype dtype, value x,
                          value y, value got, value exact)
{
    real gots[2] = {creall(got), cimagl(got)}, exacts[2] = {creall(exact), cimagl(exact)};
    real scale = fmaxl(isfinite(exacts[0]) ? fabsl(exacts[0]) : 0,
                       isfinite(exacts[1]) ? fabsl(exacts[1]) : 0);
    if (f->rule == POWER && x != 0)
        scale *= 1 + cabsl(f->binary == power ? y * clogl(x) : x);
    bool open = has_open_signs(x, exact);
    double worst = 0;
    for (int p = 0; p < 2; p++) {
        if (open)
            gots[p] = copysignl(gots[p], exacts[p]);
        double error = f->rule == STANDARD && exacts[p] == 0
                           ? ulp_error(c, facts_of(dtype)->part, gots[p], exacts[p])
                           : ulp_error_at(c, dtype, gots[p], exacts[p], scale);
        worst = fmax(worst, error);
    }
    return worst;
}

static verdict judge(const checker *c, const void *row, ag_dtype dtype, value x, value y, value got)
{
    const complex_function *f = row;
    value exact = f->unary ? f->unary(x) : f->binary(x, y);
    if (dtype == AG_C128 && (f->binary == sum || f->binary == difference)) /* rounds only once */
        exact = (double complex)x + (double complex)(f->binary == sum ? y : -y);
    if (f->rule == ORDERING && (got == exact || (has_nan(got) && has_nan(x) && has_nan(y))))
        return (verdict){exact, 0, 0};
    if (f->rule == EXACT || f->rule == ORDERING)
        return (verdict){exact, ulp_error(c, dtype, got, exact), 0};
    return (verdict){exact, close_error(c, f, dtype, x, y, got, exact),
                     c->device->dialect == AG_DIALECT_OPENCL ? OPENCL_COMPLEX_ULPS : COMPLEX_ULPS};
}

static bool is_moderate(value z, real bound)
{
    return is_finite(z) && cabsl(z) < bound && (z == 0 || cabsl(z) > 1 / bound);
}

static bool is_in_domain(const complex_function *f, ag_dtype dtype, value x, value y)
{
    real far = largest(dtype) / 256, middle = sqrtl(far);
    switch (f->rule) {
    case QUOTIENT:
        return y != 0 && is_moderate(x, far) && is_moderate(y, far) && is_moderate(x / y, far);
    case PRODUCT:
        return is_moderate(x, middle) && is_moderate(y, middle);
    case POWER:
        return is_moderate(x, 100) && is_moderate(y, 12) &&
               (x != 0 || y == 0 || (creall(y) > 0 && cimagl(y) == 0));
    default:
        return true;
    }
}

/* The i-th pair of the first `count` special reals. */
static value special_pair(ag_dtype dtype, int i, int count)
{
    return make_value(special_real(dtype, i % count), special_real(dtype, i / count % count));
}

static value random_pair(checker *c, ag_dtype dtype)
{
    real re = random_real(c, dtype);
    return make_value(re, random_below(c, 8) ? random_real(c, dtype) : 0);
}

static void sweep_complexes(checker *c, ag_dtype dtype, sample_set set)
{
    sweep *s = begin_sweep(c, dtype, set);
    if (!s)
        return;
    for (const complex_function *f = functions; f < functions + ARRAY_LENGTH(functions); f++) {
        bool binary = add_formula(s, f->formula, f), is_close = f->rule >= STANDARD;
        int specials = is_close && !binary ? SPECIAL_REALS : FIRST_SPECIALS;
        int pairs = specials * specials, random_count = is_close ? 600 : 100;
        int count = set == SAMPLES_FEW      ? 8
                    : set == SAMPLES_RANDOM ? random_count
                                            : pairs * (binary ? 6 : 1);
        for (int i = 0; i < count; i++) {
            bool special = set == SAMPLES_SPECIAL;
            value x = special ? special_pair(dtype, i, specials) : random_pair(c, dtype);
            value y = !binary || (special && i < pairs) ? x
                      : special ? special_pair(dtype, (int)random_below(c, pairs), specials)
                                : random_pair(c, dtype);
            if (is_in_domain(f, dtype, rounded(dtype, x), rounded(dtype, y)))
                add_sample(s, x, y);
        }
    }
    run_sweep(s, judge);
}

void check_complexes(checker *c)
{
    sweep_types(c, AG_LIST(ag_dtype, AG_C64, AG_C128), sweep_complexes);
}
