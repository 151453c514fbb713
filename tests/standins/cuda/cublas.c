/* libcublas */
#include "data_types.h"

#include <cublas_v2.h>

#define BLAS(name) cublas##name
#define BLAS_V2(name) cublas##name##_v2
#define CONSTANT(name) CUBLAS_##name
#define SUMS_MAY_BE_COARSE true /* until the math mode forbids it */
#define before_product() ((void)0)
typedef cudaStream_t vendor_stream;
typedef cuComplex blas_c64;
typedef cuDoubleComplex blas_c128;
#include "tests/standins/twins/blas.h"
#include "tests/standins/twins/trsm.h"

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes)
{
    return status_of(
        blas_set_work_area((blas *)handle, (uintptr_t)workspace, workspaceSizeInBytes));
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    blas *library = (blas *)handle;
    outcome result = blas_check(library);
    if (result == DONE) {
        unsigned precise = mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
        library->half_sums = !precise;
        library->tf32 = mode - precise == CUBLAS_TF32_TENSOR_OP_MATH;
    }
    return status_of(result);
}

DEFINE_MIXED_ROUTINES(, cudaDataType, type_of, cublasComputeType_t, COMPUTE_FIELDS)
