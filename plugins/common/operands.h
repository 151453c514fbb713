/* Small jobs on operands that slots need around their main work. */
#ifndef COMMON_OPERANDS_H
#define COMMON_OPERANDS_H

#include "host.h"

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Elements in a shape; 1 for no axes. */
static inline int64_t shape_size(int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int d = 0; d < ndim; d++)
        size *= shape[d];
    return size;
}

/* For a back end whose buffers are addresses. */
static inline void *address_pointer(ag_address at)
{
    return (char *)at.buffer + at.offset;
}

/* A C-contiguous operand. */
ag_operand operand_contiguous(ag_address at, ag_dtype dtype, int ndim, const int64_t *shape);

/* A C-contiguous operand in new scratch memory, which the caller releases. */
ag_status operand_scratch(ag_context *context, ag_dtype dtype, int ndim, const int64_t *shape,
                          ag_operand *operand, ag_scratch **scratch);

/* to = from, cast to the type of `to`. They do not overlap. */
ag_status operand_copy(ag_context *context, int ndim, const int64_t *shape, const ag_operand *to,
                       const ag_operand *from);

/* to = from * factor, for `count` contiguous elements of a REAL or COMPLEX type. They may be at one
 * address. */
ag_status operand_scale(ag_context *context, ag_dtype dtype, int64_t count, ag_address to,
                        ag_address from, double factor);

/* to = 0. */
ag_status operand_zero(ag_context *context, int ndim, const int64_t *shape, const ag_operand *to);

static inline ag_dtype real_type_of(ag_dtype dtype)
{
    return dtype == AG_C64 ? AG_F32 : dtype == AG_C128 ? AG_F64 : dtype;
}

static inline bool is_complex_type(ag_dtype dtype)
{
    return real_type_of(dtype) != dtype;
}

#endif
