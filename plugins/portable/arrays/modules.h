/* The modules of this family, and launching their kernels. */
#ifndef ARRAYS_MODULES_H
#define ARRAYS_MODULES_H

#include "arrays.h"
#include "plugins/common/operands.h"
#include "plugins/portable/kernels/arrays/arrays_tasks.h"
#include "plugins/portable/launch.h"

/* PART_PRODUCTS has the running products of real and complex numbers, and PART_SCAN all other
 * scans. */
typedef enum arrays_part {
    PART_SCAN,
    PART_PRODUCTS,
    PART_SORT,
    PART_ONESWEEP,
    PART_SELECT,
    PART_GATHER,
    PART_SCATTER,
    PART_COMPACT,
    PART_RANDOM
} arrays_part;

/* A module's key. Integers are always unsigned here. */
typedef struct arrays_module {
    arrays_part part;
    ag_dtype dtype;
} arrays_module;

static inline ag_dtype unsigned_of(int bytes)
{
    return bytes == 4 ? AG_U32 : AG_U64;
}

/* Of a scan's running total, which for PART_PRODUCTS is a number and its int64 exponent. */
static inline int total_bytes(arrays_module module)
{
    int bytes = ag_type(module.dtype)->bytes;
    return module.part == PART_PRODUCTS ? 2 * (int)max_i64(bytes, sizeof(int64_t)) : bytes;
}

/* Whether tiles learn from each other within a launch, as arrays_chain.h has it. */
static inline bool looks_back(const ag_device *device)
{
    return has_forward_progress(device) && subgroup_size(device) > 1;
}

uint32_t group_size_of(arrays_module module, const ag_device *device);

#define ARGUMENTS(...) AG_LIST(ag_argument, __VA_ARGS__)

/* Shares out `count` items, each of which costs about `work` additions. */
item_range items_of(const ag_device *device, int64_t count, int64_t work);

/* Launches a group for each batch of the items. */
ag_status arrays_launch(ag_context *context, arrays_module module, const char *kernel,
                        item_range items, int argument_count, const ag_argument *arguments);

/* The same with a job's ends, which may be NULL, fused into the kernel. */
ag_status arrays_launch_fused(ag_context *context, const job_ends *ends, arrays_module module,
                              const char *name, item_range items, int argument_count,
                              const ag_argument *arguments);

/* Scratch memory that is released together. Starts zeroed. */
typedef struct scratches {
    int count;
    ag_scratch *held[8];
} scratches;

ag_status scratches_add(ag_context *context, scratches *s, int64_t bytes, ag_address *at);

/* The same for a module that looks back, where the first `zeroed` bytes, a multiple of 8, become
 * zeros. */
ag_status scratches_add_links(ag_context *context, arrays_module module, scratches *s,
                              int64_t bytes, int64_t zeroed, ag_address *at);

/* Passes `status` through. */
ag_status scratches_release(ag_context *context, scratches *s, ag_status status);

#endif
