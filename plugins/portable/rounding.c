#include "rounding.h"

#include "core/shared/properties.h"

/* Those on which NVRTC 13.0 and driver 580 gave the same bits for 1.5 million arguments. float64's
 * logarithms did too, but the driver may fuse a step of theirs that NVRTC does not. */
static bool is_common_function(ag_op op, ag_dtype dtype)
{
    switch (op) {
    case AG_OP_FLOOR_DIVIDE:
    case AG_OP_REMAINDER:
    case AG_OP_FMOD:
    case AG_OP_EXP:
    case AG_OP_EXP2:
    case AG_OP_EXPM1:
    case AG_OP_COSH:
    case AG_OP_TANH:
        return dtype == AG_F32 || dtype == AG_F64;
    case AG_OP_LOG:
    case AG_OP_LOG2:
    case AG_OP_LOG10:
    case AG_OP_LOG1P:
    case AG_OP_LOGADDEXP:
    case AG_OP_SIN:
    case AG_OP_COS:
    case AG_OP_TAN:
    case AG_OP_HYPOT:
        return dtype == AG_F32;
    case AG_OP_CBRT:
    case AG_OP_ERF:
    case AG_OP_ARCSIN:
    case AG_OP_ARCCOS:
    case AG_OP_ARCTAN:
        return dtype == AG_F64;
    default:
        return false;
    }
}

bool rounds_by_compiler(ag_op op, ag_dtype dtype)
{
    if (properties_of(op).cost < COST_FUNCTION)
        return false;
    char kind = ag_type(dtype)->kind;
    return (kind == 'f' || kind == 'c') && !is_common_function(op, dtype);
}

bool normal_draws_round_by_compiler(ag_dtype dtype)
{
    return dtype == AG_F64;
}
