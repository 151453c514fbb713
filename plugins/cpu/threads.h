/* cpu.so's threads. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include <stdint.h>

/* The most threads that work may use: OpenMP's setting, or 1 in a forked child, where libgomp
 * would hang. */
int threads_available(void);

/* Calls work(data, i) for each i below `count`, and returns when all are done. A count of 1 runs on
 * the calling thread and starts no others. */
void threads_run(int64_t count, void (*work)(void *data, int64_t index), void *data);

#endif
