/* Direct convolution of ELEMENT values, as convolve_task describes it. A group makes a tile of the
 * output in steps. Each step copies some taps to group-local memory, reversed, with the window of
 * the signal that they meet, and every lane then adds its terms from there. */
#include "signals_terms.h"

#include "signals_nonfinite.h"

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
    span.steps = span.end_tap - span.first_tap + most_taps - 1;
    take_digit(&span.steps, most_taps);
    return span;
}

/* Cell (row, column) of a copy is the element `origin + row * row_step + column * column_step` of
 * an array, or zero outside the box. */
typedef struct cell_source {
    i64 origin, row_step, column_step;
    cell_box box;
} cell_source;

ALWAYS_INLINE i64 place_of(const cell_source *source, i32 row, i32 column)
{
    return source->origin + row * source->row_step + column * source->column_step;
}

typedef struct tile_step {
    cell_source window, taps;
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

/* The place of a tile's first output. */
ALWAYS_INLINE i64 find_output(const convolve_task *task, const tile *t)
{
    i64 outer = t->outer;
    i64 place = t->x.first * task->axes[0].out_stride + t->y.first * task->axes[1].out_stride;
    AG_NO_UNROLL
    for (i32 d = 2; d < task->ndim; d++)
        place += take_digit(&outer, task->axes[d].out_extent) * task->axes[d].out_stride;
    return place;
}

#ifdef AG_ON_HOST

ALWAYS_INLINE void stage(ELEMENT *cells, i32 rows, i32 pitch, const ELEMENT *array,
                         const cell_source *source)
{
    cell_box box = source->box;
    for (i32 row = 0; row < rows; row++, cells += pitch) {
        i32 right = is_in_box(box, row, box.left) ? box.right : box.left;
        i64 first = place_of(source, row, 0), step = source->column_step;
        for (i32 column = 0; column < box.left; column++)
            cells[column] = zero_element();
        if (step == -1) /* the compiler makes a loop for 1 by itself */
            for (i32 column = box.left; column < right; column++)
                cells[column] = array[first - column];
        else
            for (i32 column = box.left; column < right; column++)
                cells[column] = array[first + column * step];
        for (i32 column = right; column < pitch; column++)
            cells[column] = zero_element();
    }
}

ALWAYS_INLINE void store_tile(const convolve_task *task, const tile *t, const lane_sums *lanes,
                              ELEMENT *cells, ELEMENT *out, sums_wanted wanted)
{
    (void)cells;
    i64 step = task->axes[0].out_stride;
    for (i32 row = 0; row < t->y.outputs; row++, out += task->axes[1].out_stride) {
        const lane_sums *lane = &lanes[row << task->x_bits];
        for (i32 first = 0; first < t->x.outputs; first += SUMS, lane++)
            for (i32 s = 0; s < smaller(SUMS, t->x.outputs - first); s++)
                put_sum(&out[(first + s) * step], lane->total[s], wanted);
    }
}

#else

/* Cells are few enough that one multiplication finds a cell's row. */
#define INVERSE_OF(pitch) (0x80000000U / (u32)(pitch) + 1)
#define ROW_OF(cell, inverse) ((i32)ag_mul_high_u32(2 * (u32)(cell), inverse))

#define STAGE_BATCH ((SUMS + 1) / 2)

/* A thread has a batch of loads in flight before it stores the first. */
ALWAYS_INLINE void stage(AG_LOCAL ELEMENT *cells, i32 rows, i32 pitch,
                         AG_GLOBAL const ELEMENT *array, const cell_source *source)
{
    u32 inverse = INVERSE_OF(pitch);
    AG_NO_UNROLL
    for (i32 first = AG_LOCAL_ID; first < rows * pitch; first += STAGE_BATCH * GROUP_SIZE) {
        ELEMENT values[STAGE_BATCH];
        AG_UNROLL
        for (i32 k = 0; k < STAGE_BATCH; k++) {
            i32 cell = first + k * GROUP_SIZE, row = ROW_OF(cell, inverse);
            values[k] = zero_element();
            if (is_in_box(source->box, row, cell - row * pitch))
                values[k] = array[place_of(source, row, cell - row * pitch)];
        }
        AG_UNROLL
        for (i32 k = 0; k < STAGE_BATCH; k++)
            if (first + k * GROUP_SIZE < rows * pitch)
                cells[first + k * GROUP_SIZE] = values[k];
    }
}

/* Goes through group-local memory, to join the teams' sums and to write neighbouring outputs. */
ALWAYS_INLINE void store_tile(const convolve_task *task, const tile *t, const lane_sums *lanes,
                              AG_LOCAL ELEMENT *cells, AG_GLOBAL ELEMENT *out, sums_wanted wanted)
{
    i32 pitch = SUMS << task->x_bits;
    AG_UNROLL
    for (i32 s = 0; s < SUMS; s++)
        cells[AG_LOCAL_ID * SUMS + s] = lanes->total[s];
    AG_BARRIER();
    for (u32 count = GROUP_SIZE / 2 * SUMS; count >= (u32)pitch << task->y_bits; count /= 2) {
        AG_FOR_EACH (cell, count, GROUP_SIZE)
            cells[cell] = sum_of(cells[cell], cells[cell + count]);
        AG_BARRIER();
    }
    u32 inverse = INVERSE_OF(pitch);
    AG_UNROLL
    for (i32 k = 0; k < SUMS; k++) {
        i32 cell = AG_LOCAL_ID + k * GROUP_SIZE;
        i32 row = ROW_OF(cell, inverse), column = cell - row * pitch;
        if (row < t->y.outputs && column < t->x.outputs)
            put_sum(&out[row * task->axes[1].out_stride + column * task->axes[0].out_stride],
                    cells[cell], wanted);
    }
    AG_BARRIER();
}

#endif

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

AG_KERNEL(convolve, GROUP_SIZE)
(AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer, AG_GLOBAL char *out_buffer,
 AG_GLOBAL const u32 *scanned, convolve_task task)
{
    AG_SHARED ELEMENT window[STAGED] AG_ALIGNED(64);
    AG_LOCAL ELEMENT *taps = window + task.window_cells;
    sums_wanted wanted = find_sums_wanted(scanned, task.runs);
    units own = own_units(wanted == NO_SUMS ? 0 : task.items.count, task.items.batch);
    for (i64 item = own.first; item < own.end; item++) {
        tile t;
        i64 rest = item, slice = take_digit(&rest, task.slices);
        t.outer = take_digit(&rest, task.outer_outputs);
        t.x = find_span(task.axes[0], take_digit(&rest, task.x_tiles), SUMS << task.x_bits,
                        task.x_taps);
        t.y = find_span(task.axes[1], rest, 1 << task.y_bits, task.y_taps);

        lane_sums lanes[LANES_PER_THREAD];
        FOR_OWN_LANES (k, &task) {
            AG_UNROLL
            for (i32 s = 0; s < SUMS; s++)
                lanes[k].partial[s] = lanes[k].total[s] = zero_element();
        }
        i64 steps = t.x.steps * t.y.steps * task.outer_taps;
        for (i64 index = slice;; index += task.slices) {
            tile_step step;
            while (index < steps &&
                   !(find_step(&task, &t, index, &step) &&
                     (wanted == ALL_SUMS || may_have_nonfinite_terms(scanned, task.runs, &step))))
                index += task.slices;
            if (index >= steps)
                break;
            cell_box box = step.taps.box;
            stage(window, t.y.outputs + box.bottom - 1, task.pitch,
                  AG_AT(const ELEMENT, a_buffer, task.a_offset), &step.window);
            stage(taps, box.bottom, box.right, AG_AT(const ELEMENT, b_buffer, task.b_offset),
                  &step.taps);
            AG_BARRIER();
            FOR_OWN_LANES (k, &task)
                add_step(&task, &t, &step, window, taps, AG_LOCAL_ID + k, &lanes[k]);
            AG_BARRIER();
        }
        AG_GLOBAL ELEMENT *out = AG_AT(ELEMENT, out_buffer, task.out_offset);
        store_tile(&task, &t, lanes, window, out + slice * task.outputs + find_output(&task, &t),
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
