/* butterfly_N(v): the forward transform of N bundles in registers, in place and in order. N is
 * from 1 to 32. */
#ifndef FFT_BUTTERFLIES_H
#define FFT_BUTTERFLIES_H

#include "fft_roots.h"

ALWAYS_INLINE bundle make_bundle(lanes re, lanes im)
{
    bundle z = {re, im};
    return z;
}

ALWAYS_INLINE bundle plus(bundle a, bundle b)
{
    return make_bundle(a.re + b.re, a.im + b.im);
}

ALWAYS_INLINE bundle minus(bundle a, bundle b)
{
    return make_bundle(a.re - b.re, a.im - b.im);
}

ALWAYS_INLINE bundle times_minus_i(bundle a)
{
    return make_bundle(a.im, -a.re);
}

/* a * factor + b */
ALWAYS_INLINE bundle scale_add(bundle a, REAL factor, bundle b)
{
    return make_bundle(AG_MAD(REAL, a.re, factor, b.re), AG_MAD(REAL, a.im, factor, b.im));
}

/* a * exp(-2 pi i k / 32), for a constant k below 16. */
ALWAYS_INLINE bundle turn(bundle a, u32 k)
{
    if (k >= 8)
        a = times_minus_i(a);
    return k % 8 ? twiddle(a, make_complex(cosines_of_32[k % 8], -cosines_of_32[8 - k % 8])) : a;
}

/* exp(+2 pi i k / n), for constants with n odd. */
ALWAYS_INLINE COMPLEX odd_root(u32 n, u32 k)
{
    k %= n;
    if (k == 0)
        return make_complex(1, 0);
    u32 row = n / 2 * (n / 2 - 1) / 2 + (k <= n / 2 ? k : n - k) - 1;
    return make_complex(odd_roots[row][0], k <= n / 2 ? odd_roots[row][1] : -odd_roots[row][1]);
}

/* These are macros so that every compiler sees constant bounds on the loops that it must unroll. */

#define DEFINE_EVEN_BUTTERFLY(n, half_n)                                                           \
    ALWAYS_INLINE void butterfly_##n(bundle *v)                                                    \
    {                                                                                              \
        bundle even[half_n], odd[half_n];                                                          \
        AG_UNROLL                                                                                  \
        for (i32 k = 0; k < half_n; k++) {                                                         \
            even[k] = v[2 * k];                                                                    \
            odd[k] = v[2 * k + 1];                                                                 \
        }                                                                                          \
        butterfly_##half_n(even);                                                                  \
        butterfly_##half_n(odd);                                                                   \
        AG_UNROLL                                                                                  \
        for (i32 k = 0; k < half_n; k++) {                                                         \
            bundle turned = turn(odd[k], k * (32 / n));                                            \
            v[k] = plus(even[k], turned);                                                          \
            v[k + half_n] = minus(even[k], turned);                                                \
        }                                                                                          \
    }

/* Values j and n - j meet the same cosines, and opposite sines. */
#define DEFINE_ODD_BUTTERFLY(n)                                                                    \
    ALWAYS_INLINE void butterfly_##n(bundle *v)                                                    \
    {                                                                                              \
        bundle first = v[0], sums[n / 2 + 1], differences[n / 2 + 1];                              \
        AG_UNROLL                                                                                  \
        for (i32 j = 1; j <= n / 2; j++) {                                                         \
            sums[j] = plus(v[j], v[n - j]);                                                        \
            differences[j] = times_minus_i(minus(v[j], v[n - j]));                                 \
            v[0] = plus(v[0], sums[j]);                                                            \
        }                                                                                          \
        AG_UNROLL                                                                                  \
        for (i32 k = 1; k <= n / 2; k++) {                                                         \
            COMPLEX w = odd_root(n, k);                                                            \
            bundle even = scale_add(sums[1], w.re, first);                                         \
            bundle odd = make_bundle(differences[1].re * w.im, differences[1].im * w.im);          \
            AG_UNROLL                                                                              \
            for (i32 j = 2; j <= n / 2; j++) {                                                     \
                w = odd_root(n, j * k);                                                            \
                even = scale_add(sums[j], w.re, even);                                             \
                odd = scale_add(differences[j], w.im, odd);                                        \
            }                                                                                      \
            v[k] = plus(even, odd);                                                                \
            v[n - k] = minus(even, odd);                                                           \
        }                                                                                          \
    }

/* Butterflies of a and then of b values. Where these are coprime, reordering takes the place of
 * twiddles (Good and Thomas); otherwise a divides b, and n is odd. */
#define DEFINE_PRODUCT_BUTTERFLY(n, a, b)                                                          \
    ALWAYS_INLINE void butterfly_##n(bundle *v)                                                    \
    {                                                                                              \
        const b8 coprime = b % a != 0;                                                             \
        bundle rows[a][b];                                                                         \
        AG_UNROLL                                                                                  \
        for (i32 j = 0; j < b; j++) {                                                              \
            bundle column[a];                                                                      \
            AG_UNROLL                                                                              \
            for (i32 i = 0; i < a; i++)                                                            \
                column[i] = v[(b * i + (coprime ? a * j : j)) % n];                                \
            butterfly_##a(column);                                                                 \
            AG_UNROLL                                                                              \
            for (i32 i = 0; i < a; i++)                                                            \
                rows[i][j] = coprime || i * j == 0 ? column[i]                                     \
                                                   : twiddle(column[i], odd_root(n, n - i * j));   \
        }                                                                                          \
        AG_UNROLL                                                                                  \
        for (i32 i = 0; i < a; i++) {                                                              \
            butterfly_##b(rows[i]);                                                                \
        }                                                                                          \
        AG_UNROLL                                                                                  \
        for (i32 k = 0; k < n; k++)                                                                \
            v[k] = rows[k % a][coprime ? k % b : k / a];                                           \
    }

ALWAYS_INLINE void butterfly_1(bundle *v)
{
    (void)v;
}

DEFINE_EVEN_BUTTERFLY(2, 1)
DEFINE_EVEN_BUTTERFLY(4, 2)
DEFINE_EVEN_BUTTERFLY(8, 4)
DEFINE_EVEN_BUTTERFLY(16, 8)
DEFINE_EVEN_BUTTERFLY(32, 16)
DEFINE_ODD_BUTTERFLY(3)
DEFINE_ODD_BUTTERFLY(5)
DEFINE_ODD_BUTTERFLY(7)
DEFINE_ODD_BUTTERFLY(11)
DEFINE_ODD_BUTTERFLY(13)
DEFINE_ODD_BUTTERFLY(17)
DEFINE_ODD_BUTTERFLY(19)
DEFINE_ODD_BUTTERFLY(23)
DEFINE_ODD_BUTTERFLY(29)
DEFINE_ODD_BUTTERFLY(31)
DEFINE_PRODUCT_BUTTERFLY(6, 2, 3)
DEFINE_PRODUCT_BUTTERFLY(9, 3, 3)
DEFINE_PRODUCT_BUTTERFLY(10, 2, 5)
DEFINE_PRODUCT_BUTTERFLY(12, 3, 4)
DEFINE_PRODUCT_BUTTERFLY(14, 2, 7)
DEFINE_PRODUCT_BUTTERFLY(15, 3, 5)
DEFINE_PRODUCT_BUTTERFLY(18, 2, 9)
DEFINE_PRODUCT_BUTTERFLY(20, 4, 5)
DEFINE_PRODUCT_BUTTERFLY(21, 3, 7)
DEFINE_PRODUCT_BUTTERFLY(22, 2, 11)
DEFINE_PRODUCT_BUTTERFLY(24, 3, 8)
DEFINE_PRODUCT_BUTTERFLY(25, 5, 5)
DEFINE_PRODUCT_BUTTERFLY(26, 2, 13)
DEFINE_PRODUCT_BUTTERFLY(27, 3, 9)
DEFINE_PRODUCT_BUTTERFLY(28, 4, 7)
DEFINE_PRODUCT_BUTTERFLY(30, 5, 6)

#endif
