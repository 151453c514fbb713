/* The kernels that count, with totals of the type ELEMENT. */
#include "module.h"

#ifdef AG_USES_U64
#define IS_WEIGHTED 0
#else
#define IS_WEIGHTED 1
#endif
#define AG_ON_HOST 1
#include "plugins/portable/kernels/dialect.h"

#include "plugins/portable/kernels/count/count_host.h"

#define KERNELS(X) X(count_part, 3, count_task) X(join_parts, 2, count_task)
KERNELS(DEFINE_TASK_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(count_, ELEMENT),
                              _kernels)[] = {KERNELS(TASK_KERNEL_ROW){0}};
