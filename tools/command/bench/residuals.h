/* Checks a real factorisation in quadratic time, by what both sides do to one random vector. */
#ifndef BENCH_RESIDUALS_H
#define BENCH_RESIDUALS_H

#include "cases.h"

enum { RESIDUAL_LIMIT = 30 }; /* in units of n epsilon */

/* Of one matrix of the batch. */
ag_status residual_of(const operands *o, ag_array *const *out, int64_t which, double *residual);

/* Each gives a relative error. */
typedef struct factors factors;
double inv_residual(const factors *f);
double solve_residual(const factors *f);
double cholesky_residual(const factors *f);
double qr_residual(const factors *f);
double eigh_residual(const factors *f);
double svd_residual(const factors *f);

#endif
