/* Views of a batch of matrices in device memory, and plain work on them. Nothing here waits. */
#ifndef LINALG_MATRICES_H
#define LINALG_MATRICES_H

#include "plugins/common/operands.h"

/* Strides run over the batch, then rows, then columns. A vector for each matrix is one row, and a
 * number for each is one row of one column. */
typedef struct matrices {
    ag_operand operand;
    int64_t batch, rows, columns;
} matrices;

static inline ag_dtype complex_type_of(ag_dtype dtype)
{
    return real_type_of(dtype) == AG_F32 ? AG_C64 : AG_C128;
}

/* Views */

/* C-contiguous. */
matrices matrices_at(ag_address at, ag_dtype dtype, int64_t batch, int64_t rows, int64_t columns);
matrices matrices_transposed(matrices x);
matrices matrices_block(matrices x, int64_t row, int64_t column, int64_t rows, int64_t columns);
/* `count` of the batch, from `first` on. */
matrices matrices_some(matrices x, int64_t first, int64_t count);
/* As one row. */
matrices matrices_diagonal(matrices x);
/* The real (0) or imaginary (1) parts of complex matrices. Real ones are their own part 0. */
matrices matrices_part(matrices x, int part);

matrices job_a(const ag_linalg_job *job);
matrices job_b(const ag_linalg_job *job);
matrices job_info(const ag_linalg_job *job);

/* The elements whose column less their row is from `lowest` to `highest`. */
typedef struct band {
    int64_t lowest, highest;
} band;

#define BAND_WHOLE ((band){INT64_MIN, INT64_MAX})
#define BAND_LOWER(offset) ((band){INT64_MIN, offset}) /* NumPy's tril(x, offset) */
#define BAND_UPPER(offset) ((band){offset, INT64_MAX}) /* and triu */

static inline bool band_is_whole(band b)
{
    return b.lowest == INT64_MIN && b.highest == INT64_MAX;
}

/* Scratch memory that is released together. Starts as {context}. */

enum { MAX_HELD = 32 };

typedef struct workbench {
    ag_context *context;
    ag_scratch *held[MAX_HELD];
    int held_count;
} workbench;

ag_status workbench_bytes(workbench *bench, uint64_t bytes, ag_address *at);
/* C-contiguous. For column-major matrices, swap the extents and transpose the view. */
ag_status workbench_matrices(workbench *bench, ag_dtype dtype, int64_t batch, int64_t rows,
                             int64_t columns, matrices *x);
/* Releases all but the first `kept` things that were acquired. */
void workbench_release(workbench *bench, int kept);

/* Work. A result overlaps no input, unless it is the very same view. Empty results are allowed. */

/* With a cast to the type of `to`. */
ag_status matrices_copy(ag_context *context, matrices to, matrices from);
ag_status matrices_conjugate(ag_context *context, matrices to, matrices from);
/* Copies a band, and writes zeros outside it. */
ag_status matrices_copy_band(ag_context *context, matrices to, matrices from, band kept);
/* Ones on the diagonal, and zeros elsewhere. */
ag_status matrices_identity(ag_context *context, matrices to);
/* c = alpha * a @ b + beta * c, where a has at least one column and c overlaps neither. */
ag_status matrices_multiply(ag_context *context, double alpha, matrices a, matrices b, double beta,
                            matrices c);

#endif
