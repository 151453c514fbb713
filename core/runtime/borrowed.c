#include "borrowed.h"

#include "queue.h"

#include <stdlib.h>

void borrowed_retire(ag_queue *queue, block *unused)
{
    borrowed_block *b = (borrowed_block *)unused;
    pthread_mutex_lock(&queue->lock);
    b->has_event = !queue->device->lost_in_fork && !queue->fault[0] && queue->slots->event_record &&
                   queue->slots->event_record(queue->context.queue, &b->event) == AG_OK;
    if (!b->has_event)
        queue_settle(queue);
    *(queue->oldest_retired ? &queue->newest_retired->newer : &queue->oldest_retired) = b;
    queue->newest_retired = b;
    pthread_mutex_unlock(&queue->lock);
    borrowed_give_back(queue);
}

static bool is_done(ag_queue *queue, const borrowed_block *b)
{
    if (!b->has_event || queue->device->lost_in_fork || queue->fault[0])
        return true;
    bool done = false;
    if (queue->owners && queue->slots->event_query(queue->context.device, b->event, &done) == AG_OK)
        return done;
    return queue_settle(queue);
}

static borrowed_block *take_oldest_if_done(ag_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    borrowed_block *b = queue->oldest_retired;
    if (b && is_done(queue, b))
        queue->oldest_retired = b->newer;
    else
        b = NULL;
    pthread_mutex_unlock(&queue->lock);
    return b;
}

void borrowed_give_back(ag_queue *queue)
{
    for (borrowed_block *b; (b = take_oldest_if_done(queue)); free(b)) {
        if (!queue->device->lost_in_fork && b->has_event)
            queue->slots->event_free(queue->context.device, b->event);
        if (!queue->device->lost_in_fork && queue->slots->buffer_unwrap)
            queue->slots->buffer_unwrap(queue->context.device, b->block.memory.buffer);
        if (b->release)
            b->release(b->release_data);
    }
}
