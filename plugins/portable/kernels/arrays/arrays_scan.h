/* Running sums and products, and sums of runs.
 *
 * Totals nest: each is what came before a run plus a running total inside that run. Rounding keeps
 * the order of such sums, and scan_within keeps it where the nesting stops. */
#include "../lanes.h"
#include "arrays_totals.h"

#define SCAN_OWN SCAN_ITEMS((int)sizeof(TOTAL))
#define SCAN_TILE (SCAN_OWN * GROUP_SIZE)
#define WIDTH SCAN_WIDTH(GROUP_SIZE)
#define READ_AHEAD 8 /* as the output may be the input, no compiler moves a load past a store */
#define READS_IN_A_RUN 32

/* The host's compiler makes vectors of a loop that is left rolled. */
#ifdef AG_ON_HOST
#define FOR_EACH_READ(k) for (int k = 0; k < READ_AHEAD; k++)
#else
#define FOR_EACH_READ(k)                                                                           \
    AG_UNROLL                                                                                      \
    for (int k = 0; k < READ_AHEAD; k++)
#endif

/* Takes the running totals of one read to those of the segment, and then of a line that is cut. */
ALWAYS_INLINE void add_earlier(int multiplies, TOTAL *read, TOTAL before, TOTAL running, int is_cut,
                               scan_run segment)
{
#ifdef IS_ROUNDED_SUM
    FOR_EACH_READ (k)
        read[k] = scan_combine(multiplies, before, scan_combine(multiplies, running, read[k]));
    if (is_cut)
        FOR_EACH_READ (k)
            read[k] = scan_within(multiplies, segment, read[k]);
#else
    TOTAL earlier = scan_combine(multiplies, before, running);
    if (is_cut)
        earlier = scan_within(multiplies, segment, earlier);
    AG_UNROLL
    for (int k = 0; k < READ_AHEAD; k++)
        read[k] = scan_combine(multiplies, earlier, read[k]);
#endif
}

/* A thread walks a segment of a few neighbouring lines. To round less it keeps three totals apart:
 * of what it has just read, of the last few hundred elements, and of all before those. */
AG_KERNEL(scan_lines, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL TOTAL *totals,
 scan_task task AG_ENDS_PARAMETERS)
{
    const int is_cut = task.segments > 1 && !task.writes_totals;
    const TOTAL identity = scan_identity(task.multiplies);
    FOR_EACH_ITEM (item, task.items) {
        i64 outer = item, column = take_digit(&outer, blocks_in(task.inner, WIDTH)) * WIDTH;
        i64 total = outer * task.inner + column, segment = take_digit(&outer, task.segments);
        i64 at = (outer * task.length + segment * task.span) * task.inner + column;
        int steps = (int)at_most(task.span, task.length - segment * task.span);
        int width = WIDTH == 1 ? 1 : (int)at_most(WIDTH, task.inner - column);
        TOTAL before[WIDTH], running[WIDTH];
        scan_run runs[WIDTH];
        for (int w = 0; w < width; w++) {
            runs[w].before = runs[w].total = runs[w].after = before[w] = running[w] = identity;
            if (is_cut)
                runs[w] = scan_segment(totals, &task, segment, total + w);
        }
        AG_NO_UNROLL
        for (int reads = 1; steps > 0;
             reads++, steps -= READ_AHEAD, at += READ_AHEAD * task.inner) {
            for (int w = 0; w < width; w++) {
                TOTAL next[READ_AHEAD], so_far = identity;
                AG_UNROLL
                for (int k = 0; k < READ_AHEAD; k++)
                    next[k] =
                        k < steps ? scan_read(input, &task, at + k * task.inner + w) : identity;
                AG_UNROLL
                for (int k = 0; k < READ_AHEAD; k++)
                    next[k] = so_far = scan_combine(task.multiplies, so_far, next[k]);
                if (!task.writes_totals) {
                    add_earlier(task.multiplies, next, before[w], running[w], is_cut, runs[w]);
                    AG_UNROLL
                    for (int k = 0; k < READ_AHEAD; k++)
                        if (k < steps)
                            scan_write(output, &task, at + k * task.inner + w, next[k]);
                }
                running[w] = scan_combine(task.multiplies, running[w], so_far);
                if (reads % READS_IN_A_RUN == 0) {
                    before[w] = scan_combine(task.multiplies, before[w], running[w]);
                    running[w] = identity;
                }
            }
        }
        for (int w = 0; w < width && task.writes_totals; w++)
            totals[total + w] = scan_combine(task.multiplies, before[w], running[w]);
    }
}

#if GROUP_SIZE > 1

/* Threads read side by side, and each then finds a run of the elements in a tile. */
ALWAYS_INLINE void load_across(TOTAL *loaded, u32 own, AG_GLOBAL const char *input,
                               const scan_task *task, i64 start, u32 count AG_ENDS_PARAMETERS)
{
    AG_UNROLL
    for (u32 k = 0; k < own; k++) {
        const bool is_inside = (i32)(k * GROUP_SIZE) < (i32)(count - AG_LOCAL_ID);
        const i64 at = start + AG_LOCAL_ID + k * GROUP_SIZE;
#if LOOKS_BACK
        loaded[k] = is_inside ? scan_read(input, task, at) : scan_identity(task->multiplies);
#else
        /* Intel's compiler keeps the array in memory if its loads have conditions. */
        const TOTAL read = scan_read(input, task, is_inside ? at : start);
        loaded[k] = is_inside ? read : scan_identity(task->multiplies);
#endif
    }
}

#include "arrays_segments.h"

typedef struct scan_memory {
    TOTAL tile[SCAN_TILE], ends[GROUP_SIZE];
} scan_memory;

/* The tile holds lines of `span` elements. Each thread scans its own run of it, and the runs'
 * totals are scanned by Sklansky's method. */
ALWAYS_INLINE void scan_tile(AG_LOCAL scan_memory *m, u32 span, int multiplies)
{
    const u32 thread = AG_LOCAL_ID, first_own = thread * SCAN_OWN;
    const u32 first_place = first_own % span, last_place = (first_own + SCAN_OWN - 1) % span;
    const TOTAL identity = scan_identity(multiplies);
    TOTAL own[SCAN_OWN], running = identity;
    scan_run head; /* the part of the run in its first line */
    u32 place = first_place;
    head.total = head.before = identity;
    AG_BARRIER();
    AG_UNROLL
    for (u32 k = 0; k < SCAN_OWN; k++) {
        own[k] = scan_combine(multiplies, running, m->tile[first_own + k]);
        if (first_place + k < span)
            head.total = own[k];
        place = place + 1 == span ? 0 : place + 1;
        running = place ? own[k] : identity;
    }
    m->ends[thread] = running = own[SCAN_OWN - 1];
    AG_BARRIER();
    AG_NO_UNROLL /* unrolled, it takes twice the registers */
    for (u32 reach = 1; reach < GROUP_SIZE; reach *= 2) {
        u32 distance = (thread & (reach - 1)) + 1;
        if ((thread & reach) && last_place >= distance * SCAN_OWN) {
            running = scan_combine(multiplies, m->ends[thread - distance], running);
            m->ends[thread] = running;
        }
        AG_BARRIER();
    }
    if (first_place)
        head.before = m->ends[thread - 1];
    head.after = first_place + SCAN_OWN <= span ? running
                                                : scan_combine(multiplies, head.before, head.total);
    AG_UNROLL
    for (u32 k = 0; k < SCAN_OWN; k++)
        m->tile[first_own + k] =
            first_place + k < span ? scan_within(multiplies, head, own[k]) : own[k];
    AG_BARRIER();
}

/* For a dividend and a divisor no greater than a tile. The reciprocal is found once a kernel. */
ALWAYS_INLINE u32 small_quotient(u32 dividend, u32 divisor)
{
    return ag_mul_high_u32(2 * dividend, (1U << 31) / divisor + 1);
}

/* Where a tile keeps element i of `count`, so that each of `inner` woven lines lies in one piece.
 */
ALWAYS_INLINE u32 unwoven(u32 i, u32 count, u32 inner, u32 span)
{
    u32 row = small_quotient(i, inner), line = i - row * inner;
    u32 block_row = small_quotient(row, span) * span;
    return inner > 1 && i < count ? block_row * (inner - 1) + line * span + row : i;
}

/* A group takes a tile, with as many whole blocks of `inner` woven lines as fit. */
ALWAYS_INLINE void scan_own_tiles(AG_GLOBAL const char *input, AG_GLOBAL char *output,
                                  scan_task task, AG_LOCAL scan_memory *m,
                                  u32 inner AG_ENDS_PARAMETERS)
{
    const u32 thread = AG_LOCAL_ID, span = (u32)task.length;
    const u32 full = SCAN_TILE - SCAN_TILE % (span * inner);
    for (i64 unit = AG_GROUP_ID; unit < task.items.count; unit += AG_GROUP_COUNT) {
        const i64 start = unit * full;
        const u32 count = (u32)at_most(task.outer * span * inner - start, full);
        TOTAL loaded[SCAN_OWN];
        load_across(loaded, SCAN_OWN, input, &task, start, count AG_ENDS_ARGUMENTS);
        AG_UNROLL
        for (u32 k = 0, i = thread; k < SCAN_OWN; k++, i += GROUP_SIZE)
            m->tile[unwoven(i, full, inner, span)] = loaded[k];
        scan_tile(m, span, task.multiplies);
        AG_UNROLL
        for (u32 k = 0, i = thread; k < SCAN_OWN; k++, i += GROUP_SIZE)
            if (i < count)
                scan_write(output, &task, start + i, m->tile[unwoven(i, full, inner, span)]);
    }
}

AG_KERNEL(scan_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL TOTAL *totals,
 scan_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED scan_memory m;
    scan_own_tiles(input, output, task, &m, 1 AG_ENDS_ARGUMENTS);
}

/* For lines that lie too few side by side for scan_lines to read them well. */
AG_KERNEL(scan_woven_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL TOTAL *totals,
 scan_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED scan_memory m;
    scan_own_tiles(input, output, task, &m, (u32)task.inner AG_ENDS_ARGUMENTS);
}

#endif
