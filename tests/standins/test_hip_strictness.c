/* What sets the stand-in for each ROCm generation apart. The CUDA test covers the shared engine. */
#include "expect.h"
#include "hip/maths.h"

#include <dlfcn.h>
#include <hip/hiprtc.h>
#include <math.h>

enum { GFX90A, GFX1030 }; /* the devices */
enum { CUBLAS_OP_N = 0, CUBLAS_COMPUTE_32F = 68, CUBLAS_GEMM_DEFAULT = -1 };

typedef int gemm_ex_function(void *handle, int transa, int transb, int m, int n, int k,
                             const void *alpha, const void *a, int a_type, int lda, const void *b,
                             int b_type, int ldb, const void *beta, void *c, int c_type, int ldc,
                             int compute_type, int algorithm);

int hipblasCreate(void **handle);
int hipblasSetStream(void *handle, hipStream_t stream);
int hipfftCreate(hipfftHandle *plan);
int hipfftSetStream(hipfftHandle plan, hipStream_t stream);
int hipfftMakePlanMany64(hipfftHandle plan, int rank, long long *n, long long *inembed,
                         long long istride, long long idist, long long *onembed, long long ostride,
                         long long odist, hipfftType type, long long batch, size_t *work_bytes);
int hipfftExecC2C(hipfftHandle plan, void *in, void *out, int direction);

static hipStream_t stream;
static float *buffer, host[4];

static void open_device(int device)
{
    static const float values[LENGTH_OF(host)] = {3, 4};
    SUCCEEDS(hipSetDevice(device));
    SUCCEEDS(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    SUCCEEDS(hipMalloc((void **)&buffer, sizeof values));
    SUCCEEDS(hipMemcpyHtoDAsync(buffer, (void *)values, sizeof values, stream));
}

static void download(void)
{
    SUCCEEDS(hipMemcpyDtoHAsync(host, buffer, sizeof host, stream));
    SUCCEEDS(hipStreamSynchronize(stream));
}

static hipError_t load(const char *architecture, hipModule_t *module)
{
    static const char source[] =
        "extern \"C\" __global__ void __launch_bounds__(256) add(float *x) { x[2] = x[0] + x[1]; }";
    static char code[1 << 20];
    hiprtcProgram program;
    SUCCEEDS(hiprtcCreateProgram(&program, source, "test", 0, NULL, NULL));
    SUCCEEDS(hiprtcCompileProgram(program, 2, (const char *[]){architecture, "-ffp-contract=off"}));
    SUCCEEDS(hiprtcGetCode(program, code));
    SUCCEEDS(hiprtcDestroyProgram(&program));
    return hipModuleLoadData(module, code);
}

START_TEST(each_card_runs_its_own_code_within_its_limits)
{
    static const char *const architectures[] = {"--offload-arch=gfx90a", "--offload-arch=gfx1030"};
    hipModule_t module;
    hipFunction_t add;
    int wave_size;
    open_device(_i);
    SUCCEEDS(hipDeviceGetAttribute(&wave_size, hipDeviceAttributeWarpSize, _i));
    ck_assert_int_eq(wave_size, _i == GFX90A ? 64 : 32);
    ck_assert_int_eq(load(architectures[!_i], &module), hipErrorNoBinaryForGpu);
    SUCCEEDS(load(architectures[_i], &module));
    SUCCEEDS(hipModuleGetFunction(&add, module, "add"));

#define LAUNCH(groups, threads)                                                                    \
    hipModuleLaunchKernel(add, groups, 1, 1, threads, 1, 1, 0, stream, (void *[]){&buffer}, NULL)
    TRIPS(LAUNCH(1 << 24, 256), hipErrorInvalidConfiguration, "2^32");
    TRIPS(LAUNCH(1, 257), hipErrorInvalidConfiguration, "1 to 256 threads");
    SUCCEEDS(LAUNCH(1, 256));
    download();
    ck_assert(host[2] == 7);
}
END_TEST

START_TEST(hiprtc_ends_the_process_on_an_unknown_card)
{
    expect_crash();
    load("--offload-arch=gfx950", &(hipModule_t){0});
}
END_TEST

START_TEST(the_runtime_has_the_exports_of_its_generation)
{
    void *runtime = dlopen(ROCM == 5   ? "libamdhip64.so.5"
                           : ROCM == 6 ? "libamdhip64.so.6"
                                       : "libamdhip64.so.7",
                           RTLD_NOW | RTLD_NOLOAD);
    ck_assert_ptr_nonnull(runtime);
    ck_assert_int_eq(dlsym(runtime, "hipGetDevicePropertiesR0600") != NULL, ROCM >= 6);
    ck_assert_int_eq(dlsym(runtime, "hiprtcCompileProgram") != NULL, ROCM <= 6);
    ck_assert_int_eq(dlsym(RTLD_DEFAULT, "hipblasGemmEx_v2") != NULL, ROCM == 6);
}
END_TEST

/* buffer[2] = buffer[0] * buffer[1] */
static int multiply(const char *routine, int operation, int type, int compute_type, int algorithm)
{
    void *blas;
    SUCCEEDS(hipblasCreate(&blas));
    SUCCEEDS(hipblasSetStream(blas, stream));
    gemm_ex_function *gemm = dlsym(RTLD_DEFAULT, routine);
    return gemm(blas, operation, operation, 1, 1, 1, &(float){1}, buffer, type, 1, buffer + 1, type,
                1, &(float){0}, buffer + 2, type, 1, compute_type, algorithm);
}

static const struct {
    const char *routine;
    int type, compute_type, foreign_type;
} gemm_forms[] = {
#if ROCM <= 6
    {"hipblasGemmEx", HIPBLAS_R_32F, HIPBLAS_R_32F, HIP_R_32F},
#endif
#if ROCM >= 6
    {ROCM == 6 ? "hipblasGemmEx_v2" : "hipblasGemmEx", HIP_R_32F, HIPBLAS_COMPUTE_32F,
     HIPBLAS_R_32F},
#endif
};

START_TEST(gemm_takes_only_the_constants_of_its_form)
{
    const char *routine = gemm_forms[_i].routine;
    int type = gemm_forms[_i].type, compute = gemm_forms[_i].compute_type;
    int op = HIPBLAS_OP_N, algorithm = HIPBLAS_GEMM_DEFAULT, bad = HIPBLAS_STATUS_INVALID_VALUE;
    open_device(GFX90A);
    TRIPS(multiply(routine, CUBLAS_OP_N, type, compute, algorithm), bad, "operation");
    TRIPS(multiply(routine, op, gemm_forms[_i].foreign_type, compute, algorithm), bad, "type");
    TRIPS(multiply(routine, op, type, CUBLAS_COMPUTE_32F, algorithm), bad, "type");
    TRIPS(multiply(routine, op, type, compute, CUBLAS_GEMM_DEFAULT), bad, "algorithm");
    SUCCEEDS(multiply(routine, op, type, compute, algorithm));
    download();
    ck_assert(host[2] == 12);
}
END_TEST

START_TEST(rocblas_ends_the_process_without_kernels)
{
    expect_crash();
    open_device(GFX1030);
    multiply(gemm_forms[0].routine, HIPBLAS_OP_N, gemm_forms[0].type, gemm_forms[0].compute_type,
             HIPBLAS_GEMM_DEFAULT);
}
END_TEST

START_TEST(even_a_complex_fft_spoils_its_input)
{
    hipfftHandle plan;
    open_device(GFX90A);
    SUCCEEDS(hipfftCreate(&plan));
    SUCCEEDS(hipfftMakePlanMany64(plan, 1, &(long long){1}, NULL, 1, 0, NULL, 1, 0, HIPFFT_C2C, 1,
                                  &(size_t){0}));
    SUCCEEDS(hipfftSetStream(plan, stream));
    SUCCEEDS(hipfftExecC2C(plan, buffer, buffer + 2, HIPFFT_FORWARD));
    download();
    ck_assert(isnan(host[0]) && host[2] == 3 && host[3] == 4);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("HIP stand-in", &tests);
    tcase_add_loop_test(tests, each_card_runs_its_own_code_within_its_limits, 0, 2);
    tcase_add_test_raise_signal(tests, hiprtc_ends_the_process_on_an_unknown_card, SIGABRT);
    tcase_add_test(tests, the_runtime_has_the_exports_of_its_generation);
    tcase_add_loop_test(tests, gemm_takes_only_the_constants_of_its_form, 0, LENGTH_OF(gemm_forms));
    tcase_add_test_raise_signal(tests, rocblas_ends_the_process_without_kernels, SIGABRT);
    tcase_add_test(tests, even_a_complex_fft_spoils_its_input);
    return suite;
}
