/* DEVICE_SELECTOR and the program's selector, on a machine of mock devices. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static void set_up_machine(void)
{
    setenv("MOCK_cuda", "gpu/0000:01:00.0/Mock H100,gpu/0000:b2:00.0/Mock A10", 1);
    setenv("MOCK_hip",
           "igpu/0000:03:00.0/Mock APU,gpu/0000:04:00.0/Mock MI,gpu/0000:05:00.0/Mock RX", 1);
    setenv("MOCK_levelzero", "igpu/0000:00:02.0/Mock Xe", 1);
    setenv("MOCK_opencl",
           "cpu/none/Intel Mock CPU,gpu/0000:01:00.0/NVIDIA Mock H100,accelerator/other/Mock FPGA",
           1);
    const char *ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"};
    for (size_t i = 0; i < ARRAY_LENGTH(ranks); i++)
        unsetenv(ranks[i]);
}

static void assert_selects(const char *selector, const char *expected)
{
    const ag_device *devices[16];
    size_t count;
    char ids[256] = "";
    assert_ok(ag_devices(selector, devices, ARRAY_LENGTH(devices), &count));
    for (size_t i = 0, used = 0; i < count; i++)
        used += snprintf(ids + used, sizeof ids - used, "%s%s", i ? " " : "", devices[i]->id);
    ck_assert_str_eq(ids, expected);
}

static void assert_opened(const char *expected)
{
    size_t count;
    char names[256] = "";
    assert_ok(ag_plugin_count(&count));
    for (size_t i = 0, used = 0; i < count; i++) {
        ag_plugin_info info = {.size = sizeof info};
        assert_ok(ag_plugin_describe(i, &info));
        if (info.state != AG_PLUGIN_UNOPENED)
            used += snprintf(names + used, sizeof names - used, "%s%s", used ? " " : "", info.name);
    }
    ck_assert_str_eq(names, expected);
}

#define GPUS "cuda:0 cuda:1 hip:1 hip:2 hip:0 levelzero:0"

static const struct {
    const char *selector, *devices;
} meanings[] = {
    {"", GPUS " cpu:0 opencl:0 opencl:2"},
    {"  ", GPUS " cpu:0 opencl:0 opencl:2"},
    {"*", GPUS " cpu:0 opencl:0 opencl:2"},
    {"cuda:1", "cuda:1"},
    {" CUDA : 1 ", "cuda:1"},
    {"cuda", "cuda:0 cuda:1"},
    {"cuda:*:*", "cuda:0 cuda:1"},
    {"cuda::1", "cuda:1"},
    {"gpu", GPUS},
    {"*:gpu", GPUS},
    {"accelerator", "opencl:2"},
    {"level_zero:gpu:0", "levelzero:0"},
    {"hip:0", "hip:0"},
    {"hip:gpu:0", "hip:1"},
    {"gpu:1", "cuda:1"},
    {"0", "cuda:0"},
    {"2,0", "hip:1 cuda:0"},
    {"cpu", "cpu:0"},
    {"cpu:0", "cpu:0"},
    {"*:cpu", "cpu:0 opencl:0"},
    {"opencl:cpu", "opencl:0"},
    {"opencl", "opencl:1 opencl:0 opencl:2"},
    {"opencl,cuda", "opencl:0 opencl:2 cuda:0 cuda:1"},
    {"opencl:1,cuda", "opencl:1 cuda:0 cuda:1"},
    {"opencl:gpu,cuda:1", "opencl:1 cuda:1"},
    {"hip:0,2", "hip:0 hip:2"},
    {"vulkan,cpu;cuda:1", "cpu:0 cuda:1"},
    {"cuda:1,cuda", "cuda:1 cuda:0"},
    {"!cuda", "hip:1 hip:2 opencl:1 hip:0 levelzero:0 cpu:0 opencl:0 opencl:2"},
    {"gpu;!hip:0", "cuda:0 cuda:1 hip:1 hip:2 levelzero:0"},
    {"!cuda:0,gpu", "cuda:1 hip:1 hip:2 hip:0 levelzero:0"},
    {"hip,!hip:0,2", "hip:1"},
    {"gpu,!gpu:0", "cuda:1 hip:1 hip:2 hip:0 levelzero:0"},
    {"!gpu", "cpu:0 opencl:0 opencl:2"},
    {"name=H100", "cuda:0"},
    {"Name = mock a, cpu", "cuda:1 hip:0 cpu:0"},
    {"cuda,!name=H100", "cuda:1"},
    {"gpu:rank", "cuda:0"},
    {"nvidia", "cuda:0 cuda:1"},
    {"NVIDIA:gpu:1", "cuda:1"},
    {"nvidia,!cuda", "opencl:1"},
    {"!nvidia", "hip:1 hip:2 hip:0 levelzero:0 cpu:0 opencl:0 opencl:2"},
    {"opencl,!nvidia", "opencl:0 opencl:2"},
    {"amd", "hip:1 hip:2 hip:0"},
    {"rocm:0", "hip:1"},
    {"intel", "levelzero:0"},
    {"intel:cpu", "opencl:0"},
    {"!intel,!amd,!nvidia", "cpu:0 opencl:0 opencl:2"},
    {"all", GPUS " cpu:0 opencl:0 opencl:2"},
    {"all:gpu", GPUS},
    {"ext_oneapi_level_zero:gpu", "levelzero:0"},
    {"ext_oneapi_cuda:1", "cuda:1"},
    {"vulkan,metal,npu,opengl,cuda,cpu", "cuda:0 cuda:1 cpu:0"},
    {"0000:b2:00.0", "cuda:1"},
    {"00000000:B2:00.0", "cuda:1"},
    {"b2:00.0,PCI 0000:04:00.0", "cuda:1 hip:1"},
    {"0000:01:00.0", "cuda:0"},
    {"opencl:0000:01:00.0", "opencl:1"},
    {"gpu,!0000:01:00.0", "cuda:1 hip:1 hip:2 hip:0 levelzero:0"},
    {"GPU-b2b2b2b2-b2b2-b2b2-b2b2-b2b2b2b2b2b2", "cuda:1"},
    {"05050505-0505-0505-0505-050505050505", "hip:2"},
    {"GPU-01010101", "cuda:0"},
    {"cuda,!GPU-0101", "cuda:1"},
};

/* A queue opens on the first device, though it opens fewer plugins to find it. */
static void assert_opens_and_lists(const char *selector, const char *expected)
{
    ag_queue *queue = open_queue(selector);
    const char *id = ag_queue_device(queue)->id;
    ck_assert_msg(strncmp(id, expected, strcspn(expected, " ")) == 0, "opened %s", id);
    ag_queue_release(queue);

    assert_selects(selector, expected);
    setenv("DEVICE_SELECTOR", selector, 1);
    assert_selects(NULL, expected);
}

START_TEST(a_selector_means_what_the_manual_says)
{
    assert_opens_and_lists(meanings[_i].selector, meanings[_i].devices);
}
END_TEST

static const char *const bad_syntax[] = {
    "cuda,2",    "gpu:rank,1", "cuda:",        ",",
    "cuda,,cpu", "!",          "!!cuda",       "cuda:-1",
    "name=",     "cuda:0:gpu", "cuda:gpu:0:1", "cuda:hip",
    "cu da",     "cuda:1.5",   "id=3",         "cuda:99999999999",
};

START_TEST(bad_syntax_is_its_own_error)
{
    size_t count;
    assert_fails(ag_devices(bad_syntax[_i], NULL, 0, &count), AG_ERR_SYNTAX, bad_syntax[_i]);
    assert_opened("");
}
END_TEST

static const char *const typos[][2] = {
    {"cdua,cpu", "cuda"}, {"cuda0,cpu", "cuda"}, {"!nvida", "nvidia"},
    {"gpus,cpu", "gpu"},  {"opncl:0", "opencl"}, {"levelzro", "levelzero"},
    {"cuda,cup", "cpu"},  {"rcom,cpu", "rocm"},  {"brokn", "broken"},
};

START_TEST(a_typo_is_refused_with_what_was_meant)
{
    size_t count;
    char advice[64];
    snprintf(advice, sizeof advice, "Did you mean %s?", typos[_i][1]);
    assert_fails(ag_devices(typos[_i][0], NULL, 0, &count), AG_ERR_SYNTAX, advice);
    setenv("DEVICE_SELECTOR", typos[_i][0], 1);
    assert_fails(ag_devices("cpu", NULL, 0, &count), AG_ERR_SYNTAX, advice);
    assert_opened("");
}
END_TEST

static const struct {
    const char *unequipped, *selector, *devices;
} shortcomings[] = {
    {"cuda hip levelzero opencl", "!opencl", "cpu:0 " GPUS},
    {"cuda hip levelzero opencl", "gpu,cpu", "cpu:0 " GPUS},
    {"cuda", "cuda,cpu", "cpu:0 cuda:0 cuda:1"},
    {"cuda", "cuda", "cuda:0 cuda:1"},
    {"cuda", "", "hip:1 hip:2 opencl:1 hip:0 levelzero:0 cpu:0 opencl:0 opencl:2 cuda:0 cuda:1"},
    {"cuda", "nvidia", "opencl:1 cuda:0 cuda:1"},
    {"cuda", "0000:01:00.0", "opencl:1 cuda:0"},
    {"cuda", "nvidia:0,1", "opencl:1 cuda:1"},
    {"cuda", "nvidia,!cuda:0", "cuda:1"},
};

START_TEST(devices_that_cannot_compute_come_last)
{
    setenv("MOCK_UNEQUIPPED", shortcomings[_i].unequipped, 1);
    assert_opens_and_lists(shortcomings[_i].selector, shortcomings[_i].devices);
    const ag_device *card;
    size_t count;
    unsetenv("DEVICE_SELECTOR");
    assert_ok(ag_devices("cuda:0", &card, 1, &count));
    assert_fails(ag_device_check(card), AG_ERR_UNSUPPORTED, "install the mock compiler");
}
END_TEST

START_TEST(no_match_says_what_was_looked_at)
{
    ag_queue *queue = NULL;
    unsetenv("MOCK_hip");
    setenv("DEVICE_SELECTOR", "hip,cuda:7,vulkan", 1);
    assert_fails(ag_queue_open(NULL, &queue), AG_ERR_NO_DEVICE, "hip: no mock driver is loaded");
    ck_assert_ptr_nonnull(strstr(ag_error_message(), "cuda:1 (Mock A10)"));
    ck_assert_ptr_nonnull(strstr(ag_error_message(), "vulkan.so is not installed"));
    ck_assert_ptr_nonnull(strstr(ag_error_message(), MOCKS_FOLDER));
    ck_assert_ptr_null(queue);
}
END_TEST

START_TEST(the_program_picks_among_what_the_variable_allows)
{
    size_t count;
    setenv("DEVICE_SELECTOR", "hip:2,cuda:1,cpu", 1);
    assert_selects("gpu", "hip:2 cuda:1");
    assert_selects("gpu:1", "cuda:1");
    assert_selects("cuda:1", "cuda:1");
    assert_fails(ag_devices("cuda:0", NULL, 0, &count), AG_ERR_NO_DEVICE, "DEVICE_SELECTOR");
    assert_fails(ag_devices("opencl", NULL, 0, &count), AG_ERR_NO_DEVICE, "ruled out");
    assert_opened("cuda hip cpu");
}
END_TEST

START_TEST(rank_prefers_the_launcher_to_slurm)
{
    size_t count;
    setenv("SLURM_LOCALID", "0", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    assert_selects("gpu:rank", "cuda:1");
    unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
    setenv("SLURM_LOCALID", "5", 1);
    assert_selects("hip:rank", "hip:0");
    setenv("MPI_LOCALRANKID", "first", 1);
    assert_fails(ag_devices("gpu:rank", NULL, 0, &count), AG_ERR_SYNTAX, "MPI_LOCALRANKID");
}
END_TEST

static const struct {
    const char *selector, *plugins;
} needs[] = {
    {"cpu", "cpu"},
    {"cuda,cpu", "cuda"},
    {"!broken", "cuda"},
    {"!cuda,!broken", "hip"},
    {"levelzero,cuda", "levelzero"},
    {"opencl:0", "opencl"},
    {"!nvidia,!broken", "hip"},
};

START_TEST(a_queue_opens_only_the_plugins_that_it_needs)
{
    setenv("DEVICE_SELECTOR", needs[_i].selector, 1);
    ag_queue_release(open_queue(NULL));
    assert_opened(needs[_i].plugins);
}
END_TEST

START_TEST(a_discrete_gpu_beats_an_earlier_integrated_one)
{
    setenv("MOCK_cuda", "igpu/0000:01:00.0/Mock Tegra", 1);
    ag_queue *queue = open_queue(NULL);
    ck_assert_str_eq(ag_queue_device(queue)->id, "hip:1");
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("selector", &tests);
    tcase_add_checked_fixture(tests, set_up_machine, NULL);
    tcase_add_loop_test(tests, a_selector_means_what_the_manual_says, 0, ARRAY_LENGTH(meanings));
    tcase_add_loop_test(tests, bad_syntax_is_its_own_error, 0, ARRAY_LENGTH(bad_syntax));
    tcase_add_loop_test(tests, a_typo_is_refused_with_what_was_meant, 0, ARRAY_LENGTH(typos));
    tcase_add_loop_test(tests, devices_that_cannot_compute_come_last, 0,
                        ARRAY_LENGTH(shortcomings));
    tcase_add_test(tests, no_match_says_what_was_looked_at);
    tcase_add_test(tests, the_program_picks_among_what_the_variable_allows);
    tcase_add_test(tests, rank_prefers_the_launcher_to_slurm);
    tcase_add_loop_test(tests, a_queue_opens_only_the_plugins_that_it_needs, 0,
                        ARRAY_LENGTH(needs));
    tcase_add_test(tests, a_discrete_gpu_beats_an_earlier_integrated_one);
    return suite;
}
