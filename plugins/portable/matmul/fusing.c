/* Which ends a product takes. Costs are in bytes of memory traffic, as in cost.h. */
#include "core/shared/cost.h"
#include "plan.h"
#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "rows.h"
#include "units.h"

#include <string.h>

static bool runs(const matmul_plan *plan, const char *kernel)
{
    return strcmp(plan->kernel, kernel) == 0;
}

static bool has_no_tiles(const matmul_plan *plan)
{
    return runs(plan, "matmul_dots") || runs(plan, "matmul_strips");
}

/* Whether each sum is added in the order of k, by one thread. */
static bool adds_in_order(const matmul_plan *plan)
{
    return plan->task.splits == 1 && (runs(plan, "matmul_small") || runs(plan, "matmul_brief") ||
                                      (runs(plan, "matmul_tuned") && plan->form.tiling.teams == 1));
}

/* The multiplications that the device could do in the kernel's time: a few large tiles leave most
 * of it idle. */
static double count_paid_work(const matmul_plan *plan)
{
    double work = count_work(&plan->task);
    if (!runs(plan, "matmul_tuned"))
        return work;
    return work * __builtin_fmax(1, 2.0 * plan->device->compute_units / (double)plan->units);
}

/* What these kernels may lose to the best that the product alone could get. That has matrix units,
 * whose lead is least in float32, or streams a large operand a little faster. */
static double estimate_lag(const matmul_plan *plan)
{
    const ag_type_info *type = ag_type(plan->job->c.dtype);
    if ((type->kind != 'f' && type->kind != 'c') || plan->device->type == AG_DEVICE_CPU)
        return 0;
    const matmul_task *task = &plan->task;
    double work = count_work(task), call = 2 * launch_bytes(plan->device);
    if (runs(plan, "matmul_small"))
        return 0;
    if (has_no_tiles(plan))
        return work * type->bytes / 8 +
               (plan->task.splits > 1 ? launch_bytes(plan->device) : -call);
    bool is_single = real_type_of(plan->job->c.dtype) == AG_F32 && !plan->job->allow_tf32;
    double operations = 1.4 * count_paid_work(plan) - (is_single ? 0.7 * work : 0);
    return operations * (type->kind == 'c' ? 4 : 1) / operations_per_byte(plan->device) - call;
}

/* Apart, a transpose would go through tiles. Here each element moves a whole sector. */
static double bytes_saved(const matmul_plan *plan, const end_offer *offer)
{
    enum { SECTOR_BYTES = 32 };
    int bytes = 2 * ag_type(plan->job->c.dtype)->bytes - (offer->is_scattered ? SECTOR_BYTES : 0);
    return (double)offer->elements * bytes + launch_bytes(plan->device);
}

/* The elements of an input that the kernel loads, counting each time. */
static double count_loads(const matmul_plan *plan, int input)
{
    const matmul_task *task = &plan->task;
    bool is_a = (input == 0) != plan->is_transposed;
    int64_t across = is_a ? task->n : task->m, shared_by = 1;
    if (runs(plan, "matmul_tuned"))
        shared_by = is_a ? plan->form.tiling.columns : plan->form.tiling.rows;
    else if (runs(plan, "matmul_brief"))
        shared_by = MATMUL_BRIEF_SIDE;
    else if (runs(plan, "matmul_strips") && is_a)
        shared_by = MATMUL_RUN(false, 0);
    double loads = count_work(task) / (double)across;
    if (runs(plan, "matmul_small"))
        return (is_a ? task->a : task->b).batch[0] ? loads : loads / task->small.slots;
    return loads * (double)divide_up(across, shared_by);
}

/* A prologue is computed at every load, and the loads after the first come from a cache. */
static double weigh_prologue(const matmul_plan *plan, int input, const end_offer *offer)
{
    double loads = count_loads(plan, input), elements = (double)offer->elements;
    double more_bytes = offer->bytes - elements * ag_type(plan->job->c.dtype)->bytes;
    double again = __builtin_fmax(more_bytes, 0) * __builtin_fmax(loads / elements - 1, 0) / 2;
    return bytes_saved(plan, offer) - again -
           loads * offer->cost / operations_per_byte(plan->device);
}

/* matmul_rows takes a reduction where it gives the bits of the kernel that would stand in for it.
 */
static bool takes_reduction(const matmul_plan *plan, end_offer *offer)
{
    return offer->reduction == END_REDUCES_ROWS && adds_in_order(plan) &&
           !(plan->is_transposed && is_complex_type(plan->job->c.dtype)) &&
           rows_answer(plan->device, plan->job, offer);
}

/* What the matrix units lose to a library: the packing, and a share of the multiplying, which
 * an epilogue holds up. `rate` is the multiplications that lose the time of a byte. */
static double estimate_lag_on_units(const matmul_plan *plan)
{
    if (wins_on_units(plan->device, plan->job))
        return 0;
    const matmul_task *task = &plan->task;
    ag_dtype dtype = plan->job->c.dtype;
    double packed = (double)task->batches * (double)(task->m + task->n) * (double)task->k;
    double rate = ag_type(dtype)->bytes == 2 ? 200 : is_complex_type(dtype) ? 12 : 50;
    return 2 * packed * ag_type(dtype)->bytes + count_work(task) / rate +
           launch_bytes(plan->device);
}

/* Their kernel takes an epilogue that maps. The others may fail their check, so only on NVIDIA's.
 */
static void choose_on_units(const ag_device *device, const ag_matmul_job *job, end_offer *epilogue)
{
    if (!epilogue->is_offered || epilogue->reduction != END_MAPS ||
        !is_nvidia_unit(units_form_of(device, job->c.dtype).unit))
        return;
    const matmul_plan plan = plan_begin(NULL, device, job);
    int run = PACKET_BYTES / ag_type(job->c.dtype)->bytes;
    epilogue->run = run > 1 ? run : 0;
    epilogue->is_taken = bytes_saved(&plan, epilogue) > estimate_lag_on_units(&plan);
}

static void choose_ends(const ag_device *device, const void *given, end_offer *offers)
{
    const ag_matmul_job *job = given;
    if (units_suit(device, job)) {
        choose_on_units(device, job, &offers[EPILOGUE]);
        return;
    }
    matmul_plan plan = plan_matmul(NULL, device, job, PRODUCT_FUSED);
    if (!has_no_tiles(&plan) && !runs(&plan, "matmul_small") && !runs(&plan, "matmul_brief") &&
        !runs(&plan, "matmul_tuned"))
        return;
    double gains[END_COUNT] = {0}, total = 0;
    end_offer *epilogue = &offers[EPILOGUE];
    if (epilogue->is_offered &&
        (epilogue->reduction == END_MAPS || takes_reduction(&plan, epilogue)))
        gains[EPILOGUE] = bytes_saved(&plan, epilogue);
    for (int i = 0; i < MOST_PROLOGUES; i++)
        gains[i] = offers[i].is_offered ? weigh_prologue(&plan, i, &offers[i]) : 0;
    for (int i = 0; i < END_COUNT; i++)
        total += __builtin_fmax(gains[i], 0);
    if (total <= estimate_lag(&plan))
        return;
    int packet = PACKET_BYTES / matmul_sum_bytes(job->c.dtype);
    for (int i = 0; i < END_COUNT; i++) {
        offers[i].is_taken = gains[i] > 0;
        offers[i].run = packet > 1 ? packet : 0;
    }
}

static ag_status run_with_ends(ag_context *context, const void *job, const job_ends *ends)
{
    if (units_suit(context->info, job))
        return ends ? units_multiply(context, job, ends) : portable_matmul(context, job);
    const end_offer *epilogue = ends_taken(ends, EPILOGUE);
    if (epilogue && epilogue->reduction != END_MAPS)
        return rows_multiply(context, job, ends);
    matmul_plan plan =
        plan_matmul(context, context->info, job, ends ? PRODUCT_FUSED : PRODUCT_STAND_IN);
    plan.ends = ends;
    return run_matmul(&plan);
}

const fusing_family matmul_fusing = {choose_ends, run_with_ends};
