/* Making and freeing a schedule. */
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "planner.h"

#include <stdlib.h>

static ag_status run_passes(planner *p, schedule *s)
{
    TRY(choose_stores(p));
    TRY(fuse(p));
    TRY(prune(p));
    return plan_memory(p, s);
}

static ag_status plan_groups(const ag_queue *queue, schedule *s)
{
    if (!dispatch_takes_groups(queue))
        return AG_OK;
    s->portable = queue->portable;
    for (step *next = s->steps; next < s->steps + s->step_count; next++) {
        ag_status status = next->fused
                               ? s->portable->group_plan(queue->context.info, next->fused,
                                                         group_is_one_job(next->fused), &next->plan)
                               : AG_DECLINED;
        if (status == AG_OK)
            continue;
        next->plan = NULL;
        if (status != AG_DECLINED)
            return status;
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
    planner p = {.device = queue->context.info, .list = list};
    ag_status status = run_passes(&p, s);
    s->step_count = status == AG_OK ? s->step_count : 0;
    arena_free(&p.scratch);
    free(p.memo);
    if (status == AG_OK)
        status = keep_graph(s, list);
    if (status == AG_OK)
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

void schedule_release(schedule *s)
{
    if (!s || --s->references > 0)
        return;
    for (int i = 0; i < s->step_count; i++) {
        if (s->steps[i].jobs)
            lowering_free(s->steps[i].jobs);
        if (s->steps[i].plan)
            s->portable->group_free(s->steps[i].plan);
    }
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
