/* Selecting by a mask. */
#include "modules.h"
#include "plugins/portable/kernels/arrays/arrays_scatter_task.h"

/* Each group reads the counts of all, so there are no more than can run at once. Padding a long
 * result takes as many. */
static compact_task plan_compaction(const ag_device *device, const ag_compact_job *job)
{
    enum { GROUPS_PER_UNIT = 8, MOST_GROUPS = 2048, TILES_OF_ONE_GROUP = 4, HOST_TILES = 4096 };
    const uint32_t group_size = usual_group_size(device);
    const int64_t tile = (int64_t)group_size * COMPACT_ITEMS;
    const int64_t tiles = divide_up(max_i64(job->count, job->length), tile);
    int64_t groups = min_i64((int64_t)device->compute_units * GROUPS_PER_UNIT, MOST_GROUPS);
    groups = min_i64(groups, group_size == 1 ? tiles / HOST_TILES : tiles);
    groups = tiles <= TILES_OF_ONE_GROUP ? 1 : max_i64(groups, 1);
    return (compact_task){
        .mask = job->mask.offset,
        .source = job->source.offset,
        .output = job->output.offset,
        .count = job->count,
        .length = job->length,
        .span = divide_up(divide_up(job->count, tile), groups) * tile,
        .fill = {job->fill.bits[0], job->fill.bits[1]},
        .groups = (int)groups,
        .bytes = ag_type(job->dtype)->bytes,
        .has_source = job->source.buffer != NULL,
    };
}

static ag_status compact(ag_context *context, const ag_compact_job *job, scratches *scratch)
{
    const arrays_module module = {PART_COMPACT, AG_U64};
    const compact_task task = plan_compaction(context->info, job);
    const item_range groups = {task.groups, 1};
    ag_address counts = job->mask, source = task.has_source ? job->source : job->mask;
    if (task.groups > 1) {
        TRY(scratches_add(context, scratch, task.groups * (int64_t)sizeof(int64_t), &counts));
        TRY(arrays_launch(context, module, "count_picked", groups,
                          ARGUMENTS(BUFFER_ARGUMENT(job->mask.buffer),
                                    BUFFER_ARGUMENT(counts.buffer), VALUE_ARGUMENT(task))));
    }
    return arrays_launch(context, module, "move_picked", groups,
                         ARGUMENTS(BUFFER_ARGUMENT(job->mask.buffer),
                                   BUFFER_ARGUMENT(source.buffer),
                                   BUFFER_ARGUMENT(job->output.buffer),
                                   BUFFER_ARGUMENT(counts.buffer), VALUE_ARGUMENT(task)));
}

ag_status portable_compact(ag_context *context, const ag_compact_job *job)
{
    scratches scratch = {0};
    return scratches_release(context, &scratch, compact(context, job, &scratch));
}
