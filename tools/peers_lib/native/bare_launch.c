/* The least that a kernel launch can cost: the CUDA driver alone, called in a loop. Needs no SDK.
 * As a program, it starts the driver and exits. Both functions return -1 on failure, and leave the
 * reason in `failure`. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

char failure[256];

int open_driver(void); /* returns the driver's version */
int add_repeatedly(const float *a, const float *b, float *out, int count, int calls,
                   double *seconds);

static const char add_ptx[] =
    ".version 6.4\n.target sm_60\n.address_size 64\n"
    ".visible .entry add(.param .u64 a, .param .u64 b, .param .u64 out, .param .u32 count) {\n"
    "  .reg .u32 i, group, size, n; .reg .u64 offset, p; .reg .f32 x, y; .reg .pred beyond;\n"
    "  mov.u32 i, %tid.x; mov.u32 group, %ctaid.x; mov.u32 size, %ntid.x;\n"
    "  mad.lo.u32 i, group, size, i;\n"
    "  ld.param.u32 n, [count]; setp.ge.u32 beyond, i, n; @beyond ret;\n"
    "  mul.wide.u32 offset, i, 4;\n"
    "  ld.param.u64 p, [a]; add.u64 p, p, offset; ld.global.f32 x, [p];\n"
    "  ld.param.u64 p, [b]; add.u64 p, p, offset; ld.global.f32 y, [p];\n"
    "  add.f32 x, x, y;\n"
    "  ld.param.u64 p, [out]; add.u64 p, p, offset; st.global.f32 [p], x;\n"
    "  ret;\n}\n";

enum { NON_BLOCKING_STREAM = 1, GROUP_SIZE = 256 };

typedef unsigned long long device_pointer;

#define DRIVER_CALLS(X)                                                                            \
    X(cuInit, unsigned)                                                                            \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuDeviceGet, int *, int)                                                                     \
    X(cuDevicePrimaryCtxRetain, void **, int)                                                      \
    X(cuCtxPushCurrent_v2, void *)                                                                 \
    X(cuStreamCreate, void **, unsigned)                                                           \
    X(cuStreamSynchronize, void *)                                                                 \
    X(cuModuleLoadData, void **, const void *)                                                     \
    X(cuModuleGetFunction, void **, void *, const char *)                                          \
    X(cuMemAlloc_v2, device_pointer *, size_t)                                                     \
    X(cuMemFree_v2, device_pointer)                                                                \
    X(cuMemcpyHtoDAsync_v2, device_pointer, const void *, size_t, void *)                          \
    X(cuMemcpyDtoHAsync_v2, void *, device_pointer, size_t, void *)                                \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,          \
      unsigned, void *, void **, void **)

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
DRIVER_CALLS(DECLARE)

static void *stream, *kernel;

static int fail(const char *what, int status)
{
    snprintf(failure, sizeof failure, status ? "%s gave error %d" : "%s is missing", what, status);
    return -1;
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int status = call;                                                                         \
        if (status)                                                                                \
            return fail(#call, status);                                                            \
    } while (0)

static int start_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *context;
    if (!library)
        return fail("libcuda.so.1", 0);
#define LOAD(name, ...)                                                                            \
    *(void **)&name = dlsym(library, #name);                                                       \
    if (!name)                                                                                     \
        return fail(#name, 0);
    DRIVER_CALLS(LOAD)

    int device;
    TRY(cuInit(0));
    TRY(cuDeviceGet(&device, 0));
    TRY(cuDevicePrimaryCtxRetain(&context, device));
    TRY(cuCtxPushCurrent_v2(context));
    return 0;
}

int main(void)
{
    return start_driver() != 0;
}

int open_driver(void)
{
    void *module;
    int version;
    if (start_driver() != 0)
        return -1;
    TRY(cuDriverGetVersion(&version));
    TRY(cuStreamCreate(&stream, NON_BLOCKING_STREAM));
    TRY(cuModuleLoadData(&module, add_ptx));
    TRY(cuModuleGetFunction(&kernel, module, "add"));
    return version;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int add_repeatedly(const float *a, const float *b, float *out, int count, int calls,
                   double *seconds)
{
    size_t bytes = count * sizeof *a;
    device_pointer first;
    TRY(cuMemAlloc_v2(&first, 3 * bytes));
    device_pointer second = first + bytes, sum = second + bytes;
    void *arguments[] = {&first, &second, &sum, &count};
    unsigned groups = (count + GROUP_SIZE - 1) / GROUP_SIZE;
    TRY(cuMemcpyHtoDAsync_v2(first, a, bytes, stream));
    TRY(cuMemcpyHtoDAsync_v2(second, b, bytes, stream));
    TRY(cuStreamSynchronize(stream));

    double start = now();
    for (int i = 0; i < calls; i++)
        TRY(cuLaunchKernel(kernel, groups, 1, 1, GROUP_SIZE, 1, 1, 0, stream, arguments, NULL));
    TRY(cuStreamSynchronize(stream));
    *seconds = now() - start;

    TRY(cuMemcpyDtoHAsync_v2(out, sum, bytes, stream));
    TRY(cuStreamSynchronize(stream));
    TRY(cuMemFree_v2(first));
    return 0;
}
