/* Walking a device's implementation list: the portable kernels that beat the libraries, the
 * plugin's own slot, then the general portable kernel. A job moves on where one declines it, is too
 * old to know it, or lacks memory even when all that is idle has been freed. */
#ifndef RUNTIME_DISPATCH_H
#define RUNTIME_DISPATCH_H

#include "core/base/error.h"

/* X(the end of its AG_DOMAIN_ name, its slot, its job in a message) */
#define DOMAINS(X)                                                                                 \
    X(ELEMENTWISE, elementwise, "elementwise work")                                                \
    X(MATMUL, matmul, "this matrix product")                                                       \
    X(FFT, fft, "this FFT")                                                                        \
    X(LINALG, linalg, "this factorisation")                                                        \
    X(SCAN, scan, "this scan")                                                                     \
    X(SORT, sort, "this sort")                                                                     \
    X(SEARCH, search, "this search")                                                               \
    X(GATHER, gather, "this indexing")                                                             \
    X(COUNT, count, "this count")                                                                  \
    X(RANDOM, random, "this drawing of random numbers")                                            \
    X(DCT, dct, "this cosine or sine transform")                                                   \
    X(CONVOLVE, convolve, "this convolution")                                                      \
    X(FILTER, filter, "this filter")                                                               \
    X(SCATTER, scatter, "this assignment by indices")                                              \
    X(COMPACT, compact, "this selection by a mask")

/* Makes a new queue's implementation lists. */
void dispatch_prepare(ag_queue *queue);

/* Whether portable.so runs the queue's elementwise work, and so may run fused groups. */
bool dispatch_takes_groups(const ag_queue *queue);

/* Takes a job of that domain, with its axes simplified. */
ag_status dispatch(ag_queue *queue, ag_domain domain, const void *job);

/* The same from inside a slot, where the queue's lock is held. */
ag_status dispatch_nested(ag_queue *queue, ag_domain domain, const void *job);

/* The plugin's copy slot, from a buffer of the same device. */
ag_status dispatch_copy(ag_queue *queue, ag_address to, ag_address from, uint64_t bytes);

/* `dispatch` and `dispatch_copy` for a caller that holds the lock, outside any slot. The first may
 * drop the lock for a while when memory runs out. */
ag_status dispatch_locked(ag_queue *queue, ag_domain domain, const void *job);
ag_status dispatch_copy_locked(ag_queue *queue, ag_address to, ag_address from, uint64_t bytes);

#endif
