/* The matmul kernels that are right at any GROUP_SIZE. Loops over a patch or a run have constant
 * bounds, so that GPUs keep their sums in registers and the host's compiler vectorises them. */
#define MATMUL_BASELINE 1
#include "matmul_brief.h"
#if !IS_FUSED
#include "matmul_small.h"
#endif

#ifdef AG_ON_HOST
#define SIZE_OF(what) ((u32)MATMUL_##what(1, sizeof(SUM)))
#else
#define SIZE_OF(what) ((u32)MATMUL_##what(0, sizeof(SUM)))
#endif
#define TILE_ROWS SIZE_OF(TILE_ROWS)
#define TILE_COLUMNS SIZE_OF(TILE_COLUMNS)
#define TILE_DEPTH SIZE_OF(TILE_DEPTH)
#define PATCH_ROWS SIZE_OF(PATCH_ROWS)
#define PATCH_COLUMNS SIZE_OF(PATCH_COLUMNS)
#define RUN SIZE_OF(RUN)

/* Tiles: for products that are wide both ways. It takes no ends. */
#if !IS_FUSED

/* The host's load_tile, which fills no more than the patches that the elements reach into. */
ALWAYS_INLINE void copy_rows(AG_LOCAL SUM *tile, u32 height, u32 width,
                             AG_GLOBAL const ELEMENT *from, i64 row_step, i64 column_step, u32 rows,
                             u32 columns)
{
    u32 used_rows = at_most(blocks_in(rows, PATCH_ROWS) * PATCH_ROWS, height);
    u32 used_columns = blocks_in(columns, PATCH_COLUMNS) * PATCH_COLUMNS;
    for (u32 row = 0; row < used_rows; row++, tile += width, from += row_step) {
        u32 filled = row < rows ? columns : 0;
        for (u32 column = 0; column < filled; column++)
            tile[column] = WIDEN(from[column * column_step]);
        for (u32 column = filled; column < used_columns; column++)
            tile[column] = SUM_ZERO;
    }
}

/* Copies `rows` by `columns` elements into a tile of `height` by `width`, and zeroes the rest. */
ALWAYS_INLINE void load_tile(AG_LOCAL SUM *tile, u32 height, u32 width,
                             AG_GLOBAL const ELEMENT *from, i64 row_step, i64 column_step, u32 rows,
                             u32 columns)
{
    if (GROUP_SIZE == 1) {
        copy_rows(tile, height, width, from, row_step, column_step, rows, columns);
        return;
    }
    b8 by_rows = column_step == 1 || row_step != 1;
    AG_FOR_EACH (i, height * width, GROUP_SIZE) {
        u32 row = by_rows ? i / width : i % height, column = by_rows ? i % width : i / height;
        SUM value = SUM_ZERO;
        if (row < rows && column < columns)
            value = WIDEN(from[row * row_step + column * column_step]);
        tile[row * width + column] = value;
    }
}

ALWAYS_INLINE void multiply_patch(AG_LOCAL const SUM *a, AG_LOCAL const SUM *b, AG_LOCAL SUM *sums,
                                  u32 depth)
{
    SUM patch[PATCH_ROWS][PATCH_COLUMNS];
    for (u32 i = 0; i < PATCH_ROWS; i++)
        for (u32 j = 0; j < PATCH_COLUMNS; j++)
            patch[i][j] = SUM_ZERO;
    for (AG_LOCAL const SUM *end = a + depth; a < end; a++, b += TILE_COLUMNS)
        for (u32 j = 0; j < PATCH_COLUMNS; j++)
            for (u32 i = 0; i < PATCH_ROWS; i++)
                patch[i][j] = multiply_add(a[i * TILE_DEPTH], b[j], patch[i][j]);
    for (u32 i = 0; i < PATCH_ROWS; i++, sums += TILE_COLUMNS)
        for (u32 j = 0; j < PATCH_COLUMNS; j++)
            sums[j] = ADD(sums[j], patch[i][j]);
}

/* A unit is a tile of c. */
AG_KERNEL(matmul_tiles, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM a[TILE_ROWS * TILE_DEPTH] AG_ALIGNED(64);
    AG_SHARED SUM b[TILE_DEPTH * TILE_COLUMNS] AG_ALIGNED(64);
    AG_SHARED SUM sums[TILE_ROWS * TILE_COLUMNS] AG_ALIGNED(64);
    const u32 patches_across = TILE_COLUMNS / PATCH_COLUMNS;
    i64 down = blocks_in(task.m, TILE_ROWS), across = blocks_in(task.n, TILE_COLUMNS);

    units own = own_work(&task, task.splits * task.batches * down * across);
    for (i64 unit = own.first; unit < own.end; unit++) {
        i64 rest = unit;
        i64 left = take_digit(&rest, across) * TILE_COLUMNS;
        i64 top = take_digit(&rest, down) * TILE_ROWS;
        i64 batch = take_digit(&rest, task.batches);
        product p = FIND_PRODUCT(batch, rest);
        u32 rows = at_most(task.m - top, TILE_ROWS), columns = at_most(task.n - left, TILE_COLUMNS);

        AG_FOR_EACH (i, TILE_ROWS * TILE_COLUMNS, GROUP_SIZE)
            sums[i] = SUM_ZERO;
        for (i64 done = 0; done < p.depth; done += TILE_DEPTH) {
            u32 depth = at_most(p.depth - done, TILE_DEPTH);
            load_tile(a, TILE_ROWS, TILE_DEPTH, p.a + top * task.a.row + done * task.a.column,
                      task.a.row, task.a.column, rows, depth);
            load_tile(b, TILE_DEPTH, TILE_COLUMNS, p.b + done * task.b.row + left * task.b.column,
                      task.b.row, task.b.column, depth, columns);
            AG_BARRIER();
            AG_FOR_EACH (patch, TILE_ROWS / PATCH_ROWS * patches_across, GROUP_SIZE) {
                u32 row = patch / patches_across * PATCH_ROWS;
                u32 column = patch % patches_across * PATCH_COLUMNS;
                if (row < rows && column < columns)
                    multiply_patch(a + row * TILE_DEPTH, b + column,
                                   sums + row * TILE_COLUMNS + column, depth);
            }
            AG_BARRIER();
        }
        AG_FOR_EACH (i, rows * TILE_COLUMNS, GROUP_SIZE) {
            if (i % TILE_COLUMNS < columns)
                store_sum(&task, &p, top + i / TILE_COLUMNS, left + i % TILE_COLUMNS, sums[i]);
        }
    }
}

#endif

/* No tiles: for vectors, thin matrices and tiny ones. An item is a strip of neighbours in a row of
 * c, and a unit is as many items as give each of their lanes a thread. */

typedef struct item {
    i64 split, batch, row, column;
    u32 lane;
    b8 exists; /* if not, it stands on the last item, and must store nothing */
} item;

AG_FN i64 count_items(const matmul_task *task, u32 width, i64 splits)
{
    return splits * task->batches * task->m * blocks_in(task->n, width);
}

AG_FN u32 items_per_unit(const matmul_task *task)
{
    return GROUP_SIZE == 1 ? 1 : GROUP_SIZE / task->lanes;
}

ALWAYS_INLINE item find_item(const matmul_task *task, i64 unit, u32 width, i64 count)
{
    u32 id = AG_LOCAL_ID, per_unit = items_per_unit(task);
    i64 index = unit * per_unit + (task->lanes_adjoin ? id / task->lanes : id % per_unit);
    item it;
    it.lane = task->lanes_adjoin ? id % task->lanes : id / per_unit;
    it.exists = index < count;
    index = at_most(index, count - 1);
    it.column = take_digit(&index, blocks_in(task->n, width)) * width;
    it.row = take_digit(&index, task->m);
    it.batch = take_digit(&index, task->batches);
    it.split = index;
    return it;
}

/* Gives lane 0 the total of all lanes, added as a tree. */
ALWAYS_INLINE SUM add_lanes(const matmul_task *task, AG_LOCAL SUM *shared, u32 lane, SUM sum)
{
    u32 lane_step = task->lanes_adjoin ? 1 : items_per_unit(task);
    for (u32 others = GROUP_SIZE == 1 ? 0 : task->lanes / 2; others > 0; others /= 2) {
        shared[AG_LOCAL_ID] = sum;
        AG_BARRIER();
        if (lane < others)
            sum = ADD(sum, shared[AG_LOCAL_ID + others * lane_step]);
        AG_BARRIER();
    }
    return sum;
}

/* The sum of `count` products, of which RUN at a time are independent. */
ALWAYS_INLINE SUM dot_product(AG_GLOBAL const ELEMENT *a, i64 a_step, AG_GLOBAL const ELEMENT *b,
                              i64 b_step, i64 count END_PARAMETERS)
{
    SUM sum = SUM_ZERO;
    i64 done = 0;
    if (count >= RUN) {
        SUM sums[RUN];
        for (u32 i = 0; i < RUN; i++)
            sums[i] = SUM_ZERO;
        for (; done + RUN <= count; done += RUN)
            for (u32 i = 0; i < RUN; i++)
                sums[i] = multiply_add(widened(READ(a, a + (done + i) * a_step)),
                                       widened(READ(b, b + (done + i) * b_step)), sums[i]);
        for (u32 i = 0; i < RUN; i++)
            sum = ADD(sum, sums[i]);
    }
    for (; done < count; done++)
        sum = multiply_add(widened(READ(a, a + done * a_step)), widened(READ(b, b + done * b_step)),
                           sum);
    return sum;
}

/* Items are single elements. */
AG_KERNEL(matmul_dots, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM shared[GROUP_SIZE];
    i64 items = count_items(&task, 1, task.splits);
    i64 a_step = task.lanes * task.a.column, b_step = task.lanes * task.b.row;

    units own = own_work(&task, blocks_in(items, items_per_unit(&task)));
    for (i64 unit = own.first; unit < own.end; unit++) {
        item it = find_item(&task, unit, 1, items);
        product p = FIND_PRODUCT(it.batch, it.split);
        AG_GLOBAL const ELEMENT *a = p.a + it.row * task.a.row + it.lane * task.a.column;
        AG_GLOBAL const ELEMENT *b = p.b + it.column * task.b.column + it.lane * task.b.row;
        i64 count = p.depth - it.lane + task.lanes - 1;
        take_digit(&count, task.lanes);

        SUM sum = GROUP_SIZE == 1 && a_step == 1 && b_step == 1
                      ? dot_product(a, 1, b, 1, count END_ARGUMENTS)
                      : dot_product(a, a_step, b, b_step, count END_ARGUMENTS);
        sum = add_lanes(&task, shared, it.lane, sum);
        if (it.exists && it.lane == 0)
            store_sum(&task, &p, it.row, it.column, sum END_ARGUMENTS);
    }
}

/* Adds one lane's share of a row of a, times `width` columns of b, to `sums`. */
ALWAYS_INLINE void multiply_strip(const matmul_task *task, const product *p, const item *it,
                                  i64 column_step, u32 width, SUM *sums END_PARAMETERS)
{
    AG_GLOBAL const ELEMENT *a = p->a + it->row * task->a.row;
    AG_GLOBAL const ELEMENT *b = p->b + it->column * column_step;
    for (i64 k = it->lane; k < p->depth; k += task->lanes) {
        SUM factor = widened(READ(a, a + k * task->a.column));
        /* On a GPU the loop has a fixed length, so that the sums stay in registers. */
        for (u32 i = 0; i < RUN && (GROUP_SIZE > 1 || i < width); i++)
            if (i < width)
                sums[i] = multiply_add(
                    factor, widened(READ(b, b + k * task->b.row + i * column_step)), sums[i]);
    }
}

/* Items are up to RUN wide, so each element of a is read once for that many products. */
AG_KERNEL(matmul_strips, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM shared[GROUP_SIZE];
    i64 items = count_items(&task, RUN, task.splits);

    units own = own_work(&task, blocks_in(items, items_per_unit(&task)));
    for (i64 unit = own.first; unit < own.end; unit++) {
        item it = find_item(&task, unit, RUN, items);
        product p = FIND_PRODUCT(it.batch, it.split);
        u32 width = at_most(task.n - it.column, RUN);

        SUM sums[RUN];
        for (u32 i = 0; i < RUN; i++)
            sums[i] = SUM_ZERO;
        if (width == RUN && task.b.column == 1)
            multiply_strip(&task, &p, &it, 1, RUN, sums END_ARGUMENTS);
        else
            multiply_strip(&task, &p, &it, task.b.column, width, sums END_ARGUMENTS);

        for (u32 i = 0; i < RUN && i < task.n; i++) {
            SUM sum = add_lanes(&task, shared, it.lane, sums[GROUP_SIZE > 1 ? 0 : i]);
            /* A GPU's registers cannot be indexed, so there the rest move up. */
            for (u32 j = 1; GROUP_SIZE > 1 && j < RUN; j++)
                sums[j - 1] = sums[j];
            if (it.exists && it.lane == 0 && i < width)
                store_sum(&task, &p, it.row, it.column + i, sum END_ARGUMENTS);
        }
    }
}

#define IN_FLIGHT (GROUP_SIZE > 1 ? 64 / (i32)sizeof(SUM) : 1)

/* The sum of every `step`th of the elements before `end`, from `first` on. It is a tree of three
 * levels, so that it does not drift. */
ALWAYS_INLINE SUM add_partial_sums(AG_GLOBAL const SUM *partial, i64 first, i64 end, i64 step)
{
    const u32 branches = 32;
    SUM total = SUM_ZERO;
    for (i64 at = first; at < end;) {
        SUM branch = SUM_ZERO;
        for (u32 i = 0; i < branches && at < end; i++) {
            SUM twig = SUM_ZERO;
            for (i64 stop = at_most(at + branches * step, end); at < stop; at += IN_FLIGHT * step) {
                SUM terms[IN_FLIGHT];
                AG_UNROLL
                for (i32 j = 0; j < IN_FLIGHT; j++)
                    terms[j] = partial[at + j * step < stop ? at + j * step : at];
                AG_UNROLL
                for (i32 j = 0; j < IN_FLIGHT; j++)
                    twig = at + j * step < stop ? ADD(twig, terms[j]) : twig;
            }
            branch = ADD(branch, twig);
        }
        total = ADD(total, branch);
    }
    return total;
}

/* Finishes c from the partial sums, which come in a_buffer. Items are single elements. */
AG_KERNEL(matmul_gather, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM shared[GROUP_SIZE];
    i64 items = count_items(&task, 1, 1);

    units own = own_work(&task, blocks_in(items, items_per_unit(&task)));
    for (i64 unit = own.first; unit < own.end; unit++) {
        item it = find_item(&task, unit, 1, items);
        AG_GLOBAL const SUM *partial =
            (AG_GLOBAL const SUM *)a_buffer + (it.batch * task.m + it.row) * task.n + it.column;
        SUM sum =
            add_partial_sums(partial, it.lane * items, task.splits * items, task.lanes * items);
        sum = add_lanes(&task, shared, it.lane, sum);
        if (it.exists && it.lane == 0) {
            product p = FIND_PRODUCT(it.batch, 0);
            store_total(&task, &p, it.row, it.column, sum END_ARGUMENTS);
        }
    }
}
