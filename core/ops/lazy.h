/* Lazy values: elementwise work that is typed and broadcast now, and run when it is stored.
 *
 * Values live in a graph until it ends. A function that fails keeps its status in the graph and
 * returns NULL, and one that is given NULL passes it on: so calls nest, and the last one reports.
 */
#ifndef OPS_LAZY_H
#define OPS_LAZY_H

#include "core/base/number.h"
#include "core/runtime/array.h"

#include <anygpu/reduce.h>

/* What a kernel for a value would hold, at most. */
typedef struct lazy_cost {
    int nodes, inputs, scalars;
} lazy_cost;

typedef struct lazy {
    ag_op op;
    ag_dtype dtype;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    union {
        struct lazy *args[3];  /* NULL beyond the arity */
        const ag_array *array; /* AG_OP_INPUT */
        ag_scalar scalar;      /* AG_OP_SCALAR, unless it is weak */
        ag_number number;      /* AG_OP_SCALAR, if it is weak */
    };
    ag_array *owned; /* released with the graph */
    bool is_new;     /* `owned` is all of some memory that was made for this graph */
    bool is_weak;    /* a plain number, whose dtype is only its default */
    lazy_cost cost;
    unsigned visit; /* the last walk that reached it, and its place in that walk's program */
    int place;
    struct lazy *older;
} lazy;

typedef struct graph {
    ag_queue *queue;
    ag_status status; /* of the first failure */
    lazy *newest;
    unsigned walks;
    int used;
    lazy first_values[8]; /* so that small graphs allocate nothing */
} graph;

void graph_begin(graph *g, ag_queue *queue);

/* Frees the graph's values, and passes `status` through. */
ag_status graph_end(graph *g, ag_status status);

/* Frees every value that cannot be reached from the live ones, and the arrays that those own.
 * Gives the number of values that are left. */
size_t graph_collect(graph *g, size_t count, lazy *const *live);

/* Keeps a failure as the graph's own, and says whether the graph is still sound. */
bool graph_check(graph *g, ag_status status);

/* Borrows the array until the graph ends. */
lazy *lazy_array(graph *g, const ag_array *x);

/* Takes over the caller's reference, on failure too. */
lazy *lazy_adopt(graph *g, ag_array *x);

/* The same, for an array that was just made, and for a view of x. */
lazy *lazy_adopt_new(graph *g, ag_array *x);
lazy *lazy_view(graph *g, const lazy *x, ag_array *view);

/* A weak number. lazy_cast makes a 0-d value of one, and fails where it does not fit. */
lazy *lazy_number(graph *g, ag_number number);

/* The number as an array of this type and shape. */
lazy *lazy_fill(graph *g, ag_number number, ag_dtype dtype, int ndim, const int64_t *shape);

/* int64 values: `first` plus the sum of index times stride. */
lazy *lazy_ramp(graph *g, int ndim, const int64_t *shape, int64_t first, const int64_t *strides);

lazy *lazy_cast(graph *g, lazy *x, ag_dtype dtype);

/* An operation of the table, with NumPy's promotion. `b` is ignored by a unary one. Where all are
 * weak numbers the result is a 0-d value of their default type, as from a NumPy function. */
lazy *lazy_apply(graph *g, ag_op op, lazy *a, lazy *b);

/* The result's type where plugins have the operation on this one, or else AG_DTYPE_DEFAULT. */
ag_dtype native_result_type(ag_op op, ag_dtype dtype);

lazy *lazy_where(graph *g, lazy *condition, lazy *a, lazy *b);
lazy *lazy_angle(graph *g, lazy *x);

/* A bound that is NULL is left out, unless the graph has failed. */
lazy *lazy_clip(graph *g, lazy *x, lazy *min, lazy *max);

/* One node, of arguments that already have the right types. The others are built on this. */
lazy *lazy_node(graph *g, ag_op op, ag_dtype dtype, lazy *a, lazy *b, lazy *c);

static inline bool lazy_is_leaf(const lazy *x)
{
    return x->op == AG_OP_INPUT || x->op == AG_OP_SCALAR;
}

/* Writes x to `out`, by the public convention for results. */
ag_status lazy_store(graph *g, lazy *x, ag_array **out);

/* x as an array that the graph owns or borrows. It is computed once: x then is that array. */
ag_status lazy_force(graph *g, lazy *x, const ag_array **array);

/* The same, for nested calls: NULL after a failure. */
const ag_array *lazy_computed(graph *g, lazy *x);

/* As ag_reshape, which computes x first. */
lazy *lazy_reshape(graph *g, lazy *x, int ndim, const int64_t *shape);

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

/* As ag_sum and its kin, fused with the work that x stands for. */
ag_status lazy_reduce(graph *g, reduce_kind kind, lazy *x, const ag_reduce_options *options,
                      ag_array **out);

#endif
