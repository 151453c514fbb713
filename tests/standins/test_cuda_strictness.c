/* The CUDA stand-in does right by correct calls, and trips on each kind of mistake. */
#include "expect.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <math.h>
#include <nvrtc.h>

enum { THREADS = 64 };

static const char source[] =
    "#define KERNEL(name) extern \"C\" __global__ void __launch_bounds__(64) name(int *x, int n)\n"
    "#define I threadIdx.x\n"
    "struct __attribute__((aligned(16))) four { int v[4]; };\n"
    "KERNEL(reverse) { __shared__ int s[64]; s[I] = I + n; __syncthreads(); x[I] = s[63 - I]; }\n"
    "KERNEL(racy) { __shared__ int s[64]; s[I] = I + n; x[I] = s[63 - I]; }\n"
    "KERNEL(poke) { x[n] = 1; }\n"
    "KERNEL(copy_four) { *(four *)x = *(four *)(x + n); }\n"
    "KERNEL(poke_local) { __shared__ int s[8]; s[n] = 1; __syncthreads(); x[0] = s[0]; }\n"
    "KERNEL(leave_early) { if (I == n) return; __syncthreads(); }\n"
    "KERNEL(diverge) { if (I < n) __syncthreads(); else __syncthreads(); }\n";

static CUcontext context;
static CUstream stream;
static CUdeviceptr buffer; /* of THREADS + 1 ints */

static void open_device(void)
{
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuDevicePrimaryCtxRetain(&context, 0));
    SUCCEEDS(cuCtxPushCurrent(context));
    SUCCEEDS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    SUCCEEDS(cuMemAlloc(&buffer, (THREADS + 1) * sizeof(int)));
}

static void *pointer_to(CUdeviceptr address)
{
    void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

static void *upload(const void *data, size_t bytes)
{
    CUdeviceptr address;
    SUCCEEDS(cuMemAlloc(&address, bytes));
    SUCCEEDS(cuMemcpyHtoDAsync(address, data, bytes, stream));
    return pointer_to(address);
}

static void download(void *data, const void *from, size_t bytes)
{
    SUCCEEDS(cuMemcpyDtoHAsync(data, (uintptr_t)from, bytes, stream));
    SUCCEEDS(cuStreamSynchronize(stream));
}

static CUresult load(const char *architecture, CUmodule *module)
{
    static char code[1 << 20];
    nvrtcProgram program;
    SUCCEEDS(nvrtcCreateProgram(&program, source, "test", 0, NULL, NULL));
    SUCCEEDS(nvrtcCompileProgram(program, 2, (const char *[]){architecture, "--fmad=false"}));
    SUCCEEDS((strstr(architecture, "sm_") ? nvrtcGetCUBIN : nvrtcGetPTX)(program, code));
    SUCCEEDS(nvrtcDestroyProgram(&program));
    return cuModuleLoadData(module, code);
}

static const char *architecture = "-arch=sm_90";

static CUresult launch(const char *name, unsigned groups_y, unsigned threads, int n)
{
    CUmodule module;
    CUfunction function;
    SUCCEEDS(load(architecture, &module));
    SUCCEEDS(cuModuleGetFunction(&function, module, name));
    return cuLaunchKernel(function, 1, groups_y, 1, threads, 1, 1, 0, stream,
                          (void *[]){&buffer, &n}, NULL);
}

static bool reverses(const char *name)
{
    int x[THREADS];
    SUCCEEDS(launch(name, 1, THREADS, 100));
    download(x, pointer_to(buffer), sizeof x);
    for (int i = 0; i < THREADS; i++)
        if (x[i] != 100 + THREADS - 1 - i)
            return false;
    return true;
}

START_TEST(barriers_work_and_a_missing_one_shows)
{
    architecture = _i ? "-arch=compute_80" : "-arch=sm_90";
    for (int direction = 0; direction < 2; direction++)
        ck_assert(reverses("reverse"));
    for (int direction = 0; direction < 2; direction++)
        ck_assert(!reverses("racy"));
    TRIPS(launch("poke", 1, THREADS + 1, 0), CUDA_ERROR_INVALID_VALUE, "1 to 64 threads");
    TRIPS(launch("poke", 65536, 1, 0), CUDA_ERROR_INVALID_VALUE, "grid");
}
END_TEST

static const struct {
    const char *kernel;
    int harmless, harmful;
    const char *words;
} faults[] = {
    {"poke", THREADS, THREADS + 1, "just outside"},
    {"poke", 0, -1, "just outside"},
    {"poke", 0, 4096, "outside device memory"},
    {"poke", 0, -4096, "outside device memory"},
    {"copy_four", 4, 5, "misaligned"},
    {"poke_local", 7, 8, "beyond an array"},
    {"leave_early", THREADS, 3, "same barrier"},
    {"diverge", THREADS, 3, "same barrier"},
};

START_TEST(a_fault_shows_at_the_wait_and_ruins_the_context)
{
    SUCCEEDS(launch(faults[_i].kernel, 1, THREADS, faults[_i].harmless));
    SUCCEEDS(cuStreamSynchronize(stream));
    SUCCEEDS(launch(faults[_i].kernel, 1, THREADS, faults[_i].harmful));
    TRIPS(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, faults[_i].words);
    ck_assert_int_eq(cuMemAlloc(&buffer, 1), CUDA_ERROR_ILLEGAL_ADDRESS);
}
END_TEST

START_TEST(freeing_before_the_work_is_done_faults)
{
    int x;
    SUCCEEDS(_i ? launch("poke", 1, 1, 0) : cuMemcpyDtoHAsync(&x, buffer, sizeof x, stream));
    SUCCEEDS(cuMemFree(buffer));
    TRIPS(cuMemFree(buffer), CUDA_ERROR_INVALID_VALUE, "no live allocation");
    TRIPS(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, "freed");
}
END_TEST

__attribute__((no_sanitize("address", "undefined"))) static int peek(const volatile int *address)
{
    return *address;
}

START_TEST(the_host_cannot_touch_device_memory)
{
    expect_crash();
    peek(pointer_to(buffer));
}
END_TEST

START_TEST(a_dropped_error_fails_the_process)
{
    cuMemFree(buffer + 1);
}
END_TEST

START_TEST(work_waits_for_a_wait)
{
    int *pinned, pageable = 1, results[2] = {0};
    SUCCEEDS(cuMemHostAlloc((void **)&pinned, sizeof *pinned, 0));
    *pinned = 1;
    SUCCEEDS(cuMemcpyHtoDAsync(buffer, &pageable, sizeof(int), stream));
    SUCCEEDS(cuMemcpyHtoDAsync(buffer + sizeof(int), pinned, sizeof(int), stream));
    SUCCEEDS(cuMemcpyDtoHAsync(results, buffer, sizeof results, stream));
    pageable = *pinned = 2;
    ck_assert_int_eq(results[0], 0);
    SUCCEEDS(cuStreamSynchronize(stream));
    ck_assert_int_eq(results[0], 1);
    ck_assert_int_eq(results[1], 2);
}
END_TEST

START_TEST(only_an_event_orders_two_streams)
{
    CUstream other;
    CUevent uploaded;
    int seen = 0;
    SUCCEEDS(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    SUCCEEDS(cuEventCreate(&uploaded, 0));
    SUCCEEDS(cuMemcpyHtoDAsync(buffer, &(int){7}, sizeof seen, other));
    SUCCEEDS(cuEventRecord(uploaded, other));
    download(&seen, pointer_to(buffer), sizeof seen);
    ck_assert_int_eq(seen, -1);
    ck_assert_int_eq(cuEventQuery(uploaded), CUDA_ERROR_NOT_READY);

    SUCCEEDS(cuStreamWaitEvent(stream, uploaded, 0));
    download(&seen, pointer_to(buffer), sizeof seen);
    ck_assert_int_eq(seen, 7);
    SUCCEEDS(cuEventQuery(uploaded));
}
END_TEST

START_TEST(calls_need_the_right_context_and_live_handles)
{
    int x;
    CUcontext other;
    TRIPS(cuMemcpyDtoHAsync(&x, buffer, sizeof x, NULL), CUDA_ERROR_INVALID_HANDLE, "default");
    TRIPS(cuMemcpyDtoDAsync(buffer, buffer + 4, 8, stream), CUDA_ERROR_INVALID_VALUE, "overlap");
    SUCCEEDS(cuCtxPopCurrent(NULL));
    TRIPS(cuMemFree(buffer), CUDA_ERROR_INVALID_CONTEXT, "current context");
    TRIPS(cublasCreate(&(cublasHandle_t){0}), CUBLAS_STATUS_NOT_INITIALIZED, "current context");

    SUCCEEDS(cuDevicePrimaryCtxRetain(&other, 1));
    SUCCEEDS(cuCtxPushCurrent(other));
    TRIPS(cuMemcpyDtoHAsync(&x, buffer, sizeof x, stream), CUDA_ERROR_INVALID_VALUE, "device 1");
    SUCCEEDS(cuStreamDestroy(stream));
    TRIPS(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE, "not a live stream");
}
END_TEST

START_TEST(code_must_suit_the_device)
{
    CUmodule module;
    ck_assert_int_eq(load("-arch=sm_80", &module), CUDA_ERROR_NO_BINARY_FOR_GPU);
    ck_assert_int_eq(load("-arch=compute_100", &module), CUDA_ERROR_NO_BINARY_FOR_GPU);
    ck_assert_int_eq(cuModuleLoadData(&module, "no code"), CUDA_ERROR_INVALID_IMAGE);
}
END_TEST

START_TEST(the_real_compiler_judges_the_source)
{
    /* The host's compiler would take this. */
    static const char greedy[] = "extern \"C\" __global__ void k(int *x) {"
                                 "__shared__ int s[16384]; s[x[0]] = 1; x[1] = s[x[2]]; }";
    const char *options[] = {"-arch=sm_90", "--fmad=false"};
    static char log[1 << 16];
    nvrtcProgram program;
    SUCCEEDS(nvrtcCreateProgram(&program, greedy, "test", 0, NULL, NULL));
    TRIPS(nvrtcCompileProgram(program, 1, options), NVRTC_ERROR_INVALID_OPTION, "fmad");
    ck_assert_int_eq(nvrtcCompileProgram(program, 2, options), NVRTC_ERROR_COMPILATION);
    SUCCEEDS(nvrtcGetProgramLog(program, log));
    ck_assert_ptr_nonnull(strstr(log, "too much shared data"));
    SUCCEEDS(nvrtcDestroyProgram(&program));
}
END_TEST

static cublasHandle_t open_blas(void)
{
    cublasHandle_t blas;
    SUCCEEDS(cublasCreate(&blas));
    SUCCEEDS(cublasSetStream(blas, stream));
    return blas;
}

START_TEST(blas_computes_and_checks_its_arguments)
{
    enum { HIP_OP_N = 111 };
    const float one = 1, zero = 0, values[] = {1, 2, 3, 4}, expected[] = {5, 11, 11, 25};
    float *a = upload(values, sizeof values), *c = pointer_to(buffer), result[4];
    cublasHandle_t blas = open_blas();
#define GEMM(op, x, leading)                                                                       \
    cublasSgemm(blas, op, CUBLAS_OP_N, 2, 2, 2, &one, x, leading, a, 2, &zero, c, 2)
    SUCCEEDS(GEMM(CUBLAS_OP_T, a, 2));
    download(result, c, sizeof result);
    ck_assert_mem_eq(result, expected, sizeof result);

    TRIPS(GEMM((cublasOperation_t)HIP_OP_N, a, 2), CUBLAS_STATUS_INVALID_VALUE, "constants");
    TRIPS(GEMM(CUBLAS_OP_N, a, 1), CUBLAS_STATUS_INVALID_VALUE, "leading dimension");
    TRIPS(GEMM(CUBLAS_OP_N, a, 3), CUBLAS_STATUS_INVALID_VALUE, "live allocation");
    TRIPS(GEMM(CUBLAS_OP_N, values, 2), CUBLAS_STATUS_INVALID_VALUE, "live allocation");
    TRIPS(GEMM(CUBLAS_OP_N, pointer_to(buffer + 2), 2), CUBLAS_STATUS_INVALID_VALUE, "aligned");
    TRIPS(cublasSetWorkspace(blas, c + 4, 16), CUBLAS_STATUS_INVALID_VALUE, "aligned to 256");
}
END_TEST

START_TEST(half_sums_are_coarse_unless_forbidden)
{
    enum { TERMS = 24, HALF_ONE = 0x3C00, HALF_2048 = 0x6800, HALF_2050 = 0x6801 };
    uint16_t ones[TERMS], x[TERMS] = {[0] = HALF_2048, [8] = HALF_ONE, [16] = HALF_ONE}, sum;
    for (int i = 0; i < TERMS; i++)
        ones[i] = HALF_ONE;
    cublasHandle_t blas = open_blas();
    if (_i)
        SUCCEEDS(cublasSetMathMode(blas, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    SUCCEEDS(cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, TERMS, &(float){1},
                          upload(x, sizeof x), CUDA_R_16F, 1, upload(ones, sizeof ones), CUDA_R_16F,
                          TERMS, &(float){0}, pointer_to(buffer), CUDA_R_16F, 1, CUBLAS_COMPUTE_32F,
                          CUBLAS_GEMM_DEFAULT));
    download(&sum, pointer_to(buffer), sizeof sum);
    ck_assert_int_eq(sum, _i ? HALF_2050 : HALF_2048);
}
END_TEST

static cufftHandle plan_to_real(long long length, long long batch)
{
    cufftHandle plan;
    size_t work_bytes;
    SUCCEEDS(cufftCreate(&plan));
    SUCCEEDS(cufftSetAutoAllocation(plan, 0));
    SUCCEEDS(cufftMakePlanMany64(plan, 1, &length, NULL, 1, 0, NULL, 1, 0, CUFFT_C2R, batch,
                                 &work_bytes));
    SUCCEEDS(cufftSetStream(plan, stream));
    return plan;
}

START_TEST(a_real_fft_spoils_its_input_and_needs_real_end_bins)
{
    float bins[] = {10, 0, -2, 2, -2, 0}, result[4];
    const float expected[] = {4, 8, 12, 16};
    if (_i)
        bins[_i == 1 ? 1 : 5] = 1;
    void *in = upload(bins, sizeof bins);
    SUCCEEDS(cufftExecC2R(plan_to_real(4, 1), in, pointer_to(buffer)));
    download(result, pointer_to(buffer), sizeof result);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(result[i] == expected[i], _i == 0);
    download(bins, in, sizeof bins);
    ck_assert(isnan(bins[0]));
}
END_TEST

START_TEST(a_nan_crosses_between_real_signals_of_an_odd_length)
{
    const float bins[] = {1, 0, 1, 0, NAN, 0, 1, 0}, work[8] = {0};
    float first;
    cufftHandle plan = plan_to_real(2 + _i, 2);
    SUCCEEDS(cufftSetWorkArea(plan, upload(work, sizeof work)));
    SUCCEEDS(cufftExecC2R(plan, upload(bins, sizeof bins), pointer_to(buffer)));
    download(&first, pointer_to(buffer), sizeof first);
    ck_assert_int_eq(isnan(first) != 0, _i);
}
END_TEST

START_TEST(an_fft_needs_its_work_area_and_aligned_data)
{
    const float bins[8] = {0};
    void *in = upload(bins, sizeof bins), *out = pointer_to(buffer);
    cufftHandle plan = plan_to_real(6, 1);
    TRIPS(cufftExecC2R(plan, in, out), CUFFT_NO_WORKSPACE, "no work area");
    SUCCEEDS(cufftSetWorkArea(plan, upload(bins, 1)));
    TRIPS(cufftExecC2R(plan, in, out), CUFFT_INVALID_VALUE, "work area");
    SUCCEEDS(cufftSetWorkArea(plan, upload(bins, sizeof bins)));
    TRIPS(cufftExecC2R(plan, in, pointer_to(buffer + 4)), CUFFT_INVALID_VALUE, "aligned to 8");
    TRIPS(cufftExecR2C(plan, in, out), CUFFT_INVALID_VALUE, "kind of transform");
    SUCCEEDS(cufftExecC2R(plan, in, out));
    SUCCEEDS(cufftDestroy(plan));
    TRIPS(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, "destroyed before");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("CUDA stand-in", &tests);
    tcase_add_checked_fixture(tests, open_device, NULL);
    tcase_add_loop_test(tests, barriers_work_and_a_missing_one_shows, 0, 2);
    tcase_add_loop_test(tests, a_fault_shows_at_the_wait_and_ruins_the_context, 0,
                        LENGTH_OF(faults));
    tcase_add_loop_test(tests, freeing_before_the_work_is_done_faults, 0, 2);
    tcase_add_test_raise_signal(tests, the_host_cannot_touch_device_memory, SIGSEGV);
    tcase_add_exit_test(tests, a_dropped_error_fails_the_process, EXIT_COMPLAINED);
    tcase_add_test(tests, work_waits_for_a_wait);
    tcase_add_test(tests, only_an_event_orders_two_streams);
    tcase_add_test(tests, calls_need_the_right_context_and_live_handles);
    tcase_add_test(tests, code_must_suit_the_device);
    tcase_add_test(tests, the_real_compiler_judges_the_source);
    tcase_add_test(tests, blas_computes_and_checks_its_arguments);
    tcase_add_loop_test(tests, half_sums_are_coarse_unless_forbidden, 0, 2);
    tcase_add_loop_test(tests, a_real_fft_spoils_its_input_and_needs_real_end_bins, 0, 3);
    tcase_add_loop_test(tests, a_nan_crosses_between_real_signals_of_an_odd_length, 0, 2);
    tcase_add_test(tests, an_fft_needs_its_work_area_and_aligned_data);
    return suite;
}
