/* Buffers, copies and events. Each rule leans only on those before it. */
#include "probe.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A window in a buffer, on no boundary. */
enum { BYTES = 100003, OFFSET = 4099, ELSEWHERE = 50021, LENGTH = 30011, HOST_ALIGNMENT = 64 };

unsigned char *pattern(size_t count, int seed)
{
    unsigned char *bytes = malloc(count);
    demand(bytes, "the host is out of memory");
    checker random = {.random_state = (uint64_t)seed};
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)random_bits(&random);
    return bytes;
}

void demand_same(const unsigned char *got, const unsigned char *wanted, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        demand(got[i] == wanted[i], "byte %zu of %zu is %u, not %u", i, bytes, got[i], wanted[i]);
}

void *filled_buffer(const probe *p, const void *data, size_t bytes)
{
    ag_address at = {0};
    CALL(p, buffer_alloc, p->device, bytes, &at.buffer);
    CALL(p, upload, p->queue, &at, data, bytes, false);
    CALL(p, queue_wait, p->queue);
    return at.buffer;
}

void demand_contents(const probe *p, void *queue, ag_address from, const void *wanted, size_t bytes)
{
    enum { GUARD = 65 };
    unsigned char *got = pattern(bytes + 2 * GUARD, -1), *before = pattern(bytes + 2 * GUARD, -1);
    CALL(p, download, queue, got + GUARD, &from, bytes);
    CALL(p, queue_wait, queue);
    demand_same(got + GUARD, wanted, bytes);
    memcpy(before + GUARD, wanted, bytes);
    demand(memcmp(got, before, bytes + 2 * GUARD) == 0, "download wrote outside its range");
    free(got);
    free(before);
}

static void allocations(const probe *p)
{
    enum { COUNT = 8 };
    rule("buffer_alloc: gives a different buffer each time, aligned to 64 bytes");
    void *buffers[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        CALL(p, buffer_alloc, p->device, HOST_ALIGNMENT * (i + 1), &buffers[i]);
        demand(buffers[i], "it gave NULL");
        demand(i == 0 || buffers[i] != buffers[i - 1], "it gave one buffer twice");
        demand(p->info.dialect != AG_DIALECT_HOST || (uintptr_t)buffers[i] % HOST_ALIGNMENT == 0,
               "it gave %p", buffers[i]);
    }
    rule("buffer_free: frees them");
    for (int i = 0; i < COUNT; i++)
        p->slots.buffer_free(p->device, buffers[i]);
}

static void copies(const probe *p)
{
    rule("upload, download: what goes up comes down, once queue_wait returns");
    unsigned char *held = pattern(BYTES, 1), *other = pattern(BYTES, 2);
    ag_address whole = {filled_buffer(p, held, BYTES), 0}, window = {whole.buffer, OFFSET};
    ag_address second = {filled_buffer(p, other, BYTES), ELSEWHERE};
    demand_contents(p, p->queue, whole, held, BYTES);

    rule("download: reads from the address's offset");
    demand_contents(p, p->queue, window, held + OFFSET, LENGTH);

    rule("upload: writes from the address's offset, and nothing else");
    CALL(p, upload, p->queue, &window, other + 1, LENGTH, false);
    memcpy(held + OFFSET, other + 1, LENGTH);
    demand_contents(p, p->queue, whole, held, BYTES);

    rule("upload: with `blocking`, is done with the host's memory when it returns");
    unsigned char *passing = pattern(LENGTH, 3);
    CALL(p, upload, p->queue, &window, passing, LENGTH, true);
    memcpy(held + OFFSET, passing, LENGTH);
    memset(passing, 0, LENGTH);
    demand_contents(p, p->queue, whole, held, BYTES);

    rule("copy: copies between the addresses' offsets, and nothing else");
    CALL(p, copy, p->queue, &window, &second, LENGTH);
    memcpy(held + OFFSET, other + ELSEWHERE, LENGTH);
    demand_contents(p, p->queue, whole, held, BYTES);

    rule("upload, copy: run in the order enqueued, within one buffer too");
    CALL(p, upload, p->queue, &window, other, LENGTH, false);
    CALL(p, copy, p->queue, &(ag_address){whole.buffer, ELSEWHERE}, &window, LENGTH);
    CALL(p, upload, p->queue, &window, passing, LENGTH, false);
    memcpy(held + ELSEWHERE, other, LENGTH);
    memcpy(held + OFFSET, passing, LENGTH);
    demand_contents(p, p->queue, whole, held, BYTES);
}

static void pinned_memory(const probe *p)
{
    rule("pinned_alloc: gives memory that is aligned to 64 bytes, and that copies take");
    void *data = NULL;
    CALL(p, pinned_alloc, p->device, BYTES, &data);
    demand(data && (uintptr_t)data % HOST_ALIGNMENT == 0, "it gave %p", data);
    memcpy(data, pattern(BYTES, 4), BYTES);
    demand_contents(p, p->queue, (ag_address){filled_buffer(p, data, BYTES), 0}, data, BYTES);
    rule("pinned_free: frees it");
    p->slots.pinned_free(p->device, data);
}

typedef struct worker {
    pthread_t thread;
    probe own;
    ag_address shared;
    const unsigned char *contents;
} worker;

static void *copy_on_own_queue(void *data)
{
    worker *w = data;
    probe *p = &w->own;
    CALL(p, queue_open, p->device, &p->queue);
    for (int pass = 1; pass <= 4; pass++) {
        ag_address own = {filled_buffer(p, w->contents + pass, LENGTH), 0};
        demand_contents(p, p->queue, own, w->contents + pass, LENGTH);
        CALL(p, copy, p->queue, &own, &w->shared, LENGTH);
        demand_contents(p, p->queue, own, w->contents, LENGTH);
        p->slots.buffer_free(p->device, own.buffer);
    }
    p->slots.queue_close(p->queue);
    return NULL;
}

static void many_queues(const probe *p)
{
    rule("queue_open: queues work at once on different threads, and read each other's buffers");
    const unsigned char *contents = pattern(BYTES, 5);
    ag_address shared = {filled_buffer(p, contents, BYTES), 0};
    worker workers[4];
    for (worker *w = workers; w < workers + ARRAY_LENGTH(workers); w++) {
        *w = (worker){.own = *p, .shared = shared, .contents = contents};
        demand(pthread_create(&w->thread, NULL, copy_on_own_queue, w) == 0,
               "a thread could not start");
    }
    for (worker *w = workers; w < workers + ARRAY_LENGTH(workers); w++)
        pthread_join(w->thread, NULL);
}

void probe_memory(const probe *p)
{
    allocations(p);
    copies(p);
    if (p->slots.pinned_alloc)
        pinned_memory(p);
    many_queues(p);
}

/* Uploads new contents, and marks the end of that. */
static void *event_after_upload(const probe *p, ag_address to, const unsigned char *contents)
{
    void *event = NULL;
    CALL(p, upload, p->queue, &to, contents, BYTES, false);
    CALL(p, event_record, p->queue, &event);
    return event;
}

void probe_events(const probe *p)
{
    rule("event_wait: returns only when the work before the event is done");
    void *other = NULL;
    bool done = false;
    CALL(p, queue_open, p->device, &other);
    ag_address at = {filled_buffer(p, pattern(BYTES, 6), BYTES), 0};
    const unsigned char *contents = pattern(BYTES + 3, 7);
    void *event = event_after_upload(p, at, contents);
    CALL(p, event_wait, p->device, event);
    demand_contents(p, other, at, contents, BYTES);

    rule("event_query: says that such an event is done");
    CALL(p, event_query, p->device, event, &done);
    demand(done, "it is not");
    p->slots.event_free(p->device, event);

    rule("event_query: work starts with no further call, and is done when its event is");
    event = event_after_upload(p, at, ++contents);
    for (done = false; !done; usleep(100))
        CALL(p, event_query, p->device, event, &done);
    demand_contents(p, other, at, contents, BYTES);
    p->slots.event_free(p->device, event);

    if (p->slots.queue_wait_event) {
        rule("queue_wait_event: holds back later work, even if the event is then freed");
        event = event_after_upload(p, at, ++contents);
        CALL(p, queue_wait_event, other, event);
        p->slots.event_free(p->device, event);
        demand_contents(p, other, at, contents, BYTES);
    }

    rule("event_free: takes an event that may not be done");
    p->slots.event_free(p->device, event_after_upload(p, at, ++contents));
    demand_contents(p, p->queue, at, contents, BYTES);
    p->slots.queue_close(other);
}
