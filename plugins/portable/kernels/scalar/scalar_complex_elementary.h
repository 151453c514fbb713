/* Template: the elementary functions of the complex type T. Special values are the Array API's.
 * The inverse functions and tanh use W. Kahan's formulas, which keep the sign of zero on a cut. */

/* clang-format off */
AG_FN T OP(swap)(T z)          { return OP(make)(z.im, z.re); }
AG_FN T OP(direction)(R angle) { return OP(make)(MATH(cos)(angle), MATH(sin)(angle)); }
/* clang-format on */

AG_FN T OP(sqrt)(T z)
{
    if (REAL_OP(isinf)(z.im))
        return OP(make)(REAL_OP(infinity)(), z.im);
    if (z.re == 0 && z.im == 0)
        return OP(make)(0, z.im);
    R scale = OP(safe_scale)(z);
    T scaled = OP(scale)(z, scale);
    R major = REAL_OP(sqrt)((MATH(fabs)(scaled.re) + OP(abs)(scaled)) / 2);
    major *= scale == 1 ? 1 : scale > 1 ? EPSILON : 2;
    R minor = MATH(fabs)(z.im) / (2 * major);
    return z.re >= 0 ? OP(make)(major, MATH(copysign)(minor, z.im))
                     : OP(make)(minor, MATH(copysign)(major, z.im));
}

/* Exponentials */

/* part * first * second, where a part of zero stays zero whatever the factors. A NaN's sign
 * does not count. */
AG_FN R OP(grow)(R part, R first, R second)
{
    return part == 0 ? (first == first && REAL_OP(signbit)(first) ? -part : part)
                     : part * first * second;
}

/* The size comes as two factors, since it may overflow where neither part of the result does. */
AG_FN T OP(polar)(T direction, R first, R second)
{
    return OP(make)(OP(grow)(direction.re, first, second), OP(grow)(direction.im, first, second));
}

/* Any exponential of a z whose imaginary part is not finite. */
AG_FN T OP(exp_without_angle)(T z)
{
    if (REAL_OP(isinf)(z.re) && z.re < 0)
        return OP(make)(0, MATH(copysign)((R)0, z.im));
    return OP(make)(REAL_OP(isinf)(z.re) ? z.re : REAL_OP(nan)(), REAL_OP(nan)());
}

AG_FN T OP(exp)(T z)
{
    if (!REAL_OP(isfinite)(z.im))
        return OP(exp_without_angle)(z);
    b8 in_halves = z.re > EXP_LIMIT;
    R size = MATH(exp)(in_halves ? z.re / 2 : z.re);
    return OP(polar)(OP(direction)(z.im), size, in_halves ? size : 1);
}

AG_FN T OP(exp2)(T z)
{
    if (!REAL_OP(isfinite)(z.im))
        return OP(exp_without_angle)(z);
    R angle = z.im * AG_LN2, rest = MATH(fma)(z.im, AG_LN2, -angle) + z.im * LN2_REST;
    T direction = OP(direction)(angle);
    if (rest != 0)
        direction = OP(multiply)(direction, OP(direction)(rest));
    b8 in_halves = z.re > EXP_LIMIT && z.im != 0;
    R size = MATH(exp2)(in_halves ? z.re / 2 : z.re);
    return OP(polar)(direction, size, in_halves ? size : 1);
}

AG_FN T OP(expm1)(T z)
{
    T power = OP(exp)(z);
    if (!(MATH(fabs)(z.re) < 1))
        return OP(make)(power.re - 1, power.im);
    R half_sine = MATH(sin)(z.im / 2);
    R re = MATH(expm1)(z.re) * MATH(cos)(z.im) - 2 * half_sine * half_sine;
    return OP(make)(re == 0 ? 0 : re, power.im);
}

/* Logarithms and powers */

/* log |z| */
AG_FN R OP(log_abs)(T z)
{
    R major = OP(extent)(z);
    if (major > LITERAL(0.5) && major < 2) {
        R minor = MATH(fabs)(z.re) == major ? z.im : z.re;
        return MATH(log1p)(MATH(fma)(minor, minor, (major - 1) * (major + 1))) / 2;
    }
    R scale = OP(safe_scale)(z), result = MATH(log)(OP(abs)(OP(scale)(z, scale)));
    return scale == 1 ? result : result - MATH(log)(scale);
}

AG_FN T OP(log)(T z)
{
    return OP(make)(OP(log_abs)(z), MATH(atan2)(z.im, z.re));
}

AG_FN T OP(log2)(T z)
{
    return OP(scale)(OP(log)(z), LITERAL(1.4426950408889634074));
}

AG_FN T OP(log10)(T z)
{
    return OP(scale)(OP(log)(z), LITERAL(0.43429448190325182765));
}

AG_FN T OP(log1p)(T z)
{
    T result = OP(log)(OP(make)(1 + z.re, z.im));
    if (OP(extent)(z) < LITERAL(0.5))
        result.re = MATH(log1p)(MATH(fma)(z.im, z.im, z.re * (2 + z.re))) / 2;
    return result;
}

/* By squaring, for a positive n. */
AG_FN T OP(whole_power)(T z, i32 n)
{
    for (; n % 2 == 0; n /= 2)
        z = OP(square)(z);
    T result = z;
    for (n /= 2; n > 0; n /= 2) {
        z = OP(square)(z);
        if (n % 2)
            result = OP(multiply)(result, z);
    }
    return result;
}

/* Which way z points: only its infinite parts count if it has any, and a NaN never does. */
AG_FN T OP(heading)(T z)
{
    if (OP(isinf)(z))
        return OP(make)(MATH(copysign)((R)REAL_OP(isinf)(z.re), z.re),
                        MATH(copysign)((R)REAL_OP(isinf)(z.im), z.im));
    return OP(make)(z.re == z.re ? z.re : 0, z.im == z.im ? z.im : 0);
}

/* a * b as C has it: an infinite factor gives an infinite product, even beside a NaN. */
AG_FN T OP(multiply_keeping_infinity)(T a, T b)
{
    T product = OP(multiply)(a, b);
    if (product.re == product.re || product.im == product.im || !(OP(isinf)(a) | OP(isinf)(b)))
        return product;
    return OP(scale)(OP(multiply)(OP(heading)(a), OP(heading)(b)), REAL_OP(infinity)());
}

AG_FN T OP(power)(T a, T b)
{
    if (b.re == 0 && b.im == 0)
        return OP(make)(1, 0);
    if (a.re == 0 && a.im == 0)
        return b.re > 0 ? OP(make)(0, 0) : OP(make)(REAL_OP(nan)(), REAL_OP(nan)());
    if (b.im == 0 && MATH(fabs)(b.re) < 100 && b.re == MATH(trunc)(b.re)) {
        T power = OP(whole_power)(a, (i32)MATH(fabs)(b.re));
        return b.re < 0 ? OP(reciprocal)(power) : power;
    }
    T exponent = OP(multiply_keeping_infinity)(b, OP(log)(a));
    /* pow does not magnify the logarithm's rounding error, as exp does. */
    if (b.im == 0 && MATH(fabs)(exponent.re) < EXP_LIMIT &&
        MATH(fabs)(exponent.re) >= MATH(fabs)(b.re) / 2 && OP(safe_scale)(a) == 1)
        return OP(polar)(OP(direction)(exponent.im), MATH(pow)(MATH(hypot)(a.re, a.im), b.re), 1);
    return OP(exp)(exponent);
}

/* Hyperbolic and circular functions */

/* sinh z, or else cosh z. */
AG_FN T OP(hyperbolic)(T z, b8 is_sinh)
{
    R odd, even, again = 1;
    if (MATH(fabs)(z.re) > EXP_LIMIT) {
        again = MATH(exp)(MATH(fabs)(z.re) / 2);
        even = again / 2;
        odd = MATH(copysign)(even, z.re);
    } else {
        even = MATH(cosh)(z.re);
        odd = MATH(sinh)(z.re);
    }
    R re = is_sinh ? odd : even, im = is_sinh ? even : odd;
    if (!REAL_OP(isfinite)(z.im))
        return OP(make)(re == 0 || REAL_OP(isinf)(z.re) ? re : REAL_OP(nan)(),
                        im == 0 ? 0 : REAL_OP(nan)());
    T direction = OP(direction)(z.im);
    return OP(make)(OP(grow)(direction.re, re, again), OP(grow)(direction.im, im, again));
}

AG_FN T OP(tanh)(T z)
{
    R x = MATH(fabs)(z.re), one = MATH(copysign)((R)1, z.re);
    if (REAL_OP(isinf)(x))
        return OP(make)(one, MATH(copysign)((R)0, z.im));
    if (!REAL_OP(isfinite)(z.im))
        return OP(make)(x == 0 ? z.re : REAL_OP(nan)(), REAL_OP(nan)());
    if (z.im == 0)
        return OP(make)(REAL_OP(tanh)(z.re), z.im);
    R tangent = MATH(tan)(z.im), secant2 = 1 + tangent * tangent;
    if (x > (R)EXP_LIMIT / 8)
        return OP(make)(one, 4 * tangent / secant2 * MATH(exp)(-2 * x));
    R odd = MATH(sinh)(z.re), even = MATH(sqrt)(1 + odd * odd), divisor = 1 + secant2 * odd * odd;
    return OP(make)(secant2 * even * odd / divisor, tangent / divisor);
}

/* clang-format off */
AG_FN T OP(sinh)(T z) { return OP(hyperbolic)(z, 1); }
AG_FN T OP(cosh)(T z) { return OP(hyperbolic)(z, 0); }
AG_FN T OP(sin)(T z)  { return OP(swap)(OP(sinh)(OP(swap)(z))); }
AG_FN T OP(cos)(T z)  { return OP(cosh)(OP(make)(-z.im, z.re)); }
AG_FN T OP(tan)(T z)  { return OP(swap)(OP(tanh)(OP(swap)(z))); }
/* clang-format on */

/* Their inverses */

/* arcsin z, or else the conjugate of arccos z: the two share their imaginary part. */
AG_FN T OP(inverse_circular)(T z, b8 is_sin)
{
    R y = MATH(fabs)(z.im), im, rise, run, turns = 1;
    if (OP(extent)(z) > 1 / EPSILON || OP(isnan)(z)) {
        im = OP(log_abs)(z) + AG_LN2;
        y = z.re == 0 ? 1 : y; /* the real part is known on the imaginary axis, even at NaN */
        rise = is_sin ? z.re : y;
        run = is_sin ? y : z.re;
    } else {
        T less = OP(sqrt)(OP(make)(1 - z.re, y)), more = OP(sqrt)(OP(make)(1 + z.re, y));
        /* The roots halve a tiny y, which would lose a subnormal's last bit. */
        im = OP(extent)(z) < EPSILON ? y : MATH(asinh)(less.re * more.im + less.im * more.re);
        rise = is_sin ? z.re : less.re;
        run = is_sin ? less.re * more.re + less.im * more.im : more.re;
        turns = is_sin ? 1 : 2;
    }
    return OP(make)(turns * MATH(atan2)(rise, run), MATH(copysign)(im, z.im));
}

AG_FN T OP(arccosh)(T z)
{
    T w = OP(inverse_circular)(z, 0);
    return OP(make)(MATH(fabs)(w.im), MATH(copysign)(w.re, z.im));
}

AG_FN T OP(arctanh)(T z)
{
    R x = MATH(fabs)(z.re), y = MATH(fabs)(z.im), re, im;
    if (OP(extent)(z) < EPSILON && !OP(isnan)(z))
        return z;
    if (OP(extent)(z) > 1 / EPSILON) {
        re = OP(isinf)(z) ? 0 : OP(reciprocal)(OP(make)(x, y)).re;
        im = y != y || re != re ? REAL_OP(nan)() : LITERAL(1.5707963267948966192);
    } else {
        re = x == 1 && y < EPSILON ? (AG_LN2 - MATH(log)(y)) / 2
                                   : MATH(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = MATH(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return OP(make)(x == 0 ? z.re : MATH(copysign)(re, z.re), MATH(copysign)(im, z.im));
}

/* clang-format off */
AG_FN T OP(arcsin)(T z)  { return OP(inverse_circular)(z, 1); }
AG_FN T OP(arccos)(T z)  { return OP(conj)(OP(inverse_circular)(z, 0)); }
AG_FN T OP(arcsinh)(T z) { return OP(swap)(OP(arcsin)(OP(swap)(z))); }
AG_FN T OP(arctan)(T z)  { return OP(swap)(OP(arctanh)(OP(swap)(z))); }
/* clang-format on */
