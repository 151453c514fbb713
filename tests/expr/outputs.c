/* Where results go, and what stays as it was. */
#include "fixture.h"

#define EVAL(text, args, ...) ag_eval_outputs(queue, text, args, NULL, AG_OUTPUTS(__VA_ARGS__))

static const char *const borrowed[] = {"a", "a.T.T", "+a", "a.real", "asarray(a)", "b = a; b[:]"};

START_TEST(a_result_never_shares_an_argument)
{
    ag_array *a = array("[1.0, 2.0]"), *y = NULL;
    assert_ok(ag_eval(queue, borrowed[_i], AG_ARGS(AG_ARRAY("a", a)), &y));
    assert_ok(ag_eval(queue, "[0, 0]", 0, NULL, &a));
    assert_values(keep(y), VALUES(1, 2));
}
END_TEST

START_TEST(a_view_is_delivered_contiguous)
{
    ag_array *y = array("arange(6).reshape(2, 3).T");
    ck_assert_int_eq(ag_array_strides(y)[0], 2);
    ck_assert_int_eq(ag_array_strides(y)[1], 1);
    assert_values(y, VALUES(0, 3, 1, 4, 2, 5));
}
END_TEST

START_TEST(a_reshaped_result_is_not_copied_again)
{
    ag_array *a = array("[[1, 2], [3, 4]]"), *sums = NULL, *flat = NULL;
    assert_ok(ag_eval(queue, "sum(a, 0)[None]", AG_ARGS(AG_ARRAY("a", a)), &sums));
    assert_ok(ag_eval(queue, "a.T.ravel()", AG_ARGS(AG_ARRAY("a", a)), &flat));
    ck_assert_int_eq(steps.count, 2);
    assert_values(keep(sums), VALUES(4, 6));
    assert_values(keep(flat), VALUES(1, 3, 2, 4));
}
END_TEST

START_TEST(named_outputs_are_the_last_bindings)
{
    ag_array *s = NULL, *t = NULL, *last = NULL;
    assert_ok(EVAL("s = 0; s, t = sum(a), a * 2; u = 1; t + s",
                   AG_ARGS(AG_ARRAY("a", array("[1, 2]"))), AG_OUTPUT("t", &t),
                   AG_OUTPUT(NULL, &last), AG_OUTPUT("u", NULL), AG_OUTPUT("s", &s)));
    assert_values(keep(s), VALUES(3));
    assert_values(keep(t), VALUES(2, 4));
    assert_values(keep(last), VALUES(5, 7));
}
END_TEST

START_TEST(computed_outputs_are_not_copied_and_share_nothing)
{
    ag_array *p = NULL, *q = NULL;
    assert_ok(EVAL("p = a @ a; q = p[0]", AG_ARGS(AG_ARRAY("a", array("[[2.0]]"))),
                   AG_OUTPUT("p", &p), AG_OUTPUT("q", &q)));
    ck_assert_int_eq(steps.count, 2); /* the product, and one copy */
    assert_ok(ag_eval(queue, "[[0]]", 0, NULL, &p));
    assert_values(keep(p), VALUES(0));
    assert_values(keep(q), VALUES(4));
}
END_TEST

START_TEST(outputs_see_the_arguments_as_they_were)
{
    ag_array *a = array("[1, 2]"), *b = array("[10, 20]"), *c = array("[0, 0]");
    assert_ok(EVAL("c = a + b; a, b = b, a[::-1] * 2", AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("b", b)),
                   AG_OUTPUT("a", &a), AG_OUTPUT("b", &b), AG_OUTPUT("c", &c)));
    assert_values(a, VALUES(10, 20));
    assert_values(b, VALUES(4, 2));
    assert_values(c, VALUES(11, 22));
}
END_TEST

START_TEST(a_failure_leaves_every_output)
{
    ag_array *a = array("[1, 2]"), *wrong = array("[7, 8, 9]"), *made = NULL;
    assert_fails(EVAL("p = a + 1; q = p * p; r = q", AG_ARGS(AG_ARRAY("a", a)), AG_OUTPUT("p", &a),
                      AG_OUTPUT("q", &made), AG_OUTPUT("r", &wrong)),
                 AG_ERR_SHAPE, "column 27");
    assert_fails(EVAL("p = roll(a, 1); p @ [1]", AG_ARGS(AG_ARRAY("a", a)), AG_OUTPUT("p", &a)),
                 AG_ERR_SHAPE, "column 19");
    assert_fails(ag_eval(queue, "a / 2", AG_ARGS(AG_ARRAY("a", a)), &a), AG_ERR_TYPE, "column 3");
    ck_assert_ptr_null(made);
    assert_values(a, VALUES(1, 2));
    assert_values(wrong, VALUES(7, 8, 9));
}
END_TEST

START_TEST(bad_outputs_are_refused)
{
    ag_array *y = NULL;
    assert_fails(EVAL("b = a", AG_ARGS(AG_INT("a", 1)), AG_OUTPUT("a", &y)), AG_ERR_ARGUMENT,
                 "`a` is not a name that the text binds");
    assert_fails(EVAL("a", AG_ARGS(AG_INT("a", 1)), AG_OUTPUT("", &y)), AG_ERR_ARGUMENT,
                 "not a name");
    assert_fails(EVAL("b = a", AG_ARGS(AG_INT("a", 1)), AG_OUTPUT("b", &y), AG_OUTPUT(NULL, &y)),
                 AG_ERR_ARGUMENT, "same place");
    assert_fails(ag_eval_outputs(queue, "1", 0, NULL, NULL, 1, NULL), AG_ERR_ARGUMENT, "`outputs`");
    ck_assert_ptr_null(y);
}
END_TEST

START_TEST(there_may_be_many_outputs)
{
    ag_array *results[20] = {NULL};
    ag_output outputs[ARRAY_LENGTH(results)];
    for (size_t i = 0; i < ARRAY_LENGTH(results); i++)
        outputs[i] = (ag_output){i % 2 ? "a" : NULL, &results[i]};
    assert_ok(ag_eval_outputs(queue, "a = 1; 0", 0, NULL, NULL, ARRAY_LENGTH(outputs), outputs));
    for (size_t i = 0; i < ARRAY_LENGTH(results); i++)
        assert_values(keep(results[i]), VALUES(i % 2));
}
END_TEST

START_TEST(gemm_changes_c_only_as_the_output)
{
    ag_array *a = array("[[2.0]]"), *c = array("[[10.0]]"), *y = NULL;
    const char *text = "gemm(a, a, c, beta=1)";
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("c", c)), &y));
    assert_values(keep(y), VALUES(14));
    assert_values(c, VALUES(10));

    steps.count = 0;
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("c", c)), &c));
    ck_assert_int_eq(steps.count, 1);
    assert_values(c, VALUES(14));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("outputs", &tests);
    tcase_add_loop_test(tests, a_result_never_shares_an_argument, 0, ARRAY_LENGTH(borrowed));
    tcase_add_test(tests, a_view_is_delivered_contiguous);
    tcase_add_test(tests, a_reshaped_result_is_not_copied_again);
    tcase_add_test(tests, named_outputs_are_the_last_bindings);
    tcase_add_test(tests, computed_outputs_are_not_copied_and_share_nothing);
    tcase_add_test(tests, outputs_see_the_arguments_as_they_were);
    tcase_add_test(tests, a_failure_leaves_every_output);
    tcase_add_test(tests, bad_outputs_are_refused);
    tcase_add_test(tests, there_may_be_many_outputs);
    tcase_add_test(tests, gemm_changes_c_only_as_the_output);
    return suite;
}
