/* Each way in which a kernel can be laid over its operands gives the CPU's result, in both forms.
 * The values are small whole numbers, so every order of summing is exact. */
#include "forms.h"

static const char *const expressions[] = {
    /* Chunks that go on in the next row, or lie off their alignment */
    "a = x[:4489].reshape(67, 67); a - a[3] * a[:, 5:6] + arange(67, dtype=float32)",
    "a = bytes[:3003].reshape(-1, 3); a - a[7]",
    "halves[1:5000] - halves[2:10000:2]",
    /* Tiles: of chunks, flat, and oblong */
    "a = bytes[:271440].reshape(520, 522)[:, :520]; b = bytes[:270400].reshape(520, 520); a - b.T",
    "a = halves[:4488].reshape(66, 68); a.T - halves[:66]",
    "-x[:27003].reshape(-1, 3).T",
    "-x[:54600].reshape(2, 700, 39).mT",
    /* Large jobs of short outputs, of which a thread takes several */
    "sum(x[:300003].reshape(-1, 3), axis=1)",
    "max(x[:1050012].reshape(3, -1), axis=0)",
    "argmin(x[:350007].reshape(-1, 7)[:, 1:], axis=1)",
    /* Short inner axes */
    "sum(x[:300300].reshape(7, -1, 3), axis=1)",
    "sum(x[:30030].reshape(-1, 10, 3), axis=(0, 2))",
    /* Products whose parts are far out of range: split along a row, and across rows */
    "a = float32(where(x[:70001] > 0, 2.0**90, 2.0**-70)); prod(concatenate([a, 1 / a]))",
    "a = where(x[:40000] > 0, 2.0**900, 1j).reshape(-1, 8); prod(concatenate([a, 1 / a]), 0).real",
    /* Where every value equals the identity, the first wins. */
    "argmax(where(arange(5)[:, None] == 2, x[:9005].reshape(5, -1), -inf), axis=1)",
};

START_TEST(both_forms_give_the_result_of_the_cpu)
{
    static const char *const names[] = {"x", "halves", "bytes"};
    static const ag_dtype dtypes[] = {AG_F32, AG_F16, AG_I8};
    subject s;
    ag_queue *cpu = open_subject_and_cpu(&s);
    ag_array *whole = evaluate(cpu, "i = arange(1050012); i * i % 1009 % 23 - 11");
    ag_array *arrays[2][ARRAY_LENGTH(names)] = {{NULL}}, *wanted = NULL, *got = NULL;
    ag_arg on_cpu[ARRAY_LENGTH(names)], on_device[ARRAY_LENGTH(names)];
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        assert_ok(ag_astype(whole, dtypes[i], &arrays[0][i]));
        assert_ok(ag_to_queue(arrays[0][i], s.queue, &arrays[1][i]));
        on_cpu[i] = (ag_arg){.name = names[i], .array = arrays[0][i]};
        on_device[i] = (ag_arg){.name = names[i], .array = arrays[1][i]};
    }

    assert_forms_agree(&s, expressions[_i], ARRAY_LENGTH(names), on_device);
    s.disguise->has_compiler = true;
    assert_ok(ag_eval(s.queue, expressions[_i], ARRAY_LENGTH(names), on_device, &got));
    assert_ok(ag_eval(cpu, expressions[_i], ARRAY_LENGTH(names), on_cpu, &wanted));
    assert_same_bits(got, wanted, expressions[_i]);

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        ag_array_release(arrays[0][i]);
        ag_array_release(arrays[1][i]);
    }
    ag_array_release(whole);
    ag_array_release(wanted);
    ag_array_release(got);
    ag_queue_release(cpu);
    ag_queue_release(s.queue);
}
END_TEST

/* Each differs from the one before it in little, which a repeated launch must notice. */
static const char *const series[] = {
    "x[:600] - x[8:608] * 2",
    "x[:600] - x[8:608] * 3",
    "x[:600] - x[9:609] * 3",
    "x[:600] - x[9:1209:2] * 3",
    "x[:600] - (x[9:1209:2] + 3)",
    "y[:600] - (x[9:1209:2] + 3)",
    "y[:599] - (x[9:1207:2] + 3)",
    "arange(600) * 2",
    "whole[:600] * 2",
};

START_TEST(a_launch_is_repeated_only_for_the_same_job)
{
    subject s;
    ag_queue *cpu = open_subject_and_cpu(&s), *queues[] = {cpu, s.queue};
    ag_array *results[2][ARRAY_LENGTH(series)] = {{NULL}};
    s.disguise->has_compiler = true;
    for (int q = 0; q < 2; q++) {
        ag_array *whole = evaluate(queues[q], "arange(1300) % 23");
        ag_array *x = evaluate(queues[q], "(arange(1300) % 19).astype(float32)");
        ag_array *y = evaluate(queues[q], "(arange(1300) % 17).astype(float32)");
        for (size_t i = 0; i < ARRAY_LENGTH(series); i++)
            assert_ok(ag_eval(queues[q], series[i],
                              AG_ARGS(AG_ARRAY("whole", whole), AG_ARRAY("x", x), AG_ARRAY("y", y)),
                              &results[q][i]));
        ag_array_release(whole);
        ag_array_release(x);
        ag_array_release(y);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(series); i++) {
        assert_same_bits(results[1][i], results[0][i], series[i]);
        ag_array_release(results[0][i]);
        ag_array_release(results[1][i]);
    }
    ag_queue_release(queues[0]);
    ag_queue_release(queues[1]);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("plans", &tests);
    tcase_add_loop_test(tests, both_forms_give_the_result_of_the_cpu, 0, ARRAY_LENGTH(expressions));
    tcase_add_test(tests, a_launch_is_repeated_only_for_the_same_job);
    return suite;
}
