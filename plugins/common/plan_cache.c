#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLANS = 128, MAX_BYTES = 256 << 20 };

typedef struct plan_entry {
    struct plan_entry *older;
    void *plan;
    uint64_t plan_bytes;
    size_t key_bytes;
    char key[];
} plan_entry;

void *plan_cache_find(plan_cache *cache, const void *key, size_t key_bytes)
{
    for (plan_entry **link = &cache->newest; *link; link = &(*link)->older) {
        plan_entry *entry = *link;
        if (entry->key_bytes != key_bytes || memcmp(entry->key, key, key_bytes) != 0)
            continue;
        *link = entry->older;
        entry->older = cache->newest;
        cache->newest = entry;
        return entry->plan;
    }
    return NULL;
}

static void destroy_from(plan_cache *cache, plan_entry **link)
{
    while (*link) {
        plan_entry *entry = *link;
        *link = entry->older;
        cache->destroy(cache->owner, entry->plan);
        free(entry);
    }
}

ag_status plan_cache_add(plan_cache *cache, const void *key, size_t key_bytes, void *plan,
                         uint64_t plan_bytes)
{
    plan_entry *entry = malloc(sizeof *entry + key_bytes);
    if (!entry) {
        cache->destroy(cache->owner, plan);
        return FAIL_NO_MEMORY();
    }
    *entry = (plan_entry){cache->newest, plan, plan_bytes, key_bytes};
    memcpy(entry->key, key, key_bytes);
    cache->newest = entry;

    plan_entry **link = &cache->newest;
    uint64_t bytes = 0;
    for (int kept = 0; *link && kept < MAX_PLANS; kept++, link = &(*link)->older) {
        bytes += (*link)->plan_bytes;
        if (kept >= PLAN_CACHE_PINNED && bytes > MAX_BYTES)
            break;
    }
    destroy_from(cache, link);
    return AG_OK;
}

void plan_cache_clear(plan_cache *cache)
{
    destroy_from(cache, &cache->newest);
}
