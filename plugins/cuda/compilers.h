/* The two kinds of compiler for NVIDIA's cards: NVRTC, and the one in the driver. */
#ifndef CUDA_COMPILERS_H
#define CUDA_COMPILERS_H

#include "api.h"
#include "plugins/common/vendor/compiler.h"

enum { MAX_ARCHITECTURES = 128 };

DEFINE_API(nvrtc_api, NVRTC_FUNCTIONS)

/* sm_90 is machine code, and compute_90 is PTX, which a driver finishes for its own card. */
typedef struct cuda_target {
    int capability; /* 0 for what is no target */
    bool is_ptx;
} cuda_target;

static inline const char *target_prefix(bool is_ptx)
{
    return is_ptx ? "compute_" : "sm_";
}

typedef struct cuda_compiler {
    /* For a target among its architectures. NULL where the compiler is not loaded. */
    ag_status (*compile)(const struct cuda_compiler *self, cuda_target target, const char *source,
                         ag_binary *binary);
    char name[128];
    const char *options;                                      /* those that affect the code */
    int architectures[MAX_ARCHITECTURES], architecture_count; /* as compute capabilities */

    /* NVRTC's own */
    compiler_api common;
    nvrtc_api call;
    int major, minor;
} cuda_compiler;

/* Each fills a zeroed compiler, or fails with AG_ERR_UNSUPPORTED where it is absent. */

/* `major` is 0 for the version that best suits the driver and the cards. */
ag_status nvrtc_load(int major, cuda_compiler *nvrtc);

#ifdef HAVE_DRIVER_COMPILER

/* It builds only for the cards that are present, and needs the CUDA driver started. */
ag_status driver_compiler_load(cuda_compiler *compiler);

#else

static inline ag_status driver_compiler_load(cuda_compiler *compiler)
{
    (void)compiler;
    return FAIL(AG_ERR_UNSUPPORTED, "anygpu was built without OpenCL's headers");
}

#endif

#endif
