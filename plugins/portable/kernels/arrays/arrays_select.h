/* Radix selection: the values at a few ranks of each row, whose bits are an ELEMENT.
 *
 * Each rank has a prefix, the leading bits of its key. A pass counts the next digit of the keys
 * that have one of the prefixes, and the counts then tell each rank's digit. So the number of
 * passes does not depend on the data. Once few keys are left, a pass keeps them for the later ones.
 *
 * The results have the bits that a stable sort would give. So a zero or a NaN is looked up in the
 * row, by its rank among its equals. */
#include "../atomics.h"
#include "arrays_order.h"

#define KEY_BITS (8 * (int)sizeof(ELEMENT))
#define HASHES 1024
#define SELECT_BAND (GROUP_SIZE < 16 ? GROUP_SIZE : 16)

/* Whether values with other bits may have this key too: -0 and 0 do, and all NaNs. */
AG_FN bool is_shared(ELEMENT key, key_order order)
{
    return order.sign && (key == MIDDLE_KEY || key == LAST_KEY);
}

/* For any other key. */
AG_FN ELEMENT bits_of(ELEMENT key, key_order order)
{
    return ~key & (ELEMENT)order.sign ? 0 - key : key ^ (ELEMENT)order.flip;
}

/* Ranks with one prefix share the counts of the first, their leader. */
typedef struct select_memory {
    u32 counts[SELECT_BINS]; /* by leader, then digit */
    u32 sums[GROUP_SIZE], band_sums[GROUP_SIZE / SELECT_BAND];
    ELEMENT prefixes[MOST_RANKS];
    u32 rests[MOST_RANKS]; /* the rank among the keys with its prefix */
    u32 sizes[MOST_RANKS]; /* how many those are */
    u8 first_with_hash[HASHES];
} select_memory;

/* The digit is the bits of a key from `shift` up to `top`, where the prefix ends. */
typedef struct digit_place {
    int top, shift;
} digit_place;

AG_FN digit_place digit_below(int top, select_task task)
{
    int width = top == KEY_BITS ? task.first_width : task.width;
    digit_place d = {top, top > width ? top - width : 0};
    return d;
}

AG_FN u32 bins_of(digit_place d, select_task task)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): digits are narrow */
    return (d.top == KEY_BITS ? 1 : task.rank_count) << (d.top - d.shift);
}

AG_FN u32 leader_of(AG_LOCAL const select_memory *m, u32 rank)
{
    u32 leader = 0;
    while (m->prefixes[leader] != m->prefixes[rank])
        leader++;
    return leader;
}

ALWAYS_INLINE void read_ranks(AG_LOCAL select_memory *m, AG_GLOBAL const char *ranks,
                              select_task task)
{
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE) {
        i64 rank = AG_AT(const i64, ranks, task.ranks)[r];
        m->prefixes[r] = 0;
        m->rests[r] = rank < 0 ? 0 : (u32)at_most(rank, task.length - 1);
    }
}

ALWAYS_INLINE void start_counting(AG_LOCAL select_memory *m, digit_place d, select_task task)
{
    AG_FOR_EACH (bin, bins_of(d, task), GROUP_SIZE)
        m->counts[bin] = 0;
    AG_FOR_EACH (hash, HASHES, GROUP_SIZE)
        m->first_with_hash[hash] = MOST_RANKS;
    AG_BARRIER();
    for (int r = AG_LOCAL_ID == 0 ? task.rank_count : 0; r-- > 0;)
        m->first_with_hash[m->prefixes[r] % HASHES] = (u8)r;
    AG_BARRIER();
}

/* Whether the key has one of the prefixes, and so was counted. */
ALWAYS_INLINE bool count_if_sought(AG_LOCAL select_memory *m, ELEMENT key, digit_place d,
                                   int rank_count)
{
    const ELEMENT prefix = key >> d.top;
    const int width = d.top - d.shift;
    AG_NO_UNROLL
    for (int r = m->first_with_hash[prefix % HASHES]; r < rank_count; r++) {
        if (m->prefixes[r] == prefix) {
            ag_local_add_u32(&m->counts[r << width | ((u32)(key >> d.shift) & ((1U << width) - 1))],
                             1);
            return true;
        }
    }
    return false;
}

/* Runs a statement on the `bits` and the `place` of each of `count` elements, with several reads
 * under way. */
#define SELECT_READS (GROUP_SIZE == 1 ? 1 : 8)
#define FOR_EACH_ELEMENT(from, count, statement)                                                   \
    do {                                                                                           \
        u32 i = AG_LOCAL_ID;                                                                       \
        AG_NO_UNROLL                                                                               \
        for (; i + (SELECT_READS - 1) * GROUP_SIZE < (count); i += SELECT_READS * GROUP_SIZE) {    \
            ELEMENT read[SELECT_READS];                                                            \
            AG_UNROLL                                                                              \
            for (int k = 0; k < SELECT_READS; k++)                                                 \
                read[k] = ((from) + i)[k * GROUP_SIZE];                                            \
            AG_UNROLL                                                                              \
            for (int k = 0; k < SELECT_READS; k++) {                                               \
                __attribute__((unused)) const u32 place = i + k * GROUP_SIZE;                      \
                const ELEMENT bits = read[k];                                                      \
                statement;                                                                         \
            }                                                                                      \
        }                                                                                          \
        AG_NO_UNROLL                                                                               \
        for (; i < (count); i += GROUP_SIZE) {                                                     \
            __attribute__((unused)) const u32 place = i;                                           \
            const ELEMENT bits = (from)[i];                                                        \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE void count_next_digits(AG_LOCAL select_memory *m, AG_GLOBAL const ELEMENT *from,
                                     u32 count, digit_place d, select_task task)
{
    if (d.top == KEY_BITS)
        FOR_EACH_ELEMENT(from, count,
                         ag_local_add_u32(&m->counts[key_of(bits, task.order) >> d.shift], 1));
    else
        FOR_EACH_ELEMENT(from, count,
                         count_if_sought(m, key_of(bits, task.order), d, task.rank_count));
}

/* Makes each count the sum of those up to it. An odd run keeps threads off each other's banks. */
ALWAYS_INLINE void sum_counts(AG_LOCAL select_memory *m, u32 bins)
{
    const u32 thread = AG_LOCAL_ID, run = (bins + GROUP_SIZE - 1) / GROUP_SIZE | 1;
    const u32 first = thread * run, end = (u32)at_most(first + run, bins);
    u32 sum = 0;
    AG_BARRIER();
    for (u32 bin = first; bin < end; bin++)
        sum += m->counts[bin]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): all are set */
    m->sums[thread] = sum;
    AG_BARRIER();
    sum = 0;
    for (u32 other = thread - thread % SELECT_BAND; other < thread; other++)
        sum += m->sums[other];
    if (thread % SELECT_BAND == SELECT_BAND - 1)
        m->band_sums[thread / SELECT_BAND] = sum + m->sums[thread];
    AG_BARRIER();
    for (u32 band = 0; band < thread / SELECT_BAND; band++)
        sum += m->band_sums[band];
    for (u32 bin = first; bin < end; bin++)
        m->counts[bin] = sum += m->counts[bin];
    AG_BARRIER();
}

AG_FN u32 counted_before(AG_LOCAL const select_memory *m, u32 bin)
{
    return bin ? m->counts[bin - 1] : 0;
}

/* Once the counts are summed: the bin of the counted key with this rank. */
AG_FN u32 find_bin(AG_LOCAL const select_memory *m, u32 bins, u32 rank)
{
    u32 bin = 0;
    for (u32 step = SELECT_BINS / 2; step > 0; step /= 2)
        bin += bin + step < bins && m->counts[bin + step - 1] <= rank ? step : 0;
    return bin;
}

/* Appends its digit to each prefix. */
ALWAYS_INLINE void choose_digits(AG_LOCAL select_memory *m, digit_place d, select_task task)
{
    const int width = d.top - d.shift;
    sum_counts(m, bins_of(d, task));
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE)
        m->sizes[r] = leader_of(m, r);
    AG_BARRIER();
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE) {
        const u32 first = m->sizes[r] << width, rank = counted_before(m, first) + m->rests[r];
        const u32 bin = find_bin(m, bins_of(d, task), rank);
        m->prefixes[r] = m->prefixes[r] << width | (bin - first);
        m->rests[r] = rank - counted_before(m, bin);
        m->sizes[r] = m->counts[bin] - counted_before(m, bin);
    }
    AG_BARRIER();
}

/* The bits of an element that has this key, and `rest` such before it. The elements are counted by
 * blocks, and then within the block that has it. */
ALWAYS_INLINE ELEMENT find_among_equals(AG_LOCAL select_memory *m, AG_GLOBAL const ELEMENT *from,
                                        u32 count, ELEMENT key, u32 rest, key_order order)
{
    while (count > 1) {
        u32 shift = 0;
        while ((count - 1) >> shift >= SELECT_BINS)
            shift++;
        const u32 blocks = ((count - 1) >> shift) + 1;
        AG_BARRIER();
        AG_FOR_EACH (block, blocks, GROUP_SIZE)
            m->counts[block] = 0;
        AG_BARRIER();
        FOR_EACH_ELEMENT(from, count,
                         if (key_of(bits, order) == key)
                             ag_local_add_u32(&m->counts[place >> shift], 1));
        sum_counts(m, blocks);
        const u32 block = find_bin(m, blocks, rest);
        rest -= counted_before(m, block);
        from += block << shift;
        count = (u32)at_most(count - (block << shift), 1U << shift);
    }
    return *from;
}

/* A group makes all the passes over a row. */
AG_KERNEL(select_in_rows, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL const char *ranks, AG_GLOBAL char *values, select_task task)
{
    AG_SHARED select_memory m;
    for (i64 row = AG_GROUP_ID; row < task.rows; row += AG_GROUP_COUNT) {
        AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, input, task.input) + row * task.length;
        read_ranks(&m, ranks, task);
        AG_NO_UNROLL
        for (int top = KEY_BITS; top > 0; top = digit_below(top, task).shift) {
            start_counting(&m, digit_below(top, task), task);
            count_next_digits(&m, from, (u32)task.length, digit_below(top, task), task);
            choose_digits(&m, digit_below(top, task), task);
        }
        AG_NO_UNROLL
        for (int r = 0; r < task.rank_count; r++) {
            const ELEMENT key = m.prefixes[r];
            const u32 count = is_shared(key, task.order) ? (u32)task.length : 0;
            const ELEMENT found = find_among_equals(&m, from, count, key, m.rests[r], task.order);
            if (AG_LOCAL_ID == 0)
                AG_AT(ELEMENT, values, task.values)
            [row * task.rank_count + r] = count ? found : bits_of(key, task.order);
        }
        AG_BARRIER();
    }
}

/* The other kernels share long rows among groups, and take two launches for each pass. */

enum { READS_THE_ROW, READS_AND_KEEPS, READS_THE_KEPT };

AG_KERNEL(begin_selection, GROUP_SIZE)(AG_GLOBAL selection *selections, select_task task)
{
    AG_GLOBAL selection *s = selections + AG_GROUP_ID;
    AG_FOR_EACH (bin, SELECT_BINS, GROUP_SIZE)
        s->counts[bin] = 0;
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE)
        s->prefixes[r] = 0;
    if (AG_LOCAL_ID == 0) {
        s->stage = READS_THE_ROW;
        s->kept = 0;
    }
}

AG_KERNEL(count_sought_digits, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL selection *selections, AG_GLOBAL ELEMENT *all_kept,
 select_task task)
{
    AG_SHARED select_memory m;
    const digit_place d = digit_below(task.top, task);
    i64 row = AG_GROUP_ID;
    const i64 first = take_digit(&row, task.segments) * task.span;
    AG_GLOBAL selection *s = selections + row;
    AG_GLOBAL ELEMENT *kept = all_kept + row * task.most_kept;
    AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, input, task.input) + row * task.length;
    u32 count = (u32)at_most(task.length - first, task.span);
    from += first;
    if (s->stage == READS_THE_KEPT) {
        const i64 share = blocks_in(s->kept, (u32)task.segments);
        const i64 start = at_most(first / task.span * share, s->kept);
        from = kept + start;
        count = (u32)at_most(s->kept - start, share);
    }
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE)
        m.prefixes[r] = (ELEMENT)s->prefixes[r];
    start_counting(&m, d, task);
    if (s->stage == READS_AND_KEEPS && d.shift > 0)
        FOR_EACH_ELEMENT(from, count,
                         if (count_if_sought(&m, key_of(bits, task.order), d, task.rank_count))
                             kept[ag_atomic_add_u32(&s->kept, 1)] = bits);
    else
        count_next_digits(&m, from, count, d, task);
    AG_BARRIER();
    AG_FOR_EACH (bin, bins_of(d, task), GROUP_SIZE)
        if (m.counts[bin])
            ag_atomic_add_u32(&s->counts[bin], m.counts[bin]);
}

AG_KERNEL(narrow_selection, GROUP_SIZE)
(AG_GLOBAL selection *selections, AG_GLOBAL const char *ranks, select_task task)
{
    AG_SHARED select_memory m;
    const digit_place d = digit_below(task.top, task);
    AG_GLOBAL selection *s = selections + AG_GROUP_ID;
    AG_UNROLL
    for (u32 first = 0; first < SELECT_BINS; first += GROUP_SIZE)
        m.counts[first + AG_LOCAL_ID] = s->counts[first + AG_LOCAL_ID];
    AG_FOR_EACH (bin, bins_of(d, task), GROUP_SIZE)
        s->counts[bin] = 0;
    if (d.top == KEY_BITS)
        read_ranks(&m, ranks, task);
    AG_FOR_EACH (r, d.top == KEY_BITS ? 0 : (u32)task.rank_count, GROUP_SIZE) {
        m.prefixes[r] = (ELEMENT)s->prefixes[r];
        m.rests[r] = s->rests[r];
    }
    choose_digits(&m, d, task);
    AG_FOR_EACH (r, (u32)task.rank_count, GROUP_SIZE) {
        s->prefixes[r] = m.prefixes[r];
        s->rests[r] = m.rests[r];
    }
    if (AG_LOCAL_ID == 0) {
        i64 left = 0;
        for (int r = 0; r < task.rank_count; r++)
            left += m.sizes[r];
        s->stage = s->stage != READS_THE_ROW ? READS_THE_KEPT
                   : left <= task.most_kept  ? READS_AND_KEEPS
                                             : READS_THE_ROW;
    }
}

/* Where a rank has a shared key: counts each segment's zeros, and after all of those its NaNs. */
AG_KERNEL(count_shared_keys, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL selection *selections, select_task task)
{
    AG_SHARED u32 totals[2];
    i64 row = AG_GROUP_ID;
    const i64 segment = take_digit(&row, task.segments), first = segment * task.span;
    AG_GLOBAL selection *s = selections + row;
    AG_GLOBAL const ELEMENT *from =
        AG_AT(const ELEMENT, input, task.input) + row * task.length + first;
    u32 count = 0, zeros = 0, nans = 0;
    for (int r = 0; r < task.rank_count; r++)
        if (is_shared((ELEMENT)s->prefixes[r], task.order))
            count = (u32)at_most(task.length - first, task.span);
    if (count == 0)
        return;
    AG_FOR_EACH (which, 2, GROUP_SIZE)
        totals[which] = 0;
    AG_BARRIER();
    FOR_EACH_ELEMENT(from, count, zeros += key_of(bits, task.order) == MIDDLE_KEY;
                     nans += key_of(bits, task.order) == LAST_KEY);
    ag_local_add_u32(&totals[0], zeros);
    ag_local_add_u32(&totals[1], nans);
    AG_BARRIER();
    AG_FOR_EACH (which, 2, GROUP_SIZE)
        s->counts[which * task.segments + segment] = totals[which];
}

/* A group writes one value. */
AG_KERNEL(end_selection, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL const selection *selections, AG_GLOBAL char *values,
 select_task task)
{
    AG_SHARED select_memory m;
    i64 row = AG_GROUP_ID;
    const i64 r = take_digit(&row, task.rank_count);
    AG_GLOBAL const selection *s = selections + row;
    const ELEMENT key = (ELEMENT)s->prefixes[r];
    const u32 segments = (u32)task.segments;
    ELEMENT bits = bits_of(key, task.order);
    if (is_shared(key, task.order)) {
        AG_FOR_EACH (segment, segments, GROUP_SIZE)
            m.counts[segment] = s->counts[(key == LAST_KEY) * segments + segment];
        sum_counts(&m, segments);
        const u32 segment = find_bin(&m, segments, s->rests[r]);
        const i64 first = segment * task.span;
        bits = find_among_equals(
            &m, AG_AT(const ELEMENT, input, task.input) + row * task.length + first,
            (u32)at_most(task.length - first, task.span), key,
            s->rests[r] - counted_before(&m, segment), task.order);
    }
    if (AG_LOCAL_ID == 0)
        AG_AT(ELEMENT, values, task.values)[AG_GROUP_ID] = bits;
}
