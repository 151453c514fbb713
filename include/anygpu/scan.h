/* Running sums, products and extremes, and differences. */
#ifndef ANYGPU_SCAN_H
#define ANYGPU_SCAN_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_scan_options {
    size_t size;
    const int *axis;      /* default: along the flattened array */
    ag_dtype dtype;       /* the type to compute in; default: as for ag_sum */
    uint32_t : 32;        /* padding in 1.0, so it may hold anything */
    bool include_initial; /* starts each line with a 0, or for products a 1 */
} ag_scan_options;

/* One device gives the same bits every time. The half types accumulate in float32. */
AG_API ag_status ag_cumsum(const ag_array *x, const ag_scan_options *options, ag_array **out);
AG_API ag_status ag_cumprod(const ag_array *x, const ag_scan_options *options, ag_array **out);

/* NumPy's maximum.accumulate and minimum.accumulate. From a NaN on, all are NaN. */
AG_API ag_status ag_cummax(const ag_array *x, int axis, ag_array **out);
AG_API ag_status ag_cummin(const ag_array *x, int axis, ag_array **out);

/* x[i + 1] - x[i] along an axis, taken `order` times. For bool, whether the two differ. */
AG_API ag_status ag_diff(const ag_array *x, int64_t order, int axis, ag_array **out);

AG_END_DECLS

#endif
