#include "strips.h"

/* Every launch passes over all the columns, and beyond one group to a compute unit matmul does that
 * better. */
enum { LEAST_REACH = 128 };

ag_status strips_place(factor_work *w, int64_t rows, int64_t columns, const ag_operand *result,
                       ag_operand *x)
{
    w->uses_strips = work_repays_module(w, rows, columns) &&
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
    if (!w->uses_strips || !factor_form_is_available(w->bench.context, form))
        return 0;
    return max_i64((int64_t)w->device->compute_units * form.width / w->batch, LEAST_REACH);
}

/* The call of launch number `step`, which starts at the diagonal of the strip before. */
static factor_call strip_call(factor_form form, ag_operand a, int step, int64_t m, int64_t n)
{
    int64_t top = max_i64(step - 1, 0) * form.width;
    return (factor_call){.a = block_at(a, top, 0),
                         .y = block_at(a, top, 0),
                         .task = {.m = m - top, .n = n, .step = step, .first_row = top}};
}

static double strip_cost(factor_form form, const factor_call *call)
{
    return (double)call->task.m * (double)call->task.n * form.width;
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
        TRY(work_launch_form(w, form, "factor_strips_lu", &call, w->batch * call.task.parts,
                             strip_cost(form, &call)));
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
        TRY(work_launch_form(w, form, "factor_strips_qr", &call, w->batch * call.task.parts,
                             strip_cost(form, &call)));
    }
    return AG_OK;
}
