/* The kinds of pending work. Each function adds a node, and gives its value as a new C-contiguous
 * array. Arguments have been checked, and have the right types. graph.h says how failures pass. */
#ifndef GRAPH_LAZY_H
#define GRAPH_LAZY_H

#include "core/base/number.h"
#include "graph.h"
#include "node.h"

/* A weak number. lazy_cast makes a 0-d array of one, and fails where it does not fit. */
lazy *lazy_number(graph *g, ag_number number);

/* The same for a number that may differ in the next call, without changing the kernels. */
lazy *lazy_argument(graph *g, ag_number number);

/* The same where one of the call's formulas gives it. */
lazy *lazy_formula(graph *g, ag_number number, int id);

/* The number as an array of this type and shape. */
lazy *lazy_fill(graph *g, ag_number number, ag_dtype dtype, int ndim, const int64_t *shape);

/* int64 values: `first` plus the sum of index times stride. */
lazy *lazy_iota(graph *g, int ndim, const int64_t *shape, int64_t first, const int64_t *strides);

/* Random numbers, as the job would give them. A fresh draw takes the queue's next stream in place
 * of the job's, and so again whenever it is repeated or replayed. */
lazy *lazy_draw(graph *g, const ag_random_job *job, bool is_fresh, int ndim, const int64_t *shape);

/* Says that the last draw's seed (word 0) or stream (word 1) is the value of a formula. */
void graph_key_follows(graph *g, int word, int formula_id);

/* x's values as they are now, in a storage of their own. It costs nothing unless it is kept. */
lazy *lazy_copy(graph *g, lazy *x);

/* x itself if it has the type. */
lazy *lazy_cast(graph *g, lazy *x, ag_dtype dtype);

/* One operation, on arguments that broadcast. Those beyond its arity are NULL. */
lazy *lazy_map(graph *g, ag_op op, ag_dtype dtype, lazy *a, lazy *b, lazy *c);

/* The reduced axes, of which none is empty, stay with an extent of 1. */
lazy *lazy_combine(graph *g, ag_reduction kind, lazy *x, axis_set axes);

/* Whether x is large, and pending work on arrays far smaller than itself. On a GPU its total is
 * then best taken by rows, several of which share what a thread reads. */
bool is_on_many_pairs(graph *g, lazy *x);

/* A roll or a pad of x, which is not empty: see NODE_FOLD. `outside` may be NULL. */
lazy *lazy_fold(graph *g, lazy *x, fold_mode mode, const int64_t *shifts, const int64_t *shape,
                lazy *outside);

/* Parts of one type, side by side along an axis. `joined` gives the result's type and shape. */
lazy *lazy_join(graph *g, int count, lazy *const *parts, int axis, const ag_array *joined);

/* `first` and `indices` broadcast together: see NODE_GATHER. The indices are int32 or int64. */
lazy *lazy_gather(graph *g, lazy *first, lazy *indices, int64_t extent, int64_t stride,
                  fold_mode mode);

/* to[...] = from, of the same type, which broadcasts. `to` may be written. */
ag_status graph_assign(graph *g, const ag_array *to, lazy *from);

/* An array that a job reads, as it lies, and the address in the job that stands for it. */
typedef struct job_input {
    const ag_address *field;
    lazy *array;
} job_input;

/* An array that a job writes, which is C-contiguous. */
typedef struct job_result {
    const ag_address *field;
    ag_dtype dtype;
    int ndim;
    const int64_t *shape;
    result_memory memory;
} job_result;

#define JOB_INPUTS(...) AG_LIST(job_input, __VA_ARGS__)

/* A public job whose addresses are zeros. It is left out where its first result is empty. */
ag_status graph_add_job(graph *g, ag_domain domain, const void *job, int input_count,
                        const job_input *inputs, int result_count, const job_result *results,
                        lazy **values);

/* The same for a job with one result. */
lazy *lazy_job(graph *g, ag_domain domain, const void *job, int input_count,
               const job_input *inputs, job_result result);

/* Whether lazy_select can find so many ranks, and is quicker than sorting the rows. */
bool selection_pays(const ag_queue *queue, int64_t rows, int64_t length, int64_t rank_count);

/* A matrix of what each row of x would hold at some ranks, if it were sorted. Both are contiguous;
 * x is as a sort's job takes it, and the ranks are a vector of int64, which are clipped. */
lazy *lazy_select(graph *g, lazy *x, lazy *ranks);

/* What is known of an integer array without computing it. A bound may be infinite. */
typedef struct interval {
    double least, greatest;
} interval;

interval graph_bounds(graph *g, lazy *x);

/* For rewrites: the node that x is all of, or NULL. It is valid until the next node is added. */
const node *graph_node_of(const graph *g, lazy *x);
const node_list *graph_nodes(const graph *g);

/* The storage whose memory holds the values of all of x's storage: that one, or one that it is a
 * pending copy of. NULL if there is none. */
storage *graph_memory_of(const graph *g, lazy *x);

/* Whether x is pending as the conjugates of y's elements. They have one shape. */
bool graph_is_conjugate(const graph *g, lazy *x, lazy *y);

/* For rewrites: an operand of some node, as an array. */
lazy *lazy_operand(graph *g, operand view);

#endif
