/* Points in a queue's work whose times are known: by the device's timer, or else the host's. */
#ifndef RUNTIME_TIMER_H
#define RUNTIME_TIMER_H

#include <anygpu/queue.h>

typedef struct time_mark {
    void *event;    /* if the plugin has timed events */
    double seconds; /* on the host's clock, when it was made */
} time_mark;

/* Needs the queue's lock. Waits for the queue, unless the plugin has timed events. */
ag_status mark_time(ag_queue *queue, time_mark *mark);

/* Waits for both marks. */
ag_status marks_apart(const ag_queue *queue, time_mark from, time_mark to, double *seconds);

void mark_free(const ag_queue *queue, time_mark mark);

/* On the host's monotonic clock. */
double seconds_now(void);

#endif
