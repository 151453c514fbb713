/* Many quotients by one pivot. A division would hold up the next, so each is a product and a
 * correction, which leaves it exact wherever quotient() is. */
#include "factor_matrices.h"

typedef struct pivot_divisor {
    ELEMENT unit;
    REAL scale, denominator, reciprocal;
} pivot_divisor;

AG_FN pivot_divisor divisor_of_pivot(ELEMENT pivot)
{
    pivot_divisor d;
    d.scale = unit_scale(extent_of(pivot));
    d.unit = is_zero(pivot) ? from_real(1) : scaled(pivot, d.scale);
    d.denominator = IS_COMPLEX ? squared_size(d.unit) : real_part(d.unit);
    d.reciprocal = 1 / d.denominator;
    return d;
}

/* The reciprocal may be a few roundings out. An infinite quotient becomes NaN, unless the caller
 * says that it `may_overflow`. */
ALWAYS_INLINE REAL corrected_quotient(REAL x, REAL denominator, REAL reciprocal, b8 may_overflow)
{
    REAL rough = x * reciprocal;
    REAL fine = AG_MAD(REAL, AG_MAD(REAL, -rough, denominator, x), reciprocal, rough);
    return may_overflow && ON_REAL(isnan)(fine) ? rough : fine;
}

ALWAYS_INLINE ELEMENT over_denominator(ELEMENT x, REAL denominator, REAL reciprocal,
                                       b8 may_overflow)
{
    return element_of(corrected_quotient(real_part(x), denominator, reciprocal, may_overflow),
                      corrected_quotient(imaginary_part(x), denominator, reciprocal, may_overflow));
}

ALWAYS_INLINE ELEMENT over_pivot(ELEMENT x, pivot_divisor d, b8 may_overflow)
{
    x = IS_COMPLEX ? times(scaled(x, d.scale), conjugated(d.unit)) : scaled(x, d.scale);
    return over_denominator(x, d.denominator, d.reciprocal, may_overflow);
}
