/* The scalar code of every elementwise operation, for every device. Include it after dialect.h,
 * and before defining macros with short names. For the types in use it gives:
 *
 * ag_<operation>_<type>(a[, b])    each row of AG_OPERATIONS, on each type of its class
 * ag_<to>_from_<from>(x)           each cast
 * ag_<type>_from_bits(low, high)   the value in an ag_scalar's two words */
#ifndef AG_SCALAR_H
#define AG_SCALAR_H

#if !defined(AG_USES_F32) && (defined(AG_USES_F16) || defined(AG_USES_BF16) || defined(AG_USES_C64))
#define AG_USES_F32 1
#endif
#if !defined(AG_USES_F64) && defined(AG_USES_C128)
#define AG_USES_F64 1
#endif

#if defined(__CUDACC_RTC__) && defined(AG_ON_CUDA)
#pragma nv_diag_suppress 177 /* most of these functions go unused in any one module */
#endif

/* The templates are written for a type T, and a complex one's parts are R. They undefine their own
 * parameters. Names are pasted at once, because some OpenCL drivers make macros of `sin` and such.
 */
#define OP(name) AG_PASTE(ag_##name##_, T)
#define REAL_OP(name) AG_PASTE(ag_##name##_, R)
#define MATH(name) AG_MATH(R, name)

#define AG_LN2 LITERAL(0.69314718055994530942)

/* bool */

#define T b8
#include "scalar_bits.h"
#include "scalar_order.h"
#undef T

/* clang-format off */
AG_FN b8 ag_add_b8(b8 a, b8 b)         { return a | b; }
AG_FN b8 ag_multiply_b8(b8 a, b8 b)    { return a & b; }
AG_FN b8 ag_logical_and_b8(b8 a, b8 b) { return a & b; }
AG_FN b8 ag_logical_or_b8(b8 a, b8 b)  { return a | b; }
AG_FN b8 ag_logical_xor_b8(b8 a, b8 b) { return a ^ b; }
AG_FN b8 ag_logical_not_b8(b8 a)       { return a ^ 1; }
AG_FN b8 ag_invert_b8(b8 a)            { return a ^ 1; }
/* clang-format on */

/* Integers */

#ifdef AG_USES_I8
#define T i8
#define WRAPPING u32
#define IS_SIGNED 1
#include "scalar_integer.h"
#endif

#ifdef AG_USES_I16
#define T i16
#define WRAPPING u32
#define IS_SIGNED 1
#include "scalar_integer.h"
#endif

#ifdef AG_USES_I32
#define T i32
#define WRAPPING u32
#define IS_SIGNED 1
#include "scalar_integer.h"
#endif

#ifdef AG_USES_I64
#define T i64
#define WRAPPING u64
#define IS_SIGNED 1
#include "scalar_integer.h"
#endif

#ifdef AG_USES_U8
#define T u8
#define WRAPPING u32
#define IS_SIGNED 0
#include "scalar_integer.h"
#endif

#ifdef AG_USES_U16
#define T u16
#define WRAPPING u32
#define IS_SIGNED 0
#include "scalar_integer.h"
#endif

#ifdef AG_USES_U32
#define T u32
#define WRAPPING u32
#define IS_SIGNED 0
#include "scalar_integer.h"
#endif

#ifdef AG_USES_U64
#define T u64
#define WRAPPING u64
#define IS_SIGNED 0
#include "scalar_integer.h"
#endif

/* Real and complex numbers
 *
 * BITS            the unsigned type of R's size
 * LITERAL(x)      x as an R
 * EPSILON         the distance from 1 to the next R
 * SMALLEST        the least normal R
 * SQUARE_LIMIT    a power of 2 whose square, and its reciprocal, are well in range
 * EXP_LIMIT       exp is finite up to here
 * LN2_REST        ln 2 less AG_LN2 */

#ifdef AG_USES_F32
#define R f32
#define BITS u32
#define LITERAL(x) x##f
#define EPSILON 1.1920928955078125e-7f
#define SMALLEST 1.17549435082228751e-38f
#define SQUARE_LIMIT 1125899906842624.0f
#define EXP_LIMIT 88
#define LN2_REST (-1.90465429995776788e-9f)
#include "scalar_real.h"
#ifdef AG_USES_C64
#define T c64
#include "scalar_complex.h"
#endif
#undef R
#undef BITS
#undef LITERAL
#undef EPSILON
#undef SMALLEST
#undef SQUARE_LIMIT
#undef EXP_LIMIT
#undef LN2_REST
#endif

#ifdef AG_USES_F64
#define R f64
#define BITS u64
#define LITERAL(x) x
#define EPSILON 2.220446049250313080847e-16
#define SMALLEST 2.225073858507201383090e-308
#define SQUARE_LIMIT 2.2934986159900715e+105
#define EXP_LIMIT 709
#define LN2_REST 2.319046813846299615495e-17
#include "scalar_real.h"
#ifdef AG_USES_C128
#define T c128
#include "scalar_complex.h"
#endif
#undef R
#undef BITS
#undef LITERAL
#undef EPSILON
#undef SMALLEST
#undef SQUARE_LIMIT
#undef EXP_LIMIT
#undef LN2_REST
#endif

#undef OP
#undef REAL_OP
#undef MATH
#undef AG_LN2

#if defined(AG_USES_F16) || defined(AG_USES_BF16)
#include "scalar_half.h"
#endif

#include "scalar_cast.h"

#endif
