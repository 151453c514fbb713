/* Making and freeing a schedule. */
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "planner.h"

#include <stdlib.h>

static void free_job_plans(schedule *s)
{
    for (; s->portable && s->fused_jobs; s->fused_jobs = s->fused_jobs->next)
        s->portable->job_free(s->fused_jobs->plan);
}

static ag_status make_drafts(planner *p, schedule *s)
{
    free_job_plans(s);
    memo_rewind(p, 0);
    p->drafts = NULL;
    p->draft_count = 0;
    TRY(choose_stores(p));
    TRY(fuse(p));
    TRY(prune(p));
    return absorb(p, s);
}

/* The third attempt keeps nothing apart, and so is the last. */
static ag_status run_passes(planner *p, schedule *s)
{
    TRY(find_possible_prologues(p));
    TRY(make_drafts(p, s));
    for (int attempt = 2; give_up_prologues(p); attempt++) {
        if (attempt == 3)
            p->may_keep_apart = NULL;
        TRY(make_drafts(p, s));
    }
    return plan_memory(p, s);
}

static ag_status plan_group(const ag_queue *queue, step *s)
{
    group_plan *plan;
    ag_status status = s && s->fused && !s->plan
                           ? queue->portable->group_plan(queue->context.info, s->fused,
                                                         group_is_one_job(s->fused), &plan)
                           : AG_DECLINED;
    if (status == AG_OK)
        s->plan = plan;
    return status == AG_DECLINED ? AG_OK : status;
}

static ag_status plan_groups(const ag_queue *queue, schedule *s)
{
    for (step *next = s->steps; next < s->steps + s->step_count; next++)
        TRY(plan_group(queue, next));
    for (fused_job *f = s->fused_jobs; f; f = f->next) {
        if (f->order)
            f->ends[EPILOGUE]->plan = f->order;
        for (int i = 0; i < END_COUNT; i++)
            TRY(plan_group(queue, f->ends[i]));
    }
    return AG_OK;
}

static ag_status keep_graph(schedule *s, const node_list *list)
{
    node_list *kept = &s->list;
    *kept = *list;
    bool is_whole = COPY(&s->memory, kept->nodes, kept->node_count) &&
                    COPY(&s->memory, kept->operands, kept->operand_count) &&
                    COPY(&s->memory, kept->job_words, kept->job_word_count) &&
                    COPY(&s->memory, kept->terminals, kept->terminal_count);
    return is_whole ? AG_OK : FAIL_NO_MEMORY();
}

ag_status schedule_new(ag_queue *queue, const node_list *list, schedule **made)
{
    arena memory = {0};
    schedule *s = arena_take(&memory, sizeof *s);
    if (!s)
        return FAIL_NO_MEMORY();
    s->memory = memory;
    s->references = 1;
    s->portable = dispatch_takes_groups(queue) ? queue->portable : NULL;
    planner p = {.device = queue->context.info, .portable = s->portable, .list = list};
    ag_status status = run_passes(&p, s);
    s->step_count = status == AG_OK ? s->step_count : 0;
    arena_free(&p.scratch);
    free(p.memo);
    if (status == AG_OK)
        status = keep_graph(s, list);
    if (status == AG_OK && s->portable)
        status = plan_groups(queue, s);
    if (status != AG_OK) {
        schedule_release(s);
        return status;
    }
    /* Plans and lowerings take about as much again as the groups that they come from. */
    s->bytes = 2 * s->memory.bytes;
    *made = s;
    return AG_OK;
}

void schedule_retain(schedule *s)
{
    s->references++;
}

static void free_step(const schedule *all, step *s, const group_plan *borrowed)
{
    if (s->jobs)
        lowering_free(s->jobs);
    if (all->portable && s->plan && s->plan != borrowed)
        all->portable->group_free(s->plan);
}

void schedule_release(schedule *s)
{
    if (!s || --s->references > 0)
        return;
    for (int i = 0; i < s->step_count; i++)
        free_step(s, &s->steps[i], NULL);
    for (fused_job *f = s->fused_jobs; f; f = f->next)
        for (int i = 0; i < END_COUNT; i++)
            if (f->ends[i])
                free_step(s, f->ends[i], f->order);
    free_job_plans(s);
    arena memory = s->memory;
    arena_free(&memory);
}

bool schedule_serves(const schedule *s, const node_list *list)
{
    const node_list *own = &s->list;
#define ARE_EQUAL(items, count)                                                                    \
    (own->count == list->count &&                                                                  \
     (!own->count || memcmp(own->items, list->items, own->count * sizeof *own->items) == 0))
    return ARE_EQUAL(nodes, node_count) && ARE_EQUAL(operands, operand_count) &&
           ARE_EQUAL(job_words, job_word_count) && ARE_EQUAL(terminals, terminal_count);
#undef ARE_EQUAL
}

int schedule_terminal_count(const schedule *s)
{
    return s->list.terminal_count;
}

bool schedule_writes_terminal(const schedule *s, int which)
{
    return terminal_is_written(&s->list.terminals[which]);
}

size_t schedule_bytes(const schedule *s)
{
    return s->bytes;
}
