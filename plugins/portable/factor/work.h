/* What the steps of a factorisation share: views, scratch memory, launches and products. An
 * operand's strides run over the batch, then rows, then columns; one with no buffer is absent. */
#ifndef FACTOR_WORK_H
#define FACTOR_WORK_H

#include "modules.h"
#include "plugins/common/linalg/matrices.h"
#include "plugins/portable/kernels/factor/factor_task.h"

enum {
    BUSY_GROUPS_PER_UNIT = 4, /* of the team kernels, that fill a compute unit */
};

typedef struct factor_work {
    workbench bench;
    const ag_device *device;
    ag_dtype dtype;
    int64_t batch;
    bool on_host;
    bool uses_strips;                  /* where they suit, as strips_place has decided */
    int64_t group_size, tile_elements; /* of the team kernels */
} factor_work;

factor_work work_begin(ag_context *context, ag_dtype dtype, int64_t batch);

/* Releases the scratch, and returns `status`. */
ag_status work_end(factor_work *w, ag_status status);

/* Whether factoring the batch of m by n matrices is enough work for a specialised module. */
bool work_repays_module(const factor_work *w, int64_t m, int64_t n);

/* A C-contiguous batch that lasts until work_end. */
ag_status work_scratch(factor_work *w, ag_dtype dtype, int64_t rows, int64_t columns,
                       ag_operand *x);

/* A C-contiguous batch. */
ag_operand packed_matrices(ag_address at, ag_dtype dtype, int64_t rows, int64_t columns);

static inline ag_operand block_at(ag_operand x, int64_t row, int64_t column)
{
    x.at.offset += (row * x.strides[1] + column * x.strides[2]) * ag_type(x.dtype)->bytes;
    return x;
}

static inline ag_operand transposed(ag_operand x)
{
    return (ag_operand){x.at, x.dtype, {x.strides[0], x.strides[2], x.strides[1]}};
}

#define WHOLE_MATRIX ((factor_band){-INT64_MAX / 2, INT64_MAX / 2})

static inline factor_band triangle(bool upper, bool with_diagonal)
{
    factor_band kept = WHOLE_MATRIX;
    if (upper)
        kept.lowest = !with_diagonal;
    else
        kept.highest = -!with_diagonal;
    return kept;
}

/* A kernel's arguments. Launching fills in the task's operands and batch. */
typedef struct factor_call {
    ag_operand a, b, x, y, z, pivots, info;
    factor_task task;
} factor_call;

/* `cost` is about the multiplications for one matrix. */
ag_status work_launch_form(const factor_work *w, factor_form form, const char *kernel,
                           factor_call *call, int64_t units, double cost);

/* The same, for one of the team kernels. */
ag_status work_launch(const factor_work *w, const char *kernel, factor_call *call, int64_t units,
                      double cost);

/* c = a @ b, or c -= a @ b, where c is m by n and a has k columns. */
ag_status work_multiply(const factor_work *w, int64_t m, int64_t n, int64_t k, ag_operand a,
                        ag_operand b, ag_operand c, bool subtracts);

#endif
