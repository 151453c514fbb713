/* Planning elementwise work that has no reduction. */
#include "form.h"

#include "plugins/portable/families.h"

#include <stdlib.h>

enum {
    ELEMENTS_A_THREAD = 8,
    LARGE_TILE = 64,
    SMALL_TILE = 32,
    SHORTEST_TILED_AXIS = 12, /* below this most of a tile would be empty */
    TILE_BYTES = 20 << 10,    /* for a group's tiles, so that many groups fit a compute unit */
};

static ag_status run_flat(ag_context *context, const ag_elementwise_job *job)
{
    kernel_form form;
    int copies = form_copies(job);
    form_begin(&form, context->info, job, LAYOUT_MAP);
    form_widen(&form, job, job->ndim - 1, copies);
    int chunks = (int)min_i64(copies, ELEMENTS_A_THREAD) / form.width;
    form.chunks = max_i64(1, min_i64(chunks, form.width > 1 ? 2 : 4));

    planned_job plan = {job, &form, {.outputs = form_steps(&form, job, 0, job->ndim)}, NULL};
    plan.work.groups = divide_up(plan.work.outputs, form.group_size * form.chunks);
    return run_planned(context, &plan);
}

static bool runs_down(const ag_elementwise_job *job, const ag_operand *x, int axis)
{
    return x->at.buffer && llabs(x->strides[axis]) == 1 && llabs(x->strides[job->ndim - 1]) > 1;
}

/* The axis along which some input is contiguous while the output is not, or -1. */
static int transposed_axis(const ag_elementwise_job *job)
{
    if (job->shape[job->ndim - 1] < SHORTEST_TILED_AXIS)
        return -1;
    for (int d = job->ndim - 2; d >= 0; d--)
        for (int i = 0; i < job->input_count; i++)
            if (job->shape[d] >= SHORTEST_TILED_AXIS && runs_down(job, &job->inputs[i], d))
                return d;
    return -1;
}

static void swap(int64_t *values, int i, int j)
{
    int64_t held = values[i];
    values[i] = values[j];
    values[j] = held;
}

/* Marks the inputs that go through tiles of this side. False if some do not fit. */
static bool assign_tiles(kernel_form *form, const ag_elementwise_job *job, int side, int64_t room)
{
    bool all_fit = true;
    form->tile = side;
    for (int i = 0; i < job->input_count; i++) {
        if (!runs_down(job, &job->inputs[i], job->ndim - 2))
            continue;
        int64_t bytes = (int64_t)side * (side + 1) * ag_type(job->inputs[i].dtype)->bytes;
        form->accesses[i + 1] = bytes <= room ? ACCESS_TILED : ACCESS_STRIDED;
        all_fit &= bytes <= room;
        room -= bytes <= room ? bytes : 0;
    }
    return all_fit;
}

static ag_status run_tiled(ag_context *context, const ag_elementwise_job *given, int axis)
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
    int64_t room = context->info->local_memory_bytes;
    bool is_large = min_i64(job.shape[rows], job.shape[rows + 1]) >= 4 * LARGE_TILE;
    if (!is_large || !assign_tiles(&form, &job, LARGE_TILE, min_i64(room, TILE_BYTES)))
        assign_tiles(&form, &job, SMALL_TILE, room);
    int elements = form.tile * form.tile / form.group_size;
    form.chunks = min_i64(min_i64(form_copies(&job), ELEMENTS_A_THREAD), elements);

    planned_job plan = {&job, &form, {.groups = form_steps(&form, &job, 0, job.ndim)}, NULL};
    return run_planned(context, &plan);
}

ag_status portable_elementwise(ag_context *context, const ag_elementwise_job *job)
{
    if (job->reduction)
        return run_reduction(context, job);
    int axis = transposed_axis(job);
    bool tiles = axis >= 0 && usual_group_size(context->info) >= LARGE_TILE;
    return tiles ? run_tiled(context, job, axis) : run_flat(context, job);
}
