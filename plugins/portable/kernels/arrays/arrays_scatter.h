/* Writing rows to where their indices say, with the same result whichever thread comes first.
 * Modules of unsigned integers assign elements of any size, and take extremes of any type. */
#include "../scalar/scalar.h"
#include "arrays_indices.h"
#include "arrays_scatter_task.h"

#if defined(AG_USES_U32) || defined(AG_USES_U64)
#define IS_UNSIGNED 1
#endif

#define SCATTER_BUFFERS                                                                            \
    AG_GLOBAL const char *indices, AG_GLOBAL const char *values, AG_GLOBAL char *target
#define VALUE_PLACE(row, column) ((row)*task.row_stride + (column)*task.column_stride)
#define VALUE_OF(type, row, column) AG_AT(const type, values, task.values)[VALUE_PLACE(row, column)]
#define TARGET(type) AG_AT(type, target, task.target)

ALWAYS_INLINE i64 index_at(AG_GLOBAL const char *indices, i64 row, scatter_task task)
{
    i64 index = task.index_bytes == 4 ? AG_AT(const i32, indices, task.indices)[row]
                                      : AG_AT(const i64, indices, task.indices)[row];
    return (u64)index < (u64)task.extent ? index : brought_in_range(index, task.extent, task.wraps);
}

#ifdef IS_UNSIGNED

/* An extreme is the value of the highest rank. No two have the same rank, and NaNs come highest. */
ALWAYS_INLINE ELEMENT rank_of(ELEMENT bits, scatter_task task)
{
    ELEMENT key = bits & (ELEMENT)task.sign ? ~bits : bits ^ (ELEMENT)task.flip;
    return (task.combine == SCATTER_MINIMUM ? ~key : key) - (ELEMENT)task.nans;
}

#define ASSIGN_AS(type) TARGET(type)[cell] = VALUE_OF(type, row, column)

ALWAYS_INLINE void assign_element(AG_GLOBAL const char *values, AG_GLOBAL char *target, i64 cell,
                                  i64 row, i64 column, scatter_task task)
{
    WITH_TYPE_OF_SIZE(task.bytes, ASSIGN_AS);
}

#endif

ALWAYS_INLINE ELEMENT combined(ELEMENT a, ELEMENT b, scatter_task task)
{
#ifdef IS_UNSIGNED
    if (task.combine >= SCATTER_MINIMUM)
        return rank_of(b, task) > rank_of(a, task) ? b : a;
#endif
    return task.combine == SCATTER_ADD ? AG_PASTE(ag_add_, ELEMENT)(a, b)
                                       : AG_PASTE(ag_multiply_, ELEMENT)(a, b);
}

/* Right where no two threads write different values to one place: so also with only one thread. On
 * the host an item is a row, and elsewhere an element. */
AG_KERNEL(scatter_plainly, GROUP_SIZE)(SCATTER_BUFFERS, scatter_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 row = item, column = GROUP_SIZE == 1 ? 0 : take_digit(&row, task.width);
        const i64 end = GROUP_SIZE == 1 ? task.width : column + 1;
        const i64 start = index_at(indices, row, task) * task.width;
#ifdef IS_UNSIGNED
        for (; task.combine == SCATTER_ASSIGN && column < end; column++)
            assign_element(values, target, start + column, row, column, task);
#endif
        for (AG_GLOBAL ELEMENT *to = TARGET(ELEMENT); column < end; column++)
            to[start + column] = combined(to[start + column], VALUE_OF(ELEMENT, row, column), task);
    }
}

#if GROUP_SIZE > 1
#include "arrays_scatter_atomic.h"
#include "arrays_scatter_sorted.h"
#endif
