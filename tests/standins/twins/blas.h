/* The calls that cuBLAS and hipBLAS have in common. The includer defines BLAS(name) and
 * BLAS_V2(name) to spell its vendor's names, CONSTANT(name), SUMS_MAY_BE_COARSE, the types
 * vendor_stream, blas_c64 and blas_c128, and before_product(). */
#include "constants.h"

typedef BLAS(Status_t) blas_status;
typedef BLAS(Handle_t) blas_handle;

static blas_status status_of(outcome result)
{
    return result == DONE            ? CONSTANT(STATUS_SUCCESS)
           : result == BAD_VALUE     ? CONSTANT(STATUS_INVALID_VALUE)
           : result == NOT_SUPPORTED ? CONSTANT(STATUS_NOT_SUPPORTED)
                                     : CONSTANT(STATUS_NOT_INITIALIZED);
}

blas_status BLAS_V2(Create)(blas_handle *handle)
{
    if (current_device() == NO_DEVICE)
        return status_of(complain(BAD_CONTEXT, "a BLAS handle is made with no current context"));
    *handle = (blas_handle)blas_create(SUMS_MAY_BE_COARSE);
    return CONSTANT(STATUS_SUCCESS);
}

blas_status BLAS_V2(Destroy)(blas_handle handle)
{
    return status_of(blas_destroy((blas *)handle));
}

blas_status BLAS_V2(SetStream)(blas_handle handle, vendor_stream streamId)
{
    return status_of(blas_set_stream((blas *)handle, (struct stream *)streamId));
}

static blas_status multiply(blas_handle handle, outcome (*routine)(blas *, const blas_call *),
                            const blas_call *call)
{
    before_product();
    return status_of(routine((blas *)handle, call));
}

/* The parameters of every form of gemm have these names. */
#define GEMM_CALL(a_type, b_type, c_type, a_step, b_step, c_step, ...)                             \
    &(blas_call)                                                                                   \
    {                                                                                              \
        .m = m, .n = n, .k = k, .alpha = alpha, .beta = beta,                                      \
        .a = {A, a_type, lda, a_step, operation_of(transa)},                                       \
        .b = {B, b_type, ldb, b_step, operation_of(transb)}, .c = {C, c_type, ldc, c_step, PLAIN}, \
        __VA_ARGS__                                                                                \
    }

#define GEMM_START                                                                                 \
    blas_handle handle, vendor_operation transa, vendor_operation transb, int m, int n, int k

#define DEFINE_ROUTINES(letter, T, type)                                                           \
    blas_status BLAS_V2(letter##gemm)(GEMM_START, const T *alpha, const T *A, int lda, const T *B, \
                                      int ldb, const T *beta, T *C, int ldc)                       \
    {                                                                                              \
        return multiply(handle, blas_gemm,                                                         \
                        GEMM_CALL(type, type, type, 0, 0, 0, .batch = 1, .compute_type = type));   \
    }                                                                                              \
    blas_status BLAS(letter##gemmStridedBatched)(                                                  \
        GEMM_START, const T *alpha, const T *A, int lda, long long strideA, const T *B, int ldb,   \
        long long strideB, const T *beta, T *C, int ldc, long long strideC, int batchCount)        \
    {                                                                                              \
        return multiply(handle, blas_gemm,                                                         \
                        GEMM_CALL(type, type, type, strideA, strideB, strideC,                     \
                                  .batch = batchCount, .compute_type = type));                     \
    }                                                                                              \
    blas_status BLAS_V2(letter##gemv)(blas_handle handle, vendor_operation trans, int m, int n,    \
                                      const T *alpha, const T *A, int lda, const T *x, int incx,   \
                                      const T *beta, T *y, int incy)                               \
    {                                                                                              \
        return multiply(handle, blas_gemv,                                                         \
                        &(blas_call){.m = m,                                                       \
                                     .n = n,                                                       \
                                     .batch = 1,                                                   \
                                     .compute_type = type,                                         \
                                     .alpha = alpha,                                               \
                                     .beta = beta,                                                 \
                                     .a = {A, type, lda, 0, operation_of(trans)},                  \
                                     .b = {x, type, incx, 0, PLAIN},                               \
                                     .c = {y, type, incy, 0, PLAIN}});                             \
    }

DEFINE_ROUTINES(S, float, F32)
DEFINE_ROUTINES(D, double, F64)
DEFINE_ROUTINES(C, blas_c64, C64)
DEFINE_ROUTINES(Z, blas_c128, C128)

/* GemmEx and its batched form. `type_of` reads a data type, and the last arguments set the fields
 * of a blas_call that depend on computeType. */
#define DEFINE_MIXED_ROUTINES(suffix, Type, type_of, Compute, ...)                                 \
    blas_status BLAS(GemmStridedBatchedEx##suffix)(                                                \
        GEMM_START, const void *alpha, const void *A, Type Atype, int lda, long long strideA,      \
        const void *B, Type Btype, int ldb, long long strideB, const void *beta, void *C,          \
        Type Ctype, int ldc, long long strideC, int batchCount, Compute computeType,               \
        BLAS(GemmAlgo_t) algo)                                                                     \
    {                                                                                              \
        if (algo != CONSTANT(GEMM_DEFAULT))                                                        \
            return status_of(complain(BAD_VALUE, "%d is not this vendor's gemm algorithm", algo)); \
        return multiply(handle, blas_gemm,                                                         \
                        GEMM_CALL(type_of(Atype), type_of(Btype), type_of(Ctype), strideA,         \
                                  strideB, strideC, .batch = batchCount, __VA_ARGS__));            \
    }                                                                                              \
    blas_status BLAS(GemmEx##suffix)(GEMM_START, const void *alpha, const void *A, Type Atype,     \
                                     int lda, const void *B, Type Btype, int ldb,                  \
                                     const void *beta, void *C, Type Ctype, int ldc,               \
                                     Compute computeType, BLAS(GemmAlgo_t) algo)                   \
    {                                                                                              \
        return BLAS(GemmStridedBatchedEx##suffix)(handle, transa, transb, m, n, k, alpha, A,       \
                                                  Atype, lda, 0, B, Btype, ldb, 0, beta, C, Ctype, \
                                                  ldc, 0, 1, computeType, algo);                   \
    }

static inline element_type compute_type_of(BLAS(ComputeType_t) compute, element_type output)
{
    switch (compute) {
    case CONSTANT(COMPUTE_16F):
        return F16;
    case CONSTANT(COMPUTE_32F):
    case CONSTANT(COMPUTE_32F_PEDANTIC):
    case CONSTANT(COMPUTE_32F_FAST_TF32):
        return is_complex(output) ? C64 : F32;
    case CONSTANT(COMPUTE_64F):
        return is_complex(output) ? C128 : F64;
    default:
        return UNKNOWN_TYPE;
    }
}

#define COMPUTE_FIELDS                                                                             \
    .compute_type = compute_type_of(computeType, type_of(Ctype)),                                  \
    .tf32 = computeType == CONSTANT(COMPUTE_32F_FAST_TF32)
