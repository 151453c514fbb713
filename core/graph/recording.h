/* What a recording holds, for the files of this folder. Its queue's graph lock guards it.
 *
 * Its calls are scheduled just as they would be if they ran, so they give the same bits, and an
 * array may move to other memory while they run. Every array is back in its home when a replay
 * returns, and other work leaves it there. So a plugin's capture can hold addresses. */
#ifndef GRAPH_RECORDING_H
#define GRAPH_RECORDING_H

#include "core/schedule/schedule.h"
#include "graph.h"

#include <anygpu/recording.h>

/* A storage that the recording has a reference to. */
typedef struct kept_storage {
    storage *storage;
    block *home;  /* NULL for a temporary: a result that only the recording holds */
    int maker;    /* the action that makes it, or -1 if it was there before */
    int last_use; /* an action */
} kept_storage;

/* One run of a schedule, or other work. */
typedef struct action {
    int storage_count;
    storage **storages; /* then all the other arrays, in one allocation */
    int *places;        /* of the storages, among the kept ones */
    void *request;      /* of `run`; or the schedule's scalars */
    action_fn *run;

    schedule *schedule;
    block **memories, **offers;
    int draw_count;
    struct fresh_draw *draws;
} action;

enum { CAPTURE_SIZES = 3 };

/* A recording as its plugin replays it. */
typedef struct capture {
    enum { CAPTURE_COLD, CAPTURE_WARM, CAPTURE_REFUSED } state;
    /* A queue of its own, so that no other work frees the plans and scratch memory that it uses. */
    ag_queue *queue;
    uint64_t bytes_held;         /* by that, as the recording's queue counts them */
    uint64_t launches;           /* in one iteration */
    void *graphs[CAPTURE_SIZES]; /* of more and more iterations; each NULL until it is needed */
} capture;

struct ag_recording {
    ag_queue *queue;
    action *actions;
    kept_storage *kept;
    int action_count, kept_count, action_room, kept_room;
    int draw_count; /* of those that take the next stream of the queue's generator */
    capture capture;
};

/* replay.c: enqueues the actions `count` times on the recording's queue, or on its capture's. */
ag_status replay_actions(ag_recording *r, ag_queue *runner, int64_t count);

/* capture.c */

/* Enqueues as many of *count iterations as the plugin's graphs can, and takes them off. */
ag_status capture_replay(ag_recording *r, int64_t *count);
void capture_close(ag_recording *r);

#endif
