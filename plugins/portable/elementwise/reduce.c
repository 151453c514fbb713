/* Planning a reduction so that it fills the device, whichever axes it runs along. The plan depends
 * on the job and the device alone, so every run gives the same bits. */
#include "bytecode.h"

#include <stdlib.h>

enum {
    CHUNKS_A_ROUND = 4,
    USUAL_ROUNDS = 4,         /* of a thread, to repay the tree at the end */
    MOST_ROUNDS = 32,         /* bounds the chain of roundings in one total */
    UNSPLIT_ROUNDS = 8,       /* fewer do not repay a second launch */
    SECTOR_LANES = 8,         /* so many chunks make a full memory transaction */
    GROUPS_A_UNIT = 32,       /* several waves, so that no compute unit idles at the end */
    GROUPS_A_UNIT_ACROSS = 8, /* fewer, since each writes a whole row of partial results */
    CACHED_CHUNKS = 1 << 18,  /* a job this small waits on latency, not on memory */
    TREE_BYTES_A_THREAD = 64,
    PARTIAL_PADDING = 16, /* as in ag_write_partial */
};

static int64_t distance_in_memory(const ag_elementwise_job *job, int axis)
{
    int64_t distance = 0;
    for (int i = 0; i < job->input_count; i++)
        if (job->inputs[i].at.buffer)
            distance += llabs(job->inputs[i].strides[axis]);
    return distance;
}

static void choose_form(kernel_form *form, const ag_device *device, const ag_elementwise_job *job)
{
    int last = job->ndim - 1, last_kept = last - job->reduced_ndim;
    bool across = last_kept == last || (last_kept >= 0 && distance_in_memory(job, last_kept) <
                                                              distance_in_memory(job, last));
    form_begin(form, device, job, across ? LAYOUT_ACROSS : LAYOUT_ALONG);

    int copies = form_copies(job), value_bytes = ag_type(reduced_type(job))->bytes;
    int total_bytes =
        finds_position(job->reduction) ? 2 * (int)max_i64(value_bytes, 8) : value_bytes;
    int most_width = min_i64(copies, TREE_BYTES_A_THREAD / total_bytes);
    if (order_matters(job)) {
        /* No wider than the bytecode can follow. */
        interpreter machine = interpreter_for(device, form);
        most_width = min_i64(most_width, interpreter_lanes(&machine));
    }
    form_widen(form, job, across ? last_kept : last, most_width);
    bool is_short = form_steps(form, job, form->kept_ndim, job->ndim) <= CHUNKS_A_ROUND / 2;
    form->chunks = min_i64(copies / form->width, is_short ? CHUNKS_A_ROUND / 2 : CHUNKS_A_ROUND);
}

/* The threads that share an output. */
static int64_t choose_lanes(const kernel_form *form, const ag_device *device,
                            const work_split *work)
{
    bool across = form->layout == LAYOUT_ACROSS;
    bool is_cached = work->outputs * work->items <= CACHED_CHUNKS;
    int64_t lanes = 1, group = form->group_size, round = form->chunks;
    for (; lanes < group && lanes * round < work->items; lanes *= 2) {
        int64_t seats = group / lanes;
        bool has_empty_seats = seats >= 2 * work->outputs;
        bool is_long = work->items >= 2 * lanes * round * USUAL_ROUNDS;
        bool units_idle = divide_up(work->outputs, seats) < device->compute_units;
        bool wants_more =
            across ? (is_long && seats > 4 * SECTOR_LANES) || (is_cached && units_idle && seats > 2)
                   : is_long || units_idle || lanes < SECTOR_LANES;
        if (!has_empty_seats && !wants_more)
            break;
    }
    return lanes;
}

static work_split split_work(const kernel_form *form, const ag_device *device,
                             const ag_elementwise_job *job)
{
    work_split work = {
        .outputs = form_steps(form, job, 0, form->kept_ndim),
        .items = form_steps(form, job, form->kept_ndim, job->ndim),
    };
    int64_t lanes = choose_lanes(form, device, &work), round = lanes * form->chunks;
    int64_t blocks = divide_up(work.outputs, form->group_size / lanes);
    int64_t rounds = divide_up(work.items, round);
    if (rounds > UNSPLIT_ROUNDS) {
        int64_t groups_a_unit =
            form->layout == LAYOUT_ACROSS ? GROUPS_A_UNIT_ACROSS : GROUPS_A_UNIT;
        int64_t wanted_splits = max_i64(1, device->compute_units * groups_a_unit / blocks);
        rounds = min_i64(max_i64(divide_up(rounds, wanted_splits), 2), MOST_ROUNDS);
    }
    work.lane_bits = __builtin_ctzll(lanes);
    work.items_per_split = rounds * round;
    work.splits = divide_up(work.items, work.items_per_split);
    work.groups = blocks * work.splits;
    return work;
}

/* Acquires the memory for a split reduction's values and positions. */
static ag_status place_partials(ag_context *context, const planned_job *plan, ag_operand *partials,
                                ag_scratch **scratch)
{
    const ag_elementwise_job *job = plan->job;
    int kept = plan->form->kept_ndim;
    int64_t results = shape_size(kept, job->shape);
    int64_t padded_splits = divide_up(plan->work.splits, PARTIAL_PADDING) * PARTIAL_PADDING;
    int64_t count = results * padded_splits,
            value_bytes = count * ag_type(reduced_type(job))->bytes;
    int64_t position_bytes = finds_position(job->reduction) ? count * (int64_t)sizeof(int64_t) : 0;
    TRY(host->scratch_acquire(context, value_bytes + position_bytes, scratch));

    bool across = plan->form->layout == LAYOUT_ACROSS;
    partials[0] = operand_contiguous((ag_address){(*scratch)->buffer, 0}, reduced_type(job), kept,
                                     job->shape);
    for (int d = 0; d < kept && !across; d++)
        partials[0].strides[d] *= padded_splits;
    partials[0].strides[kept] = across ? results : 1;
    partials[1] = partials[0];
    partials[1].dtype = AG_I64;
    partials[1].at.offset = value_bytes;
    return AG_OK;
}

/* The same reduction again, over what the groups of the first wrote. */
static ag_status reduce_partials(ag_context *context, const planned_job *first)
{
    const ag_node value = {AG_OP_INPUT, reduced_type(first->job), {0}};
    ag_elementwise_job job = *first->job;
    job.ndim = first->form->kept_ndim + 1;
    job.reduced_ndim = 1;
    job.shape[job.ndim - 1] = first->work.splits;
    job.inputs = first->partials;
    job.input_count = finds_position(job.reduction) ? 2 : 1;
    job.map = (ag_program){&value, 1};
    return run_reduction(context, &job);
}

ag_status run_reduction(ag_context *context, const ag_elementwise_job *job)
{
    kernel_form form;
    choose_form(&form, context->info, job);
    planned_job plan = {job, &form, split_work(&form, context->info, job), NULL};
    if (plan.work.splits == 1)
        return run_planned(context, &plan);

    ag_operand partials[2];
    ag_scratch *scratch;
    TRY(place_partials(context, &plan, partials, &scratch));
    plan.partials = partials;
    ag_status status = run_planned(context, &plan);
    if (status == AG_OK)
        status = reduce_partials(context, &plan);
    host->scratch_release(context, scratch);
    return status;
}
