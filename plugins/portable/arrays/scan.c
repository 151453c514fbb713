/* Long lines are cut into segments, whose totals are scanned in the same way. */
#include "modules.h"

typedef struct scan_plan {
    arrays_module module;
    const char *kernel, *totals_kernel;
    scan_task task;
} scan_plan;

static void plan_tiles(scan_plan *p, int64_t tile)
{
    scan_task *task = &p->task;
    int64_t rows = tile / task->inner;
    bool is_long_sum = task->length >= tile && !task->multiplies;
    p->kernel = task->inner > 1 ? "scan_woven_tiles"
                : is_long_sum   ? "sum_along_tiles"
                                : "scan_tiles";
    p->totals_kernel = task->inner == 1 ? "total_tiles" : p->kernel;
    task->span = min_i64(task->length, rows);
    task->segments = divide_up(task->length, rows);
    task->items = (item_range){divide_up(task->outer, rows / task->span) * task->segments, 1};
}

/* Lines are cut only where there are too few to fill the device, or so long that rounding errors
 * would pile up. */
static void plan_lines(scan_plan *p, const ag_device *device)
{
    enum { SHORTEST_SPAN = 32, LONGEST_SPAN = 1 << 13, THREADS_PER_UNIT = 2048 };
    scan_task *task = &p->task;
    uint32_t group_size = usual_group_size(device);
    int64_t width = min_i64(SCAN_WIDTH(group_size), task->inner);
    int64_t lines = task->outer * divide_up(task->inner, width);
    int64_t threads = group_size == 1 ? 1 : (int64_t)device->compute_units * THREADS_PER_UNIT;
    int64_t span = divide_up(task->length, max_i64(threads / lines, 1));
    p->kernel = p->totals_kernel = "scan_lines";
    task->span = min_i64(max_i64(span, SHORTEST_SPAN), LONGEST_SPAN);
    task->segments = divide_up(task->length, task->span);
    task->items =
        items_of(device, lines * task->segments, min_i64(task->span, task->length) * width);
}

static ag_status launch(ag_context *context, const ag_scan_job *job, const scan_plan *p,
                        void *totals)
{
    return arrays_launch(
        context, p->module, p->task.writes_totals ? p->totals_kernel : p->kernel, p->task.items,
        ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer), BUFFER_ARGUMENT(job->output.buffer),
                  BUFFER_ARGUMENT(totals), VALUE_ARGUMENT(p->task)));
}

static ag_status scan_level(ag_context *context, const ag_scan_job *job, bool is_of_totals);

static ag_status scan_in_segments(ag_context *context, const ag_scan_job *job, scan_plan *p,
                                  scratches *scratch)
{
    ag_scan_job totals = *job;
    totals.length = p->task.segments;
    p->task.scanned = totals.outer * totals.length * totals.inner;
    int64_t bytes = p->task.scanned * total_bytes(p->module);
    TRY(scratches_add(context, scratch, 2 * bytes, &totals.input));
    totals.output = (ag_address){totals.input.buffer, bytes};
    p->task.writes_totals = true;
    TRY(launch(context, job, p, totals.input.buffer));
    TRY(scan_level(context, &totals, true));
    p->task.writes_totals = false;
    return launch(context, job, p, totals.input.buffer);
}

static ag_status scan_level(ag_context *context, const ag_scan_job *job, bool is_of_totals)
{
    enum { WIDEST_WOVEN_BYTES = 60 };
    const ag_type_info *type = ag_type(job->dtype);
    bool multiplies = job->combine == AG_REDUCE_MULTIPLY;
    bool is_scaled = multiplies && (type->kind == 'f' || type->kind == 'c');
    scan_plan p = {
        .module = {is_scaled ? PART_PRODUCTS : PART_SCAN,
                   type->kind == 'i' ? unsigned_of(type->bytes) : job->dtype},
        .task = {.input = job->input.offset,
                 .output = job->output.offset,
                 .outer = job->outer,
                 .length = job->length,
                 .inner = job->inner,
                 .multiplies = multiplies,
                 .is_of_totals = is_of_totals},
    };
    uint32_t group_size = group_size_of(p.module, context->info);
    if (group_size > 1 && job->inner <= min_i64(WIDEST_WOVEN_BYTES / type->bytes, group_size))
        plan_tiles(&p, (int64_t)SCAN_ITEMS(total_bytes(p.module)) * group_size);
    else
        plan_lines(&p, context->info);
    if (p.task.segments == 1)
        return launch(context, job, &p, job->output.buffer);
    scratches scratch = {0};
    return scratches_release(context, &scratch, scan_in_segments(context, job, &p, &scratch));
}

ag_status portable_scan(ag_context *context, const ag_scan_job *job)
{
    return scan_level(context, job, false);
}
