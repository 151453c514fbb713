/* For kernels whose groups hand totals down a row of tiles within one launch: the decoupled
 * look-back of Merrill and Garland (2016). They run only where has_forward_progress() holds. */
#ifndef AG_ARRAYS_CHAIN_H
#define AG_ARRAYS_CHAIN_H

#include "../atomics.h"
#include "../indexing.h"
#include "../subgroups.h"
#include "arrays_tasks.h"

#define SUBGROUPS (GROUP_SIZE / AG_SUBGROUP_SIZE)

AG_KERNEL(clear_words, GROUP_SIZE)(AG_GLOBAL u64 *words, item_range items)
{
    FOR_EACH_ITEM (i, items)
        words[i] = 0;
}

/* Tiles are handed out in order, so a group only ever waits for one that has started. The counter
 * starts at zero. A barrier must part two calls. */
ALWAYS_INLINE u32 take_tile(AG_GLOBAL u32 *counter, AG_LOCAL u32 *tile)
{
    if (AG_LOCAL_ID == 0)
        *tile = ag_atomic_add_u32(counter, 1);
    AG_BARRIER();
    return *tile;
}

#endif
