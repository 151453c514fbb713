/* Keeps NaN, Inf, overflow and underflow away from a factorisation, with no wait.
 *
 * guard_measure finds each matrix's unit: the power of 4 that it is divided by. guard_load makes
 * the working copy, in which the identity stands for a matrix that is not finite. After the work,
 * guard_report writes the statuses, and then guard_store each result. Any view may have any layout.
 */
#ifndef LINALG_GUARD_H
#define LINALG_GUARD_H

#include "formula.h"

/* Scaling down can lose a matrix's least elements, so a routine asks for no more than it needs. */
typedef enum scaling {
    SCALE_NEVER,
    SCALE_FOR_PRODUCTS, /* elimination: leaves room for growth, and lifts a tiny matrix to 1 */
    SCALE_FOR_SQUARES,  /* likewise, but sums of squares must not overflow */
    SCALE_TO_ONE,       /* the largest part comes out from 1/2 to 4, unless it is subnormal */
} scaling;

typedef enum reading {
    READ_WHOLE,
    READ_TRIANGLE,       /* loaded with zeros in the other */
    READ_UNIT_TRIANGLE,  /* and ones on the diagonal, which is not read; never scaled */
    READ_HERMITIAN_HALF, /* a triangle, and only the real part of its diagonal */
    READ_HERMITIAN,      /* the same, but loaded with its conjugate in the other triangle */
} reading;

/* The caller fills in all but `units`. */
typedef struct guard {
    ag_context *context;
    matrices a;
    matrices info; /* int32 */
    scaling scaling;
    reading reading;
    bool upper;
    matrices units; /* real; infinite for a matrix that is not finite */
} guard;

/* Fills in a guard for the job's a, `upper` and info, and measures. */
ag_status guard_job(guard *g, workbench *bench, const ag_linalg_job *job, reading how, scaling s);
ag_status guard_measure(guard *g, workbench *bench);

/* to = a / unit, or its conjugate. */
ag_status guard_load(const guard *g, matrices to, bool conjugated);
/* to = b / unit: right-hand sides, so that the working matrix gives the true solution. */
ag_status guard_load_sides(const guard *g, matrices to, matrices b);

/* info = AG_INFO_NOT_FINITE where that is so, and otherwise the int32 `statuses`: which may be the
 * info itself, or NULL for zeros. With `iterates`, any but 0 is AG_INFO_NO_CONVERGENCE. */
ag_status guard_report(const guard *g, const matrices *statuses, bool iterates);

/* How a result is made from that of the working matrix. */
typedef enum unscaling {
    STORE_AS_IS,      /* vectors, Q, solutions */
    STORE_CONJUGATED, /* likewise */
    STORE_TIMES_UNIT, /* eigenvalues, singular values, R */
    STORE_TIMES_ROOT, /* a Cholesky factor */
    STORE_OVER_UNIT,  /* an inverse */
    STORE_LU,         /* U is times the unit and L as it is; a positive status is no failure */
} unscaling;

/* to = from, unscaled, with zeros outside the band, and all NaN where the info tells of a failure.
 * They may be the very same view. */
ag_status guard_store(const guard *g, matrices to, matrices from, unscaling how, band kept);
/* The last step of that, for a value of the caller's own. */
term guard_nan_if_failed(const guard *g, formula *f, term value);

#endif
