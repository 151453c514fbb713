/* Direct convolution: cuts the job into tiles, steps and slices, as convolve_task describes, unless
 * its filter is small. */
#include "modules.h"

_Static_assert(CONVOLVE_AXES == AG_MAX_DIMS, "a task holds every axis");

typedef struct convolution {
    ag_context *context;
    const ag_convolve_job *job;
    ag_dtype dtype; /* of the module */
    bool on_host;
    int sums; /* of a lane */
    convolve_task task;
    double item_terms;
    ag_address scanned; /* any buffer, unless the job repairs */
    scratches scratch;
} convolution;

/* Lists the axes from the last one back. A short one, such as a picture's colours, would leave a
 * tile nearly empty, so those follow the others. Axes of one position are left out, or added to
 * make up two. */
static void list_axes(const ag_convolve_job *job, convolve_task *task)
{
    enum { SHORT_AXIS = 16 };
    for (int takes_short = 0; takes_short < 2; takes_short++) {
        int64_t a_stride = 1, b_stride = 1, out_stride = 1;
        for (int d = job->ndim - 1; d >= 0; d--) {
            int64_t m = job->a_shape[d], n = job->b_shape[d];
            if (m + n > 2 && (m + n < SHORT_AXIS) == takes_short)
                task->axes[task->ndim++] = (convolve_axis){
                    m, n, job->shape[d], job->start[d], a_stride, b_stride, out_stride};
            a_stride *= m;
            b_stride *= n;
            out_stride *= job->shape[d];
        }
    }
    while (task->ndim < 2)
        task->axes[task->ndim++] = (convolve_axis){.a_extent = 1, .b_extent = 1, .out_extent = 1};
    task->outputs = shape_size(job->ndim, job->shape);
    task->outer_outputs = task->outer_taps = 1;
    for (int d = 2; d < task->ndim; d++) {
        task->outer_outputs *= task->axes[d].out_extent;
        task->outer_taps *= task->axes[d].b_extent;
    }
}

/* The exponent of the least power of two that is not below `count`, or else `most`. */
static int bits_for(int64_t count, int most)
{
    int bits = 0;
    while (bits < most && (int64_t)1 << bits < count)
        bits++;
    return bits;
}

/* Returns the number of teams. Where taps have several rows, a tall tile shares more of them. */
static int choose_tile(convolution *v)
{
    enum { TALL_TILE_X_BITS = 3, HOST_TALL_TILE_X_BITS = 2 };
    convolve_task *task = &v->task;
    const convolve_axis *x = &task->axes[0], *y = &task->axes[1];
    int bits = bits_for(v->on_host ? CONVOLVE_HOST_LANES : usual_group_size(v->context->info), 30);
    int most_x_bits = bits;
    if (y->b_extent > 1)
        most_x_bits = (int)max_i64(bits - bits_for(y->out_extent, bits),
                                   v->on_host ? HOST_TALL_TILE_X_BITS : TALL_TILE_X_BITS);
    task->x_bits = bits_for(divide_up(x->out_extent, v->sums), (int)min_i64(bits, most_x_bits));
    task->y_bits = bits_for(y->out_extent, bits - task->x_bits);
    task->x_tiles = divide_up(x->out_extent, v->sums << task->x_bits);
    return v->on_host ? 1 : 1 << (bits - task->x_bits - task->y_bits);
}

/* Where the threads that run together span several rows of the window, an odd multiple of a row's
 * lanes keeps them in different banks of group-local memory. */
static int choose_pitch(const convolution *v)
{
    enum { BANKS = 32 };
    int lanes = 1 << v->task.x_bits, columns = lanes * v->sums + v->task.x_taps - 1;
    bool spans_rows = !v->on_host && v->task.y_bits > 0 && lanes < BANKS;
    return spans_rows ? (int)(divide_up(columns, lanes) | 1) * lanes : columns;
}

/* Takes as many taps for a step as fit in group-local memory with their window. Teams take an odd
 * number each, again for the banks. */
static void choose_step(convolution *v, int teams)
{
    enum { MOST_TAPS = 1024, MOST_TAPS_OF_MANY_ROWS = 64 };
    convolve_task *task = &v->task;
    const convolve_axis *x = &task->axes[0], *y = &task->axes[1];
    int cells = CONVOLVE_STAGED_BYTES / ag_type(v->dtype)->bytes, rows = 1 << task->y_bits;
    int most = y->b_extent > 1 && rows > 1 ? MOST_TAPS_OF_MANY_ROWS : MOST_TAPS;
    for (int fitting_rows = 0; fitting_rows < 1; most /= 2) {
        task->team_taps = (int)min_i64(divide_up(x->b_extent, teams), most - (teams > 1));
        task->team_taps |= teams > 1;
        task->x_taps = (int)min_i64((int64_t)task->team_taps * teams, x->b_extent);
        task->pitch = choose_pitch(v);
        fitting_rows = (cells - (rows - 1) * task->pitch) / (task->pitch + task->x_taps);
        task->y_taps = (int)min_i64(fitting_rows, y->b_extent);
    }
    task->window_cells = (rows + task->y_taps - 1) * task->pitch;
}

/* Few tiles with many steps are sliced, to fill a device. The slices do not depend on the number of
 * its threads, so neither do the sums. */
static void share_out(convolution *v)
{
    enum { ENOUGH_ITEMS = 1024, HOST_ENOUGH_ITEMS = 256, HOST_STEPS_PER_SLICE = 16 };
    enum { HOST_TERMS_PER_ADDITION = 16, MOST_GROUPS = 1 << 22 };
    convolve_task *task = &v->task;
    const convolve_axis *x = &task->axes[0], *y = &task->axes[1];
    int64_t tiles =
        task->x_tiles * divide_up(y->out_extent, 1 << task->y_bits) * task->outer_outputs;
    int64_t steps = divide_up(x->b_extent, task->x_taps) * divide_up(y->b_extent, task->y_taps) *
                    task->outer_taps;
    task->slices = v->on_host ? min_i64(HOST_ENOUGH_ITEMS / tiles, steps / HOST_STEPS_PER_SLICE)
                              : min_i64(ENOUGH_ITEMS / tiles, steps);
    task->slices = max_i64(task->slices, 1);
    int64_t terms = shape_size(v->job->ndim, v->job->b_shape) / task->slices;
    int64_t tile_size = v->sums << (task->x_bits + task->y_bits);
    int64_t work = tile_size * (2 + terms / HOST_TERMS_PER_ADDITION);
    v->item_terms = (double)tile_size * (double)terms;
    task->items = items_of(v->context->info, tiles * task->slices, work);
    task->items.batch =
        max_i64(v->on_host ? task->items.batch : 1, divide_up(task->items.count, MOST_GROUPS));
}

static ag_status launch(const convolution *v, const char *kernel, item_range items,
                        int argument_count, const ag_argument *arguments)
{
    return signals_launch(v->context, v->dtype, kernel, items, argument_count, arguments);
}

/* Marks the runs of both inputs and of the estimate, one after the other, and scans the marks. */
static ag_status find_nonfinite(convolution *v)
{
    const ag_convolve_job *job = v->job;
    const ag_address arrays[] = {job->a, job->b, job->output};
    const int64_t lengths[] = {shape_size(job->ndim, job->a_shape),
                               shape_size(job->ndim, job->b_shape), v->task.outputs};
    int64_t first_runs[4] = {0}, per_run = CONVOLVE_MARKS_PER_RUN(v->on_host);
    for (int i = 0; i < 3; i++)
        first_runs[i + 1] = first_runs[i] + divide_up(lengths[i], CONVOLVE_RUN);
    v->task.runs = (repair_runs){first_runs[1], first_runs[2], first_runs[3]};
    int64_t marks = v->task.runs.end * per_run;
    TRY(scratches_add(v->context, &v->scratch, marks * ag_type(AG_U32)->bytes, &v->scanned));
    for (int i = 0; i < 3; i++) {
        int64_t count = (first_runs[i + 1] - first_runs[i]) * per_run;
        const marking_task task = {items_of(v->context->info, count, CONVOLVE_RUN),
                                   arrays[i].offset, lengths[i], first_runs[i]};
        TRY(launch(v, "mark_nonfinite", task.items,
                   ARGUMENTS(BUFFER_ARGUMENT(arrays[i].buffer), BUFFER_ARGUMENT(v->scanned.buffer),
                             VALUE_ARGUMENT(task))));
    }
    const ag_scan_job scan = {sizeof scan, AG_REDUCE_ADD, AG_U32,    1, marks,
                              1,           v->scanned,    v->scanned};
    return portable_scan(v->context, &scan);
}

/* Each launch adds up to FAN_IN slices into one, in place until the last. */
static ag_status join_slices(const convolution *v, ag_address slices)
{
    enum { FAN_IN = 32 };
    for (int64_t count = v->task.slices, left; count > 1; count = left) {
        left = divide_up(count, FAN_IN);
        ag_address to = left == 1 ? v->job->output : slices;
        const joining_task task = {items_of(v->context->info, left * v->task.outputs, count / left),
                                   v->task.runs, to.offset, count * v->task.outputs, left == 1};
        TRY(launch(v, "join_slices", task.items,
                   ARGUMENTS(BUFFER_ARGUMENT(slices.buffer), BUFFER_ARGUMENT(to.buffer),
                             BUFFER_ARGUMENT(v->scanned.buffer), VALUE_ARGUMENT(task))));
    }
    return AG_OK;
}

static ag_status run_in_tiles(convolution *v)
{
    const ag_convolve_job *job = v->job;
    convolve_task *task = &v->task;
    ag_address sums = job->output;
    if (task->slices > 1)
        TRY(scratches_add(v->context, &v->scratch,
                          task->slices * task->outputs * ag_type(v->dtype)->bytes, &sums));
    if (job->repairs)
        TRY(find_nonfinite(v));
    task->out_offset = sums.offset;
    TRY(signals_launch_in_slices(
        v->context, v->dtype, "convolve", divide_up(task->items.count, task->items.batch),
        v->item_terms * (double)task->items.batch, &task->first_group,
        ARGUMENTS(BUFFER_ARGUMENT(job->a.buffer), BUFFER_ARGUMENT(job->b.buffer),
                  BUFFER_ARGUMENT(sums.buffer), BUFFER_ARGUMENT(v->scanned.buffer),
                  VALUE_ARGUMENT(*task))));
    return join_slices(v, sums);
}

ag_status portable_convolve(ag_context *context, const ag_convolve_job *job)
{
    const ag_type_info *type = ag_type(job->dtype);
    bool on_host = context->info->dialect == AG_DIALECT_HOST;
    convolution v = {
        .context = context,
        .job = job,
        .dtype = type->kind == 'i' ? unsigned_of(type->bytes) : job->dtype,
        .on_host = on_host,
        .sums = CONVOLVE_SUMS(on_host, type->bytes),
        .task = {.a_offset = job->a.offset, .b_offset = job->b.offset},
        .scanned = job->b,
    };
    ag_status status = convolve_small_filter(context, job, v.dtype);
    if (status != AG_DECLINED)
        return status;
    list_axes(job, &v.task);
    choose_step(&v, choose_tile(&v));
    share_out(&v);
    return scratches_release(context, &v.scratch, run_in_tiles(&v));
}
