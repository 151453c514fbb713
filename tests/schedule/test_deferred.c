/* Deferred queues on the CPU: when their work runs, and that results stay in the calls' order. */
#include "core/shared/dlpack.h"
#include "tests/expr/fixture.h"

#include <malloc.h>

static ag_array *x, *y;

static ag_array *compute(const char *text, const ag_array *from)
{
    ag_array *made = NULL;
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("x", from)), &made));
    return made;
}

/* x has its values, and y = 10 x is pending. */
static void leave_work_pending(void)
{
    x = array("[1.0, 2, 3]");
    y = keep(compute("10 * x", x));
    assert_steps(0);
}

static void launch_doubling(ag_array *target)
{
    ag_kernel *kernel = NULL;
    assert_ok(ag_kernel_create(
        queue, "AG_KERNEL void twice(ag_position i, AG_GLOBAL double *x) { x[i] *= 2; }", "twice",
        &kernel));
    assert_ok(
        ag_kernel_launch(kernel, AG_SHAPE(ag_array_size(target)), AG_ARGS(AG_ARRAY("x", target))));
    ag_kernel_release(kernel);
}

static double *address_of(const ag_array *a)
{
    void *buffer = NULL;
    assert_ok(ag_array_get_native(a, &buffer, NULL));
    return buffer;
}

/* Causes of a flush */

static void flush(void)
{
    assert_ok(ag_queue_flush(queue));
}

static void wait_for_queue(void)
{
    assert_ok(ag_queue_wait(queue));
}

static void trim(void)
{
    assert_ok(ag_queue_trim(queue));
}

static void download(void)
{
    double values[3];
    assert_ok(ag_download(y, values, sizeof values));
}

static void start_download(void)
{
    static double values[3];
    assert_ok(ag_download_async(y, values, sizeof values));
}

static void record_event(void)
{
    ag_event *event = NULL;
    assert_ok(ag_event_record(queue, &event));
    ag_event_release(event);
}

static void get_native_queue(void)
{
    assert_ok(ag_queue_get_native(queue, &(ag_native_queue){.size = sizeof(ag_native_queue)}));
}

static void get_native_array(void)
{
    ck_assert(address_of(y)[2] == 30);
}

static void export_by_dlpack(void)
{
    dlpack_tensor *tensor = NULL;
    assert_ok(ag_to_dlpack(y, NULL, &tensor));
    ck_assert(((double *)tensor->data)[2] == 30);
    tensor->deleter(tensor);
}

static void copy_to_another_queue(void)
{
    ag_queue *other = open_queue("cpu");
    ag_array *copy = NULL;
    assert_ok(ag_to_queue(y, other, &copy));
    assert_values(keep(copy), VALUES(10, 20, 30));
    ag_queue_release(other);
}

static void launch_a_kernel(void)
{
    launch_doubling(x);
}

static void read_a_number_in_text(void)
{
    keep(compute("zeros(int(x[0]))", y));
}

static void write_wrapped_memory(void)
{
    static double data[3];
    ag_array *wrapped = wrap(data, 3);
    assert_ok(ag_negative(y, &wrapped));
    ck_assert(data[2] == -30);
}

static void make_very_many_calls(void)
{
    ag_array *z = keep(compute("x", x));
    for (int i = 0; i < 2000; i++)
        assert_ok(ag_negative(z, &z));
}

static void (*const flushers[])(void) = {
    flush,
    wait_for_queue,
    trim,
    download,
    start_download,
    record_event,
    get_native_queue,
    get_native_array,
    export_by_dlpack,
    copy_to_another_queue,
    launch_a_kernel,
    read_a_number_in_text,
    write_wrapped_memory,
    make_very_many_calls,
};

START_TEST(whatever_looks_at_data_or_time_flushes)
{
    leave_work_pending();
    flushers[_i]();
    ck_assert_msg(strstr(steps.text, "multiply"), "%s", steps.text);
    assert_values(y, VALUES(10, 20, 30));
}
END_TEST

START_TEST(views_questions_and_new_uploads_do_not_flush)
{
    leave_work_pending();
    ag_array *flipped = NULL, *sent = NULL, *sum = NULL;
    assert_ok(ag_flip(y, 0, NULL, &flipped));
    assert_shape(keep(flipped), AG_SHAPE(3));
    assert_ok(ag_upload(queue, (double[]){1, 1, 1}, 24, AG_F64, AG_SHAPE(3), &sent));
    assert_ok(ag_add(flipped, keep(sent), &sum));
    usage();
    assert_steps(0);
    assert_values(keep(sum), VALUES(31, 21, 11));
}
END_TEST

START_TEST(an_array_that_nobody_holds_gets_no_memory)
{
    x = array("ones(1000)");
    trim();
    uint64_t before = usage().device_allocations;
    ag_array_release(compute("cumsum(x)", x));
    flush();
    assert_steps(0);

    ag_array *vast = compute("x * ones((10**9, 1))", x), *row = NULL;
    assert_ok(ag_slice(vast, AG_INDEX(AG_AT(7)), &row));
    assert_ok(ag_sum(row, NULL, &y));
    ag_array_release(vast);
    ag_array_release(row);
    flush();
    assert_steps(1);
    ck_assert_uint_eq(usage().device_allocations, before + 1);
    assert_values(keep(y), VALUES(1000));
}
END_TEST

/* Writes that double x */

static void write_by_a_call(void)
{
    assert_ok(ag_add(x, x, &x));
}

static void write_through_views(void)
{
    ag_array *ends = slice(x, AG_INDEX(AG_RANGE(0, 3, 2))), *middle = slice(x, AG_INDEX(AG_AT(1)));
    assert_ok(ag_add(ends, ends, &ends));
    assert_ok(ag_add(middle, middle, &middle));
}

static void write_by_assignment(void)
{
    assert_ok(ag_eval(queue, "x[:1] *= 2; x[1:] *= 2", AG_ARGS(AG_ARRAY("x", x)), &x));
}

static void write_by_a_product(void)
{
    assert_ok(ag_matmul(keep(evaluate(queue, "2 * eye(3)")), x, &x));
}

static void write_by_uploading(void)
{
    assert_ok(ag_upload(queue, (double[]){2, 4, 6}, 24, AG_F64, AG_SHAPE(3), &x));
}

static void write_by_uploading_in_reverse(void)
{
    ag_array *reversed = slice(x, AG_INDEX(AG_RANGE(AG_OPEN, AG_OPEN, -1)));
    assert_ok(ag_upload(queue, (float[]){6, 4, 2}, 12, AG_F32, AG_SHAPE(3), &reversed));
}

static void write_from_another_queue(void)
{
    ag_queue *other = open_queue("cpu");
    assert_ok(ag_to_queue(keep(evaluate(other, "[2.0, 4, 6]")), queue, &x));
    ag_queue_release(other);
}

static void write_by_a_kernel_through_a_view(void)
{
    launch_doubling(slice(x, AG_INDEX(AG_RANGE(AG_OPEN, AG_OPEN, -1))));
}

static void (*const writers[])(void) = {
    write_by_a_call,          write_through_views, write_by_assignment,
    write_by_a_product,       write_by_uploading,  write_by_uploading_in_reverse,
    write_from_another_queue, launch_a_kernel,     write_by_a_kernel_through_a_view,
};

enum { COMPUTED, PENDING, GIVEN_OUT, WRAPPED, WRAPPED_TWICE, MEMORY_KINDS };

START_TEST(a_write_comes_after_earlier_reads_and_before_later_ones)
{
    static double data[] = {1, 2, 3};
    int kind = _i % MEMORY_KINDS;
    x = kind >= WRAPPED ? wrap(data, 3) : keep(evaluate(queue, "arange(1.0, 4)"));
    if (kind == COMPUTED)
        flush();
    const double *memory = kind == GIVEN_OUT ? address_of(x) : data;
    ag_array *read = kind == WRAPPED_TWICE ? wrap(data, 3) : x;

    ag_array *copy = keep(compute("x", read)), *sums = keep(compute("cumsum(x)", read));
    ag_array *rolled = keep(compute("roll(x, 1)", read));
    writers[_i / MEMORY_KINDS]();
    ck_assert(kind < GIVEN_OUT || memory[2] == 6);
    ag_array *after = keep(compute("x + 1", read));
    assert_values(after, VALUES(3, 5, 7));
    assert_values(copy, VALUES(1, 2, 3));
    assert_values(sums, VALUES(1, 3, 6));
    assert_values(rolled, VALUES(3, 1, 2));
    assert_values(x, VALUES(2, 4, 6));
}
END_TEST

START_TEST(arrays_with_one_value_do_not_share_memory)
{
    leave_work_pending();
    ag_array *same = keep(compute("10 * x", x)), *copy = keep(compute("x", y));
    flush();
    assert_ok(ag_upload(queue, (double[]){0, 0, 0}, 24, AG_F64, AG_SHAPE(3), &y));
    launch_doubling(same);
    assert_values(same, VALUES(20, 40, 60));
    assert_values(copy, VALUES(10, 20, 30));
}
END_TEST

START_TEST(a_native_address_stays_valid)
{
    x = array("arange(4.0)");
    const double *memory = address_of(x);
    ag_array *other = array("arange(4.0) * 10");
    assert_ok(ag_eval(queue, "roll(x, 1)", AG_ARGS(AG_ARRAY("x", x)), &x));
    ck_assert(memory[0] == 3 && memory[1] == 0);
    assert_ok(ag_eval_outputs(queue, "a, b = b, a", AG_ARGS(AG_ARRAY("a", x), AG_ARRAY("b", other)),
                              NULL, AG_OUTPUTS(AG_OUTPUT("a", &x), AG_OUTPUT("b", &other))));
    ck_assert(memory[0] == 0 && memory[1] == 10);
    ck_assert_ptr_eq(address_of(x), memory);
    assert_values(other, VALUES(3, 0, 1, 2));
}
END_TEST

START_TEST(an_error_comes_from_its_own_call_and_spoils_nothing)
{
    leave_work_pending();
    ag_array *pair = keep(evaluate(queue, "arange(2)")), *made = NULL;
    assert_fails(ag_add(y, pair, &made), AG_ERR_SHAPE, "(2,)");
    assert_fails(ag_bitwise_and(y, y, &made), AG_ERR_TYPE, "float64");
    assert_fails(ag_divide(pair, pair, &pair), AG_ERR_TYPE, "astype");
    assert_fails(ag_eval(queue, "x[0] = 7; x @ ones(2)", AG_ARGS(AG_ARRAY("x", y)), &y),
                 AG_ERR_SHAPE, "column 13");
    ck_assert_ptr_null(made);
    assert_steps(0);
    assert_values(y, VALUES(10, 20, 30));
    assert_values(pair, VALUES(0, 1));
}
END_TEST

static ag_array *ask_for_too_much(void)
{
    return keep(evaluate(queue, "ones(2**50)"));
}

START_TEST(a_failed_flush_loses_only_what_it_was_to_write)
{
    ag_array *written = array("[5.0, 6, 7]"), *made = NULL;
    leave_work_pending();
    assert_ok(ag_add(written, x, &written));
    ask_for_too_much();
    assert_fails(ag_queue_flush(queue), AG_ERR_NO_MEMORY, "too little memory");
    flush();
    assert_values(x, VALUES(1, 2, 3));

    double values[3];
    void *buffer;
    ag_array *first = slice(y, AG_INDEX(AG_RANGE(0, 1, 1)));
    assert_fails(ag_download(y, values, sizeof values), AG_ERR_ARGUMENT, "compute it again");
    assert_fails(ag_array_get_native(y, &buffer, NULL), AG_ERR_ARGUMENT, "compute it again");
    assert_fails(ag_negative(written, &made), AG_ERR_ARGUMENT, "compute it again");
    assert_fails(ag_zeros(queue, AG_F64, AG_SHAPE(1), &first), AG_ERR_ARGUMENT, "compute it again");

    assert_ok(ag_negative(x, &y));
    assert_ok(ag_upload(queue, (double[]){7, 8, 9}, 24, AG_F64, AG_SHAPE(3), &written));
    assert_values(first, VALUES(-1));
    assert_values(written, VALUES(7, 8, 9));
}
END_TEST

/* The call that writes it reports the failure, as on an ordinary queue. */
START_TEST(wrapped_memory_outlives_a_failed_flush)
{
    static double data[] = {1, 2, 3};
    x = wrap(data, 3);
    ask_for_too_much();
    assert_fails(ag_negative(x, &x), AG_ERR_NO_MEMORY, "too little memory");
    assert_ok(ag_negative(x, &x));
    assert_values(x, VALUES(-1, -2, -3));
}
END_TEST

static size_t host_bytes(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

/* Loops. They may not assert, since Check logs each assertion. */

static ag_status repeat_one_call(int i, ag_array **made)
{
    (void)i;
    return ag_add(x, x, made);
}

static ag_status copy_again(int i, ag_array **made)
{
    (void)i;
    return ag_copy(x, made);
}

static ag_status change_the_shape(int i, ag_array **made)
{
    return ag_ones(queue, AG_F32, AG_SHAPE(1 + i % 200, 1 + i / 200 % 100, i / 20000 + 1), made);
}

static ag_status flush_a_new_graph(int i, ag_array **made)
{
    ag_status status = ag_eval(queue, "x[0] + arange(i + 1, i + 3) + arange(i + 1)[-2:]",
                               AG_ARGS(AG_ARRAY("x", x), AG_INT("i", i + 1)), made);
    return status == AG_OK ? ag_queue_flush(queue) : status;
}

/* Different graphs fill the cache of schedules. */
static const struct {
    ag_status (*call)(int i, ag_array **made);
    int count;
    size_t mebibytes;
} loops[] = {
    {repeat_one_call, 200000, 4},
    {copy_again, 200000, 4},
    {change_the_shape, 200000, 40},
    {flush_a_new_graph, 20000, 40},
};

START_TEST(very_many_calls_take_bounded_host_memory)
{
    x = array("[1.0, 2, 3]");
    size_t before = host_bytes();
    ag_status status = AG_OK;
    for (int i = 0; i < loops[_i].count && status == AG_OK; i++) {
        ag_array *made = NULL;
        status = loops[_i].call(i, &made);
        ag_array_release(made);
    }
    assert_ok(status);
    ck_assert_uint_le(host_bytes(), before + (loops[_i].mebibytes << 20));
}
END_TEST

START_TEST(a_loop_of_uploads_takes_bounded_device_memory)
{
    enum { COUNT = 4 << 20, ROUNDS = 48, MOST_BYTES = 320 << 20 };
    float *data = calloc(COUNT, sizeof *data);
    data[0] = 1;
    y = array("float32(0)");
    for (int i = 0; i < ROUNDS; i++) {
        ag_array *batch = NULL;
        assert_ok(ag_upload(queue, data, COUNT * sizeof *data, AG_F32, AG_SHAPE(COUNT), &batch));
        assert_ok(ag_eval(queue, "y + x[0]", AG_ARGS(AG_ARRAY("x", batch), AG_ARRAY("y", y)), &y));
        ag_array_release(batch);
        ck_assert_uint_le(usage().bytes_in_use + usage().bytes_pooled, MOST_BYTES);
    }
    assert_values(y, VALUES(ROUNDS));
    free(data);
}
END_TEST

static void spoil(void *data)
{
    *(double *)data = -1;
}

START_TEST(handles_end_in_any_order)
{
    double data = 3;
    ag_queue *own = NULL;
    ag_array *wrapped = NULL, *square = NULL, *sum = NULL;
    assert_ok(ag_queue_open(&queue_options, &own));
    assert_ok(ag_array_wrap(own, &data, AG_F64, AG_SHAPE(1),
                            AG_OPTIONS(ag_wrap_options, .release = spoil, .release_data = &data),
                            &wrapped));
    if (_i % 2)
        ag_queue_release(own);
    assert_ok(ag_square(wrapped, &square));
    assert_ok(ag_add(square, wrapped, &sum));
    for (int turn = 0; turn < 3; turn++) {
        int which = (_i / 2 + turn) % 3;
        if (which < 2)
            ag_array_release(which ? wrapped : square);
        else if (_i % 2 == 0)
            ag_queue_release(own);
    }
    if (_i < 6)
        assert_values(sum, VALUES(12));
    ag_array_release(sum);
    ck_assert(data == -1);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    queue_options.deferred = true;
    Suite *suite = suite_with_fixture("deferred queues", &tests);
    tcase_add_loop_test(tests, whatever_looks_at_data_or_time_flushes, 0, ARRAY_LENGTH(flushers));
    tcase_add_test(tests, views_questions_and_new_uploads_do_not_flush);
    tcase_add_test(tests, an_array_that_nobody_holds_gets_no_memory);
    tcase_add_loop_test(tests, a_write_comes_after_earlier_reads_and_before_later_ones, 0,
                        MEMORY_KINDS * ARRAY_LENGTH(writers));
    tcase_add_test(tests, arrays_with_one_value_do_not_share_memory);
    tcase_add_test(tests, a_native_address_stays_valid);
    tcase_add_test(tests, an_error_comes_from_its_own_call_and_spoils_nothing);
    tcase_add_test(tests, a_failed_flush_loses_only_what_it_was_to_write);
    tcase_add_test(tests, wrapped_memory_outlives_a_failed_flush);
    tcase_add_loop_test(tests, very_many_calls_take_bounded_host_memory, 0, ARRAY_LENGTH(loops));
    tcase_add_test(tests, a_loop_of_uploads_takes_bounded_device_memory);
    tcase_add_loop_test(tests, handles_end_in_any_order, 0, 12);
    return suite;
}
