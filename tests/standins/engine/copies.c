#include "copies.h"

#include <stdlib.h>
#include <string.h>

/* One end of a copy: the host's memory, or else the device's. */
typedef struct place {
    char *host;
    bool pinned;
    device_address address;
} place;

typedef struct copy {
    place to, from;
    size_t bytes;
    char staged[]; /* the source, if `from` is empty */
} copy;

static place on_host(const void *data)
{
    return (place){.host = (char *)data, .pinned = is_pinned((uintptr_t)data)};
}

static place on_device(device_address address)
{
    return (place){.address = address};
}

static char *view_of(int device, place p, size_t bytes)
{
    if (!p.host)
        return memory_view(device, p.address, bytes);
    return p.pinned && !is_pinned((uintptr_t)p.host) ? NULL : p.host;
}

static outcome run_copy(int device, void *data)
{
    copy *c = data;
    char *to = view_of(device, c->to, c->bytes);
    char *from = c->from.host || c->from.address ? view_of(device, c->from, c->bytes) : c->staged;
    if (!to || !from)
        return complain(FAULT, "memory was freed before a copy that uses it had run");
    memcpy(to, from, c->bytes);
    return DONE;
}

static outcome check_ends(const void *host, device_address address, size_t bytes)
{
    if (!is_pinned((uintptr_t)host))
        ENSURE(capture_forbids("a copy of pageable memory"));
    if (!host || is_device_address((uintptr_t)host))
        return complain(BAD_VALUE, "the host's end of a copy, %p, is not host memory", host);
    return memory_check(current_device(), address, bytes, 1, "the device's end of a copy");
}

outcome copy_to_device(struct stream *s, device_address to, const void *from, size_t bytes,
                       bool staged)
{
    ENSURE(check_ends(from, to, bytes));
    if (!staged)
        return stream_enqueue(s, run_copy, &(copy){on_device(to), on_host(from), bytes},
                              sizeof(copy));
    copy *c = allocate(sizeof *c + bytes);
    *c = (copy){.to = on_device(to), .bytes = bytes};
    memcpy(c->staged, from, bytes);
    outcome result = stream_enqueue(s, run_copy, c, sizeof *c + bytes);
    free(c);
    return result;
}

outcome copy_to_host(struct stream *s, void *to, device_address from, size_t bytes)
{
    ENSURE(check_ends(to, from, bytes));
    return stream_enqueue(s, run_copy, &(copy){on_host(to), on_device(from), bytes}, sizeof(copy));
}

outcome copy_on_device(struct stream *s, device_address to, device_address from, size_t bytes)
{
    ENSURE(memory_check(current_device(), to, bytes, 1, "the target of a copy"));
    ENSURE(memory_check(current_device(), from, bytes, 1, "the source of a copy"));
    if (to < from + bytes && from < to + bytes)
        return complain(BAD_VALUE, "the ranges of a copy overlap");
    return stream_enqueue(s, run_copy, &(copy){on_device(to), on_device(from), bytes},
                          sizeof(copy));
}
