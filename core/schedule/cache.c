#include "cache.h"

#include "core/shared/hash.h"

enum { MOST_CACHED_BYTES = 32 << 20 };

static void evict(schedule_cache *cache, cached_schedule *entry)
{
    if (entry->schedule)
        cache->bytes -= schedule_bytes(entry->schedule);
    schedule_release(entry->schedule);
    *entry = (cached_schedule){0};
}

void schedule_cache_clear(schedule_cache *cache)
{
    for (size_t i = 0; i < ARRAY_LENGTH(cache->entries); i++)
        evict(cache, &cache->entries[i]);
}

ag_status schedule_cache_find(schedule_cache *cache, ag_queue *queue, const node_list *list,
                              schedule **found)
{
    uint64_t hash =
        hash_bytes(list->hash, list->terminals, list->terminal_count * sizeof *list->terminals);
    cached_schedule *set = &cache->entries[hash % SCHEDULE_SETS * SCHEDULE_WAYS], *oldest = set;
    for (cached_schedule *entry = set; entry < set + SCHEDULE_WAYS; entry++) {
        if (entry->schedule && entry->hash == hash && schedule_serves(entry->schedule, list)) {
            entry->last_use = ++cache->clock;
            schedule_retain(*found = entry->schedule);
            return AG_OK;
        }
        oldest = entry->last_use < oldest->last_use ? entry : oldest;
    }

    TRY(schedule_new(queue, list, found));
    size_t bytes = schedule_bytes(*found);
    if (bytes > MOST_CACHED_BYTES / 2)
        return AG_OK;
    evict(cache, oldest);
    while (cache->bytes + bytes > MOST_CACHED_BYTES)
        evict(cache, &cache->entries[cache->next_victim++ % ARRAY_LENGTH(cache->entries)]);
    *oldest = (cached_schedule){hash, ++cache->clock, *found};
    cache->bytes += bytes;
    schedule_retain(*found);
    return AG_OK;
}
