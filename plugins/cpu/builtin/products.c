/* The kernel for running products of the real or complex type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#define IS_SCALED 1
#include "plugins/portable/kernels/dialect.h"

#include "plugins/portable/kernels/arrays/arrays_scan.h"

DEFINE_TASK_RUNNER(scan_lines, 3, scan_task)

const builtin_kernel AG_PASTE(AG_PASTE(products_, ELEMENT),
                              _kernels)[] = {TASK_KERNEL_ROW(scan_lines, 3, scan_task){0}};
