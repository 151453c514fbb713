#include "rows.h"

#include "plan.h"
#include "plugins/common/operands.h"
#include "plugins/portable/source.h"

enum {
    GROUP_SIZE = 128,
    STAGED_COLUMNS = 64,
    MOST_TEAMS = 4,
    MOST_OWN_ROWS = 4,
    LEAST_ROWS = 32, /* fewer leave most of a group idle */
    LONGEST_ROW_BYTES = 256,
    MOST_ORDERED_TERMS = 128, /* bounds the chain of roundings in one total */
};

/* A module's key. */
typedef struct rows_form {
    int dtype, own_rows, teams, depth, a_width, columns_at_once;
} rows_form;

static int packet_of(ag_dtype dtype)
{
    return PACKET_BYTES / matmul_sum_bytes(dtype);
}

/* Few depths make few modules. */
static int64_t padded_depth(const ag_matmul_job *job)
{
    int grain = 2 * packet_of(job->c.dtype);
    return divide_up(job->k, grain) * grain;
}

static int64_t count_blocks(const ag_matmul_job *job, const rows_form *form)
{
    return shape_size(job->batch_ndim, job->batch) *
           divide_up(job->m, (int64_t)GROUP_SIZE / form->teams * form->own_rows);
}

/* In a large job a thread has several rows, which share what it reads from local memory. In a small
 * one several threads have a row. */
static rows_form choose_form(const ag_device *device, const ag_matmul_job *job,
                             const end_offer *epilogue)
{
    rows_form form = {matmul_baseline_form(job->c.dtype).dtype, 1, 1, (int)padded_depth(job), 1, 1};
    int64_t groups = count_blocks(job, &form) * divide_up(job->n, STAGED_COLUMNS);
    int64_t row_bytes = (int64_t)form.depth * matmul_sum_bytes(job->c.dtype);
    if (groups < device->compute_units && epilogue->is_order_free)
        form.teams = MOST_TEAMS;
    while (form.own_rows < MOST_OWN_ROWS &&
           row_bytes * 2 * form.own_rows <= tiles_of(device)->held_row_bytes &&
           job->m >= (int64_t)GROUP_SIZE * 2 * form.own_rows &&
           groups / form.own_rows >= (int64_t)GROUPS_PER_UNIT * device->compute_units)
        form.own_rows *= 2;
    /* Compilers read the columns ahead, so each may take as many registers as a row. */
    while (2 * form.columns_at_once * form.own_rows <= MOST_OWN_ROWS &&
           row_bytes * 2 * form.columns_at_once * form.own_rows <= tiles_of(device)->held_row_bytes)
        form.columns_at_once *= 2;
    return form;
}

bool rows_answer(const ag_device *device, const ag_matmul_job *job, end_offer *epilogue)
{
    const int64_t *strides = job->c.strides + job->batch_ndim;
    bool is_dense = job->batch_ndim <= 1 && strides[1] == 1 && strides[0] == job->n;
    if (!is_dense || epilogue->terms != job->n || job->m < LEAST_ROWS ||
        device->max_group_size < GROUP_SIZE ||
        padded_depth(job) * matmul_sum_bytes(job->c.dtype) >
            min_i64(LONGEST_ROW_BYTES, tiles_of(device)->held_row_bytes))
        return false;
    rows_form form = choose_form(device, job, epilogue);
    int64_t blocks = count_blocks(job, &form);
    int64_t splits = divide_up((int64_t)device->compute_units * GROUPS_PER_UNIT, blocks);
    epilogue->terms_a_split = divide_up(divide_up(job->n, splits), STAGED_COLUMNS) * STAGED_COLUMNS;
    if (!epilogue->is_order_free)
        epilogue->terms_a_split = min_i64(epilogue->terms_a_split, MOST_ORDERED_TERMS);
    return true;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const rows_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %d\n#define OWN_ROWS %d\n",
                  ag_type(form->dtype)->tag, GROUP_SIZE, form->own_rows);
    source_printf(&s, "#define DEPTH %d\n#define COLUMNS %d\n", form->depth, STAGED_COLUMNS);
    source_printf(&s, "#define PACKET %d\n#define A_WIDTH %d\n", packet_of(form->dtype),
                  form->a_width);
    source_printf(&s, "#define TEAMS %d\n#define COLUMNS_AT_ONCE %d\n", form->teams,
                  form->columns_at_once);
    source_include(&s, "matmul_rows.h");
    return source_finish(&s, text);
}

ag_status rows_multiply(ag_context *context, const ag_matmul_job *job, const job_ends *ends)
{
    ag_dtype dtype = job->c.dtype;
    matmul_task task = describe_task(job);
    task.splits = 1;
    task.split_depth = task.k;
    task.split_columns = ends_taken(ends, EPILOGUE)->terms_a_split;
    bool is_wide = has_packets(&task.a, true, task.k, packet_of(dtype), ag_type(dtype)->bytes);
    rows_form form = choose_form(context->info, job, ends_taken(ends, EPILOGUE));
    form.a_width = is_wide ? packet_of(dtype) : 1;
    module_recipe recipe = {&form, sizeof form, write_source, NULL, NULL};
    void *kernel;
    TRY(ends_find_kernel(context, ends, WITH_ALL_ENDS, &recipe, "matmul_rows", &kernel));
    const ag_argument arguments[] = {BUFFER_ARGUMENT(job->a.at.buffer),
                                     BUFFER_ARGUMENT(job->b.at.buffer),
                                     BUFFER_ARGUMENT(job->c.at.buffer), VALUE_ARGUMENT(task)};
    int64_t groups = count_blocks(job, &form) * divide_up(task.n, task.split_columns);
    return ends_launch(context, ends, WITH_ALL_ENDS, kernel, groups, GROUP_SIZE, arguments,
                       ARRAY_LENGTH(arguments));
}
