#include "windows.h"

#include <string.h>

ag_status schur_form_acquire(workbench *bench, matrices a, bool wants_vectors, schur_form *s)
{
    int64_t n = a.rows, window = min_i64(n, MAX_WINDOW), bytes = ag_type(a.operand.dtype)->bytes;
    s->context = bench->context;
    TRY(workbench_matrices(bench, a.operand.dtype, 1, wants_vectors ? 2 * n : n, n, &s->stack));
    s->h = matrices_block(s->stack, s->stack.rows - n, 0, n, n);
    TRY(workbench_bytes(bench, max_i64(n * n, 4 * window * window) * bytes, &s->staging));
    return workbench_bytes(bench, 2 * n * window * bytes, &s->product);
}

static int64_t count_reals(matrices x)
{
    return x.batch * x.rows * x.columns * (is_complex_type(x.operand.dtype) ? 2 : 1);
}

static bool is_single(matrices x)
{
    return real_type_of(x.operand.dtype) == AG_F32;
}

static matrices packed_like(ag_address at, matrices x)
{
    return matrices_at(at, x.operand.dtype, x.batch, x.rows, x.columns);
}

ag_status schur_form_fetch(const schur_form *s, void *to, matrices from)
{
    int64_t reals = count_reals(from);
    TRY(matrices_copy(s->context, packed_like(s->staging, from), from));
    TRY(core->download(s->context, to, &s->staging,
                       reals * (is_single(from) ? sizeof(float) : sizeof(double))));
    /* Widened in place, and so from the end. */
    for (int64_t i = is_single(from) ? reals - 1 : -1; i >= 0; i--) {
        float narrow;
        memcpy(&narrow, (char *)to + i * sizeof narrow, sizeof narrow);
        ((double *)to)[i] = narrow;
    }
    return AG_OK;
}

/* To a contiguous view. */
static ag_status upload(ag_context *context, matrices to, void *from)
{
    int64_t reals = count_reals(to);
    for (int64_t i = 0; is_single(to) && i < reals; i++) {
        float narrow = (float)((double *)from)[i];
        memcpy((char *)from + i * sizeof narrow, &narrow, sizeof narrow);
    }
    return core->upload(context, &to.operand.at, from,
                        reals * (is_single(to) ? sizeof(float) : sizeof(double)));
}

ag_status schur_form_send(const schur_form *s, matrices to, void *from)
{
    TRY(upload(s->context, packed_like(s->staging, to), from));
    return matrices_copy(s->context, to, packed_like(s->staging, to));
}

/* x = a @ b, where x is one of them. */
static ag_status replace_by_product(const schur_form *s, matrices x, matrices a, matrices b)
{
    TRY(matrices_multiply(s->context, 1, a, b, 0, packed_like(s->product, x)));
    return matrices_copy(s->context, x, packed_like(s->product, x));
}

ag_status schur_form_transform(const schur_form *s, int64_t first, int64_t order, int64_t top,
                               int64_t end, void *data)
{
    matrices sent = matrices_at(s->staging, s->h.operand.dtype, 3, order, order);
    TRY(upload(s->context, sent, data));
    TRY(matrices_copy(s->context, matrices_block(s->h, first, first, order, order),
                      matrices_some(sent, 0, 1)));

    int64_t z_rows = s->stack.rows - s->h.rows, after = first + order;
    if (z_rows) {
        top = 0;
        end = s->h.rows;
    }
    matrices above = matrices_block(s->stack, top, first, max_i64(z_rows + first - top, 0), order);
    matrices beside = matrices_block(s->h, first, after, order, end - after);
    TRY(replace_by_product(s, above, above, matrices_transposed(matrices_some(sent, 1, 1))));
    return replace_by_product(s, beside, matrices_some(sent, 2, 1), beside);
}
