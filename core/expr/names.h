/* What the language knows by name: functions, their parameters, constants and dtypes. */
#ifndef EXPR_NAMES_H
#define EXPR_NAMES_H

#include "value.h"

enum { MAX_PARAMETERS = 8 };

/* The arguments of printf's "%.*s" for a span, cut to fit in a message. */
#define SPAN_ARGS(s) ((s).length < 80 ? (s).length : 80), (s).start

enum function_flag {
    /* How it is written. */
    AS_FUNCTION = 1,       /* f(x) */
    AS_LINALG = 2,         /* linalg.f(x), where that is not f(x) */
    AS_METHOD = 4,         /* x.f() */
    AS_ATTRIBUTE = 8,      /* x.f */
    AS_PREFIX = 16,        /* -x */
    AS_INFIX = 32,         /* a + b */
    AS_SIGNAL = 256,       /* signal.f(x), where that is not f(x) */
    AS_SCIPY_LINALG = 512, /* scipy.linalg.f(x), likewise */
    AS_EITHER = AS_FUNCTION | AS_METHOD,
    MAKES_VIEW = 64, /* assigning to its result changes its argument, as in NumPy */
};

struct call;

typedef struct function {
    const char *names; /* alternatives are separated by `|` */
    /* Names separated by spaces, with `|` between alternatives and `?` after an optional one. Those
     * after a lone `*` go by keyword only. `*name` gathers several positional arguments into a
     * tuple. */
    const char *parameters;
    ag_status (*run)(struct call *c);
    int flags;
    int variant; /* tells apart the functions that share `run` */
} function;

/* One table for each file in functions/, ended by an empty row. The first row that fits wins. */
#define FUNCTION_TABLES(X)                                                                         \
    X(operator)                                                                                    \
    X(subscript)                                                                                   \
    X(elementwise)                                                                                 \
    X(reduce)                                                                                      \
    X(create)                                                                                      \
    X(shape) X(scan) X(sort) X(indexing) X(random) X(product) X(linalg) X(norm) X(fft) X(signal)
#define DECLARE_TABLE(family) extern const function family##_functions[];
FUNCTION_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE

/* Whether `name` is among the alternatives, which end at a space, `?` or the string's end. */
bool name_matches(span name, const char *alternatives);

/* The function that is written in this form, or NULL. */
const function *function_find(span name, enum function_flag form);

/* The function that a misspelt name most likely means; empty if none is near. */
span function_nearest(span name);

typedef struct parameter {
    span name; /* the first of its alternatives, which follow it */
    bool is_optional, is_keyword_only, gathers;
} parameter;

/* False where the function has no more parameters. */
bool function_parameter(const function *f, int index, parameter *p);

/* The value of a name such as `pi` or `float32`; absent for any other. */
value constant_find(span name);

/* The type with one of NumPy's names or codes, such as "float32" or "f4"; else the default. */
ag_dtype dtype_find(span name);

#endif
