#include "passes.h"

static ag_status launch_parts(const factor_work *w, const char *kernel, factor_call *call,
                              int64_t count, int64_t part_size)
{
    factor_task *task = &call->task;
    task->part_size = part_size;
    task->parts = divide_up(count, part_size);
    return work_launch(w, kernel, call, w->batch * task->parts, (double)task->m * (double)task->n);
}

/* Small matrices are cut finer, as a thread waits for each element in turn. */
static int64_t stretch_for(const factor_work *w, int64_t count)
{
    int64_t groups = (int64_t)w->device->compute_units * BUSY_GROUPS_PER_UNIT;
    int64_t rounds = divide_up(count * w->batch, groups * w->group_size);
    return min_i64(rounds * w->group_size, FACTOR_STRETCH);
}

ag_status pass_survey(factor_work *w, ag_operand a, int64_t m, int64_t n, factor_band kept,
                      ag_operand *sizes)
{
    bool is_cut_finer = !w->on_host && m * n > FACTOR_STRETCH; /* as it takes two launches anyway */
    int64_t part_size = max_i64(is_cut_finer ? stretch_for(w, m * n) : FACTOR_STRETCH,
                                divide_up(m * n, FACTOR_STRETCH));
    int64_t parts = divide_up(m * n, part_size);
    TRY(work_scratch(w, w->dtype, 1, parts + 1, sizes));
    factor_call call = {
        .a = a, .x = block_at(*sizes, 0, parts > 1), .task = {.m = m, .n = n, .band = kept}};
    TRY(launch_parts(w, "factor_survey", &call, m * n, part_size));
    if (parts == 1)
        return AG_OK;
    call =
        (factor_call){.a = call.x, .x = *sizes, .task = {.m = 1, .n = parts, .band = WHOLE_MATRIX}};
    return launch_parts(w, "factor_survey", &call, parts, parts);
}

ag_status pass_copy(const factor_work *w, factor_call call)
{
    int64_t count = call.task.m * call.task.n;
    return launch_parts(w, "factor_copy", &call, count, stretch_for(w, count));
}

ag_status pass_swap(const factor_work *w, factor_call call)
{
    if (call.task.n == 0)
        return AG_OK;
    return launch_parts(w, "factor_swap", &call, call.task.n, FACTOR_SWAP_COLUMNS(w->group_size));
}

ag_status pass_judge(const factor_work *w, factor_call call)
{
    return work_launch(w, "factor_judge", &call, w->batch, (double)call.task.n);
}

ag_status pass_identity(const factor_work *w, ag_operand x, int64_t m, int64_t n, ag_operand sizes,
                        int headroom)
{
    const factor_band nothing = {1, 0};
    factor_task task = {
        .m = m, .n = n, .band = nothing, .headroom = headroom, .unit_diagonal = true};
    return pass_copy(w, (factor_call){.x = x, .z = sizes, .task = task});
}
