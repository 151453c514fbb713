/* Direct convolution of ELEMENT values, as convolve_task describes it. A group makes a tile of the
 * output in steps. Each step copies some taps to group-local memory, reversed, with the window of
 * the signal that they meet, and every lane then adds its terms from there. */
#include "signals_terms.h"

#include "signals_nonfinite.h"
#include "signals_tiles.h"

#define STAGED (CONVOLVE_STAGED_BYTES / sizeof(ELEMENT))

/* On a GPU a thread is one lane. The host's one thread is all of them in turn. */
#define LANES_PER_THREAD (ON_HOST ? CONVOLVE_HOST_LANES : 1)
#define FOR_OWN_LANES(k, task)                                                                     \
    for (i32 k = 0; k < (ON_HOST ? 1 << ((task)->x_bits + (task)->y_bits) : 1); k++)

/* A tile's span on the x or the y axis, and the taps that reach it. */
typedef struct tile_span {
    i64 first, first_tap, end_tap, steps;
    i32 outputs;
} tile_span;

typedef struct tile {
    tile_span x, y;
    i64 outer; /* its position on the other axes */
} tile;

ALWAYS_INLINE tile_span find_span(convolve_axis axis, i64 index, i32 most_outputs, i32 most_taps)
{
    tile_span span;
    span.first = index * most_outputs;
    span.outputs = (i32)at_most(axis.out_extent - span.first, most_outputs);
    i64 in_full = span.first + axis.start;
    span.first_tap = in_full < axis.a_extent ? 0 : in_full - axis.a_extent + 1;
    span.end_tap = at_most(in_full + span.outputs, axis.b_extent);
    i64 last_step = span.end_tap - span.first_tap - 1;
    take_digit(&last_step, most_taps);
    span.steps = last_step + 1;
    return span;
}

typedef struct tile_step {
    cell_map window, taps;
} tile_step;

/* A step's part of one axis: its taps, and the cells of its window that have values. */
typedef struct step_span {
    i64 a_origin, b_origin;
    i32 taps, first_cell, end_cell;
} step_span;

ALWAYS_INLINE step_span find_step_span(convolve_axis axis, tile_span span, i64 index, i32 most_taps)
{
    i64 first_tap = span.first_tap + index * most_taps;
    i64 taps = at_most(span.end_tap - first_tap, most_taps), last_tap = first_tap + taps - 1;
    i64 first = span.first + axis.start - last_tap;
    step_span found = {first * axis.a_stride, last_tap * axis.b_stride, (i32)taps,
                       first < 0 ? (i32)-first : 0,
                       (i32)at_most(axis.a_extent - first, span.outputs + taps - 1)};
    return found;
}

/* False where the step's taps meet no values, on one of the outer axes. */
ALWAYS_INLINE i32 find_step(const convolve_task *task, const tile *t, i64 index, tile_step *step)
{
    convolve_axis x_axis = task->axes[0], y_axis = task->axes[1];
    step_span x = find_step_span(x_axis, t->x, take_digit(&index, t->x.steps), task->x_taps);
    step_span y = find_step_span(y_axis, t->y, take_digit(&index, t->y.steps), task->y_taps);
    tile_step found = {
        {x.a_origin + y.a_origin,
         y_axis.a_stride,
         x_axis.a_stride,
         {y.first_cell, y.end_cell, x.first_cell, x.end_cell}},
        {x.b_origin + y.b_origin, -y_axis.b_stride, -x_axis.b_stride, {0, y.taps, 0, x.taps}},
    };
    i64 outer = t->outer;
    i32 exists = 1;
    AG_NO_UNROLL
    for (i32 d = 2; d < task->ndim; d++) {
        convolve_axis axis = task->axes[d];
        i64 tap = take_digit(&index, axis.b_extent);
        i64 position = take_digit(&outer, axis.out_extent) + axis.start - tap;
        exists &= (u64)position < (u64)axis.a_extent;
        found.window.origin += position * axis.a_stride;
        found.taps.origin += tap * axis.b_stride;
    }
    *step = found;
    return exists;
}

ALWAYS_INLINE i32 may_have_nonfinite_terms(AG_GLOBAL const u32 *scanned, repair_runs runs,
                                           const tile_step *step)
{
    cell_box window = step->window.box, taps = step->taps.box;
    return may_hold_nonfinite(scanned, 0, place_of(&step->window, window.top, window.left),
                              place_of(&step->window, window.bottom - 1, window.right - 1)) ||
           may_hold_nonfinite(scanned, runs.b,
                              place_of(&step->taps, taps.bottom - 1, taps.right - 1),
                              step->taps.origin);
}

ALWAYS_INLINE cell_map map_outputs(const convolve_task *task, const tile *t)
{
    cell_map map = {
        0, task->axes[1].out_stride, task->axes[0].out_stride, {0, t->y.outputs, 0, t->x.outputs}};
    map.origin = t->y.first * map.row_step + t->x.first * map.column_step;
    i64 outer = t->outer;
    AG_NO_UNROLL
    for (i32 d = 2; d < task->ndim; d++)
        map.origin += take_digit(&outer, task->axes[d].out_extent) * task->axes[d].out_stride;
    return map;
}

ALWAYS_INLINE void add_step(const convolve_task *task, const tile *t, const tile_step *step,
                            AG_LOCAL const ELEMENT *window, AG_LOCAL const ELEMENT *taps, i32 lane,
                            lane_sums *sums)
{
    i32 x = (lane & ((1 << task->x_bits) - 1)) * SUMS;
    i32 y = lane >> task->x_bits & ((1 << task->y_bits) - 1);
    i32 first_tap = (lane >> (task->x_bits + task->y_bits)) * task->team_taps;
    if (x >= t->x.outputs || y >= t->y.outputs)
        return;
    i32 left = x + first_tap, all_taps = step->taps.box.right;
    term_block terms = {window + y * task->pitch + left,
                        taps + first_tap,
                        task->pitch,
                        all_taps,
                        step->taps.box.bottom,
                        smaller(task->team_taps, all_taps - first_tap),
                        smaller(SUMS, t->x.outputs - x)};
    cell_box box = step->window.box;
    cell_box moved = {box.top - y, box.bottom - y, box.left - left, box.right - left};
    add_terms(sums, terms, moved);
}

/* Moves on to the slice's first step, from `*index` on, that has terms that are wanted. */
ALWAYS_INLINE i32 find_wanted_step(const convolve_task *task, AG_GLOBAL const u32 *scanned,
                                   sums_wanted wanted, const tile *t, i64 *index, tile_step *step)
{
    AG_NO_UNROLL
    for (; *index < t->x.steps * t->y.steps * task->outer_taps; *index += task->slices)
        if (find_step(task, t, *index, step) &&
            (wanted == ALL_SUMS || may_have_nonfinite_terms(scanned, task->runs, step)))
            return 1;
    return 0;
}

/* Returns the item's slice. */
ALWAYS_INLINE i64 find_tile(const convolve_task *task, i64 item, tile *t)
{
    i64 slice = take_digit(&item, task->slices);
    t->outer = take_digit(&item, task->outer_outputs);
    t->x = find_span(task->axes[0], take_digit(&item, task->x_tiles), SUMS << task->x_bits,
                     task->x_taps);
    t->y = find_span(task->axes[1], item, 1 << task->y_bits, task->y_taps);
    return slice;
}

AG_KERNEL(convolve, GROUP_SIZE)
(AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer, AG_GLOBAL char *out_buffer,
 AG_GLOBAL const u32 *scanned, convolve_task task)
{
    AG_SHARED ELEMENT cells[STAGED] AG_ALIGNED(64);
    sums_wanted wanted = find_sums_wanted(scanned, task.runs);
    i64 first = (task.first_group + AG_GROUP_ID) * task.items.batch;
    i64 end = wanted == NO_SUMS ? 0 : at_most(first + task.items.batch, task.items.count);
    for (i64 item = first; item < end; item++) {
        tile t;
        tile_step step;
        i64 slice = find_tile(&task, item, &t);
        lane_sums lanes[LANES_PER_THREAD];
        FOR_OWN_LANES (k, &task)
            clear_sums(&lanes[k]);
        for (i64 index = slice; find_wanted_step(&task, scanned, wanted, &t, &index, &step);
             index += task.slices) {
            cell_box box = step.taps.box;
            cell_grid taps = {cells + task.window_cells, box.bottom, box.right, box.right};
            cell_grid window = {cells, t.y.outputs + taps.rows - 1,
                                (SUMS << task.x_bits) + taps.columns - 1, task.pitch};
            load_tile(window, AG_AT(const ELEMENT, a_buffer, task.a_offset), &step.window);
            load_tile(taps, AG_AT(const ELEMENT, b_buffer, task.b_offset), &step.taps);
            AG_BARRIER();
            FOR_OWN_LANES (k, &task)
                add_step(&task, &t, &step, window.cells, taps.cells, AG_LOCAL_ID + k, &lanes[k]);
            AG_BARRIER();
        }
        cell_map outputs = map_outputs(&task, &t);
        outputs.origin += slice * task.outputs;
        store_tile(&task, lanes, cells, AG_AT(ELEMENT, out_buffer, task.out_offset), &outputs,
                   task.slices > 1 ? ALL_SUMS : wanted);
    }
}

AG_KERNEL(join_slices, GROUP_SIZE)
(AG_GLOBAL const char *slices_buffer, AG_GLOBAL char *out_buffer, AG_GLOBAL const u32 *scanned,
 joining_task task)
{
    AG_GLOBAL const ELEMENT *slices = AG_AT(const ELEMENT, slices_buffer, 0);
    sums_wanted wanted = find_sums_wanted(scanned, task.runs);
    if (wanted == NO_SUMS)
        return;
    FOR_EACH_ITEM (item, task.items) {
        ELEMENT sum = zero_element();
        for (i64 i = item; i < task.length; i += task.items.count)
            sum = sum_of(sum, slices[i]);
        put_sum(AG_AT(ELEMENT, out_buffer, task.out_offset) + item, sum,
                task.is_last ? wanted : ALL_SUMS);
    }
}
