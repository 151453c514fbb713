/* Faulty kernels, to show that oclgrind would find one that went through opencl.so. */
#include "slots.h"

static const char *const faulty_sources[] = {
    "__kernel void test(__global ulong *x, ulong n)"
    "{ __local ulong t[64]; uint i = get_local_id(0); t[i] = n; x[i] = t[63 - i]; }",
    "__kernel void test(__global ulong *x, ulong n) { x[get_local_id(0) + 1] = n; }",
};

START_TEST(runs_a_faulty_kernel)
{
    open_device();
    void *x;
    assert_slot(plugin->buffer_alloc(device, GROUP_SIZE * sizeof(uint64_t), &x));
    assert_slot(launch_on(queue, build_kernel(faulty_sources[0]), x, 1));
    assert_slot(launch_on(queue, build_kernel(faulty_sources[1]), x, 1));
    assert_slot(plugin->queue_wait(queue));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("planted faults", &tests);
    tcase_add_test(tests, runs_a_faulty_kernel);
    return suite;
}
