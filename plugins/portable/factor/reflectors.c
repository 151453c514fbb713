/* A block of reflectors takes V Y from c. With P = diag(taus) V^H, the rows of Y are those of P c,
 * each less what the reflectors before it have already taken: so Y solves a unit triangle of P V.
 */
#include "reflectors.h"

#include "blocked.h"
#include "passes.h"

enum { MIN_BLOCK = 128, MAX_BLOCK = 256 };

typedef struct reflection {
    factor_work work;
    const reflectors *q;
    int64_t block;
    ag_operand v, p, overlaps, y;
} reflection;

int64_t reflectors_per_block(int64_t count)
{
    return min_i64(count, count > 8 * MAX_BLOCK ? MAX_BLOCK : MIN_BLOCK);
}

static ag_status acquire(reflection *r, int64_t columns)
{
    factor_work *w = &r->work;
    TRY(work_scratch(w, w->dtype, r->q->length, r->block, &r->v));
    TRY(work_scratch(w, w->dtype, r->q->length, r->block, &r->p));
    r->p = transposed(r->p);
    TRY(work_scratch(w, w->dtype, r->block, r->block, &r->overlaps));
    r->overlaps = transposed(r->overlaps);
    return work_scratch(w, w->dtype, r->block, columns, &r->y);
}

/* Applies the block that starts with reflector `first` to the rows of c from there on. */
static ag_status apply_block(const reflection *r, int64_t first, bool adjoint, ag_operand c,
                             int64_t columns)
{
    const factor_work *w = &r->work;
    int64_t rows = r->q->length - first, count = min_i64(r->block, r->q->count - first);
    const ag_operand taus = r->q->taus;
    factor_call unpack = {
        .a = block_at(r->q->vectors, first, first),
        .b = block_at((ag_operand){taus.at, w->dtype, {taus.strides[0], 0, taus.strides[1]}}, 0,
                      first),
        .x = r->v,
        .y = transposed(r->p),
        .task = {.m = rows,
                 .n = count,
                 .band = triangle(false, false),
                 .conjugates = r->q->conjugated,
                 .conjugates_weights = adjoint,
                 .unit_diagonal = true},
    };
    TRY(pass_copy(w, unpack));
    c = block_at(c, first, 0);
    TRY(work_multiply(w, count, count, rows, r->p, r->v, r->overlaps, false));
    TRY(work_multiply(w, count, columns, rows, r->p, c, r->y, false));
    TRY(blocked_substitute(w, r->overlaps, !adjoint, true, r->y, count, columns));
    return work_multiply(w, rows, columns, count, r->v, r->y, c, true);
}

/* If c `is_identity`, a block leaves the columns before its first reflector as they are. */
static ag_status apply_blocks(reflection *r, bool adjoint, bool is_identity, ag_operand c,
                              int64_t columns)
{
    if (r->q->count == 0 || columns == 0)
        return AG_OK;
    r->block = reflectors_per_block(r->q->count);
    TRY(acquire(r, columns));
    int64_t blocks = divide_up(r->q->count, r->block);
    for (int64_t i = 0; i < blocks; i++) {
        int64_t first = (adjoint ? i : blocks - 1 - i) * r->block, skip = is_identity ? first : 0;
        TRY(apply_block(r, first, adjoint, block_at(c, 0, skip), columns - skip));
    }
    return AG_OK;
}

ag_status reflectors_apply(ag_context *context, const reflectors *q, bool adjoint,
                           const ag_operand *c, int64_t columns)
{
    reflection r = {.work = work_begin(context, c->dtype, q->batch), .q = q};
    return work_end(&r.work, apply_blocks(&r, adjoint, false, *c, columns));
}

ag_status reflectors_form(ag_context *context, const reflectors *q, const ag_operand *c,
                          int64_t columns)
{
    reflection r = {.work = work_begin(context, c->dtype, q->batch), .q = q};
    if (q->length == 0 || columns == 0)
        return AG_OK;
    TRY(pass_identity(&r.work, *c, q->length, columns, (ag_operand){0}, FACTOR_UNSCALED));
    return work_end(&r.work, apply_blocks(&r, false, true, *c, columns));
}
