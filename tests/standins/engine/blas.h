/* The reference BLAS behind cuBLAS and hipBLAS: column-major, with scalars on the host. */
#ifndef STANDINS_BLAS_H
#define STANDINS_BLAS_H

#include "elements.h"
#include "memory.h"
#include "streams.h"

typedef struct blas {
    tracked handle;
    struct stream *stream;
    device_address work_area; /* overwritten by each call */
    size_t work_bytes;
    bool tf32;      /* float32 inputs are rounded to 11 bits */
    bool half_sums; /* partial sums are rounded to a 16-bit output's type */
} blas;

typedef enum blas_operation { UNKNOWN_OPERATION, PLAIN, TRANSPOSED, ADJOINT } blas_operation;

typedef struct blas_matrix {
    const void *address;
    element_type type;
    int64_t leading;    /* or a vector's increment */
    int64_t batch_step; /* in elements */
    blas_operation operation;
} blas_matrix;

typedef struct blas_call {
    int64_t m, n, k, batch;
    element_type compute_type; /* also that of alpha and beta */
    bool tf32;
    const void *alpha, *beta;
    blas_matrix a, b, c;
} blas_call;

blas *blas_create(bool half_sums);
outcome blas_check(const blas *library);
outcome blas_destroy(blas *library);
/* Forgets the work area, as cuBLAS does. */
outcome blas_set_stream(blas *library, struct stream *s);
outcome blas_set_work_area(blas *library, device_address address, size_t bytes);

outcome blas_gemm(blas *library, const blas_call *call);
/* `a` is stored as m x n; `b` and `c` are the vectors. */
outcome blas_gemv(blas *library, const blas_call *call);

#endif
