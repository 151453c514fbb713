/* What scans, sorts and indexing share. */
#ifndef OPS_ARRAYS_H
#define OPS_ARRAYS_H

#include "core/runtime/queue.h"
#include "table/call.h"

/* A type of 32 bits or more that holds all of this one's values, in their order. */
static inline ag_dtype widened_type(ag_dtype dtype)
{
    const ag_type_info *type = ag_type(dtype);
    return type->bytes >= 4    ? dtype
           : type->kind == 'f' ? AG_F32
           : type->kind == 'i' ? AG_I32
                               : AG_U32;
}

/* Indices as int32 or int64. A uint64 that is too large becomes the greatest, and so stays out of
 * range. */
lazy *read_indices(graph *g, const char *name, const ag_array *indices);

/* NumPy's take_along_axis, on a checked axis. An index that is out of range is wrapped, unless the
 * mode is to clip. */
lazy *take_along(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode);

#endif
