/* Putting values in bins. */
#include "core/ops/indexing.h"
#include "core/ops/linalg/results.h"

#include <math.h>

typedef struct binning {
    int64_t count;
    lazy *edges;
    lazy *indices; /* of each value's bin; `count` where it has none */
} binning;

static lazy *goes_down(graph *g, lazy *edges)
{
    return APPLY(LESS, in_range(g, edges, 0, 1, AG_OPEN), in_range(g, edges, 0, 0, -1));
}

static ag_status check_edges(lazy *edges, int64_t fewest)
{
    if (edges->ndim != 1 || edges->shape[0] < fewest || dtype_is_complex(edges->dtype))
        return FAIL(AG_ERR_SHAPE, "the edges of bins must be a real vector, of at least %d",
                    (int)fewest);
    return AG_OK;
}

static lazy *search_bins(graph *g, lazy *x, const binning *b)
{
    lazy *after = lazy_search(g, in_range(g, b->edges, 0, 0, -1), x, true);
    lazy *is_inside = APPLY(LOGICAL_AND, APPLY(GREATER, after, weak_integer(g, 0)),
                            APPLY(LESS_EQUAL, x, at_index(g, b->edges, 0, -1)));
    return lazy_where(g, is_inside, APPLY(SUBTRACT, after, weak_integer(g, 1)),
                      weak_integer(g, b->count));
}

static ag_status bin_by_edges(graph *g, lazy *x, lazy *edges, binning *b)
{
    TRY(g->status);
    TRY(check_edges(edges, 1));
    if (fetch_any(g, "checking the edges of bins", "give a number of bins, and their `range`",
                  goes_down(g, edges)))
        return FAIL(AG_ERR_ARGUMENT, "the edges of bins must rise");
    b->count = edges->shape[0] - 1;
    b->edges = edges;
    b->indices = search_bins(g, x, b);
    return g->status;
}

static ag_status find_range(graph *g, lazy *x, double ends[2])
{
    if (x->shape[0] == 0)
        return AG_OK;
    const graph outer = scope_begin(g);
    lazy *both = lazy_concatenate(g, reduce_along(g, REDUCE_MIN, x, 0, true),
                                  reduce_along(g, REDUCE_MAX, x, 0, true), 0);
    both = scope_end(g, outer, lazy_cast(g, both, in_double(g, AG_F32)));
    ag_scalar found = {0};
    TRY(fetch_for(g, "finding the range of a histogram", "give `range`", both, &found,
                  2 * ag_dtype_size(in_double(g, AG_F32))));
    for (int i = 0; i < 2; i++)
        ends[i] = both->dtype == AG_F64 ? found.f64[i] : found.f32[i];
    return AG_OK;
}

/* As NumPy's linspace, in the precision that the ends had. */
static lazy *space_edges(graph *g, const double ends[2], int64_t count, ag_dtype precision)
{
    lazy *low = lazy_cast(g, lazy_argument(g, number_real(ends[0])), precision);
    lazy *high = lazy_cast(g, lazy_argument(g, number_real(ends[1])), precision);
    lazy *step = APPLY(DIVIDE, APPLY(SUBTRACT, high, low), weak_integer(g, count));
    lazy *steps = lazy_arange(g, count + 1);
    lazy *edges = APPLY(ADD, APPLY(MULTIPLY, lazy_cast(g, steps, precision), step), low);
    return lazy_where(g, APPLY(EQUAL, steps, weak_integer(g, count)), high, edges);
}

/* Arithmetic finds a bin to within one, and its edges then decide. */
static lazy *find_even_bins(graph *g, lazy *x, const double ends[2], const binning *b)
{
    lazy *first = at_index(g, b->edges, 0, 0), *last = weak_integer(g, b->count - 1);
    lazy *share = APPLY(SUBTRACT, lazy_cast(g, x, widened_type(x->dtype)), first);
    share = APPLY(DIVIDE, share, lazy_argument(g, number_real(ends[1] - ends[0])));
    lazy *near = lazy_cast(g, APPLY(MULTIPLY, share, weak_integer(g, b->count)), AG_I32);
    near = lazy_clip(g, near, weak_integer(g, 0), last);
    lazy *is_below = APPLY(LESS, x, take_rows(g, b->edges, near));
    lazy *is_above =
        APPLY(GREATER_EQUAL, x, take_rows(g, in_range(g, b->edges, 0, 1, AG_OPEN), near));
    lazy *bin = APPLY(MINIMUM, APPLY(ADD, APPLY(SUBTRACT, near, is_below), is_above), last);
    lazy *is_inside = APPLY(LOGICAL_AND, APPLY(GREATER_EQUAL, x, first),
                            APPLY(LESS_EQUAL, x, at_index(g, b->edges, 0, -1)));
    return lazy_where(g, is_inside, bin, weak_integer(g, b->count));
}

/* Whether arithmetic in this type is sure to find a bin to within one. */
static bool can_estimate(ag_dtype dtype, const double ends[2], int64_t count)
{
    double epsilon = dtype == AG_F64 ? 0x1p-52 : dtype == AG_F32 ? 0x1p-23 : 0x1p-7;
    double reach = fmax(fabs(ends[0]), fabs(ends[1])), width = (ends[1] - ends[0]) / (double)count;
    return width > 8 * epsilon * reach && reach < 0x1p126 && width > 0x1p-100;
}

/* With a range that is given, NumPy's edges have x's precision in one dimension, but not in two. */
static ag_status bin_values(graph *g, lazy *x, const ag_histogram_options *options, int dimensions,
                            binning *b)
{
    TRY(g->status);
    if (dtype_is_complex(x->dtype))
        return FAIL(AG_ERR_TYPE, "a histogram takes no complex values");
    if (options->edges)
        return bin_by_edges(g, x, lazy_array(g, options->edges), b);
    if (options->bins < 0 || options->bins >= INT32_MAX)
        return FAIL(AG_ERR_ARGUMENT, "the number of bins must be from 1 to 2**31 - 2");
    b->count = options->bins ? options->bins : 10;
    double ends[2] = {options->range ? options->range[0] : 0,
                      options->range ? options->range[1] : 1};
    if (!options->range)
        TRY(find_range(g, x, ends));
    if (!(ends[0] <= ends[1] && isfinite(ends[1] - ends[0])))
        return FAIL(AG_ERR_ARGUMENT, "the range from %g to %g must rise and be finite%s", ends[0],
                    ends[1], options->range ? "" : ": give `range`, to leave such values out");
    const double margin = ends[0] == ends[1] ? 0.5 : 0;
    ends[0] -= margin;
    ends[1] += margin;
    const ag_dtype own = inexact_type(g, x->dtype);
    const ag_dtype precision = options->range || x->shape[0] == 0 ? in_double(g, own) : own;
    const ag_dtype dtype = dimensions == 1 ? own : precision;
    b->edges = lazy_cast(g, space_edges(g, ends, b->count, precision), dtype);
    if (!(x = lazy_cast(g, x, dtype)))
        return g->status;
    b->indices =
        can_estimate(dtype, ends, b->count) ? find_even_bins(g, x, ends, b) : search_bins(g, x, b);
    return g->status;
}

/* The values that have no bin go to a spare one. Sums have the type of the weights. */
static lazy *total_bins(graph *g, lazy *indices, int64_t count, lazy *weights)
{
    indices = lazy_clip(g, indices, weak_integer(g, 0), weak_integer(g, count));
    weights = as_vector(g, weights);
    if (!indices || !weights || ag_type(weights->dtype)->kind == 'f') {
        const ag_bincount_options options = {sizeof options, weights, count + 1};
        lazy *totals = in_range(g, CALL_PUBLIC(ag_bincount, indices, &options), 0, 0, count);
        return weights ? lazy_cast(g, totals, weights->dtype) : totals;
    }
    lazy *totals = lazy_fill(g, number_int(0), weights->dtype, AG_SHAPE(count + 1));
    graph_check(g, scatter_rows(g, totals, indices, weights, AG_UPDATE_ADD, false));
    return in_range(g, totals, 0, 0, count);
}

static lazy *find_widths(graph *g, const binning *b)
{
    return lazy_cast(g, lazy_differences(g, b->edges, 0), in_double(g, AG_F32));
}

static lazy *find_density(graph *g, lazy *totals, lazy *sizes)
{
    return APPLY(DIVIDE, APPLY(DIVIDE, totals, sizes), lazy_reduce(g, REDUCE_SUM, totals, NULL));
}

static ag_status check_alike(const ag_array *x, const ag_array *other)
{
    if (other && !shape_equal(x->ndim, x->shape, other->ndim, other->shape))
        return FAIL(AG_ERR_SHAPE, "a histogram's arrays must have one shape, not %s and %s",
                    shape_format(x->ndim, x->shape).text,
                    shape_format(other->ndim, other->shape).text);
    return other ? array_check_queue(other, x->queue) : AG_OK;
}

ag_status ag_histogram(const ag_array *x, const ag_histogram_options *options, ag_array **out,
                       ag_array **out_edges)
{
    REQUIRE(x);
    ag_histogram_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(check_alike(x, chosen.weights));
    graph g;
    binning b = {0};
    graph_begin(&g, x->queue);
    graph_check(&g, bin_values(&g, as_vector(&g, x), &chosen, 1, &b));
    lazy *totals = total_bins(&g, b.indices, b.count, chosen.weights);
    if (chosen.density)
        totals = find_density(&g, totals, find_widths(&g, &b));
    return deliver(&g, DELIVERIES({totals, out}, {b.edges, out_edges}));
}

static lazy *total_cells(graph *g, const binning *rows, const binning *columns, lazy *weights)
{
    int64_t count;
    if (__builtin_mul_overflow(rows->count, columns->count, &count) || count >= INT32_MAX)
        return REFUSE(AG_ERR_ARGUMENT, "a histogram cannot have so many bins");
    lazy *width = weak_integer(g, columns->count);
    lazy *cells =
        APPLY(ADD, APPLY(MULTIPLY, lazy_cast(g, rows->indices, AG_I64), width), columns->indices);
    cells = lazy_where(g, APPLY(LESS, columns->indices, width), cells, weak_integer(g, count));
    const ag_dtype dtype = in_double(g, AG_F32);
    lazy *totals = total_bins(g, cells, count, lazy_cast(g, weights, dtype));
    return lazy_reshape(g, lazy_cast(g, totals, dtype), AG_SHAPE(rows->count, columns->count));
}

ag_status ag_histogram2d(const ag_array *x, const ag_array *y,
                         const ag_histogram_options *x_options,
                         const ag_histogram_options *y_options, ag_array **out,
                         ag_array **out_x_edges, ag_array **out_y_edges)
{
    REQUIRE(x);
    REQUIRE(y);
    ag_histogram_options chosen[2];
    TRY(options_read(x_options, &chosen[0], sizeof *chosen));
    TRY(options_read(y_options, &chosen[1], sizeof *chosen));
    TRY(check_alike(x, y));
    TRY(check_alike(x, chosen->weights));
    if (chosen->weights && dtype_is_complex(chosen->weights->dtype))
        return FAIL(AG_ERR_TYPE, "histogram2d takes no complex weights");
    graph whole, *g = &whole;
    binning b[2] = {{0}};
    graph_begin(g, x->queue);
    const ag_dtype dtype =
        dtype_on_device(x->queue->context.info, dtype_promote(x->dtype, y->dtype));
    for (int i = 0; i < 2; i++) {
        graph_check(
            g, bin_values(g, lazy_cast(g, as_vector(g, i ? y : x), dtype), &chosen[i], 2, &b[i]));
        graph_keep_only(g, AG_LIST(lazy *, b[0].edges, b[0].indices, b[1].edges, b[1].indices));
    }
    lazy *totals = g->status == AG_OK ? total_cells(g, &b[0], &b[1], chosen->weights) : NULL;
    if (chosen->density)
        totals = find_density(
            g, totals,
            APPLY(MULTIPLY, with_axis(g, find_widths(g, &b[0]), -1), find_widths(g, &b[1])));
    return deliver(g,
                   DELIVERIES({totals, out}, {b[0].edges, out_x_edges}, {b[1].edges, out_y_edges}));
}

static lazy *lazy_digitize(graph *g, lazy *x, lazy *edges, bool right)
{
    if (!edges || !graph_check(g, check_edges(edges, 0)))
        return NULL;
    lazy *reversed = lazy_flip(g, edges, 0);
    lazy *falls = lazy_reduce(g, REDUCE_ANY, goes_down(g, edges), NULL);
    lazy *turns = APPLY(LOGICAL_AND, falls, goes_down(g, reversed));
    if (fetch_any(g, "checking the edges of bins", "use searchsorted", turns))
        return REFUSE(AG_ERR_ARGUMENT, "the edges of bins must rise, or fall");
    lazy *places = lazy_search(g, lazy_where(g, falls, reversed, edges), x, !right);
    return lazy_where(g, falls, APPLY(SUBTRACT, weak_integer(g, edges->shape[0]), places), places);
}

ag_status ag_digitize(const ag_array *x, const ag_array *edges, bool right, ag_array **out)
{
    RETURN_BUILT(x, lazy_digitize(g, x, lazy_array(g, edges), right), out);
}

/* From the parameters bins, range, density and weights, which start at `first`. */
static ag_status arg_binning(call *c, int first, double range[2], ag_histogram_options *options)
{
    *options = (ag_histogram_options){.size = sizeof *options, .bins = 10};
    const value *bins = c->args[first];
    if (bins && value_has_axes(bins))
        TRY(arg_array(c, first, &options->edges));
    else
        TRY(arg_integer(c, first, &options->bins));
    if (options->bins < 1)
        return FAIL(AG_ERR_ARGUMENT, "there must be at least one bin");
    if (arg_given(c, first + 1)) {
        value ends[2];
        TRY(arg_pair(c, first + 1, "a pair of numbers", ends));
        for (int i = 0; i < 2; i++) {
            *c->args[first + 1] = ends[i];
            TRY(arg_optional_real(c, first + 1, &range[i], &options->range));
        }
        options->range = range;
    }
    TRY(arg_bool(c, first + 2, &options->density));
    return arg_optional_array(c, first + 3, &options->weights);
}

enum { TOTALS_TOO, EDGES_ALONE };

static ag_status run_histogram(call *c)
{
    lazy *x;
    double range[2];
    ag_histogram_options options;
    results r;
    TRY(arg_array(c, 0, &x));
    TRY(arg_binning(c, 1, range, &options));
    if (c->function->variant == EDGES_ALONE)
        return ag_histogram(x, &options, NULL, c->out);
    TRY(results_begin(c, 2, 0, &r));
    return results_end(c, &r, ag_histogram(x, &options, r.outs[0], r.outs[1]));
}

/* A pair of `bins` is one for each coordinate, and anything else serves both. */
static ag_status run_histogram2d(call *c)
{
    lazy *x, *y;
    double ranges[2][2];
    ag_histogram_options options[2];
    value bins[2] = {{.kind = VALUE_NONE}}, ends[2];
    results r;
    TRY(arg_two_arrays(c, &x, &y));
    bins[1] = bins[0] = c->args[2] ? *c->args[2] : bins[0];
    if (value_is_sequence(bins) && bins->sequence->count == 2)
        TRY(arg_pair(c, 2, "a pair", bins));
    const bool has_range = arg_given(c, 3);
    if (has_range)
        TRY(arg_pair(c, 3, "a pair of pairs", ends));
    for (int i = 0; i < 2; i++) {
        c->args[2] = &bins[i];
        c->args[3] = has_range ? &ends[i] : NULL;
        TRY(arg_binning(c, 2, ranges[i], &options[i]));
    }
    TRY(results_begin(c, 3, 0, &r));
    return results_end(
        c, &r, ag_histogram2d(x, y, &options[0], &options[1], r.outs[0], r.outs[1], r.outs[2]));
}

static ag_status run_digitize(call *c)
{
    lazy *x, *edges;
    bool right = false;
    TRY(arg_two_arrays(c, &x, &edges));
    TRY(arg_bool(c, 2, &right));
    return ag_digitize(x, edges, right, c->out);
}

const function histogram_functions[] = {
    {"histogram(a bins? range? density? weights?): The count in each bin, and the bins' edges",
     run_histogram, AS_FUNCTION, TOTALS_TOO},
    {"histogram_bin_edges(a bins? range?): The edges that histogram would use", run_histogram,
     AS_FUNCTION, EDGES_ALONE},
    {"histogram2d(x y bins? range? density? weights?): As histogram, for points in a plane",
     run_histogram2d, AS_FUNCTION, 0},
    {"digitize(x bins right?): The bin of each value, among these edges", run_digitize, AS_FUNCTION,
     0},
    {0},
};
