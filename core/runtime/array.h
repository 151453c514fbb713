/* Arrays inside the core: their layout, and the storage that their views share. */
#ifndef RUNTIME_ARRAY_H
#define RUNTIME_ARRAY_H

#include "core/base/dtype.h"
#include "core/base/shape.h"
#include "pool.h"

#include <anygpu/array.h>
#include <string.h>

enum { NO_NODE = -1 };

/* The elements of an array and of all its views. They are in `memory`, unless `node` says that
 * pending work will give them. The queue's graph lock guards the fields that change. */
typedef struct storage {
    atomic_size_t references;
    int64_t start, bytes; /* within its buffer; only a borrowed one starts after 0 */
    bool is_borrowed, is_read_only;

    block *memory;        /* NULL until it is first computed */
    atomic_bool is_fixed; /* others know its address, so it must keep its memory */
    bool is_lost;         /* the work that was to compute it failed, or is yet to be replayed */
    int node;             /* its value in the queue's graph, or NO_NODE */
    int leaf;             /* the node that stands for `memory` there, or NO_NODE */
    struct storage *next_unused;
    int recordings; /* that hold it */
    int kept_place; /* in the last of those to take it */

    /* If not 0, what `memory` holds was found to be valid indices for an axis of this extent, or
     * real numbers from 0 to it. */
    _Atomic int64_t checked_extent;
    _Atomic bool has_no_negative; /* among those indices */
} storage;

/* A copy on the stack, with its layout changed, serves as a view for as long as the original lives.
 * array_share makes a handle of one. */
struct ag_array {
    ag_queue *queue;
    storage *storage; /* NULL if it has no bytes, and for a weak number */
    int64_t offset;   /* in bytes */
    ag_dtype dtype;
    bool is_windowed; /* it is, or is a view of, windows that share elements */
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    int64_t strides[AG_MAX_DIMS];

    /* A plain number inside a call, whose dtype is only its default. */
    bool is_weak;
    bool is_argument; /* it may be another number in the next call */
    uint8_t formula;  /* that gives it then, if there is one: see graph/formulas.h */
    ag_number number;

    struct ag_array *older; /* among those that a call holds */
};

/* A new C-contiguous array that has no memory yet. Checks the type and the shape. */
ag_status array_new_pending(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                            ag_array **array);

/* The same with memory, whose contents are undefined. */
ag_status array_new(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                    ag_array **array);

/* The first handle on a borrowed block, which it takes over. `x` has all but the storage. */
ag_status array_new_borrowed(const ag_array *x, block *memory, int64_t start, int64_t bytes,
                             bool is_read_only, ag_array **array);

/* A new handle on the same storage, with the same layout. */
ag_status array_share(const ag_array *x, ag_array **array);

static inline void storage_retain(storage *s)
{
    atomic_fetch_add_explicit(&s->references, 1, memory_order_relaxed);
}

/* Takes the queue's lock. The last release of a borrowed one runs the caller's code. */
void storage_release(ag_queue *queue, storage *s);

bool array_is_contiguous(const ag_array *x);

/* Whether x is all of its storage, in C order. One that is borrowed never is. */
bool array_covers_storage(const ag_array *x);

/* Whether the two may have a byte in common. Wrapped arrays can, with different storages. */
bool array_overlaps(const ag_array *a, const ag_array *b);
bool storages_overlap(const ag_queue *queue, const storage *a, const storage *b);

static inline void storage_may_change(storage *s)
{
    atomic_store_explicit(&s->checked_extent, 0, memory_order_relaxed);
    atomic_store_explicit(&s->has_no_negative, false, memory_order_relaxed);
}

/* For an array with no pending work. The caller may write there. */
static inline ag_address array_address(const ag_array *x)
{
    if (!x->storage)
        return (ag_address){NULL, x->offset};
    storage_may_change(x->storage);
    return (ag_address){x->storage->memory->memory.buffer, x->offset};
}

/* The strides of x when it is broadcast over the last of `ndim` axes. */
static inline void array_broadcast_strides(const ag_array *x, int ndim, int64_t *strides)
{
    memset(strides, 0, AG_MAX_DIMS * sizeof *strides);
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] != 1)
            strides[ndim - x->ndim + d] = x->strides[d];
}

/* The part of x from `start` for `length` along one axis, unchecked. */
ag_array array_range(const ag_array *x, int axis, int64_t start, int64_t length);

ag_status array_swap_axes(const ag_array *x, int first, int second, ag_array **view);

/* Gives x a checked shape of the same size; false where that needs a copy. */
bool array_reshape_in_place(ag_array *x, int ndim, const int64_t *shape);

ag_status array_check_queue(const ag_array *x, const ag_queue *queue);

/* Whether the array may be written into at all. */
ag_status array_check_writable(const ag_array *out);

/* Whether a result of this type and shape may be written into the caller's array. */
ag_status array_check_output(const ag_array *out, const ag_queue *queue, ag_dtype dtype, int ndim,
                             const int64_t *shape);

#endif
