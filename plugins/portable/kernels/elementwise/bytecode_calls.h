/* Functions that an interpreter calls and does not inline, since one huge function takes a compiler
 * several times as long. This comes before scalar.h, and names the large functions there that many
 * complex operations share. */

#ifdef AG_ON_HOST
#define AG_CALLED AG_FN /* GCC decides well, and objects to the attribute */
#else
#define AG_CALLED AG_FN __attribute__((noinline))
#endif

/* clang-format off */
#define AG_CALLED_FUNCTIONS(T, R)                                                                  \
    AG_CALLED T ag_divide_##T(T a, T b);                                                           \
    AG_CALLED T ag_sqrt_##T(T z);                                                                  \
    AG_CALLED T ag_direction_##T(R angle);                                                         \
    AG_CALLED T ag_exp_##T(T z);                                                                   \
    AG_CALLED R ag_log_abs_##T(T z);                                                               \
    AG_CALLED T ag_log_##T(T z);                                                                   \
    AG_CALLED T ag_hyperbolic_##T(T z, b8 is_sinh);                                                \
    AG_CALLED T ag_tanh_##T(T z);                                                                  \
    AG_CALLED T ag_inverse_circular_##T(T z, b8 is_sin);                                           \
    AG_CALLED T ag_arctanh_##T(T z);

#ifdef AG_USES_C64
AG_CALLED_FUNCTIONS(c64, f32)
#endif
#ifdef AG_USES_C128
AG_CALLED_FUNCTIONS(c128, f64)
#endif
/* clang-format on */
