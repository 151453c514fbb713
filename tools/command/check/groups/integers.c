/* Elementwise work on integers. */
#include "groups.h"
#include "tools/command/check/sweep.h"

typedef struct integer_function {
    const char *formula;
    integer (*exact)(integer x, integer y); /* before wrapping */
    bool keeps_bool;                        /* of bools it gives a bool */
} integer_function;

static integer product(integer x, integer y)
{
    return (uint64_t)x * (uint64_t)y;
}

static integer modulo(integer x, integer y)
{
    return y ? (x % y + y) % y : 0;
}

static integer power(integer x, integer y)
{
    if (y < 0)
        return x == 1 || x == -1 ? (y % 2 ? x : 1) : 0;
    if (y == 0)
        return 1;
    integer half = power(x, y / 2);
    return product(product(half, half), y % 2 ? x : 1);
}

static bool is_shift(integer count)
{
    return count >= 0 && count < 64;
}

#define DEFINE(name, expression) DEFINE_REFERENCE(integer, name, expression)
/* clang-format off */
DEFINE(sum, x + y)                   DEFINE(difference, x - y)
DEFINE(rest, y ? x % y : 0)          DEFINE(quotient, y ? (x - modulo(x, y)) / y : 0)
DEFINE(negated, -x)                  DEFINE(same, x)
DEFINE(magnitude, x < 0 ? -x : x)    DEFINE(sign, (x > 0) - (x < 0))
DEFINE(squared, product(x, x))       DEFINE(inverse, x ? 1 / x : 0)
DEFINE(zero, 0)                      DEFINE(one, 1)
DEFINE(negative, x < 0)              DEFINE(chosen, x ? x : y)
DEFINE(equal, x == y)                DEFINE(unequal, x != y)
DEFINE(less, x < y)                  DEFINE(at_most, x <= y)
DEFINE(greater, x > y)               DEFINE(at_least, x >= y)
DEFINE(greater_of, x > y ? x : y)    DEFINE(lesser_of, x < y ? x : y)
DEFINE(both, x && y)                 DEFINE(either, x || y)
DEFINE(just_one, !x != !y)           DEFINE(is_zero, !x)
DEFINE(bits_of_both, x & y)          DEFINE(bits_of_either, x | y)
DEFINE(bits_of_one, x ^ y)           DEFINE(inverted, ~x)
DEFINE(clipped, lesser_of(greater_of(x, y), 100))
DEFINE(shifted_left, is_shift(y) ? (uint64_t)x << y : 0)
DEFINE(shifted_right, x >> (is_shift(y) ? y : 64))

/* The functions that give floats are a cast and a real function, and the promotion group has them. */
static const integer_function functions[] = {
    {"x + y", sum, true},                    {"x - y", difference, false},
    {"x * y", product, true},                {"x // y", quotient, false},
    {"x % y", modulo, false},                {"fmod(x, y)", rest, false},
    {"x ** y", power, false},                {"-x", negated, false},
    {"+x", same, false},                     {"abs(x)", magnitude, true},
    {"sign(x)", sign, false},                {"square(x)", squared, false},
    {"reciprocal(x)", inverse, false},       {"floor(x)", same, true},
    {"ceil(x)", same, true},                 {"trunc(x)", same, true},
    {"round(x)", same, false},               {"isfinite(x)", one, true},
    {"isinf(x)", zero, true},                {"isnan(x)", zero, true},
    {"signbit(x)", negative, true},          {"real(x)", same, true},
    {"imag(x)", zero, true},                 {"conj(x)", same, false},
    {"x == y", equal, true},                 {"x != y", unequal, true},
    {"x < y", less, true},                   {"x <= y", at_most, true},
    {"x > y", greater, true},                {"x >= y", at_least, true},
    {"maximum(x, y)", greater_of, true},     {"minimum(x, y)", lesser_of, true},
    {"clip(x, y, 100)", clipped, false},     {"where(x, x, y)", chosen, true},
    {"logical_and(x, y)", both, true},       {"logical_or(x, y)", either, true},
    {"logical_xor(x, y)", just_one, true},   {"logical_not(x)", is_zero, true},
    {"x & y", bits_of_both, true},           {"x | y", bits_of_either, true},
    {"x ^ y", bits_of_one, true},            {"~x", inverted, true},
    {"x << y", shifted_left, false},         {"x >> y", shifted_right, false},
};
/* clang-format on */

static verdict judge(const checker *c, const void *row, ag_dtype dtype, value x, value y, value got)
{
    const integer_function *f = row;
    integer exact = f->exact((integer)creall(x), (integer)creall(y));
    if (dtype == AG_BOOL && f->exact == inverted)
        exact &= 1;
    value stored = (real)wrapped(dtype, exact);
    return (verdict){stored, ulp_error(c, dtype, got, stored), 0};
}

enum { SPECIAL_INTEGERS = 16 };

static real special_integer(ag_dtype dtype, int which)
{
    real bits = facts_of(dtype)->bits, low = lowest(dtype), top = largest(dtype);
    const real specials[SPECIAL_INTEGERS] = {
        0, -1, low, top, bits, 1, 2, -2, 3, -7, low + 1, top - 1, bits - 1, bits + 1, 64, 256,
    };
    return specials[which];
}

/* Of any length, so that quotients and shifts are not all trivial. */
static real random_integer(checker *c, ag_dtype dtype)
{
    int bits = facts_of(dtype)->bits;
    real magnitude = (real)(random_bits(c) >> (63 - random_below(c, bits)));
    return random_below(c, 3) ? magnitude : -magnitude;
}

static void sweep_integers(checker *c, ag_dtype dtype, sample_set set)
{
    sweep *s = begin_sweep(c, dtype, set);
    for (const integer_function *f = functions; f < functions + ARRAY_LENGTH(functions); f++) {
        if (dtype == AG_BOOL && !f->keeps_bool)
            continue;
        bool binary = add_formula(s, f->formula, f);
        int specials = set == SAMPLES_FEW ? 4 : SPECIAL_INTEGERS;
        int count = set == SAMPLES_RANDOM ? 200 : binary ? specials * specials : specials;
        for (int i = 0; i < count; i++) {
            real x = set == SAMPLES_RANDOM ? random_integer(c, dtype)
                                           : special_integer(dtype, i % specials);
            real y = set == SAMPLES_RANDOM ? random_integer(c, dtype)
                                           : special_integer(dtype, i / specials);
            add_sample(s, x, y);
        }
    }
    run_sweep(s, judge);
}

void check_integers(checker *c)
{
    sweep_types(
        c, AG_LIST(ag_dtype, AG_I32, AG_BOOL, AG_I8, AG_I16, AG_I64, AG_U8, AG_U16, AG_U32, AG_U64),
        sweep_integers);
}
