/* A product is cut into passes whose packed operands fit a bounded scratch memory. Each pass packs
 * them and multiplies, and the last of a block joins its splits. */
#include "units.h"

#include "plugins/common/long_sums.h"
#include "plugins/common/operands.h"
#include "plugins/portable/kernels/matmul/matmul_pass.h"

#include <string.h>

enum {
    MOST_SCRATCH_BYTES = 1 << 30,
    SCRATCH_SHARE = 32, /* and no more than one part in so many of the device's memory */

    /* Times, in units of a group's time for a pair of float16 bricks. */
    GROUP_TIME = 6,   /* to start and to end */
    SPLIT_TIME = 10,  /* to write and read a tile of sums */
    LAUNCH_TIME = 10, /* of the join */
};

/* What follows from the type. Sides and depths are those of the real product. */
typedef struct units_costs {
    int packed_bytes; /* of a value */
    int brick_time;
    int resident;     /* groups on a compute unit */
    int accumulators; /* that long_sum_count_ranges is told of */
    /* From these on, packing is repaid: an m * n / (m + n), a k, and the multiplications for each
     * compute unit. They were timed on an H100. */
    int least_side, least_depth, least_work;
} units_costs;

static const units_costs *costs_of(ag_dtype dtype)
{
    static const units_costs halves = {2, 1, 2, 4, 40, 16, 1 << 18};
    static const units_costs singles = {6, 6, 2, 64, 192, 64, 1 << 22};
    static const units_costs doubles = {8, 16, 1, 4, 112, 32, 1 << 21};
    ag_dtype real = real_type_of(dtype);
    return real == AG_F32 ? &singles : real == AG_F64 ? &doubles : &halves;
}

static int count_reals(ag_dtype dtype)
{
    return is_complex_type(dtype) ? 2 : 1;
}

static mirroring find_mirroring(const ag_matmul_job *job)
{
    if (job->is_hermitian)
        return HERMITIAN;
    const ag_operand *a = &job->a, *b = &job->b;
    int rows = job->batch_ndim;
    bool is_transpose =
        job->m == job->n && a->at.buffer == b->at.buffer && a->at.offset == b->at.offset &&
        memcmp(a->strides, b->strides, rows * sizeof *a->strides) == 0 &&
        a->strides[rows] == b->strides[rows + 1] && a->strides[rows + 1] == b->strides[rows];
    return is_transpose ? SYMMETRIC : NOT_MIRRORED;
}

bool units_compute_half(const ag_matmul_job *job)
{
    return find_mirroring(job) != NOT_MIRRORED;
}

bool units_suit(const ag_device *device, const ag_matmul_job *job)
{
    const units_costs *costs = costs_of(job->c.dtype);
    int reals = count_reals(job->c.dtype);
    double m = (double)job->m, n = (double)job->n * reals, k = (double)job->k * reals;
    double work = (double)shape_size(job->batch_ndim, job->batch) * m * n * k;
    return m * n >= costs->least_side * (m + n) && k >= costs->least_depth &&
           work >= (double)costs->least_work * device->compute_units &&
           units_form_of(device, job->c.dtype).unit != NO_UNIT;
}

/* Planning */

/* In elements. */
typedef struct block {
    int64_t batches, rows, columns, depth;
} block;

typedef struct units_plan {
    matmul_plan product;
    const units_costs *costs;
    int reals;
    mirroring mirrors;
    uint32_t group_size;
    void *pack, *multiply, *join, *scratch;
    block size; /* of each pass but the last along an axis */
    int splits;
    int64_t ranges, sums, bytes; /* the scratch memory: two offsets and its size */
} units_plan;

static int64_t count_matrices(const matmul_matrix *x, int64_t batches)
{
    for (int axis = 0; axis < MATMUL_BATCH_AXES; axis++)
        if (x->batch[axis] != 0)
            return batches;
    return 1;
}

static pass_operand describe_operand(const units_plan *plan, bool is_b, int64_t first,
                                     int64_t lines, int64_t batches)
{
    const matmul_matrix *x = is_b ? &plan->product.task.b : &plan->product.task.a;
    int reals = is_b ? plan->reals : 1, bytes = ag_type(plan->product.job->c.dtype)->bytes;
    int run = PACKET_BYTES / bytes;
    return (pass_operand){
        .first_line = first * reals,
        .panels = (int)divide_up(lines * reals, PANEL),
        .matrices = (int)count_matrices(x, batches),
        .along_k = is_b ? is_closer(x->row, x->column) : !is_closer(x->row, x->column),
        .has_runs = has_packets(x, !is_b, run, run, bytes),
    };
}

/* `start` has the block's first indices. */
static matmul_pass describe_pass(const units_plan *plan, block start)
{
    const matmul_task *task = &plan->product.task;
    int64_t batches = min_i64(plan->size.batches, task->batches - start.batches);
    int64_t rows = min_i64(plan->size.rows, task->m - start.rows);
    int64_t columns = min_i64(plan->size.columns, task->n - start.columns);
    int64_t depth = min_i64(plan->size.depth, task->k - start.depth);
    matmul_pass pass = {
        .a = describe_operand(plan, false, start.rows, rows, batches),
        .b = describe_operand(plan, true, start.columns, columns, batches),
        .first_batch = start.batches,
        .first_k = start.depth * plan->reals,
        .end_k = (start.depth + depth) * plan->reals,
        .ranges = plan->ranges,
        .sums = plan->sums,
        .batches = (int)batches,
        .bricks = (int)divide_up(depth * plan->reals, BRICK_DEPTH),
        .splits = plan->splits,
        .keeps_sums = plan->splits > 1 || depth<task->k, .continues = start.depth> 0,
        .mirrors = plan->mirrors,
    };
    pass.split_bricks = (int)divide_up(pass.bricks, pass.splits);
    bool shares_bricks =
        plan->mirrors == SYMMETRIC && plan->reals == 1 && start.rows == start.columns;
    pass.b.first_brick = shares_bricks ? 0 : pass.a.matrices * pass.a.panels * pass.bricks;
    return pass;
}

static int64_t count_bricks(const matmul_pass *pass)
{
    return pass->b.first_brick + (int64_t)pass->b.matrices * pass->b.panels * pass->bricks;
}

static int64_t count_tiles(const matmul_pass *pass)
{
    return (int64_t)pass->batches * pass->a.panels * pass->b.panels;
}

/* The number that ends soonest, among those whose sums do not drift. */
static int choose_splits(const units_plan *plan, const matmul_pass *pass)
{
    int64_t units = plan->product.device->compute_units, tiles = count_tiles(pass);
    if (plan->mirrors)
        tiles = (tiles + (int64_t)pass->batches * pass->b.panels) / 2;
    int64_t passes = divide_up(plan->product.task.k, plan->size.depth);
    int64_t least =
        divide_up(long_sum_count_ranges(plan->product.job, plan->costs->accumulators), passes);
    int64_t most = min_i64(least + 8 * units / tiles, pass->bricks), best = least;
    int64_t least_time = INT64_MAX;
    for (int64_t splits = least; splits <= most; splits++) {
        int64_t time = divide_up(pass->bricks, splits) * plan->costs->brick_time + GROUP_TIME +
                       (splits > 1 ? SPLIT_TIME : 0);
        /* A group that is alone on its compute unit leaves the matrix units idle between stages. */
        int64_t groups = tiles * splits, resident = plan->costs->resident;
        if (groups <= units && resident > 1)
            time = time * 7 / 5;
        else
            time *= divide_up(groups, units * resident) * resident;
        time += splits > 1 ? LAUNCH_TIME : 0;
        best = time < least_time ? splits : best;
        least_time = min_i64(time, least_time);
    }
    return (int)best;
}

/* Lays the scratch memory out for passes of the plan's size, and says whether they are in bounds.
 */
static bool lay_out_passes(units_plan *plan)
{
    const ag_device *device = plan->product.device;
    const matmul_task *task = &plan->product.task;
    const block *size = &plan->size;
    double lines = (double)size->batches * (double)(size->rows + size->columns + 2 * PANEL);
    double work = (double)size->batches * (double)size->rows * (double)size->columns *
                  (double)size->depth * plan->reals * plan->reals;
    double results = (double)size->batches * (double)size->rows * (double)size->columns;
    if (work > most_launch_work(device, AG_F32) || lines * (double)size->depth > 0x1p36 ||
        results > 0x1p30)
        return false;

    plan->splits = 1;
    matmul_pass pass = describe_pass(plan, (block){0});
    plan->splits = choose_splits(plan, &pass);
    bool has_other_blocks = size->rows < task->m;
    int64_t bricks = count_bricks(&pass) * (pass.b.first_brick == 0 && has_other_blocks ? 2 : 1);
    int64_t tile_bytes = PANEL * PANEL * matmul_sum_bytes(plan->product.job->c.dtype) / plan->reals;
    bool keeps_sums = plan->splits > 1 || size->depth < task->k;
    plan->ranges = bricks * PANEL * BRICK_DEPTH * plan->costs->packed_bytes;
    plan->sums = plan->ranges + divide_up(bricks * (int64_t)sizeof(brick_range), 256) * 256;
    plan->bytes = plan->sums + (keeps_sums ? plan->splits * count_tiles(&pass) * tile_bytes : 0);
    uint64_t bytes = plan->bytes;
    return bytes <= MOST_SCRATCH_BYTES && bytes <= device->memory_bytes / SCRATCH_SHARE &&
           bytes <= device->max_buffer_bytes;
}

static int64_t halve_side(int64_t side)
{
    return side > PANEL ? divide_up(side, 2 * PANEL) * PANEL : side;
}

/* Cuts the batch first, and then the longest axis. A block that is mirrored stays square. */
static void plan_passes(units_plan *plan)
{
    const matmul_task *task = &plan->product.task;
    block *size = &plan->size;
    *size = (block){task->batches, task->m, task->n, task->k};
    while (!lay_out_passes(plan)) {
        int64_t side = max_i64(size->rows, size->columns);
        if (size->batches > 1) {
            size->batches = divide_up(size->batches, 2);
        } else if (max_i64(side, size->depth) <= PANEL) {
            return;
        } else if (size->depth > side) {
            size->depth = halve_side(size->depth);
        } else {
            bool cuts_rows = size->rows == side;
            size->rows = cuts_rows ? halve_side(side) : size->rows;
            size->columns = !cuts_rows || plan->mirrors ? halve_side(side) : size->columns;
        }
    }
}

/* Running */

static ag_status run_pass(units_plan *plan, matmul_pass pass)
{
    matmul_plan *p = &plan->product;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(p->a),          BUFFER_ARGUMENT(p->b),
                                     BUFFER_ARGUMENT(p->c),          VALUE_ARGUMENT(p->task),
                                     BUFFER_ARGUMENT(plan->scratch), VALUE_ARGUMENT(pass)};
    int count = ARRAY_LENGTH(arguments);
    TRY(launch_kernel(p->context, plan->pack, count_bricks(&pass), PACK_THREADS, arguments, count));
    TRY(ends_launch(p->context, plan->product.ends, WITH_EPILOGUE, plan->multiply,
                    count_tiles(&pass) * pass.splits, plan->group_size, arguments, count));
    if (!pass.keeps_sums || pass.end_k < p->task.k * plan->reals)
        return AG_OK;
    int64_t runs = PANEL * PANEL / plan->reals * ag_type(p->job->c.dtype)->bytes / PACKET_BYTES;
    return ends_launch(p->context, plan->product.ends, WITH_EPILOGUE, plan->join,
                       count_tiles(&pass) * runs / PACK_THREADS, PACK_THREADS, arguments, count);
}

static ag_status run_passes(units_plan *plan)
{
    const matmul_task *task = &plan->product.task;
    block at;
    for (at.batches = 0; at.batches < task->batches; at.batches += plan->size.batches)
        for (at.rows = 0; at.rows < task->m; at.rows += plan->size.rows)
            for (at.columns = plan->mirrors ? at.rows : 0; at.columns < task->n;
                 at.columns += plan->size.columns)
                for (at.depth = 0; at.depth < task->k; at.depth += plan->size.depth)
                    TRY(run_pass(plan, describe_pass(plan, at)));
    return AG_OK;
}

static ag_status find_kernels(units_plan *plan, const units_form *form)
{
    ag_context *context = plan->product.context;
    module_recipe recipe = units_recipe(form);
    TRY(ends_find_kernel(context, plan->product.ends, WITH_EPILOGUE, &recipe, "matmul_units",
                         &plan->multiply));
    TRY(ends_find_kernel(context, plan->product.ends, WITH_EPILOGUE, &recipe, "matmul_join",
                         &plan->join));
    return core->kernel_find(context, &recipe, "matmul_pack", &plan->pack);
}

ag_status units_multiply_with(ag_context *context, const units_form *form, const ag_matmul_job *job,
                              const job_ends *ends)
{
    units_plan plan = {
        .product = plan_begin(context, context->info, job),
        .costs = costs_of(job->c.dtype),
        .reals = count_reals(job->c.dtype),
        .mirrors = find_mirroring(job),
        .group_size = units_group_size(form),
    };
    plan.product.ends = ends;
    TRY(find_kernels(&plan, form));
    matmul_task *task = &plan.product.task;
    if (is_closer(task->c.row, task->c.column))
        transpose_plan(&plan.product);
    int bytes = ag_type(job->c.dtype)->bytes;
    task->c_packets = has_packets(&task->c, true, task->n, PACKET_BYTES / bytes, bytes);
    task->splits = 1;
    plan_passes(&plan);

    ag_scratch *scratch;
    TRY(host->scratch_acquire(context, plan.bytes, &scratch));
    plan.scratch = scratch->buffer;
    ag_status status = run_passes(&plan);
    host->scratch_release(context, scratch);
    if (status == AG_OK)
        core->explain(context, plan.mirrors ? "matrix units, one triangle" : "matrix units");
    return status;
}

static bool is_available(ag_context *context, const units_form *form)
{
    module_recipe recipe = units_recipe(form);
    return core->kernel_is_available(context, &recipe);
}

ag_status units_multiply(ag_context *context, const ag_matmul_job *job, const job_ends *ends)
{
    units_form form = units_form_of(context->info, job->c.dtype);
    if (form.unit == UNIT_WGMMA && !is_available(context, &form))
        form.unit = UNIT_MMA; /* which a pack of PTX has */
    if (!is_available(context, &form))
        return AG_DECLINED;
    if (!is_nvidia_unit(form.unit))
        TRY(units_check(context, &form));
    return units_multiply_with(context, &form, job, ends);
}
