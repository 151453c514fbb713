/* Small inputs that other libraries have got wrong, on the device that DEVICE_SELECTOR picks. */
#include "tests/support/support.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

static ag_queue *queue;

static void open_device(void)
{
    queue = open_queue(NULL);
}

static void close_device(void)
{
    ag_queue_release(queue);
}

static void assert_text(const char *text, const ag_array *x, int count, const double *expected)
{
    ag_array *y = NULL;
    assert_ok(ag_eval(queue, text, x != NULL, AG_STRUCT(ag_arg, "x", x, NULL), &y));
    assert_values(y, count, expected);
    ag_array_release(y);
}

START_TEST(an_empty_product_is_zeros_and_with_beta_1_changes_nothing)
{
    ag_array *a = evaluate(queue, "ones((3, 0), float32)");
    ag_array *b = evaluate(queue, "ones((0, 3), float32)");
    ag_array *c = evaluate(queue, "arange(1, 10, dtype=float32).reshape(3, 3)");
    assert_ok(ag_gemm(a, b, AG_OPTIONS(ag_gemm_options, .beta = AG_REAL_VALUE(1)), &c));
    assert_values(c, AG_LIST(double, 1, 2, 3, 4, 5, 6, 7, 8, 9));
    assert_ok(ag_matmul(a, b, &c));
    assert_values(c, AG_LIST(double, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    ag_array_release(a);
    ag_array_release(b);
    ag_array_release(c);
}
END_TEST

START_TEST(a_matrix_plus_its_transpose_may_be_written_into_it)
{
    ag_array *x = evaluate(queue, "arange(10000).reshape(100, 100)");
    assert_ok(ag_eval(queue, "x + x.T", AG_ARGS(AG_ARRAY("x", x)), &x));
    assert_text("[sum(x), sum(x != x.T)]", x, AG_LIST(double, 99990000, 0));
    ag_array_release(x);
}
END_TEST

START_TEST(a_large_batched_product_may_be_written_into_its_input)
{
    ag_array *x = evaluate(queue, "ones((2, 999, 999), float32)");
    assert_ok(ag_matmul(x, x, &x));
    assert_text("sum(x == 999)", x, AG_LIST(double, 2 * 999 * 999));
    ag_array_release(x);
}
END_TEST

START_TEST(with_beta_0_an_output_full_of_nan_is_not_read)
{
    static const char *const identities[] = {"eye(3, dtype=float32)", "eye(200, dtype=float32)"};
    ag_array *identity = evaluate(queue, identities[_i]), *c = NULL;
    int order = (int)ag_array_shape(identity)[0];
    assert_ok(ag_full(queue, AG_REAL_VALUE(NAN), AG_F32, AG_SHAPE(order, order), &c));
    assert_ok(
        ag_gemm(identity, identity, AG_OPTIONS(ag_gemm_options, .beta = AG_REAL_VALUE(0)), &c));
    assert_text("[sum(diagonal(x) == 1), sum(x == 0)]", c,
                AG_LIST(double, order, order *(order - 1)));
    ag_array_release(identity);
    ag_array_release(c);
}
END_TEST

START_TEST(irfft2_leaves_its_input_intact)
{
    ag_array *x = evaluate(queue, "array([[6, -2], [-4, 0]], complex64)");
    assert_text("irfft2(x)", x, AG_LIST(double, 0, 1, 2, 3));
    assert_text("[x.real, x.imag]", x, AG_LIST(double, 6, -2, -4, 0, 0, 0, 0, 0));
    ag_array_release(x);
}
END_TEST

START_TEST(an_impulse_of_prime_length_transforms_to_ones)
{
    assert_text("sum(abs(fft(eye(1, 149, dtype=complex64)) - 1) < 3e-6)", NULL,
                AG_LIST(double, 149));
}
END_TEST

START_TEST(a_remainder_by_zero_is_zero_and_raises_no_signal)
{
    assert_text("array([1, 2, 3]) % 0", NULL, AG_LIST(double, 0, 0, 0));
}
END_TEST

/* Asserts on the host, so that it serves a device without float64. */
START_TEST(linspace_in_float32_needs_no_float64)
{
    float values[100];
    if (getenv("LACKS_FLOAT64"))
        ck_assert(!(ag_queue_device(queue)->features & AG_FEATURE_FLOAT64));
    ag_array *x = evaluate(queue, "linspace(0, pi, 100, dtype=float32)");
    assert_ok(ag_download(x, values, sizeof values));
    for (int i = 0; i < 100; i++)
        ck_assert_double_eq_tol(values[i], M_PI * i / 99, 5e-7);
    ck_assert(values[0] == 0 && values[99] == (float)M_PI);
    ag_array_release(x);
}
END_TEST

static void add_in_own_kernel(const char *source, ag_array *x)
{
    ag_kernel *kernel = NULL;
    ag_array *ones = NULL;
    assert_ok(ag_ones(queue, AG_F32, AG_SHAPE(ag_array_size(x)), &ones));
    assert_ok(ag_kernel_create(queue, source, "add", &kernel));
    assert_ok(ag_kernel_launch(kernel, AG_SHAPE(ag_array_size(x)),
                               AG_ARGS(AG_ARRAY("a", ones), AG_ARRAY("x", x))));
    ag_kernel_release(kernel);
    ag_array_release(ones);
}

#define ADD(term)                                                                                  \
    "AG_KERNEL void add(ag_position i, AG_GLOBAL const float *a, AG_GLOBAL float *x)"              \
    "{ x[i] += " term "; }"

START_TEST(a_users_kernel_adds_ten_million_floats)
{
    ag_array *x = evaluate(queue, "arange(10**7, dtype=float32)");
    add_in_own_kernel(ADD("a[i]"), x);
    assert_text("sum(x == arange(1, 10**7 + 1, dtype=float32))", x, AG_LIST(double, 1e7));
    ag_array_release(x);
}
END_TEST

START_TEST(decimal_commas_change_no_result)
{
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ag_array *x = evaluate(queue, "array([1.5,2], float32) * 0.25 + 1.25e1");
    add_in_own_kernel(ADD("0.5f * a[i]"), x);
    assert_values(x, AG_LIST(double, 13.375, 13.5));
    assert_text("fft(x, norm='forward').real", x, AG_LIST(double, 13.4375, -0.0625));
    assert_text("solve(eye(2, dtype=float32) * 0.5, x)", x, AG_LIST(double, 26.75, 27));
    ag_array_release(x);
}
END_TEST

static TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 300);
    tcase_add_checked_fixture(tests, open_device, close_device);
    suite_add_tcase(suite, tests);
    return tests;
}

/* CK_RUN_CASE picks one of the cases. */
Suite *test_suite(void)
{
    Suite *suite = suite_create("results");
    TCase *tests = add_case(suite, "results");
    tcase_add_test(tests, an_empty_product_is_zeros_and_with_beta_1_changes_nothing);
    tcase_add_test(tests, a_matrix_plus_its_transpose_may_be_written_into_it);
    tcase_add_test(tests, a_large_batched_product_may_be_written_into_its_input);
    tcase_add_loop_test(tests, with_beta_0_an_output_full_of_nan_is_not_read, 0, 2);
    tcase_add_test(tests, irfft2_leaves_its_input_intact);
    tcase_add_test(tests, an_impulse_of_prime_length_transforms_to_ones);
    tcase_add_test(tests, a_remainder_by_zero_is_zero_and_raises_no_signal);
    tcase_add_test(tests, a_users_kernel_adds_ten_million_floats);
    tcase_add_test(add_case(suite, "float32"), linspace_in_float32_needs_no_float64);
    tcase_add_test(add_case(suite, "locale"), decimal_commas_change_no_result);
    return suite;
}
