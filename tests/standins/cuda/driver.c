/* libcuda. The real header gives each function the versioned name that the real driver exports. */
#include "code.h"
#include "tests/standins/engine/copies.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONTEXT_DEPTH = 16, LOCAL_MEMORY_BYTES = 48 << 10 };

struct CUctx_st {
    bool retained;
};

static bool started;
static struct CUctx_st contexts[2 * MAX_DEVICES]; /* the primary ones, then one more for each */
static _Thread_local CUcontext context_stack[MAX_CONTEXT_DEPTH];
static _Thread_local int context_depth;

static const struct {
    CUresult code;
    const char *text;
} results[OUTCOME_COUNT] = {
    [DONE] = {CUDA_SUCCESS, "no error"},
    [BAD_VALUE] = {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
    [BAD_HANDLE] = {CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"},
    [BAD_DEVICE] = {CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"},
    [BAD_CONTEXT] = {CUDA_ERROR_INVALID_CONTEXT, "invalid device context"},
    [BAD_LAUNCH] = {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
    [BAD_IMAGE] = {CUDA_ERROR_INVALID_IMAGE, "the kernel image is invalid"},
    [WRONG_TARGET] = {CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image for this device"},
    [NOT_STARTED] = {CUDA_ERROR_NOT_INITIALIZED, "not initialized"},
    [NOT_FOUND] = {CUDA_ERROR_NOT_FOUND, "named symbol not found"},
    [NOT_READY] = {CUDA_ERROR_NOT_READY, "device not ready"},
    [NOT_SUPPORTED] = {CUDA_ERROR_NOT_SUPPORTED, "operation not supported"},
    [NO_MEMORY] = {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
    [NOT_CAPTURABLE] = {CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not permitted in a capture"},
    [FAULT] = {CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"},
};

static outcome check_started(const char *function)
{
    HOLD_LOCK;
    return started ? DONE : complain(NOT_STARTED, "%s comes before cuInit", function);
}

/* After a fault the context is of no more use. */
static outcome check_context(const char *function)
{
    ENSURE(check_started(function));
    if (context_depth == 0)
        return complain(BAD_CONTEXT, "%s needs a current context", function);
    return device_has_faulted(current_device()) ? FAULT : DONE;
}

#define RETURN_AFTER(check, call)                                                                  \
    outcome checked = check(__func__);                                                             \
    return results[checked == DONE ? (call) : checked].code
#define ONCE_STARTED(call) RETURN_AFTER(check_started, call)
#define IN_CONTEXT(call) RETURN_AFTER(check_context, call)

/* Starting, and devices */

CUresult cuInit(unsigned int Flags)
{
    HOLD_LOCK;
    if (Flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    set_first_device(NO_DEVICE);
    started = device_count() > 0;
    return started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = NULL;
    for (int i = OUTCOME_COUNT - 1; i >= 0; i--)
        if (results[i].code == error)
            *pStr = results[i].text;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    ONCE_STARTED((*count = device_count(), DONE));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ONCE_STARTED(device_check(*device = ordinal));
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ONCE_STARTED(device_name(dev, name, len));
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    ONCE_STARTED(device_uuid(dev, uuid->bytes));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = device_memory_bytes();
    ONCE_STARTED(device_check(dev));
}

/* As a Grace Hopper does. */
static bool reads_host_pages(void)
{
    return getenv("ANYGPU_STANDIN_HOST_PAGES") != NULL;
}

static outcome read_attribute(int *value, CUdevice_attribute attribute, int device)
{
    ENSURE(device_check(device));
    const attribute_value values[] = {
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_GROUP_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, LOCAL_MEMORY_BYTES},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, wave_size_of(device)},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, COMPUTE_UNITS},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, reads_host_pages()},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
         getenv("ANYGPU_STANDIN_EXCLUSIVE") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : 0},
        {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
        {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0xC0 + device},
        {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, capability_of(device) / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, capability_of(device) % 10},
    };
    return attribute_find(values, LENGTH_OF(values), attribute, value);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ONCE_STARTED(read_attribute(pi, attrib, dev));
}

/* Contexts */

static outcome retain_context(CUcontext *context, int device)
{
    HOLD_LOCK;
    ENSURE(device_check(device));
    *context = &contexts[device];
    (*context)->retained = true;
    return DONE;
}

static CUcontext top_context(void)
{
    return context_depth ? context_stack[context_depth - 1] : NULL;
}

static int device_of(CUcontext context)
{
    return context ? (int)(context - contexts) % MAX_DEVICES : NO_DEVICE;
}

static outcome push_context(CUcontext context)
{
    HOLD_LOCK;
    for (size_t i = 0; i < LENGTH_OF(contexts) && context_depth < MAX_CONTEXT_DEPTH; i++)
        if (context == &contexts[i] && context->retained) {
            context_stack[context_depth++] = context;
            set_current_device(device_of(context));
            return DONE;
        }
    return complain(BAD_CONTEXT, "a context is unknown, or too many are pushed and not popped");
}

static outcome pop_context(CUcontext *popped)
{
    if (context_depth == 0)
        return complain(BAD_CONTEXT, "there is no context to pop");
    if (popped)
        *popped = top_context();
    context_depth--;
    set_current_device(device_of(top_context()));
    return DONE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ONCE_STARTED(retain_context(pctx, dev));
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ONCE_STARTED((*pctx = top_context(), DONE));
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    IN_CONTEXT((*device = current_device(), DONE));
}

void push_other_context(int device)
{
    contexts[MAX_DEVICES + device].retained = true;
    push_context(&contexts[MAX_DEVICES + device]);
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ONCE_STARTED(push_context(ctx));
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ONCE_STARTED(pop_context(pctx));
}

/* Streams and events */

static outcome create_stream(CUstream *stream, unsigned flags)
{
    ENSURE(stream_create(flags == CU_STREAM_NON_BLOCKING, (struct stream **)stream));
    ((tracked *)*stream)->context = top_context();
    return DONE;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    IN_CONTEXT(create_stream(phStream, Flags));
}

static outcome read_context(CUstream stream, CUcontext *context)
{
    ENSURE(handle_check(stream, "stream"));
    *context = ((tracked *)stream)->context;
    return DONE;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    ONCE_STARTED(read_context(hStream, pctx));
}

CUresult cuStreamDestroy(CUstream hStream)
{
    IN_CONTEXT(stream_destroy((struct stream *)hStream));
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    IN_CONTEXT(stream_wait((struct stream *)hStream));
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags)
{
    IN_CONTEXT(Flags ? BAD_VALUE
                     : stream_wait_event((struct stream *)hStream, (struct event *)hEvent));
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    unsigned known = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    IN_CONTEXT(Flags & ~known
                   ? BAD_VALUE
                   : event_create(!(Flags & CU_EVENT_DISABLE_TIMING), (struct event **)phEvent));
}

CUresult cuEventDestroy(CUevent hEvent)
{
    IN_CONTEXT(event_destroy((struct event *)hEvent));
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    IN_CONTEXT(event_record((struct event *)hEvent, (struct stream *)hStream));
}

CUresult cuEventQuery(CUevent hEvent)
{
    IN_CONTEXT(event_query((struct event *)hEvent));
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    IN_CONTEXT(event_wait((struct event *)hEvent));
}

/* The header gives this name to a form that only recent drivers have. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    IN_CONTEXT(event_elapsed((struct event *)hStart, (struct event *)hEnd, pMilliseconds));
}

/* Graphs */

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    IN_CONTEXT(
        capture_begin((struct stream *)hStream, mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    IN_CONTEXT(capture_end((struct stream *)hStream, (struct graph **)phGraph));
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    IN_CONTEXT(graph_destroy((struct graph *)hGraph));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    IN_CONTEXT(flags ? BAD_VALUE
                     : graph_instantiate((struct graph *)hGraph, (struct graph **)phGraphExec));
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    IN_CONTEXT(graph_launch((struct graph *)hGraphExec, (struct stream *)hStream));
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    IN_CONTEXT(graph_destroy_executable((struct graph *)hGraphExec));
}

/* Memory */

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    IN_CONTEXT(memory_allocate(bytesize, dptr));
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    IN_CONTEXT(memory_free(dptr));
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
    IN_CONTEXT(Flags & ~CU_MEMHOSTALLOC_PORTABLE ? BAD_VALUE : pinned_allocate(bytesize, pp));
}

CUresult cuMemFreeHost(void *p)
{
    IN_CONTEXT(pinned_free(p));
}

/* Memory that the driver does not know has zeros for all. */
static outcome read_pointer(CUpointer_attribute attribute, void *value, device_address address)
{
    memory_range range = memory_range_of(address);
    unsigned type = range.is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    const struct {
        CUpointer_attribute attribute;
        size_t bytes;
        uint64_t value;
    } known[] = {
        {CU_POINTER_ATTRIBUTE_CONTEXT, sizeof(CUcontext), (uintptr_t)&contexts[range.device]},
        {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, sizeof type, type},
        {CU_POINTER_ATTRIBUTE_DEVICE_POINTER, sizeof address, address},
        {CU_POINTER_ATTRIBUTE_IS_MANAGED, sizeof(unsigned), false},
        {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, sizeof(int), range.device},
        {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, sizeof address, range.start},
        {CU_POINTER_ATTRIBUTE_RANGE_SIZE, sizeof(size_t), range.bytes},
    };
    for (size_t i = 0; i < LENGTH_OF(known); i++)
        if (known[i].attribute == attribute) {
            memcpy(value, &(uint64_t){range.bytes ? known[i].value : 0}, known[i].bytes);
            return DONE;
        }
    return complain(NOT_SUPPORTED, "a pointer's attribute %d is not modelled", attribute);
}

static outcome read_pointer_attributes(unsigned count, const CUpointer_attribute *attributes,
                                       void **values, device_address address)
{
    for (unsigned i = 0; i < count; i++)
        ENSURE(read_pointer(attributes[i], values[i], address));
    return DONE;
}

CUresult cuPointerGetAttributes(unsigned int numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    IN_CONTEXT(read_pointer_attributes(numAttributes, attributes, data, ptr));
}

/* The real driver stages pageable memory before it returns, where the card cannot read it. */
CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    bool staged = !is_pinned((uintptr_t)srcHost) && !reads_host_pages();
    IN_CONTEXT(copy_to_device((struct stream *)hStream, dstDevice, srcHost, ByteCount, staged));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    IN_CONTEXT(copy_to_host((struct stream *)hStream, dstHost, srcDevice, ByteCount));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    IN_CONTEXT(copy_on_device((struct stream *)hStream, dstDevice, srcDevice, ByteCount));
}

/* Kernels */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    IN_CONTEXT(module_load(image, read_cuda_code, (struct module **)module));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    IN_CONTEXT(module_find_kernel((struct module *)hmod, name, (kernel **)hfunc));
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    launch_request request = {{gridDimX, gridDimY, gridDimZ},
                              {blockDimX, blockDimY, blockDimZ},
                              sharedMemBytes,
                              kernelParams,
                              extra};
    IN_CONTEXT(kernel_launch((kernel *)f, (struct stream *)hStream, &request));
}
