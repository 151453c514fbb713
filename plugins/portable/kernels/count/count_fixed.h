/* Weights of the type ELEMENT as whole numbers of 128 bits, whose sum is the same in any order.
 *
 * Each bin has its own scale, from the largest exponent among its weights. That weight's leading
 * bit goes to `top_bit`, which leaves room for the sum. A bin that has an infinity or a NaN counts
 * those instead: the positive in the low half, the negative in the high, and a NaN in both. */
#include "../scalar/scalar.h"

#define FRACTION_BITS (sizeof(ELEMENT) == 4 ? 23 : 52)
#define INFINITE_EXPONENT (sizeof(ELEMENT) == 4 ? 0xffU : 0x7ffU)
#define OF_ELEMENT(name) AG_PASTE(ag_##name##_, ELEMENT)

typedef struct fixed {
    u64 low, high;
} fixed;

AG_FN fixed negate_fixed(fixed x)
{
    fixed negated = {0 - x.low, ~x.high + (x.low == 0)};
    return negated;
}

/* Biased. A subnormal number has that of the smallest normal one. */
AG_FN u32 exponent_of(ELEMENT weight)
{
    u32 field = (u32)(OF_ELEMENT(bits_of)(weight) >> FRACTION_BITS) & INFINITE_EXPONENT;
    return field > 0 ? field : 1;
}

AG_FN fixed to_fixed(ELEMENT weight, u32 top_exponent, int top_bit)
{
    const u64 bits = OF_ELEMENT(bits_of)(weight), leading = (u64)1 << FRACTION_BITS;
    const u64 fraction = bits & (leading - 1);
    const bool is_negative = OF_ELEMENT(signbit)(weight);
    const u32 exponent = exponent_of(weight);
    fixed x = {0, 0};
    if (top_exponent == INFINITE_EXPONENT) {
        x.low = exponent == INFINITE_EXPONENT && (fraction || !is_negative);
        x.high = exponent == INFINITE_EXPONENT && (fraction || is_negative);
        return x;
    }
    u64 digits = bits >> FRACTION_BITS & INFINITE_EXPONENT ? leading | fraction : fraction;
    int shift = top_bit - FRACTION_BITS - (int)(top_exponent - exponent);
    if (shift >= 64) {
        x.high = digits << (shift - 64);
    } else if (shift > 0) {
        x.high = digits >> (64 - shift);
        x.low = digits << shift;
    } else if (shift > -64) {
        x.low = digits >> -shift;
    }
    return is_negative ? negate_fixed(x) : x;
}

/* Rounds to the nearest. */
AG_FN ELEMENT from_fixed(fixed x, u32 top_exponent, int top_bit)
{
    const ELEMENT infinity = OF_ELEMENT(infinity)();
    if (top_exponent == INFINITE_EXPONENT)
        return !x.high ? infinity : !x.low ? -infinity : OF_ELEMENT(nan)();
    bool is_negative = x.high >> 63;
    x = is_negative ? negate_fixed(x) : x;
    int power = (int)top_exponent - (int)(INFINITE_EXPONENT / 2) - top_bit;
    /* Four bits at a time leave at least 61. The lowest says whether any that were dropped is set.
     */
    for (; x.high; x.high >>= 4, power += 4)
        x.low = x.high << 60 | x.low >> 4 | ((x.low & 15) != 0);
    ELEMENT magnitude = AG_MATH(ELEMENT, ldexp)((ELEMENT)x.low, power);
    return is_negative ? -magnitude : magnitude;
}
