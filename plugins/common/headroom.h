/* Room under the limits of `ulimit -v` and `ulimit -d`, for libraries that hang or end the process
 * when they find none. */
#ifndef COMMON_HEADROOM_H
#define COMMON_HEADROOM_H

#include <stdbool.h>
#include <stdint.h>

#define MIB ((uint64_t)1 << 20)

/* The most that malloc takes at once, when a thread first calls it. */
#define THREAD_HEAP_BYTES (64 * MIB)

/* Whether so much more could be mapped now, beside what other threads have reserved. */
bool headroom_has(uint64_t bytes);

/* The same, but if so it stays promised to the caller until it is released. */
bool headroom_reserve(uint64_t bytes);
void headroom_release(uint64_t bytes);

/* Of a thread that is made with no attributes. */
uint64_t default_stack_bytes(void);

/* The cores that this thread may run on, for each of which a library may start a thread. */
int usable_cores(void);

#endif
