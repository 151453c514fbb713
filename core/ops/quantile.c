/* Medians and quantiles, from the values at a few ranks. */
#include "arrays.h"

/* An array as a matrix, with a row for each result of a reduction over some axes. */
typedef struct samples {
    lazy *rows;
    int ndim; /* of the result */
    int64_t shape[AG_MAX_DIMS];
} samples;

static samples gather_samples(graph *g, const ag_array *x, axis_set axes, bool keepdims)
{
    /* The kept axes go first, and the others last. */
    int order[AG_MAX_DIMS], next[2] = {0, x->ndim - __builtin_popcount(axes)};
    int64_t flat[2] = {1, 1};
    samples s = {0};
    for (int d = 0; d < x->ndim; d++) {
        bool is_reduced = axis_set_has(axes, d);
        order[next[is_reduced]++] = d;
        flat[is_reduced] *= x->shape[d];
        if (!is_reduced || keepdims)
            s.shape[s.ndim++] = is_reduced ? 1 : x->shape[d];
    }
    s.rows = lazy_reshape(g, lazy_transpose(g, lazy_array(g, x), order), 2, flat);
    return s;
}

/* NaN sorts last, so the last of some ranked values, the greatest, tells whether a row has one. */
static lazy *pass_on_nan(graph *g, lazy *ranked, lazy *results)
{
    if (!results || !dtype_is_inexact(ranked->dtype))
        return results;
    lazy *last = in_range(g, ranked, 1, -1, AG_OPEN);
    return lazy_where(g, APPLY1(ISNAN, last), last, results);
}

static lazy *find_medians(graph *g, lazy *rows)
{
    if (!rows || rows->shape[1] == 0)
        return reduce_along(g, REDUCE_MEAN, rows, 1, true);
    const int64_t length = rows->shape[1], middles = 2 - length % 2, step = 1;
    const int64_t count = middles + dtype_is_inexact(rows->dtype);
    lazy *ranks = lazy_iota(g, 1, &count, (length - 1) / 2, &step);
    lazy *is_middle = APPLY(LESS_EQUAL, ranks, weak_integer(g, length / 2));
    ranks = lazy_where(g, is_middle, ranks, weak_integer(g, length - 1));
    lazy *ranked = take_ranks(g, rows, ranks);
    return pass_on_nan(g, ranked,
                       reduce_along(g, REDUCE_MEAN, in_range(g, ranked, 1, 0, middles), 1, true));
}

/* A column of how many of each row are not NaN. Sorted, those come first. */
static lazy *count_numbers(graph *g, lazy *rows)
{
    return reduce_along(g, REDUCE_COUNT_NONZERO, APPLY(EQUAL, rows, rows), 1, true);
}

static lazy *find_medians_of_numbers(graph *g, lazy *rows)
{
    if (!rows || rows->shape[1] == 0 || !dtype_is_inexact(rows->dtype))
        return find_medians(g, rows);
    lazy *twice = APPLY(SUBTRACT, count_numbers(g, rows), lazy_arange(g, 2));
    lazy *ranks = APPLY(RIGHT_SHIFT, twice, weak_integer(g, 1));
    lazy *middles = take_along(g, lazy_sort(g, rows), ranks, 1, AG_TAKE_CLIP);
    return reduce_along(g, REDUCE_MEAN, middles, 1, true);
}

static ag_status median(lazy *(*find)(graph *g, lazy *rows), const ag_array *x,
                        const ag_reduce_options *options, ag_array **out)
{
    REQUIRE(x);
    ag_reduce_options chosen;
    axis_set axes;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(axes_resolve(chosen.axis_count, chosen.axes, x->ndim, &axes, NULL));
    if (chosen.dtype || chosen.ddof != 0)
        return FAIL(AG_ERR_ARGUMENT, "median takes no dtype and no ddof");
    graph g;
    graph_begin(&g, x->queue);
    const samples s = gather_samples(&g, x, axes, chosen.keepdims);
    return deliver_one(&g, lazy_reshape(&g, find(&g, s.rows), s.ndim, s.shape), out);
}

ag_status ag_median(const ag_array *x, const ag_reduce_options *options, ag_array **out)
{
    return median(find_medians, x, options, out);
}

ag_status ag_nanmedian(const ag_array *x, const ag_reduce_options *options, ag_array **out)
{
    return median(find_medians_of_numbers, x, options, out);
}

/* Whether a method gives one of the values themselves, and so keeps their type. */
static bool is_discrete(ag_quantile_method method)
{
    return method == AG_QUANTILE_LOWER || method == AG_QUANTILE_HIGHER ||
           method == AG_QUANTILE_NEAREST || method == AG_QUANTILE_INVERTED_CDF ||
           method == AG_QUANTILE_CLOSEST_OBSERVATION;
}

/* Where each quantile lies among n sorted values: a rank, which may be fractional or out of range.
 * The formulas are Hyndman and Fan's (1996), and are rounded as NumPy rounds them. */
static lazy *place_quantiles(graph *g, lazy *q, lazy *n, ag_quantile_method method)
{
    static const double alphas[] = {[AG_QUANTILE_HAZEN] = 0.5,
                                    [AG_QUANTILE_WEIBULL] = 0,
                                    [AG_QUANTILE_MEDIAN_UNBIASED] = 1.0 / 3,
                                    [AG_QUANTILE_NORMAL_UNBIASED] = 3.0 / 8};
    lazy *one = weak_integer(g, 1), *half = weak_real(g, 0.5);
    lazy *steps = method <= AG_QUANTILE_NEAREST ? APPLY(SUBTRACT, n, one) : n;
    lazy *at = APPLY(MULTIPLY, q, steps);
    switch (method) {
    case AG_QUANTILE_LINEAR:
        return at;
    case AG_QUANTILE_LOWER:
        return APPLY1(FLOOR, at);
    case AG_QUANTILE_HIGHER:
        return APPLY1(CEIL, at);
    case AG_QUANTILE_MIDPOINT:
        return APPLY(MULTIPLY, APPLY(ADD, APPLY1(FLOOR, at), APPLY1(CEIL, at)), half);
    case AG_QUANTILE_NEAREST:
        return APPLY1(ROUND, at);
    case AG_QUANTILE_INVERTED_CDF:
        return APPLY(SUBTRACT, APPLY1(CEIL, at), one);
    case AG_QUANTILE_AVERAGED_INVERTED_CDF:
        return lazy_where(g, APPLY(EQUAL, at, APPLY1(FLOOR, at)), APPLY(SUBTRACT, at, half),
                          APPLY1(FLOOR, at));
    case AG_QUANTILE_CLOSEST_OBSERVATION:
        return APPLY(SUBTRACT, APPLY1(ROUND, at), one);
    case AG_QUANTILE_INTERPOLATED_INVERTED_CDF:
        return APPLY(SUBTRACT, at, one);
    default: {
        lazy *slope = weak_real(g, 1 - alphas[method] - alphas[method]);
        lazy *shift = APPLY(ADD, APPLY(MULTIPLY, q, slope), weak_real(g, alphas[method]));
        return APPLY(SUBTRACT, APPLY(ADD, at, shift), one);
    }
    }
}

/* From the nearer end, so that both ends are exact. */
static lazy *interpolate(graph *g, lazy *low, lazy *high, lazy *share, ag_dtype dtype)
{
    ag_dtype computed = widened_type(dtype);
    low = lazy_cast(g, low, computed);
    high = lazy_cast(g, high, computed);
    lazy *gap = APPLY(SUBTRACT, high, low), *rest = APPLY(SUBTRACT, weak_integer(g, 1), share);
    lazy *up = APPLY(ADD, low, APPLY(MULTIPLY, gap, lazy_cast(g, share, computed)));
    lazy *down = APPLY(SUBTRACT, high, APPLY(MULTIPLY, gap, lazy_cast(g, rest, computed)));
    return lazy_cast(g, lazy_where(g, APPLY(LESS, share, weak_real(g, 0.5)), up, down), dtype);
}

/* `q` is a vector of the device's widest real type. Gives a column for each of its elements. */
static lazy *find_quantiles(graph *g, lazy *rows, lazy *q, ag_quantile_method method,
                            ag_dtype dtype)
{
    if (!rows || !q)
        return NULL;
    const int64_t length = rows->shape[1], count = q->shape[0], one = 1;
    lazy *at = place_quantiles(g, q, lazy_fill(g, number_int(length), q->dtype, 0, NULL), method),
         *whole = APPLY1(FLOOR, at);
    lazy *last = lazy_fill(g, number_int(length - 1), AG_I64, 1, &one);
    /* float32 may not hold the last rank. */
    lazy *parts[3] = {
        lazy_where(g, APPLY(LESS, q, weak_integer(g, 1)), lazy_cast(g, whole, AG_I64), last)};
    ag_array all = {.dtype = AG_I64, .ndim = 1, .shape = {count}};
    int part_count = 1;
    if (!is_discrete(method)) {
        parts[part_count++] = APPLY(ADD, parts[0], weak_integer(g, 1));
        all.shape[0] += count;
    }
    if (dtype_is_inexact(rows->dtype)) {
        parts[part_count++] = last;
        all.shape[0]++;
    }
    if (g->status != AG_OK)
        return NULL;
    lazy *ranked = take_ranks(g, rows, lazy_join(g, part_count, parts, 0, &all));
    lazy *results = in_range(g, ranked, 1, 0, count);
    if (!is_discrete(method))
        results = interpolate(g, results, in_range(g, ranked, 1, count, 2 * count),
                              APPLY(SUBTRACT, at, whole), dtype);
    return pass_on_nan(g, ranked, results);
}

/* The same where each row has ranks of its own, and so is sorted. */
static lazy *find_quantiles_of_numbers(graph *g, lazy *rows, lazy *q, ag_quantile_method method,
                                       ag_dtype dtype)
{
    if (!rows || !q)
        return NULL;
    lazy *count = count_numbers(g, rows), *sorted = lazy_sort(g, rows), *ends[2];
    lazy *at = place_quantiles(g, q, lazy_cast(g, count, q->dtype), method),
         *whole = APPLY1(FLOOR, at);
    lazy *last = APPLY(SUBTRACT, count, weak_integer(g, 1));
    for (int k = 0; k < 2; k++) {
        lazy *ranks =
            APPLY(MINIMUM, APPLY(ADD, lazy_cast(g, whole, AG_I64), weak_integer(g, k)), last);
        ends[k] = take_along(g, sorted, ranks, 1, AG_TAKE_CLIP);
    }
    return is_discrete(method)
               ? ends[0]
               : interpolate(g, ends[0], ends[1], APPLY(SUBTRACT, at, whole), dtype);
}

/* What q is out of. */
typedef enum scale { QUANTILES = 1, PERCENTILES = 100 } scale;

static const char *name_of(scale top)
{
    return top == QUANTILES ? "quantile" : "percentile";
}

static ag_status refuse_range(scale top)
{
    return FAIL(AG_ERR_ARGUMENT, "every q of %s must be from 0 to %d", name_of(top), (int)top);
}

static ag_status find_bad_share(graph *g, const ag_array *q, int64_t top)
{
    bool is_within = false;
    lazy *found = APPLY(LOGICAL_AND, APPLY(GREATER_EQUAL, q, weak_integer(g, 0)),
                        APPLY(LESS_EQUAL, q, weak_integer(g, top)));
    found = lazy_reduce(g, REDUCE_ALL, found, NULL);
    graph_keep_only(g, 1, &found);
    TRY(fetch(g, found, &is_within, sizeof is_within));
    return is_within ? AG_OK : refuse_range((scale)top);
}

/* A q that was given as a number is weak, and one that was written in a text is checked. */
typedef enum q_source { Q_ARRAY, Q_LIST, Q_NUMBER } q_source;

static ag_dtype interpolated_type(const ag_array *x, const ag_array *q, q_source source)
{
    if (source == Q_NUMBER && dtype_is_inexact(x->dtype))
        return x->dtype;
    return dtype_on_device(x->queue->context.info, dtype_promote(x->dtype, q->dtype));
}

static ag_status quantile(const ag_array *x, const ag_array *q, q_source source, scale top,
                          const ag_quantile_options *options, ag_array **out)
{
    REQUIRE(x);
    REQUIRE(q);
    ag_quantile_options chosen;
    axis_set axes;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(axes_resolve(chosen.axis_count, chosen.axes, x->ndim, &axes, NULL));
    TRY(shape_check_ndim(q->ndim + x->ndim - (chosen.keepdims ? 0 : __builtin_popcount(axes))));
    if ((unsigned)chosen.method > AG_QUANTILE_NORMAL_UNBIASED)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_quantile_method", (int)chosen.method);
    if (dtype_is_complex(x->dtype) || dtype_is_complex(q->dtype))
        return FAIL(AG_ERR_TYPE, "%s needs real numbers, not complex ones", name_of(top));
    for (int d = 0; d < x->ndim; d++)
        if (axis_set_has(axes, d) && x->shape[d] == 0)
            return FAIL(AG_ERR_SHAPE, "%s needs at least one value, but axis %d is empty",
                        name_of(top), d);

    graph whole, *g = &whole;
    graph_begin(g, x->queue);
    const ag_dtype widest = dtype_on_device(x->queue->context.info, AG_F64);
    q = lazy_cast(g, lazy_array(g, q), dtype_is_inexact(q->dtype) ? q->dtype : widest);
    if (q && source == Q_ARRAY && ag_array_size(q) > 0)
        graph_check(g, check_range(g, q, top, find_bad_share));
    if (!q || g->status != AG_OK)
        return graph_end(g, g->status);
    lazy *shares = lazy_cast(g, as_vector(g, q), widest);
    if (top != QUANTILES)
        shares = APPLY(DIVIDE, shares, weak_integer(g, top));
    const samples s = gather_samples(g, x, axes, chosen.keepdims);
    lazy *columns = (chosen.ignores_nans ? find_quantiles_of_numbers : find_quantiles)(
        g, s.rows, shares, chosen.method, interpolated_type(x, q, source));
    int64_t shape[AG_MAX_DIMS];
    memcpy(shape, q->shape, q->ndim * sizeof *shape);
    memcpy(shape + q->ndim, s.shape, s.ndim * sizeof *shape);
    if (g->status == AG_OK)
        graph_check(g, shape_check(q->ndim + s.ndim, shape, columns->dtype));
    return deliver_one(g, lazy_reshape(g, swap_axes(g, columns, 0, 1), q->ndim + s.ndim, shape),
                       out);
}

ag_status ag_quantile(const ag_array *x, const ag_array *q, const ag_quantile_options *options,
                      ag_array **out)
{
    return quantile(x, q, Q_ARRAY, QUANTILES, options, out);
}

ag_status ag_percentile(const ag_array *x, const ag_array *q, const ag_quantile_options *options,
                        ag_array **out)
{
    return quantile(x, q, Q_ARRAY, PERCENTILES, options, out);
}

/* Added to a row's variant. */
enum { IGNORES_NANS = 1 << 8 };

static ag_status run_median(call *c)
{
    const ag_array *x;
    axis_list axes;
    ag_reduce_options options;
    TRY(arg_reduction(c, REDUCE_MAX, &axes, &options));
    TRY(arg_array(c, 0, &x));
    return (c->function->variant ? ag_nanmedian : ag_median)(x, &options, c->out);
}

/* What is no number is left for the conversion to an array to refuse. */
static bool are_within(const value *v, scale top)
{
    for (int i = 0; value_is_sequence(v) && i < v->sequence->count; i++)
        if (!are_within(&v->sequence->items[i], top))
            return false;
    if (v->kind != VALUE_NUMBER)
        return v->kind != VALUE_WIDE;
    double q = number_real_part(&v->number);
    return q >= 0 && q <= top;
}

static ag_status run_quantile(call *c)
{
    static const char *const methods[] = {"linear",
                                          "lower",
                                          "higher",
                                          "midpoint",
                                          "nearest",
                                          "inverted_cdf",
                                          "averaged_inverted_cdf",
                                          "closest_observation",
                                          "interpolated_inverted_cdf",
                                          "hazen",
                                          "weibull",
                                          "median_unbiased",
                                          "normal_unbiased"};
    const scale top = c->function->variant & ~IGNORES_NANS;
    const value *given = c->args[1];
    const q_source source = value_is_number(given)                                       ? Q_NUMBER
                            : value_is_sequence(given) && !given->sequence->holds_arrays ? Q_LIST
                                                                                         : Q_ARRAY;
    const ag_array *x, *q;
    axis_list axes;
    int method = AG_QUANTILE_LINEAR;
    ag_quantile_options options = {.size = sizeof options};
    if (!are_within(given, top))
        return refuse_range(top);
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_choice(c, 3, ARRAY_LENGTH(methods), methods, &method));
    TRY(arg_bool(c, 4, &options.keepdims));
    TRY(arg_two_arrays(c, &x, &q));
    options.axes = axes.axes;
    options.axis_count = axes.count;
    options.method = method;
    options.ignores_nans = c->function->variant & IGNORES_NANS;
    return quantile(x, q, source, top, &options, c->out);
}

const function quantile_functions[] = {
    {"median(a axis? * keepdims?): The middle value", run_median, AS_FUNCTION, 0},
    {"quantile(a q axis? * method? keepdims?): The values that the shares q of the data lie below",
     run_quantile, AS_FUNCTION, QUANTILES},
    {"percentile(a q axis? * method? keepdims?): As quantile, with q from 0 to 100", run_quantile,
     AS_FUNCTION, PERCENTILES},
    {"nanmedian(a axis? * keepdims?): As median, passing over NaNs", run_median, AS_FUNCTION,
     IGNORES_NANS},
    {"nanquantile(a q axis? * method? keepdims?): As quantile, passing over NaNs", run_quantile,
     AS_FUNCTION, QUANTILES | IGNORES_NANS},
    {"nanpercentile(a q axis? * method? keepdims?): As percentile, passing over NaNs", run_quantile,
     AS_FUNCTION, PERCENTILES | IGNORES_NANS},
    {0},
};
