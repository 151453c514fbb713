#include "tridiagonal.h"

#include "plugins/common/linalg/formula.h"

enum {
    THREADS_PER_UNIT = 512, /* that keep its dividers busy */
    TERMS_PER_ROW = 500,    /* that a search for one eigenvalue takes, in all its passes */
};

typedef struct merging {
    ag_context *context;
    ag_dtype dtype;
    tridiagonal_task task;
    void *matrix, *values;
    ag_address reals, integers;
    /* Eigenvectors: of the blocks, of the merges in terms of those, and their product. */
    ag_address blocks, merges, merged;
} merging;

static ag_status launch(merging *m, const char *kernel, int64_t per_matrix, ag_address vectors)
{
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(m->matrix),       BUFFER_ARGUMENT(m->values),
        BUFFER_ARGUMENT(m->reals.buffer), BUFFER_ARGUMENT(m->integers.buffer),
        BUFFER_ARGUMENT(vectors.buffer),  VALUE_ARGUMENT(m->task)};
    return eigen_launch_in_slices(m->context, (eigen_module){PART_TRIDIAGONAL, m->dtype}, kernel,
                                  m->task.batch * per_matrix,
                                  (double)TERMS_PER_ROW * (double)m->task.block,
                                  &m->task.first_group, arguments, ARRAY_LENGTH(arguments));
}

/* Over the batch, then the blocks, their rows and their columns. */
static ag_operand blocks_operand(const merging *m, ag_address at, int64_t pitch, int64_t row,
                                 int64_t column)
{
    at.offset += (row * pitch + column) * ag_type(m->dtype)->bytes;
    return (ag_operand){at, m->dtype, {m->task.n * pitch, m->task.block * pitch, pitch, 1}};
}

/* For `count` blocks of an order, from `row` on, whose merges are of order `size`. */
static ag_status multiply_blocks(const merging *m, int64_t row, int64_t count, int64_t order,
                                 int64_t size)
{
    int64_t pitch = min_i64(2 * m->task.block, m->task.n);
    int64_t unwanted = m->task.is_golub_kahan && size == m->task.n ? size / 2 : 0;
    ag_matmul_job job = {
        .size = sizeof job,
        .batch_ndim = 2,
        .batch = {m->task.batch, count},
        .m = order,
        .n = size - unwanted,
        .k = order,
        .a = blocks_operand(m, m->blocks, m->task.block, row, 0),
        .b = blocks_operand(m, m->merges, pitch, row, unwanted),
        .c = blocks_operand(m, m->merged, pitch, row, unwanted),
        .alpha = scalar_of(m->dtype, 1),
    };
    return count > 0 && order > 0 ? host->matmul(m->context, &job) : AG_OK;
}

static ag_status merge_level(merging *m)
{
    int64_t n = m->task.n, block = m->task.block;
    TRY(launch(m, "tridiagonal_deflate", divide_up(n, 2 * block), m->blocks));
    TRY(launch(m, "tridiagonal_roots", n, m->merges));
    TRY(launch(m, "tridiagonal_fit", n, m->merges));
    TRY(launch(m, "tridiagonal_vectors", n, m->merges));

    int64_t rest = n % (2 * block), whole = n - rest;
    TRY(multiply_blocks(m, 0, whole / block, block, 2 * block));
    TRY(multiply_blocks(m, whole, 1, min_i64(rest, block), rest));
    TRY(multiply_blocks(m, whole + block, 1, rest - block, rest));

    ag_address spent = m->blocks;
    m->blocks = m->merged;
    m->merged = spent;
    m->task.block *= 2;
    return AG_OK;
}

static ag_status divide_and_conquer(workbench *bench, merging *m)
{
    int64_t n = m->task.n, rows = m->task.batch * n, bytes = ag_type(m->dtype)->bytes;
    TRY(workbench_bytes(bench, rows * MERGE_REALS * bytes, &m->reals));
    TRY(workbench_bytes(bench, rows * MERGE_INTEGERS * sizeof(int32_t), &m->integers));
    TRY(workbench_bytes(bench, rows * n * bytes, &m->blocks));
    TRY(workbench_bytes(bench, rows * n * bytes, &m->merges));
    TRY(workbench_bytes(bench, rows * n * bytes, &m->merged));

    TRY(launch(m, "tridiagonal_tear", n, m->blocks));
    do {
        TRY(merge_level(m));
    } while (m->task.block < n);
    return AG_OK;
}

/* Threads that would be idle shorten the search. */
static ag_status bisect(merging *m, int64_t wanted)
{
    const ag_device *device = m->context->info;
    int64_t count = m->task.batch * wanted,
            room = (int64_t)device->compute_units * THREADS_PER_UNIT;
    int64_t most = device->type == AG_DEVICE_CPU ? 1 : eigen_group_size(device, PART_TRIDIAGONAL);
    m->task.lanes = 1;
    while (m->task.lanes < most && 2 * m->task.lanes * count <= room)
        m->task.lanes *= 2;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(m->matrix), BUFFER_ARGUMENT(m->values),
                                     VALUE_ARGUMENT(m->task)};
    return eigen_launch_in_slices(m->context, (eigen_module){PART_TRIDIAGONAL, m->dtype},
                                  "tridiagonal_bisect", count * m->task.lanes,
                                  (double)TERMS_PER_ROW * (double)m->task.n, &m->task.first_group,
                                  arguments, ARRAY_LENGTH(arguments));
}

ag_status tridiagonal_solve(workbench *bench, const condensed *c, matrices values,
                            matrices *vectors)
{
    int64_t n = c->betas.rows + 1, wanted = values.columns;
    merging m = {
        .context = bench->context,
        .dtype = values.operand.dtype,
        .task = {.diagonal =
                     view_of(matrices_transposed(matrices_part(matrices_diagonal(c->a), 0))),
                 .beside = view_of(c->betas),
                 .values = view_of(matrices_transposed(values)),
                 .batch = values.batch,
                 .n = n,
                 .is_golub_kahan = c->form == FORM_BIDIAGONAL,
                 .block = 1},
        .matrix = c->whole.operand.at.buffer,
        .values = values.operand.at.buffer,
    };
    if (!vectors)
        return bisect(&m, wanted);
    TRY(divide_and_conquer(bench, &m));
    *vectors = matrices_block(matrices_at(m.blocks, m.dtype, values.batch, n, n), 0, n - wanted, n,
                              wanted);
    return AG_OK;
}
