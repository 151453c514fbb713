/* Choosing between a specialised kernel and bytecode, by the queue's compile policy. */
#include "bytecode.h"

/* Roughly, for any GPU: it only ranks work, and tells long work from short. */
static double estimate_seconds(const generic_run *run)
{
    const double launch_seconds = 3e-6, bytes_a_second = 1e12;
    return launch_seconds + (double)run->points * run->bytes_a_point / bytes_a_second;
}

static bool has_ready_interpreter(ag_context *context, const generic_run *run)
{
    interpreter machine =
        interpreter_with(context->info, run->types, run->has_long_index, run->points);
    module_recipe recipe = interpreter_recipe(&machine);
    void *kernel;
    return core->kernel_find_ready(context, &recipe, true, BYTECODE_KERNEL, &kernel) == AG_OK;
}

bool prefers_bytecode(ag_context *context, const module_recipe *recipe, const generic_run *run)
{
    if (core->compile_policy(context) == AG_COMPILE_EAGER || !has_ready_interpreter(context, run))
        return !core->kernel_is_available(context, recipe);
    core->kernel_note_lack(context, recipe, estimate_seconds(run));
    return true;
}

static bool takes_bytecode(ag_context *context, const planned_job *plan,
                           const module_recipe *recipe)
{
    const ag_elementwise_job *job = plan->job;
    generic_run run = {form_types(plan->form), plan->form->has_long_index,
                       shape_size(job->ndim, job->shape), 0};
    for (const ag_node *node = job->map.nodes; node < job->map.nodes + job->map.count; node++)
        run.bytes_a_point += node->op == AG_OP_SCALAR ? 0 : ag_type(node->dtype)->bytes;
    return prefers_bytecode(context, recipe, &run);
}

ag_status find_specialised(ag_context *context, const planned_job *plan, void **kernel)
{
    module_recipe recipe = form_recipe(plan->form);
    ag_status status = core->kernel_find_ready(context, &recipe, false, SPECIALISED_KERNEL, kernel);
    if (status != AG_DECLINED)
        return status;
    if (!takes_bytecode(context, plan, &recipe))
        return core->kernel_find(context, &recipe, SPECIALISED_KERNEL, kernel);
    core->explain(context, "bytecode");
    return AG_DECLINED;
}

ag_status run_planned(ag_context *context, const planned_job *plan)
{
    void *kernel;
    ag_status status = find_specialised(context, plan, &kernel);
    if (status == AG_DECLINED)
        return bytecode_run(context, plan);
    return status == AG_OK ? launch_specialised(context, kernel, plan) : status;
}
