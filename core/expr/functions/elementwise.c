#include "elementwise.h"

#include <math.h>

ag_status apply_unary(call *c)
{
    lazy *x;
    TRY(arg_operand(c, 0, &x));
    return call_return(c, lazy_apply(call_graph(c), c->function->variant, x, NULL));
}

/* The unary operation that gives x to this power with the same type, else AG_OP_POWER. Only a
 * literal counts: an argument must be able to change without changing the kernel. */
static ag_op simplify_power(lazy *x, const value *exponent)
{
    if (!exponent->is_literal || exponent->kind != VALUE_NUMBER || x->is_weak)
        return AG_OP_POWER;
    ag_number_kind kind = exponent->number.kind;
    bool inexact = dtype_is_inexact(x->dtype);
    if (kind == AG_NUMBER_INT ? x->dtype == AG_BOOL : kind != AG_NUMBER_REAL || !inexact)
        return AG_OP_POWER;
    double n = number_real_part(&exponent->number);
    if (n == 2 || n == 1)
        return n == 2 ? AG_OP_SQUARE : AG_OP_POSITIVE;
    return n == 0.5 ? AG_OP_SQRT : n == -1 && inexact ? AG_OP_RECIPROCAL : AG_OP_POWER;
}

/* A real x ** 0.5, which differs from the square root at -0 and -inf. */
static lazy *raise_to_half(graph *g, lazy *x)
{
    lazy *root = lazy_apply(g, AG_OP_ABS, lazy_apply(g, AG_OP_SQRT, x, NULL), NULL);
    lazy *is_least = lazy_apply(g, AG_OP_EQUAL, x, lazy_number(g, number_real(-INFINITY)));
    return lazy_where(g, is_least, lazy_apply(g, AG_OP_NEGATIVE, x, NULL), root);
}

/* An integer beyond 64 bits is a float where the result will be one. */
static void widen_to_real(value *v, const value *other, ag_op op)
{
    if (v->kind == VALUE_WIDE && other->kind == VALUE_ARRAY &&
        (op == AG_OP_DIVIDE || dtype_is_inexact(other->array->dtype)))
        *v = value_of_number(number_real((double)v->wide));
}

ag_status apply_binary(call *c)
{
    ag_op op = c->function->variant;
    lazy *a, *b;
    widen_to_real(c->args[0], c->args[1], op);
    widen_to_real(c->args[1], c->args[0], op);
    TRY(arg_operand(c, 0, &a));
    TRY(arg_operand(c, 1, &b));
    if (op == AG_OP_POWER && (op = simplify_power(a, c->args[1])) != AG_OP_POWER)
        b = NULL;
    if (op == AG_OP_SQRT && !dtype_is_complex(a->dtype))
        return call_return(c, raise_to_half(call_graph(c), a));
    return call_return(c, lazy_apply(call_graph(c), op, a, b));
}

static ag_status run_where(call *c)
{
    lazy *condition, *a, *b;
    TRY(arg_operand(c, 0, &condition));
    TRY(arg_operand(c, 1, &a));
    TRY(arg_operand(c, 2, &b));
    return call_return(c, lazy_where(call_graph(c), condition, a, b));
}

static ag_status run_clip(call *c)
{
    lazy *x, *bounds[2] = {NULL, NULL};
    TRY(arg_array(c, 0, &x));
    for (int i = 0; i < 2; i++)
        if (arg_given(c, 1 + i))
            TRY(arg_operand(c, 1 + i, &bounds[i]));
    return call_return(c, lazy_clip(call_graph(c), x, bounds[0], bounds[1]));
}

static lazy *apply_real(graph *g, ag_op op, lazy *x, double number)
{
    return lazy_apply(g, op, x, lazy_number(g, number_real(number)));
}

static ag_status run_angle(call *c)
{
    graph *g = call_graph(c);
    lazy *z;
    bool degrees = false;
    TRY(arg_array(c, 0, &z));
    TRY(arg_bool(c, 1, &degrees));
    lazy *angle = lazy_angle(g, z);
    return call_return(c, degrees ? apply_real(g, AG_OP_MULTIPLY, angle, 180 / M_PI) : angle);
}

/* NumPy's method: scale, round, and scale back. */
static lazy *round_real(graph *g, lazy *x, int64_t decimals)
{
    double scale = pow(10, fabs((double)decimals));
    lazy *scaled = apply_real(g, decimals > 0 ? AG_OP_MULTIPLY : AG_OP_DIVIDE, x, scale);
    lazy *rounded = lazy_apply(g, AG_OP_ROUND, scaled, NULL);
    return apply_real(g, decimals > 0 ? AG_OP_DIVIDE : AG_OP_MULTIPLY, rounded, scale);
}

/* An imaginary part that is not finite would spoil the real one, so such elements are kept. */
static lazy *round_complex(graph *g, lazy *z, int64_t decimals)
{
    lazy *re = round_real(g, lazy_apply(g, AG_OP_REAL, z, NULL), decimals);
    lazy *im = round_real(g, lazy_apply(g, AG_OP_IMAG, z, NULL), decimals);
    lazy *unit = lazy_number(g, *AG_COMPLEX_VALUE(0, 1));
    lazy *joined = lazy_apply(g, AG_OP_ADD, re, lazy_apply(g, AG_OP_MULTIPLY, im, unit));
    return lazy_where(g, lazy_apply(g, AG_OP_ISFINITE, im, NULL), joined, z);
}

static ag_status run_round(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    int64_t decimals = 0;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &decimals));
    if (decimals == 0 || (decimals > 0 && dtype_is_integer(x->dtype)))
        return call_return(c, lazy_apply(g, AG_OP_ROUND, x, NULL));
    if (x->dtype == AG_BOOL)
        return FAIL(AG_ERR_TYPE, "bool has no decimals to round to");
    if (dtype_is_complex(x->dtype))
        return call_return(c, round_complex(g, x, decimals));
    return call_return(c, lazy_cast(g, round_real(g, x, decimals), x->dtype));
}

/* Unlike round, it makes floats of integers. */
static ag_status run_rint(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    TRY(arg_array(c, 0, &x));
    if (!dtype_is_inexact(x->dtype)) {
        ag_dtype real = dtype_promote(x->dtype, AG_F16);
        x = lazy_cast(g, x, dtype_on_device(ag_queue_device(g->queue), real));
    }
    return call_return(c, lazy_apply(g, AG_OP_ROUND, x, NULL));
}

/* NumPy's is a view, which here cannot be assigned through. */
static ag_status run_part(call *c)
{
    TRY(apply_unary(c));
    lazy *part = c->result.array;
    if (part->storage && c->args[0]->kind == VALUE_ARRAY && part != c->args[0]->array)
        part->storage->is_read_only = true;
    return AG_OK;
}

static ag_status run_astype(call *c)
{
    lazy *x;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_array(c, 0, &x));
    TRY(arg_dtype(c, 1, &dtype));
    return value_to_array(call_heap(c), c->args[0], dtype, &c->result);
}

static ag_status run_asarray(call *c)
{
    ag_dtype dtype = c->function->variant;
    TRY(arg_dtype(c, 1, &dtype));
    if (dtype)
        TRY(dtype_check(ag_queue_device(call_queue(c)), dtype));
    bool copies = false;
    TRY(arg_bool(c, 2, &copies));
    TRY(value_to_array(call_heap(c), c->args[0], dtype, &c->result));
    return copies ? call_return(c, lazy_copy(call_graph(c), c->result.array)) : AG_OK;
}

#define PARAMETERS_1 "x", apply_unary
#define PARAMETERS_2 "x1 x2", apply_binary
#define ROW(names, arity, ID) {names, PARAMETERS_##arity, AS_FUNCTION, AG_OP_##ID},
#define OPERATION_ROW(ID, name, arity, ...) ROW(#name, arity, ID)
#define TYPE_ROW(ID, tag, name, ...) {name, "x", run_asarray, AS_FUNCTION, AG_##ID},

/* clang-format off */
const function elementwise_functions[] = {
    {"where", "condition x|x1 y|x2", run_where, AS_FUNCTION, 0},
    {"clip", "a|x min|a_min? max|a_max?", run_clip, AS_EITHER, 0},
    {"angle", "z deg?", run_angle, AS_FUNCTION, 0},
    {"round|around", "a|x decimals?", run_round, AS_EITHER, 0},
    {"rint", "x", run_rint, AS_FUNCTION, 0},
    {"astype", "x dtype * copy?", run_astype, AS_EITHER, 0},
    {"array", "object|a|obj dtype? * copy?", run_asarray, AS_FUNCTION, 0},
    {"asarray", "a|object|obj dtype? * copy?", run_asarray, AS_FUNCTION | MAKES_VIEW, 0},
    {"copy", "a", run_asarray, AS_EITHER, 0},
    {"conj|conjugate", "x", apply_unary, AS_EITHER, AG_OP_CONJ},
    {"real", "val|x", run_part, AS_FUNCTION | AS_ATTRIBUTE | MAKES_VIEW, AG_OP_REAL},
    {"imag", "val|x", run_part, AS_FUNCTION | AS_ATTRIBUTE | MAKES_VIEW, AG_OP_IMAG},
    AG_OPERATIONS(OPERATION_ROW)
    AG_TYPES(TYPE_ROW)

    ROW("absolute", 1, ABS)
    ROW("acos", 1, ARCCOS)
    ROW("acosh", 1, ARCCOSH)
    ROW("asin", 1, ARCSIN)
    ROW("asinh", 1, ARCSINH)
    ROW("atan", 1, ARCTAN)
    ROW("atan2", 2, ARCTAN2)
    ROW("atanh", 1, ARCTANH)
    ROW("bitwise_invert|bitwise_not", 1, INVERT)
    ROW("bitwise_left_shift", 2, LEFT_SHIFT)
    ROW("bitwise_right_shift", 2, RIGHT_SHIFT)
    ROW("mod", 2, REMAINDER)
    ROW("pow", 2, POWER)
    ROW("true_divide", 2, DIVIDE)
    {0},
};
/* clang-format on */
