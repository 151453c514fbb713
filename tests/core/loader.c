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
    {"old", "ABI version"},
    {"new", "ABI version"},
    {"table", "lacks the slot upload"},
    {"slot", "lacks the slot kernel_get"},
    {"start", "the mock driver crashed"},
    {"describe", "the mock device fell off the bus"},
    {"dialect", "unknown type or dialect"},
};

static void break_plugin(const char *how)
{
    setenv("MOCK_broken", "gpu/1/Mock", 1);
    setenv("MOCK_BREAKAGE", how, 1);
}

START_TEST(a_broken_plugin_is_skipped)
{
    break_plugin(breakages[_i][0]);
    assert_skipped("broken", breakages[_i][1]);
}
END_TEST

START_TEST(a_plugin_without_devices_says_why)
{
    size_t count;
    setenv("MOCK_BREAKAGE", _i ? "none" : "", 1);
    assert_fails(ag_devices("broken", NULL, 0, &count), AG_ERR_NO_DEVICE,
                 _i ? "it found no device" : "no mock driver is loaded");
    ck_assert_int_eq(plugin_named("broken").state, AG_PLUGIN_NO_DEVICES);
}
END_TEST

START_TEST(a_device_that_does_not_open_is_an_error_and_may_open_later)
{
    ag_queue *queue = NULL;
    break_plugin("open");
    assert_fails(ag_queue_open(NULL, &queue), AG_ERR_DEVICE, "the mock device is busy");
    unsetenv("MOCK_BREAKAGE");
    ag_queue_release(open_queue("broken"));
}
END_TEST

START_TEST(slots_beyond_a_short_table_are_absent)
{
    break_plugin("short");
    ag_queue *queue = open_queue("broken");
    ag_array *x = NULL, *y = NULL;
    assert_ok(ag_upload(queue, (float[]){1, 2}, 2 * sizeof(float), AG_F32, AG_SHAPE(2), &x));
    assert_fails(ag_negative(x, &y), AG_ERR_UNSUPPORTED, "runs no portable kernels");
    ag_array_release(x);
    ag_queue_release(queue);
}
END_TEST

START_TEST(slots_beyond_ours_are_ignored)
{
    break_plugin("long");
    ag_queue *queue = open_queue("broken");
    ck_assert_str_eq(ag_queue_device(queue)->id, "broken:0");
    ag_array_release(evaluate(queue, "ones(8)"));
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_plugin_that_is_ruled_out_cannot_abort)
{
    break_plugin("abort");
    ag_queue_release(open_queue("cpu"));
    ck_assert_int_eq(plugin_named("broken").state, AG_PLUGIN_UNOPENED);
}
END_TEST

START_TEST(a_missing_dependency_is_named)
{
    ck_assert_int_eq(symlink(MOCKS_FOLDER "/needy.plugin", in_folder("needy.so")), 0);
    put_folder_first();
    assert_skipped("needy", "needy.so did not load: libabsent.so.1");
}
END_TEST

START_TEST(plugins_that_export_one_symbol_each_use_their_own)
{
    const ag_device *devices[2];
    size_t count;
    setenv("MOCK_cuda", "gpu/1/First", 1);
    setenv("MOCK_hip", "gpu/2/Second", 1);
    assert_ok(ag_devices("cuda,hip", devices, 2, &count));
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(devices[0]->name, "First");
    ck_assert_str_eq(devices[1]->name, "Second");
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
    tcase_add_loop_test(tests, a_plugin_without_devices_says_why, 0, 2);
    tcase_add_test(tests, a_device_that_does_not_open_is_an_error_and_may_open_later);
    tcase_add_test(tests, slots_beyond_a_short_table_are_absent);
    tcase_add_test(tests, slots_beyond_ours_are_ignored);
    tcase_add_test(tests, a_plugin_that_is_ruled_out_cannot_abort);
    tcase_add_test(tests, a_missing_dependency_is_named);
    tcase_add_test(tests, plugins_that_export_one_symbol_each_use_their_own);
    tcase_add_test(tests, a_file_that_is_no_library_is_skipped);
    tcase_add_test(tests, the_first_of_a_name_wins);
    tcase_add_test(tests, relative_folders_are_not_searched);
    tcase_add_test(tests, a_forked_child_loses_the_gpu_and_keeps_the_cpu);
    return suite;
}
