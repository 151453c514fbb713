/* `anygpu check` reaches the elementwise functions through ag_eval, so that many share a kernel.
 * This holds each C function to the expression of its name. */
#include "tests/support/support.h"

#include <anygpu/operations.h>

enum { COUNT = 8 };

typedef ag_status unary_fn(const ag_array *x, ag_array **out);
typedef ag_status binary_fn(const ag_array *x, const ag_array *y, ag_array **out);

typedef struct function {
    const char *text;
    unary_fn *unary;
    binary_fn *binary;
} function;

static ag_status where(const ag_array *x, const ag_array *y, ag_array **out)
{
    return ag_where(y, x, y, out);
}

static ag_status clip_below(const ag_array *x, const ag_array *y, ag_array **out)
{
    return ag_clip(x, y, NULL, out);
}

static ag_status clip_above(const ag_array *x, const ag_array *y, ag_array **out)
{
    return ag_clip(x, NULL, y, out);
}

static ag_status narrow(const ag_array *x, ag_array **out)
{
    return ag_astype(x, AG_I8, out);
}

#define ROW_1(name) {#name "(x)", ag_##name, NULL},
#define ROW_2(name) {#name "(x, y)", NULL, ag_##name},
#define ROW(ID, name, arity, ...) ROW_##arity(name)

/* clang-format off */
static const function functions[] = {
    AG_OPERATIONS(ROW)
    ROW_1(angle) ROW_1(copy)
    ROW_1(acos) ROW_1(acosh) ROW_1(asin) ROW_1(asinh) ROW_1(atan) ROW_2(atan2) ROW_1(atanh)
    ROW_1(bitwise_invert) ROW_2(bitwise_left_shift) ROW_2(bitwise_right_shift)
    ROW_2(pow) ROW_1(absolute) ROW_1(conjugate) ROW_2(mod)
    {"where(y, x, y)", NULL, where},
    {"clip(x, y, None)", NULL, clip_below},
    {"clip(x, None, y)", NULL, clip_above},
    {"astype(x, int8)", narrow, NULL},
};
/* clang-format on */

/* Between them, these tell any two functions apart. */
static const char *const arguments[][2] = {
    {"array([-2.5, -0.75, 0.0, 0.3, 1.5, 3.6, inf, nan])",
     "array([1.5, -0.75, 2.0, -1.0, 0.0, 0.7, 3.0, 1.0])"},
    {"array([-7, -1, 0, 0, 2, 5, 9, 100])", "array([2, 3, 0, 1, 2, 0, 4, 7])"},
    {"array([1+2j, -0.5j, 0, 3, -2+1j, 0.3, 1j, 4-4j])", "array([1+2j, 2, 1j, 0, 1, -1, 2j, 3])"},
};

static void assert_same(const ag_array *a, const ag_array *b, const char *text)
{
    double first[2 * COUNT] = {0}, second[2 * COUNT] = {0};
    size_t bytes = COUNT * ag_dtype_size(ag_array_dtype(a));
    ck_assert_int_eq(ag_array_dtype(a), ag_array_dtype(b));
    assert_ok(ag_download(a, first, bytes));
    assert_ok(ag_download(b, second, bytes));
    ck_assert_msg(memcmp(first, second, bytes) == 0, "%s differs from its C function", text);
}

/* Returns whether the function takes these arguments. */
static bool compare(const function *f, const ag_array *x, const ag_array *y)
{
    ag_array *called = NULL, *evaluated = NULL;
    ag_status status = f->unary ? f->unary(x, &called) : f->binary(x, y, &called);
    ck_assert_int_eq(status, ag_eval(ag_array_queue(x), f->text,
                                     AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("y", y)), &evaluated));
    if (status == AG_OK)
        assert_same(called, evaluated, f->text);
    ag_array_release(called);
    ag_array_release(evaluated);
    return status == AG_OK;
}

START_TEST(each_function_matches_its_name)
{
    ag_queue *queue = open_queue("cpu");
    bool has_run[ARRAY_LENGTH(functions)] = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(arguments); i++) {
        ag_array *x = evaluate(queue, arguments[i][0]), *y = evaluate(queue, arguments[i][1]);
        for (size_t f = 0; f < ARRAY_LENGTH(functions); f++)
            has_run[f] |= compare(&functions[f], x, y);
        ag_array_release(x);
        ag_array_release(y);
    }
    for (size_t f = 0; f < ARRAY_LENGTH(functions); f++)
        ck_assert_msg(has_run[f], "%s took none of the arguments", functions[f].text);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("functions", &tests);
    tcase_add_test(tests, each_function_matches_its_name);
    return suite;
}
