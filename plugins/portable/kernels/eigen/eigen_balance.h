/* One thread's preparation of a general matrix for the QR iteration. */
#ifndef EIGEN_BALANCE_H
#define EIGEN_BALANCE_H

#include "eigen_common.h"

/* Each pass that changes anything lowers the matrix's norm, so stopping early does no harm. */
#define MAX_BALANCING_PASSES 200

typedef struct grid {
    AG_GLOBAL ELEMENT *at;
    i64 row, column;
} grid;

#define AT(g, i, j) ((g).at[(i) * (g).row + (j) * (g).column])

typedef struct balancing {
    AG_GLOBAL balanced_row *rows;
    i64 step;
} balancing;

#define BALANCED_ROW(b, i) ((b).rows[(i) * (b).step])

AG_FN grid transposed_grid(grid g)
{
    grid result = {g.at, g.column, g.row};
    return result;
}

AG_FN ELEMENT times_power_of_two(ELEMENT x, i32 exponent)
{
    return element_of(AG_MATH(REAL, ldexp)(real_part(x), exponent),
                      AG_MATH(REAL, ldexp)(imaginary_part(x), exponent));
}

/* NaN if any element is. */
AG_FN REAL largest_extent(grid a, i32 n)
{
    REAL largest = 0;
    for (i32 i = 0; i < n; i++)
        for (i32 j = 0; j < n; j++)
            largest = larger_size(largest, extent_of(AT(a, i, j)));
    return largest;
}

/* Takes the largest extent to about 2^target. Returns the power of 2 that it divided by. */
AG_FN i32 rescale(grid a, i32 n, REAL largest, i32 target)
{
    i32 exponent = largest == 0 ? 0 : AG_MATH(REAL, ilogb)(largest) - target;
    for (i32 i = 0; i < n; i++)
        for (i32 j = 0; j < n; j++)
            AT(a, i, j) = times_power_of_two(AT(a, i, j), -exponent);
    return exponent;
}

AG_FN void swap_rows(grid a, i32 n, i32 i, i32 k)
{
    for (i32 j = 0; j < n; j++) {
        ELEMENT x = AT(a, i, j);
        AT(a, i, j) = AT(a, k, j);
        AT(a, k, j) = x;
    }
}

AG_FN void swap_places(grid a, i32 n, balancing b, i32 i, i32 k)
{
    swap_rows(a, n, i, k);
    swap_rows(transposed_grid(a), n, i, k);
    i32 origin = BALANCED_ROW(b, i).origin;
    BALANCED_ROW(b, i).origin = BALANCED_ROW(b, k).origin;
    BALANCED_ROW(b, k).origin = origin;
}

/* Whether a row is zero in the columns from `first` up to `end`, but for the diagonal. */
AG_FN b8 is_isolated(grid a, i32 i, i32 first, i32 end)
{
    i32 j = first;
    while (j < end && (j == i || is_zero(AT(a, i, j))))
        j++;
    return j == end;
}

AG_FN REAL row_length(grid a, i32 i, i32 first, i32 end)
{
    REAL squares = 0;
    for (i32 j = first; j < end; j++)
        squares += squared_size(AT(a, i, j));
    return square_root(squares);
}

/* Scales a row against its column, if that shortens them by enough. */
AG_FN b8 balance_row(grid a, i32 n, balancing b, i32 i, i32 first, i32 end, i32 limit)
{
    REAL row = row_length(a, i, first, end), column = row_length(transposed_grid(a), i, first, end);
    REAL before = row + column;
    if (row == 0 || column == 0)
        return 0;
    i32 old = BALANCED_ROW(b, i).exponent, exponent = old;
    for (; 2 * column < row && exponent < limit; exponent++) {
        column *= 2;
        row *= HALF;
    }
    for (; column >= 2 * row && exponent > -limit; exponent--) {
        column *= HALF;
        row *= 2;
    }
    if (row + column >= REAL_LITERAL(0.95) * before)
        return 0;
    BALANCED_ROW(b, i).exponent = exponent;
    for (i32 j = 0; j < n; j++) {
        if (j != i) {
            AT(a, i, j) = scaled(AT(a, i, j), power_of_two(old - exponent));
            AT(a, j, i) = scaled(AT(a, j, i), power_of_two(exponent - old));
        }
    }
    return 1;
}

/* Parlett and Reinsch's balancing, by 2-norms as in LAPACK: moves the eigenvalues that stand alone
 * to the corners, and evens out the rows and columns between, by powers of 2 up to `limit`. */
AG_FN void balance(grid a, i32 n, balancing b, i32 limit)
{
    for (i32 i = 0; i < n; i++) {
        balanced_row unchanged = {i, 0};
        BALANCED_ROW(b, i) = unchanged;
    }
    i32 first = 0, end = n;
    for (i32 i = end - 1; i >= 0; i--) {
        if (is_isolated(a, i, 0, end)) {
            swap_places(a, n, b, i, --end);
            i = end;
        }
    }
    for (i32 j = first; j < end; j++) {
        if (is_isolated(transposed_grid(a), j, first, end)) {
            swap_places(a, n, b, j, first);
            j = first++;
        }
    }
    b8 changed = 1;
    for (i32 pass = 0; changed && pass < MAX_BALANCING_PASSES; pass++) {
        changed = 0;
        for (i32 i = first; i < end; i++)
            changed |= balance_row(a, n, b, i, first, end, limit);
    }
}

/* Balances a finite matrix, and scales it to about 1. Returns the power of 2 that it divided by.
 * `range` is the greatest exponent of the type that the eigenvectors will have. */
AG_FN i32 prepare(grid a, i32 n, REAL largest, balancing b, i32 range)
{
    /* As high as lets squares be summed, which keeps the most of the small elements. */
    i32 exponent = rescale(a, n, largest, EXPONENT_BIAS / 2 - 16);
    balance(a, n, b, range / 2 - 2);
    return exponent + rescale(a, n, largest_extent(a, n), 0);
}

#endif
