#include "blas_layout.h"

#include "long_sums.h"
#include "operands.h"

#include <limits.h>

enum { A, B, C, OPERANDS };

typedef struct matrices {
    ag_operand operand;
    int64_t rows, columns;
    ag_scratch *scratch;
} matrices;

/* Whether runs of `length` elements, `step` apart, can be the columns of a BLAS matrix. */
static bool is_column_major(int64_t length, int64_t stride, int64_t runs, int64_t step,
                            int64_t *leading)
{
    *leading = runs == 1 ? length : step;
    return (length == 1 || stride == 1) && *leading >= length && *leading <= INT_MAX;
}

/* Describes the matrices, or with `flip` their transposes. */
static bool describe(const matrices *x, int batch_ndim, bool flip, blas_matrix *matrix)
{
    const int64_t *strides = x->operand.strides + batch_ndim;
    int64_t rows = flip ? x->columns : x->rows, columns = flip ? x->rows : x->columns;
    int64_t down = strides[flip], across = strides[!flip];

    matrix->at = x->operand.at;
    matrix->step = batch_ndim ? strides[-1] : 0;
    matrix->transposed = !is_column_major(rows, down, columns, across, &matrix->leading);
    return matrix->step >= 0 &&
           (!matrix->transposed || is_column_major(columns, across, rows, down, &matrix->leading));
}

/* The shape of what an operand really holds: 1 on batch axes that it is broadcast over. */
static void stored_shape(const ag_matmul_job *job, const matrices *x, int64_t *shape)
{
    for (int d = 0; d < job->batch_ndim; d++)
        shape[d] = x->operand.strides[d] ? job->batch[d] : 1;
    shape[job->batch_ndim] = x->rows;
    shape[job->batch_ndim + 1] = x->columns;
}

static ag_status move_to_scratch(ag_context *context, const ag_matmul_job *job, matrices *x,
                                 bool keep_values)
{
    int ndim = job->batch_ndim + 2;
    int64_t shape[AG_MAX_DIMS];
    ag_operand packed;
    stored_shape(job, x, shape);
    TRY(operand_scratch(context, x->operand.dtype, ndim, shape, &packed, &x->scratch));
    if (keep_values)
        TRY(operand_copy(context, ndim, shape, &packed, &x->operand));
    for (int d = 0; d < job->batch_ndim; d++)
        if (shape[d] == 1)
            packed.strides[d] = 0;
    x->operand = packed;
    return AG_OK;
}

/* A row-major c is the column-major transpose, which is op(b) * op(a). */
static blas_gemm plan_gemm(const ag_matmul_job *job, const matrices *x, const matrices **order)
{
    blas_gemm gemm = {.k = job->k};
    describe(&x[C], job->batch_ndim, false, &gemm.c);
    bool flip = gemm.c.transposed;
    order[A] = &x[flip ? B : A];
    order[B] = &x[flip ? A : B];
    order[C] = &x[C];
    gemm.m = flip ? job->n : job->m;
    gemm.n = flip ? job->m : job->n;
    describe(order[A], job->batch_ndim, flip, &gemm.a);
    describe(order[B], job->batch_ndim, flip, &gemm.b);
    describe(order[C], job->batch_ndim, flip, &gemm.c);
    return gemm;
}

/* A column c is op(a) times a vector, and a row c is the transpose of op(b) times one. */
bool blas_as_gemv(const blas_gemm *gemm, blas_gemv *gemv)
{
    bool is_row = gemm->n > 1;
    const blas_matrix *matrix = is_row ? &gemm->b : &gemm->a, *x = is_row ? &gemm->a : &gemm->b;
    bool transposed = matrix->transposed != is_row;
    int64_t length = is_row ? gemm->n : gemm->m;
    *gemv = (blas_gemv){
        .is_row = is_row,
        .transposed = transposed,
        .rows = transposed ? gemm->k : length,
        .columns = transposed ? length : gemm->k,
        .leading = matrix->leading,
        .x_stride = x->transposed != is_row ? x->leading : 1,
        .y_stride = is_row ? gemm->c.leading : 1,
    };
    return (gemm->m == 1 || gemm->n == 1) && gemm->k * gemv->x_stride <= INT_MAX &&
           length * gemv->y_stride <= INT_MAX;
}

static ag_address matrix_address(const ag_matmul_job *job, const matrices *x, int64_t index)
{
    ag_address at = x->operand.at;
    for (int d = job->batch_ndim - 1; d >= 0; d--) {
        at.offset +=
            index % job->batch[d] * x->operand.strides[d] * ag_type(x->operand.dtype)->bytes;
        index /= job->batch[d];
    }
    return at;
}

typedef struct blas_caller {
    int64_t max_count;
    blas_gemm_fn *call;
    void *data;
} blas_caller;

static ag_status multiply(ag_context *context, const ag_matmul_job *job, matrices *x,
                          const blas_caller *caller)
{
    for (int i = 0; i < OPERANDS; i++) {
        blas_matrix unused;
        if (!describe(&x[i], job->batch_ndim, false, &unused))
            TRY(move_to_scratch(context, job, &x[i], i != C || job->reads_c));
    }

    const matrices *order[OPERANDS];
    blas_gemm gemm = plan_gemm(job, x, order);
    int64_t total = shape_size(job->batch_ndim, job->batch);
    int64_t run = job->batch_ndim ? job->batch[job->batch_ndim - 1] : 1;
    for (int64_t done = 0; done < total; done += gemm.count) {
        gemm.count = min_i64(run - done % run, caller->max_count);
        gemm.a.at = matrix_address(job, order[A], done);
        gemm.b.at = matrix_address(job, order[B], done);
        gemm.c.at = matrix_address(job, order[C], done);
        TRY(caller->call(context, job, &gemm, caller->data));
    }

    if (!x[C].scratch)
        return AG_OK;
    int64_t shape[AG_MAX_DIMS];
    stored_shape(job, &x[C], shape);
    return operand_copy(context, job->batch_ndim + 2, shape, &job->c, &x[C].operand);
}

static ag_status multiply_whole(ag_context *context, const ag_matmul_job *job, void *caller)
{
    matrices x[OPERANDS] = {
        [A] = {job->a, job->m, job->k, NULL},
        [B] = {job->b, job->k, job->n, NULL},
        [C] = {job->c, job->m, job->n, NULL},
    };
    ag_status status = multiply(context, job, x, caller);
    for (int i = 0; i < OPERANDS; i++)
        host->scratch_release(context, x[i].scratch);
    return status;
}

/* The least that any BLAS shares a sum among. It has several where it multiplies a vector by a
 * matrix that lies along the sums. */
static int64_t count_accumulators(const ag_matmul_job *job)
{
    enum { VECTOR_LANES = 4 };
    bool is_along = (job->n == 1 && job->a.strides[job->batch_ndim + 1] == 1) ||
                    (job->m == 1 && job->b.strides[job->batch_ndim] == 1);
    return is_along ? VECTOR_LANES : 1;
}

ag_status blas_run_matmul(ag_context *context, const ag_matmul_job *job, int64_t max_count,
                          blas_gemm_fn *call, void *data)
{
    if (job->m > INT_MAX || job->n > INT_MAX || job->k > INT_MAX)
        return AG_DECLINED;
    blas_caller caller = {min_i64(max_count, INT_MAX), call, data};
    int64_t ranges = long_sum_count_ranges(job, count_accumulators(job));
    return ranges > 1 ? long_sum_multiply(context, job, ranges, multiply_whole, &caller)
                      : multiply_whole(context, job, &caller);
}
