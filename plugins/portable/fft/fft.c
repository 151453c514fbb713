#include "plugins/portable/families.h"

ag_status portable_fft(ag_context *context, const ag_fft_job *job)
{
    (void)context;
    (void)job;
    return AG_DECLINED;
}

void portable_fft_trim(ag_context *context)
{
    (void)context;
}
