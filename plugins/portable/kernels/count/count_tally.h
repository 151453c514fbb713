/* Histograms by atomics on whole numbers, so that every run gives the same bits. The module defines
 * GROUP_SIZE, LOCAL_WORDS, IS_WEIGHTED, and ELEMENT: the type of the weights, or else u64.
 *
 * A group gathers its span in cells of local memory, and then adds those to the bins in device
 * memory. Where there are more bins than cells, the first bin that hashes to a cell takes it, and
 * the others go straight to device memory: so frequent values still meet in local memory. */
#include "../atomics.h"
#include "../fused/fused_ends.h"
#include "../indexing.h"
#include "../lanes.h"
#include "count_task.h"

#define RUN (AG_HAS_PROLOGUE_0 || AG_HAS_PROLOGUE_1 ? COUNT_RUN : 1)

/* Weights take registers, of which Intel's GPUs have the fewest. */
#define ITEMS (COUNT_ITEMS / (!IS_WEIGHTED ? 1 : AG_SUBGROUP_SIZE > 1 ? 2 : 4))

/* What a pass gathers for each bin: a count, the largest exponent, or a fixed-point sum. */
enum { COUNTS, EXPONENTS, SUMS };
#define CELL_WORDS(pass) ((pass) == SUMS ? SUM_WORDS : 1)

/* Where cells are taken by hashing, their owners' numbers plus 1 follow them. */
#define HASHED_CELLS(pass) ((pass) == SUMS ? LOCAL_WORDS / 8 : LOCAL_WORDS / 2)

typedef struct amount {
    u32 words[SUM_WORDS];
} amount;

typedef struct tally {
    int pass, copy_bits, top_bit;
    u32 cells; /* word w of cell c is memory[w * cells + c] */
    u64 first_bin, window;
    AG_LOCAL u32 *memory;
    AG_GLOBAL u32 *gathered;
    AG_GLOBAL const u32 *exponents; /* for SUMS */
} tally;

#if !IS_WEIGHTED

ALWAYS_INLINE amount amount_of(const tally *t, u64 bin, ELEMENT weight)
{
    amount one = {{1}};
    return one;
}

#else

#include "count_fixed.h"

ALWAYS_INLINE amount amount_of(const tally *t, u64 bin, ELEMENT weight)
{
    fixed x = {exponent_of(weight), 0};
    if (t->pass == SUMS)
        x = to_fixed(weight, t->exponents[bin], t->top_bit);
    amount words = {{(u32)x.low, (u32)(x.low >> 32), (u32)x.high, (u32)(x.high >> 32)}};
    return words;
}

#endif

/* The thread whose addition overflows a word carries into the next. */
#define ADD_WORDS(add, first, pitch, x)                                                            \
    u64 carry = 0;                                                                                 \
    AG_UNROLL                                                                                      \
    for (u32 w = 0; w < SUM_WORDS; w++) {                                                          \
        carry += (x).words[w];                                                                     \
        u32 low = (u32)carry;                                                                      \
        carry >>= 32;                                                                              \
        if (low != 0)                                                                              \
            carry += add((first) + w * (pitch), low) + low < low;                                  \
    }

ALWAYS_INLINE void add_to_cell(const tally *t, u32 cell, amount x)
{
    if (t->pass == COUNTS) {
        ag_local_add_u32(t->memory + cell, x.words[0]);
    } else if (t->pass == EXPONENTS) {
        ag_local_max_u32(t->memory + cell, x.words[0]);
    } else {
        ADD_WORDS(ag_local_add_u32, t->memory + cell, t->cells, x)
    }
}

ALWAYS_INLINE void add_to_bin(const tally *t, u64 bin, amount x)
{
    if (t->pass == COUNTS) {
        ag_atomic_count_u64((AG_GLOBAL u64 *)t->gathered + bin, x.words[0]);
    } else if (t->pass == EXPONENTS) {
        ag_atomic_max_u32(t->gathered + bin, x.words[0]);
    } else {
        ADD_WORDS(ag_atomic_add_u32, t->gathered + SUM_WORDS * bin, 1, x)
    }
}

ALWAYS_INLINE void add_element(const tally *t, bool is_hashed, u64 bin, ELEMENT weight)
{
    const u32 copy = AG_LOCAL_ID & ((1U << t->copy_bits) - 1), last = (u32)t->window - 1;
    if (t->pass == COUNTS && !is_hashed) {
        /* The window has every bin. Clamping is cheaper than a branch, and as safe. */
        add_to_cell(t, (((u32)bin < last ? (u32)bin : last) << t->copy_bits) + copy,
                    amount_of(t, bin, weight));
        return;
    }
    if (bin - t->first_bin >= t->window)
        return;
    amount x = amount_of(t, bin, weight);
    if (!is_hashed) {
        add_to_cell(t, ((u32)(bin - t->first_bin) << t->copy_bits) + copy, x);
        return;
    }
    u32 name = (u32)bin + 1, cell = ag_mul_high_u32(name * 0x9e3779b1U, HASHED_CELLS(t->pass));
    AG_LOCAL u32 *owner = t->memory + CELL_WORDS(t->pass) * t->cells + cell;
    u32 old = bin < 0xffffffffU ? ag_local_compare_exchange_u32(owner, 0, name) : 1;
    if (old == 0 || old == bin + 1)
        add_to_cell(t, cell, x);
    else
        add_to_bin(t, bin, x);
}

#if AG_HAS_PROLOGUE_0
#define LOAD_INDICES(to, at) AG_LOAD_RUN(0, to, at)
#else
#define LOAD_INDICES(to, at) LOAD_PLAIN_RUN(to, indices, at)
#endif
#if AG_HAS_PROLOGUE_1
#define LOAD_WEIGHTS(to, at) AG_LOAD_RUN(1, to, at)
#else
#define LOAD_WEIGHTS(to, at) LOAD_PLAIN_RUN(to, weights, at)
#endif
#define LOAD_PLAIN_RUN(to, from, at)                                                               \
    AG_UNROLL                                                                                      \
    for (u32 k = 0; k < RUN; k++)                                                                  \
    (to)[k] = (from)[(at) + k]

ALWAYS_INLINE void gather_span(const tally *t, bool is_hashed, AG_GLOBAL const i64 *indices,
                               AG_GLOBAL const ELEMENT *weights, units span AG_ENDS_PARAMETERS)
{
    enum { RUNS = ITEMS / RUN, TILE = RUNS * RUN * GROUP_SIZE };
    i64 first = span.first;
    AG_NO_UNROLL
    for (; first + TILE <= span.end; first += TILE) {
        i64 bins[RUNS][RUN];
        ELEMENT values[RUNS][RUN] = {{0}};
        AG_UNROLL
        for (u32 r = 0; r < RUNS; r++) {
            const i64 at = first + (r * GROUP_SIZE + AG_LOCAL_ID) * RUN;
            LOAD_INDICES(bins[r], at);
#if IS_WEIGHTED
            LOAD_WEIGHTS(values[r], at);
#endif
        }
        AG_UNROLL
        for (u32 i = 0; i < RUNS * RUN; i++)
            add_element(t, is_hashed, (u64)bins[i / RUN][i % RUN], values[i / RUN][i % RUN]);
    }
    AG_NO_UNROLL
    for (i64 at = first + AG_LOCAL_ID; at < span.end; at += GROUP_SIZE)
        add_element(t, is_hashed, (u64)AG_LOAD(0, indices, at),
                    IS_WEIGHTED ? AG_LOAD(1, weights, at) : 0);
}

/* Of the copies that start at this cell. */
ALWAYS_INLINE amount join_copies(const tally *t, u32 first, u32 copies)
{
    amount all = {{0}};
    for (u32 cell = first; cell < first + copies; cell++) {
        u64 carry = 0;
        AG_UNROLL
        for (u32 w = 0; w < CELL_WORDS(t->pass); w++, carry >>= 32) {
            u32 word = t->memory[w * t->cells + cell];
            carry += t->pass == EXPONENTS && word > all.words[w] ? word
                     : t->pass == EXPONENTS                      ? all.words[w]
                                                                 : (u64)all.words[w] + word;
            all.words[w] = (u32)carry;
        }
    }
    return all;
}

ALWAYS_INLINE void run_pass(int pass, const count_task *task, AG_GLOBAL const char *indices,
                            AG_GLOBAL const char *weights, AG_LOCAL u32 *memory,
                            AG_GLOBAL u32 *gathered,
                            AG_GLOBAL const u32 *exponents AG_ENDS_PARAMETERS)
{
    const bool is_hashed = task->copy_bits < 0;
    const u32 copy_bits = is_hashed ? 0 : (u32)task->copy_bits;
    const u32 cells = is_hashed ? HASHED_CELLS(pass) : (u32)task->window << copy_bits;
    const tally t = {
        pass,   (int)copy_bits, task->top_bit, cells, (u64)task->first_bin, (u64)task->window,
        memory, gathered,       exponents};
    AG_FOR_EACH (i, (CELL_WORDS(pass) + is_hashed) * cells, GROUP_SIZE)
        memory[i] = 0;
    AG_BARRIER();

    AG_GLOBAL const i64 *bins = AG_AT(const i64, indices, task->indices);
    AG_GLOBAL const ELEMENT *values = AG_AT(const ELEMENT, weights, task->weights);
    units span = own_units(task->count, task->span);
    if (is_hashed)
        gather_span(&t, true, bins, values, span AG_ENDS_ARGUMENTS);
    else
        gather_span(&t, false, bins, values, span AG_ENDS_ARGUMENTS);
    AG_BARRIER();

    AG_FOR_EACH (i, cells >> copy_bits, GROUP_SIZE) {
        amount x = join_copies(&t, i << copy_bits, 1U << copy_bits);
        if (x.words[0] | x.words[1] | x.words[2] | x.words[3])
            add_to_bin(&t, is_hashed ? memory[CELL_WORDS(pass) * cells + i] - 1 : t.first_bin + i,
                       x);
    }
}

#if IS_WEIGHTED

/* The zeroed `work` holds each bin's sum, and after those each one's exponent. */
#define EXPONENTS_IN(work) ((work) + SUM_WORDS * task.bins)

AG_KERNEL(find_exponents, GROUP_SIZE)
(AG_GLOBAL const char *indices, AG_GLOBAL const char *weights, AG_GLOBAL u32 *work,
 count_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED u32 memory[LOCAL_WORDS];
    run_pass(EXPONENTS, &task, indices, weights, memory, EXPONENTS_IN(work),
             work AG_ENDS_ARGUMENTS);
}

AG_KERNEL(add_weights, GROUP_SIZE)
(AG_GLOBAL const char *indices, AG_GLOBAL const char *weights, AG_GLOBAL u32 *work,
 count_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED u32 memory[LOCAL_WORDS];
    run_pass(SUMS, &task, indices, weights, memory, work, EXPONENTS_IN(work) AG_ENDS_ARGUMENTS);
}

AG_KERNEL(round_sums, GROUP_SIZE)
(AG_GLOBAL const u32 *work, AG_GLOBAL char *totals, count_task task)
{
    for (i64 bin = (i64)AG_GROUP_ID * GROUP_SIZE + AG_LOCAL_ID; bin < task.bins;
         bin += (i64)AG_GROUP_COUNT * GROUP_SIZE)
        AG_AT(ELEMENT, totals, task.totals)
    [bin] = from_fixed(AG_AT(const fixed, work, 0)[bin], EXPONENTS_IN(work)[bin], task.top_bit);
}

#else

/* Either the totals start as zeros, or the task finishes. Then `zeroed` has a counter of groups,
 * and after it the counts. */
AG_KERNEL(count_indices, GROUP_SIZE)
(AG_GLOBAL const char *indices, AG_GLOBAL char *output, AG_GLOBAL u64 *zeroed,
 count_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED u32 memory[LOCAL_WORDS];
    AG_GLOBAL u64 *totals = AG_AT(u64, output, task.totals);
    AG_GLOBAL u64 *counts = task.finishes ? zeroed + 1 : totals;
    run_pass(COUNTS, &task, indices, indices, memory, (AG_GLOBAL u32 *)counts,
             (AG_GLOBAL u32 *)counts AG_ENDS_ARGUMENTS);
#ifdef AG_HAS_DEVICE_FENCES
    if (task.finishes && ag_is_last_group((AG_GLOBAL u32 *)zeroed, AG_GROUP_COUNT, memory)) {
        AG_FOR_EACH (bin, (u32)task.bins, GROUP_SIZE) {
            totals[bin] = counts[bin];
            counts[bin] = 0;
        }
    }
#endif
}

#endif
