#include "long_sums.h"

#include "linalg/formula.h"
#include "operands.h"

enum {
    /* The terms that one accumulator takes. Doubles, and the float32 sums of the half types, have
     * digits to spare. */
    SINGLE_TERMS = 256,
    OTHER_TERMS = 4096,
    OPERANDS_PER_SUM = 8,
    RANGE_GRAIN = 64, /* so that each range is aligned as the first is */
};

static int64_t count_results(const ag_matmul_job *job)
{
    return shape_size(job->batch_ndim, job->batch) * job->m * job->n;
}

/* Not counting those that it is broadcast to. */
static double count_matrices(const ag_matmul_job *job, const ag_operand *x)
{
    double count = 1;
    for (int d = 0; d < job->batch_ndim; d++)
        count *= x->strides[d] ? (double)job->batch[d] : 1;
    return count;
}

int64_t long_sum_count_ranges(const ag_matmul_job *job, int64_t accumulators)
{
    char kind = ag_type(job->c.dtype)->kind;
    if (job->k <= LONGEST_WHOLE_SUM || (kind != 'f' && kind != 'c'))
        return 1;
    int64_t terms = real_type_of(job->c.dtype) == AG_F32 ? SINGLE_TERMS : OTHER_TERMS;
    double lines = count_matrices(job, &job->a) * (double)job->m +
                   count_matrices(job, &job->b) * (double)job->n;
    double most = lines * (double)job->k / OPERANDS_PER_SUM / (double)count_results(job);
    return max_i64(1, min_i64(divide_up(job->k, terms * accumulators), (int64_t)most));
}

static void insert_axis(int64_t *items, int count, int axis, int64_t item)
{
    for (int d = count; d > axis; d--)
        items[d] = items[d - 1];
    items[axis] = item;
}

/* The first `count` ranges, each into a matrix after `sums`. The longer batch axis goes last, where
 * a BLAS takes it in one call. */
static ag_matmul_job batch_of_ranges(const ag_matmul_job *job, const ag_operand *sums,
                                     int64_t count, int64_t length)
{
    int ndim = job->batch_ndim, axis = ndim > 0 && job->batch[ndim - 1] > count ? 0 : ndim;
    ag_matmul_job batch = *job;
    batch.k = length;
    batch.c = *sums;
    batch.c.at.offset += count_results(job) * ag_type(sums->dtype)->bytes;
    batch.reads_c = false;
    batch.beta = (ag_scalar){{0}};
    insert_axis(batch.batch, batch.batch_ndim++, axis, count);
    insert_axis(batch.a.strides, ndim + 2, axis, length * job->a.strides[ndim + 1]);
    insert_axis(batch.b.strides, ndim + 2, axis, length * job->b.strides[ndim]);
    insert_axis(batch.c.strides, ndim + 2, axis, count_results(job));
    return batch;
}

/* The terms from `first` on, and the job's beta, into `sums`. */
static ag_matmul_job last_range(const ag_matmul_job *job, const ag_operand *sums, int64_t first)
{
    int64_t bytes = ag_type(job->a.dtype)->bytes;
    ag_matmul_job last = *job;
    last.k -= first;
    last.a.at.offset += first * job->a.strides[job->batch_ndim + 1] * bytes;
    last.b.at.offset += first * job->b.strides[job->batch_ndim] * bytes;
    last.c = *sums;
    return last;
}

/* Adds the `count` runs of `size` elements at `sums` into the one at `total`. */
static ag_status add_ranges(ag_context *context, const ag_operand *total, const ag_operand *sums,
                            int64_t count, int64_t size)
{
    FORMULA(f);
    term sum =
        term_read(f, matrices_transposed(matrices_at(sums->at, sums->dtype, 1, count, size)));
    return formula_reduce(context, f, matrices_at(total->at, total->dtype, 1, size, 1),
                          AG_REDUCE_ADD, size, count, sum, term_total(f, sum));
}

static ag_status multiply_on(workbench *bench, const ag_matmul_job *job, int64_t ranges,
                             long_sum_fn *multiply, void *data)
{
    ag_context *context = bench->context;
    int ndim = job->batch_ndim + 2;
    int64_t length = divide_up(divide_up(job->k, ranges), RANGE_GRAIN) * RANGE_GRAIN;
    int64_t whole = (job->k - 1) / length, size = count_results(job), shape[AG_MAX_DIMS];
    for (int d = 0; d < ndim; d++)
        shape[d] = d < ndim - 2 ? job->batch[d] : d == ndim - 2 ? job->m : job->n;

    ag_dtype dtype = job->c.dtype == AG_F16 || job->c.dtype == AG_BF16 ? AG_F32 : job->c.dtype;
    ag_address at;
    TRY(workbench_bytes(bench, (whole + 1) * size * ag_type(dtype)->bytes, &at));
    ag_operand sums = operand_contiguous(at, dtype, ndim, shape);
    TRY(workbench_bytes(bench, size * ag_type(dtype)->bytes, &at));
    ag_operand total = operand_contiguous(at, dtype, ndim, shape);

    if (job->reads_c)
        TRY(operand_copy(context, ndim, shape, &sums, &job->c));
    ag_matmul_job part = batch_of_ranges(job, &sums, whole, length);
    TRY(multiply(context, &part, data));
    part = last_range(job, &sums, whole * length);
    TRY(multiply(context, &part, data));
    TRY(add_ranges(context, &total, &sums, whole + 1, size));
    return operand_copy(context, ndim, shape, &job->c, &total);
}

ag_status long_sum_multiply(ag_context *context, const ag_matmul_job *job, int64_t ranges,
                            long_sum_fn *multiply, void *data)
{
    if (job->batch_ndim + 3 > AG_MAX_DIMS)
        return AG_DECLINED;
    workbench bench = {.context = context};
    ag_status status = multiply_on(&bench, job, ranges, multiply, data);
    workbench_release(&bench, 0);
    return status;
}
