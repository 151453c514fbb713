/* Launching the kernels that hold whole matrices in local memory or in registers. Each takes a call
 * with the operands, sizes and steps that kernels/factor/factor_small.h describes, and declines if
 * the matrices do not fit. */
#ifndef FACTOR_SMALL_H
#define FACTOR_SMALL_H

#include "work.h"

ag_status small_solve(const factor_work *w, factor_call *call);
ag_status small_cholesky(const factor_work *w, factor_call *call);
ag_status small_qr(const factor_work *w, factor_call *call);

/* The largest power of two, up to `most`, whose matrices fit with any number of sides. */
int64_t small_order(const factor_work *w, int64_t most);

/* The lanes of a team that lie along rows of that length, in steps that shorten them. */
int lanes_across(int64_t lanes, int64_t columns);

#endif
