/* NumPy's functions that are a few elementwise operations or reductions. Only text has them. */
#include "arrays.h"

#include <math.h>

/* As a function of real numbers makes floats of integers. */
static lazy *as_float(graph *g, lazy *x)
{
    if (!x || x->is_weak || dtype_is_inexact(x->dtype))
        return x;
    return lazy_cast(g, x,
                     dtype_on_device(g->queue->context.info, dtype_promote(x->dtype, AG_F16)));
}

static lazy *scale_by(graph *g, lazy *x, double factor)
{
    return APPLY(MULTIPLY, as_float(g, x), weak_real(g, factor));
}

static lazy *lazy_sinc(graph *g, lazy *x)
{
    lazy *angle = APPLY(MULTIPLY, x, weak_real(g, M_PI));
    return lazy_where(g, angle, APPLY(DIVIDE, APPLY1(SIN, angle), angle), weak_integer(g, 1));
}

enum { FABS, RADIANS, DEGREES, FIX, SINC, ISPOSINF, ISNEGINF, ISREAL, ISCOMPLEX };

static lazy *apply_to_one(graph *g, int which, lazy *x)
{
    switch (which) {
    case FABS:
        return APPLY(COPYSIGN, x, weak_integer(g, 1));
    case RADIANS:
    case DEGREES:
        return scale_by(g, x, which == RADIANS ? M_PI / 180 : 180 / M_PI);
    case FIX:
        return APPLY1(TRUNC, x);
    case SINC:
        return lazy_sinc(g, x);
    case ISPOSINF:
    case ISNEGINF:
        return APPLY(EQUAL, x, weak_real(g, which == ISPOSINF ? INFINITY : -INFINITY));
    default:
        return lazy_apply(g, which == ISREAL ? AG_OP_EQUAL : AG_OP_NOT_EQUAL, APPLY1(IMAG, x),
                          weak_integer(g, 0));
    }
}

static ag_status run_of_one(call *c)
{
    lazy *x;
    TRY(arg_array(c, 0, &x));
    return call_return(c, apply_to_one(call_graph(c), c->function->variant, x));
}

static lazy *lazy_heaviside(graph *g, lazy *x, lazy *at_zero)
{
    lazy *step = APPLY(MAXIMUM, APPLY1(SIGN, as_float(g, x)), weak_real(g, 0));
    return lazy_where(g, x, step, at_zero);
}

static lazy *lazy_logaddexp2(graph *g, lazy *a, lazy *b)
{
    lazy *apart = APPLY1(ABS, APPLY(SUBTRACT, as_float(g, a), b));
    apart = lazy_where(g, APPLY(EQUAL, a, b), weak_integer(g, 0), apart);
    lazy *excess = scale_by(g, APPLY1(LOG1P, APPLY1(EXP2, APPLY1(NEGATIVE, apart))), M_LOG2E);
    return APPLY(ADD, APPLY(MAXIMUM, a, b), excess);
}

enum { FMAX, FMIN, FLOAT_POWER, HEAVISIDE, LOGADDEXP2, DIVMOD };

static ag_status run_of_two(call *c)
{
    graph *g = call_graph(c);
    const int which = c->function->variant;
    lazy *a, *b;
    TRY(arg_operand(c, 0, &a));
    TRY(arg_operand(c, 1, &b));
    if (which == DIVMOD)
        return call_return_tuple(
            c, AG_LIST(lazy *, APPLY(FLOOR_DIVIDE, a, b), APPLY(REMAINDER, a, b)));
    if (which == FLOAT_POWER)
        return call_return(c, APPLY(POWER, lazy_cast(g, a, in_double(g, a->dtype)), b));
    if (which == HEAVISIDE || which == LOGADDEXP2)
        return call_return(c, (which == HEAVISIDE ? lazy_heaviside : lazy_logaddexp2)(g, a, b));
    lazy *extreme = lazy_apply(g, which == FMAX ? AG_OP_MAXIMUM : AG_OP_MINIMUM, a, b);
    extreme = lazy_where(g, APPLY(EQUAL, a, a), extreme, b);
    return call_return(c, lazy_where(g, APPLY(EQUAL, b, b), extreme, a));
}

static ag_status run_modf(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    TRY(arg_array(c, 0, &x));
    lazy *whole = APPLY1(TRUNC, as_float(g, x));
    lazy *fraction = lazy_where(g, APPLY1(ISINF, x), weak_integer(g, 0), APPLY(SUBTRACT, x, whole));
    return call_return_tuple(c, AG_LIST(lazy *, APPLY(COPYSIGN, fraction, x), whole));
}

static ag_status run_ptp(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    axis_list axes;
    ag_reduce_options along;
    TRY(arg_array(c, 0, &x));
    TRY(arg_reduction(c, REDUCE_MAX, &axes, &along));
    return call_return(c, APPLY(SUBTRACT, lazy_reduce(g, REDUCE_MAX, x, &along),
                                lazy_reduce(g, REDUCE_MIN, x, &along)));
}

static ag_status run_array_equal(call *c)
{
    graph *g = call_graph(c);
    lazy *a, *b;
    bool equal_nan = false;
    TRY(arg_two_arrays(c, &a, &b));
    TRY(arg_bool(c, 2, &equal_nan));
    if (!shape_equal(a->ndim, a->shape, b->ndim, b->shape))
        return call_return(c, lazy_fill(g, number_int(0), AG_BOOL, 0, NULL));
    lazy *is_same = APPLY(EQUAL, a, b);
    if (equal_nan)
        is_same =
            APPLY(LOGICAL_OR, is_same, APPLY(LOGICAL_AND, APPLY1(ISNAN, a), APPLY1(ISNAN, b)));
    return call_return(c, lazy_reduce(g, REDUCE_ALL, is_same, NULL));
}

/* Each step is brought into half a period either way. One of just that size keeps its sign. */
static ag_status run_unwrap(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    int axis = -1;
    double period = 2 * M_PI;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_real(c, 3, &period));
    double least_jump = period / 2;
    TRY(arg_real(c, 1, &least_jump));
    x = as_inexact(g, x);
    lazy *steps = lazy_differences(g, x, axis), *half = weak_real(g, period / 2);
    lazy *wrapped =
        APPLY(SUBTRACT,
              APPLY(REMAINDER, APPLY(ADD, APPLY1(ABS, steps), half), weak_real(g, period)), half);
    wrapped = lazy_where(g, APPLY(EQUAL, wrapped, weak_real(g, -period / 2)), half, wrapped);
    lazy *shifts = APPLY(SUBTRACT, APPLY(MULTIPLY, wrapped, APPLY1(SIGN, steps)), steps);
    shifts = lazy_where(g, APPLY(LESS, APPLY1(ABS, steps), weak_real(g, least_jump)),
                        weak_integer(g, 0), shifts);
    const ag_scan_options along = {sizeof along, &axis, .include_initial = true};
    return call_return(c, APPLY(ADD, x, CALL_PUBLIC(ag_cumsum, shifts, &along)));
}

enum { BY_EXPONENTS, BY_ENDS };

static ag_status run_logspace(call *c)
{
    graph *g = call_graph(c);
    const bool has_ends = c->function->variant == BY_ENDS;
    double start = 0, stop = 0, base = 10;
    int64_t count = 50;
    bool endpoint = true;
    ag_dtype dtype = in_double(g, AG_F32);
    TRY(arg_real(c, 0, &start));
    TRY(arg_real(c, 1, &stop));
    TRY(arg_integer(c, 2, &count));
    TRY(arg_bool(c, 3, &endpoint));
    TRY(arg_real(c, has_ends ? 5 : 4, &base));
    TRY(arg_dtype(c, has_ends ? 4 : 5, &dtype));
    if (has_ends && (start == 0 || stop == 0 || (start < 0) != (stop < 0)))
        return FAIL(AG_ERR_ARGUMENT, "a geometric sequence cannot reach or cross 0");
    const ag_number first = number_real(has_ends ? log10(fabs(start)) : start);
    const ag_number last = number_real(has_ends ? log10(fabs(stop)) : stop);
    lazy *exponents =
        CALL_PUBLIC(ag_linspace, g->queue, &first, &last, count, endpoint, AG_DTYPE_DEFAULT);
    lazy *x = APPLY(POWER, weak_real(g, base), exponents);
    if (has_ends && x) {
        lazy *places = lazy_arange(g, count);
        x = APPLY(COPYSIGN, x, weak_real(g, start));
        x = lazy_where(g, APPLY(EQUAL, places, weak_integer(g, count - endpoint)),
                       weak_real(g, stop), x);
        x = lazy_where(g, places, x, weak_real(g, start));
    }
    return call_return(c, lazy_cast(g, x, dtype));
}

/* clang-format off */
#define OF_ONE(names, help, ID) {names "(x): " help, run_of_one, AS_FUNCTION, ID}
#define OF_TWO(names, help, ID) {names "(x1 x2): " help, run_of_two, AS_FUNCTION, ID}
/* clang-format on */

const function shorthand_functions[] = {
    OF_ONE("fabs", "The magnitude of a real number, as a float", FABS),
    OF_ONE("deg2rad|radians", "Degrees as radians", RADIANS),
    OF_ONE("rad2deg|degrees", "Radians as degrees", DEGREES),
    OF_ONE("fix", "Rounds toward 0", FIX),
    OF_ONE("sinc", "sin(pi * x) / (pi * x), and 1 at 0", SINC),
    OF_ONE("isposinf", "True where inf", ISPOSINF),
    OF_ONE("isneginf", "True where -inf", ISNEGINF),
    OF_ONE("isreal", "True where the imaginary part is 0", ISREAL),
    OF_ONE("iscomplex", "True where the imaginary part is not 0", ISCOMPLEX),
    OF_TWO("fmax", "The greater, passing over a NaN", FMAX),
    OF_TWO("fmin", "The lesser, passing over a NaN", FMIN),
    OF_TWO("float_power", "x1 ** x2, in double precision", FLOAT_POWER),
    OF_TWO("heaviside", "0 below 0, 1 above, and x2 at 0", HEAVISIDE),
    OF_TWO("logaddexp2", "log2(2**x1 + 2**x2), without overflow", LOGADDEXP2),
    OF_TWO("divmod", "x1 // x2 and x1 % x2", DIVMOD),
    {"modf(x): The fractional and whole parts", run_modf, AS_FUNCTION, 0},
    {"ptp(a axis? * keepdims?): The greatest value less the least", run_ptp, AS_FUNCTION, 0},
    {"array_equal(a1 a2 equal_nan?): Whether the shapes and all elements are equal",
     run_array_equal, AS_FUNCTION, 0},
    {"unwrap(p discont? axis? * period?): Removes the jumps of whole periods from phases",
     run_unwrap, AS_FUNCTION, 0},
    {"logspace(start stop num? endpoint? base? dtype?): base to evenly spaced powers", run_logspace,
     AS_FUNCTION, BY_EXPONENTS},
    {"geomspace(start stop num? endpoint? dtype?): Numbers with equal ratios", run_logspace,
     AS_FUNCTION, BY_ENDS},
    {0},
};
