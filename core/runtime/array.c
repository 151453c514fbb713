#include "array.h"

#include "borrowed.h"
#include "queue.h"

#include <stdlib.h>

typedef struct handle {
    ag_array array;
    atomic_size_t references;
    bool is_first; /* it is part of a `first_handle` */
} handle;

/* A storage is allocated with its first handle, and they are freed together. */
typedef struct first_handle {
    storage storage;
    handle handle;
} first_handle;

static ag_array *open_handle(handle *h, bool is_first)
{
    atomic_init(&h->references, 1);
    h->is_first = is_first;
    queue_hold(h->array.queue);
    return &h->array;
}

static ag_status new_storage(const ag_array *x, int64_t start, int64_t bytes, ag_array **array)
{
    first_handle *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->storage = (storage){
        .references = 1, .start = start, .bytes = bytes, .node = NO_NODE, .leaf = NO_NODE};
    made->handle.array = *x;
    made->handle.array.storage = &made->storage;
    *array = open_handle(&made->handle, true);
    return AG_OK;
}

ag_status array_new_pending(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                            ag_array **array)
{
    TRY(dtype_check(queue->context.info, dtype));
    TRY(shape_check(ndim, shape, dtype));
    ag_array x = {.queue = queue, .dtype = dtype, .ndim = ndim};
    for (int d = 0; d < ndim; d++)
        x.shape[d] = shape[d];
    shape_contiguous_strides(ndim, shape, x.strides);
    int64_t bytes = shape_size(ndim, shape) * ag_type(dtype)->bytes;
    return bytes ? new_storage(&x, 0, bytes, array) : array_share(&x, array);
}

static ag_status give_memory(ag_queue *queue, storage *s)
{
    TRY(queue_enter(queue));
    return queue_leave(queue, queue_acquire(queue, s->bytes, &s->memory));
}

ag_status array_new(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                    ag_array **array)
{
    ag_array *x;
    TRY(array_new_pending(queue, dtype, ndim, shape, &x));
    ag_status status = x->storage ? give_memory(queue, x->storage) : AG_OK;
    if (status == AG_OK)
        *array = x;
    else
        ag_array_release(x);
    return status;
}

ag_status array_new_borrowed(const ag_array *x, block *memory, int64_t start, int64_t bytes,
                             bool is_read_only, ag_array **array)
{
    TRY(new_storage(x, start, bytes, array));
    storage *s = (*array)->storage;
    s->memory = memory;
    s->is_borrowed = true;
    s->is_fixed = true;
    s->is_read_only = is_read_only;
    return AG_OK;
}

ag_status array_share(const ag_array *x, ag_array **array)
{
    handle *h = malloc(sizeof *h);
    if (!h)
        return FAIL_NO_MEMORY();
    h->array = *x;
    if (x->storage)
        storage_retain(x->storage);
    *array = open_handle(h, false);
    return AG_OK;
}

ag_array *ag_array_retain(ag_array *x)
{
    if (x)
        atomic_fetch_add_explicit(&((handle *)x)->references, 1, memory_order_relaxed);
    return x;
}

void storage_release(ag_queue *queue, storage *s)
{
    if (atomic_fetch_sub_explicit(&s->references, 1, memory_order_acq_rel) > 1)
        return;
    if (s->is_borrowed) {
        borrowed_retire(queue, s->memory);
    } else if (s->memory) {
        pthread_mutex_lock(&queue->lock);
        pool_release(queue, s->memory);
        pthread_mutex_unlock(&queue->lock);
    }
    free(s);
}

void ag_array_release(ag_array *x)
{
    handle *h = (handle *)x;
    if (!h || atomic_fetch_sub_explicit(&h->references, 1, memory_order_acq_rel) > 1)
        return;
    ag_queue *queue = x->queue;
    storage *s = x->storage;
    if (!h->is_first)
        free(h); /* NOLINT(clang-analyzer-unix.Malloc): it loses track of is_first */
    if (s)
        storage_release(queue, s);
    queue_drop(queue);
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
    return x && ((x->storage && x->storage->is_read_only) || x->is_windowed || is_broadcast(x));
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

bool array_covers_storage(const ag_array *x)
{
    return !x->storage->is_borrowed && x->offset == 0 && array_is_contiguous(x) &&
           ag_array_size(x) * ag_type(x->dtype)->bytes == x->storage->bytes;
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

/* Whether two storages may lie in one memory, and if so, how far b's buffer starts after a's. */
static bool share_memory(const ag_plugin *slots, const storage *a, const storage *b,
                         int64_t *distance)
{
    *distance = 0;
    if (a == b || !(a->is_borrowed || b->is_borrowed) || !a->is_fixed || !b->is_fixed)
        return a == b;
    void *a_handle, *b_handle;
    bool are_addresses = slots->buffer_native(a->memory->memory.buffer, &a_handle);
    slots->buffer_native(b->memory->memory.buffer, &b_handle);
    *distance = (int64_t)((uintptr_t)b_handle - (uintptr_t)a_handle);
    return are_addresses || a_handle == b_handle;
}

bool storages_overlap(const ag_queue *queue, const storage *a, const storage *b)
{
    int64_t distance;
    return share_memory(queue->slots, a, b, &distance) &&
           a->start - (b->start + b->bytes) < distance && distance < a->start + a->bytes - b->start;
}

bool array_overlaps(const ag_array *a, const ag_array *b)
{
    int64_t distance;
    if (!ag_array_size(a) || !ag_array_size(b) || a->queue->slots != b->queue->slots ||
        !share_memory(a->queue->slots, a->storage, b->storage, &distance))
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

ag_status array_check_writable(const ag_array *out)
{
    if (is_broadcast(out))
        return FAIL(AG_ERR_ARGUMENT, "the output is a broadcast view, which repeats elements");
    if (out->is_windowed)
        return FAIL(AG_ERR_ARGUMENT,
                    "the output is a view of sliding windows, which share elements");
    if (out->storage && out->storage->is_read_only)
        return FAIL(AG_ERR_ARGUMENT, "the output is read-only: it was wrapped so, or with strides "
                                     "that may repeat elements");
    return AG_OK;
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
    return array_check_writable(out);
}
