#include "selection.h"

#include "names.h"
#include "readiness.h"

#include <stdio.h>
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
    if (strcmp(p->name, CPU_PLUGIN) == 0 &&
        ((t->type && t->type != AG_DEVICE_CPU) || t->vendor_id || *t->pci_address || *t->uuid))
        return false;
    if (t->vendor_id)
        return !vendor_of_plugin(p->name) || vendor_of_plugin(p->name) == t->vendor_id;
    return !*t->backend || strcasecmp(t->backend, p->name) == 0;
}

/* For a plugin that it may match. */
static bool matches_all_of(const term *t, const plugin *p)
{
    return !t->type && t->index == NO_INDEX && !*t->name && !*t->pci_address && !*t->uuid &&
           (!t->vendor_id || vendor_of_plugin(p->name));
}

bool selection_admits(const selector *s, const plugin *p)
{
    bool wanted = false;
    for (const term *t = s->terms; t < s->terms + s->count; t++) {
        if (!may_match(t, p))
            continue;
        if (t->removes && matches_all_of(t, p))
            return false;
        wanted |= !t->removes;
    }
    return wanted;
}

static bool has_uuid(const ag_device *info)
{
    static const uint8_t unknown[sizeof info->uuid];
    return memcmp(info->uuid, unknown, sizeof unknown) != 0;
}

static bool uuid_begins_with(const ag_device *info, const char *digits)
{
    char whole[2 * sizeof info->uuid + 1];
    for (size_t i = 0; i < sizeof info->uuid; i++)
        snprintf(whole + 2 * i, 3, "%02x", info->uuid[i]);
    return has_uuid(info) && strncmp(whole, digits, strlen(digits)) == 0;
}

/* A vendor's name stands for its cards, and for its processors only in `intel:cpu`. */
static bool has_vendor(const term *t, const ag_device *info)
{
    return info->vendor_id == t->vendor_id && (t->type || info->type != AG_DEVICE_CPU);
}

/* Before any counting. */
static bool matches(const term *t, const device *d)
{
    const ag_device *info = &d->info;
    return may_match(t, d->plugin) && (!t->type || t->type == info->type) &&
           (!names_an_id(t) || t->index == d->index) && strcasestr(info->name, t->name) &&
           (!t->vendor_id || has_vendor(t, info)) &&
           (!*t->pci_address || strcasecmp(t->pci_address, info->pci_address) == 0) &&
           (!*t->uuid || uuid_begins_with(info, t->uuid));
}

static bool is_same_card(const ag_device *a, const ag_device *b)
{
    return (*a->pci_address && strcasecmp(a->pci_address, b->pci_address) == 0) ||
           (has_uuid(a) && memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0);
}

/* Of two plugins that see one card, the earlier is its vendor's, and stands for it unless only the
 * later can compute. It is then still listed, to be explained, but takes no index. */
static bool stands_in_for(const term *t, device *other, device *d)
{
    if (other->plugin < d->plugin)
        return device_can_compute(other) || !device_can_compute(d);
    return counts_matches(t) && !device_can_compute(d) && device_can_compute(other);
}

static bool reaches(const selector *s, const device *d)
{
    for (const term *t = s->terms; t < s->terms + s->count; t++)
        if (!t->removes && matches(t, d))
            return selection_admits(s, d->plugin);
    return false;
}

/* Whether the selector reaches the same card through a plugin that stands for it. */
static bool is_twin(const selector *s, const device_list *candidates, const term *t, device *d)
{
    for (size_t i = 0; i < candidates->count; i++) {
        device *other = candidates->devices[i];
        if (other->plugin != d->plugin && is_same_card(&other->info, &d->info) &&
            reaches(s, other) && stands_in_for(t, other, d))
            return true;
    }
    return false;
}

static bool is_counted(const selector *s, const device_list *candidates, const term *t, device *d)
{
    return selection_admits(s, d->plugin) && matches(t, d) &&
           (names_an_id(t) || !is_twin(s, candidates, t, d));
}

static bool picks(const selector *s, const device_list *candidates, const term *t, device *d)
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

/* Removing a card where it cannot compute must not leave it to be picked through its twin. */
static bool is_removed(const selector *s, const device_list *candidates, device *d)
{
    for (size_t i = 0; i < candidates->count; i++) {
        device *named = candidates->devices[i];
        if (named != d && (named->plugin >= d->plugin || !is_same_card(&named->info, &d->info) ||
                           !reaches(s, named) || device_can_compute(named)))
            continue;
        for (const term *t = s->terms; t < s->terms + s->count; t++)
            if (t->removes && picks(s, candidates, t, named))
                return true;
    }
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

/* Keeps the order within both kinds. With `best_only` it asks no more once one can. */
static void put_ready_first(device_list *list, bool best_only)
{
    for (size_t i = 0, ready = 0; list->count > 1 && i < list->count && !(best_only && ready);
         i++) {
        device *d = list->devices[i];
        if (!device_can_compute(d))
            continue;
        memmove(list->devices + ready + 1, list->devices + ready, (i - ready) * sizeof(device *));
        list->devices[ready++] = d;
    }
}

ag_status selection_pick(const selector *s, const device_list *candidates, device_list *picked)
{
    TRY(pick_by_terms(s, s->terms + s->count, candidates, picked));
    put_ready_first(picked, false);
    return AG_OK;
}

/* Among the devices of the plugins that are open, in the default order. */
static ag_status pick_opened(const selector *s, const term *end, const plugin_list *list,
                             bool best_only, device_list *picked)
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
    put_ready_first(picked, best_only);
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
static bool is_unbeatable(const term *t, const plugin *last, const device *first)
{
    return !t->is_rank && standing_of(first) == DISCRETE_GPU && first->plugin <= last;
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
            if (!best_only || (s->count == 1 && *t->backend))
                continue; /* every plugin is needed, or there is no other to go on to */
            TRY(pick_opened(s, t + 1, list, true, picked));
            has_pick = picked->count > 0 && device_can_compute(picked->devices[0]);
            if (has_pick && is_unbeatable(t, p, picked->devices[0]))
                return AG_OK;
            free(picked->devices);
            *picked = (device_list){0};
        }
        if (has_pick)
            return pick_opened(s, t + 1, list, true, picked);
    }
    return pick_opened(s, end, list, best_only, picked);
}
