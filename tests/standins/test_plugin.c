/* What cuda.so and hip.so promise beyond `anygpu check`. There are three devices: a usual card, one
 * that rocBLAS has no kernels for, and one that is newer than the compiler. */
#include "engine/streams.h"
#include "expect.h"

#include <stdlib.h>

#ifdef ROCM
#include "hip/rocm.h"
#define BACKEND "hip"
#define BLAS_NAME "hipBLAS"
#else
#include <cuda.h>
#define BACKEND "cuda"
#define BLAS_NAME "cuBLAS"
#endif

#define USUAL_CARD BACKEND ":0"
#define SECOND_CARD BACKEND ":1"
#define NEWEST_CARD BACKEND ":2"

static void assert_evaluates(ag_queue *queue, const char *text, int count, const double *expected)
{
    ag_array *value = evaluate(queue, text);
    assert_values(value, count, expected);
    ag_array_release(value);
}

static void assert_multiplies(ag_queue *queue)
{
    assert_evaluates(queue, "array([[1., 2.], [3., 4.]]) @ array([[5., 6.], [7., 8.]])",
                     AG_LIST(double, 19, 22, 43, 50));
}

static void assert_transforms(ag_queue *queue)
{
    assert_evaluates(queue, "irfft(array([10, -2 + 2j, -2]))", AG_LIST(double, 1, 2, 3, 4));
}

static const char *multiplier_of(const ag_queue *queue)
{
    const char *name = NULL;
    assert_ok(ag_device_implementation(ag_queue_device(queue), AG_DOMAIN_MATMUL, &name));
    return name;
}

START_TEST(devices_say_that_they_are_stand_ins)
{
    const ag_device *devices[MAX_DEVICES];
    size_t count = 0;
    assert_ok(ag_devices(NULL, devices, MAX_DEVICES, &count));
    ck_assert_int_eq(count, 3);
    for (size_t i = 0; i < count; i++) {
        ck_assert_ptr_nonnull(strstr(devices[i]->name, "stand-in"));
        ck_assert_str_eq(devices[i]->target, device_target(i));
    }
    assert_ok(ag_devices("GPU-32323232,GPU-2222222222222222", devices, 1, &count));
    ck_assert(count == 1 && strstr(devices[0]->id, ":1"));
}
END_TEST

START_TEST(the_libraries_serve_a_usual_card)
{
    ag_queue *queue = open_queue(USUAL_CARD);
    ck_assert_str_eq(multiplier_of(queue), BLAS_NAME);
    assert_multiplies(queue);
    assert_transforms(queue);
    assert_evaluates(queue, "x = full((2, 40), 3, dtype=float16); x @ x.T",
                     AG_LIST(double, 360, 360, 360, 360));
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_fault_shows_at_the_next_wait_and_stays_on_its_queue)
{
    ag_queue *queue = open_queue(USUAL_CARD), *other = open_queue(SECOND_CARD);
    ag_array *x = NULL, *y = NULL;
    double value = 1;
    assert_ok(ag_upload(queue, &value, sizeof value, AG_F64, AG_SHAPE(1), &x));
    assert_ok(ag_queue_wait(queue));
    inject_fault();
    assert_ok(ag_astype(x, AG_F32, &y));
    ck_assert_int_eq(ag_queue_wait(queue), AG_ERR_DEVICE);
    ck_assert_int_eq(ag_queue_wait(queue), AG_ERR_DEVICE);
    ck_assert_int_eq(ag_download(x, &value, sizeof value), AG_ERR_DEVICE);
    ck_assert_int_eq(ag_astype(x, AG_F32, &y), AG_ERR_DEVICE);
    ag_array_release(x);
    ag_array_release(y);
    ag_queue_release(queue);

    assert_evaluates(other, "arange(3)", AG_LIST(double, 0, 1, 2));
    ag_queue_release(other);
}
END_TEST

START_TEST(arrays_move_between_cards_in_order)
{
    ag_queue *from = open_queue(USUAL_CARD), *to = open_queue(_i ? SECOND_CARD : USUAL_CARD);
    ag_array *x = evaluate(from, "arange(3)"), *moved = NULL;
    assert_ok(ag_to_queue(x, to, &moved));
    ag_array_release(x);
    ag_queue_release(from);
    assert_values(moved, AG_LIST(double, 0, 1, 2));
    ag_array_release(moved);
    ag_queue_release(to);
}
END_TEST

/* Long enough for several threads, and ragged. The second upload finds the slots still in use. */
START_TEST(long_copies_are_in_order_and_done_with_the_hosts_memory)
{
    enum { COUNT = (5 << 20) + 12345 };
    size_t bytes = COUNT * sizeof(int32_t);
    int32_t *data = malloc(bytes);
    ag_queue *queue = open_queue(SECOND_CARD);
    ag_array *arrays[2] = {NULL};
    for (int a = 0; a < 2; a++) {
        for (int i = 0; i < COUNT; i++)
            data[i] = i + a;
        assert_ok(ag_upload(queue, data, bytes, AG_I32, AG_SHAPE(COUNT), &arrays[a]));
    }
    for (int a = 0; a < 2; a++) {
        memset(data, 0xff, bytes);
        assert_ok(ag_download(arrays[a], data, bytes));
        int right = 0;
        while (right < COUNT && data[right] == right + a)
            right++;
        ck_assert_int_eq(right, COUNT);
        assert_ok(ag_queue_trim(queue));
    }
    inject_fault();
    ck_assert_int_eq(ag_download(arrays[0], data, bytes), AG_ERR_DEVICE);
    ag_array_release(arrays[0]);
    ag_array_release(arrays[1]);
    ag_queue_release(queue);
    free(data);
}
END_TEST

START_TEST(an_upload_is_done_with_its_source_where_the_card_reads_host_pages)
{
    setenv("ANYGPU_STANDIN_HOST_PAGES", "1", 1);
    ag_queue *queue = open_queue(USUAL_CARD);
    ag_array *x = NULL;
    double value = 7;
    assert_ok(ag_upload(queue, &value, sizeof value, AG_F64, AG_SHAPE(1), &x));
    value = 0;
    assert_ok(ag_download(x, &value, sizeof value));
    ck_assert(value == 7);
    ag_array_release(x);
    ag_queue_release(queue);
}
END_TEST

/* With `chosen`, the caller works on the second card. */
static void start_as_a_caller(bool chosen)
{
#ifdef ROCM
    SUCCEEDS(hipSetDevice(chosen));
#else
    CUcontext context;
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuDevicePrimaryCtxRetain(&context, 1));
    if (chosen)
        SUCCEEDS(cuCtxPushCurrent(context));
#endif
}

START_TEST(the_callers_context_is_left_as_it_was)
{
    start_as_a_caller(_i);
    int callers = current_device();
    ag_queue *queue = NULL;
    ag_event *event = NULL;
    void *pinned = NULL;
    ag_array *most_memory = NULL, *more = NULL;
#define STEP(call)                                                                                 \
    do {                                                                                           \
        call;                                                                                      \
        ck_assert_int_eq(current_device(), callers);                                               \
    } while (0)
    STEP(queue = open_queue(USUAL_CARD));
    STEP(assert_multiplies(queue));
    STEP(assert_transforms(queue));
    STEP(assert_ok(ag_event_record(queue, &event)));
    STEP(assert_ok(ag_event_wait(event)));
    STEP(ag_event_release(event));
    STEP(assert_ok(ag_pinned_alloc(queue, 1, &pinned)));
    STEP(ag_pinned_free(pinned));
    STEP(most_memory = evaluate(queue, "empty(2**29)"));
    STEP(ck_assert_int_eq(ag_eval(queue, "empty(2**29)", 0, NULL, &more), AG_ERR_NO_MEMORY));
    STEP(ag_array_release(most_memory));
    STEP(assert_ok(ag_queue_trim(queue)));
    STEP(ag_queue_release(queue));
}
END_TEST

#ifdef ROCM
START_TEST(a_card_without_rocblas_kernels_gets_the_portable_ones)
{
    ag_queue *queue = open_queue(SECOND_CARD);
    ck_assert_str_eq(multiplier_of(queue), "portable");
    assert_multiplies(queue);
    ag_queue_release(queue);
}
END_TEST
#endif

START_TEST(a_card_newer_than_the_compiler_does_not_end_the_process)
{
    ag_queue *queue = open_queue(NEWEST_CARD);
#ifdef ROCM
    ag_array *x = NULL;
    assert_fails(ag_eval(queue, "arange(3)", 0, NULL, &x), AG_ERR_UNSUPPORTED, device_target(2));
#else
    assert_evaluates(queue, "arange(3)", AG_LIST(double, 0, 1, 2)); /* as PTX */
#endif
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case(BACKEND ".so on a stand-in", &tests);
    tcase_add_test(tests, devices_say_that_they_are_stand_ins);
    tcase_add_test(tests, the_libraries_serve_a_usual_card);
    tcase_add_test(tests, a_fault_shows_at_the_next_wait_and_stays_on_its_queue);
    tcase_add_loop_test(tests, arrays_move_between_cards_in_order, 0, 2);
    tcase_add_test(tests, long_copies_are_in_order_and_done_with_the_hosts_memory);
    tcase_add_test(tests, an_upload_is_done_with_its_source_where_the_card_reads_host_pages);
    tcase_add_loop_test(tests, the_callers_context_is_left_as_it_was, 0, 2);
#ifdef ROCM
    tcase_add_test(tests, a_card_without_rocblas_kernels_gets_the_portable_ones);
#endif
    tcase_add_test(tests, a_card_newer_than_the_compiler_does_not_end_the_process);
    return suite;
}
