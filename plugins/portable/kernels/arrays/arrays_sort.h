/* Stable sorts of rows that fit in a tile, of values whose bits are an ELEMENT. */
#include "arrays_rank.h"

/* A tile takes as many whole rows as fit. It is sorted by each digit of the keys, from the least
 * significant, and then by those of the rows' numbers. A label is a row, then 16 bits of position.
 */
AG_KERNEL(sort_rows, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL char *keys_to, AG_GLOBAL char *positions_to,
 sort_task task)
{
    AG_SHARED sort_memory m;
    const u32 length = (u32)task.length, rows = SORT_TILE / length, width = DIGIT_BITS(GROUP_SIZE);
    u32 key_steps = (task.bits + width - 1) / width, steps = key_steps;
    for (u32 last_row = rows > 1 ? (SORT_TILE - 1) / length : 0; last_row; last_row >>= width)
        steps++;
    const u32 last_mask = (DIGITS - 1) >> (key_steps * width - task.bits);
    for (i64 row = AG_GROUP_ID * (i64)rows; row < task.rows; row += AG_GROUP_COUNT * (i64)rows) {
        i64 start = row * length;
        u32 count = (u32)at_most(rows, task.rows - row) * length;
        AG_BARRIER();
        load_keys(&m, AG_AT(const ELEMENT, keys_from, task.keys_from) + start, count, task.order);
        FOR_EACH_OWN (k)
            m.as.tile.labels[OWN(k)] = OWN(k) / length << 16 | OWN(k) % length;
        AG_NO_UNROLL
        for (u32 step = 0; step < steps; step++) {
            u32 shift = (step < key_steps ? step : step - key_steps) * width;
            u32 mask = step + 1 < key_steps ? DIGITS - 1 : last_mask;
            held_run h;
            hold_run(&m, &h, 1);
            FOR_EACH_OWN (k)
                h.ranks[k] = step < key_steps ? digit_of(h.keys[k], task.order, shift, mask)
                                              : (h.labels[k] >> 16 >> shift) % DIGITS;
            rank_digits(&m, h.ranks);
            place_by_rank(&m, &h, 1);
        }
        AG_BARRIER();
        AG_FOR_EACH (i, task.writes_keys ? count : 0, GROUP_SIZE)
            AG_AT(ELEMENT, keys_to, task.keys_to)[start + i] = m.as.tile.keys[i];
        AG_FOR_EACH (i, task.writes_positions ? count : 0, GROUP_SIZE)
            AG_AT(i64, positions_to, task.positions_to)[start + i] = m.as.tile.labels[i] & 0xffff;
    }
}

/* In a very short row it is cheaper to count, for each element, those that come before it. */
AG_KERNEL(sort_by_counting, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL char *keys_to, AG_GLOBAL char *positions_to,
 sort_task task)
{
    AG_SHARED ELEMENT keys[COUNTING_TILE];
    const u32 length = (u32)task.length, rows = COUNTING_TILE / length;
    for (i64 row = AG_GROUP_ID * (i64)rows; row < task.rows; row += AG_GROUP_COUNT * (i64)rows) {
        i64 start = row * length;
        u32 count = (u32)at_most(rows, task.rows - row) * length;
        AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, keys_from, task.keys_from) + start;
        AG_FOR_EACH (i, count, GROUP_SIZE)
            keys[i] = key_of(from[i], task.order);
        AG_BARRIER();
        AG_FOR_EACH (i, count, GROUP_SIZE) {
            u32 position = i % length, first = i - position, place = first;
            ELEMENT key = keys[i];
            /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): rows are whole */
            for (u32 other = 0; other < length; other++)
                place += other < position ? keys[first + other] <= key : keys[first + other] < key;
            /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
            if (task.writes_keys)
                AG_AT(ELEMENT, keys_to, task.keys_to)[start + place] = from[i];
            if (task.writes_positions)
                AG_AT(i64, positions_to, task.positions_to)[start + place] = position;
        }
        AG_BARRIER();
    }
}
