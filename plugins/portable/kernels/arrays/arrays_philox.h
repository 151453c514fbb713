/* Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). docs/arrays.md specifies
 * the bits. A block gives one integer, two float64 numbers, or four of any other real type. */
#ifndef AG_ARRAYS_PHILOX_H
#define AG_ARRAYS_PHILOX_H

#include "../indexing.h"

typedef struct philox_block {
    u32 words[4];
} philox_block;

ALWAYS_INLINE philox_block philox(u64 number, u64 stream, u64 seed)
{
    u32 a = (u32)number, b = (u32)(number >> 32), c = (u32)stream, d = (u32)(stream >> 32);
    u32 low_key = (u32)seed, high_key = (u32)(seed >> 32);
    AG_UNROLL
    for (int turn = 0; turn < 10; turn++) {
        u64 of_a = (u64)a * 0xD2511F53U, of_c = (u64)c * 0xCD9E8D57U;
        a = (u32)(of_c >> 32) ^ b ^ low_key;
        b = (u32)of_c;
        c = (u32)(of_a >> 32) ^ d ^ high_key;
        d = (u32)of_a;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
    philox_block block = {{a, b, c, d}};
    return block;
}

ALWAYS_INLINE u64 long_word(const philox_block *block, int which)
{
    return (u64)block->words[2 * which + 1] << 32 | block->words[2 * which];
}

AG_FN u64 high_product(u64 a, u64 b)
{
    u64 a_low = (u32)a, b_low = (u32)b, a_high = a >> 32, b_high = b >> 32;
    u64 middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (u32)middle) >> 32);
}

/* From low to low + span. A block is a fraction of 128 bits, which scales the range: so no draw is
 * ever rejected, and the chances differ by under 2^-64 of themselves. */
ALWAYS_INLINE u64 draw_integer(philox_block block, u64 low, u64 span)
{
    u64 high = long_word(&block, 1), range = span + 1, carried = high * range;
    u64 carry = carried + high_product(long_word(&block, 0), range) < carried;
    return low + (range ? high_product(high, range) + carry : high);
}

/* CUDA's joint function has the bits of the two others, and reduces the angle once. */
#if defined(__CUDA_ARCH__) && defined(AG_ON_CUDA)
#define FIND_SINE_AND_COSINE(type, angle, sine, cosine) AG_MATH(type, sincos)(angle, &sine, &cosine)
#else
#define FIND_SINE_AND_COSINE(type, angle, sine, cosine)                                            \
    (cosine = AG_MATH(type, cos)(angle), sine = AG_MATH(type, sin)(angle))
#endif

/* Defines reals_<type> and draw_reals_<type>. Uniform numbers have so many bits. Normal ones come
 * in pairs, by Box and Muller's method, from uniform ones that have all their bits. */
#define DEFINE_DRAW_REALS(type, count, WORD, scale, two_pi)                                        \
    typedef struct AG_ALIGNED(16) reals_##type {                                                   \
        type lane[count];                                                                          \
    } reals_##type;                                                                                \
    ALWAYS_INLINE reals_##type draw_reals_##type(philox_block block, int is_normal, int bits)      \
    {                                                                                              \
        reals_##type reals;                                                                        \
        AG_UNROLL                                                                                  \
        for (int i = 0; i < (count); i++)                                                          \
            reals.lane[i] = uniform_##type(WORD(&block, i), bits);                                 \
        AG_UNROLL                                                                                  \
        for (int i = 0; i < (count); i += 2) {                                                     \
            if (is_normal) {                                                                       \
                type share = ((type)WORD(&block, i) + 0.5F) * (scale);                             \
                type radius = AG_MATH(type, sqrt)(-2 * AG_MATH(type, log)(share));                 \
                type sine, cosine;                                                                 \
                FIND_SINE_AND_COSINE(type, (two_pi)*reals.lane[i + 1], sine, cosine);              \
                reals.lane[i] = radius * cosine;                                                   \
                reals.lane[i + 1] = radius * sine;                                                 \
            }                                                                                      \
        }                                                                                          \
        return reals;                                                                              \
    }

#define SHORT_WORD(block, i) (block)->words[i]

AG_FN f32 uniform_f32(u32 word, int bits)
{
    return (f32)(word >> (32 - bits) << (32 - bits)) * 0x1p-32F;
}

DEFINE_DRAW_REALS(f32, 4, SHORT_WORD, 0x1p-32F, 6.283185307179586476925F)

#ifdef AG_USES_F64

AG_FN f64 uniform_f64(u64 word, int bits)
{
    (void)bits;
    return (f64)(word >> 11) * 0x1p-53;
}

DEFINE_DRAW_REALS(f64, 2, long_word, 0x1p-64, 6.283185307179586476925)

#endif

/* The `bits` for a draw whose type has so many bytes. */
AG_FN int drawn_bits(int is_normal, int bytes, int is_bfloat)
{
    return is_normal || bytes > 2 ? 24 : is_bfloat ? 8 : 11;
}

#endif
