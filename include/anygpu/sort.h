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

/* Takes the options' axes and keepdims. NaN, or no values, give NaN. */
AG_API ag_status ag_median(const ag_array *x, const ag_reduce_options *options, ag_array **out);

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
