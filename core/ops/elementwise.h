/* What the operators share with the elementwise functions. */
#ifndef OPS_ELEMENTWISE_H
#define OPS_ELEMENTWISE_H

#include "table/call.h"

/* Both apply the ag_op that is the function's variant. */
ag_status apply_unary(call *c);
ag_status apply_binary(call *c);

#endif
