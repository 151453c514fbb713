/* The compiler in NVIDIA's driver, through the public calls. The cards are two sm_86 and an sm_60,
 * which NVRTC 13 has dropped. */
#include "cuda/opencl.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1000, THREADS = 4 };

static ag_queue *open_card(const char *id, const char *disabled)
{
    setenv("ANYGPU_DISABLE", disabled, 1);
    return open_queue(id);
}

static const char *compiler_of(const ag_queue *queue)
{
    const char *name = NULL;
    assert_ok(ag_device_compiler(ag_queue_device(queue), &name));
    return name;
}

static ag_status create_kernel(ag_queue *queue, const char *value, ag_kernel **kernel)
{
    char source[256];
    snprintf(source, sizeof source,
             "AG_KERNEL void k(ag_position i, AG_GLOBAL float *y)\n{\n    y[i] = %s;\n}", value);
    return ag_kernel_create(queue, source, "k", kernel);
}

/* Builds and runs a kernel of its own for each factor. */
static void assert_scales(ag_queue *queue, int factor)
{
    char value[64];
    snprintf(value, sizeof value, "%d * sqrtf(i * i)", factor);
    ag_kernel *kernel = NULL;
    ag_array *y = NULL;
    float values[COUNT];
    assert_ok(create_kernel(queue, value, &kernel));
    assert_ok(ag_empty(queue, AG_F32, AG_SHAPE(COUNT), &y));
    assert_ok(ag_kernel_launch(kernel, AG_SHAPE(COUNT), AG_ARGS(AG_ARRAY("y", y))));
    assert_ok(ag_download(y, values, sizeof values));
    for (int i = 0; i < COUNT; i++)
        ck_assert_float_eq(values[i], factor * i);
    ag_array_release(y);
    ag_kernel_release(kernel);
}

START_TEST(nvrtc_comes_first_and_the_driver_takes_the_cards_that_it_lacks)
{
    ag_queue *recent = open_card("cuda:0", ""), *old = open_card("cuda:2", "");
    assert_scales(recent, 2);
    ck_assert_int_eq(standin_opencl.builds, 0);
    assert_ok(ag_device_check(ag_queue_device(old)));
    assert_scales(old, 2);
    ck_assert_int_eq(standin_opencl.builds, strstr(compiler_of(old), "NVRTC 12") ? 0 : 1);
    ag_queue_release(recent);
    ag_queue_release(old);
}
END_TEST

START_TEST(the_context_is_on_the_card_in_use_and_goes_once_it_is_idle)
{
    ag_queue *queue = open_card(_i ? "cuda:1" : "cuda:0", "nvrtc");
    ck_assert_ptr_nonnull(strstr(compiler_of(queue), "NVIDIA driver"));
    ck_assert_int_eq(standin_opencl.contexts_made, 0);
    ag_kernel *kernel = NULL;
    assert_ok(create_kernel(queue, "1", &kernel));
    ck_assert_int_eq(standin_opencl.contexts_made, 1);
    ck_assert_int_eq(standin_opencl.live_contexts[!_i], 0);
    while (standin_opencl.live_contexts[_i] > 0) /* the test's time limit ends this */
        usleep(10000);
    assert_scales(queue, 3);
    ck_assert_int_eq(standin_opencl.contexts_made, 2);
    assert_ok(ag_queue_trim(queue));
    ck_assert_int_eq(standin_opencl.live_contexts[_i], 0);
    ag_kernel_release(kernel);
    ag_queue_release(queue);
}
END_TEST

static void *scale_and_trim(void *factor)
{
    ag_queue *queue = open_queue("cuda:0");
    assert_scales(queue, *(int *)factor);
    assert_ok(ag_queue_trim(queue));
    ag_queue_release(queue);
    return NULL;
}

START_TEST(threads_compile_and_trim_at_once)
{
    setenv("ANYGPU_DISABLE", "nvrtc", 1);
    pthread_t threads[THREADS];
    int factors[THREADS] = {2, 3, 4, 5};
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, scale_and_trim, &factors[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(standin_opencl.builds, THREADS);
    ck_assert_int_eq(standin_opencl.live_contexts[0], 0);
}
END_TEST

START_TEST(signals_stay_the_programs_and_a_child_can_exit)
{
    ag_queue *queue = open_card("cuda:0", "nvrtc");
    assert_scales(queue, 2);
    ck_assert(signal(SIGUSR2, SIG_DFL) == SIG_DFL);

    /* This would end the process, if the thread that frees contexts took it. */
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    kill(getpid(), SIGUSR2);
    ck_assert_int_eq(sigwaitinfo(&awaited, NULL), SIGUSR2);

    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert(WIFEXITED(status));
    ag_queue_release(queue);
}
END_TEST

START_TEST(failures_name_their_cause_and_do_not_last)
{
    ag_queue *queue = open_card("cuda:0", "nvrtc");
    ag_kernel *kernel = NULL;
    standin_opencl.is_card_full = true;
    assert_fails(create_kernel(queue, "1", &kernel), AG_ERR_NO_MEMORY, "500 MiB");
    standin_opencl.is_card_full = false;
    assert_fails(create_kernel(queue, "missing", &kernel), AG_ERR_COMPILE, "<source>:3:");
    assert_fails(create_kernel(queue, "get_work_dim()", &kernel), AG_ERR_COMPILE, "%envreg");
    assert_scales(queue, 2);
    ag_queue_release(queue);
}
END_TEST

START_TEST(it_is_absent_when_turned_off_or_in_exclusive_mode)
{
    if (_i)
        setenv("ANYGPU_STANDIN_EXCLUSIVE", "1", 1);
    ag_queue *queue = open_card("cuda:0", _i ? "nvrtc,packs" : "nvrtc,packs,nvidia-opencl");
    assert_fails(ag_device_check(ag_queue_device(queue)), AG_ERR_UNSUPPORTED,
                 _i ? "exclusive mode" : "nvidia-opencl is turned off");
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1); /* no folder, so every test compiles */
    TCase *tests;
    Suite *suite = suite_with_case("driver compiler", &tests);
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, nvrtc_comes_first_and_the_driver_takes_the_cards_that_it_lacks);
    tcase_add_loop_test(tests, the_context_is_on_the_card_in_use_and_goes_once_it_is_idle, 0, 2);
    tcase_add_test(tests, threads_compile_and_trim_at_once);
    tcase_add_test(tests, signals_stay_the_programs_and_a_child_can_exit);
    tcase_add_test(tests, failures_name_their_cause_and_do_not_last);
    tcase_add_loop_test(tests, it_is_absent_when_turned_off_or_in_exclusive_mode, 0, 2);
    return suite;
}
