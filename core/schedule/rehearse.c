/* Finding the kernels of a schedule's groups and fused jobs without running them, so that they
 * compile side by side. Each step goes its usual way until it asks for a kernel, which ends it. */
#include "core/loader/host.h"
#include "core/runtime/queue.h"
#include "steps.h"

/* Kernels depend on offsets, but not on where buffers are, nor on the values of scalars. */
static group_arguments pretend_arguments(schedule *all, const step *s,
                                         const schedule_arguments *given, ag_address *addresses)
{
    static const ag_scalar scalars[GROUP_MAX_SCALARS];
    for (int i = 0; i < s->binding_count; i++) {
        place at = shifted_place(all, s->bindings[i].at, given);
        addresses[i] = (ag_address){(void *)&all->blocks[at.slot], at.offset};
    }
    return (group_arguments){addresses, scalars};
}

static void rehearse_fused_job(ag_queue *queue, schedule *all, step *s,
                               const schedule_arguments *given)
{
    ag_address addresses[END_COUNT + 1][GROUP_MAX_BUFFERS];
    group_arguments ends[END_COUNT] = {0};
    for (int i = 0; i < END_COUNT; i++)
        if (s->fusion->ends[i])
            ends[i] = pretend_arguments(all, s->fusion->ends[i], given, addresses[i]);
    bind_job(s, pretend_arguments(all, s, given, addresses[END_COUNT]).buffers);
    step *sequel = s->fusion->sequel;
    if (sequel)
        bind_job(sequel, pretend_arguments(all, sequel, given, addresses[END_COUNT]).buffers);
    queue->portable->job_run(&queue->context, s->fusion->plan, s->job, sequel ? sequel->job : NULL,
                             ends);
}

static void rehearse_group(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given)
{
    ag_address addresses[GROUP_MAX_BUFFERS];
    const group_arguments arguments = pretend_arguments(all, s, given, addresses);
    if (s->plan)
        queue->portable->group_run(&queue->context, s->plan, &arguments);
    else if (group_is_one_job(s->fused) &&
             lowering_new(queue->context.info, s->fused, NULL, &s->jobs) == AG_OK)
        lowering_rehearse(queue, s->jobs, &arguments);
}

static bool waits_for_compiler(const ag_queue *queue)
{
    const device *d = queue->device;
    return !d->kernels.recorder &&
           (queue->compile == AG_COMPILE_EAGER ||
            (queue->compile == AG_COMPILE_AUTO && !device_has_generic_pack(d)));
}

void rehearse_schedule(ag_queue *queue, schedule *all, const schedule_arguments *given)
{
    all->is_rehearsed = true;
    if (!all->portable || all->step_count < 2 || !waits_for_compiler(queue) ||
        host_services.is_disabled("parallel-compiles", false))
        return;
    queue->is_rehearsing = true;
    queue->rehearsed_compiles = 0;
    for (step *s = all->steps; s < all->steps + all->step_count; s++)
        if (s->fused)
            rehearse_group(queue, all, s, given);
        else if (s->fusion)
            rehearse_fused_job(queue, all, s, given);
    queue->is_rehearsing = false;
}
