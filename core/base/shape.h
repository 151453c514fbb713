/* Shapes, and the axes that callers name. */
#ifndef BASE_SHAPE_H
#define BASE_SHAPE_H

#include "dtype.h"

typedef struct shape_text {
    char text[AG_MAX_DIMS * 22 + 4];
} shape_text;

/* As Python prints it: shape_format(2, shape).text is "(3, 4)". */
shape_text shape_format(int ndim, const int64_t *shape);

ag_status shape_check_ndim(int ndim);

/* Fails for too many axes, a negative extent, or a size in bytes that overflows. */
ag_status shape_check(int ndim, const int64_t *shape, ag_dtype dtype);

/* For a checked shape. */
static inline int64_t shape_size(int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int d = 0; d < ndim; d++)
        size *= shape[d];
    return size;
}

static inline bool shape_equal(int ndim, const int64_t *shape, int other_ndim, const int64_t *other)
{
    if (ndim != other_ndim)
        return false;
    for (int d = 0; d < ndim; d++)
        if (shape[d] != other[d])
            return false;
    return true;
}

/* Broadcasts `other` into *ndim and `shape`. */
ag_status shape_broadcast(int *ndim, int64_t *shape, int other_ndim, const int64_t *other);

void shape_contiguous_strides(int ndim, const int64_t *shape, int64_t *strides);

/* A bit for each axis. */
typedef unsigned axis_set;

static inline bool axis_set_has(axis_set set, int axis)
{
    return set >> axis & 1;
}

/* Checks an axis, which counts from the end if it is negative. */
ag_status axis_resolve(int axis, int ndim, int *resolved);

/* Checks a list of different axes; NULL is all of them. `resolved` may be NULL. */
ag_status axes_resolve(int count, const int *axes, int ndim, axis_set *set, int *resolved);

#endif
