/* The portable FFT against FFTW's long double transform. */
#include "common.h"

#include <anygpu/jobs.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

/* The signal has the shape (outer, rows, length, inner). Rows are transformed if there are several.
 */
typedef struct fft_case {
    ag_fft_kind kind;
    ag_dtype dtype;
    int64_t outer, rows, length, inner;
} fft_case;

static int64_t count_at(const fft_case *c, int64_t length)
{
    return c->outer * c->rows * length * c->inner;
}

/* Where the element at `index`, of an array with this pitch, lies in the whole signal. */
static int64_t place_in_signal(const fft_case *c, int64_t index, int64_t pitch)
{
    return index / (pitch * c->inner) * c->length * c->inner + index % (pitch * c->inner);
}

static void transform_exactly(const fft_case *c, exact *signal)
{
    int64_t row = c->length * c->inner;
    const fftwl_iodim64 axes[] = {{c->rows, row, row}, {c->length, c->inner, c->inner}};
    const fftwl_iodim64 batch[] = {{c->outer, c->rows * row, c->rows * row}, {c->inner, 1, 1}};
    int sign =
        c->kind == AG_FFT_BACKWARD || c->kind == AG_FFT_TO_REAL ? FFTW_BACKWARD : FFTW_FORWARD;
    fftwl_plan plan = fftwl_plan_guru64_dft(2, axes, 2, batch, signal, signal, sign, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

/* A backward real transform is the real part of a complex one, in which a bin also counts for its
 * missing opposite. */
static exact *expect(const fft_case *c, ag_dtype dtype, const void *input, int64_t pitch)
{
    exact *signal = allocate(count_at(c, c->length), sizeof *signal);
    for (int64_t i = 0; i < count_at(c, pitch); i++) {
        bool doubled = c->kind == AG_FFT_TO_REAL && 2 * (i / c->inner % pitch) % c->length != 0;
        signal[place_in_signal(c, i, pitch)] = element_value(dtype, input, i) * (doubled ? 2 : 1);
    }
    transform_exactly(c, signal);
    long double scale = 1 / sqrtl((long double)c->rows * (long double)c->length);
    for (int64_t i = 0; i < count_at(c, c->length); i++)
        signal[i] = (c->kind == AG_FFT_TO_REAL ? creall(signal[i]) : signal[i]) * scale;
    return signal;
}

static long double squared(exact z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

/* Rounding errors add up like a random walk over the stages. The inputs, and so the outputs, are of
 * about unit size: a single wrong value shows among any number. */
static void compare(const fft_case *c, const ag_array *result, const exact *expected)
{
    void *got = download_all(result);
    ag_dtype dtype = ag_array_dtype(result);
    int64_t pitch = ag_array_shape(result)[2], count = count_at(c, pitch);
    ck_assert_int_eq(pitch, c->kind == AG_FFT_FROM_REAL ? c->length / 2 + 1 : c->length);
    long double error = 0;
    for (int64_t i = 0; i < count; i++)
        error += squared(element_value(dtype, got, i) - expected[place_in_signal(c, i, pitch)]);
    double epsilons = (double)sqrtl(error / count) / (c->dtype == AG_C64 ? 0x1p-23 : 0x1p-52);
    ck_assert_msg(epsilons <= 0.6 * sqrt(log2((double)(c->rows * c->length)) + 2),
                  "kind %d, %s, shape (%ld, %ld, %ld, %ld): the RMS error is %.3g epsilons",
                  c->kind, ag_type(c->dtype)->name, c->outer, c->rows, c->length, c->inner,
                  epsilons);
    free(got);
}

static void check_transform(ag_queue *queue, fft_case c, bool in_place)
{
    static ag_status (*const functions[])(const ag_array *, const ag_fft_options *, ag_array **) = {
        [AG_FFT_FORWARD] = ag_fftn,
        [AG_FFT_BACKWARD] = ag_ifftn,
        [AG_FFT_FROM_REAL] = ag_rfftn,
        [AG_FFT_TO_REAL] = ag_irfftn,
    };
    ag_dtype dtype = c.kind != AG_FFT_FROM_REAL ? c.dtype : c.dtype == AG_C64 ? AG_F32 : AG_F64;
    int64_t pitch = c.kind == AG_FFT_TO_REAL ? c.length / 2 + 1 : c.length;
    size_t bytes = count_at(&c, pitch) * ag_type(dtype)->bytes;
    void *input = random_elements(dtype, count_at(&c, pitch));
    ag_array *x = NULL;
    assert_ok(ag_upload(queue, input, bytes, dtype, AG_SHAPE(c.outer, c.rows, pitch, c.inner), &x));

    const int axes[] = {1, 2}, skip = c.rows == 1;
    const int64_t lengths[] = {c.rows, c.length};
    ag_fft_options options = {sizeof options, axes + skip, 2 - skip,
                              lengths + skip, 2 - skip,    AG_NORM_ORTHO};
    ag_array *result = in_place ? ag_array_retain(x) : NULL;
    assert_ok(functions[c.kind](x, &options, &result));
    exact *expected = expect(&c, dtype, input, pitch);
    compare(&c, result, expected);

    void *after = download_all(x);
    ck_assert_msg(in_place || memcmp(after, input, bytes) == 0, "the input changed");
    free(after);
    free(expected);
    free(input);
    ag_array_release(result);
    ag_array_release(x);
}

/* Loop tests run for each kind, in each precision. */
enum { VARIANTS = 8 };

static void check_variant(ag_queue *queue, int variant, const int64_t shape[4])
{
    fft_case c = {variant % 4, variant < 4 ? AG_C64 : AG_C128, shape[0], shape[1], shape[2],
                  shape[3]};
    check_transform(queue, c, c.kind == AG_FFT_BACKWARD);
}

START_TEST(every_short_length)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_FFT);
    for (int64_t length = 1; length <= 300; length++) {
        check_variant(queue, _i, (int64_t[]){5, 1, length, 1});
        check_variant(queue, _i, (int64_t[]){2, 1, length, 2 + length % 7});
    }
    ag_queue_release(queue);
}
END_TEST

/* Around the sizes of tiles, in up to three passes, with large primes, and on two axes. */
static const int64_t longer_shapes[][4] = {
    {3, 1, 1009, 1},  {3, 1, 1024, 1},  {2, 1, 2018, 3},  {3, 1, 2048, 1},  {1, 1, 2187, 2},
    {5, 1, 4096, 1},  {1, 1, 4099, 1},  {1, 1, 8192, 5},  {1, 1, 8232, 1},  {1, 1, 30030, 1},
    {1, 1, 28561, 1}, {1, 1, 65537, 1}, {1, 1, 90000, 1}, {1, 1, 40028, 1}, {1, 1, 512, 67},
    {700, 1, 2, 1},   {300, 1, 7, 3},   {2, 12, 20, 1},   {1, 17, 19, 3},   {1, 4500, 6, 1},
};

START_TEST(longer_signals)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_FFT);
    for (size_t i = 0; i < ARRAY_LENGTH(longer_shapes); i++)
        check_variant(queue, _i, longer_shapes[i]);
    ag_queue_release(queue);
}
END_TEST

/* Large enough for the tuned kernel, where the device has one: each way that it loads, exchanges
 * and stores. */
static const fft_case large_cases[] = {
    {AG_FFT_FORWARD, AG_C64, 513, 1, 1024, 1},   {AG_FFT_BACKWARD, AG_C64, 65, 1, 8192, 1},
    {AG_FFT_BACKWARD, AG_C64, 44001, 1, 12, 1},  {AG_FFT_BACKWARD, AG_C64, 3, 1, 8, 22001},
    {AG_FFT_FORWARD, AG_C128, 1, 1, 540540, 1},  {AG_FFT_FROM_REAL, AG_C64, 3, 384, 512, 1},
    {AG_FFT_TO_REAL, AG_C128, 1801, 1, 100, 3},  {AG_FFT_FROM_REAL, AG_C64, 5300, 1, 101, 1},
    {AG_FFT_BACKWARD, AG_C64, 1, 1, 1 << 19, 1}, {AG_FFT_BACKWARD, AG_C64, 701, 1, 149, 6},
};

START_TEST(large_jobs)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_FFT);
    check_transform(queue, large_cases[_i], large_cases[_i].kind == AG_FFT_BACKWARD);
    ag_queue_release(queue);
}
END_TEST

static uint64_t bytes_in_use(ag_queue *queue)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    return usage.bytes_in_use;
}

START_TEST(plans_are_capped_and_trimmed)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_FFT);
    uint64_t when_full = 0;
    for (int64_t length = 1000; length > 600; length--) {
        check_variant(queue, 0, (int64_t[]){1, 1, length, 1});
        if (length == 800)
            when_full = bytes_in_use(queue);
    }
    ck_assert_uint_gt(when_full, 0);
    ck_assert_uint_le(bytes_in_use(queue), when_full);
    assert_ok(ag_queue_trim(queue));
    ck_assert_uint_eq(bytes_in_use(queue), 0);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("portable FFT", &tests);
    tcase_add_checked_fixture(tests, NULL, fftwl_cleanup);
    tcase_add_loop_test(tests, every_short_length, 0, VARIANTS);
    tcase_add_loop_test(tests, longer_signals, 0, VARIANTS);
    tcase_add_loop_test(tests, large_jobs, 0, ARRAY_LENGTH(large_cases));
    tcase_add_test(tests, plans_are_capped_and_trimmed);
    return suite;
}
