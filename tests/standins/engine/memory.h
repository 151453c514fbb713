/* Device memory. Its addresses are mapped nowhere, so the host cannot touch it, and none is used
 * twice, so a stale one shows. The bytes lie elsewhere, between red zones and guard pages. */
#ifndef STANDINS_MEMORY_H
#define STANDINS_MEMORY_H

#include "engine.h"

typedef unsigned long long device_address;

/* Fills fresh and spoilt memory: a NaN in every floating-point type. */
enum { GARBAGE = 0xFF };

outcome memory_allocate(uint64_t bytes, device_address *address);
outcome memory_free(device_address address);

/* The host's view of a range, or NULL if it is not within one live allocation of the device. */
char *memory_view(int device, device_address address, uint64_t bytes);

/* Complains unless the range has a view, and the address is a multiple of `alignment`. */
outcome memory_check(int device, device_address address, uint64_t bytes, uint64_t alignment,
                     const char *what);

/* The allocation, on a device or pinned, that holds an address. All zeros if there is none. */
typedef struct memory_range {
    uint64_t start, bytes;
    int device;
    bool is_pinned;
} memory_range;
memory_range memory_range_of(uint64_t address);

/* Whether the bytes on both sides of the allocation that holds the address are as they were. */
bool memory_red_zones_intact(device_address address);

outcome pinned_allocate(size_t bytes, void **data);
outcome pinned_free(void *data);
bool is_pinned(uintptr_t address);
bool is_device_address(uintptr_t address);

#endif
