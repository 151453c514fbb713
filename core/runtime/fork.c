/* Keeps the core whole across a fork, on both sides. */
#include "background.h"
#include "profile_file.h"
#include "queue.h"

static _Thread_local bool holds_locks;

static void before_fork(void)
{
    background_before_fork();
    holds_locks = plugins_before_fork();
    if (holds_locks)
        queues_before_fork();
}

static void after_fork(bool in_child)
{
    if (holds_locks)
        queues_after_fork(in_child);
    plugins_after_fork(in_child);
    background_after_fork(in_child);
    if (in_child)
        profile_file_after_fork();
}

static void after_fork_in_parent(void)
{
    after_fork(false);
}

static void after_fork_in_child(void)
{
    after_fork(true);
}

/* Not on first use, which another thread's fork may already be too far on to notice. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
