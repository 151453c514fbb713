/* What recordings promise beyond their bits, which `anygpu check` compares. It runs on the device
 * that DEVICE_SELECTOR picks. ANYGPU_TEST_GRAPHS says whether its plugin must capture. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static ag_queue *queue;
static ag_array *x;

static void setup(void)
{
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_EAGER), &queue));
    assert_ok(ag_upload(queue, (float[]){1, 2, 3, 4}, 4 * sizeof(float), AG_F32, AG_SHAPE(4), &x));
}

static void teardown(void)
{
    ag_array_release(x);
    ag_queue_release(queue);
    x = NULL;
}

static ag_status assign(ag_array **out, const char *text)
{
    return ag_eval(queue, text, AG_ARGS(AG_ARRAY("x", x)), out);
}

static ag_recording *record(ag_array **out, const char *text)
{
    ag_recording *recording;
    assert_ok(ag_record_begin(queue));
    assert_ok(assign(out, text));
    assert_ok(ag_record_end(queue, &recording));
    return recording;
}

static ag_queue_info usage(void)
{
    ag_queue_info info = {.size = sizeof info};
    assert_ok(ag_queue_describe(queue, &info));
    return info;
}

START_TEST(nothing_runs_until_a_replay)
{
    ag_array *y = NULL;
    float values[4];
    ag_recording *step = record(&x, "x + x"), *report = record(&y, "x + x");
    assert_values(x, AG_LIST(double, 1, 2, 3, 4));
    assert_fails(ag_download(y, values, sizeof values), AG_ERR_ARGUMENT, "not been replayed");
    assert_ok(ag_replay(step, 0));
    assert_ok(ag_replay(step, 3));
    assert_ok(ag_replay(report, 1));
    assert_values(y, AG_LIST(double, 16, 32, 48, 64));
    ag_recording_release(step);
    ag_recording_release(report);
    ag_array_release(y);
}
END_TEST

START_TEST(one_recording_reads_what_another_makes)
{
    ag_array *y = NULL;
    ag_recording *first = record(&y, "x + x"), *second;
    assert_ok(ag_record_begin(queue));
    assert_ok(ag_add(y, x, &x));
    assert_ok(ag_record_end(queue, &second));
    assert_fails(ag_replay(second, 1), AG_ERR_ARGUMENT, "not been replayed");
    for (int i = 0; i < 3; i++) {
        assert_ok(ag_replay(first, 1));
        assert_ok(ag_replay(second, 1));
    }
    assert_values(x, AG_LIST(double, 27, 54, 81, 108));
    ag_recording_release(first);
    ag_recording_release(second);
    ag_array_release(y);
}
END_TEST

/* With graphs of every size, and an odd count that leaves x away from its own memory. */
START_TEST(an_array_keeps_its_address)
{
    void *buffers[2];
    int64_t offset;
    ag_recording *step = record(&x, "roll(x, 1) + 1");
    assert_ok(ag_array_get_native(x, &buffers[0], &offset));
    assert_ok(ag_replay(step, 77));
    assert_ok(ag_array_get_native(x, &buffers[1], &offset));
    ck_assert_ptr_eq(buffers[0], buffers[1]);
    assert_values(x, AG_LIST(double, 81, 78, 79, 80));
    ag_recording_release(step);
}
END_TEST

static void count_and_roll(void)
{
    ag_array *counts = NULL;
    assert_ok(ag_bincount(x, AG_OPTIONS(ag_bincount_options, .minlength = 20), &counts));
    ag_array_release(counts);
    assert_ok(assign(&x, "roll(x, 1)"));
}

/* The same call, on an array whose values have been checked, moved it before it was recorded. */
START_TEST(a_repeated_call_leaves_a_recorded_array_in_place)
{
    ag_array *y = NULL;
    ag_array_release(x);
    x = evaluate(queue, "[1, 2, 3, 4]");
    count_and_roll();
    ag_recording *report = record(&y, "x + x");
    for (int i = 0; i < 3; i++)
        assert_ok(ag_replay(report, 1));
    count_and_roll();
    assert_ok(ag_replay(report, 1));
    assert_values(y, AG_LIST(double, 6, 8, 2, 4));
    ag_recording_release(report);
    ag_array_release(y);
}
END_TEST

START_TEST(a_loop_allocates_once_and_gives_all_back)
{
    uint64_t bytes = usage().bytes_in_use;
    ag_recording *step = record(&x, "roll(x, 1) + 1");
    assert_ok(ag_replay(step, 3));
    uint64_t allocations = usage().device_allocations;
    for (int i = 0; i < 10; i++)
        assert_ok(ag_replay(step, i));
    ck_assert_uint_eq(usage().device_allocations, allocations);
    ag_recording_release(step);
    ck_assert_uint_eq(usage().bytes_in_use, bytes);
}
END_TEST

START_TEST(results_that_nobody_holds_take_no_memory)
{
    ag_recording *step;
    uint64_t bytes = usage().bytes_in_use;
    assert_ok(ag_record_begin(queue));
    ag_array *sum = ag_array_retain(x);
    for (int i = 0; i < 50; i++) {
        ag_array *next = NULL;
        assert_ok(ag_add(sum, x, &next));
        ag_array_release(sum);
        sum = next;
    }
    assert_ok(ag_add(sum, x, &x));
    ag_array_release(sum);
    assert_ok(ag_record_end(queue, &step));
    ck_assert_uint_eq(usage().bytes_in_use, bytes);
    assert_ok(ag_replay(step, 3));
    ck_assert_uint_le(usage().device_allocations, 4);
    assert_values(x, AG_LIST(double, 140608, 281216, 421824, 562432));
    ag_recording_release(step);
}
END_TEST

static void note_release(void *data)
{
    *(bool *)data = true;
}

START_TEST(it_outlives_every_handle)
{
    static const char source[] = "AG_KERNEL void add(ag_position i, float a,\n"
                                 "    AG_GLOBAL const float *x, AG_GLOBAL float *y)\n"
                                 "{ y[i] += a * x[i]; }";
    ag_kernel *kernel;
    ag_recording *step;
    ag_array *total = NULL, *wrapped = NULL;
    void *buffer;
    bool is_released = false;
    ag_wrap_options wrapping = {sizeof wrapping, .release = note_release,
                                .release_data = &is_released};
    assert_ok(ag_array_get_native(x, &buffer, &wrapping.offset));
    assert_ok(ag_array_wrap(queue, buffer, AG_F32, AG_SHAPE(4), &wrapping, &wrapped));
    assert_ok(assign(&total, "x + x"));
    assert_ok(ag_kernel_create(queue, source, "add", &kernel));

    assert_ok(ag_record_begin(queue));
    assert_ok(
        ag_kernel_launch(kernel, AG_SHAPE(4),
                         AG_ARGS(AG_REAL("a", 2), AG_ARRAY("x", wrapped), AG_ARRAY("y", total))));
    assert_ok(ag_record_end(queue, &step));
    ag_kernel_release(kernel);
    ag_array_release(wrapped);
    ag_queue_release(queue);
    assert_ok(ag_replay(step, 11));
    assert_values(total, AG_LIST(double, 24, 48, 72, 96));
    ck_assert(!is_released);
    ag_array_release(total);
    ag_recording_release(step);
    ck_assert(is_released);
    queue = NULL;
}
END_TEST

START_TEST(calls_that_need_the_host_name_their_remedy)
{
    static const char *const texts[][2] = {
        {"x[int32(x)]", "mode='wrap'"},
        {"inv(x.reshape(2, 2))", "info=True"},
        {"bincount(int32(x), minlength=9)", "clip the values"},
        {"zeros(int32(x[0]))", "after the replay"},
    };
    ag_array *y = NULL;
    ag_event *event;
    ag_recording *step;
    float values[4];
    void *buffer;
    ag_queue *other = open_queue(NULL);
    assert_ok(ag_record_begin(queue));
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        assert_fails(assign(&y, texts[i][0]), AG_ERR_UNSUPPORTED, texts[i][1]);
    assert_fails(ag_download(x, values, sizeof values), AG_ERR_UNSUPPORTED, "recording");
    assert_fails(ag_upload_async(queue, values, sizeof values, AG_F32, AG_SHAPE(4), &x),
                 AG_ERR_UNSUPPORTED, "before each replay");
    assert_fails(ag_to_queue(x, other, &y), AG_ERR_UNSUPPORTED, "recording");
    assert_fails(ag_queue_wait(queue), AG_ERR_UNSUPPORTED, "recording");
    assert_fails(ag_event_record(queue, &event), AG_ERR_UNSUPPORTED, "recording");
    assert_fails(ag_array_get_native(x, &buffer, &(int64_t){0}), AG_ERR_UNSUPPORTED, "recording");
    assert_fails(ag_queue_seed(queue, 1), AG_ERR_UNSUPPORTED, "before the replay");
    assert_fails(ag_record_begin(queue), AG_ERR_UNSUPPORTED, "end the first");
    assert_ok(assign(&x, "x + x"));
    assert_ok(ag_record_end(queue, &step));

    assert_fails(ag_record_end(queue, &step), AG_ERR_ARGUMENT, "not recording");
    assert_fails(ag_replay(step, -1), AG_ERR_ARGUMENT, "negative");
    assert_ok(ag_replay(step, 1));
    assert_values(x, AG_LIST(double, 2, 4, 6, 8));
    ag_recording_release(step);
    ag_queue_release(other);
}
END_TEST

START_TEST(a_recording_can_be_dropped)
{
    ag_array *y = NULL;
    assert_ok(ag_record_begin(queue));
    assert_ok(assign(&y, "x + x"));
    assert_ok(ag_add(y, y, &x));
    assert_ok(ag_record_end(queue, NULL));
    assert_values(x, AG_LIST(double, 1, 2, 3, 4));
    assert_fails(ag_add(y, y, &x), AG_ERR_ARGUMENT, "no values");
    assert_ok(assign(&x, "x * 1"));
    assert_fails(ag_eval(queue, "x * 1", AG_ARGS(AG_ARRAY("x", y)), &x), AG_ERR_ARGUMENT,
                 "no values");
    ag_array_release(y);

    assert_ok(ag_record_begin(queue));
    assert_ok(assign(&x, "x + x"));
}
END_TEST

/* A capture has a queue of its own, whose temporaries outlast a trim. */
START_TEST(the_plugin_captures_if_it_can)
{
    const char *expected = getenv("ANYGPU_TEST_GRAPHS");
    ck_assert_ptr_nonnull(expected);
    uint64_t bytes = usage().bytes_in_use;
    ag_recording *step = record(&x, "roll(x, 1) + 1");
    assert_ok(ag_replay(step, 12));
    assert_ok(ag_queue_trim(queue));
    ck_assert_int_eq(usage().bytes_in_use > bytes, strcmp(expected, "yes") == 0);
    assert_ok(ag_replay(step, 8));
    assert_values(x, AG_LIST(double, 21, 22, 23, 24));
    ag_recording_release(step);
}
END_TEST

typedef struct steps {
    int count;
    char descriptions[4][80];
    ag_step seen[4];
} steps;

static void note_step(void *data, const ag_step *step)
{
    steps *s = data;
    if (s->count < 4) {
        snprintf(s->descriptions[s->count], sizeof *s->descriptions, "%s", step->description);
        s->seen[s->count] = *step;
    }
    s->count++;
}

START_TEST(a_profile_has_each_step_in_order)
{
    static steps s;
    static const float values[64];
    s.count = 0;
    teardown();
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .profile = note_step, .profile_data = &s,
                                       .compile = AG_COMPILE_EAGER),
                            &queue));
    assert_ok(ag_upload(queue, values, sizeof values, AG_F32, AG_SHAPE(64), &x));
    ag_array *y = NULL;
    assert_ok(assign(&y, "x[1:] + x[:-1]"));
    ag_recording *step = record(&x, "x + x");
    assert_ok(ag_replay(step, 600));
    assert_ok(ag_queue_wait(queue));

    ck_assert_int_eq(s.count, 602);
    ck_assert_str_eq(s.descriptions[0], "upload 256 bytes");
    ck_assert_ptr_nonnull(strstr(s.descriptions[1], "add"));
    const uint64_t bytes[] = {256, 256 + 252, 512, 512};
    for (int i = 0; i < 4; i++) {
        ck_assert_uint_eq(s.seen[i].bytes, bytes[i]);
        ck_assert_double_gt(s.seen[i].seconds, 0);
        ck_assert(i == 0 || s.seen[i].start > s.seen[i - 1].start);
    }
    ag_recording_release(step);
    ag_array_release(y);
}
END_TEST

START_TEST(only_timed_events_have_a_time)
{
    ag_event *plain, *timed;
    double seconds;
    assert_ok(ag_event_record(queue, &plain));
    assert_ok(ag_event_record_timed(queue, &timed));
    assert_fails(ag_event_elapsed(plain, timed, &seconds), AG_ERR_ARGUMENT, "record_timed");
    assert_ok(ag_event_elapsed(timed, timed, &seconds));
    ck_assert_double_eq(seconds, 0);
    ag_event_release(plain);
    ag_event_release(timed);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("recording", &tests);
    tcase_add_checked_fixture(tests, setup, teardown);
    tcase_add_test(tests, nothing_runs_until_a_replay);
    tcase_add_test(tests, one_recording_reads_what_another_makes);
    tcase_add_test(tests, an_array_keeps_its_address);
    tcase_add_test(tests, a_repeated_call_leaves_a_recorded_array_in_place);
    tcase_add_test(tests, a_loop_allocates_once_and_gives_all_back);
    tcase_add_test(tests, results_that_nobody_holds_take_no_memory);
    tcase_add_test(tests, it_outlives_every_handle);
    tcase_add_test(tests, calls_that_need_the_host_name_their_remedy);
    tcase_add_test(tests, a_recording_can_be_dropped);
    tcase_add_test(tests, the_plugin_captures_if_it_can);
    tcase_add_test(tests, a_profile_has_each_step_in_order);
    tcase_add_test(tests, only_timed_events_have_a_time);
    return suite;
}
