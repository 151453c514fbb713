/* Within a block, the matrix is kept as A - L R, and each reflector adds a column to L and a row to
 * R. Only the column or row that the next reflector clears is brought up to date, and the rest at
 * the block's end, by one product. L and R border A:
 *
 *     A L       so one product of a vector with [A L] gives both that a reflector needs, and
 *     R .       transposing the whole turns a reflector on the right into one on the left.
 */
#include "condense.h"

enum {
    BORDER = 64, /* two for each step of a block */
    ROWS_PER_LANE = 4,
    LEAST_RUN = 8, /* rows that a group takes side by side, and to which columns are aligned */
    GROUPS_PER_UNIT = 2, /* of condense_steps, beyond which they only repeat each other's work */
    MAX_LONE_ROWS = 128, /* that one group takes through a step as soon as a launch would */
};

/* The columns after the border. */
enum { TAU_V, CONJUGATE_TAU_V, UNUSED_V, LEFT_TAUS, RIGHT_TAUS, BETAS, SPARE_COLUMNS = BETAS + 2 };

typedef struct reduction {
    ag_context *context;
    const condensed *c;
    matrices left, right; /* the bordered matrix, and its transpose */
    int64_t n;
    int64_t terms; /* the columns of L so far */
} reduction;

static matrices spare_column(const condensed *c, int64_t which)
{
    return matrices_block(c->whole, 0, c->a.rows + BORDER + which, c->a.rows, 1);
}

ag_status condensed_acquire(workbench *bench, condensed_form form, matrices like, condensed *c)
{
    int64_t n = like.columns, side = n + BORDER;
    ag_dtype dtype = like.operand.dtype;
    matrices by_rows;
    TRY(workbench_matrices(bench, dtype, like.batch, side + SPARE_COLUMNS,
                           divide_up(side, LEAST_RUN) * LEAST_RUN, &by_rows));
    by_rows.columns = side;
    c->form = form;
    c->whole = matrices_transposed(by_rows);
    c->a = matrices_block(c->whole, 0, 0, n, n);
    c->betas = matrices_part(spare_column(c, BETAS), 0);
    c->betas.rows = form == FORM_BIDIAGONAL ? 2 * n - 1 : n - 1;
    return AG_OK;
}

/* Brings the columns from `column` on up to date, from `row` down. */
static ag_status catch_up(const reduction *r, matrices side, int64_t row, int64_t column,
                          int64_t columns)
{
    if (r->terms == 0)
        return AG_OK;
    return matrices_multiply(r->context, -1, matrices_block(side, row, r->n, r->n - row, r->terms),
                             matrices_block(side, r->n, column, r->terms, columns), 1,
                             matrices_block(side, row, column, r->n - row, columns));
}

static ag_status launch(const reduction *r, const char *kernel, reflector_task *task)
{
    int64_t most = eigen_group_size(r->context->info, PART_CONDENSE);
    task->lanes = 1;
    while (task->lanes < most && task->lanes * ROWS_PER_LANE < task->length)
        task->lanes *= 2;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(r->left.operand.at.buffer),
                                     VALUE_ARGUMENT(*task)};
    return eigen_launch(r->context, (eigen_module){PART_CONDENSE, r->left.operand.dtype}, kernel,
                        task->batch * task->lanes, arguments, ARRAY_LENGTH(arguments));
}

static eigen_view column_view(matrices x, int64_t row, int64_t column)
{
    return view_of(matrices_block(x, row, column, 1, 1));
}

/* For the reflector that clears a column after `head`, and becomes L's next column. Where the same
 * one acts on the right too, it also becomes the row of R after next. */
static reflector_task describe_reflector(const reduction *r, bool on_right, int64_t column,
                                         int64_t head)
{
    const condensed *c = r->c;
    matrices side = on_right ? r->right : r->left;
    int64_t next = r->n + r->terms;
    bool is_similarity = c->form != FORM_BIDIAGONAL;
    return (reflector_task){
        .x = column_view(side, 0, column),
        .v = column_view(side, 0, next),
        .conjugate_v =
            is_similarity ? column_view(r->right, 0, next + 1) : view_of(spare_column(c, UNUSED_V)),
        .tau_v = view_of(spare_column(c, TAU_V)),
        .conjugate_tau_v = view_of(spare_column(c, CONJUGATE_TAU_V)),
        .tau = column_view(spare_column(c, on_right ? RIGHT_TAUS : LEFT_TAUS), column, 0),
        .beta = column_view(c->betas, is_similarity ? column : column + head, 0),
        .y = column_view(r->right, 0, next),
        .w = column_view(r->left, 0, next + 1),
        .batch = side.batch,
        .head = head,
        .length = r->n,
    };
}

/* Completes a term, whose column of L is there already. Its row of R, from `column` on, is a spare
 * vector times the matrix, from `row` down. */
static ag_status add_term(reduction *r, matrices side, int spare, int64_t row, int64_t column)
{
    int64_t n = r->n, next = n + r->terms;
    matrices vector = matrices_block(spare_column(r->c, spare), row, 0, n - row, 1);
    TRY(matrices_multiply(r->context, 1, matrices_transposed(vector),
                          matrices_block(side, row, column, n - row, next - column), 0,
                          matrices_block(side, next, column, 1, next - column)));
    if (r->terms > 0)
        TRY(matrices_multiply(r->context, -1, matrices_block(side, next, n, 1, r->terms),
                              matrices_block(side, n, column, r->terms, n - column), 1,
                              matrices_block(side, next, column, 1, n - column)));
    r->terms++;
    return AG_OK;
}

/* The rows above this no longer change. */
static int64_t first_live_row(const reduction *r, int64_t column)
{
    return r->c->form == FORM_HESSENBERG ? 0 : column;
}

static ag_status step_similarity(reduction *r, int64_t j)
{
    TRY(catch_up(r, r->left, first_live_row(r, j), j, 1));
    if (j == r->n - 1)
        return AG_OK;
    reflector_task task = describe_reflector(r, false, j, j + 1);
    TRY(launch(r, "condense_reflect", &task));
    TRY(add_term(r, r->left, CONJUGATE_TAU_V, j + 1, j + 1));
    if (r->c->form == FORM_HESSENBERG)
        return add_term(r, r->right, TAU_V, j + 1, 0);
    r->terms++;
    return launch(r, "condense_mirror", &task);
}

/* Clears column j below the diagonal, or row j beyond the element beside it. */
static ag_status step_one_side(reduction *r, bool on_right, int64_t j)
{
    matrices side = on_right ? r->right : r->left;
    int64_t head = j + on_right;
    if (head == r->n)
        return AG_OK;
    TRY(catch_up(r, side, head, j, 1));
    reflector_task task = describe_reflector(r, on_right, j, head);
    TRY(launch(r, "condense_reflect", &task));
    return j < r->n - 1 ? add_term(r, side, CONJUGATE_TAU_V, head, j + 1) : AG_OK;
}

/* The rows that each group of condense_steps takes, of so many. */
static int rows_per_group(const ag_device *device, int64_t batch, int64_t rows)
{
    int64_t groups = (int64_t)device->compute_units * GROUPS_PER_UNIT;
    int64_t wanted = rows <= MAX_LONE_ROWS ? rows : min_i64(rows, rows * batch / groups);
    uint32_t taken = LEAST_RUN;
    while (taken < wanted && taken < eigen_group_size(device, PART_CONDENSE))
        taken *= 2;
    return taken;
}

/* Finishes a tridiagonal or bidiagonal form from column `first` on, with the border for its
 * vectors. */
static ag_status finish_by_steps(const reduction *r, int64_t first)
{
    const ag_device *device = r->context->info;
    int per_column = r->c->form == FORM_BIDIAGONAL ? 2 : 1;
    steps_task task = {
        .a = column_view(r->left, first, first),
        .vectors = column_view(r->left, 0, r->n),
        .taus = column_view(spare_column(r->c, LEFT_TAUS), first, 0),
        .betas = column_view(r->c->betas, first * per_column, 0),
        .n = r->n - first,
    };
    int steps = (task.n - 1) * per_column + 1;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(r->left.operand.at.buffer),
                                     VALUE_ARGUMENT(task)};
    eigen_module module = {PART_CONDENSE, r->left.operand.dtype};
    for (; task.first < steps; task.first = task.end) {
        task.top = task.first / per_column / LEAST_RUN * LEAST_RUN;
        task.rows = rows_per_group(device, r->left.batch, task.n - task.top);
        task.parts = divide_up(task.n - task.top, task.rows);
        task.end = task.parts == 1 ? steps : task.first + 1;
        TRY(eigen_launch(r->context, module,
                         per_column == 2 ? "condense_bidiagonal_steps" : "condense_steps",
                         r->left.batch * task.parts * eigen_group_size(device, PART_CONDENSE),
                         arguments, ARRAY_LENGTH(arguments)));
    }
    return AG_OK;
}

ag_status condense(ag_context *context, const condensed *c)
{
    reduction r = {context, c, c->whole, matrices_transposed(c->whole), c->a.rows, 0};
    bool has_steps = c->form != FORM_HESSENBERG && eigen_has_steps(context->info);
    int64_t steps_order = has_steps ? STEP_VECTOR_BYTES / ag_type(c->a.operand.dtype)->bytes : 0;
    for (int64_t j = 0; j < r.n; j++) {
        if (r.terms == BORDER) {
            TRY(catch_up(&r, r.left, first_live_row(&r, j), j, r.n - j));
            r.terms = 0;
        }
        if (r.terms == 0 && r.n - j <= steps_order)
            return finish_by_steps(&r, j);
        if (c->form == FORM_BIDIAGONAL) {
            TRY(step_one_side(&r, false, j));
            TRY(step_one_side(&r, true, j));
        } else {
            TRY(step_similarity(&r, j));
        }
    }
    return AG_OK;
}

/* The reflectors lie in the columns of `side`, and leave the first `skipped` rows alone. */
static ag_status apply(ag_context *context, matrices side, matrices taus, int64_t skipped,
                       matrices x)
{
    int64_t length = side.rows - skipped;
    if (length == 0)
        return AG_OK;
    reflectors q = {
        .batch = side.batch,
        .length = length,
        .count = length,
        .vectors = matrices_block(side, skipped, 0, length, length).operand,
        .taus = taus.operand,
    };
    matrices rows = matrices_block(x, skipped, 0, length, x.columns);
    return reflectors_apply(context, &q, false, &rows.operand, x.columns);
}

ag_status condensed_apply_q(ag_context *context, const condensed *c, matrices x)
{
    return apply(context, c->a, spare_column(c, LEFT_TAUS), c->form != FORM_BIDIAGONAL, x);
}

ag_status condensed_apply_p(ag_context *context, const condensed *c, matrices x)
{
    return apply(context, matrices_transposed(c->a), spare_column(c, RIGHT_TAUS), 1, x);
}
