/* Describes a matmul job to the kernels, and launches those that its plan names. */
#include "plan.h"
#include "plugins/common/long_sums.h"
#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "plugins/portable/routing.h"
#include "units.h"

enum { MIN_HOST_WORK = 1 << 17 }; /* multiplications that repay the waking of a thread */

/* A tuned kernel's sums are gathered by a module that has no use for its prologues. */
static unsigned ends_of(const matmul_plan *plan)
{
    return plan->gathers_tiles ? WITH_EPILOGUE : WITH_ALL_ENDS;
}

static ag_status find_kernel(matmul_plan *plan, void **kernel)
{
    plan->form.is_transposed = plan->is_transposed && !plan->gathers_tiles &&
                               (ends_taken(plan->ends, 0) || ends_taken(plan->ends, 1));
    module_recipe recipe =
        plan->small.dtype ? small_recipe(&plan->small) : matmul_recipe(&plan->form);
    return ends_find_kernel(plan->context, plan->ends, ends_of(plan), &recipe, plan->kernel,
                            kernel);
}

static ag_status launch(matmul_plan *plan, void *kernel, double work)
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

    int64_t groups = divide_up(plan->units, plan->task.units_per_group), at_once = groups;
    double most_work = most_launch_work(plan->device, plan->job->c.dtype);
    if (!plan->on_host && work > most_work)
        at_once =
            max_i64((int64_t)((double)groups * most_work / work), plan->device->compute_units);
    for (long *first = &plan->task.first_group; *first < groups; *first += at_once)
        TRY(ends_launch(plan->context, plan->ends, ends_of(plan), kernel,
                        min_i64(at_once, groups - *first), plan->group_size, arguments,
                        ARRAY_LENGTH(arguments)));
    return AG_OK;
}

static int64_t count_partial_sums(const matmul_task *task)
{
    return task->splits * task->batches * task->m * task->n;
}

/* Sums each range of k into `partial`, then gathers those into c. */
static ag_status launch_split(matmul_plan *ranges, void *partial)
{
    matmul_plan gather = *ranges;
    ranges->c = gather.a = gather.b = partial;
    ranges->task.c = gather.task.a = gather.task.b = (matmul_matrix){0};
    plan_gather(&gather);
    void *first, *second;
    TRY(find_kernel(ranges, &first));
    TRY(find_kernel(&gather, &second));
    TRY(launch(ranges, first, count_work(&ranges->task)));
    return launch(&gather, second, (double)count_partial_sums(&gather.task));
}

matmul_plan plan_matmul(ag_context *context, const ag_device *device, const ag_matmul_job *job,
                        matmul_role role)
{
    matmul_plan plan = plan_begin(context, device, job);
    plan.role = role;
    plan_product(&plan);
    return plan;
}

ag_status run_matmul(matmul_plan *plan)
{
    if (plan->task.splits == 1) {
        void *kernel;
        TRY(find_kernel(plan, &kernel));
        return launch(plan, kernel, count_work(&plan->task));
    }
    ag_scratch *partial;
    int64_t bytes = count_partial_sums(&plan->task) * matmul_sum_bytes(plan->job->c.dtype);
    TRY(host->scratch_acquire(plan->context, bytes, &partial));
    ag_status status = launch_split(plan, partial->buffer);
    host->scratch_release(plan->context, partial);
    return status;
}

static ag_status multiply(ag_context *context, const ag_matmul_job *job)
{
    matmul_plan plan = plan_matmul(context, context->info, job, PRODUCT_ALONE);
    return run_matmul(&plan);
}

/* The job that makes a block of c. */
static ag_matmul_job block_of(const ag_matmul_job *job, int64_t top, int64_t left, int64_t rows,
                              int64_t columns)
{
    ag_matmul_job block = *job;
    int64_t bytes = ag_type(job->c.dtype)->bytes;
    block.m = rows;
    block.n = columns;
    block.a.at.offset += top * job->a.strides[0] * bytes;
    block.b.at.offset += left * job->b.strides[1] * bytes;
    block.c.at.offset += (top * job->c.strides[0] + left * job->c.strides[1]) * bytes;
    return block;
}

/* A few rows or columns beyond the last whole tile would cost as much as another tile, and so are
 * products of their own. Not where c is read: a job that runs out of memory is run again. */
static ag_status multiply_plainly(ag_context *context, const ag_matmul_job *job)
{
    int64_t m = job->m, n = job->n;
    if (job->batch_ndim > 0 || job->reads_c || !plan_without_rims(context->info, job, &m, &n))
        return multiply(context, job);
    const ag_matmul_job blocks[] = {block_of(job, 0, 0, m, n), block_of(job, 0, n, m, job->n - n),
                                    block_of(job, m, 0, job->m - m, job->n)};
    for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
        if (blocks[i].m > 0 && blocks[i].n > 0)
            TRY(multiply(context, &blocks[i]));
    return AG_OK;
}

ag_status portable_matmul(ag_context *context, const ag_matmul_job *job)
{
    ag_status status = AG_DECLINED;
    if (units_suit(context->info, job))
        status = units_multiply(context, job, NULL);
    return status == AG_DECLINED ? multiply_plainly(context, job) : status;
}

static bool wins_as_any_batch(const matmul_routing *limits, const ag_matmul_job *job)
{
    int64_t side = is_complex_type(job->c.dtype) ? limits->complex_batch_side : limits->batch_side;
    return job->batch_ndim > 0 &&
           (max_i64(max_i64(job->m, job->n), job->k) <= side ||
            (double)job->m * (double)job->n * (double)job->k <= (double)limits->batch_volume);
}

static bool wins_as_long_batch(const ag_device *device, ag_dtype dtype, const matmul_task *whole)
{
    const matmul_routing *limits = &routing_of(device)->matmul;
    matmul_task task = small_cut(device, whole);
    if (task.batches < limits->long_batch)
        return false;
    int64_t side = max_i64(max_i64(task.m, task.n), task.k);
    if (side <= limits->tiny_side)
        return true;
    bool is_thin = min_i64(whole->m, whole->n) <= limits->tiny_side;
    small_form form;
    return limits->small_side &&
           (side <= limits->small_side || is_thin ||
            (dtype == AG_F32 && limits->takes_small_float32)) &&
           small_plan(device, dtype, &task, small_is_worth_fixing(&task), &form);
}

/* A dot product; and in float32 a deep product, or long rows times a vector. */
static bool wins_as_stream(const matmul_routing *limits, ag_dtype dtype, const matmul_task *task)
{
    if (!limits->streamed_work || count_work(task) < (double)limits->streamed_work)
        return false;
    if (task->m == 1 && task->n == 1)
        return true;
    bool along_rows = (task->n == 1 && task->a.column == 1) || (task->m == 1 && task->b.row == 1);
    bool is_long = min_i64(task->m * task->n, task->k) >= limits->streamed_side;
    return dtype == AG_F32 && (is_deep(task) || (along_rows && is_long));
}

/* Libraries multiply float32 without the units, unless tf32 is allowed, and make both triangles. */
bool wins_on_units(const ag_device *device, const ag_matmul_job *job)
{
    const matmul_routing *limits = &routing_of(device)->matmul;
    bool wins = real_type_of(job->c.dtype) == AG_F32
                    ? limits->takes_split_float32 && !job->allow_tf32
                    : limits->mirrored_side && min_i64(job->m, job->k) >= limits->mirrored_side &&
                          real_type_of(job->c.dtype) == AG_F64 && units_compute_half(job);
    return wins && units_suit(device, job);
}

static bool wins_plainly(const ag_device *device, const ag_matmul_job *job)
{
    const matmul_routing *limits = &routing_of(device)->matmul;
    matmul_task task = describe_task(job);
    /* On any device, a library would get this one in ranges. */
    bool is_long_dot = task.m == 1 && task.n == 1 && task.k > LONGEST_WHOLE_SUM;
    return is_long_dot || wins_as_any_batch(limits, job) ||
           wins_as_long_batch(device, job->c.dtype, &task) ||
           wins_as_stream(limits, job->c.dtype, &task);
}

ag_status preferred_product(ag_context *context, const ag_matmul_job *job)
{
    if (wins_on_units(context->info, job))
        return units_multiply(context, job, NULL);
    return wins_plainly(context->info, job) ? multiply_plainly(context, job) : AG_DECLINED;
}
