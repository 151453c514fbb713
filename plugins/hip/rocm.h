/* The one installation of ROCm that this process uses. */
#ifndef HIP_ROCM_H
#define HIP_ROCM_H

#include "plugins/common/vendor/vendor.h"

/* The sonames of one major version, best first. */
typedef struct rocm_generation {
    int major;
    const char *runtime, *hiprtc, *hipblas[2];
} rocm_generation;

typedef struct rocm_installation {
    const rocm_generation *generation;
    library runtime;
    int version; /* 60342134 for 6.3.42134 */
} rocm_installation;

/* Set by rocm_require, which opens the runtime but does not start it. */
extern rocm_installation rocm;
ag_status rocm_require(void);

/* Whether a device runs with a setting such as ":xnack+". */
bool rocm_device_has_setting(const ag_device *device, const char *setting);

/* Whether rocBLAS has kernels for a processor. Without them, it aborts at the first product. */
ag_status rocblas_find_kernels(const char *processor, bool *found);

#endif
