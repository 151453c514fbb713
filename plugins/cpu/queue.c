#include "queue.h"

#include "buffers.h"

#include <stdlib.h>

ag_status queue_open(void *device, void **queue)
{
    (void)device;
    *queue = calloc(1, sizeof(cpu_queue));
    return *queue ? AG_OK : FAIL_NO_MEMORY();
}

static void drop_workspace(cpu_queue *queue)
{
    free(queue->workspace);
    queue->workspace = NULL;
    queue->workspace_bytes = 0;
}

void queue_trim(void *queue)
{
    plan_cache_clear(&((cpu_queue *)queue)->plans);
    drop_workspace(queue);
}

void queue_close(void *queue)
{
    queue_trim(queue);
    free(queue);
}

ag_status queue_workspace(cpu_queue *queue, int64_t bytes, char **workspace)
{
    if (bytes > queue->workspace_bytes) {
        drop_workspace(queue);
        queue->workspace = aligned_alloc(CACHE_LINE, whole_lines(bytes));
        if (!queue->workspace)
            return FAIL_NO_MEMORY();
        queue->workspace_bytes = bytes;
    }
    *workspace = queue->workspace;
    return AG_OK;
}
