/* Simplifying a job's axes, so that no plugin has to. */
#ifndef BASE_SIMPLIFY_H
#define BASE_SIMPLIFY_H

#include <anygpu/plugin.h>

/* Gives the job the axes that jobs.h promises. `inputs` are the job's own, and are changed too. */
void simplify_elementwise(ag_elementwise_job *job, ag_operand *inputs);

/* Also makes one tall product of a batch that shares its b, where the rows are evenly spaced. */
void simplify_matmul(ag_matmul_job *job);

#endif
