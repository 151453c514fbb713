/* Python's operators on plain numbers, computed on the host by Python's rules. */
#ifndef OPS_FOLD_H
#define OPS_FOLD_H

#include "table/value.h"

/* `op` is the operation that the operator has on arrays. */
ag_status fold_unary(ag_op op, const value *x, value *result);
ag_status fold_binary(ag_op op, const value *a, const value *b, value *result);

/* Either of them, as a number_fold_fn. */
bool fold_again(ag_op op, const ag_number *a, const ag_number *b, ag_number *result);

#endif
