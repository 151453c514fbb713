/* Planning a reduction so that it fills the device, whichever axes it runs along. The plan depends
 * on the job and the device alone, so every run gives the same bits. */
#include "bytecode.h"

#include <stdlib.h>

enum {
    BYTES_A_ROUND = 128, /* of all inputs: fewer in flight leave the memory idle */
    MOST_CHUNKS = 16,
    FEW_CHUNKS = 4, /* in a round of a small job, which is then quicker to compile */
    MOST_SETS = 4,
    MOST_SINGLE_LOADS = 4,   /* for a chunk that cannot be read at once */
    RAGGED_ROW_CHUNKS = 512, /* so that few threads have the slow end of a row */

    CHUNKS_A_LANE = 3,         /* if wide: with more, neighbouring threads read too far apart */
    SECTOR_LANES = 8,          /* so many chunks make a full memory transaction */
    SHORT_RUN_BYTES = 64,      /* less wastes part of one */
    NEIGHBOURS = 128,          /* threads that should read one run of memory */
    USUAL_ROUNDS = 2,          /* of a thread, to repay the tree at the end */
    MOST_ROUNDS = 32,          /* bounds the chain of roundings in one total */
    UNSPLIT_ROUNDS = 8,        /* fewer do not repay a second launch */
    LAST_GROUP_ROUNDS = 4,     /* more do repay one */
    GROUPS_A_WAVE = 4,         /* for each compute unit, which can hold so many at once */
    GROUPS_IN_WAVES = 32,      /* otherwise so many that no compute unit idles long at the end */
    CACHED_CHUNKS = 1 << 18,   /* a job this small waits on latency, not on memory */
    STREAMED_CHUNKS = 1 << 22, /* more than any cache holds */
    TREE_BYTES_A_THREAD = 64,
};

static int64_t distance_in_memory(const ag_elementwise_job *job, int axis)
{
    int64_t distance = 0;
    for (int i = 0; i < job->input_count; i++)
        if (job->inputs[i].at.buffer)
            distance += llabs(job->inputs[i].strides[axis]);
    return distance;
}

/* Threads lie along the axis that is closest in memory. A reduced one that is too short for a
 * memory transaction leaves the choice to the next. */
static layout choose_layout(const ag_elementwise_job *job)
{
    int reduced = job->ndim - 1, kept = reduced - job->reduced_ndim;
    if (kept == reduced || kept < 0)
        return kept < 0 ? LAYOUT_ALONG : LAYOUT_ACROSS;
    if (job->reduced_ndim > 1 &&
        job->shape[reduced] * traffic_along(job, reduced).widest_bytes < SHORT_RUN_BYTES &&
        job->shape[kept] >= SECTOR_LANES)
        reduced--;
    bool across = distance_in_memory(job, kept) < distance_in_memory(job, reduced);
    return across ? LAYOUT_ACROSS : LAYOUT_ALONG;
}

static bool has_rising_positions(const ag_elementwise_job *job)
{
    if (!finds_position(job->reduction) || job->reduced_ndim != 1)
        return false;
    const ag_operand *positions = &job->inputs[job->input_count - 1];
    for (int d = 0; d < job->ndim; d++)
        if (positions->strides[d] != (d == job->ndim - 1))
            return false;
    return !positions->at.buffer && positions->at.offset == 0;
}

/* The totals that a thread has room for in the tree. */
static int tree_room(const kernel_form *form, const ag_elementwise_job *job)
{
    int bytes = ag_type(reduced_type(job))->bytes;
    if (has_tags(form))
        bytes = 2 * (int)max_i64(bytes, form->positions_rise && !form->has_long_index ? 4 : 8);
    return TREE_BYTES_A_THREAD / bytes;
}

/* A ragged row must be all that goes into one result. */
static bool suits_rows(const kernel_form *form, int64_t length, int width)
{
    if ((length & (width - 1)) == 0)
        return true;
    return form->layout == LAYOUT_ALONG && form->kept_ndim == form->ndim - 1 &&
           (form->ndim == 1 || length >= RAGGED_ROW_CHUNKS * width);
}

static void choose_width(kernel_form *form, const ag_device *device, const ag_elementwise_job *job,
                         int axis)
{
    int width = (int)min_i64(form_copies(job), CHUNK_BYTES / traffic_along(job, axis).widest_bytes);
    if (form->layout == LAYOUT_ACROSS)
        width = (int)min_i64(width, tree_room(form, job));
    if (order_matters(form)) {
        /* No wider than the bytecode can follow. */
        interpreter machine = interpreter_for(device, form, job);
        width = (int)min_i64(width, interpreter_lanes(&machine));
    }
    while (!suits_rows(form, job->shape[axis], width))
        width /= 2;
    form_widen(form, job, axis, width);
    if (form_reads(form, ACCESS_STRIDED))
        form_widen(form, job, axis, 1);
    else if (form_reads(form, ACCESS_UNALIGNED))
        form_widen(form, job, axis, (int)min_i64(width, MOST_SINGLE_LOADS));
}

static bool is_cached(const work_split *work)
{
    return work->outputs * work->items <= CACHED_CHUNKS;
}

/* A form for outputs that are long enough to fill a round. */
static work_split choose_form(kernel_form *form, const ag_device *device,
                              const ag_elementwise_job *job)
{
    form_begin(form, device, job, choose_layout(job));
    form->positions_rise = has_rising_positions(job);
    int axis = (form->layout == LAYOUT_ACROSS ? form->kept_ndim : job->ndim) - 1;
    choose_width(form, device, job, axis);
    work_split work = {
        .outputs = form_steps(form, job, 0, form->kept_ndim),
        .items = form_steps(form, job, form->kept_ndim, job->ndim),
    };
    bool is_small = is_cached(&work) && work.items <= FEW_CHUNKS * form->group_size;
    int most = (int)min_i64(form_copies(job) / form->width, is_small ? FEW_CHUNKS : MOST_CHUNKS);
    int chunk_bytes = traffic_along(job, axis).bytes * form->width;
    while (form->chunks < most && 2 * form->chunks * chunk_bytes <= BYTES_A_ROUND)
        form->chunks *= 2;
    return work;
}

/* Whether twice the lanes would still have their usual rounds. */
static bool is_long(const round_form *round, const work_split *work, int64_t lanes)
{
    return work->items >= 2 * lanes * round->chunks * USUAL_ROUNDS;
}

static bool leaves_units_idle(const ag_device *device, const work_split *work, int64_t seats)
{
    return divide_up(work->outputs, seats) < device->compute_units;
}

/* The threads that share an output, where neighbouring threads have neighbouring items. */
static int64_t lanes_along(const round_form *round, const ag_device *device, const work_split *work)
{
    bool is_wide = round->width > 1;
    int64_t few = min_i64(round->chunks, is_wide ? CHUNKS_A_LANE : 2 * CHUNKS_A_LANE), lanes = 1;
    for (; lanes < round->group_size && lanes * few < work->items; lanes *= 2) {
        int64_t seats = round->group_size / lanes;
        bool fills_sectors = lanes >= (is_wide ? SECTOR_LANES : 2 * SECTOR_LANES);
        if (fills_sectors && !is_long(round, work, lanes) &&
            !leaves_units_idle(device, work, seats) && seats < 2 * work->outputs)
            break;
    }
    return lanes;
}

/* The same where they have neighbouring outputs, which lie in rows of so many chunks. */
static int64_t lanes_across(const round_form *round, const ag_device *device,
                            const work_split *work, int64_t row)
{
    int64_t few = min_i64(round->chunks, 2 * CHUNKS_A_LANE), lanes = 1;
    for (; lanes < round->group_size && lanes * few < work->items; lanes *= 2) {
        int64_t seats = round->group_size / lanes;
        bool is_scattered = seats >= 2 * row && lanes * row < NEIGHBOURS &&
                            work->items >= 2 * lanes * round->chunks;
        bool has_spare_seats =
            seats >= 2 * work->outputs ||
            (seats > 4 * SECTOR_LANES && is_long(round, work, lanes)) ||
            (seats > 2 && is_cached(work) && leaves_units_idle(device, work, seats));
        if (!is_scattered && !has_spare_seats)
            break;
    }
    return lanes;
}

int64_t choose_lanes(const round_form *round, const ag_device *device, const work_split *work,
                     int64_t row)
{
    return round->layout == LAYOUT_ALONG ? lanes_along(round, device, work)
                                         : lanes_across(round, device, work, row);
}

/* Where a large job's outputs leave most of a round empty, a thread takes several. */
static void fill_rounds(kernel_form *form, const ag_elementwise_job *job, int64_t items_a_lane)
{
    int most_sets = tree_room(form, job) / (form->layout == LAYOUT_ACROSS ? form->width : 1);
    int loads = form->chunks;
    while (form->chunks >= 2 * items_a_lane)
        form->chunks /= 2;
    form->sets = min_i64(loads / form->chunks, min_i64(most_sets, MOST_SETS));
}

/* One wave of long groups has few trees and partial results, which counts across and for narrow
 * types. But its groups must all fit the device at once, and load enough to keep memory busy. */
static bool suits_one_wave(const round_form *round)
{
    bool is_narrow = round->width > CHUNK_BYTES / WORD_BYTES;
    bool gains = is_narrow || (round->layout == LAYOUT_ACROSS && round->width > 1);
    return gains && !round->has_tags;
}

void split_work(const round_form *round, const ag_device *device, int64_t lanes, work_split *work)
{
    int64_t items_a_round = lanes * round->chunks, rounds = divide_up(work->items, items_a_round);
    int64_t blocks = divide_up(work->outputs, round->group_size / lanes * round->sets);
    if (rounds > UNSPLIT_ROUNDS) {
        int64_t splits = device->compute_units * GROUPS_A_WAVE / blocks;
        if (!suits_one_wave(round) || splits < GROUPS_A_WAVE || rounds > splits * MOST_ROUNDS)
            splits = max_i64(1, device->compute_units * GROUPS_IN_WAVES / blocks);
        rounds = min_i64(max_i64(divide_up(rounds, splits), 2), MOST_ROUNDS);
    }
    work->lane_bits = bits_of(lanes);
    work->items_per_split = rounds * items_a_round;
    work->splits = divide_up(work->items, work->items_per_split);
    work->groups = blocks * work->splits;
}

void leave_unsplit(const round_form *round, int64_t lanes, work_split *work)
{
    int64_t items_a_round = lanes * round->chunks;
    work->lane_bits = bits_of(lanes);
    work->items_per_split = divide_up(work->items, items_a_round) * items_a_round;
    work->splits = 1;
    work->groups = divide_up(work->outputs, round->group_size / lanes * round->sets);
}

bool plan_last_group(const ag_device *device, const reduction_order *first, int64_t results,
                     reduction_order *last)
{
    int64_t splits = first->work.splits, size = first->round.group_size;
    int64_t lanes = min_i64(power_of_2_from(divide_up(splits, PARTIAL_CHUNKS)),
                            size / power_of_2_from(results));
    if (!has_device_fences(device) || splits > lanes * PARTIAL_CHUNKS * LAST_GROUP_ROUNDS)
        return false;
    *last = (reduction_order){first->round, {.outputs = results, .items = splits}};
    last->round.width = last->round.sets = 1;
    last->round.chunks = PARTIAL_CHUNKS;
    leave_unsplit(&last->round, lanes, &last->work);
    return true;
}

/* Whether long runs of whole chunks are read once, so that a cache can only be in the way. */
static bool can_stream(const kernel_form *form, const ag_elementwise_job *job,
                       const work_split *work)
{
    if (work->splits == 1 || work->outputs * work->items <= STREAMED_CHUNKS ||
        form_axis_steps(form, job, form->wide_axis) < SECTOR_LANES)
        return false;
    for (int i = 0; i < job->input_count; i++) {
        const ag_operand *x = &job->inputs[i];
        if (!x->at.buffer)
            continue;
        for (int d = 0; d < job->ndim; d++)
            if (x->strides[d] == 0)
                return false;
        if (ag_type(x->dtype)->bytes * form->width != CHUNK_BYTES)
            return false;
    }
    return true;
}

round_form round_of(const kernel_form *form)
{
    return (round_form){form->layout, form->width,      form->chunks,
                        form->sets,   form->group_size, has_tags(form)};
}

work_split plan_reduction(kernel_form *form, const ag_device *device, const ag_elementwise_job *job)
{
    work_split work = choose_form(form, device, job);
    round_form round = round_of(form);
    int64_t row = form->kept_ndim ? form_axis_steps(form, job, form->kept_ndim - 1) : 1;
    int64_t lanes = choose_lanes(&round, device, &work, row);
    if (!is_cached(&work))
        fill_rounds(form, job, divide_up(work.items, lanes));
    round = round_of(form);
    split_work(&round, device, lanes, &work);
    form->streams = can_stream(form, job, &work);
    return work;
}
