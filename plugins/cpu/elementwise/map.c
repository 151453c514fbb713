/* Elementwise jobs with no reduction. */
#include "../buffers.h"
#include "../threads.h"
#include "interpreter.h"

#include <stdlib.h>

/* A transposed input is read in runs of this many bytes, and its tiles are larger to match. */
enum { ACROSS_BYTES = 256, TRANSPOSED_BLOCK_BYTES = 2 * BLOCK_BYTES };

/* The axis along which some input is dense while the last axis leaps through it; else -1. */
static int transposed_axis(const ag_elementwise_job *job)
{
    for (const ag_operand *x = job->inputs; x < job->inputs + job->input_count; x++) {
        int64_t per_line = CACHE_LINE / ag_type(x->dtype)->bytes;
        if (!x->at.buffer || llabs(x->strides[job->ndim - 1]) < per_line)
            continue;
        for (int d = job->ndim - 2; d >= 0; d--)
            if (x->strides[d] != 0 && llabs(x->strides[d]) < per_line)
                return d;
    }
    return -1;
}

static void choose_tiles(interpreter *it)
{
    int across = transposed_axis(it->job);
    int64_t most = (across < 0 ? BLOCK_BYTES : TRANSPOSED_BLOCK_BYTES) / it->widest_bytes;
    if (across >= 0)
        tiling_grow(&it->tiles, across, ACROSS_BYTES / it->widest_bytes);
    for (int d = it->job->ndim - 1; d >= 0 && tiling_grow(&it->tiles, d, most);)
        d--;
}

static void map_tiles(void *data, int index, int64_t first, int64_t end)
{
    const interpreter *it = data;
    const ag_operand *output = &it->job->output;
    worker w;
    worker_begin(&w, it, index);
    for (int64_t i = first; i < end; i++) {
        tile box;
        tile_move(&it->tiles, 0, it->tiles.ndim, i, &box);
        void *in_place = tile_in_place(&it->tiles, &box, output);
        const void *values = worker_evaluate(&w, &box, in_place);
        if (values != in_place)
            tile_write(&it->tiles, &box, output, values);
    }
}

ag_status map_run(interpreter *it, cpu_queue *queue)
{
    choose_tiles(it);
    int64_t count = tiling_count(&it->tiles, 0, it->tiles.ndim);
    int workers = threads_worth(count, interpreter_cost(it));
    TRY(interpreter_allocate(it, queue, workers, 0, 0));
    threads_share(workers, count, map_tiles, it);
    return AG_OK;
}
