/* Sorting and searching, in NumPy's order: rising, with NaN last, -0 equal to 0, and complex
 * numbers by their real parts first. */
#ifndef ANYGPU_SORT_H
#define ANYGPU_SORT_H

#include "reduce.h"

AG_BEGIN_DECLS

typedef struct ag_sort_options {
    size_t size;
    const int *axis; /* default: the last */
    bool descending; /* NaN then comes first. Equal values still keep their order */
} ag_sort_options;

/* Both are stable. Positions are int64. */
AG_API ag_status ag_sort(const ag_array *x, const ag_sort_options *options, ag_array **out);
AG_API ag_status ag_argsort(const ag_array *x, const ag_sort_options *options, ag_array **out);

/* No element before place `kth` is greater than the one there, and none after it is less. A
 * negative place counts back from the end. These sort, with the same options, and take as long. */
AG_API ag_status ag_partition(const ag_array *x, int64_t kth, const ag_sort_options *options,
                              ag_array **out);
AG_API ag_status ag_argpartition(const ag_array *x, int64_t kth, const ag_sort_options *options,
                                 ag_array **out);

/* Takes the options' axes and keepdims. NaN, or no values, give NaN. */
AG_API ag_status ag_median(const ag_array *x, const ag_reduce_options *options, ag_array **out);

/* NumPy's methods, for a quantile that lies between two values. */
typedef enum ag_quantile_method {
    AG_QUANTILE_LINEAR = 0,
    AG_QUANTILE_LOWER = 1,
    AG_QUANTILE_HIGHER = 2,
    AG_QUANTILE_MIDPOINT = 3,
    AG_QUANTILE_NEAREST = 4,
    AG_QUANTILE_INVERTED_CDF = 5,
    AG_QUANTILE_AVERAGED_INVERTED_CDF = 6,
    AG_QUANTILE_CLOSEST_OBSERVATION = 7,
    AG_QUANTILE_INTERPOLATED_INVERTED_CDF = 8,
    AG_QUANTILE_HAZEN = 9,
    AG_QUANTILE_WEIBULL = 10,
    AG_QUANTILE_MEDIAN_UNBIASED = 11,
    AG_QUANTILE_NORMAL_UNBIASED = 12,
} ag_quantile_method;

typedef struct ag_quantile_options {
    size_t size;
    const int *axes; /* default: all */
    int axis_count;
    bool keepdims;
    ag_quantile_method method;
    bool ignores_nans; /* as nanquantile and nanpercentile do */
} ag_quantile_options;

/* The values that the shares `q` of x lie below. The result has q's axes, and then those of x that
 * are not reduced. A NaN among the values gives NaN. Every q must be from 0 to 1, or for
 * percentiles to 100: checking that waits for the device, unless q is real and has passed before.
 */
AG_API ag_status ag_quantile(const ag_array *x, const ag_array *q,
                             const ag_quantile_options *options, ag_array **out);
AG_API ag_status ag_percentile(const ag_array *x, const ag_array *q,
                               const ag_quantile_options *options, ag_array **out);

typedef struct ag_search_options {
    size_t size;
    bool right;             /* the place after equal elements, not the one before them */
    const ag_array *sorter; /* the indices that sort the vector; waits, to check them */
} ag_search_options;

/* Where each value would go in a sorted vector, as int64. */
AG_API ag_status ag_searchsorted(const ag_array *sorted, const ag_array *values,
                                 const ag_search_options *options, ag_array **out);

AG_END_DECLS

#endif
