/* cpu.so's threads. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include <semaphore.h>
#include <stdint.h>

/* The most threads that work may use: OpenMP's setting, or 1 in a forked child, where libgomp
 * would hang. */
int threads_available(void);

/* Calls work(data, i) for each i below `count`, and returns when all are done. A count of 1 runs on
 * the calling thread and starts no others, as does any where the address space has no room for
 * them. */
void threads_run(int64_t count, void (*work)(void *data, int64_t index), void *data);

/* The same, but a thread gets the same share at every call, and so finds its data in its cache. */
void threads_run_steadily(int64_t count, void (*work)(void *data, int64_t index), void *data);

/* How many workers are worth waking for `count` items. `cost` is that of them all, where streaming
 * one number through an addition costs 1. */
int threads_worth(int64_t count, double cost);

/* Shares the items 0 to count - 1 among workers, in runs, as they come free. Each worker's calls
 * are made one at a time, with its number below `workers`. */
typedef void threads_share_fn(void *data, int worker, int64_t first, int64_t end);
void threads_share(int workers, int64_t count, threads_share_fn *work, void *data);

/* sem_wait, which goes on waiting after a signal. */
void threads_wait_for(sem_t *semaphore);

/* Calls work(data, 0, 0, count) on this thread, for a library that has threads of its own. Ours
 * spin for milliseconds after their work, so they are made to sleep meanwhile, and leave it the
 * cores. */
void threads_give_way(int64_t count, threads_share_fn *work, void *data);

#endif
