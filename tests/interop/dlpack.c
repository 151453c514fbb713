/* DLPack on every back end. test_numpy.py holds the layout against another's idea of it. */
#include "core/shared/dlpack.h"
#include "caller.h"

static int deletions;

static void count_deletion(dlpack_tensor *tensor)
{
    (void)tensor;
    deletions++;
}

/* Four of the caller's floats, from the second on. */
static dlpack_tensor callers_tensor(void)
{
    static int64_t length = 4;
    return (dlpack_tensor){
        .major = 1,
        .minor = 99,
        .deleter = count_deletion,
        .data = buffer,
        .device_type = caller_dlpack_type,
        .ndim = 1,
        .code = DLPACK_FLOAT,
        .bits = 32,
        .lanes = 1,
        .shape = &length,
        .byte_offset = sizeof(float),
    };
}

START_TEST(a_flipped_and_transposed_view_keeps_its_strides)
{
    ag_array *x = wrap_floats(AG_SHAPE(3, 4), NULL), *flipped, *view, *back;
    assert_ok(ag_flip(x, AG_LIST(int, 1), &flipped));
    assert_ok(ag_matrix_transpose(flipped, &view));
    dlpack_tensor *tensor;
    assert_ok(ag_to_dlpack(view, NULL, &tensor));
    ag_array_release(x);
    ag_array_release(flipped);
    ag_array_release(view);

    ck_assert_int_eq(tensor->device_type, caller_dlpack_type);
    ck_assert_int_eq(tensor->ndim, 2);
    ck_assert(tensor->shape[0] == 4 && tensor->shape[1] == 3);
    ck_assert(tensor->strides[0] == -1 && tensor->strides[1] == 4);
    ck_assert_uint_eq(tensor->flags, 0);
    assert_holds(&native, tensor->data, (int64_t)tensor->byte_offset, AG_LIST(double, 3));

    assert_ok(ag_from_dlpack(queue, tensor, NULL, &back));
    assert_values(back, AG_LIST(double, 3, 7, 11, 2, 6, 10, 1, 5, 9, 0, 4, 8));
    ag_array_release(back);
}
END_TEST

START_TEST(every_type_goes_there_and_back)
{
    for (ag_dtype dtype = AG_BOOL; ag_dtype_size(dtype); dtype++) {
        ag_array *x, *back;
        dlpack_tensor *tensor;
        assert_ok(ag_array_wrap(queue, buffer, dtype, 0, NULL, NULL, &x));
        assert_ok(ag_to_dlpack(x, queue, &tensor));
        assert_ok(ag_from_dlpack(queue, tensor, NULL, &back));
        ck_assert_int_eq(ag_array_dtype(back), dtype);
        ag_array_release(x);
        ag_array_release(back);
    }
}
END_TEST

START_TEST(an_import_is_written_in_place_and_then_deleted)
{
    dlpack_tensor tensor = callers_tensor();
    ag_array *x;
    assert_ok(ag_from_dlpack(queue, &tensor, NULL, &x));
    assert_ok(ag_add(x, x, &x));
    ck_assert_int_eq(deletions, 0);
    ag_array_release(x);
    assert_ok(ag_queue_wait(queue));
    ck_assert_int_eq(deletions, 1);
    assert_holds(&native, buffer, 0, AG_LIST(double, 0, 2, 4, 6, 8, 5));
}
END_TEST

START_TEST(read_only_goes_both_ways)
{
    dlpack_tensor given = callers_tensor(), *taken;
    given.flags = _i ? 0 : DLPACK_READ_ONLY;
    ag_array *x, *view;
    assert_ok(ag_from_dlpack(queue, &given, NULL, &x));
    ck_assert_int_eq(ag_array_is_read_only(x), !_i);
    assert_ok(ag_broadcast_to(x, AG_SHAPE(1 + _i, 4), &view));
    assert_ok(ag_to_dlpack(view, queue, &taken));
    ck_assert_uint_eq(taken->flags, DLPACK_READ_ONLY);
    taken->deleter(taken);
    ag_array_release(view);
    ag_array_release(x);
    assert_ok(ag_queue_wait(queue));
}
END_TEST

/* The consumer drops the tensor with its read still queued, and the pool reuses the memory. */
START_TEST(a_consumer_sees_the_result_and_not_the_next_use_of_its_memory)
{
    ag_queue *producer = open_queue(native.backend), *consumer = open_queue(native.backend);
    ag_native_queue theirs = {.size = sizeof theirs};
    assert_ok(ag_queue_get_native(consumer, &theirs));
    static const float first[4] = {1, 2, 3, 4}, second[4] = {0};
    float seen[4] = {0};
    ag_array *x = NULL, *next = NULL;
    dlpack_tensor *tensor;
    assert_ok(ag_upload_async(producer, first, sizeof first, AG_F32, AG_SHAPE(4), &x));
    assert_ok(ag_add(x, x, &x));
    assert_ok(ag_to_dlpack(x, consumer, &tensor));
    ag_array_release(x);
    void *memory = tensor->data, *reused;
    caller_read(&theirs, seen, memory, (int64_t)tensor->byte_offset, sizeof seen);
    tensor->deleter(tensor);

    assert_ok(ag_upload_async(producer, second, sizeof second, AG_F32, AG_SHAPE(4), &next));
    assert_ok(ag_array_get_native(next, &reused, &(int64_t){0}));
    ck_assert_ptr_eq(reused, memory);
    assert_ok(ag_queue_wait(producer));
    caller_wait(&theirs);
    for (int i = 0; i < 4; i++)
        ck_assert_float_eq(seen[i], 2.0F * (i + 1));
    ag_array_release(next);
    ag_queue_release(producer);
    ag_queue_release(consumer);
}
END_TEST

START_TEST(an_import_waits_for_its_producer)
{
    ag_queue *producer = open_queue(native.backend), *consumer = open_queue(native.backend);
    static const float values[4] = {1, 2, 3, 4};
    ag_array *x = NULL, *imported;
    dlpack_tensor *tensor;
    assert_ok(ag_upload_async(producer, values, sizeof values, AG_F32, AG_SHAPE(4), &x));
    assert_ok(ag_add(x, x, &x));
    assert_ok(ag_to_dlpack(x, producer, &tensor));
    assert_ok(ag_from_dlpack(consumer, tensor, producer, &imported));
    assert_values(imported, AG_LIST(double, 2, 4, 6, 8));
    ag_array_release(x);
    ag_array_release(imported);
    ag_queue_release(producer);
    ag_queue_release(consumer);
}
END_TEST

/* The queue holds the import, which holds the export, which holds the queue. */
START_TEST(a_round_trip_is_let_go_of_with_the_queue)
{
    dlpack_tensor given = callers_tensor(), *taken;
    ag_array *x, *back;
    assert_ok(ag_from_dlpack(queue, &given, NULL, &x));
    assert_ok(ag_to_dlpack(x, queue, &taken));
    assert_ok(ag_from_dlpack(queue, taken, NULL, &back));
    assert_ok(ag_add(back, back, &back));
    ag_array_release(x);
    ag_array_release(back);
    ag_queue_release(queue);
    queue = NULL;
    ck_assert_int_eq(deletions, 1);
}
END_TEST

START_TEST(a_tensor_that_is_refused_stays_the_callers)
{
    ag_array *x = NULL;
    dlpack_tensor tensor;
#define REFUSED(change, status, words)                                                             \
    tensor = callers_tensor();                                                                     \
    tensor.change;                                                                                 \
    assert_fails(ag_from_dlpack(queue, &tensor, NULL, &x), status, words)
    REFUSED(major = 2, AG_ERR_UNSUPPORTED, "DLPack 2.99");
    REFUSED(bits = 8, AG_ERR_TYPE, "8 bits");
    REFUSED(lanes = 4, AG_ERR_TYPE, "4 lanes");
    REFUSED(device_type = 7, AG_ERR_ARGUMENT, "device type is 7");
    REFUSED(ndim = 9, AG_ERR_SHAPE, "9");
    REFUSED(shape = NULL, AG_ERR_ARGUMENT, "NULL");
    REFUSED(byte_offset = 1, AG_ERR_ARGUMENT, "aligned");
    assert_ok(ag_queue_wait(queue));
    ck_assert_int_eq(deletions, 0);
}
END_TEST

void add_dlpack_tests(TCase *tests)
{
    tcase_add_test(tests, a_flipped_and_transposed_view_keeps_its_strides);
    tcase_add_test(tests, every_type_goes_there_and_back);
    tcase_add_test(tests, an_import_is_written_in_place_and_then_deleted);
    tcase_add_loop_test(tests, read_only_goes_both_ways, 0, 2);
    tcase_add_test(tests, a_consumer_sees_the_result_and_not_the_next_use_of_its_memory);
    tcase_add_test(tests, an_import_waits_for_its_producer);
    tcase_add_test(tests, a_round_trip_is_let_go_of_with_the_queue);
    tcase_add_test(tests, a_tensor_that_is_refused_stays_the_callers);
}
