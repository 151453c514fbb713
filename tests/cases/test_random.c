/* Draws that give no seed, on the device that DEVICE_SELECTOR picks. Tests that fork use the CPU,
 * since no GPU driver survives a fork. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t take_word(ag_array *drawn)
{
    uint64_t word;
    assert_ok(ag_download(drawn, &word, sizeof word));
    ag_array_release(drawn);
    return word;
}

static uint64_t draw_word(ag_queue *queue, const ag_random_options *options)
{
    ag_array *drawn = NULL;
    assert_ok(ag_random_integers(queue, NULL, NULL, AG_U64, 0, NULL, options, &drawn));
    return take_word(drawn);
}

static void assert_distinct(const uint64_t *words, int count)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            ck_assert_msg(words[i] != words[j], "draws %d and %d are equal", j, i);
}

START_TEST(a_random_walk_spreads_as_the_root_of_its_steps)
{
    ag_queue *queue = open_queue(NULL);
    ag_array *x = evaluate(queue, "zeros(10000, float32)"), *spread = NULL;
    for (int step = 0; step < 100; step++)
        assert_ok(
            ag_eval(queue, "x + standard_normal(x.shape, float32)", AG_ARGS(AG_ARRAY("x", x)), &x));
    assert_ok(ag_eval(queue, "round(std(x))", AG_ARGS(AG_ARRAY("x", x)), &spread));
    assert_values(spread, AG_LIST(double, 10)); /* 0.5 is seven standard errors */
    ag_array_release(spread);
    ag_array_release(x);
    ag_queue_release(queue);
}
END_TEST

START_TEST(unseeded_draws_are_independent_of_seeded_ones)
{
    ag_queue *queue = open_queue(NULL);
    ag_array *rows = evaluate(queue, "all(standard_normal(3, float32, stream=1)"
                                     " == standard_normal(3, float32))");
    assert_values(rows, AG_LIST(double, 0));
    ag_array_release(rows);

    uint64_t words[16];
    for (uint64_t seed = 0, *next = words; seed < 2; seed++) {
        assert_ok(ag_queue_seed(queue, seed));
        for (uint64_t stream = 0; stream < 4; stream++) {
            *next++ = draw_word(queue, NULL);
            *next++ = draw_word(queue, AG_OPTIONS(ag_random_options, .seed = seed, .stream = stream,
                                                  .seeded = true));
        }
    }
    assert_distinct(words, ARRAY_LENGTH(words));
    ag_queue_release(queue);
}
END_TEST

START_TEST(seeded_draws_have_the_bits_of_the_manual)
{
    const uint64_t first = UINT64_C(0x9b00dbd8bc57ac4c); /* the high half of block 0 */
    ag_queue *queue = open_queue(NULL);
    ck_assert_uint_eq(draw_word(queue, AG_OPTIONS(ag_random_options, .seeded = true)), first);
    const ag_random_options of_1_0 = {.size = offsetof(ag_random_options, seeded)};
    ck_assert_uint_eq(draw_word(queue, &of_1_0), first);
    ck_assert_uint_ne(draw_word(queue, &(ag_random_options){.size = sizeof of_1_0}), first);

    static const char *const texts[] = {"integers(2**64, dtype=uint64, seed=0)",
                                        "integers(2**64, dtype=uint64, stream=0)",
                                        "integers(2**64, dtype=uint64, offset=0)"};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        ck_assert_uint_eq(take_word(evaluate(queue, texts[i])), first);
    const char *second = "[integers(9, dtype=uint64), integers(2**64, dtype=uint64, seed=5)][1]";
    ck_assert_uint_eq(take_word(evaluate(queue, second)),
                      draw_word(queue, AG_OPTIONS(ag_random_options, .seed = 5, .stream = 1)));
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_seed_restarts_any_queue_in_c_and_in_text)
{
    ag_queue *one = open_queue(NULL), *other = open_queue(NULL);
    ck_assert_uint_ne(draw_word(one, NULL), draw_word(other, NULL));
    assert_ok(ag_queue_seed(one, 7));
    assert_ok(ag_queue_seed(other, 7));
    for (int i = 0; i < 3; i++) {
        draw_word(one, AG_OPTIONS(ag_random_options, .seed = 7));
        ck_assert_uint_eq(draw_word(one, NULL),
                          take_word(evaluate(other, "integers(2**64, dtype=uint64, seed=None)")));
    }
    assert_fails(ag_queue_seed(NULL, 7), AG_ERR_ARGUMENT, "`queue` is NULL");
    ag_queue_release(one);
    ag_queue_release(other);
}
END_TEST

START_TEST(a_bad_seed_in_the_environment_is_refused)
{
    static const char *const seeds[] = {"-1", "1.5", "seven", "18446744073709551616"};
    ag_queue *queue = NULL;
    setenv("ANYGPU_SEED", seeds[_i], 1);
    assert_fails(ag_queue_open(NULL, &queue), AG_ERR_ARGUMENT, "ANYGPU_SEED is");
}
END_TEST

/* What a process draws from a queue that it may have inherited, and from one that it opens. */
static void print_draws(ag_queue *queue)
{
    ag_queue *own = NULL;
    ag_array *drawn = NULL;
    ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &own);
    for (int i = 0; i < 2; i++) {
        uint64_t word;
        ag_array_release(drawn);
        drawn = NULL;
        if (ag_random_integers(i ? own : queue, NULL, NULL, AG_U64, 0, NULL, NULL, &drawn) ||
            ag_download(drawn, &word, sizeof word) || write(STDOUT_FILENO, &word, sizeof word) < 0)
            _exit(1);
    }
}

enum { RUN_DRAWS = 8 };

/* With this variable set, the program is one run: it draws, forks twice, and draws again. */
__attribute__((constructor)) static void act_as_a_run(void)
{
    if (!getenv("ACT_AS_A_RUN"))
        return;
    ag_queue *queue = NULL;
    ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &queue);
    print_draws(queue);
    for (int child = 0; child < 2; child++) {
        if (fork() == 0)
            break;
        wait(NULL);
    }
    print_draws(queue);
    _exit(0);
}

static void read_run(const char *settings, uint64_t *words)
{
    char command[200];
    snprintf(command, sizeof command, "ACT_AS_A_RUN=1 DEVICE_SELECTOR=cpu %s /proc/%d/exe",
             settings, (int)getpid());
    FILE *run = popen(command, "r"); /* NOLINT(cert-env33-c): the command is this program */
    ck_assert_ptr_nonnull(run);
    ck_assert_uint_eq(fread(words, sizeof *words, RUN_DRAWS, run), RUN_DRAWS);
    ck_assert_int_eq(pclose(run), 0);
}

START_TEST(runs_queues_children_and_ranks_differ_and_a_seed_repeats_them_all)
{
    static const char *const settings[] = {"ANYGPU_SEED=0", "ANYGPU_SEED=1",
                                           "ANYGPU_SEED=0 PMI_RANK=1",
                                           "ANYGPU_SEED=", "ANYGPU_SEED="};
    uint64_t words[ARRAY_LENGTH(settings) * RUN_DRAWS], again[RUN_DRAWS];
    for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
        read_run(settings[i], words + i * RUN_DRAWS);
    assert_distinct(words, ARRAY_LENGTH(words));
    read_run(settings[0], again);
    ck_assert_mem_eq(again, words, sizeof again);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("random", &tests);
    tcase_add_test(tests, a_random_walk_spreads_as_the_root_of_its_steps);
    tcase_add_test(tests, unseeded_draws_are_independent_of_seeded_ones);
    tcase_add_test(tests, seeded_draws_have_the_bits_of_the_manual);
    tcase_add_test(tests, a_seed_restarts_any_queue_in_c_and_in_text);
    tcase_add_loop_test(tests, a_bad_seed_in_the_environment_is_refused, 0, 4);
    tcase_add_test(tests, runs_queues_children_and_ranks_differ_and_a_seed_repeats_them_all);
    return suite;
}
