#include "kernel_cache.h"

#include "disk_cache.h"
#include "hash.h"
#include "queue.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct cached_kernel {
    struct cached_kernel *next;
    void *handle;
    char name[];
} cached_kernel;

typedef struct cached_module {
    struct cached_module *next;
    cached_kernel *_Atomic kernels;
    pthread_mutex_t lock; /* so that threads which race for a module build it once */
    bool is_loaded;
    void *handle;
    module_recipe recipe; /* its key is the one below */
    char key[];
} cached_module;

static cached_module *find_module(cached_module *module, const module_recipe *recipe)
{
    for (; module; module = module->next)
        if (module->recipe.write_source == recipe->write_source &&
            module->recipe.key_bytes == recipe->key_bytes &&
            memcmp(module->key, recipe->key, recipe->key_bytes) == 0)
            break;
    return module;
}

static cached_module *find_or_add_module(kernel_cache *cache, const module_recipe *recipe)
{
    cached_module *_Atomic *bucket =
        &cache->buckets[hash_bytes(0, recipe->key, recipe->key_bytes) % KERNEL_CACHE_BUCKETS];
    cached_module *first = atomic_load_explicit(bucket, memory_order_acquire);
    cached_module *found = find_module(first, recipe);
    if (found)
        return found;

    cached_module *added = calloc(1, sizeof *added + recipe->key_bytes);
    if (!added)
        return NULL;
    pthread_mutex_init(&added->lock, NULL);
    memcpy(added->key, recipe->key, recipe->key_bytes);
    added->recipe = (module_recipe){added->key, recipe->key_bytes, recipe->write_source, NULL};
    while (!found) {
        added->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, added))
            return added;
        found = find_module(first, recipe);
    }
    free(added);
    return found;
}

static ag_status load_binary(ag_queue *queue, const ag_binary *binary, void **module)
{
    return queue->slots->module_load(queue->context.device, binary->data, binary->bytes, module);
}

static void release_binary(const ag_binary *binary)
{
    if (binary->release)
        binary->release(binary->data);
}

/* `key` holds all that the code depends on. */
static ag_status load_or_compile(ag_queue *queue, const char *key, const char *source,
                                 void **module)
{
    ag_binary binary = {0};
    if (disk_cache_read(key, &binary)) {
        ag_status status = load_binary(queue, &binary, module);
        release_binary(&binary);
        if (status == AG_OK)
            return AG_OK;
    }

    const ag_device *info = queue->context.info;
    log_message(AG_LOG_DEBUG, "compiling %zu bytes of source for %s", strlen(source), info->target);
    binary = (ag_binary){0};
    TRY(queue->slots->compile(info->target, source, &binary));
    queue->kernels_compiled++;
    ag_status status = load_binary(queue, &binary, module);
    if (status == AG_OK)
        disk_cache_write(key, &binary);
    release_binary(&binary);
    return status;
}

static ag_status load_module(ag_queue *queue, const module_recipe *recipe, void **module)
{
    const ag_plugin *slots = queue->slots;
    const ag_device *info = queue->context.info;
    if (recipe->builtin && slots->module_builtin) {
        ag_status status = slots->module_builtin(queue->context.device, recipe->builtin, module);
        if (status != AG_DECLINED)
            return status;
    }
    if (!slots->compile)
        return FAIL(AG_ERR_UNSUPPORTED, "%s has no compiler, and this kernel is not built into it",
                    info->id);

    const char *compiler;
    char *source, *key;
    TRY(slots->compiler_version(&compiler));
    TRY(recipe->write_source(recipe->key, info, &source));
    if (asprintf(&key, "%s\n%s\n%s\n%s", info->backend, info->target, compiler, source) < 0) {
        free(source);
        return FAIL_NO_MEMORY();
    }
    ag_status status = load_or_compile(queue, key, source, module);
    free(key);
    free(source);
    return status;
}

static bool find_kernel(cached_module *module, const char *name, void **handle)
{
    cached_kernel *kernel = atomic_load_explicit(&module->kernels, memory_order_acquire);
    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
    if (kernel)
        *handle = kernel->handle;
    return kernel != NULL;
}

/* Needs the module's lock. */
static ag_status add_kernel(ag_queue *queue, cached_module *module, const module_recipe *recipe,
                            const char *name, void **handle)
{
    if (!module->is_loaded)
        TRY(load_module(queue, recipe, &module->handle));
    module->is_loaded = true;

    size_t name_bytes = strlen(name) + 1;
    cached_kernel *kernel = malloc(sizeof *kernel + name_bytes);
    if (!kernel)
        return FAIL_NO_MEMORY();
    ag_status status =
        queue->slots->kernel_get(queue->context.device, module->handle, name, handle);
    if (status != AG_OK) {
        free(kernel);
        return status;
    }
    kernel->next = module->kernels;
    kernel->handle = *handle;
    memcpy(kernel->name, name, name_bytes);
    atomic_store_explicit(&module->kernels, kernel, memory_order_release);
    return AG_OK;
}

ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel)
{
    ag_queue *queue = queue_of(context);
    cached_module *module = find_or_add_module(&queue->device->kernels, recipe);
    if (!module)
        return FAIL_NO_MEMORY();
    if (find_kernel(module, name, kernel))
        return AG_OK;

    pthread_mutex_lock(&module->lock);
    ag_status status =
        find_kernel(module, name, kernel) ? AG_OK : add_kernel(queue, module, recipe, name, kernel);
    pthread_mutex_unlock(&module->lock);
    return status;
}

ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, const char *name,
                            void **kernel)
{
    cached_module *module = find_or_add_module(&queue_of(context)->device->kernels, recipe);
    if (!module)
        return FAIL_NO_MEMORY();
    return find_kernel(module, name, kernel) ? AG_OK : AG_DECLINED;
}

bool kernel_is_available(ag_context *context, const module_recipe *recipe)
{
    const ag_plugin *slots = queue_of(context)->slots;
    const char *compiler;
    return (recipe->builtin && slots->module_builtin) ||
           (slots->compile && slots->compiler_version(&compiler) == AG_OK);
}
