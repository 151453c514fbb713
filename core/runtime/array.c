#include "array.h"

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
    if (status == AG_ERR_NO_MEMORY && bytes <= queue->context.info->max_buffer_bytes) {
        queue_trim(queue);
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
    ag_queue_retain(queue);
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
    ag_queue_retain(x->queue);
    *array = &h->array;
    return AG_OK;
}

ag_array *ag_array_retain(ag_array *x)
{
    if (x)
        atomic_fetch_add_explicit(&((handle *)x)->references, 1, memory_order_relaxed);
    return x;
}

void ag_array_release(ag_array *x)
{
    handle *h = (handle *)x;
    if (!h || atomic_fetch_sub_explicit(&h->references, 1, memory_order_acq_rel) > 1)
        return;
    if (x->block &&
        atomic_fetch_sub_explicit(&x->block->references, 1, memory_order_acq_rel) == 1) {
        pthread_mutex_lock(&x->queue->lock);
        pool_release(x->queue, x->block);
        pthread_mutex_unlock(&x->queue->lock);
    }
    ag_queue_release(x->queue);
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

bool array_overlaps(const ag_array *a, const ag_array *b)
{
    if (!a->block || a->block != b->block || !ag_array_size(a) || !ag_array_size(b))
        return false;
    int64_t a_first, a_end, b_first, b_end;
    byte_range(a, &a_first, &a_end);
    byte_range(b, &b_first, &b_end);
    return a_first < b_end && b_first < a_end;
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
    for (int d = 0; d < ndim; d++)
        if (shape[d] > 1 && out->strides[d] == 0)
            return FAIL(AG_ERR_ARGUMENT, "the output is a broadcast view, which repeats elements");
    return AG_OK;
}
