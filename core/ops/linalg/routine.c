#include "routine.h"

#include <sys/param.h>

typedef enum result_type { SAME_TYPE, REAL_TYPE, COMPLEX_TYPE, INT32_TYPE } result_type;

/* A result for one matrix. Its extents are m, n, k = min(m, n) and s, the sides; M and N are k
 * unless the job is full. `if_empty` is every element, or every diagonal one, where k is 0. */
typedef struct result_form {
    char extents[3];
    uint8_t type, if_empty;
} result_form;

static const struct {
    int count;
    result_form forms[AG_MAX_RESULTS];
} routines[] = {
    [AG_ROUTINE_LU] = {2, {{"mn", SAME_TYPE, 0}, {"k", INT32_TYPE, 0}}},
    [AG_ROUTINE_LU_SOLVE] = {1, {{"ns", SAME_TYPE, 0}}},
    [AG_ROUTINE_SOLVE] = {1, {{"ns", SAME_TYPE, 0}}},
    [AG_ROUTINE_TRIANGULAR_SOLVE] = {1, {{"ns", SAME_TYPE, 0}}},
    [AG_ROUTINE_INV] = {1, {{"nn", SAME_TYPE, 0}}},
    [AG_ROUTINE_DET] = {3, {{"", SAME_TYPE, 1}, {"", SAME_TYPE, 1}, {"", REAL_TYPE, 0}}},
    [AG_ROUTINE_CHOLESKY] = {1, {{"nn", SAME_TYPE, 0}}},
    [AG_ROUTINE_QR] = {2, {{"mM", SAME_TYPE, 1}, {"Mn", SAME_TYPE, 0}}},
    [AG_ROUTINE_EIGH] = {2, {{"n", REAL_TYPE, 0}, {"nn", SAME_TYPE, 0}}},
    [AG_ROUTINE_SVD] = {3, {{"mM", SAME_TYPE, 1}, {"k", REAL_TYPE, 0}, {"Nn", SAME_TYPE, 1}}},
    [AG_ROUTINE_EIG] = {2, {{"n", COMPLEX_TYPE, 0}, {"nn", COMPLEX_TYPE, 0}}},
};

/* A job as it is put together. A slot with no dtype has no result. */
typedef struct plan {
    const problem *problem;
    ag_linalg_job job;
    ag_array batch; /* its shape alone */
    ag_array slots[OUTCOME_SLOTS];
} plan;

static int64_t extent_of(const ag_linalg_job *job, char letter)
{
    if (letter == 'm' || (letter == 'M' && job->full))
        return job->m;
    if (letter == 'n' || (letter == 'N' && job->full))
        return job->n;
    return letter == 's' ? job->sides : job->m < job->n ? job->m : job->n;
}

static ag_array lay_out(const plan *p, result_form form)
{
    ag_dtype dtype = p->problem->a->dtype;
    const ag_dtype types[] = {dtype, dtype_part(dtype), dtype_promote(dtype, AG_C64), AG_I32};
    ag_array result = p->batch;
    result.dtype = types[form.type];
    for (const char *letter = form.extents; *letter; letter++)
        result.shape[result.ndim++] = extent_of(&p->job, *letter);
    return result;
}

static ag_status measure(plan *p)
{
    const problem *asked = p->problem;
    lazy *a = asked->a, *b = asked->b, *pivots = asked->pivots;
    ag_array *batch = &p->batch;
    TRY(shape_broadcast(&batch->ndim, batch->shape, a->ndim - 2, a->shape));
    if (b)
        TRY(shape_broadcast(&batch->ndim, batch->shape, b->ndim - 2, b->shape));
    if (pivots)
        TRY(shape_broadcast(&batch->ndim, batch->shape, pivots->ndim - 1, pivots->shape));
    TRY(shape_check_ndim(batch->ndim + 2));
    TRY(shape_check(batch->ndim, batch->shape, AG_I32));
    p->job = (ag_linalg_job){
        .size = sizeof p->job,
        .routine = asked->routine,
        .batch = shape_size(batch->ndim, batch->shape),
        .m = rows_of(a),
        .n = columns_of(a),
        .sides = b ? columns_of(b) : 0,
        .upper = asked->upper,
        .unit_diagonal = asked->unit_diagonal,
        .transposed = asked->transposed,
        .full = asked->full,
    };
    for (int i = 0; i < routines[asked->routine].count; i++)
        if (!(asked->skipped & SKIP(i)))
            p->slots[i] = lay_out(p, routines[asked->routine].forms[i]);
    p->slots[INFO_SLOT] = lay_out(p, (result_form){"", INT32_TYPE, 0});
    /* An empty matrix may have results of any size. */
    for (int i = 0; i < OUTCOME_SLOTS; i++)
        if (p->slots[i].dtype)
            TRY(shape_check(p->slots[i].ndim, p->slots[i].shape, p->slots[i].dtype));
    return AG_OK;
}

static lazy *fill_empty_result(graph *g, const plan *p, int slot)
{
    const ag_array *layout = &p->slots[slot];
    int value = slot == INFO_SLOT ? 0 : routines[p->job.routine].forms[slot].if_empty;
    lazy *filled = lazy_fill(g, number_int(value), layout->dtype, layout->ndim, layout->shape);
    bool is_identity = value && layout->ndim > p->batch.ndim && ag_array_size(layout);
    if (!filled || !is_identity)
        return filled;
    return lazy_where(g, on_diagonal(g, rows_of(filled)), filled, weak_integer(g, 0));
}

/* x's last `rank` axes for each matrix of the batch, behind one axis. */
static lazy *flatten_batch(graph *g, const plan *p, lazy *x, int rank)
{
    if (!x)
        return NULL;
    ag_array spread = p->batch;
    int64_t flat[3] = {p->job.batch};
    for (int d = 0; d < rank; d++)
        flat[1 + d] = spread.shape[spread.ndim++] = x->shape[x->ndim - rank + d];
    return lazy_reshape(g, lazy_broadcast(g, x, spread.ndim, spread.shape), 1 + rank, flat);
}

static job_input read_operand(graph *g, const plan *p, lazy *given, ag_operand *to)
{
    lazy *x = flatten_batch(g, p, given, 2);
    if (x) {
        to->dtype = x->dtype;
        array_broadcast_strides(x, 3, to->strides);
    }
    return (job_input){&to->at, x};
}

static ag_status add_job(graph *g, plan *p, lazy **values)
{
    const problem *asked = p->problem;
    ag_linalg_job *job = &p->job;
    const job_input inputs[] = {
        read_operand(g, p, asked->a, &job->a),
        read_operand(g, p, asked->b, &job->b),
        {&job->pivots, make_contiguous(g, flatten_batch(g, p, asked->pivots, 1))},
    };
    job_result results[OUTCOME_SLOTS];
    lazy *made[OUTCOME_SLOTS];
    int count = 0;
    for (const ag_array *x = p->slots; x < p->slots + OUTCOME_SLOTS; x++) {
        ag_address *field = x == &p->slots[INFO_SLOT] ? &job->info : &job->results[x - p->slots];
        if (x->dtype)
            results[count++] = (job_result){field, x->dtype, x->ndim, x->shape, RESULT_APART};
    }
    int input_count = asked->pivots ? 3 : asked->b ? 2 : 1;
    TRY(graph_add_job(g, AG_DOMAIN_LINALG, job, input_count, inputs, count, results, made));
    for (int i = 0, next = 0; i < OUTCOME_SLOTS; i++)
        values[i] = p->slots[i].dtype ? made[next++] : NULL;
    return AG_OK;
}

/* One matrix with a batch of right-hand sides is factored once, with all of them as its columns. */
static outcome run_as_one_system(graph *g, const plan *p)
{
    const ag_linalg_job *job = &p->job;
    const ag_array *layout = &p->slots[0];
    lazy *sides = swap_axes(g, flatten_batch(g, p, p->problem->b, 2), 0, 1);
    problem one = *p->problem;
    one.b = lazy_reshape(g, sides, AG_SHAPE(job->n, job->batch * job->sides));
    outcome o = routine_run(g, &one);
    lazy *x = lazy_reshape(g, o.results[0], AG_SHAPE(job->n, job->batch, job->sides));
    return (outcome){{lazy_reshape(g, swap_axes(g, x, 0, 1), layout->ndim, layout->shape)},
                     APPLY(ADD, o.info, fill_empty_result(g, p, INFO_SLOT))};
}

static bool has_one_matrix(const problem *p)
{
    return shape_size(p->a->ndim - 2, p->a->shape) == 1 &&
           (!p->pivots || shape_size(p->pivots->ndim - 1, p->pivots->shape) == 1);
}

outcome routine_dispatch(graph *g, const problem *asked)
{
    plan p = {.problem = asked};
    if (g->status != AG_OK || !graph_check(g, measure(&p)))
        return (outcome){0};
    lazy *values[OUTCOME_SLOTS] = {0};
    if (!p.job.batch || !p.job.m || !p.job.n || (asked->b && !p.job.sides)) {
        for (int i = 0; i < OUTCOME_SLOTS; i++)
            values[i] = p.slots[i].dtype ? fill_empty_result(g, &p, i) : NULL;
    } else if (p.job.batch > 1 && has_one_matrix(asked)) {
        return run_as_one_system(g, &p);
    } else {
        graph_check(g, add_job(g, &p, values));
    }
    if (g->status != AG_OK)
        return (outcome){0};
    return (outcome){{values[0], values[1], values[2]}, values[INFO_SLOT]};
}

/* Long sums drift. And on a GPU, a work-group can hold a block's columns but not the matrix's. */
static bool suits_blocks(const graph *g, const problem *p)
{
    enum { LONG_SIDE = 1 << 17, GPU_LONG_SIDE = 1 << 13, GPU_SHORT_SIDE = 1 << 9 };
    if (g->status != AG_OK || (p->routine != AG_ROUTINE_QR && p->routine != AG_ROUTINE_SVD))
        return false;
    int64_t m = rows_of(p->a), n = columns_of(p->a);
    bool is_thin_on_gpu =
        ag_queue_device(g->queue)->type != AG_DEVICE_CPU && MIN(m, n) <= GPU_SHORT_SIDE;
    return MAX(m, n) > (is_thin_on_gpu ? GPU_LONG_SIDE : LONG_SIDE);
}

outcome routine_run(graph *g, const problem *asked)
{
    enum { BLOCK_ROWS = 1 << 12 };
    return suits_blocks(g, asked) ? factor_by_blocks(g, asked, BLOCK_ROWS)
                                  : routine_dispatch(g, asked);
}

outcome find_singular_values(graph *g, lazy *a)
{
    return routine_run(g,
                       &(problem){.routine = AG_ROUTINE_SVD, .a = a, .skipped = SKIP(0) | SKIP(2)});
}

lazy *first_failure(graph *g, lazy *earlier, lazy *later)
{
    return lazy_where(g, earlier, earlier, later);
}
