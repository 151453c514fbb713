/* Transforms that are large enough for the tuned kernel, against the CPU's in double precision. */
#include "tests/portable/common.h"

#include <anygpu/jobs.h>
#include <math.h>
#include <stdlib.h>

enum { LEAST_TUNED_VALUES = 1 << 19 };

/* `a` has the shape (as many rows as it takes, length, inner), without an inner of 1. */
static const struct {
    const char *text;
    ag_dtype dtype;
    int64_t length, inner;
} cases[] = {
    {"dct(a)", AG_F32, 17 * 21, 1},              /* odd, with a large butterfly */
    {"dst(a, norm='ortho')", AG_F32, 74, 1},     /* pairs through a convolution */
    {"dct(a, 3)", AG_F32, 8, 1},                 /* staged on both sides */
    {"dst(a, 3, axis=1)", AG_F32, 37, 5},        /* odd, convolved and across */
    {"dst(a, 4)", AG_F32, 75, 1},                /* odd, with staged stores */
    {"dst(a, 1)", AG_F64, 179, 1},               /* an extension */
    {"dct(a)", AG_F32, 1 << 15, 1},              /* two passes */
    {"rfft(a)", AG_F32, 6, 1},                   /* no middle bin */
    {"rfft(a[:, 1:257])", AG_F32, 257, 1},       /* rows with gaps, and misaligned */
    {"ifft(a)", AG_C64, 8191, 1},                /* a convolution that turns in its second pass */
    {"ifft(fft(a) * a[1])", AG_C64, 3 << 13, 1}, /* and a filter that does */
};

static ag_array *upload(ag_queue *queue, int which, const void *data, int64_t rows)
{
    const int64_t shape[] = {rows, cases[which].length, cases[which].inner};
    ag_array *a = NULL;
    assert_ok(ag_upload(queue, data,
                        rows * shape[1] * shape[2] * ag_type(cases[which].dtype)->bytes,
                        cases[which].dtype, shape[2] > 1 ? 3 : 2, shape, &a));
    return a;
}

/* Releases `a`. */
static ag_array *applied(const char *text, ag_array *a)
{
    ag_array *result = NULL;
    assert_ok(ag_eval(ag_array_queue(a), text, AG_ARGS(AG_ARRAY("a", a)), &result));
    ag_array_release(a);
    return result;
}

/* The largest error, over the root mean square of what is expected. */
static double worst_error(const ag_array *result, const ag_array *expected)
{
    void *got = download_all(result), *wanted = download_all(expected);
    int64_t count = ag_array_size(expected);
    ck_assert_int_eq(ag_array_size(result), count);
    double worst = 0, power = 0;
    for (int64_t i = 0; i < count; i++) {
        exact value = element_value(ag_array_dtype(expected), wanted, i);
        double error =
            cabs((double complex)(element_value(ag_array_dtype(result), got, i) - value));
        worst = error > worst || isnan(error) ? error : worst;
        power += (double)creall(value * conjl(value));
    }
    free(got);
    free(wanted);
    return worst / sqrt(power / (double)count);
}

START_TEST(it_agrees_with_the_cpu)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_FFT), *cpu = open_queue("cpu");
    ck_assert_ptr_ne(ag_queue_device(queue), ag_queue_device(cpu));
    ag_dtype dtype = cases[_i].dtype;
    int64_t row = cases[_i].length * cases[_i].inner,
            rows = (LEAST_TUNED_VALUES + LEAST_TUNED_VALUES / 64) / row + 1;
    void *data = random_elements(dtype, rows * row);

    ag_array *result = applied(cases[_i].text, upload(queue, _i, data, rows));
    const char *widen = dtype == AG_C64 ? "a.astype(complex128)" : "a.astype(float64)";
    ag_array *expected = applied(cases[_i].text, applied(widen, upload(cpu, _i, data, rows)));
    double epsilons = worst_error(result, expected) / (dtype == AG_F64 ? 0x1p-52 : 0x1p-23);
    ck_assert_msg(epsilons <= 3 * (1 + log2((double)cases[_i].length)),
                  "%s of length %ld is wrong by %g epsilons", cases[_i].text,
                  (long)cases[_i].length, epsilons);

    free(data);
    ag_array_release(result);
    ag_array_release(expected);
    ag_queue_release(queue);
    ag_queue_release(cpu);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("tuned transforms", &tests);
    tcase_add_loop_test(tests, it_agrees_with_the_cpu, 0, ARRAY_LENGTH(cases));
    return suite;
}
