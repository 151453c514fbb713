/* A device's loaded kernels, shared by its queues. It only grows, so finding one takes no lock. */
#ifndef RUNTIME_KERNEL_CACHE_H
#define RUNTIME_KERNEL_CACHE_H

#include "portable_abi.h"

enum { KERNEL_CACHE_BUCKETS = 1024 };

/* Starts zeroed. */
typedef struct kernel_cache {
    struct cached_module *_Atomic buckets[KERNEL_CACHE_BUCKETS];
} kernel_cache;

/* As portable_services has it. */
ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel);
ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, const char *name,
                            void **kernel);
bool kernel_is_available(ag_context *context, const module_recipe *recipe);

#endif
