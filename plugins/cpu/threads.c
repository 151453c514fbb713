#include "threads.h"

#include "fork.h"
#include "plugins/common/headroom.h"
#include "plugins/common/operands.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum {
    COST_PER_WORKER = 1 << 17, /* some 15 microseconds */
    RUNS_PER_WORKER = 16,      /* so that a delayed worker holds the others up little */
    LONGEST_SPIN_MS = 100,
};

/* When the calling thread's team last worked. */
static _Thread_local int64_t last_work_ms;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int threads_available(void)
{
#ifdef _OPENMP
    if (!fork_made_this_process() && omp_get_active_level() < omp_get_max_active_levels())
        return omp_get_max_threads();
#endif
    return 1;
}

#ifdef _OPENMP
/* OpenMP gives no way to ask. The variables hold a count of KiB, or one with a unit. */
static uint64_t team_stack_bytes(void)
{
    const char *text = getenv("OMP_STACKSIZE");
    if (!text && !(text = getenv("GOMP_STACKSIZE")))
        return default_stack_bytes();
    char *unit;
    uint64_t count = strtoull(text, &unit, 10);
    int shift = strpbrk(unit, "gG") ? 30 : strpbrk(unit, "mM") ? 20 : strpbrk(unit, "bB") ? 0 : 10;
    return count ? count << shift : default_stack_bytes();
}

/* libgomp ends the process if it cannot start a thread. */
static bool has_team(void)
{
    static _Thread_local int started = 1;
    int wanted = threads_available();
    if (wanted > started && !headroom_has((wanted - started) * team_stack_bytes()))
        return false;
    started = wanted;
    return wanted > 1;
}
#endif

void threads_run(int64_t count, void (*work)(void *data, int64_t index), void *data)
{
#ifdef _OPENMP
    if (count > 1 && has_team()) {
        /* Always the whole team: libgomp ends and restarts threads when its size changes. */
#pragma omp parallel for schedule(guided)
        for (int64_t i = 0; i < count; i++)
            work(data, i);
        last_work_ms = now_ms();
        return;
    }
#endif
    for (int64_t i = 0; i < count; i++)
        work(data, i);
}

void threads_run_steadily(int64_t count, void (*work)(void *data, int64_t index), void *data)
{
#ifdef _OPENMP
    if (count > 1 && has_team()) {
#pragma omp parallel for schedule(static)
        for (int64_t i = 0; i < count; i++)
            work(data, i);
        last_work_ms = now_ms();
        return;
    }
#endif
    threads_run(count, work, data);
}

int threads_worth(int64_t count, double cost)
{
    double worth = cost / COST_PER_WORKER;
    if (worth < 2)
        return 1;
    int64_t most = min_i64(count, threads_available());
    return worth < (double)most ? (int)worth : (int)most;
}

typedef struct sharing {
    threads_share_fn *work;
    void *data;
    int64_t count, run;
    _Atomic int64_t next;
} sharing;

static void take_runs(void *data, int64_t worker)
{
    sharing *s = data;
    for (int64_t first; (first = atomic_fetch_add(&s->next, s->run)) < s->count;)
        s->work(s->data, (int)worker, first, min_i64(first + s->run, s->count));
}

void threads_share(int workers, int64_t count, threads_share_fn *work, void *data)
{
    if (workers == 1) {
        work(data, 0, 0, count);
        return;
    }
    sharing s = {work, data, count, divide_up(count, (int64_t)workers * RUNS_PER_WORKER), 0};
    threads_run(workers, take_runs, &s);
}

void threads_wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

#ifdef _OPENMP
/* With the library's threads on the other cores, the system would wake this one on the caller's,
 * where each would then spin while the other waits for its turn. */
static void sleep_apart(sem_t *done, int callers_core)
{
    cpu_set_t usual, others;
    bool moves = callers_core >= 0 && sched_getaffinity(0, sizeof usual, &usual) == 0;
    if (moves) {
        others = usual;
        CPU_CLR(callers_core, &others);
        moves = sched_setaffinity(0, sizeof others, &others) == 0;
    }
    threads_wait_for(done);
    if (moves)
        sched_setaffinity(0, sizeof usual, &usual);
}
#endif

void threads_give_way(int64_t count, threads_share_fn *work, void *data)
{
#ifdef _OPENMP
    sem_t done;
    if (now_ms() - last_work_ms < LONGEST_SPIN_MS && has_team() && sem_init(&done, 0, 0) == 0) {
        int core = sched_getcpu();
#pragma omp parallel
        if (omp_get_thread_num() == 0) {
            work(data, 0, 0, count);
            for (int i = 1; i < omp_get_num_threads(); i++)
                sem_post(&done);
        } else {
            sleep_apart(&done, core);
        }
        sem_destroy(&done);
        return;
    }
#endif
    work(data, 0, 0, count);
}
