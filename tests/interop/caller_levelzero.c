/* A caller with a Level Zero context of its own, on the stand-in driver. Its list is not in order,
 * and it adds no barriers: the driver ends the process if anygpu leaves out one of its own. */
#include "caller.h"

#include <level_zero/ze_api.h>

#define SUCCEEDS(call) ck_assert_int_eq(call, ZE_RESULT_SUCCESS)

enum { STANDINS_GPU = 1, STANDINS_COMPUTE_ORDINAL = 1 };

const int caller_dlpack_type = 14;

static ze_device_handle_t devices[2];

ag_native_queue caller_start(void)
{
    ze_driver_handle_t driver;
    ze_context_handle_t context;
    ze_command_list_handle_t list;
    SUCCEEDS(zeInit(0));
    SUCCEEDS(zeDriverGet(&(uint32_t){1}, &driver));
    SUCCEEDS(zeDeviceGet(driver, &(uint32_t){ARRAY_LENGTH(devices)}, devices));
    SUCCEEDS(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
                             &context));
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = STANDINS_COMPUTE_ORDINAL,
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    SUCCEEDS(zeCommandListCreateImmediate(context, devices[STANDINS_GPU], &desc, &list));
    return (ag_native_queue){sizeof(ag_native_queue), "levelzero", list, context,
                             .device = devices[STANDINS_GPU]};
}

void *caller_alloc(const ag_native_queue *on, size_t bytes)
{
    void *made;
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    SUCCEEDS(zeMemAllocDevice(on->context, &desc, bytes, 0, on->device, &made));
    return made;
}

void caller_free(const ag_native_queue *on, void *freed)
{
    SUCCEEDS(zeMemFree(on->context, freed));
}

void caller_write(const ag_native_queue *on, void *to, int64_t offset, const void *from,
                  size_t bytes)
{
    SUCCEEDS(
        zeCommandListAppendMemoryCopy(on->stream, (char *)to + offset, from, bytes, NULL, 0, NULL));
}

void caller_read(const ag_native_queue *on, void *to, void *from, int64_t offset, size_t bytes)
{
    caller_write(on, to, 0, (char *)from + offset, bytes);
}

void caller_wait(const ag_native_queue *on)
{
    ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                      .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                      .count = 1};
    ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                            .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_pool_handle_t pool;
    ze_event_handle_t event;
    SUCCEEDS(zeEventPoolCreate(on->context, &pool_desc, 0, NULL, &pool));
    SUCCEEDS(zeEventCreate(pool, &desc, &event));
    SUCCEEDS(zeCommandListAppendBarrier(on->stream, event, 0, NULL));
    SUCCEEDS(zeEventHostSynchronize(event, UINT64_MAX));
}

START_TEST(a_list_needs_its_context_and_its_gpu)
{
    ag_queue *wrapped;
    ag_native_queue wrong = native;
    wrong.context = NULL;
    assert_fails(ag_queue_wrap(&wrong, NULL, &wrapped), AG_ERR_ARGUMENT, "`context`");
    wrong = native;
    wrong.device = devices[0];
    assert_fails(ag_queue_wrap(&wrong, NULL, &wrapped), AG_ERR_ARGUMENT, "not a GPU");
}
END_TEST

START_TEST(memory_of_another_context_is_refused)
{
    ag_array *x;
    ag_queue *ours = open_queue("levelzero");
    assert_fails(ag_array_wrap(ours, buffer, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                 "its own context");
    ag_queue_release(ours);
}
END_TEST

void add_vendor_tests(TCase *tests)
{
    tcase_add_test(tests, a_list_needs_its_context_and_its_gpu);
    tcase_add_test(tests, memory_of_another_context_is_refused);
}
