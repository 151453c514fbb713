#include "queue.h"

#include "borrowed.h"
#include "core/loader/devices.h"
#include "dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* How long a call that lacks memory waits for queues that other threads are using. */
enum { RECLAIM_PATIENCE_SECONDS = 5 };

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, ag_queue) open_queues;

static bool uses_host_memory(const ag_device *info)
{
    return info->type == AG_DEVICE_CPU || info->features & AG_FEATURE_INTEGRATED;
}

static uint64_t default_pool_limit(const ag_device *info)
{
    return info->memory_bytes / (uses_host_memory(info) ? 8 : 2);
}

/* One card may be open in a caller's context too, or through two back ends. A dry run's device
 * holds nothing. */
static bool share_memory(const device *a, const device *b)
{
    if (b->kernels.recorder)
        return false;
    return (a->plugin == b->plugin && a->index == b->index) ||
           (uses_host_memory(&a->info) && uses_host_memory(&b->info)) ||
           (*a->info.pci_address && strcmp(a->info.pci_address, b->info.pci_address) == 0);
}

static bool hold_unless_closing(ag_queue *queue)
{
    size_t count = queue->references;
    while (count && !atomic_compare_exchange_weak(&queue->references, &count, count + 1))
        continue;
    return count > 0;
}

/* Steps from NULL to NULL through the queues that share a device's memory, holding each. */
static ag_queue *next_sharer(const device *d, ag_queue *previous)
{
    pthread_mutex_lock(&list_lock);
    ag_queue *next = previous ? LIST_NEXT(previous, among_open) : LIST_FIRST(&open_queues);
    while (next &&
           (next->is_private || !share_memory(d, next->device) || !hold_unless_closing(next)))
        next = LIST_NEXT(next, among_open);
    pthread_mutex_unlock(&list_lock);
    queue_drop(previous);
    return next;
}

static void trim_queues_sharing(const device *d, const ag_queue *except, int patience_seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += patience_seconds;
    for (ag_queue *q = NULL; (q = next_sharer(d, q));) {
        if (q == except || pthread_mutex_timedlock(&q->lock, &deadline) != 0)
            continue;
        queue_trim(q);
        pthread_mutex_unlock(&q->lock);
    }
}

static ag_status resolve_compile_policy(ag_compile_policy *policy)
{
    static const char *const names[] = {
        [AG_COMPILE_AUTO] = "auto", [AG_COMPILE_EAGER] = "eager", [AG_COMPILE_NEVER] = "never"};
    if ((unsigned)*policy >= ARRAY_LENGTH(names))
        return FAIL(AG_ERR_ARGUMENT, "%d is not a compile policy", (int)*policy);
    if (*policy != AG_COMPILE_DEFAULT)
        return AG_OK;
    const char *word = getenv("ANYGPU_COMPILE");
    for (*policy = AG_COMPILE_AUTO; *policy < ARRAY_LENGTH(names); ++*policy)
        if (!word || !*word || strcasecmp(word, names[*policy]) == 0)
            return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "ANYGPU_COMPILE is '%.80s'; set it to auto, eager or never", word);
}

ag_status queue_read_options(const ag_queue_options *options, ag_queue_options *chosen)
{
    TRY(options_read(options, chosen, sizeof *chosen));
    return resolve_compile_policy(&chosen->compile);
}

static ag_status open_stream(ag_queue *q, const ag_native_queue *native)
{
    return native ? q->slots->queue_wrap(q->context.device, native, &q->context.queue)
                  : q->slots->queue_open(q->context.device, &q->context.queue);
}

static void init_locks(ag_queue *queue)
{
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&queue->graph_lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&queue->lock, NULL);
}

static ag_status new_queue(device *d, const ag_queue_options *chosen, const ag_native_queue *native,
                           ag_queue **queue)
{
    ag_queue *q = calloc(1, sizeof *q);
    if (!q)
        return FAIL_NO_MEMORY();
    q->context = (ag_context){sizeof q->context, &d->info, d->handle, NULL};
    q->device = d;
    q->slots = &d->plugin->slots;
    ag_status status = open_stream(q, native);
    if (status == AG_ERR_NO_MEMORY) {
        trim_queues_sharing(d, NULL, RECLAIM_PATIENCE_SECONDS);
        status = open_stream(q, native);
    }
    if (status != AG_OK) {
        free(q);
        return status;
    }
    atomic_init(&q->references, 1);
    atomic_init(&q->owners, 1);
    init_locks(q);
    q->portable = portable_open();
    dispatch_prepare(q);
    q->compile = chosen->compile;
    q->is_deferred = chosen->deferred;
    q->trace = chosen->trace;
    q->trace_data = chosen->trace_data;
    q->pool.limit = chosen->pool_bytes ? *chosen->pool_bytes : default_pool_limit(&d->info);
    *queue = q;
    return AG_OK;
}

static void list_as_open(ag_queue *queue)
{
    pthread_mutex_lock(&list_lock);
    LIST_INSERT_HEAD(&open_queues, queue, among_open);
    pthread_mutex_unlock(&list_lock);
}

ag_status queue_open_on(device *d, const ag_queue_options *chosen, const ag_native_queue *native,
                        ag_queue **queue)
{
    generator first_state;
    ag_queue *q;
    TRY(generator_init(&first_state));
    TRY(new_queue(d, chosen, native, &q));
    q->generator = first_state;
    ag_status status = profile_open(q, chosen);
    list_as_open(q);
    if (status != AG_OK) {
        queue_drop(q);
        return status;
    }
    log_message(AG_LOG_INFO, "opened a queue on %s (%s)", d->info.id, d->info.name);
    *queue = q;
    return AG_OK;
}

ag_status queue_open_private(const ag_queue *owner, ag_queue **queue)
{
    const ag_queue_options options = {.pool_bytes = &(uint64_t){UINT64_MAX},
                                      .compile = owner->compile};
    TRY(new_queue(owner->device, &options, NULL, queue));
    (*queue)->is_private = true;
    list_as_open(*queue);
    return AG_OK;
}

ag_status ag_queue_open(const ag_queue_options *options, ag_queue **queue)
{
    REQUIRE(queue);
    ag_queue_options chosen;
    device *best;
    TRY(queue_read_options(options, &chosen));
    TRY(devices_best(chosen.selector, &best));
    TRY(device_open(best));
    return queue_open_on(best, &chosen, NULL, queue);
}

ag_queue *queue_hold(ag_queue *queue)
{
    if (queue)
        atomic_fetch_add_explicit(&queue->references, 1, memory_order_relaxed);
    return queue;
}

static bool is_reachable(const ag_queue *queue)
{
    return !queue->device->lost_in_fork && !queue->was_busy_at_fork;
}

void queue_drop(ag_queue *queue)
{
    if (!queue || atomic_fetch_sub_explicit(&queue->references, 1, memory_order_acq_rel) > 1)
        return;
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(queue, among_open);
    pthread_mutex_unlock(&list_lock);
    if (queue->hooks)
        queue->hooks->close(queue);
    queue_trim(queue);
    if (queue->profile)
        profile_close(queue);
    if (is_reachable(queue))
        queue->slots->queue_close(queue->context.queue);
    pthread_mutex_destroy(&queue->graph_lock);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

void queues_before_fork(void)
{
    pthread_mutex_lock(&list_lock);
}

/* Its lists may be half linked, so what they hold is forgotten. */
static void give_up(ag_queue *queue)
{
    init_locks(queue);
    queue->work = NULL;
    queue->hooks = NULL;
    queue->profile = NULL;
    queue->was_busy_at_fork = true;
    strcpy(queue->fault, "another thread was using it at a fork; open a new one in the child");
    queue->pool = (pool){.bytes_in_use = queue->pool.bytes_in_use};
    queue->oldest_retired = NULL;
    kernel_cache_after_fork(&queue->device->kernels);
}

static bool is_free(pthread_mutex_t *lock)
{
    return pthread_mutex_trylock(lock) == 0 && pthread_mutex_unlock(lock) == 0;
}

void queues_after_fork(bool in_child)
{
    generators_after_fork(in_child);
    for (ag_queue *q = LIST_FIRST(&open_queues); in_child && q; q = LIST_NEXT(q, among_open)) {
        generator_diverge(&q->generator);
        if (!is_free(&q->graph_lock) || !is_free(&q->lock))
            give_up(q);
        else if (q->profile)
            profile_after_fork(q);
    }
    pthread_mutex_unlock(&list_lock);
}

ag_queue *ag_queue_retain(ag_queue *queue)
{
    if (queue)
        queue->owners++;
    return queue_hold(queue);
}

void ag_queue_release(ag_queue *queue)
{
    if (queue && --queue->owners == 0) {
        ag_queue_flush(queue);
        if (queue->profile)
            queue_finish(queue); /* its arrays may never be released */
        borrowed_give_back(queue);
    }
    queue_drop(queue);
}

const ag_device *ag_queue_device(const ag_queue *queue)
{
    return queue ? queue->context.info : NULL;
}

static ag_status report_fault(const ag_queue *queue)
{
    return FAIL(AG_ERR_DEVICE, "work on %s failed, and this queue can run no more: %s",
                queue->context.info->id, queue->fault);
}

ag_status queue_enter(ag_queue *queue)
{
    TRY(device_check_fork(queue->device));
    pthread_mutex_lock(&queue->lock);
    return queue->fault[0] ? queue_leave(queue, report_fault(queue)) : AG_OK;
}

ag_status queue_leave(ag_queue *queue, ag_status status)
{
    pthread_mutex_unlock(&queue->lock);
    return status;
}

ag_status queue_check_unrecorded(const ag_queue *queue, const char *what, const char *remedy)
{
    if (!queue->is_recording)
        return AG_OK;
    return FAIL(AG_ERR_UNSUPPORTED, "%s cannot be part of a recording, as it needs the host: %s",
                what, remedy);
}

ag_status queue_check_uncaptured(ag_queue *queue)
{
    if (!queue->is_capturing)
        return AG_OK;
    queue->has_spoilt_capture = true;
    return FAIL(AG_ERR_UNSUPPORTED, "one of its steps needs the host");
}

ag_status queue_note_wait(ag_queue *queue, ag_status status)
{
    if (status != AG_ERR_DEVICE)
        return status;
    if (!queue->fault[0])
        snprintf(queue->fault, sizeof queue->fault, "%s",
                 *ag_error_message() ? ag_error_message() : "no reason was given");
    return report_fault(queue);
}

ag_status queue_wait_locked(ag_queue *queue)
{
    TRY(queue_check_uncaptured(queue));
    return queue_note_wait(queue, queue->slots->queue_wait(queue->context.queue));
}

bool queue_settle(ag_queue *queue)
{
    if (!is_reachable(queue))
        return false;
    queue_wait_locked(queue);
    return true;
}

void queue_trim(ag_queue *queue)
{
    if (queue_settle(queue)) {
        if (queue->slots->queue_trim)
            queue->slots->queue_trim(queue->context.queue);
        if (queue->portable)
            queue->portable->trim(&queue->context);
    }
    pool_shrink(queue, 0);
}

void queue_reclaim(ag_queue *queue)
{
    if (queue_check_uncaptured(queue) != AG_OK)
        return;
    /* Two threads that each kept their own lock would wait for each other. */
    pthread_mutex_unlock(&queue->lock);
    trim_queues_sharing(queue->device, queue, RECLAIM_PATIENCE_SECONDS);
    pthread_mutex_lock(&queue->lock);
    queue_trim(queue);
}

ag_status queue_acquire(ag_queue *queue, uint64_t bytes, block **memory)
{
    ag_status status = pool_acquire(queue, bytes, memory);
    int rounds = bytes <= queue->context.info->max_buffer_bytes ? 3 : 0; /* others refill it */
    while (status == AG_ERR_NO_MEMORY && rounds-- > 0) {
        queue_reclaim(queue);
        status = pool_acquire(queue, bytes, memory);
    }
    return status;
}

void queue_reclaim_in_slot(ag_queue *queue)
{
    if (queue_check_uncaptured(queue) != AG_OK)
        return;
    pool_shrink(queue, 0);
    trim_queues_sharing(queue->device, queue, 0);
}

static ag_status leave_after_wait(ag_queue *queue, ag_status status)
{
    if (queue->profile && status == AG_OK)
        profile_report(queue);
    bool has_retired = queue->oldest_retired != NULL;
    pthread_mutex_unlock(&queue->lock);
    if (has_retired)
        borrowed_give_back(queue);
    return status;
}

ag_status ag_queue_flush(ag_queue *queue)
{
    REQUIRE(queue);
    const pending_hooks *hooks = queue->hooks;
    return queue->is_deferred && hooks ? hooks->flush(queue) : AG_OK;
}

ag_status queue_finish(ag_queue *queue)
{
    TRY(ag_queue_flush(queue));
    TRY(queue_enter(queue));
    return leave_after_wait(queue, queue_wait_locked(queue));
}

ag_status ag_queue_wait(ag_queue *queue)
{
    REQUIRE(queue);
    TRY(queue_check_unrecorded(queue, "a wait", AFTER_THE_REPLAY));
    return queue_finish(queue);
}

ag_status ag_queue_trim(ag_queue *queue)
{
    TRY(ag_queue_flush(queue));
    if (queue->hooks)
        queue->hooks->forget_schedules(queue);
    TRY(queue_enter(queue));
    queue_trim(queue);
    return leave_after_wait(queue, queue->fault[0] ? report_fault(queue) : AG_OK);
}

ag_status ag_queue_describe(ag_queue *queue, ag_queue_info *info)
{
    REQUIRE(queue);
    REQUIRE(info);
    pthread_mutex_lock(&queue->lock);
    ag_queue_info now = {
        .bytes_in_use = queue->pool.bytes_in_use,
        .bytes_pooled = queue->pool.bytes_pooled,
        .device_allocations = queue->pool.device_allocations,
        .kernels_compiled = queue->kernels_compiled,
    };
    return queue_leave(queue, report_write(info, &now, sizeof now));
}
