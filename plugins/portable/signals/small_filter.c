/* Convolution with a small filter: fits the job's axes to those of a small_filter_task. */
#include "modules.h"

static const convolve_axis NO_AXIS = {.a_extent = 1, .b_extent = 1, .out_extent = 1};

static bool is_unfiltered(convolve_axis axis)
{
    return axis.b_extent == 1 && axis.out_extent == axis.a_extent;
}

/* The job's axes that are left to place, from the last one back. */
typedef struct axis_list {
    const ag_convolve_job *job;
    int count;
} axis_list;

/* Neighbouring axes that the filter leaves alone count as one. The strides are not set. */
static convolve_axis take_axis(axis_list *left)
{
    const ag_convolve_job *job = left->job;
    convolve_axis axis = NO_AXIS;
    for (; left->count > 0; left->count--) {
        int d = left->count - 1;
        convolve_axis next = {.a_extent = job->a_shape[d],
                              .b_extent = job->b_shape[d],
                              .out_extent = job->shape[d],
                              .start = job->start[d]};
        if (axis.a_extent == 1 && axis.b_extent == 1)
            axis = next;
        else if (is_unfiltered(next) && is_unfiltered(axis))
            axis.a_extent = axis.out_extent = axis.a_extent * next.a_extent;
        else if (next.a_extent > 1 || next.b_extent > 1)
            break;
    }
    return axis;
}

/* A short unfiltered last axis, such as a picture's colours, joins the one before it. */
static convolve_axis take_x(axis_list *left, int64_t margin, int *spacing)
{
    convolve_axis last = take_axis(left);
    axis_list further = *left;
    convolve_axis x = take_axis(&further);
    *spacing = 1;
    if (!is_unfiltered(last) || last.a_extent > margin || x.b_extent - 1 > margin / last.a_extent)
        return last;
    *left = further;
    *spacing = (int)last.a_extent;
    x.a_extent *= *spacing;
    x.out_extent *= *spacing;
    x.start *= *spacing;
    return x;
}

/* False if the kernel's 32-bit positions could overflow. */
static bool narrow(convolve_axis axis, int64_t most, filter_axis *to)
{
    *to = (filter_axis){(int)axis.a_extent, (int)axis.b_extent, (int)axis.out_extent,
                        (int)axis.start};
    return axis.a_extent <= most && axis.out_extent <= most;
}

/* Returns the number of tiles, or 0 if the axes do not fit. */
static int64_t place_axes(const ag_convolve_job *job, int64_t tile_rows, small_filter_task *task)
{
    enum { MOST_EXTENT = 1 << 30, MOST_PITCH = 1 << 21 };
    axis_list left = {job, job->ndim};
    convolve_axis x = take_x(&left, FILTER_MARGIN(ag_type(job->dtype)->bytes), &task->spacing);
    axis_list without_y = left;
    convolve_axis y = take_axis(&left);
    int64_t x_tiles = divide_up(x.out_extent, FILTER_LANES),
            y_tiles = divide_up(y.out_extent, tile_rows);
    task->wraps =
        is_unfiltered(y) && (divide_up(x_tiles, tile_rows) * y.out_extent <= x_tiles * y_tiles ||
                             x.a_extent > MOST_PITCH);
    if (task->wraps) {
        left = without_y;
        y = NO_AXIS;
        x_tiles = divide_up(x_tiles, tile_rows);
        y_tiles = 1;
    }
    convolve_axis z = take_axis(&left), signals = take_axis(&left);
    if (left.count > 0 || !is_unfiltered(signals) ||
        !narrow(x, task->wraps ? MOST_EXTENT : MOST_PITCH, &task->x) ||
        !narrow(y, MOST_EXTENT, &task->y) || !narrow(z, MOST_EXTENT, &task->z))
        return 0;
    task->a_pitch = task->wraps ? FILTER_LANES : task->x.a_extent;
    task->out_pitch = task->wraps ? FILTER_LANES : task->x.out_extent;
    task->a_plane = x.a_extent * y.a_extent;
    task->out_plane = x.out_extent * y.out_extent;
    task->x_tiles = (int)x_tiles;
    task->y_tiles = (int)y_tiles;
    return x_tiles * y_tiles * z.out_extent * signals.out_extent;
}

ag_status convolve_small_filter(ag_context *context, const ag_convolve_job *job, ag_dtype dtype)
{
    enum { MOST_WASTE = 4 }; /* the tiles' room, over the outputs */
    int bytes = ag_type(dtype)->bytes;
    int64_t tile_rows =
        (int64_t)usual_group_size(context->info) / FILTER_LANES * FILTER_BAND_ROWS(bytes);
    int64_t taps = shape_size(job->ndim, job->b_shape);
    if (tile_rows == 0 || taps > FILTER_MOST_TAPS || job->repairs)
        return AG_DECLINED;
    small_filter_task task = {
        .a_offset = job->a.offset, .b_offset = job->b.offset, .out_offset = job->output.offset};
    int64_t tiles = place_axes(job, tile_rows, &task), tile_size = tile_rows * FILTER_LANES;
    int64_t margin = (int64_t)(task.x.b_extent - 1) * task.spacing;
    if (tiles == 0 || tiles > INT32_MAX ||
        tiles / MOST_WASTE > shape_size(job->ndim, job->shape) / tile_size ||
        margin > FILTER_MARGIN(bytes) || task.y.b_extent > FILTER_MOST_ROWS(bytes))
        return AG_DECLINED;
    while (1 << task.margin_bits < margin)
        task.margin_bits++;
    return signals_launch_in_slices(
        context, dtype, "filter_tiles", tiles, (double)(tile_size * taps), &task.first_tile,
        ARGUMENTS(BUFFER_ARGUMENT(job->a.buffer), BUFFER_ARGUMENT(job->b.buffer),
                  BUFFER_ARGUMENT(job->output.buffer), VALUE_ARGUMENT(task)));
}
