/* Direct convolution: describes the job to one kernel. */
#include "modules.h"

_Static_assert(CONVOLVE_AXES == AG_MAX_DIMS, "a task holds every axis");

enum { MAX_WIDTH = 32 }; /* threads that read neighbouring values */

/* Leaves out the axes that have one position in both arrays, unless all do. */
static void list_axes(const ag_convolve_job *job, convolve_task *task)
{
    for (int d = job->ndim - 1; d >= 0; d--) {
        if (job->a_shape[d] == 1 && job->b_shape[d] == 1 && (d > 0 || task->ndim > 0))
            continue;
        task->a_shape[task->ndim] = job->a_shape[d];
        task->b_shape[task->ndim] = job->b_shape[d];
        task->start[task->ndim] = job->start[d];
        task->shape[task->ndim++] = job->shape[d];
    }
}

ag_status portable_convolve(ag_context *context, const ag_convolve_job *job)
{
    convolve_task task = {
        .a_offset = job->a.offset, .b_offset = job->b.offset, .out_offset = job->output.offset};
    list_axes(job, &task);
    bool on_host = context->info->dialect == AG_DIALECT_HOST;
    int64_t sums = CONVOLVE_SUMS(on_host), terms = shape_size(job->ndim, job->b_shape);
    task.width = on_host ? 1 : min_i64(max_i64(divide_up(task.shape[0], sums), 1), MAX_WIDTH);
    task.segments = divide_up(task.shape[0], sums * task.width);
    task.b_rows = shape_size((int)task.ndim - 1, task.b_shape + 1);
    int64_t rows = shape_size((int)task.ndim - 1, task.shape + 1);
    task.items = items_of(context->info, rows * task.segments * task.width, sums * terms);

    ag_dtype dtype = job->dtype == AG_I32 ? AG_U32 : job->dtype == AG_I64 ? AG_U64 : job->dtype;
    module_recipe recipe = signals_recipe(&dtype);
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(job->a.buffer),
        BUFFER_ARGUMENT(job->b.buffer),
        BUFFER_ARGUMENT(job->output.buffer),
        VALUE_ARGUMENT(task),
    };
    return launch_groups(context, &recipe, "convolve",
                         divide_up(task.items.count, task.items.batch),
                         usual_group_size(context->info), arguments, ARRAY_LENGTH(arguments));
}
