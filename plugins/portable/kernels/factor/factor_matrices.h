/* What all factor kernels share: their operands, scaling, and determinants. */
#ifndef FACTOR_MATRICES_H
#define FACTOR_MATRICES_H

#include "factor_numbers.h"
#include "factor_task.h"

#define INFO_NOT_FINITE (-1)

/* Every factor kernel takes these. A buffer is any valid one where its operand does not exist. */
#define BUFFER(name) __attribute__((unused)) AG_GLOBAL char *name##_buffer
#define FACTOR_PARAMETERS                                                                          \
    BUFFER(a), BUFFER(b), BUFFER(x), BUFFER(y), BUFFER(z), BUFFER(pivots), BUFFER(info),           \
        factor_task task
#define FACTOR_ARGUMENTS                                                                           \
    a_buffer, b_buffer, x_buffer, y_buffer, z_buffer, pivots_buffer, info_buffer, task

/* A group of several threads takes one unit, so that it needs no barrier at the end of that, and no
 * registers for what the compiler would keep for the next. */
#if GROUP_SIZE == 1
#define FOR_OWN_UNITS(unit)                                                                        \
    for (i64 unit = (task.first_group + AG_GROUP_ID) * task.units_per_group,                       \
             end_unit = at_most(unit + task.units_per_group, task.units);                          \
         unit < end_unit; unit++)
#else
#define FOR_OWN_UNITS(unit)                                                                        \
    for (i64 unit = task.first_group + AG_GROUP_ID, once = 1; once; once = 0)
#endif

/* Where one matrix of an operand starts. */
#define START(type, name, matrix)                                                                  \
    (AG_AT(type, name##_buffer, task.name.offset) + (matrix)*task.name.batch)

/* An operand's matrices, from one of them on. */
typedef struct matrices {
    AG_GLOBAL ELEMENT *at;
    i64 batch, row, column;
} matrices;

#define MATRICES(name, first) matrices_at(START(ELEMENT, name, first), task.name)

ALWAYS_INLINE matrices matrices_at(AG_GLOBAL ELEMENT *start, factor_operand x)
{
    matrices result = {start, x.batch, x.row, x.column};
    return result;
}

ALWAYS_INLINE AG_GLOBAL ELEMENT *element_at(matrices x, i64 row, i64 column)
{
    return x.at + row * x.row + column * x.column;
}

ALWAYS_INLINE matrices block_of(matrices x, i64 row, i64 column)
{
    x.at = element_at(x, row, column);
    return x;
}

/* Whether the elements of a column are closer in memory than those of a row. */
ALWAYS_INLINE b8 lies_by_columns(matrices x)
{
    return (f32)x.row * (f32)x.row < (f32)x.column * (f32)x.column; /* oclgrind lacks abs */
}

AG_FN factor_band band_between(i64 lowest, i64 highest)
{
    factor_band band = {lowest, highest};
    return band;
}

#define FAR_OFF (1L << 62)
#define WHOLE_BAND band_between(-FAR_OFF, FAR_OFF)

AG_FN b8 is_in_band(factor_band band, i64 row, i64 column)
{
    return column - row >= band.lowest && column - row <= band.highest;
}

/* The power of 2 for a matrix whose largest extent is `size`: 1, unless that is near an end of the
 * range. */
AG_FN i32 safe_exponent(REAL size, i32 headroom)
{
    if (headroom == FACTOR_UNSCALED)
        return 0;
    if (size < REAL_SMALLEST / REAL_EPSILON)
        return 2 * FRACTION_BITS;
    return size > power_of_two(EXPONENT_BIAS - headroom) ? -headroom : 0;
}

AG_FN b8 is_fault(i32 fault, ELEMENT diagonal)
{
    if (fault == FACTOR_FAULT_NAN)
        return ON_REAL(isnan)(real_part(diagonal));
    return fault == FACTOR_FAULT_ZERO && is_zero(diagonal);
}

/* What results are multiplied by as they are stored. */
AG_FN REAL one_unless(b8 failed)
{
    return failed ? ON_REAL(nan)() : 1;
}

/* For dividing many numbers by one, as two multiplications, neither of which overflows needlessly.
 */
typedef struct divisor {
    ELEMENT reciprocal;
    REAL scale;
} divisor;

AG_FN divisor make_divisor(ELEMENT x)
{
    REAL scale = unit_scale(extent_of(x));
    divisor d = {quotient(from_real(1), scaled(x, scale)), scale};
    return d;
}

AG_FN ELEMENT divided(ELEMENT x, divisor d)
{
    return times(scaled(x, d.scale), d.reciprocal);
}

/* The multiple of v that H^H takes from a column, which has `head` in the reflector's first row,
 * and `product` with the conjugate of the scaled x below that. */
AG_FN ELEMENT reflected_share(reflector h, ELEMENT head, ELEMENT product)
{
    return times(conjugated(h.tau), plus_product(head, conjugated(h.factor), product));
}

/* A product that cannot overflow: fraction * 2^exponent. */
typedef struct long_product {
    ELEMENT fraction;
    i64 exponent;
} long_product;

/* The start of the determinant of a matrix of order n that was scaled by 2^exponent. */
AG_FN long_product begin_determinant(i64 n, i32 exponent, b8 swaps_are_odd)
{
    long_product p = {from_real(swaps_are_odd ? -1 : 1), -n * exponent};
    return p;
}

AG_FN long_product extend_product(long_product p, ELEMENT factor)
{
    i32 exponent = exponent_of(extent_of(factor));
    ELEMENT fraction = times(p.fraction, scaled(factor, power_of_two(-exponent)));
    i32 carry = exponent_of(extent_of(fraction));
    p.fraction = scaled(fraction, power_of_two(-carry));
    p.exponent += exponent + carry;
    return p;
}

/* Into x, y and z, where they exist: the determinant, its sign and the logarithm of its size. */
ALWAYS_INLINE void store_determinant(FACTOR_PARAMETERS, i64 matrix, long_product p, b8 is_finite)
{
    ELEMENT fraction = is_zero(p.fraction) ? from_real(0) : p.fraction;
    fraction = scaled(fraction, one_unless(!is_finite));
    if (task.x.exists) {
        i32 exponent = -at_most(-at_most(p.exponent, 4 * EXPONENT_BIAS), 4 * EXPONENT_BIAS);
        *START(ELEMENT, x, matrix) =
            element_of(AG_MATH(REAL, ldexp)(real_part(fraction), exponent),
                       AG_MATH(REAL, ldexp)(imaginary_part(fraction), exponent));
    }
    if (task.y.exists)
        *START(ELEMENT, y, matrix) =
            is_zero(fraction) ? fraction : over_real(fraction, modulus(fraction));
    if (task.z.exists) {
        /* A size just under 1 must not come from two terms that cancel. */
        b8 halves = p.exponent < 0;
        REAL size = modulus(fraction) * (halves ? REAL_LITERAL(0.5) : 1);
        *START(REAL, z, matrix) = AG_MAD(REAL, (REAL)(p.exponent + halves),
                                         REAL_LITERAL(0.69314718055994530942), ON_REAL(log)(size));
    }
}

/* A thread's way through a stack of blocks, of which the group takes GROUP_SIZE neighbours at a
 * time. Stepping needs no division. */
#define DEFINE_WALK(walk, index)                                                                   \
    typedef struct walk {                                                                          \
        index block, row, column;                                                                  \
        index rows, columns, block_step, row_step, column_step;                                    \
    } walk;                                                                                        \
                                                                                                   \
    ALWAYS_INLINE walk begin_##walk(i64 first, index rows, index columns)                          \
    {                                                                                              \
        i64 place = first + AG_LOCAL_ID, step = GROUP_SIZE;                                        \
        walk w;                                                                                    \
        w.rows = rows;                                                                             \
        w.columns = columns;                                                                       \
        w.column = take_digit(&place, columns);                                                    \
        w.row = take_digit(&place, rows);                                                          \
        w.block = place;                                                                           \
        w.column_step = take_digit(&step, columns);                                                \
        w.row_step = take_digit(&step, rows);                                                      \
        w.block_step = step;                                                                       \
        return w;                                                                                  \
    }                                                                                              \
                                                                                                   \
    ALWAYS_INLINE void advance_##walk(walk *w)                                                     \
    {                                                                                              \
        w->column += w->column_step;                                                               \
        b8 carry = w->column >= w->columns;                                                        \
        w->column -= carry ? w->columns : 0;                                                       \
        w->row += w->row_step + carry;                                                             \
        carry = w->row >= w->rows;                                                                 \
        w->row -= carry ? w->rows : 0;                                                             \
        w->block += w->block_step + carry;                                                         \
    }

#endif
