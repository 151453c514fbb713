/* Finding plugins, and skipping the ones that do not work. */
#include "folder.h"

#include <sys/wait.h>
#include <unistd.h>

static ag_plugin_info plugin_named(const char *name)
{
    ag_plugin_info info = {.size = sizeof info};
    for (size_t i = 0; ag_plugin_describe(i, &info) == AG_OK; i++)
        if (strcmp(info.name, name) == 0)
            return info;
    return (ag_plugin_info){0};
}

/* The plugin is skipped with this reason, and the others still work. */
static void assert_skipped(const char *name, const char *reason)
{
    size_t count;
    assert_ok(ag_devices(NULL, NULL, 0, &count));
    ck_assert_int_eq(plugin_named(name).state, AG_PLUGIN_FAILED);
    assert_fails(ag_devices(name, NULL, 0, &count), AG_ERR_NO_DEVICE, reason);
}

static void put_folder_first(void)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s::%s", folder, MOCKS_FOLDER);
    setenv("ANYGPU_PLUGIN_PATH", path, 1);
}

static const char *const breakages[][2] = {
    {"abi", "ABI version"},
    {"table", "lacks the slot upload"},
    {"slot", "lacks the slot kernel_get"},
    {"start", "the mock driver crashed"},
};

START_TEST(a_broken_plugin_is_skipped)
{
    setenv("MOCK_broken", "gpu/1/Mock", 1);
    setenv("MOCK_BREAKAGE", breakages[_i][0], 1);
    assert_skipped("broken", breakages[_i][1]);
}
END_TEST

START_TEST(a_file_that_is_no_library_is_skipped)
{
    FILE *file = fopen(in_folder("text.so"), "w");
    fputs("not a library", file);
    fclose(file);
    put_folder_first();
    assert_skipped("text", "text.so did not load");
}
END_TEST

START_TEST(the_first_of_a_name_wins)
{
    ck_assert_int_eq(symlink(CORE_LIBRARY, in_folder("cuda.so")), 0);
    put_folder_first();
    assert_skipped("cuda", "lacks ag_plugin_entry");
}
END_TEST

START_TEST(relative_folders_are_not_searched)
{
    size_t count;
    ck_assert_int_eq(chdir(MOCKS_FOLDER), 0);
    setenv("ANYGPU_PLUGIN_PATH", ".", 1);
    assert_fails(ag_devices("broken", NULL, 0, &count), AG_ERR_NO_DEVICE, "a relative path");
    ck_assert_ptr_null(plugin_named("broken").name);
    ck_assert_ptr_nonnull(plugin_named("cpu").name);
}
END_TEST

START_TEST(a_forked_child_loses_the_gpu_and_keeps_the_cpu)
{
    setenv("MOCK_cuda", "gpu/1/Mock", 1);
    ag_queue *gpu = open_queue("cuda"), *cpu = open_queue("cpu"), *again = NULL;
    ag_array *inherited = evaluate(gpu, "ones(8)"), *y = NULL;
    ag_array_release(evaluate(cpu, "sin(arange(2000000))"));
    pid_t child = fork();
    if (child == 0) {
        bool is_right = ag_negative(inherited, &y) == AG_ERR_DEVICE &&
                        strstr(ag_error_message(), "fork") &&
                        ag_queue_open(NULL, &again) == AG_ERR_DEVICE &&
                        ag_eval(cpu, "sin(arange(2000000))", 0, NULL, &y) == AG_OK;
        ag_array_release(inherited);
        ag_queue_release(gpu);
        _exit(!is_right);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    assert_ok(ag_negative(inherited, &inherited));
    ag_array_release(inherited);
    ag_queue_release(gpu);
    ag_queue_release(cpu);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("loader", &tests);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_loop_test(tests, a_broken_plugin_is_skipped, 0, ARRAY_LENGTH(breakages));
    tcase_add_test(tests, a_file_that_is_no_library_is_skipped);
    tcase_add_test(tests, the_first_of_a_name_wins);
    tcase_add_test(tests, relative_folders_are_not_searched);
    tcase_add_test(tests, a_forked_child_loses_the_gpu_and_keeps_the_cpu);
    return suite;
}
