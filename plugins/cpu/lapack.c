#include "maths.h"

ag_status lapack_linalg(ag_context *context, const ag_linalg_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

const char *lapack_name(void)
{
    return NULL;
}
