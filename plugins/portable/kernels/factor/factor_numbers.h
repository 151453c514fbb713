/* The arithmetic of the linear algebra kernels, written once for real and complex matrices. A
 * module serves one ELEMENT type: f32, f64, c64 or c128. Its parts are REAL. */
#ifndef FACTOR_NUMBERS_H
#define FACTOR_NUMBERS_H

#include "../indexing.h"
#include "../scalar/scalar.h"

#if defined(AG_USES_C64) || defined(AG_USES_C128)
#define IS_COMPLEX 1
#else
#define IS_COMPLEX 0
#endif

/* REAL_EPSILON is the distance from 1 to the next REAL, and REAL_SMALLEST the least normal one. */
#ifdef AG_USES_F64
#define REAL f64
#define REAL_BITS u64
#define REAL_LITERAL(x) x
#define REAL_EPSILON 2.220446049250313080847e-16
#define REAL_SMALLEST 2.225073858507201383090e-308
#define REAL_LARGEST 1.797693134862315708145e+308
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#else
#define REAL f32
#define REAL_BITS u32
#define REAL_LITERAL(x) x##f
#define REAL_EPSILON 1.1920928955078125e-7f
#define REAL_SMALLEST 1.17549435082228751e-38f
#define REAL_LARGEST 3.40282346638528860e+38f
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#endif

/* An operation of kernels/scalar/, by name: ON_REAL(sqrt)(x), ON_ELEMENT(divide)(a, b). */
#define ON_REAL(name) AG_PASTE(ag_##name##_, REAL)
#define ON_ELEMENT(name) AG_PASTE(ag_##name##_, ELEMENT)

/* 2 to a power whose result is normal. */
AG_FN REAL power_of_two(i32 exponent)
{
    return ON_REAL(with_bits)((REAL_BITS)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

/* The power of 2 at or below a size, kept to where both it and its reciprocal are normal. */
AG_FN i32 exponent_of(REAL size)
{
    i32 exponent = (i32)(ON_REAL(bits_of)(size) >> FRACTION_BITS) - EXPONENT_BIAS;
    i32 limit = EXPONENT_BIAS - 1;
    return exponent < -limit ? -limit : exponent > limit ? limit : exponent;
}

/* The power of 2 that takes a size, which has no sign, to between 1 and 4; or a subnormal one to at
 * least REAL_EPSILON. */
AG_FN REAL unit_scale(REAL size)
{
    return power_of_two(-exponent_of(size));
}

/* The larger of two sizes, which have no sign. NaN is above all. */
AG_FN REAL larger_size(REAL a, REAL b)
{
    return ON_REAL(bits_of)(a) > ON_REAL(bits_of)(b) ? a : b;
}

/* For a size, which has no sign. */
AG_FN b8 size_is_finite(REAL size)
{
    return size <= REAL_LARGEST;
}

/* element_of(re, im)    drops `im` for a real type
 * scaled(x, factor)     x times a REAL
 * plus_product(s, a, b) s + a * b, fused where that is the faster
 * extent_of(x)          the size of the larger part; NaN if either is
 * pivot_size(x)         |re| + |im|, by which LAPACK picks pivots
 * squared_size(x)       |x|^2, with no care for overflow
 * quotient(a, b)        a / b with no needless overflow, and exactly 1 for a / a */

/* clang-format off */
#if IS_COMPLEX
AG_FN ELEMENT element_of(REAL re, REAL im)   { return ON_ELEMENT(make)(re, im); }
AG_FN REAL real_part(ELEMENT x)              { return x.re; }
AG_FN REAL imaginary_part(ELEMENT x)         { return x.im; }
AG_FN ELEMENT scaled(ELEMENT x, REAL factor) { return ON_ELEMENT(scale)(x, factor); }
AG_FN REAL extent_of(ELEMENT x)    { return larger_size(ON_REAL(abs)(x.re), ON_REAL(abs)(x.im)); }
AG_FN REAL pivot_size(ELEMENT x)   { return ON_REAL(abs)(x.re) + ON_REAL(abs)(x.im); }
AG_FN REAL squared_size(ELEMENT x) { return x.re * x.re + x.im * x.im; }
#else
AG_FN ELEMENT element_of(REAL re, REAL im)   { (void)im; return re; }
AG_FN REAL real_part(ELEMENT x)              { return x; }
AG_FN REAL imaginary_part(ELEMENT x)         { (void)x; return 0; }
AG_FN ELEMENT scaled(ELEMENT x, REAL factor) { return x * factor; }
AG_FN REAL extent_of(ELEMENT x)    { return ON_REAL(abs)(x); }
AG_FN REAL pivot_size(ELEMENT x)   { return ON_REAL(abs)(x); }
AG_FN REAL squared_size(ELEMENT x) { return x * x; }
#endif

AG_FN ELEMENT from_real(REAL x)           { return element_of(x, 0); }
AG_FN ELEMENT not_a_number(void)          { return element_of(ON_REAL(nan)(), ON_REAL(nan)()); }
AG_FN ELEMENT plus(ELEMENT a, ELEMENT b)  { return ON_ELEMENT(add)(a, b); }
AG_FN ELEMENT minus(ELEMENT a, ELEMENT b) { return ON_ELEMENT(subtract)(a, b); }
AG_FN ELEMENT times(ELEMENT a, ELEMENT b) { return ON_ELEMENT(multiply)(a, b); }
AG_FN ELEMENT negated(ELEMENT x)          { return ON_ELEMENT(negative)(x); }
AG_FN ELEMENT conjugated(ELEMENT x)       { return ON_ELEMENT(conj)(x); }
AG_FN REAL modulus(ELEMENT x)             { return ON_ELEMENT(abs)(x); }
AG_FN b8 is_zero(ELEMENT x)               { return real_part(x) == 0 && imaginary_part(x) == 0; }
/* clang-format on */

/* AMD's compilers choose between the addresses of complex values, which keeps them in memory. */
AG_FN ELEMENT either(b8 takes_a, ELEMENT a, ELEMENT b)
{
    return element_of(takes_a ? real_part(a) : real_part(b),
                      takes_a ? imaginary_part(a) : imaginary_part(b));
}

AG_FN ELEMENT over_real(ELEMENT x, REAL divisor)
{
    return element_of(real_part(x) / divisor, imaginary_part(x) / divisor);
}

AG_FN ELEMENT plus_product(ELEMENT sum, ELEMENT a, ELEMENT b)
{
#if IS_COMPLEX
    return element_of(AG_MAD(REAL, -a.im, b.im, AG_MAD(REAL, a.re, b.re, sum.re)),
                      AG_MAD(REAL, a.im, b.re, AG_MAD(REAL, a.re, b.im, sum.im)));
#else
    return AG_MAD(REAL, a, b, sum);
#endif
}

AG_FN ELEMENT minus_product(ELEMENT sum, ELEMENT a, ELEMENT b)
{
    return plus_product(sum, negated(a), b);
}

/* sum - a * b for elimination, with the product rounded on every device. A multiplier such as 1/3
 * has a rounding error, which a fused operation would leave where a singular matrix has a zero. */
AG_FN ELEMENT minus_rounded_product(ELEMENT sum, ELEMENT a, ELEMENT b)
{
    return minus(sum, times(a, b));
}

AG_FN ELEMENT quotient(ELEMENT a, ELEMENT b)
{
#if IS_COMPLEX
    REAL scale = unit_scale(extent_of(b));
    ELEMENT unit = scaled(b, scale);
    return over_real(times(scaled(a, scale), conjugated(unit)), squared_size(unit));
#else
    return a / b;
#endif
}

/* H = I - tau v v^H, where v is 1 and then a tail, such that H^H takes (head, x) to (beta, 0).
 * These are LAPACK's: beta is real, of the sign opposite to the head's, unless H is the identity.
 */
typedef struct reflector {
    REAL beta;
    ELEMENT tau;
    REAL scale;
    ELEMENT factor; /* the tail is x * scale * factor */
} reflector;

/* `scale` is the unit_scale of the largest extent among the head and x, and `squares` the sum of
 * the squared sizes of x * scale. A scale of 1 serves where no square can leave the range.
 */
AG_FN reflector make_reflector(ELEMENT head, REAL squares, REAL scale)
{
    reflector h = {real_part(head), from_real(0), scale, from_real(0)};
    if (squares == 0 && imaginary_part(head) == 0)
        return h;
    ELEMENT alpha = scaled(head, scale);
    REAL length = ON_REAL(sqrt)(squared_size(alpha) + squares);
    REAL beta = -AG_MATH(REAL, copysign)(length, real_part(alpha));
    ELEMENT gap = minus(alpha, from_real(beta));
    h.beta = beta / scale;
    h.tau = over_real(gap, -beta);
    h.factor = quotient(from_real(1), gap);
    return h;
}

/* The element of v for one of x. */
AG_FN ELEMENT reflector_tail(reflector h, ELEMENT x)
{
    return times(scaled(x, h.scale), h.factor);
}

#endif
