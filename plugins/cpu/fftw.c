#include "fftw.h"

#include "fork.h"
#include "maths.h"
#include "plugins/common/headroom.h"
#include "plugins/common/library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Planning by estimate takes no time to speak of, and gives the same plan on every run. */
enum { ESTIMATE = 1U << 6 };

typedef struct dimension {
    ptrdiff_t length, input_stride, output_stride;
} dimension;

#define PLANNER(...)                                                                               \
    (int rank, const dimension *axes, int batch_rank, const dimension *batch, void *input,         \
     void *output, __VA_ARGS__)

/* One precision's library. */
typedef struct fftw_api {
    void *(*plan_guru64_dft)PLANNER(int sign, unsigned flags);
    void *(*plan_guru64_dft_r2c)PLANNER(unsigned flags);
    void *(*plan_guru64_dft_c2r)PLANNER(unsigned flags);
    void (*execute_dft)(void *plan, void *input, void *output);
    void (*execute_dft_r2c)(void *plan, void *input, void *output);
    void (*execute_dft_c2r)(void *plan, void *input, void *output);
    void (*destroy_plan)(void *plan);

    int (*init_threads)(void);
    void (*plan_with_nthreads)(int threads);
    int (*planner_nthreads)(void);
    void (*make_planner_thread_safe)(void);

    bool is_open, has_threads;
} fftw_api;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
#name, offsetof(fftw_api, name), false                                                     \
    }
static const library_symbol symbols[] = {
    SYMBOL(plan_guru64_dft), SYMBOL(plan_guru64_dft_r2c), SYMBOL(plan_guru64_dft_c2r),
    SYMBOL(execute_dft),     SYMBOL(execute_dft_r2c),     SYMBOL(execute_dft_c2r),
    SYMBOL(destroy_plan),
};
static const library_symbol thread_symbols[] = {
    SYMBOL(init_threads),
    SYMBOL(plan_with_nthreads),
    SYMBOL(make_planner_thread_safe),
    {"planner_nthreads", offsetof(fftw_api, planner_nthreads), true}, /* from 3.3.9 on */
};

struct fftw_plan {
    const fftw_api *api;
    void *handle;
    void (*execute)(void *plan, void *input, void *output);
};

/* FFTW's planner is not thread-safe. The lock covers `apis` too. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;
static fftw_api apis[2];

static void lock_planner(void)
{
    fork_hold();
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void)
{
    pthread_mutex_unlock(&planner);
    fork_allow();
}

static ag_status open_part(const char *file, const char *prefix, const library_symbol *wanted,
                           size_t count, fftw_api *api)
{
    library lib;
    TRY(library_open("fftw", true, (const char *[]){file, NULL}, &lib));
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", prefix, wanted[i].name);
        TRY(library_bind(&lib, &(library_symbol){name, wanted[i].offset, wanted[i].optional}, 1,
                         api));
    }
    return AG_OK;
}

static void open_api(fftw_api *api, bool is_double)
{
    const char *prefix = is_double ? "fftw_" : "fftwf_";
    api->is_open = open_part(is_double ? "libfftw3.so.3" : "libfftw3f.so.3", prefix, symbols,
                             ARRAY_LENGTH(symbols), api) == AG_OK;
    if (!api->is_open) {
        host_log(AG_LOG_INFO, "no FFTW: %s", host->error_message());
        return;
    }
    api->has_threads =
        open_part(is_double ? "libfftw3_threads.so.3" : "libfftw3f_threads.so.3", prefix,
                  thread_symbols, ARRAY_LENGTH(thread_symbols), api) == AG_OK &&
        api->init_threads();
    if (api->has_threads)
        api->make_planner_thread_safe(); /* the calling program may be planning too */
}

bool fftw_has(ag_dtype dtype)
{
    if (!CPU_OPENS_FFTW)
        return false;
    static _Atomic bool is_tried[2]; /* so that no transform waits for another's planning */
    bool is_double = dtype == AG_C128;
    if (!is_tried[is_double]) {
        lock_planner();
        if (!is_tried[is_double])
            open_api(&apis[is_double], is_double);
        is_tried[is_double] = true;
        unlock_planner();
    }
    return apis[is_double].is_open;
}

const char *fftw_name(void)
{
    return fftw_has(AG_C64) || fftw_has(AG_C128) ? "FFTW" : NULL;
}

static void make_plan(fftw_plan *plan, const fftw_problem *problem)
{
    /* An estimate notes where the arrays are, and never touches them. */
    static _Alignas(FFTW_ALIGNMENT) char input[1], output[1];
    const fftw_api *api = plan->api;
    ptrdiff_t n = problem->length, bins = n / 2 + 1;
    dimension axis = {n, 1, 1}, batch = {problem->count, n, n};
    if (problem->kind == AG_FFT_FROM_REAL) {
        batch.output_stride = bins;
        plan->handle = api->plan_guru64_dft_r2c(1, &axis, 1, &batch, input, output, ESTIMATE);
        plan->execute = api->execute_dft_r2c;
    } else if (problem->kind == AG_FFT_TO_REAL) {
        batch.input_stride = bins;
        plan->handle = api->plan_guru64_dft_c2r(1, &axis, 1, &batch, input, output, ESTIMATE);
        plan->execute = api->execute_dft_c2r;
    } else {
        int sign = problem->kind == AG_FFT_FORWARD ? -1 : 1;
        plan->handle = api->plan_guru64_dft(1, &axis, 1, &batch, input, output, sign, ESTIMATE);
        plan->execute = api->execute_dft;
    }
}

uint64_t fftw_headroom(const fftw_problem *problem)
{
    enum { COPIES = 10 }; /* a large prime takes several tables and buffers of twice its length */
    uint64_t bytes = COPIES * problem->length * ag_type(problem->dtype)->bytes;
    if (problem->threads > 1)
        bytes += problem->threads * (default_stack_bytes() + THREAD_HEAP_BYTES);
    return bytes;
}

/* The number of threads is a setting of the whole process, so it is put back. */
static void make_plan_for_threads(fftw_plan *plan, const fftw_problem *problem)
{
    const fftw_api *api = plan->api;
    lock_planner();
    int before = api->has_threads && api->planner_nthreads ? api->planner_nthreads() : 1;
    if (api->has_threads)
        api->plan_with_nthreads((int)problem->threads);
    make_plan(plan, problem);
    if (api->has_threads)
        api->plan_with_nthreads(before);
    unlock_planner();
}

static void destroy_plan(void *owner, void *data)
{
    (void)owner;
    fftw_plan *plan = data;
    lock_planner();
    plan->api->destroy_plan(plan->handle);
    unlock_planner();
    free(plan);
}

ag_status fftw_find_plan(cpu_queue *queue, const fftw_problem *problem, const fftw_plan **found)
{
    *found = plan_cache_find(&queue->plans, problem, sizeof *problem);
    if (*found)
        return AG_OK;

    fftw_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return FAIL_NO_MEMORY();
    plan->api = &apis[problem->dtype == AG_C128];
    plan->handle = NULL;
    uint64_t headroom = fftw_headroom(problem);
    if (headroom_reserve(headroom)) {
        make_plan_for_threads(plan, problem);
        headroom_release(headroom);
    }
    if (!plan->handle) {
        free(plan);
        return AG_DECLINED;
    }
    /* FFTW does not say what a plan holds. Its tables come to a few times one transform's data. */
    uint64_t bytes = 3 * problem->length * ag_type(problem->dtype)->bytes;
    queue->plans.destroy = destroy_plan;
    TRY(plan_cache_add(&queue->plans, problem, sizeof *problem, plan, bytes));
    *found = plan;
    return AG_OK;
}

void fftw_run(const fftw_plan *plan, void *input, void *output)
{
    plan->execute(plan->handle, input, output);
}
