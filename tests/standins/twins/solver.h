/* The calls that cuSOLVER and hipSOLVER have in common. The includer defines what constants.h
 * needs; SOLVER(name) and SOLVER_CONSTANT(name) to spell its vendor's names; COUNTS_BYTES(routine),
 * for the unit of a work area's length; the types vendor_stream, solver_c64 and solver_c128; and
 * before_product(). */
#include "constants.h"

typedef SOLVER(Status_t) solver_status;
typedef SOLVER(DnHandle_t) solver_handle;
typedef SOLVER(EigMode_t) vendor_job;

static solver_status status_of(outcome result)
{
    return result == DONE            ? SOLVER_CONSTANT(STATUS_SUCCESS)
           : result == BAD_VALUE     ? SOLVER_CONSTANT(STATUS_INVALID_VALUE)
           : result == NOT_SUPPORTED ? SOLVER_CONSTANT(STATUS_NOT_SUPPORTED)
                                     : SOLVER_CONSTANT(STATUS_NOT_INITIALIZED);
}

static solver_job job_of(vendor_job job)
{
    return job == SOLVER_CONSTANT(EIG_MODE_NOVECTOR) ? NO_VECTORS
           : job == SOLVER_CONSTANT(EIG_MODE_VECTOR) ? ALL_VECTORS
                                                     : UNKNOWN_JOB;
}

static solver_job job_of_letters(signed char u, signed char v)
{
    return u != v     ? UNKNOWN_JOB
           : u == 'N' ? NO_VECTORS
           : u == 'S' ? THIN_VECTORS
           : u == 'A' ? ALL_VECTORS
                      : UNKNOWN_JOB;
}

solver_status SOLVER(DnCreate)(solver_handle *handle)
{
    return status_of(solver_create((solver **)handle));
}

solver_status SOLVER(DnDestroy)(solver_handle handle)
{
    return status_of(solver_destroy((solver *)handle));
}

solver_status SOLVER(DnSetStream)(solver_handle handle, vendor_stream streamId)
{
    return status_of(solver_set_stream((solver *)handle, (struct stream *)streamId));
}

static uint64_t unit_bytes(const solver_call *call)
{
    return COUNTS_BYTES(call->routine) ? 1 : element_bytes(call->type);
}

static solver_status ask(solver_handle handle, solver_call call, int *length)
{
    uint64_t bytes = 0;
    outcome result = solver_work_bytes((solver *)handle, &call, &bytes);
    *length = (int)(bytes / unit_bytes(&call));
    return status_of(result);
}

static solver_status run(solver_handle handle, solver_call call, const void *work, int length,
                         const int *info)
{
    before_product();
    call.work = work;
    call.work_bytes = length * unit_bytes(&call);
    call.info = info;
    return status_of(solver_enqueue((solver *)handle, &call));
}

/* GETRF is not told the length. */
static solver_status run_with_full_area(solver_handle handle, solver_call call, const void *work,
                                        const int *info)
{
    int length;
    solver_status status = ask(handle, call, &length);
    return status ? status : run(handle, call, work, length, info);
}

/* clang-format off */
#define CALL(...) ((solver_call){__VA_ARGS__})
#define DEFINE_SOLVERS(L, T, R, type, ungqr, heevd)                                                \
    solver_status SOLVER(Dn##L##getrf_bufferSize)(solver_handle handle, int m, int n, T *A,        \
                                                  int lda, int *Lwork)                             \
    {                                                                                              \
        return ask(handle, CALL(GETRF, type, m, n, .a = {A, lda}), Lwork);                         \
    }                                                                                              \
    solver_status SOLVER(Dn##L##getrf)(solver_handle handle, int m, int n, T *A, int lda,          \
                                       T *Workspace, int *devIpiv, int *devInfo)                   \
    {                                                                                              \
        return run_with_full_area(handle, CALL(GETRF, type, m, n, .a = {A, lda},                   \
                                               .pivots = devIpiv), Workspace, devInfo);            \
    }                                                                                              \
    solver_status SOLVER(Dn##L##getrs)(solver_handle handle, vendor_operation trans, int n,        \
                                       int nrhs, const T *A, int lda, const int *devIpiv, T *B,    \
                                       int ldb, int *devInfo)                                      \
    {                                                                                              \
        return run(handle, CALL(GETRS, type, n, n, nrhs, operation_of(trans), .a = {A, lda},       \
                                .b = {B, ldb}, .pivots = devIpiv), NULL, 0, devInfo);              \
    }                                                                                              \
    solver_status SOLVER(Dn##L##potrf_bufferSize)(solver_handle handle, vendor_triangle uplo,      \
                                                  int n, T *A, int lda, int *Lwork)                \
    {                                                                                              \
        return ask(handle, CALL(POTRF, type, n, n, .triangle = triangle_of(uplo), .a = {A, lda}),  \
                   Lwork);                                                                         \
    }                                                                                              \
    solver_status SOLVER(Dn##L##potrf)(solver_handle handle, vendor_triangle uplo, int n, T *A,    \
                                       int lda, T *Workspace, int Lwork, int *devInfo)             \
    {                                                                                              \
        return run(handle, CALL(POTRF, type, n, n, .triangle = triangle_of(uplo), .a = {A, lda}),  \
                   Workspace, Lwork, devInfo);                                                     \
    }                                                                                              \
    solver_status SOLVER(Dn##L##geqrf_bufferSize)(solver_handle handle, int m, int n, T *A,        \
                                                  int lda, int *lwork)                             \
    {                                                                                              \
        return ask(handle, CALL(GEQRF, type, m, n, .a = {A, lda}), lwork);                         \
    }                                                                                              \
    solver_status SOLVER(Dn##L##geqrf)(solver_handle handle, int m, int n, T *A, int lda, T *TAU,  \
                                       T *Workspace, int Lwork, int *devInfo)                      \
    {                                                                                              \
        return run(handle, CALL(GEQRF, type, m, n, .a = {A, lda}, .values = TAU), Workspace,       \
                   Lwork, devInfo);                                                                \
    }                                                                                              \
    solver_status SOLVER(Dn##ungqr##_bufferSize)(solver_handle handle, int m, int n, int k,        \
                                                 const T *A, int lda, const T *tau, int *lwork)    \
    {                                                                                              \
        return ask(handle, CALL(UNGQR, type, m, n, k, .a = {A, lda}, .values = tau), lwork);       \
    }                                                                                              \
    solver_status SOLVER(Dn##ungqr)(solver_handle handle, int m, int n, int k, T *A, int lda,      \
                                    const T *tau, T *work, int lwork, int *info)                   \
    {                                                                                              \
        return run(handle, CALL(UNGQR, type, m, n, k, .a = {A, lda}, .values = tau), work, lwork,  \
                   info);                                                                          \
    }                                                                                              \
    solver_status SOLVER(Dn##heevd##_bufferSize)(solver_handle handle, vendor_job jobz,            \
                                                 vendor_triangle uplo, int n, const T *A, int lda, \
                                                 const R *W, int *lwork)                           \
    {                                                                                              \
        return ask(handle, HEEVD_CALL(type), lwork);                                               \
    }                                                                                              \
    solver_status SOLVER(Dn##heevd)(solver_handle handle, vendor_job jobz, vendor_triangle uplo,   \
                                    int n, T *A, int lda, R *W, T *work, int lwork, int *info)     \
    {                                                                                              \
        return run(handle, HEEVD_CALL(type), work, lwork, info);                                   \
    }                                                                                              \
    solver_status SOLVER(Dn##L##gesvd_bufferSize)(solver_handle handle, int m, int n, int *lwork)  \
    {                                                                                              \
        return ask(handle, CALL(GESVD, type, m, n, .job = ALL_VECTORS), lwork);                    \
    }                                                                                              \
    solver_status SOLVER(Dn##L##gesvd)(solver_handle handle, signed char jobu, signed char jobvt,  \
                                       int m, int n, T *A, int lda, R *S, T *U, int ldu, T *VT,    \
                                       int ldvt, T *work, int lwork, R *rwork, int *info)          \
    {                                                                                              \
        if (rwork && memory_check(current_device(), (uintptr_t)rwork, n * sizeof(R), sizeof(R),    \
                                  "rwork") != DONE)                                                \
            return status_of(BAD_VALUE);                                                           \
        return run(handle, CALL(GESVD, type, m, n, .job = job_of_letters(jobu, jobvt),             \
                                .a = {A, lda}, .u = {U, ldu}, .v = {VT, ldvt}, .values = S),       \
                   work, lwork, info);                                                             \
    }

#define HEEVD_CALL(type)                                                                           \
    CALL(HEEVD, type, n, n, .triangle = triangle_of(uplo), .job = job_of(jobz), .a = {A, lda},     \
         .values = W)
/* clang-format on */

DEFINE_SOLVERS(S, float, float, F32, Sorgqr, Ssyevd)
DEFINE_SOLVERS(D, double, double, F64, Dorgqr, Dsyevd)
DEFINE_SOLVERS(C, solver_c64, float, C64, Cungqr, Cheevd)
DEFINE_SOLVERS(Z, solver_c128, double, C128, Zungqr, Zheevd)
