/* The generic factor kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#define TILE_ELEMENTS (FACTOR_HOST_TILE_BYTES / sizeof(ELEMENT))
#include "plugins/portable/kernels/dialect.h"

#include "plugins/portable/kernels/factor/factor_panel.h"
#include "plugins/portable/kernels/factor/factor_passes.h"
#include "plugins/portable/kernels/factor/factor_small.h"
#include "plugins/portable/kernels/factor/factor_tiny.h"

_Static_assert(sizeof(note) == FACTOR_NOTE_BYTES(sizeof(ELEMENT)), "the launcher sizes the notes");
_Static_assert(INFO_NOT_FINITE == AG_INFO_NOT_FINITE, "kernels cannot include the public headers");

/* clang-format off */
#define KERNELS(X)                                                                                 \
    X(factor_solve) X(factor_cholesky) X(factor_qr) X(factor_panel_lu) X(factor_panel_qr)          \
    X(factor_survey) X(factor_copy) X(factor_swap) X(factor_judge)                                 \
    X(factor_tiny_2) X(factor_tiny_3) X(factor_tiny_4)
/* clang-format on */

#define DEFINE_RUNNER(kernel) DEFINE_TASK_RUNNER(kernel, 7, factor_task)
#define KERNEL_ROW(kernel) TASK_KERNEL_ROW(kernel, 7, factor_task)

KERNELS(DEFINE_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(factor_, ELEMENT), _kernels)[] = {KERNELS(KERNEL_ROW){0}};
