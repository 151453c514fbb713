/* The modules of eigen kernels, all of them generic, and how they are launched. */
#ifndef EIGEN_MODULES_H
#define EIGEN_MODULES_H

#include "plugins/common/linalg/matrices.h"
#include "plugins/portable/kernels/eigen/eigen_tasks.h"
#include "plugins/portable/launch.h"

typedef enum eigen_part {
    PART_JACOBI,
    PART_CONDENSE,    /* launched in groups of the usual size */
    PART_TRIDIAGONAL, /* for the real types only */
    PART_GENERAL,
    PART_COUNT,
} eigen_part;

typedef struct eigen_module {
    eigen_part part;
    ag_dtype dtype;
} eigen_module;

uint32_t eigen_group_size(const ag_device *device, eigen_part part);

/* Whether PART_CONDENSE has the kernels that take whole steps. */
bool eigen_has_steps(const ag_device *device);

/* In enough groups for so many threads. */
ag_status eigen_launch(ag_context *context, eigen_module module, const char *kernel,
                       int64_t threads, const ag_argument *arguments, int argument_count);

/* The same, for threads that each do about so many multiplications, as in launch_in_slices. */
ag_status eigen_launch_in_slices(ag_context *context, eigen_module module, const char *name,
                                 int64_t threads, double terms, int64_t *first_group,
                                 const ag_argument *arguments, int argument_count);

eigen_view view_of(matrices x);

static inline bool is_wanted(matrices x)
{
    return x.operand.at.buffer != NULL;
}

#endif
