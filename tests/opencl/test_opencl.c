/* opencl.so's slots, on whichever one device the environment offers. */
#include "slots.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static bool on_oclgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "oclgrind");
}

START_TEST(describes_its_device)
{
    open_device();
    ck_assert_int_eq(info.type, AG_DEVICE_CPU);
    ck_assert_int_eq(info.dialect, AG_DIALECT_OPENCL);
    ck_assert(info.features & AG_FEATURE_FLOAT64);
    ck_assert(!(info.features & AG_FEATURE_INTEGRATED));
    ck_assert_int_eq(strstr(info.name, "Oclgrind") != NULL, on_oclgrind());
    ck_assert_str_eq(info.pci_address, "");
    ck_assert_uint_ge(info.max_group_size, 256);
    ck_assert_uint_ge(info.local_memory_bytes, 32768);
    ck_assert_uint_ge(info.max_argument_bytes, 1024);
    ck_assert_uint_ge(info.memory_bytes, info.max_buffer_bytes);
}
END_TEST

START_TEST(builds_only_for_a_device_that_is_present)
{
    open_device();
    ag_binary binary;
    assert_slot_fails(plugin->compile("elsewhere", "", &binary), AG_ERR_UNSUPPORTED, "elsewhere");
}
END_TEST

START_TEST(says_when_it_is_disabled)
{
    uint32_t count;
    disabled_library = "opencl";
    load_plugin();
    assert_slot_fails(plugin->device_count(&count), AG_ERR_NO_DEVICE, "ANYGPU_DISABLE");
}
END_TEST

START_TEST(says_when_there_is_no_driver)
{
    uint32_t count;
    setenv("OCL_ICD_VENDORS", "/nonexistent/none.icd", 1);
    load_plugin();
    assert_slot_fails(plugin->device_count(&count), AG_ERR_NO_DEVICE, "no driver");
}
END_TEST

/* A kernel that no cache holds, so that the driver is still compiling it at the exit. */
START_TEST(exits_cleanly_just_after_a_launch)
{
    open_device();
    char source[256];
    void *x;
    snprintf(
        source, sizeof source,
        "__kernel void test(__global float *x, ulong n) { x[get_local_id(0)] = sin(n + %ld.f); }",
        (long)time(NULL) % 100000 * 10 + _i);
    assert_slot(plugin->buffer_alloc(device, GROUP_SIZE * sizeof(float), &x));
    assert_slot(launch_on(queue, build_kernel(source), x, 1));
    usleep(_i * 10000);
    exit(EXIT_SUCCESS);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("opencl", &tests);
    add_slot_tests(tests);
    tcase_add_test(tests, describes_its_device);
    tcase_add_test(tests, builds_only_for_a_device_that_is_present);
    tcase_add_test(tests, says_when_it_is_disabled);
    tcase_add_loop_test(tests, exits_cleanly_just_after_a_launch, 0, 4);
    if (!on_oclgrind()) { /* which takes the loader's place, and is not thread-safe */
        tcase_add_test(tests, says_when_there_is_no_driver);
        add_threaded_slot_tests(tests);
    }
    return suite;
}
