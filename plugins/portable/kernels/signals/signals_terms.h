/* The arithmetic of a direct convolution of ELEMENT values. A lane holds SUMS neighbouring sums of
 * one row in registers, and adds blocks of terms to them from group-local memory. */
#include "../indexing.h"
#include "signals_tasks.h"

#ifdef AG_ON_HOST
#define ON_HOST 1
#else
#define ON_HOST 0
#endif
#define SUMS CONVOLVE_SUMS(ON_HOST, (i32)sizeof(ELEMENT))

#if defined(AG_USES_C64)
#define PART f32
#elif defined(AG_USES_C128)
#define PART f64
#endif

/* clang-format off */
#if defined(PART)
ALWAYS_INLINE ELEMENT zero_element(void)          { ELEMENT zero = {0, 0}; return zero; }
ALWAYS_INLINE ELEMENT sum_of(ELEMENT x, ELEMENT y) { x.re += y.re; x.im += y.im; return x; }
ALWAYS_INLINE ELEMENT difference_of(ELEMENT x, ELEMENT y) { x.re -= y.re; x.im -= y.im; return x; }
ALWAYS_INLINE i32 is_all_nan(ELEMENT x)           { return (x.re != x.re) & (x.im != x.im); }
ALWAYS_INLINE i32 is_zero(ELEMENT x)              { return (x.re == 0) & (x.im == 0); }
#else
ALWAYS_INLINE ELEMENT zero_element(void)          { return 0; }
ALWAYS_INLINE ELEMENT sum_of(ELEMENT x, ELEMENT y) { return x + y; }
ALWAYS_INLINE ELEMENT difference_of(ELEMENT x, ELEMENT y) { return x - y; }
ALWAYS_INLINE i32 is_all_nan(ELEMENT x)           { ELEMENT same = x; return x != same; }
ALWAYS_INLINE i32 is_zero(ELEMENT x)              { return x == 0; }
#endif
ALWAYS_INLINE i32 is_finite_element(ELEMENT x)    { return is_zero(difference_of(x, x)); }
ALWAYS_INLINE i32 smaller(i32 m, i32 n)           { return m < n ? m : n; }
/* clang-format on */

ALWAYS_INLINE ELEMENT add_product(ELEMENT sum, ELEMENT x, ELEMENT y)
{
#if defined(PART)
    sum.re = AG_MAD(PART, x.re, y.re, AG_MAD(PART, -x.im, y.im, sum.re));
    sum.im = AG_MAD(PART, x.im, y.re, AG_MAD(PART, x.re, y.im, sum.im));
    return sum;
#elif defined(AG_USES_F32) || defined(AG_USES_F64)
    return AG_MAD(ELEMENT, x, y, sum);
#else
    return sum + x * y;
#endif
}

/* Terms go into `partial`, which is moved into `total` between blocks of about BLOCK_TERMS. */
typedef struct lane_sums {
    ELEMENT partial[SUMS], total[SUMS];
    i32 partial_terms;
} lane_sums;

#define BLOCK_TERMS 128

ALWAYS_INLINE void clear_sums(lane_sums *sums)
{
    AG_UNROLL
    for (i32 s = 0; s < SUMS; s++)
        sums->partial[s] = sums->total[s] = zero_element();
    sums->partial_terms = 0;
}

ALWAYS_INLINE ELEMENT finished_sum(const lane_sums *sums, i32 s)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): every lane of a tile is cleared */
    return sum_of(sums->total[s], sums->partial[s]);
}

/* What the total's rounding loses stays in the partial sum, so a long sum does not drift. */
ALWAYS_INLINE void carry_into_totals(lane_sums *sums)
{
    AG_UNROLL
    for (i32 s = 0; s < SUMS; s++) {
        ELEMENT total = finished_sum(sums, s);
        ELEMENT lost = difference_of(sums->partial[s], difference_of(total, sums->total[s]));
        sums->partial[s] = is_finite_element(lost) ? lost : zero_element();
        sums->total[s] = total;
    }
    sums->partial_terms = 0;
}

/* Sum s gets the terms taps[r][u] * signal[r][s + u]. Only the first `outputs` sums are wanted. */
typedef struct term_block {
    AG_LOCAL const ELEMENT *signal;
    AG_LOCAL const ELEMENT *taps;
    i32 signal_pitch, tap_pitch, rows, columns, outputs;
} term_block;

#ifdef AG_ON_HOST

/* With few outputs, the vectors lie along the taps. */
ALWAYS_INLINE ELEMENT dot_product(const ELEMENT *signal, const ELEMENT *taps, i32 count)
{
    enum { WIDTH = SUMS / 4 };
    ELEMENT parts[WIDTH] = {0}, sum = zero_element();
    i32 u = 0;
    for (; u + WIDTH <= count; u += WIDTH)
        for (i32 k = 0; k < WIDTH; k++)
            parts[k] = add_product(parts[k], signal[u + k], taps[u + k]);
    for (; u < count; u++)
        sum = add_product(sum, signal[u], taps[u]);
    for (i32 k = 0; k < WIDTH; k++)
        sum = sum_of(sum, parts[k]);
    return sum;
}

ALWAYS_INLINE void add_block(ELEMENT *sums, term_block t)
{
    ELEMENT held[SUMS];
    if (t.outputs * 16 < SUMS + t.columns / 2) {
        for (i32 r = 0; r < t.rows; r++, t.signal += t.signal_pitch, t.taps += t.tap_pitch)
            for (i32 s = 0; s < t.outputs; s++)
                sums[s] = sum_of(sums[s], dot_product(t.signal + s, t.taps, t.columns));
        return;
    }
    for (i32 s = 0; s < SUMS; s++)
        held[s] = sums[s];
    for (i32 r = 0; r < t.rows; r++, t.signal += t.signal_pitch, t.taps += t.tap_pitch)
        for (i64 u = 0; u < t.columns; u++)
            for (i32 s = 0; s < SUMS; s++)
                held[s] = add_product(held[s], t.signal[u + s], t.taps[u]);
    for (i32 s = 0; s < SUMS; s++)
        sums[s] = held[s];
}

#else

#define RUN_TAPS 16

/* Slides a window of registers along the signal: each tap costs two loads, for SUMS terms. */
ALWAYS_INLINE void add_run(ELEMENT *sums, AG_LOCAL const ELEMENT *signal,
                           AG_LOCAL const ELEMENT *taps, i32 count)
{
    ELEMENT window[SUMS - 1 + RUN_TAPS];
    AG_UNROLL
    for (i32 s = 0; s < SUMS - 1; s++)
        window[s] = signal[s];
    AG_UNROLL
    for (i32 u = 0; u < RUN_TAPS; u++) {
        window[u + SUMS - 1] = zero_element();
        if (u < count) {
            ELEMENT tap = taps[u];
            window[u + SUMS - 1] = signal[u + SUMS - 1];
            AG_UNROLL
            for (i32 s = 0; s < SUMS; s++)
                sums[s] = add_product(sums[s], window[u + s], tap);
        }
    }
}

ALWAYS_INLINE void add_block(ELEMENT *sums, term_block t)
{
    AG_NO_UNROLL
    for (i32 r = 0; r < t.rows; r++, t.signal += t.signal_pitch, t.taps += t.tap_pitch) {
        i32 u = 0;
        AG_NO_UNROLL
        for (; u + RUN_TAPS <= t.columns; u += RUN_TAPS)
            add_run(sums, t.signal + u, t.taps + u, RUN_TAPS);
        if (u < t.columns)
            add_run(sums, t.signal + u, t.taps + u, t.columns - u);
    }
}

#endif

/* The rows and columns, each from the first up to the end, at which a signal has values. */
typedef struct cell_box {
    i32 top, bottom, left, right;
} cell_box;

ALWAYS_INLINE i32 is_in_box(cell_box box, i32 row, i32 column)
{
    return (row >= box.top) & (row < box.bottom) & (column >= box.left) & (column < box.right);
}

ALWAYS_INLINE i32 has_finite_taps(term_block t)
{
    i32 are_finite = 1;
    AG_NO_UNROLL
    for (i32 r = 0; r < t.rows; r++)
        for (i32 u = 0; u < t.columns; u++)
            are_finite &= is_finite_element(t.taps[r * t.tap_pitch + u]);
    return are_finite;
}

/* The signal is padded with zeros outside the box. A NaN or an infinity must not meet those. */
ALWAYS_INLINE void add_block_within(ELEMENT *sums, term_block t, cell_box box)
{
    i32 meets_padding =
        !is_in_box(box, 0, 0) || !is_in_box(box, t.rows - 1, t.columns + t.outputs - 2);
    if (!meets_padding || has_finite_taps(t)) {
        add_block(sums, t);
        return;
    }
    AG_NO_UNROLL
    for (i32 r = 0; r < t.rows; r++) {
        AG_NO_UNROLL
        for (i32 u = 0; u < t.columns; u++) {
            AG_UNROLL
            for (i32 s = 0; s < SUMS; s++)
                if (is_in_box(box, r, u + s))
                    sums[s] = add_product(sums[s], t.signal[r * t.signal_pitch + u + s],
                                          t.taps[r * t.tap_pitch + u]);
        }
    }
}

/* The same for any number of terms, a block at a time. Sums that are all NaN need no more. */
ALWAYS_INLINE void add_terms(lane_sums *sums, term_block all, cell_box box)
{
    i32 are_nan = is_all_nan(sums->total[0]);
    if (are_nan) {
        AG_UNROLL
        for (i32 s = 1; s < SUMS; s++)
            are_nan &= is_all_nan(sums->total[s]);
    }
    if (are_nan || all.columns <= 0)
        return;
    i32 rows =
        all.rows * all.columns > BLOCK_TERMS ? (BLOCK_TERMS - 1) / all.columns + 1 : all.rows;
    AG_NO_UNROLL
    for (i32 r = 0; r < all.rows; r += rows) {
        AG_NO_UNROLL
        for (i32 u = 0; u < all.columns; u += BLOCK_TERMS) {
            term_block t = all;
            t.signal += r * t.signal_pitch + u;
            t.taps += r * t.tap_pitch + u;
            t.rows = smaller(rows, all.rows - r);
            t.columns = smaller(BLOCK_TERMS, all.columns - u);
            cell_box moved = {box.top - r, box.bottom - r, box.left - u, box.right - u};
            if (sums->partial_terms >= BLOCK_TERMS / 2)
                carry_into_totals(sums);
            add_block_within(sums->partial, t, moved);
            sums->partial_terms += t.rows * t.columns;
        }
    }
}
