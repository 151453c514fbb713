/* A queue's memory pool. A released block is reused at once, which the queue's order makes safe. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "core/base/error.h"

#include <stdatomic.h>

typedef struct block_links {
    struct block *older, *newer;
} block_links;

typedef struct block {
    ag_scratch memory; /* first, so that a plugin's ag_scratch is a block */
    uint64_t bytes;
    int size_class;
    /* During a replay, an array's home never goes to the pool: releasing it leaves it vacant. */
    bool is_home, is_vacant;
    block_links in_class, in_pool; /* while it is unused */
} block;

enum { POOL_CLASSES = 56 * 16 };

/* Starts zeroed, but for `limit`. */
typedef struct pool {
    uint64_t limit; /* of bytes_pooled */
    uint64_t bytes_in_use, bytes_pooled, device_allocations;
    block *oldest, *newest;
    block *newest_in_class[POOL_CLASSES];
} pool;

/* All of these need the queue's lock. */

/* Before it fails it empties the pool, and then idle queues'. */
ag_status pool_acquire(ag_queue *queue, uint64_t bytes, block **acquired);
void pool_release(ag_queue *queue, block *released);

/* Adds an unused block. */
ag_status pool_grow(ag_queue *queue, uint64_t bytes);

/* Frees the oldest unused blocks, until at most `keep_bytes` are left. */
void pool_shrink(ag_queue *queue, uint64_t keep_bytes);

#endif
