/* Running a reduction: whole, or split among groups whose results the last of them, or a second
 * launch, reduces. */
#include "bytecode.h"
#include "parameters.h"

enum { PARTIAL_PADDING = 16 }; /* as in ag_write_partial */

/* Acquires the memory for a split reduction's values and tags. */
static ag_status place_partials(ag_context *context, const planned_job *plan, ag_operand *partials,
                                ag_scratch **scratch)
{
    const ag_elementwise_job *job = plan->job;
    int kept = plan->form->kept_ndim;
    int64_t results = shape_size(kept, job->shape);
    int64_t padded_splits = divide_up(plan->work.splits, PARTIAL_PADDING) * PARTIAL_PADDING;
    int64_t count = results * padded_splits,
            value_bytes = count * ag_type(reduced_type(job))->bytes;
    int64_t tag_bytes = has_tags(plan->form) ? count * (int64_t)sizeof(int64_t) : 0;
    TRY(host->scratch_acquire(context, value_bytes + tag_bytes, scratch));

    bool across = plan->form->layout == LAYOUT_ACROSS;
    partials[0] = operand_contiguous((ag_address){(*scratch)->buffer, 0}, reduced_type(job), kept,
                                     job->shape);
    for (int d = 0; d < kept && !across; d++)
        partials[0].strides[d] *= padded_splits;
    partials[0].strides[kept] = across ? results : 1;
    partials[1] = partials[0];
    partials[1].dtype = AG_I64;
    partials[1].at.offset = value_bytes;
    return AG_OK;
}

static ag_status run_level(ag_context *context, const ag_elementwise_job *job, bool reads_exponents,
                           const reduction_order *orders);

/* The same reduction again, over what the groups of the first wrote. */
static ag_status reduce_partials(ag_context *context, const planned_job *first,
                                 const reduction_order *orders)
{
    const ag_node value = {AG_OP_INPUT, reduced_type(first->job), {0}};
    ag_elementwise_job job = *first->job;
    job.ndim = first->form->kept_ndim + 1;
    job.reduced_ndim = 1;
    job.shape[job.ndim - 1] = first->work.splits;
    job.inputs = first->partials;
    job.input_count = has_tags(first->form) ? 2 : 1;
    job.map = (ag_program){&value, 1};
    return run_level(context, &job, is_scaled(first->form), orders);
}

static work_split impose_order(kernel_form *form, const ag_device *device,
                               const ag_elementwise_job *job, const reduction_order *order)
{
    form_begin(form, device, job, order->round.layout);
    form->width = order->round.width;
    form->chunks = order->round.chunks;
    return order->work;
}

static ag_status run_split(ag_context *context, planned_job *plan)
{
    reduction_order last, first = {round_of(plan->form), plan->work};
    int64_t results = shape_size(plan->form->kept_ndim, plan->job->shape);
    if (!plan_last_group(context->info, &first, results, &last)) {
        TRY(run_planned(context, plan));
        return reduce_partials(context, plan, NULL);
    }
    void *kernel;
    ag_status status = find_specialised(context, plan, &kernel);
    if (status == AG_DECLINED) {
        TRY(bytecode_run(context, plan));
        return reduce_partials(context, plan, &last);
    }
    plan->last_lanes = 1U << last.work.lane_bits;
    return status == AG_OK ? launch_specialised(context, kernel, plan) : status;
}

/* With no orders, each launch is planned for its own job. */
static ag_status run_level(ag_context *context, const ag_elementwise_job *job, bool reads_exponents,
                           const reduction_order *orders)
{
    kernel_form form;
    work_split work = orders ? impose_order(&form, context->info, job, orders)
                             : plan_reduction(&form, context->info, job);
    planned_job plan = {job, &form, work, NULL, 0};
    form.reads_exponents = reads_exponents;
    if (work.splits == 1)
        return orders ? bytecode_run(context, &plan) : run_planned(context, &plan);

    ag_operand partials[2];
    ag_scratch *scratch;
    TRY(place_partials(context, &plan, partials, &scratch));
    plan.partials = partials;
    ag_status status = orders ? bytecode_run(context, &plan) : run_split(context, &plan);
    if (status == AG_OK && orders)
        status = reduce_partials(context, &plan, orders + 1);
    host->scratch_release(context, scratch);
    return status;
}

ag_status run_reduction(ag_context *context, const ag_elementwise_job *job)
{
    return run_level(context, job, false, NULL);
}

ag_status run_reduction_in_order(ag_context *context, const ag_elementwise_job *job,
                                 const reduction_order *orders)
{
    core->explain(context, "bytecode");
    return run_level(context, job, false, orders);
}
