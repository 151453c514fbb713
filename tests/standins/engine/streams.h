/* Streams and events. Work runs as late as it may: only when something waits for it, on the thread
 * that waits. So a missing wait or a missing dependency gives wrong results every time. */
#ifndef STANDINS_STREAMS_H
#define STANDINS_STREAMS_H

#include "engine.h"

struct stream;
struct event;
struct graph;

/* Runs with the lock held. Any outcome but DONE is a fault, and drops the stream's later work. */
typedef outcome task_function(int device, void *data);

outcome stream_create(bool non_blocking, struct stream **created);
outcome stream_destroy(struct stream *s);
/* Requires a live stream of the current device. The default stream is refused until a test opens
 * it: it does not order with the non-blocking streams that a plugin makes. */
outcome stream_check(const struct stream *s);
/* Copies `data`. */
outcome stream_enqueue(struct stream *s, task_function *run, const void *data, size_t bytes);
/* Gives FAULT once for each fault. */
outcome stream_wait(struct stream *s);
outcome stream_wait_event(struct stream *s, struct event *e);

/* During a capture, work goes into a graph. The capturing thread may not allocate, free or wait,
 * and nothing may wait for the stream, record an event in it or copy pageable memory on it. Any of
 * those spoils the capture. */
outcome capture_begin(struct stream *s, bool is_thread_local);
outcome capture_end(struct stream *s, struct graph **captured);
outcome capture_forbids(const char *action);
outcome graph_destroy(struct graph *g);
/* Gives another graph, which is the kind that can be launched. */
outcome graph_instantiate(const struct graph *g, struct graph **executable);
outcome graph_launch(const struct graph *executable, struct stream *s);
outcome graph_destroy_executable(struct graph *executable);

outcome event_create(bool is_timed, struct event **created);
outcome event_destroy(struct event *e);
outcome event_record(struct event *e, struct stream *s);
/* Unfinished work is NOT_READY at the first query, and runs at the second, so that polling ends. */
outcome event_query(struct event *e);
outcome event_wait(struct event *e);
/* Each task takes a millisecond of its stream's time. */
outcome event_elapsed(const struct event *from, const struct event *to, float *milliseconds);

bool device_has_faulted(int device);

/* For tests: gives the current device a default stream, which NULL then names. */
void open_default_stream(void);

/* For tests: the next task that runs faults instead. */
void inject_fault(void);

/* For tests that fail a wait: leaves no work behind, as a dead device does. */
void finish_all_work(void);

#endif
