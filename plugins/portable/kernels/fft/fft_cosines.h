/* Cosine and sine transforms of n values, as what comes before and after one FFT.
 *
 * Type 1       a real FFT of the signal's even or odd extension
 * Type 2       a real FFT of the folded signal, whose bins are then turned (Makhoul's method)
 * Type 3       the same, backward
 * Type 4       a complex FFT between two turns: of n / 2 pairs, or for an odd n of n folded values
 *
 * Beyond type 1, a sine transform is the cosine one with one side reversed, and every other sign
 * changed on the other. */
#ifndef FFT_COSINES_H
#define FFT_COSINES_H

#include "fft_operands.h"

#define ROOT_OF_2 DIGITS(1.41421356237309505)

#ifdef FORM
#define KIND_OF(c) tuned_form.cosines
#else
#define KIND_OF(c) (c)->kind
#endif

typedef struct cosine_line {
    IN_SPACE const REAL *in;
    OUT_SPACE REAL *out;
    INDEX in_start, out_start;
    PLACE n, stride;
    fft_cosines kind;
    REAL scale;
    AG_GLOBAL const COMPLEX *tables;
    fft_circle circle; /* of order 8 n */
} cosine_line;

/* The first parameter and argument of the helpers that reach the arrays. */
#define COSINES_PARAMETER const cosine_line *c AG_ENDS_PARAMETERS
#define COSINES(c) c AG_ENDS_ARGUMENTS

ALWAYS_INLINE b8 is_weighted(const cosine_line *c, PLACE k, u32 weighted_type)
{
    if (KIND_OF(c).type == 1)
        return KIND_OF(c).orthogonalizes && !KIND_OF(c).is_sine && (k == 0 || k == c->n - 1);
    return KIND_OF(c).orthogonalizes && KIND_OF(c).type == weighted_type && k == 0;
}

ALWAYS_INLINE REAL get_real(COSINES_PARAMETER, PLACE j)
{
    PLACE place = KIND_OF(c).is_sine && KIND_OF(c).type > 2 ? c->n - 1 - j : j;
    REAL x = READ(REAL, c->in, c->in_start, place * c->stride);
    x = is_weighted(c, j, 3) ? x * ROOT_OF_2 : x;
    return KIND_OF(c).is_sine && KIND_OF(c).type == 2 && j & 1 ? -x : x;
}

ALWAYS_INLINE void put_real(COSINES_PARAMETER, PLACE k, REAL y)
{
    REAL scale = KIND_OF(c).type % 2 ? c->scale : 2 * c->scale;
    y *= is_weighted(c, k, 2) ? scale * (ROOT_OF_2 / 2) : scale;
    y = KIND_OF(c).is_sine && KIND_OF(c).type > 2 && k & 1 ? -y : y;
    PLACE place = KIND_OF(c).is_sine && KIND_OF(c).type == 2 ? c->n - 1 - k : k;
    WRITE(REAL, c->out, c->out_start, place * c->stride, y);
}

/* A folded signal has the even positions in order, and then the odd ones in reverse. */
ALWAYS_INLINE PLACE unfolded(const cosine_line *c, PLACE m)
{
    return 2 * m < c->n ? 2 * m : 2 * (c->n - m) - 1;
}

/* Root 2 k of the circle. A whole table has just these, for k up to n, and then the odd turns. */
ALWAYS_INLINE COMPLEX even_turn(const cosine_line *c, PLACE k)
{
    return unit_root(c->tables, c->circle, IS_WHOLE ? k : 2 * (i64)k);
}

/* Root 4 m + 1. */
ALWAYS_INLINE COMPLEX odd_turn(const cosine_line *c, PLACE m)
{
    return unit_root(c->tables, c->circle, IS_WHOLE ? c->n + 1 + m : 4 * (i64)m + 1);
}

/* Types 1 and 2: value m of the FFT's input. */
ALWAYS_INLINE REAL get_sample(COSINES_PARAMETER, PLACE m)
{
    PLACE n = c->n;
    if (KIND_OF(c).type == 2)
        return get_real(COSINES(c), unfolded(c, m));
    if (!KIND_OF(c).is_sine)
        return get_real(COSINES(c), m < n ? m : 2 * (n - 1) - m);
    if (m == 0 || m == n + 1)
        return 0;
    return m <= n ? get_real(COSINES(c), m - 1) : -get_real(COSINES(c), 2 * n + 1 - m);
}

/* Types 1 and 2: takes bin k of its output. */
ALWAYS_INLINE void put_bin(COSINES_PARAMETER, PLACE k, COMPLEX bin)
{
    if (KIND_OF(c).type == 2) {
        bin = multiply(bin, even_turn(c, k));
        put_real(COSINES(c), k, bin.re);
        if (k > 0 && 2 * k < c->n)
            put_real(COSINES(c), c->n - k, -bin.im);
    } else if (!KIND_OF(c).is_sine) {
        put_real(COSINES(c), k, bin.re);
    } else if (k > 0 && k <= c->n) {
        put_real(COSINES(c), k - 1, -bin.im);
    }
}

/* Type 3: bin k of the backward FFT's input. */
ALWAYS_INLINE COMPLEX get_bin(COSINES_PARAMETER, PLACE k)
{
    REAL opposite = get_real(COSINES(c), k ? c->n - k : 0);
    return conjugate(
        multiply(make_complex(get_real(COSINES(c), k), k ? opposite : 0), even_turn(c, k)));
}

/* Type 3: takes value m of its output. */
ALWAYS_INLINE void put_sample(COSINES_PARAMETER, PLACE m, REAL sample)
{
    put_real(COSINES(c), unfolded(c, m), sample);
}

/* Type 4: value m of the FFT's input. */
ALWAYS_INLINE COMPLEX get_turned(COSINES_PARAMETER, PLACE m)
{
    REAL x = get_real(COSINES(c), unfolded(c, m));
    COMPLEX z = c->n % 2 ? make_complex(2 * m < c->n ? x : -x, 0)
                         : make_complex(x, get_real(COSINES(c), c->n - 1 - 2 * m));
    return multiply(z, odd_turn(c, m));
}

/* Type 4: takes value k of its output. */
ALWAYS_INLINE void put_turned(COSINES_PARAMETER, PLACE k, COMPLEX z)
{
    PLACE place = c->n % 2 ? k : 2 * k;
    z = multiply(z, even_turn(c, place));
    put_real(COSINES(c), place, z.re);
    if (c->n % 2 == 0)
        put_real(COSINES(c), c->n - 1 - place, -z.im);
}

#endif
