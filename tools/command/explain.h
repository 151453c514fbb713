/* anygpu eval --explain: each step on stderr, with its time and its share of the bandwidth. */
#ifndef COMMAND_EXPLAIN_H
#define COMMAND_EXPLAIN_H

#include <anygpu/anygpu.h>

typedef struct explainer {
    const ag_device *device; /* NULL while steps are not shown */
    double copy_speed;       /* in bytes a second, or 0 where it could not be measured */
    bool is_timing_copies;
} explainer;

/* The profile function of the queue, whose data is an explainer that starts zeroed. */
ag_profile_fn explain_step;

/* Times a copy and names the device. The queue's later steps are shown. */
void explain_begin(explainer *e, ag_queue *queue);

#endif
