/* A queue's recent schedules, bounded in number and in bytes. */
#ifndef SCHEDULE_CACHE_H
#define SCHEDULE_CACHE_H

#include "schedule.h"

enum { SCHEDULE_SETS = 64, SCHEDULE_WAYS = 4 };

typedef struct cached_schedule {
    uint64_t hash, last_use;
    schedule *schedule; /* or NULL */
} cached_schedule;

/* Starts as zeros. */
typedef struct schedule_cache {
    uint64_t clock;
    size_t bytes, next_victim;
    cached_schedule entries[SCHEDULE_SETS * SCHEDULE_WAYS];
} schedule_cache;

/* Finds the graph's schedule, or makes it. The caller releases it. */
ag_status schedule_cache_find(schedule_cache *cache, ag_queue *queue, const node_list *list,
                              schedule **found);
void schedule_cache_clear(schedule_cache *cache);

#endif
