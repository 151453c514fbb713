#include "fork.h"

#include <pthread.h>

/* Work shares it, and a fork has it alone. New work waits behind a fork, which would else starve.
 */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local int depth;
static bool is_child;

void fork_hold(void)
{
    if (depth++ == 0)
        pthread_rwlock_rdlock(&gate);
}

void fork_allow(void)
{
    if (--depth == 0)
        pthread_rwlock_unlock(&gate);
}

static void before_fork(void)
{
    if (depth++ == 0)
        pthread_rwlock_wrlock(&gate);
}

/* The lock is made anew, since it counts waiting threads that the child lacks. */
static void after_fork_in_child(void)
{
    is_child = true;
    fork_allow();
    if (depth == 0)
        gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

bool fork_watch(void)
{
    return pthread_atfork(before_fork, fork_allow, after_fork_in_child) == 0;
}

bool fork_made_this_process(void)
{
    return is_child;
}
