#include "compile.h"

#include "core/loader/plugins.h"
#include "disk_cache.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

ag_status ag_device_compiler(const ag_device *info, const char **name)
{
    REQUIRE(info);
    REQUIRE(name);
    const ag_plugin *slots = &device_of(info)->plugin->slots;
    if (!slots->compile)
        return FAIL(AG_ERR_UNSUPPORTED, "the plugin %s has no compiler", info->backend);
    return slots->compiler_version(name);
}

static const char *noted_version(device *d)
{
    compiler_state *state = &d->kernels.compiler;
    if (!state->noted_version) {
        char *found = disk_cache_read_compiler(d->info.backend, d->info.target);
        const char *unasked = NULL;
        if (!atomic_compare_exchange_strong(&state->noted_version, &unasked, found ? found : ""))
            free(found);
    }
    return state->noted_version;
}

static ag_status open_compiler(device *d, const char **version)
{
    compiler_state *state = &d->kernels.compiler;
    ag_status status = ag_device_compiler(&d->info, version);
    state->is_absent = status != AG_OK && status != AG_ERR_NO_MEMORY;
    bool is_first = status == AG_OK && !atomic_exchange(&state->version, *version);
    if (is_first && device_has_generic_pack(d) && strcmp(noted_version(d), *version) != 0)
        disk_cache_write_compiler(d->info.backend, d->info.target, *version);
    return status;
}

bool device_has_compiler(device *d)
{
    const compiler_state *state = &d->kernels.compiler;
    const char *version;
    return state->version || (!state->is_absent && open_compiler(d, &version) == AG_OK);
}

const char *device_likely_compiler(device *d)
{
    if (!device_has_generic_pack(d))
        return NULL;
    const char *version = d->kernels.compiler.version;
    version = version ? version : noted_version(d);
    return *version ? version : NULL;
}

/* Takes over the source's memory. A copy of its many pages would slow a process's first result. */
static ag_status put_key_before(const device *d, const char *compiler, char *source,
                                module_text *text)
{
    char *head = disk_cache_key(d->info.backend, d->info.target, compiler, "");
    size_t head_bytes = head ? strlen(head) : 0, source_bytes = strlen(source) + 1;
    text->key = head ? realloc(source, head_bytes + source_bytes) : NULL;
    if (text->key) {
        text->source = memmove(text->key + head_bytes, text->key, source_bytes);
        memcpy(text->key, head, head_bytes);
    } else {
        free(source);
    }
    free(head);
    return text->key ? AG_OK : FAIL_NO_MEMORY();
}

ag_status module_text_write(device *d, const module_recipe *recipe, const char *compiler,
                            module_text *text)
{
    *text = (module_text){0};
    ag_status status = compiler ? AG_OK : open_compiler(d, &compiler);
    if (status == AG_ERR_NO_MEMORY)
        return status;
    if (status != AG_OK)
        return packs_explain_miss(d, "provide the compiler: ", ag_error_message());
    char *source;
    TRY(recipe->write_source(recipe->key, &d->info, &source));
    return put_key_before(d, compiler, source, text);
}

ag_status module_load_binary(const device *d, ag_binary *binary, void **handle)
{
    ag_status status = d->plugin->slots.module_load(d->handle, binary->data, binary->bytes, handle);
    binary_release(binary);
    *binary = (ag_binary){0};
    return status;
}

ag_status module_load_cached(const device *d, const module_text *text, void **handle)
{
    ag_binary binary;
    if (!disk_cache_read(text->key, &binary))
        return AG_DECLINED;
    ag_status status = module_load_binary(d, &binary, handle);
    return is_refusal(status) ? AG_DECLINED : status;
}

ag_status module_compile(const device *d, const module_text *text, ag_binary *binary)
{
    log_message(AG_LOG_DEBUG, "compiling %zu bytes of source for %s", strlen(text->source),
                d->info.target);
    ag_binary code = {0};
    TRY(d->plugin->slots.compile(d->info.target, text->source, &code));
    disk_cache_write(text->key, &code);
    *binary = code;
    return AG_OK;
}
