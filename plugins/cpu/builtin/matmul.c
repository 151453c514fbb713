/* The baseline matmul kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/matmul/matmul_baseline.h"

/* clang-format off */
#define PLAIN_KERNELS(X)                                                                           \
    X(matmul_small, 3, matmul_task)                                                                \
    X(matmul_dots, 3, matmul_task)                                                                 \
    X(matmul_strips, 3, matmul_task)                                                               \
    X(matmul_gather, 3, matmul_task)
/* clang-format on */

PLAIN_KERNELS(DEFINE_TASK_RUNNER)
DEFINE_TASK_RUNNER(matmul_tiles, 3, matmul_task)
DEFINE_AVX2_RUNNER(matmul_tiles)

const builtin_kernel AG_PASTE(AG_PASTE(matmul_, ELEMENT), _kernels)[] = {
    PLAIN_KERNELS(TASK_KERNEL_ROW){"matmul_tiles", run_widest_matmul_tiles},
    {0},
};
