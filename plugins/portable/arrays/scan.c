/* Scans. A long line is cut into segments. Their tiles look back at each other in one launch where
 * they can; otherwise the segments' totals are written first, and scanned in the same way. */
#include "core/shared/cost.h"
#include "modules.h"

typedef struct scan_plan {
    arrays_module module;
    const char *kernel;
    enum { WHOLE_LINES, LOOKING_BACK, TOTALS_FIRST } method;
    scan_task task;
} scan_plan;

static void plan_tiles(scan_plan *p, int64_t tile)
{
    scan_task *task = &p->task;
    p->kernel = task->inner > 1 ? "scan_woven_tiles" : "scan_tiles";
    task->items = (item_range){divide_up(task->outer, tile / (task->length * task->inner)), 1};
}

static void plan_segments(scan_plan *p, const ag_device *device, uint32_t group_size)
{
    scan_task *task = &p->task;
    bool is_usual = task->inner == 1 && (!task->multiplies || p->module.part == PART_PRODUCTS);
    p->kernel = is_usual ? "scan_contiguous_segments" : "scan_segments";
    p->method = looks_back(device) ? LOOKING_BACK : TOTALS_FIRST;
    task->span =
        group_size / task->inner * SEGMENT_ITEMS(total_bytes(p->module), looks_back(device));
    task->segments = divide_up(task->length, task->span);
    task->items = (item_range){task->outer * task->segments, 1};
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
    p->kernel = "scan_lines";
    task->span = min_i64(max_i64(span, SHORTEST_SPAN), LONGEST_SPAN);
    task->segments = divide_up(task->length, task->span);
    task->items =
        items_of(device, lines * task->segments, min_i64(task->span, task->length) * width);
    p->method = task->segments > 1 ? TOTALS_FIRST : WHOLE_LINES;
}

static scan_plan plan_scan(const ag_device *device, const ag_scan_job *job)
{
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
                 .multiplies = multiplies},
    };
    uint32_t group_size = group_size_of(p.module, device);
    int64_t tile = (int64_t)SCAN_ITEMS(total_bytes(p.module)) * group_size;
    if (group_size == 1 || job->inner > min_i64(MOST_WOVEN_BYTES / type->bytes, group_size))
        plan_lines(&p, device);
    else if (job->length * job->inner <= tile)
        plan_tiles(&p, tile);
    else
        plan_segments(&p, device, group_size);
    return p;
}

/* One module serves both launches of a scan, so that the second cannot decline after the first. */
static ag_status launch(ag_context *context, const ag_scan_job *job, const job_ends *ends,
                        const scan_plan *p, void *totals)
{
    return arrays_launch_fused(context, ends, p->module, p->kernel, p->task.items,
                               ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer),
                                         BUFFER_ARGUMENT(job->output.buffer),
                                         BUFFER_ARGUMENT(totals), VALUE_ARGUMENT(p->task)));
}

/* The links are as arrays_scan_chain.h has them. */
static ag_status scan_looking_back(ag_context *context, const ag_scan_job *job,
                                   const job_ends *ends, scan_plan *p, scratches *scratch)
{
    enum { AHEAD_BYTES_PER_UNIT = 40 << 10 };
    p->task.ahead =
        (int)context->info->compute_units * AHEAD_BYTES_PER_UNIT / ag_type(job->dtype)->bytes;
    for (int64_t n = p->task.segments; n > 1; n = divide_up(n, subgroup_size(context->info)))
        p->task.links += n;
    int64_t bytes =
        8 * LINKS_START + job->outer * job->inner * p->task.links * 2 * total_bytes(p->module);
    ag_address links;
    TRY(scratches_add_links(context, p->module, scratch, bytes, bytes, &links));
    return launch(context, job, ends, p, links.buffer);
}

static ag_status scan_level(ag_context *context, const ag_scan_job *job, const job_ends *ends,
                            bool is_of_totals);

static ag_status scan_totals_first(ag_context *context, const ag_scan_job *job,
                                   const job_ends *ends, scan_plan *p, scratches *scratch)
{
    ag_scan_job totals = *job;
    totals.length = p->task.segments;
    p->task.scanned = totals.outer * totals.length * totals.inner;
    int64_t bytes = p->task.scanned * total_bytes(p->module);
    TRY(scratches_add(context, scratch, 2 * bytes, &totals.input));
    totals.output = (ag_address){totals.input.buffer, bytes};
    p->task.writes_totals = true;
    TRY(launch(context, job, ends, p, totals.input.buffer));
    TRY(scan_level(context, &totals, NULL, true));
    p->task.writes_totals = false;
    return launch(context, job, ends, p, totals.input.buffer);
}

static ag_status scan_level(ag_context *context, const ag_scan_job *job, const job_ends *ends,
                            bool is_of_totals)
{
    scan_plan p = plan_scan(context->info, job);
    p.task.is_of_totals = is_of_totals;
    if (p.method == WHOLE_LINES)
        return launch(context, job, ends, &p, job->output.buffer);
    scratches scratch = {0};
    return scratches_release(context, &scratch,
                             p.method == LOOKING_BACK
                                 ? scan_looking_back(context, job, ends, &p, &scratch)
                                 : scan_totals_first(context, job, ends, &p, &scratch));
}

ag_status portable_scan(ag_context *context, const ag_scan_job *job)
{
    return scan_level(context, job, NULL, false);
}

/* An end is written out for each of a thread's elements, so a costly one would make a huge kernel.
 * Where totals are taken first the prologue runs twice, and saves a store and two loads. */
static void choose_ends(const ag_device *device, const void *job, end_offer offers[END_COUNT])
{
    enum { MOST_COST = 64 };
    const scan_plan p = plan_scan(device, job);
    end_offer *prologue = &offers[0], *epilogue = &offers[EPILOGUE];
    double elements = (double)prologue->elements;
    double again = prologue->bytes + elements * prologue->cost / operations_per_byte(device);
    prologue->is_taken =
        prologue->cost <= MOST_COST &&
        (p.method != TOTALS_FIRST || again < 3 * elements * ag_type(p.module.dtype)->bytes);
    epilogue->is_taken = epilogue->cost <= MOST_COST && epilogue->reduction == END_MAPS;
}

static ag_status run_with_ends(ag_context *context, const void *job, const job_ends *ends)
{
    return scan_level(context, job, ends, false);
}

const fusing_family scan_fusing = {choose_ends, run_with_ends};
