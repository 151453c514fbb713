/* Jacobi's method for small matrices, whole in one kernel: two-sided for a Hermitian eigenproblem,
 * and one-sided for an SVD. The lanes of a team rotate disjoint pairs of columns at once. */
#include "eigen_common.h"

#define MAX_SWEEPS 40U
#define RUN 4U

/* The matrix is scaled to about 1, so nothing under this changes a result. */
#define NEGLIGIBLE (REAL_EPSILON * REAL_EPSILON)

/* A thread's view of its matrix. One with no matrix has no columns, and is not lane 0. */
typedef struct team {
    AG_LOCAL ELEMENT *values, *a, *v;
    AG_LOCAL i32 *status;
    i64 index;
    u32 lane, lanes, m, n, left_columns, pitch;
} team;

#define FOR_OWN_COLUMNS(column, t, count)                                                          \
    for (u32 column = (t).lane; column < (count); column += (t).lanes)

/* Of columns p and q, by [c, -conj(s); s, c]. The cosine of a small angle would round to 1, and so
 * lengthen the columns a little each time: 1 - c is kept in its place. */
typedef struct rotation {
    u32 p, q;
    REAL versine;
    ELEMENT s;
    REAL at_p, at_q; /* the diagonal that it leaves */
} rotation;

AG_FN ELEMENT read_element(AG_GLOBAL const ELEMENT *a, const jacobi_task *task, u32 row, u32 column)
{
    b8 mirrors = task->is_hermitian && row < column;
    ELEMENT x =
        a[(mirrors ? column : row) * task->a.row + (mirrors ? row : column) * task->a.column];
    if (task->is_hermitian && row == column)
        return from_real(real_part(x));
    return mirrors != (task->is_conjugated != 0) ? conjugated(x) : x;
}

/* Leaves each column's largest extent among the values. */
ALWAYS_INLINE void load_columns(team t, AG_GLOBAL const char *buffer, const jacobi_task *task)
{
    FOR_OWN_COLUMNS (column, t, t.n) {
        AG_GLOBAL const ELEMENT *a = MATRIX_OF(const ELEMENT, buffer, task->a, t.index);
        REAL largest = 0;
        u32 filled = 0;
        do {
            ELEMENT x = read_element(a, task, filled, column);
            t.a[filled * t.pitch + column] = x;
            largest = larger_size(largest, extent_of(x));
        } while (++filled < t.m);
        t.values[column] = from_real(largest);
        for (u32 row = 0; row < (task->wants_right ? t.n : 0); row++)
            t.v[row * t.pitch + column] = from_real(row == column ? 1 : 0);
    }
}

/* Scales the matrix to about 1, or clears one that is not finite. Returns its largest extent. */
ALWAYS_INLINE REAL scale_columns(team t)
{
    REAL largest = 0;
    for (u32 column = 0; column < t.n; column++)
        largest = larger_size(largest, real_part(t.values[column]));
    b8 is_finite = size_is_finite(largest);
    REAL scale = unit_scale(largest), rest = unit_scale(largest * scale);
    FOR_OWN_COLUMNS (column, t, t.n) {
        for (u32 at = column; at < t.m * t.pitch; at += t.pitch)
            t.a[at] = is_finite ? scaled(scaled(t.a[at], scale), rest) : from_real(0);
    }
    if (t.lane == 0 && !is_finite)
        *t.status = EIGEN_NOT_FINITE;
    return largest;
}

/* A round-robin tournament: every pair meets once in count_rounds(n) rounds of n / 2 seats. */
AG_FN u32 count_rounds(u32 n)
{
    return (n - 1) | 1;
}

AG_FN rotation seat_pair(u32 n, u32 round_number, u32 seat)
{
    u32 rounds = count_rounds(n), ahead = round_number + seat + 1;
    u32 behind = round_number + rounds - seat - 1;
    rotation r = {round_number, n - 1, 0, from_real(0), 0, 0};
    if (2 * seat + 2 < n) {
        r.p = behind < rounds ? behind : behind - rounds;
        r.q = ahead < rounds ? ahead : ahead - rounds;
    }
    return r;
}

/* The smaller of the rotations that make [a, b; conj(b), d] diagonal; none if b is under
 * `tolerance` beside a and d. */
AG_FN rotation diagonalise(rotation r, REAL a, ELEMENT b, REAL d, REAL tolerance)
{
    if (extent_of(b) <= tolerance * square_root(magnitude(a)) * square_root(magnitude(d)))
        return r;
    REAL gap = HALF * (d - a), scale = unit_scale(greater(magnitude(gap), extent_of(b)));
    ELEMENT unit = scaled(b, scale);
    gap *= scale;
    REAL root = square_root(gap * gap + squared_size(unit));
    ELEMENT tangent = over_real(conjugated(unit), gap + with_sign_of(root, gap));
    REAL shift = real_part(times(tangent, b));
    REAL square = squared_size(tangent);
    r.versine = square / (1 + square + square_root(1 + square));
    r.s = scaled(tangent, r.versine - 1);
    r.at_p = a - shift;
    r.at_q = d + shift;
    return r;
}

AG_FN rotation rotation_of_block(team t, rotation r)
{
    ELEMENT b = t.a[r.p * t.pitch + r.q];
    if (extent_of(b) <= NEGLIGIBLE)
        return r;
    return diagonalise(r, real_part(t.a[r.p * t.pitch + r.p]), b,
                       real_part(t.a[r.q * t.pitch + r.q]), HALF * REAL_EPSILON);
}

/* Makes the two columns orthogonal. */
AG_FN rotation rotation_of_columns(team t, rotation r)
{
    REAL a = 0, d = 0;
    ELEMENT b = from_real(0);
    for (u32 row = 0; row < t.m; row++) {
        ELEMENT x = t.a[row * t.pitch + r.p], y = t.a[row * t.pitch + r.q];
        a += squared_size(x);
        d += squared_size(y);
        b = plus_product(b, conjugated(x), y);
    }
    if (lesser(a, d) < HALF * NEGLIGIBLE * NEGLIGIBLE)
        return r;
    return diagonalise(r, a, b, d, REAL_EPSILON * square_root((REAL)t.m));
}

/* Reads a whole run before it writes any, since the compiler must fear that they overlap. */
ALWAYS_INLINE void rotate_run(AG_LOCAL ELEMENT *first, AG_LOCAL ELEMENT *second, u32 count,
                              u32 step, REAL versine, ELEMENT s)
{
    ELEMENT x[RUN], y[RUN];
    AG_UNROLL
    for (u32 i = 0; i < count; i++) {
        x[i] = first[i * step];
        y[i] = second[i * step];
    }
    AG_UNROLL
    for (u32 i = 0; i < count; i++) {
        first[i * step] = plus(x[i], plus_product(scaled(x[i], -versine), y[i], s));
        second[i * step] = minus(y[i], plus_product(scaled(y[i], versine), x[i], conjugated(s)));
    }
}

AG_FN void rotate_lines(AG_LOCAL ELEMENT *first, AG_LOCAL ELEMENT *second, u32 count, u32 step,
                        REAL versine, ELEMENT s)
{
    u32 i = 0;
    AG_NO_UNROLL
    for (; i + RUN <= count; i += RUN)
        rotate_run(first + i * step, second + i * step, RUN, step, versine, s);
    AG_NO_UNROLL
    for (; i < count; i++)
        rotate_run(first + i * step, second + i * step, 1, step, versine, s);
}

ALWAYS_INLINE rotation rotate_columns(team t, const jacobi_task *task, u32 round_number, u32 seat)
{
    rotation r = seat_pair(t.n, round_number, seat);
    if (seat >= t.n / 2)
        return r;
    r = task->is_hermitian ? rotation_of_block(t, r) : rotation_of_columns(t, r);
    if (!is_zero(r.s))
        rotate_lines(t.a + r.p, t.a + r.q, task->wants_right ? t.m + t.n : t.m, t.pitch, r.versine,
                     r.s);
    return r;
}

AG_FN void rotate_rows(team t, rotation r)
{
    AG_LOCAL ELEMENT *first = t.a + r.p * t.pitch, *second = t.a + r.q * t.pitch;
    rotate_lines(first, second, t.n, 1, r.versine, conjugated(r.s));
    first[r.p] = from_real(r.at_p);
    second[r.q] = from_real(r.at_q);
    first[r.q] = second[r.p] = from_real(0);
}

/* Returns the column's length, and makes that 1; or clears a column that is negligible. */
AG_FN REAL normalise_column(team t, u32 column)
{
    REAL largest = 0, squares = 0;
    for (u32 at = column; at < t.m * t.pitch; at += t.pitch)
        largest = greater(largest, extent_of(t.a[at]));
    REAL scale = unit_scale(largest);
    for (u32 at = column; at < t.m * t.pitch; at += t.pitch)
        squares += squared_size(scaled(t.a[at], scale));
    REAL length = square_root(squares) / scale;
    for (u32 at = column; at < t.m * t.pitch; at += t.pitch)
        t.a[at] = length < NEGLIGIBLE ? from_real(0) : over_real(t.a[at], length);
    return length;
}

ALWAYS_INLINE void find_values(team t, const jacobi_task *task)
{
    FOR_OWN_COLUMNS (column, t, t.n) {
        t.values[column] = task->is_hermitian ? t.a[column * t.pitch + column]
                                              : from_real(normalise_column(t, column));
    }
    FOR_OWN_COLUMNS (column, t, t.left_columns) {
        for (u32 row = 0; row < (column < t.n ? 0 : t.m); row++)
            t.a[row * t.pitch + column] = from_real(0);
    }
}

/* The axis that lies farthest from the span of the columns. */
AG_FN u32 find_free_row(team t, u32 columns)
{
    u32 best = 0;
    REAL least = REAL_LARGEST;
    for (u32 row = 0; row < t.m; row++) {
        REAL squares = 0;
        for (u32 column = 0; column < columns; column++)
            squares += squared_size(t.a[row * t.pitch + column]);
        best = squares < least ? row : best;
        least = lesser(least, squares);
    }
    return best;
}

AG_FN void remove_projection(team t, u32 column, u32 onto)
{
    ELEMENT dot = from_real(0);
    for (u32 at = 0; at < t.m * t.pitch; at += t.pitch)
        dot = plus_product(dot, conjugated(t.a[at + onto]), t.a[at + column]);
    for (u32 at = 0; at < t.m * t.pitch; at += t.pitch)
        t.a[at + column] = minus_product(t.a[at + column], dot, t.a[at + onto]);
}

/* Makes each cleared column orthonormal to the rest, by two passes of Gram and Schmidt. */
AG_FN void complete_columns(team t, u32 columns)
{
    for (u32 column = 0; column < columns; column++) {
        if (column < t.n && real_part(t.values[column]) >= NEGLIGIBLE)
            continue;
        t.a[find_free_row(t, columns) * t.pitch + column] = from_real(1);
        for (u32 step = 0; step < 2 * columns; step++) {
            u32 other = step < columns ? step : step - columns;
            if (other != column)
                remove_projection(t, column, other);
        }
        normalise_column(t, column);
    }
}

/* Where a column goes once the values are in order. */
AG_FN u32 place_of(team t, u32 column, b8 rising)
{
    if (column >= t.n)
        return column;
    REAL own = real_part(t.values[column]);
    u32 place = 0;
    for (u32 other = 0; other < t.n; other++) {
        REAL value = real_part(t.values[other]);
        place += value == own ? other < column : (value < own) == rising;
    }
    return place;
}

AG_FN void store_column(team t, AG_GLOBAL ELEMENT *to, i64 stride, AG_LOCAL const ELEMENT *from,
                        u32 count, b8 conjugates)
{
    for (u32 row = 0; row < count; row++) {
        ELEMENT x = from[row * t.pitch];
        to[row * stride] = *t.status ? not_a_number() : conjugates ? conjugated(x) : x;
    }
}

ALWAYS_INLINE void store_results(team t, const jacobi_task *task, REAL largest,
                                 AG_GLOBAL char *values, AG_GLOBAL char *left,
                                 AG_GLOBAL char *right)
{
    REAL scale = unit_scale(largest), rest = unit_scale(largest * scale);
    FOR_OWN_COLUMNS (column, t, t.left_columns > t.n ? t.left_columns : t.n) {
        u32 place = place_of(t, column, task->is_hermitian != 0);
        if (t.left_columns)
            store_column(t,
                         MATRIX_OF(ELEMENT, left, task->left, t.index) + place * task->left.column,
                         task->left.row, t.a + column, t.m, 0);
        if (column >= t.n)
            continue;
        if (task->wants_right)
            store_column(
                t, MATRIX_OF(ELEMENT, right, task->right, t.index) + place * task->right.column,
                task->right.row, t.v + column, t.n, !task->is_hermitian);
        MATRIX_OF(REAL, values, task->values, t.index)
        [place] = *t.status ? ON_REAL(nan)() : real_part(t.values[column]) / rest / scale;
    }
}

ALWAYS_INLINE team join_team(const jacobi_task *task, AG_LOCAL ELEMENT *memory,
                             AG_LOCAL i32 *statuses)
{
    u32 number = AG_LOCAL_ID / LANES_OF(*task);
    team t;
    t.index = (task->first_group + AG_GROUP_ID) * task->teams + number;
    b8 has_matrix = number < task->teams && t.index < task->batch;
    t.lane = has_matrix ? AG_LOCAL_ID - number * LANES_OF(*task) : 1;
    t.lanes = LANES_OF(*task);
    t.m = task->m;
    t.n = has_matrix ? task->n : 0;
    t.left_columns = has_matrix ? task->left_columns : 0;
    t.pitch = task->pitch;
    t.values = memory + (has_matrix ? number : 0) * task->team_size;
    t.a = t.values + t.n;
    t.v = t.a + t.m * t.pitch;
    t.status = statuses + number;
    return t;
}

/* A team has a lane for each seat of a round, or one lane for them all. */
AG_KERNEL(eigen_jacobi, GROUP_SIZE)
(AG_GLOBAL const char *a, AG_GLOBAL char *values, AG_GLOBAL char *left, AG_GLOBAL char *right,
 AG_GLOBAL char *info, jacobi_task task)
{
    AG_SHARED ELEMENT memory[JACOBI_LOCAL_BYTES / sizeof(ELEMENT)];
    AG_SHARED i32 statuses[GROUP_SIZE];
    AG_SHARED u32 busy_sweep; /* the last in which any team rotated */

    team t = join_team(&task, memory, statuses);
    load_columns(t, a, &task);
    statuses[AG_LOCAL_ID] = 0;
    if (AG_LOCAL_ID == 0)
        busy_sweep = 0;
    AG_BARRIER();
    REAL largest = scale_columns(t);
    AG_BARRIER();

    u32 turns = t.lanes == 1 && task.n > 1 ? task.n / 2 : 1;
    u32 steps = count_rounds(task.n) * turns, sweep = 0, own_busy_sweep = 0;
    b8 goes_on = 1;
    while (goes_on) {
        sweep++;
        for (u32 step = 0; step < steps; step++) {
            u32 round_number = turns == 1 ? step : step / turns;
            rotation r =
                rotate_columns(t, &task, round_number, step - round_number * turns + t.lane);
            if (!is_zero(r.s))
                own_busy_sweep = sweep;
            AG_BARRIER();
            if (task.is_hermitian && !is_zero(r.s))
                rotate_rows(t, r);
            AG_BARRIER();
        }
        if (own_busy_sweep == sweep)
            busy_sweep = sweep;
        AG_BARRIER();
        goes_on = busy_sweep == sweep && sweep < MAX_SWEEPS;
    }

    if (own_busy_sweep == MAX_SWEEPS)
        *t.status = EIGEN_NO_CONVERGENCE;
    find_values(t, &task);
    AG_BARRIER();
    if (t.lane == 0) {
        complete_columns(t, t.left_columns);
        *MATRIX_OF(i32, info, task.info, t.index) = *t.status;
    }
    AG_BARRIER();
    store_results(t, &task, largest, values, left, right);
}
