/* Bytecode gives the bits of the specialised kernels, on random expressions.
 * ANYGPU_TEST_SEEDS=FIRST,COUNT picks them. */
#include "forms.h"
#include "random_case.h"

#include <inttypes.h>
#include <stdio.h>

START_TEST(random_expressions)
{
    int first, count;
    read_seeds(15, &first, &count);
    subject s;
    ag_queue *cpu = open_subject_and_cpu(&s);
    for (int seed = first; seed < first + count; seed++) {
        static random_case c;
        random_case_make(&c, s.queue, cpu, seed);
        printf("# seed %d", seed);
        fflush(stdout);
        int64_t nans = assert_forms_agree(&s, c.text, c.arg_count, c.args);
        printf(": %d launches, %" PRId64 " different NaNs\n", s.disguise->launches, nans);
        random_case_free(&c);
    }
    fflush(stdout);
    ag_queue_release(cpu);
    ag_queue_release(s.queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("same bits", &tests);
    tcase_add_test(tests, random_expressions);
    return suite;
}
