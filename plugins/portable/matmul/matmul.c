/* Describes a matmul job to the kernels, and launches those that its plan names. */
#include "plan.h"
#include "plugins/common/operands.h"
#include "plugins/portable/families.h"

enum {
    MIN_HOST_WORK = 1 << 17, /* multiplications that repay the waking of a thread */

    /* Libraries give each product of a batch a whole tile, or a call. Any of our kernels is quicker
     * with tiny ones, and matmul_small further on. */
    MIN_PREFERRED_BATCH = 256,
    MAX_TINY_SIDE = 4,
    MAX_PREFERRED_SIDE = 16,
    MAX_PREFERRED_F32_SIDE = 31, /* where they use no matrix units */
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
    module_recipe recipe =
        plan->small.dtype ? small_recipe(&plan->small) : matmul_recipe(&plan->form);
    return launch_groups(context, &recipe, plan->kernel,
                         divide_up(plan->units, plan->task.units_per_group), plan->group_size,
                         arguments, ARRAY_LENGTH(arguments));
}

static int64_t count_partial_sums(const matmul_task *task)
{
    return task->splits * task->batches * task->m * task->n;
}

/* Sums each range of k into `partial`, then gathers those into c. */
static ag_status launch_split(ag_context *context, matmul_plan *plan, void *partial)
{
    matmul_plan ranges = *plan;
    ranges.c = partial;
    ranges.task.c = (matmul_matrix){0};
    TRY(launch(context, &ranges, count_work(&plan->task)));

    plan->a = plan->b = partial;
    plan->task.a = plan->task.b = (matmul_matrix){0};
    plan_gather(plan);
    return launch(context, plan, (double)count_partial_sums(&plan->task));
}

ag_status portable_matmul(ag_context *context, const ag_matmul_job *job)
{
    matmul_plan plan = {
        .context = context,
        .device = context->info,
        .on_host = context->info->dialect == AG_DIALECT_HOST,
        .group_size = usual_group_size(context->info),
        .form = matmul_baseline_form(job->c.dtype),
        .task = describe_task(job),
        .a = job->a.at.buffer,
        .b = job->b.at.buffer,
        .c = job->c.at.buffer,
    };
    plan_product(&plan);
    if (plan.task.splits == 1)
        return launch(context, &plan, count_work(&plan.task));

    ag_scratch *partial;
    int64_t sums = count_partial_sums(&plan.task);
    TRY(host->scratch_acquire(context, sums * matmul_sum_bytes(job->c.dtype), &partial));
    ag_status status = launch_split(context, &plan, partial->buffer);
    host->scratch_release(context, partial);
    return status;
}

bool matmul_is_preferred(const ag_device *device, const ag_matmul_job *job)
{
    if (shape_size(job->batch_ndim, job->batch) < MIN_PREFERRED_BATCH)
        return false;
    int64_t side = max_i64(max_i64(job->m, job->n), job->k);
    if (side <= MAX_TINY_SIDE)
        return true;
    matmul_task task = describe_task(job);
    small_form form;
    int64_t most = job->c.dtype == AG_F32 ? MAX_PREFERRED_F32_SIDE : MAX_PREFERRED_SIDE;
    return side <= most && device->dialect != AG_DIALECT_HOST &&
           small_plan(device, job->c.dtype, &task, false, &form);
}
