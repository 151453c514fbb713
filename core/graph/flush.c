/* Running a queue's graph, and leaving the results in their storages. */
#include "core/runtime/queue.h"
#include "work.h"

/* Wrapped arrays may lie in one memory without sharing a storage. */
static void find_aliases(const ag_queue *queue, pending_work *w)
{
    terminal *terminals = w->list.terminals;
    for (int i = 0; i < w->list.terminal_count; i++) {
        if (!terminals[i].is_fixed || !terminal_is_written(&terminals[i]))
            continue;
        for (int other = 0; other < w->list.terminal_count; other++)
            if (other != i && storages_overlap(queue, w->storages[i], w->storages[other]))
                terminals[other].is_aliased = true;
    }
}

/* Moves the terminals' storages to the front, and says whether any of them is written. */
static bool list_terminals(pending_work *w)
{
    bool has_work = false;
    w->list.terminal_count = 0;
    for (int i = 0; i < w->storage_count; i++) {
        storage *s = w->storages[i];
        bool is_held = work_must_keep(w, s);
        if (!is_held && s->leaf == NO_NODE)
            continue;
        int place = w->list.terminal_count++;
        w->storages[i] = w->storages[place];
        w->storages[place] = s;
        w->list.terminals[place] =
            (terminal){s->leaf, is_held ? s->node : NO_NODE, work_must_keep_memory(w, s), 0};
        has_work |= terminal_is_written(&w->list.terminals[place]);
    }
    return has_work;
}

ag_status work_run(ag_queue *queue, schedule *s, storage *const *storages,
                   const schedule_arguments *arguments)
{
    block **memories = arguments->memories;
    int count = schedule_terminal_count(s);
    for (int i = 0; i < count; i++) {
        memories[i] = storages[i]->memory;
        if (schedule_writes_terminal(s, i))
            storage_may_change(storages[i]);
    }
    ag_status status = schedule_run(queue, s, arguments);
    for (int i = 0; i < count; i++)
        if (storages[i]->memory != memories[i])
            storages[i]->memory = memories[i];
    return status;
}

/* An array keeps what its memory holds where the call that writes it reports the failure: on an
 * ordinary queue, and for fixed memory. */
static void mark_lost(const ag_queue *queue, const pending_work *w)
{
    for (int i = 0; i < w->list.terminal_count; i++) {
        storage *s = w->storages[i];
        if (terminal_is_written(&w->list.terminals[i]))
            s->is_lost = !s->memory || (queue->is_deferred && !s->is_fixed);
    }
}

static ag_status schedule_and_run(ag_queue *queue, pending_work *w)
{
    schedule *s;
    find_aliases(queue, w);
    TRY(schedule_cache_find(&w->schedules, queue, &w->list, &s));
    const schedule_arguments arguments = {w->memories, NULL, w->scalars, NULL};
    ag_status status =
        w->recording ? work_record(w, s) : work_run(queue, s, w->storages, &arguments);
    if (status == AG_OK && w->outline)
        work_remember_call(w, s);
    schedule_release(s);
    return status;
}

ag_status work_flush(ag_queue *queue)
{
    pending_work *w = queue->work;
    if (w->list.node_count == 0)
        return AG_OK;
    ag_status status = work_replace_sorts(queue);
    if (list_terminals(w) && status == AG_OK)
        status = schedule_and_run(queue, w);
    if (status != AG_OK)
        mark_lost(queue, w);
    work_clear(queue);
    return status;
}
