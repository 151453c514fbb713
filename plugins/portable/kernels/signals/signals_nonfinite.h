/* Finding the runs of an array that hold a NaN or an infinity, for a job that repairs an FFT.
 *
 * One kernel marks them, with MARKS_PER_RUN marks of 0 or 1 for each run. Once the marks have been
 * scanned, two loads say whether any stretch of runs has one. */

#define MARKS_PER_RUN CONVOLVE_MARKS_PER_RUN(ON_HOST)

AG_KERNEL(mark_nonfinite, GROUP_SIZE)
(AG_GLOBAL const char *buffer, AG_GLOBAL u32 *marks, marking_task task)
{
    AG_GLOBAL const ELEMENT *values = AG_AT(const ELEMENT, buffer, task.offset);
    FOR_EACH_ITEM (item, task.items) {
        i64 first = item / MARKS_PER_RUN * CONVOLVE_RUN + item % MARKS_PER_RUN;
        i64 end = at_most(first + CONVOLVE_RUN, task.length);
        i32 are_finite = 1;
        for (i64 i = first; i < end; i += MARKS_PER_RUN)
            are_finite &= is_finite_element(values[i]);
        marks[task.first_run * MARKS_PER_RUN + item] = !are_finite;
    }
}

/* Whether any of the runs from `first` up to `end` is marked. */
ALWAYS_INLINE i32 has_marks(AG_GLOBAL const u32 *scanned, i64 first, i64 end)
{
    return scanned[end * MARKS_PER_RUN - 1] != (first ? scanned[first * MARKS_PER_RUN - 1] : 0);
}

/* The same for the runs that hold the elements `first` to `last` of an array. */
ALWAYS_INLINE i32 may_hold_nonfinite(AG_GLOBAL const u32 *scanned, i64 first_run, i64 first,
                                     i64 last)
{
    return has_marks(scanned, first_run + first / CONVOLVE_RUN,
                     first_run + last / CONVOLVE_RUN + 1);
}

typedef enum sums_wanted { NO_SUMS, NONFINITE_SUMS, ALL_SUMS } sums_wanted;

/* An estimate that is not finite has overflowed, and then all of it is replaced. */
ALWAYS_INLINE sums_wanted find_sums_wanted(AG_GLOBAL const u32 *scanned, repair_runs runs)
{
    if (!runs.end || has_marks(scanned, runs.output, runs.end))
        return ALL_SUMS;
    return has_marks(scanned, 0, runs.output) ? NONFINITE_SUMS : NO_SUMS;
}

ALWAYS_INLINE void put_sum(AG_GLOBAL ELEMENT *place, ELEMENT sum, sums_wanted wanted)
{
    if (wanted == ALL_SUMS || !is_finite_element(sum))
        *place = sum;
}
