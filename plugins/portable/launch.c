#include "launch.h"

#include "plugins/common/operands.h"
#include "tiles.h"

#include <string.h>

const portable_services *core;

uint32_t usual_group_size(const ag_device *device)
{
    uint32_t size = device->dialect == AG_DIALECT_HOST ? 1 : 256;
    while (size > 1 && size > device->max_group_size)
        size /= 2;
    return size;
}

/* AMD's targets before gfx1000 have waves of 64. */
uint32_t subgroup_size(const ag_device *device)
{
    uint32_t size = device->dialect == AG_DIALECT_CUDA ? 32 : 1;
    if (device->dialect == AG_DIALECT_HIP)
        size = strncmp(device->target, "gfx1", 4) == 0 ? 32 : 64;
    return size <= device->max_group_size ? size : 1;
}

bool has_device_fences(const ag_device *device)
{
    return device->dialect != AG_DIALECT_OPENCL;
}

bool has_forward_progress(const ag_device *device)
{
    return device->dialect == AG_DIALECT_CUDA || device->dialect == AG_DIALECT_HOST;
}

ag_status launch_kernel(ag_context *context, void *kernel, int64_t groups, uint32_t group_size,
                        const ag_argument *arguments, int argument_count)
{
    if (groups * group_size > INT32_MAX)
        groups = INT32_MAX / group_size;
    ag_launch launch = {
        .size = sizeof launch,
        .groups = {(uint32_t)groups, 1, 1},
        .group_size = {group_size, 1, 1},
        .arguments = arguments,
        .argument_count = argument_count,
    };
    return core->launch(context, kernel, &launch);
}

ag_status launch_groups(ag_context *context, const module_recipe *recipe, const char *name,
                        int64_t groups, uint32_t group_size, const ag_argument *arguments,
                        int argument_count)
{
    void *kernel;
    TRY(core->kernel_find(context, recipe, name, &kernel));
    return launch_kernel(context, kernel, groups, group_size, arguments, argument_count);
}

double multiply_add_cost(ag_dtype dtype)
{
    return (is_complex_type(dtype) ? 4 : 1) * ag_type(real_type_of(dtype))->bytes / 4.0;
}

/* The weakest compute unit, an execution unit of an Intel GPU, does this much in about a tenth of a
 * second. One of an H100 takes 5 ms, which makes the gap between two launches negligible. */
#define COST_PER_UNIT 0x1p30

int64_t groups_per_launch(const ag_device *device, group_line line)
{
    int64_t most = INT32_MAX / line.group_size;
    if (device->dialect == AG_DIALECT_HOST)
        return most;
    int64_t units = max_i64(device->compute_units, 1);
    if (line.cost * (double)most <= COST_PER_UNIT * (double)units)
        return most;
    /* Fewer groups than a device runs at once would take about as long. */
    device_class class = device_class_of(device);
    int64_t threads = class == INTEL || class == CPU ? 128 : 1024;
    int64_t resident = divide_up(units * threads, line.group_size);
    return min_i64(most, max_i64(resident, units * (int64_t)(COST_PER_UNIT / line.cost)));
}

ag_status launch_in_slices(ag_context *context, void *kernel, group_line line, int64_t *first_group,
                           const ag_argument *arguments, int argument_count)
{
    int64_t most = groups_per_launch(context->info, line);
    for (*first_group = 0; *first_group < line.count; *first_group += most)
        TRY(launch_kernel(context, kernel, min_i64(line.count - *first_group, most),
                          line.group_size, arguments, argument_count));
    return AG_OK;
}
