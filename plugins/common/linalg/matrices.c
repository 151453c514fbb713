#include "matrices.h"

#include "formula.h"

/* Views */

matrices matrices_at(ag_address at, ag_dtype dtype, int64_t batch, int64_t rows, int64_t columns)
{
    return (matrices){{at, dtype, {rows * columns, columns, 1}}, batch, rows, columns};
}

matrices matrices_transposed(matrices x)
{
    const int64_t *strides = x.operand.strides;
    ag_operand flipped = {x.operand.at, x.operand.dtype, {strides[0], strides[2], strides[1]}};
    return (matrices){flipped, x.batch, x.columns, x.rows};
}

static ag_operand advanced(ag_operand x, int64_t elements)
{
    x.at.offset += elements * ag_type(x.dtype)->bytes;
    return x;
}

matrices matrices_block(matrices x, int64_t row, int64_t column, int64_t rows, int64_t columns)
{
    int64_t first = row * x.operand.strides[1] + column * x.operand.strides[2];
    return (matrices){advanced(x.operand, first), x.batch, rows, columns};
}

matrices matrices_some(matrices x, int64_t first, int64_t count)
{
    return (matrices){advanced(x.operand, first * x.operand.strides[0]), count, x.rows, x.columns};
}

matrices matrices_diagonal(matrices x)
{
    x.operand.strides[2] += x.operand.strides[1];
    return (matrices){x.operand, x.batch, 1, min_i64(x.rows, x.columns)};
}

matrices matrices_part(matrices x, int part)
{
    if (!is_complex_type(x.operand.dtype))
        return x;
    x.operand.dtype = real_type_of(x.operand.dtype);
    for (int d = 0; d < 3; d++)
        x.operand.strides[d] *= 2;
    x.operand = advanced(x.operand, part);
    return x;
}

matrices job_a(const ag_linalg_job *job)
{
    return (matrices){job->a, job->batch, job->m, job->n};
}

matrices job_b(const ag_linalg_job *job)
{
    return (matrices){job->b, job->batch, job->m, job->sides};
}

matrices job_info(const ag_linalg_job *job)
{
    return matrices_at(job->info, AG_I32, job->batch, 1, 1);
}

/* Scratch memory */

ag_status workbench_bytes(workbench *bench, uint64_t bytes, ag_address *at)
{
    if (bench->held_count == MAX_HELD)
        return FAIL(AG_ERR_UNSUPPORTED, "a routine may hold only %d working arrays", MAX_HELD);
    ag_scratch *scratch;
    TRY(host->scratch_acquire(bench->context, bytes ? bytes : 1, &scratch));
    bench->held[bench->held_count++] = scratch;
    *at = (ag_address){scratch->buffer, 0};
    return AG_OK;
}

ag_status workbench_matrices(workbench *bench, ag_dtype dtype, int64_t batch, int64_t rows,
                             int64_t columns, matrices *x)
{
    ag_address at;
    TRY(workbench_bytes(bench, (uint64_t)(batch * rows * columns) * ag_type(dtype)->bytes, &at));
    *x = matrices_at(at, dtype, batch, rows, columns);
    return AG_OK;
}

void workbench_release(workbench *bench, int kept)
{
    while (bench->held_count > kept)
        host->scratch_release(bench->context, bench->held[--bench->held_count]);
}

/* Work */

ag_status matrices_copy(ag_context *context, matrices to, matrices from)
{
    FORMULA(f);
    return formula_store(context, f, to, term_read(f, from));
}

ag_status matrices_conjugate(ag_context *context, matrices to, matrices from)
{
    FORMULA(f);
    return formula_store(context, f, to, term_conjugate(f, term_read(f, from)));
}

ag_status matrices_copy_band(ag_context *context, matrices to, matrices from, band kept)
{
    FORMULA(f);
    term x = term_read(f, from);
    return formula_store(context, f, to,
                         term_where(f, term_in_band(f, kept), x, term_like(f, x, 0)));
}

ag_status matrices_identity(ag_context *context, matrices to)
{
    FORMULA(f);
    return formula_store(context, f, to, term_on_diagonal(f));
}

ag_status matrices_multiply(ag_context *context, double alpha, matrices a, matrices b, double beta,
                            matrices c)
{
    ag_matmul_job job = {
        .size = sizeof job,
        .batch_ndim = 1,
        .batch = {c.batch},
        .m = c.rows,
        .n = c.columns,
        .k = a.columns,
        .a = a.operand,
        .b = b.operand,
        .c = c.operand,
        .alpha = scalar_of(c.operand.dtype, alpha),
        .beta = scalar_of(c.operand.dtype, beta),
        .reads_c = beta != 0,
    };
    return c.batch && c.rows && c.columns ? host->matmul(context, &job) : AG_OK;
}
