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

/* Counts lines, and the values of an array. A module for smaller arrays may narrow it. */
#ifndef INDEX
#define INDEX u64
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
    u32 shift = circle.shift;
    COMPLEX coarse = tables[circle.table + (u32)(k >> shift)];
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

/* clang-format off */
/* cos(2 pi k / 32), for k from 0 to 8. */
AG_CONSTANT REAL cosines_of_32[] = {
    1, DIGITS(0.980785280403230449), DIGITS(0.923879532511286756),
    DIGITS(0.831469612302545237), DIGITS(0.707106781186547524), DIGITS(0.555570233019602225),
    DIGITS(0.382683432365089772), DIGITS(0.195090322016128268), 0,
};

/* cos and sin of 2 pi k / n: for n = 3, 5 ... 15 in turn, for k from 1 to n / 2. */
AG_CONSTANT REAL odd_roots[][2] = {
    {DIGITS(-0.500000000000000000), DIGITS(0.866025403784438647)},
    {DIGITS(0.309016994374947424), DIGITS(0.951056516295153572)},
    {DIGITS(-0.809016994374947424), DIGITS(0.587785252292473129)},
    {DIGITS(0.623489801858733531), DIGITS(0.781831482468029809)},
    {DIGITS(-0.222520933956314404), DIGITS(0.974927912181823607)},
    {DIGITS(-0.900968867902419126), DIGITS(0.433883739117558120)},
    {DIGITS(0.766044443118978035), DIGITS(0.642787609686539326)},
    {DIGITS(0.173648177666930349), DIGITS(0.984807753012208059)},
    {DIGITS(-0.500000000000000000), DIGITS(0.866025403784438647)},
    {DIGITS(-0.939692620785908384), DIGITS(0.342020143325668733)},
    {DIGITS(0.841253532831181169), DIGITS(0.540640817455597582)},
    {DIGITS(0.415415013001886426), DIGITS(0.909631995354518371)},
    {DIGITS(-0.142314838273285140), DIGITS(0.989821441880932732)},
    {DIGITS(-0.654860733945285064), DIGITS(0.755749574354258284)},
    {DIGITS(-0.959492973614497390), DIGITS(0.281732556841429698)},
    {DIGITS(0.885456025653209896), DIGITS(0.464723172043768546)},
    {DIGITS(0.568064746731155803), DIGITS(0.822983865893656395)},
    {DIGITS(0.120536680255323053), DIGITS(0.992708874098053993)},
    {DIGITS(-0.354604887042535626), DIGITS(0.935016242685414823)},
    {DIGITS(-0.748510748171101099), DIGITS(0.663122658240795202)},
    {DIGITS(-0.970941817426052027), DIGITS(0.239315664287557767)},
    {DIGITS(0.913545457642600896), DIGITS(0.406736643075800208)},
    {DIGITS(0.669130606358858214), DIGITS(0.743144825477394235)},
    {DIGITS(0.309016994374947424), DIGITS(0.951056516295153572)},
    {DIGITS(-0.104528463267653471), DIGITS(0.994521895368273337)},
    {DIGITS(-0.500000000000000000), DIGITS(0.866025403784438647)},
    {DIGITS(-0.809016994374947424), DIGITS(0.587785252292473129)},
    {DIGITS(-0.978147600733805638), DIGITS(0.207911690817759337)},
};
/* clang-format on */

#endif
