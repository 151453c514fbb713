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

#endif
