/* What plain maps and reductions share: evaluating a job's map, a tile at a time. */
#ifndef CPU_INTERPRETER_H
#define CPU_INTERPRETER_H

#include "../queue.h"
#include "program.h"
#include "tiles.h"

/* The size of a block of the widest values: a few of them fit the first-level cache. */
enum { BLOCK_BYTES = 4096 };

typedef struct interpreter {
    const ag_elementwise_job *job;
    program map;
    tiling tiles;
    int widest_bytes;

    /* Set by interpreter_allocate */
    int64_t block_bytes, worker_bytes;
    char *memory;
} interpreter;

/* One thread's view of its memory. */
typedef struct worker {
    const interpreter *interpreter;
    tile_copy copies[AG_MAX_INPUTS];
    const void *inputs[AG_MAX_INPUTS]; /* of the latest tile */
    blocks map_blocks, spare_blocks;
} worker;

/* Once the tiles are chosen: finds memory for the workers, each with some blocks to spare, and
 * `shared_bytes` more, which start at worker_bytes * workers. */
ag_status interpreter_allocate(interpreter *it, cpu_queue *queue, int workers, int spare_blocks,
                               int64_t shared_bytes);

/* The cost of the whole map, as threads_worth counts it. */
double interpreter_cost(const interpreter *it);

void worker_begin(worker *w, const interpreter *it, int index);

/* The map's values on a tile. See program_run for `wanted`. */
const void *worker_evaluate(worker *w, const tile *box, void *wanted);

ag_status map_run(interpreter *it, cpu_queue *queue);
ag_status reduce_run(interpreter *it, cpu_queue *queue);

#endif
