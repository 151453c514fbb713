/* The eigenpairs of a condensed form, on the device with no wait. For a bidiagonal B they are those
 * of Golub and Kahan's matrix of twice the order, which has zeros on its diagonal and B's elements
 * beside it. Only its higher half are found: the values are B's singular values, and in each vector
 * the entries of B's right and left singular vectors alternate. */
#ifndef EIGEN_TRIDIAGONAL_H
#define EIGEN_TRIDIAGONAL_H

#include "condense.h"

/* Writes the values, rising, to a real row. Unless `vectors` is NULL, sets it to the real
 * eigenvectors, as columns, which stay on the bench. */
ag_status tridiagonal_solve(workbench *bench, const condensed *c, matrices values,
                            matrices *vectors);

#endif
