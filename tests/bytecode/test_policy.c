/* Which form each compile policy takes, on a mock device whose kernels do nothing. */
#include "forms.h"

#include <stdio.h>
#include <stdlib.h>

enum { HOT_CALLS = 4096 }; /* small ones, which repay a compile */

static const char small[] = "sin(empty(8, float32))";

static int compiles(const subject *s)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(s->queue, &usage));
    return (int)usage.kernels_compiled;
}

static void run(const subject *s, const char *text, int calls)
{
    for (int i = 0; i < calls; i++)
        ag_array_release(evaluate(s->queue, text));
}

/* Another queue builds the interpreters, which then stand for those from a pack. */
static void open_with_pack(subject *s, ag_compile_policy policy)
{
    open_subject(s, AG_COMPILE_AUTO);
    *s->disguise = (disguise){.has_pack = true, .has_compiler = true};
    run(s, "cos(empty(8, float32))", 1);
    run(s, "cos(empty(100000, float32))", 1);
    ag_queue_release(s->queue);
    open_subject(s, policy);
}

static void assert_steps_and_close(subject *s, int as_bytecode, int specialised, int compiled)
{
    ck_assert_int_eq(s->bytecode_steps, as_bytecode);
    ck_assert_int_eq(s->specialised_steps, specialised);
    ck_assert_int_eq(compiles(s), compiled);
    ag_queue_release(s->queue);
}

START_TEST(auto_specialises_a_hot_loop_of_small_calls_once)
{
    subject s;
    open_with_pack(&s, AG_COMPILE_AUTO);
    run(&s, small, HOT_CALLS + 10);
    assert_steps_and_close(&s, HOT_CALLS, 10, 1);
}
END_TEST

START_TEST(auto_specialises_large_work_far_sooner)
{
    subject s;
    open_with_pack(&s, AG_COMPILE_AUTO);
    const char *large = "sum(broadcast_to(empty(1024, float32), (524288, 1024)))";
    run(&s, large, 1);
    ck_assert_int_eq(compiles(&s), 0);
    run(&s, large, 40);
    ck_assert_int_eq(compiles(&s), 1);
    ag_queue_release(s.queue);
}
END_TEST

/* More of them than the record of work holds. */
START_TEST(rare_expressions_neither_compile_nor_hide_a_hot_one)
{
    static const char *const functions[] = {"sin", "cos", "exp",  "log",
                                            "tan", "abs", "sqrt", "erf"};
    subject s;
    open_with_pack(&s, AG_COMPILE_AUTO);
    for (int i = 0; i < HOT_CALLS; i++) {
        char rare[128];
        snprintf(rare, sizeof rare, "%s(%s(%s(%s(empty(8, float32)))))", functions[i % 8],
                 functions[i / 8 % 8], functions[i / 64 % 8], functions[i / 512 % 8]);
        run(&s, small, 1);
        run(&s, rare, 1);
    }
    run(&s, small, 1);
    assert_steps_and_close(&s, 2 * HOT_CALLS, 1, 1);
}
END_TEST

START_TEST(auto_specialises_at_once_without_a_pack)
{
    subject s;
    open_subject(&s, AG_COMPILE_AUTO);
    s.disguise->has_compiler = true;
    run(&s, small, 2);
    assert_steps_and_close(&s, 0, 2, 1);
}
END_TEST

START_TEST(eager_specialises_at_once_and_others_then_use_that_kernel)
{
    subject s;
    open_with_pack(&s, AG_COMPILE_EAGER);
    run(&s, small, 1);
    assert_steps_and_close(&s, 0, 1, 1);
    for (int policy = AG_COMPILE_AUTO; policy <= AG_COMPILE_NEVER; policy++) {
        open_subject(&s, policy);
        run(&s, small, 1);
        assert_steps_and_close(&s, 0, 1, 0);
    }
}
END_TEST

START_TEST(never_stays_with_bytecode)
{
    subject s;
    open_with_pack(&s, AG_COMPILE_NEVER);
    run(&s, small, 2 * HOT_CALLS);
    assert_steps_and_close(&s, 2 * HOT_CALLS, 0, 0);
}
END_TEST

START_TEST(a_fused_group_follows_the_same_policy)
{
    subject s;
    open_with_pack(&s, _i);
    run(&s, "x = empty((8, 300), float32); x - max(x, axis=1, keepdims=True)", HOT_CALLS + 10);
    int runs = s.disguise->fused_runs;
    if (_i == AG_COMPILE_AUTO)
        ck_assert(runs >= 10 && runs < HOT_CALLS);
    else
        ck_assert_int_eq(runs, _i == AG_COMPILE_EAGER ? HOT_CALLS + 10 : 0);
    ck_assert_int_eq(compiles(&s), _i != AG_COMPILE_NEVER);
    ag_queue_release(s.queue);
}
END_TEST

START_TEST(every_policy_takes_bytecode_without_a_compiler)
{
    subject s;
    open_with_pack(&s, _i);
    s.disguise->has_compiler = false;
    run(&s, small, 2 * HOT_CALLS);
    assert_steps_and_close(&s, 2 * HOT_CALLS, 0, 0);
}
END_TEST

Suite *test_suite(void)
{
    /* Nothing can be cached under a file, so each test has to compile what it uses. */
    setenv("ANYGPU_CACHE_DIR", "/dev/null/cache", 1);
    TCase *tests;
    Suite *suite = suite_with_case("policy", &tests);
    tcase_add_test(tests, auto_specialises_a_hot_loop_of_small_calls_once);
    tcase_add_test(tests, auto_specialises_large_work_far_sooner);
    tcase_add_test(tests, rare_expressions_neither_compile_nor_hide_a_hot_one);
    tcase_add_test(tests, auto_specialises_at_once_without_a_pack);
    tcase_add_test(tests, eager_specialises_at_once_and_others_then_use_that_kernel);
    tcase_add_test(tests, never_stays_with_bytecode);
    tcase_add_loop_test(tests, every_policy_takes_bytecode_without_a_compiler, AG_COMPILE_AUTO,
                        AG_COMPILE_NEVER + 1);
    tcase_add_loop_test(tests, a_fused_group_follows_the_same_policy, AG_COMPILE_AUTO,
                        AG_COMPILE_NEVER + 1);
    return suite;
}
