/* Building a function out of others. As in graph.h, a failure stays in the graph and gives NULL. */
#ifndef OPS_COMPOSE_H
#define OPS_COMPOSE_H

#include "core/graph/lazy.h"

#include <anygpu/reduce.h>

/* For the body of a family of public functions, so that its checks are not copied into each one. */
#define SHARED_BODY __attribute__((noinline))

/* These need the graph to be `g`. One fails a builder whose arguments are all sound. The other
 * calls a public function, whose last parameter is its result, as if it were a builder. */
#define REFUSE(status, ...) ((void)graph_check(g, FAIL(status, __VA_ARGS__)), (lazy *)NULL)
#define CALL_PUBLIC(function, ...)                                                                 \
    __extension__({                                                                                \
        ag_array *made_ = NULL;                                                                    \
        ag_status status_ = g->status == AG_OK ? function(__VA_ARGS__, &made_) : g->status;        \
        lazy_adopt(g, status_, &made_);                                                            \
    })

/* The body of a public function whose one result is built in the graph `g`, on x's queue. */
#define RETURN_BUILT(x, built, out)                                                                \
    do {                                                                                           \
        REQUIRE(x);                                                                                \
        graph whole_, *g = &whole_;                                                                \
        graph_begin(g, (x)->queue);                                                                \
        return deliver_one(g, built, out);                                                         \
    } while (0)

/* promote.c: elementwise work, with NumPy's promotion. */

/* `b` is ignored by a unary operation. Where all are weak numbers the result is a 0-d array of
 * their default type, as from a NumPy function. */
lazy *lazy_apply(graph *g, ag_op op, lazy *a, lazy *b);

/* These need the graph to be `g`. */
#define APPLY(OP, a, b) lazy_apply(g, AG_OP_##OP, a, b)
#define APPLY1(OP, x) lazy_apply(g, AG_OP_##OP, x, NULL)

/* The result's type where plugins have the operation on this one, or else AG_DTYPE_DEFAULT. */
ag_dtype native_result_type(ag_op op, ag_dtype dtype);

lazy *lazy_where(graph *g, lazy *condition, lazy *a, lazy *b);
lazy *lazy_angle(graph *g, lazy *x);

/* From two real parts. An imaginary part that is not finite spoils the real one. */
lazy *lazy_complex(graph *g, lazy *real, lazy *imag);

/* float64 or complex128, as far as the device has them. */
ag_dtype in_double(const graph *g, ag_dtype dtype);

/* The type itself if it is real or complex, and else the first of those; and x in that type. */
ag_dtype inexact_type(const graph *g, ag_dtype dtype);
lazy *as_inexact(graph *g, lazy *x);

/* A bound that is NULL is left out, unless the graph has failed. */
lazy *lazy_clip(graph *g, lazy *x, lazy *min, lazy *max);

/* reduce.c */

typedef enum reduce_kind {
    REDUCE_SUM,
    REDUCE_PROD,
    REDUCE_MEAN,
    REDUCE_VAR,
    REDUCE_STD,
    REDUCE_ANY,
    REDUCE_ALL,
    REDUCE_COUNT_NONZERO,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
} reduce_kind;

/* As ag_sum and its kin. */
lazy *lazy_reduce(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options);

/* matmul.c */

lazy *lazy_matmul(graph *g, lazy *a, lazy *b);

/* sort.c */

/* Along the last axis. */
lazy *lazy_sort(graph *g, lazy *x);

/* transfer.c */

/* Downloads all of x, which waits. Every pending array that is held is computed on the way, so let
 * go of large temporaries first. */
ag_status fetch(graph *g, lazy *x, void *data, size_t bytes);

/* compose.c */

lazy *weak_integer(graph *g, int64_t value);
lazy *weak_real(graph *g, double value);

/* As fetch, for `what` a function needs. A queue that records refuses it, and names the remedy. */
ag_status fetch_for(graph *g, const char *what, const char *remedy, lazy *x, void *data,
                    size_t bytes);

/* Whether any of x is true, in the same way. False after a failure. */
bool fetch_any(graph *g, const char *what, const char *remedy, lazy *x);

/* Between these two, g holds what it makes apart. The end lets go of all of that but x, so that a
 * later fetch does not store the temporaries. */
graph scope_begin(graph *g);
lazy *scope_end(graph *g, graph outer, lazy *x);

/* The public functions of these names, with their defaults. */
lazy *lazy_concatenate(graph *g, lazy *a, lazy *b, int axis);
lazy *lazy_flip(graph *g, lazy *x, int axis);
lazy *lazy_cumsum(graph *g, lazy *x);
lazy *lazy_differences(graph *g, lazy *x, int axis);
lazy *lazy_argsort(graph *g, lazy *x);
lazy *lazy_search(graph *g, lazy *sorted, lazy *values, bool right);

/* 0 to count - 1, as int64. */
lazy *lazy_arange(graph *g, int64_t count);

/* Views. A negative axis counts back from the end: of the result, for with_axis. */
lazy *with_axis(graph *g, lazy *x, int axis);
lazy *with_trailing_axes(graph *g, lazy *x, int count);
lazy *at_index(graph *g, lazy *x, int axis, int64_t index);
lazy *in_range(graph *g, lazy *x, int axis, int64_t start, int64_t stop);
lazy *swap_axes(graph *g, lazy *x, int first, int second);
lazy *lazy_transpose(graph *g, lazy *x, const int *order);
lazy *lazy_diagonal(graph *g, lazy *x, int64_t offset, int first, int second);
lazy *lazy_broadcast(graph *g, lazy *x, int ndim, const int64_t *shape);

#define FIRST_AXES AG_ITEMS_(int, 0, 1, 2, 3, 4, 5, 6, 7)

/* Axis from[i] becomes axis to[i], and the others keep their order. */
lazy *lazy_move_axes(graph *g, lazy *x, int count, const int *from, const int *to);

/* To a checked shape of the same size. These are views where they can be, and else copies. */
lazy *lazy_reshape(graph *g, lazy *x, int ndim, const int64_t *shape);
lazy *as_vector(graph *g, lazy *x);
lazy *make_contiguous(graph *g, lazy *x);

/* As lazy_reduce, but the greatest of no values is 0, as suits magnitudes. */
lazy *reduce_or_zero(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options);
lazy *reduce_along(graph *g, reduce_kind kind, lazy *x, int axis, bool keepdims);

#endif
