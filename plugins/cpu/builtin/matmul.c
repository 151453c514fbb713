/* The baseline matmul kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/matmul/matmul_baseline.h"

#define DEFINE_RUNNER(runner, kernel)                                                              \
    static void runner(const ag_argument *arguments)                                               \
    {                                                                                              \
        kernel(BUFFER_AT(0), BUFFER_AT(1), BUFFER_AT(2), VALUE_AT(3, matmul_task));                \
    }

DEFINE_RUNNER(run_small, matmul_small)
DEFINE_RUNNER(run_dots, matmul_dots)
DEFINE_RUNNER(run_strips, matmul_strips)
DEFINE_RUNNER(run_gather, matmul_gather)
DEFINE_RUNNER(run_tiles_anywhere, matmul_tiles)

/* Only this kernel is bound by arithmetic, and so worth a second build. */
#ifdef __x86_64__
__attribute__((target("avx2"), flatten))
#endif
DEFINE_RUNNER(run_tiles_with_avx2, matmul_tiles)

    static void run_tiles(const ag_argument *arguments)
{
    (builtin_uses_avx2 ? run_tiles_with_avx2 : run_tiles_anywhere)(arguments);
}

const builtin_kernel AG_PASTE(AG_PASTE(matmul_, ELEMENT), _kernels)[] = {
    {"matmul_small", run_small},   {"matmul_dots", run_dots},   {"matmul_strips", run_strips},
    {"matmul_gather", run_gather}, {"matmul_tiles", run_tiles}, {0},
};
