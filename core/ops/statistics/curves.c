/* Sampled functions: interpolating, differentiating and integrating them, and polynomials. */
#include "core/ops/indexing.h"

#include <math.h>

/* One period of the points, in order, with a neighbour from each side. */
static void wrap_points(graph *g, double period, lazy **xp, lazy **fp)
{
    lazy *length = weak_real(g, period), *phases = APPLY(REMAINDER, *xp, length);
    const int64_t count = (*xp)->shape[0];
    lazy *places = lazy_iota(g, AG_SHAPE(count + 2), -1, AG_ITEMS_(int64_t, 1));
    lazy *order = lazy_take(g, lazy_argsort(g, phases), places, 0, AG_TAKE_WRAP);
    lazy *turns = lazy_cast(g, APPLY(FLOOR_DIVIDE, places, weak_integer(g, count)), (*xp)->dtype);
    *xp = APPLY(ADD, take_rows(g, phases, order), APPLY(MULTIPLY, turns, length));
    *fp = take_rows(g, *fp, order);
}

static lazy *value_beyond(graph *g, const ag_number *given, lazy *fp, int end)
{
    return given && fp ? lazy_fill(g, *given, fp->dtype, 0, NULL) : at_index(g, fp, 0, end);
}

static lazy *lazy_interp(graph *g, lazy *x, lazy *xp, lazy *fp, const ag_interp_options *options)
{
    if (!xp || !fp)
        return NULL;
    if (xp->ndim != 1 || xp->shape[0] == 0 || !shape_equal(1, xp->shape, fp->ndim, fp->shape))
        return REFUSE(AG_ERR_SHAPE,
                      "interp needs xp and fp to be vectors of one length, and not empty");
    if (dtype_is_complex(x->dtype) || dtype_is_complex(xp->dtype))
        return REFUSE(AG_ERR_TYPE, "interp needs real coordinates");
    x = lazy_cast(g, x, in_double(g, x->dtype));
    xp = lazy_cast(g, xp, in_double(g, xp->dtype));
    fp = lazy_cast(g, fp, in_double(g, fp->dtype));
    if (xp && options->period != 0) {
        x = APPLY(REMAINDER, x, weak_real(g, fabs(options->period)));
        wrap_points(g, fabs(options->period), &xp, &fp);
    }
    lazy *next = lazy_search(g, xp, x, true), *before = APPLY(SUBTRACT, next, weak_integer(g, 1));
    lazy *x0 = take_rows(g, xp, before), *x1 = take_rows(g, xp, next);
    lazy *f0 = take_rows(g, fp, before), *f1 = take_rows(g, fp, next);
    lazy *slope = APPLY(DIVIDE, APPLY(SUBTRACT, f1, f0), APPLY(SUBTRACT, x1, x0));
    lazy *y = APPLY(ADD, APPLY(MULTIPLY, slope, APPLY(SUBTRACT, x, x0)), f0);
    /* From an infinite value, NumPy tries the other end too. */
    y = lazy_where(g, APPLY1(ISNAN, y),
                   APPLY(ADD, APPLY(MULTIPLY, slope, APPLY(SUBTRACT, x, x1)), f1), y);
    lazy *is_level = APPLY(LOGICAL_AND, APPLY(EQUAL, f0, f1), APPLY(EQUAL, x, x));
    y = lazy_where(g, APPLY(LOGICAL_OR, APPLY(EQUAL, x, x0), is_level), f0, y);
    y = lazy_where(g, APPLY(LESS, x, x0), value_beyond(g, options->left, fp, 0), y);
    return lazy_where(g, APPLY(GREATER, x, x1), value_beyond(g, options->right, fp, -1), y);
}

ag_status ag_interp(const ag_array *x, const ag_array *xp, const ag_array *fp,
                    const ag_interp_options *options, ag_array **out)
{
    ag_interp_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    RETURN_BUILT(x, lazy_interp(g, x, lazy_array(g, xp), lazy_array(g, fp), &chosen), out);
}

/* The distances between neighbours along y's axis: one weak number, or an array that broadcasts. */
static lazy *find_steps(graph *g, lazy *y, int axis, const ag_spacing_options *options)
{
    if (!options->coordinates)
        return lazy_argument(g, number_real(options->step ? *options->step : 1));
    lazy *x = as_inexact(g, lazy_array(g, options->coordinates));
    if (x && x->ndim == 1)
        x = with_trailing_axes(g, x, y->ndim - 1 - axis);
    const int own = x ? axis - y->ndim + x->ndim : 0;
    if (x && (own < 0 || x->shape[own] != y->shape[axis]))
        return REFUSE(AG_ERR_SHAPE, "there must be a coordinate for each of the %lld samples",
                      (long long)y->shape[axis]);
    return lazy_differences(g, x, own);
}

/* The axis counts from the end. */
static lazy *cut_steps(graph *g, lazy *steps, int axis, int64_t start, int64_t stop)
{
    return steps && steps->is_weak ? steps : in_range(g, steps, axis, start, stop);
}

/* The slope at one end of a parabola through three points. `near` and `far` are its two chords'. */
static lazy *extend_slope(graph *g, lazy *near, lazy *far, lazy *share)
{
    return APPLY(ADD, near, APPLY(MULTIPLY, APPLY(SUBTRACT, near, far), share));
}

static lazy *lazy_gradient(graph *g, lazy *y, int axis, const ag_spacing_options *options)
{
    if (y->shape[axis] < 2 + options->second_order_edges)
        return REFUSE(AG_ERR_SHAPE, "a gradient needs at least %d samples along its axis",
                      2 + options->second_order_edges);
    const ag_dtype dtype = inexact_type(g, y->dtype);
    lazy *steps = find_steps(g, y, axis, options);
    axis -= y->ndim;
    y = lazy_cast(g, y, widened_type(dtype));
    lazy *chords = APPLY(DIVIDE, lazy_differences(g, y, axis), steps);
    lazy *behind = cut_steps(g, steps, axis, 0, -1), *ahead = cut_steps(g, steps, axis, 1, AG_OPEN);
    lazy *inner, *shares[2] = {weak_real(g, 0.5), weak_real(g, 0.5)};
    if (options->coordinates) {
        lazy *both = APPLY(ADD, behind, ahead);
        shares[0] = APPLY(DIVIDE, behind, both);
        shares[1] = APPLY(DIVIDE, ahead, both);
        inner = APPLY(ADD, APPLY(MULTIPLY, in_range(g, chords, axis, 0, -1), shares[1]),
                      APPLY(MULTIPLY, in_range(g, chords, axis, 1, AG_OPEN), shares[0]));
    } else {
        inner = APPLY(SUBTRACT, in_range(g, y, axis, 2, AG_OPEN), in_range(g, y, axis, 0, -2));
        inner = APPLY(DIVIDE, APPLY(MULTIPLY, inner, shares[0]), steps);
    }
    lazy *first = in_range(g, chords, axis, 0, 1), *last = in_range(g, chords, axis, -1, AG_OPEN);
    if (options->second_order_edges) {
        first = extend_slope(g, first, in_range(g, chords, axis, 1, 2),
                             cut_steps(g, shares[0], axis, 0, 1));
        last = extend_slope(g, last, in_range(g, chords, axis, -2, -1),
                            cut_steps(g, shares[1], axis, -1, AG_OPEN));
    }
    return lazy_cast(g, CALL_PUBLIC(ag_concatenate, AG_ARRAYS(first, inner, last), axis), dtype);
}

static lazy *lazy_trapezoid(graph *g, lazy *y, int axis, const ag_spacing_options *options)
{
    lazy *steps = find_steps(g, y, axis, options);
    axis -= y->ndim;
    y = as_inexact(g, y);
    lazy *sums = APPLY(ADD, in_range(g, y, axis, 1, AG_OPEN), in_range(g, y, axis, 0, -1));
    lazy *areas = APPLY(MULTIPLY, APPLY(MULTIPLY, steps, sums), weak_real(g, 0.5));
    return reduce_along(g, REDUCE_SUM, areas, axis, false);
}

typedef lazy *spaced_fn(graph *g, lazy *y, int axis, const ag_spacing_options *options);

static ag_status deliver_spaced(spaced_fn *build, const ag_array *y,
                                const ag_spacing_options *options, ag_array **out)
{
    REQUIRE(y);
    ag_spacing_options chosen;
    int axis;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(axis_resolve(chosen.axis ? *chosen.axis : -1, y->ndim, &axis));
    RETURN_BUILT(y, build(g, y, axis, &chosen), out);
}

ag_status ag_gradient(const ag_array *y, const ag_spacing_options *options, ag_array **out)
{
    return deliver_spaced(lazy_gradient, y, options, out);
}

ag_status ag_trapezoid(const ag_array *y, const ag_spacing_options *options, ag_array **out)
{
    return deliver_spaced(lazy_trapezoid, y, options, out);
}

/* A row for each x, of its powers from 0 up. */
static lazy *raise_powers(graph *g, lazy *x, int64_t count)
{
    if (x && (x->ndim != 1 || count < 0))
        return REFUSE(AG_ERR_SHAPE,
                      "powers are taken of a vector, and their number is not negative");
    lazy *is_first = APPLY(EQUAL, lazy_arange(g, count), weak_integer(g, 0));
    lazy *factors = lazy_where(g, is_first, weak_integer(g, 1), with_axis(g, x, -1));
    return CALL_PUBLIC(ag_cumprod, factors, AG_OPTIONS(ag_scan_options, AG_AXIS(1)));
}

/* ag_lstsq scales the columns itself, unless it is given a limit. */
static lazy *lazy_polyfit(graph *g, lazy *x, lazy *y, int64_t degree,
                          const ag_polyfit_options *options)
{
    if (!y)
        return NULL;
    if (degree < 0 || degree == INT64_MAX || ag_array_size(x) == 0 || y->ndim < 1 || y->ndim > 2 ||
        !shape_equal(x->ndim, x->shape, 1, y->shape))
        return REFUSE(AG_ERR_SHAPE,
                      "polyfit needs a degree from 0, some x, and a row of y for each");
    lazy *powers =
        lazy_flip(g, raise_powers(g, lazy_cast(g, x, in_double(g, x->dtype)), degree + 1), 1);
    if (options->weights) {
        lazy *weights = lazy_broadcast(g, lazy_array(g, options->weights), 1, x->shape);
        powers = APPLY(MULTIPLY, powers, with_axis(g, weights, -1));
        y = APPLY(MULTIPLY, y, with_trailing_axes(g, weights, y->ndim - 1));
    }
    lazy *scales =
        CALL_PUBLIC(ag_vector_norm, powers, AG_OPTIONS(ag_vector_norm_options, AG_AXES(0)));
    scales = lazy_where(g, scales, scales, weak_integer(g, 1));
    if (!(powers = APPLY(DIVIDE, powers, scales)))
        return NULL;
    ag_array *fit = NULL;
    const ag_rank_options limits = {sizeof limits, .rtol = options->rtol};
    lazy *scaled = lazy_adopt(g, ag_lstsq(powers, y, &limits, &fit, NULL, NULL, NULL, NULL), &fit);
    return APPLY(DIVIDE, scaled, with_trailing_axes(g, scales, y->ndim - 1));
}

ag_status ag_polyfit(const ag_array *x, const ag_array *y, int64_t degree,
                     const ag_polyfit_options *options, ag_array **out)
{
    ag_polyfit_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    RETURN_BUILT(x, lazy_polyfit(g, x, lazy_array(g, y), degree, &chosen), out);
}

/* By Horner's rule. */
static lazy *lazy_polyval(graph *g, lazy *coefficients, lazy *x)
{
    enum { TERMS_A_GRAPH = 256 };
    if (!coefficients)
        return NULL;
    if (coefficients->ndim == 0)
        return REFUSE(AG_ERR_SHAPE, "polyval needs a vector of coefficients");
    lazy *y = lazy_fill(g, number_int(0), x->dtype, x->ndim, x->shape);
    for (int64_t k = 0; y && k < coefficients->shape[0]; k++) {
        y = APPLY(ADD, APPLY(MULTIPLY, y, x), at_index(g, coefficients, 0, k));
        graph_keep_only(g, 1, &y);
        if (k % TERMS_A_GRAPH == TERMS_A_GRAPH - 1)
            graph_flush(g);
    }
    return y;
}

ag_status ag_polyval(const ag_array *coefficients, const ag_array *x, ag_array **out)
{
    RETURN_BUILT(x, lazy_polyval(g, lazy_array(g, coefficients), x), out);
}

static ag_status run_interp(call *c)
{
    lazy *x, *xp, *fp;
    ag_number left, right;
    ag_interp_options options = {sizeof options, arg_given(c, 3) ? &left : NULL,
                                 arg_given(c, 4) ? &right : NULL, 0};
    TRY(arg_two_arrays(c, &x, &xp));
    TRY(arg_array(c, 2, &fp));
    TRY(arg_number(c, 3, &left));
    TRY(arg_number(c, 4, &right));
    TRY(arg_real(c, 5, &options.period));
    if (arg_given(c, 5) && options.period == 0)
        return FAIL(AG_ERR_ARGUMENT, "a period cannot be 0");
    return ag_interp(x, xp, fp, &options, c->out);
}

/* `spacing` is a step or coordinates. It takes the second parameter's place. */
static ag_status differentiate(call *c, lazy *y, int axis, value spacing, bool is_second_order,
                               lazy **slopes)
{
    graph *g = call_graph(c);
    double step;
    ag_spacing_options options = {sizeof options, &axis, .second_order_edges = is_second_order};
    c->args[1] = &spacing;
    ag_status status = value_has_axes(&spacing) ? arg_array(c, 1, &options.coordinates)
                                                : arg_optional_real(c, 1, &step, &options.step);
    c->args[1] = NULL;
    TRY(status);
    *slopes = CALL_PUBLIC(ag_gradient, y, &options);
    return g->status;
}

static ag_status run_gradient(call *c)
{
    lazy *y, *slopes[AG_MAX_DIMS];
    axis_list axes;
    axis_set unused;
    int64_t order = 1;
    TRY(arg_array(c, 0, &y));
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_integer(c, 3, &order));
    TRY(axes_resolve(axes.count, axes.axes, y->ndim, &unused, axes.items));
    const int count = axes.axes ? axes.count : y->ndim;
    const sequence *spacings = c->args[1] ? c->args[1]->sequence : NULL;
    if (order != 1 && order != 2)
        return FAIL(AG_ERR_ARGUMENT, "`edge_order` must be 1 or 2");
    if (spacings && spacings->count != count &&
        (spacings->count != 1 || value_has_axes(spacings->items)))
        return FAIL(AG_ERR_ARGUMENT, "give one step, or a spacing for each of the %d axes", count);
    for (int i = 0; i < count; i++) {
        const value spacing =
            spacings ? spacings->items[i % spacings->count] : (value){.kind = VALUE_NONE};
        TRY(differentiate(c, y, axes.items[i], spacing, order == 2, &slopes[i]));
    }
    return count == 1 ? call_return(c, slopes[0]) : call_return_tuple(c, count, slopes);
}

static ag_status run_trapezoid(call *c)
{
    lazy *y;
    int axis;
    double step;
    ag_spacing_options options = {.size = sizeof options};
    TRY(arg_array(c, 0, &y));
    TRY(arg_optional_array(c, 1, &options.coordinates));
    TRY(arg_optional_real(c, 2, &step, &options.step));
    TRY(arg_optional_axis(c, 3, &axis, &options.axis));
    return ag_trapezoid(y, &options, c->out);
}

static ag_status run_polyfit(call *c)
{
    lazy *x, *y;
    int64_t degree = 0;
    double rtol;
    ag_polyfit_options options = {.size = sizeof options};
    TRY(arg_two_arrays(c, &x, &y));
    TRY(arg_integer(c, 2, &degree));
    TRY(arg_optional_real(c, 3, &rtol, &options.rtol));
    TRY(arg_optional_array(c, 4, &options.weights));
    return ag_polyfit(x, y, degree, &options, c->out);
}

static ag_status run_polyval(call *c)
{
    lazy *coefficients, *x;
    TRY(arg_two_arrays(c, &coefficients, &x));
    return ag_polyval(coefficients, x, c->out);
}

static ag_status run_vander(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    bool rises = false;
    TRY(arg_array(c, 0, &x));
    int64_t count = ag_array_size(x);
    TRY(arg_integer(c, 1, &count));
    TRY(arg_bool(c, 2, &rises));
    x = lazy_cast(g, x, dtype_on_device(g->queue->context.info, dtype_promote(x->dtype, AG_I64)));
    lazy *powers = raise_powers(g, x, count);
    return call_return(c, rises ? powers : lazy_flip(g, powers, 1));
}

const function curve_functions[] = {
    {"interp(x xp fp left? right? period?): Interpolates linearly between the points (xp, fp)",
     run_interp, AS_FUNCTION, 0},
    {"gradient(f *varargs? axis? edge_order?): The derivative along each axis, by differences",
     run_gradient, AS_FUNCTION | TAKES_SEVERAL, 0},
    {"trapezoid|trapz(y x? dx? axis?): The integral, by the trapezoidal rule", run_trapezoid,
     AS_FUNCTION, 0},
    {"polyfit(x y deg rcond? * w?): The polynomial of least squares, highest power first",
     run_polyfit, AS_FUNCTION, 0},
    {"polyval(p x): The polynomial with the coefficients p, highest power first, at x", run_polyval,
     AS_FUNCTION, 0},
    {"vander(x N? increasing?): A row of powers for each x", run_vander, AS_FUNCTION, 0},
    {0},
};
