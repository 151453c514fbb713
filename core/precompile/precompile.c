/* From a recipe to the sources of its modules, and from those to a pack. */
#include "core/loader/plugins.h"
#include "core/packs/format.h"
#include "core/packs/lz4.h"
#include "core/runtime/disk_cache.h"
#include "dry_run.h"

#include <stdlib.h>

typedef struct build {
    module_visitor visitor; /* first, so that the visitor is the build */
    ag_pack_recipe recipe;
    plugin *backend;
    ag_device target;
    const char *compiler;
    char **sources;
    pack_module *modules;
    size_t count;
} build;

/* Settings may follow a target's name, as in gfx90a:xnack-. */
static bool lists_target(const char *list, const char *target)
{
    for (size_t length; *list; list += length + strspn(list + length, " ")) {
        length = strcspn(list, " ");
        if (length == strcspn(target, ":") && memcmp(list, target, length) == 0)
            return true;
    }
    return false;
}

static const ag_device *find_device(const plugin *p, const char *target)
{
    for (uint32_t i = 0; i < p->device_count; i++)
        if (strcmp(p->devices[i].info.target, target) == 0)
            return &p->devices[i].info;
    return NULL;
}

static ag_status start_driver(plugin *p)
{
    plugin_list *list;
    TRY(plugins_enter(&list));
    plugin_open(p);
    return plugins_leave(p->lacked_memory ? FAIL_NO_MEMORY() : AG_OK);
}

/* A driver may bring a compiler of its own. */
static ag_status list_targets(plugin *p, const char **names)
{
    ag_status status = p->slots.target_names(names);
    if (status != AG_ERR_UNSUPPORTED)
        return status;
    TRY(start_driver(p));
    return p->slots.target_names(names);
}

static ag_status describe_present(plugin *p, const char *target, const char *names, ag_device *info)
{
    TRY(start_driver(p));
    const ag_device *present = find_device(p, target);
    if (!present)
        return FAIL(AG_ERR_ARGUMENT, "%s cannot build for '%.200s'; its targets are %s", p->name,
                    target, names ? names : "those of its devices, which `anygpu devices` shows");
    *info = *present;
    return device_open(device_of(present));
}

/* No driver is started for a target that the compiler lists. */
static ag_status describe_target(plugin *p, const char *target, ag_device *info)
{
    const ag_plugin *slots = &p->slots;
    const char *names = NULL;
    if (slots->target_names && slots->target_describe)
        TRY(list_targets(p, &names));
    if (names && lists_target(names, target))
        return slots->target_describe(target, info);
    return describe_present(p, target, names, info);
}

static ag_status begin(build *b, const ag_pack_recipe *recipe)
{
    REQUIRE(recipe);
    TRY(options_read(recipe, &b->recipe, sizeof b->recipe));
    recipe = &b->recipe;
    REQUIRE(recipe->backend);
    REQUIRE(recipe->target);
    if (recipe->expression_count)
        REQUIRE(recipe->expressions);
    for (size_t i = 0; i < recipe->kernel_source_count; i++)
        REQUIRE(recipe->kernel_sources && recipe->kernel_sources[i]);
    TRY(plugin_load(recipe->backend, &b->backend));
    if (!b->backend->slots.compile)
        return FAIL(AG_ERR_UNSUPPORTED, "%s has no compiler, so it has no packs", recipe->backend);
    TRY(describe_target(b->backend, recipe->target, &b->target));
    if (b->target.dialect == AG_DIALECT_NONE || (unsigned)b->target.dialect > AG_DIALECT_OPENCL)
        return FAIL(AG_ERR_UNSUPPORTED, "%s names no dialect that anygpu knows", recipe->backend);
    return b->backend->slots.compiler_version(&b->compiler);
}

/* Takes over the source, unless it fails. */
static ag_status add_source(build *b, char *source, digest sum)
{
    char **sources = realloc(b->sources, (b->count + 1) * sizeof *sources);
    if (sources)
        b->sources = sources;
    pack_module *modules = sources ? realloc(b->modules, (b->count + 1) * sizeof *modules) : NULL;
    if (!modules)
        return FAIL_NO_MEMORY();
    b->modules = modules;
    sources[b->count] = source;
    modules[b->count++] = (pack_module){.source = sum};
    return AG_OK;
}

static ag_status add_module(module_visitor *visitor, const module_recipe *recipe)
{
    build *b = (build *)visitor;
    char *source;
    TRY(recipe->write_source(recipe->key, &b->target, &source));
    digest sum = digest_of(source, strlen(source));
    bool is_new = true;
    for (size_t i = 0; i < b->count; i++)
        is_new &= !digest_equal(b->modules[i].source, sum);
    ag_status status = is_new ? add_source(b, source, sum) : AG_OK;
    if (!is_new || status != AG_OK)
        free(source);
    return status;
}

static ag_status list_user_kernels(build *b, const portable_tables *portable)
{
    for (size_t i = 0; i < b->recipe.kernel_source_count; i++) {
        module_recipe module = portable->user_module(b->recipe.kernel_sources[i]);
        ag_status status = add_module(&b->visitor, &module);
        if (status != AG_OK)
            return FAIL(status, "kernel source %zu of the pack: %s", i + 1, ag_error_message());
    }
    return AG_OK;
}

/* Lists the sources of the modules. */
static ag_status list_sources(build *b)
{
    b->target.size = sizeof b->target;
    b->target.id = b->recipe.target;
    b->target.backend = b->recipe.backend = b->backend->name;
    const portable_tables *portable = portable_open();
    if (!portable)
        return FAIL(AG_ERR_UNSUPPORTED, "%s", portable_failure());
    b->visitor = (module_visitor){&b->target, add_module};
    TRY(list_user_kernels(b, portable));
    if (b->backend->slots.module_builtin) {
        b->recipe.omit_generic = true;
        if (b->count > 0)
            return AG_OK;
        return FAIL(AG_ERR_UNSUPPORTED,
                    "%s needs a pack only for your own kernels: the rest are "
                    "built into it",
                    b->target.backend);
    }
    TRY(dry_run(&b->recipe, &b->visitor));
    return b->recipe.omit_generic ? AG_OK : portable->list_modules(&b->visitor);
}

static ag_status plan(build *b, const ag_pack_recipe *recipe)
{
    TRY(begin(b, recipe));
    return list_sources(b);
}

static ag_status compile_module(const build *b, const char *source, ag_binary *code)
{
    char *key = disk_cache_key(b->recipe.backend, b->recipe.target, b->compiler, source);
    if (!key)
        return FAIL_NO_MEMORY();
    ag_status status = AG_OK;
    if (!disk_cache_read(key, code)) {
        status = b->backend->slots.compile(b->recipe.target, source, code);
        if (status == AG_OK)
            disk_cache_write(key, code);
    }
    free(key);
    return status;
}

static ag_status fill_module(const build *b, const char *source, pack_module *module)
{
    ag_binary code = {0};
    TRY(compile_module(b, source, &code));
    module->code_bytes = code.bytes;
    module->block = lz4_compress(code.data, code.bytes, &module->block_bytes);
    binary_release(&code);
    return module->block ? AG_OK : FAIL_NO_MEMORY();
}

static ag_status write_pack(build *b, const char *path)
{
    for (size_t i = 0; i < b->count; i++)
        TRY(fill_module(b, b->sources[i], &b->modules[i]));
    ag_pack about = {sizeof about, path, &b->recipe, AG_VERSION, b->compiler, b->count};
    return pack_write(&about, b->modules);
}

static ag_status fill_cache(const build *b, ag_claim_fn *claim, void *data)
{
    for (size_t i = 0; i < b->count; i++) {
        ag_binary code = {0};
        if (!claim || claim(data, i))
            TRY(compile_module(b, b->sources[i], &code));
        binary_release(&code);
    }
    return AG_OK;
}

static ag_status end(build *b, ag_status status)
{
    for (size_t i = 0; i < b->count; i++) {
        free(b->sources[i]);
        free(b->modules[i].block);
    }
    free(b->sources);
    free(b->modules);
    return status;
}

ag_status ag_precompile(const ag_pack_recipe *recipe, const char *path)
{
    REQUIRE(path);
    build b = {0};
    ag_status status = plan(&b, recipe);
    return end(&b, status == AG_OK ? write_pack(&b, path) : status);
}

ag_status ag_precompile_to_cache(const ag_pack_recipe *recipe, ag_claim_fn *claim, void *data)
{
    build b = {0};
    ag_status status = plan(&b, recipe);
    return end(&b, status == AG_OK ? fill_cache(&b, claim, data) : status);
}

static ag_status count_lacking(const ag_pack *pack, plugin *backend, const ag_device *target,
                               size_t *count)
{
    build b = {.recipe = *pack->recipe, .backend = backend, .target = *target};
    ag_status status = list_sources(&b);
    *count = 0;
    for (size_t i = 0; i < b.count; i++)
        *count += !pack_holds(pack, b.modules[i].source);
    return end(&b, status);
}

/* Only the compiler could say whether the pack was built for a target's name or for a device that
 * was present, and their sources may differ. So it is fresh if it has either's. */
ag_status ag_pack_count_stale(const ag_pack *pack, size_t *count)
{
    REQUIRE(pack);
    REQUIRE(count);
    const char *name = pack->recipe->target;
    plugin *backend;
    ag_device target = {0};
    TRY(plugin_load(pack->recipe->backend, &backend));
    bool is_named =
        backend->slots.target_describe && backend->slots.target_describe(name, &target) == AG_OK;
    if (!is_named)
        TRY(describe_present(backend, name, NULL, &target));
    TRY(count_lacking(pack, backend, &target, count));

    plugin_list *list;
    TRY(plugins_enter(&list));
    const ag_device *present = is_named && *count ? find_device(backend, name) : NULL;
    size_t for_present = *count;
    TRY(plugins_leave(AG_OK));
    if (present)
        TRY(count_lacking(pack, backend, present, &for_present));
    *count = for_present < *count ? for_present : *count;
    return AG_OK;
}
