/* Scatters by atomics on whole numbers, whose results do not depend on their order. A launch runs
 * one phase, or several if it has only one group. */
#include "../atomics.h"
#include "../group_memory.h"

#define FOR_EACH_IN_LAUNCH(i, count)                                                               \
    for (i64 i = (i64)AG_GROUP_ID * GROUP_SIZE + AG_LOCAL_ID; i < (count);                         \
         i += (i64)AG_GROUP_COUNT * GROUP_SIZE)

#define RUNS_PHASE(phase) (task.first_phase <= (phase) && (phase) <= task.last_phase)

/* A value that others may be changing. Reading first spares most atomics that would change none. */
#ifdef AG_HAS_DEVICE_FENCES
#define PEEK(type, at) AG_PASTE(ag_load_relaxed_, type)(at)
#else
#define PEEK(type, at) AG_PASTE(ag_atomic_or_, type)(at, 0)
#endif

#ifdef AG_USES_U32

/* Each row of the target notes the last row of the values that names it, counted from 1, and then
 * fetches that. Going backward, most rows that repeat an index find a later one there already. */
AG_KERNEL(assign_owners, GROUP_SIZE)(SCATTER_BUFFERS, AG_GLOBAL u32 *owners, scatter_task task)
{
    FOR_EACH_IN_LAUNCH (index, RUNS_PHASE(PHASE_CLEAR) ? task.extent : 0)
        owners[index] = 0;
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (later, RUNS_PHASE(PHASE_COMPARE) ? task.count : 0) {
        const u32 owner = (u32)(task.count - later);
        AG_GLOBAL u32 *at = owners + index_at(indices, owner - 1, task);
        if (task.count < 4 * task.extent || owner > PEEK(u32, at))
            ag_atomic_max_u32(at, owner);
    }
    DEVICE_BARRIER();
    FOR_EACH_IN_LAUNCH (cell, RUNS_PHASE(PHASE_FINISH) ? task.extent * task.width : 0) {
        i64 index = cell, column = take_digit(&index, task.width);
        if (owners[index])
            assign_element(values, target, cell, owners[index] - 1, column, task);
    }
}

#endif

/* With few sums, each group keeps its own as pairs of 32-bit words, and adds them in at its end. */
ALWAYS_INLINE void add_in_group(AG_LOCAL u32 *halves, i64 place, u64 x)
{
    const u32 low = (u32)x, carry = ag_local_add_u32(halves + place, low) + low < low;
    if ((u32)(x >> 32) + carry != 0)
        ag_local_add_u32(halves + GROUP_SUMS + place, (u32)(x >> 32) + carry);
}

ALWAYS_INLINE void clear_group_sums(AG_LOCAL u32 *halves, u32 count)
{
    AG_FOR_EACH (i, count, GROUP_SIZE)
        halves[i] = halves[GROUP_SUMS + i] = 0;
    AG_BARRIER();
}

#define GROUP_SUM(halves, i) ((u64)(halves)[GROUP_SUMS + (i)] << 32 | (halves)[i])

#ifdef IS_UNSIGNED

#ifdef AG_USES_U32
#define ADD_ATOMICALLY ag_atomic_add_u32
#else
#define ADD_ATOMICALLY ag_atomic_count_u64
#endif

AG_KERNEL(add_by_groups, GROUP_SIZE)(SCATTER_BUFFERS, scatter_task task)
{
    AG_SHARED u32 halves[2 * GROUP_SUMS];
    clear_group_sums(halves, task.group_sums);
    FOR_EACH_IN_LAUNCH (item, task.count * task.width) {
        i64 row = item, column = take_digit(&row, task.width);
        add_in_group(halves, index_at(indices, row, task) * task.width + column,
                     VALUE_OF(ELEMENT, row, column));
    }
    AG_BARRIER();
    AG_FOR_EACH (i, (u32)task.group_sums, GROUP_SIZE)
        if (GROUP_SUM(halves, i))
            ADD_ATOMICALLY(TARGET(ELEMENT) + i, (ELEMENT)GROUP_SUM(halves, i));
}

/* Sums of integers, and extremes. */
AG_KERNEL(combine_atomically, GROUP_SIZE)(SCATTER_BUFFERS, scatter_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 row = item, column = take_digit(&row, task.width);
        AG_GLOBAL ELEMENT *at =
            TARGET(ELEMENT) + index_at(indices, row, task) * task.width + column;
        const ELEMENT x = VALUE_OF(ELEMENT, row, column);
        if (task.combine == SCATTER_ADD) {
            ADD_ATOMICALLY(at, x);
            continue;
        }
#if defined(AG_USES_U32) || defined(AG_HAS_DEVICE_FENCES)
        for (ELEMENT old = PEEK(ELEMENT, at); rank_of(x, task) > rank_of(old, task);) {
            ELEMENT found = AG_PASTE(ag_atomic_compare_exchange_, ELEMENT)(at, old, x);
            old = found == old ? x : found;
        }
#endif
    }
}

#elif !defined(AG_USES_C64) && !defined(AG_USES_C128)
#include "arrays_scatter_fixed.h"
#endif
