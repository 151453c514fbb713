/* CUDA's calls and constants that have no twin in HIP, in the form of the shared lists. */
#ifndef CUDA_API_H
#define CUDA_API_H

#include "plugins/common/vendor/api.h"

/* clang-format off */

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(int, error_text, cuGetErrorString, (int code, const char **text))                            \
    X(int, device_uuid, cuDeviceGetUuid_v2, (void *uuid, int device))                              \
    X(int, context_retain, cuDevicePrimaryCtxRetain, (void **context, int device))                 \
    X(int, context_push, cuCtxPushCurrent_v2, (void *context))                                     \
    X(int, context_pop, cuCtxPopCurrent_v2, (void **context))                                      \
    X(int, current_context, cuCtxGetCurrent, (void **context))                                     \
    X(int, current_device, cuCtxGetDevice, (int *device))                                          \
    X(int, stream_context, cuStreamGetCtx, (void *stream, void **context))                         \
    X(int, pointer_attributes, cuPointerGetAttributes,                                             \
      (unsigned count, int *attributes, void **values, const void *pointer))

#define DRIVER_CONSTANTS(X)                                                                        \
    X(GPU_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                               \
    X(GPU_DRIVER_MISMATCH, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                 \
    X(GPU_COMPAT_MISMATCH, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                         \
    X(ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                           \
    X(ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                           \
    X(ATTRIBUTE_HOST_PAGES, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100) \
    X(ATTRIBUTE_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                                \
    X(COMPUTE_MODE_EXCLUSIVE, CU_COMPUTEMODE_EXCLUSIVE_PROCESS, 3)                                 \
    X(MEMORY_ON_DEVICE, CU_MEMORYTYPE_DEVICE, 2)                                                   \
    X(POINTER_CONTEXT, CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                            \
    X(POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                    \
    X(POINTER_DEVICE_ADDRESS, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                              \
    X(POINTER_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                      \
    X(POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                      \
    X(POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                              \
    X(POINTER_RANGE_BYTES, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(int, version, nvrtcVersion, (int *major, int *minor))                                        \
    X(int, architecture_count, nvrtcGetNumSupportedArchs, (int *count))                            \
    X(int, architectures, nvrtcGetSupportedArchs, (int *architectures))                            \
    X(int, ptx_size, nvrtcGetPTXSize, (void *program, size_t *bytes))                              \
    X(int, ptx, nvrtcGetPTX, (void *program, char *text))

#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(int, set_math_mode, cublasSetMathMode, (void *handle, int mode))                             \
    X(int, set_workspace, cublasSetWorkspace_v2, (void *handle, void *buffer, size_t bytes))

#define CUBLAS_CONSTANTS(X)                                                                        \
    X(BLAS_COMPUTE_TF32, CUBLAS_COMPUTE_32F_FAST_TF32, 77)                                         \
    X(BLAS_FULL_PRECISION_SUMS, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, 16)

enum {
    DRIVER_CONSTANTS(DECLARE_CONSTANT)
    CUBLAS_CONSTANTS(DECLARE_CONSTANT)
};

/* clang-format on */

#endif
