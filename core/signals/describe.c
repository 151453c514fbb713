#include "describe.h"

#include "core/runtime/text.h"

void describe_dct(const ag_dct_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "dct");
}

void describe_convolve(const ag_convolve_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "convolve");
}

void describe_filter(const ag_filter_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "filter");
}
