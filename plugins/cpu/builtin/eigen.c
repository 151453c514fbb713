/* The generic eigen kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/eigen/eigen_condense.h"
#include "plugins/portable/kernels/eigen/eigen_general.h"
#include "plugins/portable/kernels/eigen/eigen_jacobi.h"

/* Each kernel takes some buffers, and then its task. */
/* clang-format off */
#define ELEMENT_KERNELS(X)                                                                         \
    X(eigen_jacobi, 5, jacobi_task)                                                                \
    X(condense_reflect, 1, reflector_task)                                                         \
    X(condense_mirror, 1, reflector_task)                                                          \
    X(general_small, 7, schur_task)                                                                \
    X(general_substitute, 2, schur_task)                                                           \
    X(general_finish, 6, schur_task)

#if IS_COMPLEX
#define REAL_KERNELS(X)
#else
#include "plugins/portable/kernels/eigen/eigen_tridiagonal.h"
#define REAL_KERNELS(X)                                                                            \
    X(tridiagonal_bisect, 2, tridiagonal_task)                                                     \
    X(tridiagonal_tear, 5, tridiagonal_task)                                                       \
    X(tridiagonal_deflate, 5, tridiagonal_task)                                                    \
    X(tridiagonal_roots, 5, tridiagonal_task)                                                      \
    X(tridiagonal_fit, 5, tridiagonal_task)                                                        \
    X(tridiagonal_vectors, 5, tridiagonal_task)
#endif
/* clang-format on */

ELEMENT_KERNELS(DEFINE_TASK_RUNNER)
REAL_KERNELS(DEFINE_TASK_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(eigen_, ELEMENT), _kernels)[] = {
    ELEMENT_KERNELS(TASK_KERNEL_ROW) REAL_KERNELS(TASK_KERNEL_ROW){0},
};
