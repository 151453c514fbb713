/* opencl.so on PoCL disguised as other vendors' GPUs, to reach the paths that only those take. The
 * plugin prefers an OpenCL that is already in the process, so it finds the two queries here. */
#include "slots.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <dlfcn.h>

typedef struct property {
    cl_uint name;
    const void *value;
    size_t bytes;
} property;

/* clang-format off */
#define TEXT(name, text) {name, text, sizeof(text)}
#define NUMBERS(name, type, ...) {name, (const type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})}
/* clang-format on */

static const property any_gpu[] = {
    TEXT(CL_PLATFORM_NAME, "stand-in"),
    NUMBERS(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU),
    NUMBERS(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, CL_FALSE),
    {0},
};

static const struct disguise {
    property properties[5];
    const char *pci_address;
    uint8_t uuid_start;
} disguises[] = {
    {{TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_pci_bus_info cl_khr_device_uuid"),
      NUMBERS(CL_DEVICE_PCI_BUS_INFO_KHR, cl_uint, 1, 0x3b, 2, 3),
      TEXT(CL_DEVICE_UUID_KHR, "fifteen letters")},
     "0001:3b:02.3",
     'f'},
    {{TEXT(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"), NUMBERS(0x4008, cl_uint, 0xc1),
      NUMBERS(0x4009, cl_uint, 4 << 3 | 1), NUMBERS(0x400A, cl_uint, 2)},
     "0002:c1:04.1",
     0},
    {{TEXT(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
      NUMBERS(CL_DEVICE_TOPOLOGY_AMD, cl_uchar, 1, [21] = 0x83, 5, 6)},
     "0000:83:05.6",
     0},
};

static const property *extra;
static void *loader;

static const property *find(const property *list, cl_uint name)
{
    for (; list && list->name; list++)
        if (list->name == name)
            return list;
    return NULL;
}

static cl_int answer(const char *query, void *object, cl_uint name, size_t room, void *value,
                     size_t *bytes)
{
    const property *p = find(extra, name) ? find(extra, name) : find(any_gpu, name);
    if (!p)
        return ((__typeof__(clGetDeviceInfo) *)dlsym(loader, query))(object, name, room, value,
                                                                     bytes);
    if (value && room < p->bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, p->value, p->bytes);
    if (bytes)
        *bytes = p->bytes;
    return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Khronos's are long */
AG_API cl_int clGetDeviceInfo(cl_device_id id, cl_uint name, size_t room, void *value,
                              size_t *bytes)
{
    return answer(__func__, id, name, room, value, bytes);
}

AG_API cl_int clGetPlatformInfo(cl_platform_id id, cl_uint name, size_t room, void *value,
                                size_t *bytes)
{
    return answer(__func__, id, name, room, value, bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void load_loader(void)
{
    loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
    ck_assert_ptr_nonnull(loader);
}

START_TEST(identifies_the_card)
{
    extra = disguises[_i].properties;
    open_device();
    ck_assert_int_eq(info.type, AG_DEVICE_GPU);
    ck_assert(!(info.features & (AG_FEATURE_INTEGRATED | AG_FEATURE_FLOAT64)));
    ck_assert_str_eq(info.pci_address, disguises[_i].pci_address);
    ck_assert_uint_eq(info.uuid[0], disguises[_i].uuid_start);
}
END_TEST

START_TEST(leaves_out_a_device_that_is_too_old)
{
    uint32_t count;
    extra = (const property[]){TEXT(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 "), {0}};
    load_plugin();
    assert_slot_fails(plugin->device_count(&count), AG_ERR_NO_DEVICE, "lacks OpenCL C 1.2");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("disguises", &tests);
    tcase_add_checked_fixture(tests, load_loader, NULL);
    add_slot_tests(tests);
    tcase_add_loop_test(tests, identifies_the_card, 0, ARRAY_LENGTH(disguises));
    tcase_add_test(tests, leaves_out_a_device_that_is_too_old);
    return suite;
}
