#include "kernel_cache.h"

#include "background.h"
#include "queue.h"

#include <stdlib.h>

typedef struct cached_kernel {
    struct cached_kernel *next;
    void *handle;
    char name[];
} cached_kernel;

/* How far a module has come. */
typedef enum module_state {
    UNSOUGHT,
    NOT_PREBUILT, /* neither in the plugin nor in a pack */
    NOT_ON_DISK,
    FAILED,   /* in the background, which does not try again */
    UNLOADED, /* compiled in the background, for a call to load */
    COMPILED, /* loaded, from the disk cache or the compiler */
    PREBUILT, /* loaded, from the plugin or a pack */
} module_state;

typedef struct cached_module {
    struct cached_module *next;
    cached_kernel *_Atomic kernels;
    pthread_mutex_t lock; /* so that threads which race for a module build it once */
    _Atomic module_state state;
    bool is_uncounted; /* compiled, but in no queue's count yet */
    ag_binary code;    /* while it is UNLOADED */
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

static cached_module *_Atomic *bucket_of(kernel_cache *cache, const module_recipe *recipe)
{
    return &cache->buckets[recipe_hash(recipe) % KERNEL_CACHE_BUCKETS];
}

static cached_module *find_or_add_module(kernel_cache *cache, const module_recipe *recipe)
{
    cached_module *_Atomic *bucket = bucket_of(cache, recipe);
    cached_module *first = atomic_load_explicit(bucket, memory_order_acquire);
    cached_module *found = find_module(first, recipe);
    if (found)
        return found;

    cached_module *added = calloc(1, sizeof *added + recipe->key_bytes);
    if (!added)
        return NULL;
    pthread_mutex_init(&added->lock, NULL);
    memcpy(added->key, recipe->key, recipe->key_bytes);
    added->recipe =
        (module_recipe){added->key, recipe->key_bytes, recipe->write_source, NULL, NULL};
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

static bool packs_hold_expressions(const pack_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->packs[i]->recipe->expression_count > 0)
            return true;
    return false;
}

/* AG_DECLINED where it is not there. */
static ag_status load_prebuilt(device *d, const module_recipe *recipe, void **handle)
{
    const ag_plugin *slots = &d->plugin->slots;
    if (d->kernels.recorder)
        return d->kernels.recorder->visit(d->kernels.recorder, recipe);
    if (recipe->builtin && slots->module_builtin) {
        ag_status status = slots->module_builtin(d->handle, recipe->builtin, handle);
        if (status != AG_DECLINED)
            return status;
    }
    if (device_packs(d)->count == 0)
        return AG_DECLINED;
    char *source;
    TRY(recipe->write_source(recipe->key, &d->info, &source));
    digest wanted = digest_of(source, strlen(source));
    free(source); /* first, so that the code can have its pages */
    return packs_load(d, wanted, handle);
}

/* Needs the module's lock. Not finding it is no failure. */
static ag_status seek_prebuilt(device *d, cached_module *module, const module_recipe *recipe)
{
    if (module->state != UNSOUGHT)
        return AG_OK;
    ag_status status = load_prebuilt(d, recipe, &module->handle);
    if (status != AG_OK && status != AG_DECLINED)
        return status;
    module->state = status == AG_OK ? PREBUILT : NOT_PREBUILT;
    return AG_OK;
}

/* Needs the module's lock, and the module UNLOADED. */
static ag_status load_code(const device *d, cached_module *module)
{
    ag_status status = module_load_binary(d, &module->code, &module->handle);
    module->state = status == AG_OK ? COMPILED : is_refusal(status) ? FAILED : NOT_PREBUILT;
    return status;
}

typedef enum build_step { READ_CACHE = 1, COMPILE = 2 } build_step;

/* Needs the module's lock. Leaves it loaded from the disk cache, or UNLOADED from the compiler.
 * Finding nothing is no failure. */
static ag_status seek_code(device *d, cached_module *module, const module_recipe *recipe,
                           unsigned steps)
{
    if (module->state >= UNLOADED)
        return AG_OK;
    module_text text;
    module_state reached = COMPILED;
    ag_status status = module_text_write(d, recipe, NULL, &text);
    if (status == AG_OK)
        status = steps & READ_CACHE ? module_load_cached(d, &text, &module->handle) : AG_DECLINED;
    if (status == AG_DECLINED) {
        reached = steps & COMPILE ? UNLOADED : NOT_ON_DISK;
        status = steps & COMPILE ? module_compile(d, &text, &module->code) : AG_OK;
    }
    free(text.key);
    TRY(status);
    module->is_uncounted = reached == UNLOADED;
    module->state = reached;
    return AG_OK;
}

/* Whether that compiler's code gives the bits of the generic kernels that run until it is ready. */
static bool agrees_with_packs(const device *d, const module_recipe *recipe, const char *compiler)
{
    return !recipe->rounds_by_compiler || !packs_differ_from_compiler(d, compiler) ||
           !recipe->rounds_by_compiler(recipe->key);
}

/* The program may destroy a context of its own once it has released its queues there, so only a
 * call may load code into one. */
void kernel_build_module(device *d, const module_recipe *recipe)
{
    cached_module *module = find_or_add_module(&d->kernels, recipe);
    if (!module)
        return;
    bool may_load = d == &d->plugin->devices[d->index];
    pthread_mutex_lock(&module->lock);
    if (module->state == UNSOUGHT)
        module->state = NOT_PREBUILT;
    if (module->state < FAILED && !agrees_with_packs(d, recipe, d->kernels.compiler.version))
        module->state = FAILED;
    if (module->state != FAILED) {
        ag_status status = seek_code(d, module, recipe, may_load ? READ_CACHE | COMPILE : COMPILE);
        if (status == AG_OK && module->state == UNLOADED && may_load)
            status = load_code(d, module);
        if (status != AG_OK && status != AG_ERR_NO_MEMORY)
            module->state = FAILED;
    }
    pthread_mutex_unlock(&module->lock);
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
    queue->kernels_compiled += module->is_uncounted;
    module->is_uncounted = false;
    return AG_OK;
}

/* Needs the module's lock. AG_DECLINED where it has no code. */
static ag_status take_kernel(ag_queue *queue, cached_module *module, const char *name,
                             void **kernel)
{
    if (module->state == UNLOADED)
        TRY(load_code(queue->device, module));
    if (!is_loaded(module))
        return AG_DECLINED;
    return find_kernel(module, name, kernel) ? AG_OK : add_kernel(queue, module, name, kernel);
}

/* Needs the module's lock. */
static ag_status build_kernel(ag_queue *queue, cached_module *module, const module_recipe *recipe,
                              const char *name, void **kernel)
{
    unsigned steps = queue->compile == AG_COMPILE_NEVER ? READ_CACHE : READ_CACHE | COMPILE;
    TRY(seek_prebuilt(queue->device, module, recipe));
    TRY(seek_code(queue->device, module, recipe, steps));
    if (module->state < UNLOADED)
        return packs_explain_miss(queue->device, "allow compiling: ",
                                  "the queue's policy, or ANYGPU_COMPILE, is `never`");
    return take_kernel(queue, module, name, kernel);
}

/* The first module that needs a compile is left to the call itself. */
static ag_status rehearse(ag_queue *queue, cached_module *module, const module_recipe *recipe)
{
    device *d = queue->device;
    if (module->state >= NOT_ON_DISK || pthread_mutex_trylock(&module->lock) != 0)
        return REHEARSED;
    bool is_lacking = seek_prebuilt(d, module, recipe) == AG_OK &&
                      seek_code(d, module, recipe, READ_CACHE) == AG_OK &&
                      module->state == NOT_ON_DISK;
    pthread_mutex_unlock(&module->lock);
    if (is_lacking && queue->rehearsed_compiles++ > 0)
        background_build_now(d, recipe);
    return REHEARSED;
}

ag_status kernel_find(ag_context *context, const module_recipe *recipe, const char *name,
                      void **kernel)
{
    ag_queue *queue = queue_of(context);
    cached_module *module = find_or_add_module(&queue->device->kernels, recipe);
    if (!module)
        return FAIL_NO_MEMORY();
    if (queue->is_rehearsing)
        return rehearse(queue, module, recipe);
    if (find_kernel(module, name, kernel))
        return AG_OK;
    pthread_mutex_lock(&module->lock);
    ag_status status = build_kernel(queue, module, recipe, name, kernel);
    pthread_mutex_unlock(&module->lock);
    return status;
}

/* Takes the lock only while it is UNSOUGHT: later, another thread may hold it for a compile. */
static ag_status seek_prebuilt_once(device *d, cached_module *module, const module_recipe *recipe)
{
    if (module->state != UNSOUGHT)
        return AG_OK;
    pthread_mutex_lock(&module->lock);
    ag_status status = seek_prebuilt(d, module, recipe);
    pthread_mutex_unlock(&module->lock);
    return status;
}

static bool has_missed(const kernel_cache *cache, uint64_t hash)
{
    for (int way = 0; way < MISS_WAYS; way++)
        if (cache->misses[hash % MISS_ROWS][way] == hash)
            return true;
    return false;
}

/* The oldest of its row goes. A race may lose another, which only costs a second search. */
static void note_miss(kernel_cache *cache, uint64_t hash)
{
    _Atomic uint64_t *row = cache->misses[hash % MISS_ROWS];
    for (int way = 0; way < MISS_WAYS; way++)
        hash = atomic_exchange(&row[way], hash);
}

static ag_status load_cached(device *d, const module_recipe *recipe, const char *compiler,
                             void **handle)
{
    module_text text;
    ag_status status = module_text_write(d, recipe, compiler, &text);
    if (status == AG_OK)
        status = module_load_cached(d, &text, handle);
    free(text.key);
    return status;
}

/* Looks for a specialised module wherever no compiler need be opened, and adds it if it is there.
 */
static ag_status seek_specialised(ag_queue *queue, const module_recipe *recipe,
                                  cached_module **found)
{
    device *d = queue->device;
    bool is_in_packs = d->kernels.recorder || packs_hold_expressions(device_packs(d));
    bool reads_cache = queue->compile == AG_COMPILE_AUTO && queue->stand_in_depth == 0;
    const char *compiler = reads_cache ? device_likely_compiler(d) : NULL;
    if (!is_in_packs && !compiler)
        return AG_DECLINED;
    uint64_t hash = hash_word(recipe_hash(recipe), compiler != NULL);
    if (has_missed(&d->kernels, hash))
        return AG_DECLINED;

    void *handle = NULL;
    ag_status status = is_in_packs ? load_prebuilt(d, recipe, &handle) : AG_DECLINED;
    module_state reached = status == AG_OK ? PREBUILT : COMPILED;
    if (status == AG_DECLINED && compiler && agrees_with_packs(d, recipe, compiler))
        status = load_cached(d, recipe, compiler, &handle);
    if (status == AG_DECLINED)
        note_miss(&d->kernels, hash);
    TRY(status);

    cached_module *module = *found = find_or_add_module(&d->kernels, recipe);
    if (!module)
        return FAIL_NO_MEMORY();
    pthread_mutex_lock(&module->lock);
    if (module->state < UNLOADED) {
        module->handle = handle;
        module->state = reached;
    }
    pthread_mutex_unlock(&module->lock);
    return AG_OK;
}

ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe, bool is_generic,
                            const char *name, void **kernel)
{
    ag_queue *queue = queue_of(context);
    kernel_cache *cache = &queue->device->kernels;
    cached_module *module = is_generic ? find_or_add_module(cache, recipe)
                                       : find_module(*bucket_of(cache, recipe), recipe);
    if (is_generic)
        TRY(module ? seek_prebuilt_once(queue->device, module, recipe) : FAIL_NO_MEMORY());
    else if (!module)
        TRY(seek_specialised(queue, recipe, &module));
    if (module->state < UNLOADED)
        return AG_DECLINED;
    if (queue->is_rehearsing && !is_generic)
        return REHEARSED;
    if (find_kernel(module, name, kernel))
        return AG_OK;
    if (is_loaded(module))
        pthread_mutex_lock(&module->lock);
    else if (pthread_mutex_trylock(&module->lock) != 0)
        return AG_DECLINED; /* it is being loaded, and a driver may compile as it does that */
    ag_status status = take_kernel(queue, module, name, kernel);
    pthread_mutex_unlock(&module->lock);
    return module->state == FAILED ? AG_DECLINED : status;
}

void kernel_note_lack(ag_context *context, const module_recipe *recipe, double seconds)
{
    ag_queue *queue = queue_of(context);
    device *d = queue->device;
    if (queue->compile != AG_COMPILE_AUTO || queue->stand_in_depth || queue->is_rehearsing ||
        d->kernels.compiler.is_absent)
        return;
    const cached_module *module = find_module(*bucket_of(&d->kernels, recipe), recipe);
    queue->lacks_kernel |= !module || module->state != FAILED;
    if (!module || module->state < FAILED)
        background_note_call(d, recipe, seconds);
}

/* A failure here shows again when the kernel is asked for. */
bool kernel_is_available(ag_context *context, const module_recipe *recipe)
{
    const ag_queue *queue = queue_of(context);
    device *d = queue->device;
    cached_module *module = find_or_add_module(&d->kernels, recipe);
    if (!module)
        return false;
    seek_prebuilt_once(d, module, recipe);
    if (module->state == PREBUILT)
        return true;
    if (queue->compile != AG_COMPILE_NEVER)
        return device_has_compiler(d) && agrees_with_packs(d, recipe, d->kernels.compiler.version);

    /* Forms may round differently, so where packs can serve, a cache does not decide the form. */
    if (device_has_generic_pack(d))
        return false;
    if (module->state == NOT_PREBUILT && device_has_compiler(d)) {
        pthread_mutex_lock(&module->lock);
        seek_code(d, module, recipe, READ_CACHE);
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
