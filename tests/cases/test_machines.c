/* Machines on which other libraries have gone wrong: their drivers, cards and shared caches. */
#include "tests/core/folder.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start(int (*task)(const char *), const char *argument)
{
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0)
        _exit(task(argument));
    return child;
}

static int wait_status(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static int list_and_compute(const char *selector)
{
    size_t count;
    setenv("DEVICE_SELECTOR", selector, 1);
    assert_ok(ag_devices(NULL, NULL, 0, &count));
    assert_values(evaluate(open_queue(NULL), "sum(arange(5))"), AG_LIST(double, 10));
    return 0;
}

START_TEST(selecting_the_cpu_never_opens_an_opencl_driver_that_aborts)
{
    FILE *entry = fopen(in_folder("aborting.icd"), "w");
    ck_assert_ptr_nonnull(entry);
    fputs(ABORTING_DRIVER "\n", entry);
    fclose(entry);
    setenv("OCL_ICD_VENDORS", folder, 1);
    ck_assert_int_eq(wait_status(start(list_and_compute, "cpu")), 0);
    int status = wait_status(start(list_and_compute, "opencl"));
    ck_assert_msg(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "the driver is not in use");
}
END_TEST

START_TEST(a_discrete_gpu_beats_an_integrated_one_with_more_memory)
{
    const ag_device *devices[2];
    size_t count;
    setenv("MOCK_laptop", "igpu/0000:00:02.0/Integrated,gpu/0000:01:00.0/Discrete", 1);
    setenv("DEVICE_SELECTOR", "!cuda,!hip,!levelzero,!opencl", 1);
    ag_queue *queue = open_queue(NULL);
    ck_assert_str_eq(ag_queue_device(queue)->name, "Discrete");
    assert_ok(ag_devices(NULL, devices, 2, &count));
    ck_assert_uint_eq(devices[0]->memory_bytes >> 30, 12);
    ck_assert_uint_eq(devices[1]->memory_bytes >> 30, 32);
    ag_queue_release(queue);
}
END_TEST

enum { REUSED = 10, COMPILED = 11 };

static int run_kernel(const char *source)
{
    ag_queue *queue = open_queue("cpu");
    ag_array *x = evaluate(queue, "arange(3, dtype=float32)");
    ag_kernel *kernel = NULL;
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_kernel_create(queue, source, "twice", &kernel));
    assert_ok(ag_kernel_launch(kernel, AG_SHAPE(3), AG_ARGS(AG_ARRAY("x", x))));
    assert_values(x, AG_LIST(double, 0, 2, 4));
    assert_ok(ag_queue_describe(queue, &usage));
    return usage.kernels_compiled ? COMPILED : REUSED;
}

static pid_t start_kernel(void)
{
    return start(run_kernel,
                 "AG_KERNEL void twice(ag_position i, AG_GLOBAL float *x) { x[i] *= 2; }");
}

static int outcome_of(pid_t child)
{
    int status = wait_status(child);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

START_TEST(processes_race_on_a_cold_cache_and_a_truncated_entry_is_rebuilt)
{
    pid_t children[32];
    setenv("ANYGPU_CACHE_DIR", folder, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        children[i] = start_kernel();
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        ck_assert_int_ge(outcome_of(children[i]), REUSED);
    ck_assert_int_eq(outcome_of(start_kernel()), REUSED);

    glob_t entries;
    ck_assert_int_eq(glob(in_folder("kernels/*"), 0, NULL, &entries), 0);
    ck_assert_int_eq(entries.gl_pathc, 1);
    ck_assert_int_eq(truncate(entries.gl_pathv[0], 1000), 0);
    globfree(&entries);
    ck_assert_int_eq(outcome_of(start_kernel()), COMPILED);
    ck_assert_int_eq(outcome_of(start_kernel()), REUSED);
}
END_TEST

/* CK_RUN_CASE picks one of the cases. */
Suite *test_suite(void)
{
    TCase *tests, *opencl = tcase_create("opencl");
    Suite *suite = suite_with_case("machines", &tests);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, a_discrete_gpu_beats_an_integrated_one_with_more_memory);
    tcase_add_test(tests, processes_race_on_a_cold_cache_and_a_truncated_entry_is_rebuilt);

    tcase_set_timeout(opencl, 100);
    tcase_add_checked_fixture(opencl, make_folder, remove_folder);
    tcase_add_test(opencl, selecting_the_cpu_never_opens_an_opencl_driver_that_aborts);
    suite_add_tcase(suite, opencl);
    return suite;
}
