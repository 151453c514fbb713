/* Generates the loops from the table of operations and the scalar code. Built once for each
 * instruction set, with LOOP_SET as the name of the result. */
#include "loops.h"

#include <string.h>

#define AG_ON_HOST 1
#define AG_USES_I8 1
#define AG_USES_I16 1
#define AG_USES_I32 1
#define AG_USES_I64 1
#define AG_USES_U8 1
#define AG_USES_U16 1
#define AG_USES_U32 1
#define AG_USES_U64 1
#define AG_USES_F16 1
#define AG_USES_BF16 1
#define AG_USES_C64 1
#define AG_USES_C128 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/scalar/scalar.h"

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* clang-format off */

/* Each class of types calls X(..., DTYPE, type, the type of its real part). */
#define EACH_BOOL(X, ...) X(__VA_ARGS__, AG_BOOL, b8, b8)
#define EACH_INTEGER(X, ...)                                                                       \
    X(__VA_ARGS__, AG_I8, i8, i8)    X(__VA_ARGS__, AG_U8, u8, u8)                                 \
    X(__VA_ARGS__, AG_I16, i16, i16) X(__VA_ARGS__, AG_U16, u16, u16)                              \
    X(__VA_ARGS__, AG_I32, i32, i32) X(__VA_ARGS__, AG_U32, u32, u32)                              \
    X(__VA_ARGS__, AG_I64, i64, i64) X(__VA_ARGS__, AG_U64, u64, u64)
#define EACH_HALF(X, ...)    X(__VA_ARGS__, AG_F16, f16, f16) X(__VA_ARGS__, AG_BF16, bf16, bf16)
#define EACH_REAL(X, ...)    X(__VA_ARGS__, AG_F32, f32, f32) X(__VA_ARGS__, AG_F64, f64, f64)
#define EACH_COMPLEX(X, ...) X(__VA_ARGS__, AG_C64, c64, f32) X(__VA_ARGS__, AG_C128, c128, f64)
#define EACH_BITS(...)       EACH_BOOL(__VA_ARGS__)    EACH_INTEGER(__VA_ARGS__)
#define EACH_ORDERED(...)    EACH_INTEGER(__VA_ARGS__) EACH_REAL(__VA_ARGS__)
#define EACH_INEXACT(...)    EACH_REAL(__VA_ARGS__)    EACH_COMPLEX(__VA_ARGS__)
#define EACH_FLOAT(...)      EACH_REAL(__VA_ARGS__)    EACH_HALF(__VA_ARGS__)
#define EACH_NUMERIC(...)    EACH_ORDERED(__VA_ARGS__) EACH_COMPLEX(__VA_ARGS__)
#define EACH_ANY(...)        EACH_NUMERIC(__VA_ARGS__) EACH_BOOL(__VA_ARGS__)
#define EACH_TYPE(...)       EACH_ANY(__VA_ARGS__)     EACH_HALF(__VA_ARGS__)

#define RESULT_SAME(type, part) type
#define RESULT_BOOL(type, part) b8
#define RESULT_PART(type, part) part

#define ARGUMENTS_1 a[i]
#define ARGUMENTS_2 a[i], b[i]

/* clang-format on */

#define LOOP(name, result_type, a_type, type, element)                                             \
    static void name(void *results, const void *as, const void *bs, const void *cs, int64_t count) \
    {                                                                                              \
        result_type *result = results;                                                             \
        const a_type *a = as;                                                                      \
        const type *b = bs, *c = cs;                                                               \
        (void)b, (void)c;                                                                          \
        INDEPENDENT                                                                                \
        for (int64_t i = 0; i < count; i++)                                                        \
            result[i] = element;                                                                   \
    }

#define OPERATION_LOOP(name, arity, result, DTYPE, type, part)                                     \
    LOOP(name##_##type, RESULT_##result(type, part), type, type,                                   \
         ag_##name##_##type(ARGUMENTS_##arity))
#define OPERATION_LOOPS(ID, name, arity, types, result, others)                                    \
    EACH_##types(OPERATION_LOOP, name, arity, result)
AG_OPERATIONS(OPERATION_LOOPS)

#define CAST_LOOP(to, DTYPE, from, part)                                                           \
    LOOP(to##_from_##from, to, from, from, ag_##to##_from_##from(a[i]))
#define CAST_LOOPS(ID, to, ...) EACH_TYPE(CAST_LOOP, to)
AG_TYPES(CAST_LOOPS)

/* Both choices are passed by value, so that both are loaded and the loop has no branch. */
#define WHERE_LOOP(name, DTYPE, type, part)                                                        \
    static inline type pick_##type(b8 condition, type yes, type no)                                \
    {                                                                                              \
        return condition ? yes : no;                                                               \
    }                                                                                              \
    LOOP(name##_##type, type, b8, type, pick_##type(a[i], b[i], c[i]))
EACH_TYPE(WHERE_LOOP, where)

/* NaN beats every number, and of two values that tie, or two NaNs, the earlier wins. */
#define CONTEST_LOOP(name, beats, DTYPE, type, part)                                               \
    static void name##_##type(void *bests, int64_t *best_at, const void *rivals,                   \
                              const int64_t *rival_at, int64_t count)                              \
    {                                                                                              \
        INDEPENDENT                                                                                \
        for (int64_t i = 0; i < count; i++) {                                                      \
            type best = ((type *)bests)[i], rival = ((const type *)rivals)[i];                     \
            int best_nan = ag_not_equal_##type(best, best);                                        \
            int rival_nan = ag_not_equal_##type(rival, rival);                                     \
            int ties = ag_equal_##type(rival, best) | (rival_nan & best_nan);                      \
            int wins = ag_##beats##_##type(rival, best) | (rival_nan & !best_nan) |                \
                       (ties & (rival_at[i] < best_at[i]));                                        \
            ((type *)bests)[i] = pick_##type(wins, rival, best);                                   \
            best_at[i] = pick_i64(wins, rival_at[i], best_at[i]);                                  \
        }                                                                                          \
    }
EACH_ANY(CONTEST_LOOP, argmin, less)
EACH_ANY(CONTEST_LOOP, argmax, greater)

#define PRODUCT_LOOPS(name, DTYPE, type, part)                                                     \
    static void name##_##type(void *products, int64_t *exponents, const void *factors,             \
                              const int64_t *factor_exponents, int64_t count)                      \
    {                                                                                              \
        INDEPENDENT                                                                                \
        for (int64_t i = 0; i < count; i++) {                                                      \
            type a = ((type *)products)[i], b = ((const type *)factors)[i];                        \
            ((type *)products)[i] = ag_product_value_##type(a, b);                                 \
            exponents[i] += ag_product_exponent_##type(a, b);                                      \
        }                                                                                          \
        if (factor_exponents)                                                                      \
            add_i64(exponents, exponents, factor_exponents, NULL, count);                          \
    }                                                                                              \
    LOOP(unscale_##type, type, type, i64, ag_unscale_##type(a[i], b[i]))
EACH_INEXACT(PRODUCT_LOOPS, product)

#if defined(__AVX2__)
#define VECTOR_ABI 'd'
#define VECTOR_BYTES 32
#elif defined(__x86_64__)
#define VECTOR_ABI 'b'
#define VECTOR_BYTES 16
#else
#define VECTOR_ABI 0
#define VECTOR_BYTES 16
#endif

/* libmvec's bits differ from the C library's, so a tail is padded and takes the same call. */
#define VECTOR_LOOP(name, type, parameters, arguments)                                             \
    static void name(vector_fn *function, void *results, const void *as, const void *bs,           \
                     int64_t count)                                                                \
    {                                                                                              \
        typedef type vector __attribute__((vector_size(VECTOR_BYTES)));                            \
        typedef vector stored __attribute__((aligned(sizeof(type)), may_alias));                   \
        typedef vector typed_fn parameters;                                                        \
        int64_t whole = count * sizeof(type) / VECTOR_BYTES;                                       \
        int64_t rest = count * sizeof(type) % VECTOR_BYTES;                                        \
        stored *result = results;                                                                  \
        const stored *a = as, *b = bs;                                                             \
        for (int64_t i = 0; i < whole; i++)                                                        \
            result[i] = ((typed_fn *)function)arguments;                                           \
        if (rest == 0)                                                                             \
            return;                                                                                \
        vector tails[2] = {(vector){0} + 1, (vector){0} + 1};                                      \
        memcpy(&tails[0], a + whole, rest);                                                        \
        memcpy(&tails[1], b + whole, rest);                                                        \
        name(function, tails, &tails[0], &tails[1], VECTOR_BYTES / sizeof(type));                  \
        memcpy(result + whole, tails, rest);                                                       \
    }
VECTOR_LOOP(vector_unary_f32, f32, (vector), (a[i]))
VECTOR_LOOP(vector_unary_f64, f64, (vector), (a[i]))
VECTOR_LOOP(vector_binary_f32, f32, (vector, vector), (a[i], b[i]))
VECTOR_LOOP(vector_binary_f64, f64, (vector, vector), (a[i], b[i]))

#define ENTRY(name, DTYPE, type, part) [DTYPE] = name##_##type,
#define OPERATION_ROW(ID, name, arity, types, ...) [AG_OP_##ID] = {EACH_##types(ENTRY, name)},
#define CAST_ROW(ID, to, ...) [AG_##ID] = {EACH_TYPE(ENTRY, to##_from)},

const loop_set LOOP_SET = {
    .operations = {[AG_OP_WHERE] = {EACH_TYPE(ENTRY, where)}, AG_OPERATIONS(OPERATION_ROW)},
    .casts = {AG_TYPES(CAST_ROW)},
    .argmin = {EACH_ANY(ENTRY, argmin)},
    .argmax = {EACH_ANY(ENTRY, argmax)},
    .products = {EACH_INEXACT(ENTRY, product)},
    .unscale = {EACH_INEXACT(ENTRY, unscale)},
    .vector_loops = {{vector_unary_f32, vector_binary_f32}, {vector_unary_f64, vector_binary_f64}},
    .vector_bytes = VECTOR_BYTES,
    .vector_abi = VECTOR_ABI,
};
