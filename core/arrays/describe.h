/* Each appends a job, in words, to a step of STEP_BYTES. */
#ifndef ARRAYS_DESCRIBE_H
#define ARRAYS_DESCRIBE_H

#include "core/runtime/trace.h"

void describe_scan(const ag_scan_job *job, char *step);
void describe_sort(const ag_sort_job *job, char *step);
void describe_search(const ag_search_job *job, char *step);
void describe_gather(const ag_gather_job *job, char *step);
void describe_count(const ag_count_job *job, char *step);
void describe_random(const ag_random_job *job, char *step);

#endif
