/* Kernels for matrices that fit in local memory, with a team to each. With an info they check and
 * scale, and so go from a job's input to its output. Without, they are steps on larger matrices. */
#include "factor_team.h"

/* A unit is one part of as many matrices as the group has teams. */
typedef struct small_unit {
    i64 first, matrix; /* the group's first, and the team's own */
    i64 start;         /* of its part of the sides */
    i32 sides;
    b8 exists;  /* the team has a matrix; if not it works on zeros, and stores nothing */
    b8 reports; /* this thread writes what there is one of for the matrix */
    tiles all;
    AG_LOCAL ELEMENT *tile;
} small_unit;

#define SMALL_MEMORY                                                                               \
    AG_SHARED ELEMENT memory[TILE_ELEMENTS];                                                       \
    AG_SHARED REAL factors[GROUP_SIZE];                                                            \
    TEAM_MEMORY

ALWAYS_INLINE small_unit begin_unit(const factor_task *task, team t, AG_LOCAL ELEMENT *memory,
                                    i64 unit)
{
    i32 teams = over_power(GROUP_SIZE, t.lanes);
    small_unit u;
    u.start = take_digit(&unit, task->parts) * task->part_size;
    u.sides = at_most(task->sides - u.start, task->part_size);
    u.first = unit * teams;
    u.exists = u.first + t.number < task->batch;
    u.matrix = at_most(u.first + t.number, task->batch - 1);
    u.reports = u.exists && u.start == 0 && t.lane == 0;
    u.all.at = memory;
    u.all.count = at_most(task->batch - u.first, teams);
    u.all.size = task->tile_size;
    u.all.pitch = task->pitch;
    u.all.rows = task->m;
    u.all.columns = task->n;
    u.tile = memory + t.number * task->tile_size;
    FOR_LANES (i, 0, u.exists ? 0 : task->tile_size)
        u.tile[i] = from_real(0);
    return u;
}

/* The largest extent of the team's matrix, which has just been loaded; 1 if it is not checked. */
ALWAYS_INLINE REAL survey_tile(const factor_task *task, team t, AG_LOCAL const ELEMENT *tile)
{
    AG_BARRIER();
    REAL size = largest_extent(t, tile, task->pitch, task->info.exists ? task->m : 0, task->n);
    return task->info.exists ? size : 1;
}

ALWAYS_INLINE i32 tile_status(const factor_task *task, AG_LOCAL const ELEMENT *tile, REAL size)
{
    i32 status = 0;
    AG_NO_UNROLL
    for (i32 k = task->info.exists ? at_most(task->m, task->n) : 0; k > 0; k--)
        status = is_fault(task->fault, tile[(k - 1) * (task->pitch + 1)]) ? k : status;
    return size_is_finite(size) ? status : INFO_NOT_FINITE;
}

/* Elimination */

/* Step k of LU, on `columns` that may take in right-hand sides. Returns the pivot's row. */
ALWAYS_INLINE i32 eliminate(team t, AG_LOCAL ELEMENT *tile, i32 pitch, i32 rows, i32 columns, i32 k)
{
    AG_LOCAL ELEMENT *top = tile + k * pitch, *corner = top + k;
    pivot p = find_pivot(t, corner, pitch, rows - k);
    FOR_LANES (j, 0, p.row == 0 ? 0 : columns) {
        if (j != k) {
            ELEMENT old = top[j];
            top[j] = top[p.row * pitch + j];
            top[p.row * pitch + j] = old;
        }
    }
    FOR_LANES (i, 1, rows - k) {
        corner[i * pitch] = multiplier(corner[i == p.row ? 0 : i * pitch], p.value);
        if (i == p.row)
            corner[0] = p.value;
    }
    AG_BARRIER();
    subtract_outer(t, corner + pitch + 1, pitch, rows - k - 1, columns - k - 1, corner + pitch,
                   corner + 1, 0);
    AG_BARRIER();
    return k + p.row;
}

/* Solves with the lower triangle, from the top, for a `direction` of 1; else with the upper. */
ALWAYS_INLINE void substitute(team t, AG_LOCAL ELEMENT *tile, i32 pitch, i32 n, i32 sides,
                              i32 sweep, i32 direction)
{
    i32 steps = sweep == FACTOR_SWEEP_NONE ? 0 : n, onward = direction * pitch;
    for (i32 step = 0; step < steps; step++) {
        i32 k = direction > 0 ? step : n - 1 - step;
        AG_LOCAL ELEMENT *diagonal = tile + k * pitch + k, *row = tile + k * pitch + n;
        /* These lanes have just finished the row, so no barrier is needed before. */
        FOR_ACROSS (j, 0, sweep == FACTOR_SWEEP_DIVIDING && t.y == 0 ? sides : 0)
            row[j] = quotient(row[j], *diagonal);
        AG_BARRIER();
        subtract_outer(t, row + onward, onward, n - 1 - step, sides, diagonal + onward, row, 0);
    }
    AG_BARRIER();
}

ALWAYS_INLINE void swap_tile_rows(team t, AG_LOCAL ELEMENT *block, i32 pitch, i32 n, i32 columns,
                                  AG_GLOBAL const i32 *pivots, b8 undoes)
{
    FOR_LANES (j, 0, columns) {
        AG_NO_UNROLL
        for (i32 step = 0; step < n; step++) {
            i32 k = undoes ? n - 1 - step : step, other = pivots[k];
            ELEMENT old = block[k * pitch + j];
            block[k * pitch + j] = block[other * pitch + j];
            block[other * pitch + j] = old;
        }
    }
    AG_BARRIER();
}

/* Takes the steps that the task names on the tile (a | b), in this order: swaps, elimination, the
 * forward and the backward sweep, swaps undone. With no b the sides are the identity's. x gets the
 * solution; or with no sides, the factors; or the determinant, as store_determinant has it. */
AG_KERNEL(factor_solve, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    SMALL_MEMORY;
    team t = OWN_TEAM(), on_sides = arranged(t, task.sides_across);
    i32 m = task.m, n = task.n, pitch = task.pitch, steps = task.eliminates ? at_most(m, n) : 0;

    FOR_OWN_UNITS (unit) {
        small_unit u = begin_unit(&task, t, memory, unit);
        AG_GLOBAL i32 *pivots = START(i32, pivots, u.matrix);
        load_tiles(u.all, MATRICES(a, u.first), task.band);
        if (task.b.exists)
            load_tiles(tiles_block(u.all, 0, n, m, u.sides),
                       block_of(MATRICES(b, u.first), 0, u.start), WHOLE_BAND);
        else if (u.exists)
            fill_identity(on_sides, u.tile + n, pitch, m, u.sides, -u.start);
        REAL size = survey_tile(&task, t, u.tile);
        i32 exponent = safe_exponent(size, task.headroom);
        scale_block(t, u.tile, pitch, m, n + u.sides, exponent);
        swap_tile_rows(t, u.tile + n, pitch, n, task.swaps == FACTOR_SWAPS_FIRST ? u.sides : 0,
                       pivots, 0);

        b8 is_odd = 0;
        for (i32 k = 0; k < steps; k++) {
            i32 row = eliminate(t, u.tile, pitch, m, n + u.sides, k);
            is_odd ^= row != k;
            if (u.reports && task.pivots.exists)
                pivots[k] = task.first_row + row;
        }
        substitute(on_sides, u.tile, pitch, n, u.sides, task.forward, 1);
        substitute(on_sides, u.tile, pitch, n, u.sides, task.backward, -1);

        if (t.lane == 0) {
            i32 status = tile_status(&task, u.tile, size);
            factors[t.number] = one_unless(task.sides ? status != 0 : status < 0);
            if (u.reports && task.info.exists)
                *START(i32, info, u.matrix) = status;
        }
        if (u.reports && task.finds_determinant) {
            long_product p = begin_determinant(n, exponent, is_odd);
            AG_NO_UNROLL
            for (i32 k = 0; k < n; k++)
                p = extend_product(p, u.tile[k * (pitch + 1)]);
            store_determinant(FACTOR_ARGUMENTS, u.matrix, p, size_is_finite(size));
        }
        swap_tile_rows(t, u.tile + n, pitch, n,
                       task.swaps == FACTOR_SWAPS_UNDONE_LAST ? u.sides : 0, pivots, 1);
        if (!task.finds_determinant)
            store_tiles(block_of(MATRICES(x, u.first), 0, u.start),
                        task.sides ? tiles_block(u.all, 0, n, m, u.sides) : u.all, WHOLE_BAND,
                        factors);
    }
}

/* Cholesky */

/* Step k, with the conjugate of the new column put in row k. A diagonal that is not positive
 * becomes NaN, as does all that follows it. */
ALWAYS_INLINE void take_root(team t, AG_LOCAL ELEMENT *tile, i32 pitch, i32 rows, i32 n, i32 k)
{
    AG_LOCAL ELEMENT *corner = tile + k * pitch + k;
    REAL root = 0;
    if (t.lane < rows - k) {
        REAL diagonal = real_part(*corner);
        root = diagonal > 0 ? ON_REAL(sqrt)(diagonal) : ON_REAL(nan)();
    }
    FOR_LANES (i, 1, rows - k) {
        ELEMENT value = over_real(corner[i * pitch], root);
        corner[i * pitch] = value;
        if (i < n - k)
            corner[i] = conjugated(value);
    }
    AG_BARRIER();
    if (t.lane == 0)
        *corner = from_real(root);
    subtract_outer(t, corner + pitch + 1, pitch, rows - k - 1, n - k - 1, corner + pitch,
                   corner + 1, 1);
    AG_BARRIER();
}

/* x = L, from a's lower triangle. b is `sides` rows that lie under a, and y gets the same rows of
 * L. Each part of them factors a for itself, so x must not be a. */
AG_KERNEL(factor_cholesky, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    SMALL_MEMORY;
    team t = OWN_TEAM();
    i32 n = task.n;

    FOR_OWN_UNITS (unit) {
        small_unit u = begin_unit(&task, t, memory, unit);
        tiles under = tiles_block(u.all, n, 0, u.sides, n);
        load_tiles(u.all, MATRICES(a, u.first), task.band);
        if (task.b.exists)
            load_tiles(under, block_of(MATRICES(b, u.first), u.start, 0), WHOLE_BAND);
        REAL size = survey_tile(&task, t, u.tile);

        for (i32 k = 0; k < n; k++)
            take_root(t, u.tile, task.pitch, n + u.sides, n, k);

        if (t.lane == 0) {
            i32 status = tile_status(&task, u.tile, size);
            factors[t.number] = one_unless(status != 0);
            if (u.reports && task.info.exists)
                *START(i32, info, u.matrix) = status;
        }
        AG_BARRIER();
        if (u.start == 0)
            store_tiles(MATRICES(x, u.first), u.all, task.band, factors);
        if (task.b.exists)
            store_tiles(block_of(MATRICES(y, u.first), u.start, 0), under, WHOLE_BAND, factors);
    }
}

/* QR. Under the matrix, a tile has a row for the taus, and then those of partial sums. */

/* Makes reflector k, and applies it to the later columns. */
ALWAYS_INLINE void reflect(team t, AG_LOCAL ELEMENT *tile, i32 pitch, i32 m, i32 n, i32 k)
{
    AG_LOCAL ELEMENT *corner = tile + k * pitch + k, *sums = tile + (m + 1) * pitch;
    REAL scale = unit_scale(largest_extent(t, corner, pitch, m - k, 1));
    multiply_columns(t, sums, corner + pitch, pitch, m - k - 1, n - k, scale);
    AG_BARRIER();
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the tile is loaded */
    reflector h = make_reflector(*corner, real_part(sum_down(t, sums, pitch)), scale);
    FOR_LANES (j, 1, n - k) {
        sums[j] = reflected_share(h, corner[j], sum_down(t, sums + j, pitch));
        corner[j] = minus(corner[j], sums[j]);
    }
    FOR_LANES (i, 1, m - k)
        corner[i * pitch] = reflector_tail(h, corner[i * pitch]);
    AG_BARRIER();
    if (t.lane == 0) {
        *corner = from_real(h.beta);
        tile[m * pitch + k] = h.tau;
    }
    subtract_outer(t, corner + pitch + 1, pitch, m - k - 1, n - k - 1, corner + pitch, sums + 1, 0);
    AG_BARRIER();
}

/* Multiplies the product of the later reflectors, which lies after the corner, by reflector k,
 * whose place it then takes too. */
ALWAYS_INLINE void grow_q(team t, AG_LOCAL ELEMENT *tile, i32 pitch, i32 m, i32 columns, i32 k)
{
    AG_LOCAL ELEMENT *corner = tile + k * pitch + k, *sums = tile + (m + 1) * pitch;
    ELEMENT tau = tile[m * pitch + k];
    multiply_columns(t, sums, corner + pitch, pitch, m - k - 1, columns - k, 1);
    AG_BARRIER();
    FOR_LANES (j, 1, columns - k) {
        sums[j] = times(tau, sum_down(t, sums + j, pitch));
        corner[j] = minus(from_real(0), sums[j]);
    }
    AG_BARRIER();
    subtract_outer(t, corner + pitch + 1, pitch, m - k - 1, columns - k - 1, corner + pitch,
                   sums + 1, 0);
    AG_BARRIER();
    FOR_LANES (i, 0, m - k)
        corner[i * pitch] =
            minus_product(from_real(i == 0), tau, i == 0 ? from_real(1) : corner[i * pitch]);
    AG_BARRIER();
}

/* x gets `sides` rows of R, and y as many columns of Q. Or if z exists it gets the taus, and x has
 * the reflectors under R. */
AG_KERNEL(factor_qr, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    SMALL_MEMORY;
    team t = OWN_TEAM();
    i32 m = task.m, n = task.n, pitch = task.pitch, count = at_most(m, n), order = task.sides;

    FOR_OWN_UNITS (unit) {
        small_unit u = begin_unit(&task, t, memory, unit);
        load_tiles(u.all, MATRICES(a, u.first), task.band);
        REAL size = survey_tile(&task, t, u.tile);
        i32 exponent = safe_exponent(size, task.headroom);
        scale_block(t, u.tile, pitch, m, n, exponent);
        if (t.lane == 0)
            factors[t.number] = one_unless(!size_is_finite(size)) * power_of_two(-exponent);
        if (u.reports && task.info.exists)
            *START(i32, info, u.matrix) = size_is_finite(size) ? 0 : INFO_NOT_FINITE;
        AG_BARRIER();

        for (i32 k = 0; k < count; k++)
            reflect(t, u.tile, pitch, m, n, k);
        store_tiles(MATRICES(x, u.first), tiles_block(u.all, 0, 0, order, n),
                    band_between(task.z.exists ? -FAR_OFF : 0, FAR_OFF), factors);
        FOR_LANES (k, 0, task.z.exists && u.exists ? count : 0)
            *element_at(MATRICES(z, u.matrix), 0, k) = u.tile[m * pitch + k];
        AG_BARRIER();

        i32 q_columns = task.y.exists ? order : 0;
        fill_identity(t, u.tile + count, pitch, m, q_columns - count, -count);
        if (t.lane == 0)
            factors[t.number] = one_unless(!size_is_finite(size));
        AG_BARRIER();
        for (i32 k = task.y.exists ? count : 0; k > 0; k--)
            grow_q(t, u.tile, pitch, m, q_columns, k - 1);
        if (task.y.exists)
            store_tiles(MATRICES(y, u.first), tiles_block(u.all, 0, 0, m, order), WHOLE_BAND,
                        factors);
    }
}
