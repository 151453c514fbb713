#include "blocked.h"

#include "passes.h"
#include "reflectors.h"
#include "small.h"
#include "squares.h"
#include "strips.h"

enum {
    MAX_LEAF = 64,
    MAX_CHOLESKY_LEAF = 32, /* which every part of the rows under it factors again */
    MIN_UPDATE_WIDTH = 128,
    MOST_UPDATES = 32,
    MIN_PANEL_PART = 32, /* rows */
    MIN_HOST_PANEL_PART = 2048,
    MAX_PANEL_PARTS = 256, /* as each reads the notes of all */
};

/* About half of n, which is over `grain`, and a multiple of that. */
static int64_t first_half(int64_t n, int64_t grain)
{
    return divide_up(n, 2 * grain) * grain;
}

/* A triangle, and the kernel that takes the blocks on its diagonal. */
typedef struct substitution {
    const factor_work *work;
    bool upper, by_squares;
    int sweep;
    int64_t leaf, sides;
} substitution;

static ag_status substitute_leaf(const substitution *s, ag_operand a, ag_operand x, int64_t n)
{
    if (s->by_squares) {
        factor_task task = {.n = n, .sides = s->sides, .forward = s->sweep};
        return square_sweep(s->work, (factor_call){.a = a, .x = x, .task = task}, s->upper);
    }
    factor_band kept = triangle(s->upper, s->sweep == FACTOR_SWEEP_DIVIDING);
    factor_call call = {
        .a = a, .b = x, .x = x, .task = {.m = n, .n = n, .sides = s->sides, .band = kept}};
    *(s->upper ? &call.task.backward : &call.task.forward) = s->sweep;
    return small_solve(s->work, &call);
}

static ag_status substitute(const substitution *s, ag_operand a, ag_operand x, int64_t n)
{
    if (n <= s->leaf)
        return substitute_leaf(s, a, x, n);
    int64_t half = first_half(n, s->leaf);
    int64_t early = s->upper ? half : 0, late = s->upper ? 0 : half;
    int64_t early_size = s->upper ? n - half : half, late_size = n - early_size;
    TRY(substitute(s, block_at(a, early, early), block_at(x, early, 0), early_size));
    TRY(work_multiply(s->work, late_size, s->sides, early_size, block_at(a, late, early),
                      block_at(x, early, 0), block_at(x, late, 0), true));
    return substitute(s, block_at(a, late, late), block_at(x, late, 0), late_size);
}

ag_status blocked_substitute(const factor_work *w, ag_operand a, bool upper, bool unit_diagonal,
                             ag_operand x, int64_t n, int64_t sides)
{
    int64_t square = squares_order(w, SQUARE_SWEEP, n);
    substitution s = {
        .work = w,
        .upper = upper,
        .by_squares = square > 0,
        .sweep = unit_diagonal ? FACTOR_SWEEP_UNIT : FACTOR_SWEEP_DIVIDING,
        .leaf = square ? square : small_order(w, MAX_LEAF),
        .sides = sides,
    };
    return substitute(&s, a, x, n);
}

/* A matrix that is being factored a panel at a time. */
typedef struct panels {
    const factor_work *work;
    ag_operand a, pivots, taus;
    int64_t m, n;
    ag_operand notes[2]; /* launches take turns with these */
} panels;

static int64_t panel_part_size(const factor_work *w, int64_t rows)
{
    int64_t groups = (int64_t)w->device->compute_units * BUSY_GROUPS_PER_UNIT;
    int64_t parts = min_i64(divide_up(groups, w->batch), MAX_PANEL_PARTS);
    return max_i64(divide_up(rows, parts), w->on_host ? MIN_HOST_PANEL_PART : MIN_PANEL_PART);
}

static ag_status acquire_notes(factor_work *w, panels *p)
{
    /* Fewer rows may make more parts, but never more than the least size would. */
    int64_t parts = min_i64(divide_up(p->m, panel_part_size(w, 1)), MAX_PANEL_PARTS);
    int64_t bytes = (parts + 1) * FACTOR_NOTE_BYTES(ag_type(w->dtype)->bytes);
    TRY(work_scratch(w, AG_U8, 1, bytes, &p->notes[0]));
    return work_scratch(w, AG_U8, 1, bytes, &p->notes[1]);
}

/* Takes a launch for each column, and one to start. */
static ag_status step_through_panel(const panels *p, const char *kernel, factor_call *call)
{
    const factor_work *w = p->work;
    factor_task *task = &call->task;
    task->part_size = panel_part_size(w, task->m);
    task->parts = divide_up(task->m, task->part_size);
    task->lanes = w->group_size;
    task->across = lanes_across(task->lanes, 2 * task->n);
    task->pitch = task->n | 1;
    task->tile_rows = w->tile_elements / task->pitch - 2 - task->lanes / task->across;
    for (task->step = 0; task->step <= task->n; task->step++) {
        call->b = p->notes[task->step % 2];
        call->x = p->notes[1 - task->step % 2];
        TRY(work_launch(w, kernel, call, w->batch * task->parts,
                        (double)task->m * (double)task->n));
    }
    return AG_OK;
}

/* The call on `width` columns, from the diagonal at `first` down. */
static factor_call panel_call(const panels *p, int64_t first, int64_t width)
{
    ag_operand panel = block_at(p->a, first, first);
    return (factor_call){
        .a = panel,
        .x = panel,
        .task = {.m = p->m - first, .n = width, .band = WHOLE_MATRIX, .first_row = first},
    };
}

/* Declines a panel that is too wide for any one kernel. */
static ag_status lu_panel(const panels *p, int64_t first, int64_t width)
{
    factor_call call = panel_call(p, first, width);
    call.pivots = block_at(p->pivots, 0, first);
    call.task.eliminates = true;
    ag_status status = strips_lu(p->work, call.a, call.pivots, first, call.task.m, width);
    if (status == AG_DECLINED)
        status = small_solve(p->work, &call);
    if (status == AG_DECLINED && width <= FACTOR_PANEL)
        status = step_through_panel(p, "factor_panel_lu", &call);
    TRY(status);
    factor_task swaps = {.m = width,
                         .n = p->n - width,
                         .sides = width,
                         .first_row = first,
                         .swaps = FACTOR_SWAPS_FIRST};
    return pass_swap(p->work, (factor_call){.x = p->a, .pivots = call.pivots, .task = swaps});
}

static ag_status lu_columns(const panels *p, int64_t first, int64_t width)
{
    ag_status status = lu_panel(p, first, width);
    if (status != AG_DECLINED)
        return status;
    int64_t half = first_half(width, FACTOR_PANEL), middle = first + half;
    ag_operand beside = block_at(p->a, first, middle);
    TRY(lu_columns(p, first, half));
    TRY(blocked_substitute(p->work, block_at(p->a, first, first), false, true, beside, half,
                           width - half));
    TRY(work_multiply(p->work, p->m - middle, width - half, half, block_at(p->a, middle, first),
                      beside, block_at(p->a, middle, middle), true));
    return lu_columns(p, middle, width - half);
}

ag_status blocked_lu(factor_work *w, ag_operand a, ag_operand pivots, int64_t m, int64_t n)
{
    panels p = {.work = w, .a = a, .pivots = pivots, .m = m, .n = n};
    TRY(acquire_notes(w, &p));
    TRY(lu_columns(&p, 0, min_i64(m, n)));
    return n > m ? blocked_substitute(w, a, false, true, block_at(a, 0, m), m, n - m) : AG_OK;
}

/* Cholesky's method, and the kernels that take the blocks on its diagonal. */
typedef struct cholesky {
    const factor_work *work;
    bool by_squares;
    int64_t leaf;
} cholesky;

static ag_status cholesky_leaf(const cholesky *c, ag_operand a, ag_operand x, int64_t rows,
                               int64_t width)
{
    factor_call call = {
        .a = a,
        .x = x,
        .task = {.m = width, .n = width, .sides = rows - width, .band = triangle(false, true)},
    };
    if (c->by_squares) {
        TRY(square_cholesky(c->work, &call, c->leaf));
        /* The rows under the block solve X L^H = A, which is conj(L) X^T = A^T. */
        call.x = transposed(block_at(x, width, 0));
        call.task.forward = FACTOR_SWEEP_DIVIDING;
        call.task.conjugates = true;
        return square_sweep(c->work, call, false);
    }
    if (rows > width) {
        call.b = block_at(a, width, 0);
        call.y = block_at(x, width, 0);
    }
    return small_cholesky(c->work, &call);
}

/* The first `width` columns of L, which has `rows`. */
static ag_status cholesky_columns(const cholesky *c, ag_operand a, ag_operand x, int64_t rows,
                                  int64_t width)
{
    const factor_work *w = c->work;
    int64_t leaf = c->leaf;
    if (width <= leaf)
        return cholesky_leaf(c, a, x, rows, width);

    /* Half of the square at the top of an update is wasted work, so updates are narrow strips. */
    int64_t strip = max_i64(MIN_UPDATE_WIDTH, width / MOST_UPDATES);
    int64_t done = max_i64(first_half(width, leaf), (width - strip) / leaf * leaf);
    int64_t rest = width - done;
    TRY(cholesky_columns(c, a, x, rows, done));
    ag_operand under = block_at(x, done, 0), adjoint = transposed(under);
    if (is_complex_type(w->dtype)) {
        /* Matmul cannot conjugate, and the other triangle is free. */
        factor_task task = {.m = done, .n = rest, .band = WHOLE_MATRIX, .conjugates = true};
        TRY(pass_copy(w, (factor_call){.a = adjoint, .x = block_at(x, 0, done), .task = task}));
        adjoint = block_at(x, 0, done);
    }
    TRY(work_multiply(w, rows - done, rest, done, under, adjoint, block_at(a, done, done), true));
    return cholesky_columns(c, block_at(a, done, done), block_at(x, done, done), rows - done, rest);
}

static int64_t cholesky_square(const factor_work *w, int64_t n)
{
    int64_t order =
        min_i64(squares_order(w, SQUARE_SWEEP, n), squares_order(w, SQUARE_CHOLESKY, n));
    factor_form form = factor_form_for(w->device, w->dtype, SQUARE_CHOLESKY, order);
    return order && factor_form_is_available(w->bench.context, form) ? order : 0;
}

bool blocked_cholesky_is_in_place(const factor_work *w, int64_t n)
{
    return cholesky_square(w, n) > 0;
}

ag_status blocked_cholesky(const factor_work *w, ag_operand a, ag_operand x, int64_t n)
{
    int64_t square = cholesky_square(w, n);
    cholesky c = {w, square > 0, square ? square : small_order(w, MAX_CHOLESKY_LEAF)};
    return cholesky_columns(&c, a, x, n, n);
}

/* Applies the reflectors of `width` columns to the `columns` that follow. */
static ag_status reflect_onward(const panels *p, int64_t first, int64_t width, int64_t columns)
{
    ag_operand taus = block_at(p->taus, 0, first), later = block_at(p->a, first, first + width);
    reflectors q = {
        .batch = p->work->batch,
        .length = p->m - first,
        .count = width,
        .vectors = block_at(p->a, first, first),
        .taus = transposed(taus),
    };
    return reflectors_apply(p->work->bench.context, &q, true, &later, columns);
}

static ag_status qr_columns(const panels *p, int64_t first, int64_t width)
{
    factor_call call = panel_call(p, first, width);
    call.z = block_at(p->taus, 0, first);
    call.task.sides = call.task.m;
    ag_status status = strips_qr(p->work, call.a, call.z, call.task.m, width);
    if (status == AG_DECLINED)
        status = small_qr(p->work, &call);
    if (status != AG_DECLINED)
        return status;
    if (width <= FACTOR_PANEL)
        return step_through_panel(p, "factor_panel_qr", &call);

    int64_t half = first_half(width, FACTOR_PANEL);
    TRY(qr_columns(p, first, half));
    TRY(reflect_onward(p, first, half, width - half));
    return qr_columns(p, first + half, width - half);
}

ag_status blocked_qr(factor_work *w, ag_operand a, ag_operand taus, int64_t m, int64_t n)
{
    panels p = {.work = w, .a = a, .taus = taus, .m = m, .n = n};
    TRY(acquire_notes(w, &p));
    int64_t count = min_i64(m, n), block = reflectors_per_block(count);
    for (int64_t first = 0, width; first < count; first += width) {
        bool takes_rest = count - first <= max_i64(block, strips_reach(w, QR_STRIPS, m - first));
        width = takes_rest ? count - first : block;
        TRY(qr_columns(&p, first, width));
        TRY(reflect_onward(&p, first, width, n - first - width));
    }
    return AG_OK;
}
