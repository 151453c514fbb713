#include "intel_gpus.h"

#include "host.h"

#include <stdlib.h>
#include <string.h>

/* Oldest first. */
const gpu_family gpu_families[] = {
    {"tgllp", "tgllp", false, false, 32, {{0x9a40, 0x9aff}}},
    {"rkl", "rkl", false, false, 32, {{0x4c80, 0x4c9f}}},
    {"adl-s", "adl-s", false, false, 32, {{0x4680, 0x4693}, {0xa780, 0xa78b}}},
    {"adl-p",
     "adl-p",
     false,
     false,
     32,
     {{0x4626, 0x462a}, {0x46a0, 0x46c3}, {0xa720, 0xa721}, {0xa7a0, 0xa7ad}}},
    {"adl-n", "adl-n", false, false, 32, {{0x46d0, 0x46d4}}},
    {"dg1", "dg1", false, false, 32, {{0x4905, 0x4909}}},
    {"dg2", "acm-g10", false, true, 32, {{0x5690, 0x56c2}}},
    {"pvc", "pvc", true, true, 64, {{0x0b69, 0x0bdb}}},
    {"mtl", "mtl", true, false, 32, {{0x7d40, 0x7d45}, {0x7d55, 0x7d67}, {0x7dd5, 0x7dd5}}},
    {"arl-h", "arl-h", true, true, 32, {{0x7d51, 0x7d51}, {0x7dd1, 0x7dd1}}},
    {"bmg", "bmg", true, true, 64, {{0xe202, 0xe223}, {0x6420, 0x64b0}}},
    {"ptl", "ptl", true, true, 64, {{0xb080, 0xb0b0}, {0xfd80, 0xfd81}}},
    {0},
};

const gpu_family *gpu_family_named(const char *target)
{
    const gpu_family *family = gpu_families;
    while (family->name && strcmp(family->name, target) != 0)
        family++;
    return family->name ? family : NULL;
}

long gpu_pci_id_of(const char *target)
{
    char *end = NULL;
    long id = strncmp(target, "0x", 2) == 0 ? strtol(target, &end, 16) : -1;
    return end && (!*end || strcmp(end, TARGET_FLOAT64) == 0) ? id : -1;
}

static bool is_member(const gpu_family *family, long pci_id)
{
    for (size_t i = 0; i < ARRAY_LENGTH(family->pci_ids); i++)
        if (pci_id > 0 && pci_id >= family->pci_ids[i].first && pci_id <= family->pci_ids[i].last)
            return true;
    return false;
}

const gpu_family *gpu_family_of(const char *target)
{
    for (const gpu_family *family = gpu_families; family->name; family++)
        if (strcmp(family->name, target) == 0 || is_member(family, gpu_pci_id_of(target)))
            return family;
    return NULL;
}
