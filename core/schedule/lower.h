/* Running a fused group as public jobs. This one lowering serves the packs' bytecode, the CPU's
 * interpreter, and plugins that have maths slots of their own. */
#ifndef SCHEDULE_LOWER_H
#define SCHEDULE_LOWER_H

#include "core/base/error.h"
#include "core/shared/group.h"

/* A group's jobs, with no addresses or scalars in them yet. It points at the group. */
typedef struct lowering lowering;

/* Whether the group is just one elementwise job, copy, gather or draw. Allocates nothing. */
bool group_is_one_job(const group *fused);

/* `order` is portable.so's plan for the group, whose order of sums the jobs follow; or NULL. */
ag_status lowering_new(const ag_device *device, const group *fused, const group_plan *order,
                       lowering **made);
void lowering_free(lowering *jobs);

int lowering_job_count(const lowering *jobs);

/* The host memory that it takes. */
size_t lowering_bytes(const lowering *jobs);

/* Needs the queue's lock, and may drop it for a while when memory runs out. Temporaries come from
 * the pool, and go back to it. */
ag_status lowering_run(ag_queue *queue, const lowering *jobs, const group_arguments *arguments);

/* For a queue that is rehearsing: asks for the kernel of the first job, if that is elementwise. */
void lowering_rehearse(ag_queue *queue, const lowering *jobs, const group_arguments *arguments);

#endif
