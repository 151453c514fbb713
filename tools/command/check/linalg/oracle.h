/* Reference answers in long double, for results that no residual can judge. */
#ifndef CHECK_LINALG_ORACLE_H
#define CHECK_LINALG_ORACLE_H

#include "matrix.h"

typedef struct inversion {
    bool is_singular; /* exactly; the rest is then unset */
    matrix inverse;
    value sign; /* of the determinant */
    real log_abs;
} inversion;

inversion invert(checker *c, matrix a);

/* The lower factor of a positive definite matrix. */
matrix cholesky_factor(checker *c, matrix a);

/* Falling, and followed by a zero. */
const real *singular_values(checker *c, matrix a);

/* Rising, of a Hermitian matrix. */
const real *eigenvalues(checker *c, matrix a);

/* Takes all but the `rank` largest singular values as zero. */
matrix pseudoinverse(checker *c, matrix a, int64_t rank);

#endif
