/* The public convention for `ag_array **out`, for an `out` that is not NULL. */
#ifndef OPS_RESULT_H
#define OPS_RESULT_H

#include "core/runtime/array.h"

/* Whether the caller's array, if there is one, can take such a result. */
static inline ag_status result_check(ag_array *const *out, const ag_queue *queue, ag_dtype dtype,
                                     int ndim, const int64_t *shape)
{
    return *out ? array_check_output(*out, queue, dtype, ndim, shape) : AG_OK;
}

/* Whether a job may write a contiguous result of this type and shape into the caller's array. */
bool array_takes_directly(const ag_array *given, const ag_queue *queue, const ag_array *layout);

/* The array to compute into: the caller's if `is_direct`, else a new one. */
static inline ag_status result_begin(ag_array *const *out, bool is_direct, ag_queue *queue,
                                     ag_dtype dtype, int ndim, const int64_t *shape,
                                     ag_array **target)
{
    if (!is_direct)
        return array_new(queue, dtype, ndim, shape, target);
    *target = *out;
    return AG_OK;
}

/* Hands a target over, copies it into the caller's array, or after a failure drops it. */
ag_status result_end(ag_array **out, ag_array *target, ag_status status);

/* to = from, of one shape, with any cast. Either may be a view on the stack. */
ag_status array_assign(const ag_array *to, const ag_array *from);

#endif
