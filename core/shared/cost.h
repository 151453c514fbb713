/* The cost of elementwise operations, for every choice between storing a value and computing it
 * again, and for limits on the size of a kernel. */
#ifndef SHARED_COST_H
#define SHARED_COST_H

#include "properties.h"

/* About how many float32 additions one operation on arguments of this type is worth. */
static inline int operation_cost(ag_op op, ag_dtype dtype)
{
#define BYTES(ID, tag, name, bytes, kind) [AG_##ID] = (bytes),
    static const uint8_t sizes[] = {AG_TYPES(BYTES)};
#undef BYTES
    bool is_complex = dtype == AG_C64 || dtype == AG_C128;
    int cost = properties_of(op).cost;
    if (cost == COST_SIMPLE)
        return is_complex ? 2 : 1;
    return cost * (is_complex ? 4 : 1) * (sizes[dtype] >= 8 ? 2 : 1);
}

/* The same for reading an element from the cache, and for drawing a random number. */
enum { LOAD_COST = 4, DRAW_COST = 60 };

/* How many such additions a device does in the time that it moves one byte of its memory. */
static inline double operations_per_byte(const ag_device *info)
{
    return info->type == AG_DEVICE_CPU ? 2 : 10;
}

/* The bytes that it could move in the time that one more kernel takes to start. */
static inline double launch_bytes(const ag_device *info)
{
    return info->type == AG_DEVICE_CPU ? 1 << 14 : 1 << 21;
}

/* Rows and columns that a kernel can go over again, once it has reduced them. */
enum { SHORT_ROW = 1 << 14, SHORT_COLUMN = 1 << 10 };

#endif
