/* Planning elementwise work whose inputs are transposed, and so go through tiles. */
#include "form.h"

#include <stdlib.h>

enum {
    TILE_BYTES = 20 << 10, /* for a group's tiles, so that many groups fit a compute unit */
    TILE_CHUNK_BYTES = 8,  /* of elements that are narrower than a word */
    MOST_TILE_CHUNKS = 8,
    MOST_TILE_PASSES = 16,
    USUAL_TILE_SIDE = 32,
    TILES_A_SIDE = 4,        /* a tile grows only while so many fit, since the last is part empty */
    SHORTEST_TILED_ROW = 12, /* below this most of a tile would be empty */
    CACHED_ROW = 32,         /* a cache can transpose into rows that are no longer... */
    CACHED_MATRIX = 1 << 14, /* ...and the matrices of a batch that are no larger */
};

static bool runs_down(const ag_elementwise_job *job, const ag_operand *x, int axis)
{
    return x->at.buffer && llabs(x->strides[axis]) == 1 && llabs(x->strides[job->ndim - 1]) > 1;
}

static bool repays_tiles(const ag_elementwise_job *job, int axis, int group_size)
{
    int64_t rows = job->shape[axis], columns = job->shape[job->ndim - 1];
    int64_t distance = shape_size(job->ndim - axis - 1, job->shape + axis + 1);
    if (distance <= CACHED_ROW || (axis > 0 && rows * distance <= CACHED_MATRIX))
        return false;
    return columns >= (rows < SHORTEST_TILED_ROW ? TILES_A_SIDE * group_size : SHORTEST_TILED_ROW);
}

int transposed_axis(const ag_elementwise_job *job, const ag_device *device)
{
    for (int d = job->ndim - 2; d >= 0; d--)
        for (int i = 0; i < job->input_count; i++)
            if (runs_down(job, &job->inputs[i], d) && usual_group_size(device) >= USUAL_TILE_SIDE &&
                repays_tiles(job, d, (int)usual_group_size(device)))
                return d;
    return -1;
}

static void swap(int64_t *values, int i, int j)
{
    int64_t held = values[i];
    values[i] = values[j];
    values[j] = held;
}

/* Marks the inputs that go through tiles, while they fit, and sums the sizes of their types. */
static int assign_tiles(kernel_form *form, const ag_elementwise_job *job, const ag_device *device)
{
    int64_t room = device->local_memory_bytes / (USUAL_TILE_SIDE * (USUAL_TILE_SIDE + 1));
    int bytes = 0;
    for (int i = 0; i < job->input_count; i++) {
        int more = ag_type(job->inputs[i].dtype)->bytes;
        if (runs_down(job, &job->inputs[i], job->ndim - 2) && bytes + more <= room) {
            form->accesses[i + 1] = ACCESS_TILED;
            bytes += more;
        }
    }
    return bytes;
}

static void shape_tiles(kernel_form *form, const ag_elementwise_job *job, int64_t room)
{
    int64_t rows = USUAL_TILE_SIDE, columns = USUAL_TILE_SIDE;
    const int64_t *extents = job->shape + job->ndim - 2;
    while (extents[0] < SHORTEST_TILED_ROW && rows >= 2 * extents[0])
        rows /= 2;
    columns = max_i64(columns, form->group_size * form->width / rows);
    int64_t most_elements = MOST_TILE_PASSES * form->group_size * form->width;
    while (2 * rows * columns <= most_elements && 2 * (rows + 1) * columns <= room) {
        bool can_widen = extents[1] >= 2 * columns * TILES_A_SIDE;
        bool can_deepen = extents[0] >= 2 * rows * TILES_A_SIDE;
        if (can_widen && (columns <= rows || !can_deepen))
            columns *= 2;
        else if (can_deepen)
            rows *= 2;
        else
            break;
    }
    form->tile_rows = rows;
    form->tile_columns = columns;
}

static bool tiles_hold_chunks(const kernel_form *form, const ag_elementwise_job *job, int width)
{
    int down = job->ndim - 2, along = job->ndim - 1;
    for (int i = 0; i < job->input_count; i++)
        if (form->accesses[i + 1] == ACCESS_TILED &&
            !has_aligned_rows(job, &job->inputs[i], down, width))
            return false;
    return has_aligned_rows(job, &job->output, along, width) &&
           ((job->shape[down] | job->shape[along]) & (width - 1)) == 0;
}

static void choose_tiles(kernel_form *form, const ag_elementwise_job *job, const ag_device *device)
{
    int bytes = (int)max_i64(1, assign_tiles(form, job, device)), copies = form_copies(job);
    int64_t room = min_i64(device->local_memory_bytes, TILE_BYTES) / bytes;
    int widest = traffic_along(job, job->ndim - 2).widest_bytes;
    int width = widest < WORD_BYTES ? (int)min_i64(copies, TILE_CHUNK_BYTES / widest) : 1;
    while (width > 1 &&
           (2 * form->group_size * width > room || !tiles_hold_chunks(form, job, width)))
        width /= 2;
    form_widen(form, job, job->ndim - 1, width);
    shape_tiles(form, job, room);
    int passes = form->tile_rows * form->tile_columns / (form->group_size * width);
    form->chunks = min_i64(min_i64(copies / width, MOST_TILE_CHUNKS), passes);
}

ag_status run_tiled(ag_context *context, const ag_elementwise_job *given, int axis)
{
    ag_elementwise_job job = *given;
    ag_operand inputs[AG_MAX_INPUTS];
    int rows = job.ndim - 2;
    swap(job.shape, axis, rows);
    swap(job.output.strides, axis, rows);
    for (int i = 0; i < job.input_count; i++) {
        inputs[i] = given->inputs[i];
        swap(inputs[i].strides, axis, rows);
    }
    job.inputs = inputs;

    kernel_form form;
    form_begin(&form, context->info, &job, LAYOUT_TILED);
    choose_tiles(&form, &job, context->info);
    planned_job plan = {&job, &form, {.groups = form_steps(&form, &job, 0, job.ndim)}, NULL, 0};
    return run_planned(context, &plan);
}
