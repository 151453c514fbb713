/* Checks a real factorisation in quadratic time, by what both sides do to one random vector. */
#ifndef BENCH_RESIDUALS_H
#define BENCH_RESIDUALS_H

#include "cases.h"

enum { RESIDUAL_LIMIT = 30 }; /* in units of n epsilon */

/* Of one matrix of the batch. */
ag_status residual_of(const operands *o, ag_array *const *out, int64_t which, double *residual);

/* Each gives a relative error. */
typedef struct factors factors;
real inv_residual(const factors *f);
real solve_residual(const factors *f);
real cholesky_residual(const factors *f);
real qr_residual(const factors *f);
real eigh_residual(const factors *f);
real svd_residual(const factors *f);

#endif
