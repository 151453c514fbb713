/* Kernels that pass over whole matrices in device memory, before, between and after the steps of a
 * blocked method. */
#include "../atomics.h"
#include "../group_memory.h"
#include "factor_team.h"

DEFINE_WALK(long_walk, i64)

/* Takes a thread through part of an m by n matrix, on the walk from begin_part. */
#define FOR_PART(w, part)                                                                          \
    AG_NO_UNROLL                                                                                   \
    for (i64 place = (part)*task.part_size + AG_LOCAL_ID,                                          \
             end = at_most(((part) + 1) * task.part_size, task.m * task.n);                        \
         place < end; place += GROUP_SIZE, advance_long_walk(&(w)))

ALWAYS_INLINE long_walk begin_part(const factor_task *task, i64 part, b8 turns)
{
    return begin_long_walk(part * task->part_size, turns ? task->n : task->m,
                           turns ? task->m : task->n);
}

/* Row 0 of x gets the largest extent of each part of a. */
AG_KERNEL(factor_survey, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED ELEMENT sizes[GROUP_SIZE];
    TEAM_MEMORY;
    team t = own_team(GROUP_SIZE, 1, found_by_thread, places_by_thread);

    FOR_OWN_UNITS (unit) {
        i64 matrix = unit, part = take_digit(&matrix, task.parts);
        matrices a = MATRICES(a, matrix);
        b8 turns = lies_by_columns(a);
        REAL size = 0;
        long_walk w = begin_part(&task, part, turns);
        FOR_PART (w, part) {
            i64 row = turns ? w.column : w.row, column = turns ? w.row : w.column;
            if (is_in_band(task.band, row, column))
                size = larger_size(size, extent_of(*element_at(a, row, column)));
        }
        sizes[t.lane] = from_real(size);
        AG_BARRIER();
        size = largest_extent(t, sizes, 1, GROUP_SIZE, 1);
        if (t.lane == 0)
            *element_at(MATRICES(x, matrix), 0, part) = from_real(size);
    }
}

/* What factor_copy multiplies a matrix by. */
ALWAYS_INLINE REAL copy_factor(const factor_task *task, AG_GLOBAL const ELEMENT *size,
                               AG_GLOBAL const i32 *info)
{
    i32 exponent = task->z.exists ? safe_exponent(real_part(*size), task->headroom) : 0;
    b8 failed = task->info.exists && (task->fault == FACTOR_FAULT_NONE ? *info < 0 : *info != 0);
    return one_unless(failed) * power_of_two(task->unscales ? -exponent : exponent);
}

/* x = a, which it may be, with zeros outside the band, and maybe conjugated or with a unit
 * diagonal. The other operands act where they exist:
 *
 * z      each matrix's largest extent, by which it is scaled, or unscaled
 * info   makes the matrix NaN: if negative, or if positive and the task names a fault
 * y      gets the conjugate of x, with each column times its weight in b's one row */
AG_KERNEL(factor_copy, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    FOR_OWN_UNITS (unit) {
        i64 matrix = unit, part = take_digit(&matrix, task.parts);
        matrices a = MATRICES(a, matrix), x = MATRICES(x, matrix);
        REAL factor = copy_factor(&task, START(ELEMENT, z, matrix), START(i32, info, matrix));
        b8 keeps_band = task.is_in_place && factor == 1;
        if (keeps_band && is_in_band(task.band, task.m - 1, 0) &&
            is_in_band(task.band, 0, task.n - 1))
            continue;
        b8 turns = lies_by_columns(x);
        long_walk w = begin_part(&task, part, turns);
        FOR_PART (w, part) {
            i64 row = turns ? w.column : w.row, column = turns ? w.row : w.column;
            if (keeps_band && is_in_band(task.band, row, column))
                continue;
            ELEMENT value = from_real(task.unit_diagonal && row == column);
            if (is_in_band(task.band, row, column))
                value = *element_at(a, row, column);
            value = scaled(task.conjugates ? conjugated(value) : value, factor);
            *element_at(x, row, column) = value;
            if (task.y.exists) {
                ELEMENT weight = *element_at(MATRICES(b, matrix), 0, column);
                *element_at(MATRICES(y, matrix), row, column) =
                    times(conjugated(value), task.conjugates_weights ? conjugated(weight) : weight);
            }
        }
    }
}

/* The number of the swap that comes at a step. */
AG_FN i64 swap_at(const factor_task *task, i64 step)
{
    return task->swaps == FACTOR_SWAPS_FIRST ? step : task->m - 1 - step;
}

/* Column j of those that are swapped. */
AG_FN i64 swapped_column(const factor_task *task, i64 j)
{
    return j < task->first_row ? j : j + task->sides;
}

#define SWAP_RUN 32

#if GROUP_SIZE < 8

ALWAYS_INLINE void swap_rows(const factor_task *task, matrices x, AG_GLOBAL const i32 *pivots,
                             i64 start, i64 end, AG_LOCAL i32 *rows)
{
    (void)rows;
    for (i64 step = 0; step < task->m; step++) {
        i64 row = task->first_row + swap_at(task, step), other = pivots[swap_at(task, step)];
        for (i64 j = start + AG_LOCAL_ID; j < end && other != row; j += GROUP_SIZE) {
            matrices column = block_of(x, 0, swapped_column(task, j));
            ELEMENT upper = *element_at(column, row, 0), lower = *element_at(column, other, 0);
            *element_at(column, row, 0) = lower;
            *element_at(column, other, 0) = upper;
        }
    }
}

#else

#define SWAP_COLUMNS FACTOR_SWAP_COLUMNS(GROUP_SIZE)
#define SWAP_MOVES (2 * SWAP_RUN * SWAP_COLUMNS / GROUP_SIZE)

/* Lists the pairs of rows in a run of swaps, and then for each row where its elements come from. */
ALWAYS_INLINE void follow_swaps(const factor_task *task, AG_GLOBAL const i32 *pivots, i64 first,
                                AG_LOCAL i32 *rows, AG_LOCAL i32 *origins)
{
    AG_FOR_EACH (i, 2 * SWAP_RUN, GROUP_SIZE) {
        i64 step = first + i / 2, k = swap_at(task, step);
        rows[i] = step >= task->m ? -1 : i % 2 ? pivots[k] : task->first_row + k;
    }
    DEVICE_BARRIER();
    AG_FOR_EACH (i, 2 * SWAP_RUN, GROUP_SIZE) {
        i32 row = rows[i];
        for (i32 k = 2 * SWAP_RUN - 2; k >= 0; k -= 2)
            row = row == rows[k] ? rows[k + 1] : row == rows[k + 1] ? rows[k] : row;
        origins[i] = row;
    }
    AG_BARRIER();
}

/* One swap would wait for the one before, so a run of them is made as one permutation. */
ALWAYS_INLINE void swap_rows(const factor_task *task, matrices x, AG_GLOBAL const i32 *pivots,
                             i64 start, i64 end, AG_LOCAL i32 *rows)
{
    AG_LOCAL i32 *origins = rows + 2 * SWAP_RUN;
    b8 turns = lies_by_columns(x);
    for (i64 first = 0; first < task->m; first += SWAP_RUN) {
        follow_swaps(task, pivots, first, rows, origins);
        ELEMENT values[SWAP_MOVES];
        i64 targets[SWAP_MOVES];
        AG_UNROLL
        for (u32 i = 0; i < SWAP_MOVES; i++) {
            u32 move = AG_LOCAL_ID + i * GROUP_SIZE;
            u32 slot = turns ? move % (2 * SWAP_RUN) : move / SWAP_COLUMNS;
            i64 j = start + (turns ? move / (2 * SWAP_RUN) : move % SWAP_COLUMNS);
            i64 column = swapped_column(task, j) * x.column;
            targets[i] = j < end && origins[slot] != rows[slot] ? column + rows[slot] * x.row : -1;
            values[i] = targets[i] < 0 ? from_real(0) : x.at[column + origins[slot] * x.row];
        }
        DEVICE_BARRIER();
        AG_UNROLL
        for (u32 i = 0; i < SWAP_MOVES; i++) {
            if (targets[i] >= 0)
                x.at[targets[i]] = values[i];
        }
    }
}

#endif

/* Swaps m rows of x, from first_row on, as their pivots say, or undoes that. The `sides` columns
 * from first_row on are left out, and n others are done. x has no negative stride. */
AG_KERNEL(factor_swap, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED i32 rows[4 * SWAP_RUN];
    FOR_OWN_UNITS (unit) {
        i64 matrix = unit, start = take_digit(&matrix, task.parts) * task.part_size;
        swap_rows(&task, MATRICES(x, matrix), START(i32, pivots, matrix), start,
                  at_most(start + task.part_size, task.n), rows);
    }
}

/* Writes the info of each matrix, from its largest extent in b and the diagonal of its factors in
 * a; and if asked its determinant, as store_determinant has it. A unit is a matrix. */
AG_KERNEL(factor_judge, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED u32 first_fault;
    AG_SHARED long_product products[GROUP_SIZE];
    i32 count = at_most(task.m, task.n), lanes = at_most(count, GROUP_SIZE);

    FOR_OWN_UNITS (matrix) {
        long_product p = begin_determinant(0, 0, 0);
        if (AG_LOCAL_ID == 0)
            first_fault = count + 1;
        AG_BARRIER();
        AG_NO_UNROLL
        for (i32 k = AG_LOCAL_ID; k < count; k += GROUP_SIZE) {
            ELEMENT diagonal = *element_at(MATRICES(a, matrix), k, k);
            if (is_fault(task.fault, diagonal))
                ag_local_min_u32(&first_fault, k + 1);
            if (task.finds_determinant)
                p = extend_product(p, START(i32, pivots, matrix)[k] == k ? diagonal
                                                                         : negated(diagonal));
        }
        products[AG_LOCAL_ID] = p;
        AG_BARRIER();
        if (AG_LOCAL_ID == 0) {
            REAL size = real_part(*START(ELEMENT, b, matrix));
            i32 status = first_fault > (u32)count ? 0 : (i32)first_fault;
            *START(i32, info, matrix) = size_is_finite(size) ? status : INFO_NOT_FINITE;
            p = begin_determinant(count, safe_exponent(size, task.headroom), 0);
            AG_NO_UNROLL
            for (i32 i = 0; i < (task.finds_determinant ? lanes : 0); i++) {
                p = extend_product(p, products[i].fraction);
                p.exponent += products[i].exponent;
            }
            if (task.finds_determinant)
                store_determinant(FACTOR_ARGUMENTS, matrix, p, size_is_finite(size));
        }
    }
}
