/* Loading compiled kernels, which are shared libraries, and calling them. */
#include "../threads.h"
#include "compiled.h"
#include "folder.h"

#include <dlfcn.h>
#include <ffi.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEADING_PARAMETERS = 2, MAX_PARAMETERS = LEADING_PARAMETERS + AG_MAX_ARGUMENTS };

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

ag_status compiled_kernel_get(void *library, const char *name, void **function)
{
    *function = dlsym(library, name);
    return *function ? AG_OK : FAIL(AG_ERR_COMPILE, "the compiled code has no kernel %s", name);
}

typedef struct call {
    ffi_cif interface;
    void (*function)(void);
    const ag_launch *launch;
} call;

static void run_group(void *data, int64_t index)
{
    call *c = data;
    uint32_t group = (uint32_t)index, groups = c->launch->groups[0];
    void *values[MAX_PARAMETERS] = {&group, &groups};
    for (int i = 0; i < c->launch->argument_count; i++)
        values[LEADING_PARAMETERS + i] = (void *)&c->launch->arguments[i].value;
    ffi_call(&c->interface, c->function, NULL, values);
}

ag_status compiled_launch(void *function, const ag_launch *launch)
{
    ffi_type *types[MAX_PARAMETERS] = {&ffi_type_uint32, &ffi_type_uint32};
    for (int i = 0; i < launch->argument_count; i++)
        types[LEADING_PARAMETERS + i] = &ffi_type_pointer;
    call c = {.launch = launch};
    memcpy(&c.function, &function, sizeof function);
    if (ffi_prep_cif(&c.interface, FFI_DEFAULT_ABI, LEADING_PARAMETERS + launch->argument_count,
                     &ffi_type_void, types) != FFI_OK)
        return FAIL(AG_ERR_UNSUPPORTED, "libffi cannot call a kernel on this machine");
    threads_run_steadily(launch->groups[0], run_group, &c);
    return AG_OK;
}
