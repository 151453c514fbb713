/* Planning the kernel for many products of small matrices. */
#include "plan.h"
#include "plugins/common/operands.h"

enum {
    MAX_SIDE = 32,
    MIN_BATCH = 32,
    MAX_SPREAD = 4, /* the memory that an input may lie in, as a multiple of its size */
    MIN_GROUP = 64,
};

/* The elements from a matrix's first to its last; 0 if its batch cannot be read as one stretch. */
static int64_t extent_of(const matmul_matrix *x, int64_t rows, int64_t columns)
{
    int64_t extent = (rows - 1) * x->row + (columns - 1) * x->column + 1;
    bool is_forward =
        x->batch[0] >= 0 && (x->row >= 0 || rows == 1) && (x->column >= 0 || columns == 1);
    return is_forward && max_i64(extent, x->batch[0]) <= MAX_SPREAD * rows * columns ? extent : 0;
}

/* The products whose operands fit in local memory, and whose patches have a thread each. */
static int64_t count_slots(const matmul_plan *plan)
{
    const matmul_task *task = &plan->task;
    int64_t a = extent_of(&task->a, task->m, task->k), b = extent_of(&task->b, task->k, task->n);
    int64_t c = task->m * task->n;
    /* Each stretch may start and end within a packet. */
    int64_t room = (MATMUL_SMALL_BYTES - 3 * PACKET_BYTES) / matmul_sum_bytes(plan->form.dtype);
    if (!a || !b || a + b > room || extent_of(&task->c, task->m, task->n) != c ||
        task->c.batch[0] != c)
        return 0;
    int64_t patches =
        divide_up(task->m, MATMUL_SMALL_PATCH) * divide_up(task->n, MATMUL_SMALL_PATCH);
    int64_t inputs = 1 + (room - a - b) / max_i64(task->a.batch[0] + task->b.batch[0], 1);
    int64_t slots = min_i64(min_i64(inputs, room / c), plan->group_size / patches);

    /* Units that start on whole cache lines share none. */
    enum { LINE = 32 };
    return slots > 2 * LINE ? slots / LINE * LINE : slots;
}

bool plan_small(matmul_plan *plan)
{
    matmul_task *task = &plan->task;
    int64_t side = max_i64(max_i64(task->m, task->n), task->k);
    if (task->batch_ndim != 1 || task->batches < MIN_BATCH ||
        side > (plan->on_host ? MATMUL_HOST_SMALL : MAX_SIDE))
        return false;
    if (!plan->on_host && (plan->group_size < MIN_GROUP ||
                           plan->device->local_memory_bytes < MATMUL_SMALL_BYTES * 9 / 8))
        return false;
    int64_t slots = plan->on_host ? 1 : count_slots(plan);
    if (slots == 0 || (!plan->on_host && task->batches / slots >= INT32_MAX / plan->group_size))
        return false;
    plan->kernel = "matmul_small";
    plan->units = divide_up(task->batches, slots);
    task->slots = slots;
    task->splits = 1;
    task->split_depth = task->k;
    return true;
}
