/* Cholesky's method for a matrix that one group holds in registers. The threads make a square of
 * side WIDTH, which tiles the lower triangle HEIGHT times each way. So all have work to the last
 * step. */
#include "../atomics.h"
#include "factor_quotients.h"

#define FOR_TILES(i, first, end)                                                                   \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < HEIGHT; i++)                                                               \
        if (i >= (first) && i < (end))

/* A thread's element of each tile. It follows the diagonal of its columns too, so that a step needs
 * only one barrier. */
typedef struct own_elements {
    ELEMENT at[HEIGHT][HEIGHT];
    REAL diagonal[HEIGHT];
} own_elements;

typedef struct seat {
    i32 row, column;
} seat;

ALWAYS_INLINE seat seat_along(b8 columns)
{
    i32 fast = AG_LOCAL_ID % WIDTH, slow = AG_LOCAL_ID / WIDTH;
    seat s = {columns ? fast : slow, columns ? slow : fast};
    return s;
}

typedef struct tile_row {
    ELEMENT at[HEIGHT][WIDTH][WIDTH + 1];
} tile_row;

/* Threads take other seats for loading and storing, if the matrix lies by rows. */
ALWAYS_INLINE void change_seats(own_elements *e, seat from, seat to, AG_LOCAL tile_row *staged)
{
    FOR_TILES (i, 0, HEIGHT) {
        FOR_TILES (j, 0, i + 1)
            staged->at[j][from.row][from.column] = e->at[i][j];
        AG_BARRIER();
        FOR_TILES (j, 0, i + 1)
            e->at[i][j] = staged->at[j][to.row][to.column];
        e->diagonal[i] = real_part(staged->at[i][to.column][to.column]);
        AG_BARRIER();
    }
}

/* Returns the largest extent. */
ALWAYS_INLINE REAL load_elements(own_elements *e, matrices a, seat s, i32 n)
{
    REAL size = 0;
    a = block_of(a, s.row, s.column);
    FOR_TILES (i, 0, HEIGHT)
        FOR_TILES (j, 0, i + 1) {
            b8 is_read = i * WIDTH + s.row < n && (j < i || s.column <= s.row);
            e->at[i][j] = is_read ? *element_at(a, i * WIDTH, j * WIDTH) : from_real(0);
            size = larger_size(size, extent_of(e->at[i][j]));
        }
    return size;
}

ALWAYS_INLINE void store_elements(matrices x, const own_elements *e, seat s, i32 n, REAL factor)
{
    x = block_of(x, s.row, s.column);
    FOR_TILES (i, 0, HEIGHT)
        FOR_TILES (j, 0, HEIGHT) {
            b8 is_kept = j < i || (j == i && s.column <= s.row);
            if (i * WIDTH + s.row < n && j * WIDTH + s.column < n)
                *element_at(x, i * WIDTH, j * WIDTH) =
                    scaled(either(is_kept, e->at[i][j < i ? j : i], from_real(0)), factor);
        }
}

/* A column of L under its diagonal, by a thread's row and then by tile. A row is an odd
 * number of 16 bytes, which spreads the rows over the banks. */
typedef struct AG_ALIGNED(16) shared_column {
    ELEMENT at[WIDTH][((HEIGHT * sizeof(ELEMENT) + 15) / 16 | 1) * 16 / sizeof(ELEMENT)];
} shared_column;

/* Finishes the thread's column in tile t. A diagonal that is not positive becomes NaN, as does all
 * that follows it. */
ALWAYS_INLINE void take_root(own_elements *e, seat s, i32 t, AG_LOCAL shared_column *column)
{
    REAL square = e->diagonal[t] > 0 ? e->diagonal[t] : ON_REAL(nan)();
    REAL reciprocal = AG_MATH(REAL, rsqrt)(square), root = square * reciprocal;
    root = AG_MAD(REAL, AG_MAD(REAL, -root, root, square), reciprocal / 2, root);
    FOR_TILES (i, t, HEIGHT) {
        b8 is_under = i > t || s.row > s.column;
        ELEMENT value = over_denominator(e->at[i][t], root, reciprocal, 0);
        column->at[s.row][i] = either(is_under, value, from_real(0));
        e->at[i][t] = either(is_under, value, from_real(root));
    }
}

ALWAYS_INLINE void subtract_column(own_elements *e, seat s, i32 t,
                                   AG_LOCAL const shared_column *column)
{
    FOR_TILES (j, t, HEIGHT) {
        ELEMENT value = column->at[s.column][j], factor = conjugated(value);
        e->diagonal[j] = real_part(minus_product(from_real(e->diagonal[j]), value, factor));
        FOR_TILES (i, j, HEIGHT)
            e->at[i][j] = minus_product(e->at[i][j], column->at[s.row][i], factor);
    }
}

/* x = L, from the lower triangle of `a`, which it may be. With an info, this is a whole job. */
AG_KERNEL(factor_square_cholesky, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED tile_row staged;
    AG_SHARED shared_column columns[2];
    AG_SHARED u32 first_fault; /* 0 for a matrix that is not finite */
    i64 matrix = task.first_group + AG_GROUP_ID;
    i32 n = task.n;
    matrices a = MATRICES(a, matrix), x = MATRICES(x, matrix);
    seat s = seat_along(1), loading = seat_along(lies_by_columns(a));
    if (AG_LOCAL_ID == 0)
        first_fault = n + 1;

    own_elements e;
    REAL size = load_elements(&e, a, loading, n);
    change_seats(&e, loading, s, &staged);
    if (!size_is_finite(size))
        ag_local_min_u32(&first_fault, 0);
    u32 turn = 0;
    FOR_TILES (t, 0, HEIGHT) {
        /* PoCL copies all that follows a barrier which may be skipped, so no loop is empty. A step
         * beyond the matrix changes only what is beyond it. */
        i32 steps = at_most(n - t * WIDTH, WIDTH), k = 0;
        AG_NO_UNROLL
        do {
            turn = 1 - turn;
            if (s.column == k)
                take_root(&e, s, t, &columns[turn]);
            AG_BARRIER();
            subtract_column(&e, s, t, &columns[turn]);
        } while (++k < steps);
        if (s.row == s.column && s.row < steps && is_fault(FACTOR_FAULT_NAN, e.at[t][t]))
            ag_local_min_u32(&first_fault, t * WIDTH + s.row + 1);
    }

    seat storing = seat_along(lies_by_columns(x));
    change_seats(&e, s, storing, &staged);
    i32 status = first_fault == 0 ? INFO_NOT_FINITE : (i32)first_fault > n ? 0 : (i32)first_fault;
    if (task.info.exists && AG_LOCAL_ID == 0)
        *START(i32, info, matrix) = status;
    store_elements(x, &e, storing, n, one_unless(task.info.exists && status != 0));
}
