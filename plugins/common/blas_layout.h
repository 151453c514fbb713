/* A matmul job as calls to a column-major BLAS, with no copy where BLAS can take the layout. */
#ifndef COMMON_BLAS_LAYOUT_H
#define COMMON_BLAS_LAYOUT_H

#include "host.h"

/* A run of column-major matrices. All its figures are in elements, and fit an int. */
typedef struct blas_matrix {
    ag_address at;
    bool transposed; /* never true of c */
    int64_t leading;
    int64_t step; /* to the next matrix; never negative, and may exceed an int */
} blas_matrix;

/* c = alpha * op(a) * op(b) + beta * c, `count` times. c is m by n. */
typedef struct blas_gemm {
    int64_t m, n, k, count;
    blas_matrix a, b, c;
} blas_gemm;

/* y = alpha * op(matrix) * x + beta * y, where y is the product's c. */
typedef struct blas_gemv {
    bool is_row; /* the matrix is b and x is a; otherwise the other way round */
    bool transposed;
    int rows, columns, leading, x_stride, y_stride;
} blas_gemv;

/* False unless c is one row or column, and an int can index both vectors, as gemv needs. */
bool blas_as_gemv(const blas_gemm *gemm, blas_gemv *gemv);

/* Enqueues one call, taking type, alpha and beta from the job. Must not decline. */
typedef ag_status blas_gemm_fn(ag_context *context, const ag_matmul_job *job, const blas_gemm *gemm,
                               void *data);

/* Runs the job as calls of at most `max_count` matrices. Operands that BLAS cannot address go
 * through scratch memory. So do the sums of a long inner axis, and then a call's job has a float32
 * c for the half types. Declines sizes over INT_MAX. */
ag_status blas_run_matmul(ag_context *context, const ag_matmul_job *job, int64_t max_count,
                          blas_gemm_fn *call, void *data);

#endif
