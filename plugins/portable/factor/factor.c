/* The direct factorisations. A job is described as one call of a kernel for small matrices; if they
 * do not fit, the blocked methods take the steps that the same call names. */
#include "blocked.h"
#include "passes.h"
#include "plugins/portable/families.h"
#include "plugins/portable/routing.h"
#include "reflectors.h"
#include "small.h"
#include "squares.h"
#include "strips.h"

static ag_operand result(const ag_linalg_job *job, int index, int64_t rows, int64_t columns)
{
    return packed_matrices(job->results[index], job->a.dtype, rows, columns);
}

static void describe_lu(const ag_linalg_job *job, factor_call *call)
{
    call->task.eliminates = true;
    call->task.fault = FACTOR_FAULT_ZERO;
    call->x = result(job, 0, job->m, job->n);
    call->pivots = packed_matrices(job->results[1], AG_I32, 1, min_i64(job->m, job->n));
}

static void describe_determinant(const ag_linalg_job *job, factor_call *call)
{
    call->task.eliminates = call->task.finds_determinant = true;
    call->task.headroom = FACTOR_ELIMINATION_HEADROOM;
    call->x = result(job, 0, 1, 1);
    call->y = result(job, 1, 1, 1);
    call->z = result(job, 2, 1, 1);
}

static void describe_solve(const ag_linalg_job *job, factor_call *call)
{
    factor_task *task = &call->task;
    task->fault = FACTOR_FAULT_ZERO;
    task->sides = job->routine == AG_ROUTINE_INV ? job->n : job->sides;
    call->x = result(job, 0, job->n, task->sides);
    if (job->routine != AG_ROUTINE_INV)
        call->b = job->b;

    if (job->routine == AG_ROUTINE_TRIANGULAR_SOLVE) {
        task->band = triangle(job->upper, !job->unit_diagonal);
        task->fault = job->unit_diagonal ? FACTOR_FAULT_NONE : FACTOR_FAULT_ZERO;
        *(job->upper ? &task->backward : &task->forward) =
            job->unit_diagonal ? FACTOR_SWEEP_UNIT : FACTOR_SWEEP_DIVIDING;
    } else if (job->routine == AG_ROUTINE_LU_SOLVE) {
        call->a = job->transposed ? transposed(job->a) : job->a;
        call->pivots = packed_matrices(job->pivots, AG_I32, 1, job->n);
        task->swaps = job->transposed ? FACTOR_SWAPS_UNDONE_LAST : FACTOR_SWAPS_FIRST;
        task->forward = job->transposed ? FACTOR_SWEEP_DIVIDING : FACTOR_SWEEP_UNIT;
        task->backward = job->transposed ? FACTOR_SWEEP_UNIT : FACTOR_SWEEP_DIVIDING;
    } else {
        task->eliminates = true;
        task->headroom = FACTOR_ELIMINATION_HEADROOM;
        task->backward = FACTOR_SWEEP_DIVIDING;
    }
}

/* The transpose of U is L for the transposed matrix. */
static void describe_cholesky(const ag_linalg_job *job, factor_call *call)
{
    ag_operand x = result(job, 0, job->n, job->n);
    call->a = job->upper ? transposed(job->a) : job->a;
    call->x = job->upper ? transposed(x) : x;
    call->task.band = triangle(false, true);
    call->task.fault = FACTOR_FAULT_NAN;
}

static void describe_qr(const ag_linalg_job *job, factor_call *call)
{
    call->task.sides = job->full ? job->m : min_i64(job->m, job->n);
    call->task.headroom = FACTOR_REFLECTION_HEADROOM;
    call->y = result(job, 0, job->m, call->task.sides);
    call->x = result(job, 1, call->task.sides, job->n);
}

/* A job on its way through the blocked methods. */
typedef struct large_job {
    factor_work *work;
    const factor_call *call;
    ag_operand sizes; /* from pass_survey */
} large_job;

/* Copies part of a or b, scaled as the job needs. */
static ag_status copy_in(const large_job *job, ag_operand to, ag_operand from, int64_t columns,
                         factor_band kept)
{
    const factor_task *task = &job->call->task;
    factor_task copy = {.m = task->m, .n = columns, .band = kept, .headroom = task->headroom};
    return pass_copy(job->work, (factor_call){.a = from, .x = to, .z = job->sizes, .task = copy});
}

/* Writes the info, and the determinant if that is the job. */
static ag_status judge(const large_job *job, ag_operand factors, ag_operand pivots)
{
    factor_call call = *job->call;
    call.a = factors;
    call.b = job->sizes;
    call.pivots = pivots;
    return pass_judge(job->work, call);
}

/* Stores results, which may be in place already, with NaN for the matrices that failed. */
static ag_status copy_out(const large_job *job, ag_operand to, ag_operand from, int64_t columns,
                          int fault)
{
    factor_task task = {.m = job->call->task.m,
                        .n = columns,
                        .band = WHOLE_MATRIX,
                        .fault = fault,
                        .is_in_place = to.at.buffer == from.at.buffer};
    return pass_copy(job->work,
                     (factor_call){.a = from, .x = to, .info = job->call->info, .task = task});
}

static ag_status swap_sides(const large_job *job, ag_operand pivots, int swaps)
{
    const factor_call *call = job->call;
    factor_task task = {.m = call->task.n, .n = call->task.sides, .swaps = swaps};
    return pass_swap(job->work, (factor_call){.x = call->x, .pivots = pivots, .task = task});
}

static ag_status sweep_sides(const large_job *job, ag_operand factors, bool upper, int sweep)
{
    const factor_call *call = job->call;
    if (sweep == FACTOR_SWEEP_NONE)
        return AG_OK;
    return blocked_substitute(job->work, factors, upper, sweep == FACTOR_SWEEP_UNIT, call->x,
                              call->task.n, call->task.sides);
}

static ag_status solve_sides(const large_job *job, ag_operand factors, ag_operand pivots)
{
    const factor_call *call = job->call;
    const factor_task *task = &call->task;
    if (call->b.at.buffer)
        TRY(copy_in(job, call->x, call->b, task->sides, WHOLE_MATRIX));
    else
        TRY(pass_identity(job->work, call->x, task->n, task->n, job->sizes, task->headroom));
    if (task->eliminates || task->swaps == FACTOR_SWAPS_FIRST)
        TRY(swap_sides(job, pivots, FACTOR_SWAPS_FIRST));
    TRY(sweep_sides(job, factors, false, task->eliminates ? FACTOR_SWEEP_UNIT : task->forward));
    TRY(sweep_sides(job, factors, true, task->backward));
    if (task->swaps == FACTOR_SWAPS_UNDONE_LAST)
        TRY(swap_sides(job, pivots, task->swaps));
    return copy_out(job, call->x, call->x, task->sides, task->fault);
}

static ag_status large_solve(const large_job *job)
{
    const factor_call *call = job->call;
    const factor_task *task = &call->task;
    bool gives_factors = !task->sides && !task->finds_determinant;
    ag_operand factors = call->a, pivots = call->pivots;
    if (task->eliminates)
        TRY(strips_place(job->work, task->m, task->n, gives_factors ? &call->x : NULL, &factors));
    if (task->eliminates && !pivots.at.buffer)
        TRY(work_scratch(job->work, AG_I32, 1, min_i64(task->m, task->n), &pivots));
    if (task->eliminates) {
        TRY(copy_in(job, factors, call->a, task->n, WHOLE_MATRIX));
        TRY(blocked_lu(job->work, factors, pivots, task->m, task->n));
    }
    TRY(judge(job, factors, pivots));
    if (gives_factors)
        return copy_out(job, call->x, factors, task->n, FACTOR_FAULT_NONE);
    return task->sides ? solve_sides(job, factors, pivots) : AG_OK;
}

static ag_status large_cholesky(const large_job *job)
{
    const factor_call *call = job->call;
    int64_t n = call->task.n;
    ag_operand rest = call->x;
    if (!blocked_cholesky_is_in_place(job->work, n))
        TRY(work_scratch(job->work, call->x.dtype, n, n, &rest));
    if ((call->x.strides[2] == 1) != (rest.strides[2] == 1))
        rest = transposed(rest);
    TRY(copy_in(job, rest, call->a, n, call->task.band));
    TRY(blocked_cholesky(job->work, rest, call->x, n));
    TRY(judge(job, call->x, call->pivots));
    factor_call finish = *call;
    finish.a = call->x;
    finish.task.is_in_place = true;
    return pass_copy(job->work, finish);
}

/* Declines unless one kernel can do it all. */
static ag_status whole_cholesky(const factor_work *w, factor_call *call)
{
    int64_t n = call->task.n;
    return n <= squares_order(w, SQUARE_CHOLESKY, n) ? square_cholesky(w, call, n)
                                                     : small_cholesky(w, call);
}

static ag_status large_qr(const large_job *job)
{
    factor_work *w = job->work;
    const factor_call *call = job->call;
    int64_t m = call->task.m, n = call->task.n, order = call->task.sides;
    reflectors q = {.batch = w->batch, .length = m, .count = min_i64(m, n)};
    ag_operand taus;
    TRY(strips_place(w, m, n, NULL, &q.vectors));
    TRY(work_scratch(w, w->dtype, 1, q.count, &taus));
    q.taus = transposed(taus);
    TRY(copy_in(job, q.vectors, call->a, n, WHOLE_MATRIX));
    TRY(blocked_qr(w, q.vectors, taus, m, n));
    TRY(judge(job, q.vectors, call->pivots));

    factor_call r = {
        .a = q.vectors,
        .x = call->x,
        .z = job->sizes,
        .info = call->info,
        .task = {.m = order,
                 .n = n,
                 .band = triangle(true, true),
                 .headroom = call->task.headroom,
                 .unscales = true},
    };
    TRY(pass_copy(w, r));
    if (!call->y.at.buffer)
        return AG_OK;
    TRY(reflectors_form(w->bench.context, &q, &call->y, order));
    return copy_out(job, call->y, call->y, order, FACTOR_FAULT_NONE);
}

static const struct {
    void (*describe)(const ag_linalg_job *job, factor_call *call);
    ag_status (*small)(const factor_work *w, factor_call *call);
    ag_status (*large)(const large_job *job);
    factor_kind specialised; /* the kernel that makes the large form fast */
} routines[] = {
    [AG_ROUTINE_LU] = {describe_lu, small_solve, large_solve, LU_STRIPS},
    [AG_ROUTINE_LU_SOLVE] = {describe_solve, small_solve, large_solve, SQUARE_SWEEP},
    [AG_ROUTINE_SOLVE] = {describe_solve, small_solve, large_solve, LU_STRIPS},
    [AG_ROUTINE_TRIANGULAR_SOLVE] = {describe_solve, small_solve, large_solve, SQUARE_SWEEP},
    [AG_ROUTINE_INV] = {describe_solve, small_solve, large_solve, LU_STRIPS},
    [AG_ROUTINE_DET] = {describe_determinant, small_solve, large_solve, LU_STRIPS},
    [AG_ROUTINE_CHOLESKY] = {describe_cholesky, whole_cholesky, large_cholesky, SQUARE_CHOLESKY},
    [AG_ROUTINE_QR] = {describe_qr, small_qr, large_qr, QR_STRIPS},
};

ag_status portable_factor(ag_context *context, const ag_linalg_job *job)
{
    factor_work work = work_begin(context, job->a.dtype, job->batch);
    factor_call call = {
        .a = job->a,
        .info = packed_matrices(job->info, AG_I32, 1, 1),
        .task = {.m = job->m, .n = job->n, .band = WHOLE_MATRIX},
    };
    routines[job->routine].describe(job, &call);
    ag_status status = routines[job->routine].small(&work, &call);
    if (status != AG_DECLINED)
        return status;

    large_job large = {.work = &work, .call = &call};
    status = pass_survey(&work, call.a, job->m, job->n, call.task.band, &large.sizes);
    return work_end(&work, status == AG_OK ? routines[job->routine].large(&large) : status);
}

static bool wins_when_specialised(ag_context *context, const ag_linalg_job *job)
{
    const linalg_routing *limits = &routing_of(context->info)->linalg;
    factor_kind kind = routines[job->routine].specialised;
    bool is_complex_lu = is_complex_type(job->a.dtype) && job->routine != AG_ROUTINE_INV;
    int64_t lu_columns = is_complex_lu ? limits->complex_lu_columns : limits->lu_columns;
    bool wins = kind == SQUARE_CHOLESKY ? job->n <= limits->cholesky_order
                : kind == SQUARE_SWEEP  ? limits->sweep_sides && job->sides >= limits->sweep_sides
                : kind == LU_STRIPS     ? job->n <= lu_columns
                                        : job->n <= limits->qr_columns;
    return wins && factor_form_is_available(
                       context, factor_form_for(context->info, job->a.dtype, kind, job->m));
}

bool factor_is_preferred(ag_context *context, const ag_linalg_job *job)
{
    int64_t side = max_i64(job->m, job->n), order = max_i64(side, job->sides);
    /* Whether a small matrix is singular must not depend on how many sides it is solved for. */
    return (job->routine == AG_ROUTINE_SOLVE ? side : order) <=
               routing_of(context->info)->linalg.factor_order ||
           wins_when_specialised(context, job);
}
