/* What the kernels that move elements by indices or masks share. */
#ifndef AG_ARRAYS_INDICES_H
#define AG_ARRAYS_INDICES_H

#include "../indexing.h"
#include "arrays_tasks.h"

typedef struct AG_ALIGNED(16) sixteen_bytes {
    u64 low, high;
} sixteen_bytes;

/* Runs MOVE(type) for a type of this size. */
#define WITH_TYPE_OF_SIZE(bytes, MOVE)                                                             \
    do {                                                                                           \
        if ((bytes) == 4)                                                                          \
            MOVE(u32);                                                                             \
        else if ((bytes) == 8)                                                                     \
            MOVE(u64);                                                                             \
        else if ((bytes) == 1)                                                                     \
            MOVE(u8);                                                                              \
        else if ((bytes) == 2)                                                                     \
            MOVE(u16);                                                                             \
        else                                                                                       \
            MOVE(sixteen_bytes);                                                                   \
    } while (0)

/* For an index that is out of range. */
AG_FN i64 brought_in_range(i64 index, i64 extent, int wraps)
{
    if (!wraps)
        return index < 0 ? 0 : extent - 1;
    index = index < -extent || index >= extent ? index % extent : index;
    return index < 0 ? index + extent : index;
}

#endif
