/* Reductions: NumPy's types and rules, in terms of the six ways in which a job combines values. */
#include "core/runtime/queue.h"
#include "fuse.h"

#include <math.h>

#define REDUCTIONS(X)                                                                              \
    X(SUM, sum, ADD)                                                                               \
    X(PROD, prod, MULTIPLY)                                                                        \
    X(MEAN, mean, ADD)                                                                             \
    X(VAR, var, ADD)                                                                               \
    X(STD, std, ADD)                                                                               \
    X(ANY, any, MAXIMUM)                                                                           \
    X(ALL, all, MINIMUM)                                                                           \
    X(COUNT_NONZERO, count_nonzero, ADD)                                                           \
    X(MIN, min, MINIMUM)                                                                           \
    X(MAX, max, MAXIMUM)                                                                           \
    X(ARGMIN, argmin, ARGMIN)                                                                      \
    X(ARGMAX, argmax, ARGMAX)

#define ROW(ID, name, combine) [REDUCE_##ID] = {#name, AG_REDUCE_##combine},
static const struct {
    const char *name;
    ag_reduction combine;
} reductions[] = {REDUCTIONS(ROW)};
#undef ROW

typedef struct request {
    reduce_kind kind;
    ag_reduce_options options;
    axis_set axes;
    int64_t count; /* of the values that go into one result */
} request;

static ag_dtype accumulator_of(ag_dtype dtype)
{
    return dtype_is_half(dtype) ? AG_F32 : dtype;
}

static ag_number identity_of(ag_reduction combine, ag_dtype dtype)
{
    if (combine == AG_REDUCE_ADD || combine == AG_REDUCE_MULTIPLY)
        return number_int(combine == AG_REDUCE_MULTIPLY);
    bool is_least = combine == AG_REDUCE_MINIMUM || combine == AG_REDUCE_ARGMIN;
    if (dtype == AG_BOOL)
        return number_int(is_least);
    double far = is_least ? INFINITY : -INFINITY; /* saturates in an integer type */
    return (ag_number){AG_NUMBER_COMPLEX, 0, far, dtype_is_complex(dtype) ? far : 0};
}

/* The type that x is cast to before it is reduced. */
static ag_dtype operand_type(const graph *g, const request *r, ag_dtype dtype)
{
    bool is_spread = r->kind == REDUCE_VAR || r->kind == REDUCE_STD;
    if (r->options.dtype && is_spread && dtype_is_complex(dtype) &&
        dtype_is_valid(r->options.dtype))
        return dtype_promote(r->options.dtype, AG_C64);
    if (r->options.dtype)
        return r->options.dtype;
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

static lazy *finish_of(graph *g, const request *r, lazy *reduced, ag_dtype result)
{
    if (r->kind == REDUCE_MEAN || r->kind == REDUCE_VAR || r->kind == REDUCE_STD) {
        double divisor = (double)r->count - r->options.ddof;
        reduced = lazy_apply(g, AG_OP_DIVIDE, reduced,
                             lazy_number(g, number_real(divisor < 0 ? 0 : divisor)));
    }
    if (r->kind == REDUCE_STD)
        reduced = lazy_apply(g, AG_OP_SQRT, reduced, NULL);
    return lazy_cast(g, reduced, result);
}

/* Reduces values that are already of the accumulator's type. */
static ag_status combine(graph *g, const request *r, lazy *values, ag_dtype result, ag_array **out)
{
    if (!values)
        return g->status;
    fused_reduction job = {
        .kind = reductions[r->kind].combine,
        .values = values,
        .axes = r->axes,
        .keepdims = r->options.keepdims,
    };
    ag_number identity = identity_of(job.kind, values->dtype);
    TRY(number_to_scalar(&identity, values->dtype, &job.identity));
    if (r->count == 0) {
        int64_t shape[AG_MAX_DIMS];
        for (int d = 0; d < values->ndim; d++)
            shape[d] = axis_set_has(r->axes, d) ? 1 : values->shape[d];
        job.values = lazy_fill(g, identity, values->dtype, values->ndim, shape);
    }

    bool gives_position = r->kind == REDUCE_ARGMIN || r->kind == REDUCE_ARGMAX;
    ag_array reduced = {.queue = g->queue, .dtype = gives_position ? AG_I64 : values->dtype};
    job.finish = finish_of(g, r, lazy_array(g, &reduced), gives_position ? AG_I64 : result);
    return fuse_reduction(g, &job, out);
}

static lazy *squared_magnitude(graph *g, lazy *x)
{
    if (!x || !dtype_is_complex(x->dtype))
        return lazy_apply(g, AG_OP_SQUARE, x, NULL);
    lazy *real = squared_magnitude(g, lazy_apply(g, AG_OP_REAL, x, NULL));
    lazy *imag = squared_magnitude(g, lazy_apply(g, AG_OP_IMAG, x, NULL));
    return lazy_apply(g, AG_OP_ADD, real, imag);
}

/* In two passes, which loses nothing to a large mean. */
static ag_status spread(graph *g, const request *r, lazy *values, ag_dtype result, ag_array **out)
{
    request centre = {REDUCE_MEAN, {.keepdims = true}, r->axes, r->count};
    ag_array *mean = NULL;
    TRY(combine(g, &centre, values, values->dtype, &mean));
    lazy *deviations = lazy_apply(g, AG_OP_SUBTRACT, values, lazy_adopt(g, mean));
    return combine(g, r, squared_magnitude(g, deviations), dtype_part(result), out);
}

static ag_status read_request(const lazy *x, const ag_reduce_options *options, request *r)
{
    const char *name = reductions[r->kind].name;
    TRY(options_read(options, &r->options, sizeof r->options));
    TRY(axes_resolve(r->options.axis_count, r->options.axes, x->ndim, &r->axes, NULL));
    bool is_spread = r->kind == REDUCE_VAR || r->kind == REDUCE_STD;
    if (r->options.ddof != 0 && !is_spread)
        return FAIL(AG_ERR_ARGUMENT, "%s takes no ddof", name);
    if (r->options.dtype && r->kind > REDUCE_STD)
        return FAIL(AG_ERR_ARGUMENT, "%s takes no dtype", name);
    if (r->options.dtype && is_spread && !dtype_is_inexact(r->options.dtype))
        return FAIL(AG_ERR_TYPE, "%s computes in a real or complex type", name);

    r->count = 1;
    for (int d = 0; d < x->ndim; d++)
        if (axis_set_has(r->axes, d))
            r->count *= x->shape[d];
    if (r->count == 0 && r->kind >= REDUCE_MIN)
        return FAIL(AG_ERR_SHAPE, "%s of no elements is not defined: the shape is %s", name,
                    shape_format(x->ndim, x->shape).text);
    return AG_OK;
}

ag_status lazy_reduce(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options,
                      ag_array **out)
{
    if (!x)
        return g->status;
    request r = {.kind = kind};
    TRY(read_request(x, options, &r));
    ag_dtype operand = operand_type(g, &r, x->dtype);
    ag_dtype result = kind == REDUCE_COUNT_NONZERO ? AG_I64 : operand;
    lazy *values = lazy_cast(g, lazy_cast(g, x, operand), accumulator_of(result));
    if (!values || !out)
        return g->status;
    return (kind == REDUCE_VAR || kind == REDUCE_STD ? spread : combine)(g, &r, values, result,
                                                                         out);
}

static ag_status reduce(reduce_kind kind, const ag_array *x, const ag_reduce_options *options,
                        ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return graph_end(&g, lazy_reduce(&g, kind, lazy_array(&g, x), options, out));
}

#define DEFINE(ID, name, combine)                                                                  \
    ag_status ag_##name(const ag_array *x, const ag_reduce_options *options, ag_array **out)       \
    {                                                                                              \
        return reduce(REDUCE_##ID, x, options, out);                                               \
    }
REDUCTIONS(DEFINE)
