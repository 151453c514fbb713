/* Launching the kernels of kernels/factor/factor_passes.h, which describes their calls. */
#ifndef FACTOR_PASSES_H
#define FACTOR_PASSES_H

#include "work.h"

/* Makes `sizes`, in scratch: the largest extent in the band of each matrix. */
ag_status pass_survey(factor_work *w, ag_operand a, int64_t m, int64_t n, factor_band kept,
                      ag_operand *sizes);

ag_status pass_copy(const factor_work *w, factor_call call);
ag_status pass_swap(const factor_work *w, factor_call call);
ag_status pass_judge(const factor_work *w, factor_call call);

/* Ones on the diagonal, or the scale that pass_copy would give to a matrix with those sizes, which
 * may be absent. */
ag_status pass_identity(const factor_work *w, ag_operand x, int64_t m, int64_t n, ag_operand sizes,
                        int headroom);

#endif
