#include "devices.h"

#include "core/shared/text.h"
#include "names.h"
#include "search.h"
#include "selection.h"

#include <stdlib.h>
#include <string.h>

static void explain_plugin(const plugin *p, char *report)
{
    text_append(report, MESSAGE_BYTES, "\n  %s: %s", p->name,
                p->device_count ? "offers" : p->reason);
    for (uint32_t i = 0; i < p->device_count; i++)
        text_append(report, MESSAGE_BYTES, "%s %s (%s)", i ? "," : "", p->devices[i].id,
                    p->devices[i].info.name);
}

/* `within` is the variable's selector where `s` is the program's and picks among its devices. */
static ag_status explain_no_match(const selector *s, const selector *within,
                                  const plugin_list *list)
{
    ag_status status = AG_ERR_NO_DEVICE;
    char report[MESSAGE_BYTES] = "";
    if (selector_is_set(s->text))
        text_append(report, sizeof report, "no device matches %s \"%.200s\"", s->origin, s->text);
    else
        text_append(report, sizeof report, "no device was found");
    if (within)
        text_append(report, sizeof report, " among those that %s \"%.200s\" allows", within->origin,
                    within->text);

    for (size_t i = 0; i < list->count; i++) {
        const plugin *p = &list->plugins[i];
        if (!selection_admits(s, p))
            continue;
        if (p->lacked_memory)
            status = AG_ERR_NO_MEMORY;
        if (within && !selection_admits(within, p))
            text_append(report, sizeof report, "\n  %s: ruled out by %s", p->name, within->origin);
        else
            explain_plugin(p, report);
    }
    for (const term *t = s->terms; t < s->terms + s->count; t++)
        if (!t->removes && *t->backend && !search_find(list, t->backend, strlen(t->backend)))
            text_append(report, sizeof report, "\n  %s: %s.so is not installed", t->backend,
                        t->backend);
    return FAIL(status, "%s\n  %s in %s", report,
                list->count ? "plugins were looked for" : "there is no plugin", list->folders);
}

static ag_status open_matches(const selector *s, const plugin_list *list, bool best_only,
                              device_list *picked)
{
    TRY(selection_open(s, list, best_only, picked));
    return picked->count ? AG_OK : explain_no_match(s, NULL, list);
}

static ag_status choose_locked(selector *variable, selector *program, const plugin_list *list,
                               bool best_only, device_list *picked)
{
    TRY(names_resolve(variable, list));
    TRY(names_resolve(program, list));
    if (!selector_is_set(program->text))
        return open_matches(variable, list, best_only, picked);
    if (!selector_is_set(variable->text))
        return open_matches(program, list, best_only, picked);

    device_list allowed = {0};
    ag_status status = open_matches(variable, list, false, &allowed);
    if (status == AG_OK)
        status = selection_pick(program, &allowed, picked);
    free(allowed.devices);
    return status == AG_OK && !picked->count ? explain_no_match(program, variable, list) : status;
}

/* The caller frees the list, on failure too. */
static ag_status choose(const char *text, bool best_only, device_list *picked)
{
    selector variable = {0}, program = {0};
    plugin_list *list;
    ag_status status = selector_parse(getenv("DEVICE_SELECTOR"), "DEVICE_SELECTOR", &variable);
    if (status == AG_OK)
        status = selector_parse(text, "the selector", &program);
    if (status == AG_OK)
        status = plugins_enter(&list);
    if (status == AG_OK)
        status = plugins_leave(choose_locked(&variable, &program, list, best_only, picked));
    free(variable.terms);
    free(program.terms);
    return status;
}

ag_status devices_best(const char *text, device **best)
{
    device_list picked = {0};
    ag_status status = choose(text, true, &picked);
    if (picked.count)
        *best = picked.devices[0];
    free(picked.devices);
    return status;
}

ag_status ag_devices(const char *text, const ag_device **devices, size_t capacity, size_t *count)
{
    REQUIRE(count);
    if (capacity)
        REQUIRE(devices);
    device_list picked = {0};
    ag_status status = choose(text, false, &picked);
    for (size_t i = 0; i < picked.count && i < capacity; i++)
        devices[i] = &picked.devices[i]->info;
    *count = picked.count;
    free(picked.devices);
    return status;
}
