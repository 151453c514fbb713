/* ROCm's calls and constants that have no twin in CUDA, in the form of the shared lists. */
#ifndef HIP_API_H
#define HIP_API_H

#include "plugins/common/vendor/api.h"

/* clang-format off */

#define HIP_FUNCTIONS(X)                                                                           \
    X(const char *, error_text, hipGetErrorString, (int code))                                     \
    X(int, forget_error, hipGetLastError, (void))                                                  \
    X(int, get_device, hipGetDevice, (int *device))                                                \
    X(int, set_device, hipSetDevice, (int device))                                                 \
    X(int, stream_device, hipGetStreamDeviceId, (void *stream)) /* negative for no stream */       \
    X(int, pointer_attributes, hipPointerGetAttributes, (void *into, const void *pointer))

#define HIP_CONSTANTS(X) X(GPU_INVALID_VALUE, hipErrorInvalidValue, 1)

/* hipPointerAttribute_t. The numbers of its type have changed, so that is not read. */
typedef struct pointer_attributes {
    int type, device;
    void *device_address, *host_address;
    int is_managed;
    unsigned flags;
} pointer_attributes;

/* hipDeviceProp_t has had two layouts. Each function fills its own, with gcnArchName here. */
#define ROCM5_PROPERTY_FUNCTIONS(X)                                                                \
    X(int, get, hipGetDeviceProperties, (void *into, int device))
#define ROCM6_PROPERTY_FUNCTIONS(X)                                                                \
    X(int, get, hipGetDevicePropertiesR0600, (void *into, int device))
enum { ROCM5_ARCHITECTURE_OFFSET = 396, ROCM6_ARCHITECTURE_OFFSET = 1160, PROPERTIES_BYTES = 4096 };

#define COMGR_FUNCTIONS(X)                                                                         \
    X(int, target_count, amd_comgr_get_isa_count, (size_t *count))                                 \
    X(int, target_name, amd_comgr_get_isa_name, (size_t index, const char **name))

#define HIPBLAS_FUNCTIONS(X)                                                                       \
    X(int, set_atomics_mode, hipblasSetAtomicsMode, (void *handle, int mode))

#define HIPBLAS_CONSTANTS(X) X(BLAS_NO_ATOMICS, HIPBLAS_ATOMICS_NOT_ALLOWED, 0)

/* In ROCm 5 the mixed gemms take these types, for the sums too. */
#define ROCM5_BLAS_CONSTANTS(X)                                                                    \
    X(ROCM5_BLAS_F16, HIPBLAS_R_16F, 150)                                                          \
    X(ROCM5_BLAS_F32, HIPBLAS_R_32F, 151)                                                          \
    X(ROCM5_BLAS_BF16, HIPBLAS_R_16B, 168)

/* In ROCm 6 the plain names still do, and these take the types that ROCm 7 has. */
#define ROCM6_BLAS_FUNCTIONS(X)                                                                    \
    X(int, mixed_gemm, hipblasGemmEx_v2, MIXED_GEMM_PARAMETERS)                                    \
    X(int, mixed_batch, hipblasGemmStridedBatchedEx_v2, MIXED_BATCH_PARAMETERS)

enum {
    HIP_CONSTANTS(DECLARE_CONSTANT)
    HIPBLAS_CONSTANTS(DECLARE_CONSTANT)
    ROCM5_BLAS_CONSTANTS(DECLARE_CONSTANT)
};

/* clang-format on */

#endif
