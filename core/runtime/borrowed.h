/* Blocks in a caller's memory. One that no array uses is retired, until the device is done too. */
#ifndef RUNTIME_BORROWED_H
#define RUNTIME_BORROWED_H

#include "pool.h"

typedef struct borrowed_block {
    block block; /* first, so that a borrowed storage's memory is this */
    ag_release_fn *release;
    void *release_data;

    /* Once it is retired. */
    struct borrowed_block *newer;
    bool has_event; /* else the queue was waited for */
    void *event;
} borrowed_block;

/* These run the caller's code, so the queue's lock must not be held. */

void borrowed_retire(ag_queue *queue, block *unused);

/* Gives back the retired blocks that the device is done with. If the queue has no owner left to
 * call again, waits for them all: a block may hold an array that holds the queue. */
void borrowed_give_back(ag_queue *queue);

#endif
