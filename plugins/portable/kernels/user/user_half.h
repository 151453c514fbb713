/* The 16-bit floats of users' kernels. As structs, they take no part in arithmetic by mistake. */

typedef struct ag_float16 {
    uint16_t ag_bits;
} ag_float16;

typedef struct ag_bfloat16 {
    uint16_t ag_bits;
} ag_bfloat16;

typedef union ag_float_bits {
    float value;
    uint32_t bits;
} ag_float_bits;

/* The conversions are the library's own. This is what they need, with no short name left behind. */

AG_FN uint32_t ag_bits_of_f32(float x)
{
    ag_float_bits both;
    both.value = x;
    return both.bits;
}

AG_FN float ag_with_bits_f32(uint32_t bits)
{
    ag_float_bits both;
    both.bits = bits;
    return both.value;
}

AG_FN float ag_abs_f32(float x)
{
    return ag_with_bits_f32(ag_bits_of_f32(x) & 0x7fffffffU);
}

#define f16 uint16_t
#define bf16 uint16_t
#define f32 float
#define i32 int32_t
#define i64 int64_t
#define u16 uint16_t
#define u32 uint32_t
#define u64 uint64_t
#include "../scalar/scalar_half.h"
#undef f16
#undef bf16
#undef f32
#undef i32
#undef i64
#undef u16
#undef u32
#undef u64

AG_FN float ag_from_float16(ag_float16 x)
{
    return ag_widen_f16(x.ag_bits);
}

AG_FN float ag_from_bfloat16(ag_bfloat16 x)
{
    return ag_widen_bf16(x.ag_bits);
}

AG_FN ag_float16 ag_to_float16(float x)
{
    ag_float16 narrow = {ag_narrow_f16(x)};
    return narrow;
}

AG_FN ag_bfloat16 ag_to_bfloat16(float x)
{
    ag_bfloat16 narrow = {ag_narrow_bf16(x)};
    return narrow;
}
