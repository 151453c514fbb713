/* QR by strips, with the reflectors left under R. */
#include "factor_strips.h"

/* The odd length spreads the columns over the banks. */
typedef struct column_sums {
    strip_row head, totals, taus;
    ELEMENT by_thread[WIDTH][GROUP_SIZE + 1];
    ELEMENT by_run[GROUP_SIZE];
} column_sums;

/* Thread j gets the product of the conjugate of v with column j, for which `first` stands if j is
 * 0. */
ALWAYS_INLINE ELEMENT multiply_strip(AG_LOCAL column_sums *sums, const strip_column *v,
                                     const strip_column *first, const strip *s)
{
    ELEMENT products[WIDTH];
    FOR_COLUMNS (j, 0)
        products[j] = from_real(0);
    FOR_ROWS (r) {
        products[0] = plus_product(products[0], conjugated(v->at[r]), first->at[r]);
        FOR_COLUMNS (j, 1)
            products[j] = plus_product(products[j], conjugated(v->at[r]), s->at[r][j]);
    }
    FOR_COLUMNS (j, 0)
        sums->by_thread[j][AG_LOCAL_ID] = products[j];
    AG_BARRIER();
    u32 column = AG_LOCAL_ID % WIDTH;
    ELEMENT sum = from_real(0);
    FOR_COLUMNS (i, 0)
        sum = plus(sum, sums->by_thread[column][AG_LOCAL_ID - column + i]);
    sums->by_run[AG_LOCAL_ID] = sum;
    AG_BARRIER();
    sum = from_real(0);
    if (AG_LOCAL_ID < WIDTH) {
        AG_UNROLL
        for (u32 i = 0; i < GROUP_SIZE; i += WIDTH)
            sum = plus(sum, sums->by_run[column + i]);
    }
    return sum;
}

/* Applies the last strip's reflectors. */
ALWAYS_INLINE void repeat_reflections(strip *s, matrices last, AG_GLOBAL const ELEMENT *taus,
                                      i32 steps, i32 rows, AG_LOCAL column_sums *sums)
{
    strip_column next = load_column(last, 0, 1, steps ? rows : 0);
    if (OWN_ROW(0) < steps)
        sums->taus.at[AG_LOCAL_ID] = conjugated(taus[AG_LOCAL_ID]);
    AG_NO_UNROLL
    for (i32 k = 0; k < steps; k++) {
        strip_column v = next;
        next = load_column(last, k + 1, k + 2, rows);
        v.at[0] = OWN_ROW(0) == k ? from_real(1) : v.at[0];
        strip_column first;
        FOR_ROWS (r)
            first.at[r] = s->at[r][0];
        ELEMENT product = multiply_strip(sums, &v, &first, s);
        if (AG_LOCAL_ID < WIDTH)
            sums->totals.at[AG_LOCAL_ID] = times(sums->taus.at[k], product);
        AG_BARRIER();
        subtract_from_strip(s, &v, &sums->totals, 0);
    }
}

/* Step k, for a column whose unit_scale has been found. Returns tau. */
ALWAYS_INLINE ELEMENT reflect_strip(strip *s, i32 k, i32 corner, REAL scale,
                                    AG_LOCAL column_sums *sums)
{
    strip_column v, finished;
    FOR_ROWS (r)
        v.at[r] = OWN_ROW(r) > corner ? scaled(s->at[r][0], scale) : from_real(0);
    if (OWN_ROW(0) == corner)
        share_row(&sums->head, s->at[0], 0);
    ELEMENT product = multiply_strip(sums, &v, &v, s);
    if (AG_LOCAL_ID == 0)
        sums->totals.at[0] = product;
    AG_BARRIER();
    reflector h = make_reflector(sums->head.at[0], real_part(sums->totals.at[0]), scale);
    if (AG_LOCAL_ID > 0 && AG_LOCAL_ID < WIDTH) {
        ELEMENT share = reflected_share(h, sums->head.at[AG_LOCAL_ID], product);
        sums->totals.at[AG_LOCAL_ID] = (i32)AG_LOCAL_ID < WIDTH - k ? share : from_real(0);
    }
    AG_BARRIER();

    FOR_ROWS (r) {
        v.at[r] = times(v.at[r], h.factor);
        finished.at[r] = OWN_ROW(r) > corner ? v.at[r] : s->at[r][0];
    }
    v.at[0] = OWN_ROW(0) == corner ? from_real(1) : v.at[0];
    finished.at[0] = OWN_ROW(0) == corner ? from_real(h.beta) : finished.at[0];
    subtract_from_strip(s, &v, &sums->totals, 1);
    FOR_ROWS (r)
        s->at[r][WIDTH - 1] = finished.at[r];
    return h.tau;
}

/* The parts are the strips from `step` on. z has the taus, from that of a's first row on. */
AG_KERNEL(factor_strips_qr, GROUP_SIZE)(FACTOR_PARAMETERS)
{
    AG_SHARED column_sums sums;
    AG_SHARED candidate candidates[CANDIDATES];
    strip_unit u = begin_strip(FACTOR_ARGUMENTS, task.step);
    AG_GLOBAL ELEMENT *taus = START(ELEMENT, z, u.matrix);

    strip s;
    load_strip(&s, u.own, task.m, u.columns);
    repeat_reflections(&s, u.last, taus, u.corner, task.m, &sums);

    AG_NO_UNROLL
    for (i32 k = 0; k < (u.number == 0 ? WIDTH : 0); k++) {
        i32 corner = u.corner + k;
        REAL scale = unit_scale(search_strip(candidates, &s, corner).size);
        ELEMENT tau = reflect_strip(&s, k, corner, scale, &sums);
        if (AG_LOCAL_ID == 0 && k < u.columns)
            taus[corner] = tau;
    }
    store_strip(u.result, &s, task.m, u.columns);
}
