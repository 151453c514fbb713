/* Building an operation out of others, on lazy values. As in lazy.h, a failure stays in the graph
 * and gives NULL. */
#ifndef OPS_COMPOSE_H
#define OPS_COMPOSE_H

#include "lazy.h"

/* These need the graph to be `g`. */
#define APPLY(OP, a, b) lazy_apply(g, AG_OP_##OP, a, b)
#define APPLY1(OP, x) lazy_apply(g, AG_OP_##OP, x, NULL)

lazy *weak_integer(graph *g, int64_t value);
lazy *weak_real(graph *g, double value);

/* Views, which compute x first. A negative axis counts back from the end: of the result, for
 * with_axis. */
lazy *with_axis(graph *g, lazy *x, int axis);
lazy *at_index(graph *g, lazy *x, int axis, int64_t index);
lazy *in_range(graph *g, lazy *x, int axis, int64_t start, int64_t stop);
lazy *with_axes_swapped(graph *g, lazy *x, int first, int second);
lazy *as_vector(graph *g, lazy *x);

/* x as a C-contiguous array, which is a copy only where it must be. */
const ag_array *packed(graph *g, lazy *x);

/* A new C-contiguous array, with undefined contents. */
lazy *new_array(graph *g, ag_dtype dtype, int ndim, const int64_t *shape);

/* The same for a job's only result; but the caller's own array, where that is just such a one and
 * overlaps neither input. `out` and the inputs may be NULL. */
lazy *result_array(graph *g, ag_array *const *out, const ag_array *layout, const ag_array *input,
                   const ag_array *other_input);

/* The greatest of no values is 0 here, as suits magnitudes. */
lazy *reduced(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options);
lazy *reduced_along(graph *g, reduce_kind kind, lazy *x, int axis, bool keepdims);

/* Downloads all of x, which waits. */
ag_status fetch(graph *g, lazy *x, void *data, size_t bytes);

typedef struct delivery {
    lazy *value;
    ag_array **out;
} delivery;

#define DELIVERIES(...) AG_LIST(delivery, __VA_ARGS__)

/* Ends the graph, having stored all the values or, as far as can be foreseen, none. */
ag_status deliver(graph *g, int count, const delivery *deliveries);

#endif
