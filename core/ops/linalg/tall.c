/* QR and the SVD of tall matrices, by blocks of rows (TSQR). A sum down a whole column drifts in
 * proportion to its length, and here no sum is much longer than a block. */
#include "routine.h"

#include <anygpu/rearrange.h>
#include <sys/param.h>

enum { MIN_SHRINKAGE = 4 }; /* a block's rows, over those of its triangle */

/* x's elements as a matrix with so many rows, for each member of the batch of `like`. */
static lazy *regroup(graph *g, lazy *x, lazy *like, int64_t rows)
{
    int64_t shape[AG_MAX_DIMS];
    memcpy(shape, like->shape, sizeof shape);
    shape[like->ndim - 2] = rows;
    return lazy_reshape(g, x, like->ndim, shape);
}

/* The rows of x from `first` on, as one batch of blocks. */
static lazy *cut_into_blocks(graph *g, lazy *x, int64_t first, int64_t block_rows)
{
    if (!x)
        return NULL;
    int64_t count = shape_size(x->ndim - 2, x->shape) * ((rows_of(x) - first) / block_rows);
    return lazy_reshape(g, in_range(g, x, -2, first, rows_of(x)),
                        AG_SHAPE(count, block_rows, columns_of(x)));
}

/* The first `kept` rows of x, with other rows under them. */
static lazy *replace_lower_rows(graph *g, lazy *x, int64_t kept, lazy *others)
{
    lazy *top = in_range(g, x, -2, 0, kept);
    ag_array *made = NULL;
    return top && others ? lazy_adopt(g, ag_concatenate(AG_ARRAYS(top, others), -2, &made), &made)
                         : NULL;
}

/* Each block gives way to its triangle R, and the shorter matrix is factored. The top rows stay as
 * they are, because they decide the signs of a Householder QR. */
static outcome factor_tall(graph *g, const problem *p, int64_t block_rows)
{
    lazy *a = p->a;
    int64_t n = columns_of(a), count = (rows_of(a) - n) / block_rows;
    int64_t top = rows_of(a) - count * block_rows;
    outcome blocks = routine_dispatch(g, &(problem){.routine = AG_ROUTINE_QR,
                                                    .a = cut_into_blocks(g, a, top, block_rows),
                                                    .skipped = p->skipped & SKIP(0)});
    lazy *shorter = replace_lower_rows(g, a, top, regroup(g, blocks.results[1], a, count * n));
    outcome o = factor_by_blocks(
        g, &(problem){.routine = p->routine, .a = shorter, .skipped = p->skipped}, block_rows);
    if (o.results[0]) {
        lazy *lower = lazy_matmul(g, blocks.results[0], cut_into_blocks(g, o.results[0], top, n));
        o.results[0] =
            replace_lower_rows(g, o.results[0], top, regroup(g, lower, a, count * block_rows));
    }
    return o;
}

outcome factor_by_blocks(graph *g, const problem *p, int64_t block_rows)
{
    if (!p->a)
        return (outcome){0};
    if (p->full || shape_size(p->a->ndim, p->a->shape) == 0)
        return routine_dispatch(g, p);
    int64_t m = rows_of(p->a), n = columns_of(p->a), shorter = MIN(m, n);
    block_rows = MAX(block_rows, MIN_SHRINKAGE * shorter);
    if (m >= block_rows + n)
        return factor_tall(g, p, block_rows);
    if (n < block_rows + m || p->routine != AG_ROUTINE_SVD)
        return routine_dispatch(g, p);

    problem turned = {.routine = p->routine, .a = transpose(g, p->a), .skipped = p->skipped};
    outcome o = factor_by_blocks(g, &turned, block_rows);
    if (!o.results[0])
        return o;
    return (outcome){{transpose(g, o.results[2]), o.results[1], transpose(g, o.results[0])},
                     o.info};
}
