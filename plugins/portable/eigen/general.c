/* The general eigenproblem. Small matrices take one kernel. A large one is balanced on the host,
 * taken to Hessenberg form on the device and to Schur form by both, and the device then solves for
 * its eigenvectors. */
#include "condense.h"
#include "solvers.h"
#include "windows.h"

#include <stdlib.h>

enum {
    MAX_THREAD_ORDER = 64,
    /* While a GPU's thread solves one matrix, the host solves one for each so many elements. */
    ELEMENTS_PER_HOST_MATRIX = 80,
    GROUPS_PER_UNIT = 16,
    MAX_THREAD_BYTES = 1 << 29, /* of working memory, for all the threads */
};

static schur_task describe_task(const eigenproblem *p, matrices a)
{
    return (schur_task){
        .a = view_of(a),
        .values = view_of(p->values),
        .vectors = view_of(p->right),
        .info = view_of(p->info),
        .batch = a.batch,
        .n = a.rows,
        .wants_vectors = is_wanted(p->right),
    };
}

/* A kernel takes a buffer even for results that are not wanted. */
static void *vectors_buffer(const eigenproblem *p)
{
    return (is_wanted(p->right) ? p->right : p->values).operand.at.buffer;
}

static bool suits_threads(const ag_device *device, const eigenproblem *p)
{
    int64_t n = p->a.rows;
    return n <= MAX_THREAD_ORDER &&
           (device->type == AG_DEVICE_CPU || n * n <= p->a.batch * ELEMENTS_PER_HOST_MATRIX);
}

typedef struct thread_memory {
    ag_address elements, entries, rows;
} thread_memory;

static ag_status launch_small(ag_context *context, const eigenproblem *p, int64_t threads,
                              thread_memory memory)
{
    schur_task task = describe_task(p, p->a);
    void *vectors = vectors_buffer(p);
    const ag_argument arguments[] = {BUFFER_ARGUMENT(p->a.operand.at.buffer),
                                     BUFFER_ARGUMENT(p->values.operand.at.buffer),
                                     BUFFER_ARGUMENT(vectors),
                                     BUFFER_ARGUMENT(p->info.operand.at.buffer),
                                     BUFFER_ARGUMENT(memory.elements.buffer),
                                     BUFFER_ARGUMENT(memory.entries.buffer),
                                     BUFFER_ARGUMENT(memory.rows.buffer),
                                     VALUE_ARGUMENT(task)};
    return eigen_launch(context, (eigen_module){PART_GENERAL, p->a.operand.dtype}, "general_small",
                        threads, arguments, ARRAY_LENGTH(arguments));
}

/* The threads stride over a part of the batch, which is as much as one launch may take. */
static ag_status solve_small(workbench *bench, const eigenproblem *p)
{
    enum { TERMS_PER_CUBE = 100 }; /* of the order, with their loads and stores */
    const ag_device *device = bench->context->info;
    int64_t n = p->a.rows, size = eigen_group_size(device, PART_GENERAL);
    int64_t matrix_bytes = 2 * n * n * ag_type(p->a.operand.dtype)->bytes;
    int64_t room = min_i64(MAX_THREAD_BYTES, (int64_t)(device->max_buffer_bytes / 4));
    int64_t groups = min_i64(divide_up(p->a.batch, size), device->compute_units * GROUPS_PER_UNIT);
    int64_t threads = size * max_i64(min_i64(groups, room / (size * matrix_bytes)), 1);

    thread_memory memory;
    TRY(workbench_bytes(bench, threads * matrix_bytes, &memory.elements));
    TRY(workbench_bytes(bench, threads * 2 * n * ag_type(p->values.operand.dtype)->bytes,
                        &memory.entries));
    TRY(workbench_bytes(bench, threads * n * sizeof(balanced_row), &memory.rows));
    group_line line = {0, size,
                       (double)(size * TERMS_PER_CUBE * n * n * n) *
                           multiply_add_cost(p->a.operand.dtype)};
    int64_t most = size * groups_per_launch(device, line);
    for (int64_t first = 0; first < p->a.batch; first += most) {
        eigenproblem part = eigenproblem_some(*p, first, min_i64(most, p->a.batch - first));
        TRY(launch_small(bench->context, &part, threads, memory));
    }
    return AG_OK;
}

/* The memory for large matrices, which take their turns in it. */
typedef struct hybrid {
    ag_context *context;
    const host_steps *steps;
    condensed hessenberg;
    schur_form form;
    matrices solved, vectors; /* the eigenvectors of the Schur form, and of the balanced matrix */
    ag_address rows;
    void *host_matrix;
    balanced_row *host_rows;
} hybrid;

static ag_status make_schur_form(const hybrid *w, matrices a, schur_task *task)
{
    int64_t n = a.rows;
    TRY(schur_form_fetch(&w->form, w->host_matrix, a));
    w->steps->prepare(w->host_matrix, w->host_rows, real_type_of(a.operand.dtype) == AG_F32, task);
    if (task->status != AG_INFO_OK)
        return AG_OK;
    TRY(core->upload(w->context, &w->rows, w->host_rows, n * sizeof *w->host_rows));
    TRY(schur_form_send(&w->form, w->hessenberg.a, w->host_matrix));
    TRY(condense(w->context, &w->hessenberg));
    TRY(matrices_copy_band(w->context, w->form.h, w->hessenberg.a, BAND_UPPER(-1)));
    if (task->wants_vectors) {
        matrices z = matrices_block(w->form.stack, 0, 0, n, n);
        TRY(matrices_identity(w->context, z));
        TRY(condensed_apply_q(w->context, &w->hessenberg, z));
    }
    return w->steps->iterate(&w->form, task);
}

/* Complex rows, as twice as many real columns where the other factor of a product is real. */
static matrices as_factor(matrices x, ag_dtype dtype)
{
    return matrices_at(x.operand.at, dtype, 1, x.rows,
                       x.columns * (is_complex_type(dtype) ? 1 : 2));
}

static ag_status find_vectors(const hybrid *w, schur_task task)
{
    ag_dtype dtype = w->form.h.operand.dtype;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(w->form.h.operand.at.buffer),
                                     BUFFER_ARGUMENT(w->solved.operand.at.buffer),
                                     VALUE_ARGUMENT(task)};
    TRY(eigen_launch_in_slices(w->context, (eigen_module){PART_GENERAL, dtype},
                               "general_substitute", task.n, (double)task.n * (double)task.n,
                               &task.first_group, arguments, ARRAY_LENGTH(arguments)));
    return matrices_multiply(w->context, 1, matrices_block(w->form.stack, 0, 0, task.n, task.n),
                             as_factor(w->solved, dtype), 0, as_factor(w->vectors, dtype));
}

static ag_status solve_large(const hybrid *w, const eigenproblem *p)
{
    schur_task task = describe_task(p, w->form.h);
    TRY(make_schur_form(w, p->a, &task));
    if (task.wants_vectors && task.status == AG_INFO_OK)
        TRY(find_vectors(w, task));

    void *vectors = vectors_buffer(p);
    void *entries = task.wants_vectors ? w->vectors.operand.at.buffer : vectors;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(w->form.h.operand.at.buffer),
                                     BUFFER_ARGUMENT(p->values.operand.at.buffer),
                                     BUFFER_ARGUMENT(vectors),
                                     BUFFER_ARGUMENT(p->info.operand.at.buffer),
                                     BUFFER_ARGUMENT(entries),
                                     BUFFER_ARGUMENT(w->rows.buffer),
                                     VALUE_ARGUMENT(task)};
    return eigen_launch(w->context, (eigen_module){PART_GENERAL, p->a.operand.dtype},
                        "general_finish", task.n, arguments, ARRAY_LENGTH(arguments));
}

static ag_status solve_each_large(workbench *bench, hybrid *w, const eigenproblem *p)
{
    matrices one = matrices_some(p->a, 0, 1);
    int64_t n = one.rows;
    TRY(condensed_acquire(bench, FORM_HESSENBERG, one, &w->hessenberg));
    TRY(schur_form_acquire(bench, one, is_wanted(p->right), &w->form));
    TRY(workbench_bytes(bench, n * sizeof(balanced_row), &w->rows));
    if (is_wanted(p->right)) {
        TRY(workbench_matrices(bench, p->right.operand.dtype, 1, n, n, &w->solved));
        TRY(workbench_matrices(bench, p->right.operand.dtype, 1, n, n, &w->vectors));
    }
    for (int64_t index = 0; index < p->a.batch; index++) {
        eigenproblem single = eigenproblem_some(*p, index, 1);
        TRY(solve_large(w, &single));
    }
    return AG_OK;
}

ag_status general_solve(workbench *bench, const eigenproblem *p)
{
    if (suits_threads(bench->context->info, p))
        return solve_small(bench, p);

    core->explain(bench->context, "iterating on the host");
    bool is_complex = is_complex_type(p->a.operand.dtype);
    size_t n = p->a.rows;
    hybrid w = {
        .context = bench->context,
        .steps = is_complex ? &complex_host_steps : &real_host_steps,
        .host_matrix = malloc(n * n * sizeof(double) * (is_complex ? 2 : 1)),
        .host_rows = malloc(n * sizeof *w.host_rows),
    };
    ag_status status =
        w.host_matrix && w.host_rows ? solve_each_large(bench, &w, p) : FAIL_NO_MEMORY();
    free(w.host_matrix);
    free(w.host_rows);
    return status;
}
