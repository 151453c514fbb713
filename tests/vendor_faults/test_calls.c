/* Sweeps the scenario with each vendor call running out of memory, and then with each at fault. */
#include "shim.h"
#include "tests/faults/scenario.h"
#include "tests/faults/sweep.h"

#include <pthread.h>
#include <string.h>

enum { MAX_FAILED = 256 };

/* The functions that have failed in this run. */
static const vendor_call *failed[MAX_FAILED];
static int failed_count;
static bool wait_told_of_fault;

static void check_attempt(ag_status status)
{
    if (status == AG_OK && wait_told_of_fault)
        run_fails("a wait told of a fault, and that was dropped");
    bool is_named = status == AG_OK;
    for (int i = 0; i < failed_count; i++) {
        const char *library = failed[i]->library->name;
        is_named |= strstr(ag_error_message(), library ? library : failed[i]->name) != NULL;
    }
    if (!is_named)
        run_fails("the message does not say what failed: %s", ag_error_message());
}

/* A job that cannot be run again says so by its status, but its message still gives the cause. */
static void check_shortage(ag_status status)
{
    if (strstr(ag_error_message(), "memory ran out as it started"))
        return; /* the core keeps no more of that */
    check_attempt(status);
    if (status == AG_ERR_DEVICE && !strstr(ag_error_message(), "memory"))
        run_fails("a shortage passed for a fault: %s", ag_error_message());
}

static const char *find_leak(void)
{
    const char *complaint = shim_take_complaint();
    if (*complaint)
        run_fails("the stand-in objects: %s", complaint);
    return shim_holdings().passing_handles != 0 ? "a vendor's handle" : NULL;
}

static size_t count_held(void)
{
    holdings held = shim_holdings();
    return held.lasting_handles + held.host_blocks;
}

#define ANY_KINDS_STATUSES                                                                         \
    (STATUS_BIT(AG_ERR_NO_MEMORY) | STATUS_BIT(AG_ERR_DEVICE) | STATUS_BIT(AG_ERR_NO_DEVICE) |     \
     STATUS_BIT(AG_ERR_UNSUPPORTED) | STATUS_BIT(AG_ERR_ARGUMENT))

static const fault_kind shortage = {
    .name = "vendor call out of memory",
    .statuses = ANY_KINDS_STATUSES,
    .check_attempt = check_shortage,
    .find_leak = find_leak,
    .count_held = count_held,
};

static const fault_kind fault = {
    .name = "vendor call at fault",
    .statuses = ANY_KINDS_STATUSES | STATUS_BIT(AG_ERR_COMPILE),
    .may_end_queue = true,
    .check_attempt = check_attempt,
    .find_leak = find_leak,
    .count_held = count_held,
};

/* A wait runs out only once: one that never succeeds is a fault. */
static bool may_run_out(call_role role)
{
    return role == PLAIN || ((role == WAITS || role == AIDS_WAIT) && failed_count == 0);
}

static void note_failure(const vendor_call *call)
{
    int i = 0;
    while (i < failed_count && failed[i] != call)
        i++;
    if (i == failed_count && i < MAX_FAILED)
        failed[failed_count++] = call;
}

verdict shim_verdict(const vendor_call *call)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    call_role role = call->rule->role;
    verdict how = SUCCEED;
    if (may_run_out(role) && fault_strikes(&shortage, call->name))
        how = RUN_OUT_OF_MEMORY;
    else if (fault_strikes(&fault, call->name))
        how = FAULT;
    if (how != SUCCEED)
        note_failure(call);
    bool is_wait = (role == PASSES_ON || role == WAITS) && !strstr(call->name, "Query");
    wait_told_of_fault |= how == FAULT && is_wait;
    pthread_mutex_unlock(&lock);
    return how;
}

int main(int argc, char **argv)
{
    static const fault_kind *const kinds[] = {&shortage, &fault};
    return sweep_main(argc, argv, kinds, ARRAY_LENGTH(kinds));
}
