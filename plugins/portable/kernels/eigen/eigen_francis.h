/* One thread's Francis iteration with double shifts, for real and complex matrices scaled to about
 * 1. Its only tool is a reflector of order 2 or 3. Kernels use it on small matrices, and the host
 * on windows of large ones. */
#ifndef EIGEN_FRANCIS_H
#define EIGEN_FRANCIS_H

#include "eigen_balance.h"
#include "eigen_complex.h"

/* Counts of sweeps with no deflation. */
#define SWEEPS_TO_ODD_SHIFTS 10
#define SWEEPS_TO_ROUGH_LIMITS 30
#define SWEEPS_TO_FAILURE 300

/* When an element below the diagonal counts as zero: beside its neighbours, or outright. */
typedef struct split_limits {
    REAL epsilon, tiny;
} split_limits;

typedef struct francis {
    grid h, z;
    i32 n;
    i32 top, end; /* the rows of the block being worked on */
    b8 is_whole;  /* transform all of h, and z; else only that block */
    split_limits limits;
} francis;

typedef struct block {
    ELEMENT a, b, c, d; /* [a, b; c, d] */
} block;

/* Two eigenvalues, or shifts. For a real matrix they are real, or conjugates. */
typedef struct value_pair {
    COMPLEX first, second;
} value_pair;

/* `tiny` leaves room to divide by it. */
AG_FN split_limits limits_of(REAL epsilon, REAL smallest)
{
    split_limits result = {epsilon, epsilon * square_root(smallest)};
    return result;
}

/* For a block that will not converge: the same backward error, but not the same care for small
 * eigenvalues. */
AG_FN split_limits rough_limits(split_limits exact)
{
    split_limits result = {exact.epsilon, exact.epsilon};
    return result;
}

AG_FN block block_at(grid h, i32 k)
{
    block m = {AT(h, k, k), AT(h, k, k + 1), AT(h, k + 1, k), AT(h, k + 1, k + 1)};
    return m;
}

/* Whether c may be dropped, by the test of Ahues and Tisseur. */
AG_FN b8 is_split(block m, split_limits within)
{
    REAL b = pivot_size(m.b), c = pivot_size(m.c), d = pivot_size(m.d);
    if (c <= within.tiny)
        return 1;
    if (c > within.epsilon * (pivot_size(m.a) + d))
        return 0;
    REAL gap = pivot_size(minus(m.a, m.d)), size = greater(b, c) + greater(d, gap);
    return b / size * c <= greater(within.tiny, within.epsilon * (d / size * gap));
}

typedef struct block_roots {
    value_pair values; /* the second is the nearer to d */
    ELEMENT lead;      /* the first value less d */
    b8 are_conjugate;  /* a real block has complex values, and no `lead` */
} block_roots;

AG_FN block_roots find_block_roots(block m)
{
    ELEMENT gap = scaled(minus(m.a, m.d), HALF);
    REAL scale = unit_scale(greater(extent_of(gap), greater(extent_of(m.b), extent_of(m.c))));
    ELEMENT p = scaled(gap, scale), bc = times(scaled(m.b, scale), scaled(m.c, scale));
    ELEMENT discriminant = plus_product(bc, p, p);
    block_roots roots;
    roots.are_conjugate = !IS_COMPLEX && real_part(discriminant) < 0;
    roots.lead = from_real(0);
    if (roots.are_conjugate) {
        roots.values.first =
            complex_of(real_part(plus(m.d, gap)), square_root(-real_part(discriminant)) / scale);
        roots.values.second = complex_conjugate(roots.values.first);
        return roots;
    }
    ELEMENT root = ON_ELEMENT(sqrt)(discriminant);
    ELEMENT lead = real_part(times(conjugated(p), root)) < 0 ? minus(p, root) : plus(p, root);
    roots.lead = over_real(lead, scale);
    roots.values.first = widened(plus(m.d, roots.lead));
    roots.values.second =
        widened(is_zero(lead) ? m.d : minus(m.d, over_real(quotient(bc, lead), scale)));
    return roots;
}

/* Applies I - tau v v^H, where v is (1, v1, v2), to the rows from k on of some columns. */
ALWAYS_INLINE void reflect_rows(grid g, i32 k, i32 order, i32 first, i32 end, ELEMENT tau,
                                ELEMENT v1, ELEMENT v2)
{
    ELEMENT tau1 = times(tau, v1), tau2 = times(tau, v2);
    for (i32 j = first; j < end; j++) {
        AG_GLOBAL ELEMENT *at = &AT(g, k, j);
        ELEMENT x = at[0], y = at[g.row], sum = plus_product(x, conjugated(v1), y);
        if (order == 3) {
            ELEMENT z = at[2 * g.row];
            sum = plus_product(sum, conjugated(v2), z);
            at[2 * g.row] = minus_product(z, tau2, sum);
        }
        at[0] = minus_product(x, tau, sum);
        at[g.row] = minus_product(y, tau1, sum);
    }
}

/* The similarity by the reflector that takes (x, y, z), in the rows from k on, to (beta, 0, 0).
 * These rows are zero before `first_column`, and those columns from `row_end` on. Returns beta. */
AG_FN REAL reflect(const francis *f, i32 k, i32 order, ELEMENT x, ELEMENT y, ELEMENT z,
                   i32 first_column, i32 row_end)
{
    REAL scale = unit_scale(greater(extent_of(x), greater(extent_of(y), extent_of(z))));
    REAL squares = squared_size(scaled(y, scale)) + squared_size(scaled(z, scale));
    reflector r = make_reflector(x, squares, scale);
    if (is_zero(r.tau))
        return r.beta;
    ELEMENT v1 = reflector_tail(r, y), v2 = reflector_tail(r, z);
    reflect_rows(f->h, k, order, first_column, f->is_whole ? f->n : f->end, conjugated(r.tau), v1,
                 v2);
    v1 = conjugated(v1);
    v2 = conjugated(v2);
    reflect_rows(transposed_grid(f->h), k, order, f->is_whole ? 0 : f->top, row_end, r.tau, v1, v2);
    reflect_rows(transposed_grid(f->z), k, order, 0, f->is_whole ? f->n : 0, r.tau, v1, v2);
    return r.beta;
}

/* Clears the one or two elements of a column that follow row k. */
AG_FN void eliminate(const francis *f, i32 column, i32 k, i32 order, i32 row_end)
{
    ELEMENT third = order == 3 ? AT(f->h, k + 2, column) : from_real(0);
    REAL beta = reflect(f, k, order, AT(f->h, k, column), AT(f->h, k + 1, column), third,
                        column + 1, row_end);
    for (i32 i = 0; i < order; i++)
        AT(f->h, k + i, column) = from_real(i == 0 ? beta : 0);
}

/* Takes the rows before `end` to Hessenberg form. */
AG_FN void make_hessenberg(francis *f, i32 end)
{
    f->top = 0;
    f->end = end;
    for (i32 column = 0; column + 2 < end; column++) {
        for (i32 last = end - 1; last > column + 1; last -= 2) {
            i32 order = lesser_index(3, last - column);
            eliminate(f, column, last - order + 1, order, end);
        }
    }
}

/* Starts a bulge, from the first column of (h - first shift) (h - second shift). */
AG_FN void start_bulge(const francis *f, value_pair shifts)
{
    i32 k = f->top;
    block m = block_at(f->h, k);
    COMPLEX first = complex_minus(widened(m.a), shifts.first);
    COMPLEX second = complex_minus(widened(m.a), shifts.second);
    REAL scale = unit_scale(complex_size(second) + pivot_size(m.c));
    ELEMENT c = scaled(m.c, scale);
    COMPLEX product = complex_times(first, complex_scaled(second, scale));
    COMPLEX trace = complex_plus(first, complex_minus(widened(m.d), shifts.second));
    reflect(f, k, 3, plus_product(element_of(product.re, product.im), m.b, c),
            times(c, element_of(trace.re, trace.im)), times(c, AT(f->h, k + 2, k + 1)), k,
            lesser_index(k + 4, f->end));
}

/* Takes the steps of a sweep from row `first` up to `end`. */
AG_FN void chase_bulge(const francis *f, value_pair shifts, i32 first, i32 end)
{
    for (i32 k = first; k < end; k++) {
        if (k == f->top)
            start_bulge(f, shifts);
        else
            eliminate(f, k - 1, k, lesser_index(3, f->end - k), lesser_index(k + 4, f->end));
    }
}

/* Shifts that owe nothing to the eigenvalues near row k, to break a cycle. */
AG_FN value_pair odd_shifts(grid h, i32 k)
{
    REAL size = pivot_size(AT(h, k, k - 1)) + pivot_size(AT(h, k - 1, k - 2));
    COMPLEX centre = complex_plus(widened(AT(h, k, k)), complex_of(REAL_LITERAL(0.75) * size, 0));
    COMPLEX arm = complex_of(0, REAL_LITERAL(0.66) * size);
    value_pair shifts = {complex_plus(centre, arm), complex_minus(centre, arm)};
    return shifts;
}

AG_FN value_pair choose_shifts(const francis *f, i32 sweeps)
{
    if (sweeps % SWEEPS_TO_ODD_SHIFTS == 0)
        return odd_shifts(f->h, sweeps % (2 * SWEEPS_TO_ODD_SHIFTS) ? f->end - 1 : f->top + 2);
    block_roots roots = find_block_roots(block_at(f->h, f->end - 2));
    if (!roots.are_conjugate)
        roots.values.first = roots.values.second;
    return roots.values;
}

/* Makes a block of order 2 triangular, unless it is real and its eigenvalues are not. */
AG_FN void split_block(const francis *f)
{
    i32 k = f->top;
    block_roots roots = find_block_roots(block_at(f->h, k));
    if (roots.are_conjugate)
        return;
    reflect(f, k, 2, roots.lead, AT(f->h, k + 1, k), from_real(0), k, k + 2);
    AT(f->h, k, k) = element_of(roots.values.first.re, roots.values.first.im);
    AT(f->h, k + 1, k + 1) = element_of(roots.values.second.re, roots.values.second.im);
    AT(f->h, k + 1, k) = from_real(0);
}

/* Takes the rows from `first` on from Hessenberg form to Schur form, where a conjugate pair stays
 * as a block of order 2. Returns whether that converged. */
AG_FN b8 make_schur(francis *f, i32 first)
{
    i32 sweeps = 0;
    for (f->end = f->n; f->end > first;) {
        split_limits within = sweeps < SWEEPS_TO_ROUGH_LIMITS ? f->limits : rough_limits(f->limits);
        f->top = f->end - 1;
        while (f->top > first && !is_split(block_at(f->h, f->top - 1), within))
            f->top--;
        if (f->top > first)
            AT(f->h, f->top, f->top - 1) = from_real(0);

        if (f->end - f->top > 2) {
            if (++sweeps > SWEEPS_TO_FAILURE)
                return 0;
            chase_bulge(f, choose_shifts(f, sweeps), f->top, f->end - 1);
        } else {
            if (f->end - f->top == 2)
                split_block(f);
            f->end = f->top;
            sweeps = 0;
        }
    }
    return 1;
}

/* Whether rows k and k + 1 of a Schur form hold a conjugate pair. */
AG_FN b8 starts_pair(grid t, i32 n, i32 k)
{
    return !IS_COMPLEX && k >= 0 && k + 1 < n && !is_zero(AT(t, k + 1, k));
}

/* The eigenvalue in row k of a Schur form. Of a pair, the one above the real axis is first. */
AG_FN COMPLEX schur_value(grid t, i32 n, i32 k)
{
    b8 is_second = starts_pair(t, n, k - 1);
    if (!is_second && !starts_pair(t, n, k))
        return widened(AT(t, k, k));
    value_pair values = find_block_roots(block_at(t, k - is_second)).values;
    /* Rounding a block to a narrower type can just part its values along the real axis. */
    return complex_of(HALF * (values.first.re + values.second.re),
                      is_second ? values.second.im : values.first.im);
}

#endif
