/* The kernels that scatter elements of the type ELEMENT, and that compact any. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"

#include "plugins/portable/kernels/arrays/arrays_scatter.h"

#ifdef AG_USES_U64
#include "plugins/portable/kernels/arrays/arrays_compact.h"
#define KERNELS(X) X(count_picked, 2, compact_task) X(move_picked, 4, compact_task)
#else
#define KERNELS(X)
#endif
#define ALL_KERNELS(X) X(scatter_plainly, 3, scatter_task) KERNELS(X)

ALL_KERNELS(DEFINE_TASK_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(scatter_, ELEMENT),
                              _kernels)[] = {ALL_KERNELS(TASK_KERNEL_ROW){0}};
