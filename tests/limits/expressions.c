/* Each limit of a text is met, passed by one, and passed by far. */
#include "sizes.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_BYTES = 1 << 20 };

#if defined(__OPTIMIZE__) && !IS_SANITIZED
enum { STACK_BYTES = 128 << 10 };
#else
enum { STACK_BYTES = 1 << 20 };
#endif

typedef struct run {
    ag_queue *queue;
    char *text;
    ag_array *result;
    char message[256];
} run;

static void *evaluate_run(void *data)
{
    run *r = data;
    if (ag_eval(r->queue, r->text, 0, NULL, &r->result) != AG_OK)
        snprintf(r->message, sizeof r->message, "%.200s", ag_error_message());
    return NULL;
}

/* On a thread with a small stack. With `mebibytes`, it may allocate no more. */
static run run_pattern(pattern p, int count, int mebibytes)
{
    run r = {.queue = open_queue("cpu"), .text = pattern_text(p, count)};
    if (mebibytes)
        allow_mebibytes(mebibytes);
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    ck_assert_int_eq(pthread_attr_setstacksize(&small, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &small, evaluate_run, &r), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    free(r.text);
    ag_queue_release(r.queue);
    return r;
}

static void assert_gives(pattern p, int count, double expected)
{
    run r = run_pattern(p, count, 0);
    ck_assert_msg(r.result, "%s", r.message);
    assert_values(r.result, 1, &expected);
    ag_array_release(r.result);
}

static void assert_refused(pattern p, int count, int mebibytes, const char *words)
{
    run r = run_pattern(p, count, mebibytes);
    ck_assert_msg(!r.result && strstr(r.message, words), "\"%s\" lacks \"%s\"", r.message, words);
}

#define DEEP "nested more than 200 deep"
#define ITEMS "at most 1048576 items"

static const struct {
    pattern text;
    int most, value; /* the count at the limit, and what it gives */
    const char *words;
    int mebibytes; /* that a refusal may take */
} limits[] = {
    {{" ", "7", ""}, TEXT_BYTES - 1, 7, "at most 1048576 bytes", 1},
    {{"(", "7", ")"}, 200, 7, DEEP, 2},
    {{"-", "7", ""}, 200, 7, DEEP, 2},
    {{"1**", "7", ""}, 200, 1, DEEP, 2},
    {{"abs(", "7", ")"}, 200, 7, DEEP, 2},
    {{"sum(a=", "7", ")"}, 200, 7, DEEP, 2},
    {{"[0][", "0", "]"}, 200, 0, DEEP, 2},
    {{"0<0|0^1&1<<0+0*(", "1", ")"}, 200, 1, DEEP, 2},
    {{"(7).clip(0, max=", "7", ")"}, 200, 7, DEEP, 2},
    {{"7;", "", ""}, 10000, 7, "at most 10000 statements and names", 6},
    {{"a#=#;", "a0+a9998", ""}, 9999, 9998, "at most 10000 statements and names", 6},
    {{"[", "7", "]"}, 8, 7, "at most 8 axes", 2},
    {{"", "a = 7", "; a = a, 7; len(a)"}, 32, 2, "at most 32 deep", 2},
    {{"", "a = 7", "; a = a, a; len(a)"}, 19, 2, ITEMS, 2},
    {{"", "a = 7,", "; a = a + a; len(a)"}, 19, 1 << 19, ITEMS, 64},
    {{"", "a = 1", "; a = a * 2; a > 0"}, 125, 1, "126 bits", 2},
};

START_TEST(a_text_at_a_limit_runs_on_a_small_stack)
{
    assert_gives(limits[_i].text, limits[_i].most, limits[_i].value);
}
END_TEST

START_TEST(a_text_past_a_limit_is_refused_in_little_memory)
{
    int row = _i / 2, count = _i % 2 ? limits[row].most * 2 : limits[row].most + 1;
    assert_refused(limits[row].text, count, limits[row].mebibytes, limits[row].words);
}
END_TEST

START_TEST(nesting_as_deep_as_a_text_can_hold_is_refused)
{
    assert_refused((pattern){"[(-", "", ""}, TEXT_BYTES / 3, 3, DEEP);
}
END_TEST

START_TEST(copies_of_a_large_tuple_count_together)
{
    char *tuple = pattern_text((pattern){"", "a = 7,", "; a = a + a"}, 16);
    assert_refused((pattern){"", tuple, "; a[:]"}, 9000, 64, ITEMS);
    free(tuple);
}
END_TEST

/* At these lengths, work that grew with the square would be billions of steps. */
static const struct {
    pattern text;
    int count;
    double value;
} long_texts[] = {
    {{"1+", "0", ""}, TEXT_BYTES / 2 - 1, TEXT_BYTES / 2.0 - 1},
    {{"", "x = arange(1, 2); x", "+x"}, 50000, 50001},
    {{"", "x = arange(1, 2); x", ".real.conj()"}, 20000, 1},
    {{"", "x = arange(1, 2); 0", "+x[:]*#"}, 10000, 10000 * 9999 / 2.0},
    {{"", "x = arange(1.0, 2)", "; x = (x + x) / 2"}, 9999, 1},
    {{"", "x = arange(5000)", "; x[#] += 1; x[0]"}, 4999, 1},
    {{"", "x = arange(9)", "; x[1:] = x[:-1] + 1; x[0] = x[1]; x[0]"}, 3333, 3333},
    {{"", "x = arange(9)", "; x = roll(x, 1); x[0]"}, 4999, 5},
    {{"", "x = arange(9)", "; x = pad(x[1:-1], 1, 'reflect'); x[0]"}, 4999, 2},
    {{"", "x = arange(9)", "; x = concatenate([x[1:], x[:1]]); x[0]"}, 4999, 4},
    {{"", "x = arange(6)", "; x = roll(x.reshape(2, 3).T.ravel(), 6); x[1]"}, 4996, 1},
    {{"", "x = arange(1, 4) % 3", "; x = take(x, x, mode='clip'); x[0]"}, 4999, 2},
    {{"", "x = ones((2, 2))", "; x = mean(x[:, None] + x, axis=2) / 2; x[0, 0]"}, 4999, 1},
    {{"", "x = arange(1.0, 2)", "; x = cumsum(x) + sum(x[:, None] * zeros(99))"}, 9999, 1},
};

START_TEST(a_long_flat_text_runs_on_a_small_stack)
{
    assert_gives(long_texts[_i].text, long_texts[_i].count, long_texts[_i].value);
}
END_TEST

/* Each name is an old value of x, which the next assignment must not spoil. */
START_TEST(very_many_versions_of_an_array_may_be_live)
{
    enum { COUNT = 4000 };
    char *versions =
        pattern_text((pattern){"", "x = zeros(4)", "; x[1] += 1; a# = x.copy()"}, COUNT);
    char *sum = pattern_text((pattern){"", "; 0", " + a#[1]"}, COUNT);
    assert_gives((pattern){versions, sum, ""}, 1, COUNT * (COUNT + 1) / 2.0);
    free(versions);
    free(sum);
}
END_TEST

static void assert_list_gives(const char *before, const char *item, int count, double expected)
{
    char *items = pattern_text((pattern){item, "", ""}, count);
    assert_gives((pattern){before, items, "))"}, 1, expected);
    free(items);
}

START_TEST(a_list_may_fill_the_text)
{
    assert_list_gives("sum((", "1,", TEXT_BYTES / 2 - 4, TEXT_BYTES / 2.0 - 4);
}
END_TEST

START_TEST(very_many_arrays_may_be_live)
{
    assert_list_gives("x = arange(2); sum((", "sum(x),", 100000, 100000);
}
END_TEST

START_TEST(a_text_may_have_far_more_operands_than_a_kernel)
{
    enum { COUNT = 1000 };
    static char names[COUNT][16];
    static ag_arg args[COUNT];
    ag_queue *queue = open_queue("cpu");
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "a%d", i);
        args[i] = (ag_arg){names[i], evaluate(queue, names[i] + 1), NULL};
    }
    char *text = pattern_text((pattern){"a# + ", "0", ""}, COUNT);
    ag_array *sum = NULL;
    assert_ok(ag_eval(queue, text, COUNT, args, &sum));
    assert_values(sum, AG_LIST(double, COUNT *(COUNT - 1) / 2.0));
    ag_array_release(sum);
    for (int i = 0; i < COUNT; i++)
        ag_array_release((ag_array *)args[i].array);
    ag_queue_release(queue);
    free(text);
}
END_TEST

START_TEST(a_name_may_be_as_long_as_the_text_allows)
{
    assert_gives((pattern){"n", " = 7; ", "n"}, TEXT_BYTES / 2 - 3, 7);
    assert_refused((pattern){"n", "", ""}, TEXT_BYTES, 3, "is not defined");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("limits of expressions", &tests);
    tcase_add_loop_test(tests, a_text_at_a_limit_runs_on_a_small_stack, 0, ARRAY_LENGTH(limits));
    tcase_add_loop_test(tests, a_text_past_a_limit_is_refused_in_little_memory, 0,
                        2 * ARRAY_LENGTH(limits));
    tcase_add_test(tests, nesting_as_deep_as_a_text_can_hold_is_refused);
    tcase_add_test(tests, copies_of_a_large_tuple_count_together);
    tcase_add_loop_test(tests, a_long_flat_text_runs_on_a_small_stack, 0, ARRAY_LENGTH(long_texts));
    tcase_add_test(tests, very_many_versions_of_an_array_may_be_live);
    tcase_add_test(tests, a_list_may_fill_the_text);
    tcase_add_test(tests, very_many_arrays_may_be_live);
    tcase_add_test(tests, a_text_may_have_far_more_operands_than_a_kernel);
    tcase_add_test(tests, a_name_may_be_as_long_as_the_text_allows);
    return suite;
}
