/* Reading a kernel's signature, and checking a launch against it. */
#include "fixture.h"

#include <pthread.h>
#include <stdio.h>

#define HEAD "AG_KERNEL void k(ag_position i, "
#define GROUP_HEAD "AG_GROUP_KERNEL void k(ag_position i, AG_GLOBAL float *y, "
#define LONG_NAME "name_of_sixty_four_characters_which_is_one_more_than_is_allowed_"
#define TEN(p)                                                                                     \
    "int " p "0, int " p "1, int " p "2, int " p "3, int " p "4, int " p "5, int " p "6, int " p   \
    "7, int " p "8, int " p "9, "

static const struct {
    const char *source, *words;
} bad_sources[] = {
    {"\n\nAG_KERNEL int k(ag_position i) {}", "<source>:3: a kernel begins `AG_KERNEL void name(`"},
    {"AG_KERNEL", "a kernel begins"},
    {"AG_KERNEL void " LONG_NAME "(ag_position i) {}", "under 64 characters"},
    {HEAD "AG_GLOBAL float *" LONG_NAME ") {}", "under 64 characters"},
    {HEAD "\n/*\n*/ float *y) {}", "<source>:3: `y` is a pointer, so it needs AG_GLOBAL"},
    {"#line 40 \"heat.k\"\n\n" HEAD "AG_GLOBAL float y) {}", "heat.k:41: `y` is no pointer"},
    {"// \\\n\n#define A \\\n 1\n" HEAD "char c) {}",
     "<source>:5: no array or number has the type of `c`"},
    {HEAD "AG_GLOBAL float **y) {}", "the type of `y`"},
    {HEAD "AG_GLOBAL void *y) {}", "the type of `y`"},
    {"#define A B B\n#define B A A\n" HEAD "AG_GLOBAL A *y) {}", "the type of `y`"},
    {HEAD "AG_GLOBAL float y[]) {}", "a parameter is a type and a name"},
    {HEAD ") {}", "a parameter is a type and a name"},
    {"AG_KERNEL void k(void) {}", "a parameter is a type and a name"},
    {"AG_KERNEL void k(AG_GLOBAL float *y) {}", "ag_position parameters come first"},
    {HEAD "AG_GLOBAL float *y, ag_position j) {}", "ag_position parameters come first"},
    {HEAD "ag_position j, ag_position k, ag_position l) {}", "one to 3"},
    {HEAD TEN("a") TEN("b") TEN("c") "AG_GLOBAL float *y) {}", "at most 30 parameters"},
    {HEAD "AG_GLOBAL const float *x) {}", "the kernel has no result"},
    {HEAD "AG_GLOBAL float *y", "must end with `)`"},
    {HEAD "\n#if 1\nint a,\n#endif\nAG_GLOBAL float *y) {}", "hold no directive"},
    {HEAD "AG_GLOBAL float *y);", "body must follow"},
    {HEAD "AG_GLOBAL float *y, AG_LOCAL float t[4]) {}", "only an AG_GROUP_KERNEL has local"},
    {HEAD "AG_GLOBAL float *y) {\n{} AG_BARRIER(); }",
     ":2: only an AG_GROUP_KERNEL can use AG_BARRIER"},
    {HEAD "AG_GLOBAL float *y) { AG_FOR_EACH(j, 2) y[j] = 0; }", "can use AG_FOR_EACH"},
    {GROUP_HEAD "AG_LOCAL float *t) {}", "AG_LOCAL float tile[16][16]"},
    {GROUP_HEAD "AG_LOCAL float t[]) {}", "AG_LOCAL float tile[16][16]"},
    {GROUP_HEAD "AG_LOCAL) {}", "AG_LOCAL float tile[16][16]"},
    {HEAD "AG_GLOBAL float *y) {}\n" HEAD "AG_GLOBAL int *y) {}",
     ":2: the kernel k was defined before"},
    {HEAD "AG_GLOBAL float *y) { y[i] = undeclared(i); }", "undeclared"},
    {HEAD "AG_GLOBAL float *y) {}\nAG_KERNEL void other() {}", "<source>:2:"},
};

START_TEST(a_bad_source_is_refused_with_its_line)
{
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, bad_sources[_i].source, "k", &made), AG_ERR_COMPILE,
                 bad_sources[_i].words);
    ck_assert_ptr_null(made);
}
END_TEST

static const char disguised_saxpy[] =
    "/* AG_KERNEL void ghost(ag_position i, AG_GLOBAL float *y) {} */\r\n"
    "// AG_KERNEL's apostrophe\r\n"
    "#define QUOTE '\"'\r\n"
    "#define TEXT \"AG_KERNEL \\\" /*\"\r\n"
    "#define REAL \\\r\n float\r\n"
    "typedef REAL real;\r\n"
    "typedef AG_GLOBAL const real *input;\r\n"
    "AG_KERNEL void first(ag_position i, AG_GLOBAL unsigned int *y) { y[i] = 0; } AG_KERNEL "
    "void\r\n"
    "saxpy(const ag_position i, real const /* , ) */ a, input x, AG_GLOBAL real *const restrict y)"
    "{ y[i] += a * x[i]; } // no new line";

START_TEST(comments_literals_and_aliases_are_understood)
{
    ag_array *y = array("float32([1, 2])");
    assert_ok(launch_saxpy(kernel_from(disguised_saxpy, "saxpy"), 2, y, y));
    assert_all(y, "x == [3, 6]");
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, disguised_saxpy, "ghost", &made), AG_ERR_ARGUMENT,
                 "no kernel `ghost`; it has first, saxpy");
}
END_TEST

/* Under a sanitizer, this shows that the reader never runs off the end. */
START_TEST(a_source_may_be_cut_anywhere)
{
    for (int length = 0; length < (int)sizeof disguised_saxpy; length++) {
        char cut[sizeof disguised_saxpy];
        snprintf(cut, sizeof cut, "%.*s", length, disguised_saxpy);
        ag_kernel *made = NULL;
        ag_status status = ag_kernel_create(queue, cut, "absent", &made);
        ck_assert(status == AG_ERR_COMPILE || status == AG_ERR_ARGUMENT);
    }
}
END_TEST

START_TEST(the_longest_signature_runs)
{
    char source[2048] = HEAD, names[30][16];
    ag_arg args[30];
    for (int i = 0; i < 30; i++) {
        snprintf(names[i], sizeof names[i], "y%d", i);
        snprintf(strchr(source, '\0'), 64, "AG_GLOBAL float *%s%s", names[i],
                 i < 29 ? ", " : ") { y29[i] += y0[i] + y15[i]; }");
        args[i] = (ag_arg)AG_ARRAY(names[i], array("ones(2, float32)"));
    }
    assert_ok(ag_kernel_launch(kernel_from(source, "k"), AG_SHAPE(2), 30, args));
    assert_all(args[29].array, "x == 3");
}
END_TEST

START_TEST(arguments_go_by_name_or_by_place)
{
    ag_kernel *saxpy = kernel_from(SAXPY, "saxpy");
    ag_array *x = array("float32([1, 2])"), *y = array("zeros(2, float32)");
    assert_ok(ag_kernel_launch(saxpy, AG_SHAPE(2),
                               AG_ARGS(AG_ARRAY("y", y), AG_ARRAY("x", x), AG_INT("a", 10))));
    assert_ok(ag_kernel_launch(saxpy, AG_SHAPE(1),
                               AG_ARGS(AG_REAL(NULL, 0.5), AG_ARRAY(NULL, x), AG_ARRAY(NULL, y))));
    assert_all(y, "x == [10.5, 20]");
}
END_TEST

START_TEST(wrong_arguments_launch_nothing)
{
    ag_kernel *k = kernel_from(SAXPY, "saxpy");
    ag_array *ones = array("ones(2, float32)"), *zeros = array("zeros(2, float32)");
    const ag_arg a = AG_REAL("a", 1), x = AG_ARRAY("x", ones), y = AG_ARRAY("y", zeros);
#define LAUNCH(...) ag_kernel_launch(k, AG_SHAPE(2), AG_ARGS(__VA_ARGS__))
    assert_fails(LAUNCH(x, y), AG_ERR_ARGUMENT, "saxpy takes (a, x, y), but was given 2 arguments");
    assert_fails(LAUNCH(a, x, y, y), AG_ERR_ARGUMENT, "given 4 arguments");
    assert_fails(LAUNCH(AG_REAL("b", 1), x, y), AG_ERR_ARGUMENT, "was given `b`");
    assert_fails(LAUNCH(a, y, y), AG_ERR_ARGUMENT, "`y` of the kernel saxpy: it was given two");
    assert_fails(LAUNCH(AG_ARRAY("a", ones), x, y), AG_ERR_TYPE, "a number, not an array");
    assert_fails(LAUNCH(a, AG_INT("x", 1), y), AG_ERR_TYPE, "an array, not a number");
    assert_fails(LAUNCH(a, AG_ARRAY("x", NULL), y), AG_ERR_ARGUMENT, "either an array or a number");
    assert_fails(LAUNCH(AG_COMPLEX("a", 1, 0), x, y), AG_ERR_TYPE, "given a complex number");
    ag_array *doubles = array("ones(2)");
    assert_fails(LAUNCH(a, AG_ARRAY("x", doubles), y), AG_ERR_TYPE,
                 "points to float32, but the array is float64");
#undef LAUNCH
    assert_fails(ag_kernel_launch(k, AG_SHAPE(1, 2), AG_ARGS(a, x, y)), AG_ERR_SHAPE,
                 "runs over 1 axis, but the shape is (1, 2)");
    assert_fails(ag_kernel_launch(k, AG_SHAPE(-1), AG_ARGS(a, x, y)), AG_ERR_SHAPE, "");
    assert_fails(ag_kernel_launch(k, 1, NULL, AG_ARGS(a, x, y)), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_kernel_launch(k, AG_SHAPE(2), 3, NULL), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_kernel_launch(NULL, AG_SHAPE(2), AG_ARGS(a, x, y)), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_kernel_create(queue, NULL, "k", &k), AG_ERR_ARGUMENT, "NULL");
    assert_all(zeros, "x == 0");
}
END_TEST

START_TEST(integers_must_be_whole_and_in_range)
{
    ag_kernel *k = kernel_from(HEAD "uint8_t n, AG_GLOBAL int *y) { y[i] = n; }", "k");
    const ag_arg y = AG_ARRAY("y", array("zeros(1, int32)"));
    assert_fails(ag_kernel_launch(k, AG_SHAPE(1), AG_ARGS(AG_REAL("n", 1), y)), AG_ERR_TYPE,
                 "it is uint8, but was given a real number");
    assert_fails(ag_kernel_launch(k, AG_SHAPE(1), AG_ARGS(AG_INT("n", 256), y)), AG_ERR_TYPE,
                 "256 is out of range");
}
END_TEST

START_TEST(only_const_pointers_take_repeated_or_shared_elements)
{
    ag_kernel *saxpy = kernel_from(SAXPY, "saxpy");
    ag_array *repeated = NULL, *y = array("zeros(3, float32)");
    assert_ok(ag_broadcast_to(array("float32([7])"), AG_SHAPE(3), &repeated));
    assert_fails(launch_saxpy(saxpy, 1, y, repeated), AG_ERR_ARGUMENT,
                 "`y` of the kernel saxpy: it is not const");
    assert_ok(launch_saxpy(saxpy, 1, repeated, y));
    assert_all(y, "x == 7");
    ag_array_release(repeated);

    ag_kernel *k =
        kernel_from(HEAD "AG_GLOBAL float *a, AG_GLOBAL float *b) { a[i] = 1; b[i] = 2; }", "k");
    const ag_arg a = AG_ARRAY("a", sliced(y, AG_INDEX(AG_RANGE(0, 2, 1))));
    assert_fails(ag_kernel_launch(k, AG_SHAPE(1), AG_ARGS(a, AG_ARRAY("b", y))), AG_ERR_ARGUMENT,
                 "overlaps that of `a`");
    ag_array *last = sliced(y, AG_INDEX(AG_RANGE(2, 3, 1)));
    assert_ok(ag_kernel_launch(k, AG_SHAPE(1), AG_ARGS(a, AG_ARRAY("b", last))));
    assert_all(y, "x == [1, 7, 2]");
}
END_TEST

START_TEST(wrapped_memory_keeps_its_rules)
{
    float data[] = {1, 2, 3};
    ag_kernel *saxpy = kernel_from(SAXPY, "saxpy");
    ag_array *head = NULL, *tail = NULL;
    assert_ok(ag_array_wrap(queue, data, AG_F32, AG_SHAPE(2),
                            AG_OPTIONS(ag_wrap_options, .read_only = true), &head));
    assert_ok(ag_array_wrap(queue, data + 1, AG_F32, AG_SHAPE(2), NULL, &tail));
    assert_fails(launch_saxpy(saxpy, 10, tail, head), AG_ERR_ARGUMENT, "read-only");
    assert_ok(launch_saxpy(saxpy, 10, head, tail));
    assert_all(tail, "x == [12, 23]");
    ag_array_release(head);
    ag_array_release(tail);
}
END_TEST

static void note_step(void *data, const char *step, const char *implementation)
{
    snprintf(strchr(data, '\0'), 100, "%s by %s;", step, implementation);
}

START_TEST(a_kernel_serves_other_queues_and_outlives_its_own)
{
    char steps[1024] = "";
    ag_queue *maker = open_queue("cpu"), *traced = NULL;
    ag_kernel *saxpy = NULL;
    assert_ok(ag_kernel_create(maker, SAXPY, "saxpy", &saxpy));
    ag_queue_release(maker);
    ag_kernel_release(ag_kernel_retain(saxpy));

    assert_ok(ag_queue_open(
        AG_OPTIONS(ag_queue_options, .selector = "cpu", .trace = note_step, .trace_data = steps),
        &traced));
    ag_array *x = evaluate(traced, "ones(5, float32)"), *y = evaluate(traced, "ones(5, float32)");
    steps[0] = '\0';
    assert_ok(launch_saxpy(saxpy, 1, x, y));
    ck_assert_str_eq(steps, "kernel saxpy (5,) by user;");
    assert_all(y, "x == 2");
    assert_fails(launch_saxpy(saxpy, 1, x, array("ones(5, float32)")), AG_ERR_ARGUMENT,
                 "another queue");
    ag_kernel_release(saxpy);
    ag_kernel_release(NULL);
    ag_array_release(x);
    ag_array_release(y);
    ag_queue_release(traced);
}
END_TEST

enum { THREADS = 4, LAUNCHES = 50 };

/* A failure shows in the sums. */
static void *add_often(void *pair)
{
    ag_array **xy = pair;
    ag_kernel *saxpy = NULL;
    ag_kernel_create(ag_array_queue(xy[0]), SAXPY, "saxpy", &saxpy);
    for (int i = 0; i < LAUNCHES; i++)
        launch_saxpy(saxpy, 1, xy[0], xy[1]);
    ag_kernel_release(saxpy);
    return NULL;
}

START_TEST(threads_create_and_launch_at_once)
{
    pthread_t threads[THREADS];
    ag_array *pairs[THREADS][2];
    for (int t = 0; t < THREADS; t++) {
        ag_queue *own = open_queue("cpu");
        pairs[t][0] = evaluate(own, "ones(999, float32)");
        pairs[t][1] = evaluate(own, "zeros(999, float32)");
        ag_queue_release(own);
        ck_assert_int_eq(pthread_create(&threads[t], NULL, add_often, pairs[t]), 0);
    }
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        assert_all(pairs[t][1], "x == 50");
        ag_array_release(pairs[t][0]);
        ag_array_release(pairs[t][1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("kernel checks", &tests);
    tcase_add_checked_fixture(tests, open_queues, close_queues);
    tcase_add_loop_test(tests, a_bad_source_is_refused_with_its_line, 0, ARRAY_LENGTH(bad_sources));
    tcase_add_test(tests, comments_literals_and_aliases_are_understood);
    tcase_add_test(tests, a_source_may_be_cut_anywhere);
    tcase_add_test(tests, the_longest_signature_runs);
    tcase_add_test(tests, arguments_go_by_name_or_by_place);
    tcase_add_test(tests, wrong_arguments_launch_nothing);
    tcase_add_test(tests, integers_must_be_whole_and_in_range);
    tcase_add_test(tests, only_const_pointers_take_repeated_or_shared_elements);
    tcase_add_test(tests, wrapped_memory_keeps_its_rules);
    tcase_add_test(tests, a_kernel_serves_other_queues_and_outlives_its_own);
    tcase_add_test(tests, threads_create_and_launch_at_once);
    return suite;
}
