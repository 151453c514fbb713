/* Replaying a recording's actions one by one, which works on every back end. */
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "recording.h"
#include "work.h"

static void drop_memory(ag_queue *runner, storage *s)
{
    if (!s->memory)
        return;
    pthread_mutex_lock(&runner->lock);
    pool_release(runner, s->memory);
    pthread_mutex_unlock(&runner->lock);
    s->memory = NULL;
}

static ag_status run_schedule(const ag_recording *r, ag_queue *runner, int index,
                              ag_scalar first_key)
{
    const action *a = &r->actions[index];
    ag_scalar *scalars = a->request;
    draws_set_keys(a->draws, a->draw_count, first_key, scalars);
    for (int i = 0; i < a->storage_count; i++) {
        const kept_storage *k = &r->kept[a->places[i]];
        if (k->maker == index)
            drop_memory(runner, k->storage);
        a->offers[i] = k->home && k->home->is_vacant ? k->home : NULL;
    }
    const schedule_arguments arguments = {a->memories, NULL, scalars, a->offers};
    return work_run(runner, a->schedule, a->storages, &arguments);
}

static ag_status run_iteration(const ag_recording *r, ag_queue *runner)
{
    ag_scalar first_key = {0};
    if (r->draw_count)
        TRY(generator_take(r->queue, r->draw_count, &first_key));
    for (int index = 0; index < r->action_count; index++) {
        const action *a = &r->actions[index];
        TRY(a->schedule ? run_schedule(r, runner, index, first_key)
                        : a->run(runner, a->request, a->storages));
        for (const int *place = a->places; place < a->places + a->storage_count; place++)
            if (!r->kept[*place].home && r->kept[*place].last_use == index)
                drop_memory(runner, r->kept[*place].storage);
    }
    return AG_OK;
}

/* Copies a storage's value to a block, or to a new one for NULL, and keeps it there. */
static ag_status move_to(ag_queue *runner, storage *s, block *to)
{
    TRY(queue_enter(runner));
    ag_status status = to ? AG_OK : queue_acquire(runner, s->bytes, &to);
    if (status != AG_OK)
        return queue_leave(runner, status);
    to->is_vacant = false;
    status = dispatch_copy_locked(runner, (ag_address){to->memory.buffer, 0},
                                  (ag_address){s->memory->memory.buffer, 0}, s->bytes);
    pool_release(runner, status == AG_OK ? s->memory : to);
    s->memory = status == AG_OK ? to : s->memory;
    return queue_leave(runner, status);
}

static bool is_away(const kept_storage *k)
{
    return k->home && k->storage->memory && k->storage->memory != k->home;
}

/* Arrays may have changed places, so those in another's home leave it first. */
static ag_status copy_home(const ag_recording *r, ag_queue *runner)
{
    const kept_storage *end = r->kept + r->kept_count;
    for (const kept_storage *k = r->kept; k < end; k++)
        if (is_away(k) && k->storage->memory->is_home)
            TRY(move_to(runner, k->storage, NULL));
    for (const kept_storage *k = r->kept; k < end; k++)
        if (is_away(k))
            TRY(move_to(runner, k->storage, k->home));
    return AG_OK;
}

ag_status replay_actions(ag_recording *r, ag_queue *runner, int64_t count)
{
    const kept_storage *end = r->kept + r->kept_count;
    for (const kept_storage *k = r->kept; k < end; k++)
        if (k->home)
            k->home->is_home = true;
    ag_status status = AG_OK;
    while (status == AG_OK && count-- > 0)
        status = run_iteration(r, runner);
    ag_status copied = copy_home(r, runner);

    for (const kept_storage *k = r->kept; k < end; k++) {
        storage *s = k->storage;
        if (!runner->is_capturing)
            s->is_lost = s->memory != k->home || (k->maker >= 0 && status != AG_OK);
        if (s->memory != k->home)
            drop_memory(runner, s);
    }
    for (const kept_storage *k = r->kept; k < end; k++)
        if ((k->storage->memory = k->home))
            k->home->is_home = k->home->is_vacant = false;
    return status == AG_OK ? copied : status;
}

static ag_status replay(graph *g, ag_recording *r, int64_t count)
{
    TRY(graph_check_host(g, "ag_replay", "make the calls themselves"));
    TRY(graph_flush(g));
    if (count == 0 || r->action_count == 0)
        return AG_OK;
    for (const kept_storage *k = r->kept; k < r->kept + r->kept_count; k++) {
        if (k->maker < 0)
            TRY(work_check_values(g->work, k->storage));
        storage_may_change(k->storage);
    }
    TRY(capture_replay(r, &count));
    return count ? replay_actions(r, r->queue, count) : AG_OK;
}

ag_status ag_replay(ag_recording *recording, int64_t count)
{
    REQUIRE(recording);
    if (count < 0)
        return FAIL(AG_ERR_ARGUMENT, "the number of replays cannot be negative");
    graph g;
    graph_begin(&g, recording->queue);
    return graph_end(&g, replay(&g, recording, count));
}
