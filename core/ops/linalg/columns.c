#include "columns.h"

#include <math.h>
#include <sys/param.h>

/* The rounding errors in a computed column, such as sin(2 pi t), grow with its length. Up to so
 * many epsilons are put down to that. Single precision has few to spare. */
enum { MAX_SINGLE_NOISE = 8, MAX_DOUBLE_NOISE = 1024 };

static lazy *scale_by(graph *g, lazy *x, double factor)
{
    return APPLY(MULTIPLY, x, weak_real(g, factor));
}

static lazy *find_largest(graph *g, lazy *row)
{
    return reduce_along(g, REDUCE_MAX, row, -1, true);
}

static lazy *find_largest_where(graph *g, lazy *is_chosen, lazy *row)
{
    return find_largest(g, lazy_where(g, is_chosen, row, weak_integer(g, 0)));
}

/* Each column's root mean square. */
static lazy *measure_columns(graph *g, lazy *a)
{
    lazy *unit = power_of_two_near(g, reduce_along(g, REDUCE_MAX, APPLY1(ABS, a), -2, true));
    lazy *squares = APPLY1(SQUARE, APPLY(DIVIDE, APPLY1(ABS, a), unit));
    lazy *mean =
        scale_by(g, reduce_along(g, REDUCE_SUM, squares, -2, true), 1 / (double)rows_of(a));
    return APPLY(MULTIPLY, APPLY1(SQRT, mean), unit);
}

/* The size of a model's constant term. If it has none, 1; or less, where all its columns are. */
static lazy *find_intercept(graph *g, lazy *a, lazy *sizes)
{
    lazy *is_as_first = APPLY(EQUAL, a, in_range(g, a, -2, 0, 1));
    lazy *size = find_largest_where(g, reduce_along(g, REDUCE_ALL, is_as_first, -2, true), sizes);
    return lazy_where(g, size, size, APPLY(MINIMUM, find_largest(g, sizes), weak_integer(g, 1)));
}

/* The largest size up to `limit` that is at most `ratio` times the next larger one, or else 0. */
static lazy *find_gap(graph *g, lazy *sizes, lazy *limit, double ratio)
{
    lazy *sorted = lazy_sort(g, sizes);
    if (!sorted)
        return NULL;
    lazy *lower = in_range(g, sorted, -1, 0, -1);
    lazy *upper = in_range(g, sorted, -1, 1, columns_of(sizes));
    limit = APPLY(MINIMUM, limit, scale_by(g, upper, ratio));
    return find_largest_where(g, APPLY(LESS_EQUAL, lower, limit), lower);
}

/* A column may be negligible and still be data: a low power of a polynomial, a count beside a
 * timestamp, or a quantity in tiny units. So noise must also be far smaller than the next larger
 * column, and within some powers of ten of epsilon times the intercept. */
static lazy *find_noise(graph *g, lazy *a, lazy *sizes, lazy *negligible)
{
    double highest = pow(epsilon_of(a), 0.6), lowest = pow(epsilon_of(a), 1.25);
    lazy *unit = find_intercept(g, a, sizes);
    lazy *most =
        find_gap(g, sizes, APPLY(MINIMUM, negligible, scale_by(g, unit, highest)), highest);
    return APPLY(LOGICAL_AND, APPLY(LESS_EQUAL, sizes, most),
                 APPLY(GREATER, sizes, scale_by(g, unit, lowest)));
}

column_scaling choose_column_scaling(graph *g, lazy *a, column_filter filter)
{
    lazy *sizes = a && shape_size(a->ndim, a->shape) ? measure_columns(g, a) : NULL;
    if (!sizes)
        return (column_scaling){0};
    int64_t most = is_single(a) ? MAX_SINGLE_NOISE : MAX_DOUBLE_NOISE;
    double share = (double)MIN(MAX(rows_of(a), columns_of(a)), most) * epsilon_of(a);
    lazy *negligible = scale_by(g, find_largest(g, sizes), share);
    lazy *is_dropped = filter == DROP_NOISE ? find_noise(g, a, sizes, negligible)
                                            : APPLY(LESS_EQUAL, sizes, negligible);
    is_dropped = APPLY(LOGICAL_OR, is_dropped, APPLY1(LOGICAL_NOT, sizes));

    lazy *scales = power_of_two_near(g, sizes);
    lazy *weights =
        lazy_where(g, is_dropped, weak_integer(g, 0), APPLY(DIVIDE, weak_integer(g, 1), scales));
    return weights ? (column_scaling){scales, weights} : (column_scaling){0};
}
