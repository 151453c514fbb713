/* Template: long products of the real or complex type T, which overflow in no order of their
 * factors.
 *
 * A scaled number stands for value * RADIX^exponent. Factors of ordinary size are never scaled, and
 * scaling rounds nothing, so the bits are those of the plain product wherever that stays in range.
 */

#define RADIX (SQUARE_LIMIT * SQUARE_LIMIT)

typedef struct OP(scaled) {
    T value;
    i64 exponent;
} OP(scaled);

AG_FN OP(scaled) OP(make_scaled)(T value, i64 exponent)
{
    OP(scaled) x;
    x.value = value;
    x.exponent = exponent;
    return x;
}

AG_FN b8 OP(is_ordinary)(T a)
{
    return OP(extent)(a) <= SQUARE_LIMIT && OP(extent)(a) >= 1 / SQUARE_LIMIT;
}

/* The exponent, -1, 0 or 1, to take out of a factor so that it can be multiplied safely. */
AG_FN i32 OP(excess)(T a)
{
    return (OP(extent)(a) > SQUARE_LIMIT) - (OP(extent)(a) < 1 / SQUARE_LIMIT);
}

AG_FN T OP(without_excess)(T a)
{
    R factor = OP(extent)(a) > SQUARE_LIMIT ? 1 / RADIX : 1;
    return OP(scale)(a, OP(extent)(a) < 1 / SQUARE_LIMIT ? RADIX : factor);
}

/* clang-format off */
/* The two parts of a * b as a scaled number. */
AG_FN T OP(product_value)(T a, T b)      { return OP(multiply)(OP(without_excess)(a), OP(without_excess)(b)); }
AG_FN i64 OP(product_exponent)(T a, T b) { return OP(excess)(a) + OP(excess)(b); }
/* clang-format on */

AG_FN OP(scaled) OP(multiply_scaled)(OP(scaled) a, OP(scaled) b)
{
    return OP(make_scaled)(OP(product_value)(a.value, b.value),
                           a.exponent + b.exponent + OP(product_exponent)(a.value, b.value));
}

/* The number itself. Three steps take any value out of range. */
AG_FN T OP(unscale)(T value, i64 exponent)
{
    R factor = exponent < 0 ? 1 / RADIX : RADIX;
    i64 steps = exponent < 0 ? -exponent : exponent;
    for (i32 step = 0; step < 3; step++)
        value = OP(scale)(value, step < steps ? factor : 1);
    return value;
}

#undef RADIX
