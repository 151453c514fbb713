/* Python's operators on plain numbers, computed on the host by Python's rules. */
#ifndef OPS_FOLD_H
#define OPS_FOLD_H

#include "table/value.h"

/* `op` is the operation that the operator has on arrays. */
ag_status fold_unary(ag_op op, const value *x, value *result);
ag_status fold_binary(ag_op op, const value *a, const value *b, value *result);

#endif
