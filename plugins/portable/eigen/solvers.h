/* The ways to solve a batch of eigenproblems. */
#ifndef EIGEN_SOLVERS_H
#define EIGEN_SOLVERS_H

#include "modules.h"

/* A job as views. Vectors that are not wanted have no buffer. An SVD is made tall, by transposing
 * if need be: a = left @ diag(values) @ right.T, with no conjugate. */
typedef struct eigenproblem {
    ag_routine routine;
    matrices a;
    bool upper;
    matrices values; /* one row */
    matrices left;   /* SVD only */
    matrices right;  /* the eigenvectors, as columns */
    matrices info;
} eigenproblem;

/* `count` of the batch, from `first` on. */
eigenproblem eigenproblem_some(eigenproblem p, int64_t first, int64_t count);

/* EIGH and SVD in one kernel, where a matrix fits in group-local memory. */
bool jacobi_fits(const ag_device *device, const eigenproblem *p);
ag_status jacobi_solve(ag_context *context, const eigenproblem *p);

/* These take any size. What they leave on the bench, the caller releases. */
ag_status hermitian_solve(workbench *bench, const eigenproblem *p);
ag_status singular_solve(workbench *bench, const eigenproblem *p);
ag_status general_solve(workbench *bench, const eigenproblem *p);

#endif
