/* The elementwise functions. promote.c gives them their types. */
#include "elementwise.h"

#include "core/graph/repeat.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "indexing.h"

#include <math.h>

static bool are_alike_and_dense(const ag_array *a, const ag_array *b)
{
    return a->queue == b->queue && shape_equal(a->ndim, a->shape, b->ndim, b->shape) &&
           ag_array_size(b) > 0 && array_is_contiguous(b);
}

static bool can_write_over(const ag_array *out, const ag_array *x)
{
    return !array_overlaps(out, x) || (out->storage == x->storage && out->offset == x->offset);
}

static bool is_one_dense_job(const ag_array *a, const ag_array *b, ag_dtype result,
                             const ag_array *given)
{
    if (!result || a->dtype != b->dtype || !are_alike_and_dense(a, b) || !are_alike_and_dense(b, a))
        return false;
    return !given ||
           (given->dtype == result && are_alike_and_dense(a, given) &&
            !ag_array_is_read_only(given) && can_write_over(given, a) && can_write_over(given, b));
}

/* The job that the scheduler would make of such arrays. Going straight to it saves most of what a
 * small call costs beyond the launch. */
static ag_status run_dense(ag_op op, const ag_array *a, const ag_array *b, const ag_array *result)
{
    const ag_operand inputs[] = {{array_address(a), a->dtype, {1}},
                                 {array_address(b), b->dtype, {1}}};
    int input_count = a == b ? 1 : 2;
    ag_node nodes[3] = {{AG_OP_INPUT, a->dtype, {0}}, {AG_OP_INPUT, b->dtype, {1}}};
    nodes[input_count] = (ag_node){op, result->dtype, {0, input_count - 1}};
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = 1,
        .shape = {ag_array_size(a)},
        .output = {array_address(result), result->dtype, {1}},
        .inputs = inputs,
        .input_count = input_count,
        .map = {nodes, input_count + 1},
    };
    return dispatch(a->queue, AG_DOMAIN_ELEMENTWISE, &job);
}

static ag_status apply_dense(ag_op op, const ag_array *a, const ag_array *b, ag_dtype dtype,
                             ag_array **out)
{
    if (a->queue->profile || a->storage->is_lost || b->storage->is_lost ||
        (*out && (*out)->storage->is_lost))
        return AG_DECLINED;
    if (*out)
        return run_dense(op, a, b, *out);
    ag_array *made;
    TRY(array_new(a->queue, dtype, a->ndim, a->shape, &made));
    ag_status status = run_dense(op, a, b, made);
    if (status == AG_OK)
        *out = made;
    else
        ag_array_release(made);
    return status;
}

static lazy *build_operation(graph *g, const void *op, lazy *const *args)
{
    return lazy_apply(g, *(const ag_op *)op, args[0], args[1]);
}

static ag_status apply(ag_op op, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_dtype result = native_result_type(op, a->dtype);
    if (out && is_one_dense_job(a, b, result, *out)) {
        graph g;
        graph_begin(&g, a->queue);
        ag_status status = graph_is_direct(&g) && !a->queue->profile
                               ? apply_dense(op, a, b, result, out)
                               : AG_DECLINED;
        if (graph_end(&g, status) != AG_DECLINED)
            return status;
    }
    return graph_call(build_operation, &op, sizeof op, AG_LIST(lazy *, a, b), out);
}

SHARED_BODY static ag_status apply_to_one(ag_op op, const ag_array *x, ag_array **out)
{
    REQUIRE(x);
    return apply(op, x, x, out);
}

#define DEFINE_1(ID, name)                                                                         \
    ag_status ag_##name(const ag_array *x, ag_array **out)                                         \
    {                                                                                              \
        return apply_to_one(AG_OP_##ID, x, out);                                                   \
    }
#define DEFINE_2(ID, name)                                                                         \
    ag_status ag_##name(const ag_array *a, const ag_array *b, ag_array **out)                      \
    {                                                                                              \
        return apply(AG_OP_##ID, a, b, out);                                                       \
    }
#define DEFINE(ID, name, arity, ...) DEFINE_##arity(ID, name)
AG_OPERATIONS(DEFINE)

ag_status ag_angle(const ag_array *x, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, lazy_angle(&g, lazy_array(&g, x)), out);
}

ag_status ag_where(const ag_array *condition, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(condition);
    graph g;
    graph_begin(&g, condition->queue);
    lazy *chosen = lazy_where(&g, lazy_array(&g, condition), lazy_array(&g, a), lazy_array(&g, b));
    return deliver_one(&g, chosen, out);
}

ag_status ag_clip(const ag_array *x, const ag_array *min, const ag_array *max, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    lazy *low = min ? lazy_array(&g, min) : NULL, *high = max ? lazy_array(&g, max) : NULL;
    return deliver_one(&g, lazy_clip(&g, lazy_array(&g, x), low, high), out);
}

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
    if (!c->args[1] && !c->args[2])
        return run_nonzero(c);
    if (!c->args[1] || !c->args[2])
        return FAIL(AG_ERR_ARGUMENT, "where needs both x and y, or neither");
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

static ag_status run_angle(call *c)
{
    graph *g = call_graph(c);
    lazy *z;
    bool degrees = false;
    TRY(arg_array(c, 0, &z));
    TRY(arg_bool(c, 1, &degrees));
    lazy *angle = lazy_angle(g, z);
    return call_return(c, degrees ? lazy_apply(g, AG_OP_MULTIPLY, angle, weak_real(g, 180 / M_PI))
                                  : angle);
}

/* NumPy's method: scale, round, and scale back. */
static lazy *round_real(graph *g, lazy *x, int64_t decimals)
{
    double scale = pow(10, fabs((double)decimals));
    lazy *scaled =
        lazy_apply(g, decimals > 0 ? AG_OP_MULTIPLY : AG_OP_DIVIDE, x, weak_real(g, scale));
    lazy *rounded = lazy_apply(g, AG_OP_ROUND, scaled, NULL);
    return lazy_apply(g, decimals > 0 ? AG_OP_DIVIDE : AG_OP_MULTIPLY, rounded,
                      weak_real(g, scale));
}

/* An imaginary part that is not finite would spoil the real one, so such elements are kept. */
static lazy *round_complex(graph *g, lazy *z, int64_t decimals)
{
    lazy *re = round_real(g, lazy_apply(g, AG_OP_REAL, z, NULL), decimals);
    lazy *im = round_real(g, lazy_apply(g, AG_OP_IMAG, z, NULL), decimals);
    return lazy_where(g, lazy_apply(g, AG_OP_ISFINITE, im, NULL), lazy_complex(g, re, im), z);
}

static lazy *lazy_round(graph *g, lazy *x, int64_t decimals)
{
    if (decimals == 0 || (decimals > 0 && dtype_is_integer(x->dtype)))
        return APPLY1(ROUND, x);
    if (x->dtype == AG_BOOL) {
        graph_check(g, FAIL(AG_ERR_TYPE, "bool has no decimals to round to"));
        return NULL;
    }
    if (dtype_is_complex(x->dtype))
        return round_complex(g, x, decimals);
    return lazy_cast(g, round_real(g, x, decimals), x->dtype);
}

static ag_status run_round(call *c)
{
    lazy *x;
    int64_t decimals = 0;
    TRY(arg_array(c, 0, &x));
    TRY(arg_integer(c, 1, &decimals));
    return call_return(c, lazy_round(call_graph(c), x, decimals));
}

/* Unlike round, it makes floats of integers. */
static lazy *lazy_rint(graph *g, lazy *x)
{
    ag_dtype real = dtype_is_inexact(x->dtype) ? x->dtype : dtype_promote(x->dtype, AG_F16);
    return APPLY1(ROUND, lazy_cast(g, x, dtype_on_device(ag_queue_device(g->queue), real)));
}

static ag_status run_rint(call *c)
{
    lazy *x;
    TRY(arg_array(c, 0, &x));
    return call_return(c, lazy_rint(call_graph(c), x));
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

/* clang-format off */
#define UNARY(names, help, ID) \
    {names "(x): " help, apply_unary, AS_FUNCTION | TAKES_SCALARS, AG_OP_##ID}
#define BINARY(names, help, ID) \
    {names "(x1 x2): " help, apply_binary, AS_FUNCTION | TAKES_SCALARS, AG_OP_##ID}
#define SPECIAL(names, help, ID) \
    {names "(x): " help, apply_unary, AS_FUNCTION | TAKES_SCALARS | IN_SPECIAL, AG_OP_##ID}
/* clang-format on */

const function elementwise_functions[] = {
    {"where(condition x|x1? y|x2?): x where the condition holds, else y; or with neither, as "
     "nonzero",
     run_where, AS_FUNCTION | TAKES_SCALARS, 0},
    {"clip(a|x min|a_min? max|a_max?): Limits values to a range", run_clip,
     AS_EITHER | TAKES_SCALARS, 0},
    {"angle(z deg?): The angle of a complex number", run_angle, AS_FUNCTION, 0},
    {"round|around(a|x decimals?): Rounds to some decimals, with ties to even", run_round,
     AS_EITHER, 0},
    {"rint(x): Rounds to a whole float, with ties to even", run_rint, AS_FUNCTION, 0},
    {"conj|conjugate(x): The complex conjugate", apply_unary, AS_EITHER, AG_OP_CONJ},
    {"real(val|x): The real part", run_part, AS_FUNCTION | AS_ATTRIBUTE | MAKES_VIEW, AG_OP_REAL},
    {"imag(val|x): The imaginary part", run_part, AS_FUNCTION | AS_ATTRIBUTE | MAKES_VIEW,
     AG_OP_IMAG},
    BINARY("add", "x1 + x2", ADD),
    BINARY("subtract", "x1 - x2", SUBTRACT),
    BINARY("multiply", "x1 * x2", MULTIPLY),
    BINARY("divide|true_divide", "x1 / x2", DIVIDE),
    BINARY("floor_divide", "x1 // x2, the quotient rounded down", FLOOR_DIVIDE),
    BINARY("remainder|mod", "x1 % x2, the remainder with x2's sign", REMAINDER),
    BINARY("fmod", "The remainder with x1's sign", FMOD),
    BINARY("power|pow", "x1 ** x2", POWER),
    UNARY("negative", "-x", NEGATIVE),
    UNARY("positive", "+x", POSITIVE),
    UNARY("abs|absolute", "The magnitude", ABS),
    UNARY("sign", "-1, 0 or 1; x / abs(x) if complex", SIGN),
    UNARY("square", "x * x", SQUARE),
    UNARY("reciprocal", "1 / x, in x's type", RECIPROCAL),
    UNARY("sqrt", "The square root", SQRT),
    SPECIAL("cbrt", "The cube root", CBRT),
    BINARY("hypot", "sqrt(x1**2 + x2**2), without overflow", HYPOT),
    UNARY("exp", "e ** x", EXP),
    SPECIAL("exp2", "2 ** x", EXP2),
    SPECIAL("expm1", "exp(x) - 1, accurate near 0", EXPM1),
    UNARY("log", "The natural logarithm", LOG),
    UNARY("log2", "The logarithm to base 2", LOG2),
    UNARY("log10", "The logarithm to base 10", LOG10),
    SPECIAL("log1p", "log(1 + x), accurate near 0", LOG1P),
    BINARY("logaddexp", "log(exp(x1) + exp(x2)), without overflow", LOGADDEXP),
    SPECIAL("erf", "The error function", ERF),
    SPECIAL("erfc", "1 - erf(x), accurate for large x", ERFC),
    UNARY("sin", "The sine, of radians", SIN),
    UNARY("cos", "The cosine, of radians", COS),
    UNARY("tan", "The tangent, of radians", TAN),
    UNARY("arcsin|asin", "The inverse sine", ARCSIN),
    UNARY("arccos|acos", "The inverse cosine", ARCCOS),
    UNARY("arctan|atan", "The inverse tangent", ARCTAN),
    BINARY("arctan2|atan2", "The angle of the point (x2, x1)", ARCTAN2),
    UNARY("sinh", "The hyperbolic sine", SINH),
    UNARY("cosh", "The hyperbolic cosine", COSH),
    UNARY("tanh", "The hyperbolic tangent", TANH),
    UNARY("arcsinh|asinh", "The inverse of sinh", ARCSINH),
    UNARY("arccosh|acosh", "The inverse of cosh", ARCCOSH),
    UNARY("arctanh|atanh", "The inverse of tanh", ARCTANH),
    UNARY("floor", "Rounds down", FLOOR),
    UNARY("ceil", "Rounds up", CEIL),
    UNARY("trunc", "Rounds toward 0", TRUNC),
    UNARY("isfinite", "True unless infinite or NaN", ISFINITE),
    UNARY("isinf", "True where infinite", ISINF),
    UNARY("isnan", "True where NaN", ISNAN),
    UNARY("signbit", "True where negative, -0.0 included", SIGNBIT),
    BINARY("copysign", "x1 with the sign of x2", COPYSIGN),
    BINARY("nextafter", "The next float after x1, toward x2", NEXTAFTER),
    BINARY("equal", "x1 == x2", EQUAL),
    BINARY("not_equal", "x1 != x2", NOT_EQUAL),
    BINARY("less", "x1 < x2", LESS),
    BINARY("less_equal", "x1 <= x2", LESS_EQUAL),
    BINARY("greater", "x1 > x2", GREATER),
    BINARY("greater_equal", "x1 >= x2", GREATER_EQUAL),
    BINARY("maximum", "The greater, or NaN if either is", MAXIMUM),
    BINARY("minimum", "The lesser, or NaN if either is", MINIMUM),
    BINARY("logical_and", "True where both are", LOGICAL_AND),
    BINARY("logical_or", "True where either is", LOGICAL_OR),
    BINARY("logical_xor", "True where exactly one is", LOGICAL_XOR),
    UNARY("logical_not", "True where x is zero", LOGICAL_NOT),
    BINARY("bitwise_and", "x1 & x2", BITWISE_AND),
    BINARY("bitwise_or", "x1 | x2", BITWISE_OR),
    BINARY("bitwise_xor", "x1 ^ x2", BITWISE_XOR),
    UNARY("invert|bitwise_invert|bitwise_not", "~x, which flips every bit", INVERT),
    BINARY("left_shift|bitwise_left_shift", "x1 << x2", LEFT_SHIFT),
    BINARY("right_shift|bitwise_right_shift", "x1 >> x2", RIGHT_SHIFT),
    {0},
};
