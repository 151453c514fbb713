/* What is behind cuSOLVER and hipSOLVER. It checks each call, and computes in complex128 with the
 * system's LAPACK. */
#ifndef STANDINS_SOLVER_H
#define STANDINS_SOLVER_H

#include "blas.h"

typedef struct solver solver;

typedef enum solver_routine {
    GETRF,
    GETRS,
    TRSM,
    POTRF,
    GEQRF,
    UNGQR,
    HEEVD,
    GESVD,
    GESVDP, /* gives V, not V^H; writes vectors even where none are wanted; waits */
    GEEV,
} solver_routine;

typedef enum blas_triangle { UNKNOWN_TRIANGLE, UPPER, LOWER } blas_triangle;
typedef enum solver_job { UNKNOWN_JOB, NO_VECTORS, THIN_VECTORS, ALL_VECTORS } solver_job;

/* Column-major, in device memory. */
typedef struct solver_array {
    const void *address;
    int64_t leading;
} solver_array;

typedef struct solver_call {
    solver_routine routine;
    element_type type;
    int64_t m, n;
    int64_t k; /* right-hand sides, or reflectors */
    blas_operation operation;
    blas_triangle triangle;
    solver_job job;
    solver_array a, b, u, v;
    const void *values; /* or taus. A real GEEV's are all real parts, then all imaginary parts */
    const int *pivots, *info;
    const void *work;
    uint64_t work_bytes;
    bool from_right, unit_diagonal; /* TRSM, whose alpha is 1 */
    double *perturbation;           /* GESVDP: on the host */
} solver_call;

/* NOT_SUPPORTED where the system has no LAPACK. */
outcome solver_create(solver **created);
outcome solver_destroy(solver *library);
outcome solver_set_stream(solver *library, struct stream *s);

/* Checks the sizes and constants, and gives the size of the work area, a multiple of 16. */
outcome solver_work_bytes(const solver *library, const solver_call *call, uint64_t *bytes);
outcome solver_enqueue(solver *library, const solver_call *call);
/* TRSM, which has no work area and no info. */
outcome solver_enqueue_in_blas(blas *library, const solver_call *call);

#endif
