/* What text does not reach of indexing and statistics: the C forms, wrapped memory and replays. */
#include "fixture.h"

/* The result of a call whose last parameter is `out`. */
#define MADE(function, ...)                                                                        \
    __extension__({                                                                                \
        ag_array *made = NULL;                                                                     \
        assert_ok(function(__VA_ARGS__, &made));                                                   \
        keep(made);                                                                                \
    })

START_TEST(subscripts_mix_arrays_and_slices)
{
    ag_array *x = array("arange(12).reshape(3, 4)"), *rows = array("[2, 0]");
    const ag_subscript tail = AG_BY_INDEX(AG_RANGE(2, AG_OPEN, 1));
    assert_values(MADE(ag_getitem, x, AG_SUBSCRIPT(AG_BY(rows), tail), NULL), VALUES(10, 11, 2, 3));
    assert_ok(ag_put_along_axis(x, array("[[0], [1], [2]]"), array("-1"), NULL));
    ag_array *mask = MADE(ag_isin, x, array("[-1, 99]"));
    assert_values(MADE(ag_argwhere, mask, NULL), VALUES(0, 0, 1, 1, 2, 2));
    assert_ok(ag_setitem(x, AG_SUBSCRIPT(AG_BY(mask)), array("[7, 8, 9]"), NULL));
    assert_values(
        MADE(ag_einsum, "ii->i", AG_ARRAYS(slice(x, AG_INDEX(AG_ALL, AG_RANGE(0, 3, 1))))),
        VALUES(7, 8, 9));
}
END_TEST

START_TEST(a_scatter_reaches_wrapped_memory)
{
    double data[] = {1, 2, 3, 4};
    assert_ok(ag_setitem(wrap(data + 1, 3), AG_SUBSCRIPT(AG_BY(array("[2, 0, 2]"))), array("10.0"),
                         AG_OPTIONS(ag_subscript_options, .update = AG_UPDATE_ADD)));
    assert_ok(ag_queue_wait(queue));
    ck_assert(data[0] == 1 && data[1] == 12 && data[2] == 3 && data[3] == 24);
}
END_TEST

START_TEST(a_text_that_assigns_checks_its_indices_until_they_pass)
{
    ag_array *x = array("zeros(3)"), *i = array("[0, 2]");
    for (int pass = 0; pass < 3; pass++) {
        forget_steps();
        assert_ok(
            ag_eval(queue, "add.at(x, i, x[:2])", AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("i", i)), &x));
        ck_assert_int_eq(strstr(steps.text, "less") != NULL, pass == 0);
    }
    assert_ok(ag_eval(queue, "i + 1", AG_ARGS(AG_ARRAY("i", i)), &i));
    assert_fails(
        ag_eval(queue, "add.at(x, i, x[:2])", AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("i", i)), &x),
        AG_ERR_INDEX, "index 3");
}
END_TEST

START_TEST(statistics_have_numpys_defaults)
{
    ag_array *x = array("[[1, 2], [3, 6], [5, 10]]");
    assert_values(MADE(ag_cov, x, AG_OPTIONS(ag_cov_options, .by_columns = true)),
                  VALUES(4, 8, 8, 16));
    assert_values(MADE(ag_corrcoef, array("[[1, 3, 5], [4, 2, 0]]"), NULL), VALUES(1, -1, -1, 1));
    assert_values(MADE(ag_isclose, array("[1, 1.1]"), array("1 + 1e-6"), NULL), VALUES(1, 0));
    assert_values(MADE(ag_allclose, x, x, NULL), VALUES(1));
    assert_values(MADE(ag_cummin, array("[3, 4, 1, 2]"), 0), VALUES(3, 3, 1, 1));
    ag_array *order = MADE(ag_random_permutation, queue, 3, NULL);
    assert_values(MADE(ag_sort, order, NULL), VALUES(0, 1, 2));
}
END_TEST

static const struct {
    const char *text;
    double expected[4];
} replayed[] = {
    {"extract(x > 1, x, size=4, fill_value=-1)", {3, 2, 3, -1}},
    {"unique(x, size=4)", {0, 2, 3, 0}},
    {"repeat(x, x, size=4)", {3, 3, 3, 2}},
    {"histogram(x, 4, (0, 4))[0]", {1, 0, 1, 2}},
    {"y = x * 0; add.at(y, x, x, mode='clip'); y", {0, 0, 2, 6}},
    {"x[x > 2] = 1; x", {1, 0, 2, 1}},
};

START_TEST(a_replay_sees_new_data)
{
    ag_array *x = array("[0, 0, 0, 0]"), *y = array("[9, 9, 9, 9]");
    ag_recording *recording = NULL;
    assert_ok(ag_record_begin(queue));
    assert_fails(ag_eval(queue, "x[x > 0]", AG_ARGS(AG_ARRAY("x", x)), &y), AG_ERR_UNSUPPORTED,
                 "`size`");
    assert_ok(ag_eval(queue, replayed[_i].text, AG_ARGS(AG_ARRAY("x", x)), &y));
    assert_ok(ag_record_end(queue, &recording));
    assert_ok(ag_replay(recording, 1));
    assert_ok(ag_eval(queue, "[3, 0, 2, 3]", 0, NULL, &x));
    assert_ok(ag_replay(recording, 2));
    assert_values(y, 4, replayed[_i].expected);
    ag_recording_release(recording);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("indexing", &tests);
    tcase_add_test(tests, subscripts_mix_arrays_and_slices);
    tcase_add_test(tests, a_scatter_reaches_wrapped_memory);
    tcase_add_test(tests, a_text_that_assigns_checks_its_indices_until_they_pass);
    tcase_add_test(tests, statistics_have_numpys_defaults);
    tcase_add_loop_test(tests, a_replay_sees_new_data, 0, ARRAY_LENGTH(replayed));
    return suite;
}
