/* The real header of HIP 5, and what later generations add to it. The build defines ROCM as the
 * generation to stand in for. */
#ifndef STANDINS_HIP_ROCM_H
#define STANDINS_HIP_ROCM_H

#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

hipError_t hipGetDevicePropertiesR0600(void *prop, int deviceId);

/* The path of a real ROCm library, for the caller to free. ROCm 6 and 7 take `newer` from the
 * prefix in ANYGPU_TEST_ROCM where that is set; otherwise `older` comes from beside the header. */
char *real_rocm_library(const char *older, const char *newer);

#endif
