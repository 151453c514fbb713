/* libhipblas, of ROCm generation ROCM. */
#include "maths.h"
#include "rocblas.h"

#define BLAS(name) hipblas##name
#define BLAS_V2(name) hipblas##name
#define CONSTANT(name) HIPBLAS_##name
#define SUMS_MAY_BE_COARSE false
typedef hipStream_t vendor_stream;
typedef float _Complex blas_c64;
typedef double _Complex blas_c128;
#include "tests/standins/twins/blas.h"
#include "tests/standins/twins/trsm.h"

hipblasStatus_t hipblasSetAtomicsMode(hipblasHandle_t handle, hipblasAtomicsMode_t mode)
{
    return status_of(mode > HIPBLAS_ATOMICS_ALLOWED ? BAD_VALUE : blas_check(handle));
}

#if ROCM <= 6
static element_type old_type_of(hipblasDatatype_t type)
{
    static const element_type types[] = {
        [HIPBLAS_R_16F] = F16, [HIPBLAS_R_16B] = BF16, [HIPBLAS_R_32F] = F32,
        [HIPBLAS_R_64F] = F64, [HIPBLAS_C_32F] = C64,  [HIPBLAS_C_64F] = C128,
    };
    return (size_t)type < LENGTH_OF(types) ? types[type] : UNKNOWN_TYPE;
}

DEFINE_MIXED_ROUTINES(, hipblasDatatype_t, old_type_of, hipblasDatatype_t,
                      .compute_type = old_type_of(computeType))
#endif

#if ROCM >= 6
static element_type type_of(hipDataType type)
{
    static const element_type types[] = {
        [HIP_R_16F] = F16, [HIP_R_16BF] = BF16, [HIP_R_32F] = F32,
        [HIP_R_64F] = F64, [HIP_C_32F] = C64,   [HIP_C_64F] = C128,
    };
    return (size_t)type < LENGTH_OF(types) ? types[type] : UNKNOWN_TYPE;
}
#endif

#if ROCM == 6
DEFINE_MIXED_ROUTINES(_v2, hipDataType, type_of, hipblasComputeType_t, COMPUTE_FIELDS)
#elif ROCM == 7
DEFINE_MIXED_ROUTINES(, hipDataType, type_of, hipblasComputeType_t, COMPUTE_FIELDS)
#endif
