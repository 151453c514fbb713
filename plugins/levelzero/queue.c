/* A queue is an immediate command list. Where the driver cannot keep one in order, barriers do. */
#include "core/shared/dlpack.h"
#include "levelzero.h"

#include <stdlib.h>

static ag_status create_list(levelzero_queue *queue)
{
    const levelzero_device *d = queue->device;
    ze_command_queue_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = d->compute_ordinal,
        .flags = queue->is_in_order ? QUEUE_FLAG_IN_ORDER : 0,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
    };
    return ZE_CALL(CommandListCreateImmediate, d->context, d->handle, &desc, &queue->list);
}

/* `list` is the caller's, which cannot be asked whether it is in order, or NULL. */
static ag_status open_around(levelzero_device *device, ze_command_list_handle_t list, void **queue)
{
    levelzero_queue *q = calloc(1, sizeof *q);
    if (!q)
        return FAIL_NO_MEMORY();
    q->device = device;
    q->list = list;
    q->is_wrapped = q->is_shared = list != NULL;
    q->is_in_order = device->has_in_order_lists && !list;
    ag_status status = event_acquire(device, &q->drained);
    if (status == AG_OK && !list)
        status = create_list(q);
    if (status == AG_OK)
        *queue = q;
    else
        queue_close(q);
    return status;
}

ag_status queue_open(void *device, void **queue)
{
    return open_around(device, NULL, queue);
}

ag_status queue_wrap(void *device, const ag_native_queue *native, void **queue)
{
    return open_around(device, native->stream, queue);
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
    if (q->list && !q->is_wrapped)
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

ag_status queue_begin_command(levelzero_queue *queue)
{
    if (queue->needs_barrier || (queue->is_shared && !queue->is_in_order))
        TRY(append_barrier(queue, NULL));
    queue->needs_barrier = !queue->is_in_order;
    return AG_OK;
}

/* The barrier can wait for our next command only while no one else appends. With no memory for it,
 * the host waits: the command is on its way, and the core would send it again. */
ag_status queue_end_command(levelzero_queue *queue)
{
    if (!queue->is_shared || !queue->needs_barrier)
        return AG_OK;
    ag_status status = append_barrier(queue, NULL);
    return status == AG_ERR_NO_MEMORY ? queue_wait(queue) : status;
}

ag_status queue_native(void *queue, ag_native_queue *native)
{
    levelzero_queue *q = queue;
    native->stream = q->list;
    native->context = q->device->context;
    native->device = q->device->handle;
    native->dlpack_type = DLPACK_ONEAPI;
    q->is_shared = true;
    return queue_end_command(q);
}

static ag_status finish_draining(levelzero_queue *queue)
{
    TRY(event_wait(queue->device, queue->drained));
    TRY(ZE_CALL(EventHostReset, queue->drained->handle));
    queue->is_draining = false;
    return AG_OK;
}

static ag_status drain(levelzero_queue *queue)
{
    if (queue->device->has_in_order_lists)
        return ZE_CALL(CommandListHostSynchronize, queue->list, UINT64_MAX);
    if (queue->is_draining) /* a wait failed, and its signal must not pass for this one's */
        TRY(finish_draining(queue));
    TRY(append_barrier(queue, queue->drained->handle));
    queue->is_draining = true;
    return finish_draining(queue);
}

ag_status queue_wait(void *queue)
{
    levelzero_queue *q = queue;
    ag_status status = drain(q);
    if (status == AG_ERR_NO_MEMORY) /* the work goes on, and the core is about to free its memory */
        status = drain(q);
    if (status != AG_OK)
        return FAIL(AG_ERR_DEVICE, "%s", host->error_message());
    while (q->oldest_pending)
        retire_oldest(q);
    return AG_OK;
}

static ag_status append_timestamp(levelzero_queue *queue, levelzero_event *event)
{
    if (!event->ticks)
        TRY(pinned_alloc(queue->device, sizeof *event->ticks, (void **)&event->ticks));
    TRY(queue_begin_command(queue));
    return ZE_CALL(CommandListAppendWriteGlobalTimestamp, queue->list, event->ticks, event->handle,
                   0, NULL);
}

/* Appends a command that signals a new event: once `awaited` is done, or else all earlier work. The
 * queue holds the one reference. */
static ag_status append_event(levelzero_queue *queue, levelzero_event *awaited, bool is_timed)
{
    while (queue->oldest_pending &&
           ze.EventQueryStatus(queue->oldest_pending->handle) == ZE_RESULT_SUCCESS)
        retire_oldest(queue);

    levelzero_event *event;
    TRY(event_acquire(queue->device, &event));
    ag_status status =
        awaited ? ZE_CALL(CommandListAppendBarrier, queue->list, event->handle, 1, &awaited->handle)
        : is_timed ? append_timestamp(queue, event)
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

static ag_status record_event(levelzero_queue *q, bool is_timed, void **event)
{
    TRY(append_event(q, NULL, is_timed));
    atomic_fetch_add(&q->newest_pending->references, 1);
    *event = q->newest_pending;
    return AG_OK;
}

ag_status event_record(void *queue, void **event)
{
    return record_event(queue, false, event);
}

ag_status event_record_timed(void *queue, void **event)
{
    return record_event(queue, true, event);
}

ag_status queue_wait_event(void *queue, void *event)
{
    return append_event(queue, event, false);
}
