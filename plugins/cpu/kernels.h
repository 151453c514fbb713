/* The kernel slots of cpu.so, which serve both built-in and compiled kernels. */
#ifndef CPU_KERNELS_H
#define CPU_KERNELS_H

#include <anygpu/plugin.h>

ag_status module_builtin(void *device, const char *name, void **module);
ag_status module_load(void *device, const void *data, size_t bytes, void **module);
ag_status kernel_get(void *device, void *module, const char *name, void **kernel);
ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch);

#endif
