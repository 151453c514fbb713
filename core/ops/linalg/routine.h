/* Running one routine of the plugins' linalg slot, and handing its results to the caller. */
#ifndef LINALG_ROUTINE_H
#define LINALG_ROUTINE_H

#include "matrices.h"

#include <anygpu/linalg.h>

enum { INFO_SLOT = AG_MAX_RESULTS, OUTCOME_SLOTS };

#define SKIP(result) (1U << (result))

typedef struct problem {
    ag_routine routine;
    bool upper, unit_diagonal, transposed, full; /* as in ag_linalg_job */
    lazy *a, *b, *pivots;                        /* their batch axes broadcast */
    unsigned skipped;                            /* SKIP of each result that is not wanted */
} problem;

typedef struct outcome {
    lazy *results[AG_MAX_RESULTS]; /* NULL where skipped */
    lazy *info;
} outcome;

outcome routine_run(graph *g, const problem *asked);

/* The same as one job, however tall the matrices are. */
outcome routine_dispatch(graph *g, const problem *asked);

/* The same for QR or the SVD, with no sum over many more terms than `block_rows`, or than a few
 * times the shorter side. */
outcome factor_by_blocks(graph *g, const problem *p, int64_t block_rows);

/* The singular values alone, as the second result. */
outcome find_singular_values(graph *g, lazy *a);

/* The ag_info of the first of two steps that failed. */
lazy *first_failure(graph *g, lazy *earlier, lazy *later);

/* As deliver, for a function with an `info` parameter, which is the last of the deliveries.
 * Where the caller takes none, it waits, and fails with a message that names the first bad matrix.
 */
ag_status deliver_checked(graph *g, const char *name, int count, delivery *deliveries);

#endif
