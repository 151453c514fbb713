/* Replaying a recording through its plugin's graphs.
 *
 * Iterations first run one by one on the capture's queue. That compiles the kernels, and makes the
 * plans and the scratch memory. Once one has run with all its specialised kernels, the next would
 * only launch, so it can be captured. If it does anything else, the core replays from then on. */
#include "core/runtime/queue.h"
#include "recording.h"

#include <sys/param.h>

/* Launching a graph costs as much as two small kernels, so some hold many iterations. */
static const int iterations_of[CAPTURE_SIZES] = {1, 8, 64};
enum { MOST_LAUNCHES_A_GRAPH = 2048 };

/* A graph holds its numbers, and tells nobody of its steps. */
static bool can_capture(const ag_recording *r)
{
    const ag_queue *queue = r->queue;
    return r->capture.state != CAPTURE_REFUSED && queue->slots->capture_begin && !queue->trace &&
           r->draw_count == 0;
}

static uint64_t bytes_held_by(const ag_queue *queue)
{
    return queue->pool.bytes_in_use + queue->pool.bytes_pooled;
}

/* The recording's queue reports what the capture's has done as its own. */
static void count_as_own(ag_recording *r, uint64_t bytes_held)
{
    ag_queue *queue = r->queue, *own = r->capture.queue;
    pthread_mutex_lock(&queue->lock);
    queue->pool.bytes_in_use += bytes_held - r->capture.bytes_held;
    queue->pool.device_allocations += own->pool.device_allocations;
    queue->kernels_compiled += own->kernels_compiled;
    pthread_mutex_unlock(&queue->lock);
    own->pool.device_allocations = own->kernels_compiled = 0;
    r->capture.bytes_held = bytes_held;
}

void capture_close(ag_recording *r)
{
    ag_queue *queue = r->queue;
    if (r->capture.queue) {
        pthread_mutex_lock(&queue->lock);
        bool is_reachable = queue_settle(queue);
        pthread_mutex_unlock(&queue->lock);
        for (int size = 0; is_reachable && size < CAPTURE_SIZES; size++)
            if (r->capture.graphs[size])
                queue->slots->graph_free(queue->context.device, r->capture.graphs[size]);
        count_as_own(r, 0);
        queue_drop(r->capture.queue);
    }
    r->capture = (capture){.state = CAPTURE_REFUSED};
}

static void refuse(ag_recording *r)
{
    log_message(AG_LOG_INFO, "a recording is replayed step by step: %s", ag_error_message());
    capture_close(r);
}

/* An empty capture shows whether the driver has them at all. */
static ag_status open_capture(ag_recording *r)
{
    TRY(queue_open_private(r->queue, &r->capture.queue));
    const ag_queue *own = r->capture.queue;
    TRY(own->slots->capture_begin(own->context.queue));
    return own->slots->capture_end(own->context.queue, NULL);
}

static ag_status warm_up(ag_recording *r, int64_t *count)
{
    capture *c = &r->capture;
    if ((!c->queue && open_capture(r) != AG_OK) || queue_order_after(c->queue, r->queue) != AG_OK) {
        refuse(r);
        return AG_OK;
    }
    /* Arrays that move are mostly home again after an even number of iterations. */
    ag_status status = AG_OK;
    while (status == AG_OK && *count > 0 && c->state == CAPTURE_COLD) {
        int64_t iterations = MIN(*count, 2);
        c->queue->lacks_kernel = false;
        c->queue->work_count = 0;
        status = replay_actions(r, c->queue, iterations);
        *count -= iterations;
        c->launches = c->queue->work_count / iterations;
        if (status == AG_OK && !c->queue->lacks_kernel)
            c->state = CAPTURE_WARM;
    }
    count_as_own(r, bytes_held_by(c->queue));
    if (queue_order_after(r->queue, c->queue) != AG_OK)
        TRY(ag_queue_wait(c->queue));
    return status;
}

static ag_status try_capture(ag_recording *r, int size)
{
    ag_queue *own = r->capture.queue;
    const ag_plugin *slots = own->slots;
    TRY(slots->capture_begin(own->context.queue));
    own->is_capturing = true;
    own->has_spoilt_capture = false;
    ag_status status = replay_actions(r, own, iterations_of[size]);
    if (own->has_spoilt_capture)
        status = queue_check_uncaptured(own);
    own->is_capturing = false;
    ag_status ended =
        slots->capture_end(own->context.queue, status == AG_OK ? &r->capture.graphs[size] : NULL);
    return status == AG_OK ? ended : status;
}

/* Arrays that take turns with their memory may need more of it than the first iterations did. */
static ag_status capture_graph(ag_recording *r, int size)
{
    ag_queue *own = r->capture.queue;
    for (int tries = 0;; tries++) {
        own->bytes_wanted = 0;
        ag_status status = try_capture(r, size);
        if (status == AG_OK || own->bytes_wanted == 0 || tries > r->kept_count)
            return status;
        TRY(queue_enter(own));
        TRY(queue_leave(own, pool_grow(own, own->bytes_wanted)));
        count_as_own(r, bytes_held_by(own));
    }
}

static int largest_size(const ag_recording *r, int64_t count)
{
    int size = CAPTURE_SIZES - 1;
    while (size > 0 && (iterations_of[size] > count ||
                        r->capture.launches * iterations_of[size] > MOST_LAUNCHES_A_GRAPH))
        size--;
    return size;
}

ag_status capture_replay(ag_recording *r, int64_t *count)
{
    ag_queue *queue = r->queue;
    capture *c = &r->capture;
    if (can_capture(r) && c->state == CAPTURE_COLD)
        TRY(warm_up(r, count));
    while (*count > 0 && c->state == CAPTURE_WARM) {
        int size = largest_size(r, *count);
        if (!c->graphs[size] && capture_graph(r, size) != AG_OK) {
            refuse(r);
            break;
        }
        TRY(queue_enter(queue));
        TRY(queue_leave(queue, queue->slots->graph_launch(queue->context.queue, c->graphs[size])));
        *count -= iterations_of[size];
    }
    return AG_OK;
}
