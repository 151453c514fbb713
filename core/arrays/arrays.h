/* What scans, sorts and indexing share. */
#ifndef ARRAYS_ARRAYS_H
#define ARRAYS_ARRAYS_H

#include "core/ops/compose.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"

#include <anygpu/anygpu.h>

/* A type of 32 bits or more that holds all of this one's values, in their order. */
static inline ag_dtype widened(ag_dtype dtype)
{
    const ag_type_info *type = ag_type(dtype);
    return type->bytes >= 4    ? dtype
           : type->kind == 'f' ? AG_F32
           : type->kind == 'i' ? AG_I32
                               : AG_U32;
}

/* Runs a job that fills `result`, unless that is empty, and passes the result on. */
static inline lazy *filled_by(graph *g, lazy *result, ag_domain domain, const void *job)
{
    bool is_empty = ag_array_size(result->array) == 0;
    return is_empty || graph_check(g, dispatch(g->queue, domain, job)) ? result : NULL;
}

/* Indices as int64. A uint64 that is too large becomes the greatest, and so stays out of range. */
lazy *read_indices(graph *g, const char *name, const ag_array *indices);

/* NumPy's take and take_along_axis, on a checked axis, for int64 indices. One that is out of range
 * is wrapped unless the mode is to clip. The result may be *out itself. */
lazy *taken(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode, ag_array *const *out);
lazy *taken_along(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode,
                  ag_array *const *out);

#endif
