#include "readiness.h"

#include "core/packs/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct pack_search {
    module_visitor visitor; /* first, so that the visitor is the search */
    const pack_list *list;
    bool is_found;
} pack_search;

/* The first generic module is an interpreter, which nearly every program needs. */
static ag_status seek_first_module(module_visitor *visitor, const module_recipe *recipe)
{
    pack_search *search = (pack_search *)visitor;
    char *source;
    TRY(recipe->write_source(recipe->key, visitor->target, &source));
    digest wanted = digest_of(source, strlen(source));
    free(source);
    for (size_t i = 0; i < search->list->count; i++)
        search->is_found |= pack_holds(search->list->packs[i], wanted);
    return AG_DECLINED;
}

/* AG_DECLINED if no pack has this release's generic kernels. */
static ag_status check_packs(const device *d, const portable_tables *portable)
{
    pack_search search = {{&d->info, seek_first_module}, device_packs(d), false};
    if (!search.list->is_chosen)
        return FAIL_NO_MEMORY();
    ag_status status =
        search.list->has_generic ? portable->list_modules(&search.visitor) : AG_DECLINED;
    return search.is_found ? AG_OK : status;
}

/* A compiler may have dropped an old card, or not know a new one. */
static ag_status check_compiler(const device *d)
{
    const ag_plugin *slots = &d->plugin->slots;
    const char *version, *names;
    if (!slots->compile)
        return FAIL(AG_ERR_UNSUPPORTED, "its plugin has none");
    TRY(slots->compiler_version(&version));
    if (!slots->target_names || !slots->target_fit || slots->target_names(&names) != AG_OK)
        return AG_OK;
    for (size_t length; *names; names += length + strspn(names + length, " ")) {
        char target[sizeof d->info.target];
        length = strcspn(names, " ");
        snprintf(target, sizeof target, "%.*s", (int)length, names);
        if (slots->target_fit(target, &d->info))
            return AG_OK;
    }
    return FAIL(AG_ERR_UNSUPPORTED, "%s does not build for this card", version);
}

ag_status ag_device_check(const ag_device *info)
{
    REQUIRE(info);
    const device *d = device_of(info);
    const ag_plugin *slots = &d->plugin->slots;
    if (slots->elementwise || slots->module_builtin)
        return AG_OK;
    if (!device_takes_kernels(d))
        return FAIL(AG_ERR_UNSUPPORTED, "%s cannot compute: its plugin runs no kernels", d->id);
    const portable_tables *portable = portable_open();
    if (!portable)
        return FAIL(AG_ERR_UNSUPPORTED, "%s cannot compute: %s", d->id, portable_failure());

    ag_status status = check_packs(d, portable);
    if (status != AG_DECLINED)
        return status;
    status = check_compiler(d);
    if (status == AG_OK || status == AG_ERR_NO_MEMORY)
        return status;
    bool is_stale = device_packs(d)->has_generic;
    return FAIL(AG_ERR_UNSUPPORTED,
                "%s cannot compute: it has %s pack for %s (`anygpu precompile%s` builds one), and "
                "no compiler: %s",
                d->id, is_stale ? "only a stale" : "no generic", info->target,
                is_stale ? " --rebuild" : "", ag_error_message());
}

/* A lack of memory is no reason to pass a device over. */
bool device_can_compute(device *d)
{
    if (d->readiness == READINESS_UNKNOWN) {
        ag_status status = ag_device_check(&d->info);
        if (status == AG_ERR_NO_MEMORY)
            return true;
        d->readiness = status == AG_OK ? CAN_COMPUTE : CANNOT_COMPUTE;
    }
    return d->readiness == CAN_COMPUTE;
}
