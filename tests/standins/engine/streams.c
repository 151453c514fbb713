#include "streams.h"

#include <stdlib.h>
#include <string.h>

typedef struct task {
    struct task *next;
    task_function *run;
    max_align_t data[];
} task;

struct stream {
    tracked handle;
    task *first, *last;
    uint64_t enqueued, finished;
    bool faulted;
};

/* The point in a stream at which `count` tasks are done. */
typedef struct position {
    struct stream *stream;
    uint64_t count;
} position;

struct event {
    tracked handle;
    position position;
    bool queried;
};

static bool faulted_devices[MAX_DEVICES];
static bool fault_injected;
static struct stream *default_streams[MAX_DEVICES];

static struct stream *resolve(const struct stream *s)
{
    return s ? (struct stream *)s : default_streams[current_device()];
}

void open_default_stream(void)
{
    stream_create(true, &default_streams[current_device()]);
}

static void run_first_task(struct stream *s)
{
    task *t = s->first;
    s->first = t->next;
    s->finished++;
    if (fault_injected || (!s->faulted && t->run(s->handle.device, t->data) != DONE))
        s->faulted = faulted_devices[s->handle.device] = true;
    fault_injected = false;
    free(t);
}

static bool is_reached(position p)
{
    return !p.stream || p.stream->finished >= p.count;
}

static outcome run_to(position p)
{
    while (!is_reached(p))
        run_first_task(p.stream);
    return p.stream && p.stream->faulted ? FAULT : DONE;
}

outcome stream_create(bool non_blocking, struct stream **created)
{
    if (!non_blocking)
        return complain(NOT_SUPPORTED, "streams that order with the default one are not modelled");
    *created = handle_create("stream", sizeof(struct stream));
    return DONE;
}

outcome stream_destroy(struct stream *s)
{
    HOLD_LOCK;
    ENSURE(handle_destroy(s, "stream"));
    run_to((position){s, s->enqueued});
    return DONE;
}

outcome stream_check(const struct stream *s)
{
    s = resolve(s);
    if (!s)
        return complain(BAD_HANDLE, "work is sent to the default stream");
    return handle_check_current(s, "stream");
}

outcome stream_enqueue(struct stream *s, task_function *run, const void *data, size_t bytes)
{
    HOLD_LOCK;
    ENSURE(stream_check(s));
    s = resolve(s);
    task *t = allocate(sizeof *t + bytes);
    t->run = run;
    memcpy(t->data, data, bytes);
    *(s->first ? &s->last->next : &s->first) = t;
    s->last = t;
    s->enqueued++;
    return DONE;
}

outcome stream_wait(struct stream *s)
{
    HOLD_LOCK;
    s = resolve(s);
    ENSURE(handle_check(s, "stream"));
    outcome result = run_to((position){s, s->enqueued});
    s->faulted = false;
    return result;
}

void finish_all_work(void)
{
    HOLD_LOCK;
    for (tracked *h = handle_newest(); h; h = h->older)
        if (h->kind && strcmp(h->kind, "stream") == 0)
            run_to((position){(struct stream *)h, ((struct stream *)h)->enqueued});
}

static outcome run_other_stream(int device, void *data)
{
    (void)device;
    return run_to(*(position *)data);
}

outcome stream_wait_event(struct stream *s, struct event *e)
{
    HOLD_LOCK;
    ENSURE(handle_check(e, "event"));
    return stream_enqueue(s, run_other_stream, &e->position, sizeof e->position);
}

outcome event_create(struct event **created)
{
    *created = handle_create("event", sizeof(struct event));
    return DONE;
}

outcome event_destroy(struct event *e)
{
    return handle_destroy(e, "event");
}

outcome event_record(struct event *e, struct stream *s)
{
    HOLD_LOCK;
    ENSURE(handle_check_current(e, "event"));
    ENSURE(stream_check(s));
    s = resolve(s);
    e->position = (position){s, s->enqueued};
    e->queried = false;
    return DONE;
}

outcome event_query(struct event *e)
{
    HOLD_LOCK;
    ENSURE(handle_check(e, "event"));
    if (e->queried || is_reached(e->position))
        return run_to(e->position);
    e->queried = true;
    return NOT_READY;
}

outcome event_wait(struct event *e)
{
    HOLD_LOCK;
    ENSURE(handle_check(e, "event"));
    return run_to(e->position);
}

bool device_has_faulted(int device)
{
    HOLD_LOCK;
    return faulted_devices[device];
}

void inject_fault(void)
{
    HOLD_LOCK;
    fault_injected = true;
}
