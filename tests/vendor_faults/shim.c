#include "shim.h"

#include <anygpu/anygpu.h>
#include <dlfcn.h>
#include <ffi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every argument of every function is an integer or a pointer, and a caller may pass more than are
 * taken. So one signature, as long as the longest, serves for all. */
enum { ARGUMENTS = 24 };

typedef struct hook {
    vendor_call call;
    void (*real)(void);
    struct hook *older; /* so that none looks leaked */
} hook;

static ffi_cif signature;
static hook *_Atomic newest_hook;
static atomic_long passing_handles, lasting_handles, host_blocks;

/* The driver would refuse this thread's calls, for want of a current device. */
static _Thread_local bool is_unselected;

static void *standin_function(const char *name)
{
    const char *driver = getenv("ZE_ENABLE_ALT_DRIVERS");
    void *standin = dlopen(driver ? driver : "libstandin_engine.so", RTLD_NOW | RTLD_NOLOAD);
    return standin ? dlsym(standin, name) : NULL;
}

const char *shim_take_complaint(void)
{
    const char *(*take)(void) = (const char *(*)(void))standin_function("take_complaint");
    return take ? take() : "";
}

holdings shim_holdings(void)
{
    return (holdings){passing_handles, lasting_handles, host_blocks};
}

/* Calls */

static int *code_of(const hook *h, void **arguments, ffi_arg *result)
{
    int at = h->call.rule->code_argument;
    return at ? *(int **)arguments[at] : (int *)result;
}

static void count_handles(const call_rule *rule)
{
    passing_handles += rule->passing;
    lasting_handles += rule->lasting;
}

/* opencl.so allocates in another way on a GPU. */
static void disguise_as_gpu(void **arguments)
{
    enum { DEVICE_TYPE = 0x1000, GPU = 4 };
    uint64_t *value = *(uint64_t **)arguments[3];
    if (*(unsigned *)arguments[1] == DEVICE_TYPE && value && getenv("SHIM_OPENCL_AS_GPU"))
        *value = GPU;
}

/* Level Zero's events are recycled, so one is held from when it is to be signalled to its reset. */
static void follow_events(const char *function, void **arguments)
{
    static void *held[64]; /* only one thread makes these calls */
    bool is_taken = strcmp(function, "zeCommandListAppendBarrier") == 0;
    if (!is_taken && strcmp(function, "zeEventHostReset") != 0 &&
        strcmp(function, "zeEventDestroy") != 0)
        return;
    void *event = *(void **)arguments[is_taken];
    for (size_t i = 0; event && i < sizeof held / sizeof *held; i++)
        if (held[i] == (is_taken ? NULL : event)) {
            held[i] = is_taken ? event : NULL;
            passing_handles += is_taken ? 1 : -1;
            return;
        }
}

static void pass_on(const hook *h, void **arguments, ffi_arg *result)
{
    ffi_call(&signature, h->real, result, arguments);
    if (strcmp(h->call.name, "clGetDeviceInfo") == 0)
        disguise_as_gpu(arguments);
    follow_events(h->call.name, arguments);
    /* ocloc has outputs to free even when it fails. */
    if (h->call.rule->role == RELEASES || strcmp(h->call.name, "oclocInvoke") == 0 ||
        *code_of(h, arguments, result) == 0)
        count_handles(h->call.rule);
}

static int code_for(const vendor_call *call, verdict how)
{
    if (how == FAULT)
        return call->library->fault;
    return call->rule->out_of_memory ? call->rule->out_of_memory : call->library->out_of_memory;
}

/* Once a wait has told of a fault, no work is left to run. One that lacks memory leaves it all. */
static void fail(const hook *h, verdict how, void **arguments, ffi_arg *result)
{
    call_role role = h->call.rule->role;
    void (*finish_all_work)(void) = (void (*)(void))standin_function("finish_all_work");
    if (role == RELEASES && is_unselected)
        count_handles(h->call.rule);
    else if (role == RELEASES || role == RESTORES)
        pass_on(h, arguments, result);
    else if (role != PLAIN && how == FAULT && finish_all_work)
        finish_all_work();
    is_unselected |= role == SELECTS;
    *result = 0;
    *code_of(h, arguments, result) = code_for(&h->call, how);
}

/* The words beyond a function's last argument are whatever its caller has on the stack. */
__attribute__((no_sanitize("address"), noinline)) static void *read_word(void *volatile *place)
{
    return *place;
}

static void intercept(ffi_cif *unused, void *result, void **places, void *data)
{
    (void)unused;
    void *words[ARGUMENTS], *arguments[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++) {
        words[i] = read_word(places[i]);
        arguments[i] = &words[i];
    }
    const hook *h = data;
    call_role role = h->call.rule->role;
    is_unselected &= role == RELEASES || role == PASSES_ON;
    verdict how = is_unselected ? FAULT : shim_verdict(&h->call);
    if (how == SUCCEED)
        pass_on(h, arguments, result);
    else
        fail(h, how, arguments, result);
}

__attribute__((constructor)) static void prepare_signature(void)
{
    static ffi_type *types[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        types[i] = &ffi_type_pointer;
    ffi_prep_cif(&signature, FFI_DEFAULT_ABI, ARGUMENTS, &ffi_type_pointer, types);
}

static void *make_hook(const char *name, void *real)
{
    void *entry = NULL;
    ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &entry);
    hook *h = malloc(sizeof *h);
    if (!h || !closure)
        abort();
    *h = (hook){{.library = library_of(name), .rule = rule_of(name)}, (void (*)(void))real, NULL};
    snprintf(h->call.name, sizeof h->call.name, "%s", name);
    h->older = atomic_exchange(&newest_hook, h);
    ffi_prep_closure_loc(closure, &signature, intercept, h, entry);
    return entry;
}

/* What the plugin is linked to */

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
AG_API void *__wrap_dlsym(void *library, const char *name);
AG_API void *__wrap_malloc(size_t bytes);
AG_API void *__wrap_calloc(size_t count, size_t bytes);
AG_API void __wrap_free(void *block);

void *__wrap_dlsym(void *library, const char *name)
{
    void *real = dlsym(library, name);
    bool can_fail = real && library_of(name) && rule_of(name)->role != UNFAILING;
    return can_fail ? make_hook(name, real) : real;
}

void *__wrap_malloc(size_t bytes)
{
    host_blocks++;
    return malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    host_blocks++;
    return calloc(count, bytes);
}

void __wrap_free(void *block)
{
    host_blocks -= block != NULL;
    free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */
