/* Compiling a pack's modules in several processes, which meet in the disk cache. */
#ifndef COMMAND_WORKERS_H
#define COMMAND_WORKERS_H

#include "command.h"

/* Does its part of the work by passing `claim` and `claims` to ag_precompile_to_cache. */
typedef ag_status worker_fn(void *job, ag_claim_fn *claim, void *claims);

/* Runs `count` workers, or one a core for 0, and waits for them. No driver may have been started.
 * Whatever they fail to build is left to ag_precompile, which then reports the cause. */
void workers_run(int count, worker_fn *work, void *job);

/* The cache is a temporary one unless ANYGPU_CACHE_DIR names another; this removes that. */
void workers_clean_up(void);

#endif
