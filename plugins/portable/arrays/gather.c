/* Indexing by an array. */
#include "modules.h"

/* Whether each index picks a run of neighbours. */
static bool picks_runs(const gather_task *task)
{
    return task->inner_axes > 0 && task->inner[0].source_stride == 1 &&
           task->inner[0].index_stride == 0;
}

/* Whether the runs can be moved as elements of twice the size. */
static bool can_pair(const gather_task *task)
{
    int64_t parities = task->inner[0].extent | task->stride | task->outer.source_stride |
                       (task->source | task->output) / task->bytes;
    for (int d = 1; d < task->inner_axes; d++)
        parities |= task->inner[d].source_stride;
    return picks_runs(task) && task->bytes < 16 && parities % 2 == 0;
}

static void pair_elements(gather_task *task)
{
    task->bytes *= 2;
    task->items.count /= 2;
    task->inner[0].extent /= 2;
    task->stride /= 2;
    task->outer.source_stride /= 2;
    for (int d = 1; d < task->inner_axes; d++)
        task->inner[d].source_stride /= 2;
}

/* An item is then a thread's share of a run. A larger share spreads the wait for its index. */
static void set_runs_apart(gather_task *task, int own)
{
    enum { LEAST_THREADS = 32, MOST_ROUNDS = 4 };
    task->run = task->inner[0].extent;
    task->rounds = (int)min_i64(max_i64(task->run / own / LEAST_THREADS, 1), MOST_ROUNDS);
    task->items.count = task->items.count / task->run * divide_up(task->run, own * task->rounds);
    task->inner_axes--;
    for (int d = 0; d < task->inner_axes; d++)
        task->inner[d] = task->inner[d + 1];
}

static gather_axis axis_of(const ag_gather_job *job, int axis)
{
    return (gather_axis){job->shape[axis], job->source.strides[axis], job->indices.strides[axis]};
}

ag_status portable_gather(ag_context *context, const ag_gather_job *job)
{
    enum { WORK = 4, SHORTEST_RUN = 32 };
    const int own = GATHER_ITEMS(usual_group_size(context->info));
    gather_task task = {
        .items = items_of(context->info, shape_size(job->ndim, job->shape), WORK),
        .source = job->source.at.offset,
        .indices = job->indices.at.offset,
        .output = job->output.offset,
        .stride = job->stride,
        .extent = job->extent,
        .outer = axis_of(job, 0),
        .inner_axes = job->ndim - 1,
        .bytes = ag_type(job->source.dtype)->bytes,
        .wraps = job->wraps,
    };
    for (int d = 0; d < task.inner_axes; d++)
        task.inner[d] = axis_of(job, task.inner_axes - d);
    while (can_pair(&task))
        pair_elements(&task);
    if (own > 1 && picks_runs(&task) && task.inner[0].extent >= SHORTEST_RUN)
        set_runs_apart(&task, own);
    else
        task.items.batch *= own;
    return arrays_launch(context, (arrays_module){PART_GATHER, AG_U64},
                         task.run ? "gather_runs" : "gather", task.items,
                         ARGUMENTS(BUFFER_ARGUMENT(job->source.at.buffer),
                                   BUFFER_ARGUMENT(job->indices.at.buffer),
                                   BUFFER_ARGUMENT(job->output.buffer), VALUE_ARGUMENT(task)));
}
