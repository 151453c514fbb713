/* The table of functions: what a row holds, and how one is found. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "value.h"

enum { MAX_PARAMETERS = 8 };

/* The arguments of printf's "%.*s" for a span, cut to fit in a message. */
#define SPAN_ARGS(s) ((s).length < 80 ? (s).length : 80), (s).start

enum function_flag {
    /* How it is written. */
    AS_FUNCTION = 1 << 0,  /* f(x), or numpy.f(x) */
    AS_METHOD = 1 << 1,    /* x.f() */
    AS_ATTRIBUTE = 1 << 2, /* x.f */
    AS_PREFIX = 1 << 3,    /* -x */
    AS_INFIX = 1 << 4,     /* a + b */
    AS_EITHER = AS_FUNCTION | AS_METHOD,

    /* The modules that hold it. Where a module's function has other defaults or parameters than the
     * bare one, it has a row of its own. */
    IN_NUMPY_LINALG = 1 << 5,
    IN_SCIPY_LINALG = 1 << 6,
    IN_LINALG = 1 << 7, /* `linalg` alone, which also holds all of NumPy's */
    IN_NUMPY_FFT = 1 << 8,
    IN_SCIPY_FFT = 1 << 9,
    IN_RANDOM = 1 << 10,
    IN_SIGNAL = 1 << 11,
    IN_SPECIAL = 1 << 12,
    IN_MATH = 1 << 17,
    IN_STRIDE_TRICKS = 1 << 18,
    IN_BOTH_LINALGS = IN_NUMPY_LINALG | IN_SCIPY_LINALG,
    IN_BOTH_FFTS = IN_NUMPY_FFT | IN_SCIPY_FFT,

    MAKES_VIEW = 1 << 13, /* assigning to its result changes its argument, as in NumPy */
    /* Numbers among its arguments only become scalars, and decide nothing else. */
    TAKES_SCALARS = 1 << 14,
    ASSIGNS = 1 << 15,       /* to elements of its first argument */
    TAKES_SEVERAL = 1 << 16, /* its `*name` is a tuple even where there is one argument */
};

struct call;

typedef struct function {
    /* Its name, its parameters and a line of help: "max|amax(a axis? * keepdims?): The greatest".
     * `|` stands between alternative names, and `?` after an optional parameter. Those after a lone
     * `*` go by keyword only. `*name` gathers several positional arguments into a tuple. */
    const char *synopsis;
    ag_status (*run)(struct call *c);
    int flags;
    int variant; /* tells apart the functions that share `run` */
} function;

/* X(topic, rows): each file of ops/ ends in its rows, with an empty one last. */
/* clang-format off */
#define FUNCTION_TABLES(X) \
    X(operator, operator) X(operator, math) \
    X(subscript, subscript) \
    X(elementwise, elementwise) X(elementwise, convert) X(elementwise, shorthand) \
    X(reduce, reduce) \
    X(create, create) \
    X(shape, view) X(shape, rearrange) X(shape, replicate) X(shape, assemble) \
    X(scan, scan) X(scan, accumulate) \
    X(sort, sort) X(sort, quantile) \
    X(indexing, take) X(indexing, scatter) X(indexing, at) X(indexing, mask) \
    X(indexing, count) X(indexing, pad) X(indexing, coordinate) \
    X(set, set) \
    X(statistics, nan) X(statistics, moment) X(statistics, histogram) X(statistics, curve) \
    X(random, random) X(random, sampling) \
    X(product, matmul) X(product, product) X(product, einsum) \
    X(linalg, solve) X(linalg, factor) X(linalg, rank) X(linalg, derived) X(linalg, expm) \
    X(norm, norm) \
    X(fft, fft) X(fft, shift) X(fft, frequency) \
    X(signal, convolve) X(signal, dct)
/* clang-format on */
#define DECLARE_TABLE(topic, rows) extern const function rows##_functions[];
FUNCTION_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE

/* Whether `name` is among the alternatives, which end at a space, `?`, a parenthesis or the
 * string's end. */
bool name_matches(span name, const char *alternatives);

/* The first function of this name that has any of these flags, or NULL. */
const function *function_find(span name, int flags);

/* The function that a misspelt name most likely means; empty if none is near. */
span function_nearest(span name);

const char *function_help(const function *f);

typedef struct parameter {
    span name; /* the first of its alternatives, which follow it */
    bool is_optional, is_keyword_only, gathers;
} parameter;

/* False where the function has no more parameters. */
bool function_parameter(const function *f, int index, parameter *p);

/* The type with one of NumPy's names, such as "float32"; else the default. */
ag_dtype dtype_named(span name);

/* The same, or with a code such as "f4". */
ag_dtype dtype_find(span name);

#endif
