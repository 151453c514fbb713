/* Convolution with a small filter, as small_filter_task describes it. A group copies a tile's
 * window of one plane to group-local memory. Each thread has the sums of one column of a band of
 * rows, so an element that it reads serves a whole column of taps. */

#define BAND_ROWS FILTER_BAND_ROWS((i32)sizeof(ELEMENT))
#define BANDS (GROUP_SIZE / FILTER_LANES)
#define WINDOW_PITCH (FILTER_LANES + FILTER_MARGIN((i32)sizeof(ELEMENT)))
#define WINDOW_ROWS (BANDS * BAND_ROWS + FILTER_MOST_ROWS((i32)sizeof(ELEMENT)) - 1)
#define LANE_LOADS ((WINDOW_ROWS + BANDS - 1) / BANDS)
#define MARGIN_LOADS ((i32)sizeof(ELEMENT) < 16 ? 3 : 1)
#define TAP_RUN ((i32)sizeof(ELEMENT) < 16 ? 7 : 3) /* rows of taps that a thread holds at once */

/* Where a tile, or its window, starts in a plane of so many columns and rows. */
typedef struct plane_place {
    i32 x, y, columns, rows;
} plane_place;

typedef struct row_range {
    i32 first, end;
} row_range;

/* Of the first `rows` in a column, those that lie within the plane. */
ALWAYS_INLINE row_range find_rows(const small_filter_task *task, plane_place p, i32 column,
                                  i32 rows)
{
    i32 x = p.x + column, first = -p.y, end = (u32)x < (u32)p.columns ? p.rows - p.y : 0;
    if (task->wraps) {
        first = (FILTER_LANES - 1 - x) >> FILTER_LANE_BITS;
        end = (FILTER_LANES - 1 - x + p.columns) >> FILTER_LANE_BITS;
    }
    first = first < 0 ? 0 : first;
    end = smaller(end, rows);
    row_range range = {smaller(first, end), end};
    return range;
}

/* A thread's way down a column of the window, from `row` to `rows`. */
typedef struct column_walk {
    i32 column, row, step, rows;
    row_range within;
} column_walk;

/* Threads take 2^bits of the columns from `first` up to `end` side by side. */
ALWAYS_INLINE column_walk begin_column(const small_filter_task *task, plane_place p, i32 first,
                                       i32 end, i32 bits)
{
    column_walk w;
    w.column = first + (i32)(AG_LOCAL_ID & ((1 << bits) - 1));
    w.row = (i32)AG_LOCAL_ID >> bits;
    w.step = GROUP_SIZE >> bits;
    w.rows = w.column < end ? BANDS * BAND_ROWS + task->y.b_extent - 1 : 0;
    w.within = find_rows(task, p, w.column, w.rows);
    return w;
}

/* The first `sure` of the values are known to lie within the plane. */
ALWAYS_INLINE void fetch_column(ELEMENT *values, i32 count, i32 sure,
                                AG_GLOBAL const ELEMENT *corner, i32 pitch, column_walk w)
{
    AG_GLOBAL const ELEMENT *first = corner + (w.row * pitch + w.column);
    u32 span = w.within.end - w.within.first;
    AG_UNROLL
    for (i32 k = 0; k < LANE_LOADS; k++) {
        b8 is_within = k < sure || (u32)(w.row - w.within.first + k * w.step) < span;
        if (k < count)
            values[k] = is_within ? first[k * w.step * pitch] : zero_element();
    }
}

/* The same, for the window. */
ALWAYS_INLINE void put_column(AG_LOCAL ELEMENT *window, const ELEMENT *values, i32 count, i32 sure,
                              column_walk w)
{
    AG_UNROLL
    for (i32 k = 0; k < LANE_LOADS; k++)
        if (k < count && (k < sure || k * w.step < w.rows - w.row))
            window[(w.row + k * w.step) * WINDOW_PITCH + w.column] = values[k];
}

/* Most loads are in flight together, before the first is stored. */
ALWAYS_INLINE void load_window(const small_filter_task *task, AG_LOCAL ELEMENT *window,
                               AG_GLOBAL const ELEMENT *corner, plane_place p)
{
    i32 columns = FILTER_LANES + (task->x.b_extent - 1) * task->spacing;
    column_walk lanes = begin_column(task, p, 0, FILTER_LANES, FILTER_LANE_BITS);
    column_walk margin = begin_column(task, p, FILTER_LANES, columns, task->margin_bits);
    ELEMENT in_lanes[LANE_LOADS], in_margin[MARGIN_LOADS];
    fetch_column(in_margin, MARGIN_LOADS, 0, corner, task->a_pitch, margin);
    if (lanes.within.first == 0 && lanes.within.end >= BANDS * BAND_ROWS)
        fetch_column(in_lanes, LANE_LOADS, BAND_ROWS, corner, task->a_pitch, lanes);
    else
        fetch_column(in_lanes, LANE_LOADS, 0, corner, task->a_pitch, lanes);
    put_column(window, in_margin, MARGIN_LOADS, 0, margin);
    put_column(window, in_lanes, LANE_LOADS, BAND_ROWS, lanes);
    AG_NO_UNROLL
    while ((margin.row += MARGIN_LOADS * margin.step) < margin.rows) {
        fetch_column(in_margin, MARGIN_LOADS, 0, corner, task->a_pitch, margin);
        put_column(window, in_margin, MARGIN_LOADS, 0, margin);
    }
}

/* Each plane of taps is reversed, and laid by columns. */
ALWAYS_INLINE void load_taps(const small_filter_task *task, AG_LOCAL ELEMENT *taps,
                             AG_GLOBAL const ELEMENT *b)
{
    u32 columns = task->x.b_extent, rows = task->y.b_extent;
    AG_NO_UNROLL
    AG_FOR_EACH (i, columns * rows * task->z.b_extent, GROUP_SIZE) {
        u32 row = i % rows, column = i / rows % columns, plane = i - column * rows - row;
        taps[i] = b[plane + (rows - row) * columns - 1 - column];
    }
}

/* Adds the terms of `count` rows of taps. */
ALWAYS_INLINE void add_tap_rows(const small_filter_task *task, ELEMENT *sums,
                                AG_LOCAL const ELEMENT *cells, AG_LOCAL const ELEMENT *taps,
                                i32 count)
{
    AG_NO_UNROLL
    for (i32 j = 0; j < task->x.b_extent; j++, cells += task->spacing, taps += task->y.b_extent) {
        AG_UNROLL
        for (i32 i = 0; i < BAND_ROWS + TAP_RUN - 1; i++) {
            AG_UNROLL
            for (i32 u = 0; u < TAP_RUN; u++)
                if (u < count && i >= u && i - u < BAND_ROWS)
                    sums[i - u] = add_product(sums[i - u], cells[i * WINDOW_PITCH], taps[u]);
        }
    }
}

/* Each length of run has its own code. */
#define ADD_IF_RUN_HAS(count)                                                                      \
    if ((count) <= TAP_RUN && run == (count))                                                      \
    add_tap_rows(task, sums, cells + row * WINDOW_PITCH, taps + row, count)

ALWAYS_INLINE void add_plane(const small_filter_task *task, ELEMENT *sums,
                             AG_LOCAL const ELEMENT *cells, AG_LOCAL const ELEMENT *taps)
{
    AG_NO_UNROLL
    for (i32 row = 0; row < task->y.b_extent; row += TAP_RUN) {
        i32 run = smaller(task->y.b_extent - row, TAP_RUN);
        ADD_IF_RUN_HAS(1);
        ADD_IF_RUN_HAS(2);
        ADD_IF_RUN_HAS(3);
        ADD_IF_RUN_HAS(4);
        ADD_IF_RUN_HAS(5);
        ADD_IF_RUN_HAS(6);
        ADD_IF_RUN_HAS(7);
    }
}

ALWAYS_INLINE void store_band(AG_GLOBAL ELEMENT *out, i32 pitch, const ELEMENT *sums, i32 count)
{
    AG_UNROLL
    for (i32 s = 0; s < BAND_ROWS; s++)
        if (s < count)
            out[s * pitch] = sums[s];
}

/* The sum at a place in the full convolution, of only the terms that exist. */
ALWAYS_INLINE ELEMENT sum_without_padding(const small_filter_task *task, AG_GLOBAL const ELEMENT *a,
                                          AG_GLOBAL const ELEMENT *b, i32 x, i32 y, i32 z)
{
    ELEMENT sum = zero_element();
    AG_NO_UNROLL
    for (i32 k = z; k > z - task->z.b_extent; k--) {
        AG_NO_UNROLL
        for (i32 j = y; j > y - task->y.b_extent; j--) {
            b8 has_row = (u32)k < (u32)task->z.a_extent && (u32)j < (u32)task->y.a_extent;
            AG_NO_UNROLL
            for (i32 i = x; i > x - task->x.b_extent * task->spacing; i -= task->spacing, b++)
                if (has_row && (u32)i < (u32)task->x.a_extent)
                    sum = add_product(sum, a[k * task->a_plane + (i64)j * task->a_pitch + i], *b);
        }
    }
    return sum;
}

/* As take_digit. */
ALWAYS_INLINE i32 take_short_digit(u32 *index, u32 base)
{
    u32 whole = *index;
    *index = whole < base ? 0 : whole / base;
    return whole - *index * base;
}

AG_SHARING_KERNEL(filter_tiles, GROUP_SIZE, sizeof(ELEMENT) == 4 ? 4 : 3)
(AG_GLOBAL const char *a_buffer, AG_GLOBAL const char *b_buffer, AG_GLOBAL char *out_buffer,
 small_filter_task task)
{
    AG_SHARED ELEMENT window[WINDOW_ROWS * WINDOW_PITCH], taps[FILTER_MOST_TAPS];
    AG_GLOBAL const ELEMENT *b = AG_AT(const ELEMENT, b_buffer, task.b_offset);
    u32 signal = (u32)task.first_tile + AG_GROUP_ID;
    plane_place tile = {0, 0, task.x.out_extent, task.y.out_extent};
    tile.x = take_short_digit(&signal, task.x_tiles) * FILTER_LANES *
             (task.wraps ? BANDS * BAND_ROWS : 1);
    tile.y = take_short_digit(&signal, task.y_tiles) * BANDS * BAND_ROWS;
    i64 out_plane = signal * task.out_plane;
    i32 last_plane = take_short_digit(&signal, task.z.out_extent) + task.z.start;
    plane_place seen = {tile.x + task.x.start - (task.x.b_extent - 1) * task.spacing,
                        tile.y + task.y.start - (task.y.b_extent - 1), task.x.a_extent,
                        task.y.a_extent};
    AG_GLOBAL const ELEMENT *a = AG_AT(const ELEMENT, a_buffer, task.a_offset) +
                                 (i64)signal * task.z.a_extent * task.a_plane;
    i32 lane = AG_LOCAL_ID % FILTER_LANES, top = AG_LOCAL_ID / FILTER_LANES * BAND_ROWS;
    load_taps(&task, taps, b);

    ELEMENT sums[BAND_ROWS];
    AG_UNROLL
    for (i32 s = 0; s < BAND_ROWS; s++)
        sums[s] = zero_element();
    AG_NO_UNROLL
    for (i32 z = smaller(last_plane, task.z.a_extent - 1);
         z >= 0 && z > last_plane - task.z.b_extent; z--) {
        load_window(&task, window, a + (z * task.a_plane + (i64)seen.y * task.a_pitch + seen.x),
                    seen);
        AG_BARRIER();
        add_plane(&task, sums, window + top * WINDOW_PITCH + lane,
                  taps + (last_plane - z) * task.x.b_extent * task.y.b_extent);
        AG_BARRIER();
    }

    AG_GLOBAL ELEMENT *out = AG_AT(ELEMENT, out_buffer, task.out_offset) + out_plane +
                             (i64)(tile.y + top) * task.out_pitch + tile.x + lane;
    i32 count = find_rows(&task, tile, lane, top + BAND_ROWS).end - top;
    if (count == BAND_ROWS)
        store_band(out, task.out_pitch, sums, BAND_ROWS);
    else
        store_band(out, task.out_pitch, sums, count);

    /* A tap that is NaN or infinite shows in every sum, and must not have met the padding. */
    term_block all = {window, taps, 0, 0, 1, task.x.b_extent * task.y.b_extent * task.z.b_extent,
                      0};
    if (is_finite_element(sums[0]) || has_finite_taps(all))
        return;
    AG_NO_UNROLL
    for (i32 s = 0; s < count; s++) {
        i32 x = tile.x + lane + (task.wraps ? (top + s) * FILTER_LANES : 0) + task.x.start;
        i32 y = task.wraps ? 0 : tile.y + top + s + task.y.start;
        out[s * task.out_pitch] = sum_without_padding(&task, a, b, x, y, last_plane);
    }
}
