/* Kernels that the system's C compiler builds, which are the user's own. The functions are slots of
 * plugin.h, or their halves for such kernels. */
#ifndef CPU_COMPILED_H
#define CPU_COMPILED_H

#include "plugins/common/host.h"

/* The best target that this processor runs. */
const char *target_own(void);
ag_status target_describe(const char *target, ag_device *info);
uint32_t target_fit(const char *target, const ag_device *device);
ag_status target_names(const char **names);

/* The compiler's options for a target, ended by NULL. */
ag_status target_options(const char *target, const char *const **options);

ag_status compiler_version(const char **version);
ag_status compiler_compile(const char *target, const char *source, ag_binary *binary);

ag_status compiled_load(const void *data, size_t bytes, void **library);
ag_status compiled_kernel_get(void *library, const char *name, void **kernel);
ag_status compiled_launch(void *kernel, const ag_launch *launch);

#endif
