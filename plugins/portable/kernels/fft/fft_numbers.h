/* The FFT kernels' numbers. A module serves one precision. */
#ifndef FFT_NUMBERS_H
#define FFT_NUMBERS_H

#include "../indexing.h"
#include "fft_pass.h"

#ifdef AG_USES_C128
#define REAL f64
#define COMPLEX c128
#define DIGITS(x) x
#else
#define REAL f32
#define COMPLEX c64
#define DIGITS(x) x##f
#endif

/* A tuned module defines FORM and these:
 * INDEX      counts the lines and values of an array
 * PLACE      a place in a signal: signed, so that compilers fold constants into its address
 * IN_SPACE, OUT_SPACE   where loads and stores find the arrays: AG_LOCAL if they are staged
 * IS_WHOLE   the pass is the whole transform, and its tables hold every root that it needs */
#ifdef FORM
/* Named in each helper, so that compilers drop its dead branches before they copy it. */
AG_CONSTANT fft_form tuned_form = FORM;
#define FORM_OF(pass) tuned_form
#else
#define FORM_OF(pass) (pass)->form
#define INDEX u64
#define PLACE i64
#define IN_SPACE AG_GLOBAL
#define OUT_SPACE AG_GLOBAL
#define IS_WHOLE 0
#endif

/* Butterflies work on bundles: the values at one position of LANES lines. */
#ifdef AG_ON_HOST
#define LANES ((u32)(FFT_HOST_VECTOR_BYTES / sizeof(REAL)))
#define LANE(part, lane) (part)[lane]
typedef REAL lanes __attribute__((vector_size(FFT_HOST_VECTOR_BYTES)));
typedef struct bundle {
    lanes re, im;
} bundle;
#else
#define LANES 1
#define LANE(part, lane) (part)
typedef REAL lanes;
typedef COMPLEX bundle;
#endif

/* Defines name(a, w) = a * w. */
#define DEFINE_MULTIPLY(name, type)                                                                \
    ALWAYS_INLINE type name(type a, COMPLEX w)                                                     \
    {                                                                                              \
        type result = {AG_MAD(REAL, a.re, w.re, -(a.im * w.im)),                                   \
                       AG_MAD(REAL, a.re, w.im, a.im * w.re)};                                     \
        return result;                                                                             \
    }
DEFINE_MULTIPLY(multiply, COMPLEX)
DEFINE_MULTIPLY(twiddle, bundle)

ALWAYS_INLINE COMPLEX make_complex(REAL re, REAL im)
{
    COMPLEX z = {re, im};
    return z;
}

ALWAYS_INLINE COMPLEX conjugate(COMPLEX z)
{
    return make_complex(z.re, -z.im);
}

/* exp(-2 pi i k / order), for k below the order. The table leaves an angle under 2 pi / 128, for
 * which these few terms of the series are exact. */
ALWAYS_INLINE COMPLEX unit_root(AG_GLOBAL const COMPLEX *tables, fft_circle circle, i64 k)
{
    if (IS_WHOLE)
        return (tables + circle.table)[k];
    u32 shift = circle.shift;
    COMPLEX coarse = tables[circle.table + (u32)(k >> shift)];
#ifndef FORM
    if (shift == 0)
        return coarse;
#endif
    REAL x = (REAL)((u32)k & ((1U << shift) - 1)) * tables[circle.table - 1].re, xx = x * x;
    REAL even = (REAL)1 / 24, odd = (REAL)-1 / 6;
#ifdef AG_USES_C128
    even = AG_MAD(REAL, AG_MAD(REAL, 1.0 / 40320, xx, -1.0 / 720), xx, even);
    odd = AG_MAD(REAL, AG_MAD(REAL, -1.0 / 5040, xx, 1.0 / 120), xx, odd);
#endif
    REAL cosine_less_1 = AG_MAD(REAL, even, xx, DIGITS(-0.5)) * xx;
    REAL sine = AG_MAD(REAL, odd * xx, x, x);
    COMPLEX change = multiply(coarse, make_complex(cosine_less_1, -sine));
    return make_complex(coarse.re + change.re, coarse.im + change.im);
}

#endif
