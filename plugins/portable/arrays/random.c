/* Launches the generator of random numbers. */
#include "modules.h"

ag_status portable_random(ag_context *context, const ag_random_job *job)
{
    enum { WORK = 32 };
    bool is_whole = job->distribution == AG_DISTRIBUTION_INTEGERS;
    int per_block = is_whole ? 1 : job->dtype == AG_F64 ? 2 : 4;
    int skipped = (int)(job->offset % per_block);
    const random_task task = {
        .items = items_of(context->info, divide_up(skipped + job->count, per_block), WORK),
        .seed = job->seed,
        .stream = job->stream,
        .first_block = job->offset / per_block,
        .low = job->low,
        .span = job->span,
        .output = job->output.offset,
        .count = job->count,
        .skipped = skipped,
        .bytes = ag_type(job->dtype)->bytes,
        .is_bfloat = job->dtype == AG_BF16,
        .is_normal = job->distribution == AG_DISTRIBUTION_NORMAL,
    };
    const arrays_module module = {PART_RANDOM, job->dtype == AG_F64 ? AG_F64 : AG_F32};
    return arrays_launch(context, module, is_whole ? "random_integers" : "random_reals", task.items,
                         ARGUMENTS(BUFFER_ARGUMENT(job->output.buffer), VALUE_ARGUMENT(task)));
}
