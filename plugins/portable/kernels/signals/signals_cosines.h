/* The kernels before and after the FFT of a cosine or sine transform, at any length. */
#include "../fft/fft_cosines.h"
#include "signals_tasks.h"

#define COSINE_PARAMETERS                                                                          \
    AG_GLOBAL char *signal, AG_GLOBAL char *work, AG_GLOBAL const COMPLEX *tables,                 \
        cosine_task task, REAL scale

/* The line that an item belongs to, and its position there. */
ALWAYS_INLINE cosine_line line_of_item(AG_GLOBAL char *signal, AG_GLOBAL const COMPLEX *tables,
                                       const cosine_task *task, REAL scale, i64 item, i64 *position)
{
    i64 column = take_digit(&item, task->inner);
    *position = take_digit(&item, task->pitch);
    AG_GLOBAL REAL *first =
        AG_AT(REAL, signal, task->offset) + item * task->length * task->inner + column;
    cosine_line c = {first,      first, task->length, task->inner,
                     task->kind, scale, tables,       task->circle};
    return c;
}

AG_KERNEL(cosines_before, GROUP_SIZE)(COSINE_PARAMETERS)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 m;
        cosine_line c = line_of_item(signal, tables, &task, scale, item, &m);
        if (task.kind.type <= 2)
            AG_AT(REAL, work, 0)[item] = get_sample(&c, m);
        else
            AG_AT(COMPLEX, work, 0)
        [item] = task.kind.type == 3 ? get_bin(&c, m) : get_turned(&c, m);
    }
}

AG_KERNEL(cosines_after, GROUP_SIZE)(COSINE_PARAMETERS)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 k;
        cosine_line c = line_of_item(signal, tables, &task, scale, item, &k);
        if (task.kind.type <= 2)
            put_bin(&c, k, AG_AT(COMPLEX, work, 0)[item]);
        else if (task.kind.type == 3)
            put_sample(&c, k, AG_AT(REAL, work, 0)[item]);
        else
            put_turned(&c, k, AG_AT(COMPLEX, work, 0)[item]);
    }
}
