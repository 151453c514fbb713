/* The one table of elementwise operations. Rows are only ever appended: their order is the ABI.
 *
 * X(ID, name, arity, types, result, others)
 *
 * types   The element types that plugins meet the operation on; all its arguments have the same.
 *           BOOL      bool                     REAL      float32, float64
 *           INTEGER   int8 to uint64           COMPLEX   complex64, complex128
 *           BITS      BOOL and INTEGER         INEXACT   REAL and COMPLEX
 *           ORDERED   INTEGER and REAL         FLOAT     REAL, float16, bfloat16
 *           NUMERIC   ORDERED and COMPLEX      ANY       NUMERIC and BOOL
 *         Outside FLOAT, the core computes the half types in float32 and casts back.
 * result  SAME as the arguments, BOOL, or the type of their real PART.
 * others  What the core does with a type that is not listed.
 *           WIDEN     casts it to the first listed type that holds it
 *           NO_BOOL   refuses bool
 *           KEEP      returns the argument as it is
 *           ZERO      returns zeros of its type
 *           TRUTH     casts it to bool */
#ifndef ANYGPU_OPERATIONS_H
#define ANYGPU_OPERATIONS_H

/* clang-format off */
#define AG_OPERATIONS(X)                                          \
    X(ADD,           add,           2, ANY,     SAME, WIDEN)      \
    X(SUBTRACT,      subtract,      2, NUMERIC, SAME, NO_BOOL)    \
    X(MULTIPLY,      multiply,      2, ANY,     SAME, WIDEN)      \
    X(DIVIDE,        divide,        2, INEXACT, SAME, WIDEN)      \
    X(FLOOR_DIVIDE,  floor_divide,  2, ORDERED, SAME, WIDEN)      \
    X(REMAINDER,     remainder,     2, ORDERED, SAME, WIDEN)      \
    X(FMOD,          fmod,          2, ORDERED, SAME, WIDEN)      \
    X(POWER,         power,         2, NUMERIC, SAME, WIDEN)      \
    X(NEGATIVE,      negative,      1, NUMERIC, SAME, NO_BOOL)    \
    X(POSITIVE,      positive,      1, NUMERIC, SAME, NO_BOOL)    \
    X(ABS,           abs,           1, NUMERIC, PART, KEEP)       \
    X(SIGN,          sign,          1, NUMERIC, SAME, NO_BOOL)    \
    X(SQUARE,        square,        1, NUMERIC, SAME, WIDEN)      \
    X(RECIPROCAL,    reciprocal,    1, NUMERIC, SAME, WIDEN)      \
    X(SQRT,          sqrt,          1, INEXACT, SAME, WIDEN)      \
    X(CBRT,          cbrt,          1, REAL,    SAME, WIDEN)      \
    X(HYPOT,         hypot,         2, REAL,    SAME, WIDEN)      \
    X(EXP,           exp,           1, INEXACT, SAME, WIDEN)      \
    X(EXP2,          exp2,          1, INEXACT, SAME, WIDEN)      \
    X(EXPM1,         expm1,         1, INEXACT, SAME, WIDEN)      \
    X(LOG,           log,           1, INEXACT, SAME, WIDEN)      \
    X(LOG2,          log2,          1, INEXACT, SAME, WIDEN)      \
    X(LOG10,         log10,         1, INEXACT, SAME, WIDEN)      \
    X(LOG1P,         log1p,         1, INEXACT, SAME, WIDEN)      \
    X(LOGADDEXP,     logaddexp,     2, REAL,    SAME, WIDEN)      \
    X(ERF,           erf,           1, REAL,    SAME, WIDEN)      \
    X(ERFC,          erfc,          1, REAL,    SAME, WIDEN)      \
    X(SIN,           sin,           1, INEXACT, SAME, WIDEN)      \
    X(COS,           cos,           1, INEXACT, SAME, WIDEN)      \
    X(TAN,           tan,           1, INEXACT, SAME, WIDEN)      \
    X(ARCSIN,        arcsin,        1, INEXACT, SAME, WIDEN)      \
    X(ARCCOS,        arccos,        1, INEXACT, SAME, WIDEN)      \
    X(ARCTAN,        arctan,        1, INEXACT, SAME, WIDEN)      \
    X(ARCTAN2,       arctan2,       2, REAL,    SAME, WIDEN)      \
    X(SINH,          sinh,          1, INEXACT, SAME, WIDEN)      \
    X(COSH,          cosh,          1, INEXACT, SAME, WIDEN)      \
    X(TANH,          tanh,          1, INEXACT, SAME, WIDEN)      \
    X(ARCSINH,       arcsinh,       1, INEXACT, SAME, WIDEN)      \
    X(ARCCOSH,       arccosh,       1, INEXACT, SAME, WIDEN)      \
    X(ARCTANH,       arctanh,       1, INEXACT, SAME, WIDEN)      \
    X(FLOOR,         floor,         1, REAL,    SAME, KEEP)       \
    X(CEIL,          ceil,          1, REAL,    SAME, KEEP)       \
    X(TRUNC,         trunc,         1, REAL,    SAME, KEEP)       \
    X(ROUND,         round,         1, INEXACT, SAME, KEEP)       \
    X(ISFINITE,      isfinite,      1, INEXACT, BOOL, WIDEN)      \
    X(ISINF,         isinf,         1, INEXACT, BOOL, WIDEN)      \
    X(ISNAN,         isnan,         1, INEXACT, BOOL, WIDEN)      \
    X(SIGNBIT,       signbit,       1, REAL,    BOOL, WIDEN)      \
    X(COPYSIGN,      copysign,      2, REAL,    SAME, WIDEN)      \
    X(NEXTAFTER,     nextafter,     2, FLOAT,   SAME, WIDEN)      \
    X(REAL,          real,          1, COMPLEX, PART, KEEP)       \
    X(IMAG,          imag,          1, COMPLEX, PART, ZERO)       \
    X(CONJ,          conj,          1, NUMERIC, SAME, WIDEN)      \
    X(EQUAL,         equal,         2, ANY,     BOOL, WIDEN)      \
    X(NOT_EQUAL,     not_equal,     2, ANY,     BOOL, WIDEN)      \
    X(LESS,          less,          2, ANY,     BOOL, WIDEN)      \
    X(LESS_EQUAL,    less_equal,    2, ANY,     BOOL, WIDEN)      \
    X(GREATER,       greater,       2, ANY,     BOOL, WIDEN)      \
    X(GREATER_EQUAL, greater_equal, 2, ANY,     BOOL, WIDEN)      \
    X(MAXIMUM,       maximum,       2, ANY,     SAME, WIDEN)      \
    X(MINIMUM,       minimum,       2, ANY,     SAME, WIDEN)      \
    X(LOGICAL_AND,   logical_and,   2, BOOL,    BOOL, TRUTH)      \
    X(LOGICAL_OR,    logical_or,    2, BOOL,    BOOL, TRUTH)      \
    X(LOGICAL_XOR,   logical_xor,   2, BOOL,    BOOL, TRUTH)      \
    X(LOGICAL_NOT,   logical_not,   1, BOOL,    BOOL, TRUTH)      \
    X(BITWISE_AND,   bitwise_and,   2, BITS,    SAME, WIDEN)      \
    X(BITWISE_OR,    bitwise_or,    2, BITS,    SAME, WIDEN)      \
    X(BITWISE_XOR,   bitwise_xor,   2, BITS,    SAME, WIDEN)      \
    X(INVERT,        invert,        1, BITS,    SAME, WIDEN)      \
    X(LEFT_SHIFT,    left_shift,    2, INTEGER, SAME, WIDEN)      \
    X(RIGHT_SHIFT,   right_shift,   2, INTEGER, SAME, WIDEN)
/* clang-format on */

#endif
