#include "trial.h"

#include <inttypes.h>
#include <string.h>

bool expect_that(trial *t, bool condition, const char *complaint)
{
    return expect(t->c, condition, "%s: %s", t->place, complaint);
}

void expect_small(trial *t, const char *what, real error, real gauge, int limit)
{
    real rounding = epsilon(t->dtype) / (limit == FACTOR_LIMIT ? 2 : 1);
    double ratio = error == 0 ? 0 : (double)(error / (gauge * rounding));
    if (!is_within(t->c, ratio, limit, "eps"))
        expect(t->c, false, "%s: %s is %.3g eps, limit %d", t->place, what, ratio, limit);
}

void expect_close(trial *t, const char *what, matrix got, matrix wanted, real gauge, int limit)
{
    expect_small(t, what, one_norm(difference(t->c, got, wanted)), gauge, limit);
}

void expect_orthonormal(trial *t, const char *what, matrix columns, int limit)
{
    matrix gram = product(t->c, adjoint(t->c, columns), columns);
    expect_close(t, what, gram, identity(t->c, gram.rows), (real)columns.rows, limit);
}

void expect_values(trial *t, matrix got, const real *wanted, real gauge, int limit)
{
    for (int64_t i = 0; i < got.rows; i++)
        expect_small(t, "a value's error", cabsl(got.values[i] - wanted[i]), gauge, limit);
}

void expect_solution(trial *t, matrix a, matrix x)
{
    checker *c = t->c;
    matrix residuals = transposed(c, difference(c, t->b, product(c, a, x)));
    matrix solutions = transposed(c, x);
    real norm = one_norm(a);
    for (int64_t j = 0; j < x.columns; j++)
        expect_small(t, "|b - A x|", one_norm((matrix){a.rows, 1, &AT(residuals, j, 0)}),
                     norm * one_norm((matrix){x.rows, 1, &AT(solutions, j, 0)}), FACTOR_LIMIT);
}

matrix masked(checker *c, matrix a, bool upper)
{
    matrix stored = scaled(c, a, 1);
    EACH_ENTRY (a, i, j)
        if (upper ? j < i : j > i)
            AT(stored, i, j) = make_value(NAN, NAN);
    return stored;
}

matrix store_hermitian(trial *t, matrix a)
{
    matrix stored = masked(t->c, a, t->variant % 2);
    for (int64_t i = 0; i < a.rows; i++)
        AT(stored, i, i) = make_value(creall(AT(a, i, i)), creall(AT(a, i, i)) / 2);
    return stored;
}

const ag_hermitian_options *hermitian_options(trial *t)
{
    static const ag_hermitian_options upper = {.size = sizeof upper, .upper = true};
    return t->variant % 2 ? &upper : NULL;
}

static bool has(const trial *t, enum trait trait)
{
    return t->routine->traits & trait;
}

static int64_t count_of(const extents *batch)
{
    int64_t count = 1;
    for (int d = 0; d < batch->ndim; d++)
        count *= batch->shape[d];
    return count;
}

static extents broadcast(extents a, const extents *b)
{
    extents whole = b && b->ndim > a.ndim ? *b : a;
    for (int d = 1; b && d <= lesser(a.ndim, b->ndim); d++)
        whole.shape[whole.ndim - d] = greater(a.shape[a.ndim - d], b->shape[b->ndim - d]);
    return whole;
}

/* The place in `batch` of the matrix that is broadcast to an index of the whole batch. */
static int64_t position_in(const extents *batch, const extents *whole, const int64_t *index)
{
    int64_t position = 0;
    for (int d = 0; d < batch->ndim; d++)
        position =
            position * batch->shape[d] + index[whole->ndim - batch->ndim + d] % batch->shape[d];
    return position;
}

static matrix matrix_in(const stack *s, const value *values, int64_t position)
{
    int64_t rows = s->rows == NO_AXIS ? 1 : s->rows;
    int64_t columns = s->columns == NO_AXIS ? 1 : s->columns;
    return (matrix){rows, columns, (value *)values + position * rows * columns};
}

static stack new_stack(checker *c, ag_dtype dtype, extents batch, int64_t rows, int64_t columns)
{
    stack s = {.batch = batch, .rows = rows, .columns = columns};
    if (rows != NO_AXIS)
        batch.shape[batch.ndim++] = rows;
    if (columns != NO_AXIS)
        batch.shape[batch.ndim++] = columns;
    s.tensor = new_tensor(c, dtype, batch.ndim, batch.shape);
    return s;
}

static void put(stack *s, int64_t position, matrix a)
{
    matrix slot = matrix_in(s, s->tensor->values, position);
    EACH_ENTRY (a, i, j)
        AT(slot, i, j) = rounded(s->tensor->dtype, AT(a, i, j));
}

static bool can_take(const tensor *argument, const tensor *wanted)
{
    return argument && !argument->is_written && argument->dtype == wanted->dtype &&
           argument->ndim == wanted->ndim &&
           memcmp(argument->shape, wanted->shape, sizeof wanted->shape) == 0;
}

static ag_array **add_result(trial *t, stack s)
{
    tensor *argument = t->b_stack.tensor ? t->b_stack.tensor : t->a_stack.tensor;
    bool in_place = t->overwrites && can_take(argument, s.tensor);
    s.tensor = in_place ? argument : s.tensor;
    t->results[t->result_count++] = s;
    return in_place ? overwrite(argument) : result(t->c, s.tensor, t->out);
}

ag_array **next_result(trial *t, ag_dtype dtype, int64_t rows, int64_t columns)
{
    return add_result(t, new_stack(t->c, dtype, broadcast(t->batch, t->b_batch), rows, columns));
}

ag_array **next_result_of_a(trial *t, ag_dtype dtype, int64_t rows, int64_t columns)
{
    return add_result(t, new_stack(t->c, dtype, t->batch, rows, columns));
}

/* One matrix of the batch. */
typedef struct member {
    const specimen *kind;
    matrix a;
    int info; /* what it should give */
} member;

/* Puts NaN in the first flawed matrix and Inf in the last, where they will be read. */
static int plant_not_finite(trial *t, matrix stored, bool is_last)
{
    int64_t size = stored.rows * stored.columns, at = random_below(t->c, size);
    while (has_nan(stored.values[at]))
        at = (at + 1) % size;
    real bad = is_last && !has(t, TAKES_INF) ? -INFINITY : NAN;
    bool is_imaginary = is_complex(t->dtype) && at / stored.columns != at % stored.columns;
    stored.values[at] = is_imaginary ? make_value(1, bad) : bad;
    return AG_INFO_NOT_FINITE;
}

static int plant_zero_column(trial *t, matrix stored, bool is_last)
{
    int64_t k = lesser(stored.rows, stored.columns);
    int64_t column = is_last ? k - 1 : random_below(t->c, k);
    if (has_nan(AT(stored, column, column)))
        return AG_INFO_OK;
    for (int64_t i = 0; i < stored.rows; i++)
        AT(stored, i, column) = has_nan(AT(stored, i, column)) ? NAN : 0;
    return (int)column + 1;
}

static bool is_flawed(const trial *t, int64_t position)
{
    int64_t from_last = count_of(&t->batch) - 1 - position;
    return t->flaw && (from_last == 0 || from_last == 3);
}

/* A b that is shared cannot suit matrices of every scale. */
static int64_t kind_at(const trial *t, int64_t position)
{
    return t->b_batch || is_flawed(t, position) ? 0
                                                : (t->first + position) % t->routine->family->count;
}

static member *make_members(trial *t)
{
    const family *kinds = t->routine->family;
    int64_t count = count_of(&t->batch);
    member *members = allocate(t->c, count, sizeof *members);
    t->a_stack = new_stack(t->c, t->dtype, t->batch, t->m, t->n);
    for (int64_t i = 0; i < count; i++) {
        member *one = &members[i];
        one->kind = &kinds->members[kind_at(t, i)];
        one->a = make_specimen(t->c, one->kind, &(mould){t->dtype, t->m, t->n, kinds->structure});
        matrix stored = t->routine->store ? t->routine->store(t, one->a) : one->a;
        if (is_flawed(t, i))
            one->info = (t->flaw == NOT_FINITE ? plant_not_finite
                                               : plant_zero_column)(t, stored, i == count - 1);
        put(&t->a_stack, i, stored);
    }
    return members;
}

/* Where a is square, b is the image of a random x, which then neither overflows nor underflows. */
static void make_sides(trial *t, const member *members)
{
    t->b_stack = new_stack(t->c, t->dtype, t->b_batch ? *t->b_batch : t->batch, t->m, t->sides);
    for (int64_t i = 0; i < count_of(&t->b_stack.batch); i++) {
        matrix b = random_matrix(t->c, t->dtype, t->m, t->sides == NO_AXIS ? 1 : t->sides);
        if (!t->b_batch && !has(t, RECTANGULAR) && !members[i].info)
            b = product(t->c, members[i].a, b);
        put(&t->b_stack, i, b);
    }
}

static void expect_refusal(trial *t, const matrix *results, int count)
{
    for (int r = 0; r < count; r++) {
        ag_dtype dtype = t->results[r].tensor->dtype;
        EACH_ENTRY (results[r], i, j)
            if (is_inexact(dtype))
                expect_that(t, has_nan(AT(results[r], i, j)),
                            "a bad matrix gave a number, not NaN");
            else if (dtype == AG_I64)
                expect_that(t, AT(results[r], i, j) == 0, "a bad matrix has a rank");
    }
}

static bool is_failure(const trial *t, int info)
{
    return info < 0 || (info > 0 && !has(t, TAKES_SINGULAR));
}

static void judge_batch(trial *t, const member *members, const value *sides)
{
    const value *got[MAX_RESULTS] = {0},
                *statuses = t->info ? fetch(t->c, t->info_stack.tensor) : NULL;
    int count = t->result_count;
    for (int r = 0; r < count; r++) {
        got[r] = fetch(t->c, t->results[r].tensor);
        if (!got[r])
            return;
    }
    extents whole = broadcast(t->batch, t->b_batch);
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; i < count_of(&whole) && !t->c->case_failed; i++) {
        const member *one = &members[position_in(&t->batch, &whole, index)];
        matrix results[MAX_RESULTS];
        for (int r = 0; r < count; r++) {
            const stack *s = &t->results[r];
            results[r] = matrix_in(s, got[r], position_in(&s->batch, &whole, index));
        }
        if (sides)
            t->b = matrix_in(&t->b_stack, sides, position_in(&t->b_stack.batch, &whole, index));
        t->kind = one->kind;
        t->place = format_text(t->c, "matrix %" PRId64 " (%s)", i, one->kind->name);
        int info = statuses
                       ? (int)creall(statuses[position_in(&t->info_stack.batch, &whole, index)])
                       : one->info;
        expect(t->c, info == one->info, "%s: info is %d, not %d", t->place, info, one->info);
        if (is_failure(t, one->info))
            expect_refusal(t, results, count);
        else
            t->routine->judge(t, one->a, results);
        next_index(whole.ndim, whole.shape, index);
    }
}

static int64_t first_failure(const trial *t, const member *members)
{
    for (int64_t i = 0; i < count_of(&t->batch); i++)
        if (is_failure(t, members[i].info))
            return i;
    return -1;
}

/* A failed call leaves its results as they were. */
static void expect_error(trial *t, ag_status status, int64_t culprit)
{
    const char *message = ag_error_message(), *number = format_text(t->c, "%" PRId64, culprit);
    if (expect_status(t->c, status, AG_ERR_LINALG))
        expect(t->c, strstr(message, number), "the error does not name matrix %s: %s", number,
               message);
    for (int r = 0; r < t->result_count; r++)
        expect(t->c, !t->results[r].tensor->array, "a call that failed gave a result");
}

/* "(2, 3)" for a batch, or the one matrix's kind. */
static list_text show_members(const trial *t)
{
    const family *kinds = t->routine->family;
    list_text shown = show_list(t->batch.ndim, t->batch.shape);
    if (!t->batch.ndim)
        snprintf(shown.text, sizeof shown.text, "%s ", kinds->members[kind_at(t, 0)].name);
    return shown;
}

static bool begin_trial(checker *c, const trial *t)
{
    static const char *const flaws[] = {"", ", not finite", ", singular"};
    const char *variant = t->routine->variants[t->variant];
    const extents *batch = t->b_batch && t->b_batch->ndim ? t->b_batch : NULL;
    char options[64] = "", sides[64] = "";
    if (variant)
        snprintf(options, sizeof options, " (%s)", variant);
    if (has(t, TAKES_B) && t->sides == NO_AXIS)
        snprintf(sides, sizeof sides, ", a vector");
    else if (has(t, TAKES_B))
        snprintf(sides, sizeof sides, ", %.20s%" PRId64 " sides",
                 batch ? show_list(batch->ndim, batch->shape).text : "", t->sides);
    return begin_case(c, t->dtype, "%s%s of %s%" PRId64 "x%" PRId64 "%s, %s%s%s%s",
                      t->routine->name, options, show_members(t).text, t->m, t->n, sides,
                      t->in->name, t->overwrites ? ", in place" : "", flaws[t->flaw],
                      t->omits_info ? ", no info" : "");
}

void run_trial(checker *c, trial t)
{
    t.c = c;
    t.in = t.in ? t.in : &DENSE;
    if (!begin_trial(c, &t))
        return;
    const member *members = make_members(&t);
    t.a_array = place(c, t.a_stack.tensor, t.in);
    if (has(&t, TAKES_B)) {
        make_sides(&t, members);
        t.b_array = place(c, t.b_stack.tensor, t.in);
    }
    if (!has(&t, NO_INFO) && !t.omits_info) {
        extents batch = has(&t, INFO_OF_A) ? t.batch : broadcast(t.batch, t.b_batch);
        t.info_stack = new_stack(c, AG_I32, batch, NO_AXIS, NO_AXIS);
        t.info = result(c, t.info_stack.tensor, t.out);
    }
    ag_status status = t.routine->call(&t);
    int64_t culprit = first_failure(&t, members);
    if (t.omits_info && !has(&t, NO_INFO) && culprit >= 0)
        expect_error(&t, status, culprit);
    else if (expect_ok(c, status))
        judge_batch(&t, members, t.b_stack.tensor ? t.b_stack.tensor->values : NULL);
}
