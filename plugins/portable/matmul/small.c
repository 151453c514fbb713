#include "small.h"

#include "modules.h"
#include "plugins/common/operands.h"
#include "plugins/portable/source.h"

enum {
    MAX_SIDE = 32,
    /* A module of its own takes longer sides for sums of 4 bytes, with 8 by 8 threads to a product.
     */
    MAX_FIXED_SIDE = 56,
    LONG_SIDE_THREADS = 8,
    MIN_CUT_ROWS = 1024,
    MIN_BATCH = 32,
    MIN_FIXED_INPUT = 1 << 21, /* fewer elements do not repay a module of their own */
    MAX_SPREAD = 4,            /* the memory that an input may lie in, as a multiple of its size */
    FIXED_GROUP = 128,
    CLASHING_LINE = 16, /* lines of a multiple of this length would share banks */
};

static unsigned inverse_of(int divisor)
{
    return (1U << 31) / divisor + 1;
}

/* `sharers` neighbouring threads read different parts of one matrix. Fails if the batch is not one
 * stretch of memory that is mostly in use. */
static bool plan_staging(const matmul_matrix *x, int rows, int columns, int sharers,
                         matmul_staging *s)
{
    int64_t row = rows > 1 ? x->row : 0, column = columns > 1 ? x->column : 0, batch = x->batch[0];
    int64_t extent = (rows - 1) * row + (columns - 1) * column + 1, size = batch ? batch : extent;
    if (row < 0 || column < 0 || size < extent || size > (int64_t)MAX_SPREAD * rows * columns)
        return false;

    *s = (matmul_staging){
        .size = size, .extent = extent, .line = size, .row = row, .column = column};
    bool by_rows = column == 1 && row >= columns, by_columns = row == 1 && column >= rows;
    if ((by_rows || by_columns) && max_i64(row, column) % CLASHING_LINE == 0) {
        s->line = max_i64(row, column);
        s->line_gap = 1;
        *(by_rows ? &s->row : &s->column) += 1;
    }
    int spaced = s->size + (s->size - 1) / s->line * s->line_gap;
    int period = (sharers & -sharers) * 2;
    s->batch = batch ? spaced + (period / 2 - spaced % period + period) % period : 0;
    s->matrix_gap = batch ? s->batch - s->size : 0;
    s->by_size = inverse_of(s->size);
    s->by_line = inverse_of(s->line);
    return true;
}

/* The local memory for that many matrices, or more. */
static int staged_elements(const matmul_staging *s, int slots)
{
    return s->batch ? slots * s->batch : s->size + s->size / s->line;
}

/* Takes as many products as fit in local memory and give each patch a thread. */
static bool plan_slots(small_form *form)
{
    matmul_small_shape *s = &form->shape;
    int room = MATMUL_SMALL_BYTES / matmul_sum_bytes(form->dtype);
    int patches = divide_up(s->m, form->patch_rows) * divide_up(s->n, form->patch_columns);
    int for_slots = room - staged_elements(&s->a, 0) - staged_elements(&s->b, 0);
    int slots = min_i64(for_slots / max_i64(s->a.batch + s->b.batch, 1), room / s->c.batch);
    slots = for_slots < 0 ? 0 : min_i64(slots, form->group_size / patches);

    /* Units should start on whole packets, or better, share no cache line. */
    int grain = slots >= 64 ? 32 : slots >= 8 ? 4 : 1;
    s->slots = slots / grain * grain;
    s->b.base = staged_elements(&s->a, s->slots);
    form->elements =
        max_i64(s->b.base + staged_elements(&s->b, s->slots), (int64_t)s->slots * s->c.batch);
    return s->slots > 0;
}

static bool units_are_aligned(const small_form *form, const matmul_matrix *x, int width)
{
    return x->offset / ag_type(form->dtype)->bytes % width == 0 &&
           form->shape.slots * x->batch[0] % width == 0;
}

/* The least that makes no more patches than the greatest would. */
static int even_patch(int side)
{
    return divide_up(side, min_i64(divide_up(side, MATMUL_SMALL_PATCH), LONG_SIDE_THREADS));
}

matmul_task small_cut(const ag_device *device, const matmul_task *task)
{
    matmul_task cut = *task;
    if (task->batch_ndim > 0 || task->m < MIN_CUT_ROWS || max_i64(task->n, task->k) > MAX_SIDE ||
        device->dialect == AG_DIALECT_HOST)
        return cut;
    cut.m = MATMUL_SMALL_PATCH;
    cut.batch_ndim = 1;
    cut.batches = cut.batch_shape[0] = divide_up(task->m, cut.m);
    cut.missing_rows = cut.batches * cut.m - task->m;
    cut.a.batch[0] = cut.m * task->a.row;
    cut.c.batch[0] = cut.m * task->c.row;
    return cut;
}

bool small_is_worth_fixing(const matmul_task *task)
{
    return (double)task->batches * (double)(task->m + task->n) * (double)task->k >= MIN_FIXED_INPUT;
}

bool small_plan(const ag_device *device, ag_dtype dtype, const matmul_task *task, bool is_fixed,
                small_form *form)
{
    bool on_host = device->dialect == AG_DIALECT_HOST;
    int64_t side = max_i64(max_i64(task->m, task->n), task->k);
    bool takes_long = is_fixed && matmul_sum_bytes(dtype) == 4;
    if (task->batch_ndim != 1 || task->batches < MIN_BATCH ||
        side > (on_host      ? MATMUL_HOST_SMALL
                : takes_long ? MAX_FIXED_SIDE
                             : MAX_SIDE))
        return false;
    *form = (small_form){
        .dtype = dtype,
        .group_size = is_fixed ? FIXED_GROUP : usual_group_size(device),
        .patch_rows = even_patch(task->m),
        .patch_columns = even_patch(task->n),
        .shape = {task->m, task->n, task->k, .slots = 1},
    };
    if (on_host)
        return !is_fixed;

    matmul_small_shape *s = &form->shape;
    int across = divide_up(s->n, form->patch_columns);
    if (device->max_group_size < FIXED_GROUP || device->local_memory_bytes < MATMUL_SMALL_BYTES ||
        !plan_staging(&task->a, s->m, s->k, across, &s->a) ||
        !plan_staging(&task->b, s->k, s->n, across, &s->b) ||
        !plan_staging(&task->c, s->m, s->n, across, &s->c) || s->c.size != s->m * s->n ||
        !plan_slots(form))
        return false;
    if (side > MAX_SIDE && s->slots * across * divide_up(s->m, form->patch_rows) <= FIXED_GROUP / 2)
        form->group_size = FIXED_GROUP / 2;
    int width = PACKET_BYTES / matmul_sum_bytes(dtype);
    bool is_aligned = units_are_aligned(form, &task->a, width) &&
                      units_are_aligned(form, &task->b, width) &&
                      units_are_aligned(form, &task->c, width);
    form->width = is_aligned ? width : 1;
    return task->batches / s->slots < INT32_MAX / form->group_size;
}

static void write_staging(source *s, const matmul_staging *x)
{
    source_printf(s, ", {%d, %d, %d, %d, %d, %d, %d, %d, %d, %uU, %uU}", x->base, x->size,
                  x->extent, x->matrix_gap, x->line, x->line_gap, x->batch, x->row, x->column,
                  x->by_size, x->by_line);
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const small_form *form = key;
    const matmul_small_shape *shape = &form->shape;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %d\n", ag_type(form->dtype)->tag,
                  form->group_size);
    source_printf(&s, "#define SMALL_ELEMENTS %d\n#define SMALL_WIDTH %d\n", form->elements,
                  form->width);
    source_printf(&s, "#define SMALL_ROWS %d\n#define SMALL_COLUMNS %d\n", form->patch_rows,
                  form->patch_columns);
    source_printf(&s, "#define SHAPE {%d, %d, %d, %d", shape->m, shape->n, shape->k, shape->slots);
    write_staging(&s, &shape->a);
    write_staging(&s, &shape->b);
    write_staging(&s, &shape->c);
    source_printf(&s, "}\n");
    source_include(&s, "matmul_small.h");
    return source_finish(&s, text);
}

module_recipe small_recipe(const small_form *form)
{
    return (module_recipe){form, sizeof *form, write_source, NULL, NULL};
}

ag_status small_modules(module_visitor *visitor, ag_dtype dtype)
{
    static const long orders[] = {2, 3, 4, 8, 16};
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++) {
        long n = orders[i];
        matmul_matrix x = {0, n, 1, {n * n}};
        matmul_task task = {x, x, x, n, n, n, .batches = MIN_BATCH, .batch_ndim = 1};
        small_form form;
        module_recipe recipe = small_recipe(&form);
        if (small_plan(visitor->target, dtype, &task, true, &form))
            TRY(visitor->visit(visitor, &recipe));
    }
    return AG_OK;
}
