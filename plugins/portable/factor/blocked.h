/* Recursive methods for matrices of any size, with their updates in matmul. They work in place,
 * check nothing, and never wait for the device. */
#ifndef FACTOR_BLOCKED_H
#define FACTOR_BLOCKED_H

#include "work.h"

/* Solves with one triangle of `a`, for the n by `sides` matrices in x. */
ag_status blocked_substitute(const factor_work *w, ag_operand a, bool upper, bool unit_diagonal,
                             ag_operand x, int64_t n, int64_t sides);

/* `pivots` is one row of int32. */
ag_status blocked_lu(factor_work *w, ag_operand a, ag_operand pivots, int64_t m, int64_t n);

/* Spoils `a`, and puts L in the lower triangle of x, and anything in the other. The diagonal is NaN
 * from the first minor on that is not positive definite. */
ag_status blocked_cholesky(const factor_work *w, ag_operand a, ag_operand x, int64_t n);

/* Whether its `a` must be x. If not, it must not. */
bool blocked_cholesky_is_in_place(const factor_work *w, int64_t n);

/* Leaves R, and under it the reflectors. `taus` is one row. */
ag_status blocked_qr(factor_work *w, ag_operand a, ag_operand taus, int64_t m, int64_t n);

#endif
