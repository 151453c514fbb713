#include "modules.h"

ag_status portable_gather(ag_context *context, const ag_gather_job *job)
{
    enum { WORK = 4 };
    gather_task task = {
        .items = items_of(context->info, shape_size(job->ndim, job->shape), WORK),
        .source = job->source.at.offset,
        .indices = job->indices.at.offset,
        .output = job->output.offset,
        .stride = job->stride,
        .ndim = job->ndim,
        .bytes = ag_type(job->source.dtype)->bytes,
    };
    for (int d = 0, axis = job->ndim - 1; axis >= 0; d++, axis--) {
        task.shape[d] = job->shape[axis];
        task.source_strides[d] = job->source.strides[axis];
        task.index_strides[d] = job->indices.strides[axis];
    }
    return arrays_launch(context, (arrays_module){PART_GATHER, AG_U64}, "gather", task.items,
                         ARGUMENTS(BUFFER_ARGUMENT(job->source.at.buffer),
                                   BUFFER_ARGUMENT(job->indices.at.buffer),
                                   BUFFER_ARGUMENT(job->output.buffer), VALUE_ARGUMENT(task)));
}
