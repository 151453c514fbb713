/* Running every thread of a launch on the calling thread, one at a time. */
#ifndef STANDINS_GRID_H
#define STANDINS_GRID_H

#include "kernel_abi.h"

/* `state` holds the launch's sizes. Returns NULL, or what went wrong, and then `state` says in
 * which thread. The caller holds the lock. */
const char *run_grid(standin_state *state, const standin_signature *kernel, void **arguments);

#endif
