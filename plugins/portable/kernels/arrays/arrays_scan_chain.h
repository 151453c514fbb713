/* What comes before a segment of a line, from the groups that scan the earlier segments.
 *
 * A segment never takes over another's running total, whose rounding would depend on timing. The
 * totals of aligned runs of 2, 4, 8... segments are pairwise sums, and those that precede a segment
 * are joined from the shortest up. The links of the first level hold the totals of segments. Each
 * later level has one for each AG_SUBGROUP_SIZE of those, which the last of them writes. */
#include "arrays_chain.h"

#define LINK_WORDS ((int)sizeof(TOTAL) / 4)

/* Between two looks at a link, so that they do not hold up its writer. */
#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 700
#define PAUSE() __asm__ volatile("nanosleep.u32 200;")
#else
#define PAUSE() ((void)0)
#endif

/* A link has a u64 for each 32 bits of a total. Each says that it is written, so needs no fence. */
typedef union total_words {
    TOTAL total;
    u32 words[LINK_WORDS];
} total_words;

ALWAYS_INLINE void write_link(AG_GLOBAL u64 *link, TOTAL total)
{
    total_words t;
    t.total = total;
    AG_UNROLL
    for (int w = 0; w < LINK_WORDS; w++)
        ag_store_relaxed_u64(link + w, 1UL << 32 | t.words[w]);
}

ALWAYS_INLINE TOTAL wait_for_link(AG_GLOBAL const u64 *link)
{
    total_words t;
    for (u64 is_written = 0; !is_written;) {
        is_written = 1;
        AG_UNROLL
        for (int w = 0; w < LINK_WORDS; w++) {
            u64 word = ag_load_relaxed_u64(link + w);
            t.words[w] = (u32)word;
            is_written &= word >> 32;
        }
        if (!is_written)
            PAUSE();
    }
    return t.total;
}

/* A sub-group calls it together, with the links of one line. */
ALWAYS_INLINE scan_run look_back(int multiplies, AG_GLOBAL u64 *links, u32 segment, u32 segments,
                                 TOTAL total)
{
    scan_run run = {scan_identity(multiplies), total, total};
    AG_NO_UNROLL
    for (bool is_last_of_link = true; segments > 1; segment /= AG_SUBGROUP_SIZE) {
        const u32 place = segment % AG_SUBGROUP_SIZE;
        if (is_last_of_link && AG_LANE == 0)
            write_link(links + (i64)segment * LINK_WORDS, run.after);
        TOTAL sum = scan_identity(multiplies);
        if (AG_LANE < place)
            sum = wait_for_link(links + (i64)(segment - place + AG_LANE) * LINK_WORDS);
        AG_UNROLL
        for (u32 reach = 1; reach < AG_SUBGROUP_SIZE; reach *= 2) {
            TOTAL earlier = ag_shuffle_scan_total(sum, place & ~(2 * reach - 1));
            if (place & reach) {
                run.before = scan_combine(multiplies, earlier, run.before);
                run.after = scan_combine(multiplies, earlier, run.after);
            }
            sum = scan_combine(multiplies, sum, ag_shuffle_down_scan_total(sum, reach));
        }
        is_last_of_link &= place == AG_SUBGROUP_SIZE - 1;
        links += (i64)segments * LINK_WORDS;
        segments = (u32)blocks_in(segments, AG_SUBGROUP_SIZE);
    }
    return run;
}

/* A tile waits for the slowest read of all the earlier ones, and a read from the cache is never
 * slow. So where the cache is large, a group asks for `count` elements that a later one will read.
 */
ALWAYS_INLINE void prefetch_input(AG_GLOBAL const char *input, const scan_task *task, i64 first,
                                  u32 count)
{
#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 890 && !AG_HAS_PROLOGUE_0
    enum { LINE = 128 / sizeof(ELEMENT) };
    AG_GLOBAL const ELEMENT *from = AG_AT(const ELEMENT, input, task->input) + first;
    AG_FOR_EACH (line, count / LINE, GROUP_SIZE)
        if (first + line * LINE < task->outer * task->length * task->inner)
            __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(from + line * LINE));
#endif
}
