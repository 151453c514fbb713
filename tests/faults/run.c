#include "run.h"

#include "paths.h"
#include "scratch.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 300 };

static fault_plan plan;
static run_report *report; /* shared with the parent; NULL outside a run's process */
static _Atomic bool is_paused = true;

bool faults_pause(bool paused)
{
    bool was_paused = is_paused;
    is_paused = paused;
    return was_paused;
}

bool faults_are_paused(void)
{
    return is_paused;
}

static bool count_point(const char *site)
{
    if (!report->faults && path_is_known())
        return false;
    bool strikes = ++report->points == plan.point || (plan.persists && report->faults);
    if (strikes && report->faults++ == 0)
        snprintf(report->site, sizeof report->site, "%s", site);
    return strikes;
}

bool fault_strikes(const fault_kind *kind, const char *site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (is_paused)
        return false;
    pthread_mutex_lock(&lock);
    if (!report)
        path_remember();
    bool strikes = report && kind == plan.kind && count_point(site);
    pthread_mutex_unlock(&lock);
    return strikes;
}

void run_fails(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (report)
        vsnprintf(report->failure, sizeof report->failure, format, args);
    else
        vfprintf(stderr, format, args);
    va_end(args);
    _exit(EXIT_FAILURE);
}

static void open_queue(trial *t, const fault_kind *kind)
{
    if (t->step->needs_no_queue)
        return;
    if (ag_queue_open(AG_OPTIONS(ag_queue_options, .deferred = t->step->is_deferred), &t->queue) !=
        AG_OK)
        run_fails("no queue opened: %s", ag_error_message());
    if (kind->watch)
        kind->watch(t->queue);
}

/* Leaves a message that no step could, so that a failure which sets none is seen. */
static void spoil_message(char *message, size_t bytes)
{
    ag_plugin_count(NULL);
    snprintf(message, bytes, "%s", ag_error_message());
}

/* Things are released while the faults go on. */
static void attempt_with_faults(trial *t)
{
    char stale[100];
    spoil_message(stale, sizeof stale);
    faults_pause(false);
    ag_status status = report->status = t->step->run(t);
    const char *message = ag_error_message();
    if (status != AG_OK && !(report->faults && plan.kind->statuses & STATUS_BIT(status)))
        run_fails("it failed with status %d: %s", status, message);
    if (status != AG_OK && (!*message || strcmp(message, stale) == 0))
        run_fails("it failed with status %d, and no message", status);
    if (plan.kind->check_attempt)
        plan.kind->check_attempt(status);
    trial_release(t);
    faults_pause(true);
}

static void attempt(trial *t)
{
    if (t->step->run(t) != AG_OK)
        run_fails("with no fault left, it failed: %s", ag_error_message());
    trial_release(t);
}

static void close_queue(trial *t)
{
    if (!t->queue)
        return;
    ag_queue_info usage = {.size = sizeof usage};
    EXPECT(ag_queue_wait(t->queue) == AG_OK && ag_queue_trim(t->queue) == AG_OK);
    EXPECT(ag_queue_describe(t->queue, &usage) == AG_OK);
    EXPECT(usage.bytes_in_use == 0 && usage.bytes_pooled == 0);
    ag_queue_release(t->queue);
}

/* But for those that stay open by design: an installed pack's, and a module's file in memory. */
static int count_descriptors(void)
{
    DIR *listing = opendir("/proc/self/fd");
    EXPECT(listing);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(listing));) {
        char target[PATH_MAX] = "";
        count += readlinkat(dirfd(listing), entry->d_name, target, sizeof target - 1) > 0 &&
                 !strstr(target, "/memfd:") && !strstr(target, scratch_path(SCRATCH_KEPT));
    }
    closedir(listing);
    return count;
}

static void look_for_leaks(int descriptors)
{
    const char *leak = plan.kind->find_leak ? plan.kind->find_leak() : NULL;
    if (leak || (leak = scratch_find_litter()))
        run_fails("it leaked %s", leak);
    if (count_descriptors() > descriptors)
        run_fails("it leaked a file descriptor");
    EXPECT(waitpid(-1, NULL, WNOHANG) < 0);
    report->held = plan.kind->count_held ? plan.kind->count_held() : 0;
}

static void run_in_child(const step *s)
{
    alarm(TIME_LIMIT_SECONDS);
    if (s->has_empty_cache)
        setenv("ANYGPU_CACHE_DIR", scratch_path(SCRATCH_CACHE), 1);
    int descriptors = count_descriptors();
    trial t = {.step = s};
    open_queue(&t, plan.kind);
    attempt_with_faults(&t);
    if (t.queue && plan.kind->may_end_queue && ag_queue_wait(t.queue) != AG_OK) {
        ag_queue_release(t.queue);
        open_queue(&t, plan.kind);
    }
    /* A plugin whose driver fails to start is left out for good. */
    if (report->faults && report->status != AG_ERR_NO_DEVICE)
        attempt(&t);
    close_queue(&t);
    look_for_leaks(descriptors);
}

run_report run_apart(const step *s, fault_plan chosen)
{
    run_report *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(shared != MAP_FAILED);
    scratch_empty();
    pid_t child = _Fork();
    if (child == 0) {
        plan = chosen;
        report = shared;
        run_in_child(s);
        _exit(EXIT_SUCCESS);
    }
    int end;
    EXPECT(child > 0 && waitpid(child, &end, 0) == child);
    run_report result = *shared;
    munmap(shared, sizeof *shared);
    if (WIFSIGNALED(end))
        snprintf(result.failure, sizeof result.failure, "%s", strsignal(WTERMSIG(end)));
    else if (WEXITSTATUS(end) != EXIT_SUCCESS && !*result.failure)
        snprintf(result.failure, sizeof result.failure, "it exited with %d", WEXITSTATUS(end));
    return result;
}

void run_here(const step *s, const fault_kind *kind, bool retires_paths)
{
    trial t = {.step = s};
    open_queue(&t, kind);
    faults_pause(!retires_paths);
    attempt(&t);
    faults_pause(true);
    close_queue(&t);
}
