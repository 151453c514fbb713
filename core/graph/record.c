/* Making and freeing a recording. */
#include "core/runtime/queue.h"
#include "recording.h"
#include "work.h"

#include <stdlib.h>

/* Stands for the memory of a result until the recording ends. */
static block promised;

static bool reserve(void *items, int *room, int count, size_t item_bytes)
{
    if (count <= *room)
        return true;
    if (count > INT32_MAX / 2 || !resize_items(items, 2 * count, item_bytes))
        return false;
    *room = 2 * count;
    return true;
}

/* Room for one more action, which add_action completes. */
static ag_status new_action(ag_recording *r, int storage_count, const void *request,
                            size_t request_bytes, int draw_count, action **made)
{
    if (!reserve(&r->actions, &r->action_room, r->action_count + 1, sizeof *r->actions) ||
        !reserve(&r->kept, &r->kept_room, r->kept_count + storage_count, sizeof *r->kept))
        return FAIL_NO_MEMORY();
    size_t request_words = (request_bytes + sizeof(void *) - 1) / sizeof(void *);
    size_t pointers = 3 * (size_t)storage_count + request_words;
    void **memory = malloc(pointers * sizeof(void *) + draw_count * sizeof(fresh_draw) +
                           (storage_count + 1) * sizeof(int));
    if (!memory)
        return FAIL_NO_MEMORY();
    action *a = *made = &r->actions[r->action_count];
    *a = (action){.storage_count = storage_count, .storages = (storage **)memory};
    a->memories = (block **)(a->storages + storage_count);
    a->offers = a->memories + storage_count;
    a->request = (void *)(a->offers + storage_count);
    a->draws = (fresh_draw *)(memory + pointers);
    a->places = (int *)(a->draws + draw_count);
    if (request_bytes)
        memcpy(a->request, request, request_bytes);
    return AG_OK;
}

static int keep(ag_recording *r, storage *s)
{
    if (s->kept_place < r->kept_count && r->kept[s->kept_place].storage == s)
        return s->kept_place;
    storage_retain(s);
    s->recordings++;
    r->kept[r->kept_count] = (kept_storage){s, s->memory, s->memory ? -1 : r->action_count, 0};
    s->memory = s->memory ? s->memory : &promised;
    return s->kept_place = r->kept_count++;
}

static void add_action(ag_recording *r, action *a, storage *const *storages)
{
    for (int i = 0; i < a->storage_count; i++) {
        a->storages[i] = storages[i];
        a->places[i] = keep(r, storages[i]);
        r->kept[a->places[i]].last_use = r->action_count;
    }
    r->action_count++;
}

ag_status work_record(pending_work *w, schedule *s)
{
    action *a;
    TRY(new_action(w->recording, w->list.terminal_count, w->scalars,
                   w->scalar_count * sizeof *w->scalars, w->draw_count, &a));
    for (; a->draw_count < w->draw_count; a->draw_count++)
        a->draws[a->draw_count] = w->draws[a->draw_count];
    schedule_retain(a->schedule = s);
    add_action(w->recording, a, w->storages);
    return AG_OK;
}

ag_status graph_record(graph *g, action_fn *run, const void *request, size_t request_bytes,
                       int count, storage *const *storages)
{
    action *a;
    TRY(new_action(g->work->recording, count, request, request_bytes, 0, &a));
    a->run = run;
    add_action(g->work->recording, a, storages);
    return AG_OK;
}

ag_status graph_check_host(const graph *g, const char *what, const char *remedy)
{
    return queue_check_unrecorded(g->queue, what, remedy);
}

/* Needs the graph lock. Borrowed memory is let go once that is dropped. */
static void free_recording(ag_recording *r, pending_work *w)
{
    for (action *a = r->actions; a < r->actions + r->action_count; a++) {
        schedule_release(a->schedule);
        free((void *)a->storages);
    }
    for (const kept_storage *k = r->kept; k < r->kept + r->kept_count; k++) {
        if (k->storage->memory == &promised) {
            k->storage->memory = NULL;
            k->storage->is_lost = true;
        }
        k->storage->recordings--;
        work_release_storage(r->queue, w, k->storage);
    }
    free(r->actions);
    free(r->kept);
    free(r);
}

void work_discard_recording(pending_work *w)
{
    if (w->recording)
        free_recording(w->recording, w);
    w->recording = NULL;
}

static ag_status begin(graph *g)
{
    TRY(graph_check_host(g, "ag_record_begin", "end the first recording"));
    TRY(graph_flush(g));
    ag_recording *r = calloc(1, sizeof *r);
    if (!r)
        return FAIL_NO_MEMORY();
    r->queue = g->queue;
    work_clear(g->queue);
    g->work->recording = r;
    g->queue->is_recording = true;
    return AG_OK;
}

ag_status ag_record_begin(ag_queue *queue)
{
    REQUIRE(queue);
    graph g;
    graph_begin(&g, queue);
    return graph_end(&g, begin(&g));
}

/* The results that the caller still holds get their memory. */
static ag_status give_homes(ag_recording *r)
{
    TRY(queue_enter(r->queue));
    ag_status status = AG_OK;
    for (kept_storage *k = r->kept; k < r->kept + r->kept_count && status == AG_OK; k++) {
        if (k->maker < 0)
            continue;
        if (k->storage->references > 1)
            status = queue_acquire(r->queue, k->storage->bytes, &k->home);
        k->storage->memory = k->home;
        k->storage->is_lost = true;
    }
    return queue_leave(r->queue, status);
}

static ag_status end(graph *g, ag_recording **recording)
{
    pending_work *w = g->work;
    if (!w || !w->recording) {
        TRY(g->status);
        return FAIL(AG_ERR_ARGUMENT, "the queue is not recording: call ag_record_begin first");
    }
    ag_status status = graph_flush(g);
    if (status == AG_OK && recording)
        status = give_homes(w->recording);
    if (status == AG_OK && recording) {
        w->recording->draw_count = w->streams_taken;
        *recording = w->recording;
        w->recording = NULL;
        ag_queue_retain(g->queue);
    }
    work_discard_recording(w);
    work_clear(g->queue);
    g->queue->is_recording = false;
    return status;
}

ag_status ag_record_end(ag_queue *queue, ag_recording **recording)
{
    REQUIRE(queue);
    graph g;
    graph_begin(&g, queue);
    return graph_end(&g, end(&g, recording));
}

void ag_recording_release(ag_recording *recording)
{
    if (!recording)
        return;
    ag_queue *queue = recording->queue;
    graph g;
    graph_begin(&g, queue);
    capture_close(recording);
    free_recording(recording, g.work);
    graph_end(&g, AG_OK);
    ag_queue_release(queue);
}
