/* Running sums and products of the type ELEMENT, and sums of runs. */
#include "../indexing.h"
#include "../scalar/scalar.h"
#include "arrays_tasks.h"

#define SCAN_OWN SCAN_ITEMS((int)sizeof(ELEMENT))
#define SCAN_TILE (SCAN_OWN * GROUP_SIZE)
#define SCAN_BAND (GROUP_SIZE < 8 ? GROUP_SIZE : 8)
#define WIDTH SCAN_WIDTH(GROUP_SIZE)
#define READ_AHEAD 8 /* as the output may be the input, no compiler moves a load past a store */
#define READS_IN_A_RUN 32

/* What changes nothing: adding -0, unlike 0, keeps the sign of a zero. A complex 1 would turn an
 * infinite part into NaN, so it is passed over. */
#if defined(AG_USES_C64) || defined(AG_USES_C128)
AG_FN ELEMENT scan_identity(int multiplies)
{
    ELEMENT identity = {multiplies ? 1.0F : -0.0F, multiplies ? 0.0F : -0.0F};
    return identity;
}
#define IS_COMPLEX_ONE(z) ((z).re == 1 && (z).im == 0)
#else
AG_FN ELEMENT scan_identity(int multiplies)
{
    return (ELEMENT)(multiplies ? 1.0F : -0.0F);
}
#define IS_COMPLEX_ONE(x) 0
#endif

ALWAYS_INLINE ELEMENT scan_combine(int multiplies, ELEMENT a, ELEMENT b)
{
    if (!multiplies)
        return AG_PASTE(ag_add_, ELEMENT)(a, b);
    return IS_COMPLEX_ONE(a) ? b : IS_COMPLEX_ONE(b) ? a : AG_PASTE(ag_multiply_, ELEMENT)(a, b);
}

/* A thread walks a segment of a few neighbouring lines. To round less it keeps three totals apart:
 * of what it has just read, of the last few hundred elements, and of all before those. */
AG_KERNEL(scan_lines, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL ELEMENT *totals, scan_task task)
{
    AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, input, task.input);
    AG_GLOBAL ELEMENT *to = AG_AT(ELEMENT, output, task.output);
    const ELEMENT identity = scan_identity(task.multiplies);
    FOR_EACH_ITEM (item, task.items) {
        i64 outer = item, column = take_digit(&outer, blocks_in(task.inner, WIDTH)) * WIDTH;
        i64 total = outer * task.inner + column, segment = take_digit(&outer, task.segments);
        i64 at = (outer * task.length + segment * task.span) * task.inner + column;
        int steps = (int)at_most(task.span, task.length - segment * task.span);
        int width = WIDTH == 1 ? 1 : (int)at_most(WIDTH, task.inner - column);
        ELEMENT before[WIDTH], running[WIDTH];
        for (int w = 0; w < width; w++) {
            before[w] =
                segment > 0 && !task.writes_totals ? totals[total - task.inner + w] : identity;
            running[w] = identity;
        }
        AG_NO_UNROLL
        for (int reads = 1; steps > 0;
             reads++, steps -= READ_AHEAD, at += READ_AHEAD * task.inner) {
            for (int w = 0; w < width; w++) {
                const ELEMENT base = scan_combine(task.multiplies, before[w], running[w]);
                ELEMENT next[READ_AHEAD], so_far = identity;
                AG_UNROLL
                for (int k = 0; k < READ_AHEAD; k++)
                    next[k] = k < steps ? from[at + k * task.inner + w] : identity;
                AG_UNROLL
                for (int k = 0; k < READ_AHEAD; k++) {
                    so_far = scan_combine(task.multiplies, so_far, next[k]);
                    if (k < steps && !task.writes_totals)
                        to[at + k * task.inner + w] = scan_combine(task.multiplies, base, so_far);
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
ALWAYS_INLINE void load_across(ELEMENT *loaded, AG_GLOBAL const ELEMENT *from, u32 count,
                               int multiplies)
{
    AG_UNROLL
    for (u32 k = 0, i = AG_LOCAL_ID; k < SCAN_OWN; k++, i += GROUP_SIZE)
        loaded[k] = i < count ? from[i] : scan_identity(multiplies);
}

ALWAYS_INLINE ELEMENT total_of(int multiplies, AG_LOCAL const ELEMENT *run, u32 count)
{
    ELEMENT total = run[0];
    AG_UNROLL
    for (u32 k = 1; k < count; k++)
        total = scan_combine(multiplies, total, run[k]);
    return total;
}

/* The total of each segment of contiguous lines. Only neighbours are combined: factors far apart
 * may overflow together where no running product does. It starts at the end, and so leaves in the
 * cache what the scan reads first. */
AG_KERNEL(total_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL ELEMENT *totals, scan_task task)
{
    AG_SHARED ELEMENT tile[SCAN_TILE], ends[GROUP_SIZE], band_ends[GROUP_SIZE / SCAN_BAND];
    const u32 thread = AG_LOCAL_ID;
    for (i64 unit = task.items.count - 1 - AG_GROUP_ID; unit >= 0; unit -= AG_GROUP_COUNT) {
        i64 line = unit, first = take_digit(&line, task.segments) * SCAN_TILE;
        ELEMENT loaded[SCAN_OWN];
        load_across(loaded, AG_AT(const ELEMENT, input, task.input) + line * task.length + first,
                    (u32)at_most(task.length - first, SCAN_TILE), task.multiplies);
        AG_UNROLL
        for (u32 k = 0; k < SCAN_OWN; k++)
            tile[k * GROUP_SIZE + thread] = loaded[k];
        AG_BARRIER();
        ends[thread] = total_of(task.multiplies, tile + thread * SCAN_OWN, SCAN_OWN);
        AG_BARRIER();
        if (thread < GROUP_SIZE / SCAN_BAND)
            band_ends[thread] = total_of(task.multiplies, ends + thread * SCAN_BAND, SCAN_BAND);
        AG_BARRIER();
        if (thread == 0)
            totals[unit] = total_of(task.multiplies, band_ends, GROUP_SIZE / SCAN_BAND);
    }
}

typedef struct scan_memory {
    ELEMENT tile[SCAN_TILE], ends[2][GROUP_SIZE];
} scan_memory;

/* The tile holds lines of `span` elements. Each thread scans its own run of it, and the runs'
 * totals are scanned by doubling. */
ALWAYS_INLINE void scan_tile(AG_LOCAL scan_memory *m, u32 span, int multiplies)
{
    const u32 thread = AG_LOCAL_ID, first_own = thread * SCAN_OWN;
    const int is_one_line = span == SCAN_TILE;
    const u32 first_place = is_one_line ? first_own : first_own % span;
    const u32 last_place =
        is_one_line ? first_own + SCAN_OWN - 1 : (first_own + SCAN_OWN - 1) % span;
    const ELEMENT identity = scan_identity(multiplies);
    ELEMENT own[SCAN_OWN], running = identity;
    u32 place = first_place, side = 0;
    AG_BARRIER();
    AG_UNROLL
    for (u32 k = 0; k < SCAN_OWN; k++) {
        own[k] = scan_combine(multiplies, running, m->tile[first_own + k]);
        place = place + 1 == span ? 0 : place + 1;
        running = is_one_line || place ? own[k] : identity;
    }
    running = own[SCAN_OWN - 1];
    m->ends[0][thread] = running;
    AG_BARRIER();
    for (u32 reach = 1; reach < GROUP_SIZE; reach *= 2) {
        if (last_place >= reach * SCAN_OWN)
            running = scan_combine(multiplies, m->ends[side][thread - reach], running);
        side ^= 1;
        m->ends[side][thread] = running;
        AG_BARRIER();
    }
    ELEMENT before = first_place ? m->ends[side][thread - 1] : identity;
    AG_UNROLL
    for (u32 k = 0; k < SCAN_OWN; k++)
        m->tile[first_own + k] = is_one_line || first_place + k < span
                                     ? scan_combine(multiplies, before, own[k])
                                     : own[k];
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

/* A group takes a tile: one segment of `inner` woven lines, or as many whole blocks of them as fit.
 */
ALWAYS_INLINE void scan_own_tiles(AG_GLOBAL const char *input, AG_GLOBAL char *output,
                                  AG_GLOBAL ELEMENT *totals, scan_task task,
                                  AG_LOCAL scan_memory *m, u32 inner, int writes_totals)
{
    const u32 thread = AG_LOCAL_ID, span = (u32)task.span, blocks = SCAN_TILE / (span * inner);
    const u32 full = blocks * span * inner;
    for (i64 unit = AG_GROUP_ID; unit < task.items.count; unit += AG_GROUP_COUNT) {
        i64 block = unit, segment = take_digit(&block, task.segments);
        i64 start = (block * blocks * task.length + segment * span) * inner;
        i64 end = at_most((block + 1) * blocks, task.outer) * task.length * inner;
        u32 count = (u32)at_most(end - start, full);
        ELEMENT loaded[SCAN_OWN];
        load_across(loaded, AG_AT(const ELEMENT, input, task.input) + start, count,
                    task.multiplies);
        if (thread < inner && segment > 0 && !writes_totals)
            loaded[0] =
                scan_combine(task.multiplies, totals[(unit - 1) * inner + thread], loaded[0]);
        AG_UNROLL
        for (u32 k = 0, i = thread; k < SCAN_OWN; k++, i += GROUP_SIZE)
            m->tile[unwoven(i, full, inner, span)] = loaded[k];
        scan_tile(m, span, task.multiplies);
        for (u32 i = thread; writes_totals && i < full; i += GROUP_SIZE)
            if (i >= full - inner)
                totals[unit * inner + i - (full - inner)] = m->tile[unwoven(i, full, inner, span)];
        AG_GLOBAL ELEMENT *to = AG_AT(ELEMENT, output, task.output) + start;
        AG_UNROLL
        for (u32 k = 0, i = thread; k < SCAN_OWN; k++, i += GROUP_SIZE)
            if (i < count && !writes_totals)
                to[i] = m->tile[unwoven(i, full, inner, span)];
    }
}

AG_KERNEL(scan_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL ELEMENT *totals, scan_task task)
{
    AG_SHARED scan_memory m;
    scan_own_tiles(input, output, totals, task, &m, 1, 0);
}

/* Sums along lines of many tiles, which gain by not looking for the ends of lines. */
AG_KERNEL(sum_along_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL ELEMENT *totals, scan_task task)
{
    AG_SHARED scan_memory m;
    task.span = SCAN_TILE;
    task.multiplies = 0;
    scan_own_tiles(input, output, totals, task, &m, 1, 0);
}

/* For lines that lie too few side by side for scan_lines to read them well. */
AG_KERNEL(scan_woven_tiles, GROUP_SIZE)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL ELEMENT *totals, scan_task task)
{
    AG_SHARED scan_memory m;
    scan_own_tiles(input, output, totals, task, &m, (u32)task.inner, task.writes_totals);
}

#endif

AG_FN ELEMENT sum_between(AG_GLOBAL const ELEMENT *values, i64 start, i64 end, ELEMENT sum)
{
    for (i64 i = start; i < end; i++)
        sum = scan_combine(0, sum, values[i]);
    return sum;
}

AG_KERNEL(sum_runs, GROUP_SIZE)
(AG_GLOBAL const ELEMENT *values, AG_GLOBAL const i64 *bounds, AG_GLOBAL const ELEMENT *chunks,
 AG_GLOBAL char *output, runs_task task)
{
    FOR_EACH_ITEM (run, task.items) {
        i64 start = task.has_bounds ? bounds[run] : run * task.chunk;
        i64 end = task.has_bounds ? bounds[run + 1] : start + task.chunk;
        i64 first = (start + task.chunk - 1) / task.chunk, last = end / task.chunk;
        ELEMENT sum = AG_PASTE(AG_PASTE(ag_, ELEMENT), _from_bits)(0, 0);
        if (task.has_bounds && first < last) {
            sum = sum_between(chunks, first, last,
                              sum_between(values, start, first * task.chunk, sum));
            start = last * task.chunk;
        }
        AG_AT(ELEMENT, output, task.output)[run] = sum_between(values, start, end, sum);
    }
}
