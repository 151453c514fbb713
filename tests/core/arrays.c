/* The C API's conventions for views, results and bad arguments. `anygpu check` judges the maths. */
#include "tests/support/support.h"

static ag_queue *queue;
static ag_array *made[32];
static size_t made_count;

static void set_up(void)
{
    queue = open_queue("cpu");
}

static void tear_down(void)
{
    while (made_count)
        ag_array_release(made[--made_count]);
    ag_queue_release(queue);
}

/* An empty place for a result, which the fixture releases. */
static ag_array **slot(void)
{
    return &made[made_count++];
}

static ag_array *array_of(const char *text)
{
    return *slot() = evaluate(queue, text);
}

static ag_array *sliced(const ag_array *x, int count, const ag_index *index)
{
    ag_array **view = slot();
    assert_ok(ag_slice(x, count, index, view));
    return *view;
}

START_TEST(a_result_goes_into_a_view_with_a_cast)
{
    ag_array *x = array_of("zeros((2, 4))"), *small = array_of("arange(2, dtype=int8) + 1");
    ag_array *column = sliced(x, AG_INDEX(AG_ALL, AG_AT(-2))), *before = column;
    assert_ok(ag_negative(small, &column));
    ck_assert_ptr_eq(column, before);
    assert_values(x, AG_LIST(double, 0, 0, -1, 0, 0, 0, -2, 0));
    assert_ok(ag_negative(small, NULL));
}
END_TEST

START_TEST(an_unfit_output_is_refused_and_left_alone)
{
    ag_array *x = array_of("arange(3.)"), *whole = array_of("arange(3)"),
             *longer = array_of("ones(4)");
    ag_array **spread = slot();
    assert_ok(ag_broadcast_to(array_of("ones(1)"), AG_SHAPE(3), spread));
    assert_fails(ag_exp(x, &whole), AG_ERR_TYPE, "the output is int64");
    assert_fails(ag_exp(x, &longer), AG_ERR_SHAPE, "(3,), but the output has (4,)");
    assert_fails(ag_exp(x, spread), AG_ERR_ARGUMENT, "broadcast");
    assert_values(whole, AG_LIST(double, 0, 1, 2));
}
END_TEST

START_TEST(an_overlapping_output_sees_the_inputs_as_they_were)
{
    ag_array *x = array_of("arange(6.)");
    ag_array *head = sliced(x, AG_INDEX(AG_RANGE(AG_OPEN, -1, 1)));
    ag_array *tail = sliced(x, AG_INDEX(AG_RANGE(1, AG_OPEN, 1)));
    assert_ok(ag_add(head, tail, &tail));
    assert_values(x, AG_LIST(double, 0, 1, 3, 5, 7, 9));
    assert_ok(ag_roll(x, AG_LIST(int64_t, 2), NULL, &x));
    assert_values(x, AG_LIST(double, 7, 9, 0, 1, 3, 5));
    ag_array *first = sliced(x, AG_INDEX(AG_AT(0)));
    assert_ok(ag_sum(x, NULL, &first));
    assert_ok(ag_concatenate(AG_ARRAYS(tail, sliced(x, AG_INDEX(AG_RANGE(0, 1, 1)))), 0, &x));
    assert_values(x, AG_LIST(double, 9, 0, 1, 3, 5, 25));

    ag_array *m = array_of("[[1., 2], [3, 4]]");
    assert_ok(ag_gemm(m, m, AG_OPTIONS(ag_gemm_options, .beta = AG_INT_VALUE(10)), &m));
    assert_values(m, AG_LIST(double, 17, 30, 45, 62));
}
END_TEST

START_TEST(work_in_place_allocates_nothing)
{
    ag_array *x = array_of("arange(6.)");
    ag_queue_info before = {.size = sizeof before}, after = before;
    assert_ok(ag_queue_trim(queue));
    assert_ok(ag_queue_describe(queue, &before));
    assert_ok(ag_multiply(x, x, &x));
    assert_ok(ag_queue_describe(queue, &after));
    ck_assert_uint_eq(after.device_allocations, before.device_allocations);
}
END_TEST

START_TEST(a_reshape_is_a_view_where_the_strides_allow)
{
    ag_array *x = array_of("arange(24).reshape(4, 6)"), **split = slot(), **flat = slot();
    ag_array *some = sliced(x, AG_INDEX(AG_RANGE(AG_OPEN, AG_OPEN, -1), AG_RANGE(0, 4, 1)));
    assert_ok(ag_reshape(some, AG_SHAPE(2, 2, -1, 2), split));
    assert_ok(ag_reshape(some, AG_SHAPE(-1), flat));
    assert_shape(*split, AG_SHAPE(2, 2, 2, 2));
    const int64_t strides[] = {-12, -6, 2, 1};
    ck_assert_mem_eq(ag_array_strides(*split), strides, sizeof strides);
    assert_ok(ag_zeros(queue, AG_I64, AG_SHAPE(2, 2, 2, 2), split));
    assert_values(sliced(x, AG_INDEX(AG_AT(1))), AG_LIST(double, 0, 0, 0, 0, 10, 11));
    assert_values(sliced(*flat, AG_INDEX(AG_RANGE(3, 5, 1))), AG_LIST(double, 21, 12));
}
END_TEST

START_TEST(extreme_positions_do_not_overflow)
{
    ag_array *x = array_of("arange(4)"), *square = array_of("ones((2, 2))"), **out;
    assert_values(sliced(x, AG_INDEX(AG_RANGE(INT64_MIN + 1, INT64_MAX, INT64_MAX))),
                  AG_LIST(double, 0));
    assert_values(sliced(x, AG_INDEX(AG_RANGE(INT64_MAX, AG_OPEN, INT64_MIN))), AG_LIST(double, 3));
    assert_ok(ag_roll(x, AG_LIST(int64_t, INT64_MIN, INT64_MAX), NULL, out = slot()));
    assert_values(*out, AG_LIST(double, 1, 2, 3, 0));
    assert_ok(ag_diagonal(square, INT64_MIN, 0, 1, out = slot()));
    assert_shape(*out, AG_SHAPE(0));
    assert_ok(ag_triu(square, INT64_MIN, out = slot()));
    assert_values(*out, AG_LIST(double, 1, 1, 1, 1));
    assert_ok(ag_arange(queue, AG_INT_VALUE(INT64_MIN), AG_INT_VALUE(INT64_MAX),
                        AG_INT_VALUE(INT64_MAX), AG_DTYPE_DEFAULT, out = slot()));
    assert_values(*out, AG_LIST(double, -0x1p63, -1, 0x1p63));
}
END_TEST

START_TEST(bad_shapes_are_named)
{
    ag_array *x = array_of("ones((2, 3))"), *y = array_of("ones(2)"), *out = NULL;
    assert_fails(ag_empty(queue, AG_U8, AG_SHAPE(2, 2, 5, 5581, 8681, 49477, 384773), &out),
                 AG_ERR_SHAPE, "overflows");
    assert_fails(ag_zeros(queue, AG_F32, AG_SHAPE(2, -1), &out), AG_ERR_SHAPE, "negative");
    assert_fails(ag_zeros(queue, AG_F32, AG_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1), &out), AG_ERR_SHAPE,
                 "not 9");
    assert_fails(ag_add(x, y, &out), AG_ERR_SHAPE, "(2, 3) and (2,)");
    assert_fails(ag_matmul(x, y, &out), AG_ERR_SHAPE, "inner extents");
    assert_fails(ag_vecdot(x, y, -1, &out), AG_ERR_SHAPE, "as long");
    assert_fails(ag_reshape(x, AG_SHAPE(4, -1), &out), AG_ERR_SHAPE, "(4, -1)");
    assert_fails(ag_stack(AG_ARRAYS(x, y), 0, &out), AG_ERR_SHAPE, "array 1 has shape (2,)");
    assert_fails(ag_slice(x, AG_INDEX(AG_AT(2)), &out), AG_ERR_SHAPE, "index 2 is out of bounds");
    assert_fails(ag_sum(x, AG_OPTIONS(ag_reduce_options, AG_AXES(1, -1)), &out), AG_ERR_SHAPE,
                 "twice");
    assert_fails(ag_fft(x, AG_OPTIONS(ag_fft_options, AG_AXES(2)), &out), AG_ERR_AXIS, "axis 2");
    assert_fails(ag_fft(x, AG_OPTIONS(ag_fft_options, AG_LENGTHS(0)), &out), AG_ERR_SHAPE,
                 "at least 1");
    assert_fails(ag_max(array_of("ones((2, 0))"), NULL, &out), AG_ERR_SHAPE, "no elements");
    ck_assert_ptr_null(out);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    ag_array *x = array_of("ones((2, 2))"), *out = NULL;
    char bytes[8];
    assert_fails(ag_add(x, NULL, &out), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_where(x, x, NULL, &out), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_astype(x, (ag_dtype)99, &out), AG_ERR_TYPE, "99");
    assert_fails(ag_invert(x, &out), AG_ERR_TYPE, "invert is not defined for float64");
    assert_fails(ag_rfft(array_of("[1j]"), NULL, &out), AG_ERR_TYPE, "real input");
    assert_fails(ag_full(queue, AG_INT_VALUE(-1), AG_U8, 0, NULL, &out), AG_ERR_TYPE,
                 "-1 is out of range for uint8");
    assert_fails(ag_download(x, bytes, sizeof bytes), AG_ERR_ARGUMENT, "has 32 bytes");
    assert_fails(ag_gemm(x, x, AG_OPTIONS(ag_gemm_options, .beta = AG_INT_VALUE(1)), &out),
                 AG_ERR_ARGUMENT, "beta");
    assert_fails(ag_sum(x, AG_OPTIONS(ag_reduce_options, .ddof = 1), &out), AG_ERR_ARGUMENT,
                 "ddof");
    ck_assert_ptr_null(out);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("arrays", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_result_goes_into_a_view_with_a_cast);
    tcase_add_test(tests, an_unfit_output_is_refused_and_left_alone);
    tcase_add_test(tests, an_overlapping_output_sees_the_inputs_as_they_were);
    tcase_add_test(tests, work_in_place_allocates_nothing);
    tcase_add_test(tests, a_reshape_is_a_view_where_the_strides_allow);
    tcase_add_test(tests, extreme_positions_do_not_overflow);
    tcase_add_test(tests, bad_shapes_are_named);
    tcase_add_test(tests, bad_arguments_are_named);
    return suite;
}
