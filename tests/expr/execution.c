/* How many kernels and how much memory a text takes, and the cache of parsed texts. */
#include "fixture.h"

#include <pthread.h>

/* Runs the text on a vector `a`, with an empty pool, and gives the number of buffers it needed. */
static uint64_t buffers_for(const char *text, ag_array **out)
{
    ag_array *a = array("linspace(1, 2, 4096, dtype=float32)");
    assert_ok(ag_queue_trim(queue));
    uint64_t before = usage().device_allocations;
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("a", a), AG_INT("two", 2)), out));
    return usage().device_allocations - before;
}

static int times_run(const char *operation)
{
    int count = 0;
    for (const char *at = steps.text; (at = strstr(at, operation)); at++)
        count++;
    return count;
}

static const char *const single_kernels[] = {
    "exp(-a*a) * sin(a) + 0.5*a",
    "where(a > 1.5, a, -a).astype(int8).clip(0, 1)",
    "t = exp(sin(cos(a))); u = t * t; u + t + t.size",
    "a[1:] - a[:-1]",
    "m = a.reshape(64, 64); m + m.T",
    "sum((a - a[::-1])**2)",
    "argmax(abs(a - 1.5))",
    "mean(round(a, 2))",
    "unused = a + 1; a",
};

START_TEST(a_run_is_one_kernel_without_temporaries)
{
    ag_array *y = NULL;
    ck_assert_uint_eq(buffers_for(single_kernels[_i], &y), 1);
    ck_assert_int_eq(steps.count, 1);
    ck_assert_uint_eq(buffers_for(single_kernels[_i], &y), 0);
    ck_assert_int_eq(steps.count, 1);
    keep(y);
}
END_TEST

START_TEST(the_last_call_writes_into_the_output)
{
    ag_array *y = array("empty((64, 64), float32)");
    ck_assert_uint_eq(buffers_for("m = a.reshape(64, 64); y = m @ m", &y), 0);
    ck_assert_int_eq(steps.count, 1);
}
END_TEST

START_TEST(the_cast_for_a_transform_joins_the_run_before_it)
{
    ag_array *y = array("empty(4096, complex64)");
    buffers_for("fft(a * a)", &y);
    ck_assert_int_eq(steps.count, 2);
}
END_TEST

/* One transform needs its result, and whatever scratch memory the back end takes. */
START_TEST(temporaries_are_dropped_early)
{
    ag_array *one = NULL, *two = NULL, *many = NULL;
    char *text = repeat_around(20, "", "x = a", "; x = fft(fft(x) * a)");
    uint64_t most = buffers_for("fft(a)", &one) + 1;
    ck_assert_uint_le(buffers_for("fft(fft(a) * a)", &two), most);
    ck_assert_uint_le(buffers_for(text, &many), most);
    keep(one);
    keep(two);
    keep(many);
    free(text);
}
END_TEST

START_TEST(a_split_run_holds_few_temporaries)
{
    char *text = repeat_around(10000, "", "a", " + a");
    ag_array *y = NULL;
    ck_assert_uint_le(buffers_for(text, &y), 2);
    ck_assert_int_gt(steps.count, 10);
    keep(y);
    free(text);
}
END_TEST

START_TEST(a_costly_shared_value_is_computed_once)
{
    ag_array *y = array("empty(4096, float32)");
    buffers_for("t = exp(sin(a) * log(a)); t * 2 / sum(t)", &y);
    ck_assert_int_eq(times_run("exp"), 1);
    buffers_for("t = a * a; t / sum(t)", &y);
    ck_assert_uint_lt(usage().bytes_pooled, 4096 * sizeof(float)); /* a cheap one is not stored */
}
END_TEST

START_TEST(only_a_literal_exponent_is_simplified)
{
    ag_array *y = array("empty(4096, float32)");
    buffers_for("a**2 + a**(1/2) + a**-1 + power(a, 1)", &y);
    ck_assert_int_eq(times_run("power"), 0);
    ck_assert_int_eq(times_run("square") + times_run("sqrt") + times_run("reciprocal"), 3);
    buffers_for("a**two + a**(two - 1) + a**3", &y);
    ck_assert_int_eq(times_run("power"), 3);
}
END_TEST

static bool sums_rightly(ag_queue *own, int n, int k)
{
    char text[32];
    snprintf(text, sizeof text, "k + %d", n);
    ag_array *y = NULL;
    int64_t got = -1;
    bool ran = ag_eval(own, text, AG_ARGS(AG_INT("k", k)), &y) == AG_OK &&
               ag_download(y, &got, sizeof got) == AG_OK;
    ag_array_release(y);
    return ran && got == n + k;
}

/* More texts than the cache holds, so that scripts are evicted while others run them. */
static void *evaluate_many(void *own)
{
    for (int i = 0; i < 4000; i++)
        if (!sums_rightly(own, i % 3 ? i : i % 10, i))
            return NULL;
    return own;
}

START_TEST(threads_share_the_cache)
{
    pthread_t threads[4];
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, evaluate_many, open_queue("cpu")), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++) {
        void *own;
        pthread_join(threads[i], &own);
        ck_assert_ptr_nonnull(own);
        ag_queue_release(own);
    }
}
END_TEST

START_TEST(large_texts_push_each_other_out_of_the_cache)
{
    for (int i = 0; i < 24; i++) {
        int count = 10000 + i % 12;
        char *text = repeat_around(count, "1+", "0", "");
        assert_values(array(text), AG_LIST(double, count));
        free(text);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("execution", &tests);
    tcase_add_loop_test(tests, a_run_is_one_kernel_without_temporaries, 0,
                        ARRAY_LENGTH(single_kernels));
    tcase_add_test(tests, the_last_call_writes_into_the_output);
    tcase_add_test(tests, the_cast_for_a_transform_joins_the_run_before_it);
    tcase_add_test(tests, temporaries_are_dropped_early);
    tcase_add_test(tests, a_split_run_holds_few_temporaries);
    tcase_add_test(tests, a_costly_shared_value_is_computed_once);
    tcase_add_test(tests, only_a_literal_exponent_is_simplified);
    tcase_add_test(tests, threads_share_the_cache);
    tcase_add_test(tests, large_texts_push_each_other_out_of_the_cache);
    return suite;
}
