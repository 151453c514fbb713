/* The kernels that convolve the type ELEMENT, and for a complex one the cosine kernels too. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/signals/signals_convolve.h"

DEFINE_TASK_RUNNER(convolve, 4, convolve_task)
DEFINE_TASK_RUNNER(join_slices, 3, joining_task)
DEFINE_TASK_RUNNER(mark_nonfinite, 2, marking_task)
DEFINE_AVX2_RUNNER(convolve)

#ifdef PART
#include "plugins/portable/kernels/signals/signals_cosines.h"

static void run_before(const ag_argument *arguments)
{
    cosines_before(BUFFERS_3, VALUE_AT(3, cosine_task), VALUE_AT(4, REAL));
}

static void run_after(const ag_argument *arguments)
{
    cosines_after(BUFFERS_3, VALUE_AT(3, cosine_task), VALUE_AT(4, REAL));
}
#endif

const builtin_kernel AG_PASTE(AG_PASTE(signals_, ELEMENT), _kernels)[] = {
    {"convolve", run_widest_convolve},
    {"join_slices", run_join_slices},
    {"mark_nonfinite", run_mark_nonfinite},
#ifdef PART
    {"cosines_before", run_before},
    {"cosines_after", run_after},
#endif
    {0},
};
