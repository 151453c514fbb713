/* libcusolver */
#include "data_types.h"

#include <cusolverDn.h>
#include <string.h>

#define BLAS(name) cublas##name
#define CONSTANT(name) CUBLAS_##name
#define SOLVER(name) cusolver##name
#define SOLVER_CONSTANT(name) CUSOLVER_##name
#define COUNTS_BYTES(routine) false
#define before_product() ((void)0)
typedef cudaStream_t vendor_stream;
typedef cuComplex solver_c64;
typedef cuDoubleComplex solver_c128;
#include "tests/standins/twins/solver.h"

/* The generic routines */

enum { GEEV_HOST_BYTES = 1000 };

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t *params)
{
    *params = handle_create("set of solver options", sizeof(tracked));
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params)
{
    return status_of(handle_destroy(params, "set of solver options"));
}

/* A call on `count` matrices that follow each other. */
typedef struct generic_call {
    solver_handle handle;
    cusolverDnParams_t params;
    solver_call call;
    int64_t count;
} generic_call;

/* The matrix's type, if the others go with it. */
static element_type agreed_type(cudaDataType a, cudaDataType values, bool values_are_real,
                                cudaDataType u, cudaDataType v, cudaDataType compute)
{
    cudaDataType real = a == CUDA_C_32F ? CUDA_R_32F : a == CUDA_C_64F ? CUDA_R_64F : a;
    bool agree = values == (values_are_real ? real : a) && u == a && v == a && compute == a;
    return agree && type_of(a) >= F32 ? type_of(a) : UNKNOWN_TYPE;
}

static outcome ask_generic(generic_call g, size_t *device_bytes, size_t *host_bytes)
{
    uint64_t bytes;
    ENSURE(handle_check(g.params, "set of solver options"));
    ENSURE(solver_work_bytes((solver *)g.handle, &g.call, &bytes));
    *device_bytes = bytes * g.count;
    *host_bytes = g.call.routine == GEEV ? GEEV_HOST_BYTES : 0;
    return DONE;
}

static outcome run_generic(generic_call g, char *device_work, size_t device_bytes, void *host_work,
                           size_t host_bytes, int *info)
{
    size_t needed, needed_on_host;
    ENSURE(ask_generic(g, &needed, &needed_on_host));
    if (host_bytes < needed_on_host || is_device_address((uintptr_t)host_work))
        return complain(BAD_VALUE, "the host's work area is too small, or is not on the host");
    if (host_bytes)
        memset(host_work, GARBAGE, host_bytes);

    size_t bytes = element_bytes(g.call.type), real_bytes = bytes >> is_complex(g.call.type);
    for (int64_t i = 0; i < g.count; i++) {
        solver_call call = g.call;
        call.a.address = (const char *)call.a.address + i * call.a.leading * call.n * bytes;
        call.values = (const char *)call.values + i * call.n * real_bytes;
        call.info = info + i;
        call.work = device_work + i * (needed / g.count);
        call.work_bytes = device_bytes / g.count;
        ENSURE(solver_enqueue((solver *)g.handle, &call));
    }
    return DONE;
}

#define START cusolverDnHandle_t handle, cusolverDnParams_t params
#define SIZES                                                                                      \
    cudaDataType computeType, size_t *workspaceInBytesOnDevice, size_t *workspaceInBytesOnHost
#define AREAS                                                                                      \
    cudaDataType computeType, void *bufferOnDevice, size_t workspaceInBytesOnDevice,               \
        void *bufferOnHost, size_t workspaceInBytesOnHost
#define ASK(call, count)                                                                           \
    status_of(ask_generic((generic_call){handle, params, call, count}, workspaceInBytesOnDevice,   \
                          workspaceInBytesOnHost))
#define RUN(call, count, info)                                                                     \
    status_of(run_generic((generic_call){handle, params, call, count}, bufferOnDevice,             \
                          workspaceInBytesOnDevice, bufferOnHost, workspaceInBytesOnHost, info))

#define GESVDP_START(Data)                                                                         \
    START, cusolverEigMode_t jobz, int econ, int64_t m, int64_t n, cudaDataType dataTypeA,         \
        Data *A, int64_t lda, cudaDataType dataTypeS, Data *S, cudaDataType dataTypeU, Data *U,    \
        int64_t ldu, cudaDataType dataTypeV, Data *V, int64_t ldv
#define GESVDP_CALL(amount)                                                                        \
    CALL(GESVDP, agreed_type(dataTypeA, dataTypeS, true, dataTypeU, dataTypeV, computeType), m, n, \
         .job = econ && job_of(jobz) == ALL_VECTORS ? THIN_VECTORS : job_of(jobz), .a = {A, lda},  \
         .u = {U, ldu}, .v = {V, ldv}, .values = S, .perturbation = (amount))

cusolverStatus_t cusolverDnXgesvdp_bufferSize(GESVDP_START(const void), SIZES)
{
    return ASK(GESVDP_CALL(NULL), 1);
}

cusolverStatus_t cusolverDnXgesvdp(GESVDP_START(void), AREAS, int *d_info, double *h_err_sigma)
{
    return RUN(GESVDP_CALL(h_err_sigma), 1, d_info);
}

#if CUSOLVER_VERSION >= 11701

#define HEEV_START(Data)                                                                           \
    START, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA,       \
        Data *A, int64_t lda, cudaDataType dataTypeW, Data *W
#define HEEV_CALL                                                                                  \
    HEEVD_CALL(agreed_type(dataTypeA, dataTypeW, true, dataTypeA, dataTypeA, computeType))

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(HEEV_START(const void), SIZES, int64_t batchSize)
{
    return ASK(HEEV_CALL, batchSize);
}

cusolverStatus_t cusolverDnXsyevBatched(HEEV_START(void), AREAS, int *info, int64_t batchSize)
{
    return RUN(HEEV_CALL, batchSize, info);
}

/* There are no left vectors. */
#define GEEV_START(Data)                                                                           \
    START, cusolverEigMode_t jobvl, cusolverEigMode_t jobvr, int64_t n, cudaDataType dataTypeA,    \
        Data *A, int64_t lda, cudaDataType dataTypeW, Data *W, cudaDataType dataTypeVL, Data *VL,  \
        int64_t ldvl, cudaDataType dataTypeVR, Data *VR, int64_t ldvr
#define GEEV_CALL                                                                                  \
    CALL(GEEV, agreed_type(dataTypeA, dataTypeW, false, dataTypeVL, dataTypeVR, computeType), n,   \
         n, .job = job_of(jobvl) == NO_VECTORS ? job_of(jobvr) : UNKNOWN_JOB, .a = {A, lda},       \
         .u = {VL, ldvl}, .v = {VR, ldvr}, .values = W)

cusolverStatus_t cusolverDnXgeev_bufferSize(GEEV_START(const void), SIZES)
{
    return ASK(GEEV_CALL, 1);
}

cusolverStatus_t cusolverDnXgeev(GEEV_START(void), AREAS, int *info)
{
    return RUN(GEEV_CALL, 1, info);
}

#endif
