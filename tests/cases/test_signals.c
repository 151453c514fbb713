/* Convolutions and batched transforms, on the device that DEVICE_SELECTOR picks. */
#include "tests/support/support.h"

#include <stdio.h>

static ag_queue *queue;
static int transforms; /* that have run */

static void count_transforms(void *data, const char *step, const char *implementation)
{
    (void)data, (void)implementation;
    transforms += strstr(step, "fft") != NULL;
}

static void open_device(void)
{
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .trace = count_transforms), &queue));
}

static void close_device(void)
{
    ag_queue_release(queue);
}

static void assert_gives(const char *text, int count, const double *expected)
{
    transforms = 0;
    ag_array *y = evaluate(queue, text);
    assert_values(y, count, expected);
    ag_array_release(y);
}

START_TEST(vectors_are_summed_directly_by_default)
{
    assert_gives("sum(isnan(convolve(where(arange(10000) == 5, nan, 1.0), ones(150))))",
                 AG_LIST(double, 150));
    assert_gives("x = (arange(10000) % 1000 == 0) * 1.0; sum(convolve(x, ones(300)) > 0)",
                 AG_LIST(double, 3000));
    assert_gives("x = float32(arange(200000) == 7); sum(correlate(x, x[:50000] + 1, 'full') != 0)",
                 AG_LIST(double, 50000));
    ck_assert_int_eq(transforms, 0);

    ag_array *x = evaluate(queue, "ones(100000, float32)"), *y = NULL;
    assert_ok(ag_convolve(x, x, NULL, &y));
    ck_assert_int_eq(transforms, 0);
    assert_ok(
        ag_convolve(x, x, AG_OPTIONS(ag_convolve_options, .method = AG_CONVOLVE_FASTEST), &y));
    ck_assert_int_gt(transforms, 0);
    ag_array_release(x);
    ag_array_release(y);
}
END_TEST

/* Each sum has four million equal terms, and one after the other they would be 4% out. */
START_TEST(long_sums_do_not_drift)
{
    static const int outputs[] = {1, 40, 1000};
    char text[200];
    snprintf(text, sizeof text,
             "y = convolve(full(3999999 + %d, 0.1, float32), ones(4000000, float32), 'valid');"
             "[y.size, sum(abs(y - 400000) < 1)]",
             outputs[_i]);
    assert_gives(text, AG_LIST(double, outputs[_i], outputs[_i]));
}
END_TEST

/* Each sets a and b, of sizes at which every device takes the FFT, and i and j to their places. */
#define INPUTS(a_shape, b_shape)                                                                   \
    "a = random(" a_shape ", float32, seed=1); b = random(" b_shape ", float32, seed=2) - 0.25;"   \
    "i = arange(a.size).reshape(a.shape); j = arange(b.size).reshape(b.shape);"
#define VECTORS INPUTS("120000", "30000")
#define PICTURES INPUTS("(600, 500)", "(130, 110)")

static const struct {
    const char *inputs, *call;
} spoilt[] = {
    {VECTORS "a = where(i == 5, nan, a)", "signal.convolve(a, b"},
    {VECTORS "a = where(i % 59488 == 1023, inf, where(i == 20000, -inf, a)); b = b * (j != 9)",
     "signal.correlate(a, b"},
    {VECTORS "b = where(j == 777, nan, b)", "convolve(a, b, 'full'"},
    {VECTORS "b = where(j == 29999, -inf, b); a = a * (i % 1000 > 0)",
     "signal.convolve(b, a, 'full'"},
    {VECTORS "a = where((i < 50000) & (i % 7 == 0), nan, a)", "signal.convolve(a, b, 'valid'"},
    {VECTORS "a = where(i == 70000, inf, a + 1j * a[::-1])", "signal.correlate(a, b"},
    /* Finite data: the spectrum overflows though no sum does, and then some sums do. */
    {VECTORS "a = where(i < 100, 1e37, a); b = b * 1e-9", "signal.convolve(a, b"},
    {VECTORS "a = where(i == 100, 1e30, a); b = where(j < 50, 1e30, b)", "signal.convolve(a, b"},
    {PICTURES "a = where(i == 150499, nan, where(i == 0, inf, a))", "convolve(a, b, 'same'"},
    {PICTURES "b = where(j == 430, inf, b)", "correlate(a, b, 'full'"},
};

START_TEST(nonfinite_values_reach_only_their_own_sums)
{
    char text[700];
    snprintf(text, sizeof text,
             "%s; y = %s, method='auto'); z = %s, method='direct');"
             "y = stack([y.real, y.imag]); z = stack([z.real, z.imag]);"
             "same = (y == z) | (isnan(y) & isnan(z)) | (abs(y - z) < 0.05);"
             "[sum(~same), any(isfinite(y[0])), any(~(abs(y) < 1e20))]",
             spoilt[_i].inputs, spoilt[_i].call, spoilt[_i].call);
    assert_gives(text, AG_LIST(double, 0, 1, 1));
    ck_assert_int_gt(transforms, 0);
}
END_TEST

START_TEST(defaults_that_take_the_fft_keep_a_nan_in_its_place)
{
    assert_gives(VECTORS "sum(isnan(scipy.signal.convolve(where(i == 5, nan, a), b)))",
                 AG_LIST(double, 30000));
    ck_assert_int_gt(transforms, 0);
    assert_gives(PICTURES "sum(isnan(convolve(where(i == 2505, nan, a), b)))",
                 AG_LIST(double, 130 * 110));
    ck_assert_int_gt(transforms, 0);
}
END_TEST

/* Row 1 is a million times larger than the others, and row 4 is NaN. */
START_TEST(each_signal_of_a_batch_comes_out_as_if_alone)
{
    static const char *const calls[][2] = {
        {"rfft(", ")"},
        {"irfft(", ", 20001)"},
        {"dct(", ")"},
        {"idct(", ")"},
        {"rfft(", ".T.copy(), axis=0).T"},
        {"rfft2(", ".reshape(-1, 3, 6667))"},
    };
    char text[400];
    snprintf(text, sizeof text,
             "calm = random((6, 20001), float32, seed=1) - 0.5;"
             "x = calm * float32([1, 1e6, 1, 1, nan, 1])[:, None]; y = %sx%s; z = %scalm%s;"
             "all((abs(y - z) < 1e-5 * max(abs(z))).reshape(6, -1), axis=1)",
             calls[_i][0], calls[_i][1], calls[_i][0], calls[_i][1]);
    assert_gives(text, AG_LIST(double, 1, 0, 1, 1, 0, 1));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("signals", &tests);
    tcase_add_checked_fixture(tests, open_device, close_device);
    tcase_add_test(tests, vectors_are_summed_directly_by_default);
    tcase_add_loop_test(tests, long_sums_do_not_drift, 0, 3);
    tcase_add_loop_test(tests, nonfinite_values_reach_only_their_own_sums, 0, ARRAY_LENGTH(spoilt));
    tcase_add_test(tests, defaults_that_take_the_fft_keep_a_nan_in_its_place);
    tcase_add_loop_test(tests, each_signal_of_a_batch_comes_out_as_if_alone, 0, 6);
    return suite;
}
