/* Launching a portable kernel over a line of work-groups. */
#ifndef PORTABLE_LAUNCH_H
#define PORTABLE_LAUNCH_H

#include "core/shared/portable_abi.h"
#include "plugins/common/host.h"

/* Set when portable.so is opened. */
extern const portable_services *core;

/* Both point at their argument, which must last until the launch. */
#define BUFFER_ARGUMENT(buffer) ((ag_argument){AG_ARGUMENT_BUFFER, sizeof(void *), &(buffer)})
#define VALUE_ARGUMENT(value) ((ag_argument){AG_ARGUMENT_VALUE, sizeof(value), &(value)})

/* The group size for kernels that take any: a power of two, and 1 on the host. */
uint32_t usual_group_size(const ag_device *device);

/* AG_SUBGROUP_SIZE of kernels/subgroups.h: 1 where the device has no sub-groups that we can use. */
uint32_t subgroup_size(const ag_device *device);

/* Whether a group can see what another stored in the same launch: see kernels/atomics.h. */
bool has_device_fences(const ag_device *device);

/* Whether a group that has started is sure to go on, so that another may wait for it. Groups start
 * in any order: one that waits takes its place in line from an atomic counter. */
bool has_forward_progress(const ag_device *device);

/* Launches `groups` work-groups, or as many as a device takes: so kernels stride over their work by
 * AG_GROUP_COUNT. */
ag_status launch_groups(ag_context *context, const module_recipe *recipe, const char *name,
                        int64_t groups, uint32_t group_size, const ag_argument *arguments,
                        int argument_count);

/* The same, for a kernel that has been found. */
ag_status launch_kernel(ag_context *context, void *kernel, int64_t groups, uint32_t group_size,
                        const ag_argument *arguments, int argument_count);

/* Work-groups that each do about `cost` float32 operations, over all their threads. */
typedef struct group_line {
    int64_t count;
    uint32_t group_size;
    double cost;
} group_line;

/* What one multiplication and addition of a type costs. */
double multiply_add_cost(ag_dtype dtype);

/* How many of the groups one launch may have. A GPU that drives a display is reset if a launch
 * takes a few seconds. */
int64_t groups_per_launch(const ag_device *device, group_line line);

/* Launches all the groups, so many at a time. One of the arguments holds *first_group, which is
 * set for each launch, and which the kernel adds to AG_GROUP_ID. So slicing changes no result. */
ag_status launch_in_slices(ag_context *context, void *kernel, group_line line, int64_t *first_group,
                           const ag_argument *arguments, int argument_count);

#endif
