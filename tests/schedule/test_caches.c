/* A repeated text reuses its schedule, and must notice every change in what it is given. */
#include "tests/expr/fixture.h"

#include <math.h>

/* Enough to learn a call, and then to repeat it. */
enum { REPEATS = 3 };

static void assert_gives(const char *text, int arg_count, const ag_arg *args, int count,
                         const double *expected)
{
    for (int i = 0; i < REPEATS; i++) {
        ag_array *y = NULL;
        assert_ok(ag_eval(queue, text, arg_count, args, &y));
        assert_values(y, count, expected);
        ag_array_release(y);
    }
}

#define X(array) AG_ARRAY("x", array)

START_TEST(other_numbers_give_other_results)
{
    ag_array *x = array("int8([1, 100])");
    const char *text = "x * j + k";
    assert_gives(text, AG_ARGS(X(x), AG_INT("j", 1), AG_INT("k", 1)), VALUES(2, 101));
    assert_gives(text, AG_ARGS(X(x), AG_INT("j", 2), AG_INT("k", 1)), VALUES(3, -55));
    assert_gives(text, AG_ARGS(X(x), AG_INT("k", 2), AG_INT("j", 1)), VALUES(3, 102));
    assert_gives(text, AG_ARGS(X(x), AG_REAL("j", 2), AG_INT("k", 1)), VALUES(3, 201));
    assert_fails(ag_eval(queue, text, AG_ARGS(X(x), AG_INT("j", 200), AG_INT("k", 1)), &x),
                 AG_ERR_TYPE, "200");
    assert_gives("1 / (x * k)", AG_ARGS(X(x), AG_REAL("k", 0.0)), VALUES(INFINITY, INFINITY));
    assert_gives("1 / (x * k)", AG_ARGS(X(x), AG_REAL("k", -0.0)), VALUES(-INFINITY, -INFINITY));
    assert_gives("imag(x * k)", AG_ARGS(X(x), AG_COMPLEX("k", 1, 2)), VALUES(2, 200));
    assert_gives("imag(x * k)", AG_ARGS(X(x), AG_COMPLEX("k", 1, 3)), VALUES(3, 300));
}
END_TEST

START_TEST(numbers_may_change_the_work_itself)
{
    ag_array *x = array("[1, 2, 3]");
    assert_gives("roll(x, k)[k:] * k", AG_ARGS(X(x), AG_INT("k", 1)), VALUES(1, 2));
    assert_gives("roll(x, k)[k:] * k", AG_ARGS(X(x), AG_INT("k", 2)), VALUES(2));
    assert_gives("x * [k, 1, k]", AG_ARGS(X(x), AG_INT("k", 2)), VALUES(2, 2, 6));
    assert_gives("x * [k, 1, k]", AG_ARGS(X(x), AG_INT("k", 3)), VALUES(3, 2, 9));
    assert_gives("x * (e > 0)", AG_ARGS(X(x)), VALUES(1, 2, 3));
    assert_gives("x * (e > 0)", AG_ARGS(X(x), AG_INT("e", -1)), VALUES(0, 0, 0));
}
END_TEST

/* Equal constants share one scalar of the kernel, which these numbers must not. */
START_TEST(numbers_that_were_equal_may_differ)
{
    ag_array *x = array("[1.0]");
    const char *text = "(x + j) * 100 + (x + k) * 10 + (x + 2)";
    assert_gives(text, AG_ARGS(X(x), AG_INT("j", 2), AG_INT("k", 2)), VALUES(333));
    assert_gives(text, AG_ARGS(X(x), AG_INT("j", 3), AG_INT("k", 4)), VALUES(453));
    assert_gives("(x + 2) * (x + 2)", AG_ARGS(X(x)), VALUES(9));
    assert_gives("(x + 2) * (x + 3)", AG_ARGS(X(x)), VALUES(12));
}
END_TEST

START_TEST(other_arrays_and_layouts_give_other_results)
{
    ag_array *m = array("arange(9).reshape(3, 3)"), *repeated = NULL;
    ag_array *row = slice(m, AG_INDEX(AG_AT(1)));
    assert_ok(ag_broadcast_to(slice(row, AG_INDEX(AG_AT(1))), AG_SHAPE(3), &repeated));
    const char *text = "x[1:] + 10 * x[:-1]";
    assert_gives(text, AG_ARGS(X(slice(m, AG_INDEX(AG_AT(0))))), VALUES(1, 12));
    assert_gives(text, AG_ARGS(X(row)), VALUES(34, 45));
    assert_gives(text, AG_ARGS(X(slice(m, AG_INDEX(AG_ALL, AG_AT(0))))), VALUES(3, 36));
    assert_gives(text, AG_ARGS(X(slice(row, AG_INDEX(AG_RANGE(0, 2, 1))))), VALUES(34));
    assert_gives(text, AG_ARGS(X(keep(repeated))), VALUES(44, 44));
    assert_gives(text, AG_ARGS(X(array("[1, 2, 3]"))), VALUES(12, 23));
    assert_gives(text, AG_ARGS(X(array("[4, 5, 6]"))), VALUES(45, 56));
    assert_gives(text, AG_ARGS(X(array("[0.5, 1, 2]"))), VALUES(6, 12));
}
END_TEST

START_TEST(values_that_the_host_reads_are_read_each_time)
{
    ag_array *x = array("[10, 20, 30]"), *i = array("[0]"), *y = NULL;
    const char *const texts[] = {"x[int(i[0])]", "x[i]"};
    for (int k = 0; k < 3; k++) {
        assert_ok(ag_full(queue, AG_INT_VALUE(k), AG_I64, AG_SHAPE(1), &i));
        assert_gives(texts[_i], AG_ARGS(X(x), AG_ARRAY("i", i)), VALUES(10 * k + 10));
    }
    assert_ok(ag_full(queue, AG_INT_VALUE(3), AG_I64, AG_SHAPE(1), &i));
    ck_assert_int_ne(ag_eval(queue, texts[_i], AG_ARGS(X(x), AG_ARRAY("i", i)), &y), AG_OK);
}
END_TEST

/* Each argument and output is one of three runs, of which two overlap. They are views of two
 * arrays, or wrapped apart. Every choice is made twice, and held against the host. */
START_TEST(arguments_and_outputs_may_alias_in_any_way)
{
    enum { LENGTH = 4, RUNS = 3, TOTAL = 2 * LENGTH + 2 };
    static double memory[TOTAL];
    static const int starts[RUNS] = {0, 1, LENGTH + 1};
    double host[TOTAL];
    ag_array *halves[2], *runs[RUNS];
    for (int h = 0; h < 2; h++)
        halves[h] = _i ? wrap(memory + h * TOTAL / 2, TOTAL / 2) : array("zeros(5)");
    for (int r = 0; r < RUNS; r++)
        runs[r] = _i ? wrap(memory + starts[r], LENGTH)
                     : slice(halves[r / 2], AG_INDEX(AG_RANGE(r % 2, r % 2 + LENGTH, 1)));

    for (int round = 0; round < 2 * RUNS * RUNS * 4; round++) {
        int a = round % RUNS, b = round / RUNS % RUNS, choice = round / RUNS / RUNS % 4;
        int p = choice < 2 ? choice : 2, q = choice < 2 ? 2 : choice - 2;
        double wanted[TOTAL];
        for (int i = 0; i < TOTAL; i++)
            wanted[i] = host[i] = i * i + round;
        for (int i = 0; i < LENGTH; i++) {
            wanted[starts[p] + i] = host[starts[a] + i] - 2 * host[starts[b] + i];
            wanted[starts[q] + i] = host[starts[a] + LENGTH - 1 - i] + host[starts[b] + i];
        }
        for (int h = 0; h < 2; h++)
            assert_ok(ag_upload(queue, host + h * TOTAL / 2, sizeof host / 2, AG_F64,
                                AG_SHAPE(TOTAL / 2), &halves[h]));
        assert_ok(ag_eval_outputs(queue, "p = a - 2 * b; q = a[::-1] + b",
                                  AG_ARGS(AG_ARRAY("a", runs[a]), AG_ARRAY("b", runs[b])), NULL,
                                  AG_OUTPUTS(AG_OUTPUT("p", &runs[p]), AG_OUTPUT("q", &runs[q]))));
        for (int h = 0; h < 2; h++)
            assert_values(halves[h], TOTAL / 2, wanted + h * TOTAL / 2);
    }
}
END_TEST

START_TEST(an_output_may_be_new_given_or_skipped)
{
    ag_array *x = array("[1, 2]"), *narrow = array("zeros(2, int8)"), *wrong = array("zeros(3)");
    const char *text = "p = x * 100; q = -x";
    for (int i = 0; i < REPEATS; i++) {
        ag_array *made = NULL, *other = NULL;
        assert_ok(ag_eval_outputs(queue, text, AG_ARGS(X(x)), NULL,
                                  AG_OUTPUTS(AG_OUTPUT("p", &made), AG_OUTPUT("q", NULL))));
        assert_ok(ag_eval_outputs(queue, text, AG_ARGS(X(x)), NULL,
                                  AG_OUTPUTS(AG_OUTPUT("q", &other), AG_OUTPUT("p", NULL))));
        assert_values(keep(made), VALUES(100, 200));
        assert_values(keep(other), VALUES(-1, -2));
        assert_ok(ag_eval_outputs(queue, text, AG_ARGS(X(x)), NULL,
                                  AG_OUTPUTS(AG_OUTPUT("p", &narrow), AG_OUTPUT("q", NULL))));
        assert_values(narrow, VALUES(100, -56));
        assert_fails(ag_eval_outputs(queue, text, AG_ARGS(X(x)), NULL,
                                     AG_OUTPUTS(AG_OUTPUT("p", &wrong), AG_OUTPUT("q", NULL))),
                     AG_ERR_SHAPE, "(3,)");
    }
}
END_TEST

START_TEST(memory_stops_moving_once_its_address_is_known)
{
    ag_array *x = array("arange(8.0)");
    void *memory = NULL;
    for (int i = 1; i <= 2 * REPEATS; i++) {
        if (i == REPEATS + 1)
            assert_ok(ag_array_get_native(x, &memory, NULL));
        assert_ok(ag_eval(queue, "roll(x, -1)", AG_ARGS(X(x)), &x));
        ck_assert(!memory || *(double *)memory == i);
    }
}
END_TEST

static double draw(const char *text, int stream)
{
    ag_array *y = NULL;
    double value;
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_INT("i", stream)), &y));
    assert_ok(ag_download(y, &value, sizeof value));
    ag_array_release(y);
    return value;
}

START_TEST(a_repeated_call_draws_what_a_new_one_would)
{
    const char *unseeded = "random(0); sum(random(4)) - random()";
    const char *seeded = "sum(random(4, seed=i + 1, stream=i)) + integers(1 << 30, seed=i)";
    double drawn[2 * REPEATS];
    assert_ok(ag_queue_seed(queue, 5));
    for (int i = 0; i < 2 * REPEATS; i++) {
        drawn[i] = i < REPEATS ? draw(unseeded, 0) : draw(seeded, i);
        for (int earlier = 0; earlier < i; earlier++)
            ck_assert(drawn[i] != drawn[earlier]);
    }
    assert_ok(ag_queue_seed(queue, 5));
    for (int i = 0; i < 2 * REPEATS; i++) {
        assert_ok(ag_queue_trim(queue)); /* so that no call is repeated */
        ck_assert(drawn[i] == (i < REPEATS ? draw(unseeded, 0) : draw(seeded, i)));
    }
    assert_fails(ag_eval(queue, seeded, AG_ARGS(AG_INT("i", -1)), &(ag_array *){0}),
                 AG_ERR_ARGUMENT, "from 0");
    ck_assert(draw("random() - random()", 0) != 0);
}
END_TEST

START_TEST(schedules_come_back_after_a_trim_or_an_eviction)
{
    ag_array *x = array("[1.0, 3]");
    const char *text = "t = x - mean(x); t / max(t) * n + sum(ones(n))";
    for (int round = 0; round < 2; round++) {
        for (int n = 1; n < 700; n++)
            assert_gives(text, AG_ARGS(X(x), AG_INT("n", n)), VALUES(0, 2 * n));
        assert_gives(text, AG_ARGS(X(x), AG_INT("n", 1)), VALUES(0, 2));
        assert_ok(ag_queue_trim(queue));
    }
}
END_TEST

enum { UPLOAD, DENSE_CALL, REPEATED_TEXT, ASSIGNMENT, TRANSFER, KNOWN_ADDRESS, WAYS_TO_WRITE };

/* Makes the last of two indices `last`. */
static void write_indices(int way, ag_array *i, void *memory, int64_t last)
{
    int64_t values[] = {0, last};
    ag_array *given = NULL, *zeros = array("[0, 0]");
    assert_ok(ag_upload(queue, values, sizeof values, AG_I64, AG_SHAPE(2), &given));
    keep(given);
    if (way == UPLOAD)
        assert_ok(ag_upload(queue, values, sizeof values, AG_I64, AG_SHAPE(2), &i));
    else if (way == DENSE_CALL)
        assert_ok(ag_add(given, zeros, &i));
    else if (way == REPEATED_TEXT)
        assert_ok(ag_eval(queue, "x * 1", AG_ARGS(X(given)), &i));
    else if (way == ASSIGNMENT)
        assert_ok(ag_eval_outputs(queue, "i[1] = x[1]", AG_ARGS(X(given), AG_ARRAY("i", i)), NULL,
                                  AG_OUTPUTS(AG_OUTPUT("i", &i))));
    else if (memory)
        memcpy(memory, values, sizeof values);
    else
        assert_ok(ag_to_queue(given, queue, &i));
}

START_TEST(indices_are_checked_again_once_they_may_have_changed)
{
    ag_array *x = array("[10, 20, 30]"), *i = array("[0, 0]"), *y = NULL;
    void *memory = NULL;
    if (_i == KNOWN_ADDRESS)
        assert_ok(ag_array_get_native(i, &memory, NULL));
    for (int round = 0; round < REPEATS; round++) {
        write_indices(_i, i, memory, 2);
        assert_gives("x[i]", AG_ARGS(X(x), AG_ARRAY("i", i)), VALUES(10, 30));
        write_indices(_i, i, memory, 3);
        assert_fails(ag_eval(queue, "x[i]", AG_ARGS(X(x), AG_ARRAY("i", i)), &y), AG_ERR_INDEX,
                     "index 3");
    }
}
END_TEST

START_TEST(a_check_of_indices_holds_for_all_of_them_and_no_shorter_axis)
{
    ag_array *x = array("[10, 20, 30]"), *i = array("[0, 2]"), *y = NULL;
    assert_gives("x[:1][i[:1]]", AG_ARGS(X(x), AG_ARRAY("i", i)), VALUES(10));
    assert_fails(ag_eval(queue, "x[:1][i]", AG_ARGS(X(x), AG_ARRAY("i", i)), &y), AG_ERR_INDEX,
                 "index 2");
    assert_gives("x[i]", AG_ARGS(X(x), AG_ARRAY("i", i)), VALUES(10, 30));
    forget_steps();
    assert_gives("x[i] * 2", AG_ARGS(X(x), AG_ARRAY("i", i)), VALUES(20, 60));
    ck_assert_msg(strstr(steps.text, "gathered") && !strstr(steps.text, "less"), "%s", steps.text);
    assert_fails(ag_eval(queue, "x[:2][i]", AG_ARGS(X(x), AG_ARRAY("i", i)), &y), AG_ERR_INDEX,
                 "index 2");
    assert_fails(ag_eval(queue, "i[1] = 3; x[i]", AG_ARGS(X(x), AG_ARRAY("i", i)), &y),
                 AG_ERR_INDEX, "index 3");
}
END_TEST

static void make_deferred(void)
{
    queue_options.deferred = true;
}

Suite *test_suite(void)
{
    TCase *cases[] = {NULL, tcase_create("deferred")};
    Suite *suite = suite_with_fixture("caches", &cases[0]);
    tcase_set_timeout(cases[1], 300);
    tcase_add_checked_fixture(cases[1], make_deferred, NULL);
    tcase_add_checked_fixture(cases[1], set_up, tear_down);
    suite_add_tcase(suite, cases[1]);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        TCase *tests = cases[i];
        tcase_add_test(tests, other_numbers_give_other_results);
        tcase_add_test(tests, numbers_may_change_the_work_itself);
        tcase_add_test(tests, numbers_that_were_equal_may_differ);
        tcase_add_test(tests, other_arrays_and_layouts_give_other_results);
        tcase_add_loop_test(tests, values_that_the_host_reads_are_read_each_time, 0, 2);
        tcase_add_loop_test(tests, arguments_and_outputs_may_alias_in_any_way, 0, 2);
        tcase_add_test(tests, an_output_may_be_new_given_or_skipped);
        tcase_add_test(tests, memory_stops_moving_once_its_address_is_known);
        tcase_add_loop_test(tests, indices_are_checked_again_once_they_may_have_changed, 0,
                            WAYS_TO_WRITE);
        tcase_add_test(tests, a_check_of_indices_holds_for_all_of_them_and_no_shorter_axis);
        tcase_add_test(tests, a_repeated_call_draws_what_a_new_one_would);
        tcase_add_test(tests, schedules_come_back_after_a_trim_or_an_eviction);
    }
    return suite;
}
