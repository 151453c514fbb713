/* A plugin must take back the native handles that it gives out. */
#include "probe.h"

enum { BYTES = 4096, OFFSET = 200 };

static void streams(const probe *p, ag_address at, const unsigned char *contents)
{
    rule("queue_locate: finds the device of a stream from queue_native");
    ag_native_queue native = {.size = sizeof native};
    CALL(p, queue_native, p->queue, &native);
    uint32_t index = UINT32_MAX;
    void *device = NULL, *wrapped = NULL;
    CALL(p, queue_locate, &native, &index, &device);
    demand(index == p->index, "it found device %u, not %u", index, p->index);

    rule("queue_wrap: works on that stream, in order with its owner");
    CALL(p, queue_wrap, device ? device : p->device, &native, &wrapped);
    CALL(p, upload, p->queue, &at, contents + 1, BYTES - 1, false);
    demand_contents(p, wrapped, at, contents + 1, BYTES - 1);

    rule("queue_close: leaves a wrapped stream to its owner");
    p->slots.queue_close(wrapped);
    demand_contents(p, p->queue, at, contents + 1, BYTES - 1);
}

static void buffers(const probe *p, ag_address at, const unsigned char *contents)
{
    rule("buffer_wrap: gives the same place as a handle from buffer_native and an offset");
    ag_address native = {NULL, OFFSET}, wrapped = {0};
    p->slots.buffer_native(at.buffer, &native.buffer);
    CALL(p, buffer_wrap, p->device, &native, BYTES - OFFSET, true, &wrapped);
    demand_contents(p, p->queue, wrapped, contents + OFFSET, BYTES - OFFSET);

    rule("buffer_unwrap: leaves the memory to its owner");
    if (p->slots.buffer_unwrap)
        p->slots.buffer_unwrap(p->device, wrapped.buffer);
    demand_contents(p, p->queue, at, contents, BYTES);
}

void probe_native_handles(const probe *p)
{
    const unsigned char *contents = pattern(BYTES, 8);
    ag_address at = {filled_buffer(p, contents, BYTES), 0};
    if (p->slots.buffer_native && p->slots.buffer_wrap)
        buffers(p, at, contents);
    if (p->slots.queue_native && p->slots.queue_locate && p->slots.queue_wrap)
        streams(p, at, contents);
}
