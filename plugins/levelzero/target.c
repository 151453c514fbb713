/* The targets of packs: SPIR-V, which the driver finishes for any GPU, or one family's native code.
 * That holds its SPIR-V too, so a driver that cannot use the code builds it anew. */
#include "levelzero.h"

#include <stdio.h>
#include <string.h>

bool target_has_float64(const char *target)
{
    const gpu_family *family = gpu_family_named(target);
    if (family)
        return family->has_float64;
    return strcmp(target, TARGET_SPIRV) == 0 || strstr(target, TARGET_FLOAT64);
}

ag_status target_check(const char *target)
{
    if (strcmp(target, TARGET_SPIRV) == 0 || gpu_family_named(target) || gpu_pci_id_of(target) >= 0)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "'%s' is not a Level Zero target, such as spirv or pvc", target);
}

/* SPIR-V may use float64: such modules are only ever loaded where the device has it. */
ag_status target_describe(const char *target, ag_device *info)
{
    TRY(target_check(target));
    snprintf(info->target, sizeof info->target, "%s", target);
    info->type = AG_DEVICE_GPU;
    info->dialect = AG_DIALECT_OPENCL;
    info->features = AG_FEATURE_SUBNORMALS;
    if (target_has_float64(target))
        info->features |= AG_FEATURE_FLOAT64;
    if (target_has_float64(target) && gpu_family_named(target))
        info->features |= AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    info->max_group_size = 256;
    info->local_memory_bytes = 64 << 10;
    info->max_argument_bytes = 2048;
    return AG_OK;
}

bool target_has_wide_registers(const char *target)
{
    const gpu_family *family = gpu_family_of(target);
    return family && family->register_bytes == 64;
}

uint32_t target_fit(const char *target, const ag_device *device)
{
    enum { NONE, ANY_SPIRV, OWN_SPIRV, NATIVE };
    const gpu_family *family = gpu_family_named(target);
    bool is_own = strcmp(target, device->target) == 0;
    if (family)
        return family == gpu_family_of(device->target) ? NATIVE : NONE;
    return is_own ? OWN_SPIRV : strcmp(target, TARGET_SPIRV) == 0 ? ANY_SPIRV : NONE;
}
