/* Running a schedule: taking memory from the pool, and binding addresses and scalars to steps. */
#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "steps.h"

/* The cache does not count lowerings. A larger one has so many jobs that making it costs little. */
enum { MOST_KEPT_LOWERING_BYTES = 128 << 10 };

/* Where no slot takes a filter, its three steps run in the output. */
static ag_status run_filter_in_steps(ag_queue *queue, const ag_filter_job *job)
{
    ag_fft_job fft = {.size = sizeof fft,
                      .kind = AG_FFT_FORWARD,
                      .dtype = job->dtype,
                      .rank = 1,
                      .lengths = {job->length},
                      .outer = job->rows,
                      .inner = 1,
                      .input = job->input,
                      .output = job->output,
                      .scale = 1};
    TRY(dispatch_locked(queue, AG_DOMAIN_FFT, &fft));

    int64_t period = job->responses * job->length;
    ag_operand inputs[] = {{job->output, job->dtype, {period, 1}},
                           {job->response, job->dtype, {0, 1}}};
    const ag_node nodes[] = {{AG_OP_INPUT, job->dtype, {0}},
                             {AG_OP_INPUT, job->dtype, {1}},
                             {AG_OP_MULTIPLY, job->dtype, {0, 1}}};
    ag_elementwise_job product = {.size = sizeof product,
                                  .ndim = 2,
                                  .shape = {job->rows / job->responses, period},
                                  .output = inputs[0],
                                  .inputs = inputs,
                                  .input_count = ARRAY_LENGTH(inputs),
                                  .map = {nodes, ARRAY_LENGTH(nodes)}};
    simplify_elementwise(&product, inputs);
    TRY(dispatch_locked(queue, AG_DOMAIN_ELEMENTWISE, &product));

    fft.kind = AG_FFT_BACKWARD;
    fft.input = job->output;
    fft.scale = 1 / (double)job->length;
    return dispatch_locked(queue, AG_DOMAIN_FFT, &fft);
}

static ag_status run_job(ag_queue *queue, step *s, const ag_address *addresses)
{
    for (int i = 0; i < s->binding_count; i++)
        memcpy((char *)s->job + s->bindings[i].field, &addresses[i], sizeof *addresses);
    ag_status status = dispatch_locked(queue, s->domain, s->job);
    if (status == AG_ERR_UNSUPPORTED && s->domain == AG_DOMAIN_FILTER)
        return run_filter_in_steps(queue, s->job);
    return status;
}

ag_status run_group(ag_queue *queue, step *s, const group_arguments *arguments, bool *is_fused)
{
    *is_fused = false;
    if (s->plan) {
        queue->job_has_begun = false;
        ag_status status = queue->portable->group_run(&queue->context, s->plan, arguments);
        if (status == AG_ERR_NO_MEMORY && !queue->job_has_begun) {
            queue_reclaim(queue);
            status = queue->portable->group_run(&queue->context, s->plan, arguments);
        }
        if ((*is_fused = status != AG_DECLINED))
            return status;
    }
    if (!s->jobs)
        TRY(lowering_new(queue->context.info, s->fused, s->plan, &s->jobs));
    queue->stand_in_depth += s->plan != NULL;
    ag_status status = lowering_run(queue, s->jobs, arguments);
    queue->stand_in_depth -= s->plan != NULL;
    if (lowering_bytes(s->jobs) > MOST_KEPT_LOWERING_BYTES) {
        lowering_free(s->jobs);
        s->jobs = NULL;
    }
    return status;
}

static ag_status run_step(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given)
{
    ag_address addresses[GROUP_MAX_BUFFERS];
    for (int i = 0; i < s->binding_count; i++) {
        place at = shifted_place(all, s->bindings[i].at, given);
        if (!all->blocks[at.slot])
            TRY(queue_acquire(queue, all->slot_bytes[at.slot], &all->blocks[at.slot]));
        addresses[i] = (ag_address){all->blocks[at.slot]->memory.buffer, at.offset};
    }
    if (s->job)
        return run_job(queue, s, addresses);

    ag_scalar scalars[GROUP_MAX_SCALARS];
    for (int i = 0; i < s->fused->scalar_count; i++)
        scalars[i] =
            s->scalars[i].place < 0 ? s->scalars[i].constant : given->scalars[s->scalars[i].place];
    const group_arguments arguments = {addresses, scalars};
    bool is_fused;
    return queue->trace ? explain_group(queue, s, &arguments)
                        : run_group(queue, s, &arguments, &is_fused);
}

static void give_back(ag_queue *queue, block **memory)
{
    if (*memory)
        pool_release(queue, *memory);
    *memory = NULL;
}

static ag_status run_steps(ag_queue *queue, schedule *s, const schedule_arguments *arguments)
{
    for (step *next = s->steps; next < s->steps + s->step_count; next++) {
        TRY(run_step(queue, s, next, arguments));
        for (int i = 0; i < next->binding_count; i++)
            if (next->bindings[i].is_last_use)
                give_back(queue, &s->blocks[next->bindings[i].at.slot]);
    }
    return AG_OK;
}

ag_status schedule_run(ag_queue *queue, schedule *s, const schedule_arguments *arguments)
{
    block **memories = arguments->memories;
    TRY(queue_enter(queue));
    if (!s->is_rehearsed)
        rehearse_schedule(queue, s, arguments);
    int count = s->list.terminal_count;
    memcpy(s->blocks, memories, count * sizeof *memories);
    ag_status status = run_steps(queue, s, arguments);
    for (int i = 0; i < count; i++) {
        int slot = s->result_slots[i];
        block **result = slot == NO_SLOT ? NULL : &s->blocks[status == AG_OK ? slot : i];
        memories[i] = result ? *result : NULL;
        if (result)
            *result = NULL;
    }
    for (int slot = 0; slot < s->slot_count; slot++)
        give_back(queue, &s->blocks[slot]);
    return queue_leave(queue, status);
}
