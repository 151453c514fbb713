/* Template: the real type R. */

#define T R
#include "scalar_order.h"

typedef union OP(pun) {
    T value;
    BITS bits;
} OP(pun);

AG_FN BITS OP(bits_of)(T a)
{
    OP(pun) pun;
    pun.value = a;
    return pun.bits;
}

AG_FN T OP(with_bits)(BITS bits)
{
    OP(pun) pun;
    pun.bits = bits;
    return pun.value;
}

AG_FN T OP(infinity)(void)
{
    return OP(with_bits)((BITS)(sizeof(T) == 4 ? 0x7f800000UL : 0x7ff0000000000000UL));
}

AG_FN T OP(nan)(void)
{
    return OP(with_bits)((BITS)(sizeof(T) == 4 ? 0x7fc00000UL : 0x7ff8000000000000UL));
}

/* clang-format off */
AG_FN T OP(add)(T a, T b)       { return a + b; }
AG_FN T OP(subtract)(T a, T b)  { return a - b; }
AG_FN T OP(multiply)(T a, T b)  { return a * b; }
AG_FN T OP(divide)(T a, T b)    { return a / b; }
AG_FN T OP(negative)(T a)       { return -a; }
AG_FN T OP(positive)(T a)       { return a; }
AG_FN T OP(conj)(T a)           { return a; }
AG_FN T OP(square)(T a)         { return a * a; }
AG_FN T OP(reciprocal)(T a)     { return 1 / a; }
AG_FN T OP(sign)(T a)           { return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a; }
AG_FN T OP(abs)(T a)            { return MATH(fabs)(a); }
AG_FN T OP(cbrt)(T a)           { return MATH(cbrt)(a); }
AG_FN T OP(exp2)(T a)           { return MATH(exp2)(a); }
AG_FN T OP(log)(T a)            { return MATH(log)(a); }
AG_FN T OP(log2)(T a)           { return MATH(log2)(a); }
AG_FN T OP(log10)(T a)          { return MATH(log10)(a); }
AG_FN T OP(erf)(T a)            { return MATH(erf)(a); }
AG_FN T OP(erfc)(T a)           { return MATH(erfc)(a); }
AG_FN T OP(sin)(T a)            { return MATH(sin)(a); }
AG_FN T OP(cos)(T a)            { return MATH(cos)(a); }
AG_FN T OP(tan)(T a)            { return MATH(tan)(a); }
AG_FN T OP(arcsin)(T a)         { return MATH(asin)(a); }
AG_FN T OP(arccos)(T a)         { return MATH(acos)(a); }
AG_FN T OP(arctan)(T a)         { return MATH(atan)(a); }
AG_FN T OP(sinh)(T a)           { return MATH(sinh)(a); }
AG_FN T OP(cosh)(T a)           { return MATH(cosh)(a); }
AG_FN T OP(arcsinh)(T a)        { return MATH(asinh)(a); }
AG_FN T OP(arccosh)(T a)        { return MATH(acosh)(a); }
AG_FN T OP(arctanh)(T a)        { return MATH(atanh)(a); }
AG_FN T OP(floor)(T a)          { return MATH(floor)(a); }
AG_FN T OP(ceil)(T a)           { return MATH(ceil)(a); }
AG_FN T OP(trunc)(T a)          { return MATH(trunc)(a); }
AG_FN T OP(round)(T a)          { return MATH(rint)(a); }
AG_FN T OP(fmod)(T a, T b)      { return MATH(fmod)(a, b); }
AG_FN T OP(power)(T a, T b)     { return MATH(pow)(a, b); }
AG_FN T OP(hypot)(T a, T b)     { return MATH(hypot)(a, b); }
AG_FN T OP(arctan2)(T a, T b)   { return MATH(atan2)(a, b); }
AG_FN T OP(copysign)(T a, T b)  { return MATH(copysign)(a, b); }
AG_FN T OP(nextafter)(T a, T b) { return MATH(nextafter)(a, b); }
AG_FN b8 OP(isnan)(T a)         { return a != a; }
AG_FN b8 OP(isinf)(T a)         { return OP(abs)(a) == OP(infinity)(); }
AG_FN b8 OP(isfinite)(T a)      { return OP(abs)(a) < OP(infinity)(); }
AG_FN b8 OP(signbit)(T a)       { return (b8)(OP(bits_of)(a) >> (8 * sizeof(T) - 1)); }
AG_FN T OP(maximum)(T a, T b)   { return a > b || a != a ? a : b; }
AG_FN T OP(minimum)(T a, T b)   { return a < b || a != a ? a : b; }
/* clang-format on */

/* AMD's expm1 and log1p lose the sign of a zero. */
AG_FN T OP(expm1)(T a)
{
    return a == 0 ? a : MATH(expm1)(a);
}

#if defined(AG_ON_OPENCL) && !defined(AG_PTX_ARCH)

/* PoCL's exp overflows early, its log1p loses the least subnormal, and its tanh never reaches 1. */

AG_FN T OP(exp)(T a)
{
    b8 is_near_overflow = sizeof(T) == 8 ? a > EXP_LIMIT : 0;
    T power = MATH(exp)(is_near_overflow ? a - 1 : a);
    return is_near_overflow ? power * LITERAL(2.7182818284590452354) : power;
}

/* clang-format off */
AG_FN T OP(log1p)(T a) { return OP(abs)(a) < EPSILON / 4 ? a : MATH(log1p)(a); }
AG_FN T OP(tanh)(T a)  { return OP(abs)(a) > 20 ? OP(copysign)(1, a) : MATH(tanh)(a); }

#else

AG_FN T OP(exp)(T a)   { return MATH(exp)(a); }
AG_FN T OP(log1p)(T a) { return a == 0 ? a : MATH(log1p)(a); }
AG_FN T OP(tanh)(T a)  { return MATH(tanh)(a); }
/* clang-format on */

#endif

AG_FN T OP(sqrt)(T a)
{
#ifdef AG_ON_HIP
    /* AMD's root may be one place off. The exact residuals of its neighbours show which way; tiny
     * arguments are scaled so that those do not underflow. */
    const T scale = 1 / (EPSILON * EPSILON);
    b8 is_tiny = a < SMALLEST * scale;
    T x = is_tiny ? a * (scale * scale) : a, root = MATH(sqrt)(x);
    T below = OP(with_bits)(OP(bits_of)(root) - 1), above = OP(with_bits)(OP(bits_of)(root) + 1);
    T best = MATH(fma)(-below, root, x) <= 0 ? below : root;
    best = MATH(fma)(-above, root, x) > 0 ? above : best;
    return is_tiny ? best * (EPSILON * EPSILON) : best;
#else
    return MATH(sqrt)(a);
#endif
}

AG_FN T OP(remainder)(T a, T b)
{
    T rest = OP(fmod)(a, b);
    if (rest == 0)
        return OP(copysign)(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Agrees with remainder, as floor(a / b) would not: 1 // 0.1 is 9. */
AG_FN T OP(floor_divide)(T a, T b)
{
    if (b == 0)
        return a / b;
    T rest = OP(fmod)(a, b), quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0))
        quotient -= 1;
    if (quotient == 0)
        return OP(copysign)(0, a / b);
    T whole = OP(floor)(quotient);
    return quotient - whole > LITERAL(0.5) ? whole + 1 : whole;
}

AG_FN T OP(logaddexp)(T a, T b)
{
    if (a == b)
        return a + AG_LN2;
    return OP(maximum)(a, b) + OP(log1p)(OP(exp)(-OP(abs)(a - b)));
}

/* clang-format off */
AG_FN T OP(extent)(T a)          { return OP(abs)(a); }
AG_FN T OP(scale)(T a, T factor) { return a * factor; }
/* clang-format on */

#include "scalar_product.h"

#undef T
