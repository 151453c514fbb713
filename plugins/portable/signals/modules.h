/* The modules of this family: one for each type. The complex ones have the cosine kernels too. */
#ifndef SIGNALS_MODULES_H
#define SIGNALS_MODULES_H

#include "plugins/portable/arrays/modules.h"
#include "plugins/portable/kernels/signals/signals_tasks.h"
#include "plugins/portable/launch.h"
#include "signals.h"

/* Points at `dtype`, which is unsigned if it is an integer. */
module_recipe signals_recipe(const ag_dtype *dtype);

#endif
