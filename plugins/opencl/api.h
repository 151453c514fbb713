/* The OpenCL 1.2 calls that the plugin makes, bound at run time. */
#ifndef OPENCL_API_H
#define OPENCL_API_H

#include "plugins/common/host.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(GetPlatformIDs)                                                                              \
    X(GetPlatformInfo)                                                                             \
    X(GetDeviceIDs)                                                                                \
    X(GetDeviceInfo)                                                                               \
    X(CreateContext)                                                                               \
    X(RetainContext)                                                                               \
    X(RetainCommandQueue)                                                                          \
    X(GetCommandQueueInfo)                                                                         \
    X(RetainMemObject)                                                                             \
    X(CreateCommandQueue)                                                                          \
    X(ReleaseCommandQueue)                                                                         \
    X(Flush)                                                                                       \
    X(Finish)                                                                                      \
    X(EnqueueMarkerWithWaitList)                                                                   \
    X(EnqueueBarrierWithWaitList)                                                                  \
    X(GetEventInfo)                                                                                \
    X(WaitForEvents)                                                                               \
    X(ReleaseEvent)                                                                                \
    X(CreateBuffer)                                                                                \
    X(GetMemObjectInfo)                                                                            \
    X(ReleaseMemObject)                                                                            \
    X(EnqueueMapBuffer)                                                                            \
    X(EnqueueUnmapMemObject)                                                                       \
    X(EnqueueWriteBuffer)                                                                          \
    X(EnqueueReadBuffer)                                                                           \
    X(EnqueueCopyBuffer)                                                                           \
    X(CreateProgramWithSource)                                                                     \
    X(CreateProgramWithBinary)                                                                     \
    X(BuildProgram)                                                                                \
    X(GetProgramInfo)                                                                              \
    X(GetProgramBuildInfo)                                                                         \
    X(RetainProgram)                                                                               \
    X(ReleaseProgram)                                                                              \
    X(CreateKernel)                                                                                \
    X(SetKernelArg)                                                                                \
    X(EnqueueNDRangeKernel)

typedef struct opencl_api {
#define DECLARE(name) __typeof__(cl##name) *name;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} opencl_api;

/* Filled by opencl_load: cl.Finish is clFinish. */
extern opencl_api cl;

/* Opens the ICD loader. Fails with AG_ERR_NO_DEVICE. */
ag_status opencl_load(void);

/* The status for what the call named `function` returned, with a message if it failed. */
ag_status opencl_status(cl_int code, const char *function);
#define CL_CALL(name, ...) opencl_status(cl.name(__VA_ARGS__), "cl" #name)

#endif
