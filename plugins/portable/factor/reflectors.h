/* Products of Householder reflectors, applied in blocks so that matmul does the work. */
#ifndef FACTOR_REFLECTORS_H
#define FACTOR_REFLECTORS_H

#include "plugins/common/host.h"

/* For each of a batch, Q = H(0) H(1) ... H(count - 1), of order `length`, with
 * H(j) = I - taus[j] v v^H. v is zero before place j and 1 there; the rest lies below the diagonal
 * in column j of `vectors`, of which nothing else is read. count is at most length, and may be 0.
 */
typedef struct reflectors {
    int64_t batch, length, count;
    ag_operand vectors; /* strides run over the batch, then rows, then columns */
    ag_operand taus;    /* and here over the batch, then the reflectors */
    bool conjugated;    /* `vectors` holds the conjugate of each v */
} reflectors;

/* c = Q c, or Q^H c if `adjoint`. c is (batch, length, columns), and overlaps nothing that is read.
 */
ag_status reflectors_apply(ag_context *context, const reflectors *q, bool adjoint,
                           const ag_operand *c, int64_t columns);

/* Writes the first columns of Q, at least `count` of them, likewise. */
ag_status reflectors_form(ag_context *context, const reflectors *q, const ag_operand *c,
                          int64_t columns);

/* How many of `count` reflectors are worth applying together. */
int64_t reflectors_per_block(int64_t count);

#endif
