#include "array.h"

#include "borrowed.h"
#include "queue.h"

#include <stdlib.h>

typedef struct handle {
    ag_array array;
    atomic_size_t references;
} handle;

/* Plans hold memory too, and only here, outside any slot, can they be dropped. */
static ag_status acquire(ag_queue *queue, uint64_t bytes, block **memory)
{
    TRY(queue_enter(queue));
    ag_status status = pool_acquire(queue, bytes, memory);
    int rounds = bytes <= queue->context.info->max_buffer_bytes ? 3 : 0; /* others refill it */
    while (status == AG_ERR_NO_MEMORY && rounds-- > 0) {
        queue_reclaim(queue);
        status = pool_acquire(queue, bytes, memory);
    }
    return queue_leave(queue, status);
}

ag_status array_new(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                    ag_array **array)
{
    TRY(dtype_check(queue->context.info, dtype));
    TRY(shape_check(ndim, shape, dtype));
    handle *h = malloc(sizeof *h);
    if (!h)
        return FAIL_NO_MEMORY();
    ag_array *x = &h->array;
    *x = (ag_array){.queue = queue, .dtype = dtype, .ndim = ndim};
    for (int d = 0; d < ndim; d++)
        x->shape[d] = shape[d];
    shape_contiguous_strides(ndim, shape, x->strides);

    uint64_t bytes = (uint64_t)shape_size(ndim, shape) * ag_type(dtype)->bytes;
    ag_status status = bytes ? acquire(queue, bytes, &x->block) : AG_OK;
    if (status != AG_OK) {
        free(h);
        return status;
    }
    atomic_init(&h->references, 1);
    queue_hold(queue);
    *array = x;
    return AG_OK;
}

ag_status array_share(const ag_array *x, ag_array **array)
{
    handle *h = malloc(sizeof *h);
    if (!h)
        return FAIL_NO_MEMORY();
    h->array = *x;
    atomic_init(&h->references, 1);
    if (x->block)
        atomic_fetch_add_explicit(&x->block->references, 1, memory_order_relaxed);
    queue_hold(x->queue);
    *array = &h->array;
    return AG_OK;
}

ag_array *ag_array_retain(ag_array *x)
{
    if (x)
        atomic_fetch_add_explicit(&((handle *)x)->references, 1, memory_order_relaxed);
    return x;
}

static void release_block(ag_queue *queue, block *b)
{
    if (b->is_borrowed) {
        borrowed_retire(queue, b);
        return;
    }
    pthread_mutex_lock(&queue->lock);
    pool_release(queue, b);
    pthread_mutex_unlock(&queue->lock);
}

void ag_array_release(ag_array *x)
{
    handle *h = (handle *)x;
    if (!h || atomic_fetch_sub_explicit(&h->references, 1, memory_order_acq_rel) > 1)
        return;
    if (x->block && atomic_fetch_sub_explicit(&x->block->references, 1, memory_order_acq_rel) == 1)
        release_block(x->queue, x->block);
    queue_drop(x->queue);
    free(h);
}

ag_queue *ag_array_queue(const ag_array *x)
{
    return x ? x->queue : NULL;
}

ag_dtype ag_array_dtype(const ag_array *x)
{
    return x ? x->dtype : AG_DTYPE_DEFAULT;
}

int ag_array_ndim(const ag_array *x)
{
    return x ? x->ndim : 0;
}

const int64_t *ag_array_shape(const ag_array *x)
{
    return x ? x->shape : NULL;
}

const int64_t *ag_array_strides(const ag_array *x)
{
    return x ? x->strides : NULL;
}

int64_t ag_array_size(const ag_array *x)
{
    return x ? shape_size(x->ndim, x->shape) : 0;
}

static bool is_broadcast(const ag_array *x)
{
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] > 1 && x->strides[d] == 0)
            return true;
    return false;
}

bool ag_array_is_read_only(const ag_array *x)
{
    return x && ((x->block && x->block->is_read_only) || x->is_windowed || is_broadcast(x));
}

bool array_is_contiguous(const ag_array *x)
{
    int64_t expected = 1;
    for (int d = x->ndim - 1; d >= 0; d--) {
        if (x->shape[d] != 1 && x->strides[d] != expected)
            return false;
        expected *= x->shape[d];
    }
    return true;
}

/* The bytes from *first up to *end hold all of a non-empty array. */
static void byte_range(const ag_array *x, int64_t *first, int64_t *end)
{
    int bytes = ag_type(x->dtype)->bytes;
    *first = x->offset;
    *end = x->offset + bytes;
    for (int d = 0; d < x->ndim; d++)
        *(x->strides[d] < 0 ? first : end) += (x->shape[d] - 1) * x->strides[d] * bytes;
}

/* Whether different blocks may lie in one memory, and if so, how far b's starts after a's. */
static bool share_memory(const ag_array *a, const ag_array *b, int64_t *distance)
{
    const ag_plugin *slots = a->queue->slots;
    if ((!a->block->is_borrowed && !b->block->is_borrowed) || slots != b->queue->slots)
        return false;
    void *a_handle, *b_handle;
    bool are_addresses = slots->buffer_native(a->block->memory.buffer, &a_handle);
    slots->buffer_native(b->block->memory.buffer, &b_handle);
    *distance = (int64_t)((uintptr_t)b_handle - (uintptr_t)a_handle);
    return are_addresses || a_handle == b_handle;
}

bool array_overlaps(const ag_array *a, const ag_array *b)
{
    int64_t distance = 0;
    if (!a->block || !b->block || (a->block != b->block && !share_memory(a, b, &distance)) ||
        !ag_array_size(a) || !ag_array_size(b))
        return false;
    int64_t a_first, a_end, b_first, b_end;
    byte_range(a, &a_first, &a_end);
    byte_range(b, &b_first, &b_end);
    return a_first - b_end < distance && distance < a_end - b_first;
}

ag_status array_check_queue(const ag_array *x, const ag_queue *queue)
{
    if (x->queue == queue)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "an array belongs to another queue (on %s) than this work (on %s): copy it with "
                "ag_to_queue",
                x->queue->context.info->id, queue->context.info->id);
}

ag_status array_check_output(const ag_array *out, const ag_queue *queue, ag_dtype dtype, int ndim,
                             const int64_t *shape)
{
    TRY(array_check_queue(out, queue));
    if (!shape_equal(out->ndim, out->shape, ndim, shape))
        return FAIL(AG_ERR_SHAPE, "the result has shape %s, but the output has %s",
                    shape_format(ndim, shape).text, shape_format(out->ndim, out->shape).text);
    if (!dtype_casts_within_kind(dtype, out->dtype))
        return FAIL(AG_ERR_TYPE, "the result is %s, but the output is %s: cast it with astype",
                    ag_type(dtype)->name, ag_type(out->dtype)->name);
    if (is_broadcast(out))
        return FAIL(AG_ERR_ARGUMENT, "the output is a broadcast view, which repeats elements");
    if (out->is_windowed)
        return FAIL(AG_ERR_ARGUMENT,
                    "the output is a view of sliding windows, which share elements");
    if (out->block && out->block->is_read_only)
        return FAIL(AG_ERR_ARGUMENT, "the output is read-only: it was wrapped so, or with strides "
                                     "that may repeat elements");
    return AG_OK;
}
