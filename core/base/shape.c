#include "shape.h"

#include "core/shared/text.h"

#include <inttypes.h>

shape_text shape_format(int ndim, const int64_t *shape)
{
    shape_text result = {"("};
    for (int d = 0; d < ndim; d++)
        text_append(result.text, sizeof result.text, "%s%" PRId64, d ? ", " : "", shape[d]);
    text_append(result.text, sizeof result.text, "%s)", ndim == 1 ? "," : "");
    return result;
}

ag_status shape_check_ndim(int ndim)
{
    if (ndim < 0 || ndim > AG_MAX_DIMS)
        return FAIL(AG_ERR_SHAPE, "an array has 0 to %d axes, not %d", AG_MAX_DIMS, ndim);
    return AG_OK;
}

ag_status shape_check(int ndim, const int64_t *shape, ag_dtype dtype)
{
    TRY(shape_check_ndim(ndim));
    if (ndim)
        REQUIRE(shape);
    /* Zero extents are passed over, so that the strides of an empty array fit too. */
    int64_t bytes = ag_type(dtype)->bytes;
    for (int d = 0; d < ndim; d++) {
        if (shape[d] < 0)
            return FAIL(AG_ERR_SHAPE, "the shape %s has a negative extent",
                        shape_format(ndim, shape).text);
        if (shape[d] && __builtin_mul_overflow(bytes, shape[d], &bytes))
            return FAIL(AG_ERR_SHAPE, "the size of a %s array of shape %s overflows 64 bits",
                        ag_type(dtype)->name, shape_format(ndim, shape).text);
    }
    return AG_OK;
}

ag_status shape_broadcast(int *ndim, int64_t *shape, int other_ndim, const int64_t *other)
{
    int joint_ndim = *ndim > other_ndim ? *ndim : other_ndim;
    int64_t joint[AG_MAX_DIMS] = {0};
    for (int back = 1; back <= joint_ndim; back++) {
        int64_t mine = back <= *ndim ? shape[*ndim - back] : 1;
        int64_t theirs = back <= other_ndim ? other[other_ndim - back] : 1;
        if (mine != theirs && mine != 1 && theirs != 1)
            return FAIL(AG_ERR_SHAPE, "the shapes %s and %s do not broadcast together",
                        shape_format(*ndim, shape).text, shape_format(other_ndim, other).text);
        joint[joint_ndim - back] = mine == 1 ? theirs : mine;
    }
    *ndim = joint_ndim;
    for (int d = 0; d < joint_ndim; d++)
        shape[d] = joint[d];
    return shape_check(joint_ndim, joint, AG_BOOL);
}

void shape_contiguous_strides(int ndim, const int64_t *shape, int64_t *strides)
{
    int64_t stride = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        strides[d] = stride;
        stride *= shape[d] ? shape[d] : 1;
    }
}

ag_status axis_resolve(int axis, int ndim, int *resolved)
{
    if (axis < -ndim || axis >= ndim)
        return FAIL(AG_ERR_AXIS, "axis %d is out of bounds for an array with %d %s", axis, ndim,
                    ndim == 1 ? "axis" : "axes");
    *resolved = axis < 0 ? axis + ndim : axis;
    return AG_OK;
}

ag_status axes_resolve(int count, const int *axes, int ndim, axis_set *set, int *resolved)
{
    if (count < 0 || (count > 0 && !axes))
        return FAIL(AG_ERR_ARGUMENT, "the count of axes is %d, and the list is %s", count,
                    axes ? "not NULL" : "NULL");
    *set = 0;
    for (int i = 0; i < (axes ? count : ndim); i++) {
        int axis = i;
        if (axes)
            TRY(axis_resolve(axes[i], ndim, &axis));
        if (axis_set_has(*set, axis))
            return FAIL(AG_ERR_SHAPE, "axis %d is given twice", axis);
        *set |= 1U << axis;
        if (resolved)
            resolved[i] = axis;
    }
    return AG_OK;
}
