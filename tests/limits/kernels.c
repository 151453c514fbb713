/* Each limit of a user's kernel is met, and passed by one. */
#include "sizes.h"

#include <stdio.h>
#include <stdlib.h>

#define HEAD "AG_KERNEL void k("
#define REST "ag_position i, AG_GLOBAL float *y) { y[0] = 1; }\n"

enum { SOURCE_BYTES = 4 << 20 };

static const struct {
    const char *before, *repeated, *after;
    int most;
    ag_status status;
    const char *words;
} limits[] = {
    {HEAD REST, " ", "", SOURCE_BYTES - sizeof HEAD REST + 1, AG_ERR_ARGUMENT, "at most 4 MiB"},
    {HEAD "ag_position i, ", "AG_GLOBAL float *x#, ", "AG_GLOBAL float *y) {}", 29, AG_ERR_COMPILE,
     "at most 30 parameters"},
    {HEAD, "ag_position i#, ", REST, 2, AG_ERR_COMPILE, "one to 3 of them"},
    {HEAD "ag_position ", "n", ", " REST, 63, AG_ERR_COMPILE, "under 64 characters"},
    {HEAD REST "AG_KERNEL void ", "n", "(" REST, 63, AG_ERR_COMPILE, "under 64 characters"},
};

static char *source_of(const char *before, const char *repeated, int count, const char *after)
{
    char *middle = pattern_text((pattern){repeated, after, ""}, count), *source;
    ck_assert_int_gt(asprintf(&source, "%s%s", before, middle), 0);
    free(middle);
    return source;
}

START_TEST(a_kernel_past_a_limit_is_refused_in_little_memory)
{
    char *sources[2];
    for (int over = 0; over < 2; over++)
        sources[over] = source_of(limits[_i].before, limits[_i].repeated, limits[_i].most + over,
                                  limits[_i].after);
    ag_queue *queue = open_queue("cpu");
    ag_kernel *kernel = NULL;
    assert_ok(ag_kernel_create(queue, sources[0], "k", &kernel));
    ag_kernel_release(kernel);
    allow_mebibytes(1);
    assert_fails(ag_kernel_create(queue, sources[1], "k", &kernel), limits[_i].status,
                 limits[_i].words);
    ag_queue_release(queue);
    free(sources[0]);
    free(sources[1]);
}
END_TEST

/* At this length, work that grew with the square would be billions of steps. */
START_TEST(a_source_of_very_many_kernels_is_read)
{
    char *source = source_of("typedef float real;\n",
                             "AG_KERNEL void k#(ag_position i, AG_GLOBAL real *y) {}\n", 50000, "");
    ag_queue *queue = NULL;
    assert_ok(ag_queue_open(
        AG_OPTIONS(ag_queue_options, .selector = "cpu", .compile = AG_COMPILE_NEVER), &queue));
    ag_kernel *kernel = NULL;
    assert_fails(ag_kernel_create(queue, source, "k49999", &kernel), AG_ERR_UNSUPPORTED, "never");
    ag_queue_release(queue);
    free(source);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("limits of kernels", &tests);
    tcase_add_loop_test(tests, a_kernel_past_a_limit_is_refused_in_little_memory, 0,
                        ARRAY_LENGTH(limits));
    tcase_add_test(tests, a_source_of_very_many_kernels_is_read);
    return suite;
}
