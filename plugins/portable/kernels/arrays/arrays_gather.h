/* Moving elements of any size to where their indices say. */
#include "arrays_indices.h"

/* A thread takes a few elements, and starts all of its reads before it needs any. */
#define GATHER_OWN GATHER_ITEMS(GROUP_SIZE)
#define FOR_EACH_MOVE(k)                                                                           \
    AG_UNROLL                                                                                      \
    for (int k = 0; k < GATHER_OWN; k++)

/* An item's place in the source, but for its index. */
typedef struct pick {
    i64 place, index;
} pick;

ALWAYS_INLINE pick pick_of(i64 item, AG_GLOBAL const char *indices, gather_task task)
{
    i64 place = 0, at = 0;
    AG_UNROLL
    for (int d = 0; d < 7; d++) {
        if (d < task.inner_axes) {
            i64 digit = take_digit(&item, task.inner[d].extent);
            place += digit * task.inner[d].source_stride;
            at += digit * task.inner[d].index_stride;
        }
    }
    pick p = {place + item * task.outer.source_stride,
              AG_AT(const i64, indices, task.indices)[at + item * task.outer.index_stride]};
    return p;
}

ALWAYS_INLINE i64 place_picked(pick p, gather_task task)
{
    if ((u64)p.index >= (u64)task.extent)
        p.index = brought_in_range(p.index, task.extent, task.wraps);
    return p.place + p.index * task.stride;
}

#define MOVE_AS(type)                                                                              \
    do {                                                                                           \
        type moved[GATHER_OWN];                                                                    \
        FOR_EACH_MOVE (k)                                                                          \
            moved[k] = AG_AT(const type, source, task.source)[from[k]];                            \
        FOR_EACH_MOVE (k)                                                                          \
            if (to + k * step < end)                                                               \
                AG_AT(type, output, task.output)[to + k * step] = moved[k];                        \
    } while (0)

/* To the places from `to` on, in steps, that lie before `end`. */
ALWAYS_INLINE void move_elements(AG_GLOBAL const char *source, const i64 *from,
                                 AG_GLOBAL char *output, i64 to, i64 step, i64 end,
                                 gather_task task)
{
    WITH_TYPE_OF_SIZE(task.bytes, MOVE_AS);
}

AG_KERNEL(gather, GROUP_SIZE)
(AG_GLOBAL const char *source, AG_GLOBAL const char *indices, AG_GLOBAL char *output,
 gather_task task)
{
    const i64 batch = task.items.batch, count = task.items.count;
    for (i64 first = AG_GROUP_ID * batch; first < count; first += AG_GROUP_COUNT * batch) {
        const i64 end = at_most(first + batch, count);
        for (i64 item = first + AG_LOCAL_ID; item < end; item += GATHER_OWN * GROUP_SIZE) {
            pick picks[GATHER_OWN];
            i64 from[GATHER_OWN];
            FOR_EACH_MOVE (k)
                picks[k] = pick_of(at_most(item + k * GROUP_SIZE, end - 1), indices, task);
            FOR_EACH_MOVE (k)
                from[k] = place_picked(picks[k], task);
            move_elements(source, from, output, item, GROUP_SIZE, end, task);
        }
    }
}

#if GROUP_SIZE > 1

/* For indices that each pick a long run of neighbours. A thread's elements share one, and it moves
 * them in several rounds. */
AG_KERNEL(gather_runs, GROUP_SIZE)
(AG_GLOBAL const char *source, AG_GLOBAL const char *indices, AG_GLOBAL char *output,
 gather_task task)
{
    const i64 step = blocks_in(task.run, GATHER_OWN * task.rounds);
    FOR_EACH_ITEM (item, task.items) {
        i64 run = item, column = take_digit(&run, step), from[GATHER_OWN];
        i64 start = place_picked(pick_of(run, indices, task), task);
        for (; column < task.run; column += GATHER_OWN * step) {
            FOR_EACH_MOVE (k)
                from[k] = start + at_most(column + k * step, task.run - 1);
            move_elements(source, from, output, run * task.run + column, step, (run + 1) * task.run,
                          task);
        }
    }
}

#endif
