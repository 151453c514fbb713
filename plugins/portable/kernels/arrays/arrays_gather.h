/* Moving elements of any size to where their indices say. */
#include "../indexing.h"
#include "arrays_tasks.h"

typedef struct AG_ALIGNED(16) sixteen_bytes {
    u64 low, high;
} sixteen_bytes;

#define MOVE_AS(type)                                                                              \
    (AG_AT(type, output, task.output)[item] = AG_AT(const type, source, task.source)[from])

AG_KERNEL(gather, GROUP_SIZE)
(AG_GLOBAL const char *source, AG_GLOBAL const char *indices, AG_GLOBAL char *output,
 gather_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 rest = item, from = 0, index = 0;
        AG_UNROLL
        for (int d = 0; d < 8; d++) {
            if (d < task.ndim) {
                i64 digit = take_digit(&rest, task.shape[d]);
                from += digit * task.source_strides[d];
                index += digit * task.index_strides[d];
            }
        }
        from += AG_AT(const i64, indices, task.indices)[index] * task.stride;
        if (task.bytes == 4)
            MOVE_AS(u32);
        else if (task.bytes == 8)
            MOVE_AS(u64);
        else if (task.bytes == 1)
            MOVE_AS(u8);
        else if (task.bytes == 2)
            MOVE_AS(u16);
        else
            MOVE_AS(sixteen_bytes);
    }
}
