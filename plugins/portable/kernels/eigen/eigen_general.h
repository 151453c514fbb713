/* The eigenpairs of general matrices: of small ones whole, with a thread to each, and of a large
 * one from its Schur form, with a thread to each eigenvector. */
#include "eigen_francis.h"

/* How far an eigenvector may grow before it is scaled back. */
#define MAX_GROWTH 1024

typedef struct complex_vector {
    AG_GLOBAL COMPLEX *at;
    i64 step;
} complex_vector;

#define ENTRY(x, i) ((x).at[(i) * (x).step])

/* An eigenvector of a Schur form, being solved for from row `end` upward. */
typedef struct substitution {
    grid t;
    complex_vector x;
    COMPLEX value;
    REAL least_pivot;
    i32 end;
} substitution;

/* What the known entries, from `first` on, leave on the right-hand side of a row. */
AG_FN COMPLEX right_side(const substitution *s, i32 row, i32 first)
{
    COMPLEX sum = complex_of(0, 0);
    for (i32 j = first; j < s->end; j++)
        sum = complex_plus_product(sum, AT(s->t, row, j), ENTRY(s->x, j));
    return complex_scaled(sum, -1);
}

/* A pivot of about zero means a repeated eigenvalue, and is moved by a rounding error. */
AG_FN COMPLEX safe_pivot(const substitution *s, COMPLEX pivot)
{
    return complex_size(pivot) < s->least_pivot ? complex_of(s->least_pivot, 0) : pivot;
}

/* Scales the known entries down if side / pivot would be large, and returns the factor. */
AG_FN REAL make_room(const substitution *s, i32 first, REAL side, REAL pivot)
{
    if (side <= MAX_GROWTH * pivot)
        return 1;
    for (i32 j = first; j < s->end; j++)
        ENTRY(s->x, j) = complex_scaled(ENTRY(s->x, j), pivot / side);
    return pivot / side;
}

AG_FN COMPLEX shifted_element(const substitution *s, i32 i, i32 j)
{
    COMPLEX element = widened(AT(s->t, i, j));
    return i == j ? complex_minus(element, s->value) : element;
}

AG_FN void solve_row(const substitution *s, i32 i)
{
    COMPLEX side = right_side(s, i, i + 1), pivot = safe_pivot(s, shifted_element(s, i, i));
    REAL factor = make_room(s, i + 1, complex_size(side), complex_size(pivot));
    ENTRY(s->x, i) = complex_quotient(complex_scaled(side, factor), pivot);
}

/* Where the largest element of the shifted block at row k is: twice its row, plus its column. */
AG_FN i32 find_block_pivot(const substitution *s, i32 k)
{
    i32 best = 0;
    REAL largest = 0;
    for (i32 place = 0; place < 4; place++) {
        REAL size = complex_size(shifted_element(s, k + place / 2, k + place % 2));
        best = size > largest ? place : best;
        largest = greater(largest, size);
    }
    return best;
}

/* Solves for rows k and k + 1, with complete pivoting. In the eigenvalue's `own` block, the second
 * pivot is zero, and its unknown is free. */
AG_FN void solve_block(const substitution *s, i32 k, b8 own)
{
    i32 place = find_block_pivot(s, k), row = k + place / 2, column = k + place % 2;
    i32 other_row = 2 * k + 1 - row, other_column = 2 * k + 1 - column;
    COMPLEX pivot = shifted_element(s, row, column), beside = shifted_element(s, row, other_column);
    COMPLEX side = complex_of(0, 0), other = complex_of(1, 0);
    if (!own) {
        pivot = safe_pivot(s, pivot);
        COMPLEX ratio = complex_quotient(shifted_element(s, other_row, column), pivot);
        COMPLEX last_pivot =
            safe_pivot(s, complex_minus(shifted_element(s, other_row, other_column),
                                        complex_times(ratio, beside)));
        side = right_side(s, row, k + 2);
        other = complex_minus(right_side(s, other_row, k + 2), complex_times(ratio, side));
        REAL factor = make_room(s, k + 2, complex_size(side) + complex_size(other),
                                lesser(complex_size(pivot), complex_size(last_pivot)));
        side = complex_scaled(side, factor);
        other = complex_quotient(complex_scaled(other, factor), last_pivot);
    }
    ENTRY(s->x, other_column) = other;
    ENTRY(s->x, column) =
        complex_quotient(complex_minus(side, complex_times(beside, other)), pivot);
}

/* The eigenvector for row k of a Schur form, and zeros for the second of a conjugate pair. */
AG_FN void solve_vector(grid t, i32 n, i32 k, complex_vector x)
{
    substitution s = {t, x, schur_value(t, n, k), 0, k + 1 + starts_pair(t, n, k)};
    split_limits within = limits_of(REAL_EPSILON, REAL_SMALLEST);
    s.least_pivot = greater(within.epsilon * complex_size(s.value), within.tiny);
    if (starts_pair(t, n, k - 1))
        s.end = 0;
    /* Every thread passes every row, so that neighbours read the same one. */
    for (i32 i = n - 1; i >= 0; i--) {
        if (i >= s.end)
            ENTRY(x, i) = complex_of(0, 0);
        else if (starts_pair(t, n, i))
            solve_block(&s, i, i == k);
        else if (i == k)
            ENTRY(x, i) = complex_of(1, 0);
        else if (!starts_pair(t, n, i - 1))
            solve_row(&s, i);
    }
}

AG_FN COMPLEX unbalanced(complex_vector y, balancing b, i32 i, REAL scale)
{
    return complex_scaled(complex_scaled(ENTRY(y, i), power_of_two(BALANCED_ROW(b, i).exponent)),
                          scale);
}

/* Stores an eigenvector of the balanced matrix as one of the original, of length 1 and with its
 * largest entry real; and for a pair, its conjugate in the next column. */
AG_FN void store_vector(complex_vector to, complex_vector y, balancing b, i32 n, b8 is_pair)
{
    REAL largest = 0, squares = 0, peak_square = 0;
    for (i32 i = 0; i < n; i++)
        largest = greater(largest, complex_size(unbalanced(y, b, i, 1)));
    REAL scale = unit_scale(largest);
    i32 peak = 0;
    for (i32 i = 0; i < n; i++) {
        REAL square = complex_squared_size(unbalanced(y, b, i, scale));
        squares += square;
        peak = square > peak_square ? i : peak;
        peak_square = greater(peak_square, square);
    }
    b8 is_real = !IS_COMPLEX && !is_pair;
    COMPLEX turn = is_real ? complex_of(1, 0) : complex_conjugate(unbalanced(y, b, peak, scale));
    REAL length = square_root(squares * complex_squared_size(turn));
    for (i32 i = 0; i < n; i++) {
        COMPLEX entry = complex_times(unbalanced(y, b, i, scale), turn);
        entry = complex_of(entry.re / length, is_real || i == peak ? 0 : entry.im / length);
        AG_GLOBAL COMPLEX *at = &ENTRY(to, BALANCED_ROW(b, i).origin);
        at[0] = entry;
        if (is_pair)
            at[1] = complex_conjugate(entry);
    }
}

/* The results of one matrix. */
typedef struct eigenpairs {
    AG_GLOBAL COMPLEX *values, *vectors;
    i32 n, status, exponent;
    b8 wants_vectors;
} eigenpairs;

ALWAYS_INLINE eigenpairs find_eigenpairs(AG_GLOBAL char *values, AG_GLOBAL char *vectors,
                                         const schur_task *task, i64 index)
{
    eigenpairs e = {MATRIX_OF(COMPLEX, values, task->values, index),
                    MATRIX_OF(COMPLEX, vectors, task->vectors, index),
                    (i32)task->n,
                    task->status,
                    task->exponent,
                    task->wants_vectors != 0};
    return e;
}

/* y is the eigenvector of the balanced matrix. Reads nothing for a matrix that failed. */
AG_FN void store_eigenpair(eigenpairs e, grid t, i32 k, complex_vector y, balancing b)
{
    complex_vector to = {e.vectors + k, e.n};
    if (e.status) {
        e.values[k] = complex_of(ON_REAL(nan)(), ON_REAL(nan)());
        for (i32 i = 0; i < (e.wants_vectors ? e.n : 0); i++)
            ENTRY(to, i) = e.values[k];
        return;
    }
    COMPLEX value = schur_value(t, e.n, k);
    e.values[k] = complex_of(AG_MATH(REAL, ldexp)(value.re, e.exponent),
                             AG_MATH(REAL, ldexp)(value.im, e.exponent));
    if (e.wants_vectors && !starts_pair(t, e.n, k - 1))
        store_vector(to, y, b, e.n, starts_pair(t, e.n, k));
}

/* Sets the status and the exponent. */
AG_FN void decompose(francis *f, balancing b, eigenpairs *e)
{
    REAL largest = largest_extent(f->h, f->n);
    if (!size_is_finite(largest)) {
        e->status = EIGEN_NOT_FINITE;
        return;
    }
    e->exponent = prepare(f->h, f->n, largest, b, EXPONENT_BIAS);
    make_hessenberg(f, f->n);
    e->status = make_schur(f, 0) ? 0 : EIGEN_NO_CONVERGENCE;
}

/* y = z x, for an x that is zero from `end` on. */
AG_FN void transform_vector(complex_vector y, grid z, complex_vector x, i32 n, i32 end)
{
    for (i32 i = 0; i < n; i++) {
        COMPLEX sum = complex_of(0, 0);
        for (i32 j = 0; j < end; j++)
            sum = complex_plus_product(sum, AT(z, i, j), ENTRY(x, j));
        ENTRY(y, i) = sum;
    }
}

/* Each thread has room for 2 n^2 `elements`, 2 n `entries` and n `rows`. */
AG_KERNEL(general_small, GROUP_SIZE)
(AG_GLOBAL const char *a, AG_GLOBAL char *values, AG_GLOBAL char *vectors, AG_GLOBAL char *info,
 AG_GLOBAL ELEMENT *elements, AG_GLOBAL COMPLEX *entries, AG_GLOBAL balanced_row *rows,
 schur_task task)
{
    i32 n = (i32)task.n;
    i64 step = GROUP_SIZE, start = (i64)AG_GROUP_ID * n * step;
    grid h = {elements + 2 * n * start + AG_LOCAL_ID, n * step, step};
    grid z = {h.at + n * h.row, h.row, step};
    complex_vector x = {entries + 2 * start + AG_LOCAL_ID, step}, y = {x.at + n * step, step};
    balancing b = {rows + start + AG_LOCAL_ID, step};

    for (i64 index = OWN_ITEM; index < task.batch; index += (i64)AG_GROUP_COUNT * GROUP_SIZE) {
        AG_GLOBAL const ELEMENT *from = MATRIX_OF(const ELEMENT, a, task.a, index);
        eigenpairs e = find_eigenpairs(values, vectors, &task, index);
        for (i32 i = 0; i < n; i++) {
            for (i32 j = 0; j < n; j++) {
                AT(h, i, j) = from[i * task.a.row + j * task.a.column];
                AT(z, i, j) = from_real(i == j ? 1 : 0);
            }
        }
        francis f = {h, z, n, 0, n, e.wants_vectors, limits_of(REAL_EPSILON, REAL_SMALLEST)};
        decompose(&f, b, &e);
        *MATRIX_OF(i32, info, task.info, index) = e.status;
        for (i32 k = 0; k < n; k++) {
            if (e.wants_vectors && !e.status && !starts_pair(h, n, k - 1)) {
                solve_vector(h, n, k, x);
                transform_vector(y, z, x, n, lesser_index(k + 2, n));
            }
            store_eigenpair(e, h, k, y, b);
        }
    }
}

/* The eigenvectors of the Schur form `a`, as the columns of `entries`. */
AG_KERNEL(general_substitute, GROUP_SIZE)
(AG_GLOBAL char *a, AG_GLOBAL COMPLEX *entries, schur_task task)
{
    grid t = {MATRIX_OF(ELEMENT, a, task.a, 0), task.a.row, task.a.column};
    FOR_EACH_ITEM (k, task.n) {
        complex_vector x = {entries + k, task.n};
        solve_vector(t, (i32)task.n, (i32)k, x);
    }
}

/* The results, from the Schur form `a`, and the balanced matrix's eigenvectors in `entries`. */
AG_KERNEL(general_finish, GROUP_SIZE)
(AG_GLOBAL char *a, AG_GLOBAL char *values, AG_GLOBAL char *vectors, AG_GLOBAL char *info,
 AG_GLOBAL COMPLEX *entries, AG_GLOBAL balanced_row *rows, schur_task task)
{
    grid t = {MATRIX_OF(ELEMENT, a, task.a, 0), task.a.row, task.a.column};
    balancing b = {rows, 1};
    FOR_EACH_ITEM (k, task.n) {
        complex_vector y = {entries + k, task.n};
        store_eigenpair(find_eigenpairs(values, vectors, &task, 0), t, (i32)k, y, b);
        if (k == 0)
            *MATRIX_OF(i32, info, task.info, 0) = task.status;
    }
}
