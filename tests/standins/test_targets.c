/* Which code cuda.so and hip.so say suits a card, against what the stand-in's driver loads. */
#include "tests/opencl/slots.h"

#include <stdlib.h>

#define KERNEL "extern \"C\" __global__ void test(float *x) { x[0] = 1; }"

/* For the card that meson.build gives: the targets that fit, best first, and some that do not. */
#ifdef ROCM
#define COMPILER "hiprtc"
#define CARD_ID "hip:0"
static const char *const fitting[] = {"gfx90a:sramecc+:xnack-", "gfx90a:xnack-", "gfx90a"};
static const char *const unfit[] = {"gfx908", "gfx1030", "gfx90a:xnack+", "gfx90a:sramecc-"};
static const char *const malformed[] = {"", "gfx", "gfx90a:", "gfx90a:xnack", "gfx1030:xnack+"};
#else
#define COMPILER "nvrtc,nvidia-opencl"
#define CARD_ID "cuda:0"
static const char *const fitting[] = {"sm_86", "sm_80", "compute_86", "compute_75"};
static const char *const unfit[] = {"sm_75", "sm_89", "sm_90", "compute_90"};
static const char *const malformed[] = {"", "sm_", "sm_9", "sm_090", "compute", "sm_90x"};
#endif

static void open_card(void)
{
    open_device();
    info.id = CARD_ID;
}

static ag_status load_built_for(const char *target)
{
    ag_binary binary;
    static void *module; /* modules are never unloaded, and this one is no leak */
    assert_slot(plugin->compile(target, KERNEL, &binary));
    ag_status status = plugin->module_load(device, binary.data, binary.bytes, &module);
    binary.release(binary.data);
    return status;
}

START_TEST(code_that_fits_loads)
{
    open_card();
    uint32_t next =
        _i + 1 < (int)ARRAY_LENGTH(fitting) ? plugin->target_fit(fitting[_i + 1], &info) : 0;
    ck_assert_uint_gt(plugin->target_fit(fitting[_i], &info), next);
    assert_slot(load_built_for(fitting[_i]));
}
END_TEST

START_TEST(other_code_is_refused)
{
    open_card();
    ck_assert_uint_eq(plugin->target_fit(unfit[_i], &info), 0);
    assert_slot_fails(load_built_for(unfit[_i]), AG_ERR_DEVICE, "error 209");
}
END_TEST

START_TEST(a_target_is_described_as_its_card_is_with_no_compiler)
{
    disabled_library = COMPILER;
    open_card();
    ag_device described = {0};
    assert_slot(plugin->target_describe(fitting[1], &described));
    ck_assert_str_eq(described.target, fitting[1]);
    ck_assert_int_eq(described.dialect, info.dialect);
    ck_assert_uint_eq(described.features, info.features);
    ck_assert_uint_eq(described.max_group_size, info.max_group_size);
    ck_assert_uint_eq(described.local_memory_bytes, info.local_memory_bytes);
    ck_assert_uint_gt(plugin->target_fit(fitting[1], &described), 0);

    const char *names;
    assert_slot_fails(plugin->target_names(&names), AG_ERR_UNSUPPORTED, "ANYGPU_DISABLE");
}
END_TEST

START_TEST(a_malformed_target_is_refused)
{
    load_plugin();
    for (size_t i = 0; i < ARRAY_LENGTH(malformed); i++)
        assert_slot_fails(plugin->target_describe(malformed[i], &info), AG_ERR_ARGUMENT,
                          malformed[i]);
}
END_TEST

START_TEST(the_listed_targets_are_targets)
{
    const char *names;
    load_plugin();
    assert_slot(plugin->target_names(&names));
    ck_assert_ptr_nonnull(strstr(names, fitting[ARRAY_LENGTH(fitting) - 1]));
    char *copy = strdup(names), *rest = copy;
    while (rest)
        assert_slot(plugin->target_describe(strsep(&rest, " "), &info));
    free(copy);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("targets", &tests);
    tcase_add_loop_test(tests, code_that_fits_loads, 0, ARRAY_LENGTH(fitting));
    tcase_add_loop_test(tests, other_code_is_refused, 0, ARRAY_LENGTH(unfit));
    tcase_add_test(tests, a_target_is_described_as_its_card_is_with_no_compiler);
    tcase_add_test(tests, a_malformed_target_is_refused);
    tcase_add_test(tests, the_listed_targets_are_targets);
    return suite;
}
