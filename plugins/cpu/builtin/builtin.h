/* The baseline portable kernels, built in as host C: their halves of the kernel slots. */
#ifndef CPU_BUILTIN_H
#define CPU_BUILTIN_H

#include <anygpu/plugin.h>

ag_status builtin_module(const char *name, void **module);
ag_status builtin_kernel_get(void *module, const char *name, void **kernel);
ag_status builtin_launch(void *kernel, const ag_launch *launch);

#endif
