/* The generic eigen kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/eigen/eigen_condense.h"
#include "plugins/portable/kernels/eigen/eigen_general.h"
#include "plugins/portable/kernels/eigen/eigen_jacobi.h"

#define BUFFERS_1 BUFFER_AT(0)
#define BUFFERS_2 BUFFERS_1, BUFFER_AT(1)
#define BUFFERS_5 BUFFERS_2, BUFFER_AT(2), BUFFER_AT(3), BUFFER_AT(4)
#define BUFFERS_6 BUFFERS_5, BUFFER_AT(5)
#define BUFFERS_7 BUFFERS_6, BUFFER_AT(6)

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

#define DEFINE_RUNNER(kernel, buffers, task)                                                       \
    static void run_##kernel(const ag_argument *arguments)                                         \
    {                                                                                              \
        kernel(BUFFERS_##buffers, VALUE_AT(buffers, task));                                        \
    }
#define KERNEL_ROW(kernel, buffers, task) {#kernel, run_##kernel},

ELEMENT_KERNELS(DEFINE_RUNNER)
REAL_KERNELS(DEFINE_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(eigen_, ELEMENT), _kernels)[] = {
    ELEMENT_KERNELS(KERNEL_ROW) REAL_KERNELS(KERNEL_ROW){0},
};
