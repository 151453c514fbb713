/* A stable radix sort of long rows that reads each key once for each digit: Onesweep (Adinets and
 * Merrill, 2022). The bits of a value are an ELEMENT, and a group has a thread for each digit.
 *
 * One launch counts all the digits of each row. Then there is one for each digit, from the least
 * significant. In that, a group sorts a tile, and learns from the earlier tiles where its runs go.
 */
#include "arrays_chain.h"
#include "arrays_order.h"

#define DIGITS SWEEP_DIGITS
#define PASSES ((int)sizeof(ELEMENT))
#define FOR_EACH_OWN(k, own)                                                                       \
    AG_UNROLL                                                                                      \
    for (u32 k = 0; k < (own); k++)

/* Hides a u32's origin from the compiler, which might else hold in registers all that it is made
 * of. */
#ifdef AG_PTX_ARCH
#define KEEP_AS_IT_IS(word) __asm__ volatile("" : "+r"(word))
#else
#define KEEP_AS_IT_IS(word) ((void)0)
#endif

ALWAYS_INLINE u32 digit_of(ELEMENT key, int pass)
{
    return (u32)(key >> SWEEP_BITS * pass) % DIGITS;
}

/* After the header come the counts, by row, pass and digit, and then each tile's links. */
ALWAYS_INLINE AG_GLOBAL u32 *counts_of(AG_GLOBAL sweep_header *header, i64 row, int pass)
{
    return (AG_GLOBAL u32 *)(header + 1) + (row * PASSES + pass) * DIGITS + AG_LOCAL_ID;
}

ALWAYS_INLINE AG_GLOBAL u32 *link_of(AG_GLOBAL sweep_header *header, i64 rows, i64 tile)
{
    return counts_of(header, rows, 0) + tile * DIGITS;
}

ALWAYS_INLINE void count_key(AG_LOCAL u32 (*counts)[DIGITS], ELEMENT key, int passes)
{
    FOR_EACH_OWN (pass, PASSES)
        if ((int)pass < passes)
            ag_local_add_u32(&counts[pass][digit_of(key, pass)], 1);
}

/* A group takes `span` tiles, and also clears their links. */
AG_KERNEL(count_all_digits, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL sweep_header *header, sweep_task task)
{
    enum { READS = 8 };
    AG_SHARED u32 counts[PASSES][DIGITS];
    i64 row = AG_GROUP_ID;
    const i64 first = take_digit(&row, blocks_in(task.tiles, task.span)) * task.span;
    const u32 end = (u32)at_most((first + task.span) * task.tile, task.length);
    AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, input, task.input) + row * task.length;
    const ELEMENT first_key = key_of(from[0], task.order);
    FOR_EACH_OWN (pass, PASSES)
        counts[pass][AG_LOCAL_ID] = 0;
    for (i64 tile = first; tile < at_most(first + task.span, task.tiles); tile++)
        *link_of(header, task.rows, row * task.tiles + tile) = 0;
    AG_BARRIER();
    for (u32 i = (u32)first * task.tile + AG_LOCAL_ID; i < end; i += READS * GROUP_SIZE) {
        ELEMENT bits[READS];
        FOR_EACH_OWN (k, READS)
            bits[k] = i + k * GROUP_SIZE < end ? from[i + k * GROUP_SIZE] : 0;
        FOR_EACH_OWN (k, READS)
            if (i + k * GROUP_SIZE < end)
                count_key(counts, key_of(bits[k], task.order), task.passes);
    }
    AG_BARRIER();
    u32 varying = 0;
    FOR_EACH_OWN (pass, PASSES) {
        u32 count = counts[pass][AG_LOCAL_ID];
        if (count)
            ag_atomic_add_u32(counts_of(header, row, pass), count);
        varying |= (u32)ag_any(count && digit_of(first_key, pass) != AG_LOCAL_ID) << pass;
    }
    if (AG_LANE == 0 && varying & ~ag_load_relaxed_u32(&header->varying))
        ag_atomic_or_u32(&header->varying, varying);
}

/* A link is a count under a tag. The count is first the tile's own of some digit, and later the
 * place in the row where those end. Tags go on rising from pass to pass, modulo 4, so what the last
 * pass left reads as nothing yet. */
#define COUNT_BITS 30
#define OWN_TAG(step) ((2 * (step) + 1) << COUNT_BITS)
#define END_TAG(step) ((2 * (step) + 2) << COUNT_BITS)

/* Where the earlier tiles' elements with this thread's digit end. `earlier` is not zero. */
ALWAYS_INLINE u32 look_back(AG_GLOBAL const u32 *link, u32 earlier, u32 step)
{
    enum { READS = 4 };
    u32 end = 0;
    for (u32 back = 1;;) {
        u32 links[READS];
        FOR_EACH_OWN (k, READS)
            links[k] = ag_load_relaxed_u32(link - at_most(back + k, earlier) * DIGITS);
        FOR_EACH_OWN (k, READS) {
            u32 tagged = links[k] - OWN_TAG(step);
            if (tagged >> COUNT_BITS > 1)
                break;
            end += tagged % (1U << COUNT_BITS);
            if (tagged >> COUNT_BITS)
                return end;
            back++;
        }
    }
}

typedef struct sweep_memory {
    u32 next[SUBGROUPS][DIGITS]; /* in the sorted tile, for a sub-group's next key of each digit */
    u32 moves[DIGITS];           /* from a place in the sorted tile to that in the array */
    u32 sums[2][SUBGROUPS], tile;
} sweep_memory;

/* The sum of the earlier threads' counts. */
ALWAYS_INLINE u32 sum_before(u32 count, AG_LOCAL u32 *sums)
{
    u32 sum = ag_subgroup_scan_u32(count);
    if (AG_LANE == AG_SUBGROUP_SIZE - 1)
        sums[AG_SUBGROUP_ID] = sum;
    AG_BARRIER();
    FOR_EACH_OWN (s, SUBGROUPS)
        sum += s < AG_SUBGROUP_ID ? sums[s] : 0;
    return sum - count;
}

/* Takes places for the sub-group's next keys, in the order of the lanes. */
ALWAYS_INLINE u32 take_place(AG_LOCAL u32 *next, u32 digit)
{
    const ag_lanes same = ag_match(digit, SWEEP_BITS);
    const u32 place = next[digit] + ag_count_lanes(same & ag_lanes_below());
    AG_SUBGROUP_BARRIER();
    if (same >> AG_LANE == 1)
        next[digit] = place + 1;
    AG_SUBGROUP_BARRIER();
    return place;
}

#define MOST_OWN SWEEP_ITEMS(sizeof(ELEMENT), 0, 0)

/* What one group does in one pass. */
typedef struct sweep_tile {
    u32 own; /* keys for each thread: a constant */
    bool has_positions, is_last_pass;
    u32 step;              /* the passes that were made before */
    u32 row_start, number; /* of the tile in its row */
    u32 left;              /* the keys from the tile's start to the row's end */
    AG_LOCAL ELEMENT *sorted_keys;
    AG_LOCAL u32 *sorted_positions;
} sweep_tile;

/* A sub-group holds a run of the tile, and its lanes lie side by side. */
typedef struct held_keys {
    ELEMENT bits[MOST_OWN];
    u32 positions[MOST_OWN];
    u32 digits[(MOST_OWN + 3) / 4]; /* a byte each */
} held_keys;

/* The first pass makes the positions. What pads a row's last tile has the last key, and so stays at
 * its end. */
ALWAYS_INLINE void load_tile(held_keys *h, sweep_tile t, AG_GLOBAL const ELEMENT *keys,
                             AG_GLOBAL const u32 *positions, key_order order)
{
    const u32 mine = AG_SUBGROUP_ID * t.own * AG_SUBGROUP_SIZE + AG_LANE;
    const u32 first = t.number * t.own * GROUP_SIZE + mine;
    keys += (i64)t.row_start + first;
    positions += (i64)t.row_start + first;
    if (t.left >= t.own * GROUP_SIZE) {
        FOR_EACH_OWN (k, t.own)
            h->bits[k] = keys[k * AG_SUBGROUP_SIZE];
    } else {
        FOR_EACH_OWN (k, t.own)
            h->bits[k] = mine + k * AG_SUBGROUP_SIZE < t.left ? keys[k * AG_SUBGROUP_SIZE]
                                                              : LAST_KEY ^ (ELEMENT)order.flip;
    }
    FOR_EACH_OWN (k, t.has_positions ? t.own : 0)
        h->positions[k] = t.step > 0 && mine + k * AG_SUBGROUP_SIZE < t.left
                              ? positions[k * AG_SUBGROUP_SIZE]
                              : first + k * AG_SUBGROUP_SIZE;
}

ALWAYS_INLINE void count_held(AG_LOCAL sweep_memory *m, held_keys *h, sweep_tile t, sweep_task task)
{
    FOR_EACH_OWN (k, t.own) {
        const u32 digit = digit_of(key_of(h->bits[k], task.order), task.pass);
        ag_local_add_u32(&m->next[AG_SUBGROUP_ID][digit], 1);
        h->digits[k / 4] = (k % 4 ? h->digits[k / 4] : 0) + (digit << k % 4 * 8);
    }
    FOR_EACH_OWN (k, (t.own + 3) / 4)
        KEEP_AS_IT_IS(h->digits[k]);
    AG_BARRIER();
}

/* Sorts the counted keys in group-local memory, and finds the moves. The tile's counts go out
 * first, so that the later tiles seldom wait. A row's first tile starts from the row's own counts.
 */
ALWAYS_INLINE void sort_held(AG_LOCAL sweep_memory *m, const held_keys *h, sweep_tile t,
                             AG_GLOBAL u32 *link, AG_GLOBAL const u32 *row_count)
{
    const u32 digit = AG_LOCAL_ID;
    u32 counts[SUBGROUPS], count = 0, before = 0;
    FOR_EACH_OWN (s, SUBGROUPS)
        count += counts[s] = m->next[s][digit];
    if (t.number == 0)
        before = sum_before(*row_count, m->sums[1]);
    ag_store_relaxed_u32(link, (t.number ? OWN_TAG(t.step) : END_TAG(t.step)) + before + count);
    const u32 start = sum_before(count, m->sums[0]);
    u32 place = start;
    FOR_EACH_OWN (s, SUBGROUPS) {
        m->next[s][digit] = place;
        place += counts[s];
    }
    AG_BARRIER();

    FOR_EACH_OWN (k, t.own) {
        place = take_place(m->next[AG_SUBGROUP_ID], h->digits[k / 4] >> k % 4 * 8 & 0xff);
        t.sorted_keys[place] = h->bits[k];
        if (t.has_positions)
            t.sorted_positions[place] = h->positions[k];
    }
    if (t.number > 0) {
        before = look_back(link, t.number, t.step);
        ag_store_relaxed_u32(link, END_TAG(t.step) + before + count);
    }
    m->moves[digit] = t.row_start + before - start;
    AG_BARRIER();
}

/* Positions have 32 bits, until the last pass makes them int64. */
ALWAYS_INLINE void store_sorted(AG_LOCAL const sweep_memory *m, sweep_tile t, u32 i, bool is_final,
                                AG_GLOBAL ELEMENT *keys, AG_GLOBAL char *positions, sweep_task task)
{
    const u32 place = m->moves[digit_of(key_of(t.sorted_keys[i], task.order), task.pass)] + i;
    if (!is_final || task.writes_keys)
        keys[place] = t.sorted_keys[i];
    if (is_final)
        AG_AT(i64, positions, 0)[place] = t.sorted_positions[i];
    else if (t.has_positions)
        AG_AT(u32, positions, 0)[place] = t.sorted_positions[i];
}

ALWAYS_INLINE void store_tile(AG_LOCAL const sweep_memory *m, sweep_tile t, AG_GLOBAL ELEMENT *keys,
                              AG_GLOBAL char *positions, sweep_task task)
{
    const bool is_final = t.has_positions && t.is_last_pass;
    if (t.left >= t.own * GROUP_SIZE && !is_final) {
        FOR_EACH_OWN (k, t.own)
            store_sorted(m, t, k * GROUP_SIZE + AG_LOCAL_ID, false, keys, positions, task);
    } else {
        AG_FOR_EACH (i, (u32)at_most(t.left, t.own * GROUP_SIZE), GROUP_SIZE)
            store_sorted(m, t, i, is_final, keys, positions, task);
    }
}

typedef struct sweep_stage {
    AG_GLOBAL char *keys, *positions;
} sweep_stage;

/* A pass is left out where no row has two values of its digit. The others take the data to and fro
 * between the spare arrays and the results, where it ends. `t` has only its constants yet. */
ALWAYS_INLINE void sweep(AG_LOCAL sweep_memory *m, sweep_tile t, AG_GLOBAL const char *input,
                         sweep_stage results, sweep_stage spare, AG_GLOBAL sweep_header *header,
                         sweep_task task)
{
    const u32 passes = header->varying ? header->varying : 1;
    const u32 passes_left = ag_count_lanes(passes >> task.pass);
    if (!(passes >> task.pass & 1))
        return;
    FOR_EACH_OWN (s, SUBGROUPS)
        m->next[s][AG_LOCAL_ID] = 0;
    const u32 tile = take_tile(&header->taken[task.pass], &m->tile), row = tile / (u32)task.tiles;
    t.is_last_pass = passes_left == 1;
    t.step = ag_count_lanes(passes) - passes_left;
    t.row_start = row * (u32)task.length;
    t.number = tile - row * (u32)task.tiles;
    t.left = (u32)task.length - t.number * t.own * GROUP_SIZE;
    const sweep_stage from = passes_left % 2 ? spare : results;
    const sweep_stage to = passes_left % 2 ? results : spare;
    held_keys h;
    load_tile(&h, t, AG_AT(const ELEMENT, t.step > 0 ? from.keys : input, 0),
              AG_AT(const u32, from.positions, 0), task.order);
    count_held(m, &h, t, task);
    sort_held(m, &h, t, link_of(header, task.rows, tile), counts_of(header, row, task.pass));
    store_tile(m, t, AG_AT(ELEMENT, to.keys, 0), to.positions, task);
}

#define DEFINE_SWEEP(name, with_positions, is_small)                                               \
    AG_KERNEL(name, GROUP_SIZE)                                                                    \
    (AG_GLOBAL const char *input, AG_GLOBAL char *values, AG_GLOBAL char *spare_keys,              \
     AG_GLOBAL char *positions, AG_GLOBAL char *spare_positions, AG_GLOBAL sweep_header *header,   \
     sweep_task task)                                                                              \
    {                                                                                              \
        enum { OWN = SWEEP_ITEMS(sizeof(ELEMENT), with_positions, is_small) };                     \
        AG_SHARED sweep_memory m;                                                                  \
        AG_SHARED ELEMENT sorted_keys[OWN * GROUP_SIZE];                                           \
        AG_SHARED u32 sorted_positions[(with_positions) ? OWN * GROUP_SIZE : 1];                   \
        const sweep_tile t = {OWN, with_positions, false,           0, 0, 0,                       \
                              0,   sorted_keys,    sorted_positions};                              \
        const sweep_stage results = {values + task.values, positions + task.positions};            \
        const sweep_stage spare = {spare_keys, spare_positions};                                   \
        sweep(&m, t, input + task.input, results, spare, header, task);                            \
    }

DEFINE_SWEEP(sweep_keys, 0, 0)
DEFINE_SWEEP(sweep_few_keys, 0, 1)
DEFINE_SWEEP(sweep_pairs, 1, 0)
DEFINE_SWEEP(sweep_few_pairs, 1, 1)
