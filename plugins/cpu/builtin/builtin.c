#include "builtin.h"

ag_status builtin_module(void *device, const char *name, void **module)
{
    (void)device, (void)name, (void)module;
    return AG_DECLINED;
}

ag_status builtin_kernel_get(void *device, void *module, const char *name, void **kernel)
{
    (void)device, (void)name, (void)module, (void)kernel;
    return AG_DECLINED;
}

ag_status builtin_launch(void *queue, void *kernel, const ag_launch *launch)
{
    (void)queue, (void)kernel, (void)launch;
    return AG_DECLINED;
}
