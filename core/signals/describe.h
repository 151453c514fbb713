/* Each appends a job, in words, to a step of STEP_BYTES. */
#ifndef SIGNALS_DESCRIBE_H
#define SIGNALS_DESCRIBE_H

#include "core/runtime/trace.h"

void describe_dct(const ag_dct_job *job, char *step);
void describe_convolve(const ag_convolve_job *job, char *step);
void describe_filter(const ag_filter_job *job, char *step);

#endif
