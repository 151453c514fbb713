/* Copies between strided layouts, for pieces that fit the cache. */
#ifndef CPU_STRIDED_H
#define CPU_STRIDED_H

#include <stdint.h>

/* One axis of a copy. Strides are in elements, and `from` may be zero or negative. */
typedef struct copy_axis {
    int64_t extent, to, from;
} copy_axis;

/* Copies elements of 1, 2, 4, 8 or 16 bytes between places that do not overlap. */
void strided_copy(void *to, const void *from, int bytes, copy_axis rows, copy_axis columns);

/* Repeats one element. */
void strided_fill(void *to, const void *value, int bytes, int64_t count);

#endif
