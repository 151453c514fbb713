#include "strips.h"

enum {
    MIN_WORK = 1 << 21, /* fewer multiplications do not repay a module of their own */
    /* Every launch passes over all the columns, and beyond one group to a compute unit, or for
     * Cholesky so many bytes, matmul does that better. */
    LEAST_REACH = 128,
    CHOLESKY_BYTES_PER_UNIT = 128 << 10,
};

static bool is_worth_a_module(const factor_work *w, int64_t m, int64_t n)
{
    return (double)w->batch * (double)m * (double)n * (double)min_i64(m, n) >= MIN_WORK;
}

bool strips_are_available(ag_context *context, factor_form form)
{
    module_recipe recipe = factor_recipe(&form);
    return form.group_size && core->kernel_is_available(context, &recipe);
}

ag_status strips_place(factor_work *w, int64_t rows, int64_t columns, const ag_operand *result,
                       ag_operand *x)
{
    w->uses_strips = is_worth_a_module(w, rows, columns) &&
                     factor_form_for(w->device, w->dtype, LU_STRIPS, 1).group_size;
    if (result && (!w->uses_strips || result->strides[1] == 1)) {
        *x = *result;
        return AG_OK;
    }
    if (!w->uses_strips)
        return work_scratch(w, w->dtype, rows, columns, x);
    TRY(work_scratch(w, w->dtype, columns, rows, x));
    *x = transposed(*x);
    return AG_OK;
}

int64_t strips_reach(const factor_work *w, factor_kind kind, int64_t m)
{
    factor_form form = factor_form_for(w->device, w->dtype, kind, m);
    if (!w->uses_strips || !strips_are_available(w->bench.context, form))
        return 0;
    int64_t units = w->device->compute_units, bytes = ag_type(w->dtype)->bytes;
    int64_t reach =
        kind == CHOLESKY_STRIPS ? units * CHOLESKY_BYTES_PER_UNIT / bytes / m : units * form.width;
    return max_i64(reach / w->batch, LEAST_REACH);
}

/* The call of launch number `step`, which starts at the diagonal of the strip before. */
static factor_call strip_call(factor_form form, ag_operand a, int step, int64_t m, int64_t n)
{
    int64_t top = max_i64(step - 1, 0) * form.width;
    return (factor_call){.a = block_at(a, top, 0),
                         .y = block_at(a, top, 0),
                         .task = {.m = m - top, .n = n, .step = step, .first_row = top}};
}

ag_status strips_lu(const factor_work *w, ag_operand a, ag_operand pivots, int64_t first_row,
                    int64_t m, int64_t n)
{
    if (n > strips_reach(w, LU_STRIPS, m))
        return AG_DECLINED;
    factor_form form = factor_form_for(w->device, w->dtype, LU_STRIPS, m);
    int64_t strips = divide_up(n, form.width);
    for (int step = 0; step < strips + (strips > 1); step++) {
        factor_call call = strip_call(form, a, step, m, n);
        call.pivots = block_at(pivots, 0, call.task.first_row);
        call.task.first_row += first_row;
        call.task.parts = step == 0 ? 1 : strips;
        TRY(work_launch_form(w, form, "factor_strips_lu", &call, w->batch * call.task.parts, 0));
    }
    return AG_OK;
}

ag_status strips_qr(const factor_work *w, ag_operand a, ag_operand taus, int64_t m, int64_t n)
{
    if (n > strips_reach(w, QR_STRIPS, m))
        return AG_DECLINED;
    factor_form form = factor_form_for(w->device, w->dtype, QR_STRIPS, m);
    int64_t strips = divide_up(n, form.width);
    for (int step = 0; step < strips; step++) {
        factor_call call = strip_call(form, a, step, m, n);
        call.z = block_at(taus, 0, call.task.first_row);
        call.task.parts = step == 0 ? 1 : strips - step;
        TRY(work_launch_form(w, form, "factor_strips_qr", &call, w->batch * call.task.parts, 0));
    }
    return AG_OK;
}

ag_status strips_cholesky(const factor_work *w, ag_operand a, ag_operand x, int64_t m, int64_t n)
{
    if (n > strips_reach(w, CHOLESKY_STRIPS, m))
        return AG_DECLINED;
    factor_form form = factor_form_for(w->device, w->dtype, CHOLESKY_STRIPS, m);
    for (int64_t done = 0; done < n; done += form.width) {
        factor_call call = {.a = block_at(a, done, done), .x = block_at(x, done, done)};
        call.y = call.a;
        if (done > 0)
            call.b = block_at(x, done, done - form.width);
        factor_task *task = &call.task;
        task->m = m - done;
        task->n = n - done;
        task->sides = done > 0 ? divide_up(task->n, form.width) : 1;
        task->parts = divide_up(max_i64(task->m - form.width, 1), form.group_size - form.width);
        TRY(work_launch_form(w, form, "factor_strips_cholesky", &call,
                             w->batch * task->sides * task->parts, 0));
    }
    return AG_OK;
}

int64_t strips_sweep_order(const factor_work *w, int64_t n)
{
    factor_form form = factor_form_for(w->device, w->dtype, SWEEP_STRIPS, 1);
    bool fills_group = n > form.group_size / 4;
    return fills_group && is_worth_a_module(w, n, n) && strips_are_available(w->bench.context, form)
               ? form.group_size
               : 0;
}

/* The same matrices with their n rows, or columns, in reverse. */
static ag_operand reversed(ag_operand x, int axis, int64_t n)
{
    x = axis == 1 ? block_at(x, n - 1, 0) : block_at(x, 0, n - 1);
    x.strides[axis] = -x.strides[axis];
    return x;
}

ag_status strips_sweep(const factor_work *w, ag_operand a, bool upper, int sweep, ag_operand x,
                       int64_t n, int64_t sides)
{
    factor_form form = factor_form_for(w->device, w->dtype, SWEEP_STRIPS, 1);
    factor_call call = {
        .a = upper ? reversed(reversed(a, 1, n), 2, n) : a,
        .x = upper ? reversed(x, 1, n) : x,
        .task = {.n = n, .sides = sides, .parts = divide_up(sides, form.width), .forward = sweep},
    };
    call.b = call.x;
    return work_launch_form(w, form, "factor_strips_sweep", &call, w->batch * call.task.parts, 0);
}
