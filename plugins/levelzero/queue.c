/* A queue is an immediate command list. Where the driver cannot keep one in order, barriers do. */
#include "levelzero.h"

#include <stdlib.h>

ag_status queue_open(void *device, void **queue)
{
    levelzero_device *d = device;
    levelzero_queue *q = calloc(1, sizeof *q);
    if (!q)
        return FAIL_NO_MEMORY();
    q->device = d;
    ze_command_queue_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = d->compute_ordinal,
        .flags = d->has_in_order_lists ? QUEUE_FLAG_IN_ORDER : 0,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
    };
    ag_status status = event_acquire(d, &q->drained);
    if (status == AG_OK)
        status = ZE_CALL(CommandListCreateImmediate, d->context, d->handle, &desc, &q->list);
    if (status == AG_OK)
        *queue = q;
    else
        queue_close(q);
    return status;
}

static void retire_oldest(levelzero_queue *queue)
{
    levelzero_event *event = queue->oldest_pending;
    queue->oldest_pending = event->next;
    if (event->awaited)
        event_free(queue->device, event->awaited);
    event->awaited = NULL;
    event_free(queue->device, event);
}

void queue_close(void *queue)
{
    levelzero_queue *q = queue;
    while (q->oldest_pending) /* only after a fault */
        retire_oldest(q);
    if (q->list)
        ze.CommandListDestroy(q->list);
    if (q->drained)
        event_free(q->device, q->drained);
    free(q);
}

/* A barrier that waits for no event waits for all earlier commands. */
static ag_status append_barrier(levelzero_queue *queue, ze_event_handle_t signal)
{
    TRY(ZE_CALL(CommandListAppendBarrier, queue->list, signal, 0, NULL));
    queue->needs_barrier = false;
    return AG_OK;
}

ag_status queue_keep_order(levelzero_queue *queue)
{
    if (queue->needs_barrier)
        TRY(append_barrier(queue, NULL));
    queue->needs_barrier = !queue->device->has_in_order_lists;
    return AG_OK;
}

static ag_status drain(levelzero_queue *queue)
{
    if (queue->device->has_in_order_lists)
        return ZE_CALL(CommandListHostSynchronize, queue->list, UINT64_MAX);
    TRY(append_barrier(queue, queue->drained->handle));
    TRY(event_wait(queue->device, queue->drained));
    return ZE_CALL(EventHostReset, queue->drained->handle);
}

ag_status queue_wait(void *queue)
{
    levelzero_queue *q = queue;
    if (drain(q) != AG_OK)
        return FAIL(AG_ERR_DEVICE, "%s", host->error_message());
    while (q->oldest_pending)
        retire_oldest(q);
    return AG_OK;
}

/* Appends a barrier that signals a new event: once `awaited` is done, or else all earlier work. The
 * queue holds the one reference. */
static ag_status append_event(levelzero_queue *queue, levelzero_event *awaited)
{
    while (queue->oldest_pending &&
           ze.EventQueryStatus(queue->oldest_pending->handle) == ZE_RESULT_SUCCESS)
        retire_oldest(queue);

    levelzero_event *event;
    TRY(event_acquire(queue->device, &event));
    ag_status status =
        awaited ? ZE_CALL(CommandListAppendBarrier, queue->list, event->handle, 1, &awaited->handle)
                : append_barrier(queue, event->handle);
    if (status != AG_OK) {
        event_free(queue->device, event);
        return status;
    }
    if (awaited)
        atomic_fetch_add(&awaited->references, 1);
    event->awaited = awaited;
    *(queue->oldest_pending ? &queue->newest_pending->next : &queue->oldest_pending) = event;
    queue->newest_pending = event;
    return AG_OK;
}

ag_status event_record(void *queue, void **event)
{
    levelzero_queue *q = queue;
    TRY(append_event(q, NULL));
    atomic_fetch_add(&q->newest_pending->references, 1);
    *event = q->newest_pending;
    return AG_OK;
}

ag_status queue_wait_event(void *queue, void *event)
{
    return append_event(queue, event);
}
