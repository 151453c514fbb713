/* Joining, rolling and masking: rearrangements that copy. The views are in array.h. */
#ifndef ANYGPU_REARRANGE_H
#define ANYGPU_REARRANGE_H

#include "base.h"

AG_BEGIN_DECLS

/* ag_concatenate(AG_ARRAYS(a, b), 0, &joined) */
#define AG_ARRAYS(...) AG_LIST(const ag_array *, __VA_ARGS__)

AG_API ag_status ag_concatenate(int count, const ag_array *const *arrays, int axis, ag_array **out);
AG_API ag_status ag_stack(int count, const ag_array *const *arrays, int axis, ag_array **out);

/* Shifts axes[i] by shifts[i]. NULL axes roll the flattened array. */
AG_API ag_status ag_roll(const ag_array *x, int count, const int64_t *shifts, const int *axes,
                         ag_array **out);

/* Zero what lies above (tril) or below (triu) diagonal `k` of the last two axes. */
AG_API ag_status ag_tril(const ag_array *x, int64_t k, ag_array **out);
AG_API ag_status ag_triu(const ag_array *x, int64_t k, ag_array **out);

AG_END_DECLS

#endif
