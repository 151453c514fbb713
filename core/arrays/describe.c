#include "describe.h"

#include "core/runtime/text.h"

void describe_scan(const ag_scan_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "scan");
}

void describe_sort(const ag_sort_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "sort");
}

void describe_search(const ag_search_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "search");
}

void describe_gather(const ag_gather_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "gather");
}

void describe_count(const ag_count_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "count");
}

void describe_random(const ag_random_job *job, char *step)
{
    (void)job;
    text_append(step, STEP_BYTES, "random");
}
