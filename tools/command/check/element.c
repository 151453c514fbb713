#include "element.h"

#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are cut from a uint64_t");

const type_facts *facts_of(ag_dtype dtype)
{
    static const type_facts facts[] = {
        [AG_BOOL] = {'b', 8, AG_BOOL, 1, 0},     [AG_I8] = {'i', 8, AG_I8, 7, 0},
        [AG_I16] = {'i', 16, AG_I16, 15, 0},     [AG_I32] = {'i', 32, AG_I32, 31, 0},
        [AG_I64] = {'i', 64, AG_I64, 63, 0},     [AG_U8] = {'u', 8, AG_U8, 8, 0},
        [AG_U16] = {'u', 16, AG_U16, 16, 0},     [AG_U32] = {'u', 32, AG_U32, 32, 0},
        [AG_U64] = {'u', 64, AG_U64, 64, 0},     [AG_F16] = {'f', 16, AG_F16, 11, 16},
        [AG_BF16] = {'f', 16, AG_BF16, 8, 128},  [AG_F32] = {'f', 32, AG_F32, 24, 128},
        [AG_F64] = {'f', 64, AG_F64, 53, 1024},  [AG_C64] = {'c', 32, AG_F32, 24, 128},
        [AG_C128] = {'c', 64, AG_F64, 53, 1024},
    };
    return &facts[dtype];
}

bool is_complex(ag_dtype dtype)
{
    return facts_of(dtype)->kind == 'c';
}

bool is_inexact(ag_dtype dtype)
{
    return facts_of(dtype)->exponent != 0;
}

bool is_half(ag_dtype dtype)
{
    return dtype == AG_F16 || dtype == AG_BF16;
}

bool is_double(ag_dtype dtype)
{
    return dtype == AG_F64 || dtype == AG_C128;
}

real largest(ag_dtype dtype)
{
    const type_facts *facts = facts_of(dtype);
    real all_ones = ldexpl(1, facts->digits) - 1;
    return is_inexact(dtype) ? ldexpl(all_ones, facts->exponent - facts->digits) : all_ones;
}

real lowest(ag_dtype dtype)
{
    if (is_inexact(dtype))
        return -largest(dtype);
    return facts_of(dtype)->kind == 'i' ? -largest(dtype) - 1 : 0;
}

real epsilon(ag_dtype dtype)
{
    return 2 / (real)(UINT64_C(1) << facts_of(dtype)->digits);
}

real least_normal(ag_dtype dtype)
{
    return ldexpl(1, 2 - facts_of(dtype)->exponent);
}

real spacing(ag_dtype dtype, real x)
{
    return ldexpl(epsilon(dtype), ilogbl(fmaxl(fabsl(x), least_normal(dtype))));
}

bool has_nan(value v)
{
    return isnan(creall(v)) || isnan(cimagl(v));
}

bool is_finite(value v)
{
    return isfinite(creall(v)) && isfinite(cimagl(v));
}

integer wrapped(ag_dtype dtype, integer n)
{
    if (dtype == AG_BOOL)
        return n != 0;
    integer modulus = (integer)1 << facts_of(dtype)->bits;
    n &= modulus - 1;
    return facts_of(dtype)->kind == 'i' && n >= modulus / 2 ? n - modulus : n;
}

uint64_t low_bits(real x)
{
    if (fabsl(x) < 0x1p53L) /* much the quickest conversion */
        return (uint64_t)(int64_t)(double)x;
    return (uint64_t)(integer)x;
}

static real from_integer(ag_dtype dtype, uint64_t bits)
{
    integer n = wrapped(dtype, bits);
    return n < 0 ? (real)(int64_t)n : (real)(uint64_t)n;
}

static real rounded_part(ag_dtype part, real x)
{
    if (part == AG_F64)
        return (double)x;
    if (part == AG_F32)
        return (float)x;
    if (!isfinite(x))
        return x;
    real step = spacing(part, x);
    x = rintl(x / step) * step;
    return fabsl(x) > largest(part) ? copysignl(INFINITY, x) : x;
}

value rounded(ag_dtype dtype, value v)
{
    if (dtype == AG_BOOL)
        return v != 0;
    if (!is_inexact(dtype))
        return from_integer(dtype, low_bits(creall(v)));
    ag_dtype part = facts_of(dtype)->part;
    return make_value(rounded_part(part, creall(v)),
                      is_complex(dtype) ? rounded_part(part, cimagl(v)) : 0);
}

typedef union float_bits {
    uint64_t bits;
    float single;
    double twice;
} float_bits;

static uint64_t float16_bits(real x)
{
    uint64_t sign = signbit(x) ? 0x8000 : 0;
    if (!isfinite(x))
        return sign | (isnan(x) ? 0x7e00 : 0x7c00);
    real step = spacing(AG_F16, x);
    return sign | (((uint64_t)(ilogbl(step) + 24) << 10) + (uint64_t)(fabsl(x) / step));
}

static real float16_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    real magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                     : exponent == 0 ? ldexpl(fraction, -24)
                                     : ldexpl(1024 + fraction, exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t bits_of(ag_dtype part, real x)
{
    float_bits pun = {0};
    switch (part) {
    case AG_F16:
        return float16_bits(rounded_part(part, x));
    case AG_BF16:
    case AG_F32:
        pun.single = (float)rounded_part(part, x);
        return part == AG_BF16 ? pun.bits >> 16 : pun.bits;
    case AG_F64:
        pun.twice = (double)x;
        return pun.bits;
    default:
        return (uint64_t)wrapped(part, low_bits(x));
    }
}

static real part_from_bits(ag_dtype part, uint64_t bits)
{
    float_bits pun = {part == AG_BF16 ? bits << 16 : bits};
    switch (part) {
    case AG_F16:
        return float16_value(bits);
    case AG_BF16:
    case AG_F32:
        return pun.single;
    case AG_F64:
        return pun.twice;
    default: /* A bool keeps its byte, so that one that is neither 0 nor 1 shows. */
        return part == AG_BOOL ? (real)bits : from_integer(part, bits);
    }
}

static real ordinal(ag_dtype part, real x)
{
    return copysignl((real)bits_of(part, fabsl(x)), x);
}

real steps_between(ag_dtype dtype, real a, real b)
{
    ag_dtype part = facts_of(dtype)->part;
    return fabsl(ordinal(part, a) - ordinal(part, b));
}

void encode(ag_dtype dtype, value v, void *element)
{
    const type_facts *facts = facts_of(dtype);
    size_t bytes = (size_t)facts->bits / 8;
    for (int p = 0; p <= is_complex(dtype); p++) {
        uint64_t bits = bits_of(facts->part, p ? cimagl(v) : creall(v));
        memcpy((char *)element + p * bytes, &bits, bytes);
    }
}

value decode(ag_dtype dtype, const void *element)
{
    const type_facts *facts = facts_of(dtype);
    size_t bytes = (size_t)facts->bits / 8;
    real parts[2] = {0, 0};
    for (int p = 0; p <= is_complex(dtype); p++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)element + p * bytes, bytes);
        parts[p] = part_from_bits(facts->part, bits);
    }
    return make_value(parts[0], parts[1]);
}

value_text show(ag_dtype dtype, value v)
{
    value_text shown;
    int digits = !is_inexact(dtype) ? 20 : is_double(dtype) ? 17 : 9;
    if (is_complex(dtype))
        snprintf(shown.text, sizeof shown.text, "%.*Lg%+.*Lgj", digits, creall(v), digits,
                 cimagl(v));
    else
        snprintf(shown.text, sizeof shown.text, "%.*Lg", digits, creall(v));
    return shown;
}
