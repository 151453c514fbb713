/* A device's loaded kernels, shared by its queues. It only grows, so finding one takes no lock. */
#ifndef RUNTIME_KERNEL_CACHE_H
#define RUNTIME_KERNEL_CACHE_H

#include "compile.h"
#include "core/shared/hash.h"

enum { KERNEL_CACHE_BUCKETS = 1024, MISS_ROWS = 256, MISS_WAYS = 8 };

/* Starts zeroed. */
typedef struct kernel_cache {
    struct cached_module *_Atomic buckets[KERNEL_CACHE_BUCKETS];
    /* Hashes of specialised modules that were lately not ready. They get no place in the buckets,
     * which would then grow with every new expression. */
    _Atomic uint64_t misses[MISS_ROWS][MISS_WAYS];
    compiler_state compiler;
    module_visitor *recorder; /* is shown each module, in place of loading it */
} kernel_cache;

/* What ends a step in a rehearsal (see ag_queue), in place of a kernel or its launch. */
#define REHEARSED AG_ERR_UNSUPPORTED

static inline uint64_t recipe_hash(const module_recipe *recipe)
{
    return hash_bytes((uintptr_t)recipe->write_source, recipe->key, recipe->key_bytes);
}

/* As portable_services has it. */
ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel);
ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, bool is_generic,
                            const char *name, void **kernel);
bool kernel_is_available(ag_context *context, const module_recipe *recipe);
void kernel_note_lack(ag_context *context, const module_recipe *recipe, double seconds);

/* For a background thread: builds a module that is in no pack, once the compiler is open. A failure
 * is only logged. */
void kernel_build_module(struct device *d, const module_recipe *recipe);

/* In a forked child: lets go of the modules that other threads were building. */
void kernel_cache_after_fork(kernel_cache *cache);

/* Frees a cache that has a recorder, and so has loaded nothing. */
void kernel_cache_forget(kernel_cache *cache);

#endif
