/* Fork, exit and crowds. DEVICE_SELECTOR picks the device under test first, and allows the CPU too.
 */
#include "tests/core/folder.h"
#include "work.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, FORKS = 12 };

/* True in the child, which a hang ends with SIGALRM. The parent gets false once the child has ended
 * well. */
static bool in_child(void)
{
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        return true;
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_msg(status == 0, "the child ended with wait status %d", status);
    return false;
}

static bool is_on_cpu(const ag_queue *queue)
{
    return strcmp(ag_queue_device(queue)->backend, "cpu") == 0;
}

static void work_on_new_queue(const char *selector)
{
    ag_queue *queue = new_queue(selector);
    do_all_work(queue, 0, SMALL, 3);
    ag_queue_release(queue);
}

static void require_refusal(ag_status status)
{
    require(status == AG_ERR_DEVICE && strstr(ag_error_message(), "fork"));
}

START_TEST(a_child_forked_before_start_up_has_every_device)
{
    size_t count;
    assert_ok(ag_plugin_count(&count));
    if (in_child()) {
        work_on_new_queue(NULL);
        _exit(0);
    }
    work_on_new_queue(NULL);
}
END_TEST

START_TEST(a_child_forked_after_counting_devices_is_refused_a_gpu_at_once)
{
    const ag_device *best = NULL;
    size_t count;
    assert_ok(ag_devices(NULL, &best, 1, &count));
    if (in_child()) {
        ag_queue *queue = NULL;
        if (strcmp(best->backend, "cpu") != 0)
            require_refusal(ag_queue_open(NULL, &queue));
        work_on_new_queue("cpu");
        _exit(0);
    }
    work_on_new_queue(NULL);
}
END_TEST

START_TEST(a_child_releases_what_it_inherits_and_the_parent_keeps_it)
{
    ag_queue *queue = new_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, 2), *y = NULL;
    ag_event *event = NULL;
    void *pinned = NULL;
    do_all_work(queue, 0, SMALL, 1);
    assert_ok(ag_pinned_alloc(queue, 64, &pinned));
    assert_ok(ag_matmul(x, x, &y));
    assert_ok(ag_event_record(queue, &event));
    bool is_child = in_child();
    if (is_child && !is_on_cpu(queue)) {
        require_refusal(ag_matmul(x, x, &y));
        require_refusal(ag_event_wait(event));
        require_refusal(ag_queue_trim(queue));
    } else {
        require_sum(y, SMALL * 4);
        do_all_work(queue, 0, SMALL, 1);
    }
    ag_pinned_free(pinned);
    ag_event_release(event);
    ag_array_release(x);
    ag_array_release(y);
    ag_queue_release(queue);
    if (is_child)
        _exit(0);
}
END_TEST

START_TEST(pending_work_runs_on_each_side_of_a_fork)
{
    ag_queue *queue = new_deferred_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, 2), *y = NULL;
    assert_ok(ag_matmul(x, x, &y));
    assert_ok(ag_add(x, y, &x));
    bool is_child = in_child();
    if (is_child && !is_on_cpu(queue)) {
        require_refusal(ag_add(x, y, &x));
        require_refusal(ag_queue_flush(queue));
    } else {
        require_sum(x, SMALL * 6);
    }
    ag_queue_release(queue);
    ag_array_release(x);
    ag_array_release(y);
    if (is_child)
        _exit(0);
}
END_TEST

START_TEST(a_queue_that_another_thread_holds_fails_at_once_in_the_child)
{
    stall s;
    stall_begin(&s, _i);
    if (in_child()) {
        ag_array *y = NULL;
        void *buffer;
        float values[SMALL * SMALL];
        require_refusal(ag_eval(s.queue, "x + 1", AG_ARGS(AG_ARRAY("x", s.array)), &y));
        require_refusal(ag_download(s.array, values, sizeof values));
        require_refusal(ag_array_get_native(s.array, &buffer, &(int64_t){0}));
        require_refusal(ag_negative(s.array, &y));
        require_ok(ag_queue_describe(s.queue, &(ag_queue_info){.size = sizeof(ag_queue_info)}));
        ag_array_release(s.array);
        ag_queue_release(s.queue);
        work_on_new_queue("cpu");
        _exit(0);
    }
    stall_end(&s);
}
END_TEST

static void run_kernel_on_cpu(int thread, void *data)
{
    (void)thread, (void)data;
    ag_queue *queue = new_queue("cpu");
    run_own_kernel(queue, SMALL, 2);
    ag_queue_release(queue);
}

/* Its first run reads the pipe `pause` to the end before it starts. */
static void use_compiler_that_pauses(void)
{
    FILE *script = fopen(in_folder("cc"), "w");
    ck_assert_ptr_nonnull(script);
    fprintf(script, "#!/bin/sh\nmkdir %s/once && read -r word <%s/pause\nexec cc \"$@\"\n", folder,
            folder);
    fclose(script);
    ck_assert_int_eq(chmod(in_folder("cc"), S_IRWXU), 0);
    ck_assert_int_eq(mkfifo(in_folder("pause"), S_IRWXU), 0);
    setenv("ANYGPU_CC", in_folder("cc"), 1);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
}

START_TEST(a_compile_blocks_neither_other_queues_nor_a_child_that_needs_the_kernel)
{
    team compiling;
    use_compiler_that_pauses();
    team_start(&compiling, 1, run_kernel_on_cpu, NULL);
    int pause = open(in_folder("pause"), O_WRONLY | O_CLOEXEC);
    work_on_new_queue("cpu");
    if (in_child()) {
        run_kernel_on_cpu(0, NULL);
        _exit(0);
    }
    close(pause);
    team_join(&compiling);
}
END_TEST

/* The first thread keeps the threads of cpu.so and of its libraries busy. */
static void work_until_told(int thread, void *should_stop)
{
    enum { PRODUCT = 3 };
    for (int round = 0; !*(atomic_bool *)should_stop; round++) {
        ag_queue *queue = new_queue(thread % 2 ? NULL : "cpu");
        int which = thread == 0 && round % 2 ? PRODUCT : (thread + round) % work_count;
        do_work(queue, which, thread == 0 ? LARGE : SMALL, thread + 1);
        ag_queue_release(queue);
    }
}

START_TEST(forks_amid_other_threads_work_leave_both_sides_working)
{
    atomic_bool should_stop = false;
    team others;
    /* Forks race with every first use but OpenBLAS's, whose own handler then runs before ours. */
    if (_i % 2)
        work_on_new_queue("cpu");
    else
        setenv("ANYGPU_DISABLE", "blas,lapack", 1);
    team_start(&others, 4, work_until_told, &should_stop);
    for (int i = 0; i < FORKS; i++) {
        usleep(500 * i);
        if (in_child()) {
            work_on_new_queue("cpu");
            _exit(0);
        }
    }
    should_stop = true;
    team_join(&others);
}
END_TEST

START_TEST(a_driver_may_fork_as_it_starts)
{
    size_t count;
    unsetenv("DEVICE_SELECTOR");
    if (in_child()) {
        assert_fails(ag_devices("forking", NULL, 0, &count), AG_ERR_NO_DEVICE, "ABI version");
        _exit(0);
    }
}
END_TEST

static void multiply_many(int thread, void *data)
{
    (void)thread, (void)data;
    ag_queue *queue = new_queue("cpu");
    ag_array *y = NULL;
    require_ok(ag_eval(queue, "x = ones((40, 40, 40)); x @ x", 0, NULL, &y));
    ag_array_release(y);
    ag_queue_release(queue);
}

/* Each thread's batch has a team of its own. OpenBLAS crashes where they come to too many. */
START_TEST(blas_has_at_most_32_callers_at_once)
{
    void *blas = dlopen(getenv("COUNTING_BLAS"), RTLD_NOW);
    ck_assert_ptr_nonnull(blas);
    setenv("OMP_NUM_THREADS", "4", 1);
    run_threads(multiply_many, NULL);
    int most = *(int *)dlsym(blas, "most_callers");
    ck_assert_int_gt(most, 4);
    ck_assert_int_le(most, 32);
}
END_TEST

/* Where a leak checker finds it. */
static ag_array *volatile live[2];

static void multiply_and_exit(int thread, void *repeats)
{
    (void)thread;
    ag_queue *queue = new_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, 1), *y = NULL;
    for (int i = 0; i < *(int *)repeats; i++)
        require_ok(ag_matmul(x, x, &y));
    live[0] = x;
    live[1] = y;
    exit(0);
}

START_TEST(exit_with_live_handles_and_running_work_is_clean)
{
    int repeats = _i == 0 ? 1 : 500;
    if (!in_child())
        return;
    if (_i < 2)
        multiply_and_exit(0, &repeats);
    team exiting;
    team_start(&exiting, 1, multiply_and_exit, &repeats);
    team_join(&exiting);
}
END_TEST

/* As a C++ program's static objects do. The driver's own handlers, being later, have run by then.
 */
static void release_at_exit(void)
{
    ag_array_release(live[0]);
}

START_TEST(the_last_handle_may_be_released_during_exit)
{
    if (!in_child())
        return;
    atexit(release_at_exit);
    ag_queue *queue = new_queue(NULL);
    do_all_work(queue, 0, SMALL, 1);
    live[0] = scaled_identity(queue, SMALL, 1);
    ag_queue_release(queue);
    exit(0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("process", &tests);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, a_child_forked_before_start_up_has_every_device);
    tcase_add_test(tests, a_child_forked_after_counting_devices_is_refused_a_gpu_at_once);
    tcase_add_test(tests, a_child_releases_what_it_inherits_and_the_parent_keeps_it);
    tcase_add_test(tests, pending_work_runs_on_each_side_of_a_fork);
    tcase_add_loop_test(tests, a_queue_that_another_thread_holds_fails_at_once_in_the_child, 0, 2);
    tcase_add_test(tests, a_compile_blocks_neither_other_queues_nor_a_child_that_needs_the_kernel);
    tcase_add_test(tests, blas_has_at_most_32_callers_at_once);
    tcase_add_test(tests, a_driver_may_fork_as_it_starts);
    tcase_add_loop_test(tests, exit_with_live_handles_and_running_work_is_clean, 0, 3);
    tcase_add_test(tests, the_last_handle_may_be_released_during_exit);

    TCase *busy = tcase_create("busy");
    tcase_set_tags(busy, "busy");
    tcase_set_timeout(busy, 4 * PATIENCE_SECONDS);
    tcase_add_loop_test(busy, forks_amid_other_threads_work_leave_both_sides_working, 0, 2);
    suite_add_tcase(suite, busy);
    return suite;
}
