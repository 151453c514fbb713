#include "arrays.h"

ag_status portable_scan(ag_context *context, const ag_scan_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_sort(ag_context *context, const ag_sort_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_search(ag_context *context, const ag_search_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_gather(ag_context *context, const ag_gather_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_count(ag_context *context, const ag_count_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_random(ag_context *context, const ag_random_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status arrays_modules(module_visitor *visitor)
{
    (void)visitor;
    return AG_OK;
}
