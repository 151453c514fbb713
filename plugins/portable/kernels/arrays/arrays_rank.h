/* One step of a stable radix sort: a group puts a tile in order by one digit of its keys.
 *
 * A thread holds a run of the tile. With no atomics, it counts digits in counters of its own. */
#ifndef AG_ARRAYS_RANK_H
#define AG_ARRAYS_RANK_H

#include "arrays_order.h"

#define SORT_OWN SORT_ITEMS((int)sizeof(ELEMENT), GROUP_SIZE)
#define SORT_TILE (SORT_OWN * GROUP_SIZE)
#define DIGITS (1U << DIGIT_BITS(GROUP_SIZE))

/* A word holds two 16-bit counters: for the digits d and d + DIGITS / 2. Each thread has a column
 * of words, and scans a run of as many. An empty last row makes that odd, so banks never conflict.
 */
#define WORDS (DIGITS / 2 + 1)
#define COUNTER(digit, thread)                                                                     \
    ((digit) % (DIGITS / 2) * (2 * GROUP_SIZE) + (digit) / (DIGITS / 2) + 2 * (thread))
#define SKEWED(index) ((index) + (index) / 32) /* so that bands fall in different banks */
#define BAND (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define BANDS (GROUP_SIZE / BAND)

/* A thread ranks a run of the tile, whose element k is at OWN(k). */
#define OWN(k) (SORT_OWN * AG_LOCAL_ID + (k))
#define FOR_EACH_OWN(k)                                                                            \
    AG_UNROLL                                                                                      \
    for (u32 k = 0; k < SORT_OWN; k++)

/* Has the threads take the places i of a tile side by side, up to `count`. A whole tile is
 * unrolled, so that its reads are all under way at once. */
#define ACROSS_TILE(i, count, statement)                                                           \
    do {                                                                                           \
        if ((count) >= SORT_TILE) {                                                                \
            FOR_EACH_OWN (k) {                                                                     \
                const i64 i = (i64)AG_LOCAL_ID + (i64)k * GROUP_SIZE;                              \
                statement;                                                                         \
            }                                                                                      \
        } else {                                                                                   \
            AG_NO_UNROLL                                                                           \
            AG_FOR_EACH (i, count, GROUP_SIZE)                                                     \
                statement;                                                                         \
        }                                                                                          \
    } while (0)

/* The union is only ever reached by name, so that compilers see its members overlap. */
typedef struct sort_memory {
    union {
        struct {
            ELEMENT keys[SORT_TILE];
            u32 labels[SORT_TILE]; /* that travel with the keys */
        } tile;
        u32 words[WORDS * GROUP_SIZE];
        u16 counters[2 * WORDS * GROUP_SIZE];
    } as;
    u32 sums[SKEWED(GROUP_SIZE)], band_sums[BANDS];
} sort_memory;

/* A digit is the bits of a key under `mask`, from bit `shift` up. */
ALWAYS_INLINE u32 digit_of(ELEMENT bits, key_order order, int shift, u32 mask)
{
    return (u32)(key_of(bits, order) >> shift) & mask;
}

ALWAYS_INLINE void clear_counters(AG_LOCAL sort_memory *m)
{
    AG_UNROLL
    for (u32 w = 0; w < WORDS; w++)
        m->as.words[w * GROUP_SIZE + AG_LOCAL_ID] = 0;
}

/* Makes each counter the sum of all before it: those of lesser digits, and of earlier threads. */
ALWAYS_INLINE void scan_counters(AG_LOCAL sort_memory *m)
{
    const u32 thread = AG_LOCAL_ID, first = thread * WORDS;
    u32 sum = 0;
    AG_BARRIER();
    AG_UNROLL
    for (u32 w = 0; w < WORDS; w++)
        sum += m->as.words[first + w];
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
        u32 counts = m->as.words[first + w];
        m->as.words[first + w] = before;
        before += counts;
    }
    AG_BARRIER();
}

/* Once the counters are scanned: where a digit starts among the `total` that were counted. */
ALWAYS_INLINE u32 start_of_digit(AG_LOCAL const sort_memory *m, u32 digit, u32 total)
{
    return digit < DIGITS ? m->as.counters[COUNTER(digit, 0)] : total;
}

/* Turns the digit of each of the thread's elements into its place in a stable order. */
ALWAYS_INLINE void rank_digits(AG_LOCAL sort_memory *m, u32 *ranks)
{
    AG_BARRIER();
    clear_counters(m);
    FOR_EACH_OWN (k) {
        u32 counter = COUNTER(ranks[k], AG_LOCAL_ID), count = m->as.counters[counter];
        m->as.counters[counter] = (u16)(count + 1);
        ranks[k] = count << 16 | counter;
    }
    scan_counters(m);
    FOR_EACH_OWN (k)
        ranks[k] = m->as.counters[ranks[k] & 0xffff] + (ranks[k] >> 16);
}

/* What pads the tile has the last key, and so stays at its end. A thread writes only the places
 * that it takes in ACROSS_TILE, so no barrier need part this from such a reading. */
ALWAYS_INLINE void load_keys(AG_LOCAL sort_memory *m, AG_GLOBAL const ELEMENT *from, u32 count,
                             key_order order)
{
    ACROSS_TILE(i, count, m->as.tile.keys[i] = from[i]);
    AG_NO_UNROLL
    AG_FOR_EACH (i, count < SORT_TILE ? SORT_TILE : 0, GROUP_SIZE)
        if (i >= count)
            m->as.tile.keys[i] = LAST_KEY ^ (ELEMENT)order.flip;
}

/* A thread's run of the tile, while the counters lie in its place. */
typedef struct held_run {
    ELEMENT keys[SORT_OWN];
    u32 labels[SORT_OWN], ranks[SORT_OWN];
} held_run;

ALWAYS_INLINE void hold_run(AG_LOCAL const sort_memory *m, held_run *h, int has_labels)
{
    AG_BARRIER();
    FOR_EACH_OWN (k) {
        h->keys[k] = m->as.tile.keys[OWN(k)];
        h->labels[k] = has_labels ? m->as.tile.labels[OWN(k)] : 0;
    }
}

ALWAYS_INLINE void place_by_rank(AG_LOCAL sort_memory *m, const held_run *h, int has_labels)
{
    AG_BARRIER();
    FOR_EACH_OWN (k) {
        m->as.tile.keys[h->ranks[k]] = h->keys[k];
        if (has_labels)
            m->as.tile.labels[h->ranks[k]] = h->labels[k];
    }
}

#endif
