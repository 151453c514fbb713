/* Work through every domain whose results are known, and threads to do it on.
 *
 * Check takes a lock at every assertion, which would order the threads and hide their races. So
 * these tests use `require`, which calls Check only when it fails. */
#ifndef TESTS_THREADS_WORK_H
#define TESTS_THREADS_WORK_H

#include "tests/support/support.h"

#include <pthread.h>
#include <semaphore.h>

#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s is false; the last error: %s", #condition, ag_error_message());       \
    } while (0)
#define require_ok(call) require((call) == AG_OK)

enum {
    THREADS = 16,
    SMALL = 12,  /* the least order that the work takes */
    LARGE = 520, /* enough for cpu.so's own threads */
};

extern const int work_count;

/* Of a kernel named `scale`, which multiplies x by k in place. */
extern const char kernel_source[];

/* On the device that the selector and DEVICE_SELECTOR pick. */
ag_queue *new_queue(const char *selector);
ag_queue *new_deferred_queue(const char *selector);

/* k times the identity of order n, in float32. */
ag_array *scaled_identity(ag_queue *queue, int n, int k);

/* The sum of x's elements, added on the host, is this. */
void require_sum(const ag_array *x, double wanted);

/* Each does its work on scaled_identity(n, k), so threads with different k notice each other. */
void do_work(ag_queue *queue, int which, int n, int k);
void do_all_work(ag_queue *queue, int first, int n, int k);
void run_own_kernel(ag_queue *queue, int n, int k);

typedef void task_fn(int thread, void *data);

typedef struct team {
    int size;
    task_fn *task;
    void *data;
    pthread_barrier_t start;
    struct member {
        struct team *team;
        pthread_t id;
    } members[THREADS];
} team;

/* Its threads begin at the same moment. */
void team_start(team *t, int size, task_fn *task, void *data);
void team_join(team *t);
void run_threads(task_fn *task, void *data);

/* A thread that stops in the middle of a call, and so holds a queue of its own. */
typedef struct stall {
    ag_queue *queue;
    ag_array *array; /* on that queue; if it is deferred, the call is computing this */
    sem_t has_stopped, may_go_on;
    team thread;
} stall;

void stall_begin(stall *s, bool is_deferred);
void stall_end(stall *s);

#endif
