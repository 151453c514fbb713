/* Command lists, command queues and events. A command runs only once the host waits for it. */
#include "driver.h"

#include <stdatomic.h>

enum { POLLS_BEFORE_PROGRESS = 3, HOST_SYNCHRONIZE_SLOT = 28 };

struct _ze_event_pool_handle_t {
    ze_context_handle_t context;
    bool is_host_visible;
    uint32_t count;
    bool taken[];
};

struct _ze_event_handle_t {
    ze_context_handle_t context;
    bool is_host_visible, is_signalled;
    ze_command_list_handle_t signaller; /* the list that has yet to signal it */
    unsigned waiters, polls;
};

/* A launch, a copy, a timestamp, or else a barrier. */
typedef struct command {
    struct command *next;
    launch *launch;
    void *to;
    const void *from;
    size_t bytes;
    uint64_t *ticks;
    bool is_repeat; /* of a regular list's command, which keeps the launch */
    ze_event_handle_t wait, signal;
    allocation *written[MAX_ARGUMENTS], *read; /* a kernel may write all that it is given */
} command;

struct _ze_command_list_handle_t {
    ze_command_list_handle_t older;
    ze_context_handle_t context;
    bool is_in_order, is_running;
    bool is_regular, is_closed;      /* its commands run only through a command queue... */
    ze_command_list_handle_t runner; /* ...which is an immediate list here */
    atomic_bool is_appending;
    command *first, *last;
    command *first_unordered; /* it and all after it may run at once with the next */
};

static ze_command_list_handle_t newest_list;
static uint64_t clock_ticks = ((uint64_t)1 << TICK_BITS) - 3; /* so that it soon wraps */

static void count_uses(const command *c, int change)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        if (c->written[i])
            c->written[i]->in_use += change;
    if (c->read)
        c->read->in_use += change;
    if (c->wait)
        c->wait->waiters += change;
}

static bool writes(const command *c, const allocation *a)
{
    for (int i = 0; a && i < MAX_ARGUMENTS; i++)
        if (c->written[i] == a)
            return true;
    return false;
}

static bool conflict(const command *a, const command *b)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        if (writes(a, b->written[i]))
            return true;
    return writes(a, b->read) || writes(b, a->read);
}

static void run_list(ze_command_list_handle_t list, ze_event_handle_t until);

static void await(ze_event_handle_t event)
{
    REQUIRE(event->is_signalled || event->signaller, RULE_EVENT,
            "nothing will signal an event that is waited for");
    if (!event->is_signalled)
        run_list(event->signaller, event);
}

/* Runs all of it if `until` is NULL. */
static void run_list(ze_command_list_handle_t list, ze_event_handle_t until)
{
    REQUIRE(!list->is_running, RULE_EVENT, "lists wait for each other in a circle");
    list->is_running = true;
    while (list->first && !(until && until->is_signalled)) {
        command *c = list->first;
        if (c->wait)
            await(c->wait);
        if (c->launch)
            run_launch(c->launch);
        else if (c->bytes)
            copy_memory(c->to, c->from, c->bytes);
        else if (c->ticks)
            *c->ticks = clock_ticks & (((uint64_t)1 << TICK_BITS) - 1);
        clock_ticks += c->launch || c->bytes;
        if (c->launch && !c->is_repeat)
            free_launch(c->launch);
        if (c->signal) {
            c->signal->is_signalled = true;
            c->signal->signaller = NULL;
        }
        count_uses(c, -1);
        list->first = c->next;
        if (list->first_unordered == c)
            list->first_unordered = c->next;
        free(c);
    }
    list->is_running = false;
}

static void expect_signal(ze_command_list_handle_t list, ze_event_handle_t signal)
{
    REQUIRE(!signal->is_signalled && !signal->signaller, RULE_EVENT,
            "an event is signalled again without a reset");
    signal->signaller = list;
}

static void add_command(ze_command_list_handle_t list, command *c)
{
    *(list->first ? &list->last->next : &list->first) = c;
    list->last = c;
}

/* Begins an append, which takes the lock, and which finish_append ends. */
static command *begin_append(ze_command_list_handle_t list, ze_event_handle_t signal,
                             uint32_t wait_count, const ze_event_handle_t *waits)
{
    REQUIRE(!atomic_exchange(&list->is_appending, true), RULE_THREADS,
            "two threads append to one list");
    REQUIRE(wait_count <= 1, RULE_STAND_IN, "a command may wait for only one event here");
    lock_driver();
    command *c = new_zeroed(sizeof *c);
    c->wait = wait_count ? waits[0] : NULL;
    c->signal = signal;
    REQUIRE(!list->is_closed, RULE_ORDER, "a command is appended to a closed list");
    if (signal && !list->is_regular)
        expect_signal(list, signal);
    return c;
}

static bool keeps_to_context(const command *c, ze_context_handle_t context)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        if (c->written[i] && c->written[i]->context != context)
            return false;
    return (!c->read || c->read->context == context) && (!c->wait || c->wait->context == context) &&
           (!c->signal || c->signal->context == context);
}

static ze_result_t finish_append(ze_command_list_handle_t list, command *c)
{
    REQUIRE(keeps_to_context(c, list->context), RULE_CONTEXT,
            "a command uses memory or an event of another context");
    for (const command *earlier = list->first_unordered; earlier; earlier = earlier->next)
        REQUIRE(!conflict(earlier, c), RULE_ORDER,
                "two commands use one allocation, with no barrier between them");
    count_uses(c, !list->is_regular);
    add_command(list, c);
    if (!list->is_in_order && !list->first_unordered)
        list->first_unordered = c;
    unlock_driver(NULL);
    atomic_store(&list->is_appending, false);
    return ZE_RESULT_SUCCESS;
}

/* One that waits for events does not wait for earlier commands. */
static ze_result_t append_barrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                  uint32_t wait_count, ze_event_handle_t *waits)
{
    command *c = begin_append(list, signal, wait_count, waits);
    if (wait_count == 0)
        list->first_unordered = NULL;
    return finish_append(list, c);
}

static ze_result_t append_copy(ze_command_list_handle_t list, void *to, const void *from,
                               size_t bytes, ze_event_handle_t signal, uint32_t wait_count,
                               ze_event_handle_t *waits)
{
    command *c = begin_append(list, signal, wait_count, waits);
    c->to = to;
    c->from = from;
    c->bytes = bytes;
    c->written[0] = find_allocation(to, bytes);
    c->read = find_allocation(from, bytes);
    return finish_append(list, c);
}

static ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, ze_event_handle_t signal,
                                 uint32_t wait_count, ze_event_handle_t *waits)
{
    command *c = begin_append(list, signal, wait_count, waits);
    REQUIRE(context_of_kernel(kernel) == list->context, RULE_CONTEXT,
            "a kernel is of another context");
    c->launch = capture_launch(kernel, groups, c->written);
    return finish_append(list, c);
}

static ze_result_t append_timestamp(ze_command_list_handle_t list, uint64_t *ticks,
                                    ze_event_handle_t signal, uint32_t wait_count,
                                    ze_event_handle_t *waits)
{
    command *c = begin_append(list, signal, wait_count, waits);
    for (const command *earlier = list->first_unordered; earlier; earlier = earlier->next)
        REQUIRE(!earlier->launch && !earlier->bytes, RULE_ORDER,
                "a timestamp may overtake the work before it");
    c->ticks = ticks;
    c->written[0] = find_allocation(ticks, sizeof *ticks);
    REQUIRE(c->written[0] && !c->written[0]->buffer, RULE_STAND_IN,
            "a timestamp must go to the driver's host memory here");
    return finish_append(list, c);
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *desc, ze_command_list_handle_t *list)
{
    (void)device;
    if (desc->ordinal != COMPUTE_ORDINAL || desc->index != 0 ||
        desc->mode != ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    LOCKED;
    *list = new_zeroed(sizeof **list);
    (*list)->older = newest_list;
    newest_list = *list;
    (*list)->context = context;
    (*list)->is_in_order = desc->flags & QUEUE_FLAG_IN_ORDER && api_version() >= API_WITH_IN_ORDER;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_list(ze_command_list_handle_t list)
{
    LOCKED;
    for (command *c; list->is_regular && (c = list->first); free(c)) {
        list->first = c->next;
        if (c->launch)
            free_launch(c->launch);
    }
    REQUIRE(!list->first && !(list->runner && list->runner->first), RULE_LIFETIME,
            "a list is destroyed with commands that have not run");
    ze_command_list_handle_t *link = &newest_list;
    while (*link != list)
        link = &(*link)->older;
    *link = list->older;
    for (ze_command_list_handle_t other = newest_list; other; other = other->older)
        other->runner = other->runner == list ? NULL : other->runner;
    free(list);
    return ZE_RESULT_SUCCESS;
}

void finish_all_work(void)
{
    LOCKED;
    for (ze_command_list_handle_t list = newest_list; list; list = list->older)
        if (!list->is_regular)
            run_list(list, NULL);
}

static ze_result_t synchronize_list(ze_command_list_handle_t list, uint64_t timeout)
{
    (void)timeout;
    LOCKED;
    run_list(list, NULL);
    return device_status();
}

static ze_result_t create_regular_list(ze_context_handle_t context, ze_device_handle_t device,
                                       const ze_command_list_desc_t *desc,
                                       ze_command_list_handle_t *list)
{
    const ze_command_queue_desc_t as_immediate = {.ordinal = desc->commandQueueGroupOrdinal,
                                                  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_result_t result = create_list(context, device, &as_immediate, list);
    if (result == ZE_RESULT_SUCCESS)
        (*list)->is_regular = true;
    return result;
}

static ze_result_t close_list(ze_command_list_handle_t list)
{
    list->is_closed = true;
    return list->is_regular ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t create_queue(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_queue_desc_t *desc,
                                ze_command_queue_handle_t *queue)
{
    return create_list(context, device, desc, (ze_command_list_handle_t *)queue);
}

static ze_result_t destroy_queue(ze_command_queue_handle_t queue)
{
    return destroy_list((ze_command_list_handle_t)queue);
}

static ze_result_t synchronize_queue(ze_command_queue_handle_t queue, uint64_t timeout)
{
    return synchronize_list((ze_command_list_handle_t)queue, timeout);
}

static ze_result_t execute_lists(ze_command_queue_handle_t queue, uint32_t count,
                                 ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    LOCKED;
    ze_command_list_handle_t runner = (ze_command_list_handle_t)queue, list = *lists;
    REQUIRE(count == 1 && !fence, RULE_STAND_IN, "one list is run at a time here, with no fence");
    REQUIRE(list->is_closed, RULE_ORDER, "a list is run before it is closed");
    REQUIRE(list->context == runner->context, RULE_CONTEXT, "a list is of another context");
    REQUIRE(!list->runner || !list->runner->first, RULE_LIFETIME,
            "a list is run again before it is done");
    list->runner = runner;
    for (const command *c = list->first; c; c = c->next) {
        command *repeat = new_zeroed(sizeof *repeat);
        *repeat = *c;
        repeat->next = NULL;
        repeat->is_repeat = true;
        if (c->signal)
            expect_signal(runner, c->signal);
        count_uses(repeat, 1);
        add_command(runner, repeat);
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *pool)
{
    (void)device_count, (void)devices;
    *pool = new_zeroed(sizeof **pool + desc->count * sizeof(bool));
    (*pool)->is_host_visible = desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    (*pool)->context = context;
    (*pool)->count = desc->count;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_event(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                                ze_event_handle_t *event)
{
    LOCKED;
    REQUIRE(desc->index < pool->count && !pool->taken[desc->index], RULE_EVENT,
            "index %u of an event pool is taken, or past its end", desc->index);
    pool->taken[desc->index] = true;
    *event = new_zeroed(sizeof **event);
    (*event)->context = pool->context;
    (*event)->is_host_visible = pool->is_host_visible && desc->signal & ZE_EVENT_SCOPE_FLAG_HOST;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize_event(ze_event_handle_t event, uint64_t timeout)
{
    LOCKED;
    REQUIRE(event->is_host_visible, RULE_EVENT, "the host waits for an event that it cannot see");
    if (timeout > 0 || ++event->polls >= POLLS_BEFORE_PROGRESS)
        await(event);
    return event->is_signalled ? device_status() : ZE_RESULT_NOT_READY;
}

/* Intel's driver looks for a hang only in a wait. */
static ze_result_t query_event(ze_event_handle_t event)
{
    return device_status() == ZE_RESULT_SUCCESS ? synchronize_event(event, 0) : ZE_RESULT_NOT_READY;
}

static ze_result_t reset_event(ze_event_handle_t event)
{
    LOCKED;
    REQUIRE(!event->signaller && !event->waiters, RULE_LIFETIME,
            "an event is reset while a command needs it");
    event->is_signalled = false;
    event->polls = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_event(ze_event_handle_t event)
{
    reset_event(event);
    free(event);
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
                                                 ze_command_list_dditable_t *table)
{
    table->pfnCreateImmediate = create_list;
    table->pfnCreate = create_regular_list;
    table->pfnClose = close_list;
    table->pfnDestroy = destroy_list;
    table->pfnAppendWriteGlobalTimestamp = append_timestamp;
    table->pfnAppendBarrier = append_barrier;
    table->pfnAppendMemoryCopy = append_copy;
    table->pfnAppendLaunchKernel = append_launch;
    if (version >= API_WITH_HOST_SYNCHRONIZE && api_version() >= API_WITH_HOST_SYNCHRONIZE)
        ((host_synchronize_fn **)table)[HOST_SYNCHRONIZE_SLOT] = synchronize_list;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t version,
                                                  ze_command_queue_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_queue;
    table->pfnDestroy = destroy_queue;
    table->pfnExecuteCommandLists = execute_lists;
    table->pfnSynchronize = synchronize_queue;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version,
                                               ze_event_pool_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_pool;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_event;
    table->pfnDestroy = destroy_event;
    table->pfnHostSynchronize = synchronize_event;
    table->pfnQueryStatus = query_event;
    table->pfnHostReset = reset_event;
    return ZE_RESULT_SUCCESS;
}
