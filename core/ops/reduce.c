/* Reductions: NumPy's types and rules, in terms of the six ways in which a job combines values. */
#include "arrays.h"
#include "core/graph/repeat.h"
#include "core/shared/cost.h"

typedef enum parameter_set { PLAIN, TYPED, SPREAD } parameter_set;

#define PARAMETERS_PLAIN "(a|x axis? * keepdims?)"
#define PARAMETERS_TYPED "(a|x axis? dtype? * keepdims?)"
#define PARAMETERS_SPREAD "(a|x axis? dtype? * ddof|correction? keepdims?)"

enum { UNDEFINED = -1 };

/* X(ID, name, other names, how values combine, their result if there are none, parameters, how text
 * writes it, help) */
/* clang-format off */
#define REDUCTIONS(X)                                                                              \
    X(SUM,    sum,    "",      ADD,      0,         TYPED,  EITHER, "The sum")                     \
    X(PROD,   prod,   "",      MULTIPLY, 1,         TYPED,  EITHER, "The product")                 \
    X(MEAN,   mean,   "",      ADD,      0,         TYPED,  EITHER, "The average")                 \
    X(VAR,    var,    "",      ADD,      0,         SPREAD, EITHER, "The variance")                \
    X(STD,    std,    "",      ADD,      0,         SPREAD, EITHER, "The standard deviation")      \
    X(ANY,    any,    "",      MAXIMUM,  0,         PLAIN,  EITHER, "Whether any value is true")   \
    X(ALL,    all,    "",      MINIMUM,  1,         PLAIN,  EITHER, "Whether all values are true") \
    X(COUNT_NONZERO, count_nonzero, "", ADD, 0,     PLAIN,  FUNCTION, "How many are not zero")     \
    X(MIN,    min,    "|amin", MINIMUM,  UNDEFINED, PLAIN,  EITHER, "The least value")             \
    X(MAX,    max,    "|amax", MAXIMUM,  UNDEFINED, PLAIN,  EITHER, "The greatest value")          \
    X(ARGMIN, argmin, "",      ARGMIN,   UNDEFINED, PLAIN,  EITHER, "The index of the least")      \
    X(ARGMAX, argmax, "",      ARGMAX,   UNDEFINED, PLAIN,  EITHER, "The index of the greatest")
/* clang-format on */

#define PROPERTIES(ID, name, others, combine, identity, parameters, ...)                           \
    [REDUCE_##ID] = {#name, AG_REDUCE_##combine, identity, parameters},
static const struct {
    const char *name;
    ag_reduction combine;
    int identity;
    parameter_set parameters;
} reductions[] = {REDUCTIONS(PROPERTIES)};

typedef struct request {
    reduce_kind kind;
    ag_dtype dtype;
    bool keepdims;
    axis_set axes;
    double ddof;
    int64_t count; /* of the values that go into one result */
} request;

static ag_dtype accumulator_of(ag_dtype dtype)
{
    return dtype_is_half(dtype) ? AG_F32 : dtype;
}

/* The type that x is cast to before it is reduced. */
static ag_dtype operand_type(const graph *g, const request *r, ag_dtype dtype)
{
    bool is_spread = reductions[r->kind].parameters == SPREAD;
    if (r->dtype && is_spread && dtype_is_complex(dtype) && dtype_is_valid(r->dtype))
        return dtype_promote(r->dtype, AG_C64);
    if (r->dtype)
        return r->dtype;
    switch (r->kind) {
    case REDUCE_SUM:
    case REDUCE_PROD:
        return dtype_of_sum(dtype);
    case REDUCE_MEAN:
    case REDUCE_VAR:
    case REDUCE_STD:
        return dtype_is_inexact(dtype) ? dtype : dtype_on_device(g->queue->context.info, AG_F64);
    case REDUCE_ANY:
    case REDUCE_ALL:
    case REDUCE_COUNT_NONZERO:
        return AG_BOOL;
    default:
        return dtype;
    }
}

/* Reduces values of the accumulator's type, and keeps the axes. */
static lazy *combine(graph *g, const request *r, lazy *values)
{
    ag_reduction kind = reductions[r->kind].combine;
    bool may_regroup =
        kind == AG_REDUCE_ADD || kind == AG_REDUCE_MINIMUM || kind == AG_REDUCE_MAXIMUM;
    if (values && may_regroup && r->count == ag_array_size(values) && is_on_many_pairs(g, values))
        values = lazy_combine(g, kind, values, r->axes & ~1U);
    if (!values || r->count > 0)
        return lazy_combine(g, kind, values, r->axes);
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < values->ndim; d++)
        shape[d] = axis_set_has(r->axes, d) ? 1 : values->shape[d];
    return lazy_fill(g, number_int(reductions[r->kind].identity), values->dtype, values->ndim,
                     shape);
}

static lazy *per_value(graph *g, const request *r, lazy *total, double ddof)
{
    double divisor = (double)r->count - ddof;
    return APPLY(DIVIDE, total, weak_real(g, divisor < 0 ? 0 : divisor));
}

static lazy *average(graph *g, const request *r, lazy *values, double ddof)
{
    return per_value(g, r, combine(g, r, values), ddof);
}

static lazy *squared_magnitude(graph *g, lazy *x)
{
    if (!x || !dtype_is_complex(x->dtype))
        return lazy_apply(g, AG_OP_SQUARE, x, NULL);
    lazy *real = squared_magnitude(g, lazy_apply(g, AG_OP_REAL, x, NULL));
    lazy *imag = squared_magnitude(g, lazy_apply(g, AG_OP_IMAG, x, NULL));
    return lazy_apply(g, AG_OP_ADD, real, imag);
}

/* A GPU keeps short rows in registers, where a second pass is free. Others it would read again. */
static bool would_read_twice(const graph *g, const request *r, const lazy *values)
{
    bool is_row = values->ndim > 0 && axis_set_has(r->axes, values->ndim - 1);
    return g->queue->context.info->type != AG_DEVICE_CPU &&
           r->count > (is_row ? SHORT_ROW : SHORT_COLUMN);
}

/* The sum of squared deviations, from sums in float64 about the first value. As that value is one
 * of the n, cancellation costs a factor of n at most, which the wider type has to spare. */
static lazy *spread_in_float64(graph *g, const request *r, lazy *values)
{
    lazy *first = values;
    for (int d = 0; d < values->ndim; d++)
        if (axis_set_has(r->axes, d))
            first = in_range(g, first, d, 0, 1);
    lazy *shifted = APPLY(SUBTRACT, lazy_cast(g, values, AG_F64), lazy_cast(g, first, AG_F64));
    lazy *total = combine(g, r, shifted);
    lazy *squares = combine(g, r, APPLY1(SQUARE, shifted));
    lazy *excess = per_value(g, r, APPLY1(SQUARE, total), 0);
    lazy *spread = APPLY(SUBTRACT, squares, excess);
    return APPLY(MAXIMUM, spread, weak_real(g, 0));
}

/* The length of the blocks to cut a reduced axis into, or 0 where they would not repay their
 * launches. */
static int64_t choose_block(const graph *g, const lazy *values, int axis)
{
    enum { ROW_BLOCK = 1024, COLUMN_BLOCK = 64, FEWEST_BLOCKS = 8, LAUNCHES_TO_REPAY = 16 };
    int64_t extent = values->shape[axis];
    int64_t usual = axis == values->ndim - 1 ? ROW_BLOCK : COLUMN_BLOCK;
    double bytes = (double)ag_array_size(values) * ag_type(values->dtype)->bytes;
    if (bytes < LAUNCHES_TO_REPAY * launch_bytes(g->queue->context.info) || extent < COLUMN_BLOCK ||
        values->ndim == AG_MAX_DIMS)
        return 0;
    return extent < FEWEST_BLOCKS * usual ? extent : usual;
}

/* The same sum from blocks that stay in registers for two passes. Each gives its own spread, and
 * its mean's distance from the whole one's, to which the sum of its deviations adds what rounding
 * took from that mean. */
static lazy *spread_by_blocks(graph *g, const request *r, lazy *values, int axis, int64_t width)
{
    int64_t extent = values->shape[axis], whole = extent / width * width, shape[AG_MAX_DIMS];
    for (int d = 0; d <= values->ndim; d++)
        shape[d] = values->shape[d > axis ? d - 1 : d];
    shape[axis] = extent / width;
    shape[axis + 1] = width;
    lazy *blocks = lazy_reshape(g, in_range(g, values, axis, 0, whole), values->ndim + 1, shape);
    lazy *rest = whole < extent ? in_range(g, values, axis, whole, extent) : NULL;
    lazy *length = weak_real(g, (double)width);
#define SUM_OF_BLOCK(x) lazy_combine(g, AG_REDUCE_ADD, x, 2U << axis)
#define BY_BLOCK(x) at_index(g, x, axis + 1, 0)
    lazy *sums = SUM_OF_BLOCK(blocks), *means = APPLY(DIVIDE, sums, length);
    lazy *deviations = APPLY(SUBTRACT, blocks, means);
    lazy *remainders = APPLY(DIVIDE, BY_BLOCK(SUM_OF_BLOCK(deviations)), length);
    lazy *spreads = BY_BLOCK(SUM_OF_BLOCK(squared_magnitude(g, deviations)));

    lazy *total = combine(g, r, BY_BLOCK(sums));
    lazy *mean = per_value(g, r, rest ? APPLY(ADD, total, combine(g, r, rest)) : total, 0);
    lazy *distances =
        APPLY(ADD, APPLY(SUBTRACT, APPLY(DIVIDE, BY_BLOCK(sums), length), mean), remainders);
#undef BY_BLOCK
#undef SUM_OF_BLOCK
    lazy *between = APPLY(MULTIPLY, squared_magnitude(g, distances), length);
    lazy *spread = combine(g, r, APPLY(ADD, spreads, between));
    if (!rest)
        return spread;
    return APPLY(ADD, spread, combine(g, r, squared_magnitude(g, APPLY(SUBTRACT, rest, mean))));
}

/* None of these ways loses anything to a large mean. */
static lazy *variance(graph *g, const request *r, lazy *values)
{
    if (values && would_read_twice(g, r, values)) {
        if (values->dtype == AG_F32 && g->queue->context.info->features & AG_FEATURE_FLOAT64)
            return lazy_cast(g, per_value(g, r, spread_in_float64(g, r, values), r->ddof), AG_F32);
        int axis = 31 - __builtin_clz(r->axes);
        int64_t width = choose_block(g, values, axis);
        if (width)
            return per_value(g, r, spread_by_blocks(g, r, values, axis, width), r->ddof);
    }
    lazy *deviations = APPLY(SUBTRACT, values, average(g, r, values, 0));
    return average(g, r, squared_magnitude(g, deviations), r->ddof);
}

static lazy *reduce_values(graph *g, const request *r, lazy *values, ag_dtype result)
{
    switch (r->kind) {
    case REDUCE_MEAN:
        return lazy_cast(g, average(g, r, values, 0), result);
    case REDUCE_VAR:
        return lazy_cast(g, variance(g, r, values), dtype_part(result));
    case REDUCE_STD:
        return lazy_cast(g, APPLY1(SQRT, variance(g, r, values)), dtype_part(result));
    case REDUCE_ARGMIN:
    case REDUCE_ARGMAX:
        return combine(g, r, values);
    default:
        return lazy_cast(g, combine(g, r, values), result);
    }
}

static ag_status read_request(reduce_kind kind, lazy *x, const ag_reduce_options *options,
                              request *r)
{
    const char *name = reductions[kind].name;
    ag_reduce_options given;
    TRY(options_read(options, &given, sizeof given));
    memset(r, 0, sizeof *r); /* its bytes are compared */
    r->kind = kind;
    r->dtype = given.dtype;
    r->ddof = given.ddof;
    r->keepdims = given.keepdims;
    TRY(axes_resolve(given.axis_count, given.axes, x->ndim, &r->axes, NULL));
    bool is_spread = reductions[r->kind].parameters == SPREAD;
    if (r->ddof != 0 && !is_spread)
        return FAIL(AG_ERR_ARGUMENT, "%s takes no ddof", name);
    if (r->dtype && reductions[r->kind].parameters == PLAIN)
        return FAIL(AG_ERR_ARGUMENT, "%s takes no dtype", name);
    if (r->dtype && is_spread && !dtype_is_inexact(r->dtype))
        return FAIL(AG_ERR_TYPE, "%s computes in a real or complex type", name);

    r->count = 1;
    for (int d = 0; d < x->ndim; d++)
        if (axis_set_has(r->axes, d))
            r->count *= x->shape[d];
    if (r->count == 0 && reductions[r->kind].identity == UNDEFINED)
        return FAIL(AG_ERR_SHAPE, "%s of no elements is not defined: the shape is %s", name,
                    shape_format(x->ndim, x->shape).text);
    return AG_OK;
}

static lazy *build_reduction(graph *g, const void *given, lazy *const *arrays)
{
    const request *r = given;
    lazy *x = arrays[0];
    ag_dtype operand_dtype = operand_type(g, r, x->dtype);
    ag_dtype result = r->kind == REDUCE_COUNT_NONZERO ? AG_I64 : operand_dtype;
    lazy *values = lazy_cast(g, lazy_cast(g, x, operand_dtype), accumulator_of(result));
    int ndim = 0;
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        if (r->keepdims || !axis_set_has(r->axes, d))
            shape[ndim++] = axis_set_has(r->axes, d) ? 1 : x->shape[d];
    return lazy_reshape(g, reduce_values(g, r, values, result), ndim, shape);
}

lazy *lazy_reduce(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options)
{
    request r;
    return x && graph_check(g, read_request(kind, x, options, &r)) ? build_reduction(g, &r, &x)
                                                                   : NULL;
}

SHARED_BODY static ag_status reduce(reduce_kind kind, const ag_array *x,
                                    const ag_reduce_options *options, ag_array **out)
{
    REQUIRE(x);
    request r;
    TRY(read_request(kind, x, options, &r));
    return graph_call(build_reduction, &r, sizeof r, 1, &x, out);
}

#define DEFINE(ID, name, ...)                                                                      \
    ag_status ag_##name(const ag_array *x, const ag_reduce_options *options, ag_array **out)       \
    {                                                                                              \
        return reduce(REDUCE_##ID, x, options, out);                                               \
    }
REDUCTIONS(DEFINE)

ag_status arg_reduction(call *c, reduce_kind kind, axis_list *axes, ag_reduce_options *options)
{
    int next = 2;
    TRY(arg_axes(c, 1, axes));
    *options = (ag_reduce_options){sizeof *options, axes->axes, .axis_count = axes->count};
    if (reductions[kind].parameters != PLAIN)
        TRY(arg_dtype(c, next++, &options->dtype));
    if (reductions[kind].parameters == SPREAD)
        TRY(arg_real(c, next++, &options->ddof));
    return arg_bool(c, next, &options->keepdims);
}

static ag_status run_reduce(call *c)
{
    reduce_kind kind = c->function->variant;
    ag_reduce_options options;
    lazy *x;
    axis_list axes;
    TRY(arg_array(c, 0, &x));
    TRY(arg_reduction(c, kind, &axes, &options));
    return call_return(c, lazy_reduce(call_graph(c), kind, x, &options));
}

#define ROW(ID, name, others, combine, identity, parameters, form, help)                           \
    {#name others PARAMETERS_##parameters ": " help, run_reduce, AS_##form, REDUCE_##ID},

const function reduce_functions[] = {REDUCTIONS(ROW){0}};
