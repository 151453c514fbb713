/* Loading modules, of SPIR-V or native code, and launching their kernels. */
#include "levelzero.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct levelzero_kernel {
    ze_kernel_handle_t handle;
    pthread_mutex_t lock; /* arguments are the handle's state, from being set until the append */
} levelzero_kernel;

static ag_status fail_with_log(const levelzero_device *device, ze_module_build_log_handle_t log)
{
    size_t bytes = 0;
    if (log)
        ze.ModuleBuildLogGetString(log, &bytes, NULL);
    char *text = calloc(bytes + 1, 1);
    if (text && bytes > 0)
        ze.ModuleBuildLogGetString(log, &bytes, text);
    host_set_error(AG_ERR_COMPILE, "%s for %s:\n%s", host->error_message(), device->info.name,
                   text ? text : "");
    free(text);
    return AG_ERR_COMPILE;
}

static bool begins_with(const void *data, size_t bytes, const char magic[4])
{
    return bytes >= 4 && memcmp(data, magic, 4) == 0;
}

ag_status module_load(void *device, const void *data, size_t bytes, void **module)
{
    /* Intel's compiler ends the process when it is given anything else as SPIR-V. */
    bool is_spirv = begins_with(data, bytes, "\x03\x02\x23\x07");
    if (!is_spirv && !begins_with(data, bytes, ELFMAG))
        return FAIL(AG_ERR_COMPILE, "a module for Level Zero is not SPIR-V, nor native code");

    const levelzero_device *d = device;
    bool rounded = d->info.features & AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    bool large = d->info.max_buffer_bytes > UINT32_MAX;
    char flags[128];
    snprintf(flags, sizeof flags, "%s %s", rounded ? "-ze-" FLAG_ROUNDED : "",
             large ? FLAG_LARGE_BUFFERS : "");
    ze_module_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = is_spirv ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE,
        .inputSize = bytes,
        .pInputModule = data,
        .pBuildFlags = flags,
    };
    ze_module_handle_t handle = NULL;
    ze_module_build_log_handle_t log = NULL;
    ze_result_t result = ze.ModuleCreate(d->context, d->handle, &desc, &handle, &log);
    ag_status status = levelzero_status(result, "zeModuleCreate");
    if (status == AG_ERR_DEVICE && result != ZE_RESULT_ERROR_DEVICE_LOST)
        status = fail_with_log(d, log);
    if (log)
        ze.ModuleBuildLogDestroy(log);
    *module = handle;
    return status;
}

ag_status kernel_get(void *device, void *module, const char *name, void **kernel)
{
    (void)device;
    levelzero_kernel *k = calloc(1, sizeof *k);
    if (!k)
        return FAIL_NO_MEMORY();
    ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
    ag_status status = ZE_CALL(KernelCreate, module, &desc, &k->handle);
    if (status != AG_OK) {
        free(k);
        return FAIL(status, "kernel %s: %s", name, host->error_message());
    }
    pthread_mutex_init(&k->lock, NULL);
    *kernel = k;
    return AG_OK;
}

static ag_status set_argument(ze_kernel_handle_t kernel, int index, const ag_argument *argument)
{
    if (argument->kind == AG_ARGUMENT_VALUE)
        return ZE_CALL(KernelSetArgumentValue, kernel, index, argument->bytes, argument->value);
    const levelzero_buffer *buffer = *(void *const *)argument->value;
    return ZE_CALL(KernelSetArgumentValue, kernel, index, sizeof buffer->address, &buffer->address);
}

static ag_status append_launch(levelzero_queue *queue, ze_kernel_handle_t kernel,
                               const ag_launch *launch)
{
    const uint32_t *size = launch->group_size;
    TRY(ZE_CALL(KernelSetGroupSize, kernel, size[0], size[1], size[2]));
    for (int i = 0; i < launch->argument_count; i++) {
        ag_status status = set_argument(kernel, i, &launch->arguments[i]);
        if (status != AG_OK)
            return FAIL(status, "kernel argument %d: %s", i, host->error_message());
    }
    ze_group_count_t groups = {launch->groups[0], launch->groups[1], launch->groups[2]};
    return ZE_CALL(CommandListAppendLaunchKernel, queue->list, kernel, &groups, NULL, 0, NULL);
}

ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch)
{
    levelzero_kernel *k = kernel;
    TRY(queue_begin_command(queue));
    pthread_mutex_lock(&k->lock);
    ag_status status = append_launch(queue, k->handle, launch);
    pthread_mutex_unlock(&k->lock);
    return status == AG_OK ? queue_end_command(queue) : status;
}
