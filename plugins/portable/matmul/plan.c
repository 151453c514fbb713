#include "plan.h"

#include "plugins/common/long_sums.h"
#include "plugins/common/operands.h"

enum {
    THIN_SIDE = 16,             /* a product with a side up to this is thin */
    MIN_THIN_TILE_SIDE = 4,     /* and one that is thinner still, */
    MIN_THIN_TILE_AREA = 256,   /* or smaller, */
    MIN_THIN_TILE_DEPTH = 8,    /* or shallower, goes without tiles */
    LEAST_WAVES_SAVED_IN = 10,  /* one, by leaving out a rim */
    DEEP_SIDE = 8,              /* the width of the tile whose threads share k, */
    MIN_DEEP_DEPTH = 1024,      /* and the k that it needs */
    DEEP_GROUPS = 3,            /* of those, that a compute unit runs at once */
    MIN_TUNED_WORK = 1 << 24,   /* fewer multiplications do not repay a module of their own */
    MOST_BRIEF_STEPS = 1 << 17, /* of k, in all of matmul_brief's tiles, full or not */
    MIN_TILE_DEPTH = 256,       /* of a range of k, in a kernel with tiles */
    SUMS_PER_UNIT = 1 << 15,    /* that the tiles running on a compute unit hold */
    MIN_LANE_DEPTH = 16,        /* products that a lane adds, before it is worth having */
    TUNED_ACCUMULATORS = 4,     /* claimed for the tuned kernel, which needs long ranges */
    COALESCED_THREADS = 32,     /* neighbours that should read neighbouring elements */
    SECTOR_THREADS = 8,         /* or so many, where more would leave compute units idle */
};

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

matmul_task describe_task(const ag_matmul_job *job)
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

matmul_plan plan_begin(ag_context *context, const ag_device *device, const ag_matmul_job *job)
{
    return (matmul_plan){
        .context = context,
        .device = device,
        .job = job,
        .on_host = device->dialect == AG_DIALECT_HOST,
        .group_size = usual_group_size(device),
        .form = matmul_baseline_form(job->c.dtype),
        .task = describe_task(job),
        .a = job->a.at.buffer,
        .b = job->b.at.buffer,
        .c = job->c.at.buffer,
    };
}

/* Many cards are 16 or more times slower with 64-bit numbers. */
double most_launch_work(const ag_device *device, ag_dtype dtype)
{
    int cost = ag_type(real_type_of(dtype))->bytes == 8 ? 16 : 1;
    cost *= is_complex_type(dtype) || ag_type(dtype)->kind != 'f' ? 4 : 1;
    return (double)((int64_t)1 << tiles_of(device)->launch_work_bits) * device->compute_units /
           cost;
}

static matmul_matrix transposed(matmul_matrix x)
{
    matmul_matrix result = x;
    result.row = x.column;
    result.column = x.row;
    return result;
}

void transpose_plan(matmul_plan *plan)
{
    const matmul_plan old = *plan;
    plan->is_transposed = !old.is_transposed;
    plan->a = old.b;
    plan->b = old.a;
    plan->task.a = transposed(old.task.b);
    plan->task.b = transposed(old.task.a);
    plan->task.c = transposed(old.task.c);
    plan->task.m = old.task.n;
    plan->task.n = old.task.m;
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

/* Splits k where the tiles alone would leave compute units idle, or its sums would drift. */
static void share_tiles(matmul_plan *plan, int64_t rows, int64_t columns, int64_t accumulators,
                        int64_t most_groups)
{
    int64_t tiles = count_tiles(&plan->task, rows, columns), units = plan->device->compute_units;
    int64_t at_once = units * min_i64(SUMS_PER_UNIT / (rows * columns), most_groups);
    int64_t least = long_sum_count_ranges(plan->job, accumulators);
    split_k(&plan->task, max_i64(least, tiles < units ? at_once / tiles : 1), MIN_TILE_DEPTH);
    plan->units = tiles * plan->task.splits;
}

bool has_packets(const matmul_matrix *x, bool along_rows, int64_t length, int width,
                 int element_bytes)
{
    bool aligned = x->offset / element_bytes % width == 0 && length % width == 0 &&
                   (along_rows ? x->row : x->column) % width == 0;
    for (int axis = 0; axis < MATMUL_BATCH_AXES; axis++)
        aligned = aligned && x->batch[axis] % width == 0;
    return aligned && (along_rows ? x->column : x->row) == 1;
}

static bool tiling_fits(const matmul_plan *plan, tile_kind kind)
{
    matmul_tiling tiling = matmul_tiling_of(plan->device, plan->form.dtype, kind);
    return matmul_tiling_suits(plan->device, plan->form.dtype, tiling) &&
           count_tiles(&plan->task, tiling.rows, tiling.columns) <=
               INT32_MAX / matmul_threads(tiling);
}

bool is_deep(const matmul_task *task)
{
    int64_t longer = max_i64(task->m, task->n), shorter = min_i64(task->m, task->n);
    return task->k >= MIN_DEEP_DEPTH && shorter > 1 &&
           shorter <= (longer > 2 * THIN_SIDE ? DEEP_SIDE : THIN_SIDE);
}

/* The largest tile that the product fills, and the device takes. TILE_KINDS if there is none. */
static tile_kind choose_tile(const matmul_plan *plan)
{
    const matmul_task *task = &plan->task;
    ag_dtype dtype = plan->form.dtype;
    matmul_tiling large = matmul_tiling_of(plan->device, dtype, LARGE);
    int64_t side = min_i64(task->m, task->n),
            small = matmul_tiling_of(plan->device, dtype, SMALL).rows;
    tile_kind kind = SMALL;
    if (is_deep(task))
        kind = task->n > DEEP_SIDE ? WIDE_DEEP : DEEP;
    else if (task->n <= THIN_SIDE && task->m > small)
        kind = THIN;
    else if (side > matmul_tiling_of(plan->device, dtype, MEDIUM).rows &&
             count_tiles(task, large.rows, large.columns) >= plan->device->compute_units)
        kind = LARGE;
    else if (side > small)
        kind = MEDIUM;
    while (kind < SMALL && !tiling_fits(plan, kind))
        kind++;
    return tiling_fits(plan, kind) ? kind : TILE_KINDS;
}

static bool can_have(const matmul_plan *plan, const module_recipe *recipe, const char *name)
{
    void *kernel;
    if (plan->role == PRODUCT_STAND_IN)
        return core->kernel_find_ready(plan->context, recipe, true, name, &kernel) == AG_OK;
    return plan->role != PRODUCT_ALONE || core->kernel_is_available(plan->context, recipe);
}

static bool is_available(const matmul_plan *plan, const matmul_form *form)
{
    module_recipe recipe = matmul_recipe(form);
    return can_have(plan, &recipe, "matmul_tuned");
}

/* Gives up as little of a form as leads to a module that is built, or can be: first a large tile,
 * then the packets, without which any order of a and b is read rightly. */
static bool settle_form(const matmul_plan *plan, tile_kind kind, matmul_form *form)
{
    if (is_available(plan, form))
        return true;
    if (kind >= (plan->role == PRODUCT_STAND_IN ? DEEP : THIN) || !tiling_fits(plan, MEDIUM))
        return false;
    form->tiling = matmul_tiling_of(plan->device, form->dtype, MEDIUM);
    if (is_available(plan, form))
        return true;
    *form = matmul_any_layout_form(plan->device, form->dtype);
    return is_available(plan, form);
}

static bool plan_tuned(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    if (plan->on_host || count_work(task) < MIN_TUNED_WORK || task->k > INT32_MAX / 2)
        return false;
    tile_kind kind = choose_tile(plan);
    if (kind == TILE_KINDS)
        return false;

    matmul_form wanted = plan->form, *form = &wanted;
    int packet = PACKET_BYTES / matmul_sum_bytes(form->dtype), bytes = ag_type(form->dtype)->bytes;
    form->tiling = matmul_tiling_of(plan->device, form->dtype, kind);
    form->a_along_k = !is_closer(task->a.row, task->a.column);
    form->b_along_k = is_closer(task->b.row, task->b.column);
    int64_t a_length = form->a_along_k ? task->k : task->m;
    int64_t b_length = form->b_along_k ? task->k : task->n;
    form->a_width = has_packets(&task->a, form->a_along_k, a_length, packet, bytes) ? packet : 1;
    form->b_width = has_packets(&task->b, !form->b_along_k, b_length, packet, bytes) ? packet : 1;
    const matmul_form best = wanted;
    if (!settle_form(plan, kind, form)) {
        if (plan->role == PRODUCT_ALONE)
            return false;
        wanted = best;
    }

    plan->form = wanted;
    plan->kernel = "matmul_tuned";
    plan->group_size = matmul_threads(form->tiling);
    /* Only the ranges of k decide the bits, and not the tiles. */
    const matmul_tiling *deciding = plan->role == PRODUCT_ALONE ? &form->tiling : &best.tiling;
    share_tiles(plan, deciding->rows, deciding->columns,
                max_i64(TUNED_ACCUMULATORS, deciding->teams),
                deciding->teams > 1 ? DEEP_GROUPS : GROUPS_PER_UNIT);
    plan->units = count_tiles(task, form->tiling.rows, form->tiling.columns) * task->splits;
    task->c_packets = has_packets(&task->c, true, task->n, packet, bytes);
    return true;
}

static void plan_baseline_tiles(matmul_plan *plan)
{
    int bytes = matmul_sum_bytes(plan->form.dtype);
    plan->kernel = "matmul_tiles";
    share_tiles(plan, MATMUL_TILE_ROWS(plan->on_host, bytes),
                MATMUL_TILE_COLUMNS(plan->on_host, bytes), MATMUL_TILE_DEPTH(plan->on_host, bytes),
                GROUPS_PER_UNIT);
}

/* Where tiles are few, a range of k that takes as long as a launch gets a group of its own. */
static bool plan_brief(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    int64_t tiles = count_tiles(task, MATMUL_BRIEF_SIDE, MATMUL_BRIEF_SIDE);
    if (plan->group_size != MATMUL_BRIEF_SIDE * MATMUL_BRIEF_SIDE ||
        count_work(task) >= MIN_TUNED_WORK ||
        (double)tiles * (double)max_i64(task->k, MATMUL_BRIEF_SIDE) > MOST_BRIEF_STEPS)
        return false;
    int64_t wanted = task->k > 2 * MIN_TILE_DEPTH ? 2 * plan->device->compute_units / tiles : 1;
    split_k(task, max_i64(wanted, long_sum_count_ranges(plan->job, 1)), MIN_TILE_DEPTH / 2);
    plan->kernel = "matmul_brief";
    plan->units = tiles * task->splits;
    return true;
}

/* Gives each of `items` sums of `depth` terms as many lanes as keep the reads coalesced and the
 * device busy. Returns the units of work that this makes. */
static int64_t share_lanes(matmul_plan *plan, int64_t items, int64_t depth, bool adjoin,
                           int64_t neighbours)
{
    int64_t threads = (int64_t)plan->device->compute_units * GROUPS_PER_UNIT * plan->group_size;
    int64_t wanted = min_i64(threads / items, depth / MIN_LANE_DEPTH);
    if (adjoin)
        wanted = max_i64(wanted, min_i64(COALESCED_THREADS, depth / 8));
    else if (items >= neighbours)
        wanted = min_i64(wanted, plan->group_size / neighbours);

    uint32_t lanes = 1;
    while (lanes < plan->group_size && 2 * (int64_t)lanes <= wanted)
        lanes *= 2;
    plan->task.lanes = lanes;
    plan->task.lanes_adjoin = adjoin;
    return divide_up(items, plan->group_size / lanes);
}

/* m is the longer side: so a is the large operand, and should be read in the order that it lies. */
static void plan_without_tiles(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    bool along_k = task->k > 1 && (task->m == 1 || is_closer(task->a.column, task->a.row));
    int64_t run = MATMUL_RUN(plan->on_host, matmul_sum_bytes(plan->form.dtype));
    /* The host needs a strip to go down a's columns. Elsewhere neighbouring threads do that, and
     * take strips where the sums are long, or where they still write c in order. */
    if (plan->on_host && !along_k && task->m >= run)
        transpose_plan(plan);
    bool strips = task->n > 1 && (plan->on_host || task->k >= MIN_LANE_DEPTH ||
                                  is_closer(task->c.row, task->c.column));
    plan->kernel = strips ? "matmul_strips" : "matmul_dots";

    int64_t items = count_tiles(task, 1, strips ? run : 1);
    int64_t units = share_lanes(plan, items, task->k, along_k, COALESCED_THREADS);
    int64_t wanted = (int64_t)plan->device->compute_units * GROUPS_PER_UNIT / units;
    /* The host's dot products have `run` accumulators, and can afford short sums in each. */
    int64_t accumulators = task->lanes * (plan->on_host && !strips ? run / 4 : 1);
    int64_t least = long_sum_count_ranges(plan->job, accumulators);
    int64_t grain = plan->on_host && least == 1 ? 256 : 4;
    split_k(task, max_i64(wanted, least), (int64_t)task->lanes * MIN_LANE_DEPTH * grain);
    plan->units = divide_up(items * task->splits, plan->group_size / task->lanes);
}

static void plan_thin(matmul_plan *plan)
{
    const matmul_task *task = &plan->task;
    if (task->n > task->m)
        transpose_plan(plan);
    bool suits_tiles = task->n >= MIN_THIN_TILE_SIDE && task->m * task->n >= MIN_THIN_TILE_AREA &&
                       task->k >= MIN_THIN_TILE_DEPTH;
    if (suits_tiles && plan->on_host) {
        /* Its patches are a few long rows. */
        transpose_plan(plan);
        plan_baseline_tiles(plan);
    } else if ((!(suits_tiles || is_deep(task)) || !plan_tuned(plan)) &&
               !(suits_tiles && plan_brief(plan))) {
        plan_without_tiles(plan);
    }
}

/* Large jobs get a module for their shape, which gives the same bits. */
static bool plan_small(matmul_plan *plan)
{
    matmul_task task = small_cut(plan->device, &plan->task);
    small_form form;
    module_recipe recipe = small_recipe(&form);
    bool is_alone = plan->role == PRODUCT_ALONE;
    bool is_fixed = (!is_alone || small_is_worth_fixing(&task)) &&
                    small_plan(plan->device, plan->form.dtype, &task, true, &form);
    if (!is_fixed && !is_alone)
        return false;
    small_form generic;
    bool is_at_hand = is_fixed && can_have(plan, &recipe, "matmul_small");
    if (!is_at_hand && small_plan(plan->device, plan->form.dtype, &task, false, &generic))
        form = generic;
    else if (is_at_hand || !is_alone)
        plan->small = form;
    else
        return false;
    task.small = form.shape;
    task.splits = 1;
    task.split_depth = task.k;
    plan->task = task;
    plan->kernel = "matmul_small";
    plan->group_size = form.group_size;
    plan->units = divide_up(task.batches, task.small.slots);
    return true;
}

void plan_product(matmul_plan *plan)
{
    if (plan_small(plan))
        return;
    if (min_i64(plan->task.m, plan->task.n) <= THIN_SIDE) {
        plan_thin(plan);
        return;
    }
    if (is_closer(plan->task.c.row, plan->task.c.column))
        transpose_plan(plan);
    if (!plan_tuned(plan) && !plan_brief(plan))
        plan_baseline_tiles(plan);
}

/* The tiles that the busiest compute unit gets. */
static int64_t count_waves(const ag_device *device, matmul_tiling tile, int64_t m, int64_t n)
{
    return divide_up(divide_up(m, tile.rows) * divide_up(n, tile.columns), device->compute_units);
}

static int64_t without_rim(int64_t side, int64_t tile_side)
{
    return side > tile_side && side % tile_side <= THIN_SIDE ? side - side % tile_side : side;
}

bool plan_without_rims(const ag_device *device, const ag_matmul_job *job, int64_t *m, int64_t *n)
{
    matmul_tiling tile = matmul_tiling_of(device, job->c.dtype, LARGE);
    *m = without_rim(job->m, tile.rows);
    *n = without_rim(job->n, tile.columns);
    int64_t waves = count_waves(device, tile, job->m, job->n);
    return device->dialect != AG_DIALECT_HOST && job->k >= MIN_TILE_DEPTH &&
           min_i64(*m, *n) > THIN_SIDE &&
           (waves - count_waves(device, tile, *m, *n)) * LEAST_WAVES_SAVED_IN >= waves;
}

void plan_gather(matmul_plan *plan)
{
    plan->gathers_tiles = plan->form.tiling.rows > 0;
    plan->form = matmul_baseline_form(plan->form.dtype);
    plan->kernel = "matmul_gather";
    plan->group_size = usual_group_size(plan->device);
    int64_t sums = count_tiles(&plan->task, 1, 1);
    bool are_few = sums < (int64_t)plan->device->compute_units * COALESCED_THREADS;
    plan->units = share_lanes(plan, sums, plan->task.splits, false,
                              are_few ? SECTOR_THREADS : COALESCED_THREADS);
}
