/* The properties of elementwise operations that are no part of the interface. The public ones are
 * in anygpu/operations.h. */
#ifndef SHARED_PROPERTIES_H
#define SHARED_PROPERTIES_H

#include <anygpu/plugin.h>

typedef enum operation_family {
    FAMILY_OTHER,
    FAMILY_COMPARISON,
    FAMILY_QUOTIENT, /* it divides by its second argument */
    FAMILY_BITWISE,  /* it joins two arguments bit by bit */
} operation_family;

/* In float32 additions. */
enum { COST_SIMPLE = 0, COST_DIVISION = 10, COST_FUNCTION = 20, COST_LONG_FUNCTION = 40 };

typedef struct operation_properties {
    uint8_t cost; /* cost.h scales it by the type */
    uint8_t family;
} operation_properties;

/* An operation with no row is simple, and of no family. */
static inline operation_properties properties_of(ag_op op)
{
#define ROW(ID, cost, family) [AG_OP_##ID] = { COST_##cost, FAMILY_##family }
    /* clang-format off */
    static const operation_properties rows[AG_OP_COUNT] = {
        ROW(DIVIDE,        DIVISION,      QUOTIENT),
        ROW(FLOOR_DIVIDE,  FUNCTION,      QUOTIENT),
        ROW(REMAINDER,     FUNCTION,      QUOTIENT),
        ROW(FMOD,          FUNCTION,      QUOTIENT),
        ROW(RECIPROCAL,    DIVISION,      OTHER),
        ROW(SQRT,          DIVISION,      OTHER),
        ROW(CBRT,          FUNCTION,      OTHER),
        ROW(HYPOT,         FUNCTION,      OTHER),
        ROW(EXP,           FUNCTION,      OTHER),
        ROW(EXP2,          FUNCTION,      OTHER),
        ROW(EXPM1,         FUNCTION,      OTHER),
        ROW(LOG,           FUNCTION,      OTHER),
        ROW(LOG2,          FUNCTION,      OTHER),
        ROW(LOG10,         FUNCTION,      OTHER),
        ROW(LOG1P,         FUNCTION,      OTHER),
        ROW(ERF,           FUNCTION,      OTHER),
        ROW(TANH,          FUNCTION,      OTHER),
        ROW(POWER,         LONG_FUNCTION, OTHER),
        ROW(LOGADDEXP,     LONG_FUNCTION, OTHER),
        ROW(ERFC,          LONG_FUNCTION, OTHER),
        ROW(SIN,           LONG_FUNCTION, OTHER),
        ROW(COS,           LONG_FUNCTION, OTHER),
        ROW(TAN,           LONG_FUNCTION, OTHER),
        ROW(ARCSIN,        LONG_FUNCTION, OTHER),
        ROW(ARCCOS,        LONG_FUNCTION, OTHER),
        ROW(ARCTAN,        LONG_FUNCTION, OTHER),
        ROW(ARCTAN2,       LONG_FUNCTION, OTHER),
        ROW(SINH,          LONG_FUNCTION, OTHER),
        ROW(COSH,          LONG_FUNCTION, OTHER),
        ROW(ARCSINH,       LONG_FUNCTION, OTHER),
        ROW(ARCCOSH,       LONG_FUNCTION, OTHER),
        ROW(ARCTANH,       LONG_FUNCTION, OTHER),
        ROW(EQUAL,         SIMPLE,        COMPARISON),
        ROW(NOT_EQUAL,     SIMPLE,        COMPARISON),
        ROW(LESS,          SIMPLE,        COMPARISON),
        ROW(LESS_EQUAL,    SIMPLE,        COMPARISON),
        ROW(GREATER,       SIMPLE,        COMPARISON),
        ROW(GREATER_EQUAL, SIMPLE,        COMPARISON),
        ROW(BITWISE_AND,   SIMPLE,        BITWISE),
        ROW(BITWISE_OR,    SIMPLE,        BITWISE),
        ROW(BITWISE_XOR,   SIMPLE,        BITWISE),
    };
    /* clang-format on */
#undef ROW
    return rows[op];
}

static inline bool operation_is(ag_op op, operation_family family)
{
    return properties_of(op).family == family;
}

#endif
