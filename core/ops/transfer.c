/* Copies between the host and a device, and between queues. */
#include "compose.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"

#include <anygpu/create.h>
#include <anygpu/transfer.h>
#include <stdlib.h>

static size_t bytes_of(const ag_array *x)
{
    return (size_t)ag_array_size(x) * ag_type(x->dtype)->bytes;
}

static ag_status check_host_memory(const void *data, size_t bytes, ag_dtype dtype, int ndim,
                                   const int64_t *shape)
{
    size_t needed = (size_t)shape_size(ndim, shape) * ag_type(dtype)->bytes;
    if (bytes != needed)
        return FAIL(AG_ERR_ARGUMENT,
                    "a %s array of shape %s has %zu bytes, but the host's side has %zu",
                    ag_type(dtype)->name, shape_format(ndim, shape).text, needed, bytes);
    if (bytes)
        REQUIRE(data);
    return AG_OK;
}

/* The contiguous array that incoming bytes go to: the caller's own if it suits, or else a new one.
 */
static lazy *open_for_writing(graph *g, const ag_array *given, ag_dtype dtype, int ndim,
                              const int64_t *shape)
{
    if (given && !graph_check(g, array_check_output(given, g->queue, dtype, ndim, shape)))
        return NULL;
    if (!given || g->queue->is_recording || given->dtype != dtype || !given->storage ||
        !array_is_contiguous(given))
        return lazy_empty(g, dtype, ndim, shape);
    if ((given->storage->node != NO_NODE || given->storage->is_fixed) && graph_flush(g) != AG_OK)
        return NULL;
    return given->storage->is_lost ? lazy_empty(g, dtype, ndim, shape) : given;
}

/* x if it is contiguous, or else a copy that is, with its work enqueued. */
static lazy *open_for_reading(graph *g, lazy *x)
{
    if (!graph_check(g, graph_check_host(g, "reading an array's values", AFTER_THE_REPLAY)))
        return NULL;
    x = make_contiguous(g, x && x->is_weak ? lazy_copy(g, x) : x);
    return x && graph_check(g, graph_settle(g, x)) ? x : NULL;
}

static ag_status write_bytes(const ag_array *to, const void *data, bool blocking)
{
    ag_queue *queue = to->queue;
    ag_address at = array_address(to);
    if (bytes_of(to) == 0)
        return AG_OK;
    TRY(queue_enter(queue));
    if (queue->profile)
        profile_begin(queue);
    ag_status status =
        queue->slots->upload(queue->context.queue, &at, data, bytes_of(to), blocking);
    if (queue->profile && status == AG_OK)
        profile_end_transfer(queue, "upload", bytes_of(to));
    return queue_leave(queue, queue_note_wait(queue, status));
}

static ag_status read_bytes(const ag_array *from, void *data)
{
    ag_queue *queue = from->queue;
    ag_address at = array_address(from);
    if (bytes_of(from) == 0)
        return AG_OK;
    TRY(queue_enter(queue));
    if (queue->profile)
        profile_begin(queue);
    /* A copy to ordinary memory may itself wait, and so be the first to meet a fault. */
    ag_status status = queue->slots->download(queue->context.queue, data, &at, bytes_of(from));
    if (queue->profile && status == AG_OK)
        profile_end_transfer(queue, "download", bytes_of(from));
    return queue_leave(queue, queue_note_wait(queue, status));
}

static ag_status upload(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype, int ndim,
                        const int64_t *shape, bool blocking, ag_array **out)
{
    REQUIRE(queue);
    TRY(dtype_check(queue->context.info, dtype));
    TRY(shape_check(ndim, shape, dtype));
    TRY(check_host_memory(data, bytes, dtype, ndim, shape));
    if (!out)
        return AG_OK;
    graph g;
    graph_begin(&g, queue);
    if (!blocking)
        graph_check(&g, graph_check_host(&g, "ag_upload_async", "upload before each replay"));
    lazy *target = open_for_writing(&g, *out, dtype, ndim, shape);
    if (!target || !graph_check(&g, write_bytes(target, data, blocking)) || target == *out)
        return graph_end(&g, g.status);
    /* A recording keeps the values apart, and copies them at each replay. */
    return *out || queue->is_recording ? deliver_one(&g, target, out)
                                       : graph_end_with_handle(&g, target, out);
}

ag_status ag_upload(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype, int ndim,
                    const int64_t *shape, ag_array **out)
{
    return upload(queue, data, bytes, dtype, ndim, shape, true, out);
}

ag_status ag_upload_async(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype, int ndim,
                          const int64_t *shape, ag_array **out)
{
    return upload(queue, data, bytes, dtype, ndim, shape, false, out);
}

ag_status ag_download_async(const ag_array *x, void *data, size_t bytes)
{
    REQUIRE(x);
    TRY(check_host_memory(data, bytes, x->dtype, x->ndim, x->shape));
    graph g;
    graph_begin(&g, x->queue);
    lazy *packed = open_for_reading(&g, lazy_array(&g, x));
    return graph_end(&g, packed ? read_bytes(packed, data) : g.status);
}

ag_status ag_download(const ag_array *x, void *data, size_t bytes)
{
    TRY(ag_download_async(x, data, bytes));
    return ag_queue_wait(x->queue);
}

ag_status fetch(graph *g, lazy *x, void *data, size_t bytes)
{
    if (!(x = open_for_reading(g, x)))
        return g->status;
    TRY(check_host_memory(data, bytes, x->dtype, x->ndim, x->shape));
    TRY(read_bytes(x, data));
    TRY(queue_enter(g->queue));
    return queue_leave(g->queue, queue_wait_locked(g->queue));
}

/* Lies just before the caller's bytes, and keeps them aligned. */
typedef struct pinned_header {
    _Alignas(64) ag_queue *queue;
} pinned_header;

ag_status ag_pinned_alloc(ag_queue *queue, size_t bytes, void **data)
{
    REQUIRE(queue);
    REQUIRE(data);
    TRY(device_check_fork(queue->device));
    void *memory;
    if (bytes > PTRDIFF_MAX - sizeof(pinned_header))
        return FAIL(AG_ERR_NO_MEMORY, "%zu bytes cannot be pinned", bytes);
    bytes += sizeof(pinned_header);
    if (queue->slots->pinned_alloc)
        TRY(queue->slots->pinned_alloc(queue->context.device, bytes, &memory));
    else if (posix_memalign(&memory, _Alignof(pinned_header), bytes) != 0)
        return FAIL_NO_MEMORY();
    pinned_header *header = memory;
    header->queue = ag_queue_retain(queue);
    *data = header + 1;
    return AG_OK;
}

void ag_pinned_free(void *data)
{
    if (!data)
        return;
    pinned_header *header = (pinned_header *)data - 1;
    ag_queue *queue = header->queue;
    pthread_mutex_lock(&queue->lock);
    bool reachable = queue_settle(queue);
    pthread_mutex_unlock(&queue->lock);
    if (!queue->slots->pinned_alloc)
        free(header);
    else if (reachable)
        queue->slots->pinned_free(queue->context.device, header);
    ag_queue_release(queue);
}

static ag_status copy_across(const ag_array *to, const ag_array *from)
{
    size_t bytes = bytes_of(from);
    if (bytes == 0)
        return AG_OK;
    if (to->queue->device == from->queue->device) {
        TRY(queue_order_after(to->queue, from->queue));
        TRY(dispatch_copy(to->queue, array_address(to), array_address(from), bytes));
        /* Later work on the source's queue may overwrite it, or reuse its memory. */
        return queue_order_after(from->queue, to->queue);
    }

    void *staging = malloc(bytes);
    if (!staging)
        return FAIL_NO_MEMORY();
    ag_status status = ag_download(from, staging, bytes);
    if (status == AG_OK)
        status = write_bytes(to, staging, true);
    free(staging);
    return status;
}

ag_status ag_to_queue(const ag_array *x, ag_queue *queue, ag_array **out)
{
    REQUIRE(x);
    REQUIRE(queue);
    if (x->queue == queue || !out)
        return ag_copy(x, out);
    /* One queue's graph is never held while the other's is waited for. */
    ag_array *target = NULL, *packed = NULL;
    graph g;
    graph_begin(&g, queue);
    graph_check(&g, graph_check_host(&g, "a copy from another queue", "copy before each replay"));
    lazy *to = open_for_writing(&g, *out, x->dtype, x->ndim, x->shape);
    TRY(graph_end_with_handle(&g, to && to == *out ? lazy_view(&g, to) : to, &target));

    /* Two queues may wrap one memory. */
    graph_begin(&g, x->queue);
    lazy *from = array_overlaps(x, target) ? lazy_copy(&g, x) : lazy_view(&g, x);
    ag_status status = graph_end_with_handle(&g, open_for_reading(&g, from), &packed);
    if (status == AG_OK)
        status = copy_across(target, packed);
    ag_array_release(packed);
    if (status == AG_OK && !*out)
        *out = ag_array_retain(target);
    else if (status == AG_OK && target->storage != (*out)->storage)
        status = ag_copy(target, out);
    ag_array_release(target);
    return status;
}
