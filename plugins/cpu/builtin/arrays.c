/* The kernels that scan, sort, index and draw, for the type ELEMENT. */
#include "module.h"

#if defined(AG_USES_F32)
#define AG_USES_F16 1
#define AG_USES_BF16 1
#define KERNELS(X) X(random_reals, 1, random_task) X(random_integers, 1, random_task)
#elif defined(AG_USES_F64)
#define KERNELS(X) X(random_reals, 1, random_task)
#elif defined(AG_USES_U32) || defined(AG_USES_U64)
#define SORTS 1
/* clang-format off */
#define KERNELS(X)                                                                                 \
    X(sort_by_counting, 3, sort_task) X(sort_rows, 3, sort_task) X(count_digits, 2, sort_task)     \
    X(move_keys_alone, 3, sort_task) X(move_with_positions, 5, sort_task)                          \
    X(search_sorted, 3, search_task) X(gather, 3, gather_task)                                     \
    X(select_in_rows, 3, select_task) X(begin_selection, 1, select_task)                           \
    X(count_sought_digits, 3, select_task) X(narrow_selection, 2, select_task)                     \
    X(count_shared_keys, 2, select_task) X(end_selection, 3, select_task)
/* clang-format on */
#else
#define KERNELS(X)
#endif
#define ALL_KERNELS(X) X(scan_lines, 3, scan_task) KERNELS(X)

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"

#ifdef SORTS
#include "plugins/portable/kernels/arrays/arrays_gather.h"
#include "plugins/portable/kernels/arrays/arrays_radix.h"
#include "plugins/portable/kernels/arrays/arrays_select.h"
#elif defined(AG_USES_F32) || defined(AG_USES_F64)
#include "plugins/portable/kernels/arrays/arrays_random.h"
#endif
#include "plugins/portable/kernels/arrays/arrays_scan.h"

ALL_KERNELS(DEFINE_TASK_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(arrays_, ELEMENT),
                              _kernels)[] = {ALL_KERNELS(TASK_KERNEL_ROW){0}};
