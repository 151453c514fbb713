/* What the groups of huge arrays share: their sizes, and whether a device has room for a case. */
#ifndef CHECK_ROOM_H
#define CHECK_ROOM_H

#include "tools/command/check/checker.h"

/* 31, where a signed 32-bit index ends. A quick run rehearses the same cases on small arrays. */
static inline int boundary_bits(const checker *c)
{
    return c->quick ? 19 : 31;
}

/* Cases run past that boundary, and past the next too where that takes under 48 GiB. */
static inline bool is_worth_trying(const checker *c, int bits, ag_dtype dtype, double copies)
{
    return bits == boundary_bits(c) || (double)ag_dtype_size(dtype) * copies < 12;
}

/* Skips the case unless the device holds `copies` arrays of this size, leaving a quarter of a
 * card's memory to others, or half of the host's. All but the input may be one buffer. */
static inline bool has_room(checker *c, int64_t size, ag_dtype dtype, double copies)
{
    const ag_device *d = c->device;
    bool is_hosts = d->type == AG_DEVICE_CPU || d->features & AG_FEATURE_INTEGRATED;
    double bytes = (double)size * (double)ag_dtype_size(dtype);
    if (bytes * fmax(1, copies - 1) <= (double)d->max_buffer_bytes &&
        bytes * copies <= (double)d->memory_bytes * (is_hosts ? 0.5 : 0.75))
        return expect_ok(c, ag_queue_trim(c->queue));
    skip_case(c, SKIP_NO_ROOM);
    return false;
}

#endif
