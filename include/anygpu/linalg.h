/* Factorisations, solvers and norms, batched over the axes before the last two.
 *
 * They compute in float32, float64, complex64 or complex128. Integers become float64 and the half
 * types float32; two arguments promote, and their batch axes broadcast. A right-hand side `b` with
 * one axis is a vector, and otherwise a batch of matrices.
 *
 * `info` is a result like the others: an int32 ag_info for each matrix of the batch. With it a bad
 * matrix gives NaN, the others are right, and the call waits only where its method must. With a
 * NULL `info` the call waits, and a bad matrix is AG_ERR_LINALG, whose message names the first. */
#ifndef ANYGPU_LINALG_H
#define ANYGPU_LINALG_H

#include "base.h"

AG_BEGIN_DECLS

/* A positive value is LAPACK's: the place, counting from 1, of the first zero pivot or of the first
 * minor that is not positive definite. */
typedef enum ag_info {
    AG_INFO_OK = 0,
    AG_INFO_NOT_FINITE = -1,     /* NaN or Inf in the part of the matrix that is read */
    AG_INFO_NO_CONVERGENCE = -2, /* of an iteration */
    AG_INFO_BAD_PIVOT = -3,      /* one given to ag_lu_solve is not a row */
} ag_info;

/* Solving */

/* x with a @ x = b, by LU with partial pivoting. */
AG_API ag_status ag_solve(const ag_array *a, const ag_array *b, ag_array **out, ag_array **info);
AG_API ag_status ag_inv(const ag_array *a, ag_array **out, ag_array **info);

/* The same for one tensor, whose first axes are a matrix's rows: as many as b has, or `count`. */
AG_API ag_status ag_tensorsolve(const ag_array *a, const ag_array *b, ag_array **out,
                                ag_array **info);
AG_API ag_status ag_tensorinv(const ag_array *a, int count, ag_array **out, ag_array **info);

/* These never wait or fail for a matrix: a singular one gives 0, and one that is not finite NaN. */
AG_API ag_status ag_det(const ag_array *a, ag_array **out);
AG_API ag_status ag_slogdet(const ag_array *a, ag_array **out_sign, ag_array **out_logabsdet);

/* As SciPy's: L below the diagonal and U from it on, and the int32 rows that each row was swapped
 * with. The matrix need not be square. A singular one is factored, and only `info` tells of it. */
AG_API ag_status ag_lu_factor(const ag_array *a, ag_array **out_lu, ag_array **out_pivots,
                              ag_array **info);

/* What to solve with, in place of the matrix itself. */
typedef enum ag_trans {
    AG_TRANS_NONE = 0,
    AG_TRANS_TRANSPOSE = 1,
    AG_TRANS_ADJOINT = 2, /* the conjugate transpose */
} ag_trans;

typedef struct ag_lu_solve_options {
    size_t size;
    ag_trans trans;
} ag_lu_solve_options;

AG_API ag_status ag_lu_solve(const ag_array *lu, const ag_array *pivots, const ag_array *b,
                             const ag_lu_solve_options *options, ag_array **out, ag_array **info);

typedef struct ag_triangular_options {
    size_t size;
    ag_trans trans;
    bool lower;         /* read the lower triangle, not the upper */
    bool unit_diagonal; /* take the diagonal as ones */
} ag_triangular_options;

AG_API ag_status ag_solve_triangular(const ag_array *a, const ag_array *b,
                                     const ag_triangular_options *options, ag_array **out,
                                     ag_array **info);

/* Hermitian matrices */

typedef struct ag_hermitian_options {
    size_t size;
    bool upper; /* read the upper triangle, not the lower */
} ag_hermitian_options;

/* L with a = L @ L^H, or with `upper`, U with a = U^H @ U. */
AG_API ag_status ag_cholesky(const ag_array *a, const ag_hermitian_options *options, ag_array **out,
                             ag_array **info);

/* x with a @ x = b, from ag_cholesky's factor of a, with the same options. */
AG_API ag_status ag_cho_solve(const ag_array *factor, const ag_array *b,
                              const ag_hermitian_options *options, ag_array **out, ag_array **info);

/* Real eigenvalues, rising, and orthonormal eigenvectors as columns. NumPy's eigvalsh is this with
 * no `out_vectors`, which saves most of the work. */
AG_API ag_status ag_eigh(const ag_array *a, const ag_hermitian_options *options,
                         ag_array **out_values, ag_array **out_vectors, ag_array **info);
AG_API ag_status ag_eigvalsh(const ag_array *a, const ag_hermitian_options *options, ag_array **out,
                             ag_array **info);

/* Solves a @ v = w * (b @ v), where b is positive definite. The vectors have v^H @ b @ v = 1. */
AG_API ag_status ag_eigh_generalized(const ag_array *a, const ag_array *b,
                                     const ag_hermitian_options *options, ag_array **out_values,
                                     ag_array **out_vectors, ag_array **info);

/* General matrices, m by n, with k = min(m, n) */

typedef struct ag_qr_options {
    size_t size;
    bool complete; /* Q is (m, m) and R (m, n), in place of (m, k) and (k, n) */
} ag_qr_options;

/* With no `out_q`, only R is computed. Never waits: a matrix that is not finite gives NaN. */
AG_API ag_status ag_qr(const ag_array *a, const ag_qr_options *options, ag_array **out_q,
                       ag_array **out_r);

typedef struct ag_svd_options {
    size_t size;
    bool thin; /* U is (m, k) and Vh (k, n), in place of (m, m) and (n, n) */
} ag_svd_options;

/* a = U @ diag(s) @ Vh, with s real and falling. */
AG_API ag_status ag_svd(const ag_array *a, const ag_svd_options *options, ag_array **out_u,
                        ag_array **out_s, ag_array **out_vh, ag_array **info);
AG_API ag_status ag_svdvals(const ag_array *a, ag_array **out, ag_array **info);

/* Eigenvalues in no fixed order, and right eigenvectors of length 1 as columns. Both are complex,
 * whatever the matrix. */
AG_API ag_status ag_eig(const ag_array *a, ag_array **out_values, ag_array **out_vectors,
                        ag_array **info);
AG_API ag_status ag_eigvals(const ag_array *a, ag_array **out, ag_array **info);

/* A singular value counts as zero unless it is above both limits. */
typedef struct ag_rank_options {
    size_t size;
    /* A share of the largest. Default: 0 if there is an `atol`, else max(m, n) times epsilon, up to
     * a bound that more rows do not raise. docs/linalg.md has the rules. */
    const double *rtol;
    const double *atol; /* default 0 */
    bool hermitian;     /* pinv and matrix_rank: read the lower triangle, and use ag_eigh */
    /* A limit for each matrix, in place of the one above. They broadcast with the batch. */
    const ag_array *rtols, *atols;
} ag_rank_options;

/* The shortest x that minimises |a @ x - b|; each column's squared residual, whatever the rank; the
 * int64 rank; and a's singular values. With no limits given, the rank is judged with a's columns
 * scaled alike, so that it does not depend on their units, and a column of rounding noise is left
 * out. The last three results have a's batch axes alone, and a vector b has one residual. */
AG_API ag_status ag_lstsq(const ag_array *a, const ag_array *b, const ag_rank_options *options,
                          ag_array **out, ag_array **out_residuals, ag_array **out_rank,
                          ag_array **out_s, ag_array **info);

AG_API ag_status ag_pinv(const ag_array *a, const ag_rank_options *options, ag_array **out,
                         ag_array **info);

/* As int64; 0 for a bad matrix. */
AG_API ag_status ag_matrix_rank(const ag_array *a, const ag_rank_options *options, ag_array **out,
                                ag_array **info);

/* Keeps an integer or half type unless the power is negative, which inverts. */
AG_API ag_status ag_matrix_power(const ag_array *a, int64_t power, ag_array **out, ag_array **info);

/* The matrix exponential. Waits, to learn how often to square. What is not finite gives NaN. */
AG_API ag_status ag_expm(const ag_array *a, ag_array **out);

/* Norms. None overflows or underflows on the way, and NaN gives NaN. A half type is kept. */

typedef struct ag_vector_norm_options {
    size_t size;
    const int *axes; /* default: all */
    int axis_count;
    bool keepdims;
    const double *ord; /* default 2; 0 counts what is not zero; may be negative or infinite */
} ag_vector_norm_options;

AG_API ag_status ag_vector_norm(const ag_array *x, const ag_vector_norm_options *options,
                                ag_array **out);

/* NumPy's `ord` of a matrix. The negative ones take the least in place of the greatest. */
typedef enum ag_matrix_ord {
    AG_ORD_DEFAULT = 0, /* Frobenius for a norm, and 2 for a condition number */
    AG_ORD_FROBENIUS = 1,
    AG_ORD_NUCLEAR = 2, /* the sum of the singular values */
    AG_ORD_1 = 3,       /* the greatest sum of magnitudes in a column */
    AG_ORD_2 = 4,       /* the greatest singular value */
    AG_ORD_INF = 5,     /* the greatest sum of magnitudes in a row */
    AG_ORD_MINUS_1 = 6,
    AG_ORD_MINUS_2 = 7,
    AG_ORD_MINUS_INF = 8,
} ag_matrix_ord;

typedef struct ag_matrix_norm_options {
    size_t size;
    ag_matrix_ord ord;
    bool keepdims;
} ag_matrix_norm_options;

AG_API ag_status ag_matrix_norm(const ag_array *a, const ag_matrix_norm_options *options,
                                ag_array **out);

/* The norm of a times that of its inverse: infinite where a is singular, and NaN where it is not
 * finite. For AG_ORD_2 and AG_ORD_MINUS_2 it need not be square. */
AG_API ag_status ag_cond(const ag_array *a, const ag_matrix_norm_options *options, ag_array **out);

AG_END_DECLS

#endif
