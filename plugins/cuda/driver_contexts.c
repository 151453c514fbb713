#include "driver_contexts.h"

#include "plugins/common/vendor/compiler.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_SECONDS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all of these, and the cards */
static pthread_cond_t changed;
static opencl_card *with_context;
static struct timespec deadline; /* IDLE_SECONDS after the last compile; 0 once it has passed */
static pthread_t reaper;
static _Atomic pid_t reaper_process; /* 0 until it starts. A forked child has no such thread */
static bool is_exiting;

static void destroy_idle_contexts(void)
{
    for (opencl_card **link = &with_context, *card; (card = *link);) {
        if (card->users > 0) {
            link = &card->next;
            continue;
        }
        cl.ReleaseContext(card->context);
        card->context = NULL;
        *link = card->next;
    }
}

static void *reap_contexts(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!is_exiting) {
        struct timespec awaited = deadline;
        if (awaited.tv_sec == 0) {
            pthread_cond_wait(&changed, &lock);
        } else if (pthread_cond_timedwait(&changed, &lock, &awaited) == ETIMEDOUT && !is_exiting &&
                   deadline.tv_sec == awaited.tv_sec) {
            destroy_idle_contexts();
            deadline.tv_sec = 0;
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

/* The thread must not be in the driver while that shuts down. This calls none of its code. */
static void stop_reaper(void)
{
    if (reaper_process != getpid())
        return;
    pthread_mutex_lock(&lock);
    is_exiting = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(reaper, NULL);
}

/* Comes after a context was made, so that stop_reaper runs before the driver's exit handlers. */
static bool start_reaper(void)
{
    if (atexit(stop_reaper) != 0)
        return false;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &monotonic);
    pthread_condattr_destroy(&monotonic);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&reaper, NULL, reap_contexts, NULL) == 0)
        reaper_process = getpid();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return reaper_process != 0;
}

/* NVIDIA reports a full card under several codes, and the core knows what to do about one. */
static ag_status create_context(opencl_card *card)
{
    if (opencl_create_context(card->platform, card->id, &card->context) != AG_OK)
        return FAIL(AG_ERR_NO_MEMORY,
                    "the driver's compiler could not start (%s): it needs about 500 MiB of the "
                    "card's memory, and NVRTC needs none",
                    host->error_message());
    card->next = with_context;
    with_context = card;
    return AG_OK;
}

ag_status context_acquire(opencl_card *card)
{
    pthread_mutex_lock(&lock);
    ag_status status = card->context ? AG_OK : create_context(card);
    card->users += status == AG_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

void context_release(opencl_card *card)
{
    pthread_mutex_lock(&lock);
    card->users--;
    if (reaper_process || start_reaper()) {
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += IDLE_SECONDS;
        pthread_cond_signal(&changed);
    } else {
        destroy_idle_contexts();
    }
    pthread_mutex_unlock(&lock);
}

void compiler_trim(void)
{
    pthread_mutex_lock(&lock);
    destroy_idle_contexts();
    pthread_mutex_unlock(&lock);
}
