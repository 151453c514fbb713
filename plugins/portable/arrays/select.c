/* The values at a few ranks of each row, without sorting it. arrays_select.h has the method. */
#include "sort.h"

_Static_assert(MOST_RANKS == AG_MAX_RANKS, "the kernels hold all of a job's ranks");

static int floor_log2(int64_t n)
{
    return 63 - __builtin_clzl(n);
}

static ag_status select_in_segments(ag_context *context, const ag_sort_job *job,
                                    arrays_module module, select_task task, scratches *scratch)
{
    enum { KEPT_SHARE = 512 }; /* each key that is kept takes its place from one counter */
    int bytes = ag_type(job->dtype)->bytes;
    task.most_kept = job->length / KEPT_SHARE;
    ag_address selections, kept;
    TRY(scratches_add(context, scratch, job->rows * (int64_t)sizeof(selection), &selections));
    TRY(scratches_add(context, scratch, job->rows * task.most_kept * bytes, &kept));
    const item_range rows = {job->rows, 1}, segments = {job->rows * task.segments, 1};
    const ag_argument input = BUFFER_ARGUMENT(job->input.buffer);
    const ag_argument state = BUFFER_ARGUMENT(selections.buffer);
    TRY(arrays_launch(context, module, "begin_selection", rows,
                      ARGUMENTS(state, VALUE_ARGUMENT(task))));
    task.top = 8 * bytes;
    for (int width = task.first_width; task.top > 0; task.top -= width, width = task.width) {
        TRY(arrays_launch(
            context, module, "count_sought_digits", segments,
            ARGUMENTS(input, state, BUFFER_ARGUMENT(kept.buffer), VALUE_ARGUMENT(task))));
        TRY(arrays_launch(
            context, module, "narrow_selection", rows,
            ARGUMENTS(state, BUFFER_ARGUMENT(job->ranks.buffer), VALUE_ARGUMENT(task))));
    }
    if (task.order.sign)
        TRY(arrays_launch(context, module, "count_shared_keys", segments,
                          ARGUMENTS(input, state, VALUE_ARGUMENT(task))));
    return arrays_launch(
        context, module, "end_selection", (item_range){job->rows * job->rank_count, 1},
        ARGUMENTS(input, state, BUFFER_ARGUMENT(job->values.buffer), VALUE_ARGUMENT(task)));
}

/* Rows are cut where there are too few to fill the device, or one would keep a group too long. A
 * row has at most SELECT_BINS / 2 segments, as count_shared_keys needs. */
static void cut_rows(select_task *task, const ag_device *device)
{
    enum { SEGMENTS_PER_UNIT = 4, LONGEST_WHOLE = 1 << 14, SHORTEST_SPAN = 1 << 12 };
    enum { LONGEST_SPAN = 1 << 20 };
    int64_t groups =
        min_i64(max_i64(device->compute_units, 1) * SEGMENTS_PER_UNIT, SELECT_BINS / 2);
    int64_t share = divide_up(task->length, max_i64(groups / task->rows, 1));
    task->span = task->length <= LONGEST_WHOLE
                     ? task->length
                     : min_i64(divide_up(share, SHORTEST_SPAN) * SHORTEST_SPAN, LONGEST_SPAN);
    task->segments = divide_up(task->length, task->span);
}

ag_status select_ranks(ag_context *context, const ag_sort_job *job)
{
    int bytes = ag_type(job->dtype)->bytes;
    const arrays_module module = {PART_SELECT, unsigned_of(bytes)};
    select_task task = {
        .order = order_for(job->dtype, 8 * bytes),
        .input = job->input.offset,
        .ranks = job->ranks.offset,
        .values = job->values.offset,
        .rows = job->rows,
        .length = job->length,
        .rank_count = (int)job->rank_count,
        .first_width = SELECT_BITS,
        .width = floor_log2(SELECT_BINS / job->rank_count),
    };
    core->explain(context, "selecting");
    cut_rows(&task, context->info);
    if (task.segments == 1)
        return arrays_launch(context, module, "select_in_rows", (item_range){job->rows, 1},
                             ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer),
                                       BUFFER_ARGUMENT(job->ranks.buffer),
                                       BUFFER_ARGUMENT(job->values.buffer), VALUE_ARGUMENT(task)));
    scratches scratch = {0};
    return scratches_release(context, &scratch,
                             select_in_segments(context, job, module, task, &scratch));
}
