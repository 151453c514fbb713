/* Copies in stream order. The host's memory is read and written only when the copy runs. */
#ifndef STANDINS_COPIES_H
#define STANDINS_COPIES_H

#include "memory.h"
#include "streams.h"

/* With `staged`, the host's memory is read before the call returns. */
outcome copy_to_device(struct stream *s, device_address to, const void *from, size_t bytes,
                       bool staged);
outcome copy_to_host(struct stream *s, void *to, device_address from, size_t bytes);
outcome copy_on_device(struct stream *s, device_address to, device_address from, size_t bytes);

#endif
