/* Launches Jacobi's method, with as many matrices to a group as its memory holds. */
#include "core/shared/cost.h"
#include "solvers.h"

enum {
    /* One thread works along a whole column, and one completes the left singular vectors. Beyond
     * these a QR factorisation does that work better. */
    MAX_ROWS = 64,
    MAX_COMPLETED_ROWS = 16,
    USUAL_SWEEPS = 10,
    OTHER_LOCAL_BYTES = 512, /* that the kernel declares beside its matrices */
};

static jacobi_task describe_task(const ag_device *device, const eigenproblem *p)
{
    jacobi_task task = {
        .a = view_of(p->upper ? matrices_transposed(p->a) : p->a),
        .values = view_of(p->values),
        .left = view_of(p->left),
        .right = view_of(p->right),
        .info = view_of(p->info),
        .batch = p->a.batch,
        .m = p->a.rows,
        .n = p->a.columns,
        .left_columns = is_wanted(p->left) ? p->left.columns : 0,
        .wants_right = is_wanted(p->right),
        .is_hermitian = p->routine == AG_ROUTINE_EIGH,
        .is_conjugated = p->upper,
    };
    /* Odd strides keep neighbouring threads in different banks. */
    task.pitch = max_i64(task.n, task.left_columns) | 1;
    task.team_size = (task.n + (task.m + task.wants_right * task.n) * task.pitch) | 1;

    uint32_t threads = eigen_group_size(device, PART_JACOBI);
    task.lanes = task.n < 2 || task.n / 2 > threads ? 1 : task.n / 2;
    task.teams = min_i64(threads / task.lanes,
                         JACOBI_LOCAL_BYTES / ag_type(p->a.operand.dtype)->bytes / task.team_size);
    return task;
}

bool jacobi_fits(const ag_device *device, const eigenproblem *p)
{
    bool is_host = device->dialect == AG_DIALECT_HOST;
    bool completes = is_wanted(p->left) && p->left.columns > p->a.columns;
    return p->a.rows <= (completes ? MAX_COMPLETED_ROWS : MAX_ROWS) &&
           (is_host || device->local_memory_bytes >= JACOBI_LOCAL_BYTES + OTHER_LOCAL_BYTES) &&
           describe_task(device, p).teams > 0;
}

ag_status jacobi_solve(ag_context *context, const eigenproblem *p)
{
    jacobi_task task = describe_task(context->info, p);
    void *info = p->info.operand.at.buffer;
    void *left = task.left_columns ? p->left.operand.at.buffer : info;
    void *right = task.wants_right ? p->right.operand.at.buffer : info;
    const ag_argument arguments[] = {BUFFER_ARGUMENT(p->a.operand.at.buffer),
                                     BUFFER_ARGUMENT(p->values.operand.at.buffer),
                                     BUFFER_ARGUMENT(left),
                                     BUFFER_ARGUMENT(right),
                                     BUFFER_ARGUMENT(info),
                                     VALUE_ARGUMENT(task)};
    int64_t groups = divide_up(task.batch, task.teams);
    /* In a sweep a lane meets each column, and each term there is also read and written. */
    double terms = (double)USUAL_SWEEPS * task.n * (task.m + task.n) * 4 * LOAD_COST;
    return eigen_launch_in_slices(context, (eigen_module){PART_JACOBI, p->a.operand.dtype},
                                  "eigen_jacobi",
                                  groups * eigen_group_size(context->info, PART_JACOBI), terms,
                                  &task.first_group, arguments, ARRAY_LENGTH(arguments));
}
