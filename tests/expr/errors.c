/* Every error names its cause, and points at its place. */
#include "fixture.h"

/* `$` marks the column, and is no part of the text. x has the shape (2, 3). */
static const struct {
    const char *text;
    ag_status status;
    const char *words;
} cases[] = {
    {"$", AG_ERR_SYNTAX, "expected an expression"},
    {"x +$", AG_ERR_SYNTAX, "expected a value, but the text ends"},
    {"x $x", AG_ERR_SYNTAX, "expected an operator"},
    {"x$)", AG_ERR_SYNTAX, "not `)`"},
    {"sin$(x", AG_ERR_SYNTAX, "never closed"},
    {"[1, 2$)", AG_ERR_SYNTAX, "`,` or `]`"},
    {"x[$]", AG_ERR_SYNTAX, "expected a value"},
    {"x + $'abc", AG_ERR_SYNTAX, "never closed"},
    {"x $? 1", AG_ERR_SYNTAX, "`?` has no meaning"},
    {"x $\xc3\x97 2", AG_ERR_SYNTAX, "ASCII"},
    {"$2x", AG_ERR_SYNTAX, "a product needs `*`"},
    {"2$(x)", AG_ERR_SYNTAX, "a product needs `*`"},
    {"$1__0", AG_ERR_SYNTAX, "not a number"},
    {"$0x", AG_ERR_SYNTAX, "not a number"},
    {"$017", AG_ERR_SYNTAX, "0o17"},
    {"$1000000000000000000000000000000000000000", AG_ERR_SYNTAX, "write it as a float"},
    {"0 < x $< 1", AG_ERR_SYNTAX, "(a < b) & (b < c)"},
    {"x > 0 & x $< 1", AG_ERR_SYNTAX, "with the brackets"},
    {"x $and x", AG_ERR_SYNTAX, "logical_and"},
    {"(x $|| x)", AG_ERR_SYNTAX, "logical_or"},
    {"$not x", AG_ERR_SYNTAX, "logical_not"},
    {"x $if x else 1", AG_ERR_SYNTAX, "where(condition, a, b)"},
    {"$True = 1", AG_ERR_SYNTAX, "only names and subscripts"},
    {"$1 = x", AG_ERR_SYNTAX, "only names and subscripts"},
    {"$x.T = 1", AG_ERR_SYNTAX, "only names and subscripts"},
    {"$sin(x) = 1", AG_ERR_SYNTAX, "only names and subscripts"},
    {"$x + 1 = 2", AG_ERR_SYNTAX, "to compare, write `==`"},
    {"a = b $= x", AG_ERR_SYNTAX, "one `=` a statement"},
    {"$a, b += x", AG_ERR_SYNTAX, "only names and subscripts"},
    {"x[0] =$", AG_ERR_SYNTAX, "expected a value"},
    {"np.$sine(x)", AG_ERR_SYNTAX, "no function `sine`"},
    {"np.$x", AG_ERR_SYNTAX, "no constant `x`"},
    {"x.$sum", AG_ERR_SYNTAX, "add ()"},
    {"x.$shape()", AG_ERR_SYNTAX, "leave out the ()"},
    {"x.$sin()", AG_ERR_SYNTAX, "use the function"},
    {"sin(x, $x)", AG_ERR_SYNTAX, "sin(x) takes no more"},
    {"$arctan2(x)", AG_ERR_SYNTAX, "needs a value for `x2`"},
    {"sum(x, $dim=0)", AG_ERR_SYNTAX, "sum(a, axis, dtype, keepdims=) has no parameter `dim`"},
    {"var(x, ddof=1, $correction=1)", AG_ERR_SYNTAX, "already has a value"},
    {"sum(axis=0, $x)", AG_ERR_SYNTAX, "cannot follow"},

    {"x + $y", AG_ERR_ARGUMENT, "`y` is not defined"},
    {"$sin + 1", AG_ERR_ARGUMENT, "or call it"},
    {"x $+ x.T", AG_ERR_SHAPE, "(3, 2)"},
    {"1 + x $@ x", AG_ERR_SHAPE, "(2, 3)"},
    {"x $& x", AG_ERR_TYPE, "float64"},
    {"x.$reshape(4, 2)", AG_ERR_SHAPE, "(4, 2)"},
    {"$sum(x, axis=2)", AG_ERR_AXIS, "axis 2"},
    {"$sum(x, axis=2**40)", AG_ERR_SHAPE, "`axis` is out of range"},
    {"$sum(x, axis=0.5)", AG_ERR_ARGUMENT, "`axis` must be an integer, not a float"},
    {"$fft(x, norm='unit')", AG_ERR_ARGUMENT, "'backward', 'ortho' or 'forward', not 'unit'"},
    {"x.$astype('f16')", AG_ERR_ARGUMENT, "not 'f16'"},
    {"$zeros(None)", AG_ERR_ARGUMENT, "`shape` must be an integer, not None"},
    {"$zeros((1, 1, 1, 1, 1, 1, 1, 1, 1))", AG_ERR_SHAPE, "at most 8 axes"},
    {"$squeeze(x, 0)", AG_ERR_SHAPE, "not 1 long"},
    {"$roll(x, (1, 2, 3), (0, 1))", AG_ERR_SHAPE, "3 shifts"},
    {"$gemm(x, x.T, beta=1)", AG_ERR_ARGUMENT, "needs a `c`"},
    {"x$[2]", AG_ERR_SHAPE, "2"},
    {"x$[::0]", AG_ERR_ARGUMENT, "step"},
    {"x$[[0.5]]", AG_ERR_TYPE, "needs integers"},
    {"x$[4 / 2]", AG_ERR_ARGUMENT, "not a float"},
    {"x.shape$[2]", AG_ERR_SHAPE, "tuple of length 2"},
    {"x.shape $* 2", AG_ERR_TYPE, "[list]"},
    {"$[[1, 2], [3]]", AG_ERR_SHAPE, "differ in length"},
    {"$a, b, c = x", AG_ERR_SHAPE, "length 2 into 3 names"},
    {"$x, x", AG_ERR_ARGUMENT, "not one result"},
    {"x.$dtype", AG_ERR_ARGUMENT, "not a dtype"},
    {"x $+ 'a'", AG_ERR_ARGUMENT, "not a string"},
    {"x * (1 $/ 0)", AG_ERR_ARGUMENT, "divided by zero"},
    {"1 $<< -1", AG_ERR_ARGUMENT, "negative count"},
    {"9 $** 999", AG_ERR_ARGUMENT, "126 bits"},
    {"arange(2) $+ 2**64", AG_ERR_ARGUMENT, "64 bits"},
    {"1j $< 2", AG_ERR_TYPE, "complex"},
    {"$int(nan)", AG_ERR_ARGUMENT, "cannot be made an integer"},

    {"$y[0] = 1", AG_ERR_ARGUMENT, "`y` is not defined"},
    {"$y += 1", AG_ERR_ARGUMENT, "`y` is not defined"},
    {"x$[2] = 1", AG_ERR_SHAPE, "2"},
    {"x$[0] = [1, 2]", AG_ERR_SHAPE, "(2,)"},
    {"x$[0] += x", AG_ERR_SHAPE, "(2, 3)"},
    {"x$[0] = 1j * x[1]", AG_ERR_TYPE, "complex128"},
    {"x$[0] = 'a'", AG_ERR_ARGUMENT, "not a string"},
    {"x$[[0, 99]] = 1", AG_ERR_INDEX, "index 99"},
    {"x.shape$[0] = 1", AG_ERR_TYPE, "a tuple"},
    {"i = int8(x); i$[0] = 300", AG_ERR_TYPE, "300"},
    {"i = int8(x); i $/= 2", AG_ERR_TYPE, "astype"},
    {"b = broadcast_to(x, (2, 2, 3)); b$[:] = 1", AG_ERR_ARGUMENT, "Assign to a copy"},
    {"sliding_window_view(x[0], 2)$[0] = 1", AG_ERR_ARGUMENT, "Assign to a copy"},
    {"z = x * 1j; z.imag$[0] = 1", AG_ERR_ARGUMENT, "imaginary part"},
};

START_TEST(errors_name_cause_and_column)
{
    const char *marked = cases[_i].text;
    int before = (int)strcspn(marked, "$");
    char text[100], place[40];
    snprintf(text, sizeof text, "%.*s%s", before, marked, marked + before + 1);
    snprintf(place, sizeof place, "line 1, column %d: ", before + 1);

    ag_array *x = array("ones((2, 3))"), *y = NULL;
    ag_status status = ag_eval(queue, text, AG_ARGS(AG_ARRAY("x", x)), &y);
    char *message = strdup(ag_error_message());
    message[strcspn(message, "\n")] = '\0';
    ck_assert_msg(status == cases[_i].status && strstr(message, place) == message &&
                      strstr(message + strlen(place), cases[_i].words),
                  "%s gave status %d and \"%s\"", marked, status, message);
    ck_assert_ptr_null(y);
    free(message);
}
END_TEST

START_TEST(the_caret_stands_under_the_place)
{
    assert_fails(ag_eval(queue, "a = 1 # \xc3\xa9\n\tb = '\xc3\xa9', c\r\nb", 0, NULL, NULL),
                 AG_ERR_ARGUMENT,
                 "line 2, column 11: `c` is not defined: pass it as an argument\n"
                 "     b = '\xc3\xa9', c\n"
                 "              ^");
}
END_TEST

START_TEST(a_long_line_is_cut_around_the_place)
{
    char *text = repeat_around(1000, "1+", "?", "+1");
    assert_fails(ag_eval(queue, text, 0, NULL, NULL), AG_ERR_SYNTAX, "column 2001");
    const char *shown = strchr(ag_error_message(), '\n'), *caret = strrchr(shown, '\n');
    ck_assert_int_lt(caret - shown, 140);
    ck_assert_int_eq(strchr(shown, '?') - shown, strchr(caret, '^') - caret);
    free(text);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    ag_queue *other = open_queue("cpu");
    ag_array *foreign = evaluate(other, "[1]"), *y = NULL;
    assert_fails(ag_eval(NULL, "1", 0, NULL, &y), AG_ERR_ARGUMENT, "`queue`");
    assert_fails(ag_eval(queue, NULL, 0, NULL, &y), AG_ERR_ARGUMENT, "`text`");
    assert_fails(ag_eval(queue, "1", 1, NULL, &y), AG_ERR_ARGUMENT, "`args`");
    assert_fails(ag_eval(queue, "1", AG_ARGS(AG_INT(NULL, 1)), &y), AG_ERR_ARGUMENT, "no name");
    assert_fails(ag_eval(queue, "a", AG_ARGS(AG_ARRAY("a", NULL)), &y), AG_ERR_ARGUMENT,
                 "`a` needs either");
    assert_fails(ag_eval(queue, "a", AG_ARGS(AG_INT("a", 1), AG_INT("a", 2)), &y), AG_ERR_ARGUMENT,
                 "two arguments");
    assert_fails(ag_eval(queue, "a", AG_ARGS(AG_ARRAY("a", foreign)), &y), AG_ERR_ARGUMENT,
                 "the argument `a`");
    ck_assert_ptr_null(y);
    ag_array_release(foreign);
    ag_queue_release(other);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("errors", &tests);
    tcase_add_loop_test(tests, errors_name_cause_and_column, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, the_caret_stands_under_the_place);
    tcase_add_test(tests, a_long_line_is_cut_around_the_place);
    tcase_add_test(tests, bad_arguments_are_refused);
    return suite;
}
