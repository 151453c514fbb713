/* Loading compiled kernels, which are shared libraries, and calling them. */
#include "../threads.h"
#include "compiled.h"
#include "folder.h"

#include <dlfcn.h>
#include <ffi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LEADING_PARAMETERS = 2,
    MAX_PARAMETERS = LEADING_PARAMETERS + AG_MAX_ARGUMENTS,
    BRIEF_NANOSECONDS = 10000, /* work that is not worth waking threads for */
    LONG_NANOSECONDS = 250000, /* of a thread's work, from which on balance beats warm caches */
    TIMED_GROUP = 3,           /* the first ones find the caches cold */
};

static ag_status load_through(const char *path, const void *data, size_t bytes, void **library)
{
    TRY(file_write(path, data, bytes));
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library ? AG_OK : FAIL(AG_ERR_COMPILE, "a kernel does not load: %s", dlerror());
}

static ag_status load_from_folder(const void *data, size_t bytes, void **library)
{
    folder f;
    TRY(folder_create(&f));
    ag_status status = load_through(f.library, data, bytes, library);
    folder_remove(&f);
    return status;
}

/* dlopen knows a library by its path, so the descriptor stays open, and its number taken. */
static ag_status load_from_memory(const void *data, size_t bytes, void **library)
{
    int file = memfd_create("anygpu-kernel", MFD_CLOEXEC);
    if (file < 0)
        return AG_ERR_UNSUPPORTED;
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    ag_status status = load_through(path, data, bytes, library);
    if (status != AG_OK)
        close(file);
    return status;
}

ag_status compiled_load(const void *data, size_t bytes, void **library)
{
    /* The temporary folder may be read-only, or mounted noexec. */
    ag_status status = load_from_folder(data, bytes, library);
    return status == AG_OK || load_from_memory(data, bytes, library) == AG_OK ? AG_OK : status;
}

typedef struct compiled_kernel {
    void (*function)(void);
    _Atomic int64_t last_nanoseconds; /* of all groups of its last launch, judged by one */
} compiled_kernel;

ag_status compiled_kernel_get(void *library, const char *name, void **kernel)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        return FAIL(AG_ERR_COMPILE, "the compiled code has no kernel %s", name);
    compiled_kernel *k = calloc(1, sizeof *k);
    if (!k)
        return FAIL_NO_MEMORY();
    memcpy(&k->function, &symbol, sizeof symbol);
    *kernel = k;
    return AG_OK;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

typedef struct call {
    ffi_cif interface;
    compiled_kernel *kernel;
    const ag_launch *launch;
    uint32_t done; /* groups that ran before the rest were shared out */
} call;

static void run_group(void *data, int64_t index)
{
    call *c = data;
    uint32_t group = c->done + (uint32_t)index, groups = c->launch->groups[0];
    void *values[MAX_PARAMETERS];
    values[0] = &group;
    values[1] = &groups;
    for (int i = 0; i < c->launch->argument_count; i++)
        values[LEADING_PARAMETERS + i] = (void *)&c->launch->arguments[i].value;
    bool is_timed = group == (groups > TIMED_GROUP ? TIMED_GROUP : groups - 1);
    int64_t start = is_timed ? nanoseconds() : 0;
    ffi_call(&c->interface, c->kernel->function, NULL, values);
    if (is_timed)
        c->kernel->last_nanoseconds = (nanoseconds() - start) * groups;
}

/* Only the clock can tell what a user's kernel costs. */
static void run_groups(call *c)
{
    uint32_t groups = c->launch->groups[0];
    int64_t expected = c->kernel->last_nanoseconds;
    if (expected < BRIEF_NANOSECONDS) {
        int64_t deadline = nanoseconds() + 2 * BRIEF_NANOSECONDS;
        for (; c->done < groups && nanoseconds() < deadline; c->done++)
            run_group(c, 0);
    }
    bool is_long = expected / threads_available() >= LONG_NANOSECONDS;
    (is_long ? threads_run : threads_run_steadily)(groups - c->done, run_group, c);
}

ag_status compiled_launch(void *kernel, const ag_launch *launch)
{
    ffi_type *types[MAX_PARAMETERS] = {&ffi_type_uint32, &ffi_type_uint32};
    for (int i = 0; i < launch->argument_count; i++)
        types[LEADING_PARAMETERS + i] = &ffi_type_pointer;
    call c = {.kernel = kernel, .launch = launch};
    if (ffi_prep_cif(&c.interface, FFI_DEFAULT_ABI, LEADING_PARAMETERS + launch->argument_count,
                     &ffi_type_void, types) != FFI_OK)
        return FAIL(AG_ERR_UNSUPPORTED, "libffi cannot call a kernel on this machine");

    run_groups(&c);
    return AG_OK;
}
