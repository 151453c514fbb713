/* A plan's tables, worked out on the host in a higher precision than they are kept in. */
#ifndef FFT_TABLES_H
#define FFT_TABLES_H

#include "plan.h"

/* Beyond this, a circle's shift would not fit the kernels' 32 bits. */
#define MAX_CIRCLE_ORDER ((int64_t)1 << 39)

/* For a plan whose passes are chosen: places the tables, acquires plan->tables and uploads all but
 * the filter. The caller releases plan->tables, on failure too. */
ag_status tables_make(ag_context *context, fft_plan *plan, uint64_t *bytes);

#endif
