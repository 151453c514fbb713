/* Template: the complex type T, with parts of type R. Arithmetic and comparisons. */

AG_FN T OP(make)(R re, R im)
{
    T z;
    z.re = re;
    z.im = im;
    return z;
}

/* clang-format off */
AG_FN R OP(real)(T z)             { return z.re; }
AG_FN R OP(imag)(T z)             { return z.im; }
AG_FN T OP(positive)(T z)         { return z; }
AG_FN T OP(negative)(T z)         { return OP(make)(-z.re, -z.im); }
AG_FN T OP(conj)(T z)             { return OP(make)(z.re, -z.im); }
AG_FN T OP(round)(T z)            { return OP(make)(MATH(rint)(z.re), MATH(rint)(z.im)); }
AG_FN T OP(scale)(T z, R factor)  { return OP(make)(z.re * factor, z.im * factor); }
AG_FN T OP(add)(T a, T b)         { return OP(make)(a.re + b.re, a.im + b.im); }
AG_FN T OP(subtract)(T a, T b)    { return OP(make)(a.re - b.re, a.im - b.im); }
AG_FN b8 OP(isnan)(T z)           { return REAL_OP(isnan)(z.re) | REAL_OP(isnan)(z.im); }
AG_FN b8 OP(isinf)(T z)           { return REAL_OP(isinf)(z.re) | REAL_OP(isinf)(z.im); }
AG_FN b8 OP(isfinite)(T z)        { return REAL_OP(isfinite)(z.re) & REAL_OP(isfinite)(z.im); }
AG_FN b8 OP(equal)(T a, T b)      { return a.re == b.re && a.im == b.im; }
AG_FN b8 OP(not_equal)(T a, T b)  { return !OP(equal)(a, b); }

/* By real part, then imaginary part; false with a NaN in any part. */
AG_FN b8 OP(less)(T a, T b)
{
    return a.re == b.re ? a.im < b.im : a.re < b.re && a.im == a.im && b.im == b.im;
}

AG_FN b8 OP(less_equal)(T a, T b)    { return OP(less)(a, b) || OP(equal)(a, b); }
AG_FN b8 OP(greater)(T a, T b)       { return OP(less)(b, a); }
AG_FN b8 OP(greater_equal)(T a, T b) { return OP(less_equal)(b, a); }
AG_FN T OP(maximum)(T a, T b)        { return OP(isnan)(a) || OP(less_equal)(b, a) ? a : b; }
AG_FN T OP(minimum)(T a, T b)        { return OP(isnan)(a) || OP(less_equal)(a, b) ? a : b; }
/* clang-format on */

AG_FN T OP(multiply)(T a, T b)
{
    return OP(make)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

AG_FN T OP(square)(T z)
{
    return OP(multiply)(z, z);
}

/* The size of the larger part. A NaN counts only if both parts are. */
AG_FN R OP(extent)(T z)
{
    R x = MATH(fabs)(z.re), y = MATH(fabs)(z.im);
    return x > y || y != y ? x : y;
}

/* Unlike hypot, this vectorises, and gives the same bits on every device. */
AG_FN R OP(abs)(T z)
{
    /* The scale is made from bits: given a choice of three, GCC takes three roots. */
    R extent = OP(extent)(z);
    BITS one = REAL_OP(bits_of)(1), step = REAL_OP(bits_of)(SQUARE_LIMIT * SQUARE_LIMIT) - one;
    BITS shift =
        (step & -(BITS)(extent < 1 / SQUARE_LIMIT)) - (step & -(BITS)(extent > SQUARE_LIMIT));
    T scaled = OP(scale)(z, REAL_OP(with_bits)(one + shift));
    R size = REAL_OP(sqrt)(scaled.re * scaled.re + scaled.im * scaled.im);
    size *= REAL_OP(with_bits)(one - shift);
    return REAL_OP(isinf)(extent) ? extent : size;
}

/* A power of 4 that takes z clear of overflow and of the subnormals; 1 for most z. */
AG_FN R OP(safe_scale)(T z)
{
    R extent = OP(extent)(z);
    if (extent < SMALLEST / EPSILON)
        return 1 / (EPSILON * EPSILON);
    return extent > 1 / SMALLEST ? LITERAL(0.25) : 1;
}

/* Smith's method. */
AG_FN T OP(divide)(T a, T b)
{
    R a_scale = OP(safe_scale)(a), b_scale = OP(safe_scale)(b);
    T n = OP(scale)(a, a_scale), d = OP(scale)(b, b_scale);
    b8 is_flat = MATH(fabs)(d.re) >= MATH(fabs)(d.im);
    R major = is_flat ? d.re : d.im, minor = is_flat ? d.im : d.re;
    b8 by_zero = major == 0 && minor == 0;
    R ratio = minor / major, divisor = by_zero ? 0 : major + minor * ratio;
    R re = by_zero ? n.re : is_flat ? n.re + n.im * ratio : n.re * ratio + n.im;
    R im = by_zero ? n.im : is_flat ? n.im - n.re * ratio : n.im * ratio - n.re;
    return OP(scale)(OP(make)(re / divisor, im / divisor), b_scale / a_scale);
}

AG_FN T OP(reciprocal)(T z)
{
    return OP(divide)(OP(make)(1, 0), z);
}

AG_FN T OP(sign)(T z)
{
    b8 re_is_inf = REAL_OP(isinf)(z.re), im_is_inf = REAL_OP(isinf)(z.im);
    if (OP(isnan)(z) || (re_is_inf && im_is_inf))
        return OP(make)(REAL_OP(nan)(), REAL_OP(nan)());
    if (re_is_inf || im_is_inf)
        return re_is_inf ? OP(make)(REAL_OP(sign)(z.re), 0) : OP(make)(0, REAL_OP(sign)(z.im));
    T scaled = OP(scale)(z, OP(safe_scale)(z));
    R size = OP(abs)(scaled);
    return size == 0 ? OP(make)(0, 0) : OP(make)(scaled.re / size, scaled.im / size);
}

#include "scalar_complex_elementary.h"
#include "scalar_product.h"

#undef T
