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

/* Fails if a value is out of range: an integer as an index, or a real number from 0 to the extent.
 * It waits, and may let go of all that the graph holds. */
typedef ag_status range_search(graph *g, const ag_array *given, int64_t extent);

/* Makes that search, unless the same memory has passed one. */
ag_status check_range(graph *g, const ag_array *given, int64_t extent, range_search *search);

/* Indices as int32 or int64. A uint64 that is too large becomes the greatest, and so stays out of
 * range. */
lazy *read_indices(graph *g, const char *name, const ag_array *indices);

/* NumPy's take_along_axis, on a checked axis. An index that is out of range is wrapped, unless the
 * mode is to clip. */
lazy *take_along(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode);

/* The values at some int64 ranks, a vector, of each row of a matrix, whose rows are not empty. */
lazy *take_ranks(graph *g, lazy *rows, lazy *ranks);
/* The parameters after the array, as that reduction has them. The options point into `axes`. */
ag_status arg_reduction(call *c, reduce_kind kind, axis_list *axes, ag_reduce_options *options);

/* The parameters seed, stream and offset, in that order. */
ag_status arg_seeds(call *c, int first, ag_random_options *options);

#endif
