/* libamdhip64, of ROCm generation ROCM. */
#include "code.h"
#include "rocm.h"
#include "tests/standins/engine/copies.h"

#include <stdio.h>
#include <string.h>

enum { LOCAL_MEMORY_BYTES = 64 << 10 };

static _Thread_local hipError_t last_error;

static const struct {
    hipError_t code;
    const char *text;
} errors[OUTCOME_COUNT] = {
#define ERROR(name)                                                                                \
    {                                                                                              \
        name, #name                                                                                \
    }
    [DONE] = ERROR(hipSuccess),
    [BAD_VALUE] = ERROR(hipErrorInvalidValue),
    [BAD_HANDLE] = ERROR(hipErrorInvalidHandle),
    [BAD_DEVICE] = ERROR(hipErrorInvalidDevice),
    [BAD_CONTEXT] = ERROR(hipErrorInvalidHandle),
    [BAD_LAUNCH] = ERROR(hipErrorInvalidConfiguration),
    [BAD_IMAGE] = ERROR(hipErrorInvalidImage),
    [WRONG_TARGET] = ERROR(hipErrorNoBinaryForGpu),
    [NOT_STARTED] = ERROR(hipErrorNoDevice),
    [NOT_FOUND] = ERROR(hipErrorNotFound),
    [NOT_READY] = ERROR(hipErrorNotReady),
    [NOT_SUPPORTED] = ERROR(hipErrorNotSupported),
    [NO_MEMORY] = ERROR(hipErrorOutOfMemory),
    [NOT_CAPTURABLE] = ERROR(hipErrorStreamCaptureUnsupported),
    [FAULT] = ERROR(hipErrorIllegalAddress),
#undef ERROR
};

/* From ROCm 7 an error stays until it is fetched. */
static hipError_t report(outcome result)
{
    if (ROCM < 7 || (result != DONE && result != NOT_READY))
        last_error = errors[result].code;
    return errors[result].code;
}

hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

const char *hipGetErrorString(hipError_t hipError)
{
    for (int i = 0; i < OUTCOME_COUNT; i++)
        if (errors[i].code == hipError)
            return errors[i].text;
    return "hipErrorUnknown";
}

/* Starting, and devices */

hipError_t hipInit(unsigned int flags)
{
    outcome no_device = ROCM == 5 ? BAD_DEVICE : NOT_STARTED;
    return report(flags ? BAD_VALUE : device_count() ? DONE : no_device);
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = ROCM == 5 ? 50221153 : ROCM == 6 ? 60342134 : 70000000;
    return report(DONE);
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = device_count();
    return report(*count ? DONE : NOT_STARTED);
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    return report(device_check(*device = ordinal));
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device)
{
    return report(device_name(device, name, len));
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device)
{
    return report(device_uuid(device, uuid->bytes));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    *bytes = device_memory_bytes();
    return report(device_check(device));
}

static outcome read_attribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    ENSURE(device_check(device));
    const attribute_value values[] = {
        {hipDeviceAttributeMaxThreadsPerBlock, MAX_GROUP_SIZE},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, LOCAL_MEMORY_BYTES},
        {hipDeviceAttributeWarpSize, wave_size_of(device)},
        {hipDeviceAttributeMultiprocessorCount, COMPUTE_UNITS},
        {hipDeviceAttributeIntegrated, 0},
        {hipDeviceAttributePciDomainID, 0},
        {hipDeviceAttributePciBusId, 0xA0 + device},
        {hipDeviceAttributePciDeviceId, 0},
    };
    return attribute_find(values, LENGTH_OF(values), attribute, value);
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
    return report(read_attribute(pi, attr, deviceId));
}

/* Where the fields of hipDeviceProp_t lie. The name comes first. */
typedef struct property_layout {
    size_t bytes, memory, wave_size, architecture;
} property_layout;

enum { PROPERTY_TEXT_BYTES = 256 };

static outcome read_properties(char *into, int device, property_layout at)
{
    memset(into, 0, at.bytes);
    ENSURE(device_name(device, into, PROPERTY_TEXT_BYTES));
    memcpy(into + at.memory, &(size_t){device_memory_bytes()}, sizeof(size_t));
    memcpy(into + at.wave_size, &(int){wave_size_of(device)}, sizeof(int));
    snprintf(into + at.architecture, PROPERTY_TEXT_BYTES, "%s%s", device_target(device),
             wave_size_of(device) == 64 ? ":sramecc+:xnack-" : "");
    return DONE;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    property_layout layout = {sizeof *prop, offsetof(hipDeviceProp_t, totalGlobalMem),
                              offsetof(hipDeviceProp_t, warpSize),
                              offsetof(hipDeviceProp_t, gcnArchName)};
    return report(read_properties((char *)prop, deviceId, layout));
}

#if ROCM >= 6
hipError_t hipGetDevicePropertiesR0600(void *prop, int deviceId)
{
    property_layout in_rocm_6_2_2 = {1472, 288, 308, 1160};
    return report(read_properties(prop, deviceId, in_rocm_6_2_2));
}
#endif

hipError_t hipGetDevice(int *deviceId)
{
    *deviceId = current_device();
    return report(DONE);
}

hipError_t hipSetDevice(int deviceId)
{
    outcome result = device_check(deviceId);
    if (result == DONE)
        set_current_device(deviceId);
    return report(result);
}

/* Streams and events */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags)
{
    return report(stream_create(flags == hipStreamNonBlocking, (struct stream **)stream));
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
    return report(stream_destroy((struct stream *)stream));
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    return handle_check(stream, "stream") == DONE ? ((const tracked *)stream)->device : -1;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    return report(stream_wait((struct stream *)stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags)
{
    return report(flags ? BAD_VALUE
                        : stream_wait_event((struct stream *)stream, (struct event *)event));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    unsigned known = hipEventBlockingSync | hipEventDisableTiming;
    return report(flags & ~known
                      ? BAD_VALUE
                      : event_create(!(flags & hipEventDisableTiming), (struct event **)event));
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    return report(event_destroy((struct event *)event));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    return report(event_record((struct event *)event, (struct stream *)stream));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return report(event_query((struct event *)event));
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    return report(event_wait((struct event *)event));
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
    return report(event_elapsed((struct event *)start, (struct event *)stop, ms));
}

/* Graphs */

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    if (ROCM < 6)
        return report(complain(NOT_SUPPORTED, "ROCm 5 does not capture all of its calls"));
    return report(capture_begin((struct stream *)stream, mode == hipStreamCaptureModeThreadLocal));
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph)
{
    return report(capture_end((struct stream *)stream, (struct graph **)pGraph));
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
    return report(graph_destroy((struct graph *)graph));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *pGraphExec, hipGraph_t graph,
                                        unsigned long long flags)
{
    return report(flags ? BAD_VALUE
                        : graph_instantiate((struct graph *)graph, (struct graph **)pGraphExec));
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream)
{
    return report(graph_launch((struct graph *)graphExec, (struct stream *)stream));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec)
{
    return report(graph_destroy_executable((struct graph *)graphExec));
}

/* Memory */

hipError_t hipMalloc(void **ptr, size_t size)
{
    device_address address = 0;
    outcome result = memory_allocate(size, &address);
    memcpy(ptr, &address, sizeof *ptr);
    return report(result);
}

hipError_t hipFree(void *ptr)
{
    return report(ptr ? memory_free((uintptr_t)ptr) : DONE);
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{
    return report(flags & ~hipHostMallocPortable ? BAD_VALUE : pinned_allocate(size, ptr));
}

hipError_t hipHostFree(void *ptr)
{
    return report(pinned_free(ptr));
}

/* From ROCm 6, memory that the runtime does not know is no error. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr)
{
    memory_range range = memory_range_of((uintptr_t)ptr);
    *attributes = (hipPointerAttribute_t){
        .device = range.device,
        .devicePointer = range.bytes ? (void *)ptr : NULL,
        .hostPointer = range.is_pinned ? (void *)ptr : NULL,
    };
    return report(range.bytes || ROCM >= 6 ? DONE : BAD_VALUE);
}

/* HIP may pin pageable memory in place, so nothing is staged. */
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void *src, size_t sizeBytes, hipStream_t stream)
{
    return report(copy_to_device((struct stream *)stream, (uintptr_t)dst, src, sizeBytes, false));
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream)
{
    return report(copy_to_host((struct stream *)stream, dst, (uintptr_t)src, sizeBytes));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes,
                              hipStream_t stream)
{
    return report(
        copy_on_device((struct stream *)stream, (uintptr_t)dst, (uintptr_t)src, sizeBytes));
}

/* Kernels */

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    return report(module_load(image, read_hip_code, (struct module **)module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{
    return report(module_find_kernel((struct module *)module, kname, (kernel **)function));
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                 unsigned int gridDimZ, unsigned int blockDimX,
                                 unsigned int blockDimY, unsigned int blockDimZ,
                                 unsigned int sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    if ((uint64_t)gridDimX * blockDimX > UINT32_MAX)
        return report(complain(BAD_LAUNCH, "a launch has 2^32 threads or more along one axis"));
    launch_request request = {{gridDimX, gridDimY, gridDimZ},
                              {blockDimX, blockDimY, blockDimZ},
                              sharedMemBytes,
                              kernelParams,
                              extra};
    return report(kernel_launch((kernel *)f, (struct stream *)stream, &request));
}
