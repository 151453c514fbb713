/* The advice about GPUs that no plugin serves, on mock trees of /sys and /dev. */
#include "tools/command/pci.h"
#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADDRESS "0000:3b:00.0"
#define CARD "sys/bus/pci/devices/" ADDRESS "/"

static char root[] = "/tmp/anygpu-pci-XXXXXX";
static ag_plugin_info plugins[4];
static inventory known = {.plugins = plugins};

static void set_up(void)
{
    /* Root may open any device. */
    const uid_t nobody = 65534;
    if (geteuid() == 0)
        ck_assert_int_eq(seteuid(nobody), 0);
    ck_assert_ptr_nonnull(mkdtemp(root));
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("ZE_AFFINITY_MASK");
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

static void tear_down(void)
{
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    ck_assert_int_eq(seteuid(getuid()), 0);
}

/* The full path, with its folders made. */
static const char *place(const char *name)
{
    static char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}

static void put(const char *name, const char *contents)
{
    FILE *file = fopen(place(name), "w");
    ck_assert_ptr_nonnull(file);
    fputs(contents, file);
    fclose(file);
}

static void bind_driver(const char *target)
{
    unlink(place(CARD "driver"));
    ck_assert_int_eq(symlink(target, place(CARD "driver")), 0);
}

static void add_card(const char *vendor, const char *plugin)
{
    put(CARD "vendor", vendor);
    put(CARD "class", "0x030200\n");
    plugins[0] = (ag_plugin_info){.name = plugin, .state = AG_PLUGIN_NO_DEVICES};
    known.plugin_count = 1;
}

/* NULL words mean that no GPU is reported. */
static void assert_advice(const char *words)
{
    unserved_gpu gpus[2];
    ck_assert_uint_eq(pci_find_unserved(root, &known, gpus, ARRAY_LENGTH(gpus)), words != NULL);
    if (!words)
        return;
    ck_assert_str_eq(gpus[0].pci_address, ADDRESS);
    ck_assert_msg(strstr(gpus[0].advice, words), "\"%s\" lacks \"%s\"", gpus[0].advice, words);
}

START_TEST(nvidia_is_led_to_a_working_card)
{
    add_card("0x10de\n", "cuda");
    assert_advice("no kernel driver is bound to it: install NVIDIA's driver");
    bind_driver("../drivers/nouveau");
    assert_advice("nouveau, which cuda.so cannot use");
    bind_driver("../drivers/vfio-pci");
    assert_advice("virtual machine");
    bind_driver("../drivers/nvidia");
    assert_advice("/dev/nvidiactl does not exist");
    put("dev/nvidiactl", "");
    put("dev/nvidia3", "");
    chmod(place("dev/nvidia3"), 0400);
    assert_advice("may not read and write /dev/nvidia3");
    chmod(place("dev/nvidia3"), 0600);
    assert_advice("libcuda.so.1");
    known.plugin_count = 0;
    assert_advice("cuda.so is not installed");
}
END_TEST

START_TEST(amd_needs_kfd_and_its_own_render_node)
{
    add_card("0x1002\n", "hip");
    put(CARD "class", "0x120000\n");
    put(CARD "drm/renderD129", "");
    bind_driver("../drivers/amdgpu");
    assert_advice("--device /dev/kfd");
    put("dev/kfd", "");
    chmod(place("dev/kfd"), 0);
    assert_advice("may not read and write /dev/kfd");
    chmod(place("dev/kfd"), 0600);
    put("dev/dri/renderD128", "");
    assert_advice("/dev/dri/renderD129 does not exist");
    put("dev/dri/renderD129", "");
    assert_advice("HIP runtime");
}
END_TEST

START_TEST(intel_needs_a_render_node)
{
    add_card("0x8086\n", "levelzero");
    bind_driver("../drivers/xe");
    put("dev/dri/renderD128", "");
    chmod(place("dev/dri/renderD128"), 0);
    assert_advice("may not read and write /dev/dri/renderD128");
    chmod(place("dev/dri/renderD128"), 0600);
    assert_advice("libze1");
    plugins[0].state = AG_PLUGIN_READY;
    assert_advice("ZE_AFFINITY_MASK");
}
END_TEST

START_TEST(a_served_card_is_not_blamed)
{
    static ag_device device = {
        .backend = "opencl", .type = AG_DEVICE_GPU, .pci_address = "0000:3c:00.0"};
    static const ag_device *const devices[] = {&device};
    add_card("0x10de\n", "cuda");
    known.devices = devices;
    known.device_count = 1;
    assert_advice("driver");
    snprintf(device.pci_address, sizeof device.pci_address, "0000:3B:00.0");
    assert_advice(NULL);
    *device.pci_address = '\0';
    assert_advice(NULL);
    device.type = AG_DEVICE_CPU;
    assert_advice("driver");
}
END_TEST

START_TEST(a_card_that_is_ruled_out_is_not_blamed)
{
    add_card("0x10de\n", "cuda");
    plugins[0].state = AG_PLUGIN_UNOPENED;
    assert_advice(NULL);
    plugins[0].name = "opencl";
    assert_advice(NULL);
}
END_TEST

START_TEST(other_devices_are_ignored)
{
    assert_advice(NULL);
    add_card("0x1a03\n", "cuda"); /* a server's console */
    assert_advice(NULL);
    add_card("0x10de\n", "cuda");
    put(CARD "class", "0x040300\n"); /* the card's audio */
    assert_advice(NULL);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("pci", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, nvidia_is_led_to_a_working_card);
    tcase_add_test(tests, amd_needs_kfd_and_its_own_render_node);
    tcase_add_test(tests, intel_needs_a_render_node);
    tcase_add_test(tests, a_served_card_is_not_blamed);
    tcase_add_test(tests, a_card_that_is_ruled_out_is_not_blamed);
    tcase_add_test(tests, other_devices_are_ignored);
    return suite;
}
