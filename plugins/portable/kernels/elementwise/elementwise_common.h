/* What the specialised and fused kernels and the interpreter share. The module defines
 * AG_HAS_LONG_INDEX. */

#if AG_HAS_LONG_INDEX
typedef u64 ag_count;
typedef i64 ag_offset;
#else
typedef u32 ag_count;
typedef i32 ag_offset;
#endif

#define AG_INLINE AG_FN __attribute__((always_inline))
#define AG_EACH(index, count)                                                                      \
    AG_UNROLL                                                                                      \
    for (u32 index = 0; index < (count); index++)

/* A narrow element, from the words that hold it. */
#define AG_UNPACK(type, words, byte) (type)((words)[(byte) / 4] >> (byte) % 4 * 8)

/* For an n under 2^31, and a divisor that is a multiplier, and above it a shift. */
AG_INLINE u32 ag_divide_short(u32 n, u64 divisor)
{
    return (ag_mul_high_u32(n, (u32)divisor) + n) >> (u32)(divisor >> 32);
}

/* Whether b replaces a as the extreme so far, where `better` is the scalar function that compares.
 */
AG_INLINE b8 ag_replaces(bool a_is_nan, bool b_is_nan, bool is_equal, bool is_better,
                         bool is_earlier)
{
    bool is_tie = (a_is_nan & b_is_nan) | is_equal;
    return (is_tie & is_earlier) | (!a_is_nan & (b_is_nan | is_better));
}

#define AG_REPLACES(better, type, b, a, is_earlier)                                                \
    ag_replaces(AG_PASTE(ag_not_equal_, type)(a, a), AG_PASTE(ag_not_equal_, type)(b, b),          \
                AG_PASTE(ag_equal_, type)(a, b), better(b, a), is_earlier)

/* float32 has over twice the digits, so rounding its result again gives float16's own. */
#ifdef AG_USES_F16
#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 530
#define AG_DEFINE_HALF(name, instruction)                                                          \
    AG_INLINE f16 ag_half_##name(f16 a, f16 b)                                                     \
    {                                                                                              \
        f16 result;                                                                                \
        asm(instruction ".rn.f16 %0, %1, %2;" : "=h"(result) : "h"(a), "h"(b));                    \
        return result;                                                                             \
    }
#else
#define AG_DEFINE_HALF(name, instruction)                                                          \
    AG_INLINE f16 ag_half_##name(f16 a, f16 b)                                                     \
    {                                                                                              \
        return ag_narrow_f16(ag_##name##_f32(ag_widen_f16(a), ag_widen_f16(b)));                   \
    }
#endif
AG_DEFINE_HALF(add, "add")
AG_DEFINE_HALF(subtract, "sub")
AG_DEFINE_HALF(multiply, "mul")
#endif
