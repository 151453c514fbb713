/* Makes a fork wait until no thread is inside one of cpu.so's libraries, or opening one. Otherwise
 * the child inherits their locks, and OpenBLAS stops its threads in the middle of the parent's
 * work.
 */
#ifndef CPU_FORK_H
#define CPU_FORK_H

#include <stdbool.h>

/* Starts watching for fork. Call it again on opening a library that watches too, since the newest
 * watcher is the first to be told; a fork that begins between the two is not guarded. False if
 * memory is short. */
bool fork_watch(void);

bool fork_made_this_process(void);

/* Forks wait between these two, which may nest. */
void fork_hold(void);
void fork_allow(void);

#endif
