/* A queue's zeroed memory, for counters that would otherwise take a launch to clear. A kernel finds
 * it all zeros, and must leave it so. */
#ifndef PORTABLE_ZEROED_H
#define PORTABLE_ZEROED_H

#include "launch.h"

enum { ZEROED_BYTES = 16 << 10 };

/* Taking scratch memory may trim the queue, so ask for this just before the launch. */
ag_status zeroed_memory(ag_context *context, void **buffer);

/* Passes on the status of launches that share a counter. If one failed, the memory is given up. */
ag_status zeroed_check(ag_context *context, ag_status status);

void zeroed_trim(ag_context *context);

#endif
