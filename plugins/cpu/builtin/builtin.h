/* The kernel slots of cpu.so: the baseline portable kernels, built in as host C. */
#ifndef CPU_BUILTIN_H
#define CPU_BUILTIN_H

#include <anygpu/plugin.h>

ag_status builtin_module(void *device, const char *name, void **module);
ag_status builtin_kernel_get(void *device, void *module, const char *name, void **kernel);
ag_status builtin_launch(void *queue, void *kernel, const ag_launch *launch);

#endif
