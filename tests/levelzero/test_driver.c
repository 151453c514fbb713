/* The stand-in driver is evidence only if it is strict: each test here makes a mistake that a
 * plugin could, and must die of it. */
#include "driver/rules.h"
#include "tests/support/support.h"

#include <level_zero/ze_api.h>
#include <signal.h>

enum { BYTES = 64, GPU = 1, COMPUTE_ORDINAL = 1 };

static ze_context_handle_t context;
static ze_command_list_handle_t list;
static ze_event_handle_t event;
static void *a, *b;

#define assert_ze(call) ck_assert_int_eq(call, ZE_RESULT_SUCCESS)
#define DESC(name, NAME, ...) (&(ze_##name##_desc_t){ZE_STRUCTURE_TYPE_##NAME##_DESC, __VA_ARGS__})

/* Leaves a copy from a to b waiting in the list. */
static void start_copy(void)
{
    ze_driver_handle_t driver;
    ze_device_handle_t devices[2];
    ze_event_pool_handle_t pool;
    assert_ze(zeInit(0));
    assert_ze(zeDriverGet(&(uint32_t){1}, &driver));
    assert_ze(zeDeviceGet(driver, &(uint32_t){2}, devices));
    assert_ze(zeContextCreate(driver, DESC(context, CONTEXT, .flags = 0), &context));
    assert_ze(
        zeCommandListCreateImmediate(context, devices[GPU],
                                     DESC(command_queue, COMMAND_QUEUE, .ordinal = COMPUTE_ORDINAL,
                                          .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS),
                                     &list));
    assert_ze(zeEventPoolCreate(
        context, DESC(event_pool, EVENT_POOL, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1),
        0, NULL, &pool));
    assert_ze(zeEventCreate(pool, DESC(event, EVENT, .signal = ZE_EVENT_SCOPE_FLAG_HOST), &event));
    const ze_device_mem_alloc_desc_t *memory = DESC(device_mem_alloc, DEVICE_MEM_ALLOC, .flags = 0);
    assert_ze(zeMemAllocDevice(context, memory, BYTES, 64, devices[GPU], &a));
    assert_ze(zeMemAllocDevice(context, memory, BYTES, 64, devices[GPU], &b));
    assert_ze(zeCommandListAppendMemoryCopy(list, b, a, BYTES, NULL, 0, NULL));
}

static void copy_back(size_t bytes)
{
    assert_ze(zeCommandListAppendMemoryCopy(list, a, b, bytes, NULL, 0, NULL));
}

static void signal_event(void)
{
    assert_ze(zeCommandListAppendBarrier(list, event, 0, NULL));
}

static void finish(void)
{
    signal_event();
    assert_ze(zeEventHostSynchronize(event, UINT64_MAX));
}

START_TEST(right_use_passes)
{
    assert_ze(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    copy_back(BYTES);
    finish();
    assert_ze(zeMemFree(context, a));
    assert_ze(zeCommandListDestroy(list));
}
END_TEST

START_TEST(missing_barrier)
{
    copy_back(BYTES);
}
END_TEST

START_TEST(early_free)
{
    zeMemFree(context, a);
}
END_TEST

START_TEST(early_destruction_of_a_list)
{
    zeCommandListDestroy(list);
}
END_TEST

START_TEST(early_reset)
{
    signal_event();
    zeEventHostReset(event);
}
END_TEST

START_TEST(missing_reset)
{
    finish();
    signal_event();
}
END_TEST

START_TEST(use_after_free)
{
    finish();
    assert_ze(zeMemFree(context, a));
    copy_back(BYTES);
}
END_TEST

START_TEST(overrun)
{
    finish();
    copy_back(BYTES + 1);
}
END_TEST

START_TEST(host_dereference)
{
    signal(SIGSEGV, SIG_DFL); /* PoCL's LLVM has its own */
    ck_assert_int_eq(*(volatile char *)a, 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("stand-in driver", &tests);
    tcase_add_checked_fixture(tests, start_copy, NULL);
    tcase_add_test(tests, right_use_passes);
    tcase_add_exit_test(tests, missing_barrier, RULE_ORDER);
    tcase_add_exit_test(tests, early_free, RULE_LIFETIME);
    tcase_add_exit_test(tests, early_destruction_of_a_list, RULE_LIFETIME);
    tcase_add_exit_test(tests, early_reset, RULE_LIFETIME);
    tcase_add_exit_test(tests, missing_reset, RULE_EVENT);
    tcase_add_exit_test(tests, use_after_free, RULE_ADDRESS);
    tcase_add_exit_test(tests, overrun, RULE_ADDRESS);
    tcase_add_test_raise_signal(tests, host_dereference, SIGSEGV);
    return suite;
}
