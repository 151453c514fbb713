/* The kernels before and after the FFT of a cosine or sine transform, at any length. */
#include "../fft/fft_cosines.h"
#include "signals_tasks.h"

#define COSINE_PARAMETERS                                                                          \
    AG_GLOBAL char *signal, AG_GLOBAL char *work, AG_GLOBAL const COMPLEX *tables,                 \
        cosine_task task, REAL scale

/* Some positions of a line, and the first one's place in the FFT's side. */
typedef struct cosine_run {
    cosine_line line;
    i64 first, work;
    u32 count;
} cosine_run;

/* Only the host has runs of more than one. */
ALWAYS_INLINE cosine_run find_run(AG_GLOBAL char *signal, AG_GLOBAL const COMPLEX *tables,
                                  const cosine_task *task, REAL scale, i64 item)
{
    i64 outer = item, column = take_digit(&outer, task->inner),
        first = take_digit(&outer, task->runs);
    AG_GLOBAL REAL *start =
        AG_AT(REAL, signal, task->offset) + outer * task->length * task->inner + column;
    cosine_run run = {
        {start, start, 0, 0, task->length, task->inner, task->kind, scale, tables, task->circle},
        first,
        item,
        1};
    if (GROUP_SIZE == 1 && task->run > 1) {
        run.first *= task->run;
        run.work = outer * task->pitch + run.first;
        run.count = at_most(task->run, task->pitch - run.first);
    }
    return run;
}

/* Each type has a loop of its own, in which the compiler knows it. */
#define FOR_TYPE(number, statement)                                                                \
    if (run.line.kind.type == number)                                                              \
        for (i64 i = 0, k = run.first, at = run.work; i < run.count; i++, k++, at++)               \
    statement

AG_KERNEL(cosines_before, GROUP_SIZE)(COSINE_PARAMETERS)
{
    AG_GLOBAL REAL *samples = AG_AT(REAL, work, 0);
    AG_GLOBAL COMPLEX *values = AG_AT(COMPLEX, work, 0);
    FOR_EACH_ITEM (item, task.items) {
        cosine_run run = find_run(signal, tables, &task, scale, item);
        FOR_TYPE(1, samples[at] = get_sample(&run.line, k));
        FOR_TYPE(2, samples[at] = get_sample(&run.line, k));
        FOR_TYPE(3, values[at] = get_bin(&run.line, k));
        FOR_TYPE(4, values[at] = get_turned(&run.line, k));
    }
}

AG_KERNEL(cosines_after, GROUP_SIZE)(COSINE_PARAMETERS)
{
    AG_GLOBAL const REAL *samples = AG_AT(const REAL, work, 0);
    AG_GLOBAL const COMPLEX *values = AG_AT(const COMPLEX, work, 0);
    FOR_EACH_ITEM (item, task.items) {
        cosine_run run = find_run(signal, tables, &task, scale, item);
        FOR_TYPE(1, put_bin(&run.line, k, values[at]));
        FOR_TYPE(2, put_bin(&run.line, k, values[at]));
        FOR_TYPE(3, put_sample(&run.line, k, samples[at]));
        FOR_TYPE(4, put_turned(&run.line, k, values[at]));
    }
}
