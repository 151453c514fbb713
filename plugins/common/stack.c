#include "stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    AMPLE_BYTES = 6 << 20,
    SPARE_BYTES = 8 << 20, /* as a main thread has; only pages that are used take memory */
    GUARD_BYTES = 64 << 10,
};

typedef struct task {
    ag_status (*work)(void *data);
    void *data;
    ag_status status;
} task;

static _Thread_local struct {
    bool has_sought_bounds;
    uintptr_t lowest, highest; /* of the thread's own stack; 0 if that is not known */
    task *on_spare;
} thread;

static pthread_key_t spare_key;
static bool has_spare_key;

static void find_bounds(void)
{
    thread.has_sought_bounds = true;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    void *lowest;
    size_t bytes;
    if (pthread_attr_getstack(&attributes, &lowest, &bytes) == 0) {
        thread.lowest = (uintptr_t)lowest;
        thread.highest = thread.lowest + bytes;
    }
    pthread_attr_destroy(&attributes);
}

/* A coroutine's stack lies outside the bounds, and may be of any size. */
static bool has_ample_stack(void)
{
    if (!thread.has_sought_bounds)
        find_bounds();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return thread.on_spare || (here >= thread.lowest + AMPLE_BYTES && here < thread.highest);
}

static void free_spare(void *spare)
{
    munmap(spare, SPARE_BYTES);
}

static void make_spare_key(void)
{
    has_spare_key = pthread_key_create(&spare_key, free_spare) == 0;
}

static void *find_spare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_spare_key);
    void *spare = has_spare_key ? pthread_getspecific(spare_key) : NULL;
    if (spare || !has_spare_key)
        return spare;
    spare = mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (spare == MAP_FAILED)
        return NULL;
    if (mprotect(spare, GUARD_BYTES, PROT_NONE) == 0 && pthread_setspecific(spare_key, spare) == 0)
        return spare;
    free_spare(spare);
    return NULL;
}

static void run_task(void)
{
    task *t = thread.on_spare;
    t->status = t->work(t->data);
}

/* Not on another thread, since locks, OpenMP's team and the error message belong to this one. */
__attribute__((noinline)) static ag_status run_on_spare(task *t)
{
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = find_spare(), .ss_size = SPARE_BYTES};
    if (!callee.uc_stack.ss_sp)
        return FAIL(AG_ERR_NO_MEMORY, "this thread's stack is small, and the host has no memory "
                                      "for a larger one");
    callee.uc_link = &caller;
    makecontext(&callee, run_task, 0);
    thread.on_spare = t;
    swapcontext(&caller, &callee);
    thread.on_spare = NULL;
    return t->status;
}

ag_status stack_run_large(ag_status (*work)(void *data), void *data)
{
    return has_ample_stack() ? work(data) : run_on_spare(&(task){work, data, AG_OK});
}
