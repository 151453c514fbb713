#include "memory.h"

#include "streams.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256,
    RED_ZONE_BYTES = 256,
    RED_ZONE_FILL = 0xFB,
    GUARD_BYTES = 1 << 20,
    GARBAGE_FILE_BYTES = 1 << 20,
    MOST_GARBAGE_BYTES = 64 << 20, /* filling more would make huge arrays slow */
};

#define FIRST_DEVICE_ADDRESS ((device_address)0xDE << 48)

typedef struct allocation {
    uint64_t address, bytes;
    int device;
    char *data;
    char *mapping;
    size_t mapped_bytes;
} allocation;

static void *device_allocations, *pinned_allocations;
static device_address next_address = FIRST_DEVICE_ADDRESS;
static uint64_t bytes_in_use[MAX_DEVICES];

static uint64_t round_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static int compare_ranges(const void *left, const void *right)
{
    const allocation *a = left, *b = right;
    return a->address + a->bytes <= b->address ? -1 : b->address + b->bytes <= a->address;
}

static allocation *find(void **tree, uint64_t address)
{
    allocation **node = tfind(&(allocation){.address = address, .bytes = 1}, tree, compare_ranges);
    return node ? *node : NULL;
}

static int garbage_file(void)
{
    static int file = -1;
    if (file >= 0)
        return file;
    char *garbage = memset(allocate(GARBAGE_FILE_BYTES), GARBAGE, GARBAGE_FILE_BYTES);
    file = memfd_create("garbage", MFD_CLOEXEC);
    if (file < 0 || write(file, garbage, GARBAGE_FILE_BYTES) != GARBAGE_FILE_BYTES)
        die("cannot make a file in memory");
    free(garbage);
    return file;
}

/* Long stretches are private views of one file, which cost nothing until they are touched. */
static void spoil(char *pages, size_t bytes)
{
    for (; bytes >= GARBAGE_FILE_BYTES; pages += GARBAGE_FILE_BYTES, bytes -= GARBAGE_FILE_BYTES)
        if (mmap(pages, GARBAGE_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                 garbage_file(), 0) == MAP_FAILED)
            die("cannot map garbage");
    memset(pages, GARBAGE, bytes);
}

/* The data ends as near to the upper guard as its alignment allows. */
static allocation *map_guarded(uint64_t bytes)
{
    size_t padded = round_up(bytes, ALIGNMENT);
    size_t open = round_up(RED_ZONE_BYTES + padded, getpagesize());
    size_t mapped = GUARD_BYTES + open + GUARD_BYTES;
    char *mapping =
        mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping + GUARD_BYTES, open, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, mapped);
        return NULL;
    }
    char *data = mapping + GUARD_BYTES + open - padded;
    spoil(mapping + GUARD_BYTES, open < MOST_GARBAGE_BYTES ? open : MOST_GARBAGE_BYTES);
    memset(data - RED_ZONE_BYTES, RED_ZONE_FILL, RED_ZONE_BYTES);
    memset(data + bytes, RED_ZONE_FILL, padded - bytes);

    allocation *a = allocate(sizeof *a);
    *a = (allocation){(uintptr_t)data, bytes, current_device(), data, mapping, mapped};
    return a;
}

static void unmap(void **tree, allocation *a)
{
    tdelete(a, tree, compare_ranges);
    munmap(a->mapping, a->mapped_bytes);
    free(a);
}

outcome memory_allocate(uint64_t bytes, device_address *address)
{
    HOLD_LOCK;
    ENSURE(capture_forbids("an allocation"));
    if (bytes == 0)
        return complain(BAD_VALUE, "an allocation of no bytes");
    bool fits = bytes <= device_memory_bytes() - bytes_in_use[current_device()];
    allocation *a = fits ? map_guarded(bytes) : NULL;
    if (!a)
        return NO_MEMORY;
    bytes_in_use[a->device] += bytes;
    *address = a->address = next_address;
    next_address += round_up(bytes, ALIGNMENT) + GUARD_BYTES;
    tsearch(a, &device_allocations, compare_ranges);
    return DONE;
}

outcome memory_free(device_address address)
{
    HOLD_LOCK;
    ENSURE(capture_forbids("freeing memory"));
    allocation *a = find(&device_allocations, address);
    if (!a || a->address != address)
        return complain(BAD_VALUE, "freeing %#llx, which starts no live allocation", address);
    bytes_in_use[a->device] -= a->bytes;
    unmap(&device_allocations, a);
    return DONE;
}

char *memory_view(int device, device_address address, uint64_t bytes)
{
    HOLD_LOCK;
    const allocation *a = find(&device_allocations, address);
    if (!a || a->device != device || bytes > a->bytes - (address - a->address))
        return NULL;
    return a->data + (address - a->address);
}

outcome memory_check(int device, device_address address, uint64_t bytes, uint64_t alignment,
                     const char *what)
{
    if (!memory_view(device, address, bytes))
        return complain(BAD_VALUE,
                        "%s, %" PRIu64 " bytes at %#llx"
                        ", is not within a live allocation of device %d",
                        what, bytes, address, device);
    if (address % alignment != 0)
        return complain(BAD_VALUE, "%s is not aligned to %" PRIu64 " bytes", what, alignment);
    return DONE;
}

memory_range memory_range_of(uint64_t address)
{
    HOLD_LOCK;
    const allocation *pinned = find(&pinned_allocations, address);
    const allocation *a = pinned ? pinned : find(&device_allocations, address);
    return a ? (memory_range){a->address, a->bytes, a->device, a == pinned} : (memory_range){0};
}

static bool is_red(const char *zone, size_t bytes)
{
    return bytes == 0 || (zone[0] == (char)RED_ZONE_FILL && memcmp(zone, zone + 1, bytes - 1) == 0);
}

bool memory_red_zones_intact(device_address address)
{
    HOLD_LOCK;
    const allocation *a = find(&device_allocations, address);
    return is_red(a->data - RED_ZONE_BYTES, RED_ZONE_BYTES) &&
           is_red(a->data + a->bytes, round_up(a->bytes, ALIGNMENT) - a->bytes);
}

outcome pinned_allocate(size_t bytes, void **data)
{
    HOLD_LOCK;
    if (bytes == 0)
        return complain(BAD_VALUE, "a pinned allocation of no bytes");
    allocation *a = bytes <= device_memory_bytes() ? map_guarded(bytes) : NULL;
    if (!a)
        return NO_MEMORY;
    *data = a->data;
    tsearch(a, &pinned_allocations, compare_ranges);
    return DONE;
}

outcome pinned_free(void *data)
{
    HOLD_LOCK;
    allocation *a = find(&pinned_allocations, (uintptr_t)data);
    if (!a || a->data != data)
        return complain(BAD_VALUE, "freeing %p, which starts no pinned allocation", data);
    unmap(&pinned_allocations, a);
    return DONE;
}

bool is_pinned(uintptr_t address)
{
    HOLD_LOCK;
    return find(&pinned_allocations, address) != NULL;
}

bool is_device_address(uintptr_t address)
{
    return address >= FIRST_DEVICE_ADDRESS;
}
