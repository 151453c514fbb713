/* One queue's FFT plans and tables, capped in bytes and in number. The least recently used go
 * first. Not thread-safe: the core never overlaps calls on a queue. */
#ifndef COMMON_PLAN_CACHE_H
#define COMMON_PLAN_CACHE_H

#include "host.h"

/* Starts zeroed, but for `destroy` and `owner`. */
typedef struct plan_cache {
    /* Work that uses the plan may still be queued, unless the cache is being cleared. */
    void (*destroy)(void *owner, void *plan);
    void *owner;
    struct plan_entry *newest;
} plan_cache;

/* Keys are compared as bytes, so they must have no padding. NULL if it is not there. */
void *plan_cache_find(plan_cache *cache, const void *key, size_t key_bytes);

/* Takes the plan, and destroys it on failure. May destroy older plans, but never one of the last
 * PLAN_CACHE_PINNED that were found or added, so that one job can hold several. */
ag_status plan_cache_add(plan_cache *cache, const void *key, size_t key_bytes, void *plan,
                         uint64_t plan_bytes);
enum { PLAN_CACHE_PINNED = 8 };

void plan_cache_clear(plan_cache *cache);

#endif
