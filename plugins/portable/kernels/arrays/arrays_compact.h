/* Keeping the elements that a mask picks. One launch counts them in each group's span, and in the
 * next each group adds up the counts before its own. */
#include "../subgroups.h"
#include "arrays_indices.h"
#include "arrays_scatter_task.h"

#define SUBGROUPS (GROUP_SIZE / AG_SUBGROUP_SIZE)
#define COMPACT_TILE (GROUP_SIZE * COMPACT_ITEMS)
#define FOR_EACH_OWN(k)                                                                            \
    AG_UNROLL                                                                                      \
    for (int k = 0; k < COMPACT_ITEMS; k++)

/* Takes a count from each sub-group, and gives the sum of those before this thread's. */
ALWAYS_INLINE i64 sum_before(AG_LOCAL i64 *sums, i64 count, i64 *total)
{
    const u32 thread = AG_LOCAL_ID;
    AG_BARRIER();
    if (AG_LANE == 0)
        sums[AG_SUBGROUP_ID] = count;
    AG_BARRIER();
#if SUBGROUPS <= 8
    (void)thread;
    i64 before = *total = 0;
    AG_UNROLL
    for (u32 s = 0; s < SUBGROUPS; s++) {
        before = s == AG_SUBGROUP_ID ? *total : before;
        *total += sums[s];
    }
    return before;
#else
    for (u32 reach = 1; reach < SUBGROUPS; reach *= 2) {
        if (thread < SUBGROUPS && thread & reach)
            sums[thread] += sums[(thread & ~(reach - 1)) - 1];
        AG_BARRIER();
    }
    *total = sums[SUBGROUPS - 1];
    return sums[AG_SUBGROUP_ID] - count;
#endif
}

/* The sum of a number below 2^48 from each thread. */
ALWAYS_INLINE i64 sum_of_group(AG_LOCAL i64 *sums, i64 count)
{
    i64 total, low = ag_subgroup_sum_u32((u32)count & 0xffffff);
    sum_before(sums, low + ((i64)ag_subgroup_sum_u32((u32)(count >> 24)) << 24), &total);
    return total;
}

AG_KERNEL(count_picked, GROUP_SIZE)
(AG_GLOBAL const char *mask, AG_GLOBAL i64 *counts, compact_task task)
{
    AG_SHARED i64 sums[SUBGROUPS];
    const units own = own_units(task.count, task.span);
    AG_GLOBAL const u8 *truths = AG_AT(const u8, mask, task.mask);
    const i64 words = task.mask % 8 ? 0 : (own.end - own.first) / 8;
    i64 count = 0;
    for (i64 i = AG_LOCAL_ID; i < words; i += GROUP_SIZE)
        count += (i64)(AG_AT(const u64, truths, own.first)[i] * 0x0101010101010101UL >> 56);
    for (i64 i = own.first + 8 * words + AG_LOCAL_ID; i < own.end; i += GROUP_SIZE)
        count += truths[i];
    count = sum_of_group(sums, count);
    if (AG_LOCAL_ID == 0)
        counts[AG_GROUP_ID] = count;
}

/* A thread starts several reads before it needs any. Elements of 16 bytes move as two words. */
#define MOVE_WORDS(type, words)                                                                    \
    do {                                                                                           \
        enum { AT_ONCE = 8 / (words) };                                                            \
        AG_GLOBAL const type *from = AG_AT(const type, source, task.source) + first * (words);     \
        AG_GLOBAL type *into = AG_AT(type, output, task.output) + to * (words);                    \
        AG_UNROLL                                                                                  \
        for (int part = 0; part < COMPACT_ITEMS; part += AT_ONCE) {                                \
            type moved[8];                                                                         \
            AG_UNROLL                                                                              \
            for (int i = 0; i < 8; i++) {                                                          \
                const int k = part + i / (words);                                                  \
                moved[i] =                                                                         \
                    places[k] < room ? from[k * AG_SUBGROUP_SIZE * (words) + i % (words)] : 0;     \
            }                                                                                      \
            AG_UNROLL                                                                              \
            for (int i = 0; i < 8; i++)                                                            \
                if (places[part + i / (words)] < room)                                             \
                    into[places[part + i / (words)] * (words) + i % (words)] = moved[i];           \
        }                                                                                          \
    } while (0)

#define FILL_AS(type)                                                                              \
    do {                                                                                           \
        union {                                                                                    \
            u64 words[2];                                                                          \
            type value;                                                                            \
        } fill = {{task.fill[0], task.fill[1]}};                                                   \
        for (i64 i = all + (i64)AG_GROUP_ID * GROUP_SIZE + AG_LOCAL_ID; i < task.length;           \
             i += (i64)task.groups * GROUP_SIZE)                                                   \
            AG_AT(type, output, task.output)[i] = fill.value;                                      \
    } while (0)

/* With only one group, there are no counts. */
AG_KERNEL(move_picked, GROUP_SIZE)
(AG_GLOBAL const char *mask, AG_GLOBAL const char *source, AG_GLOBAL char *output,
 AG_GLOBAL const i64 *counts, compact_task task)
{
    AG_SHARED i64 sums[SUBGROUPS];
    const units own = own_units(task.count, task.span);
    i64 done = 0, all = 0;
    for (u32 group = AG_LOCAL_ID; task.groups > 1 && group < (u32)task.groups;
         group += GROUP_SIZE) {
        done += group < AG_GROUP_ID ? counts[group] : 0;
        all += counts[group];
    }
    done = sum_of_group(sums, done);
    all = sum_of_group(sums, all);
    for (i64 tile = own.first; tile < own.end; tile += COMPACT_TILE) {
        const i64 first = tile + AG_SUBGROUP_ID * AG_SUBGROUP_SIZE * COMPACT_ITEMS + AG_LANE;
        u32 places[COMPACT_ITEMS], count = 0;
        const int left = (int)at_most(own.end - first, COMPACT_TILE);
        AG_GLOBAL const u8 *truths = AG_AT(const u8, mask, task.mask) + first;
        FOR_EACH_OWN (k)
            places[k] = k * AG_SUBGROUP_SIZE < left ? truths[k * AG_SUBGROUP_SIZE] : 0;
        FOR_EACH_OWN (k) {
            ag_lanes picked = ag_ballot(places[k] != 0);
            places[k] = places[k] ? count + ag_count_lanes(picked & ag_lanes_below()) : ~0U;
            count += ag_count_lanes(picked);
        }
        i64 in_tile;
        const i64 to = done + sum_before(sums, count, &in_tile);
        const u32 room = to < task.length ? (u32)at_most(task.length - to, COMPACT_TILE) : 0;
        done += in_tile;
        if (task.bytes == 4)
            MOVE_WORDS(u32, 1);
        else if (task.has_source && task.bytes == 8)
            MOVE_WORDS(u64, 1);
        else if (task.bytes == 16)
            MOVE_WORDS(u64, 2);
        else if (task.bytes == 2)
            MOVE_WORDS(u16, 1);
        else if (task.bytes == 1)
            MOVE_WORDS(u8, 1);
        else
            FOR_EACH_OWN (k)
                if (places[k] < room)
                    AG_AT(i64, output, task.output)[to + places[k]] = first + k * AG_SUBGROUP_SIZE;
    }
    all = task.groups > 1 ? all : done;
    WITH_TYPE_OF_SIZE(task.bytes, FILL_AS);
}
