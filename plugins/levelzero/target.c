/* The targets of packs: SPIR-V, which the driver finishes for any GPU, or one family's native code.
 * That holds its SPIR-V too, so a driver that cannot use the code builds it anew. */
#include "levelzero.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Oldest first. */
const gpu_family gpu_families[] = {
    {"tgllp", "tgllp", false, 32, {{0x9a40, 0x9aff}}},
    {"rkl", "rkl", false, 32, {{0x4c80, 0x4c9f}}},
    {"adl-s", "adl-s", false, 32, {{0x4680, 0x4693}, {0xa780, 0xa78b}}},
    {"adl-p",
     "adl-p",
     false,
     32,
     {{0x4626, 0x462a}, {0x46a0, 0x46c3}, {0xa720, 0xa721}, {0xa7a0, 0xa7ad}}},
    {"adl-n", "adl-n", false, 32, {{0x46d0, 0x46d4}}},
    {"dg1", "dg1", false, 32, {{0x4905, 0x4909}}},
    {"dg2", "acm-g10", false, 32, {{0x5690, 0x56c2}}},
    {"pvc", "pvc", true, 64, {{0x0b69, 0x0bdb}}},
    {"mtl", "mtl", true, 32, {{0x7d40, 0x7d45}, {0x7d55, 0x7d67}, {0x7dd5, 0x7dd5}}},
    {"arl-h", "arl-h", true, 32, {{0x7d51, 0x7d51}, {0x7dd1, 0x7dd1}}},
    {"bmg", "bmg", true, 64, {{0xe202, 0xe223}, {0x6420, 0x64b0}}},
    {"ptl", "ptl", true, 64, {{0xb080, 0xb0b0}, {0xfd80, 0xfd81}}},
    {0},
};

const gpu_family *gpu_family_named(const char *target)
{
    const gpu_family *family = gpu_families;
    while (family->name && strcmp(family->name, target) != 0)
        family++;
    return family->name ? family : NULL;
}

bool target_has_float64(const char *target)
{
    const gpu_family *family = gpu_family_named(target);
    if (family)
        return family->has_float64;
    return strcmp(target, TARGET_SPIRV) == 0 || strstr(target, TARGET_FLOAT64);
}

/* The PCI id in a device's own target, or -1. A simulated GPU may have the id 0. */
static long pci_id_of(const char *target)
{
    char *end = NULL;
    long id = strncmp(target, "0x", 2) == 0 ? strtol(target, &end, 16) : -1;
    return end && (!*end || strcmp(end, TARGET_FLOAT64) == 0) ? id : -1;
}

ag_status target_check(const char *target)
{
    if (strcmp(target, TARGET_SPIRV) == 0 || gpu_family_named(target) || pci_id_of(target) >= 0)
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

static bool is_member(const gpu_family *family, long pci_id)
{
    for (size_t i = 0; i < ARRAY_LENGTH(family->pci_ids); i++)
        if (pci_id > 0 && pci_id >= family->pci_ids[i].first && pci_id <= family->pci_ids[i].last)
            return true;
    return false;
}

bool target_has_wide_registers(const char *target)
{
    for (const gpu_family *family = gpu_families; family->name; family++)
        if (strcmp(family->name, target) == 0 || is_member(family, pci_id_of(target)))
            return family->register_bytes == 64;
    return false;
}

uint32_t target_fit(const char *target, const ag_device *device)
{
    enum { NONE, ANY_SPIRV, OWN_SPIRV, NATIVE };
    const gpu_family *family = gpu_family_named(target);
    bool is_own = strcmp(target, device->target) == 0;
    if (family)
        return is_own || is_member(family, pci_id_of(device->target)) ? NATIVE : NONE;
    return is_own ? OWN_SPIRV : strcmp(target, TARGET_SPIRV) == 0 ? ANY_SPIRV : NONE;
}
