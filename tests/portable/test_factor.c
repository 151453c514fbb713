/* The portable factorisations, at the edges between their kernels. */
#include "factor_batches.h"

static const ag_dtype dtypes[] = {AG_F32, AG_C128, AG_F64, AG_C64};

/* Checks a status, and says whether the matrix is a good one. */
static bool is_good(const batch *info, int64_t matrix, int64_t n, bool can_be_singular)
{
    int kind = matrix % KINDS, status = (int32_t)(uint32_t)creall(info->at[matrix]);
    int wanted = kind == NOT_FINITE                    ? AG_INFO_NOT_FINITE
                 : kind == SINGULAR && can_be_singular ? n / 2 + 1
                                                       : 0;
    ck_assert_msg(status == wanted, "%s, matrix %ld of order %ld has status %d, not %d",
                  ag_type(dtype)->name, matrix, n, status, wanted);
    return status == 0;
}

/* Takes over the arrays. With no b, x is the inverse. */
static void judge_solution(const char *what, term a, const batch *b, ag_array *out,
                           ag_array *status)
{
    int64_t count = a.x->count, n = a.x->rows;
    batch x = fetch(out, count, n, b ? b->columns : n), info = fetch(status, count, 1, 1);
    for (int64_t i = 0; i < count; i++) {
        if (a.form & UNIT && i % KINDS != PLAIN)
            continue;
        if (is_good(&info, i, n, true))
            assert_product(what, i, a, (term){&x, 0}, b, NULL);
        else
            assert_all_nan(&x, i);
    }
    discard(x);
    discard(info);
}

static void judge_lu(const batch *a, const batch *lu, const batch *pivots, const batch *info)
{
    for (int64_t i = 0; i < a->count; i++) {
        if (!is_good(info, i, pivots->columns, true) && i % KINDS == NOT_FINITE) {
            assert_all_nan(lu, i);
            continue;
        }
        assert_product("LU", i, (term){lu, LOWER | UNIT}, (term){lu, UPPER}, a, pivots);
        long double largest = 0;
        for (int64_t row = 0; row < a->rows; row++)
            for (int64_t j = 0; j < row && j < a->columns; j++)
                largest = fmaxl(largest, cabsl(AT(*lu, i, row, j)));
        ck_assert_ldouble_le(largest, ag_type(dtype)->kind == 'c' ? 1.4143L : 1);
    }
}

/* Against the diagonal of the factors, which have been judged. */
static void check_determinant(const batch *a, const batch *lu, const batch *pivots)
{
    ag_array *out[2] = {0};
    assert_ok(ag_slogdet(a->array, &out[0], &out[1]));
    batch sign = fetch(out[0], a->count, 1, 1), logarithm = fetch(out[1], a->count, 1, 1);
    for (int64_t i = 0; i < a->count; i++) {
        exact direction = 1;
        long double sum = 0, got = creall(logarithm.at[i]);
        for (int64_t k = 0; k < a->rows; k++) {
            long double size = cabsl(AT(*lu, i, k, k));
            direction *= AT(*lu, i, k, k) / (AT(*pivots, i, 0, k) == k ? size : -size);
            sum += logl(size);
        }
        if (i % KINDS == NOT_FINITE) {
            assert_all_nan(&sign, i);
            assert_all_nan(&logarithm, i);
        } else if (i % KINDS == SINGULAR) {
            ck_assert(sign.at[i] == 0 && got == -INFINITY);
        } else if (i % KINDS != NEAR_UNDERFLOW) { /* which alone is scaled to other roundings */
            ck_assert_ldouble_le(fabsl(got - sum), LIMIT * epsilon() * (a->rows + fabsl(sum)));
            ck_assert_ldouble_le(size_of(sign.at[i] - direction), LIMIT * epsilon() * a->rows);
        }
    }
    discard(sign);
    discard(logarithm);
}

/* Sides of the same kinds of size as the matrices, so that solutions are in range. */
static batch make_sides(int64_t count, int64_t n, int64_t sides)
{
    batch b = make_batch(count, n, sides, GENERAL, false);
    void *elements = allocate(count * n * sides, ag_type(dtype)->bytes);
    for (int64_t i = 0; i < count * n * sides; i++) {
        int kind = i / (n * sides) % KINDS;
        bool is_extreme = kind == NEAR_OVERFLOW || kind == NEAR_UNDERFLOW;
        set_element(elements, i,
                    entry(GENERAL, is_extreme ? kind : PLAIN, n, 0, 0, b.at[i] / 4096));
    }
    discard(b);
    ag_array *array = NULL;
    assert_ok(ag_upload(queue, elements, count * n * sides * ag_type(dtype)->bytes, dtype,
                        AG_SHAPE(count, n, sides), &array));
    free(elements);
    return fetch(array, count, n, sides);
}

static void check_solves(const batch *a, const batch *lu, const batch *pivots, int64_t sides)
{
    batch b = make_sides(a->count, a->rows, sides);
    ag_array *x = NULL, *info = NULL;
    assert_ok(ag_solve(a->array, b.array, &x, &info));
    judge_solution("solve", (term){a, 0}, &b, x, info);
    for (int turned = 0; turned < 2; turned++) {
        const ag_lu_solve_options options = {sizeof options, turned};
        x = info = NULL;
        assert_ok(ag_lu_solve(lu->array, pivots->array, b.array, &options, &x, &info));
        judge_solution("lu_solve", (term){a, turned * TRANSPOSED}, &b, x, info);
    }
    x = info = NULL;
    assert_ok(ag_inv(a->array, &x, &info));
    judge_solution("inv", (term){a, 0}, NULL, x, info);
    discard(b);
}

static void check_lu(int64_t count, int64_t m, int64_t n, int64_t sides)
{
    batch a = make_batch(count, m, n, GENERAL, true);
    ag_array *out[3] = {0};
    assert_ok(ag_lu_factor(a.array, &out[0], &out[1], &out[2]));
    batch lu = fetch(out[0], count, m, n), pivots = fetch(out[1], count, 1, m < n ? m : n);
    batch info = fetch(out[2], count, 1, 1);
    judge_lu(&a, &lu, &pivots, &info);
    if (m == n) {
        check_determinant(&a, &lu, &pivots);
        check_solves(&a, &lu, &pivots, sides);
    }
    discard(a);
    discard(lu);
    discard(pivots);
    discard(info);
}

static void check_triangles(int64_t count, int64_t n, int64_t sides)
{
    batch a = make_batch(count, n, n, DOMINANT, true), b = make_sides(count, n, sides);
    for (int form = 0; form < 4; form++) {
        const ag_triangular_options options = {sizeof options, AG_TRANS_NONE, form % 2, form / 2};
        ag_array *x = NULL, *info = NULL;
        assert_ok(ag_solve_triangular(a.array, b.array, &options, &x, &info));
        judge_solution("solve_triangular", (term){&a, (form % 2 ? LOWER : UPPER) | form / 2 * UNIT},
                       &b, x, info);
    }
    discard(a);
    discard(b);
}

static void check_cholesky(int64_t count, int64_t n, bool upper)
{
    batch a = make_batch(count, n, n, HERMITIAN, true);
    const ag_hermitian_options options = {sizeof options, upper};
    ag_array *out[2] = {0};
    assert_ok(ag_cholesky(a.array, &options, &out[0], &out[1]));
    batch x = fetch(out[0], count, n, n), info = fetch(out[1], count, 1, 1);
    for (int64_t i = 0; i < count; i++) {
        if (is_good(&info, i, n, true))
            assert_product("cholesky", i, (term){&x, upper ? UPPER | ADJOINT : 0},
                           (term){&x, upper ? 0 : LOWER | ADJOINT}, &a, NULL);
        else
            assert_all_nan(&x, i);
    }
    discard(a);
    discard(x);
    discard(info);
}

static void check_qr(int64_t count, int64_t m, int64_t n, bool complete)
{
    batch a = make_batch(count, m, n, GENERAL, true);
    const ag_qr_options options = {sizeof options, complete};
    int64_t order = complete || m < n ? m : n;
    ag_array *out[2] = {0};
    assert_ok(ag_qr(a.array, &options, &out[0], &out[1]));
    batch q = fetch(out[0], count, m, order), r = fetch(out[1], count, order, n);
    for (int64_t i = 0; i < count; i++) {
        if (i % KINDS == NOT_FINITE) {
            assert_all_nan(&q, i);
            assert_all_nan(&r, i);
            continue;
        }
        assert_product("QR", i, (term){&q, 0}, (term){&r, i % 2 ? 0 : UPPER}, &a, NULL);
        assert_product("Q^H Q", i, (term){&q, ADJOINT}, (term){&q, 0}, NULL, NULL);
    }
    discard(a);
    discard(q);
    discard(r);
}

static void check_square(int64_t count, int64_t n, int64_t sides)
{
    check_lu(count, n, n, sides);
    check_triangles(count, n, sides);
    check_cholesky(count, n, sides % 2);
    check_qr(count, n, n, false);
}

static void begin(int type)
{
    queue = open_portable_queue(AG_DOMAIN_LINALG);
    dtype = dtypes[type];
}

static void end(void)
{
    ag_queue_release(queue);
}

/* Each kernel that keeps matrices in registers, and teams that share a group, with a ragged last
 * group. */
START_TEST(batches_of_tiny_matrices)
{
    static const int64_t orders[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 32};
    begin(_i);
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        check_square(101, orders[i], 1 + i % 3);
    check_lu(101, 7, 7, 19);
    end();
}
END_TEST

START_TEST(orders_across_the_edges_of_tiles_and_panels)
{
    static const int64_t orders[] = {33, 50, 64, 65, 97, 129};
    begin(_i);
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        check_square(KINDS, orders[i], 1 + 9 * i);
    check_square(1, 290, 2);
    end();
}
END_TEST

START_TEST(sides_in_many_parts)
{
    begin(_i);
    check_lu(KINDS, 3, 3, 4099);
    check_lu(KINDS, 40, 40, 700);
    check_triangles(KINDS, 70, 333);
    end();
}
END_TEST

/* The tallest have panels in several parts, each of several tiles. */
START_TEST(oblong_matrices)
{
    static const int64_t shapes[][2] = {{1, 9},   {9, 1},    {5, 3},    {3, 5},    {70, 20},
                                        {20, 70}, {600, 35}, {35, 600}, {4133, 6}, {2, 4133}};
    begin(_i);
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        check_lu(KINDS, shapes[i][0], shapes[i][1], 0);
        check_qr(KINDS, shapes[i][0], shapes[i][1], false);
        if (shapes[i][0] < 100)
            check_qr(KINDS, shapes[i][0], shapes[i][1], true);
    }
    check_qr(1, 300, 10, true);
    end();
}
END_TEST

/* Strips of each height, a last one that is ragged, and matrices too wide or too tall for one run
 * of them. */
START_TEST(matrices_in_strips)
{
    static const int64_t shapes[][2] = {{150, 700}, {1000, 37}, {2040, 19}, {4200, 130}};
    begin(_i);
    check_square(4 * KINDS, 201, 3);
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        check_lu(KINDS, shapes[i][0], shapes[i][1], 0);
        check_qr(KINDS, shapes[i][0], shapes[i][1], false);
    }
    end();
}
END_TEST

/* A matrix with equal rows must cancel exactly, whatever their values. */
START_TEST(equal_rows_are_singular)
{
    begin(0);
    ag_array *det = evaluate(
        queue,
        "max(abs(det(arange(1, 201)[:, None, None] * (1 + 3j) * ones((3, 3), dtype=complex64))))");
    assert_values(det, AG_LIST(double, 0));
    ag_array_release(det);
    end();
}
END_TEST

START_TEST(determinants_do_not_overflow_on_the_way)
{
    begin(0);
    ag_array *ratio = evaluate(queue, "a = array([[1, 1], [1, -1]], dtype=float32) * 2.0**127;"
                                      "s, l = slogdet(a); round(s * l / log(2.0))");
    ag_array *one = evaluate(queue, "det(eye(200, dtype=float32) * "
                                    "where(arange(200) < 100, 2.0**60, 2.0**-60).astype(float32))");
    assert_values(ratio, AG_LIST(double, -255));
    assert_values(one, AG_LIST(double, 1));
    ag_array_release(ratio);
    ag_array_release(one);
    end();
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("portable factor", &tests);
    /* PoCL takes a minute to build each type's kernels, and the first two differ in every way. */
    const char *selector = getenv("DEVICE_SELECTOR");
    int types = selector && strcmp(selector, "opencl") == 0 ? 2 : ARRAY_LENGTH(dtypes);
    tcase_add_loop_test(tests, batches_of_tiny_matrices, 0, types);
    tcase_add_loop_test(tests, orders_across_the_edges_of_tiles_and_panels, 0, types);
    tcase_add_loop_test(tests, sides_in_many_parts, 0, types);
    tcase_add_loop_test(tests, oblong_matrices, 0, types);
    tcase_add_loop_test(tests, matrices_in_strips, 0, types == 2 ? 1 : types);
    tcase_add_test(tests, equal_rows_are_singular);
    tcase_add_test(tests, determinants_do_not_overflow_on_the_way);
    return suite;
}
