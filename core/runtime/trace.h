/* Describing a step to the trace function of a queue that has one. */
#ifndef RUNTIME_TRACE_H
#define RUNTIME_TRACE_H

#include <anygpu/plugin.h>

enum { TRACE_STEP_BYTES = 512 };

/* NULL for an operation that is not worth listing, such as a cast. */
const char *trace_operation_name(ag_op op);
const char *trace_reduction_name(ag_reduction reduction);
const char *trace_distribution_name(ag_distribution distribution);

/* Appends a name, unless it is NULL, to a step's list of operations, which is cut short if long. */
void trace_list_name(char *step, const char *name, int *listed);

void trace_job(const ag_queue *queue, ag_domain domain, const void *job,
               const char *implementation);
void trace_copy(const ag_queue *queue, uint64_t bytes);

#endif
