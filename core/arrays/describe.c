#include "describe.h"

#include "core/runtime/shape.h"
#include "core/runtime/text.h"

static void describe(char *step, const char *name, ag_dtype dtype, int ndim, const int64_t *shape)
{
    text_append(step, STEP_BYTES, "%s %s %s", name, ag_type(dtype)->name,
                shape_format(ndim, shape).text);
}

void describe_scan(const ag_scan_job *job, char *step)
{
    describe(step, job->combine == AG_REDUCE_ADD ? "cumsum" : "cumprod", job->dtype,
             AG_SHAPE(job->outer, job->length, job->inner));
}

void describe_sort(const ag_sort_job *job, char *step)
{
    describe(step, job->positions.buffer ? "argsort" : "sort", job->dtype,
             AG_SHAPE(job->rows, job->length));
}

void describe_search(const ag_search_job *job, char *step)
{
    describe(step, "searchsorted", job->dtype, AG_SHAPE(job->count));
}

void describe_gather(const ag_gather_job *job, char *step)
{
    describe(step, "take", job->source.dtype, job->ndim, job->shape);
}

void describe_count(const ag_count_job *job, char *step)
{
    describe(step, "bincount", job->dtype, AG_SHAPE(job->bins));
}

void describe_random(const ag_random_job *job, char *step)
{
    static const char names[][9] = {"uniform", "normal", "integers"};
    describe(step, names[job->distribution], job->dtype, AG_SHAPE(job->count));
}
