/* Substitution with a lower triangle of order up to ORDER, for WIDTH right-hand sides. A thread has
 * a band of HEIGHT rows of one of them in registers. Each step solves for one band, and takes that
 * from the later ones. The matrices may lie in any way. */
#include "factor_quotients.h"

#define BANDS (GROUP_SIZE / WIDTH)
#define ORDER (BANDS * HEIGHT)
#define PANEL_LOADS (ORDER * HEIGHT / GROUP_SIZE)

#define FOR_BAND(i)                                                                                \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < HEIGHT; i++)

/* A step's columns of the triangle. The padding spreads a row over the banks. */
typedef struct AG_ALIGNED(16) panel {
    ELEMENT at[HEIGHT][ORDER + 16 / sizeof(ELEMENT)];
} panel;

/* The elements of a panel that a thread fetches, so that neighbours read along memory. */
typedef struct panel_share {
    i32 row, column, row_step, column_step;
    i64 place, step, panel_step; /* in the matrix, of those of the next panel */
    ELEMENT values[PANEL_LOADS];
} panel_share;

ALWAYS_INLINE panel_share begin_share(matrices a)
{
    b8 by_columns = lies_by_columns(a);
    panel_share s;
    s.row = by_columns ? AG_LOCAL_ID % ORDER : AG_LOCAL_ID / HEIGHT;
    s.column = by_columns ? AG_LOCAL_ID / ORDER : AG_LOCAL_ID % HEIGHT;
    s.row_step = by_columns ? 0 : GROUP_SIZE / HEIGHT;
    s.column_step = by_columns ? GROUP_SIZE / ORDER : 0;
    s.place = s.row * a.row + s.column * a.column;
    s.step = s.row_step * a.row + s.column_step * a.column;
    s.panel_step = HEIGHT * a.column;
    return s;
}

/* The next panel, which starts at column `first`. Only elements under the diagonal are read. */
ALWAYS_INLINE void fetch_panel(panel_share *s, AG_GLOBAL const ELEMENT *a, i32 first, i32 n)
{
    AG_UNROLL
    for (i32 i = 0; i < PANEL_LOADS; i++) {
        i32 row = s->row + i * s->row_step, column = s->column + i * s->column_step;
        s->values[i] =
            first < (row < n ? row - column : 0) ? a[s->place + i * s->step] : from_real(0);
    }
    s->place += s->panel_step;
}

ALWAYS_INLINE void put_panel(AG_LOCAL panel *p, const panel_share *s, b8 conjugates)
{
    AG_UNROLL
    for (i32 i = 0; i < PANEL_LOADS; i++)
        p->at[s->column + i * s->column_step][s->row + i * s->row_step] =
            either(conjugates, conjugated(s->values[i]), s->values[i]);
}

/* With the triangle at the panel's top, whose diagonal is ones unless it `divides`. */
ALWAYS_INLINE void solve_band(ELEMENT *own, AG_LOCAL const panel *p, i32 top, b8 divides,
                              AG_LOCAL const pivot_divisor *divisors)
{
    FOR_BAND (k) {
        if (divides)
            own[k] = over_pivot(own[k], divisors[top + k], 1);
        FOR_BAND (i)
            if (i > k)
                own[i] = minus_product(own[i], p->at[k][top + i], own[k]);
    }
}

/* x = the solution for b, which it may be, with `a` or its conjugate. `forward` says whether the
 * diagonal is read; it is real if the task conjugates. */
AG_KERNEL(factor_sweep, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED panel panels[3];
    AG_SHARED pivot_divisor divisors[ORDER];
    AG_SHARED ELEMENT solved[2][HEIGHT][WIDTH];
    i64 matrix = task.first_group + AG_GROUP_ID;
    i32 n = task.n, lane = AG_LOCAL_ID % WIDTH, top = AG_LOCAL_ID / WIDTH * HEIGHT;
    i64 side = take_digit(&matrix, task.parts) * WIDTH + lane;
    i32 rows = side < task.sides ? n - top : 0;
    matrices a = MATRICES(a, matrix);

    ELEMENT own[HEIGHT];
    FOR_BAND (i)
        own[i] = i < rows ? *element_at(MATRICES(b, matrix), top + i, side) : from_real(0);
    panel_share share = begin_share(a);
    fetch_panel(&share, a.at, 0, n);
    AG_FOR_EACH (i, ORDER, GROUP_SIZE) {
        b8 divides = task.forward == FACTOR_SWEEP_DIVIDING && (i32)i < n;
        divisors[i] = divisor_of_pivot(divides ? *element_at(a, i, i) : from_real(1));
    }

    put_panel(&panels[0], &share, task.conjugates);
    fetch_panel(&share, a.at, HEIGHT, n);
    AG_BARRIER();

    /* The next band goes on to solve while the others still subtract. So the values of two steps
     * are in use at once, and the panel of a third is being stored. */
    AG_NO_UNROLL
    for (i32 first = 0, step = 0; first < n; first += HEIGHT, step++) {
        AG_LOCAL const panel *p = &panels[(u32)step % 3];
        if (top == first) {
            if (task.forward == FACTOR_SWEEP_DIVIDING)
                solve_band(own, p, top, 1, divisors);
            else
                solve_band(own, p, top, 0, divisors);
            FOR_BAND (k)
                solved[step % 2][k][lane] = own[k];
        }
        put_panel(&panels[(u32)(step + 1) % 3], &share, task.conjugates);
        fetch_panel(&share, a.at, first + 2 * HEIGHT, n);
        AG_BARRIER();
        if (top > first && top < n) {
            FOR_BAND (k) {
                ELEMENT x = solved[step % 2][k][lane];
                FOR_BAND (i)
                    own[i] = minus_product(own[i], p->at[k][top + i], x);
            }
        }
    }
    FOR_BAND (i) {
        if (i < rows)
            *element_at(MATRICES(x, matrix), top + i, side) = own[i];
    }
}
