#include "squares.h"

int64_t squares_order(const factor_work *w, factor_kind kind, int64_t n)
{
    /* Most threads would be idle, and the team kernels are faster. */
    enum { SMALL_CHOLESKY = 16, SMALL_SWEEP = 32 };
    factor_form form = factor_form_for(w->device, w->dtype, kind, n);
    return n > (kind == SQUARE_SWEEP ? SMALL_SWEEP : SMALL_CHOLESKY) &&
                   work_repays_module(w, n, n) && factor_form_is_available(w->bench.context, form)
               ? factor_square_order(form)
               : 0;
}

ag_status square_cholesky(const factor_work *w, factor_call *call, int64_t whole_order)
{
    factor_form form = factor_form_for(w->device, w->dtype, SQUARE_CHOLESKY, whole_order);
    double n = (double)call->task.n;
    return work_launch_form(w, form, "factor_square_cholesky", call, w->batch, n * n * n);
}

/* The same matrices with their n rows, or columns, in reverse. */
static ag_operand reversed(ag_operand x, int axis, int64_t n)
{
    x = axis == 1 ? block_at(x, n - 1, 0) : block_at(x, 0, n - 1);
    x.strides[axis] = -x.strides[axis];
    return x;
}

ag_status square_sweep(const factor_work *w, factor_call call, bool upper)
{
    factor_form form = factor_form_for(w->device, w->dtype, SQUARE_SWEEP, 1);
    int64_t n = call.task.n, parts = call.task.parts = divide_up(call.task.sides, form.width);
    if (upper) {
        call.a = reversed(reversed(call.a, 1, n), 2, n);
        call.x = reversed(call.x, 1, n);
    }
    call.b = call.x;
    return work_launch_form(w, form, "factor_sweep", &call, w->batch * parts,
                            (double)(n * n * parts * form.width));
}
