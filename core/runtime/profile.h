/* Timing each step of a queue. The profiler listens to the queue's trace, marks the time around
 * each step, and reports it once the device has run it. All but opening need the queue's lock. */
#ifndef RUNTIME_PROFILE_H
#define RUNTIME_PROFILE_H

#include <anygpu/queue.h>

/* Gives a new queue a profile, if its options or ANYGPU_PROFILE ask for one. */
ag_status profile_open(ag_queue *queue, const ag_queue_options *options);

/* The rest are for a queue that has one. */

void profile_close(ag_queue *queue);

/* In a child, forgets the steps that the parent will report. */
void profile_after_fork(ag_queue *queue);

/* Around a step. Its bytes count for the last thing that it traces. */
void profile_begin(ag_queue *queue);
void profile_end(ag_queue *queue, uint64_t bytes);

/* Before the device is given any work. If a step's first work is one of our kernels, its time
 * starts here, and so leaves out compiling and planning. */
void profile_note_work(ag_queue *queue, bool is_kernel);

/* Ends a step that is not traced. */
void profile_end_transfer(ag_queue *queue, const char *direction, uint64_t bytes);

/* Reports every step so far, waiting for them if it must. */
void profile_report(ag_queue *queue);

#endif
