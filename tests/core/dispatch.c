/* Who runs a job: the mock's library, unless it is too old for the job or lacks memory. */
#include "core/runtime/abi_gate.h"
#include "core/runtime/queue.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1024 };

static ag_queue *queue;
static char last_runner[100];

static void note_runner(void *data, const char *step, const char *implementation)
{
    (void)data, (void)step;
    snprintf(last_runner, sizeof last_runner, "%.*s", (int)strcspn(implementation, ","),
             implementation);
}

static void set_up(void)
{
    setenv("MOCK_cuda", "gpu/1/Mock", 1);
    setenv("MOCK_LIBRARY", "working", 1);
    setenv("ANYGPU_DISABLE", "preferred", 1);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cuda", .trace = note_runner),
                            &queue));
}

static void tear_down(void)
{
    ag_queue_release(queue);
}

/* Of the last step. */
static const char *runner_of(const char *text)
{
    ag_array_release(evaluate(queue, text));
    return last_runner;
}

/* Each of these passes for a version that ended earlier, in one respect. */
static void end_operations_at_exp(abi_limits *limits)
{
    limits->op = AG_OP_EXP;
}

static void end_types_at_float32(abi_limits *limits)
{
    limits->dtype = AG_F32;
}

static void end_reductions_at_add(abi_limits *limits)
{
    limits->reduction = AG_REDUCE_ADD;
}

static void end_kinds_at_backward(abi_limits *limits)
{
    limits->fft_kind = AG_FFT_BACKWARD;
}

static void end_distributions_at_uniform(abi_limits *limits)
{
    limits->distribution = AG_DISTRIBUTION_UNIFORM;
}

static void end_fft_jobs_before_the_step(abi_limits *limits)
{
    limits->job_bytes[AG_DOMAIN_FFT] = offsetof(ag_fft_job, input_step);
}

static void leave_out_products(abi_limits *limits)
{
    limits->job_bytes[AG_DOMAIN_MATMUL] = 0;
}

static const struct {
    void (*make_older)(abi_limits *);
    const char *known, *newer;
} ages[] = {
    {end_operations_at_exp, "exp(empty(9))", "exp(sin(empty(9)))"},
    {end_types_at_float32, "-empty(9, float32)", "empty(9).astype(float32)"},
    {end_types_at_float32, "x = empty((9, 9), float32); x @ x", "x = empty((9, 9)); x @ x"},
    {end_reductions_at_add, "sum(empty(9))", "max(empty(9))"},
    {end_kinds_at_backward, "fft(empty(8, complex64))", "rfft(empty(8))"},
    {end_distributions_at_uniform, "random(9)", "standard_normal(9)"},
    {end_fft_jobs_before_the_step, "rfft(empty((4, 8)))", "rfft(empty((4, 16))[:, :8])"},
    {leave_out_products, "-empty(9)", "x = empty((9, 9)); x @ x"},
};

START_TEST(what_is_newer_than_a_plugin_goes_to_the_portable_kernels)
{
    ck_assert_str_eq(runner_of(ages[_i].newer), "cuda");
    abi_limits older = *queue->abi_limits;
    ages[_i].make_older(&older);
    queue->abi_limits = &older;
    ck_assert_str_eq(runner_of(ages[_i].known), "cuda");
    ck_assert_str_eq(runner_of(ages[_i].newer), "portable");
}
END_TEST

static const char *runner_of_inverse(void)
{
    ag_array *a = evaluate(queue, "empty((3, 3))"), *inverse = NULL, *info = NULL;
    assert_ok(ag_inv(a, &inverse, &info));
    ag_array_release(a);
    ag_array_release(inverse);
    ag_array_release(info);
    return last_runner;
}

START_TEST(a_newer_routine_goes_to_the_portable_kernels)
{
    abi_limits older = *queue->abi_limits;
    queue->abi_limits = &older;
    older.routine = AG_ROUTINE_INV;
    ck_assert_str_eq(runner_of_inverse(), "cuda");
    older.routine--;
    ck_assert_str_eq(runner_of_inverse(), "portable");
}
END_TEST

START_TEST(a_library_that_lacks_memory_hands_over)
{
    setenv("MOCK_LIBRARY", "full", 1);
    ck_assert_str_eq(runner_of("x = empty((9, 9)); x @ x"), "portable");
    ck_assert_str_eq(runner_of("rfft(empty(64))"), "portable");
    ck_assert_str_eq(runner_of_inverse(), "portable");
    setenv("MOCK_LIBRARY", "working", 1);
    ck_assert_str_eq(runner_of("rfft(empty(64))"), "cuda");
}
END_TEST

START_TEST(with_nothing_to_take_over_it_is_still_a_lack_of_memory)
{
    ag_queue *uncompiled;
    ag_array *x = NULL;
    assert_ok(
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cuda", .compile = AG_COMPILE_NEVER),
                      &uncompiled));
    setenv("MOCK_LIBRARY", "full", 1);
    assert_fails(ag_eval(uncompiled, "rfft(empty(64))", 0, NULL, &x), AG_ERR_NO_MEMORY,
                 "cuda had too little memory for this FFT");
    ag_queue_release(uncompiled);
}
END_TEST

START_TEST(plans_and_pools_of_other_queues_make_room)
{
    setenv("MOCK_LIBRARY", "planning", 1);
    ag_queue *other = open_queue("cuda");
    ag_array_release(evaluate(other, "empty(600 * 1024, uint8)"));
    ck_assert_str_eq(runner_of("rfft(empty(64))"), "cuda");
    ag_array *large;
    assert_ok(ag_empty(other, AG_U8, AG_SHAPE(900 * KIB), &large));
    ag_array_release(large);
    ag_queue_release(other);
}
END_TEST

START_TEST(they_make_room_for_the_users_kernels_too)
{
    setenv("MOCK_HUNGRY", "1", 1);
    ag_queue *other = open_queue("cuda");
    ag_array *x = evaluate(queue, "empty(3, float32)");
    ag_kernel *kernel = NULL;
    ag_array_release(evaluate(other, "empty(600 * 1024, uint8)"));
    assert_ok(ag_kernel_create(queue, "AG_KERNEL void f(ag_position i, AG_GLOBAL float *x) {}", "f",
                               &kernel));
    ag_array_release(evaluate(other, "empty(600 * 1024, uint8)"));
    assert_ok(ag_kernel_launch(kernel, AG_SHAPE(3), AG_ARGS(AG_ARRAY("x", x))));
    ag_kernel_release(kernel);
    ag_array_release(x);
    ag_queue_release(other);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("dispatch", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, what_is_newer_than_a_plugin_goes_to_the_portable_kernels, 0,
                        ARRAY_LENGTH(ages));
    tcase_add_test(tests, a_newer_routine_goes_to_the_portable_kernels);
    tcase_add_test(tests, a_library_that_lacks_memory_hands_over);
    tcase_add_test(tests, with_nothing_to_take_over_it_is_still_a_lack_of_memory);
    tcase_add_test(tests, plans_and_pools_of_other_queues_make_room);
    tcase_add_test(tests, they_make_room_for_the_users_kernels_too);
    return suite;
}
