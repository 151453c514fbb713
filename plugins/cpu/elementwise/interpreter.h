/* What plain maps and reductions share: evaluating a job's map, a tile at a time. */
#ifndef CPU_INTERPRETER_H
#define CPU_INTERPRETER_H

#include "../queue.h"
#include "program.h"
#include "tiles.h"

/* The size of a block of the widest values: enough to repay finding its tile. */
enum { BLOCK_BYTES = 16384 };

typedef struct interpreter {
    const ag_elementwise_job *job;
    program map;
    tiling tiles;
    int widest_bytes; /* of any value that a block holds */

    /* Set by interpreter_allocate */
    int64_t worker_bytes;
    char *memory;
} interpreter;

/* One thread's view of its memory. */
typedef struct worker {
    const interpreter *interpreter;
    tile_copy copies[AG_MAX_INPUTS];
    char *strips, *result, *spare;
} worker;

/* Both once the tiles are chosen. The room for one block. */
int64_t interpreter_block_bytes(const interpreter *it);

/* Finds memory for the workers, each with some bytes to spare, and
 * `shared_bytes` more, which start at worker_bytes * workers. */
ag_status interpreter_allocate(interpreter *it, cpu_queue *queue, int workers, int64_t spare_bytes,
                               int64_t shared_bytes);

/* The cost of the whole map, as threads_worth counts it. */
double interpreter_cost(const interpreter *it);

void worker_begin(worker *w, const interpreter *it, int index);

/* An input's values on a tile. */
const void *worker_read(worker *w, const tile *box, int input);

/* The map's values on a tile: at `wanted`, unless that is NULL or the map is a bare input. */
const void *worker_evaluate(worker *w, const tile *box, void *wanted);

ag_status map_run(interpreter *it, cpu_queue *queue);
ag_status reduce_run(interpreter *it, cpu_queue *queue);

#endif
