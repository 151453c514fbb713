/* Weighted means, covariances and correlations. */
#include "core/ops/arrays.h"
#include "core/ops/linalg/matrices.h"
#include "core/ops/linalg/results.h"

/* Weights that have the shape of some axes are spread over the others. */
static lazy *align_weights(graph *g, lazy *x, lazy *weights, const ag_reduce_options *along)
{
    if (!weights || shape_equal(x->ndim, x->shape, weights->ndim, weights->shape))
        return weights;
    int axes[AG_MAX_DIMS];
    axis_set unused;
    if (!graph_check(g, axes_resolve(along->axis_count, along->axes, x->ndim, &unused, axes)))
        return NULL;
    bool fits = along->axes && along->axis_count == weights->ndim;
    for (int i = 0; fits && i < weights->ndim; i++)
        fits = weights->shape[i] == x->shape[axes[i]];
    if (!fits)
        return REFUSE(AG_ERR_SHAPE, "weights of shape %s fit neither the shape %s nor its `axis`",
                      shape_format(weights->ndim, weights->shape).text,
                      shape_format(x->ndim, x->shape).text);
    weights = with_trailing_axes(g, weights, x->ndim - weights->ndim);
    return lazy_move_axes(g, weights, along->axis_count, FIRST_AXES, axes);
}

ag_status ag_average(const ag_array *x, const ag_array *weights, const ag_reduce_options *options,
                     ag_array **out, ag_array **out_weight)
{
    REQUIRE(x);
    ag_reduce_options along;
    TRY(options_read(options, &along, sizeof along));
    along.size = sizeof along;
    graph whole, *g = &whole;
    graph_begin(g, x->queue);
    ag_dtype dtype = inexact_type(g, x->dtype);
    if (weights)
        dtype = dtype_on_device(
            g->queue->context.info,
            dtype_promote(dtype_is_inexact(x->dtype) ? x->dtype : AG_F64, weights->dtype));
    lazy *shares =
        weights ? align_weights(g, x, lazy_array(g, weights), &along) : weak_integer(g, 1);
    shares = lazy_cast(g, shares, widened_type(dtype));
    lazy *sum = lazy_reduce(g, REDUCE_SUM, APPLY(MULTIPLY, x, shares), &along);
    ag_array layout = *x;
    for (int i = 0; sum && shares->ndim && i < x->ndim; i++)
        layout.shape[i] = shares->shape[i];
    lazy *weight =
        lazy_reduce(g, REDUCE_SUM, lazy_broadcast(g, shares, x->ndim, layout.shape), &along);
    lazy *mean = lazy_cast(g, APPLY(DIVIDE, sum, weight), dtype);
    weight = mean ? lazy_broadcast(g, lazy_cast(g, weight, dtype), mean->ndim, mean->shape) : NULL;
    return deliver(g, DELIVERIES({mean, out}, {weight, out_weight}));
}

/* A row for each variable. */
static lazy *read_variables(graph *g, lazy *x, bool by_columns)
{
    if (x && x->ndim > 2)
        return REFUSE(AG_ERR_SHAPE, "observations come in a vector or a matrix, not the shape %s",
                      shape_format(x->ndim, x->shape).text);
    if (x && x->ndim == 2)
        return by_columns ? transpose(g, x) : x;
    return with_axis(g, as_vector(g, x), 0);
}

static lazy *read_weights(graph *g, const ag_array *given, lazy *x)
{
    if (!x)
        return NULL;
    if (!given)
        return weak_integer(g, 1);
    if (!shape_equal(1, x->shape + 1, given->ndim, given->shape) || dtype_is_complex(given->dtype))
        return REFUSE(AG_ERR_SHAPE, "there must be one real weight for each observation");
    return lazy_cast(g, lazy_array(g, given), dtype_part(x->dtype));
}

static void check_weights(graph *g, const ag_array *weights)
{
    if (weights &&
        fetch_any(g, "checking weights", "scale the deviations, and multiply them with @",
                  APPLY(LESS, lazy_array(g, weights), weak_integer(g, 0))))
        graph_check(g, FAIL(AG_ERR_ARGUMENT, "a weight cannot be negative"));
}

static lazy *find_covariances(graph *g, lazy *given, const ag_cov_options *options)
{
    check_weights(g, options->fweights);
    check_weights(g, options->aweights);
    ag_dtype dtype = options->dtype ? options->dtype : in_double(g, given->dtype);
    if (!graph_check(g, dtype_check(g->queue->context.info, dtype)))
        return NULL;
    if (!dtype_is_inexact(dtype) || (dtype_is_complex(given->dtype) && !dtype_is_complex(dtype)))
        return REFUSE(AG_ERR_TYPE, "these covariances cannot be %s", ag_type(dtype)->name);
    lazy *x = lazy_cast(g, read_variables(g, given, options->by_columns), widened_type(dtype));
    lazy *importance = read_weights(g, options->aweights, x);
    lazy *weights = APPLY(MULTIPLY, read_weights(g, options->fweights, x), importance);
    if (!weights)
        return NULL;
    const bool is_weighted = weights->ndim > 0;
    weights = lazy_broadcast(g, lazy_cast(g, weights, dtype_part(x->dtype)), 1, x->shape + 1);
    lazy *total = is_weighted ? reduce_along(g, REDUCE_SUM, weights, 0, false)
                              : lazy_cast(g, weak_integer(g, x->shape[1]), dtype_part(x->dtype));
    lazy *sums =
        reduce_along(g, REDUCE_SUM, is_weighted ? APPLY(MULTIPLY, x, weights) : x, 1, true);
    x = APPLY(SUBTRACT, x, APPLY(DIVIDE, sums, total));
    lazy *weighted = is_weighted ? APPLY(MULTIPLY, x, weights) : x;
    lazy *lost = weak_real(g, options->ddof ? *options->ddof : 1);
    if (options->aweights)
        lost =
            APPLY(MULTIPLY, lost,
                  APPLY(DIVIDE,
                        reduce_along(g, REDUCE_SUM, APPLY(MULTIPLY, weights, importance), 0, false),
                        total));
    lazy *freedom = APPLY(MAXIMUM, APPLY(SUBTRACT, total, lost), weak_integer(g, 0));
    lazy *products = lazy_matmul(g, x, conjugate_transpose(g, weighted));
    return lazy_cast(g, APPLY(DIVIDE, products, freedom), dtype);
}

static lazy *clip_to_unit(graph *g, lazy *x)
{
    if (x && dtype_is_complex(x->dtype))
        return lazy_complex(g, clip_to_unit(g, APPLY1(REAL, x)), clip_to_unit(g, APPLY1(IMAG, x)));
    return lazy_clip(g, x, weak_integer(g, -1), weak_integer(g, 1));
}

enum { COVARIANCES, CORRELATIONS };

/* As in NumPy, one variable gives a 0-d array. */
static lazy *relate(graph *g, int wanted, lazy *x, const ag_cov_options *options)
{
    ag_cov_options chosen;
    if (!x || !graph_check(g, options_read(options, &chosen, sizeof chosen)))
        return NULL;
    lazy *matrix = find_covariances(g, x, &chosen);
    if (wanted == CORRELATIONS) {
        lazy *deviations = APPLY1(SQRT, APPLY1(REAL, lazy_diagonal(g, matrix, 0, 0, 1)));
        matrix = APPLY(DIVIDE, APPLY(DIVIDE, matrix, with_axis(g, deviations, -1)), deviations);
        matrix = clip_to_unit(g, matrix);
    }
    return matrix && matrix->shape[0] == 1 ? lazy_reshape(g, matrix, 0, NULL) : matrix;
}

ag_status ag_cov(const ag_array *x, const ag_cov_options *options, ag_array **out)
{
    RETURN_BUILT(x, relate(g, COVARIANCES, x, options), out);
}

ag_status ag_corrcoef(const ag_array *x, const ag_cov_options *options, ag_array **out)
{
    RETURN_BUILT(x, relate(g, CORRELATIONS, x, options), out);
}

static ag_status run_average(call *c)
{
    lazy *x, *weights = NULL;
    axis_list axes;
    bool gives_weight = false, keepdims = false;
    results r;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    TRY(arg_optional_array(c, 2, &weights));
    TRY(arg_bool(c, 3, &gives_weight));
    TRY(arg_bool(c, 4, &keepdims));
    TRY(results_begin(c, 1 + gives_weight, 0, &r));
    const ag_reduce_options along = {sizeof along, axes.axes, axes.count, .keepdims = keepdims};
    return results_end(c, &r, ag_average(x, weights, &along, r.outs[0], r.outs[1]));
}

static ag_status arg_cov_options(call *c, double *ddof, ag_cov_options *options)
{
    bool is_biased = false;
    TRY(arg_bool(c, 3, &is_biased));
    *ddof = !is_biased;
    options->ddof = ddof;
    TRY(arg_real(c, 4, ddof));
    TRY(arg_optional_array(c, 5, &options->fweights));
    return arg_optional_array(c, 6, &options->aweights);
}

static ag_status run_relate(call *c)
{
    graph *g = call_graph(c);
    const int wanted = c->function->variant;
    lazy *x, *y = NULL;
    bool by_rows = true;
    double ddof;
    ag_cov_options options = {.size = sizeof options};
    TRY(arg_array(c, 0, &x));
    TRY(arg_optional_array(c, 1, &y));
    TRY(arg_bool(c, 2, &by_rows));
    TRY(arg_dtype(c, wanted == COVARIANCES ? 7 : 3, &options.dtype));
    if (wanted == COVARIANCES)
        TRY(arg_cov_options(c, &ddof, &options));
    x = read_variables(g, x, !by_rows);
    if (y)
        x = lazy_concatenate(g, x, read_variables(g, y, !by_rows), 0);
    return call_return(c, relate(g, wanted, x, &options));
}

const function moment_functions[] = {
    {"average(a axis? weights? returned? * keepdims?): The mean, by weights", run_average,
     AS_FUNCTION, 0},
    {"cov(m y? rowvar? bias? ddof? fweights? aweights? * dtype?): The covariances of the rows",
     run_relate, AS_FUNCTION, COVARIANCES},
    {"corrcoef(x y? rowvar? * dtype?): The correlation coefficients of the rows", run_relate,
     AS_FUNCTION, CORRELATIONS},
    {0},
};
