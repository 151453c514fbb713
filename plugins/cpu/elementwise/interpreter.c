#include "interpreter.h"

#include "../buffers.h"
#include "../maths.h"
#include "plugins/common/operands.h"

ag_status interpreter_allocate(interpreter *it, cpu_queue *queue, int workers, int spare_blocks,
                               int64_t shared_bytes)
{
    /* The extra line keeps blocks from falling on the same sets of the cache. */
    int64_t count = shape_size(it->tiles.ndim, it->tiles.extents);
    it->block_bytes = whole_lines(count * it->widest_bytes) + CACHE_LINE;
    it->worker_bytes =
        (it->job->input_count + it->map.block_count + spare_blocks) * it->block_bytes;
    return queue_workspace(queue, workers * it->worker_bytes + shared_bytes, &it->memory);
}

double interpreter_cost(const interpreter *it)
{
    return (double)shape_size(it->job->ndim, it->job->shape) * (it->map.cost + 1);
}

void worker_begin(worker *w, const interpreter *it, int index)
{
    char *next = it->memory + index * it->worker_bytes;
    w->interpreter = it;
    for (int i = 0; i < it->job->input_count; i++, next += it->block_bytes)
        w->copies[i] = (tile_copy){.block = next};
    w->map_blocks = (blocks){next, it->block_bytes};
    w->spare_blocks = (blocks){next + it->map.block_count * it->block_bytes, it->block_bytes};
    program_prepare(&it->map, w->map_blocks, shape_size(it->tiles.ndim, it->tiles.extents));
}

const void *worker_evaluate(worker *w, const tile *box, void *wanted)
{
    const interpreter *it = w->interpreter;
    for (int i = 0; i < it->job->input_count; i++)
        w->inputs[i] = tile_read(&it->tiles, box, &it->job->inputs[i], &w->copies[i]);
    int64_t count = shape_size(it->tiles.ndim, box->extents);
    return program_run(&it->map, w->map_blocks, w->inputs, count, wanted);
}

ag_status interpreter_elementwise(ag_context *context, const ag_elementwise_job *job)
{
    interpreter it;
    it.job = job;
    program_compile(&it.map, job->map, job->scalars);
    tiling_begin(&it.tiles, job);
    it.widest_bytes = it.map.widest_bytes;
    for (int i = 0; i < job->input_count; i++)
        it.widest_bytes = max_i64(it.widest_bytes, ag_type(job->inputs[i].dtype)->bytes);
    return job->reduction == AG_REDUCE_NONE ? map_run(&it, context->queue)
                                            : reduce_run(&it, context->queue);
}
