#include "signals.h"

ag_status portable_dct(ag_context *context, const ag_dct_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_convolve(ag_context *context, const ag_convolve_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status portable_filter(ag_context *context, const ag_filter_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

ag_status signals_modules(module_visitor *visitor)
{
    (void)visitor;
    return AG_OK;
}
