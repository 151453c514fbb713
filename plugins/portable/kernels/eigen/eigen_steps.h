/* Whole steps of the reduction to a tridiagonal matrix, for one whose vectors fit in local memory.
 * It follows eigen_condense.h in its module.
 *
 * Groups share the rows. Each works out a step's vectors for itself, and then makes one pass over
 * its rows: that finishes the last reflector's work, and starts the next one's. A launch takes one
 * step, or all that are left where one group has all the rows. */
#include "../group_memory.h"

#define STEP_ORDER (STEP_VECTOR_BYTES / sizeof(ELEMENT))
#define PASS_RUN 8

/* The matrix is scaled to about 1. Times this its columns' squares cannot overflow, and a column
 * whose squares then underflow is too small to matter. */
#define COLUMN_SCALE power_of_two(EXPONENT_BIAS / 2 - 16)
#define LEAST_SQUARES (REAL_SMALLEST / REAL_EPSILON / REAL_EPSILON)

/* The last reflector has yet to take v w^H + w v^H from the matrix. */
typedef struct step_memory {
    ELEMENT v[STEP_ORDER], w[STEP_ORDER], next_v[STEP_ORDER];
    ELEMENT products[GROUP_SIZE];
    REAL sums[2][GROUP_SIZE];
} step_memory;

/* The matrix lies by columns. Steps take turns with two pairs of vectors, v and tau A v. */
typedef struct step_place {
    AG_GLOBAL ELEMENT *a, *left, *leaves;
    i32 n, j, pitch;
    i32 row;    /* the thread's own */
    b8 leads;   /* its group stores what there is one of */
    b8 follows; /* a step came before */
} step_place;

#define FOR_ROWS_FROM(i, first) for (i32 i = (first) + AG_LOCAL_ID; i < p->n; i += GROUP_SIZE)

AG_FN REAL sum_over_group(AG_LOCAL REAL *shared, REAL own)
{
    vector_team all = {0, 0, AG_LOCAL_ID, GROUP_SIZE};
    return join_team_values(all, shared, own, 1);
}

/* Makes v and w, and puts v under the diagonal, now that no group reads that column. */
ALWAYS_INLINE void take_last_reflector(const step_place *p, AG_LOCAL step_memory *m, ELEMENT tau)
{
    REAL dot = 0;
    FOR_ROWS_FROM (i, p->j) {
        ELEMENT v = p->follows ? p->left[i] : from_real(0);
        ELEMENT product = p->follows ? p->left[p->pitch + i] : from_real(0);
        m->next_v[i] = i > p->j || p->leads ? p->a[p->j * p->pitch + i] : from_real(0);
        m->v[i] = v;
        m->w[i] = product;
        dot += real_part(times(conjugated(times(tau, v)), product));
        if (p->follows && p->leads)
            p->a[(p->j - 1) * p->pitch + i] = v;
    }
    dot = sum_over_group(m->sums[0], dot);
    FOR_ROWS_FROM (i, p->j)
        m->w[i] = minus(m->w[i], scaled(m->v[i], HALF * dot));
    AG_BARRIER();
}

AG_FN ELEMENT updated(ELEMENT x, ELEMENT row_v, ELEMENT row_w, ELEMENT v, ELEMENT w)
{
    return minus_product(minus_product(x, row_v, conjugated(w)), row_w, conjugated(v));
}

/* Brings column j, which is in next_v, up to date. */
ALWAYS_INLINE void update_column(const step_place *p, AG_LOCAL step_memory *m)
{
    FOR_ROWS_FROM (i, p->j)
        m->next_v[i] = updated(m->next_v[i], m->v[i], m->w[i], m->v[p->j], m->w[p->j]);
}

/* Makes the reflector that clears next_v after its head, and leaves its vector there. The same
 * threads must have written next_v, from row j on. */
ALWAYS_INLINE reflector make_next_reflector(const step_place *p, AG_LOCAL step_memory *m, i32 head)
{
    REAL squares = 0;
    FOR_ROWS_FROM (i, p->j)
        squares += i > head ? squared_size(scaled(m->next_v[i], COLUMN_SCALE)) : 0;
    squares = sum_over_group(m->sums[1], squares);
    ELEMENT first = head < p->n ? m->next_v[head] : from_real(0);
    b8 has_tail = squares >= LEAST_SQUARES;
    reflector h = make_reflector(first, has_tail ? squares : 0,
                                 has_tail ? COLUMN_SCALE : unit_scale(extent_of(first)));
    AG_BARRIER();
    FOR_ROWS_FROM (i, head) {
        m->next_v[i] = i == head  ? from_real(1)
                       : has_tail ? reflector_tail(h, m->next_v[i])
                                  : from_real(0);
    }
    AG_BARRIER();
    return h;
}

/* Updates every `lanes`th element of the thread's row, and returns their product with next_v. */
ALWAYS_INLINE ELEMENT pass_over_row(const step_place *p, AG_LOCAL const step_memory *m, i32 lane,
                                    i32 lanes)
{
    ELEMENT sum = from_real(0), row_v = m->v[p->row], row_w = m->w[p->row];
    AG_GLOBAL ELEMENT *row = p->a + p->row;
    AG_NO_UNROLL
    for (i32 first = p->j + 1 + lane; first < p->n; first += PASS_RUN * lanes) {
        ELEMENT x[PASS_RUN];
        AG_UNROLL
        for (i32 i = 0; i < PASS_RUN; i++) {
            i32 column = first + i * lanes;
            x[i] = column < p->n ? row[column * p->pitch] : from_real(0);
        }
        AG_UNROLL
        for (i32 i = 0; i < PASS_RUN; i++) {
            i32 column = first + i * lanes;
            if (column < p->n) {
                x[i] = updated(x[i], row_v, row_w, m->v[column], m->w[column]);
                row[column * p->pitch] = x[i];
                sum = plus_product(sum, x[i], m->next_v[column]);
            }
        }
    }
    return sum;
}

/* Leaves the next reflector's two vectors, for the group's rows. */
ALWAYS_INLINE void pass_over_rows(const step_place *p, AG_LOCAL step_memory *m, ELEMENT tau,
                                  u32 rows)
{
    b8 is_live = p->row > p->j && p->row < p->n;
    m->products[AG_LOCAL_ID] =
        is_live ? pass_over_row(p, m, AG_LOCAL_ID / rows, GROUP_SIZE / rows) : from_real(0);
    AG_BARRIER();
    if (is_live && AG_LOCAL_ID < rows) {
        ELEMENT sum = from_real(0);
        for (u32 i = AG_LOCAL_ID; i < GROUP_SIZE; i += rows)
            sum = plus(sum, m->products[i]);
        p->leaves[p->row] = m->next_v[p->row];
        p->leaves[p->pitch + p->row] = times(tau, sum);
    }
}

AG_KERNEL(condense_steps, GROUP_SIZE)(AG_GLOBAL char *work, steps_task task)
{
    AG_SHARED step_memory m;
    i64 index = AG_GROUP_ID;
    i32 part = take_digit(&index, task.parts);
    AG_GLOBAL ELEMENT *vectors = MATRIX_OF(ELEMENT, work, task.vectors, index);
    AG_GLOBAL ELEMENT *taus = MATRIX_OF(ELEMENT, work, task.taus, index);
    step_place p;
    p.a = MATRIX_OF(ELEMENT, work, task.a, index);
    p.n = task.n;
    p.pitch = task.a.column;
    p.row = task.top + part * task.rows + AG_LOCAL_ID % (u32)task.rows;
    p.leads = part == 0;
    for (p.j = task.first; p.j < task.end; p.j++) {
        p.follows = p.j > 0;
        p.leaves = vectors + p.j % 2 * 2 * p.pitch;
        p.left = vectors + (1 - p.j % 2) * 2 * p.pitch;
        take_last_reflector(&p, &m, p.follows ? taus[p.j - 1] : from_real(0));
        update_column(&p, &m);
        reflector h = make_next_reflector(&p, &m, p.j + 1);
        pass_over_rows(&p, &m, h.tau, task.rows);
        if (p.leads && AG_LOCAL_ID == 0) {
            taus[p.j] = h.tau;
            MATRIX_OF(REAL, work, task.betas, index)[p.j * task.betas.row] = h.beta;
            p.a[p.j * (p.pitch + 1)] = m.next_v[p.j];
        }
        DEVICE_BARRIER();
    }
}
