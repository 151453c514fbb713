#include "oracle.h"

#include <stdlib.h>

/* [a, I] */
static matrix beside_identity(checker *c, matrix a)
{
    matrix both = zero_matrix(c, a.rows, a.columns + a.rows);
    EACH_ENTRY (both, i, j)
        AT(both, i, j) = j < a.columns ? AT(a, i, j) : j - a.columns == i;
    return both;
}

/* Makes column k of `work` that of the identity, by row operations. */
static void eliminate(matrix work, int64_t k)
{
    value reciprocal = 1 / AT(work, k, k);
    for (int64_t j = k; j < work.columns; j++)
        AT(work, k, j) *= reciprocal;
    for (int64_t i = 0; i < work.rows; i++) {
        value factor = AT(work, i, k);
        for (int64_t j = k; i != k && factor != 0 && j < work.columns; j++)
            AT(work, i, j) -= factor * AT(work, k, j);
    }
}

/* Gauss-Jordan elimination of [a, I], with partial pivoting. */
inversion invert(checker *c, matrix a)
{
    int64_t n = a.rows;
    matrix work = beside_identity(c, a);
    inversion found = {.inverse = zero_matrix(c, n, n), .sign = 1};
    for (int64_t k = 0; k < n; k++) {
        int64_t best = k;
        for (int64_t i = k; i < n; i++)
            best = abs_squared(AT(work, i, k)) > abs_squared(AT(work, best, k)) ? i : best;
        value pivot = AT(work, best, k);
        if (pivot == 0)
            return (inversion){.is_singular = true};
        found.sign *= (best == k ? 1 : -1) * pivot / cabsl(pivot);
        found.log_abs += logl(cabsl(pivot));
        swap_rows(work, k, best);
        eliminate(work, k);
    }
    EACH_ENTRY (a, i, j)
        AT(found.inverse, i, j) = AT(work, i, n + j);
    return found;
}

matrix cholesky_factor(checker *c, matrix a)
{
    matrix l = triangle(c, a, false);
    EACH_ENTRY (l, i, j) {
        for (int64_t k = 0; k < j && j <= i; k++)
            AT(l, i, j) -= AT(l, i, k) * conjl(AT(l, j, k));
        if (j <= i)
            AT(l, i, j) = j < i ? AT(l, i, j) / creall(AT(l, j, j)) : sqrtl(creall(AT(l, i, i)));
    }
    return l;
}

/* Rotates two rows so that their first `length` entries are orthogonal, unless they are so already
 * or one's square is below `floor`. Returns whether it did. */
static bool rotate(matrix work, int64_t length, real floor, value *x, value *y)
{
    real xx = 0, yy = 0;
    value xy = 0;
    for (int64_t k = 0; k < length; k++) {
        xx += abs_squared(x[k]);
        yy += abs_squared(y[k]);
        xy += x[k] * conjl(y[k]);
    }
    real size = sqrtl(abs_squared(xy));
    if (xx <= floor || yy <= floor || size <= 16 * LDBL_EPSILON * sqrtl(xx) * sqrtl(yy))
        return false;
    real zeta = (yy - xx) / (2 * size);
    real tangent = copysignl(1, zeta) / (fabsl(zeta) + sqrtl(1 + zeta * zeta));
    real cosine = 1 / sqrtl(1 + tangent * tangent);
    value sine = cosine * tangent / size * xy;
    for (int64_t k = 0; k < work.columns; k++) {
        value old = x[k];
        x[k] = cosine * old - sine * y[k];
        y[k] = conjl(sine) * old + cosine * y[k];
    }
    return true;
}

/* One-sided Jacobi. The entries after the first `length` of each row only follow along. */
static void orthogonalise_rows(checker *c, matrix work, int64_t length)
{
    enum { MAX_SWEEPS = 60 };
    real floor = powl(LDBL_EPSILON * frobenius_norm(corner(c, work, work.rows, length)), 2);
    bool has_changed = true;
    for (int sweep = 0; has_changed && sweep < MAX_SWEEPS; sweep++) {
        has_changed = false;
        for (int64_t p = 0; p < work.rows; p++)
            for (int64_t q = p + 1; q < work.rows; q++)
                has_changed |= rotate(work, length, floor, &AT(work, p, 0), &AT(work, q, 0));
    }
    expect(c, !has_changed, "the reference did not converge");
}

static real row_length(matrix a, int64_t row, int64_t length)
{
    return frobenius_norm((matrix){1, length, &AT(a, row, 0)});
}

static int falling(const void *a, const void *b)
{
    return (*(const real *)a < *(const real *)b) - (*(const real *)a > *(const real *)b);
}

static real *sorted_lengths(checker *c, matrix work, int64_t length)
{
    real *lengths = allocate(c, work.rows + 1, sizeof *lengths);
    for (int64_t i = 0; i < work.rows; i++)
        lengths[i] = row_length(work, i, length);
    qsort(lengths, work.rows, sizeof *lengths, falling);
    return lengths;
}

const real *singular_values(checker *c, matrix a)
{
    matrix work = a.rows > a.columns ? transposed(c, a) : scaled(c, a, 1);
    orthogonalise_rows(c, work, work.columns);
    return sorted_lengths(c, work, work.columns);
}

/* shift - a has no negative eigenvalue, so they are its singular values. */
const real *eigenvalues(checker *c, matrix a)
{
    real shift = one_norm(a), *values = allocate(c, a.rows, sizeof *values);
    const real *gaps = singular_values(c, difference(c, scaled(c, identity(c, a.rows), shift), a));
    for (int64_t i = 0; i < a.rows; i++)
        values[i] = shift - gaps[i];
    return values;
}

/* Rotations take [a, I] to [S V^H, U^H]. */
matrix pseudoinverse(checker *c, matrix a, int64_t rank)
{
    if (a.rows > a.columns)
        return adjoint(c, pseudoinverse(c, adjoint(c, a), rank));
    int64_t n = a.columns;
    matrix work = beside_identity(c, a), inverse = zero_matrix(c, n, a.rows);
    orthogonalise_rows(c, work, n);
    const real *lengths = sorted_lengths(c, work, n);
    for (int64_t k = 0; rank > 0 && k < a.rows; k++) {
        real length = row_length(work, k, n);
        if (length >= lengths[rank - 1])
            EACH_ENTRY (inverse, i, j)
                AT(inverse, i, j) += conjl(AT(work, k, i)) * AT(work, k, n + j) / (length * length);
    }
    return inverse;
}
