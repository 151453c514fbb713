/* Arrays inside the core: their layout, their making, and where a result goes. */
#ifndef RUNTIME_ARRAY_H
#define RUNTIME_ARRAY_H

#include "core/base/dtype.h"
#include "core/base/shape.h"
#include "pool.h"

#include <anygpu/array.h>
#include <string.h>

/* A copy on the stack, with its layout changed, serves as a view for as long as the original lives.
 * array_share makes a handle of one. */
struct ag_array {
    ag_queue *queue;
    struct block *block; /* NULL if the memory has no bytes, and for a ramp (see ag_operand) */
    int64_t offset;      /* in bytes */
    ag_dtype dtype;
    bool is_windowed; /* it is, or is a view of, windows that share elements */
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    int64_t strides[AG_MAX_DIMS];
};

/* A new C-contiguous array, with undefined contents. Checks the type and the shape. */
ag_status array_new(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                    ag_array **array);

/* A new handle on the same memory, with the same layout. */
ag_status array_share(const ag_array *x, ag_array **array);

bool array_is_contiguous(const ag_array *x);

/* Whether the two may have a byte in common. Wrapped arrays can, with different blocks. */
bool array_overlaps(const ag_array *a, const ag_array *b);

static inline ag_address array_address(const ag_array *x)
{
    return (ag_address){x->block ? x->block->memory.buffer : NULL, x->offset};
}

/* x broadcast over the last of `ndim` axes. */
static inline void array_to_operand(const ag_array *x, int ndim, ag_operand *operand)
{
    operand->at = array_address(x);
    operand->dtype = x->dtype;
    memset(operand->strides, 0, sizeof operand->strides);
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] != 1)
            operand->strides[ndim - x->ndim + d] = x->strides[d];
}

/* The part of x from `start` for `length` along one axis, unchecked. */
ag_array array_range(const ag_array *x, int axis, int64_t start, int64_t length);

ag_status array_swap_axes(const ag_array *x, int first, int second, ag_array **view);

/* Gives x a checked shape of the same size; false where that needs a copy. */
bool array_reshape_in_place(ag_array *x, int ndim, const int64_t *shape);

ag_status array_check_queue(const ag_array *x, const ag_queue *queue);

/* Whether a result of this type and shape may be written into the caller's array. */
ag_status array_check_output(const ag_array *out, const ag_queue *queue, ag_dtype dtype, int ndim,
                             const int64_t *shape);

#endif
