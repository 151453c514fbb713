/* Passing over NaNs, replacing them, and comparing within a tolerance. */
#include "core/ops/indexing.h"

#include <float.h>
#include <math.h>

static lazy *replace_nans(graph *g, lazy *x, double by)
{
    if (!x || !dtype_is_inexact(x->dtype))
        return x;
    return lazy_where(g, APPLY1(ISNAN, x), weak_real(g, by), x);
}

static lazy *count_numbers(graph *g, lazy *x, ag_reduce_options along)
{
    along.dtype = AG_DTYPE_DEFAULT;
    along.ddof = 0;
    return lazy_reduce(g, REDUCE_COUNT_NONZERO, APPLY1(LOGICAL_NOT, APPLY1(ISNAN, x)), &along);
}

/* The sum of the terms where x is a number, over their count less the options' ddof. */
static lazy *average_numbers(graph *g, lazy *x, lazy *terms, ag_reduce_options along)
{
    if (!terms)
        return NULL;
    lazy *count = lazy_cast(g, count_numbers(g, x, along), dtype_part(terms->dtype));
    count = APPLY(SUBTRACT, count, weak_real(g, along.ddof));
    along.dtype = AG_DTYPE_DEFAULT;
    along.ddof = 0;
    terms = lazy_where(g, APPLY1(ISNAN, x), weak_integer(g, 0), terms);
    lazy *mean = APPLY(DIVIDE, lazy_reduce(g, REDUCE_SUM, terms, &along), count);
    return lazy_where(g, APPLY(GREATER, count, weak_integer(g, 0)), mean, weak_real(g, NAN));
}

static lazy *find_moment(graph *g, reduce_kind kind, lazy *x, ag_reduce_options options)
{
    ag_dtype dtype = options.dtype ? options.dtype : x->dtype;
    if (!dtype_is_inexact(dtype))
        return REFUSE(AG_ERR_TYPE, "a mean of inexact values needs a real or complex type");
    dtype = dtype_is_complex(x->dtype) ? dtype_promote(dtype, AG_C64) : dtype;
    x = lazy_cast(g, x, widened_type(dtype));
    if (kind == REDUCE_MEAN)
        return lazy_cast(g, average_numbers(g, x, x, options), dtype);
    ag_reduce_options kept = options;
    kept.keepdims = true;
    kept.ddof = 0;
    lazy *deviations = APPLY1(ABS, APPLY(SUBTRACT, x, average_numbers(g, x, x, kept)));
    lazy *variance = average_numbers(g, x, APPLY1(SQUARE, deviations), options);
    return lazy_cast(g, kind == REDUCE_STD ? APPLY1(SQRT, variance) : variance, dtype_part(dtype));
}

/* Lets go of all that the graph holds. */
static lazy *find_extreme(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    double worst = kind == REDUCE_MIN || kind == REDUCE_ARGMIN ? INFINITY : -INFINITY;
    lazy *found = lazy_reduce(g, kind, replace_nans(g, x, worst), options);
    lazy *has_none = lazy_reduce(g, REDUCE_ALL, APPLY1(ISNAN, x), options);
    if (kind == REDUCE_MIN || kind == REDUCE_MAX)
        return lazy_where(g, has_none, weak_real(g, NAN), found);
    graph_keep_only(g, AG_LIST(lazy *, found, has_none));
    if (fetch_any(g, "checking for a slice of NaNs", "use argmin or argmax of nan_to_num",
                  has_none))
        return REFUSE(AG_ERR_ARGUMENT, "all the values of a slice are NaN, so none is the extreme");
    return found;
}

static lazy *reduce_numbers(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    /* This also checks the options. It costs nothing once it is let go. */
    lazy *plain = lazy_reduce(g, kind, x, options);
    if (!plain || !dtype_is_inexact(x->dtype))
        return plain;
    graph_keep_only(g, 0, NULL);
    if (kind == REDUCE_SUM || kind == REDUCE_PROD)
        return lazy_reduce(g, kind, replace_nans(g, x, kind == REDUCE_PROD), options);
    if (kind == REDUCE_MEAN || kind == REDUCE_VAR || kind == REDUCE_STD)
        return find_moment(g, kind, x, *options);
    return find_extreme(g, kind, x, options);
}

SHARED_BODY static ag_status reduce(reduce_kind kind, const ag_array *x,
                                    const ag_reduce_options *options, ag_array **out)
{
    ag_reduce_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    chosen.size = sizeof chosen;
    RETURN_BUILT(x, reduce_numbers(g, kind, x, &chosen), out);
}

/* X(ID, name, the parameters after the axis) */
#define NAN_REDUCTIONS(X)                                                                          \
    X(SUM, sum, "dtype? *")                                                                        \
    X(PROD, prod, "dtype? *")                                                                      \
    X(MEAN, mean, "dtype? *")                                                                      \
    X(VAR, var, "dtype? * ddof|correction?")                                                       \
    X(STD, std, "dtype? * ddof|correction?")                                                       \
    X(MIN, min, "*") X(MAX, max, "*") X(ARGMIN, argmin, "*") X(ARGMAX, argmax, "*")

#define DEFINE(ID, name, parameters)                                                               \
    ag_status ag_nan##name(const ag_array *x, const ag_reduce_options *options, ag_array **out)    \
    {                                                                                              \
        return reduce(REDUCE_##ID, x, options, out);                                               \
    }
NAN_REDUCTIONS(DEFINE)

static double greatest_finite(ag_dtype dtype)
{
    return dtype == AG_F16    ? 0x1.ffcp15
           : dtype == AG_BF16 ? 0x1.fep127
           : dtype == AG_F32  ? FLT_MAX
                              : DBL_MAX;
}

static lazy *make_finite(graph *g, lazy *x, const ag_nan_to_num_options *options)
{
    if (!x || !dtype_is_inexact(x->dtype))
        return x;
    if (dtype_is_complex(x->dtype))
        return lazy_complex(g, make_finite(g, APPLY1(REAL, x), options),
                            make_finite(g, APPLY1(IMAG, x), options));
    const double most = greatest_finite(x->dtype);
    lazy *high = lazy_cast(g, weak_real(g, options->posinf ? *options->posinf : most), x->dtype);
    lazy *low = weak_real(g, options->neginf ? *options->neginf : -most);
    lazy *bound = lazy_where(g, APPLY1(SIGNBIT, x), low, high);
    return lazy_where(g, APPLY1(ISINF, x), bound, replace_nans(g, x, options->nan));
}

ag_status ag_nan_to_num(const ag_array *x, const ag_nan_to_num_options *options, ag_array **out)
{
    ag_nan_to_num_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    RETURN_BUILT(x, make_finite(g, x, &chosen), out);
}

static lazy *lazy_isclose(graph *g, lazy *a, lazy *b, const ag_close_options *options)
{
    ag_close_options chosen;
    if (!a || !b || !graph_check(g, options_read(options, &chosen, sizeof chosen)))
        return NULL;
    if (b->is_weak && !dtype_is_inexact(b->dtype))
        b = lazy_argument(g, number_real(number_real_part(&b->number)));
    else
        b = as_inexact(g, b);
    if (b && b->is_weak && dtype_is_inexact(a->dtype) && !dtype_is_complex(b->dtype))
        b = lazy_cast(g, b, dtype_part(a->dtype));
    lazy *share = APPLY(MULTIPLY, APPLY1(ABS, b), weak_real(g, chosen.rtol ? *chosen.rtol : 1e-5));
    lazy *limit = APPLY(ADD, share, weak_real(g, chosen.atol ? *chosen.atol : 1e-8));
    lazy *is_near = APPLY(LESS_EQUAL, APPLY1(ABS, APPLY(SUBTRACT, a, b)), limit);
    is_near =
        APPLY(LOGICAL_OR, APPLY(LOGICAL_AND, is_near, APPLY1(ISFINITE, b)), APPLY(EQUAL, a, b));
    if (!chosen.equal_nan)
        return is_near;
    return APPLY(LOGICAL_OR, is_near, APPLY(LOGICAL_AND, APPLY1(ISNAN, a), APPLY1(ISNAN, b)));
}

ag_status ag_isclose(const ag_array *a, const ag_array *b, const ag_close_options *options,
                     ag_array **out)
{
    RETURN_BUILT(a, lazy_isclose(g, a, lazy_array(g, b), options), out);
}

ag_status ag_allclose(const ag_array *a, const ag_array *b, const ag_close_options *options,
                      ag_array **out)
{
    RETURN_BUILT(a, lazy_reduce(g, REDUCE_ALL, lazy_isclose(g, a, lazy_array(g, b), options), NULL),
                 out);
}

static ag_status run_reduce_numbers(call *c)
{
    lazy *x;
    axis_list axes;
    ag_reduce_options options;
    TRY(arg_array(c, 0, &x));
    TRY(arg_reduction(c, c->function->variant, &axes, &options));
    return reduce(c->function->variant, x, &options, c->out);
}

/* The variant is the identity. */
static ag_status run_scan_numbers(call *c)
{
    lazy *x;
    int axis;
    ag_scan_options options = {.size = sizeof options};
    TRY(arg_array(c, 0, &x));
    TRY(arg_optional_axis(c, 1, &axis, &options.axis));
    TRY(arg_dtype(c, 2, &options.dtype));
    if (!(x = replace_nans(call_graph(c), x, c->function->variant)))
        return call_graph(c)->status;
    return (c->function->variant ? ag_cumprod : ag_cumsum)(x, &options, c->out);
}

static ag_status run_nan_to_num(call *c)
{
    lazy *x;
    double high, low;
    ag_nan_to_num_options options = {.size = sizeof options};
    TRY(arg_array(c, 0, &x));
    TRY(arg_real(c, 1, &options.nan));
    TRY(arg_optional_real(c, 2, &high, &options.posinf));
    TRY(arg_optional_real(c, 3, &low, &options.neginf));
    return ag_nan_to_num(x, &options, c->out);
}

enum { EACH, ALL };

static ag_status run_close(call *c)
{
    graph *g = call_graph(c);
    lazy *a, *b;
    double rtol, atol;
    ag_close_options options = {.size = sizeof options};
    TRY(arg_operand(c, 0, &a));
    TRY(arg_operand(c, 1, &b));
    TRY(arg_optional_real(c, 2, &rtol, &options.rtol));
    TRY(arg_optional_real(c, 3, &atol, &options.atol));
    TRY(arg_bool(c, 4, &options.equal_nan));
    lazy *is_close = lazy_isclose(g, a, b, &options);
    return call_return(c, c->function->variant == ALL ? lazy_reduce(g, REDUCE_ALL, is_close, NULL)
                                                      : is_close);
}

#define ROW(ID, name, parameters)                                                                  \
    {"nan" #name "(a axis? " parameters " keepdims?): As " #name ", passing over NaNs",            \
     run_reduce_numbers, AS_FUNCTION, REDUCE_##ID},

const function nan_functions[] = {
    {"nancumsum(a axis? dtype?): As cumsum, with NaN as 0", run_scan_numbers, AS_FUNCTION, 0},
    {"nancumprod(a axis? dtype?): As cumprod, with NaN as 1", run_scan_numbers, AS_FUNCTION, 1},
    {"nan_to_num(x * nan? posinf? neginf?): Replaces NaN and the infinities with numbers",
     run_nan_to_num, AS_FUNCTION, 0},
    {"isclose(a b rtol? atol? equal_nan?): Whether abs(a - b) <= atol + rtol * abs(b)", run_close,
     AS_FUNCTION, EACH},
    {"allclose(a b rtol? atol? equal_nan?): Whether all elements are close", run_close, AS_FUNCTION,
     ALL},
    NAN_REDUCTIONS(ROW){0},
};
