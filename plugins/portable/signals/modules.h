/* The modules of this family: one for each type. The complex ones have the cosine kernels too. */
#ifndef SIGNALS_MODULES_H
#define SIGNALS_MODULES_H

#include "plugins/portable/arrays/modules.h"
#include "plugins/portable/kernels/signals/signals_tasks.h"
#include "plugins/portable/launch.h"
#include "signals.h"

/* Launches a group for each batch of the items. `dtype` is unsigned if it is an integer. */
ag_status signals_launch(ag_context *context, ag_dtype dtype, const char *kernel, item_range items,
                         int argument_count, const ag_argument *arguments);

/* For a kernel whose groups each add about so many terms, as launch_in_slices describes it. */
ag_status signals_launch_in_slices(ag_context *context, ag_dtype dtype, const char *name,
                                   int64_t groups, double terms, int64_t *first_group,
                                   int argument_count, const ag_argument *arguments);

/* Declines unless the filter is small, and the output fills tiles well. `dtype` is the module's. */
ag_status convolve_small_filter(ag_context *context, const ag_convolve_job *job, ag_dtype dtype);

#endif
