/* Batches of hard matrices, and LAPACK's scaled residuals on them. Those are taken on a random
 * vector, so that large matrices are cheap. */
#ifndef TESTS_PORTABLE_FACTOR_BATCHES_H
#define TESTS_PORTABLE_FACTOR_BATCHES_H

#include "common.h"

#include <anygpu/jobs.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LIMIT = 30 };

/* The kinds of matrix in a batch, in turn. */
enum { PLAIN, NEAR_OVERFLOW, NOT_FINITE, SINGULAR, NEAR_UNDERFLOW, GRADED, KINDS };

typedef enum structure { GENERAL, DOMINANT, HERMITIAN } structure;

/* Of the running test. */
static ag_queue *queue;
static ag_dtype dtype;

/* A batch, on the device and on the host. */
typedef struct batch {
    int64_t count, rows, columns;
    ag_array *array;
    exact *at;
} batch;

#define AT(x, matrix, i, j) ((x).at[((matrix) * (x).rows + (i)) * (x).columns + (j)])

static bool is_single(void)
{
    return dtype == AG_F32 || dtype == AG_C64;
}

static long double epsilon(void)
{
    return is_single() ? FLT_EPSILON : DBL_EPSILON;
}

static long double size_of(exact x)
{
    return fabsl(creall(x)) + fabsl(cimagl(x));
}

/* Takes over the array. */
static batch fetch(ag_array *array, int64_t count, int64_t rows, int64_t columns)
{
    ck_assert_int_eq(ag_array_size(array), count * rows * columns);
    batch x = {count, rows, columns, array, allocate(count * rows * columns, sizeof(exact))};
    void *elements = download_all(array);
    for (int64_t i = 0; i < count * rows * columns; i++)
        x.at[i] = element_value(ag_array_dtype(array), elements, i);
    free(elements);
    return x;
}

static void discard(batch x)
{
    ag_array_release(x.array);
    free(x.at);
}

static exact entry(structure how, int kind, int64_t n, int64_t i, int64_t j, exact random)
{
    exact value = how != GENERAL && i == j ? 2 * n + creall(random) : random;
    if (how != GENERAL)
        value /= 2 * n + 1;
    if (kind == SINGULAR && (j == n / 2 || (how == HERMITIAN && i == n / 2)))
        return 0;
    if (kind == NOT_FINITE && i == n / 2 && j == i)
        return n % 2 ? NAN : INFINITY;
    if (kind == GRADED)
        return value * ldexpl(1, -(int)(j % 7 + (how == HERMITIAN ? i % 7 : 0)) * 4);
    if (kind == NEAR_OVERFLOW)
        return value * (is_single() ? 0x1p121L : 0x1p1017L);
    return kind == NEAR_UNDERFLOW ? value * (is_single() ? 0x1p-106L : 0x1p-975L) : value;
}

static void set_element(void *elements, int64_t index, exact value)
{
    ag_scalar x = {.f64 = {(double)creall(value), (double)cimagl(value)}};
    if (is_single())
        x = (ag_scalar){.f32 = {(float)creall(value), (float)cimagl(value)}};
    memcpy((char *)elements + index * ag_type(dtype)->bytes, &x, ag_type(dtype)->bytes);
}

/* Of all kinds if `is_hard`, else plain. Every third batch lies by columns. */
static batch make_batch(int64_t count, int64_t m, int64_t n, structure how, bool is_hard)
{
    static int turn;
    bool by_columns = ++turn % 3 == 0;
    void *random = random_elements(dtype, count * m * n);
    void *elements = allocate(count * m * n, ag_type(dtype)->bytes);
    for (int64_t place = 0; place < count * m * n; place++) {
        int64_t matrix = place / (m * n), i = place / n % m, j = place % n, first = matrix * m * n;
        bool mirrors = how == HERMITIAN && j > i;
        exact value = element_value(dtype, random, mirrors ? first + j * n + i : place);
        value = entry(how, is_hard ? matrix % KINDS : PLAIN, m < n ? m : n, i, j,
                      mirrors ? conjl(value) : value);
        set_element(elements, by_columns ? first + j * m + i : place, value);
    }
    ag_array *stored = NULL, *view = NULL;
    assert_ok(ag_upload(queue, elements, count * m * n * ag_type(dtype)->bytes, dtype,
                        AG_SHAPE(count, by_columns ? n : m, by_columns ? m : n), &stored));
    free(random);
    free(elements);
    if (!by_columns)
        return fetch(stored, count, m, n);
    assert_ok(ag_matrix_transpose(stored, &view));
    ag_array_release(stored);
    return fetch(view, count, m, n);
}

/* How a matrix enters a product. */
enum { LOWER = 1, UPPER = 2, UNIT = 4, TRANSPOSED = 8, CONJUGATED = 16 };
enum { ADJOINT = TRANSPOSED | CONJUGATED };

typedef struct term {
    const batch *x;
    int form;
} term;

/* A product with a random vector, and a bound on its size. Zeros pad it to any length in play. */
typedef struct probe {
    int64_t length;
    exact *at;
    long double bound;
} probe;

static void multiply(probe *v, term t, int64_t matrix)
{
    probe result = {v->length, allocate(v->length, sizeof(exact)), 0};
    long double squares = 0;
    for (int64_t i = 0; i < t.x->rows; i++) {
        for (int64_t j = t.form & UPPER ? i : 0; j < t.x->columns && (j <= i || !(t.form & LOWER));
             j++) {
            exact value = i == j && t.form & UNIT ? 1 : AT(*t.x, matrix, i, j);
            value = t.form & CONJUGATED ? conjl(value) : value;
            squares += size_of(value) * size_of(value);
            result.at[t.form & TRANSPOSED ? j : i] += value * v->at[t.form & TRANSPOSED ? i : j];
        }
    }
    result.bound = v->bound * sqrtl(squares);
    free(v->at);
    *v = result;
}

/* left @ right is `whole`, or the identity; after its rows are swapped, if there are pivots. */
static void assert_product(const char *what, int64_t matrix, term left, term right,
                           const batch *whole, const batch *pivots)
{
    int64_t columns = right.form & TRANSPOSED ? right.x->rows : right.x->columns;
    int64_t length = left.x->rows + left.x->columns + columns;
    probe got = {length, allocate(length, sizeof(exact)), 1};
    probe wanted = {length, allocate(length, sizeof(exact)), 1};
    for (int64_t j = 0; j < columns; j++)
        got.at[j] = wanted.at[j] = (j % 3 ? 1 : -1) * (1 + drand48()) / 2;
    multiply(&got, right, matrix);
    multiply(&got, left, matrix);
    if (whole)
        multiply(&wanted, (term){whole, 0}, matrix);
    for (int64_t k = 0; pivots && k < pivots->columns; k++) {
        int64_t other = (int64_t)creall(AT(*pivots, matrix, 0, k));
        exact old = wanted.at[k];
        wanted.at[k] = wanted.at[other];
        wanted.at[other] = old;
    }
    for (int64_t i = 0; i < length; i++) {
        long double error = size_of(got.at[i] - wanted.at[i]);
        if (!(error <= LIMIT * epsilon() * got.bound && isfinite(got.bound)))
            ck_abort_msg("%s %s, matrix %ld of (%ld, %ld, %ld): ratio %Lg in row %ld",
                         ag_type(dtype)->name, what, matrix, left.x->count, left.x->rows,
                         left.x->columns, error / (epsilon() * got.bound), i);
    }
    free(got.at);
    free(wanted.at);
}

static void assert_all_nan(const batch *x, int64_t matrix)
{
    bool all = true;
    for (int64_t i = 0; i < x->rows * x->columns; i++)
        all = all && isnan(creall(AT(*x, matrix, 0, i)));
    ck_assert_msg(all, "matrix %ld of (%ld, %ld, %ld) is not all NaN", matrix, x->count, x->rows,
                  x->columns);
}

#endif
