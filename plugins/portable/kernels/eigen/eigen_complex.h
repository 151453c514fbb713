/* The COMPLEX type as precise as ELEMENT, since a real matrix too has complex eigenpairs. Numbers
 * that are real stay exactly so. */
#ifndef EIGEN_COMPLEX_H
#define EIGEN_COMPLEX_H

#include "eigen_common.h"

#ifdef AG_USES_F64
#define COMPLEX c128
#else
#define COMPLEX c64
#endif

AG_FN COMPLEX complex_of(REAL re, REAL im)
{
    COMPLEX z = {re, im};
    return z;
}

/* clang-format off */
AG_FN COMPLEX widened(ELEMENT x)              { return complex_of(real_part(x), imaginary_part(x)); }
AG_FN COMPLEX complex_conjugate(COMPLEX z)    { return complex_of(z.re, -z.im); }
AG_FN COMPLEX complex_scaled(COMPLEX z, REAL factor) { return complex_of(z.re * factor, z.im * factor); }
AG_FN COMPLEX complex_plus(COMPLEX a, COMPLEX b)     { return complex_of(a.re + b.re, a.im + b.im); }
AG_FN COMPLEX complex_minus(COMPLEX a, COMPLEX b)    { return complex_of(a.re - b.re, a.im - b.im); }
AG_FN REAL complex_size(COMPLEX z)            { return magnitude(z.re) + magnitude(z.im); }
AG_FN REAL complex_squared_size(COMPLEX z)    { return z.re * z.re + z.im * z.im; }
/* clang-format on */

AG_FN COMPLEX complex_times(COMPLEX a, COMPLEX b)
{
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

AG_FN COMPLEX complex_quotient(COMPLEX a, COMPLEX b)
{
    REAL scale = unit_scale(complex_size(b));
    COMPLEX unit = complex_scaled(b, scale);
    COMPLEX product = complex_times(complex_scaled(a, scale), complex_conjugate(unit));
    return complex_scaled(product, 1 / complex_squared_size(unit));
}

AG_FN COMPLEX complex_plus_product(COMPLEX sum, ELEMENT a, COMPLEX b)
{
#if IS_COMPLEX
    return plus_product(sum, a, b);
#else
    return complex_of(plus_product(sum.re, a, b.re), plus_product(sum.im, a, b.im));
#endif
}

#endif
