#include "streams.h"

#include <stdlib.h>
#include <string.h>

typedef struct task {
    struct task *next;
    task_function *run;
    size_t bytes;
    max_align_t data[];
} task;

typedef struct task_list {
    task *first, *last;
} task_list;

struct graph {
    tracked handle;
    task_list tasks;
    bool is_spoilt;
    unsigned launches; /* that have yet to run */
};

struct stream {
    tracked handle;
    task_list tasks;
    struct graph *captured;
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
    bool queried, is_timed;
};

static bool faulted_devices[MAX_DEVICES];
static bool fault_injected;
static struct stream *default_streams[MAX_DEVICES];

static _Thread_local struct stream *capturing;

static void append(task_list *list, task_function *run, const void *data, size_t bytes)
{
    task *t = allocate(sizeof *t + bytes);
    t->run = run;
    t->bytes = bytes;
    memcpy(t->data, data, bytes);
    *(list->first ? &list->last->next : &list->first) = t;
    list->last = t;
}

static outcome check_uncaptured(const struct stream *s, const char *action)
{
    if (!s || !s->captured)
        return DONE;
    s->captured->is_spoilt = true;
    return complain(NOT_CAPTURABLE, "%s is not allowed during a capture", action);
}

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
    task *t = s->tasks.first;
    s->tasks.first = t->next;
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
    ENSURE(check_uncaptured(s, "destroying the stream"));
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
    append(s->captured ? &s->captured->tasks : &s->tasks, run, data, bytes);
    s->enqueued += !s->captured;
    return DONE;
}

outcome stream_wait(struct stream *s)
{
    HOLD_LOCK;
    s = resolve(s);
    ENSURE(handle_check(s, "stream"));
    ENSURE(check_uncaptured(s->captured ? s : capturing, "a wait"));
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
    ENSURE(check_uncaptured(s, "waiting for other work"));
    return stream_enqueue(s, run_other_stream, &e->position, sizeof e->position);
}

outcome capture_begin(struct stream *s, bool is_thread_local)
{
    HOLD_LOCK;
    if (!is_thread_local)
        return complain(NOT_SUPPORTED, "only thread-local capture is modelled");
    if (!s)
        return complain(NOT_CAPTURABLE, "the default stream cannot be captured");
    ENSURE(stream_check(s));
    ENSURE(check_uncaptured(s->captured ? s : capturing, "another capture"));
    s->captured = handle_create("graph", sizeof(struct graph));
    capturing = s;
    return DONE;
}

outcome capture_end(struct stream *s, struct graph **captured)
{
    HOLD_LOCK;
    ENSURE(stream_check(s));
    if (!s || s != capturing)
        return complain(NOT_CAPTURABLE, "this thread began no capture of that stream");
    struct graph *g = s->captured;
    s->captured = NULL;
    capturing = NULL;
    *captured = g->is_spoilt ? NULL : g;
    if (!*captured)
        graph_destroy(g);
    return *captured ? DONE : NOT_CAPTURABLE;
}

outcome capture_forbids(const char *action)
{
    HOLD_LOCK;
    return check_uncaptured(capturing, action);
}

static outcome destroy_graph(struct graph *g, const char *kind)
{
    HOLD_LOCK;
    ENSURE(handle_destroy(g, kind));
    for (task *t = g->tasks.first, *next; t; t = next) {
        next = t->next;
        free(t);
    }
    return DONE;
}

outcome graph_destroy(struct graph *g)
{
    return destroy_graph(g, "graph");
}

outcome graph_instantiate(const struct graph *g, struct graph **executable)
{
    HOLD_LOCK;
    ENSURE(handle_check(g, "graph"));
    *executable = handle_create("executable graph", sizeof(struct graph));
    for (const task *t = g->tasks.first; t; t = t->next)
        append(&(*executable)->tasks, t->run, t->data, t->bytes);
    return DONE;
}

static outcome end_launch(int device, void *data)
{
    (void)device;
    (*(struct graph **)data)->launches--;
    return DONE;
}

outcome graph_launch(const struct graph *executable, struct stream *s)
{
    HOLD_LOCK;
    ENSURE(handle_check_current(executable, "executable graph"));
    for (const task *t = executable->tasks.first; t; t = t->next)
        ENSURE(stream_enqueue(s, t->run, t->data, t->bytes));
    ((struct graph *)executable)->launches++;
    return stream_enqueue(s, end_launch, (const void *)&executable, sizeof(struct graph *));
}

/* CUDA would put this off, but HIP does not promise to. */
outcome graph_destroy_executable(struct graph *executable)
{
    HOLD_LOCK;
    ENSURE(destroy_graph(executable, "executable graph"));
    if (executable->launches && !faulted_devices[executable->handle.device])
        return complain(BAD_VALUE, "a graph is destroyed before it has run");
    return DONE;
}

outcome event_create(bool is_timed, struct event **created)
{
    *created = handle_create("event", sizeof(struct event));
    (*created)->is_timed = is_timed;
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
    ENSURE(check_uncaptured(s, "an event for the host"));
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
    ENSURE(capture_forbids("a wait"));
    return run_to(e->position);
}

outcome event_elapsed(const struct event *from, const struct event *to, float *milliseconds)
{
    HOLD_LOCK;
    ENSURE(handle_check(from, "event"));
    ENSURE(handle_check(to, "event"));
    if (!from->is_timed || !to->is_timed || !from->position.stream || !to->position.stream)
        return complain(BAD_HANDLE, "an event has no time");
    if (!is_reached(from->position) || !is_reached(to->position))
        return NOT_READY;
    *milliseconds = (float)to->position.count - (float)from->position.count;
    return DONE;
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
