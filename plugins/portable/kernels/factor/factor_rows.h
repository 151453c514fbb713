/* LU and what follows from it, for orders up to WIDTH, with a row in each thread's registers and
 * then a right-hand side. It needs real lanes: a team of WIDTH threads has a matrix, and a unit is
 * the group's. The task is factor_solve's, with the sides in one part. */
#include "factor_matrices.h"

#define TEAMS (GROUP_SIZE / WIDTH)
#define PACKET ((u32)(16 / sizeof(ELEMENT)))
#define PACKETS (WIDTH / PACKET)
#define SIZES_PACKET ((u32)(16 / sizeof(REAL)))

typedef struct AG_ALIGNED(16) packet {
    ELEMENT at[PACKET];
} packet;

typedef struct AG_ALIGNED(16) sizes_packet {
    REAL at[SIZES_PACKET];
} sizes_packet;

/* A team's local memory. Rows never move: `origins` has them in the order of their pivots. The odd
 * packet spreads them over the banks. */
typedef struct workspace {
    packet rows[WIDTH][PACKETS + 1];
    packet pivot_row[PACKETS + 1]; /* from the diagonal on */
    sizes_packet sizes[WIDTH / SIZES_PACKET];
    u32 origins[WIDTH];
} workspace;

#define AT(packets, j) (packets)[(j) / PACKET].at[(j) % PACKET]
#define SIZE_AT(w, i) (w)->sizes[(i) / SIZES_PACKET].at[(i) % SIZES_PACKET]
#define FOR_WIDTH(i, count)                                                                        \
    AG_UNROLL                                                                                      \
    for (u32 i = 0; i < (count); i++)

typedef struct row_state {
    packet rest[PACKETS]; /* from the column of the step on, so that it moves up with each step */
    u32 place;            /* where the swaps so far would have put it */
    i32 status;
    b8 is_odd;
} row_state;

/* Pads the matrix with zeros. Returns its largest extent. */
ALWAYS_INLINE REAL load_matrix(AG_LOCAL workspace *w, u32 lane, matrices a, u32 n)
{
    b8 turns = lies_by_columns(a);
    AG_GLOBAL const ELEMENT *from = a.at + lane * (turns ? a.row : a.column);
    i64 step = turns ? a.column : a.row;
    ELEMENT values[WIDTH];
    FOR_WIDTH(i, WIDTH)
    {
        values[i] = from_real(0);
        if (i < n && lane < n)
            values[i] = from[i * step];
    }
    REAL size = 0;
    FOR_WIDTH(i, WIDTH)
    size = larger_size(size, extent_of(values[i]));
    if (turns) {
        FOR_WIDTH(i, WIDTH)
        AT(w->rows[lane], i) = values[i];
    } else {
        FOR_WIDTH(i, WIDTH)
        AT(w->rows[i], lane) = values[i];
    }
    SIZE_AT(w, lane) = size;
    AG_BARRIER();
    FOR_WIDTH(i, WIDTH / SIZES_PACKET)
    {
        sizes_packet sizes = w->sizes[i];
        FOR_WIDTH(j, SIZES_PACKET)
        size = larger_size(size, sizes.at[j]);
    }
    AG_BARRIER();
    return size;
}

/* The first place of the largest size, which is negative where a row is finished. All of the first
 * `finished` are. */
ALWAYS_INLINE u32 find_pivot_place(AG_LOCAL const workspace *w, u32 k, u32 finished)
{
    REAL largest = 0;
    u32 place = k;
    FOR_WIDTH(i, (WIDTH - finished) / SIZES_PACKET)
    {
        sizes_packet sizes = w->sizes[finished / SIZES_PACKET + i];
        FOR_WIDTH(j, SIZES_PACKET)
        {
            place = sizes.at[j] > largest ? finished + i * SIZES_PACKET + j : place;
            largest = sizes.at[j] > largest ? sizes.at[j] : largest;
        }
    }
    return place;
}

/* Step k, which is at least `finished`, a constant. Returns the pivot's place. */
ALWAYS_INLINE u32 eliminate_column(AG_LOCAL workspace *w, u32 lane, row_state *row, u32 n, u32 k,
                                   u32 finished)
{
    const u32 packets = (WIDTH - finished) / PACKET;
    SIZE_AT(w, row->place) = row->place < k || lane >= n ? -1 : pivot_size(row->rest[0].at[0]);
    AG_BARRIER();
    u32 place = find_pivot_place(w, k, finished);
    if (row->place == place) {
        FOR_WIDTH(i, packets)
        w->pivot_row[i] = row->rest[i];
        w->origins[k] = lane;
    }
    row->place = row->place == place ? k : row->place == k ? place : row->place;
    row->is_odd ^= place != k;
    AG_BARRIER();

    packet pivot_row[PACKETS];
    FOR_WIDTH(i, packets)
    pivot_row[i] = w->pivot_row[i];
    if (lane < n - k)
        AT(w->rows[w->origins[k]], k + lane) = AT(w->pivot_row, lane);
    b8 is_singular = is_zero(pivot_row[0].at[0]), is_below = row->place > k && lane < n;
    row->status = row->status == 0 && is_singular ? (i32)k + 1 : row->status;
    /* Rows that are done divide too, and zeros would take a divider's slow path. */
    ELEMENT factor = quotient(is_below ? row->rest[0].at[0] : pivot_row[0].at[0],
                              is_singular ? from_real(1) : pivot_row[0].at[0]);
    if (is_below)
        AT(w->rows[lane], k) = factor;
    FOR_WIDTH(j, packets * PACKET - 1)
    AT(row->rest, j) = minus_product(AT(row->rest, j + 1), factor, AT(pivot_row, j + 1));
    return place;
}

/* Subtracts the products of a row of the factors with x, over the columns from `first` to `end`. */
ALWAYS_INLINE ELEMENT minus_row(ELEMENT sum, AG_LOCAL const packet *row, const ELEMENT *x,
                                u32 first, u32 end)
{
    FOR_WIDTH(i, PACKETS)
    {
        if ((i + 1) * PACKET > first && i * PACKET < end) {
            packet factors = row[i];
            FOR_WIDTH(j, PACKET)
            {
                if (i * PACKET + j + 1 > first && i * PACKET + j < end)
                    sum = minus_product(sum, factors.at[j], x[i * PACKET + j]);
            }
        }
    }
    return sum;
}

/* Solves for one column of b, or of the identity. */
ALWAYS_INLINE void solve_column(AG_LOCAL const workspace *w, u32 n, matrices b, b8 inverts,
                                REAL scale, matrices result, u32 column)
{
    ELEMENT x[WIDTH];
    if (inverts) {
        FOR_WIDTH(i, WIDTH)
        x[i] = from_real(w->origins[i] == column);
    } else {
        FOR_WIDTH(i, WIDTH)
        x[i] = i < n ? *element_at(b, w->origins[i], column) : from_real(0);
    }
    FOR_WIDTH(i, WIDTH)
    {
        if (i <= WIDTH / 2 || i < n)
            x[i] = minus_row(scaled(x[i], scale), w->rows[w->origins[i]], x, 0, i);
    }
    FOR_WIDTH(step, WIDTH)
    {
        u32 i = WIDTH - 1 - step;
        if (i <= WIDTH / 2 || i < n) {
            AG_LOCAL const packet *row = w->rows[w->origins[i]];
            x[i] = quotient(minus_row(x[i], row, x, i + 1, WIDTH), AT(row, i));
            *element_at(result, i, column) = x[i];
        }
    }
}

ALWAYS_INLINE void finish_rows(FACTOR_PARAMETERS, AG_LOCAL const workspace *w, u32 lane, i64 matrix,
                               const row_state *row, i32 exponent)
{
    u32 n = task.n;
    if (lane == 0)
        *START(i32, info, matrix) = task.finds_determinant && row->status > 0 ? 0 : row->status;
    if (task.sides) {
        REAL scale = row->status ? ON_REAL(nan)() : power_of_two(exponent);
        AG_NO_UNROLL
        for (u32 column = lane; column < task.sides; column += WIDTH)
            solve_column(w, n, MATRICES(b, matrix), !task.b.exists, scale, MATRICES(x, matrix),
                         column);
    } else if (!task.finds_determinant) {
        for (u32 i = 0; i < n && lane < n; i++)
            *element_at(MATRICES(x, matrix), i, lane) =
                scaled(AT(w->rows[w->origins[i]], lane), one_unless(row->status < 0));
    } else if (lane == 0) {
        long_product p = begin_determinant(n, exponent, row->is_odd);
        AG_NO_UNROLL
        for (u32 k = 0; k < n; k++)
            p = extend_product(p, AT(w->rows[w->origins[k]], k));
        store_determinant(FACTOR_ARGUMENTS, matrix, p, row->status >= 0);
    }
}

/* The order is over half of WIDTH. */
AG_KERNEL(factor_rows, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED workspace workspaces[TEAMS];
    u32 lane = AG_LOCAL_ID % WIDTH, n = task.n;
    AG_LOCAL workspace *w = &workspaces[AG_LOCAL_ID / WIDTH];

    units own = own_units(task.units, task.units_per_group);
    for (i64 unit = own.first; unit < own.end; unit++) {
        i64 wanted = unit * TEAMS + AG_LOCAL_ID / WIDTH, matrix = at_most(wanted, task.batch - 1);
        w->origins[lane] = WIDTH;
        REAL size = load_matrix(w, lane, MATRICES(a, matrix), n);
        i32 exponent = safe_exponent(size, task.headroom);
        row_state row;
        row.place = lane;
        row.status = size_is_finite(size) ? 0 : INFO_NOT_FINITE;
        row.is_odd = 0;
        FOR_WIDTH(i, PACKETS)
        row.rest[i] = w->rows[lane][i];
        FOR_WIDTH(j, WIDTH)
        AT(row.rest, j) = scaled(AT(row.rest, j), power_of_two(exponent));

        /* The second half of the steps has half as much to look at. */
        u32 own_pivot = 0;
        AG_NO_UNROLL
        for (u32 k = 0; k < WIDTH / 2; k++) {
            u32 place = eliminate_column(w, lane, &row, n, k, 0);
            own_pivot = k == lane ? place : own_pivot;
        }
        AG_NO_UNROLL
        for (u32 k = WIDTH / 2; k < n; k++) {
            u32 place = eliminate_column(w, lane, &row, n, k, WIDTH / 2);
            own_pivot = k == lane ? place : own_pivot;
        }
        AG_BARRIER();

        if (wanted == matrix && task.pivots.exists && lane < n)
            START(i32, pivots, matrix)[lane] = own_pivot;
        if (wanted == matrix)
            finish_rows(FACTOR_ARGUMENTS, w, lane, matrix, &row, exponent);
        AG_BARRIER();
    }
}
