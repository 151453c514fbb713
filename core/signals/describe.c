#include "describe.h"

#include "core/runtime/shape.h"
#include "core/runtime/text.h"

void describe_dct(const ag_dct_job *job, char *step)
{
    text_append(step, STEP_BYTES, "%s type %d %s %s", job->is_sine ? "dst" : "dct", job->type,
                ag_type(job->dtype)->name,
                shape_format(AG_SHAPE(job->outer, job->length, job->inner)).text);
}

void describe_convolve(const ag_convolve_job *job, char *step)
{
    text_append(step, STEP_BYTES, "convolve %s %s with %s", ag_type(job->dtype)->name,
                shape_format(job->ndim, job->a_shape).text,
                shape_format(job->ndim, job->b_shape).text);
}

void describe_filter(const ag_filter_job *job, char *step)
{
    text_append(step, STEP_BYTES, "filter %s %s", ag_type(job->dtype)->name,
                shape_format(AG_SHAPE(job->rows, job->length)).text);
}
