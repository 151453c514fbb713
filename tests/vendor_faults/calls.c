#include "calls.h"

#include <fnmatch.h>
#include <stddef.h>
#include <string.h>

/* In both tables the first row that fits is taken. */

static const vendor_library libraries[] = {
    {"cublas", "cuBLAS", 3, 13},
    {"cusolver", "cuSOLVER", 2, 7},
    {"cufft", "cuFFT", 2, 6},
    {"cu", "CUDA", 2, 700},
    {"nvrtc", "NVRTC", 1, 11},
    {"hipblas", "hipBLAS", 2, 5},
    {"hipsolver", "hipSOLVER", 2, 6},
    {"hipfft", "hipFFT", 2, 6},
    {"hiprtc", "hiprtc", 1, 11},
    {"hip", "HIP", 2, 700},
    {"amd_comgr", "comgr", 3, 1},
    {"ze", NULL, 0x70000003, 0x70000001},
    {"ocloc", NULL, -6, -11},
    {"cl", NULL, -6, -5},
    {0},
};

static const call_rule rules[] = {
    {"*GetErrorString", .role = UNFAILING},
    {"hipGet@(LastError|StreamDeviceId)", .role = UNFAILING},
    {"cuCtxPushCurrent*", SELECTS, .passing = 1},
    {"@(hip[GS]etDevice|cuCtx[GS]etCurrent)", .role = SELECTS},
    {"cuCtxPopCurrent*", RESTORES, .passing = -1},
    {"@(cu|hip)@(*Synchronize|EventQuery)", .role = PASSES_ON},
    {"@(ze*HostSynchronize|clWaitForEvents)", .role = WAITS},
    {"@(zeCommandListAppendBarrier|zeEventHostReset|clFinish)", .role = AIDS_WAIT},
    {"clEnqueueMarker*", AIDS_WAIT, .passing = 1},

    {"@(cu|hip)GraphInstantiateWithFlags", .passing = 1},
    {"@(cu|hip)StreamEndCapture", RESTORES, .passing = 1},
    {"zeEventDestroy", RELEASES, .lasting = 1},
    {"clRelease@(Program|CommandQueue)", RELEASES, .lasting = -1},
    {"@(*Destroy*|*Free*|clRelease*|clEnqueueUnmap*)", RELEASES, .passing = -1},

    /* On a full card these do not say that memory is short. */
    {"cusolverDnCreate", .passing = 1, .out_of_memory = 7},
    {"cusolverDn?syevd", .out_of_memory = 6},
    {"cufftMakePlan*", .out_of_memory = 5},

    {"clCreateKernel", .lasting = 1, .code_argument = 2},
    {"clCreateCommandQueue", .lasting = 1, .code_argument = 3},
    {"clCreateProgramWithSource", .lasting = 1, .code_argument = 4},
    {"clCreateContext", .lasting = 1, .code_argument = 5},
    {"clCreateProgramWithBinary", .lasting = 1, .code_argument = 6},
    {"clCreateBuffer", .passing = 1, .code_argument = 4},
    {"clEnqueueMapBuffer", .passing = 1, .code_argument = 9},
    {"zeModuleCreate", .passing = 1, .lasting = 1}, /* and its log */
    /* After a failure more of these may be needed, and are kept. Each cancels the block of host
       memory that holds it. */
    {"@(*ModuleLoadData|zeEventCreate)", .lasting = -1},
    {"@(*CtxRetain|ze@(Context|Kernel|EventPool)Create)", .lasting = 1},
    {"clRetain@(Program|CommandQueue|Context)", .lasting = 1},
    {"@(*Create*|*Mem?(Host)Alloc@(|_v2|Device|Host)|hip*Malloc|clRetain*|oclocInvoke)",
     .passing = 1},
    {"*", .role = PLAIN},
};

const vendor_library *library_of(const char *function)
{
    const vendor_library *library = libraries;
    while (library->prefix && strncmp(function, library->prefix, strlen(library->prefix)) != 0)
        library++;
    return library->prefix ? library : NULL;
}

const call_rule *rule_of(const char *function)
{
    const call_rule *rule = rules;
    while (fnmatch(rule->pattern, function, FNM_EXTMATCH) != 0)
        rule++;
    return rule;
}
