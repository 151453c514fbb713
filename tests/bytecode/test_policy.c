/* Which form each compile policy takes, on a mock device whose kernels do nothing. */
#include "forms.h"

#include <stdlib.h>

enum {
    HOT_CALLS = 20000
}; /* small ones, which `auto` would specialise however quickly they came */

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

/* tests/threads/test_background.c has the rest of this policy. */
START_TEST(auto_starts_with_bytecode_and_specialises_a_loop_once)
{
    subject s;
    open_with_pack(&s, AG_COMPILE_AUTO);
    int calls = 0;
    for (; s.specialised_steps < 10; calls++)
        run(&s, small, 1);
    ck_assert_int_gt(calls, 10);
    assert_steps_and_close(&s, calls - 10, 10, 1);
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
    run(&s, small, HOT_CALLS);
    assert_steps_and_close(&s, HOT_CALLS, 0, 0);
}
END_TEST

START_TEST(a_fused_group_follows_the_same_policy)
{
    subject s;
    open_with_pack(&s, _i);
    int calls = 0;
    for (; _i == AG_COMPILE_NEVER ? calls < HOT_CALLS : s.disguise->fused_runs < 10; calls++)
        run(&s, "x = empty((8, 300), float32); x - max(x, axis=1, keepdims=True)", 1);
    if (_i == AG_COMPILE_AUTO)
        ck_assert_int_gt(calls, s.disguise->fused_runs);
    else
        ck_assert_int_eq(s.disguise->fused_runs, _i == AG_COMPILE_EAGER ? calls : 0);
    ck_assert_int_eq(compiles(&s), _i != AG_COMPILE_NEVER);
    ag_queue_release(s.queue);
}
END_TEST

START_TEST(every_policy_takes_bytecode_without_a_compiler)
{
    subject s;
    open_with_pack(&s, _i);
    s.disguise->has_compiler = false;
    run(&s, small, HOT_CALLS);
    assert_steps_and_close(&s, HOT_CALLS, 0, 0);
}
END_TEST

Suite *test_suite(void)
{
    /* Nothing can be cached under a file, so each test has to compile what it uses. */
    setenv("ANYGPU_CACHE_DIR", "/dev/null/cache", 1);
    TCase *tests;
    Suite *suite = suite_with_case("policy", &tests);
    tcase_add_test(tests, auto_starts_with_bytecode_and_specialises_a_loop_once);
    tcase_add_test(tests, auto_specialises_at_once_without_a_pack);
    tcase_add_test(tests, eager_specialises_at_once_and_others_then_use_that_kernel);
    tcase_add_test(tests, never_stays_with_bytecode);
    tcase_add_loop_test(tests, every_policy_takes_bytecode_without_a_compiler, AG_COMPILE_AUTO,
                        AG_COMPILE_NEVER + 1);
    tcase_add_loop_test(tests, a_fused_group_follows_the_same_policy, AG_COMPILE_AUTO,
                        AG_COMPILE_NEVER + 1);
    return suite;
}
