/* New arrays. AG_DTYPE_DEFAULT is NumPy's choice, with float32 for float64 on a device that has
 * none. */
#ifndef ANYGPU_CREATE_H
#define ANYGPU_CREATE_H

#include "base.h"

AG_BEGIN_DECLS

AG_API ag_status ag_empty(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                          ag_array **array);
AG_API ag_status ag_zeros(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                          ag_array **out);
AG_API ag_status ag_ones(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                         ag_array **out);
AG_API ag_status ag_full(ag_queue *queue, const ag_number *value, ag_dtype dtype, int ndim,
                         const int64_t *shape, ag_array **out);

/* A NULL start is 0, and a NULL step 1. */
AG_API ag_status ag_arange(ag_queue *queue, const ag_number *start, const ag_number *stop,
                           const ag_number *step, ag_dtype dtype, ag_array **out);

AG_API ag_status ag_linspace(ag_queue *queue, const ag_number *start, const ag_number *stop,
                             int64_t count, bool endpoint, ag_dtype dtype, ag_array **out);

/* Ones on the diagonal that lies `k` above the main one. */
AG_API ag_status ag_eye(ag_queue *queue, int64_t rows, int64_t columns, int64_t k, ag_dtype dtype,
                        ag_array **out);

AG_API ag_status ag_copy(const ag_array *x, ag_array **out);

/* Any cast. Floats saturate into integers, NaN giving 0; complex numbers lose their imaginary
 * part. */
AG_API ag_status ag_astype(const ag_array *x, ag_dtype dtype, ag_array **out);

AG_END_DECLS

#endif
