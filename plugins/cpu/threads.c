#include "threads.h"

#include "fork.h"
#include "plugins/common/operands.h"

#include <stdatomic.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum {
    COST_PER_WORKER = 1 << 17, /* some 15 microseconds */
    RUNS_PER_WORKER = 16,      /* so that a delayed worker holds the others up little */
};

int threads_available(void)
{
#ifdef _OPENMP
    if (!fork_made_this_process() && omp_get_active_level() < omp_get_max_active_levels())
        return omp_get_max_threads();
#endif
    return 1;
}

void threads_run(int64_t count, void (*work)(void *data, int64_t index), void *data)
{
#ifdef _OPENMP
    if (count > 1 && threads_available() > 1) {
        /* Always the whole team: libgomp ends and restarts threads when its size changes. */
#pragma omp parallel for schedule(guided)
        for (int64_t i = 0; i < count; i++)
            work(data, i);
        return;
    }
#endif
    for (int64_t i = 0; i < count; i++)
        work(data, i);
}

void threads_run_steadily(int64_t count, void (*work)(void *data, int64_t index), void *data)
{
#ifdef _OPENMP
    if (count > 1 && threads_available() > 1) {
#pragma omp parallel for schedule(static)
        for (int64_t i = 0; i < count; i++)
            work(data, i);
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
