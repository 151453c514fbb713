/* The change from bytecode to a kernel that a real compiler builds in the background. */
#include "forms.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const texts[] = {
    "sin(x) * x + 0.5",
    "e = exp(x); e / sum(e, axis=1, keepdims=True)",
};

typedef struct loop {
    subject s;
    const char *text;
    ag_array *x, *first;
} loop;

static ag_array *iterate(loop *l)
{
    ag_array *y = NULL;
    l->s.bytecode_steps = l->s.specialised_steps = 0;
    assert_ok(ag_eval(l->s.queue, l->text, AG_ARGS(AG_ARRAY("x", l->x)), &y));
    assert_ok(ag_queue_wait(l->s.queue));
    return y;
}

/* The interpreters may come from the disk cache, and the specialised kernel may not. */
static void start(loop *l, const char *text)
{
    enum { ROWS = 4, COLUMNS = 300 };
    float values[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = (float)(i % 37) / 7;
    *l = (loop){.text = text};
    open_subject(&l->s, AG_COMPILE_AUTO);
    *l->s.disguise = (disguise){.has_pack = true, .has_compiler = true};
    assert_ok(ag_upload(l->s.queue, values, sizeof values, AG_F32, AG_SHAPE(ROWS, COLUMNS), &l->x));
    l->first = iterate(l);
    ck_assert_int_gt(l->s.bytecode_steps, 0);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
}

static void finish(loop *l)
{
    while (l->s.bytecode_steps > 0) {
        ag_array *y = iterate(l);
        assert_same_bits(l->first, y, l->text);
        ag_array_release(y);
        usleep(20000);
    }
    ck_assert_int_eq(l->s.specialised_steps, 1);
    ag_array_release(l->first);
    ag_array_release(l->x);
    ag_queue_release(l->s.queue);
}

/* The second call is due, since it comes long after the first. */
static void start_compile(loop *l)
{
    usleep(100000);
    ag_array_release(iterate(l));
}

static void assert_ends_well(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

START_TEST(every_call_of_a_loop_gives_the_same_bits)
{
    loop l;
    start(&l, texts[_i]);
    finish(&l);
}
END_TEST

/* At any point of the compile. */
START_TEST(exit_is_clean)
{
    pid_t child = fork();
    if (child == 0) {
        static loop l;
        start(&l, texts[1]);
        start_compile(&l);
        usleep(_i * _i * 20000);
        exit(0);
    }
    assert_ends_well(child);
}
END_TEST

START_TEST(a_fork_leaves_both_sides_working)
{
    loop l;
    start(&l, texts[0]);
    start_compile(&l);
    usleep(20000);
    pid_t child = fork();
    if (child == 0)
        _exit(ag_queue_wait(l.s.queue) == AG_ERR_DEVICE ? EXIT_SUCCESS : EXIT_FAILURE);
    assert_ends_well(child);
    finish(&l);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("switch", &tests);
    tcase_add_loop_test(tests, every_call_of_a_loop_gives_the_same_bits, 0, ARRAY_LENGTH(texts));
    tcase_add_loop_test(tests, exit_is_clean, 0, 4);
    tcase_add_test(tests, a_fork_leaves_both_sides_working);
    return suite;
}
