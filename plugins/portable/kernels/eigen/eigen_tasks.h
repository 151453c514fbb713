/* What the eigen kernels and their launchers agree on. Plain C, since both include it. */
#ifndef EIGEN_TASKS_H
#define EIGEN_TASKS_H

#define EIGEN_NOT_FINITE (-1)     /* AG_INFO_NOT_FINITE */
#define EIGEN_NO_CONVERGENCE (-2) /* AG_INFO_NO_CONVERGENCE */

/* The most threads in a group. They have long serial runs, so small groups spread them best. */
#define EIGEN_GROUP_SIZE 64

/* Group-local memory for the matrices of Jacobi's method: enough for float64 of order 32. */
#define JACOBI_LOCAL_BYTES 17408

/* A batch of matrices. The offset is in bytes, and the strides in elements. */
typedef struct eigen_view {
    long offset, batch, row, column;
} eigen_view;

/* A group takes `teams` matrices, each with `lanes` threads. A team keeps in group-local memory a
 * row of values, the m by n matrix, and below it the product of the rotations. */
typedef struct jacobi_task {
    eigen_view a, values, left, right, info;
    long first_group, batch;
    unsigned m, n;             /* m is at least n */
    unsigned left_columns;     /* the left singular vectors wanted: 0, n or m */
    unsigned wants_right;      /* the eigenvectors, or the conjugated right singular vectors */
    unsigned is_hermitian;     /* an eigenproblem, which reads the lower triangle; else an SVD */
    unsigned is_conjugated;    /* that triangle is the transpose of the upper one */
    unsigned teams, lanes;     /* their product is at most the group's size */
    unsigned pitch, team_size; /* in elements */
} jacobi_task;

/* A vector of each matrix, and the forms of its reflector. All lie in one buffer. */
typedef struct reflector_task {
    eigen_view x, v, conjugate_v, tau_v, conjugate_tau_v, tau, beta;
    eigen_view y, w; /* for condense_mirror */
    long batch, head, length;
    long lanes; /* the threads that share a vector: a power of two */
} reflector_task;

/* Group-local memory for each of the three vectors of condense_steps, and for all that it has. */
#define STEP_VECTOR_BYTES (12 << 10)
#define STEP_LOCAL_BYTES (3 * STEP_VECTOR_BYTES + (8 << 10))

/* Steps `first` to `end` of the reduction of matrices of order n, which lie by columns.
 * All lie in one buffer, and the four `vectors` as far apart as a's columns. */
typedef struct steps_task {
    eigen_view a, vectors, taus, betas;
    int n, first, end;
    int top, rows,
        parts; /* from row `top` on, each of `parts` groups has so many: a power of two */
} steps_task;

/* Real symmetric tridiagonal matrices of order n. */
typedef struct tridiagonal_task {
    eigen_view diagonal, beside, values;
    long first_group, batch, n;
    /* The matrix of Golub and Kahan has no diagonal, and only its n / 2 highest eigenvalues are
     * wanted: they are the singular values of a bidiagonal matrix. */
    long is_golub_kahan;
    long lanes; /* the threads that bisect for one eigenvalue: a power of two */
    long block; /* a merge joins two blocks of this order; the last may be smaller, or missing */
} tridiagonal_task;

/* The memory of the merges, for each row of each matrix: so many reals, and 32-bit integers. */
#define MERGE_REALS 11
#define MERGE_INTEGERS 5

/* A row of a balanced matrix: where it came from, and the power of 2 that it was divided by. */
typedef struct balanced_row {
    int origin, exponent;
} balanced_row;

/* General matrices of order n. */
typedef struct schur_task {
    eigen_view a, values, vectors, info;
    long first_group, batch, n;
    long wants_vectors;
    /* Where the host has made the Schur form: how that went, and the power of 2 that it divided the
     * matrix by. */
    int status, exponent;
} schur_task;

#endif
