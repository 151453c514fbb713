/* Long work is cut into several launches, and gives the same results. The device should have few
 * compute units, or none of this is long for it. */
#include "forms.h"

/* Returns the launches that the text took. */
static int evaluate_counting(subject *s, const char *text, const ag_array *a, ag_array **result)
{
    s->disguise->launches = 0;
    ck_assert_msg(ag_eval(s->queue, text, AG_ARGS(AG_ARRAY("a", a)), result) == AG_OK, "%s in %s",
                  ag_error_message(), text);
    return s->disguise->launches;
}

/* Each makes a result for every row of its input, which repeats three rows. */
static const struct job {
    const char *rows, *text;
    int repeats;
} jobs[] = {
    {"normal(size=(3, 1), seed=1)", "sum(sin(a - arange(2000.0)) ** 1.5j, axis=1)", 2000},
    {"normal(size=(3, 1), seed=1)", "tanh(exp(1j * (a - arange(700.0))) ** 1.5j)", 1000},
    {"normal(size=(3, 1, 900), seed=1) * (1 + 1j)", "convolve(a, a[:1, :, :800], 'same', 'direct')",
     90},
    {"normal(size=(3, 64, 64), seed=1) * (1 + 1j)", "convolve(a, a[:1, :8, :9], 'same', 'direct')",
     200},
    {"normal(size=(3, 12, 12), seed=1)", "svdvals(a)", 700},
    {"normal(size=(3, 16, 16), seed=1)", "eigvals(a)", 500},
    {"normal(size=(3, 40, 40), seed=1) * (1 + 1j)", "inv(a)", 400},
};

START_TEST(long_jobs_take_several_launches)
{
    subject s;
    open_subject(&s, AG_COMPILE_EAGER);
    const struct job *job = &jobs[_i];
    ag_array *rows = evaluate(s.queue, job->rows), *many = NULL;
    assert_ok(ag_eval(s.queue, "take(a, arange(3 * n) % 3, axis=0)",
                      AG_ARGS(AG_ARRAY("a", rows), AG_INT("n", job->repeats)), &many));
    /* Only the first jobs are elementwise, and so have two forms. */
    for (int as_bytecode = 0; as_bytecode <= (_i < 2); as_bytecode++) {
        ag_array *some = NULL, *few_results = NULL, *results = NULL, *expected = NULL;
        s.disguise->has_compiler = !as_bytecode;
        assert_ok(ag_eval(s.queue, "a[:len(a) // 10]", AG_ARGS(AG_ARRAY("a", many)), &some));
        int few = evaluate_counting(&s, job->text, some, &few_results);
        ck_assert_int_gt(evaluate_counting(&s, job->text, many, &results), few);
        evaluate_counting(&s, "take(a, arange(len(a)) % 3, axis=0)", results, &expected);
        assert_same_bits(results, expected, job->text);
        ag_array_release(some);
        ag_array_release(few_results);
        ag_array_release(results);
        ag_array_release(expected);
    }
    ag_array_release(rows);
    ag_array_release(many);
    ag_queue_release(s.queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("slices", &tests);
    tcase_add_loop_test(tests, long_jobs_take_several_launches, 0, ARRAY_LENGTH(jobs));
    return suite;
}
