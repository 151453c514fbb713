/* Gives libraries the stack that they count on. OpenBLAS's LU and the compilers take megabytes,
 * which a thread of the program's may not have. */
#ifndef COMMON_STACK_H
#define COMMON_STACK_H

#include "host.h"

/* Returns work(data), run on this thread: on its own stack if that has room, else on a spare one
 * that it keeps until it ends. */
ag_status stack_run_large(ag_status (*work)(void *data), void *data);

#endif
