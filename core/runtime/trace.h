/* Describing a step to the trace function of a queue that has one. */
#ifndef RUNTIME_TRACE_H
#define RUNTIME_TRACE_H

#include <anygpu/plugin.h>

void trace_job(const ag_queue *queue, ag_domain domain, const void *job,
               const char *implementation);
void trace_copy(const ag_queue *queue, uint64_t bytes);

#endif
