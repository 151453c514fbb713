/* Moving a direct convolution's tiles between device memory and group-local memory. */

/* Cell (row, column) of a tile is the element `origin + row * row_step + column * column_step` of
 * an array, if it is in the box. */
typedef struct cell_map {
    i64 origin, row_step, column_step;
    cell_box box;
} cell_map;

ALWAYS_INLINE i64 place_of(const cell_map *map, i32 row, i32 column)
{
    return map->origin + row * map->row_step + column * map->column_step;
}

typedef struct cell_grid {
    AG_LOCAL ELEMENT *cells;
    i32 rows, columns, pitch;
} cell_grid;

/* load_tile fills a grid, with zeros outside the box. store_tile writes the lanes' sums to the box,
 * which starts at (0, 0), and may use the cells. */

#ifdef AG_ON_HOST

ALWAYS_INLINE void load_tile(cell_grid grid, const ELEMENT *array, const cell_map *map)
{
    cell_box box = map->box;
    for (i32 row = 0; row < grid.rows; row++, grid.cells += grid.pitch) {
        i32 right = is_in_box(box, row, box.left) ? box.right : box.left;
        i64 first = place_of(map, row, 0), step = map->column_step;
        for (i32 column = 0; column < box.left; column++)
            grid.cells[column] = zero_element();
        if (step == -1) /* the compiler makes a loop for 1 by itself */
            for (i32 column = box.left; column < right; column++)
                grid.cells[column] = array[first - column];
        else
            for (i32 column = box.left; column < right; column++)
                grid.cells[column] = array[first + column * step];
        for (i32 column = right; column < grid.columns; column++)
            grid.cells[column] = zero_element();
    }
}

ALWAYS_INLINE void store_tile(const convolve_task *task, const lane_sums *lanes,
                              const ELEMENT *cells, ELEMENT *array, const cell_map *map,
                              sums_wanted wanted)
{
    (void)cells;
    for (i32 row = 0; row < map->box.bottom; row++) {
        const lane_sums *lane = &lanes[row << task->x_bits];
        for (i32 first = 0; first < map->box.right; first += SUMS, lane++) {
            ELEMENT *out = array + place_of(map, row, first);
            i64 count = smaller(SUMS, map->box.right - first), step = map->column_step;
            if (wanted == ALL_SUMS && step == 1)
                for (i32 s = 0; s < count; s++)
                    out[s] = finished_sum(lane, s);
            else
                for (i32 s = 0; s < count; s++)
                    put_sum(&out[s * step], finished_sum(lane, s), wanted);
        }
    }
}

#else

/* A thread's evenly spaced cells, along a row or down a column. Of its `count`, those from `first`
 * up to `end` are in the box. */
typedef struct cell_walk {
    i32 cell, cell_step, count, first, end;
    i64 place, place_step;
} cell_walk;

/* Neighbouring threads take neighbouring columns. They walk along the rows of a flat grid, a row in
 * each pass, and down any other, 2^bits columns in each pass. */
typedef struct walk_plan {
    i32 goes_down, bits, passes;
} walk_plan;

ALWAYS_INLINE walk_plan plan_walks(cell_grid grid)
{
    walk_plan plan = {grid.rows * GROUP_SIZE > grid.columns, GROUP_BITS, grid.rows};
    if (plan.goes_down) {
        while (plan.bits > 0 && 1 << (plan.bits - 1) >= grid.columns)
            plan.bits--;
        plan.passes = (grid.columns + GROUP_SIZE - 1) / GROUP_SIZE;
    }
    return plan;
}

/* The steps of 2^bits that it takes to cover a distance. */
ALWAYS_INLINE i32 steps_over(i32 distance, i32 bits)
{
    return distance > 0 ? (distance + (1 << bits) - 1) >> bits : 0;
}

ALWAYS_INLINE cell_walk find_walk(cell_grid grid, const cell_map *map, walk_plan plan, i32 pass)
{
    cell_box box = map->box;
    i32 row = plan.goes_down ? (i32)AG_LOCAL_ID >> plan.bits : pass;
    i32 column = (AG_LOCAL_ID & ((1 << plan.bits) - 1)) + (plan.goes_down ? pass * GROUP_SIZE : 0);
    cell_walk walk = {row * grid.pitch + column,    GROUP_SIZE, 0, 0, 0, place_of(map, row, column),
                      map->column_step * GROUP_SIZE};
    if (!plan.goes_down) {
        walk.count = steps_over(grid.columns - column, GROUP_BITS);
        walk.first = steps_over(box.left - column, GROUP_BITS);
        walk.end = is_in_box(box, row, box.left) ? steps_over(box.right - column, GROUP_BITS) : 0;
    } else if (column < grid.columns) {
        i32 bits = GROUP_BITS - plan.bits;
        walk.cell_step = grid.pitch << bits;
        walk.place_step = map->row_step * (1 << bits);
        walk.count = steps_over(grid.rows - row, bits);
        walk.first = steps_over(box.top - row, bits);
        walk.end = is_in_box(box, box.top, column) ? steps_over(box.bottom - row, bits) : 0;
    }
    return walk;
}

/* A thread has this many loads in flight before it stores the first. */
#define LOAD_BATCH (SUMS + 1)

ALWAYS_INLINE void load_cells(cell_grid grid, AG_GLOBAL const ELEMENT *array, cell_walk walk,
                              i32 batch)
{
    ELEMENT values[LOAD_BATCH];
    AG_UNROLL
    for (i32 k = 0; k < LOAD_BATCH; k++, walk.place += walk.place_step)
        values[k] =
            k < batch && k >= walk.first && k < walk.end ? array[walk.place] : zero_element();
    AG_UNROLL
    for (i32 k = 0; k < LOAD_BATCH; k++, walk.cell += walk.cell_step)
        if (k < batch && k < walk.count)
            grid.cells[walk.cell] = values[k];
}

ALWAYS_INLINE void load_tile(cell_grid grid, AG_GLOBAL const ELEMENT *array, const cell_map *map)
{
    walk_plan plan = plan_walks(grid);
    AG_NO_UNROLL
    for (i32 pass = 0; pass < plan.passes; pass++) {
        cell_walk walk = find_walk(grid, map, plan, pass);
        AG_NO_UNROLL
        while (walk.count > 0) {
            if (walk.count > LOAD_BATCH / 4)
                load_cells(grid, array, walk, LOAD_BATCH);
            else
                load_cells(grid, array, walk, LOAD_BATCH / 4);
            walk.cell += LOAD_BATCH * walk.cell_step;
            walk.place += LOAD_BATCH * walk.place_step;
            walk.count -= LOAD_BATCH;
            walk.first -= LOAD_BATCH;
            walk.end -= LOAD_BATCH;
        }
    }
}

/* Goes through the cells, to join the teams' sums and to write neighbouring outputs together. */
ALWAYS_INLINE void store_tile(const convolve_task *task, const lane_sums *lanes,
                              AG_LOCAL ELEMENT *cells, AG_GLOBAL ELEMENT *array,
                              const cell_map *map, sums_wanted wanted)
{
    cell_grid grid = {cells, map->box.bottom, map->box.right, SUMS << task->x_bits};
    AG_UNROLL
    for (i32 s = 0; s < SUMS; s++)
        cells[AG_LOCAL_ID * SUMS + s] = finished_sum(lanes, s);
    AG_BARRIER();
    AG_NO_UNROLL
    for (u32 count = GROUP_SIZE / 2 * SUMS; count >= (u32)grid.pitch << task->y_bits; count /= 2) {
        AG_FOR_EACH (cell, count, GROUP_SIZE)
            cells[cell] = sum_of(cells[cell], cells[cell + count]);
        AG_BARRIER();
    }
    walk_plan plan = plan_walks(grid);
    AG_NO_UNROLL
    for (i32 pass = 0; pass < plan.passes; pass++) {
        cell_walk walk = find_walk(grid, map, plan, pass);
        for (i32 k = 0; k < walk.count; k++)
            put_sum(&array[walk.place + k * walk.place_step], cells[walk.cell + k * walk.cell_step],
                    wanted);
    }
    AG_BARRIER();
}

#endif
