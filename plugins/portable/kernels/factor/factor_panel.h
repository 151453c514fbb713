/* Kernels for a panel `a` that is too tall for local memory. Groups share its rows, in parts, and
 * cannot talk within a launch: so launch number `step` finishes column step - 1 from the notes that
 * the one before left in b, and leaves notes on column `step` in x. A group is one team. */
#include "factor_team.h"

/* A matrix has one for each part, and then one that holds row `step`. */
typedef struct AG_ALIGNED(16) note {
    ELEMENT row[FACTOR_PANEL];
    REAL size;
    i32 place;
} note;

#define NOTES(name, matrix)                                                                        \
    (AG_AT(note, name##_buffer, task.name.offset) + (matrix) * (task.parts + 1))

/* The memory has two rows for the kernel's own use, `down` rows of partial sums, and then the tile.
 */
#define PANEL_MEMORY                                                                               \
    AG_SHARED ELEMENT memory[TILE_ELEMENTS];                                                       \
    AG_SHARED REAL one[1];                                                                         \
    TEAM_MEMORY

ALWAYS_INLINE tiles panel_tile(const factor_task *task, team t, AG_LOCAL ELEMENT *memory, i64 rows)
{
    tiles tile = {memory + (2 + t.down) * task->pitch, 1, 0, task->pitch, 0, (i32)task->n};
    tile.rows = at_most(rows, task->tile_rows);
    return tile;
}

/* The first row of a tile that is `row` of the panel or later; one past the last if there is none.
 */
AG_FN i32 first_from(tiles tile, i64 top, i64 row)
{
    return row < top ? 0 : at_most(row - top, tile.rows);
}

/* The elements of a tile's copy of a row of the panel: none if it lies elsewhere. */
AG_FN i32 columns_of(tiles tile, i64 top, i64 row)
{
    return row >= top && row < top + tile.rows ? tile.columns : 0;
}

/* Stores a tile that is finished, and notes row `step` if it is there. */
ALWAYS_INLINE void finish_tile(const factor_task *task, team t, matrices a, tiles tile, i64 top,
                               AG_GLOBAL note *notes, AG_LOCAL const REAL *one)
{
    FOR_LANES (j, 0, columns_of(tile, top, task->step))
        notes[task->parts].row[j] = tile.at[(task->step - top) * tile.pitch + j];
    if (task->step > 0)
        store_tiles(block_of(a, top, 0), tile, WHOLE_BAND, one);
    AG_BARRIER();
}

/* A part's note is its candidate for the pivot: the row, its size and its place. */
AG_KERNEL(factor_panel_lu, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    PANEL_MEMORY;
    team t = OWN_TEAM();
    i32 n = task.n, pitch = task.pitch, k = task.step - 1, done = k < 0 ? 0 : n;
    AG_LOCAL ELEMENT *pivot_row = memory, *displaced_row = memory + pitch;
    if (t.lane == 0)
        one[0] = 1;

    FOR_OWN_UNITS (unit) {
        i64 matrix = unit, part = take_digit(&matrix, task.parts);
        AG_GLOBAL note *old = NOTES(b, matrix), *notes = NOTES(x, matrix);
        AG_LOCAL ELEMENT *sizes = panel_tile(&task, t, memory, 0).at;
        i32 candidates = k < 0 ? 0 : task.parts;
        FOR_LANES (i, 0, candidates)
            sizes[i] = from_real(old[i].size);
        FOR_LANES (j, 0, done)
            displaced_row[j] = old[task.parts].row[j];
        AG_BARRIER();
        pivot winner = find_pivot(t, sizes, 1, candidates);
        b8 stays = is_zero(winner.value);
        i64 from = stays ? k : old[winner.row].place;
        FOR_LANES (j, 0, done)
            pivot_row[j] = old[stays ? task.parts : winner.row].row[j];
        if (k >= 0 && part == 0 && t.lane == 0)
            START(i32, pivots, matrix)[k] = task.first_row + from;

        matrices a = MATRICES(a, matrix);
        REAL best = 0;
        i64 end = at_most((part + 1) * task.part_size, task.m);
        for (i64 top = part * task.part_size; top < end; top += task.tile_rows) {
            tiles tile = panel_tile(&task, t, memory, end - top);
            load_tiles(tile, block_of(a, top, 0), WHOLE_BAND);
            AG_BARRIER();
            FOR_LANES (j, 0, columns_of(tile, top, from))
                tile.at[(from - top) * pitch + j] = displaced_row[j];
            FOR_LANES (j, 0, columns_of(tile, top, k))
                tile.at[(k - top) * pitch + j] = pivot_row[j];
            AG_BARRIER();

            i32 first = first_from(tile, top, k + 1), rows = tile.rows - first;
            AG_LOCAL ELEMENT *rest = tile.at + first * pitch + k + 1;
            FOR_LANES (i, 0, k < 0 ? 0 : rows)
                rest[i * pitch - 1] = multiplier(rest[i * pitch - 1], pivot_row[k]);
            AG_BARRIER();
            subtract_outer(t, rest, pitch, k < 0 ? 0 : rows, done - k - 1, rest - 1,
                           pivot_row + k + 1, 0);
            AG_BARRIER();

            pivot p = find_pivot(t, rest, pitch, k + 1 < n ? rows : 0);
            b8 is_better = pivot_size(p.value) > best;
            best = is_better ? pivot_size(p.value) : best;
            FOR_LANES (j, 0, is_better ? n : 0)
                notes[part].row[j] = tile.at[(first + p.row) * pitch + j];
            if (is_better && t.lane == 0)
                notes[part].place = top + first + p.row;
            finish_tile(&task, t, a, tile, top, notes, one);
        }
        if (t.lane == 0)
            notes[part].size = best;
    }
}

/* Sums made with the scale of `size`, as they would be with the smaller `scale`. */
AG_FN ELEMENT rescaled(ELEMENT sum, REAL size, REAL scale, b8 is_of_squares)
{
    REAL ratio = scale * power_of_two(exponent_of(size));
    return scaled(sum, is_of_squares ? ratio * ratio : ratio);
}

/* Makes reflector k from the notes, and puts the multiples of it that the columns lose in `shares`.
 * Before the first step, k is -1 and this does nothing of use. */
ALWAYS_INLINE reflector gather_reflector(const factor_task *task, team t, AG_GLOBAL const note *old,
                                         AG_LOCAL ELEMENT *memory, i32 k)
{
    i32 pitch = task->pitch, parts = k < 0 ? 0 : task->parts, end = k < 0 ? -1 : task->n;
    AG_LOCAL ELEMENT *shares = memory, *sums = memory + 2 * pitch;
    AG_LOCAL ELEMENT *sizes = panel_tile(task, t, memory, 0).at;
    ELEMENT head = k < 0 ? from_real(0) : old[parts].row[k];
    FOR_LANES (i, 0, parts)
        sizes[i] = from_real(old[i].size);
    AG_BARRIER();
    REAL scale = unit_scale(larger_size(largest_extent(t, sizes, 1, parts, 1), extent_of(head)));
    FOR_ACROSS (j, k, end) {
        ELEMENT sum = from_real(0);
        for (i32 i = t.y; i < parts; i += t.down)
            sum = plus(sum, rescaled(old[i].row[j], real_part(sizes[i]), scale, j == k));
        sums[t.y * pitch + j] = sum;
    }
    AG_BARRIER();
    reflector h = make_reflector(head, k < 0 ? 0 : real_part(sum_down(t, sums + k, pitch)), scale);
    FOR_LANES (j, k + 1, end)
        shares[j] = reflected_share(h, old[parts].row[j], sum_down(t, sums + j, pitch));
    return h;
}

/* A part's note is its largest extent under the diagonal, and multiply_columns for the unit_scale
 * of that. z gets the taus. */
AG_KERNEL(factor_panel_qr, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    PANEL_MEMORY;
    team t = OWN_TEAM();
    i32 n = task.n, pitch = task.pitch, k = task.step - 1;
    AG_LOCAL ELEMENT *shares = memory, *totals = memory + pitch, *sums = memory + 2 * pitch;
    if (t.lane == 0)
        one[0] = 1;

    FOR_OWN_UNITS (unit) {
        i64 matrix = unit, part = take_digit(&matrix, task.parts);
        AG_GLOBAL note *notes = NOTES(x, matrix);
        reflector h = gather_reflector(&task, t, NOTES(b, matrix), memory, k);
        if (k >= 0 && part == 0 && t.lane == 0)
            *element_at(MATRICES(z, matrix), 0, k) = h.tau;
        FOR_LANES (j, k + 1, n)
            totals[j] = from_real(0);

        matrices a = MATRICES(a, matrix);
        REAL size = 0;
        i64 end = at_most((part + 1) * task.part_size, task.m);
        for (i64 top = part * task.part_size; top < end; top += task.tile_rows) {
            tiles tile = panel_tile(&task, t, memory, end - top);
            load_tiles(tile, block_of(a, top, 0), WHOLE_BAND);
            AG_BARRIER();
            FOR_LANES (j, k, k < 0 ? k : columns_of(tile, top, k)) {
                AG_LOCAL ELEMENT *at = tile.at + (k - top) * pitch + j;
                *at = j == k ? from_real(h.beta) : minus(*at, shares[j]);
            }
            i32 first = first_from(tile, top, k + 1), rows = k < 0 ? 0 : tile.rows - first;
            AG_LOCAL ELEMENT *rest = tile.at + first * pitch + k + 1;
            FOR_LANES (i, 0, rows)
                rest[i * pitch - 1] = reflector_tail(h, rest[i * pitch - 1]);
            AG_BARRIER();
            subtract_outer(t, rest, pitch, rows, k < 0 ? 0 : n - k - 1, rest - 1, shares + k + 1,
                           0);
            AG_BARRIER();

            first = first_from(tile, top, k + 2);
            rows = k + 1 < n ? tile.rows - first : 0;
            rest = tile.at + first * pitch + k + 1;
            REAL old_size = size;
            size = larger_size(size, largest_extent(t, rest, pitch, rows, 1));
            multiply_columns(t, sums + k + 1, rest, pitch, rows, n - k - 1, unit_scale(size));
            AG_BARRIER();
            FOR_LANES (j, k + 1, n)
                totals[j] = plus(rescaled(totals[j], old_size, unit_scale(size), j == k + 1),
                                 sum_down(t, sums + j, pitch));
            finish_tile(&task, t, a, tile, top, notes, one);
        }
        FOR_LANES (j, k + 1, n)
            notes[part].row[j] = totals[j];
        if (t.lane == 0)
            notes[part].size = size;
    }
}
