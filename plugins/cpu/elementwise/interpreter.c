#include "interpreter.h"

#include "../buffers.h"
#include "../maths.h"
#include "plugins/common/operands.h"

int64_t interpreter_block_bytes(const interpreter *it)
{
    return whole_lines(shape_size(it->tiles.ndim, it->tiles.extents) * it->widest_bytes);
}

ag_status interpreter_allocate(interpreter *it, cpu_queue *queue, int workers, int64_t spare_bytes,
                               int64_t shared_bytes)
{
    it->worker_bytes = (it->job->input_count + 1) * interpreter_block_bytes(it) +
                       it->map.strip_count * STRIP_BYTES + spare_bytes;
    return queue_workspace(queue, workers * it->worker_bytes + shared_bytes, &it->memory);
}

double interpreter_cost(const interpreter *it)
{
    return (double)shape_size(it->job->ndim, it->job->shape) * it->map.cost;
}

void worker_begin(worker *w, const interpreter *it, int index)
{
    int64_t block_bytes = interpreter_block_bytes(it);
    char *next = it->memory + index * it->worker_bytes;
    w->interpreter = it;
    for (int i = 0; i < it->job->input_count; i++, next += block_bytes)
        w->copies[i] = (tile_copy){.block = next};
    w->result = next;
    w->strips = w->result + block_bytes;
    w->spare = w->strips + it->map.strip_count * STRIP_BYTES;
    program_prepare(&it->map, w->strips, shape_size(it->tiles.ndim, it->tiles.extents));
}

const void *worker_read(worker *w, const tile *box, int input)
{
    const interpreter *it = w->interpreter;
    return tile_read(&it->tiles, box, &it->job->inputs[input], &w->copies[input]);
}

const void *worker_evaluate(worker *w, const tile *box, void *wanted)
{
    const program *map = &w->interpreter->map;
    const void *inputs[AG_MAX_INPUTS];
    for (const stream *s = map->streams; s < map->streams + map->stream_count; s++)
        if (s->slot != RESULT_SLOT)
            inputs[s->slot] = worker_read(w, box, s->slot);
    int64_t count = shape_size(w->interpreter->tiles.ndim, box->extents);
    return program_run(map, w->strips, inputs, count, wanted ? wanted : w->result);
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
