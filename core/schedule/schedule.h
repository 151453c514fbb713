/* A schedule: the steps that compute a graph, and the plan of their memory. It depends on the
 * graph's structure and the device alone, so it serves every graph that is equal. */
#ifndef SCHEDULE_SCHEDULE_H
#define SCHEDULE_SCHEDULE_H

#include "core/graph/node.h"

/* It belongs to one queue, whose graph lock guards it. */
typedef struct schedule schedule;

ag_status schedule_new(ag_queue *queue, const node_list *list, schedule **made);
void schedule_retain(schedule *s);
void schedule_release(schedule *s); /* NULL is ignored */

bool schedule_serves(const schedule *s, const node_list *list);
int schedule_terminal_count(const schedule *s);

/* The host memory that it takes. */
size_t schedule_bytes(const schedule *s);

/* Whether it may be kept without counting its bytes. */
static inline bool schedule_is_small(const schedule *s)
{
    return schedule_bytes(s) <= 256 << 10;
}

/* Enqueues the steps. `memories` has each terminal's block, or NULL, and is left with the block of
 * its value. Blocks that no terminal keeps go back to the pool. After a failure, the terminals that
 * are held have the blocks that they had. */
ag_status schedule_run(ag_queue *queue, schedule *s, block **memories, const ag_scalar *scalars);

#endif
