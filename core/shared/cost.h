/* The cost of elementwise operations, for every choice between storing a value and computing it
 * again, and for limits on the size of a kernel. */
#ifndef SHARED_COST_H
#define SHARED_COST_H

#include <anygpu/plugin.h>

/* About how many float32 additions one operation on arguments of this type is worth. */
static inline int operation_cost(ag_op op, ag_dtype dtype)
{
    enum { DIVISION = 10, FUNCTION = 20, LONG_FUNCTION = 40 };
#define COST(cost, ID) [AG_OP_##ID] = (cost)
    /* clang-format off */
    static const uint8_t costs[AG_OP_COUNT] = {
        COST(DIVISION, DIVIDE), COST(DIVISION, RECIPROCAL), COST(DIVISION, SQRT),
        COST(FUNCTION, FLOOR_DIVIDE), COST(FUNCTION, REMAINDER), COST(FUNCTION, FMOD),
        COST(FUNCTION, CBRT), COST(FUNCTION, HYPOT), COST(FUNCTION, EXP), COST(FUNCTION, EXP2),
        COST(FUNCTION, EXPM1), COST(FUNCTION, LOG), COST(FUNCTION, LOG2), COST(FUNCTION, LOG10),
        COST(FUNCTION, LOG1P), COST(FUNCTION, ERF), COST(FUNCTION, TANH),
        COST(LONG_FUNCTION, POWER), COST(LONG_FUNCTION, LOGADDEXP), COST(LONG_FUNCTION, ERFC),
        COST(LONG_FUNCTION, SIN), COST(LONG_FUNCTION, COS), COST(LONG_FUNCTION, TAN),
        COST(LONG_FUNCTION, ARCSIN), COST(LONG_FUNCTION, ARCCOS), COST(LONG_FUNCTION, ARCTAN),
        COST(LONG_FUNCTION, ARCTAN2), COST(LONG_FUNCTION, SINH), COST(LONG_FUNCTION, COSH),
        COST(LONG_FUNCTION, ARCSINH), COST(LONG_FUNCTION, ARCCOSH), COST(LONG_FUNCTION, ARCTANH),
    };
    /* clang-format on */
#undef COST
    const ag_type_info *type = ag_type(dtype);
    if (!costs[op])
        return type->kind == 'c' ? 2 : 1;
    return costs[op] * (type->kind == 'c' ? 4 : 1) * (type->bytes >= 8 ? 2 : 1);
}

/* The same for reading an element from the cache, and for drawing a random number. */
enum { LOAD_COST = 4, DRAW_COST = 60 };

/* How many such additions a device does in the time that it moves one byte of its memory. */
static inline double operations_per_byte(const ag_device *device)
{
    return device->type == AG_DEVICE_CPU ? 2 : 10;
}

/* The bytes that it could move in the time that one more kernel takes to start. */
static inline double launch_bytes(const ag_device *device)
{
    return device->type == AG_DEVICE_CPU ? 1 << 14 : 1 << 21;
}

#endif
