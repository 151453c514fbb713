/* The arguments of a specialised kernel, and the launches that a queue can repeat. */
#ifndef ELEMENTWISE_PARAMETERS_H
#define ELEMENTWISE_PARAMETERS_H

#include "form.h"

/* The size of ag_parameters. */
#define PARAMETER_WORDS(operands, ndim, scalars)                                                   \
    ((operands) * ((ndim) + 1) + 2 * (ndim) + sizeof(work_split) / 8 + 1 + 2 * ((scalars) + 1))

/* All of a launch but its buffers and scalars. */
typedef struct packed_launch {
    void *kernel;
    group_line line;
    int word_count;
    uint64_t *words; /* of ag_parameters, with room for the first group and the scalars */
} packed_launch;

/* parameters.c */

/* For ag_divide_short. */
uint64_t pack_divisor(uint64_t d);

/* Writes the offsets, strides and extents with which ag_parameters begins, and counts the words. */
int pack_operands(uint64_t *words, const ag_elementwise_job *job);

/* Of all its points, as in cost.h. */
double job_cost(const ag_elementwise_job *job);

/* Only a reduction needs its plan. */
ag_status launch_packed(ag_context *context, const packed_launch *launch,
                        const ag_elementwise_job *job, const planned_job *plan);
ag_status launch_specialised(ag_context *context, void *kernel, const planned_job *plan);

/* recent.c, for jobs with no reduction */

/* Does nothing for a long job, or for lack of memory. */
void remember_launch(ag_context *context, const packed_launch *launch,
                     const ag_elementwise_job *job);

/* AG_DECLINED unless a recent job differed from this one only in its buffers and scalars. */
ag_status repeat_launch(ag_context *context, const ag_elementwise_job *job);

#endif
