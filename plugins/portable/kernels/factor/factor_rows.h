/* LU and what follows from it, for orders up to WIDTH, with a row in each thread's registers and
 * then a right-hand side. It needs real lanes: a team of WIDTH threads has a matrix, and a unit is
 * the group's. The task is factor_solve's, with no more than WIDTH sides, and x is C-contiguous. */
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

typedef struct AG_ALIGNED(16) ranks_packet {
    u32 at[4];
} ranks_packet;

/* A team's local memory. The matrix is loaded into `lower`, whose rows never move: `origins` has
 * them in the order of their pivots. Odd packets spread rows and teams over the banks. */
typedef struct workspace {
    packet lower[WIDTH][PACKETS + 1];
    packet upper[WIDTH][PACKETS]; /* each row from its diagonal on */
    sizes_packet sizes[WIDTH / SIZES_PACKET];
    ranks_packet ranks[WIDTH / 4 + 1];
    divisor divisors[WIDTH];
    u32 origins[WIDTH];
} workspace;

/* For a constant index, and for any. */
#define AT(packets, j) (packets)[(j) / PACKET].at[(j) % PACKET]
#define FLAT(type, packets) ((AG_LOCAL type *)(packets))
#define FOR_WIDTH(i, count)                                                                        \
    AG_UNROLL                                                                                      \
    for (u32 i = 0; i < (count); i++)
/* For a count that is constant only once inlined, which is too late for ROCm 5 to unroll by. */
#define FOR_FIRST(i, count, most)                                                                  \
    FOR_WIDTH (i, most)                                                                            \
        if (i < (count))

typedef struct row_state {
    packet rest[PACKETS]; /* from the column of the step on, so that it moves up with each step */
    u32 place;            /* where the swaps so far would have put it */
    b8 is_done;
} row_state;

/* Pads the matrix with zeros. Returns its largest extent. */
ALWAYS_INLINE REAL load_matrix(AG_LOCAL workspace *w, u32 lane, matrices a, u32 n)
{
    b8 turns = lies_by_columns(a);
    AG_GLOBAL const ELEMENT *from = a.at + lane * (turns ? a.row : a.column);
    i64 step = turns ? a.column : a.row;
    const u32 pitch = (PACKETS + 1) * PACKET;
    AG_LOCAL ELEMENT *to = FLAT(ELEMENT, w->lower) + lane * (turns ? pitch : 1);
    u32 count = lane < n ? n : 0;
    REAL size = 0;
    FOR_WIDTH (i, WIDTH) {
        ELEMENT value = i < count ? from[i * step] : from_real(0);
        size = larger_size(size, extent_of(value));
        to[i * (turns ? 1 : pitch)] = value;
    }
    FLAT(REAL, w->sizes)[lane] = size;
    AG_BARRIER();
    FOR_WIDTH (i, WIDTH / SIZES_PACKET) {
        sizes_packet sizes = w->sizes[i];
        FOR_WIDTH (j, SIZES_PACKET)
            size = larger_size(size, sizes.at[j]);
    }
    AG_BARRIER();
    return size;
}

/* The first place of the largest size, at step k, which is at least `finished`. */
ALWAYS_INLINE u32 find_largest(AG_LOCAL const workspace *w, u32 k, u32 finished)
{
    REAL largest = 0;
    u32 place = k;
    FOR_WIDTH (i, (WIDTH - finished) / SIZES_PACKET) {
        sizes_packet sizes = w->sizes[finished / SIZES_PACKET + i];
        FOR_WIDTH (j, SIZES_PACKET) {
            place = sizes.at[j] > largest ? finished + i * SIZES_PACKET + j : place;
            largest = sizes.at[j] > largest ? sizes.at[j] : largest;
        }
    }
    return place;
}

/* Where the pivots are not a result, sizes that agree in their first 15 bits may count as equal.
 * Then one integer holds a size, whether it is zero, and its place, and the search is a maximum. */
AG_FN u32 rank_of(REAL size, u32 place)
{
    u32 leading = (u32)(ON_REAL(bits_of)(size) >> (8 * sizeof(REAL) - 32));
    return (leading << 1 & -2U * WIDTH) | (size != 0 ? WIDTH : 0) | (WIDTH - 1 - place);
}

ALWAYS_INLINE u32 find_highest_rank(AG_LOCAL const workspace *w, u32 finished)
{
    u32 highest = 0;
    FOR_WIDTH (i, (WIDTH - finished) / 4) {
        ranks_packet ranks = w->ranks[finished / 4 + i];
        FOR_WIDTH (j, 4)
            highest = ranks.at[j] > highest ? ranks.at[j] : highest;
    }
    return WIDTH - 1 - highest % WIDTH;
}

/* Step k, which is at least `finished`, a constant. Returns the pivot's place. */
ALWAYS_INLINE u32 eliminate_column(AG_LOCAL workspace *w, u32 lane, row_state *row, u32 k,
                                   u32 finished, b8 is_exact)
{
    const u32 packets = (WIDTH - finished) / PACKET;
    REAL size = pivot_size(row->rest[0].at[0]);
    if (is_exact)
        FLAT(REAL, w->sizes)[row->place] = row->is_done ? -1 : size;
    else
        FLAT(u32, w->ranks)[row->place] = row->is_done ? 0 : rank_of(size, row->place);
    AG_BARRIER();
    u32 place = is_exact ? find_largest(w, k, finished) : find_highest_rank(w, finished);
    if (row->place == place) {
        FOR_FIRST (i, packets, PACKETS)
            w->upper[k][i] = row->rest[i];
        w->origins[k] = lane;
        row->is_done = 1;
    }
    row->place = row->place == place ? k : row->place == k ? place : row->place;
    AG_BARRIER();

    packet pivot_row[PACKETS];
    FOR_FIRST (i, packets, PACKETS)
        pivot_row[i] = w->upper[k][i];
    /* Rows that are done divide too, and zeros would take a divider's slow path. */
    ELEMENT pivot_value = is_zero(pivot_row[0].at[0]) ? from_real(1) : pivot_row[0].at[0];
    ELEMENT factor = quotient(either(row->is_done, pivot_value, row->rest[0].at[0]), pivot_value);
    FLAT(ELEMENT, w->lower[lane])[k] = factor;
    FOR_FIRST (j, packets * PACKET - 1, WIDTH - 1)
        AT(row->rest, j) =
            minus_rounded_product(AT(row->rest, j + 1), factor, AT(pivot_row, j + 1));
    return place;
}

/* The steps come in stages, and each has less of the rows to look at than the one before. */
#define STAGE (WIDTH == 16 ? 4 : WIDTH / 2)

/* The stage from step `first`, a constant. Passes on the pivot's place at step `lane`. */
ALWAYS_INLINE u32 eliminate_stage(AG_LOCAL workspace *w, u32 lane, row_state *row, u32 n, u32 first,
                                  b8 is_exact, u32 own_pivot)
{
    u32 end = first < WIDTH / 2 || first + STAGE < n ? first + STAGE : n;
    AG_NO_UNROLL
    for (u32 k = first; k < end; k++) {
        u32 place = eliminate_column(w, lane, row, k, first, is_exact);
        own_pivot = k == lane ? place : own_pivot;
    }
    return own_pivot;
}

/* sum - row * x, over the elements from `first` to `end`. */
ALWAYS_INLINE ELEMENT minus_row(ELEMENT sum, AG_LOCAL const packet *row, const ELEMENT *x,
                                u32 first, u32 end)
{
    FOR_WIDTH (i, PACKETS) {
        if ((i + 1) * PACKET > first && i * PACKET < end) {
            packet factors = row[i];
            FOR_WIDTH (j, PACKET) {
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
        FOR_WIDTH (i, WIDTH)
            x[i] = from_real(w->origins[i] == column);
    } else {
        FOR_WIDTH (i, WIDTH)
            x[i] = i <= WIDTH / 2 || i < n ? *element_at(b, w->origins[i], column) : from_real(0);
    }
    FOR_WIDTH (i, WIDTH) {
        if (i <= WIDTH / 2 || i < n)
            x[i] = minus_row(scaled(x[i], scale), w->lower[w->origins[i]], x, 0, i);
    }
    AG_GLOBAL ELEMENT *to = result.at + column;
    FOR_WIDTH (step, WIDTH) {
        u32 i = WIDTH - 1 - step;
        if (i <= WIDTH / 2 || i < n) {
            x[i] = divided(minus_row(x[i], w->upper[i], x + i, 1, WIDTH - i), w->divisors[i]);
            to[i * (u32)result.row] = x[i];
        }
    }
}

/* After the steps, a lane knows one pivot. It tells the others, and they all find the status. */
ALWAYS_INLINE i32 share_pivots(AG_LOCAL workspace *w, u32 lane, u32 n, u32 pivot_place)
{
    ELEMENT diagonal = lane < n ? w->upper[lane][0].at[0] : from_real(1);
    w->divisors[lane] = make_divisor(diagonal);
    FLAT(u32, w->ranks)[lane] = is_zero(diagonal) ? WIDTH - 1 - lane : 0;
    FLAT(REAL, w->sizes)[lane] = pivot_place == lane ? 1 : -1;
    AG_BARRIER();
    u32 first_zero = find_highest_rank(w, 0);
    return first_zero < n && is_zero(w->upper[first_zero][0].at[0]) ? first_zero + 1 : 0;
}

ALWAYS_INLINE void finish_rows(FACTOR_PARAMETERS, AG_LOCAL workspace *w, u32 lane, i64 matrix,
                               i32 status, i32 exponent)
{
    u32 n = task.n;
    if (lane == 0)
        *START(i32, info, matrix) = task.finds_determinant && status > 0 ? 0 : status;
    if (task.sides) {
        REAL scale = status ? ON_REAL(nan)() : power_of_two(exponent);
        if (lane < task.sides)
            solve_column(w, n, MATRICES(b, matrix), !task.b.exists, scale, MATRICES(x, matrix),
                         lane);
    } else if (!task.finds_determinant) {
        AG_NO_UNROLL
        for (u32 i = 0; i < n && lane < n; i++) {
            ELEMENT value = lane < i ? FLAT(ELEMENT, w->lower[w->origins[i]])[lane]
                                     : FLAT(ELEMENT, w->upper[i])[lane - i];
            *element_at(MATRICES(x, matrix), i, lane) = scaled(value, one_unless(status < 0));
        }
    } else if (lane == 0) {
        long_product p = begin_determinant(n, exponent, 0);
        AG_NO_UNROLL
        for (u32 k = 0; k < n; k++)
            p = extend_product(p, scaled(w->upper[k][0].at[0], FLAT(REAL, w->sizes)[k]));
        store_determinant(FACTOR_ARGUMENTS, matrix, p, status >= 0);
    }
}

/* The order is over half of WIDTH. */
AG_KERNEL(factor_rows, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED workspace workspaces[TEAMS];
    u32 lane = AG_LOCAL_ID % WIDTH, n = task.n;
    AG_LOCAL workspace *w = &workspaces[AG_LOCAL_ID / WIDTH];

    FOR_OWN_UNITS (unit) {
        i64 wanted = unit * TEAMS + AG_LOCAL_ID / WIDTH, matrix = at_most(wanted, task.batch - 1);
        w->origins[lane] = WIDTH;
        REAL size = load_matrix(w, lane, MATRICES(a, matrix), n);
        i32 exponent = safe_exponent(size, task.headroom);
        row_state row;
        row.place = lane;
        row.is_done = lane >= n;
        FOR_WIDTH (i, PACKETS)
            row.rest[i] = w->lower[lane][i];
        FOR_WIDTH (j, WIDTH)
            AT(row.rest, j) = scaled(AT(row.rest, j), power_of_two(exponent));

        b8 is_exact = task.pivots.exists;
        u32 own_pivot = eliminate_stage(w, lane, &row, n, 0, is_exact, lane);
        own_pivot = eliminate_stage(w, lane, &row, n, STAGE, is_exact, own_pivot);
#if 2 * STAGE < WIDTH
        own_pivot = eliminate_stage(w, lane, &row, n, 2 * STAGE, is_exact, own_pivot);
        own_pivot = eliminate_stage(w, lane, &row, n, 3 * STAGE, is_exact, own_pivot);
#endif
        i32 status = share_pivots(w, lane, n, own_pivot);

        if (wanted == matrix && task.pivots.exists && lane < n)
            START(i32, pivots, matrix)[lane] = own_pivot;
        if (wanted == matrix)
            finish_rows(FACTOR_ARGUMENTS, w, lane, matrix,
                        size_is_finite(size) ? status : INFO_NOT_FINITE, exponent);
    }
}
