/* NVIDIA's sizes were timed on an H200. The others keep within the registers that each compiler has
 * to give: tools/spills.py shows whether they still do. */
#include "tiles.h"

#include "plugins/common/operands.h"

#include <string.h>

/* clang-format off */
static const matmul_tilings large_patches = {
    /* large               medium                 small                  thin                    deep */
    {{128, 128, 8, 8, 8, 1}, {64, 64, 16, 8, 4, 1}, {32, 32, 16, 4, 4, 1}, {128, 16, 16, 4, 4, 1}, {32, 8, 64, 4, 4, 16}},
    {{128, 128, 8, 8, 8, 1}, {64, 64,  8, 8, 4, 1}, {32, 32,  8, 4, 4, 1}, {128, 16,  8, 4, 4, 1}, {32, 8, 32, 4, 4,  8}},
    {{ 64,  64, 8, 4, 4, 1}, {32, 32,  8, 4, 2, 1}, {32, 32,  8, 4, 2, 1}, { 64, 16,  8, 4, 2, 1}, {16, 8, 32, 2, 2,  4}},
};

/* For threads with fewer registers, or compilers that need more. */
static const matmul_tilings small_patches = {
    {{128,  64, 8, 8, 4, 1}, {64, 64, 16, 4, 4, 1}, {32, 32,  8, 4, 4, 1}, {128, 16,  8, 4, 4, 1}, {32, 8, 64, 4, 4, 16}},
    {{ 64,  64, 8, 4, 4, 1}, {32, 32,  8, 4, 2, 1}, {32, 32,  8, 4, 2, 1}, { 64, 16,  8, 4, 2, 1}, {32, 8, 32, 4, 2,  4}},
    {{ 32,  32, 8, 2, 2, 1}, {32, 32,  8, 2, 2, 1}, {32, 32,  8, 2, 2, 1}, { 32, 16,  8, 2, 2, 1}, {16, 8, 32, 2, 2,  8}},
};

/* CPU is for OpenCL devices. cpu.so has its kernels built in, and those have sizes of their own. */
static const tile_sizes table[] = {
    /*           local  matmul                   factor    FFT */
    [NVIDIA]    = {48, &large_patches, 35, 512, 256, 512, 256, 128, 512},
    [AMD_CDNA]  = {48, &large_patches, 34, 256, 256, 256, 256, 128, 512},
    [AMD_RDNA]  = {48, &small_patches, 34, 256, 256, 256, 256, 128, 512},
    [INTEL]     = {48, &small_patches, 30, 128, 128, 128, 128, 128, 256},
    [OTHER_GPU] = {48, &small_patches, 31, 128, 128, 128, 128, 128, 256},
    [CPU]       = {48, &large_patches, 40, 256, 256, 256, 256, 128, 512},
};
/* clang-format on */

/* An OpenCL device's target starts with its name, which for AMD is that of HIP's target. */
device_class device_class_of(const ag_device *device)
{
    static const struct {
        const char *start;
        device_class class;
    } names[] = {{"NVIDIA", NVIDIA}, {"Tesla", NVIDIA},  {"Quadro", NVIDIA},
                 {"gfx9", AMD_CDNA}, {"gfx1", AMD_RDNA}, {"Intel", INTEL}};
    if (device->type == AG_DEVICE_CPU)
        return CPU;
    if (device->dialect == AG_DIALECT_CUDA)
        return NVIDIA;
    if (strcmp(device->backend, "levelzero") == 0)
        return INTEL;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strncmp(device->target, names[i].start, strlen(names[i].start)) == 0)
            return names[i].class;
    return OTHER_GPU;
}

const tile_sizes *tiles_of(const ag_device *device)
{
    return &table[device_class_of(device)];
}

uint32_t tile_local_bytes(const ag_device *device)
{
    return min_i64(device->local_memory_bytes, (int64_t)tiles_of(device)->local_kilobytes << 10);
}
