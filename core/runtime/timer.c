#include "timer.h"

#include "queue.h"

#include <time.h>

ag_status mark_time(ag_queue *queue, time_mark *mark)
{
    *mark = (time_mark){0};
    TRY(queue->slots->event_record_timed
            ? queue->slots->event_record_timed(queue->context.queue, &mark->event)
            : queue_wait_locked(queue));
    mark->seconds = seconds_now();
    return AG_OK;
}

ag_status marks_apart(const ag_queue *queue, time_mark from, time_mark to, double *seconds)
{
    const ag_plugin *slots = queue->slots;
    *seconds = to.seconds - from.seconds;
    if (!slots->event_record_timed)
        return AG_OK;
    TRY(device_check_fork(queue->device));
    TRY(slots->event_wait(queue->context.device, from.event));
    TRY(slots->event_wait(queue->context.device, to.event));
    return slots->event_elapsed(queue->context.device, from.event, to.event, seconds);
}

void mark_free(const ag_queue *queue, time_mark mark)
{
    if (queue->slots->event_record_timed && !queue->device->lost_in_fork)
        queue->slots->event_free(queue->context.device, mark.event);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
