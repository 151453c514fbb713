/* A text that is repeated with other numbers, or other rows, gives what it gives the first time. */
#include "fixture.h"

#include <math.h>

/* Each uses k in another way. x is float32, and n is int8. */
static const char *const texts[] = {
    "x * k + k",
    "x * (2 * k - 1) ** 2 / -k",
    "t = k * 3; x * t + sin(t) * j",
    "x ** k",
    "x * 2 ** k",
    "n + k",
    "n < k",
    "clip(n, k, 100 + j)",
    "where(x > k, k, j)",
    "x * (k > 1) + (j == 2)",
    "x[k] * k",
    "x[:k] + j",
    "roll(x, k) * j",
    "a, b = k, j; x * a + b",
    "x * [k, 1, 2, 3]",
    "x * float(k) + int(k)",
    "full(4, k) + x",
    "x[0] = k; x += j; x",
    "k += 1; x * k",
    "x * (k * 2**62 * 4)",
    "k * j",
    "float32(k) + x",
};

typedef struct result {
    ag_status status;
    ag_dtype dtype;
    int64_t size;
    char bytes[4 * 16];
} result;

static void run(const char *text, const ag_arg *arrays, const ag_number *k, int j, result *r)
{
    ag_array *y = NULL;
    memset(r, 0, sizeof *r);
    r->status =
        ag_eval(queue, text, AG_ARGS(arrays[0], AG_INT("j", j), {"k", NULL, k}, arrays[1]), &y);
    r->dtype = ag_array_dtype(y);
    r->size = ag_array_size(y);
    if (y)
        assert_ok(ag_download(y, r->bytes, r->size * ag_dtype_size(r->dtype)));
    ag_array_release(y);
}

START_TEST(other_numbers_give_their_own_results)
{
    const ag_number numbers[] = {
        *AG_INT_VALUE(1),        *AG_INT_VALUE(2),    *AG_INT_VALUE(0),     *AG_INT_VALUE(-1),
        *AG_INT_VALUE(-300),     *AG_INT_VALUE(3),    *AG_INT_VALUE(300),   *AG_INT_VALUE(2),
        *AG_REAL_VALUE(0.5),     *AG_REAL_VALUE(0),   *AG_REAL_VALUE(-0.0), *AG_REAL_VALUE(-2.5),
        *AG_REAL_VALUE(NAN),     *AG_REAL_VALUE(1.5), *AG_INT_VALUE(1),     *AG_COMPLEX_VALUE(1, 2),
        *AG_COMPLEX_VALUE(1, 3),
    };
    enum { COUNT = 2 * ARRAY_LENGTH(numbers) };
    const ag_arg arrays[] = {AG_ARRAY("x", array("float32([-1, 0.5, 2, 3])")),
                             AG_ARRAY("n", array("int8([-128, 0, 2, 127])"))};
    result repeated[COUNT], first;
    for (int i = 0; i < COUNT; i++)
        run(texts[_i], arrays, &numbers[i / 2], 1 + (i + 1) / 2 % 3, &repeated[i]);
    for (int i = 0; i < COUNT; i++) {
        assert_ok(ag_queue_trim(queue)); /* which forgets the schedules */
        run(texts[_i], arrays, &numbers[i / 2], 1 + (i + 1) / 2 % 3, &first);
        ck_assert_msg(memcmp(&first, &repeated[i], sizeof first) == 0, "%s, call %d", texts[_i], i);
    }
    ck_assert_int_eq(repeated[0].status, AG_OK);
}
END_TEST

/* Rows of 24 bytes meet every alignment, and come back to each further on. */
START_TEST(other_rows_give_their_own_results)
{
    enum { ROWS = 40 };
    ag_array *x = array("float32(arange(240)).reshape(40, 6)"), *total = NULL;
    for (int i = 1; i < ROWS; i++) {
        ag_array *above, *row;
        assert_ok(ag_slice(x, AG_INDEX(AG_AT(i - 1)), &above));
        assert_ok(ag_slice(x, AG_INDEX(AG_AT(i)), &row));
        assert_ok(ag_sum(row, NULL, &total));
        assert_values(total, AG_LIST(double, 36 * i + 15));
        assert_ok(ag_eval(queue, "row[::-1] + above[0]",
                          AG_ARGS(AG_ARRAY("above", above), AG_ARRAY("row", row)), &row));
        ag_array_release(above);
        ag_array_release(row);
    }
    ag_array *corner = NULL;
    assert_ok(ag_eval(queue, "x[-1, :2]", AG_ARGS(AG_ARRAY("x", x)), &corner));
    double first = 3 * (ROWS - 1) * ROWS + 5 * (ROWS - 1);
    assert_values(keep(corner), AG_LIST(double, first, first - 1));
    keep(total);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("numbers", &tests);
    tcase_add_loop_test(tests, other_numbers_give_their_own_results, 0, ARRAY_LENGTH(texts));
    tcase_add_test(tests, other_rows_give_their_own_results);
    return suite;
}
