/* The promises of plugin.h that the conformance suite cannot reach through the core. */
#include "slots.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Launches of it do not commute, so its results show their order. */
static const char step_source[] = "__kernel void test(__global ulong *x, ulong n)"
                                  "{ x[get_local_id(0)] = 3 * x[get_local_id(0)] + n; }";

enum { BYTES = GROUP_SIZE * sizeof(uint64_t) };

static void *new_zeros(void *on_queue)
{
    void *buffer;
    uint64_t zeros[GROUP_SIZE] = {0};
    assert_slot(plugin->buffer_alloc(device, BYTES, &buffer));
    assert_slot(plugin->upload(on_queue, &(ag_address){buffer, 0}, zeros, BYTES, true));
    memset(zeros, 0xff, BYTES); /* a blocking upload is done with it */
    return buffer;
}

static void assert_all(void *on_queue, void *buffer, uint64_t expected)
{
    uint64_t values[GROUP_SIZE];
    assert_slot(plugin->download(on_queue, values, &(ag_address){buffer, 0}, BYTES));
    assert_slot(plugin->queue_wait(on_queue));
    for (int i = 0; i < GROUP_SIZE; i++)
        ck_assert_uint_eq(values[i], expected);
}

START_TEST(copies_and_launches_keep_their_order)
{
    open_device();
    void *step = build_kernel(step_source), *x = new_zeros(queue), *wide;
    assert_slot(plugin->buffer_alloc(device, 3 * BYTES, &wide));
    assert_slot(launch_on(queue, step, x, 1));
    assert_slot(launch_on(queue, step, x, 2));
    assert_slot(plugin->copy(queue, &(ag_address){wide, 8}, &(ag_address){x, 0}, BYTES));
    assert_slot(launch_on(queue, step, x, 1000));
    assert_slot(plugin->copy(queue, &(ag_address){wide, 2 * BYTES}, &(ag_address){wide, 8}, BYTES));
    assert_slot(plugin->copy(queue, &(ag_address){x, 0}, &(ag_address){wide, 2 * BYTES}, BYTES));
    assert_slot(launch_on(queue, step, x, 4));
    assert_all(queue, x, 19);
    plugin->buffer_free(device, wide);
    plugin->buffer_free(device, x);
    plugin->queue_close(queue);
}
END_TEST

START_TEST(events_order_two_queues_and_may_be_freed_early)
{
    open_device();
    void *step = build_kernel(step_source), *x = new_zeros(queue), *queues[2] = {queue}, *event;
    assert_slot(plugin->queue_open(device, &queues[1]));
    uint64_t expected = 0;
    for (int turn = 0; turn < 200; turn++) {
        assert_slot(launch_on(queues[turn % 2], step, x, turn));
        expected = 3 * expected + turn;
        assert_slot(plugin->event_record(queues[turn % 2], &event));
        assert_slot(plugin->queue_wait_event(queues[1 - turn % 2], event));
        plugin->event_free(device, event);
    }
    assert_all(queues[0], x, expected);
    assert_slot(plugin->queue_wait(queues[1]));
    plugin->queue_close(queues[1]);
    plugin->queue_close(queues[0]);
    plugin->buffer_free(device, x);
}
END_TEST

START_TEST(work_finishes_with_no_wait_and_reaches_pinned_memory)
{
    open_device();
    void *x = new_zeros(queue), *pinned, *event;
    assert_slot(plugin->pinned_alloc(device, BYTES, &pinned));
    ck_assert_uint_eq((uintptr_t)pinned % 64, 0);
    assert_slot(launch_on(queue, build_kernel(step_source), x, 7));
    assert_slot(plugin->download(queue, pinned, &(ag_address){x, 0}, BYTES));
    assert_slot(plugin->event_record(queue, &event));
    for (bool done = false; !done;)
        if (plugin->event_query(device, event, &done) != AG_OK)
            ck_abort_msg("%s", slot_message());
    ck_assert_uint_eq(((uint64_t *)pinned)[GROUP_SIZE - 1], 7);
    plugin->event_free(device, event);
    plugin->pinned_free(device, pinned);
    plugin->buffer_free(device, x);
}
END_TEST

enum { THREADS = 4, LAUNCHES = 300 };

typedef struct worker {
    pthread_t thread;
    void *kernel, *queue, *buffer;
    uint64_t expected;
} worker;

static void *launch_many(void *data)
{
    worker *w = data;
    for (uint64_t n = (uintptr_t)w; n < (uintptr_t)w + LAUNCHES; n++) {
        launch_on(w->queue, w->kernel, w->buffer, n); /* a failure shows in the result */
        w->expected = 3 * w->expected + n;
    }
    return NULL;
}

START_TEST(threads_share_a_kernel)
{
    open_device();
    void *step = build_kernel(step_source);
    worker workers[THREADS];
    for (worker *w = workers; w < workers + THREADS; w++) {
        *w = (worker){.kernel = step};
        assert_slot(plugin->queue_open(device, &w->queue));
        w->buffer = new_zeros(w->queue);
    }
    for (worker *w = workers; w < workers + THREADS; w++)
        ck_assert_int_eq(pthread_create(&w->thread, NULL, launch_many, w), 0);
    for (worker *w = workers; w < workers + THREADS; w++)
        pthread_join(w->thread, NULL);
    for (worker *w = workers; w < workers + THREADS; w++) {
        assert_all(w->queue, w->buffer, w->expected);
        plugin->queue_close(w->queue);
        plugin->buffer_free(device, w->buffer);
    }
}
END_TEST

START_TEST(a_binary_loads_from_a_copy)
{
    open_device();
    ag_binary binary;
    assert_slot(plugin->compile(info.target, step_source, &binary));
    void *copy = malloc(binary.bytes), *module, *step;
    memcpy(copy, binary.data, binary.bytes);
    binary.release(binary.data);
    assert_slot(plugin->module_load(device, copy, binary.bytes, &module));
    free(copy);
    assert_slot_fails(plugin->kernel_get(device, module, "absent", &step), AG_ERR_DEVICE, "absent");
    assert_slot(plugin->kernel_get(device, module, "test", &step));
    void *x = new_zeros(queue);
    assert_slot(launch_on(queue, step, x, 5));
    assert_all(queue, x, 5);
    plugin->buffer_free(device, x);
}
END_TEST

START_TEST(bad_code_is_an_error_with_the_log)
{
    open_device();
    ag_binary binary;
    void *module;
    dup2(STDERR_FILENO, STDOUT_FILENO); /* an old ocloc prints, which would spoil the TAP */
    assert_slot_fails(plugin->compile(info.target, "__kernel void k() { misspelt; }", &binary),
                      AG_ERR_COMPILE, "misspelt");
    ck_assert_int_ne(plugin->module_load(device, "no code at all, this", 20, &module), AG_OK);
}
END_TEST

START_TEST(a_full_device_fails_at_allocation_and_recovers)
{
    mallopt(M_PERTURB, 0); /* Meson turns it on, and it would fill every byte */
    open_device();
    enum { PARTS = 32 };
    void *buffers[PARTS + 1];
    assert_slot_fails(plugin->buffer_alloc(device, info.max_buffer_bytes + 1, buffers),
                      AG_ERR_NO_MEMORY, "bytes");
    uint64_t part = info.memory_bytes / PARTS;
    for (int i = 0; i < PARTS; i++)
        assert_slot(plugin->buffer_alloc(device, part, &buffers[i]));
    assert_slot_fails(plugin->buffer_alloc(device, part, &buffers[PARTS]), AG_ERR_NO_MEMORY,
                      "no room");
    plugin->buffer_free(device, buffers[0]);
    assert_slot(plugin->buffer_alloc(device, part, &buffers[0]));
    for (int i = 0; i < PARTS; i++)
        plugin->buffer_free(device, buffers[i]);
}
END_TEST

void add_slot_tests(TCase *tests)
{
    tcase_add_test(tests, copies_and_launches_keep_their_order);
    tcase_add_test(tests, events_order_two_queues_and_may_be_freed_early);
    tcase_add_test(tests, work_finishes_with_no_wait_and_reaches_pinned_memory);
    tcase_add_test(tests, a_binary_loads_from_a_copy);
    tcase_add_test(tests, bad_code_is_an_error_with_the_log);
    tcase_add_test(tests, a_full_device_fails_at_allocation_and_recovers);
}

void add_threaded_slot_tests(TCase *tests)
{
    tcase_add_test(tests, threads_share_a_kernel);
}
