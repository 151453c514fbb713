/* Determinants from LU factors, with no overflow on the way and no wait. */
#ifndef LINALG_DETERMINANT_H
#define LINALG_DETERMINANT_H

#include "guard.h"

/* Writes a DET job's results and info. `lu` is the factored working copy, and its int32 `pivots`
 * count from `first_row`. The info holds the factorisation's statuses on entry. */
ag_status determinant_store(workbench *bench, const guard *g, const ag_linalg_job *job, matrices lu,
                            matrices pivots, int first_row);

#endif
