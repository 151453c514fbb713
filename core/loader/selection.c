#include "selection.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum standing { DISCRETE_GPU, INTEGRATED_GPU, THE_CPU, THE_REST, STANDINGS };

static enum standing standing_of(const device *d)
{
    if (d->info.type == AG_DEVICE_GPU)
        return d->info.features & AG_FEATURE_INTEGRATED ? INTEGRATED_GPU : DISCRETE_GPU;
    return strcmp(d->plugin->name, CPU_PLUGIN) == 0 ? THE_CPU : THE_REST;
}

/* `cuda:1` names a device; every other index counts the matches. */
static bool names_an_id(const term *t)
{
    return *t->backend && !t->type && t->index != NO_INDEX && !t->is_rank;
}

static bool counts_matches(const term *t)
{
    return t->index != NO_INDEX && !names_an_id(t);
}

static bool may_match(const term *t, const plugin *p)
{
    if (t->type && t->type != AG_DEVICE_CPU && strcmp(p->name, CPU_PLUGIN) == 0)
        return false;
    return !*t->backend || strcasecmp(t->backend, p->name) == 0;
}

bool selection_admits(const selector *s, const plugin *p)
{
    bool wanted = false;
    for (const term *t = s->terms; t < s->terms + s->count; t++) {
        if (!may_match(t, p))
            continue;
        if (t->removes && !t->type && t->index == NO_INDEX && !*t->name)
            return false;
        wanted |= !t->removes;
    }
    return wanted;
}

/* Before any counting. */
static bool matches(const term *t, const device *d)
{
    return may_match(t, d->plugin) && (!t->type || t->type == d->info.type) &&
           (!names_an_id(t) || t->index == d->index) && strcasestr(d->info.name, t->name);
}

static bool is_same_card(const ag_device *a, const ag_device *b)
{
    static const uint8_t unknown[sizeof a->uuid];
    return (*a->pci_address && strcasecmp(a->pci_address, b->pci_address) == 0) ||
           (memcmp(a->uuid, unknown, sizeof unknown) != 0 &&
            memcmp(a->uuid, b->uuid, sizeof unknown) == 0);
}

/* Whether the selector reaches the same card through an earlier plugin, which is its vendor's. */
static bool is_twin(const selector *s, const device_list *candidates, const device *d)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const device *other = candidates->devices[i];
        if (other->plugin >= d->plugin || !is_same_card(&other->info, &d->info) ||
            !selection_admits(s, other->plugin))
            continue;
        for (const term *t = s->terms; t < s->terms + s->count; t++)
            if (!t->removes && matches(t, other))
                return true;
    }
    return false;
}

static bool is_counted(const selector *s, const device_list *candidates, const term *t,
                       const device *d)
{
    return selection_admits(s, d->plugin) && matches(t, d) &&
           (names_an_id(t) || !is_twin(s, candidates, d));
}

static bool picks(const selector *s, const device_list *candidates, const term *t, const device *d)
{
    if (!counts_matches(t))
        return t->removes ? matches(t, d) : is_counted(s, candidates, t, d);
    int64_t total = 0, position = NO_INDEX;
    for (size_t i = 0; i < candidates->count; i++) {
        if (!is_counted(s, candidates, t, candidates->devices[i]))
            continue;
        if (candidates->devices[i] == d)
            position = total;
        total++;
    }
    return total && position == (t->is_rank ? t->index % total : t->index);
}

static bool is_removed(const selector *s, const device_list *candidates, const device *d)
{
    for (const term *t = s->terms; t < s->terms + s->count; t++)
        if (t->removes && picks(s, candidates, t, d))
            return true;
    return false;
}

static bool contains(const device_list *list, const device *d)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->devices[i] == d)
            return true;
    return false;
}

static ag_status reserve(device_list *list, size_t capacity)
{
    *list = (device_list){calloc(capacity + 1, sizeof *list->devices), 0};
    return list->devices ? AG_OK : FAIL_NO_MEMORY();
}

/* By the terms before `end`, less every removal. */
static ag_status pick_by_terms(const selector *s, const term *end, const device_list *candidates,
                               device_list *picked)
{
    TRY(reserve(picked, candidates->count));
    for (const term *t = s->terms; t < end; t++) {
        for (size_t i = 0; !t->removes && i < candidates->count; i++) {
            device *d = candidates->devices[i];
            if (picks(s, candidates, t, d) && !contains(picked, d) && !is_removed(s, candidates, d))
                picked->devices[picked->count++] = d;
        }
    }
    return AG_OK;
}

ag_status selection_pick(const selector *s, const device_list *candidates, device_list *picked)
{
    return pick_by_terms(s, s->terms + s->count, candidates, picked);
}

/* Among the devices of the plugins that are open, in the default order. */
static ag_status pick_opened(const selector *s, const term *end, const plugin_list *list,
                             device_list *picked)
{
    size_t total = 0;
    for (size_t p = 0; p < list->count; p++)
        total += list->plugins[p].device_count;
    device_list opened;
    TRY(reserve(&opened, total));
    for (enum standing standing = 0; standing < STANDINGS; standing++)
        for (size_t p = 0; p < list->count; p++)
            for (uint32_t i = 0; i < list->plugins[p].device_count; i++)
                if (standing_of(&list->plugins[p].devices[i]) == standing)
                    opened.devices[opened.count++] = &list->plugins[p].devices[i];
    ag_status status = pick_by_terms(s, end, &opened, picked);
    free(opened.devices);
    return status;
}

/* The generic plugin's devices may be twins of any other's. */
static bool needs(const selector *s, const term *t, const plugin *p)
{
    bool may_have_twins = strcmp(t->backend, GENERIC_PLUGIN) == 0 && !names_an_id(t) &&
                          strcmp(p->name, CPU_PLUGIN) != 0;
    return !t->removes && selection_admits(s, p) && (may_have_twins || may_match(t, p));
}

/* Whether no plugin after `last` could put a device before the first that this term picked. */
static bool is_unbeatable(const term *t, const plugin *last, const device_list *picked)
{
    return picked->count && !t->is_rank && standing_of(picked->devices[0]) == DISCRETE_GPU &&
           picked->devices[0]->plugin <= last;
}

ag_status selection_open(const selector *s, const plugin_list *list, bool best_only,
                         device_list *picked)
{
    const term *end = s->terms + s->count;
    for (const term *t = s->terms; t < end; t++)
        best_only &= !(t->removes && counts_matches(t));

    for (const term *t = s->terms; t < end; t++) {
        bool has_pick = false;
        for (size_t i = 0; i < list->count; i++) {
            plugin *p = &list->plugins[i];
            if (!needs(s, t, p))
                continue;
            plugin_open(p);
            if (!best_only)
                continue;
            TRY(pick_opened(s, t + 1, list, picked));
            if (is_unbeatable(t, p, picked))
                return AG_OK;
            has_pick = picked->count > 0;
            free(picked->devices);
            *picked = (device_list){0};
        }
        if (has_pick)
            return pick_opened(s, t + 1, list, picked);
    }
    return pick_opened(s, end, list, picked);
}
