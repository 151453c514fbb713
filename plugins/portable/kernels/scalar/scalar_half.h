/* float16 and bfloat16, which are held as their bits. Narrowing rounds to nearest, ties to even. */

#ifdef AG_PTX_ARCH

AG_FN f32 ag_widen_f16(f16 x)
{
    f32 wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
}

AG_FN f16 ag_narrow_f16(f32 x)
{
    f16 narrow;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(x));
    return narrow;
}

#elif defined(__AMDGCN__) && defined(AG_ON_HIP)

AG_FN f32 ag_widen_f16(f16 x)
{
    return (f32) __builtin_bit_cast(_Float16, x);
}

AG_FN f16 ag_narrow_f16(f32 x)
{
    return __builtin_bit_cast(f16, (_Float16)x);
}

#elif defined(AG_ON_OPENCL)

AG_FN f32 ag_widen_f16(f16 x)
{
    return vload_half(0, (const __private half *)&x);
}

AG_FN f16 ag_narrow_f16(f32 x)
{
    f16 narrow;
    vstore_half_rte(x, 0, (__private half *)&narrow);
    return narrow;
}

#else

/* Every case is computed and one is picked, so that loops vectorise. The exponents' biases differ
 * by 112, and the fractions' widths by 13. */

AG_FN f32 ag_widen_f16(f16 x)
{
    u32 size = x & 0x7fffU;
    u32 normal = (size << 13) + (size >= 0x7c00 ? 224U << 23 : 112U << 23);
    u32 subnormal = ag_bits_of_f32((f32)(i32)size * 5.9604644775390625e-8f);
    return ag_with_bits_f32((size < 0x400 ? subnormal : normal) | (x & 0x8000U) << 16);
}

AG_FN f16 ag_narrow_f16(f32 x)
{
    u32 bits = ag_bits_of_f32(x), size = bits & 0x7fffffffU;
    u32 normal = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    /* The last place of 0.5f is the least float16, so the addition does the rounding. */
    u32 subnormal = ag_bits_of_f32(ag_abs_f32(x) + 0.5f) - ag_bits_of_f32(0.5f);
    u32 too_large = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    u32 narrow = size < 113U << 23 ? subnormal : size < 143U << 23 ? normal : too_large;
    return (f16)(narrow | (bits >> 16 & 0x8000));
}

#endif

AG_FN f32 ag_widen_bf16(bf16 x)
{
    return ag_with_bits_f32((u32)x << 16);
}

AG_FN bf16 ag_narrow_bf16(f32 x)
{
#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 800
    bf16 narrow;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow) : "f"(x));
    return narrow;
#else
    u32 bits = ag_bits_of_f32(x);
    return (bf16)((x != x ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

/* nextafter on the bits of a and b, whose values are `from` and `to`. */
AG_FN u16 ag_next_half(u16 a, u16 b, f32 from, f32 to)
{
    if (from != from)
        return a;
    if (to != to || from == to)
        return b;
    if (from == 0)
        return (u16)((b & 0x8000) | 1);
    return (u16)((from < to) == (from > 0) ? a + 1 : a - 1);
}

AG_FN f16 ag_nextafter_f16(f16 a, f16 b)
{
    return ag_next_half(a, b, ag_widen_f16(a), ag_widen_f16(b));
}

AG_FN bf16 ag_nextafter_bf16(bf16 a, bf16 b)
{
    return ag_next_half(a, b, ag_widen_bf16(a), ag_widen_bf16(b));
}

/* To float32, rounding to odd: narrowing that result rounds as narrowing the original would. */

AG_FN f32 ag_odd_from_u64(u64 x)
{
    /* Folds low bits into one, which leaves 13 to 24: enough for either half type, and exact. */
    u64 low = x >> 60 ? (1UL << 40) - 1 : x >> 48 ? (1UL << 36) - 1 : x >> 36 ? (1UL << 24) - 1 : 0;
    low = low == 0 && x >> 24 ? (1UL << 12) - 1 : low;
    return (f32)((x | ((x & low) + low)) & ~low);
}

AG_FN f32 ag_odd_from_i64(i64 x)
{
    return x < 0 ? -ag_odd_from_u64(0 - (u64)x) : ag_odd_from_u64((u64)x);
}

#ifdef AG_USES_F64
AG_FN f32 ag_odd_from_f64(f64 x)
{
    f32 nearest = (f32)x;
    u32 toward_zero = ag_bits_of_f32(nearest) - (ag_abs_f64((f64)nearest) > ag_abs_f64(x));
    return ag_with_bits_f32(toward_zero | ((f64)nearest != x));
}
#endif
