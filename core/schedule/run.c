/* Running a schedule: taking memory from the pool, and binding addresses and scalars to steps. */
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "steps.h"

/* The cache does not count lowerings. A larger one has so many jobs that making it costs little. */
enum { MOST_KEPT_LOWERING_BYTES = 128 << 10 };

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

/* What one run of a step works on. */
typedef struct bound_step {
    ag_address addresses[GROUP_MAX_BUFFERS];
    ag_scalar scalars[GROUP_MAX_SCALARS];
    group_arguments arguments;
} bound_step;

static ag_status bind_step(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given,
                           bound_step *bound)
{
    for (int i = 0; i < s->binding_count; i++) {
        place at = shifted_place(all, s->bindings[i].at, given);
        if (!all->blocks[at.slot])
            TRY(queue_acquire(queue, all->slot_bytes[at.slot], &all->blocks[at.slot]));
        bound->addresses[i] = (ag_address){all->blocks[at.slot]->memory.buffer, at.offset};
    }
    if (s->job)
        bind_job(s, bound->addresses);
    for (int i = 0; s->fused && i < s->fused->scalar_count; i++)
        bound->scalars[i] =
            s->scalars[i].place < 0 ? s->scalars[i].constant : given->scalars[s->scalars[i].place];
    bound->arguments = (group_arguments){bound->addresses, bound->scalars};
    return AG_OK;
}

static void give_back(ag_queue *queue, block **memory)
{
    if (*memory)
        pool_release(queue, *memory);
    *memory = NULL;
}

static block **link_block(schedule *all, const fused_job *f, int which)
{
    return &all->blocks[f->ends[which]->bindings[f->links[which]].at.slot];
}

static block **sequel_input(schedule *all, const fused_job *f)
{
    return &all->blocks[f->sequel->bindings[0].at.slot];
}

/* A job that writes over none of its inputs can start again, but an epilogue may write over its
 * own.
 */
static ag_status call_job(ag_queue *queue, const fused_job *f, const step *s,
                          const group_arguments *ends)
{
    const void *sequel = ends && f->sequel ? f->sequel->job : NULL;
    queue->job_has_begun = false;
    ag_status status = queue->portable->job_run(&queue->context, f->plan, s->job, sequel, ends);
    if (status != AG_ERR_NO_MEMORY || (queue->job_has_begun && ends && f->ends[EPILOGUE]))
        return status;
    queue_reclaim(queue);
    return queue->portable->job_run(&queue->context, f->plan, s->job, sequel, ends);
}

/* The links get the least memory that a buffer can have. */
static ag_status run_with_ends(ag_queue *queue, schedule *all, step *s,
                               const schedule_arguments *given)
{
    const fused_job *f = s->fusion;
    bound_step bound[END_COUNT + 1];
    group_arguments ends[END_COUNT] = {0};
    if (f->sequel)
        TRY(queue_acquire(queue, 1, sequel_input(all, f)));
    for (int i = 0; i < END_COUNT; i++) {
        if (!f->ends[i])
            continue;
        TRY(queue_acquire(queue, 1, link_block(all, f, i)));
        TRY(bind_step(queue, all, f->ends[i], given, &bound[i]));
        ends[i] = bound[i].arguments;
    }
    TRY(bind_step(queue, all, s, given, &bound[END_COUNT]));
    if (f->sequel)
        TRY(bind_step(queue, all, f->sequel, given, &bound[END_COUNT]));
    return call_job(queue, f, s, ends);
}

static ag_status run_end(ag_queue *queue, schedule *all, step *end, const schedule_arguments *given)
{
    if (!end)
        return AG_OK;
    bound_step bound;
    bool is_fused;
    TRY(bind_step(queue, all, end, given, &bound));
    queue->stand_in_depth++;
    ag_status status = run_group(queue, end, &bound.arguments, &is_fused);
    queue->stand_in_depth--;
    return status;
}

/* With neither pack nor compiler for our own kernel, a library is better than nothing. */
static ag_status run_without_ends(ag_queue *queue, schedule *all, const fused_job *f, step *s,
                                  const schedule_arguments *given)
{
    bound_step bound;
    TRY(bind_step(queue, all, s, given, &bound));
    ag_status status = call_job(queue, f, s, NULL);
    return status == AG_ERR_UNSUPPORTED || status == AG_DECLINED ? run_job(queue, s->domain, s->job)
                                                                 : status;
}

static ag_status run_apart(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given)
{
    const fused_job *f = s->fusion;
    for (int i = 0; i < END_COUNT; i++)
        if (f->ends[i])
            give_back(queue, link_block(all, f, i));
    for (int i = 0; i < MOST_PROLOGUES; i++)
        TRY(run_end(queue, all, f->ends[i], given));
    TRY(run_without_ends(queue, all, f, s, given));
    if (f->sequel) {
        give_back(queue, sequel_input(all, f));
        TRY(run_end(queue, all, f->ends[MIDDLE], given));
        give_back(queue, link_block(all, f, MIDDLE));
        TRY(run_without_ends(queue, all, f, f->sequel, given));
    }
    return run_end(queue, all, f->ends[EPILOGUE], given);
}

ag_status run_fused_job(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given,
                        bool *is_fused)
{
    ag_status status = run_with_ends(queue, all, s, given);
    *is_fused = status != AG_DECLINED && (status != AG_ERR_UNSUPPORTED || queue->job_has_begun);
    return *is_fused ? status : run_apart(queue, all, s, given);
}

static ag_status run_step(ag_queue *queue, schedule *all, step *s, const schedule_arguments *given)
{
    bool is_fused;
    if (s->fusion)
        return queue->trace ? explain_fused_job(queue, all, s, given)
                            : run_fused_job(queue, all, s, given, &is_fused);
    bound_step bound;
    TRY(bind_step(queue, all, s, given, &bound));
    if (s->job)
        return run_job(queue, s->domain, s->job);
    return queue->trace ? explain_group(queue, s, &bound.arguments)
                        : run_group(queue, s, &bound.arguments, &is_fused);
}

static void end_last_uses(ag_queue *queue, schedule *all, const step *s)
{
    for (int i = 0; i < s->binding_count; i++)
        if (s->bindings[i].is_last_use)
            give_back(queue, &all->blocks[s->bindings[i].at.slot]);
    for (int i = 0; s->fusion && i < END_COUNT; i++)
        if (s->fusion->ends[i])
            end_last_uses(queue, all, s->fusion->ends[i]);
    if (s->fusion && s->fusion->sequel)
        end_last_uses(queue, all, s->fusion->sequel);
}

static ag_status run_steps(ag_queue *queue, schedule *s, const schedule_arguments *arguments)
{
    for (step *next = s->steps; next < s->steps + s->step_count; next++) {
        if (queue->profile)
            profile_begin(queue);
        TRY(run_step(queue, s, next, arguments));
        if (queue->profile)
            profile_end(queue, step_traffic(s, next));
        end_last_uses(queue, s, next);
    }
    return AG_OK;
}

static void take_offers(schedule *s, block *const *offers)
{
    for (int i = 0; i < s->list.terminal_count; i++) {
        int slot = s->result_slots[i];
        if (offers[i] && slot >= s->list.terminal_count &&
            (uint64_t)s->slot_bytes[slot] <= offers[i]->bytes) {
            s->blocks[slot] = offers[i];
            offers[i]->is_vacant = false;
        }
    }
}

ag_status schedule_run(ag_queue *queue, schedule *s, const schedule_arguments *arguments)
{
    block **memories = arguments->memories;
    TRY(queue_enter(queue));
    if (!s->is_rehearsed)
        rehearse_schedule(queue, s, arguments);
    int count = s->list.terminal_count;
    memcpy(s->blocks, memories, count * sizeof *memories);
    if (arguments->offers)
        take_offers(s, arguments->offers);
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
