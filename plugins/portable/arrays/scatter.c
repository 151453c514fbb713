/* Choosing how to scatter. Whichever way is taken depends on the job's sizes and type alone. */
#include "modules.h"
#include "plugins/portable/kernels/arrays/arrays_scatter_task.h"

_Static_assert((int)SCATTER_ASSIGN == AG_REDUCE_NONE && (int)SCATTER_MAXIMUM == AG_REDUCE_MAXIMUM,
               "a task takes the job's number");

typedef struct scatter_plan {
    ag_context *context;
    const ag_scatter_job *job;
    arrays_module module;
    void *indices; /* the job's, or their sorted copy */
    scatter_task task;
    scratches scratch;
} scatter_plan;

static const arrays_module mover = {PART_SCATTER, AG_U32};

/* A kernel takes the indices, the values, the target, `count` more buffers, and the task. */
static ag_status launch(scatter_plan *p, const char *kernel, int count, const ag_address *more)
{
    ag_argument arguments[6] = {BUFFER_ARGUMENT(p->indices),
                                BUFFER_ARGUMENT(p->job->values.at.buffer),
                                BUFFER_ARGUMENT(p->job->target.buffer)};
    for (int i = 0; i < count; i++)
        arguments[3 + i] = BUFFER_ARGUMENT(more[i].buffer);
    arguments[3 + count] = VALUE_ARGUMENT(p->task);
    return arrays_launch(p->context, p->module, kernel, p->task.items, 4 + count, arguments);
}

static void share_out(scatter_plan *p, int64_t items)
{
    p->task.items = items_of(p->context->info, items, p->job->width);
}

/* Threads take several items each, where there are many. A group that keeps its own sums takes
 * enough to repay that. */
static void share_out_terms(scatter_plan *p, int64_t items)
{
    enum { GROUPS_PER_UNIT = 8, ITEMS_PER_THREAD = 4, MANY = 1 << 20 };
    const ag_device *device = p->context->info;
    if (!p->task.group_sums) {
        share_out(p, items < MANY ? items : items / ITEMS_PER_THREAD);
        return;
    }
    int64_t groups = divide_up(items, max_i64(p->task.group_sums, usual_group_size(device)));
    p->task.items =
        (item_range){min_i64(groups, (int64_t)device->compute_units * GROUPS_PER_UNIT), 1};
}

/* Atomics on one address take turns, so many terms for few sums are added up by each group first.
 */
static void choose_group_sums(scatter_task *task, int64_t words)
{
    enum { FEWEST_REPEATS = 64 };
    task->group_sums =
        words <= GROUP_SUMS && task->count / FEWEST_REPEATS >= task->extent ? (int)words : 0;
}

static ag_status run_in_phases(scatter_plan *p, const char *kernel, int64_t scratch_bytes)
{
    enum { MOST_OF_ONE_GROUP = 2048 };
    scatter_task *task = &p->task;
    ag_address state;
    TRY(scratches_add(p->context, &p->scratch, scratch_bytes, &state));
    if (max_i64(task->count, task->extent / 2) * task->width <= MOST_OF_ONE_GROUP) {
        task->last_phase = PHASE_FINISH;
        task->items = (item_range){1, 1};
        return launch(p, kernel, 1, &state);
    }
    const int64_t width = task->combine ? task->width : 1;
    const int64_t items[] = {[PHASE_CLEAR] = task->extent * width,
                             [PHASE_COMPARE] = task->count * width,
                             [PHASE_WRITE] = task->combine ? task->count * width : 0,
                             [PHASE_FINISH] = task->extent * task->width};
    for (int phase = PHASE_CLEAR; phase <= PHASE_FINISH; phase++) {
        task->first_phase = task->last_phase = phase;
        share_out_terms(p, items[phase]);
        if (items[phase] > 0)
            TRY(launch(p, kernel, 1, &state));
    }
    return AG_OK;
}

/* Puts a sorted copy of the indices in their place, and gives the row that each came from. */
static ag_status sort_indices(scatter_plan *p, ag_address *order)
{
    scatter_task *task = &p->task;
    const int bytes = task->extent >> 31 ? 8 : 4;
    ag_sort_job sort = {.size = sizeof sort,
                        .dtype = unsigned_of(bytes),
                        .rows = 1,
                        .length = task->count,
                        .bits = 64 - __builtin_clzl((task->extent - 1) | 1)};
    TRY(scratches_add(p->context, &p->scratch, task->count * bytes, &sort.input));
    TRY(scratches_add(p->context, &p->scratch, task->count * bytes, &sort.values));
    TRY(scratches_add(p->context, &p->scratch, task->count * 8, &sort.positions));
    share_out(p, task->count);
    TRY(arrays_launch(p->context, mover, "write_keys", task->items,
                      ARGUMENTS(BUFFER_ARGUMENT(p->indices), BUFFER_ARGUMENT(sort.input.buffer),
                                VALUE_ARGUMENT(*task))));
    *order = sort.positions;
    p->indices = sort.values.buffer;
    task->indices = 0;
    task->index_bytes = bytes;
    return portable_sort(p->context, &sort);
}

static ag_status run_sorted(scatter_plan *p)
{
    enum { FEWEST_BLOCKS = 4 };
    scatter_task *task = &p->task;
    ag_address buffers[2];
    TRY(scratches_add(p->context, &p->scratch,
                      task->combine ? 2 * (task->count >> RUN_BITS) * task->width * task->bytes : 0,
                      &buffers[1]));
    TRY(sort_indices(p, &buffers[0]));
    task->writes_level = true;
    for (int64_t blocks = task->count >> RUN_BITS; task->combine && blocks > FEWEST_BLOCKS;
         blocks >>= RUN_BITS, task->levels++) {
        share_out(p, blocks * task->width);
        TRY(launch(p, "combine_runs", 2, buffers));
    }
    task->writes_level = false;
    share_out(p, task->count * task->width);
    return task->combine ? launch(p, "combine_runs", 2, buffers)
                         : launch(p, "assign_runs", 1, buffers);
}

/* Atomics that need a state for each place in the target suit one that is not far larger than the
 * work. Wide rows are better sorted, as one index then serves many elements. */
static ag_status run_with_repeats(scatter_plan *p)
{
    enum { SPARSEST = 16, SMALL_TARGET = 1 << 18, WIDE_ROW = 32 };
    scatter_task *task = &p->task;
    const ag_dtype dtype = p->module.dtype;
    const int64_t cells = task->extent * task->width;
    bool is_dense = task->count <= UINT32_MAX &&
                    (task->extent / SPARSEST <= task->count || cells <= SMALL_TARGET);
    if (task->combine == SCATTER_ASSIGN && is_dense)
        return run_in_phases(p, "assign_owners", 4 * task->extent);
    if (task->combine == SCATTER_ADD && (dtype == AG_F32 || dtype == AG_F64) && is_dense &&
        task->width < WIDE_ROW) {
        task->sum_bits = __builtin_clzl(task->count) - 1;
        choose_group_sums(task, cells * task->bytes / 4);
        return run_in_phases(p, "add_in_fixed_point", (4 * task->bytes + 4) * cells + 4);
    }
    if (task->combine == SCATTER_ADD && ag_type(dtype)->kind == 'u') {
        choose_group_sums(task, cells);
        if (task->group_sums)
            share_out_terms(p, task->count * task->width);
        return launch(p, task->group_sums ? "add_by_groups" : "combine_atomically", 0, NULL);
    }
    bool can_swap = dtype == AG_U32 || has_device_fences(p->context->info);
    if (task->combine >= SCATTER_MINIMUM && can_swap)
        return launch(p, "combine_atomically", 0, NULL);
    return run_sorted(p);
}

static ag_status run(scatter_plan *p)
{
    const ag_scatter_job *job = p->job;
    bool is_in_any_order = job->is_unique || (!job->combine && job->values.strides[0] == 0);
    if (usual_group_size(p->context->info) == 1) {
        share_out(p, job->count);
        p->task.items.batch = job->is_unique ? p->task.items.batch : job->count;
        return launch(p, "scatter_plainly", 0, NULL);
    }
    share_out(p, job->count * job->width);
    return is_in_any_order ? launch(p, "scatter_plainly", 0, NULL) : run_with_repeats(p);
}

ag_status portable_scatter(ag_context *context, const ag_scatter_job *job)
{
    const ag_type_info *type = ag_type(job->values.dtype);
    const uint64_t top_bit = 1UL << (8 * min_i64(type->bytes, 8) - 1);
    const bool is_float = type->kind == 'f';
    scatter_plan p = {
        .context = context,
        .job = job,
        .module = {PART_SCATTER, job->values.dtype},
        .indices = job->indices.at.buffer,
        .task = {.indices = job->indices.at.offset,
                 .values = job->values.at.offset,
                 .target = job->target.offset,
                 .count = job->count,
                 .extent = job->extent,
                 .width = job->width,
                 .row_stride = job->values.strides[0],
                 .column_stride = job->values.strides[1],
                 .sign = is_float ? top_bit : 0,
                 .flip = type->kind == 'u' ? 0 : top_bit,
                 .nans = is_float ? (1UL << (type->bytes == 4 ? 23 : 52)) - 1 : 0,
                 .index_bytes = ag_type(job->indices.dtype)->bytes,
                 .bytes = type->bytes,
                 .wraps = job->wraps,
                 .combine = job->combine},
    };
    if (job->combine == AG_REDUCE_NONE)
        p.module = mover;
    else if (job->combine >= AG_REDUCE_MINIMUM || type->kind == 'i')
        p.module.dtype = unsigned_of(type->bytes);
    return scratches_release(context, &p.scratch, run(&p));
}
