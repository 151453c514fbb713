/* A device's loaded kernels, shared by its queues. It only grows, so finding one takes no lock. */
#ifndef RUNTIME_KERNEL_CACHE_H
#define RUNTIME_KERNEL_CACHE_H

#include "core/shared/portable_abi.h"

enum { KERNEL_CACHE_BUCKETS = 1024 };

/* Starts zeroed. */
typedef struct kernel_cache {
    struct cached_module *_Atomic buckets[KERNEL_CACHE_BUCKETS];
    _Atomic bool has_sought_compiler, has_compiler;
    module_visitor *recorder; /* is shown each module, in place of loading it */
} kernel_cache;

/* As portable_services has it. */
ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel);
ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, bool is_generic,
                            const char *name, void **kernel);
bool kernel_is_available(ag_context *context, const module_recipe *recipe);

/* In a forked child: lets go of the modules that other threads were building. */
void kernel_cache_after_fork(kernel_cache *cache);

/* Frees a cache that has a recorder, and so has loaded nothing. */
void kernel_cache_forget(kernel_cache *cache);

/* Whether module_load's status is a verdict on the code, and not a lack of memory or of disk. */
static inline bool is_refusal(ag_status status)
{
    return status != AG_OK && status != AG_ERR_NO_MEMORY && status != AG_ERR_FILE;
}

#endif
