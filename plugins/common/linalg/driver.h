/* A linalg job as calls to a library of LAPACK's shape. The driver guards the input, lays it out in
 * columns, and makes the job's results from the library's. It never waits. */
#ifndef LINALG_DRIVER_H
#define LINALG_DRIVER_H

#include "matrices.h"

/* As in LAPACK, by their complex names. Each overwrites what LAPACK's does. */
typedef enum lapack_routine {
    GETRF, /* a; pivots, statuses */
    GETRS, /* a, pivots, transposed; b */
    TRSM,  /* a, upper, unit_diagonal, transposed, from_right; b. With alpha 1 */
    POTRF, /* a, upper; statuses */
    GEQRF, /* a; the taus as values */
    UNGQR, /* the taus as values; a */
    HEEVD, /* a's lower triangle, vectors; values, statuses */
    GESVD, /* a, which is not wide, vectors, full; values, u, vh, statuses */
    /* a, vectors; values, statuses, and the right vectors as u. For a real matrix, the values have
     * a row of real parts and one of imaginary parts, and a pair of vectors shares two columns. */
    GEEV,
} lapack_routine;

/* One routine on each matrix of a batch, whose elements are all finite but for b's. Matrices are in
 * columns with no gaps, and the rest are contiguous rows. */
typedef struct lapack_call {
    lapack_routine routine;
    matrices a, b, values, u, vh;
    matrices pivots;   /* int32, counting from 1 */
    matrices statuses; /* int32: LAPACK's info; left alone by routines that do not list it */
    bool upper, unit_diagonal, transposed, from_right, vectors, full;
} lapack_call;

/* Enqueues the call. What it takes from the bench is released when it returns. */
typedef ag_status lapack_run_fn(workbench *bench, const lapack_call *call);

typedef struct lapack_library {
    lapack_run_fn *run;
    bool is_slow_on_upper; /* POTRF: by more than two transposed copies take */
    bool appends_sides;    /* SOLVE: GETRF with b as further columns is faster than GETRS */
} lapack_library;

/* Declines sizes over INT_MAX. If the library declines a call, so does this: the results may then
 * hold anything, but no input has changed. */
ag_status lapack_drive(ag_context *context, const ag_linalg_job *job,
                       const lapack_library *library);

/* One matrix of a call, for a library whose buffers are addresses. What the call lacks is NULL. */
typedef struct lapack_arguments {
    int m, n; /* of a */
    int k;    /* the values in a row */
    int b_rows, b_columns;
    void *a, *b, *values, *u, *vh, *pivots, *status;
} lapack_arguments;

lapack_arguments lapack_arguments_of(const lapack_call *call, int64_t index);

/* The letter that tells GESVD which vectors are wanted. */
static inline char lapack_svd_job(const lapack_call *call)
{
    return !call->vectors ? 'N' : call->full ? 'A' : 'S';
}

#endif
