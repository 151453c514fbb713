/* A stable radix sort of long rows, of values whose bits are an ELEMENT.
 *
 * Rows are cut into segments of a few tiles. For each digit, from the least significant, one launch
 * counts its values in every segment. Once the counts are scanned, another moves each element to
 * its place, a sorted tile at a time so that neighbours are written together. */
#include "arrays_search.h"
#include "arrays_sort.h"

/* Counts lie by row, then digit, then segment. */
typedef struct row_part {
    i64 row_start, first, first_count; /* first: within the row */
    u32 length;
} row_part;

AG_FN row_part locate_segment(i64 unit, sort_task task)
{
    i64 row = unit, number = take_digit(&row, task.segments), first = number * task.span;
    row_part s = {row * task.length, first, row * DIGITS * task.segments + number,
                  (u32)at_most(task.length - first, task.span)};
    return s;
}

ALWAYS_INLINE void count_key(AG_LOCAL sort_memory *m, ELEMENT bits, sort_task task)
{
    u32 digit = digit_of(bits, task.order, task.shift, task.mask);
    m->as.counters[COUNTER(digit, AG_LOCAL_ID)]++;
}

AG_KERNEL(count_digits, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL i64 *counts, sort_task task)
{
    AG_SHARED sort_memory m;
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.segments; unit += AG_GROUP_COUNT) {
        const row_part s = locate_segment(unit, task);
        AG_GLOBAL const ELEMENT *from =
            AG_AT(const ELEMENT, keys_from, task.keys_from) + s.row_start + s.first;
        clear_counters(&m);
        AG_NO_UNROLL
        for (u32 done = 0; done < s.length; done += SORT_TILE, from += SORT_TILE)
            ACROSS_TILE(i, s.length - done, count_key(&m, from[i], task));
        scan_counters(&m);
        AG_NO_UNROLL
        AG_FOR_EACH (digit, DIGITS, GROUP_SIZE)
            counts[s.first_count + digit * task.segments] =
                start_of_digit(&m, digit + 1, s.length) - start_of_digit(&m, digit, s.length);
        AG_BARRIER();
    }
}

typedef struct move_memory {
    sort_memory sorting;
    i64 next[DIGITS];  /* the place in the array of the segment's next element with each digit */
    i64 moves[DIGITS]; /* from a place in the sorted tile to that in the array */
} move_memory;

/* The counts of each digit have been summed along the row, up to and with each segment. */
ALWAYS_INLINE void start_segment(AG_LOCAL move_memory *m, AG_GLOBAL const i64 *counts, row_part s,
                                 sort_task task)
{
    const i64 number = s.first / task.span;
    AG_BARRIER();
    AG_NO_UNROLL
    AG_FOR_EACH (digit, DIGITS, GROUP_SIZE) {
        AG_GLOBAL const i64 *own = counts + s.first_count + digit * task.segments;
        m->next[digit] = number ? own[-1] : 0;
        m->moves[digit] = own[task.segments - 1 - number];
    }
    AG_BARRIER();
    i64 start = s.row_start;
    u32 lesser = 0;
    AG_NO_UNROLL
    AG_FOR_EACH (digit, DIGITS, GROUP_SIZE) {
        AG_NO_UNROLL
        for (; lesser < digit; lesser++)
            start += m->moves[lesser];
        m->next[digit] += start;
    }
}

/* Sorts the tile by the digit, and finds where each digit's run goes. */
ALWAYS_INLINE void sort_tile(AG_LOCAL move_memory *m, sort_task task, int has_labels)
{
    held_run h;
    hold_run(&m->sorting, &h, has_labels);
    FOR_EACH_OWN (k)
        h.ranks[k] = digit_of(h.keys[k], task.order, task.shift, task.mask);
    rank_digits(&m->sorting, h.ranks);
    AG_NO_UNROLL
    AG_FOR_EACH (digit, DIGITS, GROUP_SIZE) {
        m->moves[digit] = m->next[digit] - start_of_digit(&m->sorting, digit, SORT_TILE);
        m->next[digit] = m->moves[digit] + start_of_digit(&m->sorting, digit + 1, SORT_TILE);
    }
    place_by_rank(&m->sorting, &h, has_labels);
    AG_BARRIER();
}

/* In the array, of the sorted tile's element i. */
ALWAYS_INLINE i64 place_of(AG_LOCAL const move_memory *m, i64 i, sort_task task)
{
    return m->moves[digit_of(m->sorting.as.tile.keys[i], task.order, task.shift, task.mask)] + i;
}

AG_KERNEL(move_keys_alone, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL char *keys_to, AG_GLOBAL const i64 *counts,
 sort_task task)
{
    AG_SHARED move_memory m;
    AG_GLOBAL ELEMENT *to = AG_AT(ELEMENT, keys_to, task.keys_to);
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.segments; unit += AG_GROUP_COUNT) {
        const row_part s = locate_segment(unit, task);
        AG_GLOBAL const ELEMENT *from =
            AG_AT(const ELEMENT, keys_from, task.keys_from) + s.row_start + s.first;
        start_segment(&m, counts, s, task);
        AG_NO_UNROLL
        for (i32 left = (i32)s.length; left > 0; left -= SORT_TILE, from += SORT_TILE) {
            load_keys(&m.sorting, from, left, task.order);
            sort_tile(&m, task, 0);
            ACROSS_TILE(i, (u32)left, to[place_of(&m, i, task)] = m.sorting.as.tile.keys[i]);
        }
    }
}

/* For a tile that starts at `first` in its row. The first digit's launch makes the positions. */
ALWAYS_INLINE void load_positions(AG_LOCAL sort_memory *m, AG_GLOBAL const u32 *from, i64 first,
                                  u32 count, sort_task task)
{
    if (task.shift)
        ACROSS_TILE(i, count, m->as.tile.labels[i] = from[i]);
    else
        ACROSS_TILE(i, count, m->as.tile.labels[i] = (u32)((first + i) >> 32 * task.is_high_word));
}

ALWAYS_INLINE void store_both(AG_LOCAL const move_memory *m, i64 i, AG_GLOBAL ELEMENT *keys,
                              AG_GLOBAL u32 *positions, sort_task task)
{
    const i64 place = place_of(m, i, task);
    keys[place] = m->sorting.as.tile.keys[i];
    positions[place] = m->sorting.as.tile.labels[i];
}

ALWAYS_INLINE void store_results(AG_LOCAL const move_memory *m, u32 count, AG_GLOBAL ELEMENT *keys,
                                 AG_GLOBAL u32 *positions, sort_task task)
{
    AG_FOR_EACH (i, (u32)at_most(count, SORT_TILE), GROUP_SIZE) {
        const i64 place = place_of(m, i, task);
        if (task.writes_keys)
            keys[place] = m->sorting.as.tile.keys[i];
        if (task.is_high_word)
            positions[2 * place + 1] = m->sorting.as.tile.labels[i];
        else
            ((AG_GLOBAL i64 *)positions)[place] = m->sorting.as.tile.labels[i];
    }
}

/* It moves one 32-bit word of each position, which the last digit's launch puts in an int64. */
AG_KERNEL(move_with_positions, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL char *keys_to, AG_GLOBAL const i64 *counts,
 AG_GLOBAL const char *positions_from, AG_GLOBAL char *positions_to, sort_task task)
{
    AG_SHARED move_memory m;
    AG_GLOBAL ELEMENT *keys = AG_AT(ELEMENT, keys_to, task.keys_to);
    AG_GLOBAL u32 *positions = AG_AT(u32, positions_to, task.positions_to);
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.segments; unit += AG_GROUP_COUNT) {
        const row_part s = locate_segment(unit, task);
        start_segment(&m, counts, s, task);
        AG_NO_UNROLL
        for (u32 done = 0; done < s.length; done += SORT_TILE) {
            const i64 first = s.first + done, start = s.row_start + first;
            const u32 left = s.length - done;
            load_keys(&m.sorting, AG_AT(const ELEMENT, keys_from, task.keys_from) + start, left,
                      task.order);
            load_positions(&m.sorting,
                           AG_AT(const u32, positions_from, task.positions_from) + start, first,
                           left, task);
            sort_tile(&m, task, 1);
            if (task.is_last)
                store_results(&m, left, keys, positions, task);
            else
                ACROSS_TILE(i, left, store_both(&m, i, keys, positions, task));
        }
    }
}
