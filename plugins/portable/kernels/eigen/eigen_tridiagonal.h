/* The real symmetric tridiagonal eigenproblem, for a matrix scaled to about 1.
 *
 * Eigenvalues alone come by bisection. With vectors it is Cuppen's divide and conquer, from blocks
 * of order 1 up: a level's kernels find the eigenvectors of each merge, and matmul multiplies the
 * blocks' own by them. Both are stored by rows, each as long as its block. */
#include "eigen_secular.h"

#define TRIDIAGONAL_PARAMETERS                                                                     \
    AG_GLOBAL const char *matrix, AG_GLOBAL char *values, AG_GLOBAL REAL *reals,                   \
        AG_GLOBAL i32 *integers, AG_GLOBAL REAL *vectors, tridiagonal_task task

/* These may be read a little past either end, where they are zero. */
ALWAYS_INLINE REAL beside_at(AG_GLOBAL const char *matrix, const tridiagonal_task *task, i64 index,
                             i64 row)
{
    if (row < 0 || row >= task->n - 1)
        return 0;
    return MATRIX_OF(const REAL, matrix, task->beside, index)[row * task->beside.row];
}

ALWAYS_INLINE REAL diagonal_at(AG_GLOBAL const char *matrix, const tridiagonal_task *task,
                               i64 index, i64 row)
{
    if (task->is_golub_kahan)
        return 0;
    return MATRIX_OF(const REAL, matrix, task->diagonal, index)[row * task->diagonal.row];
}

/* The eigenvalues, from the lowest up, that are not wanted. */
AG_FN i64 count_unwanted(const tridiagonal_task *task)
{
    return task->is_golub_kahan ? task->n / 2 : 0;
}

AG_FN void store_value(AG_GLOBAL char *values, const tridiagonal_task *task, i64 index, i64 place,
                       REAL value)
{
    MATRIX_OF(REAL, values, task->values, index)
    [(place - count_unwanted(task)) * task->values.row] =
        task->is_golub_kahan ? greater(value, 0) : value;
}

/* Bisection */

/* The points that a thread tries in a pass. Each is a chain of divisions that waits on itself, and
 * a group of one thread has nothing else to do meanwhile. */
#define PROBES (GROUP_SIZE == 1 ? 3U : 1U)

/* Keys count the numbers from -2^60 up to 2^60. */
#define KEY_OF_ZERO ((REAL_BITS)(EXPONENT_BIAS + 60) << FRACTION_BITS)

AG_FN REAL number_of_key(REAL_BITS key)
{
    return key < KEY_OF_ZERO ? -ON_REAL(with_bits)(KEY_OF_ZERO - key)
                             : ON_REAL(with_bits)(key - KEY_OF_ZERO);
}

/* How many of the keys low + step, low + 2 step... have at most `place` eigenvalues at or below
 * them, by Sturm's sequence. */
ALWAYS_INLINE u32 count_low_probes(AG_GLOBAL const char *matrix, const tridiagonal_task *task,
                                   i64 index, i64 place, REAL_BITS low, REAL_BITS step)
{
    REAL points[PROBES], pivots[PROBES];
    i32 counts[PROBES];
    for (u32 probe = 0; probe < PROBES; probe++) {
        points[probe] = number_of_key(low + (probe + 1) * step);
        pivots[probe] = 1;
        counts[probe] = 0;
    }
    for (i64 row = 0; row < task->n; row++) {
        REAL d = diagonal_at(matrix, task, index, row), e = beside_at(matrix, task, index, row - 1);
        AG_UNROLL
        for (u32 probe = 0; probe < PROBES; probe++) {
            REAL pivot = d - points[probe] - e * (e / pivots[probe]);
            counts[probe] += pivot < REAL_SMALLEST;
            pivots[probe] = magnitude(pivot) < REAL_SMALLEST ? -REAL_SMALLEST : pivot;
        }
    }
    u32 low_probes = 0;
    for (u32 probe = 0; probe < PROBES; probe++)
        low_probes += counts[probe] <= place;
    return low_probes;
}

/* The lanes of an eigenvalue cut its interval into sections, and each pass keeps one. */
AG_KERNEL(tridiagonal_bisect, GROUP_SIZE)
(AG_GLOBAL const char *matrix, AG_GLOBAL char *values, tridiagonal_task task)
{
    AG_SHARED u32 low_probes[GROUP_SIZE];
    u32 lanes = LANES_OF(task), lane = AG_LOCAL_ID % lanes, sections = lanes * PROBES + 1;
    i64 index = OWN_ITEM / lanes;
    i64 place = count_unwanted(&task) + take_digit(&index, task.n - count_unwanted(&task));
    b8 is_wanted = index < task.batch;

    /* The eigenvalue is above `low`, by at most a step. */
    REAL_BITS low = 0, step = 2 * KEY_OF_ZERO;
    while (step > 1) {
        step = (step + sections - 1) / sections;
        REAL_BITS start = low + lane * PROBES * step;
        low_probes[AG_LOCAL_ID] =
            is_wanted ? count_low_probes(matrix, &task, index, place, start, step) : 0;
        AG_BARRIER();
        for (u32 other = 0; other < lanes; other++)
            low += step * low_probes[AG_LOCAL_ID - lane + other];
        AG_BARRIER();
    }
    REAL value = number_of_key(low + 1);
    if (is_wanted && lane == 0)
        store_value(values, &task, index, place, magnitude(value) <= 2 * REAL_SMALLEST ? 0 : value);
}

/* Divide and conquer */

/* Two neighbouring blocks. Their eigenpairs fill slots: first those that are kept for the secular
 * equation, then those that are deflated, being eigenpairs of the merged block as they stand. */
typedef struct merge {
    i64 index, start; /* the matrix, and the first row */
    i32 size, first_size;
    AG_GLOBAL REAL *sorted;                   /* each block's eigenvalues, rising */
    AG_GLOBAL REAL *values;                   /* by slot, as are these: */
    AG_GLOBAL i32 *rows;                      /* the place in `sorted` that it came from */
    AG_GLOBAL REAL *poles, *weights, *fitted; /* times `scale` */
    AG_GLOBAL REAL *bases, *offsets;          /* of the roots, likewise */
    AG_GLOBAL REAL *cosines, *sines;          /* of the rotations that deflated close poles */
    AG_GLOBAL i32 *dropped_rows, *kept_rows;  /* that they mix */
    AG_GLOBAL REAL *rho, *scale;              /* one of each */
    AG_GLOBAL i32 *kept, *rotations;          /* likewise */
} merge;

ALWAYS_INLINE merge find_merge(AG_GLOBAL REAL *reals, AG_GLOBAL i32 *integers,
                               const tridiagonal_task *task, i64 index, i64 row)
{
    i64 n = task->n, start = row & ~(2 * task->block - 1);
    AG_GLOBAL REAL *r = reals + index * MERGE_REALS * n + start;
    AG_GLOBAL i32 *i = integers + index * MERGE_INTEGERS * n + start;
    /* clang-format off */
    merge m = {index, start, (i32)at_most(n - start, 2 * task->block),
               (i32)at_most(n - start, task->block),
               r, r + n, i, r + 2 * n, r + 3 * n, r + 4 * n, r + 5 * n, r + 6 * n, r + 7 * n,
               r + 8 * n, i + n, i + 2 * n, r + 9 * n, r + 10 * n, i + 3 * n, i + 4 * n};
    /* clang-format on */
    return m;
}

/* Declares the merge `m` and the `slot` in it of an item, where each row of each matrix is one. */
#define FIND_SLOT(item)                                                                            \
    i64 index = (item), row = take_digit(&index, task.n);                                          \
    merge m = find_merge(reals, integers, &task, index, row);                                      \
    i32 slot = (i32)(row - m.start)

/* Takes out what joins each row to the next, which leaves blocks of order 1. */
AG_KERNEL(tridiagonal_tear, GROUP_SIZE)(TRIDIAGONAL_PARAMETERS)
{
    (void)values;
    FOR_EACH_ITEM (item, task.batch * task.n) {
        FIND_SLOT(item);
        m.sorted[slot] = diagonal_at(matrix, &task, index, row) -
                         magnitude(beside_at(matrix, &task, index, row - 1)) -
                         magnitude(beside_at(matrix, &task, index, row));
        vectors[item] = 1;
    }
}

typedef struct deflation {
    REAL rho, scale, tolerance;
    i32 kept, first_dropped, rotations;
} deflation;

ALWAYS_INLINE void drop(const merge *m, deflation *d, i32 row, REAL value)
{
    d->first_dropped--;
    m->rows[d->first_dropped] = row;
    m->values[d->first_dropped] = value;
}

/* Keeps a pole, the highest so far. If it is close to the one before, a rotation gives it both
 * weights, and that one is dropped. */
ALWAYS_INLINE void keep(const merge *m, deflation *d, i32 row, REAL pole, REAL weight)
{
    i32 last = d->kept - 1;
    if (last >= 0) {
        REAL last_pole = m->poles[last], last_weight = m->weights[last];
        REAL gap = pole - last_pole, squares = weight * weight + last_weight * last_weight;
        if (magnitude(gap * weight * last_weight) <= d->tolerance * squares) {
            REAL length = square_root(squares), sine = -last_weight / length;
            m->cosines[d->rotations] = weight / length;
            m->sines[d->rotations] = sine;
            m->dropped_rows[d->rotations] = m->rows[last];
            m->kept_rows[d->rotations++] = row;
            drop(m, d, m->rows[last], (last_pole + sine * sine * gap) / d->scale);
            pole = greater(pole - sine * sine * gap, last_pole);
            weight = length;
            d->kept--;
        }
    }
    m->rows[d->kept] = row;
    m->poles[d->kept] = pole;
    m->weights[d->kept++] = weight;
}

/* The merged block is diag(sorted) + rho z z^T in the blocks' eigenvectors, where z is made of the
 * two rows of these that meet at the joint. */
ALWAYS_INLINE void deflate(const merge *m, REAL joint, AG_GLOBAL const REAL *last_row, i64 pitch)
{
    i32 second = m->first_size;
    REAL largest = greater(2 * magnitude(joint), greater(-m->sorted[0], m->sorted[second - 1]));
    if (second < m->size)
        largest = greater(largest, greater(-m->sorted[second], m->sorted[m->size - 1]));
    REAL scale = unit_scale(largest), unit = square_root(HALF);
    deflation d = {2 * magnitude(joint) * scale, scale, 2 * REAL_EPSILON, 0, m->size, 0};

    for (i32 i = 0, j = second; i < second || j < m->size;) {
        b8 takes_first = j == m->size || (i < second && m->sorted[i] <= m->sorted[j]);
        i32 row = takes_first ? i++ : j++;
        REAL weight = takes_first ? unit * last_row[row]
                                  : with_sign_of(unit, joint) * last_row[pitch + row - second];
        if (d.rho * magnitude(weight) <= d.tolerance)
            drop(m, &d, row, m->sorted[row]);
        else
            keep(m, &d, row, m->sorted[row] * scale, weight);
    }
    *m->rho = d.rho;
    *m->scale = scale;
    *m->kept = d.kept;
    *m->rotations = d.rotations;
}

/* `vectors` are the blocks'. */
AG_KERNEL(tridiagonal_deflate, GROUP_SIZE)(TRIDIAGONAL_PARAMETERS)
{
    (void)values;
    i64 merges = blocks_in(task.n, (u32)(2 * task.block));
    FOR_EACH_ITEM (item, task.batch * merges) {
        i64 index = item, start = take_digit(&index, merges) * 2 * task.block;
        merge m = find_merge(reals, integers, &task, index, start);
        i64 last = start + m.first_size - 1;
        deflate(&m, beside_at(matrix, &task, index, last),
                vectors + (index * task.n + last) * task.block, task.block);
    }
}

AG_KERNEL(tridiagonal_roots, GROUP_SIZE)(TRIDIAGONAL_PARAMETERS)
{
    (void)matrix, (void)values, (void)vectors;
    FOR_EACH_ITEM (item, task.batch * task.n) {
        FIND_SLOT(item);
        secular equation = {m.poles, m.weights, *m.rho, *m.kept};
        if (slot >= equation.count)
            continue;
        secular_root root = find_root(equation, slot);
        m.bases[slot] = root.base;
        m.offsets[slot] = root.offset;
        m.values[slot] = (root.base + root.offset) / *m.scale;
    }
}

/* The weights for which the computed roots are exact, up to a common factor. As Gu and Eisenstat
 * showed, the vectors that these give are orthogonal however close the roots are. */
AG_KERNEL(tridiagonal_fit, GROUP_SIZE)(TRIDIAGONAL_PARAMETERS)
{
    (void)matrix, (void)values, (void)vectors;
    FOR_EACH_ITEM (item, task.batch * task.n) {
        FIND_SLOT(item);
        i32 kept = *m.kept;
        if (slot >= kept)
            continue;
        REAL pole = m.poles[slot], product = 1;
        for (i32 j = 0; j < kept; j++)
            product *= (m.bases[j] - pole + m.offsets[j]) / (j == slot ? 1 : m.poles[j] - pole);
        m.fitted[slot] = with_sign_of(square_root(magnitude(product)), m.weights[slot]);
    }
}

/* A slot's eigenvector, in terms of the blocks' own. */
ALWAYS_INLINE void write_vector(const merge *m, i32 slot, AG_GLOBAL REAL *column, i64 pitch)
{
    i32 terms = slot < *m->kept ? *m->kept : 0;
    REAL base = terms ? m->bases[slot] : 0, offset = terms ? m->offsets[slot] : 0, squares = 0;
    for (i32 i = 0; i < terms; i++) {
        REAL term = m->fitted[i] / (m->poles[i] - base - offset);
        squares = AG_MAD(REAL, term, term, squares);
    }
    REAL length = square_root(squares);
    for (i32 i = 0; i < m->size; i++) {
        column[m->rows[i] * pitch] = i < terms
                                         ? m->fitted[i] / ((m->poles[i] - base - offset) * length)
                                     : i == slot ? 1
                                                 : 0;
    }
    for (i32 i = *m->rotations - 1; i >= 0; i--) {
        AG_GLOBAL REAL *dropped = column + m->dropped_rows[i] * pitch;
        AG_GLOBAL REAL *kept = column + m->kept_rows[i] * pitch;
        REAL x = *dropped, y = *kept;
        *dropped = m->cosines[i] * x - m->sines[i] * y;
        *kept = m->sines[i] * x + m->cosines[i] * y;
    }
}

/* Sorts the merges' eigenvalues, and writes their `vectors`. */
AG_KERNEL(tridiagonal_vectors, GROUP_SIZE)(TRIDIAGONAL_PARAMETERS)
{
    (void)matrix;
    i64 pitch = at_most(2 * task.block, task.n);
    FOR_EACH_ITEM (item, task.batch * task.n) {
        FIND_SLOT(item);
        REAL value = m.values[slot];
        i32 place = 0;
        for (i32 other = 0; other < m.size; other++)
            place += m.values[other] == value ? other > slot : m.values[other] < value;
        if (pitch < task.n)
            m.sorted[place] = value;
        else if (place >= count_unwanted(&task))
            store_value(values, &task, index, place, value);
        else
            continue;
        write_vector(&m, slot, vectors + (index * task.n + m.start) * pitch + place, pitch);
    }
}
