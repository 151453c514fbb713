/* The types and constants of hipBLAS, hipSOLVER and hipFFT, whose headers Debian 12 does not have.
 * The values are those of ROCm 6.2.2, and owe nothing to the plugin's own declarations. */
#ifndef STANDINS_HIP_MATHS_H
#define STANDINS_HIP_MATHS_H

#include "rocm.h"

#include <hip/library_types.h>

typedef void *hipblasHandle_t;

typedef enum hipblasStatus_t {
    HIPBLAS_STATUS_SUCCESS = 0,
    HIPBLAS_STATUS_NOT_INITIALIZED = 1,
    HIPBLAS_STATUS_INVALID_VALUE = 3,
    HIPBLAS_STATUS_NOT_SUPPORTED = 7,
} hipblasStatus_t;

typedef enum hipblasOperation_t {
    HIPBLAS_OP_N = 111,
    HIPBLAS_OP_T = 112,
    HIPBLAS_OP_C = 113,
} hipblasOperation_t;

typedef enum hipblasFillMode_t {
    HIPBLAS_FILL_MODE_UPPER = 121,
    HIPBLAS_FILL_MODE_LOWER = 122,
} hipblasFillMode_t;

typedef enum hipblasDiagType_t {
    HIPBLAS_DIAG_NON_UNIT = 131,
    HIPBLAS_DIAG_UNIT = 132,
} hipblasDiagType_t;

typedef enum hipblasSideMode_t {
    HIPBLAS_SIDE_LEFT = 141,
    HIPBLAS_SIDE_RIGHT = 142,
} hipblasSideMode_t;

typedef enum hipblasGemmAlgo_t { HIPBLAS_GEMM_DEFAULT = 160 } hipblasGemmAlgo_t;

typedef enum hipblasAtomicsMode_t {
    HIPBLAS_ATOMICS_NOT_ALLOWED = 0,
    HIPBLAS_ATOMICS_ALLOWED = 1,
} hipblasAtomicsMode_t;

/* GemmEx takes these until hipBLAS 3, as its compute type too. */
typedef enum hipblasDatatype_t {
    HIPBLAS_R_16F = 150,
    HIPBLAS_R_32F = 151,
    HIPBLAS_R_64F = 152,
    HIPBLAS_C_32F = 154,
    HIPBLAS_C_64F = 155,
    HIPBLAS_R_16B = 168,
} hipblasDatatype_t;

/* GemmEx_v2 of hipBLAS 2 and GemmEx of hipBLAS 3 take these, with hipDataType. */
typedef enum hipblasComputeType_t {
    HIPBLAS_COMPUTE_16F = 0,
    HIPBLAS_COMPUTE_32F = 2,
    HIPBLAS_COMPUTE_32F_PEDANTIC = 3,
    HIPBLAS_COMPUTE_32F_FAST_TF32 = 6,
    HIPBLAS_COMPUTE_64F = 7,
} hipblasComputeType_t;

enum { HIP_R_16BF = 14 };

typedef void *hipsolverDnHandle_t;

typedef enum hipsolverStatus_t {
    HIPSOLVER_STATUS_SUCCESS = 0,
    HIPSOLVER_STATUS_NOT_INITIALIZED = 1,
    HIPSOLVER_STATUS_INVALID_VALUE = 3,
    HIPSOLVER_STATUS_NOT_SUPPORTED = 7,
} hipsolverStatus_t;

typedef enum hipsolverEigMode_t {
    HIPSOLVER_EIG_MODE_NOVECTOR = 201,
    HIPSOLVER_EIG_MODE_VECTOR = 202,
} hipsolverEigMode_t;

typedef struct hipfftHandle_t *hipfftHandle;

typedef enum hipfftResult {
    HIPFFT_SUCCESS = 0,
    HIPFFT_INVALID_PLAN = 1,
    HIPFFT_INVALID_VALUE = 4,
    HIPFFT_NO_WORKSPACE = 13,
} hipfftResult;

typedef enum hipfftType {
    HIPFFT_R2C = 0x2A,
    HIPFFT_C2R = 0x2C,
    HIPFFT_C2C = 0x29,
    HIPFFT_D2Z = 0x6A,
    HIPFFT_Z2D = 0x6C,
    HIPFFT_Z2Z = 0x69,
} hipfftType;

#define HIPFFT_FORWARD (-1)

typedef float hipfftReal;
typedef double hipfftDoubleReal;
typedef float _Complex hipfftComplex;
typedef double _Complex hipfftDoubleComplex;

#endif
