#include "kernels.h"

#include "builtin/builtin.h"
#include "compiled/compiled.h"

#include <stdlib.h>

/* A module, or a kernel. */
typedef struct code {
    bool is_builtin;
    void *handle;
} code;

static ag_status keep(code found, void **kept)
{
    code *copy = malloc(sizeof *copy);
    if (!copy)
        return FAIL_NO_MEMORY();
    *copy = found;
    *kept = copy;
    return AG_OK;
}

ag_status module_builtin(void *device, const char *name, void **module)
{
    (void)device;
    code found = {.is_builtin = true};
    TRY(builtin_module(name, &found.handle));
    return keep(found, module);
}

ag_status module_load(void *device, const void *data, size_t bytes, void **module)
{
    (void)device;
    code found = {.is_builtin = false};
    TRY(compiled_load(data, bytes, &found.handle));
    return keep(found, module);
}

ag_status kernel_get(void *device, void *module, const char *name, void **kernel)
{
    (void)device;
    TRY(keep(*(const code *)module, kernel));
    code *k = *kernel;
    ag_status status =
        (k->is_builtin ? builtin_kernel_get : compiled_kernel_get)(k->handle, name, &k->handle);
    if (status != AG_OK)
        free(k);
    return status;
}

ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch)
{
    (void)queue;
    const code *k = kernel;
    return (k->is_builtin ? builtin_launch : compiled_launch)(k->handle, launch);
}
