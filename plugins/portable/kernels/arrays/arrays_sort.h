/* A stable radix sort, from the least significant digit, of values whose bits are an ELEMENT.
 *
 * A group sorts a tile in its local memory, a few bits at a step. That finishes short rows. A long
 * row takes two launches for each digit: one sorts every tile by it and counts its values, and once
 * the counts are scanned the other moves each run of equal digits to its place. With no atomics,
 * every thread counts in counters of its own. */
#include "arrays_order.h"

#define SORT_OWN SORT_ITEMS((int)sizeof(ELEMENT), GROUP_SIZE)
#define SORT_TILE (SORT_OWN * GROUP_SIZE)
#define STEP_BITS (GROUP_SIZE == 1 ? DIGIT_BITS : DIGIT_BITS / 2)
#define STEP_MASK ((1U << STEP_BITS) - 1)

/* A word holds two 16-bit counters: for the values v and v + WORDS. */
#define WORDS (1U << (STEP_BITS - 1))
#define SKEWED(index) ((index) + (index) / 32) /* so that runs of words fall in different banks */
#define BAND (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define BANDS (GROUP_SIZE / BAND)

typedef struct sort_memory {
    ELEMENT tile[SORT_TILE];
    u32 counters[SKEWED(WORDS * GROUP_SIZE)];
    u32 sums[SKEWED(GROUP_SIZE)], band_sums[BANDS];
} sort_memory;

/* Makes each counter the sum of all before it: those of lesser values, and of earlier threads. */
ALWAYS_INLINE void scan_counters(AG_LOCAL sort_memory *m)
{
    const u32 thread = AG_LOCAL_ID;
    u32 counts[WORDS], sum = 0;
    AG_UNROLL
    for (u32 w = 0; w < WORDS; w++) {
        counts[w] = m->counters[SKEWED(thread * WORDS + w)];
        sum += counts[w];
    }
    m->sums[SKEWED(thread)] = sum;
    AG_BARRIER();
    if (thread < BANDS) {
        u32 sums[BAND], running = 0;
        AG_UNROLL
        for (u32 i = 0; i < BAND; i++)
            sums[i] = m->sums[SKEWED(thread * BAND) + i];
        AG_UNROLL
        for (u32 i = 0; i < BAND; i++) {
            m->sums[SKEWED(thread * BAND) + i] = running;
            running += sums[i];
        }
        m->band_sums[thread] = running;
    }
    AG_BARRIER();
    u32 before = m->sums[SKEWED(thread)];
    AG_UNROLL
    for (u32 band = 0; band < BANDS; band++) {
        u32 band_sum = m->band_sums[band];
        before += (band < thread / BAND ? band_sum : 0) + (band_sum << 16);
    }
    AG_UNROLL
    for (u32 w = 0; w < WORDS; w++) {
        m->counters[SKEWED(thread * WORDS + w)] = before;
        before += counts[w];
    }
    AG_BARRIER();
}

/* Turns the small value of each of the thread's elements into its place in a stable order. */
ALWAYS_INLINE void rank_elements(AG_LOCAL sort_memory *m, u32 *ranks)
{
    AG_LOCAL u32 *own = m->counters + SKEWED(AG_LOCAL_ID);
    AG_UNROLL
    for (u32 w = 0; w < WORDS; w++)
        own[SKEWED(w * GROUP_SIZE)] = 0;
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++) {
        u32 word = SKEWED(ranks[k] % WORDS * GROUP_SIZE), half_shift = ranks[k] / WORDS * 16;
        u32 counts = own[word];
        own[word] = counts + (1U << half_shift);
        ranks[k] = (counts >> half_shift) << 16 | word * 2 | half_shift / 16;
    }
    AG_BARRIER();
    scan_counters(m);
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++)
        ranks[k] =
            (own[(ranks[k] & 0xffff) / 2] >> (ranks[k] % 2 * 16) & 0xffff) + (ranks[k] >> 16);
}

/* A thread holds a run of the tile, and where each element first stood in it. */
typedef struct held {
    ELEMENT bits[SORT_OWN];
    u32 origins[SORT_OWN];
} held;

/* What pads the tile has the last key, and so stays at its end. */
ALWAYS_INLINE void load_tile(AG_LOCAL sort_memory *m, AG_GLOBAL const ELEMENT *from, u32 count,
                             key_order order, held *h)
{
    AG_UNROLL
    for (u32 k = 0, i = AG_LOCAL_ID; k < SORT_OWN; k++, i += GROUP_SIZE)
        h->bits[k] = i < count ? from[i] : LAST_KEY ^ (ELEMENT)order.flip;
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++) {
        m->tile[k * GROUP_SIZE + AG_LOCAL_ID] = h->bits[k];
        h->origins[k] = AG_LOCAL_ID * SORT_OWN + k;
    }
    AG_BARRIER();
}

/* Sorts the tile by some bits of the keys or, given the length of a row, of the rows' numbers. */
ALWAYS_INLINE void sort_step(AG_LOCAL sort_memory *m, held *h, key_order order, u32 shift,
                             u32 row_length, int moves_origins)
{
    AG_LOCAL ELEMENT *own = m->tile + AG_LOCAL_ID * SORT_OWN;
    u32 ranks[SORT_OWN];
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++) {
        h->bits[k] = own[k];
        ranks[k] = (row_length ? h->origins[k] / row_length >> shift
                               : (u32)(key_of(h->bits[k], order) >> shift)) &
                   STEP_MASK;
    }
    rank_elements(m, ranks);
    if (moves_origins) {
        AG_UNROLL
        for (u32 k = 0; k < SORT_OWN; k++)
            m->tile[ranks[k]] = h->origins[k];
    }
    AG_BARRIER();
    if (moves_origins) {
        AG_UNROLL
        for (u32 k = 0; k < SORT_OWN; k++)
            h->origins[k] = (u32)own[k];
    }
    AG_BARRIER();
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++)
        m->tile[ranks[k]] = h->bits[k];
    AG_BARRIER();
}

/* Replaces the values in the tile by their origins. */
ALWAYS_INLINE void show_origins(AG_LOCAL sort_memory *m, const held *h, int wanted)
{
    AG_BARRIER();
    if (wanted) {
        AG_UNROLL
        for (u32 k = 0; k < SORT_OWN; k++)
            m->tile[AG_LOCAL_ID * SORT_OWN + k] = h->origins[k];
    }
    AG_BARRIER();
}

/* A tile takes as many whole rows as fit. */
AG_KERNEL(sort_rows, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL char *keys_to, AG_GLOBAL char *positions_to,
 sort_task task)
{
    AG_SHARED sort_memory m;
    const u32 length = (u32)task.length, rows = SORT_TILE / length;
    u32 key_steps = (task.bits + STEP_BITS - 1) / STEP_BITS, steps = key_steps;
    for (u32 last_row = rows > 1 ? (SORT_TILE - 1) / length : 0; last_row; last_row >>= STEP_BITS)
        steps++;
    for (i64 row = AG_GROUP_ID * (i64)rows; row < task.rows; row += AG_GROUP_COUNT * (i64)rows) {
        i64 start = row * length;
        u32 count = (u32)at_most(rows, task.rows - row) * length;
        held h;
        load_tile(&m, AG_AT(const ELEMENT, keys_from, task.keys_from) + start, count, task.order,
                  &h);
        AG_NO_UNROLL
        for (u32 step = 0; step < steps; step++)
            sort_step(&m, &h, task.order, (step < key_steps ? step : step - key_steps) * STEP_BITS,
                      step < key_steps ? 0 : length, task.writes_positions || rows > 1);
        AG_FOR_EACH (i, task.writes_keys ? count : 0, GROUP_SIZE)
            AG_AT(ELEMENT, keys_to, task.keys_to)[start + i] = m.tile[i];
        show_origins(&m, &h, task.writes_positions);
        AG_FOR_EACH (i, task.writes_positions ? count : 0, GROUP_SIZE)
            AG_AT(i64, positions_to, task.positions_to)[start + i] = (u32)m.tile[i] % length;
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

/* A tile of a long row. Its counts lie by row, then digit, then tile. */
typedef struct tile_place {
    i64 row_start, start, first_count;
    u32 count;
} tile_place;

AG_FN tile_place locate_tile(i64 unit, i64 length, i64 tiles)
{
    i64 row = unit, tile = take_digit(&row, tiles);
    tile_place place = {row * length, row * length + tile * SORT_TILE,
                        row * tiles * DIGIT_VALUES + tile,
                        (u32)at_most(length - tile * SORT_TILE, SORT_TILE)};
    return place;
}

ALWAYS_INLINE u32 digit_of(ELEMENT bits, key_order order, int shift)
{
    return (u32)(key_of(bits, order) >> shift) % DIGIT_VALUES;
}

/* `origins` gets where each element stood in its tile, and `ends` where each digit's run ends. */
ALWAYS_INLINE void sort_own_tiles(AG_GLOBAL const char *keys_from, AG_GLOBAL ELEMENT *keys_to,
                                  AG_GLOBAL u16 *origins, AG_GLOBAL i64 *counts,
                                  AG_GLOBAL u16 *ends, sort_task task, AG_LOCAL sort_memory *m,
                                  AG_LOCAL u32 *tile_ends, int has_origins)
{
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.tiles; unit += AG_GROUP_COUNT) {
        tile_place at = locate_tile(unit, task.length, task.tiles);
        held h;
        load_tile(m, AG_AT(const ELEMENT, keys_from, task.keys_from) + at.start, at.count,
                  task.order, &h);
        AG_NO_UNROLL
        for (u32 shift = 0; shift < DIGIT_BITS; shift += STEP_BITS)
            sort_step(m, &h, task.order, task.shift + shift, 0, has_origins);
        AG_FOR_EACH (i, at.count, GROUP_SIZE)
            keys_to[at.start + i] = m->tile[i];
        AG_FOR_EACH (digit, DIGIT_VALUES, GROUP_SIZE) {
            u32 low = 0, high = at.count;
            while (low < high) {
                u32 middle = (low + high) / 2;
                if (digit_of(m->tile[middle], task.order, task.shift) <= digit)
                    low = middle + 1;
                else
                    high = middle;
            }
            tile_ends[digit] = low;
        }
        show_origins(m, &h, has_origins);
        AG_FOR_EACH (digit, DIGIT_VALUES, GROUP_SIZE) {
            counts[at.first_count + digit * task.tiles] =
                tile_ends[digit] - (digit ? tile_ends[digit - 1] : 0);
            ends[unit * DIGIT_VALUES + digit] = (u16)tile_ends[digit];
        }
        AG_FOR_EACH (i, has_origins ? at.count : 0, GROUP_SIZE)
            origins[at.start + i] = (u16)m->tile[i];
    }
}

AG_KERNEL(sort_tiles, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL ELEMENT *keys_to, AG_GLOBAL u16 *origins,
 AG_GLOBAL i64 *counts, AG_GLOBAL u16 *ends, sort_task task)
{
    AG_SHARED sort_memory m;
    AG_SHARED u32 tile_ends[DIGIT_VALUES];
    sort_own_tiles(keys_from, keys_to, origins, counts, ends, task, &m, tile_ends, 1);
}

/* Leaving the origins out at compile time makes it a quarter faster. */
AG_KERNEL(sort_tiles_of_keys, GROUP_SIZE)
(AG_GLOBAL const char *keys_from, AG_GLOBAL ELEMENT *keys_to, AG_GLOBAL u16 *origins,
 AG_GLOBAL i64 *counts, AG_GLOBAL u16 *ends, sort_task task)
{
    AG_SHARED sort_memory m;
    AG_SHARED u32 tile_ends[DIGIT_VALUES];
    sort_own_tiles(keys_from, keys_to, origins, counts, ends, task, &m, tile_ends, 0);
}

/* Where in its row each of the thread's elements of a sorted tile began. */
ALWAYS_INLINE void load_positions(AG_GLOBAL const u16 *origins, AG_GLOBAL const i64 *from,
                                  tile_place at, int is_first_digit, i64 *positions)
{
    AG_UNROLL
    for (u32 k = 0, i = AG_LOCAL_ID; k < SORT_OWN; k++, i += GROUP_SIZE)
        positions[k] = at.start + (i < at.count ? origins[at.start + i] : 0);
    AG_UNROLL
    for (u32 k = 0; k < SORT_OWN; k++)
        positions[k] = is_first_digit ? positions[k] - at.row_start : from[positions[k]];
}

/* Reads the thread's keys of a sorted tile, and how far each digit's run must move. The counts are
 * scanned by now: each is where its run ends in the sorted row. */
ALWAYS_INLINE void load_moves(AG_GLOBAL const ELEMENT *keys, AG_GLOBAL const i64 *counts,
                              AG_GLOBAL const u16 *tile_ends, tile_place at, i64 tiles,
                              ELEMENT *bits, AG_LOCAL i64 *moves)
{
    AG_UNROLL
    for (u32 k = 0, i = AG_LOCAL_ID; k < SORT_OWN; k++, i += GROUP_SIZE)
        bits[k] = i < at.count ? keys[at.start + i] : 0;
    AG_FOR_EACH (digit, DIGIT_VALUES, GROUP_SIZE)
        moves[digit] = at.row_start + counts[at.first_count + digit * tiles] - tile_ends[digit];
}

AG_KERNEL(scatter_keys, GROUP_SIZE)
(AG_GLOBAL const ELEMENT *keys_from, AG_GLOBAL const i64 *counts, AG_GLOBAL const u16 *ends,
 AG_GLOBAL char *keys_to, sort_task task)
{
    AG_SHARED i64 moves[DIGIT_VALUES];
    AG_GLOBAL ELEMENT *to = AG_AT(ELEMENT, keys_to, task.keys_to);
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.tiles; unit += AG_GROUP_COUNT) {
        tile_place at = locate_tile(unit, task.length, task.tiles);
        ELEMENT bits[SORT_OWN];
        load_moves(keys_from, counts, ends + unit * DIGIT_VALUES, at, task.tiles, bits, moves);
        AG_BARRIER();
        AG_UNROLL
        for (u32 k = 0, i = AG_LOCAL_ID; k < SORT_OWN; k++, i += GROUP_SIZE)
            if (i < at.count)
                to[moves[digit_of(bits[k], task.order, task.shift)] + i] = bits[k];
        AG_BARRIER();
    }
}

/* It is apart from scatter_keys, which its many registers would slow. */
AG_KERNEL(scatter_positions, GROUP_SIZE)
(AG_GLOBAL const ELEMENT *keys_from, AG_GLOBAL const i64 *counts, AG_GLOBAL const u16 *ends,
 AG_GLOBAL const u16 *origins, AG_GLOBAL const char *positions_from, AG_GLOBAL char *positions_to,
 sort_task task)
{
    AG_SHARED i64 moves[DIGIT_VALUES];
    AG_GLOBAL i64 *to = AG_AT(i64, positions_to, task.positions_to);
    for (i64 unit = AG_GROUP_ID; unit < task.rows * task.tiles; unit += AG_GROUP_COUNT) {
        tile_place at = locate_tile(unit, task.length, task.tiles);
        ELEMENT bits[SORT_OWN];
        i64 positions[SORT_OWN];
        load_moves(keys_from, counts, ends + unit * DIGIT_VALUES, at, task.tiles, bits, moves);
        load_positions(origins, AG_AT(const i64, positions_from, task.positions_from), at,
                       task.shift == 0, positions);
        AG_BARRIER();
        AG_UNROLL
        for (u32 k = 0, i = AG_LOCAL_ID; k < SORT_OWN; k++, i += GROUP_SIZE)
            if (i < at.count)
                to[moves[digit_of(bits[k], task.order, task.shift)] + i] = positions[k];
        AG_BARRIER();
    }
}
