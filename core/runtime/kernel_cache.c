#include "kernel_cache.h"

#include "core/shared/hash.h"
#include "disk_cache.h"
#include "queue.h"

#include <stdlib.h>

typedef struct cached_kernel {
    struct cached_kernel *next;
    void *handle;
    char name[];
} cached_kernel;

/* Where a module has been looked for. It only ever moves down this list. */
typedef enum module_state {
    UNSOUGHT,
    NOT_PREBUILT, /* neither in the plugin nor in a pack */
    NOT_ON_DISK,
    COMPILED, /* loaded, from the disk cache or the compiler */
    PREBUILT, /* loaded, from the plugin or a pack */
} module_state;

/* How far a search goes. */
typedef enum search { READY_SPECIALISED, READY_GENERIC, ANYWHERE } search;

typedef struct cached_module {
    struct cached_module *next;
    cached_kernel *_Atomic kernels;
    pthread_mutex_t lock; /* so that threads which race for a module build it once */
    _Atomic module_state state;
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

static bool is_loaded(const cached_module *module)
{
    return module->state >= COMPILED;
}

static bool packs_may_hold(const pack_list *list, search how)
{
    for (size_t i = 0; i < list->count; i++)
        if (how != READY_SPECIALISED || list->packs[i]->recipe->expression_count > 0)
            return true;
    return false;
}

/* AG_DECLINED where it is not there. */
static ag_status load_prebuilt(device *d, const module_recipe *recipe, search how, void **handle)
{
    const ag_plugin *slots = &d->plugin->slots;
    if (d->kernels.recorder)
        return d->kernels.recorder->visit(d->kernels.recorder, recipe);
    if (recipe->builtin && slots->module_builtin) {
        ag_status status = slots->module_builtin(d->handle, recipe->builtin, handle);
        if (status != AG_DECLINED)
            return status;
    }
    if (!packs_may_hold(device_packs(d), how))
        return AG_DECLINED;
    char *source;
    TRY(recipe->write_source(recipe->key, &d->info, &source));
    digest wanted = digest_of(source, strlen(source));
    free(source); /* first, so that the code can have its pages */
    return packs_load(d, wanted, handle);
}

/* Needs the module's lock. Not finding it is no failure. */
static ag_status seek_prebuilt(device *d, cached_module *module, const module_recipe *recipe,
                               search how)
{
    if (module->state != UNSOUGHT)
        return AG_OK;
    ag_status status = load_prebuilt(d, recipe, how, &module->handle);
    if (status != AG_OK && status != AG_DECLINED)
        return status;
    module->state = status == AG_OK ? PREBUILT : NOT_PREBUILT;
    return AG_OK;
}

static ag_status load_binary(const device *d, const ag_binary *binary, void **handle)
{
    return d->plugin->slots.module_load(d->handle, binary->data, binary->bytes, handle);
}

/* `key` holds all that the code depends on. AG_DECLINED where the policy forbids compiling. */
static ag_status load_or_compile(ag_queue *queue, const char *key, const char *source,
                                 void **handle)
{
    ag_binary binary = {0};
    if (disk_cache_read(key, &binary)) {
        ag_status status = load_binary(queue->device, &binary, handle);
        binary_release(&binary);
        if (!is_refusal(status))
            return status;
    }
    if (queue->compile == AG_COMPILE_NEVER)
        return AG_DECLINED;

    const ag_device *info = queue->context.info;
    log_message(AG_LOG_DEBUG, "compiling %zu bytes of source for %s", strlen(source), info->target);
    binary = (ag_binary){0};
    TRY(queue->slots->compile(info->target, source, &binary));
    queue->kernels_compiled++;
    ag_status status = load_binary(queue->device, &binary, handle);
    if (status == AG_OK)
        disk_cache_write(key, &binary);
    binary_release(&binary);
    return status;
}

ag_status ag_device_compiler(const ag_device *info, const char **name)
{
    REQUIRE(info);
    REQUIRE(name);
    const ag_plugin *slots = &device_of(info)->plugin->slots;
    if (!slots->compile)
        return FAIL(AG_ERR_UNSUPPORTED, "the plugin %s has no compiler", info->backend);
    return slots->compiler_version(name);
}

/* Needs the module's lock. Under the policy `never` it may find nothing, which is no failure. */
static ag_status seek_compiled(ag_queue *queue, cached_module *module, const module_recipe *recipe)
{
    const ag_device *info = queue->context.info;
    const char *compiler;
    char *source;
    ag_status status = ag_device_compiler(info, &compiler);
    if (status == AG_ERR_NO_MEMORY)
        return status;
    if (status != AG_OK)
        return packs_explain_miss(queue->device, "provide the compiler: ", ag_error_message());
    TRY(recipe->write_source(recipe->key, info, &source));
    char *key = disk_cache_key(info->backend, info->target, compiler, source);
    status = key ? load_or_compile(queue, key, source, &module->handle) : FAIL_NO_MEMORY();
    free(key);
    free(source);
    if (status != AG_OK && status != AG_DECLINED)
        return status;
    module->state = status == AG_OK ? COMPILED : NOT_ON_DISK;
    return AG_OK;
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

/* Needs the module's lock, and the module loaded. */
static ag_status add_kernel(ag_queue *queue, cached_module *module, const char *name, void **handle)
{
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

/* Needs the module's lock. */
static ag_status find_locked(ag_queue *queue, cached_module *module, const module_recipe *recipe,
                             const char *name, search how, void **kernel)
{
    TRY(seek_prebuilt(queue->device, module, recipe, how));
    if (!is_loaded(module) && how != ANYWHERE)
        return AG_DECLINED;
    if (!is_loaded(module))
        TRY(seek_compiled(queue, module, recipe));
    if (!is_loaded(module))
        return packs_explain_miss(queue->device, "allow compiling: ",
                                  "the queue's policy, or ANYGPU_COMPILE, is `never`");
    return find_kernel(module, name, kernel) ? AG_OK : add_kernel(queue, module, name, kernel);
}

static ag_status find(ag_queue *queue, const module_recipe *recipe, const char *name, search how,
                      void **kernel)
{
    cached_module *module = find_or_add_module(&queue->device->kernels, recipe);
    if (!module)
        return FAIL_NO_MEMORY();
    if (find_kernel(module, name, kernel))
        return AG_OK;
    /* Without the lock, which another queue may hold for as long as it compiles. */
    if (how != ANYWHERE && module->state != UNSOUGHT && !is_loaded(module))
        return AG_DECLINED;

    pthread_mutex_lock(&module->lock);
    ag_status status = find_locked(queue, module, recipe, name, how, kernel);
    pthread_mutex_unlock(&module->lock);
    return status;
}

ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel)
{
    return find(queue_of(context), recipe, name, ANYWHERE, kernel);
}

ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, bool is_generic,
                            const char *name, void **kernel)
{
    return find(queue_of(context), recipe, name, is_generic ? READY_GENERIC : READY_SPECIALISED,
                kernel);
}

static bool has_compiler(device *d)
{
    kernel_cache *cache = &d->kernels;
    const char *name;
    if (!cache->has_sought_compiler) {
        ag_status status = ag_device_compiler(&d->info, &name);
        cache->has_compiler = status == AG_OK;
        cache->has_sought_compiler = status != AG_ERR_NO_MEMORY;
    }
    return cache->has_compiler;
}

/* A failure here shows again when the kernel is asked for. */
bool kernel_is_available(ag_context *context, const module_recipe *recipe)
{
    ag_queue *queue = queue_of(context);
    device *d = queue->device;
    cached_module *module = find_or_add_module(&d->kernels, recipe);
    if (!module)
        return false;
    if (module->state == UNSOUGHT) {
        pthread_mutex_lock(&module->lock);
        seek_prebuilt(d, module, recipe, ANYWHERE);
        pthread_mutex_unlock(&module->lock);
    }
    if (module->state == PREBUILT)
        return true;
    if (queue->compile != AG_COMPILE_NEVER)
        return has_compiler(d);

    /* Forms may round differently, so where packs can serve, a cache does not decide the form. */
    if (device_packs(d)->has_generic)
        return false;
    if (module->state == NOT_PREBUILT && has_compiler(d)) {
        pthread_mutex_lock(&module->lock);
        if (!is_loaded(module))
            seek_compiled(queue, module, recipe);
        pthread_mutex_unlock(&module->lock);
    }
    return is_loaded(module);
}

void kernel_cache_after_fork(kernel_cache *cache)
{
    for (size_t i = 0; i < KERNEL_CACHE_BUCKETS; i++)
        for (cached_module *module = cache->buckets[i]; module; module = module->next)
            pthread_mutex_init(&module->lock, NULL);
}

void kernel_cache_forget(kernel_cache *cache)
{
    for (size_t i = 0; i < KERNEL_CACHE_BUCKETS; i++) {
        for (cached_module *module = cache->buckets[i], *next; module; module = next) {
            for (cached_kernel *kernel = module->kernels, *later; kernel; kernel = later) {
                later = kernel->next;
                free(kernel);
            }
            next = module->next;
            pthread_mutex_destroy(&module->lock);
            free(module);
        }
    }
}
