/* What this machine offers the interpreter. */
#ifndef CPU_MACHINE_H
#define CPU_MACHINE_H

#include "loops.h"

/* The loops for the best instruction set that the processor has and ANYGPU_DISABLE allows. */
const loop_set *machine_loops(void);

/* libmvec's form of an operation, to suit those loops; NULL where there is none. */
vector_fn *machine_vector_function(ag_op op, ag_dtype dtype);

/* The rough cost of an operation on one element, where an addition costs 1. */
int machine_cost(ag_op op, ag_dtype dtype);

#endif
