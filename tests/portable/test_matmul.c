/* The portable matmul kernels against long double, or wrapping integers, in every kind of shape. */
#include "common.h"

#include <anygpu/jobs.h>
#include <math.h>
#include <stdlib.h>

typedef enum layout {
    PLAIN,
    TRANSPOSED,
    SHIFTED,   /* rows start at odd places */
    SCATTERED, /* every second column, and the rows backwards */
    REPEATED,  /* one matrix for the whole batch; for a and b only */
} layout;

typedef struct product_case {
    ag_dtype dtype;
    int64_t batch, m, n, k;
    layout a, b, c;
    bool scaled; /* by ALPHA and BETA */
} product_case;

enum { ALPHA = 3, BETA = 2 };

/* A view of random elements, on the host and on the device. */
typedef struct matrix {
    ag_dtype dtype;
    void *elements;
    ag_array *whole, *view;
    int64_t first;
} matrix;

static matrix make_matrix(ag_queue *queue, const product_case *c, int64_t rows, int64_t columns,
                          layout how)
{
    int64_t shape[] = {how == REPEATED ? 1 : c->batch, how == TRANSPOSED ? columns : rows,
                       how == TRANSPOSED  ? rows
                       : how == SCATTERED ? 2 * columns
                                          : columns + (how == SHIFTED)};
    int64_t count = shape[0] * shape[1] * shape[2];
    matrix x = {.dtype = c->dtype, .elements = random_elements(c->dtype, count)};
    assert_ok(ag_upload(queue, x.elements, count * ag_type(c->dtype)->bytes, c->dtype, 3, shape,
                        &x.whole));
    if (how == TRANSPOSED) {
        assert_ok(ag_matrix_transpose(x.whole, &x.view));
    } else if (how == SCATTERED) {
        assert_ok(ag_slice(
            x.whole, AG_INDEX(AG_ALL, AG_RANGE(AG_OPEN, AG_OPEN, -1), AG_RANGE(0, AG_OPEN, 2)),
            &x.view));
        x.first = (rows - 1) * shape[2];
    } else if (how == SHIFTED) {
        assert_ok(ag_slice(x.whole, AG_INDEX(AG_ELLIPSIS, AG_RANGE(1, AG_OPEN, 1)), &x.view));
        x.first = 1;
    } else {
        assert_ok(ag_broadcast_to(x.whole, AG_SHAPE(c->batch, rows, columns), &x.view));
    }
    return x;
}

static void free_matrix(matrix *x)
{
    free(x->elements);
    ag_array_release(x->whole);
    ag_array_release(x->view);
}

static int64_t place_of(const matrix *x, int64_t batch, int64_t row, int64_t column)
{
    const int64_t *strides = ag_array_strides(x->view);
    return x->first + batch * strides[0] + row * strides[1] + column * strides[2];
}

typedef struct factor {
    double re, im, size;
    uint64_t bits;
} factor;

static factor factor_of(exact value, bool is_integer)
{
    double re = (double)creall(value), im = (double)cimagl(value);
    return (factor){re, im, fabs(re) + fabs(im), is_integer ? (uint64_t)creall(value) : 0};
}

static bool is_integer(ag_dtype dtype)
{
    return !strchr("fc", ag_type(dtype)->kind);
}

/* The view's elements, with k the fastest axis. */
static factor *list_factors(const matrix *x, const product_case *c, int64_t side, bool is_b)
{
    factor *factors = allocate(c->batch * side * c->k, sizeof *factors), *next = factors;
    for (int64_t line = 0; line < c->batch * side; line++) {
        for (int64_t k = 0; k < c->k; k++) {
            int64_t i = line % side, place = place_of(x, line / side, is_b ? k : i, is_b ? i : k);
            *next++ = factor_of(element_value(x->dtype, x->elements, place), is_integer(x->dtype));
        }
    }
    return factors;
}

static bool is_right_integer(const product_case *c, const factor *a, const factor *b, factor old,
                             factor got)
{
    uint64_t sum = 0;
    for (int64_t k = 0; k < c->k; k++)
        sum += a[k].bits * b[k].bits;
    if (c->scaled)
        sum = ALPHA * sum + BETA * old.bits;
    if (c->dtype == AG_BOOL)
        return got.bits == (sum != 0);
    return got.bits == (sum & UINT64_MAX >> (64 - 8 * ag_type(c->dtype)->bytes));
}

/* The terms' signs are random, so the error stays within a few roundings of their total size. */
static bool is_right_float(const product_case *c, const factor *a, const factor *b, factor old,
                           factor got)
{
    long double re = 0, im = 0;
    double size = 0;
    for (int64_t k = 0; k < c->k; k++) {
        re += (long double)a[k].re * b[k].re - (long double)a[k].im * b[k].im;
        im += (long double)a[k].re * b[k].im + (long double)a[k].im * b[k].re;
        size += a[k].size * b[k].size;
    }
    if (c->scaled) {
        re = ALPHA * re + BETA * old.re;
        im = ALPHA * im + BETA * old.im;
        size = ALPHA * size + BETA * old.size;
    }
    double epsilon = c->dtype == AG_F64 || c->dtype == AG_C128 ? 0x1p-52 : 0x1p-23;
    double narrowing = c->dtype == AG_F16 ? 0x1p-11 : c->dtype == AG_BF16 ? 0x1p-8 : 0;
    return fabsl(got.re - re) + fabsl(got.im - im) <=
           4 * epsilon * size + narrowing * (fabsl(re) + 0x1p-14);
}

static void compare(const product_case *c, const matrix *a, const matrix *b, const matrix *out)
{
    factor *rows = list_factors(a, c, c->m, false), *columns = list_factors(b, c, c->n, true);
    char *result = download_all(out->whole);
    size_t bytes = ag_type(c->dtype)->bytes;
    bool integers = is_integer(c->dtype);
    for (int64_t i = 0; i < c->batch * c->m * c->n; i++) {
        int64_t batch = i / c->n / c->m, row = i / c->n % c->m, column = i % c->n;
        int64_t place = place_of(out, batch, row, column);
        if (!(integers ? is_right_integer : is_right_float)(
                c, rows + i / c->n * c->k, columns + (batch * c->n + column) * c->k,
                factor_of(element_value(c->dtype, out->elements, place), integers),
                factor_of(element_value(c->dtype, result, place), integers)))
            ck_abort_msg(
                "%s, %ld of (%ld, %ld) @ (%ld, %ld), layouts %d %d %d: wrong at [%ld, %ld, %ld]",
                ag_type(c->dtype)->name, c->batch, c->m, c->k, c->k, c->n, c->a, c->b, c->c, batch,
                row, column);
        memcpy(result + place * bytes, (char *)out->elements + place * bytes, bytes);
    }
    ck_assert_msg(memcmp(result, out->elements, ag_array_size(out->whole) * bytes) == 0,
                  "an element outside the output changed");
    free(rows);
    free(columns);
    free(result);
}

static void check_product(ag_queue *queue, product_case c)
{
    matrix a = make_matrix(queue, &c, c.m, c.k, c.a), b = make_matrix(queue, &c, c.k, c.n, c.b);
    matrix out = make_matrix(queue, &c, c.m, c.n, c.c);
    c.scaled = c.scaled && c.dtype != AG_BOOL;
    const ag_gemm_options scaling = {sizeof scaling, AG_INT_VALUE(ALPHA), AG_INT_VALUE(BETA),
                                     false};
    assert_ok(ag_gemm(a.view, b.view, c.scaled ? &scaling : NULL, &out.view));
    compare(&c, &a, &b, &out);
    free_matrix(&a);
    free_matrix(&b);
    free_matrix(&out);
}

/* Successive calls go through all the layouts. */
static void check_shape(ag_queue *queue, ag_dtype dtype, const int64_t shape[4])
{
    static int turn;
    turn++;
    check_product(queue, (product_case){dtype, shape[0], shape[1], shape[2], shape[3], turn % 5,
                                        (turn + turn / 5) % 5, turn % 4, turn % 3 == 0});
}

/* Batch, m, n and k that lead to each baseline kernel, with k whole and split. */
static const int64_t kinds_of_shape[][4] = {
    {1, 1, 1, 1},     {1000, 3, 3, 3},  {37, 4, 2, 5},    {5, 16, 16, 16}, {1, 1, 1, 70001},
    {3, 2, 3, 9000},  {1, 301, 1, 203}, {1, 1, 301, 203}, {2, 700, 5, 67}, {2, 6, 700, 67},
    {1, 40, 1, 9001}, {1, 130, 9, 1},   {1, 90, 70, 1},   {3, 33, 35, 37}, {1, 18, 19, 3000},
};

START_TEST(every_type_in_every_kind_of_shape)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_MATMUL);
    bool is_varied = _i == AG_F32 || _i == AG_I32 || _i == AG_C128;
    for (size_t i = 0; i < ARRAY_LENGTH(kinds_of_shape); i++)
        for (int round = 0; round < (is_varied ? 20 : 2); round++)
            check_shape(queue, _i, kinds_of_shape[i]);
    ag_queue_release(queue);
}
END_TEST

START_TEST(shapes_across_the_edges_of_tiles)
{
    static const int64_t sides[] = {1, 2, 4, 5, 16, 17, 31, 32, 33, 95, 96, 97, 128, 129};
    static const int64_t depths[] = {1, 3, 15, 16, 32, 33, 127, 129, 257};
    ag_queue *queue = open_portable_queue(AG_DOMAIN_MATMUL);
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++)
        for (size_t j = 0; j < ARRAY_LENGTH(sides); j++)
            for (size_t k = (i + j) % 2; k < ARRAY_LENGTH(depths); k += 2)
                check_shape(queue, AG_F32, (int64_t[]){1, sides[i], sides[j], depths[k]});
    ag_queue_release(queue);
}
END_TEST

/* Batches with a ragged last group, whose stretches of memory start and end within packets. */
START_TEST(many_small_products)
{
    static const int64_t shapes[][4] = {
        {523, 2, 2, 2}, {515, 3, 3, 3}, {401, 4, 4, 4},   {333, 3, 1, 3},  {300, 1, 1, 1},
        {77, 5, 6, 2},  {90, 1, 7, 32}, {45, 16, 16, 16}, {35, 17, 30, 1}, {33, 32, 32, 23},
    };
    ag_queue *queue = open_portable_queue(AG_DOMAIN_MATMUL);
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        const int64_t *s = shapes[i];
        for (int turn = 0; turn < (_i == AG_F32 ? 20 : 2); turn++)
            check_product(queue, (product_case){_i, s[0], s[1], s[2], s[3], (turn + turn / 5) % 5,
                                                turn % 5, turn / 3 % 2, turn % 2});
    }
    ag_queue_release(queue);
}
END_TEST

/* Large enough for the tuned kernel, where the device has one: each of its tilings, with and
 * without packets, in each order of a and b. And for modules of matmul_small that have one shape.
 */
static const product_case large_cases[] = {
    {AG_F32, 1, 260, 388, 172, PLAIN, PLAIN, PLAIN, false},
    {AG_F32, 1, 1156, 132, 112, PLAIN, PLAIN, SHIFTED, true},
    {AG_F32, 3, 132, 200, 216, TRANSPOSED, TRANSPOSED, PLAIN, false},
    {AG_F32, 2, 257, 191, 173, SCATTERED, REPEATED, TRANSPOSED, true},
    {AG_F32, 1, 50, 45, 7500, TRANSPOSED, SHIFTED, PLAIN, true},
    {AG_F32, 1, 4100, 13, 316, PLAIN, PLAIN, PLAIN, false},
    {AG_F32, 1, 8, 100, 21000, TRANSPOSED, PLAIN, PLAIN, true},
    {AG_F32, 1200, 16, 28, 33, PLAIN, TRANSPOSED, PLAIN, false},
    {AG_F32, 120001, 3, 3, 3, PLAIN, PLAIN, PLAIN, true},
    {AG_F32, 4099, 16, 16, 16, TRANSPOSED, REPEATED, PLAIN, false},
    {AG_C64, 21001, 7, 10, 6, SHIFTED, PLAIN, TRANSPOSED, true},
    {AG_C128, 1, 3001, 15, 375, TRANSPOSED, PLAIN, SCATTERED, false},
    {AG_F64, 1, 258, 260, 254, PLAIN, TRANSPOSED, PLAIN, false},
    {AG_C64, 1, 258, 262, 250, TRANSPOSED, PLAIN, PLAIN, false},
    {AG_C64, 5, 63, 250, 215, SHIFTED, TRANSPOSED, SCATTERED, true},
    {AG_C128, 1, 257, 259, 255, PLAIN, PLAIN, PLAIN, true},
    {AG_F16, 1, 260, 264, 252, PLAIN, PLAIN, PLAIN, false},
    /* Teams that share k. */
    {AG_F32, 1, 2052, 8, 1100, PLAIN, PLAIN, PLAIN, false},
    {AG_F32, 1, 13, 15, 90001, SHIFTED, TRANSPOSED, SCATTERED, true},
    {AG_F64, 2, 7, 300, 4100, PLAIN, PLAIN, TRANSPOSED, true},
    /* Long sides in matmul_small, tall matrices that it takes as a batch, and a rim of each kind.
     */
    {AG_F32, 600, 47, 48, 41, PLAIN, TRANSPOSED, PLAIN, true},
    {AG_F32, 1, 200003, 5, 7, SHIFTED, TRANSPOSED, PLAIN, true},
    {AG_F64, 1, 5001, 1, 8, PLAIN, PLAIN, PLAIN, false},
    {AG_F32, 1, 1409, 1539, 256, PLAIN, TRANSPOSED, SHIFTED, false},
    {AG_I8, 9, 60, 180, 180, PLAIN, TRANSPOSED, PLAIN, false},
    {AG_BOOL, 1, 1001, 600, 29, PLAIN, PLAIN, PLAIN, false},
};

START_TEST(large_products)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_MATMUL);
    check_product(queue, large_cases[_i]);
    ag_queue_release(queue);
}
END_TEST

START_TEST(batch_axes_that_cannot_merge)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_MATMUL);
    int32_t *a = random_elements(AG_I32, 48), *b = random_elements(AG_I32, 54);
    ag_array *x = NULL, *y = NULL, *z = NULL;
    assert_ok(ag_upload(queue, a, 48 * sizeof *a, AG_I32, AG_SHAPE(2, 1, 3, 1, 4, 1, 1, 2), &x));
    assert_ok(ag_upload(queue, b, 54 * sizeof *b, AG_I32, AG_SHAPE(1, 3, 1, 3, 1, 3, 2, 1), &y));
    assert_ok(ag_matmul(x, y, &z));
    uint32_t *got = download_all(z);
    for (int i = 0; i < 2 * 3 * 3 * 3 * 4 * 3; i++) {
        const int32_t *row = a + 2 * (i / 324 * 12 + i / 36 % 3 * 4 + i / 3 % 4);
        const int32_t *column = b + 2 * (i / 108 % 3 * 9 + i / 12 % 3 * 3 + i % 3);
        ck_assert_uint_eq(got[i], (uint32_t)row[0] * column[0] + (uint32_t)row[1] * column[1]);
    }
    free(a);
    free(b);
    free(got);
    ag_array_release(x);
    ag_array_release(y);
    ag_array_release(z);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("portable matmul", &tests);
    tcase_add_loop_test(tests, every_type_in_every_kind_of_shape, AG_BOOL, AG_C128 + 1);
    tcase_add_loop_test(tests, many_small_products, AG_BOOL, AG_C128 + 1);
    tcase_add_test(tests, shapes_across_the_edges_of_tiles);
    tcase_add_test(tests, batch_axes_that_cannot_merge);
    tcase_add_loop_test(tests, large_products, 0, ARRAY_LENGTH(large_cases));
    return suite;
}
