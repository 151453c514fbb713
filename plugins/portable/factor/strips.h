/* Launching the kernels that factor large matrices by strips in registers. A factorisation takes m
 * by n matrices from strips_place, with m at least n, and declines a block that it does not suit.
 */
#ifndef FACTOR_STRIPS_H
#define FACTOR_STRIPS_H

#include "work.h"

/* Scratch for matrices that are to be factored, laid as suits the kernels that will do so; or
 * `result`, if that is not NULL and suits them too. */
ag_status strips_place(factor_work *w, int64_t rows, int64_t columns, const ag_operand *result,
                       ag_operand *x);

/* The most columns that a kind of strips takes, of a matrix with so many rows; 0 for none. */
int64_t strips_reach(const factor_work *w, factor_kind kind, int64_t m);

/* The pivots count from `first_row`. */
ag_status strips_lu(const factor_work *w, ag_operand a, ag_operand pivots, int64_t first_row,
                    int64_t m, int64_t n);

ag_status strips_qr(const factor_work *w, ag_operand a, ag_operand taus, int64_t m, int64_t n);

#endif
