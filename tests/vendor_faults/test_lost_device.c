/* The first device of the back end that DEVICE_SELECTOR names is lost, with work on its way. */
#include "lose.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static char backend[32];
static ag_queue *queue;
static ag_array *x;
static ag_event *event;
static double *pinned;

static ag_queue *open_nth(int index)
{
    char id[64];
    snprintf(id, sizeof id, "%s:%d", backend, index);
    return open_queue(id);
}

static void lose_with_work_pending(void)
{
    snprintf(backend, sizeof backend, "%s", getenv("DEVICE_SELECTOR"));
    unsetenv("DEVICE_SELECTOR");
    queue = open_nth(0);
    assert_ok(ag_pinned_alloc(queue, sizeof *pinned, (void **)&pinned));
    *pinned = 1;
    assert_ok(ag_upload_async(queue, pinned, sizeof *pinned, AG_F64, AG_SHAPE(1), &x));
    assert_ok(ag_event_record(queue, &event));
    lose_device(queue);
}

static ag_status wait_for_queue(void)
{
    return ag_queue_wait(queue);
}

static ag_status wait_for_event(void)
{
    return ag_event_wait(event);
}

/* Many more times than any stand-in needs. */
static ag_status poll_event(void)
{
    ag_status status = AG_OK;
    bool done = false;
    for (int i = 0; i < 1000 && status == AG_OK && !done; i++)
        status = ag_event_query(event, &done);
    return status;
}

static ag_status download(void)
{
    double value;
    return ag_download(x, &value, sizeof value);
}

static ag_status trim(void)
{
    return ag_queue_trim(queue);
}

static ag_status (*const waits[])(void) = {wait_for_queue, wait_for_event, poll_event, download,
                                           trim};

static void release_all(void)
{
    ag_array_release(x);
    ag_event_release(event);
    ag_pinned_free(pinned);
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    ck_assert_uint_eq(usage.bytes_in_use, 0);
    ag_queue_release(queue);
}

START_TEST(the_next_wait_tells_and_the_fault_stays)
{
    assert_fails(waits[_i](), AG_ERR_DEVICE, "this queue can run no more");
    char first[512];
    snprintf(first, sizeof first, "%s", ag_error_message());
    ag_array *y = NULL;
    ag_event *later = NULL;
    assert_fails(wait_for_queue(), AG_ERR_DEVICE, first);
    assert_fails(download(), AG_ERR_DEVICE, first);
    assert_fails(ag_negative(x, &y), AG_ERR_DEVICE, first);
    assert_fails(ag_event_record(queue, &later), AG_ERR_DEVICE, first);
    ck_assert(!y && !later);
    release_all();
}
END_TEST

START_TEST(all_can_be_released_with_no_wait)
{
    release_all();
}
END_TEST

static void assert_copies(ag_queue *other)
{
    double value = 5;
    ag_array *y = NULL;
    assert_ok(ag_upload(other, &value, sizeof value, AG_F64, AG_SHAPE(1), &y));
    value = 0;
    assert_ok(ag_download(y, &value, sizeof value));
    ck_assert(value == 5);
    ag_array_release(y);
}

/* The Level Zero stand-in has only one GPU. */
START_TEST(other_devices_and_the_cpu_work)
{
    ck_assert_int_eq(wait_for_queue(), AG_ERR_DEVICE);
    ag_queue *cpu = open_queue("cpu");
    ag_queue *other = strcmp(backend, "levelzero") == 0 ? open_queue("opencl") : open_nth(1);
    ag_array *moved = NULL, *sum = evaluate(cpu, "sum(arange(5))");
    assert_values(sum, AG_LIST(double, 10));
    ck_assert_int_eq(ag_to_queue(x, other, &moved), AG_ERR_DEVICE);
    assert_copies(other);
    release_all();
    assert_copies(other);
    ag_array_release(sum);
    ag_queue_release(other);
    ag_queue_release(cpu);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("a lost device", &tests);
    tcase_add_checked_fixture(tests, lose_with_work_pending, NULL);
    tcase_add_loop_test(tests, the_next_wait_tells_and_the_fault_stays, 0, ARRAY_LENGTH(waits));
    tcase_add_test(tests, all_can_be_released_with_no_wait);
    tcase_add_test(tests, other_devices_and_the_cpu_work);
    return suite;
}
