/* Statistics of samples, and the calculus of sampled functions. All mean what they do in NumPy. */
#ifndef ANYGPU_STATISTICS_H
#define ANYGPU_STATISTICS_H

#include "reduce.h"

AG_BEGIN_DECLS

/* The reductions of reduce.h and ag_median, over the values that are not NaN. Where there are none,
 * the sum is 0, the product 1, and the others NaN. */
AG_API ag_status ag_nansum(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanprod(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanmean(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanvar(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanstd(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanmin(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanmax(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanmedian(const ag_array *x, const ag_reduce_options *options, ag_array **out);

/* These wait, and fail where all the values are NaN. */
AG_API ag_status ag_nanargmin(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_nanargmax(const ag_array *x, const ag_reduce_options *options, ag_array **out);

typedef struct ag_nan_to_num_options {
    size_t size;
    double nan;
    const double *posinf, *neginf; /* default: the type's greatest and least finite values */
} ag_nan_to_num_options;

AG_API ag_status ag_nan_to_num(const ag_array *x, const ag_nan_to_num_options *options,
                               ag_array **out);

typedef struct ag_close_options {
    size_t size;
    const double *rtol, *atol; /* default 1e-5 and 1e-8 */
    bool equal_nan;
} ag_close_options;

/* Whether |a - b| <= atol + rtol * |b|: for each element, or for all. */
AG_API ag_status ag_isclose(const ag_array *a, const ag_array *b, const ag_close_options *options,
                            ag_array **out);
AG_API ag_status ag_allclose(const ag_array *a, const ag_array *b, const ag_close_options *options,
                             ag_array **out);

/* The mean by weights, and their sum. They have x's shape, or that of the options' axes; NULL is
 * all ones. */
AG_API ag_status ag_average(const ag_array *x, const ag_array *weights,
                            const ag_reduce_options *options, ag_array **out,
                            ag_array **out_weight);

typedef struct ag_cov_options {
    size_t size;
    const double *ddof; /* default 1 */
    /* For each observation, how often it occurred and how much it counts. Checking them waits. */
    const ag_array *fweights, *aweights;
    ag_dtype dtype;  /* to compute in; default: float64 or complex128 */
    bool by_columns; /* each column is a variable, and not each row */
} ag_cov_options;

AG_API ag_status ag_cov(const ag_array *x, const ag_cov_options *options, ag_array **out);
AG_API ag_status ag_corrcoef(const ag_array *x, const ag_cov_options *options, ag_array **out);

/* A bin holds its lower edge, and the last also its upper one. Other values are left out. */
typedef struct ag_histogram_options {
    size_t size;
    int64_t bins;            /* of equal width; default 10 */
    const double *range;     /* their two ends; default: those of the data, which waits */
    const ag_array *edges;   /* in place of those two; waits, to check that they rise */
    const ag_array *weights; /* to add up, in place of counting */
    bool density;            /* scales the result so that its integral is 1 */
} ag_histogram_options;

AG_API ag_status ag_histogram(const ag_array *x, const ag_histogram_options *options,
                              ag_array **out, ag_array **out_edges);

/* Of points, as float64. The weights and `density` are those of x's options. */
AG_API ag_status ag_histogram2d(const ag_array *x, const ag_array *y,
                                const ag_histogram_options *x_options,
                                const ag_histogram_options *y_options, ag_array **out,
                                ag_array **out_x_edges, ag_array **out_y_edges);

/* The bin of each value, among edges that rise or fall. Waits, to check that they do. With `right`
 * a bin holds its upper edge. */
AG_API ag_status ag_digitize(const ag_array *x, const ag_array *edges, bool right, ag_array **out);

typedef struct ag_interp_options {
    size_t size;
    const ag_number *left, *right; /* beyond the ends; default: the values there */
    double period;                 /* of x, if it is not 0. xp then need not rise */
} ag_interp_options;

/* At each x, the straight line between the points (xp, fp), of which xp must rise. */
AG_API ag_status ag_interp(const ag_array *x, const ag_array *xp, const ag_array *fp,
                           const ag_interp_options *options, ag_array **out);

typedef struct ag_spacing_options {
    size_t size;
    const int *axis;             /* default: the last */
    const double *step;          /* between samples; default 1 */
    const ag_array *coordinates; /* of the samples, in place of that */
    bool second_order_edges;     /* for ag_gradient */
} ag_spacing_options;

/* The derivative by central differences, and the integral by the trapezoidal rule. */
AG_API ag_status ag_gradient(const ag_array *y, const ag_spacing_options *options, ag_array **out);
AG_API ag_status ag_trapezoid(const ag_array *y, const ag_spacing_options *options, ag_array **out);

typedef struct ag_polyfit_options {
    size_t size;
    const ag_array *weights; /* multiply the residuals */
    const double *rtol;      /* as for ag_lstsq */
} ag_polyfit_options;

/* Coefficients go from the highest power down. The fit is by least squares, to y or each of its
 * columns, and waits as ag_lstsq does without an `info`. */
AG_API ag_status ag_polyfit(const ag_array *x, const ag_array *y, int64_t degree,
                            const ag_polyfit_options *options, ag_array **out);
AG_API ag_status ag_polyval(const ag_array *coefficients, const ag_array *x, ag_array **out);

AG_END_DECLS

#endif
