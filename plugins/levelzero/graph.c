/* A graph is a regular command list, which a command queue of its own runs. Events put that in
 * order with the immediate list that launches it. */
#include "levelzero.h"

#include <stdlib.h>

enum { MAY_START, IS_DONE, WAS_AWAITED, GRAPH_EVENTS };

struct levelzero_graph {
    ze_command_list_handle_t list;
    ze_command_queue_handle_t runner;
    levelzero_event *events[GRAPH_EVENTS];
    bool is_used[GRAPH_EVENTS]; /* a list is to signal it, or has, and it is not yet reset */

    /* During the capture, what the queue had before. */
    ze_command_list_handle_t immediate_list;
    bool was_in_order;
};

void graph_free(void *device, void *graph)
{
    levelzero_graph *g = graph;
    if (g->runner) {
        ze.CommandQueueSynchronize(g->runner, UINT64_MAX);
        ze.CommandQueueDestroy(g->runner);
    }
    if (g->list)
        ze.CommandListDestroy(g->list);
    for (int i = 0; i < GRAPH_EVENTS && g->events[i]; i++)
        event_free(device, g->events[i]);
    free(g);
}

static ag_status open_list(levelzero_device *d, levelzero_graph *g)
{
    for (int i = 0; i < GRAPH_EVENTS; i++)
        TRY(event_acquire(d, &g->events[i]));
    ze_command_queue_desc_t runner = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                      .ordinal = d->compute_ordinal,
                                      .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    TRY(ZE_CALL(CommandQueueCreate, d->context, d->handle, &runner, &g->runner));
    ze_command_list_desc_t list = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = d->compute_ordinal};
    TRY(ZE_CALL(CommandListCreate, d->context, d->handle, &list, &g->list));
    return ZE_CALL(CommandListAppendBarrier, g->list, NULL, 1, &g->events[MAY_START]->handle);
}

ag_status capture_begin(void *queue)
{
    levelzero_queue *q = queue;
    levelzero_graph *g = calloc(1, sizeof *g);
    if (!g)
        return FAIL_NO_MEMORY();
    ag_status status = open_list(q->device, g);
    if (status != AG_OK) {
        graph_free(q->device, g);
        return status;
    }
    g->immediate_list = q->list;
    g->was_in_order = q->is_in_order;
    q->captured = g;
    q->list = g->list;
    q->is_in_order = q->needs_barrier = false;
    return AG_OK;
}

static ag_status close_list(const levelzero_graph *g)
{
    TRY(ZE_CALL(CommandListAppendBarrier, g->list, g->events[IS_DONE]->handle, 0, NULL));
    return ZE_CALL(CommandListClose, g->list);
}

ag_status capture_end(void *queue, void **graph)
{
    levelzero_queue *q = queue;
    levelzero_graph *g = q->captured;
    q->captured = NULL;
    q->list = g->immediate_list;
    q->is_in_order = g->was_in_order;
    q->needs_barrier = !q->is_in_order;
    ag_status status = graph ? close_list(g) : AG_OK;
    if (graph && status == AG_OK)
        *graph = g;
    else
        graph_free(q->device, g);
    return status;
}

/* A list may not be run again, nor its events reset, until its last run is over. */
static ag_status finish_last_run(levelzero_device *d, levelzero_graph *g)
{
    for (int i = 0; i < GRAPH_EVENTS; i++)
        if (g->is_used[i])
            TRY(event_wait(d, g->events[i]));
    if (g->is_used[IS_DONE])
        TRY(ZE_CALL(CommandQueueSynchronize, g->runner, UINT64_MAX));
    for (int i = 0; i < GRAPH_EVENTS; i++) {
        if (g->is_used[i])
            TRY(ZE_CALL(EventHostReset, g->events[i]->handle));
        g->is_used[i] = false;
    }
    return AG_OK;
}

ag_status graph_launch(void *queue, void *graph)
{
    levelzero_queue *q = queue;
    levelzero_graph *g = graph;
    TRY(finish_last_run(q->device, g));
    TRY(ZE_CALL(CommandListAppendBarrier, q->list, g->events[MAY_START]->handle, 0, NULL));
    g->is_used[MAY_START] = true;
    TRY(ZE_CALL(CommandQueueExecuteCommandLists, g->runner, 1, &g->list, NULL));
    g->is_used[IS_DONE] = true;
    ag_status status = ZE_CALL(CommandListAppendBarrier, q->list, g->events[WAS_AWAITED]->handle, 1,
                               &g->events[IS_DONE]->handle);
    g->is_used[WAS_AWAITED] = status == AG_OK;
    if (status == AG_OK)
        return AG_OK;
    /* The work is on its way, so the host keeps the order instead. */
    ag_status waited = event_wait(q->device, g->events[IS_DONE]);
    return status == AG_ERR_NO_MEMORY ? waited : status;
}
