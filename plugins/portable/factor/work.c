#include "work.h"

enum { MIN_HOST_COST = 1 << 16 }; /* that repays the waking of a thread */

factor_work work_begin(ag_context *context, ag_dtype dtype, int64_t batch)
{
    return (factor_work){
        .bench = {.context = context},
        .device = context->info,
        .dtype = dtype,
        .batch = batch,
        .on_host = context->info->dialect == AG_DIALECT_HOST,
        .group_size = usual_group_size(context->info),
        .tile_elements = factor_tile_elements(context->info, dtype),
    };
}

ag_status work_end(factor_work *w, ag_status status)
{
    workbench_release(&w->bench, 0);
    return status;
}

bool work_repays_module(const factor_work *w, int64_t m, int64_t n)
{
    enum { LEAST_MULTIPLICATIONS = 1 << 21 };
    return (double)w->batch * (double)m * (double)n * (double)min_i64(m, n) >=
           LEAST_MULTIPLICATIONS;
}

ag_status work_scratch(factor_work *w, ag_dtype dtype, int64_t rows, int64_t columns, ag_operand *x)
{
    matrices made;
    TRY(workbench_matrices(&w->bench, dtype, w->batch, rows, columns, &made));
    *x = made.operand;
    return AG_OK;
}

ag_operand packed_matrices(ag_address at, ag_dtype dtype, int64_t rows, int64_t columns)
{
    return (ag_operand){at, dtype, {rows * columns, columns, 1}};
}

static int64_t host_groups(const factor_work *w, double cost)
{
    int64_t groups = (int64_t)w->device->compute_units * BUSY_GROUPS_PER_UNIT;
    double worth = cost * (double)w->batch / MIN_HOST_COST;
    return worth < (double)groups ? (int64_t)worth + 1 : groups;
}

ag_status work_launch_form(const factor_work *w, factor_form form, const char *kernel,
                           factor_call *call, int64_t units, double cost)
{
    enum { OPERANDS = 7 };
    factor_task *task = &call->task;
    const ag_operand *operands[OPERANDS] = {&call->a, &call->b,      &call->x,   &call->y,
                                            &call->z, &call->pivots, &call->info};
    factor_operand *described[OPERANDS] = {&task->a, &task->b,      &task->x,   &task->y,
                                           &task->z, &task->pivots, &task->info};
    const ag_operand *any = call->a.at.buffer ? &call->a : &call->x;
    ag_argument arguments[OPERANDS + 1];
    for (int i = 0; i < OPERANDS; i++) {
        const ag_operand *x = operands[i];
        *described[i] = (factor_operand){0};
        if (x->at.buffer)
            *described[i] =
                (factor_operand){x->at.offset, x->strides[0], x->strides[1], x->strides[2], true};
        arguments[i] = BUFFER_ARGUMENT((x->at.buffer ? x : any)->at.buffer);
    }
    arguments[OPERANDS] = VALUE_ARGUMENT(*task);

    if (units == 0)
        return AG_OK;
    task->batch = w->batch;
    task->units = units;
    task->units_per_group = w->on_host ? divide_up(units, host_groups(w, cost)) : 1;
    module_recipe recipe = factor_recipe(&form);
    void *found;
    TRY(core->kernel_find(w->bench.context, &recipe, kernel, &found));
    int64_t groups = divide_up(units, task->units_per_group);
    group_line line = {groups, form.group_size,
                       cost * (double)w->batch * multiply_add_cost(w->dtype) / (double)groups};
    return launch_in_slices(w->bench.context, found, line, &task->first_group, arguments,
                            ARRAY_LENGTH(arguments));
}

ag_status work_launch(const factor_work *w, const char *kernel, factor_call *call, int64_t units,
                      double cost)
{
    factor_form form = factor_form_for(w->device, w->dtype, TEAM_KERNELS, 0);
    return work_launch_form(w, form, kernel, call, units, cost);
}

ag_status work_multiply(const factor_work *w, int64_t m, int64_t n, int64_t k, ag_operand a,
                        ag_operand b, ag_operand c, bool subtracts)
{
    return matrices_multiply(w->bench.context, subtracts ? -1 : 1, (matrices){a, w->batch, m, k},
                             (matrices){b, w->batch, k, n}, subtracts,
                             (matrices){c, w->batch, m, n});
}
