/* What only the C functions can show: queues with different policies, threads, and bad arguments.
 */
#include "tests/core/folder.h"

#include <pthread.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGE_FFT "fft(empty((1024, 1024), complex64))"

static void set_up(void)
{
    char path[2 * PATH_MAX];
    make_folder();
    snprintf(path, sizeof path, "%s:%s", folder, getenv("ANYGPU_PLUGIN_PATH"));
    setenv("ANYGPU_PLUGIN_PATH", path, 1);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    setenv("MOCK_toy", "gpu", 1);
}

static const ag_pack_recipe generic = {.size = sizeof generic, .backend = "toy", .target = "t2"};

/* In another process, since this one looks for packs only once. */
static void install(const ag_pack_recipe *recipe)
{
    int status;
    if (fork() == 0)
        _exit(ag_precompile(recipe, in_folder("a.agpack")));
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}

static uint64_t compiles_of(ag_compile_policy policy, const char *text)
{
    ag_queue *queue;
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "toy", .compile = policy), &queue));
    ag_array_release(evaluate(queue, text));
    assert_ok(ag_queue_describe(queue, &usage));
    ag_queue_release(queue);
    return usage.kernels_compiled;
}

START_TEST(each_queue_has_its_own_policy)
{
    install(&generic);
    setenv("ANYGPU_COMPILE", "never", 1);
    ck_assert_int_eq(compiles_of(AG_COMPILE_DEFAULT, LARGE_FFT), 0);
    ck_assert_int_eq(compiles_of(AG_COMPILE_EAGER, LARGE_FFT), 1);
    ck_assert_int_eq(compiles_of(AG_COMPILE_AUTO, LARGE_FFT), 0);
}
END_TEST

static void *count_compiles(void *policy_then_count)
{
    int *value = policy_then_count;
    *value = (int)compiles_of(*value, LARGE_FFT);
    return NULL;
}

START_TEST(threads_of_every_policy_compile_once_between_them)
{
    enum { THREADS = 9 };
    pthread_t threads[THREADS];
    int values[THREADS], total = 0;
    install(&generic);
    for (int i = 0; i < THREADS; i++) {
        values[i] = AG_COMPILE_AUTO + i % 3;
        pthread_create(&threads[i], NULL, count_compiles, &values[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += values[i];
    }
    ck_assert_int_eq(total, 1);
}
END_TEST

START_TEST(a_process_keeps_the_pack_that_it_opened)
{
    install(&generic);
    ck_assert_int_eq(compiles_of(AG_COMPILE_AUTO, "empty(1)"), 0);
    ag_pack_recipe other = generic;
    other.target = "t3";
    assert_ok(ag_precompile(&other, in_folder("a.agpack")));
    ck_assert_int_eq(compiles_of(AG_COMPILE_AUTO, "fft(empty(8, complex64))"), 0);
}
END_TEST

START_TEST(a_users_kernel_runs_on_the_cpu_with_no_compiler)
{
    const char *source = "AG_KERNEL void twice(ag_position i, AG_GLOBAL long *x) { x[i] *= 2; }";
    const char *edited = "AG_KERNEL void twice(ag_position i, AG_GLOBAL long *x) { x[i] *= 3; }";
    struct utsname host;
    ck_assert_int_eq(uname(&host), 0);
    install(AG_OPTIONS(ag_pack_recipe, .backend = "cpu", .target = host.machine,
                       .kernel_sources = &source, .kernel_source_count = 1));
    setenv("ANYGPU_DISABLE", "cc", 1);

    ag_queue *queue = open_queue("cpu");
    ag_array *x = evaluate(queue, "arange(3)");
    ag_kernel *kernel;
    assert_ok(ag_kernel_create(queue, source, "twice", &kernel));
    assert_ok(ag_kernel_launch(kernel, AG_SHAPE(3), AG_ARGS(AG_ARRAY("x", x))));
    assert_values(x, AG_LIST(double, 0, 2, 4));
    ag_kernel_release(kernel);
    assert_fails(ag_kernel_create(queue, edited, "twice", &kernel), AG_ERR_UNSUPPORTED,
                 "in no pack");
    ag_array_release(x);
    ag_queue_release(queue);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    const char *path = in_folder("a");
    ag_pack_recipe recipe = generic;
    assert_fails(ag_precompile(NULL, path), AG_ERR_ARGUMENT, "`recipe`");
    assert_fails(ag_precompile(&recipe, NULL), AG_ERR_ARGUMENT, "`path`");
    assert_fails(ag_precompile(&recipe, "/dev/null/a"), AG_ERR_FILE, "cannot write");
    recipe.expression_count = 1;
    assert_fails(ag_precompile(&recipe, path), AG_ERR_ARGUMENT, "expressions");
    recipe.expressions = (const char *[]){NULL};
    assert_fails(ag_precompile(&recipe, path), AG_ERR_ARGUMENT, "expression 1");
    recipe.kernel_source_count = 1;
    assert_fails(ag_precompile(&recipe, path), AG_ERR_ARGUMENT, "kernel_sources");
    recipe.target = NULL;
    assert_fails(ag_precompile_to_cache(&recipe, NULL, NULL), AG_ERR_ARGUMENT, "target");
    ck_assert_int_eq(access(path, F_OK), -1);

    const ag_pack *pack = NULL;
    assert_fails(ag_pack_open(path, &pack), AG_ERR_FILE, "No such file");
    ag_pack_close(pack);
    assert_fails(ag_cache_describe(NULL), AG_ERR_ARGUMENT, "`info`");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("packs", &tests);
    tcase_add_checked_fixture(tests, set_up, remove_folder);
    tcase_add_test(tests, each_queue_has_its_own_policy);
    tcase_add_test(tests, threads_of_every_policy_compile_once_between_them);
    tcase_add_test(tests, a_process_keeps_the_pack_that_it_opened);
    tcase_add_test(tests, a_users_kernel_runs_on_the_cpu_with_no_compiler);
    tcase_add_test(tests, bad_arguments_are_refused);
    return suite;
}
