/* levelzero.so's slots, through the real loader, on the stand-in driver. */
#include "tests/opencl/slots.h"

#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>

static const char double_source[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                    "__kernel void test(__global double *x, ulong n)"
                                    "{ x[get_local_id(0)] = n / 3.0; }";
static const char mark_source[] = "__kernel void test(__global uchar *x, ulong at)"
                                  "{ x[at + get_local_id(0)] = get_local_id(0) + 1; }";

static void open_gpu(const char *model)
{
    setenv("ZE_STANDIN_GPU", model, 1);
    open_device();
}

START_TEST(describes_the_gpu_and_leaves_out_the_npu)
{
    open_gpu("pvc");
    ck_assert_str_eq(info.name, "Level Zero stand-in (pvc)");
    ck_assert_str_eq(info.target, "0x0bd5+fp64");
    ck_assert_str_eq(info.pci_address, "ffff:3b:02.1");
    ck_assert_uint_eq(info.uuid[0], 0x86);
    ck_assert_uint_eq(info.features,
                      AG_FEATURE_FLOAT64 | AG_FEATURE_ROUNDED_DIVIDE_SQRT | AG_FEATURE_SUBNORMALS);
    ck_assert_uint_eq(info.memory_bytes, (uint64_t)16 << 30);
    ck_assert_uint_eq(info.max_buffer_bytes, info.memory_bytes);
    ck_assert_uint_eq(info.max_group_size, 512);
}
END_TEST

START_TEST(uses_in_order_lists_only_where_loader_and_driver_have_them)
{
    open_device();
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NOLOAD);
    bool loader_is_new = dlsym(loader, "zeCommandListHostSynchronize") != NULL;
    ck_assert(loader_is_new || !getenv("LOADER_MUST_BE_NEW"));
    bool in_order = loader_is_new && !getenv("ZE_STANDIN_OLD");
    ck_assert_ptr_nonnull(strstr(last_log(), in_order ? "in-order lists" : "barriers"));
}
END_TEST

/* The stand-in runs nothing until the host waits. */
START_TEST(enqueues_without_waiting)
{
    open_device();
    void *mark = build_kernel(mark_source), *x, *other, *event;
    uint8_t first = 0;
    assert_slot(plugin->queue_open(device, &other));
    assert_slot(plugin->buffer_alloc(device, 2 * GROUP_SIZE, &x));
    assert_slot(launch_on(queue, mark, x, 0));
    assert_slot(plugin->download(queue, &first, &(ag_address){x, 0}, 1));
    assert_slot(launch_on(queue, mark, x, GROUP_SIZE));
    assert_slot(plugin->event_record(queue, &event));
    assert_slot(plugin->queue_wait_event(other, event));
    ck_assert_uint_eq(first, 0);
    assert_slot(plugin->queue_wait(other));
    ck_assert_uint_eq(first, 1);
}
END_TEST

START_TEST(reaches_past_4_gib)
{
    mallopt(M_PERTURB, 0); /* Meson turns it on, and it would fill every byte */
    open_gpu("dg2");
    const uint64_t at = (uint64_t)1 << 32;
    void *x;
    uint8_t last = 0;
    assert_slot(plugin->buffer_alloc(device, at + GROUP_SIZE, &x));
    assert_slot(launch_on(queue, build_kernel(mark_source), x, at));
    assert_slot(plugin->download(queue, &last, &(ag_address){x, at + GROUP_SIZE - 1}, 1));
    assert_slot(plugin->queue_wait(queue));
    ck_assert_uint_eq(last, GROUP_SIZE);
}
END_TEST

START_TEST(builds_for_a_gpu_newer_than_ocloc)
{
    open_gpu("future");
    void *x;
    double third = 0;
    assert_slot(plugin->buffer_alloc(device, GROUP_SIZE * sizeof(double), &x));
    assert_slot(launch_on(queue, build_kernel(double_source), x, 1));
    assert_slot(plugin->download(queue, &third, &(ag_address){x, 0}, sizeof third));
    assert_slot(plugin->queue_wait(queue));
    ck_assert_double_eq(third, 1 / 3.0);
}
END_TEST

START_TEST(a_gpu_without_float64_refuses_it_with_the_log)
{
    open_gpu("dg2");
    ck_assert_uint_eq(info.features, AG_FEATURE_SUBNORMALS);
    ag_binary binary;
    void *module;
    assert_slot(plugin->compile("0x0bd5+fp64", double_source, &binary));
    assert_slot_fails(plugin->module_load(device, binary.data, binary.bytes, &module),
                      AG_ERR_COMPILE, "double is not supported");
    binary.release(binary.data);
}
END_TEST

START_TEST(compiles_with_no_device_and_leaves_signals_alone)
{
    load_plugin();
    const char *version;
    ag_binary binary;
    assert_slot(plugin->compiler_version(&version));
    ck_assert_msg(strrchr(version, '.') > strrchr(version, ' '), "no number ends \"%s\"", version);
    assert_slot(plugin->compile("spirv", mark_source, &binary));
    ck_assert_mem_eq(binary.data, "\x03\x02\x23\x07", 4);
    binary.release(binary.data);
    ck_assert(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
    ck_assert(signal(SIGILL, SIG_DFL) == SIG_DFL);
}
END_TEST

static ag_status load_built_for(const char *target, const char *source, void **module)
{
    ag_binary binary;
    assert_slot(plugin->compile(target, source, &binary));
    ag_status status = plugin->module_load(device, binary.data, binary.bytes, module);
    binary.release(binary.data);
    return status;
}

static const struct {
    const char *gpu, *target, *other_target;
} pack_cases[] = {{"pvc", "pvc", "dg2"}, {"dg2", "dg2", "pvc"}, {"dg2", "spirv", "tgllp"}};

START_TEST(runs_the_code_of_a_target_that_fits_and_refuses_another)
{
    open_gpu(pack_cases[_i].gpu);
    void *module, *kernel, *x;
    ck_assert_uint_eq(plugin->target_fit(pack_cases[_i].other_target, &info), 0);
    assert_slot_fails(load_built_for(pack_cases[_i].other_target, mark_source, &module),
                      AG_ERR_COMPILE, "for another GPU");

    uint8_t last = 0;
    ck_assert_uint_gt(plugin->target_fit(pack_cases[_i].target, &info), 0);
    assert_slot(load_built_for(pack_cases[_i].target, mark_source, &module));
    assert_slot(plugin->kernel_get(device, module, "test", &kernel));
    assert_slot(plugin->buffer_alloc(device, GROUP_SIZE, &x));
    assert_slot(launch_on(queue, kernel, x, 0));
    assert_slot(plugin->download(queue, &last, &(ag_address){x, GROUP_SIZE - 1}, 1));
    assert_slot(plugin->queue_wait(queue));
    ck_assert_uint_eq(last, GROUP_SIZE);
}
END_TEST

START_TEST(knows_targets_without_ocloc)
{
    disabled_library = "ocloc";
    load_plugin();
    assert_slot_fails(plugin->target_describe("pcv", &info), AG_ERR_ARGUMENT, "such as spirv");
    assert_slot(plugin->target_describe("dg2", &info));
    ck_assert_uint_eq(info.features, AG_FEATURE_SUBNORMALS);
    assert_slot(plugin->target_describe("0xe20b+fp64", &info));
    ck_assert(info.features & AG_FEATURE_FLOAT64);
    ck_assert_uint_gt(plugin->target_fit("bmg", &info), plugin->target_fit("spirv", &info));
    ck_assert_uint_gt(plugin->target_fit("spirv", &info), plugin->target_fit("pvc", &info));
}
END_TEST

START_TEST(lists_the_targets_that_ocloc_knows)
{
    const char *names;
    load_plugin();
    assert_slot(plugin->target_names(&names));
    ck_assert_ptr_eq(strstr(names, "spirv "), names);
    ck_assert_ptr_nonnull(strstr(names, " dg2 pvc"));
}
END_TEST

START_TEST(says_what_to_install_without_ocloc)
{
    const char *version;
    disabled_library = "ocloc";
    load_plugin();
    assert_slot_fails(plugin->compiler_version(&version), AG_ERR_UNSUPPORTED, "intel-ocloc");
}
END_TEST

static const struct {
    const char *variable, *value, *reason;
} absences[] = {
    {"ZE_STANDIN_GPU", "none", "offers no GPU"},
    {"ZE_ENABLE_ALT_DRIVERS", "/nonexistent/driver.so", "install or update"},
};

START_TEST(says_why_there_is_no_device)
{
    uint32_t count;
    setenv(absences[_i].variable, absences[_i].value, 1);
    load_plugin();
    assert_slot_fails(plugin->device_count(&count), AG_ERR_NO_DEVICE, absences[_i].reason);
}
END_TEST

START_TEST(a_lost_device_is_a_fault)
{
    setenv("ZE_STANDIN_LOST", "1", 1);
    open_device();
    void *event;
    assert_slot(plugin->event_record(queue, &event));
    assert_slot_fails(plugin->event_wait(device, event), AG_ERR_DEVICE, "DEVICE_LOST");
    assert_slot_fails(plugin->queue_wait(queue), AG_ERR_DEVICE, "DEVICE_LOST");
    plugin->event_free(device, event);
    plugin->queue_close(queue);
}
END_TEST

START_TEST(pins_more_than_the_drivers_first_gpu_allows)
{
    open_device();
    void *data;
    assert_slot(plugin->pinned_alloc(device, 33 << 20, &data));
    plugin->pinned_free(device, data);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("levelzero", &tests);
    add_slot_tests(tests);
    add_threaded_slot_tests(tests);
    tcase_add_test(tests, describes_the_gpu_and_leaves_out_the_npu);
    tcase_add_test(tests, uses_in_order_lists_only_where_loader_and_driver_have_them);
    tcase_add_test(tests, enqueues_without_waiting);
    tcase_add_test(tests, reaches_past_4_gib);
    tcase_add_test(tests, pins_more_than_the_drivers_first_gpu_allows);
    tcase_add_test(tests, builds_for_a_gpu_newer_than_ocloc);
    tcase_add_test(tests, a_gpu_without_float64_refuses_it_with_the_log);
    tcase_add_test(tests, compiles_with_no_device_and_leaves_signals_alone);
    tcase_add_loop_test(tests, runs_the_code_of_a_target_that_fits_and_refuses_another, 0,
                        ARRAY_LENGTH(pack_cases));
    tcase_add_test(tests, knows_targets_without_ocloc);
    tcase_add_test(tests, lists_the_targets_that_ocloc_knows);
    tcase_add_test(tests, says_what_to_install_without_ocloc);
    tcase_add_loop_test(tests, says_why_there_is_no_device, 0, ARRAY_LENGTH(absences));
    tcase_add_test(tests, a_lost_device_is_a_fault);
    return suite;
}
