/* Giving text the results of a function. With `info=True`, one that can fail gives its info last.
 */
#ifndef LINALG_RESULTS_H
#define LINALG_RESULTS_H

#include "core/ops/table/call.h"

enum { MAX_RESULTS = 5 };

/* The arrays that a function is to make: `outs` is for its call, and ends with the info's. */
typedef struct results {
    int count;
    ag_array *arrays[MAX_RESULTS];
    ag_array **outs[MAX_RESULTS], **info;
} results;

/* `info` is the place of that parameter, or 0 where there is none. */
ag_status results_begin(call *c, int count, int info, results *r);

/* Both take the status of the function that made the arrays. results_end gives a lone result as it
 * is, and results_pack always gives a tuple. */
ag_status results_end(call *c, results *r, ag_status status);
ag_status results_pack(call *c, results *r, ag_status status);

/* Whether the row is SciPy's own, whose defaults differ from the bare function's. */
static inline bool is_scipy_row(const call *c)
{
    return !(c->function->flags & AS_FUNCTION);
}

#endif
