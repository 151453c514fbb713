#include "packs.h"

#include "core/packs/format.h"
#include "core/shared/text.h"
#include "host.h"
#include "plugins.h"

#include <stdlib.h>
#include <string.h>

static uint32_t fit_of(const ag_pack *pack, const device *d)
{
    const ag_pack_recipe *recipe = pack->recipe;
    const ag_plugin *slots = &d->plugin->slots;
    if (!slots->module_load || strcmp(recipe->backend, d->info.backend) != 0)
        return 0;
    return slots->target_fit ? slots->target_fit(recipe->target, &d->info)
                             : strcmp(recipe->target, d->info.target) == 0;
}

static ag_status consider(device *d, const char *path)
{
    pack_list *list = &d->packs;
    const ag_pack *pack = NULL;
    ag_status status = ag_pack_open(path, &pack);
    if (status == AG_ERR_NO_MEMORY)
        return status;
    uint32_t fit = status == AG_OK ? fit_of(pack, d) : 0;
    log_message(AG_LOG_INFO, "%s %s %s", path, fit ? "serves" : "is no use to", d->id);
    if (fit == 0) {
        ag_pack_close(pack);
        return AG_OK;
    }
    size_t place = list->count++;
    for (; place > 0 && fit_of(list->packs[place - 1], d) < fit; place--)
        list->packs[place] = list->packs[place - 1];
    list->packs[place] = pack;
    list->has_generic |= !pack->recipe->omit_generic;
    return AG_OK;
}

void packs_choose(device *d, char *const *paths, size_t path_count)
{
    pack_list *list = &d->packs;
    if (host_services.is_disabled("packs", false))
        path_count = 0;
    if (path_count && !list->packs && !(list->packs = calloc(path_count, sizeof *list->packs)))
        return;
    for (; list->considered < path_count; list->considered++)
        if (consider(d, paths[list->considered]) != AG_OK)
            return;
    list->is_chosen = true;
}

ag_status packs_load(const device *d, digest source, void **module)
{
    const pack_list *list = device_packs(d);
    for (size_t i = 0; i < list->count; i++) {
        const ag_pack *pack = list->packs[i];
        ag_binary code;
        ag_status status = pack_read(pack, source, &code);
        if (status == AG_ERR_NO_MEMORY)
            return status;
        if (status != AG_OK)
            continue;
        status = d->plugin->slots.module_load(d->handle, code.data, code.bytes, module);
        free(code.data);
        if (status == AG_OK)
            log_message(AG_LOG_DEBUG, "loaded %zu bytes of code from %s", code.bytes, pack->path);
        if (!is_refusal(status))
            return status;
        log_message(AG_LOG_ERROR, "%s refuses code from %s: %s", d->id, pack->path,
                    ag_error_message());
    }
    return AG_DECLINED;
}

/* The first word of a compiler's version is its name. */
bool packs_differ_from_compiler(const device *d, const char *version)
{
    if (d->info.dialect != AG_DIALECT_CUDA || !device_has_generic_pack(d))
        return false;
    const ag_pack *const *best = device_packs(d)->packs;
    while ((*best)->recipe->omit_generic)
        best++;
    return strncmp(version, (*best)->compiler, strcspn(version, " ")) != 0;
}

ag_status packs_explain_miss(const device *d, const char *other_remedy, const char *detail)
{
    const pack_list *list = device_packs(d);
    char tried[MESSAGE_BYTES / 4] = "";
    for (size_t i = 0; i < list->count; i++)
        text_append(tried, sizeof tried,
                    "\n  %s, from anygpu %s, has no code for it that loads (see ANYGPU_LOG=error, "
                    "and `anygpu precompile --rebuild`)",
                    list->packs[i]->path, list->packs[i]->version);
    return FAIL(AG_ERR_UNSUPPORTED,
                "%s needs a kernel that is in no pack, and cannot compile it. Either install a "
                "pack for %s beside the plugins (`anygpu precompile` builds one), or %s%s%s",
                d->id, d->info.target, other_remedy, detail, tried);
}

ag_status ag_device_packs(const ag_device *info, const ag_pack **packs, size_t capacity,
                          size_t *count)
{
    REQUIRE(info);
    REQUIRE(count);
    if (capacity)
        REQUIRE(packs);
    const pack_list *list = device_packs(device_of(info));
    if (!list->is_chosen)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < list->count && i < capacity; i++)
        packs[i] = list->packs[i];
    *count = list->count;
    return AG_OK;
}
