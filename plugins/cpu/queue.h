/* A CPU queue does its work before each call returns, so it only keeps things for the next one. */
#ifndef CPU_QUEUE_H
#define CPU_QUEUE_H

#include "plugins/common/plan_cache.h"

typedef struct cpu_queue {
    plan_cache plans;
    char *workspace;
    int64_t workspace_bytes;
} cpu_queue;

ag_status queue_open(void *device, void **queue);
void queue_trim(void *queue);
void queue_close(void *queue);

/* Memory for the interpreter's blocks, aligned to a cache line and valid until the next call. */
ag_status queue_workspace(cpu_queue *queue, int64_t bytes, char **workspace);

#endif
