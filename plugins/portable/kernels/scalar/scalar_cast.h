/* Casts between the types in use, and values from an ag_scalar's words. */

/* AG_IF_<type>(code) is the code if that type is in use. */
#ifdef AG_USES_I8
#define AG_IF_I8(code) code
#else
#define AG_IF_I8(code)
#endif
#ifdef AG_USES_I16
#define AG_IF_I16(code) code
#else
#define AG_IF_I16(code)
#endif
#ifdef AG_USES_I32
#define AG_IF_I32(code) code
#else
#define AG_IF_I32(code)
#endif
#ifdef AG_USES_I64
#define AG_IF_I64(code) code
#else
#define AG_IF_I64(code)
#endif
#ifdef AG_USES_U8
#define AG_IF_U8(code) code
#else
#define AG_IF_U8(code)
#endif
#ifdef AG_USES_U16
#define AG_IF_U16(code) code
#else
#define AG_IF_U16(code)
#endif
#ifdef AG_USES_U32
#define AG_IF_U32(code) code
#else
#define AG_IF_U32(code)
#endif
#ifdef AG_USES_U64
#define AG_IF_U64(code) code
#else
#define AG_IF_U64(code)
#endif
#ifdef AG_USES_F16
#define AG_IF_F16(code) code
#else
#define AG_IF_F16(code)
#endif
#ifdef AG_USES_BF16
#define AG_IF_BF16(code) code
#else
#define AG_IF_BF16(code)
#endif
#ifdef AG_USES_F32
#define AG_IF_F32(code) code
#else
#define AG_IF_F32(code)
#endif
#ifdef AG_USES_F64
#define AG_IF_F64(code) code
#else
#define AG_IF_F64(code)
#endif
#ifdef AG_USES_C64
#define AG_IF_C64(code) code
#else
#define AG_IF_C64(code)
#endif
#ifdef AG_USES_C128
#define AG_IF_C128(code) code
#else
#define AG_IF_C128(code)
#endif

/* An integer wraps into another. A real number saturates, and NaN gives 0. */
#define AG_WRAP(to, least, most, type, x) (to)(x)
#define AG_SATURATE(to, least, most, type, x)                                                      \
    (x) >= (type)(most) ? (to)(most) : (x) > (type)(least) ? (to)(x) : (x) == (x) ? (to)(least) : 0

#define AG_CAST(to, from, result)                                                                  \
    AG_FN to ag_##to##_from_##from(from x)                                                         \
    {                                                                                              \
        return result;                                                                             \
    }

/* Every cast of x from one type. `re` and `im` are its parts, as a `type` that C can compute with,
 * and `odd` is `re` as a float32, rounded to odd. */
/* clang-format off */
#define AG_CASTS(from, type, re, im, odd, TO_INTEGER)                                              \
    AG_CAST(b8, from, (re) != 0 || (im) != 0)                                                      \
    AG_IF_I8(AG_CAST(i8, from, TO_INTEGER(i8, -0x80, 0x7f, type, re)))                             \
    AG_IF_I16(AG_CAST(i16, from, TO_INTEGER(i16, -0x8000, 0x7fff, type, re)))                      \
    AG_IF_I32(AG_CAST(i32, from, TO_INTEGER(i32, -0x80000000L, 0x7fffffff, type, re)))             \
    AG_IF_I64(AG_CAST(i64, from, TO_INTEGER(i64, ~0x7fffffffffffffffL, ~0UL >> 1, type, re)))      \
    AG_IF_U8(AG_CAST(u8, from, TO_INTEGER(u8, 0, 0xff, type, re)))                                 \
    AG_IF_U16(AG_CAST(u16, from, TO_INTEGER(u16, 0, 0xffff, type, re)))                            \
    AG_IF_U32(AG_CAST(u32, from, TO_INTEGER(u32, 0, ~0U, type, re)))                               \
    AG_IF_U64(AG_CAST(u64, from, TO_INTEGER(u64, 0, ~0UL, type, re)))                              \
    AG_IF_F16(AG_CAST(f16, from, ag_narrow_f16(odd)))                                              \
    AG_IF_BF16(AG_CAST(bf16, from, ag_narrow_bf16(odd)))                                           \
    AG_IF_F32(AG_CAST(f32, from, (f32)(re)))                                                       \
    AG_IF_F64(AG_CAST(f64, from, (f64)(re)))                                                       \
    AG_IF_C64(AG_CAST(c64, from, ag_make_c64((f32)(re), (f32)(im))))                               \
    AG_IF_C128(AG_CAST(c128, from, ag_make_c128((f64)(re), (f64)(im))))

#define AG_FROM_BITS(type, result)                                                                 \
    AG_FN type ag_##type##_from_bits(u64 low, u64 high) { (void)high; return result; }

#define AG_INTEGER_CASTS(type, odd)                                                                \
    AG_CASTS(type, type, x, 0, odd, AG_WRAP)                                                       \
    AG_FROM_BITS(type, (type)low)

#define AG_HALF_CASTS(type)                                                                        \
    AG_CASTS(type, f32, ag_widen_##type(x), 0, ag_widen_##type(x), AG_SATURATE)                    \
    AG_FROM_BITS(type, (type)low)

AG_INTEGER_CASTS(b8, (f32)x)
#ifdef AG_USES_I8
AG_INTEGER_CASTS(i8, (f32)x)
#endif
#ifdef AG_USES_I16
AG_INTEGER_CASTS(i16, (f32)x)
#endif
#ifdef AG_USES_I32
AG_INTEGER_CASTS(i32, ag_odd_from_i64(x))
#endif
#ifdef AG_USES_I64
AG_INTEGER_CASTS(i64, ag_odd_from_i64(x))
#endif
#ifdef AG_USES_U8
AG_INTEGER_CASTS(u8, (f32)x)
#endif
#ifdef AG_USES_U16
AG_INTEGER_CASTS(u16, (f32)x)
#endif
#ifdef AG_USES_U32
AG_INTEGER_CASTS(u32, ag_odd_from_u64(x))
#endif
#ifdef AG_USES_U64
AG_INTEGER_CASTS(u64, ag_odd_from_u64(x))
#endif
#ifdef AG_USES_F16
AG_HALF_CASTS(f16)
#endif
#ifdef AG_USES_BF16
AG_HALF_CASTS(bf16)
#endif
#ifdef AG_USES_F32
AG_CASTS(f32, f32, x, 0, x, AG_SATURATE)
AG_FROM_BITS(f32, ag_with_bits_f32((u32)low))
#endif
#ifdef AG_USES_F64
AG_CASTS(f64, f64, x, 0, ag_odd_from_f64(x), AG_SATURATE)
AG_FROM_BITS(f64, ag_with_bits_f64(low))
#endif
#ifdef AG_USES_C64
AG_CASTS(c64, f32, x.re, x.im, x.re, AG_SATURATE)
AG_FROM_BITS(c64, ag_make_c64(ag_f32_from_bits(low, 0), ag_f32_from_bits(low >> 32, 0)))
#endif
#ifdef AG_USES_C128
AG_CASTS(c128, f64, x.re, x.im, ag_odd_from_f64(x.re), AG_SATURATE)
AG_FROM_BITS(c128, ag_make_c128(ag_with_bits_f64(low), ag_with_bits_f64(high)))
#endif
/* clang-format on */
