/* Which trials a routine gets. */
#ifndef CHECK_LINALG_PLAN_H
#define CHECK_LINALG_PLAN_H

#include "trial.h"

void try_routine(checker *c, const routine *r);

#endif
