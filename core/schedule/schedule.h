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
bool schedule_writes_terminal(const schedule *s, int which);

/* The host memory that it takes. */
size_t schedule_bytes(const schedule *s);

/* Whether it may be kept without counting its bytes. */
static inline bool schedule_is_small(const schedule *s)
{
    return schedule_bytes(s) <= 256 << 10;
}

typedef struct schedule_arguments {
    block **memories;      /* each terminal's, or NULL */
    const int64_t *shifts; /* NULL, or for each terminal the bytes to add to its addresses */
    const ag_scalar *scalars;
    /* NULL, or for each terminal a vacant block or NULL: its value goes there if it needs one. */
    block *const *offers;
} schedule_arguments;

/* Enqueues the steps, and leaves in `memories` the block of each terminal's value. Blocks that no
 * terminal keeps go back to the pool. After a failure, the terminals that are held have the blocks
 * that they had. */
ag_status schedule_run(ag_queue *queue, schedule *s, const schedule_arguments *arguments);

#endif
