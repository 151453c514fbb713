/* Elementwise functions, with NumPy's broadcasting and promotion. To mix in plain numbers, or to
 * run several functions as one kernel, use ag_eval. */
#ifndef ANYGPU_ELEMENTWISE_H
#define ANYGPU_ELEMENTWISE_H

#include "base.h"

AG_BEGIN_DECLS

/* Arithmetic. Integers wrap, and an integer divided by zero gives 0. */
AG_API ag_status ag_add(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_subtract(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_multiply(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_divide(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_floor_divide(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_remainder(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_fmod(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_power(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_negative(const ag_array *x, ag_array **out);
AG_API ag_status ag_positive(const ag_array *x, ag_array **out);
AG_API ag_status ag_abs(const ag_array *x, ag_array **out);
AG_API ag_status ag_sign(const ag_array *x, ag_array **out);
AG_API ag_status ag_square(const ag_array *x, ag_array **out);
AG_API ag_status ag_reciprocal(const ag_array *x, ag_array **out);
AG_API ag_status ag_sqrt(const ag_array *x, ag_array **out);
AG_API ag_status ag_cbrt(const ag_array *x, ag_array **out);
AG_API ag_status ag_hypot(const ag_array *a, const ag_array *b, ag_array **out);

/* Exponentials and logarithms. */
AG_API ag_status ag_exp(const ag_array *x, ag_array **out);
AG_API ag_status ag_exp2(const ag_array *x, ag_array **out);
AG_API ag_status ag_expm1(const ag_array *x, ag_array **out);
AG_API ag_status ag_log(const ag_array *x, ag_array **out);
AG_API ag_status ag_log2(const ag_array *x, ag_array **out);
AG_API ag_status ag_log10(const ag_array *x, ag_array **out);
AG_API ag_status ag_log1p(const ag_array *x, ag_array **out);
AG_API ag_status ag_logaddexp(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_erf(const ag_array *x, ag_array **out);
AG_API ag_status ag_erfc(const ag_array *x, ag_array **out);

/* Circular and hyperbolic functions. */
AG_API ag_status ag_sin(const ag_array *x, ag_array **out);
AG_API ag_status ag_cos(const ag_array *x, ag_array **out);
AG_API ag_status ag_tan(const ag_array *x, ag_array **out);
AG_API ag_status ag_arcsin(const ag_array *x, ag_array **out);
AG_API ag_status ag_arccos(const ag_array *x, ag_array **out);
AG_API ag_status ag_arctan(const ag_array *x, ag_array **out);
AG_API ag_status ag_arctan2(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_sinh(const ag_array *x, ag_array **out);
AG_API ag_status ag_cosh(const ag_array *x, ag_array **out);
AG_API ag_status ag_tanh(const ag_array *x, ag_array **out);
AG_API ag_status ag_arcsinh(const ag_array *x, ag_array **out);
AG_API ag_status ag_arccosh(const ag_array *x, ag_array **out);
AG_API ag_status ag_arctanh(const ag_array *x, ag_array **out);

/* Rounding (halves go to even), and the parts of a float. */
AG_API ag_status ag_floor(const ag_array *x, ag_array **out);
AG_API ag_status ag_ceil(const ag_array *x, ag_array **out);
AG_API ag_status ag_trunc(const ag_array *x, ag_array **out);
AG_API ag_status ag_round(const ag_array *x, ag_array **out);
AG_API ag_status ag_isfinite(const ag_array *x, ag_array **out);
AG_API ag_status ag_isinf(const ag_array *x, ag_array **out);
AG_API ag_status ag_isnan(const ag_array *x, ag_array **out);
AG_API ag_status ag_signbit(const ag_array *x, ag_array **out);
AG_API ag_status ag_copysign(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_nextafter(const ag_array *a, const ag_array *b, ag_array **out);

/* The parts of a complex number. */
AG_API ag_status ag_real(const ag_array *x, ag_array **out);
AG_API ag_status ag_imag(const ag_array *x, ag_array **out);
AG_API ag_status ag_conj(const ag_array *x, ag_array **out);
AG_API ag_status ag_angle(const ag_array *x, ag_array **out);

/* Comparing and choosing. Complex numbers order by real part, then imaginary; NaN propagates. */
AG_API ag_status ag_equal(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_not_equal(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_less(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_less_equal(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_greater(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_greater_equal(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_maximum(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_minimum(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_where(const ag_array *condition, const ag_array *a, const ag_array *b,
                          ag_array **out);
/* Either bound may be NULL. */
AG_API ag_status ag_clip(const ag_array *x, const ag_array *min, const ag_array *max,
                         ag_array **out);

/* Logic and bits. A shift by the type's width or more gives 0, or -1. */
AG_API ag_status ag_logical_and(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_logical_or(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_logical_xor(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_logical_not(const ag_array *x, ag_array **out);
AG_API ag_status ag_bitwise_and(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_bitwise_or(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_bitwise_xor(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_invert(const ag_array *x, ag_array **out);
AG_API ag_status ag_left_shift(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_right_shift(const ag_array *a, const ag_array *b, ag_array **out);

/* The Array API standard's names where they differ, and NumPy's second names. */
#define ag_acos ag_arccos
#define ag_acosh ag_arccosh
#define ag_asin ag_arcsin
#define ag_asinh ag_arcsinh
#define ag_atan ag_arctan
#define ag_atan2 ag_arctan2
#define ag_atanh ag_arctanh
#define ag_bitwise_invert ag_invert
#define ag_bitwise_left_shift ag_left_shift
#define ag_bitwise_right_shift ag_right_shift
#define ag_pow ag_power
#define ag_absolute ag_abs
#define ag_conjugate ag_conj
#define ag_mod ag_remainder

AG_END_DECLS

#endif
