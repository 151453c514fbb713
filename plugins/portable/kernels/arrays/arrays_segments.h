/* Scans of lines that are too long for one tile, and lie at most a few side by side.
 *
 * A tile holds one segment of each of `inner` lines, as they lie in memory. A thread takes a run of
 * one line. What comes before a segment is learnt by looking back, or else from a launch that has
 * written the totals of all segments. */
#include "../subgroups.h"

typedef TOTAL scan_total;
AG_DEFINE_SHUFFLES(scan_total)

#if LOOKS_BACK
#include "arrays_scan_chain.h"
#endif

/* While one group waits, others must run. So a sum takes no more registers than four can have. */
#if LOOKS_BACK && defined(AG_ON_CUDA) && defined(AG_PTX_ARCH) && !defined(IS_SCALED)
#define SEGMENT_KERNEL(name) extern "C" __global__ void __launch_bounds__(GROUP_SIZE, 4) name
#else
#define SEGMENT_KERNEL(name) AG_KERNEL(name, GROUP_SIZE)
#endif

#define SEGMENT_OWN SEGMENT_ITEMS((int)sizeof(TOTAL), LOOKS_BACK)

typedef struct segment_memory {
    TOTAL tile[SEGMENT_OWN * GROUP_SIZE], ends[GROUP_SIZE];
    scan_run segments[MOST_WOVEN_BYTES / sizeof(ELEMENT)];
    u32 taken;
} segment_memory;

/* Sklansky's method: takes the total of a thread's run to that of its line's runs up to there. */
ALWAYS_INLINE TOTAL scan_ends(AG_LOCAL TOTAL *ends, int multiplies, TOTAL running, u32 run,
                              u32 inner, int uses_subgroups)
{
    const u32 thread = AG_LOCAL_ID, near = uses_subgroups ? AG_SUBGROUP_SIZE : 1;
    AG_UNROLL
    for (u32 reach = 1; reach < near; reach *= 2) {
        TOTAL earlier = ag_shuffle_scan_total(running, (run & ~(reach - 1)) - 1);
        if (run & reach)
            running = scan_combine(multiplies, earlier, running);
    }
    ends[thread] = running;
    AG_BARRIER();
    AG_NO_UNROLL /* unrolled, it takes twice the registers */
    for (u32 reach = near; reach < GROUP_SIZE / inner; reach *= 2) {
        if (run & reach) {
            u32 distance = (run & (reach - 1)) + 1;
            ends[thread] = running =
                scan_combine(multiplies, ends[thread - distance * inner], running);
        }
        AG_BARRIER();
    }
    return running;
}

/* `line_totals` are the tile's own. */
ALWAYS_INLINE void find_segments(AG_LOCAL segment_memory *m, AG_LOCAL const TOTAL *line_totals,
                                 AG_GLOBAL TOTAL *totals, const scan_task *task, i64 block,
                                 i64 segment, u32 inner)
{
#if LOOKS_BACK
    AG_NO_UNROLL
    for (u32 line = AG_SUBGROUP_ID; line < inner; line += SUBGROUPS) {
        AG_GLOBAL u64 *links = (AG_GLOBAL u64 *)totals + LINKS_START +
                               (block * inner + line) * task->links * LINK_WORDS;
        scan_run run = look_back(task->multiplies, links, (u32)segment, (u32)task->segments,
                                 line_totals[line]);
        if (AG_LANE == 0)
            m->segments[line] = run;
    }
#else
    AG_FOR_EACH (line, inner, GROUP_SIZE) {
        const i64 at = (block * task->segments + segment) * inner + line;
        if (task->writes_totals)
            totals[at] = line_totals[line];
        else
            m->segments[line] = scan_segment(totals, task, segment, at);
    }
#endif
    AG_BARRIER();
}

ALWAYS_INLINE void scan_own_segments(AG_GLOBAL const char *input, AG_GLOBAL char *output,
                                     AG_GLOBAL TOTAL *totals, scan_task task,
                                     AG_LOCAL segment_memory *m, u32 inner,
                                     int uses_subgroups AG_ENDS_PARAMETERS)
{
    const u32 thread = AG_LOCAL_ID, runs = GROUP_SIZE / inner, span = runs * SEGMENT_OWN;
    const u32 run = thread / inner, line = thread % inner;
    const int has_run = run < runs, writes_totals = !LOOKS_BACK && task.writes_totals;
    AG_LOCAL TOTAL *own = m->tile + (has_run ? run * SEGMENT_OWN * inner + line : 0);
    for (i64 turn = AG_GROUP_ID; turn < task.items.count; turn += AG_GROUP_COUNT) {
#if LOOKS_BACK
        i64 block = take_tile((AG_GLOBAL u32 *)totals, &m->taken);
#else
        /* Totals are taken from the end, which leaves in the cache what the scan reads first. */
        i64 block = writes_totals ? task.items.count - 1 - turn : turn;
#endif
        const i64 segment = take_digit(&block, task.segments);
        const i64 start = (block * task.length + segment * span) * inner;
        const u32 count = (u32)at_most(task.length - segment * span, span) * inner;
        TOTAL loaded[SEGMENT_OWN];
        load_across(loaded, SEGMENT_OWN, input, &task, start, count AG_ENDS_ARGUMENTS);
#if LOOKS_BACK
        prefetch_input(input, &task, start + task.ahead, count);
#endif
        AG_UNROLL
        for (u32 k = 0; k < SEGMENT_OWN; k++)
            m->tile[k * GROUP_SIZE + thread] = loaded[k];
        AG_BARRIER();

        scan_run mine;
        mine.total = own[0];
        AG_UNROLL
        for (u32 k = 1; k < SEGMENT_OWN; k++)
            mine.total = scan_combine(task.multiplies, mine.total, own[k * inner]);
        mine.after = scan_ends(m->ends, task.multiplies, mine.total, run, inner, uses_subgroups);
        mine.before = scan_identity(task.multiplies);
        if (run > 0)
            mine.before = m->ends[thread - inner];
        find_segments(m, m->ends + (runs - 1) * inner, totals, &task, block, segment, inner);

        if (has_run && !writes_totals) {
            mine.before = scan_within(task.multiplies, m->segments[line], mine.before);
            mine.after = scan_within(task.multiplies, m->segments[line], mine.after);
            TOTAL part = own[0];
            AG_UNROLL
            for (u32 k = 0; k < SEGMENT_OWN; k++) {
                if (k > 0)
                    part = scan_combine(task.multiplies, part, own[k * inner]);
                own[k * inner] = scan_within(task.multiplies, mine, part);
            }
        }
        AG_BARRIER();
        AG_UNROLL
        for (u32 k = 0; k < SEGMENT_OWN; k++)
            if ((i32)(k * GROUP_SIZE) < (i32)(count - thread) && !writes_totals)
                scan_write(output, &task, start + thread + k * GROUP_SIZE,
                           m->tile[k * GROUP_SIZE + thread]);
    }
}

SEGMENT_KERNEL(scan_segments)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL TOTAL *totals,
 scan_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED segment_memory m;
    scan_own_segments(input, output, totals, task, &m, (u32)task.inner, 0 AG_ENDS_ARGUMENTS);
}

/* The usual case, with its choices made. */
SEGMENT_KERNEL(scan_contiguous_segments)
(AG_GLOBAL const char *input, AG_GLOBAL char *output, AG_GLOBAL TOTAL *totals,
 scan_task task AG_ENDS_PARAMETERS)
{
    AG_SHARED segment_memory m;
    task.multiplies = 0;
    scan_own_segments(input, output, totals, task, &m, 1, 1 AG_ENDS_ARGUMENTS);
}
