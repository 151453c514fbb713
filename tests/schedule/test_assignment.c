/* Assignment in text, with the values that NumPy gives. tests/expr/errors.c has its errors. */
#include "tests/expr/fixture.h"

/* What each leaves in x, which begins as 1 to 6. */
static const struct {
    const char *text;
    double x[6];
} cases[] = {
    {"x[0] = 0", {0, 2, 3, 4, 5, 6}},
    {"x[...] = 7", {7, 7, 7, 7, 7, 7}},
    {"x[3:3] = 7", {1, 2, 3, 4, 5, 6}},
    {"x[1:-1:2] = [8, 9]", {1, 8, 3, 9, 5, 6}},
    {"x[:2] = [[[8, 9]]]", {8, 9, 3, 4, 5, 6}},
    {"x[argmax(x)] = 0", {1, 2, 3, 4, 5, 0}},
    {"x[1:] = x[:-1]", {1, 1, 2, 3, 4, 5}},
    {"x[:-1] = x[1:]", {2, 3, 4, 5, 6, 6}},
    {"x[::-1] = x", {6, 5, 4, 3, 2, 1}},
    {"x[1:] += x[:-1]", {1, 3, 5, 7, 9, 11}},
    {"x[1:-1] = x[2:] + x[:-2]; x[0] = x[1]", {4, 4, 6, 8, 10, 6}},
    {"x -= x[0]", {0, 1, 2, 3, 4, 5}},
    {"x /= x[1:2]", {0.5, 1, 1.5, 2, 2.5, 3}},
    {"x[1:] -= mean(x[1:])", {1, -2, -1, 0, 1, 2}},
    {"x[2:] = cumsum(x[:4])", {1, 2, 1, 3, 6, 10}},
    {"x[:3] = x[[2, 0, 1]]", {3, 1, 2, 4, 5, 6}},
    {"x **= 2; x //= 2; x %= 5; x *= 3", {0, 6, 12, 9, 6, 9}},
    {"i = int8(x); i <<= 2; i |= 1; i ^= 4; i &= 15; i >>= 1; x[:] = i", {0, 6, 4, 2, 0, 6}},
    {"i = int8(x); i[:] = x * -0.75; x[:] = i", {0, -1, -2, -3, -3, -4}},
    {"m = x[:4].reshape(2, 2); m @= m", {7, 10, 15, 22, 5, 6}},
    {"m = x[:4].reshape(2, 2); m[:] = m.T", {1, 3, 2, 4, 5, 6}},
    {"x.reshape(2, 3)[:, 1] = 0", {1, 0, 3, 4, 0, 6}},
    {"x.reshape(2, 3).T[1:][0] = [8, 9]", {1, 8, 3, 4, 9, 6}},
    {"x[0], x[1] = x[1], x[0]", {2, 1, 3, 4, 5, 6}},
    {"x[:3], x[3:] = x[3:], x[:3]", {4, 5, 6, 4, 5, 6}},
    {"k, x[k] = 2, 0", {1, 2, 0, 4, 5, 6}},

    /* Names and views share memory; copies, results and single elements do not. */
    {"y = x; y += 1", {2, 3, 4, 5, 6, 7}},
    {"y = x; y = y + 1; y[0] = 9", {1, 2, 3, 4, 5, 6}},
    {"y = x[::2]; y *= 2", {2, 2, 6, 4, 10, 6}},
    {"y = x[:2]; x[0] = 9; x[4:] = y", {9, 2, 3, 4, 9, 2}},
    {"y = x.copy(); y[0] = 9", {1, 2, 3, 4, 5, 6}},
    {"y = +x; y[0] = 9; y = x.astype(float64); y[1] = 9; y = roll(x, 0); y[2] = 9",
     {1, 2, 3, 4, 5, 6}},
    {"y = x.flatten(); y[0] = 9; y = x.ravel(); y[1] = 9", {1, 9, 3, 4, 5, 6}},
    {"y = x * 2; z = x * 2; y[0] = 0; x[:] = z", {2, 4, 6, 8, 10, 12}},
    {"y = x * 2; x[0] = 9; x[1:] = y[:-1]", {9, 2, 4, 6, 8, 10}},
    {"y = zeros(3); z = zeros(3); y += 1; x[:3] = y; x[3:] = z", {1, 1, 1, 0, 0, 0}},
    {"s = x[0]; t = s; s += 5; x[1] = s; x[2] = t", {1, 6, 1, 4, 5, 6}},
    {"k = 1; k += 2; x[k] = k", {1, 2, 3, 3, 5, 6}},
};

enum { OWN, STRIDED, WRAPPED, LAYOUTS };

static ag_array *make_x(int layout)
{
    static double data[] = {1, 2, 3, 4, 5, 6};
    if (layout == STRIDED)
        return slice(array("[0.0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]"), AG_INDEX(AG_RANGE(1, 12, 2)));
    return layout == WRAPPED ? wrap(data, 6) : array("arange(1.0, 7)");
}

START_TEST(an_argument_changes_only_as_an_output)
{
    ag_array *x = make_x(_i % LAYOUTS), *y = NULL;
    const char *text = cases[_i / LAYOUTS].text;
    const double *wanted = cases[_i / LAYOUTS].x;
    assert_ok(ag_eval_outputs(queue, text, AG_ARGS(AG_ARRAY("x", x)), NULL,
                              AG_OUTPUTS(AG_OUTPUT("x", &y))));
    assert_values(keep(y), 6, wanted);
    assert_values(x, VALUES(1, 2, 3, 4, 5, 6));
    assert_ok(ag_eval_outputs(queue, text, AG_ARGS(AG_ARRAY("x", x)), NULL,
                              AG_OUTPUTS(AG_OUTPUT("x", &x))));
    assert_values(x, 6, wanted);
}
END_TEST

START_TEST(the_value_of_an_assignment_is_the_whole_array)
{
    assert_values(array("u = zeros(3); u[1:][0] = 5"), VALUES(0, 5, 0));
    assert_values(array("u = ones(2); u += 2"), VALUES(3, 3));
}
END_TEST

START_TEST(an_update_evaluates_its_subscript_once)
{
    char *text = repeat_around(50, "", "n = zeros(8)", "; n[integers(8)] += 1; sum(n)");
    assert_values(array(text), VALUES(50));
    free(text);
}
END_TEST

START_TEST(each_argument_has_its_own_values)
{
    ag_array *x = array("[1, 2]"), *y = NULL;
    assert_ok(ag_eval(queue, "a[0] = 9; a + b", AG_ARGS(AG_ARRAY("a", x), AG_ARRAY("b", x)), &y));
    assert_values(keep(y), VALUES(10, 4));
}
END_TEST

START_TEST(a_text_that_fails_assigns_nothing)
{
    ag_array *x = make_x(_i);
    assert_fails(ag_eval(queue, "x[0] = 9; k = int(x[0]); x[k] = 0", AG_ARGS(AG_ARRAY("x", x)), &x),
                 AG_ERR_SHAPE, "9");
    assert_values(x, VALUES(1, 2, 3, 4, 5, 6));
}
END_TEST

START_TEST(a_number_fills_a_given_output)
{
    ag_array *whole = array("arange(4, dtype=uint8)"), *flags = array("zeros(2, bool)");
    ag_array *odd = slice(whole, AG_INDEX(AG_RANGE(1, 4, 2))),
             *reals = array("ones((2, 1), float16)");
    assert_ok(ag_eval(queue, "k + 1", AG_ARGS(AG_INT("k", 254)), &odd));
    assert_values(whole, VALUES(0, 255, 2, 255));
    assert_ok(ag_eval(queue, "1 / 4", 0, NULL, &reals));
    assert_values(reals, VALUES(0.25, 0.25));
    assert_ok(ag_eval(queue, "True", 0, NULL, &flags));
    assert_values(flags, VALUES(1, 1));

    assert_fails(ag_eval(queue, "k + 1", AG_ARGS(AG_INT("k", 255)), &odd), AG_ERR_TYPE, "256");
    assert_fails(ag_eval(queue, "0.5", 0, NULL, &odd), AG_ERR_TYPE, "uint8");
    assert_fails(ag_eval(queue, "1j", 0, NULL, &reals), AG_ERR_TYPE, "float16");
    assert_fails(ag_eval(queue, "[1]", 0, NULL, &reals), AG_ERR_SHAPE, "(2, 1)");
    assert_values(whole, VALUES(0, 255, 2, 255));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("assignment", &tests);
    tcase_add_loop_test(tests, an_argument_changes_only_as_an_output, 0,
                        LAYOUTS * ARRAY_LENGTH(cases));
    tcase_add_test(tests, the_value_of_an_assignment_is_the_whole_array);
    tcase_add_test(tests, an_update_evaluates_its_subscript_once);
    tcase_add_test(tests, each_argument_has_its_own_values);
    tcase_add_loop_test(tests, a_text_that_fails_assigns_nothing, 0, LAYOUTS);
    tcase_add_test(tests, a_number_fills_a_given_output);
    return suite;
}
