/* The solver's routines, on dense column-major arrays on the host. */
#ifndef STANDINS_SOLVER_MATHS_H
#define STANDINS_SOLVER_MATHS_H

#include "solver.h"

typedef enum solver_operand { ON_A, ON_B, ON_U, ON_V, ON_VALUES, SOLVER_OPERANDS } solver_operand;

bool solver_maths_open(void);

/* Returns LAPACK's info. What a routine may destroy becomes NaN. */
int solver_compute(const solver_call *call, double _Complex *const x[SOLVER_OPERANDS], int *pivots);

#endif
