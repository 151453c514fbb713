#include "pool.h"

#include "queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Sizes round up to one of 16 steps in each doubling, so a block wastes under 7%. */
enum { STEP_BITS = 4, SMALLEST_STEP_BITS = 8 };

static int classify(uint64_t bytes, uint64_t *rounded)
{
    int top_bit = 63 - __builtin_clzll((bytes - 1) | 1 << (SMALLEST_STEP_BITS + STEP_BITS));
    int shift = top_bit - STEP_BITS;
    uint64_t steps = (bytes - 1) >> shift;
    *rounded = (steps + 1) << shift;
    return ((shift - SMALLEST_STEP_BITS) << STEP_BITS) + (int)steps;
}

static void take_out(pool *p, block *b)
{
    if (b->in_class.older)
        b->in_class.older->in_class.newer = b->in_class.newer;
    *(b->in_class.newer ? &b->in_class.newer->in_class.older : &p->newest_in_class[b->size_class]) =
        b->in_class.older;
    *(b->in_pool.older ? &b->in_pool.older->in_pool.newer : &p->oldest) = b->in_pool.newer;
    *(b->in_pool.newer ? &b->in_pool.newer->in_pool.older : &p->newest) = b->in_pool.older;
    p->bytes_pooled -= b->bytes;
}

static void put_in(pool *p, block *b)
{
    b->in_class = (block_links){.older = p->newest_in_class[b->size_class]};
    b->in_pool = (block_links){.older = p->newest};
    if (b->in_class.older)
        b->in_class.older->in_class.newer = b;
    *(b->in_pool.older ? &b->in_pool.older->in_pool.newer : &p->oldest) = b;
    p->newest = p->newest_in_class[b->size_class] = b;
    p->bytes_pooled += b->bytes;
}

void pool_shrink(ag_queue *queue, uint64_t keep_bytes)
{
    pool *p = &queue->pool;
    if (p->bytes_pooled <= keep_bytes)
        return;
    bool reachable = queue_settle(queue);
    for (block *b = p->oldest, *next; p->bytes_pooled > keep_bytes; b = next) {
        next = b->in_pool.newer;
        take_out(p, b);
        if (reachable)
            queue->slots->buffer_free(queue->context.device, b->memory.buffer);
        free(b);
    }
}

static ag_status allocate(ag_queue *queue, uint64_t bytes, void **buffer)
{
    queue->bytes_wanted = bytes;
    TRY(queue_check_uncaptured(queue));
    ag_status status = queue->slots->buffer_alloc(queue->context.device, bytes, buffer);
    if (status == AG_ERR_NO_MEMORY && queue->pool.bytes_pooled) {
        pool_shrink(queue, 0);
        status = queue->slots->buffer_alloc(queue->context.device, bytes, buffer);
    }
    if (status == AG_ERR_NO_MEMORY) {
        queue_reclaim_in_slot(queue);
        status = queue->slots->buffer_alloc(queue->context.device, bytes, buffer);
    }
    if (status != AG_ERR_NO_MEMORY)
        return status;
    const ag_device *info = queue->context.info;
    return FAIL(status,
                "%s is out of memory: %" PRIu64 " bytes were asked for, with %" PRIu64
                " of its %" PRIu64 " in use on this queue (%s)",
                info->id, bytes, queue->pool.bytes_in_use, info->memory_bytes, ag_error_message());
}

ag_status pool_grow(ag_queue *queue, uint64_t bytes)
{
    block *b = calloc(1, sizeof *b);
    if (!b)
        return FAIL_NO_MEMORY();
    b->size_class = classify(bytes, &b->bytes);
    b->bytes = MIN(b->bytes, queue->context.info->max_buffer_bytes);
    ag_status status = allocate(queue, b->bytes, &b->memory.buffer);
    if (status != AG_OK) {
        free(b);
        return status;
    }
    queue->pool.device_allocations++;
    put_in(&queue->pool, b);
    return AG_OK;
}

ag_status pool_acquire(ag_queue *queue, uint64_t bytes, block **acquired)
{
    pool *p = &queue->pool;
    const ag_device *info = queue->context.info;
    if (bytes > info->max_buffer_bytes || bytes > INT64_MAX)
        return FAIL(AG_ERR_NO_MEMORY,
                    "%s has too little memory: %" PRIu64
                    " bytes were asked for, and its largest buffer holds %" PRIu64,
                    info->id, bytes, info->max_buffer_bytes);

    uint64_t rounded;
    block **newest = &p->newest_in_class[classify(bytes ? bytes : 1, &rounded)];
    if (!*newest)
        TRY(pool_grow(queue, rounded));
    block *b = *newest;
    take_out(p, b);
    p->bytes_in_use += b->bytes;
    *acquired = b;
    return AG_OK;
}

void pool_release(ag_queue *queue, block *released)
{
    if ((released->is_vacant = released->is_home))
        return;
    queue->pool.bytes_in_use -= released->bytes;
    put_in(&queue->pool, released);
    pool_shrink(queue, queue->pool.limit);
}
