/* Queues, their pools and their faults. The mock device has 1 MiB. */
#include "tests/support/support.h"

#include <pthread.h>
#include <stdlib.h>

enum { KIB = 1024 };

static void set_up(void)
{
    setenv("MOCK_cuda", "gpu/1/Mock,igpu/2/Mock without float64", 1);
}

static ag_queue_info usage_of(ag_queue *queue)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    return usage;
}

static ag_array *new_bytes(ag_queue *queue, int64_t bytes)
{
    ag_array *x;
    assert_ok(ag_empty(queue, AG_U8, AG_SHAPE(bytes), &x));
    return x;
}

START_TEST(a_loop_allocates_only_on_its_first_pass)
{
    ag_queue *queue = open_queue("cpu");
    uint64_t after_first = 0;
    for (int pass = 0; pass < 5; pass++) {
        ag_array_release(
            evaluate(queue, "x = rfft(arange(1000.)); var(irfft(x) @ ones((1000, 9)))"));
        if (pass == 0)
            after_first = usage_of(queue).device_allocations;
    }
    ck_assert_uint_gt(after_first, 0);
    ck_assert_uint_eq(usage_of(queue).device_allocations, after_first);
    assert_ok(ag_queue_trim(queue));
    ck_assert_uint_eq(usage_of(queue).bytes_in_use + usage_of(queue).bytes_pooled, 0);
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_block_holds_what_was_asked_and_little_more)
{
    ag_queue *queue = open_queue("cuda");
    for (uint64_t bytes = 1; bytes < 900 * KIB; bytes += 1 + bytes / 50) {
        ag_array *x = new_bytes(queue, (int64_t)bytes);
        ck_assert_uint_ge(usage_of(queue).bytes_in_use, bytes);
        ck_assert_uint_le(usage_of(queue).bytes_in_use, bytes + bytes / 16 + 256);
        ag_array_release(x);
    }
    ag_queue_release(queue);
}
END_TEST

START_TEST(the_pool_keeps_the_newest_blocks_within_its_cap)
{
    ag_queue *queue;
    uint64_t cap = 100 * KIB;
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cuda", .pool_bytes = &cap),
                            &queue));
    ag_array_release(new_bytes(queue, 64 * KIB));
    ag_array_release(new_bytes(queue, 16 * KIB));
    ag_array_release(new_bytes(queue, 32 * KIB));
    ck_assert_uint_eq(usage_of(queue).bytes_pooled, 48 * KIB);
    ag_queue_release(queue);
}
END_TEST

START_TEST(running_out_empties_the_pool_first_and_spoils_nothing)
{
    ag_queue *queue = open_queue("cuda");
    ag_array_release(new_bytes(queue, 400 * KIB));
    ag_array *large = new_bytes(queue, 800 * KIB), *more = NULL;
    assert_fails(ag_negative(large, &more), AG_ERR_NO_MEMORY,
                 "cuda:0 is out of memory: 819200 bytes");
    assert_fails(ag_zeros(queue, AG_U8, AG_SHAPE(1L << 40), &more), AG_ERR_NO_MEMORY,
                 "too little memory");
    ck_assert_ptr_null(more);
    assert_ok(ag_negative(large, &large));
    ag_array_release(large);
    ag_queue_release(queue);
}
END_TEST

/* The same device, the same card through another back end, and two users of the host's memory. */
static const char *const sharers[][2] = {
    {"cuda:0", "cuda:0"}, {"cuda:0", "opencl:0"}, {"cuda:1", "cpu"}};

START_TEST(running_out_empties_the_pools_that_share_the_memory)
{
    setenv("MOCK_opencl", "gpu/1/Mock", 1);
    setenv("MOCK_hip", "gpu/3/Another card", 1);
    ag_queue *needy = open_queue(sharers[_i][0]), *idle = open_queue(sharers[_i][1]);
    ag_queue *apart = open_queue("hip");
    ag_array_release(new_bytes(idle, 400 * KIB));
    ag_array_release(new_bytes(apart, 400 * KIB));
    ag_array *large = new_bytes(needy, 800 * KIB), *more = NULL;
    assert_fails(ag_negative(large, &more), AG_ERR_NO_MEMORY, "out of memory");
    ck_assert_uint_eq(usage_of(idle).bytes_pooled, 0);
    ck_assert_uint_eq(usage_of(apart).bytes_pooled, 400 * KIB);
    ag_array_release(large);
    ag_queue_release(needy);
    ag_queue_release(idle);
    ag_queue_release(apart);
}
END_TEST

/* Between them the arrays always fit, but the pools that they leave behind do not. */
static void *allocate_in_many_sizes(void *unused)
{
    for (int round = 0; round < 20; round++) {
        ag_queue *queue = open_queue("cuda");
        for (int64_t kib = 1; kib < 30; kib++)
            ag_array_release(new_bytes(queue, (kib + 60) * KIB));
        ag_queue_release(queue);
    }
    return unused;
}

START_TEST(threads_take_memory_from_each_other)
{
    pthread_t threads[3];
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, allocate_in_many_sizes, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    ag_queue *queue = open_queue("cuda");
    ag_array_release(new_bytes(queue, 1024 * KIB));
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_fault_stays_on_its_queue)
{
    ag_queue *failed = open_queue("cuda"), *other = open_queue("cuda");
    ag_array *x = new_bytes(failed, 4);
    char bytes[4];
    setenv("MOCK_FAULT", "1", 1);
    assert_ok(ag_negative(x, &x));
    assert_fails(ag_download(x, bytes, sizeof bytes), AG_ERR_DEVICE, "mock bad address");
    unsetenv("MOCK_FAULT");
    assert_fails(ag_queue_wait(failed), AG_ERR_DEVICE, "mock bad address");
    assert_fails(ag_negative(x, &x), AG_ERR_DEVICE, "mock bad address");
    assert_ok(ag_queue_wait(other));
    ag_array_release(x);
    ag_queue_release(failed);
    ag_queue_release(other);
}
END_TEST

START_TEST(handles_are_released_in_any_order)
{
    ag_queue *queue = open_queue("cpu");
    ag_array *x = evaluate(queue, "arange(4)"), *view;
    ag_event *event;
    void *pinned;
    assert_ok(ag_flip(x, 0, NULL, &view));
    assert_ok(ag_event_record(queue, &event));
    assert_ok(ag_pinned_alloc(queue, 100, &pinned));
    ck_assert_uint_eq((uintptr_t)pinned % 64, 0);
    ag_queue_release(queue);
    ag_array_release(ag_array_retain(x));
    ag_array_release(x);
    assert_values(view, AG_LIST(double, 3, 2, 1, 0));
    ag_array_release(view);
    ag_pinned_free(pinned);
    ag_event_release(ag_event_retain(event));
    assert_ok(ag_event_wait(event));
    ag_event_release(event);
}
END_TEST

START_TEST(arrays_cross_queues_only_by_a_copy)
{
    ag_queue *cpu = open_queue("cpu"), *twin = open_queue("cpu"), *mock = open_queue("cuda");
    ag_array *x = evaluate(cpu, "arange(3.)"), *flipped, *far = NULL, *back = NULL, *near = NULL;
    assert_ok(ag_flip(x, 0, NULL, &flipped));
    assert_ok(ag_to_queue(flipped, mock, &far));
    assert_ok(ag_to_queue(far, cpu, &back));
    assert_ok(ag_to_queue(back, twin, &near));
    assert_values(near, AG_LIST(double, 2, 1, 0));
    assert_fails(ag_add(x, near, &x), AG_ERR_ARGUMENT, "ag_to_queue");
    assert_fails(ag_negative(x, &near), AG_ERR_ARGUMENT, "ag_to_queue");
    ag_array *arrays[] = {x, flipped, far, back, near};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        ag_array_release(arrays[i]);
    ag_queue_release(cpu);
    ag_queue_release(twin);
    ag_queue_release(mock);
}
END_TEST

START_TEST(without_float64_promotion_gives_float32_and_asking_is_an_error)
{
    ag_queue *queue = open_queue("cuda:1");
    const char *texts[] = {"linspace(0, pi, 100)",
                           "arange(3) / 2",
                           "mean(arange(3))",
                           "zeros(2)",
                           "ones(2, dtype=float32) + arange(2)",
                           "fftfreq(4)"};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        ag_array *x = evaluate(queue, texts[i]);
        ck_assert_int_eq(ag_array_dtype(x), AG_F32);
        ag_array_release(x);
    }
    ag_array *x = NULL;
    double one = 1;
    assert_fails(ag_upload(queue, &one, sizeof one, AG_F64, 0, NULL, &x), AG_ERR_UNSUPPORTED,
                 "has no float64");
    assert_fails(ag_eval(queue, "arange(3).astype(complex128)", 0, NULL, &x), AG_ERR_UNSUPPORTED,
                 "complex64");
    ag_queue_release(queue);
}
END_TEST

START_TEST(options_of_other_versions_are_read_by_their_size)
{
    struct {
        ag_queue_options known;
        uint64_t newer;
    } options = {{.size = sizeof options, .selector = "cpu"}, 0};
    ag_queue *queue;
    assert_ok(ag_queue_open(&options.known, &queue));
    ag_queue_release(queue);
    options.newer = 1;
    assert_fails(ag_queue_open(&options.known, &queue), AG_ERR_ARGUMENT, "does not know");

    options.known.size = offsetof(ag_queue_options, selector);
    assert_ok(ag_queue_open(&options.known, &queue));
    ck_assert_str_eq(ag_queue_device(queue)->id, "cuda:0");
    ag_queue_release(queue);
    options.known.size = 0;
    assert_fails(ag_queue_open(&options.known, &queue), AG_ERR_ARGUMENT, "sizeof");
}
END_TEST

static void *square_often(void *shared)
{
    for (int i = 0; i < 20; i++) {
        ag_queue *queue = i % 2 ? ag_queue_retain(shared) : open_queue("cpu");
        ag_array *total = evaluate(queue, "x = ones((20, 20)); sum(x @ x)");
        assert_values(total, AG_LIST(double, 8000));
        ag_array_release(total);
        ag_queue_release(queue);
    }
    return NULL;
}

START_TEST(threads_share_a_queue_and_open_their_own)
{
    ag_queue *queue = open_queue("cpu");
    pthread_t threads[8];
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, square_often, queue);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(usage_of(queue).bytes_in_use, 0);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("queues", &tests);
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_loop_allocates_only_on_its_first_pass);
    tcase_add_test(tests, a_block_holds_what_was_asked_and_little_more);
    tcase_add_test(tests, the_pool_keeps_the_newest_blocks_within_its_cap);
    tcase_add_test(tests, running_out_empties_the_pool_first_and_spoils_nothing);
    tcase_add_loop_test(tests, running_out_empties_the_pools_that_share_the_memory, 0,
                        ARRAY_LENGTH(sharers));
    tcase_add_test(tests, threads_take_memory_from_each_other);
    tcase_add_test(tests, a_fault_stays_on_its_queue);
    tcase_add_test(tests, handles_are_released_in_any_order);
    tcase_add_test(tests, arrays_cross_queues_only_by_a_copy);
    tcase_add_test(tests, without_float64_promotion_gives_float32_and_asking_is_an_error);
    tcase_add_test(tests, options_of_other_versions_are_read_by_their_size);
    tcase_add_test(tests, threads_share_a_queue_and_open_their_own);
    return suite;
}
