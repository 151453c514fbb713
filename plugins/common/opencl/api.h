/* The OpenCL 1.2 calls that opencl.so and cuda.so make, bound at run time. */
#ifndef OPENCL_API_H
#define OPENCL_API_H

#include "plugins/common/library.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(GetPlatformIDs)                                                                              \
    X(GetPlatformInfo)                                                                             \
    X(GetDeviceIDs)                                                                                \
    X(GetDeviceInfo)                                                                               \
    X(CreateContext)                                                                               \
    X(ReleaseContext)                                                                              \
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

/* Filled by one of the next two: cl.Finish is clFinish. */
extern opencl_api cl;

/* Opens the ICD loader. Fails with AG_ERR_NO_DEVICE. */
ag_status opencl_load(void);

/* Binds one vendor's driver with no loader between, and gives its platform. Fails with
 * AG_ERR_UNSUPPORTED. */
ag_status opencl_bind_driver(const library *driver, cl_platform_id *platform);

/* The status for what the call named `function` returned, with a message if it failed. */
ag_status opencl_status(cl_int code, const char *function);
#define CL_CALL(name, ...) opencl_status(cl.name(__VA_ARGS__), "cl" #name)

/* Without -w some drivers print a count of warnings. */
#define OPENCL_OPTIONS "-cl-std=CL1.2 -w"
#define OPENCL_ROUNDED_OPTIONS OPENCL_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt"

ag_status opencl_create_context(cl_platform_id platform, cl_device_id id, cl_context *context);

/* Releases the program if it fails. The message then has the device's `name` and the log. */
ag_status opencl_build(cl_program program, cl_device_id id, const char *name, const char *options);

#endif
