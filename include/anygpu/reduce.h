/* Reductions. Rounding errors grow as in a tree, and one device gives the same bits every time. */
#ifndef ANYGPU_REDUCE_H
#define ANYGPU_REDUCE_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_reduce_options {
    size_t size;
    const int *axes; /* default: all */
    int axis_count;
    bool keepdims;
    ag_dtype dtype; /* sum, prod, mean, var and std: the type to compute in */
    double ddof;    /* var and std: taken off the divisor */
} ag_reduce_options;

AG_API ag_status ag_sum(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_prod(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_mean(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_var(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_std(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_any(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_all(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_count_nonzero(const ag_array *x, const ag_reduce_options *options,
                                  ag_array **out);

/* NaN wins, and reducing an empty axis is an error. */
AG_API ag_status ag_min(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_max(const ag_array *x, const ag_reduce_options *options, ag_array **out);

/* The first such position, as int64. Over several axes it counts through them in C order. */
AG_API ag_status ag_argmin(const ag_array *x, const ag_reduce_options *options, ag_array **out);
AG_API ag_status ag_argmax(const ag_array *x, const ag_reduce_options *options, ag_array **out);

AG_END_DECLS

#endif
