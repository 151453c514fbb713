#include "plugins/portable/families.h"

ag_status portable_matmul(ag_context *context, const ag_matmul_job *job)
{
    (void)context;
    (void)job;
    return AG_DECLINED;
}
