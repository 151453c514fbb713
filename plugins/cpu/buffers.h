/* The CPU device's memory. A buffer is an address. */
#ifndef CPU_BUFFERS_H
#define CPU_BUFFERS_H

#include "plugins/common/host.h"

enum { CACHE_LINE = 64 };

static inline int64_t whole_lines(int64_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* The machine's memory, or the limit of this process's control group if that is less. */
uint64_t buffers_capacity(void);

ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer);
void buffer_free(void *device, void *buffer);

/* memcpy, on as many threads as help. */
void buffer_copy(void *to, const void *from, uint64_t bytes);

#endif
