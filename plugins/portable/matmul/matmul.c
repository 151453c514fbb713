/* Chooses a matmul kernel by the job's shape, and shares the work among groups. */
#include "modules.h"

#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "plugins/portable/kernels/matmul/matmul_task.h"

#include <stdlib.h>
#include <string.h>

/* The tuned kernel's sizes, for sums of 4, 8 and 16 bytes: a large tile, then a small one. */
static const matmul_tiling tilings[3][2] = {
    {{128, 8, 8, 8}, {64, 16, 4, 4}},
    {{128, 8, 8, 8}, {64, 8, 4, 4}},
    {{64, 4, 4, 4}, {32, 8, 2, 2}},
};

enum {
    MIN_TILED_SIDE = 17,      /* thinner products go without tiles */
    MIN_TUNED_WORK = 1 << 24, /* fewer multiplications do not repay a module of their own */
    MIN_HOST_WORK = 1 << 17,  /* nor fewer than these the waking of a thread */
    MIN_TILE_DEPTH = 256,     /* of a range of k, in a kernel with tiles */
    MIN_LANE_DEPTH = 16,      /* products that a lane adds, before it is worth having */
    MAX_LANE_DEPTH = 1 << 14, /* and the most, which bounds the rounding error of long sums */
    GROUPS_PER_UNIT = 8,      /* that keep a compute unit busy */
    COALESCED_THREADS = 32,   /* neighbours that should read neighbouring elements */
};

typedef struct matmul_plan {
    const ag_device *device;
    bool on_host;
    uint32_t group_size;
    matmul_form form;
    const char *kernel;
    int64_t units; /* of work for a group, over all ranges of k */
    matmul_task task;
    void *a, *b, *c;
} matmul_plan;

static matmul_matrix describe_matrix(const ag_operand *x, int batch_ndim)
{
    matmul_matrix matrix = {x->at.offset, x->strides[batch_ndim], x->strides[batch_ndim + 1], {0}};
    for (int axis = 0; axis < batch_ndim; axis++)
        matrix.batch[axis] = x->strides[batch_ndim - 1 - axis];
    return matrix;
}

static bool is_one(const ag_scalar *value, ag_dtype dtype)
{
    ag_scalar one = {{0}};
    char kind = ag_type(dtype)->kind;
    if (dtype == AG_F64 || dtype == AG_C128)
        one.f64[0] = 1;
    else if (kind == 'f' || kind == 'c')
        one.f32[0] = 1;
    else
        one.bits[0] = 1;
    return value->bits[0] == one.bits[0] && value->bits[1] == 0;
}

static matmul_task describe_task(const ag_matmul_job *job)
{
    matmul_task task = {
        .a = describe_matrix(&job->a, job->batch_ndim),
        .b = describe_matrix(&job->b, job->batch_ndim),
        .c = describe_matrix(&job->c, job->batch_ndim),
        .m = job->m,
        .n = job->n,
        .k = job->k,
        .batches = shape_size(job->batch_ndim, job->batch),
        .alpha = {job->alpha.bits[0], job->alpha.bits[1]},
        .beta = {job->beta.bits[0], job->beta.bits[1]},
        .lanes = 1,
        .batch_ndim = job->batch_ndim,
        .scales = !is_one(&job->alpha, job->c.dtype),
        .reads_c = job->reads_c,
    };
    for (int axis = 0; axis < job->batch_ndim; axis++)
        task.batch_shape[axis] = job->batch[job->batch_ndim - 1 - axis];
    return task;
}

static matmul_matrix transposed(matmul_matrix x)
{
    matmul_matrix result = x;
    result.row = x.column;
    result.column = x.row;
    return result;
}

/* Makes c's transpose from those of b and a, which swaps m and n. */
static void transpose_plan(matmul_plan *plan)
{
    const matmul_plan old = *plan;
    plan->a = old.b;
    plan->b = old.a;
    plan->task.a = transposed(old.task.b);
    plan->task.b = transposed(old.task.a);
    plan->task.c = transposed(old.task.c);
    plan->task.m = old.task.n;
    plan->task.n = old.task.m;
}

static bool is_closer(int64_t stride, int64_t other)
{
    return llabs(stride) < llabs(other);
}

static double count_work(const matmul_task *task)
{
    return (double)task->batches * (double)task->m * (double)task->n * (double)task->k;
}

static int64_t count_tiles(const matmul_task *task, int64_t rows, int64_t columns)
{
    return task->batches * divide_up(task->m, rows) * divide_up(task->n, columns);
}

/* Cuts k into about `wanted` ranges, whose length is a multiple of `grain`. */
static void split_k(matmul_task *task, int64_t wanted, int64_t grain)
{
    task->split_depth = divide_up(divide_up(task->k, max_i64(wanted, 1)), grain) * grain;
    task->splits = divide_up(task->k, task->split_depth);
}

static void share_tiles(matmul_plan *plan, int64_t rows, int64_t columns)
{
    int64_t tiles = count_tiles(&plan->task, rows, columns);
    split_k(&plan->task, 2 * (int64_t)plan->device->compute_units / tiles, MIN_TILE_DEPTH);
    plan->units = tiles * plan->task.splits;
}

/* Whether a matrix is made of aligned runs of `width` elements, along its rows or its columns. */
static bool has_packets(const matmul_matrix *x, bool along_rows, int64_t length, int width,
                        int element_bytes)
{
    bool aligned = x->offset / element_bytes % width == 0 && length % width == 0 &&
                   (along_rows ? x->row : x->column) % width == 0;
    for (int axis = 0; axis < MATMUL_BATCH_AXES; axis++)
        aligned = aligned && x->batch[axis] % width == 0;
    return aligned && (along_rows ? x->column : x->row) == 1;
}

static uint32_t threads_of(matmul_tiling tiling)
{
    return tiling.tile / tiling.patch_rows * (tiling.tile / tiling.patch_columns);
}

static bool tiling_fits(const matmul_plan *plan, matmul_tiling tiling)
{
    uint32_t row_bytes = tiling.tile * matmul_sum_bytes(plan->form.dtype) + PACKET_BYTES;
    return threads_of(tiling) <= plan->device->max_group_size &&
           4 * tiling.depth * row_bytes <= plan->device->local_memory_bytes &&
           count_tiles(&plan->task, tiling.tile, tiling.tile) <= INT32_MAX / threads_of(tiling);
}

static bool plan_tuned(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    if (plan->on_host || count_work(task) < MIN_TUNED_WORK || task->k > INT32_MAX)
        return false;
    matmul_form *form = &plan->form;
    int sum_bytes = matmul_sum_bytes(form->dtype), bytes = ag_type(form->dtype)->bytes;
    matmul_tiling large = tilings[sum_bytes / 8][0], small = tilings[sum_bytes / 8][1];
    bool fills_large = min_i64(task->m, task->n) > small.tile &&
                       count_tiles(task, large.tile, large.tile) >= plan->device->compute_units;
    matmul_tiling tiling = fills_large && tiling_fits(plan, large) ? large : small;
    if (!tiling_fits(plan, tiling))
        return false;

    int packet = PACKET_BYTES / sum_bytes;
    form->tiling = tiling;
    form->a_along_k = !is_closer(task->a.row, task->a.column);
    form->b_along_k = is_closer(task->b.row, task->b.column);
    bool fetches_packets =
        has_packets(&task->a, form->a_along_k, form->a_along_k ? task->k : task->m, packet,
                    bytes) &&
        has_packets(&task->b, !form->b_along_k, form->b_along_k ? task->k : task->n, packet, bytes);
    form->fetch_width = fetches_packets ? packet : 1;

    plan->kernel = "matmul_tuned";
    plan->group_size = threads_of(tiling);
    share_tiles(plan, tiling.tile, tiling.tile);
    task->c_packets =
        task->splits == 1 && !task->reads_c && has_packets(&task->c, true, task->n, packet, bytes);
    return true;
}

static void plan_tiles(matmul_plan *plan)
{
    if (is_closer(plan->task.c.row, plan->task.c.column))
        transpose_plan(plan);
    if (plan_tuned(plan))
        return;
    int bytes = matmul_sum_bytes(plan->form.dtype);
    plan->kernel = "matmul_tiles";
    share_tiles(plan, MATMUL_TILE_ROWS(plan->on_host, bytes),
                MATMUL_TILE_COLUMNS(plan->on_host, bytes));
}

/* Gives each of `items` sums of `depth` terms as many lanes as keep the reads coalesced and the
 * device busy. Returns the units of work that this makes. */
static int64_t share_lanes(matmul_plan *plan, int64_t items, int64_t depth, bool adjoin)
{
    int64_t threads = (int64_t)plan->device->compute_units * GROUPS_PER_UNIT * plan->group_size;
    int64_t wanted = min_i64(threads / items, depth / MIN_LANE_DEPTH);
    if (adjoin)
        wanted = max_i64(wanted, min_i64(COALESCED_THREADS, depth / 8));
    else if (items >= COALESCED_THREADS)
        wanted = min_i64(wanted, plan->group_size / COALESCED_THREADS);

    uint32_t lanes = 1;
    while (lanes < plan->group_size && 2 * (int64_t)lanes <= wanted)
        lanes *= 2;
    plan->task.lanes = lanes;
    plan->task.lanes_adjoin = adjoin;
    return divide_up(items, plan->group_size / lanes);
}

/* With m the longer side: a is the large operand, and should be read in the order that it lies. */
static void plan_without_tiles(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    if (task->n > task->m)
        transpose_plan(plan);
    bool along_k = task->k > 1 && (task->m == 1 || is_closer(task->a.column, task->a.row));
    int64_t run = MATMUL_RUN(plan->on_host, matmul_sum_bytes(plan->form.dtype));
    /* A GPU's threads go down a's columns together; the host needs a strip to do so. */
    if (plan->on_host ? !along_k && task->m >= run
                      : task->m > 1 && task->c.row == 1 && task->k == 1)
        transpose_plan(plan);
    bool strips = task->n > 1 && (plan->on_host || task->k >= MIN_LANE_DEPTH);
    plan->kernel = strips ? "matmul_strips" : "matmul_dots";

    int64_t items = count_tiles(task, 1, strips ? run : 1);
    int64_t units = share_lanes(plan, items, task->k, along_k);
    int64_t wanted = (int64_t)plan->device->compute_units * GROUPS_PER_UNIT / units;
    wanted = max_i64(wanted, divide_up(task->k, (int64_t)task->lanes * MAX_LANE_DEPTH));
    split_k(task, wanted, (int64_t)task->lanes * MIN_LANE_DEPTH * (plan->on_host ? 256 : 4));
    plan->units = divide_up(items * task->splits, plan->group_size / task->lanes);
}

static ag_status launch(ag_context *context, matmul_plan *plan, double work)
{
    int64_t most_groups = INT32_MAX / plan->group_size;
    if (plan->on_host) {
        most_groups = (int64_t)plan->device->compute_units * GROUPS_PER_UNIT;
        if (work < (double)most_groups * MIN_HOST_WORK)
            most_groups = (int64_t)(work / MIN_HOST_WORK) + 1;
    }
    plan->task.units_per_group = divide_up(plan->units, most_groups);
    const ag_argument arguments[] = {BUFFER_ARGUMENT(plan->a), BUFFER_ARGUMENT(plan->b),
                                     BUFFER_ARGUMENT(plan->c), VALUE_ARGUMENT(plan->task)};
    module_recipe recipe = matmul_recipe(&plan->form);
    return launch_groups(context, &recipe, plan->kernel,
                         divide_up(plan->units, plan->task.units_per_group), plan->group_size,
                         arguments, ARRAY_LENGTH(arguments));
}

/* Sums each range of k into `partial`, then gathers those into c. */
static ag_status launch_split(ag_context *context, matmul_plan *plan, void *partial)
{
    matmul_plan ranges = *plan;
    ranges.c = partial;
    ranges.task.c = (matmul_matrix){0};
    TRY(launch(context, &ranges, count_work(&plan->task)));

    int64_t sums = count_tiles(&plan->task, 1, 1);
    plan->a = plan->b = partial;
    plan->task.a = plan->task.b = (matmul_matrix){0};
    plan->form = matmul_baseline_form(plan->form.dtype);
    plan->kernel = "matmul_gather";
    plan->group_size = usual_group_size(plan->device);
    plan->units = share_lanes(plan, sums, plan->task.splits, false);
    return launch(context, plan, (double)sums * (double)plan->task.splits);
}

ag_status portable_matmul(ag_context *context, const ag_matmul_job *job)
{
    matmul_plan plan = {
        .device = context->info,
        .on_host = context->info->dialect == AG_DIALECT_HOST,
        .group_size = usual_group_size(context->info),
        .form = matmul_baseline_form(job->c.dtype),
        .task = describe_task(job),
        .a = job->a.at.buffer,
        .b = job->b.at.buffer,
        .c = job->c.at.buffer,
    };
    if (min_i64(job->m, job->n) >= MIN_TILED_SIDE)
        plan_tiles(&plan);
    else
        plan_without_tiles(&plan);
    if (plan.task.splits == 1)
        return launch(context, &plan, count_work(&plan.task));

    ag_scratch *partial;
    int64_t sums = count_tiles(&plan.task, 1, 1) * plan.task.splits;
    TRY(host->scratch_acquire(context, sums * matmul_sum_bytes(job->c.dtype), &partial));
    ag_status status = launch_split(context, &plan, partial->buffer);
    host->scratch_release(context, partial);
    return status;
}
