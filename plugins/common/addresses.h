/* The slots for native buffers, in a back end whose buffers are addresses. */
#ifndef COMMON_ADDRESSES_H
#define COMMON_ADDRESSES_H

#include "host.h"

enum { BUFFER_ALIGNMENT = 64 };

static inline bool address_native(void *buffer, void **handle)
{
    *handle = buffer;
    return true;
}

/* Kernels judge alignment by the offset alone, so that takes the address's low bits. The buffer may
 * start before the caller's memory, but nothing touches that part. */
static inline ag_status address_wrap(const ag_address *native, uint64_t bytes, ag_address *at)
{
    uintptr_t first, end;
    if (__builtin_add_overflow((uintptr_t)native->buffer, native->offset, &first) ||
        __builtin_add_overflow(first, bytes, &end) || first < BUFFER_ALIGNMENT)
        return FAIL(AG_ERR_ARGUMENT, "the array at %p reaches outside the address space",
                    native->buffer);
    at->offset = (int64_t)(first % BUFFER_ALIGNMENT);
    at->buffer = (char *)native->buffer + (native->offset - at->offset);
    return AG_OK;
}

#endif
