#include "background.h"

#include "core/loader/plugins.h"
#include "timer.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

/* Work is due once it has repeated for this long, by the clock or in the device's time. So a short
 * process starts no compiler, and has none to wait for as it exits. */
#define DUE_SECONDS 0.05

/* Modules are never unloaded. So that their number stays bounded, the least cost that earns one
 * doubles with each so many that have been built. */
#define LEAST_COST 1e-6
enum { BUILDS_A_DOUBLING = 64 };

enum {
    ROWS = 128,
    WAYS = 8,
    MAX_WORKERS = 8,
    WORKER_STACK_BYTES = 8 << 20,
    /* Exit or fork may come from a signal handler, with a lock held that a build needs. */
    PATIENCE_SECONDS = 30,
};

typedef enum candidate_state { COUNTING, DUE, BUILDING } candidate_state;

/* A module that recent calls have lacked. All zero for none. */
typedef struct candidate {
    device *device;
    uint64_t hash, calls;
    uint64_t last_use; /* a value of `uses` */
    double first_call; /* by the clock */
    double cost;       /* in seconds so far; infinite where a call is about to need it */
    candidate_state state;
    module_recipe recipe; /* once it is due, with a key of its own */
} candidate;

typedef struct worker {
    enum { ABSENT, WORKING, ENDED } state;
    pthread_t thread;
} worker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest; never held for long */
static candidate candidates[ROWS * WAYS];
static worker workers[MAX_WORKERS];
static uint64_t uses, builds;
static int due_count, building_count, working_count, core_count;
static int pauses; /* while there is one, no build and no worker starts */

static pthread_mutex_t joining_lock = PTHREAD_MUTEX_INITIALIZER; /* a thread is joined once */
static _Thread_local bool is_worker;

/* Pausing */

static void join_workers(const struct timespec *deadline)
{
    if (pthread_mutex_timedlock(&joining_lock, deadline) != 0)
        return;
    for (worker *w = workers; w < workers + MAX_WORKERS; w++) {
        pthread_mutex_lock(&lock);
        worker found = *w;
        pthread_mutex_unlock(&lock);
        if (found.state == ABSENT || pthread_timedjoin_np(found.thread, NULL, deadline) != 0)
            continue;
        pthread_mutex_lock(&lock);
        w->state = ABSENT;
        pthread_mutex_unlock(&lock);
    }
    pthread_mutex_unlock(&joining_lock);
}

/* Returns once the workers are gone, with the destructors that a compiler gave their threads. A
 * compiler that itself exits or forks is not waited for. */
static void pause_workers(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return;
    pauses++;
    bool has_had_workers = core_count > 0;
    pthread_mutex_unlock(&lock);
    if (has_had_workers && !is_worker)
        join_workers(&deadline);
}

/* The next call that is due starts them again. */
static void resume_workers(void)
{
    pthread_mutex_lock(&lock);
    pauses -= pauses > 0;
    pthread_mutex_unlock(&lock);
}

/* Exit
 *
 * No compiler may run once its static destructors have. An exit handler cannot ensure that, since a
 * compiler registers destructors as it runs, and the latest come first. But before any handler,
 * exit runs the calling thread's thread_local destructors. So one of those pauses the workers, on
 * the thread that loaded the library and on each that gives them work. If only the thread is
 * ending, a key's destructor follows, which exit never runs, and ends the pause.
 *
 * For an exit from any other thread, a handler is registered anew after each step of a build. */

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): glibc's names */
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *data, void *library);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static pthread_key_t resuming_key;
static bool has_resuming_key;

/* Once, however many handlers call it, so that their patience does not add up. */
static void pause_for_exit(void)
{
    static _Thread_local bool has_paused;
    if (!has_paused)
        pause_workers();
    has_paused = true;
}

static void after_thread_end(void *unused)
{
    (void)unused;
    resume_workers();
}

static void before_exit_or_thread_end(void *unused)
{
    (void)unused;
    pause_for_exit();
    pthread_setspecific(resuming_key, &resuming_key);
}

static void watch_this_thread(void)
{
    static _Thread_local bool is_watched;
    if (!is_watched && has_resuming_key)
        __cxa_thread_atexit_impl(before_exit_or_thread_end, NULL, (void *)&__dso_handle);
    is_watched = true;
}

__attribute__((constructor)) static void watch_exit(void)
{
    has_resuming_key = pthread_key_create(&resuming_key, after_thread_end) == 0;
    watch_this_thread();
}

/* Workers */

static void forget(candidate *c)
{
    due_count -= c->state == DUE;
    free((void *)c->recipe.key);
    *c = (candidate){0};
}

/* Work that can wait leaves most cores to the program. */
static int most_workers(const candidate *c)
{
    int wanted = isinf(c->cost) ? core_count - 1 : core_count / 4;
    int most = isinf(c->cost) ? MAX_WORKERS : MAX_WORKERS / 2;
    return wanted < 1 ? 1 : wanted > most ? most : wanted;
}

/* Needs the lock. NULL tells the worker to end. */
static candidate *take_costliest(void)
{
    candidate *best = NULL;
    for (candidate *c = candidates; !pauses && c < candidates + ARRAY_LENGTH(candidates); c++)
        if (c->state == DUE && (!best || c->cost > best->cost))
            best = c;
    if (!best || working_count > most_workers(best))
        return NULL;
    best->state = BUILDING;
    due_count--;
    building_count++;
    builds += !isinf(best->cost);
    return best;
}

static bool is_paused(void)
{
    pthread_mutex_lock(&lock);
    bool is_so = pauses > 0;
    pthread_mutex_unlock(&lock);
    return is_so;
}

/* False if a pause came while the compiler was opened, which then need not wait for a compile. */
static bool build(device *d, const module_recipe *recipe)
{
    bool has_compiler = device_has_compiler(d);
    atexit(pause_for_exit);
    if (is_paused())
        return false;
    if (has_compiler)
        kernel_build_module(d, recipe);
    atexit(pause_for_exit);
    return true;
}

static void *work(void *data)
{
    worker *self = data;
    is_worker = true;
    pthread_setname_np(pthread_self(), "anygpu-compile");
    pthread_mutex_lock(&lock);
    for (candidate *c; (c = take_costliest());) {
        pthread_mutex_unlock(&lock);
        bool is_done = build(c->device, &c->recipe);
        pthread_mutex_lock(&lock);
        building_count--;
        due_count++;
        c->state = DUE;
        if (is_done)
            forget(c);
    }
    self->state = ENDED;
    working_count--;
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* It blocks every signal but its own faults, which some compilers catch. */
static bool start_thread(worker *w)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < ARRAY_LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool has_started = pthread_create(&w->thread, &attributes, work, w) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

static int count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

/* Needs the lock. Where no worker can start now, a later call tries again. */
static void find_worker(const candidate *c)
{
    if (pauses || working_count >= building_count + due_count)
        return;
    if (!core_count) {
        if (atexit(pause_for_exit) != 0)
            return;
        core_count = count_cores();
    }
    if (working_count >= most_workers(c))
        return;
    for (worker *w = workers; w < workers + MAX_WORKERS; w++) {
        if (w->state == ENDED && pthread_tryjoin_np(w->thread, NULL) == 0)
            w->state = ABSENT;
        if (w->state == ABSENT) {
            w->state = start_thread(w) ? WORKING : ABSENT;
            working_count += w->state == WORKING;
            return;
        }
    }
}

/* Candidates */

/* Needs the lock. A new one replaces the least recently used of its row; NULL if none can go. */
static candidate *find_candidate(device *d, uint64_t hash)
{
    candidate *row = &candidates[hash % ROWS * WAYS], *oldest = NULL;
    for (candidate *c = row; c < row + WAYS; c++) {
        if (c->device == d && c->hash == hash)
            return c;
        if (c->state != BUILDING && (!oldest || c->last_use < oldest->last_use))
            oldest = c;
    }
    if (oldest) {
        forget(oldest);
        *oldest = (candidate){.device = d, .hash = hash, .first_call = seconds_now()};
    }
    return oldest;
}

static bool is_due(const candidate *c)
{
    if (isinf(c->cost))
        return true;
    return c->calls > 1 && c->cost >= ldexp(LEAST_COST, (int)(builds / BUILDS_A_DOUBLING)) &&
           (c->cost >= DUE_SECONDS || seconds_now() - c->first_call >= DUE_SECONDS);
}

static void make_due(candidate *c, const module_recipe *recipe)
{
    void *key = malloc(recipe->key_bytes);
    if (!key)
        return;
    c->recipe = *recipe;
    c->recipe.key = memcpy(key, recipe->key, recipe->key_bytes);
    c->state = DUE;
    due_count++;
}

void background_note_call(device *d, const module_recipe *recipe, double seconds)
{
    uint64_t hash = hash_word(recipe_hash(recipe), (uintptr_t)d);
    pthread_mutex_lock(&lock);
    candidate *c = find_candidate(d, hash);
    if (c) {
        c->last_use = ++uses;
        c->calls++;
        c->cost += seconds;
        if (c->state == COUNTING && is_due(c))
            make_due(c, recipe);
        if (c->state == DUE)
            find_worker(c);
    }
    bool has_given_work = c && c->state != COUNTING;
    pthread_mutex_unlock(&lock);
    if (has_given_work)
        watch_this_thread();
}

void background_build_now(device *d, const module_recipe *recipe)
{
    background_note_call(d, recipe, INFINITY);
}

/* Fork */

void background_before_fork(void)
{
    pause_workers();
}

/* Other threads may have been changing the candidates, so their keys are not freed. */
static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_init(&joining_lock, NULL);
    for (size_t i = 0; building_count && i < ARRAY_LENGTH(candidates); i++)
        if (candidates[i].state == BUILDING)
            kernel_cache_after_fork(&candidates[i].device->kernels);
    if (uses)
        memset(candidates, 0, sizeof candidates);
    memset(workers, 0, sizeof workers);
    due_count = building_count = working_count = pauses = 0;
}

void background_after_fork(bool in_child)
{
    if (in_child)
        start_afresh();
    else
        resume_workers();
}
