/* The distinct values of an array, and membership. */
#ifndef ANYGPU_SETS_H
#define ANYGPU_SETS_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_unique_options {
    size_t size;
    const int *axis;       /* compare whole slices along it; default: the elements */
    const int64_t *length; /* cuts or pads the results to this length, and does not wait */
    const ag_number *fill; /* pads the values; default 0. The indices and counts get zeros */
    bool keeps_nans;       /* each NaN is distinct, as in the Array API standard */
} ag_unique_options;

/* The distinct values, sorted; where each first occurs; the place among them of each element of x;
 * and how often each occurs. The last three are int64. Waits once, to learn the length. */
AG_API ag_status ag_unique(const ag_array *x, const ag_unique_options *options, ag_array **out,
                           ag_array **out_indices, ag_array **out_inverse, ag_array **out_counts);

/* Whether each element of x equals any of `among`. */
AG_API ag_status ag_isin(const ag_array *x, const ag_array *among, ag_array **out);

AG_END_DECLS

#endif
