/* The user's own kernels, as portable_tables has them. */
#ifndef PORTABLE_USER_H
#define PORTABLE_USER_H

#include "core/shared/portable_abi.h"

/* Before a kernel's name, this names what a plugin launches. */
#define USER_ENTRY_PREFIX "ag_entry_"

module_recipe user_module(const char *text);
ag_status user_read(const char *text, const char *name, user_kernel *kernel);
ag_status user_build(ag_context *context, const char *text, user_kernel *kernel);
ag_status user_launch(ag_context *context, const user_kernel *kernel, const int64_t *shape,
                      const user_argument *arguments);

#endif
