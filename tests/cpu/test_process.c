/* How cpu.so behaves in its process: threads, fork and memory. Run with OMP_NUM_THREADS=3. */
#include "tests/support/support.h"

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(tasks);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* Work of each kind, large enough for threads. Asserts nothing, so any thread may call it. */
static bool large_work_is_right(ag_queue *queue)
{
    static const char text[] = "x = ones(2**18); m = x.reshape(512, 512)\n"
                               "all([sum(x + x) == 2**19, all(m @ m == 512),"
                               " abs(fft(x)[0] - 2**18) < 1e-6, all(abs(fft2(m)[1:]) < 1e-6)])";
    ag_array *verdict = NULL;
    bool is_right = false;
    if (ag_eval(queue, text, 0, NULL, &verdict) == AG_OK)
        ag_download(verdict, &is_right, sizeof is_right);
    ag_array_release(verdict);
    return is_right;
}

START_TEST(threads_start_only_for_large_jobs)
{
    int before = count_threads();
    ag_queue *queue = open_queue("cpu");
    ag_array_release(evaluate(queue, "sum(exp(ones(1000)))"));
    ck_assert_int_eq(count_threads(), before);

    const ag_device *device = NULL;
    size_t count = 0;
    assert_ok(ag_devices("cpu", &device, 1, &count));
    ag_array_release(evaluate(queue, "sum(exp(arange(1e6)))"));
    ck_assert_int_eq(count_threads(), before + device->compute_units - 1);
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_forked_child_works_on_old_queues_and_new)
{
    ag_queue *queue = open_queue("cpu");
    ck_assert(large_work_is_right(queue));

    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        alarm(100);
        _exit(large_work_is_right(queue) && large_work_is_right(open_queue("cpu")) ? 0 : 1);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert(large_work_is_right(queue));
    ag_queue_release(queue);
}
END_TEST

static void *work_on_queue(void *queue)
{
    return large_work_is_right(queue) ? queue : NULL;
}

START_TEST(threads_open_libraries_and_plan_at_once)
{
    pthread_t threads[4];
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work_on_queue, open_queue("cpu")), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++) {
        void *queue = NULL;
        pthread_join(threads[i], &queue);
        ck_assert_ptr_nonnull(queue);
        ag_queue_release(queue);
    }
}
END_TEST

START_TEST(arrays_together_never_exceed_the_memory)
{
    const ag_device *device = NULL;
    size_t count = 0;
    assert_ok(ag_devices("cpu", &device, 1, &count));
    ck_assert_uint_le(device->memory_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));

    /* The pages are never touched, so Linux itself would grant them all. Meson asks malloc to fill
     * them, which would exhaust the machine. */
    ck_assert_int_eq(mallopt(M_PERTURB, 0), 1);
    ag_queue *queue = open_queue("cpu");
    ag_array *parts[9] = {NULL};
    ag_status status = AG_OK;
    for (size_t i = 0; i < ARRAY_LENGTH(parts) && status == AG_OK; i++)
        status = ag_empty(queue, AG_U8, AG_SHAPE(device->memory_bytes / 8 + 1), &parts[i]);
    ck_assert_int_eq(status, AG_ERR_NO_MEMORY);
    ck_assert_ptr_nonnull(parts[0]);

    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        ag_array_release(parts[i]);
    ck_assert(large_work_is_right(queue));
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("cpu process", &tests);
    tcase_add_test(tests, threads_start_only_for_large_jobs);
    tcase_add_test(tests, a_forked_child_works_on_old_queues_and_new);
    tcase_add_test(tests, threads_open_libraries_and_plan_at_once);

    TCase *memory = tcase_create("cpu memory");
    tcase_set_timeout(memory, 100);
    tcase_add_test(memory, arrays_together_never_exceed_the_memory);
    suite_add_tcase(suite, memory);
    return suite;
}
