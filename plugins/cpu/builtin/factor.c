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
    X(factor_solve, 7, factor_task)                                                                \
    X(factor_cholesky, 7, factor_task)                                                             \
    X(factor_qr, 7, factor_task)                                                                   \
    X(factor_panel_lu, 7, factor_task)                                                             \
    X(factor_panel_qr, 7, factor_task)                                                             \
    X(factor_survey, 7, factor_task)                                                               \
    X(factor_copy, 7, factor_task)                                                                 \
    X(factor_swap, 7, factor_task)                                                                 \
    X(factor_judge, 7, factor_task)                                                                \
    X(factor_tiny_2, 7, factor_task)                                                               \
    X(factor_tiny_3, 7, factor_task)                                                               \
    X(factor_tiny_4, 7, factor_task)
/* clang-format on */

KERNELS(DEFINE_TASK_RUNNER)

const builtin_kernel AG_PASTE(AG_PASTE(factor_, ELEMENT),
                              _kernels)[] = {KERNELS(TASK_KERNEL_ROW){0}};
