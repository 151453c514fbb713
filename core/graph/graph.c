/* A call's beginning and end, and the arrays that it holds in between. */
#include "core/runtime/queue.h"
#include "lazy.h"
#include "work.h"

#include <stdlib.h>

/* A deferred queue is flushed when its graph has this many nodes, or this many arrays: a copy or a
 * repeated call adds no node. */
enum { MOST_DEFERRED_NODES = 1024, MOST_DEFERRED_STORAGES = 4096 };

/* It is also flushed when it alone keeps this much memory from the pool. */
enum { MOST_ORPHANED_BYTES = 256 << 20, SMALL_ARRAY_BYTES = 64 << 10 };

/* The last release of borrowed memory runs the caller's code, so it is made outside the lock. */
static void unlock(ag_queue *queue)
{
    pending_work *w = queue->work;
    storage *unused[16];
    size_t count;
    do {
        for (count = 0; w && w->depth == 0 && w->unused && count < ARRAY_LENGTH(unused); count++) {
            storage *s = unused[count] = w->unused;
            w->unused = s->next_unused == s ? NULL : s->next_unused;
            s->next_unused = NULL;
        }
        pthread_mutex_unlock(&queue->graph_lock);
        for (size_t i = 0; i < count; i++)
            storage_release(queue, unused[i]);
    } while (count == ARRAY_LENGTH(unused) && pthread_mutex_lock(&queue->graph_lock) == 0);
}

static ag_status flush_queue(ag_queue *queue)
{
    pthread_mutex_lock(&queue->graph_lock);
    ag_status status = work_flush(queue);
    unlock(queue);
    return status;
}

static void forget_schedules(ag_queue *queue)
{
    pthread_mutex_lock(&queue->graph_lock);
    work_forget_calls(queue->work);
    schedule_cache_clear(&queue->work->schedules);
    unlock(queue);
}

static void close_work(ag_queue *queue)
{
    work_clear(queue);
    work_discard_recording(queue->work);
    forget_schedules(queue);
    work_free_nodes(queue->work);
    free(queue->work);
}

static ag_status open_work(ag_queue *queue)
{
    static const pending_hooks hooks = {flush_queue, forget_schedules, close_work};
    TRY(queue_enter(queue));
    queue->work = calloc(1, sizeof *queue->work);
    queue->hooks = queue->work ? &hooks : NULL;
    return queue_leave(queue, queue->work ? AG_OK : FAIL_NO_MEMORY());
}

/* On other queues, a fault shows when the call's work is enqueued. */
static ag_status check_for_fault(ag_queue *queue)
{
    TRY(queue_enter(queue));
    return queue_leave(queue, AG_OK);
}

void graph_begin(graph *g, ag_queue *queue)
{
    pthread_mutex_lock(&queue->graph_lock);
    ag_status status = queue->work ? AG_OK : open_work(queue);
    *g = (graph){queue, queue->work, status, NULL};
    if (g->work && g->work->depth++ == 0 && queue->is_deferred)
        g->status = check_for_fault(queue);
}

static bool is_full(const pending_work *w)
{
    return w->list.node_count >= MOST_DEFERRED_NODES || w->storage_count >= MOST_DEFERRED_STORAGES;
}

static ag_status end_outermost_call(ag_queue *queue, ag_status status)
{
    pending_work *w = queue->work;
    if (!queue->is_deferred && status != AG_OK)
        work_clear(queue);
    else if (status == AG_OK && (!queue->is_deferred || w->must_flush || is_full(w)))
        status = work_flush(queue);
    w->outline = NULL;
    return status;
}

ag_status graph_end(graph *g, ag_status status)
{
    graph_keep_only(g, 0, NULL);
    if (g->work && --g->work->depth == 0)
        status = end_outermost_call(g->queue, status);
    unlock(g->queue);
    return status;
}

void graph_keep_only(graph *g, int count, lazy *const *kept)
{
    for (ag_array **link = &g->newest, *x; (x = *link);) {
        int place = 0;
        while (place < count && kept[place] != x)
            place++;
        if (place < count) {
            link = &x->older;
        } else {
            *link = x->older;
            ag_array_release(x);
        }
    }
}

ag_status graph_flush(graph *g)
{
    TRY(g->status);
    g->work->outline = NULL;
    graph_check(g, work_flush(g->queue));
    return g->status;
}

ag_status graph_settle(graph *g, const ag_array *x)
{
    TRY(g->status);
    g->work->outline = NULL;
    if (x->storage && x->storage->node != NO_NODE)
        TRY(graph_flush(g));
    return x->storage ? work_check_values(g->work, x->storage) : AG_OK;
}

bool graph_is_direct(const graph *g)
{
    return g->status == AG_OK && g->work->depth == 1 && !g->queue->is_deferred &&
           !g->work->recording;
}

lazy *lazy_array(graph *g, const ag_array *x)
{
    if (g->status != AG_OK)
        return NULL;
    ag_status status =
        x ? array_check_queue(x, g->queue) : FAIL(AG_ERR_ARGUMENT, "an array argument is NULL");
    return graph_check(g, status) ? x : NULL;
}

lazy *lazy_adopt(graph *g, ag_status made, ag_array *const *x)
{
    if (made == AG_OK) {
        (*x)->older = g->newest;
        g->newest = *x;
    }
    return graph_check(g, made) ? *x : NULL;
}

lazy *lazy_view(graph *g, const ag_array *view)
{
    ag_array *shared;
    return g->status == AG_OK ? lazy_adopt(g, array_share(view, &shared), &shared) : NULL;
}

static bool holds_much_alone(const pending_work *w)
{
    int64_t bytes = 0;
    for (int i = 0; i < w->storage_count; i++)
        if (w->storages[i]->memory && w->storages[i]->references == 1)
            bytes += w->storages[i]->bytes;
    return bytes > MOST_ORPHANED_BYTES;
}

lazy *lazy_empty(graph *g, ag_dtype dtype, int ndim, const int64_t *shape)
{
    if (g->status != AG_OK)
        return NULL;
    ag_array *x;
    ag_status status = array_new(g->queue, dtype, ndim, shape, &x);
    if (!g->queue->is_deferred || g->work->depth > 1)
        return lazy_adopt(g, status, &x);
    if (status == AG_ERR_NO_MEMORY && graph_flush(g) == AG_OK)
        status = array_new(g->queue, dtype, ndim, shape, &x);
    lazy *made = lazy_adopt(g, status, &x);
    bool is_large = made && made->storage && made->storage->bytes > SMALL_ARRAY_BYTES;
    return is_large && holds_much_alone(g->work) && graph_flush(g) != AG_OK ? NULL : made;
}

ag_status graph_end_with_handle(graph *g, lazy *x, ag_array **handle)
{
    ag_array *kept = ag_array_retain((ag_array *)x);
    ag_status status = graph_end(g, g->status);
    if (status == AG_OK)
        *handle = kept;
    else
        ag_array_release(kept);
    return status;
}

/* Leaves in each delivery that has an `out` the new array for it, held once more. */
static ag_status write_results(graph *g, int count, delivery *deliveries)
{
    delivery *end = deliveries + count;
    for (delivery *d = deliveries; d < end && g->status == AG_OK; d++) {
        if (!d->out)
            continue;
        lazy *x = d->value->is_weak ? lazy_cast(g, d->value, d->value->dtype) : d->value;
        if (x && *d->out)
            graph_check(g, array_check_output(*d->out, g->queue, x->dtype, x->ndim, x->shape));
        /* A write to one output must not change the value of the next. */
        x = *d->out ? lazy_cast(g, x, (*d->out)->dtype) : x;
        d->value = *d->out && count == 1 ? x : lazy_copy(g, x);
    }
    for (delivery *d = deliveries; d < end && g->status == AG_OK; d++)
        if (d->out && *d->out)
            graph_check(g, graph_assign(g, *d->out, d->value));
    for (delivery *d = deliveries; d < end; d++) {
        bool is_new = g->status == AG_OK && d->out && !*d->out;
        d->value = is_new ? ag_array_retain((ag_array *)d->value) : NULL;
    }
    return g->status;
}

ag_status deliver(graph *g, int count, delivery *deliveries)
{
    ag_status status = write_results(g, count, deliveries);
    if (g->work && g->work->depth == 1)
        g->work->deliveries = deliveries;
    status = graph_end(g, status);
    for (delivery *d = deliveries; d < deliveries + count; d++) {
        if (status == AG_OK && d->value && !*d->out)
            *d->out = (ag_array *)d->value;
        else
            ag_array_release((ag_array *)d->value);
    }
    return status;
}
