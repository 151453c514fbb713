/* Work on one stream is in order, whoever sends it. */
#include "caller.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(work_runs_between_the_callers_own)
{
    ag_array *x = wrap_floats(AG_SHAPE(4), NULL);
    static const float later = 100;
    assert_ok(ag_add(x, x, &x));
    caller_write(&native, buffer, 0, &later, sizeof later);
    assert_ok(ag_add(x, x, &x));
    assert_holds(&native, buffer, 0, AG_LIST(double, 200, 4, 8, 12, 4));
    ag_array_release(x);
}
END_TEST

START_TEST(the_callers_handles_come_back)
{
    ag_native_queue found = {.size = sizeof found};
    assert_ok(ag_queue_get_native(queue, &found));
    ck_assert_str_eq(found.backend, native.backend);
    ck_assert_ptr_eq(found.stream, native.stream);
    ck_assert_ptr_eq(found.context, native.context);
    ck_assert_ptr_eq(found.device, native.device);
    ck_assert_int_eq(found.dlpack_type, caller_dlpack_type);
    ck_assert_int_eq(found.index, strtol(strchr(ag_queue_device(queue)->id, ':') + 1, NULL, 10));
}
END_TEST

START_TEST(the_caller_works_on_our_stream_and_buffer)
{
    ag_queue *ours = open_queue(native.backend);
    ag_array *x = NULL, *tail;
    assert_ok(ag_upload(ours, (float[]){1, 2, 3, 4}, 4 * sizeof(float), AG_F32, AG_SHAPE(4), &x));
    assert_ok(ag_add(x, x, &x));
    assert_ok(ag_slice(x, AG_INDEX(AG_RANGE(1, AG_OPEN, 1)), &tail));

    ag_native_queue found = {.size = sizeof found};
    void *handle;
    int64_t offset;
    static const float theirs = 50;
    assert_ok(ag_queue_get_native(ours, &found));
    assert_ok(ag_array_get_native(tail, &handle, &offset));
    caller_write(&found, handle, offset, &theirs, sizeof theirs);
    assert_ok(ag_add(x, x, &x));
    assert_holds(&found, handle, offset, AG_LIST(double, 100, 12, 16));

    /* Wrapped, our own stream is on the same device, and not on a guest of it. */
    ag_queue *again;
    assert_ok(ag_queue_wrap(&found, NULL, &again));
    ck_assert_ptr_eq(ag_queue_device(again), ag_queue_device(ours));
    ag_queue_release(again);
    assert_values(x, AG_LIST(double, 4, 100, 12, 16));
    ag_array_release(x);
    ag_array_release(tail);
    ag_queue_release(ours);
}
END_TEST

START_TEST(arrays_move_between_the_callers_stream_and_ours)
{
    ag_queue *ours = open_queue(native.backend);
    ag_array *x = wrap_floats(AG_SHAPE(4), NULL), *moved = NULL;
    assert_ok(ag_to_queue(x, ours, &moved));
    assert_ok(ag_add(moved, moved, &moved));
    assert_ok(ag_to_queue(moved, queue, &x));
    assert_ok(ag_add(x, x, &x));
    assert_holds(&native, buffer, 0, AG_LIST(double, 0, 4, 8, 12));
    ag_array_release(x);
    ag_array_release(moved);
    ag_queue_release(ours);
}
END_TEST

START_TEST(a_stream_that_is_wrapped_again_keeps_its_kernels)
{
    ag_queue *again;
    assert_ok(ag_queue_wrap(&native, NULL, &again));
    ck_assert_ptr_eq(ag_queue_device(again), ag_queue_device(queue));
    ag_queue_release(again);
}
END_TEST

START_TEST(the_back_end_must_be_named_and_allowed)
{
    ag_queue *never = NULL;
    ag_native_queue wrong = native;
    wrong.backend = NULL;
    assert_fails(ag_queue_wrap(&wrong, NULL, &never), AG_ERR_ARGUMENT, "`backend`");
    wrong.backend = ag_queue_device(queue)->id;
    assert_fails(ag_queue_wrap(&wrong, NULL, &never), AG_ERR_ARGUMENT, "not a back end's name");
    wrong.backend = "vulkan";
    assert_fails(ag_queue_wrap(&wrong, NULL, &never), AG_ERR_NO_DEVICE, "vulkan");
    assert_fails(ag_queue_wrap(&native, AG_OPTIONS(ag_queue_options, .selector = "cpu"), &never),
                 AG_ERR_ARGUMENT, "no selector");
    char absent[32];
    snprintf(absent, sizeof absent, "%s:99", native.backend);
    setenv("DEVICE_SELECTOR", absent, 1);
    assert_fails(ag_queue_wrap(&native, NULL, &never), AG_ERR_NO_DEVICE, "DEVICE_SELECTOR");
    ck_assert_ptr_null(never);
}
END_TEST

START_TEST(only_the_cpu_works_after_a_fork)
{
    bool is_cpu = strcmp(native.backend, "cpu") == 0;
    pid_t child = fork();
    if (child == 0)
        _exit(ag_queue_wait(queue));
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), is_cpu ? AG_OK : AG_ERR_DEVICE);
}
END_TEST

void add_stream_tests(TCase *tests)
{
    tcase_add_test(tests, work_runs_between_the_callers_own);
    tcase_add_test(tests, the_callers_handles_come_back);
    tcase_add_test(tests, the_caller_works_on_our_stream_and_buffer);
    tcase_add_test(tests, arrays_move_between_the_callers_stream_and_ours);
    tcase_add_test(tests, a_stream_that_is_wrapped_again_keeps_its_kernels);
    tcase_add_test(tests, the_back_end_must_be_named_and_allowed);
    tcase_add_test(tests, only_the_cpu_works_after_a_fork);
}
