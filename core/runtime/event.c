/* Events: points in a queue's work, for the host or another queue to wait for. */
#include "queue.h"
#include "timer.h"

#include <stdlib.h>

struct ag_event {
    atomic_size_t references;
    ag_queue *queue;
    time_mark mark;  /* its time is only for one that is timed */
    bool has_handle; /* else the plugin has no such events, and the work was waited for */
    bool is_timed;
};

static ag_status record_locked(ag_queue *queue, ag_event *e)
{
    const ag_plugin *slots = queue->slots;
    e->has_handle = e->is_timed ? slots->event_record_timed != NULL : slots->event_record != NULL;
    return e->is_timed     ? mark_time(queue, &e->mark)
           : e->has_handle ? slots->event_record(queue->context.queue, &e->mark.event)
                           : queue_wait_locked(queue);
}

static ag_status record(ag_queue *queue, bool is_timed, ag_event **event)
{
    REQUIRE(queue);
    REQUIRE(event);
    TRY(queue_check_unrecorded(queue, "an event", AFTER_THE_REPLAY));
    TRY(ag_queue_flush(queue));
    ag_event *e = calloc(1, sizeof *e);
    if (!e)
        return FAIL_NO_MEMORY();
    e->is_timed = is_timed;
    ag_status status = queue_enter(queue);
    if (status == AG_OK)
        status = queue_leave(queue, record_locked(queue, e));
    if (status != AG_OK) {
        free(e);
        return status;
    }
    atomic_init(&e->references, 1);
    e->queue = ag_queue_retain(queue);
    *event = e;
    return AG_OK;
}

ag_status ag_event_record(ag_queue *queue, ag_event **event)
{
    return record(queue, false, event);
}

ag_status ag_event_record_timed(ag_queue *queue, ag_event **event)
{
    return record(queue, true, event);
}

ag_event *ag_event_retain(ag_event *event)
{
    if (event)
        atomic_fetch_add_explicit(&event->references, 1, memory_order_relaxed);
    return event;
}

void ag_event_release(ag_event *event)
{
    if (!event || atomic_fetch_sub_explicit(&event->references, 1, memory_order_acq_rel) > 1)
        return;
    ag_queue *queue = event->queue;
    if (event->has_handle && !queue->device->lost_in_fork)
        queue->slots->event_free(queue->context.device, event->mark.event);
    ag_queue_release(queue);
    free(event);
}

/* An event is waited for without the queue's lock, so that others can go on enqueueing. */
static ag_status note_wait(ag_queue *queue, ag_status status)
{
    if (status == AG_OK)
        return status;
    pthread_mutex_lock(&queue->lock);
    return queue_leave(queue, queue_note_wait(queue, status));
}

ag_status ag_event_query(ag_event *event, bool *done)
{
    REQUIRE(event);
    REQUIRE(done);
    ag_queue *queue = event->queue;
    TRY(device_check_fork(queue->device));
    if (event->has_handle)
        return note_wait(queue,
                         queue->slots->event_query(queue->context.device, event->mark.event, done));
    *done = true;
    return AG_OK;
}

ag_status ag_event_wait(ag_event *event)
{
    REQUIRE(event);
    ag_queue *queue = event->queue;
    TRY(device_check_fork(queue->device));
    if (!event->has_handle)
        return AG_OK;
    return note_wait(queue, queue->slots->event_wait(queue->context.device, event->mark.event));
}

ag_status ag_event_elapsed(ag_event *from, ag_event *to, double *seconds)
{
    REQUIRE(from);
    REQUIRE(to);
    REQUIRE(seconds);
    if (!from->is_timed || !to->is_timed)
        return FAIL(AG_ERR_ARGUMENT, "an event has no time: make it with ag_event_record_timed");
    if (from->queue->device != to->queue->device)
        return FAIL(AG_ERR_ARGUMENT, "the events are of two devices, whose timers do not agree");
    TRY(ag_event_wait(from));
    TRY(ag_event_wait(to));
    return marks_apart(to->queue, from->mark, to->mark, seconds);
}

ag_status ag_queue_wait_event(ag_queue *queue, ag_event *event)
{
    REQUIRE(queue);
    REQUIRE(event);
    TRY(queue_check_unrecorded(queue, "waiting for an event", "do that before the replay"));
    if (queue == event->queue)
        return AG_OK;
    if (queue->device != event->queue->device || !event->has_handle ||
        !queue->slots->queue_wait_event)
        return ag_event_wait(event);
    TRY(queue_enter(queue));
    return queue_leave(queue,
                       queue->slots->queue_wait_event(queue->context.queue, event->mark.event));
}

ag_status queue_order_after(ag_queue *later, ag_queue *earlier)
{
    if (later == earlier)
        return AG_OK;
    ag_event *event;
    TRY(ag_event_record(earlier, &event));
    ag_status status = ag_queue_wait_event(later, event);
    ag_event_release(event);
    return status;
}
