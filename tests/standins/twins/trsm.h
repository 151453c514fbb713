/* The triangular solver of cuBLAS and hipBLAS. Follows blas.h. */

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
    before_product();
    return status_of(solver_enqueue_in_blas((blas *)handle, &call));
}

#define DEFINE_TRSM(letter, T, type)                                                               \
    blas_status BLAS_V2(letter##trsm)(                                                             \
        blas_handle handle, BLAS(SideMode_t) side, vendor_triangle uplo, vendor_operation trans,   \
        BLAS(DiagType_t) diag, int m, int n, const T *alpha, const T *A, int lda, T *B, int ldb)   \
    {                                                                                              \
        return solve_triangular(handle, side, uplo, diag, alpha,                                   \
                                (solver_call){TRSM, type, m, n, .operation = operation_of(trans),  \
                                              .a = {A, lda}, .b = {B, ldb}});                      \
    }

DEFINE_TRSM(S, float, F32)
DEFINE_TRSM(D, double, F64)
DEFINE_TRSM(C, blas_c64, C64)
DEFINE_TRSM(Z, blas_c128, C128)
