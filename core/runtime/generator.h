/* A queue's generator, which gives a seed and a stream to each draw that names none. */
#ifndef RUNTIME_GENERATOR_H
#define RUNTIME_GENERATOR_H

#include <anygpu/jobs.h>
#include <anygpu/queue.h>

typedef struct generator {
    bool is_seeded; /* else the system seeds it at the first draw */
    uint64_t seed;
    uint64_t stream; /* of the next draw */
} generator;

/* Sets up the generator of a queue that is being opened, from ANYGPU_SEED if that is set. */
ag_status generator_init(generator *g);

/* Takes the queue's next `count` streams, and gives the seed and the first of them. It locks the
 * queue. */
ag_status generator_take(ag_queue *queue, int count, ag_scalar *key);

/* Called on both sides of a fork, with the list of queues locked. */
void generators_after_fork(bool in_child);

/* Then, in the child, this moves an inherited generator away from the parent's and the siblings'.
 */
void generator_diverge(generator *g);

#endif
