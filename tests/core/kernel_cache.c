/* What is compiled, and when, on a mock device. */
#include "folder.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_up(void)
{
    make_folder();
    setenv("ANYGPU_CACHE_DIR", folder, 1);
    setenv("MOCK_cuda", "gpu/1/Mock", 1);
}

static int compiles_of(ag_queue *queue)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    ag_queue_release(queue);
    return (int)usage.kernels_compiled;
}

static int compiles_of_one_expression(void)
{
    ag_queue *queue = open_queue("cuda");
    ag_array_release(evaluate(queue, "sin(empty(8))"));
    return compiles_of(queue);
}

static pid_t start_process(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(compiles_of_one_expression());
    return child;
}

static int compiles_in(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static int open_only_entry(void)
{
    glob_t found;
    ck_assert_int_eq(glob(in_folder("kernels/*"), 0, NULL, &found), 0);
    ck_assert_int_eq(found.gl_pathc, 1);
    int file = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    return file;
}

START_TEST(a_second_process_compiles_nothing)
{
    ck_assert_int_eq(compiles_in(start_process()), 1);
    ck_assert_int_eq(compiles_in(start_process()), 0);
    setenv("MOCK_COMPILER", "2", 1);
    ck_assert_int_eq(compiles_in(start_process()), 1);
}
END_TEST

START_TEST(racing_processes_leave_one_entry_and_a_damaged_one_is_rebuilt)
{
    pid_t children[32];
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        children[i] = start_process();
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        ck_assert_int_le(compiles_in(children[i]), 1);

    for (int truncates = 0; truncates < 2; truncates++) {
        ck_assert_int_eq(compiles_in(start_process()), 0);
        int file = open_only_entry();
        ck_assert(truncates ? ftruncate(file, 100) == 0 : write(file, "X", 1) == 1);
        close(file);
        ck_assert_int_eq(compiles_in(start_process()), 1);
    }
}
END_TEST

START_TEST(a_folder_that_others_can_write_is_not_read)
{
    ck_assert_int_eq(compiles_in(start_process()), 1);
    ck_assert_int_eq(chmod(in_folder("kernels"), 0777), 0);
    ck_assert_int_eq(compiles_in(start_process()), 1);
}
END_TEST

START_TEST(an_unwritable_home_costs_only_the_compile)
{
    unsetenv("ANYGPU_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "/dev/null", 1);
    ck_assert_int_eq(compiles_in(start_process()), 1);
    ck_assert_int_eq(compiles_in(start_process()), 1);
}
END_TEST

START_TEST(the_oldest_entries_go_when_the_cache_is_too_large)
{
    ck_assert_int_eq(mkdir(in_folder("kernels"), 0700), 0);
    const char *names[] = {"kernels/module-old", "kernels/module-new", "kernels/not-ours"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        int file = open(in_folder(names[i]), O_CREAT | O_WRONLY, 0600);
        struct timespec when = {.tv_sec = i == 1 ? time(NULL) - 1000 : 1};
        ck_assert_int_eq(ftruncate(file, 200 << 20), 0);
        ck_assert_int_eq(futimens(file, (struct timespec[]){when, when}), 0);
        close(file);
    }
    ck_assert_int_eq(compiles_in(start_process()), 1);
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        ck_assert_int_eq(access(in_folder(names[i]), F_OK), i == 0 ? -1 : 0);
}
END_TEST

START_TEST(new_numbers_and_sizes_compile_nothing)
{
    ag_queue *queue = open_queue("cuda");
    for (int k = 0; k < 50; k++) {
        ag_array *a = NULL;
        assert_ok(ag_empty(queue, AG_F32, AG_SHAPE(k + 1), &a));
        assert_ok(ag_eval(queue, "a + k", AG_ARGS(AG_ARRAY("a", a), AG_REAL("k", k)), &a));
        ag_array_release(a);
    }
    ck_assert_int_eq(compiles_of(queue), 1);
}
END_TEST

static void *count_compiles(void *count)
{
    *(int *)count = compiles_of_one_expression();
    return NULL;
}

START_TEST(racing_threads_compile_once)
{
    enum { THREADS = 8 };
    pthread_t threads[THREADS];
    int counts[THREADS], total = 0;
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count_compiles, &counts[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += counts[i];
    }
    ck_assert_int_eq(total, 1);
}
END_TEST

/* The mock refuses a launch with more than the 1024 bytes of arguments that it reports. */
START_TEST(a_run_is_split_to_fit_the_arguments_of_the_device)
{
    ag_queue *queue = open_queue("cuda");
    char text[4096] = "x = empty((70, 2, 2, 2, 2, 2, 2, 2), complex128); 0";
    for (size_t i = 0, used = strlen(text); i < 70; i++)
        used += snprintf(text + used, sizeof text - used, " + x[%zu]%s * %zu.5j", i,
                         i % 2 ? ".T" : "", i);
    ag_array_release(evaluate(queue, text));
    ck_assert_int_gt(compiles_of(queue), 1);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("kernel cache", &tests);
    tcase_add_checked_fixture(tests, set_up, remove_folder);
    tcase_add_test(tests, a_second_process_compiles_nothing);
    tcase_add_test(tests, racing_processes_leave_one_entry_and_a_damaged_one_is_rebuilt);
    tcase_add_test(tests, a_folder_that_others_can_write_is_not_read);
    tcase_add_test(tests, an_unwritable_home_costs_only_the_compile);
    tcase_add_test(tests, the_oldest_entries_go_when_the_cache_is_too_large);
    tcase_add_test(tests, new_numbers_and_sizes_compile_nothing);
    tcase_add_test(tests, racing_threads_compile_once);
    tcase_add_test(tests, a_run_is_split_to_fit_the_arguments_of_the_device);
    return suite;
}
