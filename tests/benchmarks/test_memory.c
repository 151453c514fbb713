/* What calls take from the device, in every domain. ANYGPU_TEST_DEVICE names the device. */
#include "tests/support/support.h"

#include <stdlib.h>

enum { SMALL = 20000, LARGE = 10 * SMALL };

/* Of the float32 vector `a`, whose length is a multiple of 20,000. */
static const char *const jobs[] = {
    "sum(a.reshape(-1, 100), axis=0) + var(a)",
    "m = a.reshape(-1, 100); m @ m[:100]",
    "m = a.reshape(-1, 4, 4); m @ m",
    "inv(a.reshape(-1, 4, 4), info=True)[0]",
    "solve(a[:10000].reshape(100, 100), a.reshape(100, -1))",
    "qr(a.reshape(-1, 40))[0]",
    "svd(a.reshape(-1, 40), full_matrices=False)[0]",
    "eigh(a.reshape(-1, 5, 5))[1]",
    "fft(a)",
    "fft2(a.reshape(100, -1))",
    "dct(a.reshape(-1, 100))",
    "m = complex64(a.reshape(-1, 100)); ifft(fft(m) * m[0])",
    "cumsum(a)",
    "cumsum(a.reshape(-1, 2), axis=0)",
    "sort(a)",
    "argsort(a)",
    "quantile(a, 0.25)",
    "searchsorted(a[:1], a)",
    "take(a, int64(100 * a))",
    "bincount(int64(100 * a), a)",
    "standard_normal(a.shape, float32)",
    "irfft(rfft(a[1:]))",
    "convolve(a, a[:3000], method='auto')",
};

/* The last jobs pad their transforms, at worst to the next power of two. */
enum { FIRST_PADDED_JOB = ARRAY_LENGTH(jobs) - 2 };

/* With the bytes of the result, for each element of `a`. */
static const struct {
    const char *text;
    uint64_t bytes;
} fused[] = {
    {"exp(-a*a)*sin(a[::-1]) + 0.5*a", 4},
    {"t = a + 1; where(t > 1.5, t * t, zeros_like(t))", 4},
    {"m = a.reshape(100, -1); float16(m.T * m[:, 0])", 2},
    {"sum((a - a[::-1])**2)", 0},
};

static ag_queue *open_tested_queue(void)
{
    const char *selector = getenv("ANYGPU_TEST_DEVICE");
    return open_queue(selector ? selector : "cpu");
}

static ag_queue_info usage_of(ag_queue *queue)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    return usage;
}

static ag_array *random_vector(ag_queue *queue, int64_t length)
{
    ag_array *a = NULL;
    assert_ok(ag_random_uniform(queue, AG_F32, AG_SHAPE(length), NULL, &a));
    return a;
}

static void run(const char *text, const ag_array *a)
{
    ag_array *result = NULL;
    assert_ok(ag_eval(ag_array_queue(a), text, AG_ARGS(AG_ARRAY("a", a)), &result));
    ag_array_release(result);
}

/* The pool keeps all that a call frees, so what it has gained is no less than the call's peak. */
static uint64_t bytes_taken(ag_queue *queue, const char *text, int64_t length)
{
    ag_array *a = random_vector(queue, length);
    assert_ok(ag_queue_trim(queue));
    uint64_t before = usage_of(queue).bytes_in_use;
    run(text, a);
    ag_queue_info after = usage_of(queue);
    ag_array_release(a);
    return after.bytes_in_use + after.bytes_pooled - before;
}

START_TEST(a_fused_expression_takes_its_result_alone)
{
    /* The pool rounds up by a sixteenth at most, and a reduction has partial results. */
    ag_queue *queue = open_tested_queue();
    uint64_t result = fused[_i].bytes * LARGE, taken = bytes_taken(queue, fused[_i].text, LARGE);
    ck_assert_uint_ge(taken, result);
    ck_assert_uint_le(taken, result + LARGE / 4);
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_loop_allocates_only_on_its_first_pass)
{
    ag_queue *queue = open_tested_queue();
    ag_array *a = random_vector(queue, SMALL);
    uint64_t before = usage_of(queue).device_allocations;
    run(jobs[_i], a);
    ag_queue_info first = usage_of(queue);
    ck_assert_uint_gt(first.device_allocations, before);
    for (int pass = 0; pass < 2; pass++)
        run(jobs[_i], a);
    ag_queue_info last = usage_of(queue);
    ck_assert_msg(last.device_allocations == first.device_allocations, "%s allocates", jobs[_i]);
    ck_assert_msg(last.bytes_in_use == first.bytes_in_use, "%s leaks", jobs[_i]);
    ag_array_release(a);
    ag_queue_release(queue);
}
END_TEST

START_TEST(memory_grows_no_faster_than_the_job)
{
    ag_queue *queue = open_tested_queue();
    uint64_t small = bytes_taken(queue, jobs[_i], SMALL);
    uint64_t large = bytes_taken(queue, jobs[_i], LARGE);
    uint64_t rounding = _i >= FIRST_PADDED_JOB ? small : small / 16;
    ck_assert_msg(large <= 10 * (small + rounding), "%s takes %lu bytes, and then %lu", jobs[_i],
                  small, large);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("memory", &tests);
    tcase_add_loop_test(tests, a_fused_expression_takes_its_result_alone, 0, ARRAY_LENGTH(fused));
    tcase_add_loop_test(tests, a_loop_allocates_only_on_its_first_pass, 0, ARRAY_LENGTH(jobs));
    tcase_add_loop_test(tests, memory_grows_no_faster_than_the_job, 0, ARRAY_LENGTH(jobs));
    return suite;
}
