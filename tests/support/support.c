#include "support.h"

#include <math.h>
#include <stdlib.h>

enum { TIME_LIMIT_SECONDS = 300 };

Suite *suite_with_case(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_set_timeout(*tests, TIME_LIMIT_SECONDS);
    suite_add_tcase(suite, *tests);
    return suite;
}

void read_seeds(int usual_count, int *first, int *count)
{
    const char *seeds = getenv("ANYGPU_TEST_SEEDS");
    *first = 1;
    *count = usual_count;
    if (!seeds)
        return;
    char *comma;
    *first = (int)strtol(seeds, &comma, 10);
    ck_assert_msg(*comma == ',', "ANYGPU_TEST_SEEDS must be FIRST,COUNT");
    *count = (int)strtol(comma + 1, NULL, 10);
}

ag_queue *open_queue(const char *selector)
{
    ag_queue *queue = NULL;
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = selector), &queue));
    return queue;
}

ag_array *evaluate(ag_queue *queue, const char *text)
{
    ag_array *value = NULL;
    assert_ok(ag_eval(queue, text, 0, NULL, &value));
    return value;
}

void assert_values(const ag_array *x, int count, const double *expected)
{
    ck_assert_int_eq(ag_array_size(x), count);
    ag_array *wide = NULL;
    double *values = calloc(count + 1, sizeof *values);
    assert_ok(ag_astype(x, AG_F64, &wide));
    assert_ok(ag_download(wide, values, count * sizeof *values));
    for (int i = 0; i < count; i++)
        ck_assert_msg(values[i] == expected[i] || (isnan(values[i]) && isnan(expected[i])),
                      "element %d is %.17g, not %.17g", i, values[i], expected[i]);
    free(values);
    ag_array_release(wide);
}

void assert_shape(const ag_array *x, int ndim, const int64_t *expected)
{
    ck_assert_int_eq(ag_array_ndim(x), ndim);
    for (int d = 0; d < ndim; d++)
        ck_assert_int_eq(ag_array_shape(x)[d], expected[d]);
}

int main(void)
{
    SRunner *runner = srunner_create(test_suite());
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
