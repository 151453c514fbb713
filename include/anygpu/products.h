/* Products of matrices and vectors, for every element type, batched over leading axes. */
#ifndef ANYGPU_PRODUCTS_H
#define ANYGPU_PRODUCTS_H

#include "base.h"

AG_BEGIN_DECLS

/* a @ b. Batch axes broadcast, and a vector counts as one row (a) or one column (b). */
AG_API ag_status ag_matmul(const ag_array *a, const ag_array *b, ag_array **out);

typedef struct ag_gemm_options {
    size_t size;
    const ag_number *alpha; /* default 1 */
    const ag_number *beta;  /* default 0, which never reads *out; any other value needs one */
    bool allow_tf32;        /* float32 operands may be rounded to 10 bits, for speed */
} ag_gemm_options;

/* *out = alpha * (a @ b) + beta * *out. Alpha and beta take the type of the product. */
AG_API ag_status ag_gemm(const ag_array *a, const ag_array *b, const ag_gemm_options *options,
                         ag_array **out);

/* The sum of conj(a) * b along an axis, which must be as long in both. */
AG_API ag_status ag_vecdot(const ag_array *a, const ag_array *b, int axis, ag_array **out);

/* Every product of an element of a and one of b, both flattened. */
AG_API ag_status ag_outer(const ag_array *a, const ag_array *b, ag_array **out);

/* The cross product of 3-vectors that lie along an axis of each, and of the result. */
AG_API ag_status ag_cross(const ag_array *a, const ag_array *b, int axis, ag_array **out);

/* Sums products over `count` pairs of axes; the result has a's other axes, then b's. NULL axes are
 * the last of a, and the first of b. */
AG_API ag_status ag_tensordot(const ag_array *a, const ag_array *b, int count, const int *a_axes,
                              const int *b_axes, ag_array **out);

/* NumPy's einsum of up to 63 arrays, in the order that costs least:
 * ag_einsum("ij,jk,k->i", AG_ARRAYS(a, b, x), &y) */
AG_API ag_status ag_einsum(const char *subscripts, int count, const ag_array *const *arrays,
                           ag_array **out);

/* The product of a chain of matrices, in the same way. The first and the last may be vectors. */
AG_API ag_status ag_multi_dot(int count, const ag_array *const *arrays, ag_array **out);

/* The Kronecker product; the sum of conj(a) * b, both flattened; and the sums of products over the
 * last axis of each. */
AG_API ag_status ag_kron(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_vdot(const ag_array *a, const ag_array *b, ag_array **out);
AG_API ag_status ag_inner(const ag_array *a, const ag_array *b, ag_array **out);

/* The sum of the diagonal that lies `offset` above the main one, in the last two axes. */
AG_API ag_status ag_trace(const ag_array *a, int64_t offset, ag_array **out);

AG_END_DECLS

#endif
