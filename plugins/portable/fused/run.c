/* Running a planned group: as its own kernels, or one reduction of it as bytecode. */
#include "planner.h"
#include "plugins/portable/zeroed.h"

ag_status find_stage_kernels(ag_context *context, group_plan *plan)
{
    if (plan->kernels[0])
        return AG_OK;
    module_recipe recipe = program_recipe(plan->code);
    void *kernel;
    ag_status status =
        core->kernel_find_ready(context, &recipe, false, stage_kernel_name(0), &kernel);
    if (status != AG_OK &&
        (status != AG_DECLINED || prefers_bytecode(context, &recipe, &plan->generic)))
        return status;
    /* The first comes last, since it says that all are there. */
    for (int stage = count_kernels(plan->code) - 1; stage >= 0; stage--) {
        TRY(core->kernel_find(context, &recipe, stage_kernel_name(stage), &kernel));
        plan->kernels[stage] = kernel;
    }
    return AG_OK;
}

void bind_words(const program *code, const scalar_places *scalars, const group_arguments *given,
                uint64_t *words)
{
    const uint16_t *starts = scalars->words;
    for (int i = 0; i < code->buffer_count; i++)
        words[i] = given->buffers[i].offset;
    for (int i = 0; i < scalars->count; i++)
        for (int word = starts[i]; word < starts[i + 1]; word++)
            words[word] = given->scalars[i].bits[word - starts[i]];
}

ag_status launch_stages(ag_context *context, group_plan *plan, int first_stage,
                        const group_arguments *given, const ag_scratch *partials)
{
    bind_words(plan->code, &plan->scalars, given, plan->parameters);
    int64_t first_group;
    ag_argument arguments[GROUP_MAX_BUFFERS + 5];
    arguments[0] = (ag_argument){AG_ARGUMENT_VALUE, plan->parameter_bytes, plan->parameters};
    arguments[1] = VALUE_ARGUMENT(first_group);
    int count = 2;
    for (int i = 0; i < plan->code->buffer_count; i++)
        arguments[count++] = BUFFER_ARGUMENT(given->buffers[i].buffer);
    if (partials)
        arguments[count++] = BUFFER_ARGUMENT(partials->buffer);
    void *zeroed;
    uint32_t groups = (uint32_t)plan->orders[0].work.groups;
    if (plan->code->has_one_kernel) {
        TRY(zeroed_memory(context, &zeroed));
        arguments[count++] = BUFFER_ARGUMENT(zeroed);
        arguments[count++] = VALUE_ARGUMENT(groups);
    }

    for (int stage = first_stage; stage < count_kernels(plan->code); stage++) {
        group_line line = {plan->orders[stage].work.groups, plan->code->group_size,
                           stage == 0 ? plan->group_cost : 0};
        TRY(zeroed_check(context, launch_in_slices(context, plan->kernels[stage], line,
                                                   &first_group, arguments, count)));
    }
    return AG_OK;
}

ag_status fused_run(ag_context *context, group_plan *plan, const group_arguments *arguments)
{
    TRY(find_stage_kernels(context, plan));
    if (plan->partial_bytes == 0)
        return launch_stages(context, plan, 0, arguments, NULL);

    ag_scratch *partials;
    TRY(host->scratch_acquire(context, plan->partial_bytes, &partials));
    ag_status status = launch_stages(context, plan, 0, arguments, partials);
    host->scratch_release(context, partials);
    return status;
}

ag_status fused_reduce(ag_context *context, const group_plan *plan, const ag_elementwise_job *job)
{
    if (!depends_on_order(job->reduction, reduced_type(job)))
        return host->elementwise(context, job);
    return run_reduction_in_order(context, job, plan->orders);
}
