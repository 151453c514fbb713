/* Jobs at and beyond what one launch of an interpreter holds, and each way in which a reduction
 * orders its values. Nearly all is float32, so few interpreters are compiled. */
#include "core/shared/text.h"
#include "forms.h"

enum { SIZE = 150000, TEXT_BYTES = 8192 };

static subject s;
static ag_array *x;
static char text[TEXT_BYTES];

/* Of many sizes and both signs, so that another order of summing gives other bits. */
static ag_array *scattered_values(void)
{
    static float values[SIZE];
    uint32_t state = 1;
    for (int i = 0; i < SIZE; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = (float)(int32_t)state / (float)(1U << (20 + i % 11));
    }
    ag_array *array = NULL;
    assert_ok(ag_upload(s.queue, values, sizeof values, AG_F32, AG_SHAPE(SIZE), &array));
    return array;
}

static void set_up(void)
{
    open_subject(&s, AG_COMPILE_EAGER);
    s.disguise->edit = NULL;
    x = scattered_values();
    text[0] = '\0';
}

static void tear_down(void)
{
    ag_array_release(x);
    ag_queue_release(s.queue);
}

/* Returns the bytecode's launches. */
static int agree(const char *expression)
{
    assert_forms_agree(&s, expression, AG_ARGS(AG_ARRAY("x", x)));
    return s.disguise->launches;
}

static const char *const sums[] = {
    "sum(x[:149999])",                                     /* split, with a ragged end */
    "sum(x[1:])",                                          /* unaligned */
    "sum(x.reshape(150, 1000)[:, :999], axis=1)",          /* every row is ragged */
    "sum(x.reshape(-1, 3), axis=1)",                       /* several rows in a chunk */
    "sum(x.reshape(-1, 8), axis=0)",                       /* across, and split */
    "sum(x.reshape(10, 120, 125)[:, ::2], axis=(0, 1))",   /* across, over two axes */
    "sum(x.reshape(30, 50, 100)[:, :, :96], axis=(0, 2))", /* along, over two axes */
};

START_TEST(sums_keep_their_order)
{
    agree(sums[_i]);
}
END_TEST

START_TEST(a_transposed_input_takes_one_launch)
{
    ck_assert_int_eq(agree("a = x.reshape(3, 200, 250); a[:, :199, :200] - a.mT[:, :199]"), 1);
}
END_TEST

/* Left to itself NVRTC 13.0 gets this wrong, which only a real GPU shows. */
START_TEST(narrow_integers_wrap_before_they_are_compared)
{
    ag_array *a = evaluate(s.queue, "(arange(4096) // 64 * 5).astype(int8)");
    ag_array *b = evaluate(s.queue, "(arange(4096) * 3).astype(int8)");
    assert_forms_agree(&s, "d = a - b; e = d + 3; where(a > b, d, minimum(e + e, d))",
                       AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("b", b)));
    ag_array_release(a);
    ag_array_release(b);
}
END_TEST

/* Each term waits for all that follow it. */
static void write_nested(int terms)
{
    for (int i = 0; i < terms; i++)
        text_append(text, TEXT_BYTES, "x * %d.5 - (", i);
    text_append(text, TEXT_BYTES, "x%.*s", terms, "))))))))))))))))))))))))))))))");
}

START_TEST(many_live_values_take_one_launch)
{
    write_nested(14);
    ck_assert_int_eq(agree(text), 1);
}
END_TEST

START_TEST(more_live_values_than_slots_are_split)
{
    write_nested(24);
    ck_assert_int_gt(agree(text), 1);
}
END_TEST

static void write_inputs(int count, const char *shape, const char *view)
{
    for (int i = 0; i < count; i++)
        text_append(text, TEXT_BYTES, "%sx[%d:%d].reshape(%s)%s", i ? " - " : "", i * 256,
                    i * 256 + 256, shape, i % 2 ? view : "");
}

START_TEST(the_most_inputs_take_one_launch)
{
    write_inputs(AG_MAX_INPUTS - 1, "16, 16", ".T");
    ck_assert_int_eq(agree(text), 1);
}
END_TEST

START_TEST(inputs_with_too_many_strides_are_split)
{
    write_inputs(15, "2, 2, 2, 2, 2, 2, 2, 2", ".T");
    ck_assert_int_gt(agree(text), 1);
}
END_TEST

/* Every link reads a, so a part that was written over it early would show. */
static void write_chain(const char *start)
{
    text_append(text, TEXT_BYTES, "%s; t = b", start);
    for (int i = 0; i < 130; i++)
        text_append(text, TEXT_BYTES, "; t = abs(t - %s)", i < 90 ? "b" : "a");
}

START_TEST(a_long_program_may_overwrite_its_input)
{
    write_chain("a = x; b = x * x");
    ag_array *wanted = NULL;
    s.disguise->has_compiler = true;
    assert_ok(ag_eval(s.queue, text, AG_ARGS(AG_ARRAY("x", x)), &wanted));
    *s.disguise = (disguise){0};
    assert_ok(ag_eval(s.queue, text, AG_ARGS(AG_ARRAY("x", x)), &x));
    ck_assert_int_gt(s.disguise->launches, 1);
    ck_assert_int_le(s.disguise->launches, 4);
    assert_same_bits(x, wanted, text);
    ag_array_release(wanted);
}
END_TEST

START_TEST(a_long_map_under_a_reduction_is_split)
{
    write_chain("a = x.reshape(500, 300); b = a[:, :1]");
    text_append(text, TEXT_BYTES, _i ? "; argmax(t, axis=1)" : "; sum(t, axis=0)");
    ck_assert_int_gt(agree(text), 1);
}
END_TEST

/* The core's own finishes are short, but a plugin's may be of any length. */
static void lengthen_finish(ag_elementwise_job *job)
{
    static ag_node nodes[250] = {{AG_OP_INPUT, AG_F32, {0}}};
    for (size_t i = 1; i < ARRAY_LENGTH(nodes); i++)
        nodes[i] = (ag_node){AG_OP_ADD, AG_F32, {i - 1, 0}};
    job->finish = (ag_program){nodes, ARRAY_LENGTH(nodes)};
}

START_TEST(a_long_finish_is_split)
{
    s.disguise->edit = lengthen_finish;
    ck_assert_int_gt(agree(_i ? "sum(x[:999])" : "sum(x.reshape(-1, 100), axis=1)"), 2);
}
END_TEST

/* An input that reaches beyond 32 bits needs 64-bit indices, though it is never read. */
static void add_distant_input(ag_elementwise_job *job)
{
    static ag_operand inputs[AG_MAX_INPUTS];
    memcpy(inputs, job->inputs, job->input_count * sizeof *inputs);
    inputs[job->input_count++] = (ag_operand){.dtype = AG_I64, .strides = {(int64_t)1 << 32}};
    job->inputs = inputs;
}

START_TEST(long_indices_reach_the_same_elements)
{
    s.disguise->edit = add_distant_input;
    agree(_i ? "sum(x.reshape(30, 50, 100)[::-1, :, :96], axis=(0, 2))"
             : "a = x.reshape(3, 200, 250); a[::-1, :, :200] - a.mT[:, :200] * a[0, 0, :200]");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("limits", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, sums_keep_their_order, 0, ARRAY_LENGTH(sums));
    tcase_add_test(tests, a_transposed_input_takes_one_launch);
    tcase_add_test(tests, narrow_integers_wrap_before_they_are_compared);
    tcase_add_test(tests, many_live_values_take_one_launch);
    tcase_add_test(tests, more_live_values_than_slots_are_split);
    tcase_add_test(tests, the_most_inputs_take_one_launch);
    tcase_add_test(tests, inputs_with_too_many_strides_are_split);
    tcase_add_test(tests, a_long_program_may_overwrite_its_input);
    tcase_add_loop_test(tests, a_long_map_under_a_reduction_is_split, 0, 2);
    tcase_add_loop_test(tests, a_long_finish_is_split, 0, 2);
    tcase_add_loop_test(tests, long_indices_reach_the_same_elements, 0, 2);
    return suite;
}
