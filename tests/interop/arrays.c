/* Arrays in the caller's buffer: layouts, overlaps, protection and lifetime. */
#include "caller.h"

#define WRAP(...) AG_OPTIONS(ag_wrap_options, __VA_ARGS__)
#define FLOATS(count) ((count) * (int64_t)sizeof(float))

START_TEST(wrapping_copies_and_allocates_nothing)
{
    ag_array *x = wrap_floats(AG_SHAPE(2, 3), NULL);
    void *handle;
    int64_t offset;
    assert_ok(ag_array_get_native(x, &handle, &offset));
    ck_assert_ptr_eq(handle, buffer);
    ck_assert_int_eq(offset, 0);
    assert_values(x, AG_LIST(double, 0, 1, 2, 3, 4, 5));
    ag_array_release(x);

    x = wrap_floats(AG_SHAPE(4), NULL);
    ag_queue_info before = {.size = sizeof before}, after = before;
    assert_ok(ag_queue_describe(queue, &before));
    assert_ok(ag_add(x, x, &x));
    assert_ok(ag_queue_describe(queue, &after));
    ck_assert_uint_eq(after.bytes_in_use, 0);
    ck_assert_uint_eq(after.bytes_pooled, before.bytes_pooled);
    ag_array_release(x);
}
END_TEST

/* Kernels that took the address for an aligned one would fault on the stand-ins, as on a GPU. */
START_TEST(an_array_may_start_at_any_element)
{
    bool is_address = strcmp(native.backend, "opencl") != 0;
    ag_array *x;
    assert_ok(ag_array_wrap(queue, (char *)buffer + FLOATS(is_address), AG_F32, AG_SHAPE(32),
                            WRAP(.offset = FLOATS(!is_address)), &x));
    assert_ok(ag_add(x, x, &x));
    assert_holds(&native, buffer, 0, AG_LIST(double, 0, 2, 4));
    assert_holds(&native, buffer, FLOATS(31), AG_LIST(double, 62, 64, 33));
    ag_array_release(x);
}
END_TEST

START_TEST(strides_may_be_negative)
{
    ag_array *x =
        wrap_floats(AG_SHAPE(2, 3), WRAP(.offset = FLOATS(9), .strides = (int64_t[]){-1, -4}));
    assert_values(x, AG_LIST(double, 9, 5, 1, 8, 4, 0));
    ag_array_release(x);
}
END_TEST

START_TEST(an_output_may_overlap_another_wrapped_array)
{
    ag_array *x = wrap_floats(AG_SHAPE(40), NULL);
    ag_array *shifted = wrap_floats(AG_SHAPE(40), WRAP(.offset = FLOATS(20)));
    assert_ok(ag_add(x, x, &shifted));
    assert_holds(&native, buffer, FLOATS(19), AG_LIST(double, 19, 0, 2));
    assert_holds(&native, buffer, FLOATS(58), AG_LIST(double, 76, 78, 60));
    ag_array_release(x);
    ag_array_release(shifted);
}
END_TEST

START_TEST(an_output_may_overlap_an_array_of_ours)
{
    ag_array *x = NULL, *backwards;
    void *handle;
    int64_t offset;
    assert_ok(ag_upload(queue, (float[]){1, 2, 3, 4}, FLOATS(4), AG_F32, AG_SHAPE(4), &x));
    assert_ok(ag_array_get_native(x, &handle, &offset));
    assert_ok(ag_array_wrap(queue, handle, AG_F32, AG_SHAPE(4),
                            WRAP(.offset = offset + FLOATS(3), .strides = (int64_t[]){-1}),
                            &backwards));
    assert_ok(ag_copy(x, &backwards));
    assert_values(x, AG_LIST(double, 4, 3, 2, 1));
    ag_array_release(backwards);
    ag_array_release(x);
}
END_TEST

START_TEST(arrays_of_two_queues_may_overlap)
{
    ag_queue *other;
    ag_array *x = wrap_floats(AG_SHAPE(4), NULL), *shifted;
    assert_ok(ag_queue_wrap(&native, NULL, &other));
    assert_ok(
        ag_array_wrap(other, buffer, AG_F32, AG_SHAPE(4), WRAP(.offset = FLOATS(1)), &shifted));
    assert_ok(ag_to_queue(x, other, &shifted));
    assert_holds(&native, buffer, 0, AG_LIST(double, 0, 0, 1, 2, 3, 5));
    ag_array_release(x);
    ag_array_release(shifted);
    ag_queue_release(other);
}
END_TEST

START_TEST(a_product_may_be_written_over_its_operand)
{
    ag_array *a = wrap_floats(AG_SHAPE(2, 2), WRAP(.offset = FLOATS(1)));
    ag_array *c = wrap_floats(AG_SHAPE(2, 2), WRAP(.offset = FLOATS(2)));
    assert_ok(ag_matmul(a, a, &c));
    assert_holds(&native, buffer, 0, AG_LIST(double, 0, 1, 7, 10, 15, 22, 6));
    ag_array_release(a);
    ag_array_release(c);
}
END_TEST

START_TEST(a_read_only_array_is_no_output)
{
    ag_array *x = wrap_floats(AG_SHAPE(4), WRAP(.read_only = true)), *view;
    assert_ok(ag_flip(x, 0, NULL, &view));
    ck_assert(ag_array_is_read_only(view));
    assert_fails(ag_add(x, x, &x), AG_ERR_ARGUMENT, "read-only");
    assert_fails(ag_copy(x, &view), AG_ERR_ARGUMENT, "read-only");
    assert_fails(ag_eval(queue, "ones(4, dtype=float32)", 0, NULL, &x), AG_ERR_ARGUMENT,
                 "read-only");
    assert_fails(ag_upload(queue, (float[4]){0}, FLOATS(4), AG_F32, AG_SHAPE(4), &x),
                 AG_ERR_ARGUMENT, "read-only");
    assert_values(x, AG_LIST(double, 0, 1, 2, 3));
    ag_array_release(x);
    ag_array_release(view);
}
END_TEST

static const struct {
    int64_t strides[2];
    bool repeats;
} layouts_of_3_by_4[] = {
    {{4, 1}, false}, {{1, 3}, false}, {{-9, 2}, false},
    {{1, 1}, true},  {{-3, 1}, true}, {{0, 1}, true},
};

START_TEST(strides_that_repeat_elements_make_it_read_only)
{
    ag_array *x = wrap_floats(AG_SHAPE(3, 4),
                              WRAP(.offset = FLOATS(20), .strides = layouts_of_3_by_4[_i].strides));
    ck_assert_int_eq(ag_array_is_read_only(x), layouts_of_3_by_4[_i].repeats);
    ag_array_release(x);
}
END_TEST

/* The caller's own read stands for work that the device has yet to do. */
static float read_ahead;

static void check_and_count(void *count)
{
    ck_assert_float_eq(read_ahead, 6);
    assert_ok(ag_queue_wait(queue));
    count_release(count);
}

START_TEST(release_follows_the_last_view_and_the_device)
{
    int count = 0;
    ag_array *x =
        wrap_floats(AG_SHAPE(4), WRAP(.release = check_and_count, .release_data = &count));
    ag_array *view;
    assert_ok(ag_reshape(x, AG_SHAPE(4), &view));
    ag_array_release(x);
    assert_ok(ag_queue_wait(queue));
    ck_assert_int_eq(count, 0);

    assert_ok(ag_add(view, view, &view));
    caller_read(&native, &read_ahead, buffer, FLOATS(3), sizeof read_ahead);
    ag_array_release(view);
    assert_ok(ag_queue_wait(queue));
    ck_assert_int_eq(count, 1);
}
END_TEST

START_TEST(release_is_called_whichever_handle_goes_last)
{
    int count = 0;
    ag_array *x = wrap_floats(AG_SHAPE(4), WRAP(.release = count_release, .release_data = &count));
    assert_ok(ag_add(x, x, &x));
    if (_i == 0)
        ag_array_release(x);
    ag_queue_release(queue);
    queue = NULL;
    if (_i == 1)
        ag_array_release(x);
    ck_assert_int_eq(count, 1);
}
END_TEST

START_TEST(an_empty_array_needs_no_buffer)
{
    int count = 0;
    ag_array *x;
    void *handle = buffer;
    assert_ok(ag_array_wrap(queue, NULL, AG_F32, AG_SHAPE(3, 0),
                            WRAP(.release = count_release, .release_data = &count), &x));
    assert_ok(ag_array_get_native(x, &handle, NULL));
    ck_assert_ptr_null(handle);
    ag_array_release(x);
    ck_assert_int_eq(count, 1);
}
END_TEST

START_TEST(a_bad_layout_is_refused_and_not_released)
{
    int count = 0;
    ag_array *x = NULL;
#define REFUSED(handle, dtype, length, status, words, ...)                                         \
    assert_fails(                                                                                  \
        ag_array_wrap(queue, handle, dtype, AG_SHAPE(length),                                      \
                      WRAP(.release = count_release, .release_data = &count, __VA_ARGS__), &x),    \
        status, words)
    REFUSED(NULL, AG_F32, 4, AG_ERR_ARGUMENT, "`buffer`", .offset = 0);
    REFUSED(buffer, AG_C64, 4, AG_ERR_ARGUMENT, "aligned to 8", .offset = 4);
    REFUSED(buffer, AG_F32, -1, AG_ERR_SHAPE, "negative", .offset = 0);
    REFUSED(buffer, AG_F32, 4, AG_ERR_SHAPE, "63 bits", .strides = (int64_t[]){INT64_MAX / 8});
    REFUSED(buffer, AG_I8, 2, AG_ERR_SHAPE, "63 bits", .strides = (int64_t[]){INT64_MIN});
    if (strcmp(native.backend, "cpu") != 0) {
        REFUSED(buffer, AG_F32, BUFFER_LENGTH, AG_ERR_ARGUMENT, "spans 256 bytes", .offset = 4);
        REFUSED(buffer, AG_F32, 2, AG_ERR_ARGUMENT, "", .strides = (int64_t[]){-1});
    }
    ck_assert_ptr_null(x);
    assert_ok(ag_queue_wait(queue));
    ck_assert_int_eq(count, 0);
}
END_TEST

void add_array_tests(TCase *tests)
{
    tcase_add_test(tests, wrapping_copies_and_allocates_nothing);
    tcase_add_test(tests, an_array_may_start_at_any_element);
    tcase_add_test(tests, strides_may_be_negative);
    tcase_add_test(tests, an_output_may_overlap_another_wrapped_array);
    tcase_add_test(tests, an_output_may_overlap_an_array_of_ours);
    tcase_add_test(tests, arrays_of_two_queues_may_overlap);
    tcase_add_test(tests, a_product_may_be_written_over_its_operand);
    tcase_add_test(tests, a_read_only_array_is_no_output);
    tcase_add_loop_test(tests, strides_that_repeat_elements_make_it_read_only, 0,
                        ARRAY_LENGTH(layouts_of_3_by_4));
    tcase_add_test(tests, release_follows_the_last_view_and_the_device);
    tcase_add_loop_test(tests, release_is_called_whichever_handle_goes_last, 0, 2);
    tcase_add_test(tests, an_empty_array_needs_no_buffer);
    tcase_add_test(tests, a_bad_layout_is_refused_and_not_released);
}
