/* A queue on the CPU that counts its steps, and arrays that are released when the test ends. */
#ifndef TESTS_EXPR_FIXTURE_H
#define TESTS_EXPR_FIXTURE_H

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static ag_queue *queue;
static struct {
    int count;
    char text[4096];
} steps;
static ag_array *kept[64];
static size_t kept_count;

static void record_step(void *data, const char *step, const char *implementation)
{
    (void)data;
    (void)implementation;
    size_t used = strlen(steps.text);
    snprintf(steps.text + used, sizeof steps.text - used, "%s\n", step);
    steps.count++;
}

static void set_up(void)
{
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu", .trace = record_step),
                            &queue));
}

static void tear_down(void)
{
    while (kept_count)
        ag_array_release(kept[--kept_count]);
    assert_ok(ag_queue_trim(queue));
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    ck_assert_uint_eq(usage.bytes_in_use, 0);
    ag_queue_release(queue);
}

static inline ag_array *keep(ag_array *x)
{
    ck_assert_uint_lt(kept_count, ARRAY_LENGTH(kept));
    return kept[kept_count++] = x;
}

/* Its making does not count among the steps. */
static inline ag_array *array(const char *text)
{
    ag_array *x = keep(evaluate(queue, text));
    memset(&steps, 0, sizeof steps);
    return x;
}

/* `before` and `after`, each `count` times, around `middle`. The caller frees it. */
static inline char *repeat_around(int count, const char *before, const char *middle,
                                  const char *after)
{
    char *text = malloc(count * (strlen(before) + strlen(after)) + strlen(middle) + 1), *end = text;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (int i = 0; i < count; i++)
        end = stpcpy(end, after);
    return text;
}

static inline Suite *suite_with_fixture(const char *name, TCase **tests)
{
    Suite *suite = suite_with_case(name, tests);
    tcase_add_checked_fixture(*tests, set_up, tear_down);
    return suite;
}

#endif
