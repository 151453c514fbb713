#include "plugins/portable/families.h"

ag_status portable_factor(ag_context *context, const ag_linalg_job *job)
{
    (void)context, (void)job;
    return AG_DECLINED;
}

bool factor_is_preferred(const ag_device *device, const ag_linalg_job *job)
{
    (void)device, (void)job;
    return false;
}

ag_status factor_modules(module_visitor *visitor)
{
    (void)visitor;
    return AG_OK;
}
