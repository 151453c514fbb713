/* Launching the specialised kernels that give one group a whole triangle, of order up to 128. The
 * matrices may lie in any way. */
#ifndef FACTOR_SQUARES_H
#define FACTOR_SQUARES_H

#include "work.h"

/* The greatest order that a kind takes, within matrices of order n; 0 for none. */
int64_t squares_order(const factor_work *w, factor_kind kind, int64_t n);

/* x = L, for the call's a, which it may be. `whole_order` is what squares_order was asked about. */
ag_status square_cholesky(const factor_work *w, factor_call *call, int64_t whole_order);

/* Solves with one triangle of the call's a, by its task's `forward`, for the `sides` in x. */
ag_status square_sweep(const factor_work *w, factor_call call, bool upper);

#endif
