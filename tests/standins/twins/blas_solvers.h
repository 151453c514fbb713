/* The solvers in cuBLAS and hipBLAS. Follows blas.h. */

static blas_status solve(blas_handle handle, solver_call call)
{
    before_product();
    return status_of(solver_enqueue_in_blas((blas *)handle, &call));
}

static blas_status solve_triangular(blas_handle handle, BLAS(SideMode_t) side, vendor_triangle uplo,
                                    BLAS(DiagType_t) diag, const void *alpha, solver_call call)
{
    call.from_right = side == CONSTANT(SIDE_RIGHT);
    call.unit_diagonal = diag == CONSTANT(DIAG_UNIT);
    if ((call.from_right || side == CONSTANT(SIDE_LEFT)) &&
        (call.unit_diagonal || diag == CONSTANT(DIAG_NON_UNIT)))
        call.triangle = triangle_of(uplo);
    if (element_load(call.type, alpha, 0) != 1)
        return status_of(complain(NOT_SUPPORTED, "this trsm takes only an alpha of 1"));
    call.k = call.from_right ? call.m : call.n;
    call.m = call.n = call.from_right ? call.n : call.m;
    return solve(handle, call);
}

/* clang-format off */
#define TRSM_START(T)                                                                              \
    blas_handle handle, BLAS(SideMode_t) side, vendor_triangle uplo, vendor_operation trans,       \
    BLAS(DiagType_t) diag, int m, int n, const T *alpha
#define TRSM_CALL(type, matrices)                                                                  \
    solve_triangular(handle, side, uplo, diag, alpha,                                              \
                     (solver_call){TRSM, type, m, n, .operation = operation_of(trans),             \
                                   .a = {A, lda}, .b = {B, ldb}, .count = (matrices)})

#define DEFINE_BLAS_SOLVERS(L, T, type)                                                            \
    blas_status BLAS_V2(L##trsm)(TRSM_START(T), const T *A, int lda, T *B, int ldb)                \
    {                                                                                              \
        return TRSM_CALL(type, 0);                                                                 \
    }                                                                                              \
    blas_status BLAS(L##trsmBatched)(TRSM_START(T), const T *const A[], int lda, T *const B[],     \
                                     int ldb, int batchCount)                                      \
    {                                                                                              \
        return TRSM_CALL(type, batchCount);                                                        \
    }                                                                                              \
    DEFINE_BATCHED_LU(L, T, type)

#ifdef BLAS_LACKS_LU
#define DEFINE_BATCHED_LU(L, T, type)
#else
#define DEFINE_BATCHED_LU(L, T, type)                                                              \
    blas_status BLAS(L##getrfBatched)(blas_handle handle, int n, T *const A[], int lda, int *P,    \
                                      int *info, int batchSize)                                    \
    {                                                                                              \
        return solve(handle, (solver_call){GETRF, type, n, n, .a = {A, lda}, .pivots = P,          \
                                           .info = info, .count = batchSize});                     \
    }                                                                                              \
    blas_status BLAS(L##getrsBatched)(blas_handle handle, vendor_operation trans, int n, int nrhs, \
                                      const T *const Aarray[], int lda, const int *devIpiv,        \
                                      T *const Barray[], int ldb, int *info, int batchSize)        \
    {                                                                                              \
        *info = 0; /* on the host */                                                               \
        return solve(handle, (solver_call){GETRS, type, n, n, nrhs, operation_of(trans),           \
                                           .a = {Aarray, lda}, .b = {Barray, ldb},                 \
                                           .pivots = devIpiv, .count = batchSize});                \
    }
#endif
/* clang-format on */

DEFINE_BLAS_SOLVERS(S, float, F32)
DEFINE_BLAS_SOLVERS(D, double, F64)
DEFINE_BLAS_SOLVERS(C, blas_c64, C64)
DEFINE_BLAS_SOLVERS(Z, blas_c128, C128)
