#include "small.h"

enum {
    MAX_ACROSS = 32,
    MIN_PART = 16, /* sides that are worth a group of their own */
    /* On a CPU, fewer matrices do not repay the building of another module. */
    MIN_CPU_REGISTER_BATCH = 100,
};

static int power_of_two_within(int64_t limit)
{
    int power = 1;
    while (2 * (int64_t)power <= limit)
        power *= 2;
    return power;
}

int lanes_across(int64_t lanes, int64_t columns)
{
    return power_of_two_within(min_i64(min_i64(lanes, MAX_ACROSS), columns / 2));
}

int64_t small_order(const factor_work *w, int64_t most)
{
    int64_t order = most;
    while (order > 1 && (order + MIN_PART) * (order + 2) >= w->tile_elements)
        order /= 2;
    return order;
}

/* Gives a group as many teams as have room for their tiles and leave the device enough groups. Odd
 * pitches and sizes spread columns and teams over the banks. */
static bool plan_teams(const factor_work *w, factor_task *task, int64_t rows, int64_t columns,
                       bool with_sums)
{
    if (rows > w->tile_elements || columns > w->tile_elements)
        return false;
    int64_t wanted = w->batch * task->parts / w->device->compute_units;
    for (int teams = power_of_two_within(min_i64(min_i64(w->group_size, w->batch), wanted));
         teams > 0; teams /= 2) {
        task->lanes = w->group_size / teams;
        task->across = lanes_across(task->lanes, columns);
        task->pitch = columns | 1;
        int64_t size = (rows + (with_sums ? 1 + task->lanes / task->across : 0)) * task->pitch | 1;
        if (teams * size <= w->tile_elements) {
            task->tile_size = size;
            return true;
        }
    }
    return false;
}

/* Cuts the sides into even parts of at most `room`, or down to `least` where that fills the device.
 */
static void plan_parts(const factor_work *w, factor_task *task, int64_t room, int64_t least)
{
    int64_t groups = (int64_t)w->device->compute_units * BUSY_GROUPS_PER_UNIT;
    if (!w->on_host)
        room = min_i64(room, max_i64(least, task->sides * w->batch / groups));
    task->parts = task->sides ? divide_up(task->sides, room) : 1;
    task->part_size = divide_up(task->sides, task->parts);
}

static double cost_of(const factor_task *task)
{
    enum { OVERHEAD = 8 }; /* of moving an element */
    return (double)task->m * (double)(task->n + task->sides) *
           (double)(min_i64(task->m, task->n) + OVERHEAD);
}

static ag_status launch_teams(const factor_work *w, const char *kernel, factor_call *call)
{
    const factor_task *task = &call->task;
    int64_t units = divide_up(w->batch, w->group_size / task->lanes) * task->parts;
    return work_launch(w, kernel, call, units, cost_of(task));
}

/* For a whole job that starts with LU. */
static ag_status solve_in_registers(const factor_work *w, factor_call *call)
{
    static const char *const tiny[] = {"factor_tiny_2", "factor_tiny_3", "factor_tiny_4"};
    const factor_task *task = &call->task;
    if (!task->eliminates || !call->info.at.buffer || task->m != task->n || task->n < 2)
        return AG_DECLINED;
    if (!w->on_host && w->device->type == AG_DEVICE_CPU && w->batch < MIN_CPU_REGISTER_BATCH)
        return AG_DECLINED;

    bool is_tiny = task->n <= MAX_TINY_ORDER;
    factor_form form =
        factor_form_for(w->device, w->dtype, is_tiny ? TINY_KERNELS : ROW_KERNEL, task->n);
    if (!form.group_size || task->sides > (is_tiny ? task->n : form.width))
        return AG_DECLINED;
    int64_t per_unit = form.group_size / (is_tiny ? 1 : form.width);
    return work_launch_form(w, form, is_tiny ? tiny[task->n - 2] : "factor_rows", call,
                            divide_up(w->batch, per_unit), cost_of(task));
}

ag_status small_solve(const factor_work *w, factor_call *call)
{
    ag_status status = solve_in_registers(w, call);
    if (status != AG_DECLINED)
        return status;

    /* Each part factors the matrix again, so parts must not be much thinner than that. */
    factor_task *task = &call->task;
    int64_t room = (w->tile_elements - 1) / task->m - 1 - task->n;
    if (room < min_i64(task->sides, max_i64(1, min_i64(task->n / 2, MIN_PART))))
        return AG_DECLINED;
    plan_parts(w, task, room, MIN_PART);
    if (!plan_teams(w, task, task->m, task->n + task->part_size, false))
        return AG_DECLINED;
    task->sides_across = lanes_across(task->lanes, 2 * task->part_size);
    return launch_teams(w, "factor_solve", call);
}

ag_status small_cholesky(const factor_work *w, factor_call *call)
{
    factor_task *task = &call->task;
    int64_t room = (w->tile_elements - 1) / (task->n | 1) - task->n;
    if (room < (task->sides > 0))
        return AG_DECLINED;
    plan_parts(w, task, room, task->n);
    if (!plan_teams(w, task, task->n + task->part_size, task->n, false))
        return AG_DECLINED;
    return launch_teams(w, "factor_cholesky", call);
}

ag_status small_qr(const factor_work *w, factor_call *call)
{
    factor_task *task = &call->task;
    task->parts = 1;
    if (!plan_teams(w, task, task->m, max_i64(task->n, call->y.at.buffer ? task->sides : 0), true))
        return AG_DECLINED;
    return launch_teams(w, "factor_qr", call);
}
