/* Counting where a group is one thread: each fills a histogram of its own, and a second launch adds
 * those in order. The totals have the type ELEMENT. */
#include "../indexing.h"
#include "count_task.h"

AG_KERNEL(count_part, 1)
(const char *indices, const char *weights, char *parts, count_task task)
{
    ELEMENT *own = AG_AT(ELEMENT, parts, task.totals) + AG_GROUP_ID * task.bins;
    for (i64 bin = 0; bin < task.bins; bin++)
        own[bin] = 0;
    units span = own_units(task.count, task.span);
    for (i64 i = span.first; i < span.end; i++) {
        u64 bin = AG_AT(const u64, indices, task.indices)[i];
        if (bin >= (u64)task.bins)
            continue;
#if !IS_WEIGHTED
        (void)weights;
        own[bin]++;
#else
        own[bin] += AG_AT(const ELEMENT, weights, task.weights)[i];
#endif
    }
}

AG_KERNEL(join_parts, 1)(const ELEMENT *parts, char *totals, count_task task)
{
    units span = own_units(task.bins, task.span);
    for (i64 bin = span.first; bin < span.end; bin++) {
        ELEMENT sum = parts[bin];
        for (int part = 1; part < task.parts; part++)
            sum += parts[part * task.bins + bin];
        AG_AT(ELEMENT, totals, task.totals)[bin] = sum;
    }
}
