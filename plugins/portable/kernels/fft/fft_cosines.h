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

#include "fft_numbers.h"

#define ROOT_OF_2 DIGITS(1.41421356237309505)

typedef struct cosine_line {
    AG_GLOBAL const REAL *in;
    AG_GLOBAL REAL *out;
    INDEX n, stride;
    fft_cosines kind;
    REAL scale;
    AG_GLOBAL const COMPLEX *tables;
    fft_circle circle; /* of order 8 n */
} cosine_line;

ALWAYS_INLINE b8 is_weighted(const cosine_line *c, INDEX k, u32 weighted_type)
{
    if (c->kind.type == 1)
        return c->kind.orthogonalizes && !c->kind.is_sine && (k == 0 || k == c->n - 1);
    return c->kind.orthogonalizes && c->kind.type == weighted_type && k == 0;
}

ALWAYS_INLINE REAL get_real(const cosine_line *c, INDEX j)
{
    REAL x = c->in[(c->kind.is_sine && c->kind.type > 2 ? c->n - 1 - j : j) * c->stride];
    x = is_weighted(c, j, 3) ? x * ROOT_OF_2 : x;
    return c->kind.is_sine && c->kind.type == 2 && j % 2 ? -x : x;
}

ALWAYS_INLINE void put_real(const cosine_line *c, INDEX k, REAL y)
{
    y *= is_weighted(c, k, 2) ? c->scale * (ROOT_OF_2 / 2) : c->scale;
    y = c->kind.is_sine && c->kind.type > 2 && k % 2 ? -y : y;
    c->out[(c->kind.is_sine && c->kind.type == 2 ? c->n - 1 - k : k) * c->stride] = y;
}

/* A folded signal has the even positions in order, and then the odd ones in reverse. */
ALWAYS_INLINE INDEX unfolded(const cosine_line *c, INDEX m)
{
    return 2 * m < c->n ? 2 * m : 2 * (c->n - m) - 1;
}

/* z * exp(-2 pi i k / 8 n) */
ALWAYS_INLINE COMPLEX turned_by(const cosine_line *c, COMPLEX z, INDEX k)
{
    return multiply(z, unit_root(c->tables, c->circle, k));
}

/* Types 1 and 2: value m of the FFT's input. */
ALWAYS_INLINE REAL get_sample(const cosine_line *c, INDEX m)
{
    INDEX n = c->n;
    if (c->kind.type == 2)
        return get_real(c, unfolded(c, m));
    if (!c->kind.is_sine)
        return get_real(c, m < n ? m : 2 * (n - 1) - m);
    if (m == 0 || m == n + 1)
        return 0;
    return m <= n ? get_real(c, m - 1) : -get_real(c, 2 * n + 1 - m);
}

/* Types 1 and 2: takes bin k of its output. */
ALWAYS_INLINE void put_bin(const cosine_line *c, INDEX k, COMPLEX bin)
{
    if (c->kind.type == 2) {
        bin = turned_by(c, bin, 2 * k);
        put_real(c, k, 2 * bin.re);
        if (k > 0 && 2 * k < c->n)
            put_real(c, c->n - k, -2 * bin.im);
    } else if (!c->kind.is_sine) {
        put_real(c, k, bin.re);
    } else if (k > 0 && k <= c->n) {
        put_real(c, k - 1, -bin.im);
    }
}

/* Type 3: bin k of the backward FFT's input. */
ALWAYS_INLINE COMPLEX get_bin(const cosine_line *c, INDEX k)
{
    REAL opposite = get_real(c, k ? c->n - k : 0);
    return conjugate(turned_by(c, make_complex(get_real(c, k), k ? opposite : 0), 2 * k));
}

/* Type 3: takes value m of its output. */
ALWAYS_INLINE void put_sample(const cosine_line *c, INDEX m, REAL sample)
{
    put_real(c, unfolded(c, m), sample);
}

/* Type 4: value m of the FFT's input. */
ALWAYS_INLINE COMPLEX get_turned(const cosine_line *c, INDEX m)
{
    REAL x = get_real(c, unfolded(c, m));
    COMPLEX z = c->n % 2 ? make_complex(2 * m < c->n ? x : -x, 0)
                         : make_complex(x, get_real(c, c->n - 1 - 2 * m));
    return turned_by(c, z, 4 * m + 1);
}

/* Type 4: takes value k of its output. */
ALWAYS_INLINE void put_turned(const cosine_line *c, INDEX k, COMPLEX z)
{
    INDEX place = c->n % 2 ? k : 2 * k;
    z = turned_by(c, z, 2 * place);
    put_real(c, place, 2 * z.re);
    if (c->n % 2 == 0)
        put_real(c, c->n - 1 - place, -2 * z.im);
}

#endif
